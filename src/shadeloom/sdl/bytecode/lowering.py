"""The passes that leave a module with only what the bytecode can say, and the refusal of what they cannot remove."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Draft, Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Region, Stage, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.exits import lower_exits
from shadeloom.passes.matrices import split_columns
from shadeloom.passes.polyfills import apply_polyfills
from shadeloom.passes.projection import divide_projective
from shadeloom.passes.prune import prune
from shadeloom.passes.raw_buffers import Words, lower_raw_buffers
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.same import Comparisons
from shadeloom.passes.stage_io.split import split_builtin_blocks, split_stage_blocks
from shadeloom.passes.switch_ifs import switches_as_ifs
from shadeloom.sdl.bytecode import format
from shadeloom.sdl.bytecode.by_value import pass_by_value
from shadeloom.sdl.bytecode.layouts import BadLayout, BufferLayouts
from shadeloom.sdl.interface import has_type_of_built_in, overlapping, unfit_content
from shadeloom.sdl.resources import arrange_resources
from shadeloom.sdl.slots import Slots, second_views
from shadeloom.text.plain_flow import blocks_as_loops, inserts_as_stores, remove_continues
from shadeloom.types.constants import constant
from shadeloom.types.core import Array, Kind, Matrix, Space, Struct, Type, Value, without_arrays
from shadeloom.types.decorations import INVARIANT, PRECISE, UNSET

_NATIVE_OPS: Final = frozenset(
    [
        *format.OPERATORS.values(),
        *format.INTRINSIC_TAGS.values(),
        *format.FUNCS.values(),
        *(ops.FREXP_FRACT, ops.FREXP_EXP),
    ]
)
# Modes that the format implies, or that only promise something.
_HARMLESS_MODES: Final = frozenset(
    ["OriginUpperLeft", "OriginLowerLeft", "DepthReplacing", "DepthGreater", "DepthLess", "DepthUnchanged"]
)
_BUILT_INS: Final = frozenset((stage, kind, name) for (stage, kind, _), name in format.BUILT_INS.items())
_CLASSES: Final = {Space.INPUT: format.VarClass.BUILTIN_INPUT, Space.OUTPUT: format.VarClass.BUILTIN_OUTPUT}


def refuse(report: Report, code: str, pos: int, what: str) -> Draft:
    return report.unsupported(code, pos, f"SDL bytecode has no {what}")


def lower(module: Module, report: Report, offsets: dict[Type, list[int]]) -> Slots:
    """The module has one entry point. `offsets` gains those of each plain struct that a buffer holds."""
    entry = module.entry_points[0]
    if entry.stage not in (Stage.VERT, Stage.FRAG):
        refuse(report, "unsupported-stage", entry.function.pos, f"{entry.stage} shaders, only vert and frag ones")
        report.finish()
    slots = arrange_resources(module, report, samples_all=True)
    for variable in second_views(slots):
        refuse(report, "unsupported-resource", variable.pos, "two blocks for one buffer")
    _lower_interface(module, report)
    _refuse_foreign(module, report)
    report.finish()
    _lower_buffers(module, report, offsets)
    _lower_ops(module)
    prune(module)
    _lower_flow(module)
    pass_by_value(module, report)
    return slots


def _lower_interface(module: Module, report: Report) -> None:
    split_builtin_blocks(module)
    split_stage_blocks(module)
    entry = module.entry_points[0]
    for mode in [*entry.modes, *[item.name for item in entry.foreign]]:
        if mode not in _HARMLESS_MODES:
            refuse(report, "unsupported-mode", entry.function.pos, f"execution mode {mode}")
    start = Builder(Region())
    for variable in entry.interface:
        if variable.initializer is not None:
            start.pos = variable.pos
            start.store(variable, variable.initializer)
            variable.initializer = None
    entry.function.body.insts[:0] = start.region.insts
    reached = reached_globals(entry.function)
    unused = {variable for variable in entry.interface if variable.decorations.builtin and variable not in reached}
    entry.interface = [variable for variable in entry.interface if variable not in unused]
    kept = set(entry.interface)
    module.variables = [v for v in module.variables if v in kept or v.space not in (Space.INPUT, Space.OUTPUT)]
    problems = {each: f"two {each.space}s that share a location" for each in overlapping(entry.interface)}
    for variable in entry.interface:
        if problem := _interface_problem(variable, entry.stage) or problems.get(variable):
            refuse(report, "unsupported-interface", variable.pos, problem)


def _interface_problem(variable: Variable, stage: Stage) -> str:
    decorations = variable.decorations
    if decorations.builtin:
        is_known = (stage, _CLASSES[variable.space], decorations.builtin) in _BUILT_INS
        if is_known and has_type_of_built_in(decorations.builtin, variable.pointee):
            return ""
        return f"built-in {decorations.builtin}" + (f" of type {variable.pointee.name}" if is_known else "")
    if decorations.location == UNSET:
        return "struct that has both built-ins and other members"
    if what := unfit_content(stage, variable.space, variable.pointee):
        return f"{variable.space} of this stage that holds {what}"
    if decorations.component > 0:
        return "stage variables that start inside a location"
    if decorations.index > 0:
        return "second source for blending"
    element = without_arrays(variable.pointee)
    fields = element.fields if isinstance(element, Struct) else []
    if any(field.decorations.location != UNSET or field.decorations.flags & format.INTERPOLATION for field in fields):
        return "qualifiers on the members of an array of blocks"
    return next((f"decoration {item.name}" for item in decorations.foreign if item.name != "UserSemantic"), "")


def _refuse_foreign(module: Module, report: Report) -> None:
    exact = [variable.pos for variable in module.variables if variable.decorations.flags & (INVARIANT | PRECISE)]
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op in (ops.FOREIGN, ops.FOREIGN_END):
                refuse(report, "unsupported-op", inst.pos, f"instruction like {inst.foreign[0].name}")
            elif inst.flags & PRECISE:
                exact.append(inst.pos)
    if exact:
        report.warning("qualifier-dropped", exact[0], "SDL bytecode cannot say 'invariant' or 'precise'")


def _lower_buffers(module: Module, report: Report, offsets: dict[Type, list[int]]) -> None:
    """A buffer whose layout the format cannot state becomes raw words, so no byte moves."""
    buffers = [variable for variable in module.variables if variable.space in (Space.UNIFORM, Space.STORAGE)]
    awkward = [buffer for buffer in buffers if not _adopt_layout(buffer, offsets)]
    lower_raw_buffers(module, awkward, Words(report))
    for buffer in awkward:
        if not _adopt_layout(buffer, offsets):
            refuse(report, "unsupported-layout", buffer.pos, "way to lay out this buffer")


def _adopt_layout(buffer: Variable, offsets: dict[Type, list[int]]) -> bool:
    """Whether the format gives the buffer the very layout that it has. A struct has the same offsets everywhere."""
    structs = _structs_in(buffer.pointee)
    for struct in structs:
        offsets.setdefault(struct.plain, [field.offset or 0 for field in struct.fields])
    layouts = BufferLayouts(buffer.space, offsets)
    try:
        return all(_agree(struct, layouts.of(struct.plain).type) for struct in structs)
    except BadLayout:
        return False


def _structs_in(block: Type) -> list[Struct]:
    found: dict[Struct, None] = {}
    pending = [block]
    while pending:
        struct = without_arrays(pending.pop())
        if isinstance(struct, Struct) and struct not in found:
            found[struct] = None
            pending += [field.type for field in struct.fields]
    return list(found)


def _agree(struct: Struct, stated: Type) -> bool:
    """Whether the members have the same offsets and strides. Structs among them are compared apart."""
    assert isinstance(stated, Struct)
    for field, other in zip(struct.fields, stated.fields, strict=True):
        own, theirs = field.type, other.type
        while isinstance(own, Array) and isinstance(theirs, Array) and own.stride == theirs.stride:
            own, theirs = own.element, theirs.element
        if field.offset != other.offset or (isinstance(own, Array | Matrix) and own is not theirs):
            return False
    return True


def _lacks(inst: Inst) -> bool:
    if inst.op in (ops.REM, ops.FLOOR_MOD):  # MODULO is for integers, and MOD for floats
        return (inst.op is ops.REM) == (inst.type.kind is Kind.FLOAT)
    return inst.op not in _NATIVE_OPS


def _lower_ops(module: Module) -> None:
    apply_polyfills(module, _lacks)
    rules: dict[Op, Rule] = {
        ops.SAME: Comparisons(module).lower,
        ops.MUL: split_columns,
        ops.SAMPLE: divide_projective,
        ops.FETCH: _add_offset,
        ops.STORE_SWIZZLE: _store_components,
    }
    for function in module.functions:
        rewrite(function, rules)
        inserts_as_stores(function)


def _add_offset(b: Builder, fetch: Inst) -> None:
    options = fetch.literals[0]
    if options & ops.WITH_OFFSET:
        coordinate = fetch.args[1]
        offset = b.convert(fetch.args.pop(-2 if options & ops.WITH_SAMPLE else -1), coordinate.type.scalar)
        if offset.type is not coordinate.type:  # the layer has none
            offset = b.emit(ops.CONSTRUCT, coordinate.type, [offset, constant(coordinate.type.scalar, 0)])
        fetch.args[1] = b.binary(ops.ADD, coordinate, offset)
        fetch.literals = (options & ~ops.WITH_OFFSET,)


def _store_components(b: Builder, store: Inst) -> Value:
    address, value = store.args
    for index, component in enumerate(store.literals):
        b.store(b.member(address, component), b.extract(value, index))
    return store


def _lower_flow(module: Module) -> None:
    """Afterwards a loop's three regions simply run one after the other, and every exit is from the innermost loop."""
    switches_as_ifs(module)
    for function in module.functions:
        blocks_as_loops(function)
        continued = [inst.target for inst in instructions(function.body) if inst.op is ops.CONTINUE]
        for loop in dict.fromkeys(continued):
            if loop is not None and loop.regions[2].insts:
                remove_continues(loop)
    lower_exits(module)
