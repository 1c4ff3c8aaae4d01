"""Specialisation constants become `override` declarations, where WGSL lets them.

An override may size a workgroup, or the outermost array of a workgroup variable that is never copied whole. A constant
that sizes anything else is fixed at its default, with a warning. Overrides are scalars, and WGSL lacks some of the ops
on them, so in a function an op on constants becomes an ordinary instruction.

Before:
    spec @twice = mul @n, 2
    store %x, @twice
After:
    %twice = mul @n, 2
    store %x, %twice
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Inst, Module, Region, SpecConstant, SpecOp
from shadeloom.ir.walk import instructions
from shadeloom.passes.substitute import Substitution
from shadeloom.text.names import Names
from shadeloom.types.constants import Constant
from shadeloom.types.core import Array, Kind, Pointer, Space, Type, Value
from shadeloom.wgsl.refusals import lacks

_LARGEST_ID: Final = 65535
_DECLARABLE_OPS: Final = (
    *(ops.NEG, ops.ADD, ops.SUB, ops.MUL, ops.DIV, ops.REM, ops.CONVERT, ops.SELECT),
    *(ops.EQ, ops.NE, ops.LT, ops.LE, ops.GT, ops.GE, ops.NOT, ops.AND, ops.OR),
    *(ops.BIT_NOT, ops.BIT_AND, ops.BIT_OR, ops.BIT_XOR),
)


def fix_constants(module: Module, report: Report) -> None:
    """Replace by their defaults the constants that cannot be overrides."""
    if not module.spec_constants:
        return
    _merge_shared_ids(module, report)
    needed: set[Node] = set()
    for node in _fixed_shapes(module) + [size for size in sizes(module) if not _can_declare(size)]:
        unseen_dependencies(node, needed)
    fixed = [constant for constant in module.spec_constants if constant in needed or constant.id > _LARGEST_ID]
    for constant in fixed:
        reason = "no override can size this" if constant in needed else f"an id is at most {_LARGEST_ID}"
        message = f"the constant '{constant.name or constant.id}' is fixed at its default: in WGSL {reason}"
        report.warning("constant-fixed", constant.pos, message).hint("choose its value with the option 'constants'")
    _replace(module, {constant: constant.default for constant in fixed})


def _merge_shared_ids(module: Module, report: Report) -> None:
    """WGSL has one override for an id, so the first constant that has it stands for the others."""
    firsts: dict[int, SpecConstant] = {}
    replacements: dict[SpecConstant, Value] = {}
    for constant in module.spec_constants:
        first = firsts.setdefault(constant.id, constant)
        if first is constant:
            continue
        if first.type is not constant.type and not (first.type.is_integer and constant.type.is_integer):
            lacks(report, "shared-id", constant.pos, f"way to give the id {constant.id} to constants of two types")
            continue
        replacements[constant] = Builder(Region()).convert(first, constant.type)
        if first.default.numbers != constant.default.numbers:
            message = f"the constants with the id {constant.id} are one override in WGSL, with the first one's default"
            report.warning("constant-merged", constant.pos, message).note(first.pos, "the first is declared here")
    _replace(module, replacements)


def _replace(module: Module, replacements: dict[SpecConstant, Value]) -> None:
    if replacements:
        _Replacing(replacements).apply(module)
        module.spec_constants = list(dict.fromkeys(module.spec_constants))


def sizes(module: Module) -> list[Value]:
    """The size of the workgroup, and the specialised lengths of its variables."""
    found = module.entry_points[0].workgroup_size.copy()
    for variable in module.variables:
        type = variable.pointee
        if variable.space is Space.WORKGROUP and isinstance(type, Array) and type.specialized is not None:
            found.append(type.specialized)
    return found


def name_unnamed_overrides(module: Module, names: Names) -> None:
    hints: dict[Value, str] = {constant: f"constant_{constant.id}" for constant in module.spec_constants}
    for axis, size in zip("xyz", module.entry_points[0].workgroup_size, strict=False):
        hints[size] = f"workgroup_size_{axis}"
    for value, hint in hints.items():
        if isinstance(value, SpecConstant | SpecOp) and not value.name:
            names.pin(value, names.fresh(hint))


def _fixed_shapes(module: Module) -> list[Node]:
    """The types in which no length can be an override."""
    values: list[Value] = [*module.variables, *module.functions]
    for function in module.functions:
        values += function.parameters
        values += [value for inst in instructions(function.body) for value in (inst, *inst.args)]
    return [_fixed_part(type) for type in dict.fromkeys([value.type for value in values])]


def _fixed_part(type: Type) -> Type:
    if isinstance(type, Pointer) and type.space is Space.WORKGROUP and isinstance(type.pointee, Array):
        return type.pointee.element
    return type


def _can_declare(size: Value) -> bool:
    return all(_is_plain(node) for node in unseen_dependencies(size, set()) if isinstance(node, SpecOp))


def _is_plain(value: SpecOp) -> bool:
    if value.op is ops.SHL or value.op is ops.SHR:
        return isinstance(value.args[1], Constant) or value.args[1].type.kind is Kind.UINT
    return value.op in _DECLARABLE_OPS


@final
class _Replacing(Substitution):
    def __init__(self, replacements: dict[SpecConstant, Value]) -> None:
        super().__init__()
        self._replacements = replacements

    def spec_constant(self, old: SpecConstant) -> Value:
        return self._replacements.get(old, old)


def compute_spec_ops(module: Module) -> None:
    """Afterwards only `sizes` are ops on specialisation constants."""
    if not module.spec_constants:
        return
    start = Builder(Region())
    for variable in module.variables:
        if isinstance(variable.initializer, SpecOp):
            start.pos = variable.pos
            start.store(variable, variable.initializer)
            variable.initializer = None
    module.entry_points[0].function.body.insts[:0] = start.region.insts
    for function in module.functions:
        _compute_in(function.body, {})


def _compute_in(region: Region, outer: dict[Value, Value]) -> None:
    """Each is computed just before its first use in a region. `outer` has those that are in sight, and is restored."""
    known = len(outer)
    insts = region.insts
    region.insts = []
    for inst in insts:
        for value in _uncomputed(inst.args, outer):
            computed = Inst(value.op, value.type, [outer.get(arg, arg) for arg in value.args], value.literals, inst.pos)
            computed.name = value.name
            outer[value] = computed
            region.insts.append(computed)
        inst.args = [outer.get(arg, arg) for arg in inst.args]
        for inner in inst.regions:
            _compute_in(inner, outer)
        region.insts.append(inst)
    while len(outer) > known:
        outer.popitem()


def _uncomputed(args: list[Value], known: dict[Value, Value]) -> list[SpecOp]:
    """Each after those that it needs."""
    ordered: dict[SpecOp, None] = {}
    stack = [(arg, False) for arg in reversed(args) if isinstance(arg, SpecOp)]
    while stack:
        value, is_ready = stack.pop()
        if is_ready:
            ordered[value] = None
        elif value not in known and value not in ordered:
            stack.append((value, True))
            stack.extend([(arg, False) for arg in reversed(value.args) if isinstance(arg, SpecOp)])
    return list(ordered)
