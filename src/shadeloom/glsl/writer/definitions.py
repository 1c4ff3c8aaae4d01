"""Prints what the rest of a shader is made of: structs, specialisation constants, and constants that are shared."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.builtin_variables import Builtins
from shadeloom.glsl.writer.code import FILLER, CodePrinter, can_be_const
from shadeloom.glsl.writer.modes import MICROMAP_MODE, MICROMAP_SWITCH, macro_name
from shadeloom.glsl.writer.stage_variables import is_block
from shadeloom.ir import ops
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Module, Region, SpecConstant, SpecOp
from shadeloom.passes.search import contents_of, is_unusual_constant, repeated
from shadeloom.text.printer import INDENT
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    HAS_COOPERATIVE_MATRIX,
    HAS_FOREIGN,
    HAS_REFERENCE,
    HAS_SPECIALIZED_LENGTH,
    HAS_STRUCT,
    I32,
    Array,
    CooperativeMatrix,
    Pointer,
    Struct,
    Type,
    Value,
    arrayed_like,
    without_arrays,
)

_SPECIALIZED_COMPOSITES: Final = gate("EXT_spec_constant_composites")
_LARGEST_INLINED: Final = 4  # ops in one expression on specialisation constants
# A type without any of these needs nothing defined.
_DEFINED: Final = HAS_STRUCT | HAS_SPECIALIZED_LENGTH | HAS_COOPERATIVE_MATRIX | HAS_REFERENCE | HAS_FOREIGN


def macros(module: Module, printer: CodePrinter) -> list[str]:
    """OpenGL has no specialisation, but the host can put a `#define` after the version."""
    lines: list[str] = []
    if printer.target.vulkan or not module.spec_constants:
        return lines
    by_id = {constant.id: constant for constant in reversed(module.spec_constants) if constant.id >= 0}
    for constant in reversed(by_id.values()):
        name = macro_name(constant)
        lines += [f"#ifndef {name}", f"#define {name} {printer.constant(constant.default)}", "#endif"]
    return lines


def definitions(module: Module, printer: CodePrinter, builtins: Builtins) -> list[list[str]]:
    """Each definition's lines, after those that it needs."""
    roots = _roots(module, builtins)
    ids = _built_in_ids(module, printer)
    if not roots and not printer.referenced:
        return []
    seen: set[Node] = set(printer.referenced)  # what a reference leads to is declared as a block, later
    for variable in printer.referenced.values():
        assert isinstance(variable.pointee, Struct)
        roots += [field.type.plain for field in variable.pointee.fields]
    nodes = [node for root in roots for node in unseen_dependencies(root, seen)]
    printer.declared = _declared_values(roots, nodes)
    found = [[f"layout(buffer_reference) buffer {printer.type_name(each)};"] for each in printer.referenced]
    target = printer.target
    # A composite must be `const` if other constants are taken from it.
    takes_apart = any(isinstance(node, SpecOp) and _takes_composite_apart(node) for node in nodes)
    for node in nodes:
        if isinstance(node, Struct) and node.plain is node:
            found.append(_struct(node, printer))
        elif isinstance(node, SpecConstant):
            found.append([_spec_constant(node, module, printer, ids)])
        elif isinstance(node, (SpecOp, Constant)) and node in printer.declared:
            is_const = can_be_const(node, target) or (takes_apart and target.take(_SPECIALIZED_COMPOSITES))
            value = printer.specialized(node) if isinstance(node, SpecOp) else printer.constant(node)
            found.append([f"{'const ' * is_const}{printer.declarator(node.type, printer.names.of(node))} = {value};"])
    return found


def _takes_composite_apart(value: SpecOp) -> bool:
    return value.op is not ops.CONSTRUCT and any(not arg.type.is_scalar_or_vector for arg in value.args)


def _built_in_ids(module: Module, printer: CodePrinter) -> dict[int, Value]:
    """The ids of specialisation constants that the stage's layouts have given to built-ins."""
    ids: dict[int, Value] = {}
    for item in module.entry_points[0].foreign:
        if item.name == MICROMAP_MODE and isinstance(switch := item.operands[0], SpecConstant):
            ids[switch.id] = Value(switch.type)
            printer.names.pin(ids[switch.id], MICROMAP_SWITCH)
    return ids


def _roots(module: Module, builtins: Builtins) -> list[Node]:
    """The types and constants that declarations and code name, as often as they do, less the plainest."""
    roots: list[Node] = [constant for constant in module.spec_constants if constant.name]
    for variable in module.variables:
        element = without_arrays(variable.pointee)
        if variable in builtins.names:
            _add_type(roots, arrayed_like(I32, variable.pointee))
        elif isinstance(element, Struct) and is_block(variable):
            _add_type(roots, arrayed_like(I32, variable.pointee))
            for field in element.fields:
                _add_type(roots, field.type)
        else:
            _add_type(roots, variable.pointee)
            if variable.initializer is not None:
                roots.append(variable.initializer)
    for function in module.functions:
        _add_type(roots, function.type)
        for parameter in function.parameters:
            _add_type(roots, parameter.type)
        _add_code(roots, function.body)
    own = [without_arrays(variable.pointee) for variable in builtins.names if variable.pointee.contents & HAS_STRUCT]
    return [root for root in roots if not (isinstance(root, Type) and without_arrays(root) in own)]


def _add_code(roots: list[Node], region: Region) -> None:
    for inst in region.insts:
        if inst.op is not ops.ACCESS and inst.op is not ops.DEREF:
            _add_type(roots, inst.type)
        for arg in inst.args:
            if is_unusual_constant(arg):
                roots.append(arg)
        for inner in inst.regions:
            _add_code(roots, inner)


def _add_type(roots: list[Node], type: Type) -> None:
    if contents_of(type) & _DEFINED:
        roots.append((type.pointee if isinstance(type, Pointer) else type).plain)


def _declared_values(roots: list[Node], nodes: list[Node]) -> set[Value]:
    """Those with names or several uses. Two arrays have one type only if one constant gives both their lengths."""
    uses = roots.copy()
    for node in nodes:
        if isinstance(node, SpecOp):
            uses.extend(node.args)
        elif isinstance(node, Constant):
            uses.extend(node.items)
    shared = repeated(uses)
    declared: set[Value] = {node.specialized for node in nodes if isinstance(node, Array) and node.specialized}
    for node in nodes:
        if isinstance(node, CooperativeMatrix):
            declared.update([size for size in node.shape if isinstance(size, Value)])
    sizes: dict[Value, int] = {}
    for node in nodes:
        if isinstance(node, SpecOp):
            size = 1 + sum([sizes.get(arg, 0) for arg in node.args])
            if node.name or size > _LARGEST_INLINED or node in declared:
                declared.add(node)
            else:
                sizes[node] = size
        elif isinstance(node, Constant) and node.items and node in shared:
            declared.add(node)
    return declared


def _struct(struct: Struct, printer: CodePrinter) -> list[str]:
    members = [
        f"{INDENT}{printer.declarator(field.type, printer.names.field(struct, index), field.decorations.flags)};"
        for index, field in enumerate(struct.fields)
    ]
    return [f"struct {printer.names.of(struct)} {{", *(members or [FILLER]), "};"]


def _spec_constant(constant: SpecConstant, module: Module, printer: CodePrinter, ids: dict[int, Value]) -> str:
    """Vulkan's GLSL lets only one declaration have each id. `ids` has those that came before."""
    start = f"const {constant.type.name} {printer.names.of(constant)} = "
    default = printer.constant(constant.default)
    if constant.id < 0:
        return f"{start}{default};"
    if not printer.target.vulkan:
        return f"{start}{constant.type.name}({macro_name(constant)});"
    sizes = module.entry_points[0].workgroup_size
    for axis, size in zip("xyz", sizes, strict=False):
        if isinstance(size, SpecConstant) and size.id == constant.id:
            return f"{start}{constant.type.name}(gl_WorkGroupSize.{axis});"
    if ids.setdefault(constant.id, constant) is not constant:
        return f"{start}{constant.type.name}({printer.names.of(ids[constant.id])});"
    return f"layout(constant_id = {constant.id}) {start}{default};"
