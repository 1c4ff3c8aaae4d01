"""The passes that turn a module into MSL, in order."""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir import features, ops
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.msl.arithmetic import lower_arithmetic
from shadeloom.msl.arrays import arrays_used_as_values
from shadeloom.msl.buffers import lay_out_buffers, lower_array_lengths, volatile_buffers
from shadeloom.msl.declarations import Bindings, Declarations
from shadeloom.msl.endings import end_function
from shadeloom.msl.function_constants import fix_array_lengths
from shadeloom.msl.overflow import wrap_integers
from shadeloom.msl.printer import MslPrinter
from shadeloom.msl.refusals import drop_debug_output, refuse_contents, refuse_stage
from shadeloom.msl.reserved import is_reserved
from shadeloom.msl.slots import assign_slots, choose_tables, slot_kind
from shadeloom.msl.spec_ops import expand_spec_ops
from shadeloom.msl.stages import Interface
from shadeloom.msl.synchronization import SYNCHRONIZING_OPS, lower_synchronization
from shadeloom.msl.textures import image_access, lower_textures
from shadeloom.msl.type_names import TypeNames
from shadeloom.msl.usage import Usage, initialize_in_code
from shadeloom.msl.versions import Version
from shadeloom.passes.depth_textures import infer_depth_textures
from shadeloom.passes.prune import prune
from shadeloom.passes.resources import prepare_resources
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import has_op
from shadeloom.passes.split_samplers import split_samplers
from shadeloom.passes.stage_io import Wrapped
from shadeloom.reflect.notes import Notes
from shadeloom.reflect.written import Reflector, Slot, Written
from shadeloom.text.arrange import arrange
from shadeloom.text.names import Names
from shadeloom.text.rules import Rules
from shadeloom.types.core import Kind, Pointer, Struct, Type, Value, without_arrays
from shadeloom.types.decorations import UNSET


def write_msl(module: Module, report: Report, *, version: str | None) -> Written:
    """Without a version, it is the lowest that serves. The code's first line names it."""
    metal = Version(version, report)
    entry = module.entry_points[0]
    used = _prepare(module, metal)
    reflector = Reflector(module)

    access = _lower_resources(module, metal)
    derefs = _lower_features(module, used, metal)
    padding = lay_out_buffers(module, derefs, report)
    if has_op(module, SYNCHRONIZING_OPS):
        lower_synchronization(module, metal)
    prune(module)
    interface = Interface(module, metal)
    lower_arithmetic(module)
    expand_spec_ops(module)  # Lowering makes new ones.
    for function in module.functions:
        wrap_integers(function)
        end_function(function)
    prune(module)

    bodies = arrange(module, Rules())
    usage = Usage(module, list(bodies))
    tables = choose_tables(usage.needs[entry.function])
    slots = assign_slots(usage.needs[entry.function], tables, metal)
    report.finish()

    names = _assign_names(module)
    types = TypeNames(names, padding, arrays_used_as_values(bodies))
    bindings = Bindings(slots, tables, access, volatile_buffers(module, derefs, padding, report))
    printer = MslPrinter(names, types, usage, interface, tables, bindings.volatile)
    code = Declarations(entry, printer, usage, interface, bindings).text(bodies, metal.number)
    return Written(code, names.of(entry.function), _reflect(module, reflector, printer, slots, interface.wrapped))


def _prepare(module: Module, version: Version) -> set[str]:
    """Refuse what cannot be written, and settle which resources the host binds. Gives the features in use."""
    refuse_stage(module.entry_points[0], version)
    version.report.finish()
    drop_debug_output(module, version)
    prune(module)
    used = refuse_contents(module, version)
    version.report.finish()
    if module.spec_constants:
        fix_array_lengths(module, version)
    prepare_resources(module, version.report, vulkan=True)
    initialize_in_code(module)
    expand_spec_ops(module)
    lower_array_lengths(module, version)
    return used


def _lower_features(module: Module, used: set[str], version: Version) -> dict[Inst, int]:
    """Few shaders need these passes, so they are imported late. Gives what `lower_references` does."""
    if features.SUBGROUPS in used:
        from shadeloom.msl.subgroups import lower_subgroups

        lower_subgroups(module, version)
    if features.INTEGER_DOT_PRODUCTS in used:
        from shadeloom.passes.polyfills.integer_dots import expand_integer_dot

        for function in module.functions:
            rewrite(function, {ops.INTEGER_DOT: expand_integer_dot})
    if features.BUFFER_REFERENCES in used:
        from shadeloom.msl.references import lower_references

        return lower_references(module, version)
    return {}


def _lower_resources(module: Module, version: Version) -> dict[Value, str]:
    """An image's access is part of its type, so a function is copied for each image that it is given."""
    bind_resource_parameters(module, version.report, _points_at_image)
    split_samplers(module)
    infer_depth_textures(module, version.report)
    access = image_access(module)
    lower_textures(module, access, version)
    return access


def _points_at_image(type: Type) -> bool:
    return isinstance(type, Pointer) and type.pointee.kind is Kind.IMAGE


def _assign_names(module: Module) -> Names:
    """A block is declared as its plain twin, which so takes its name."""
    names = Names(module, is_reserved)
    names.assign()
    for variable in reversed(module.variables):
        block = without_arrays(variable.pointee)
        if isinstance(block, Struct) and block.is_block and isinstance(block.plain, Struct):
            names.pin(block.plain, names.of(block))
    return names


def _reflect(
    module: Module, reflector: Reflector, printer: MslPrinter, slots: dict[Variable, Slot], wrapped: Wrapped
) -> Notes:
    """A resource that the code does not use has no index, unless it is pinned."""
    field_name = printer.types.field
    for variable in module.variables:
        if kind := slot_kind(variable):
            slot = slots.get(variable) or Slot(UNSET, variable.decorations.slot, kind)
            reflector.add(variable, printer.names.of(variable), slot, field_name=field_name)
    for member in wrapped.members:
        name = printer.types.field(member.struct, member.index)
        reflector.add_stage_member(member, name)
    return reflector.finish(printer.names.of)
