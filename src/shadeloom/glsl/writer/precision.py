"""Keeps the precision of each operation.

In the IR an instruction has its own precision. In GLSL ES, and in GLSL for Vulkan, it has that of its operands. So
where all of those are less precise than the instruction, one is first copied to a `highp` variable. Likewise `precise`
qualifies variables only, so a precise result that no precise variable takes is given one.

    int wide = bitCount(x);     // `bitCount` is lowp
    y = wide * 1000;
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.search import OpSet, has_flags
from shadeloom.text.expression_printer import indexed_type
from shadeloom.types.constants import Constant
from shadeloom.types.core import Kind, Struct, Type, Value, part_type
from shadeloom.types.decorations import PRECISE, RELAXED

_PRECISE: Final = gate("400 320es ARB_gpu_shader5 EXT_gpu_shader5")

# Their results are exact at any precision.
_MOVES: Final = OpSet(
    [ops.COPY, ops.CONSTRUCT, ops.SPLAT, ops.EXTRACT, ops.EXTRACT_DYNAMIC, ops.SWIZZLE, ops.SELECT, ops.NEG, ops.ABS]
)
_NARROW_RESULTS: Final = OpSet(
    [ops.BIT_COUNT, ops.FIND_LSB, ops.FIND_MSB, ops.UNPACK_HALF_2X16, ops.UNPACK_UNORM_4X8, ops.UNPACK_SNORM_4X8]
)
_BITFIELDS: Final = (ops.BITFIELD_EXTRACT, ops.BITFIELD_INSERT)
# How many of its first operands give an op its precision, if not all.
_DECIDING: Final = {ops.SHL: 1, ops.SHR: 1, ops.EXTRACT_DYNAMIC: 1, ops.BITFIELD_EXTRACT: 1, ops.BITFIELD_INSERT: 2}


def widen_operands(module: Module, target: Target) -> set[Inst]:
    """Returns the copies, which must be declared."""
    copies: set[Inst] = set()
    for function in module.functions if target.es or target.vulkan else []:
        if any(each.flags & RELAXED for each in function.parameters) or _starts_narrow(function.body):
            _Widening(copies).visit(function.body)
    return copies


def _starts_narrow(region: Region) -> bool:
    for inst in region.insts:
        if _is_narrow_source(inst) or inst.op in _BITFIELDS or any(_starts_narrow(inner) for inner in inst.regions):
            return True
    return False


def _is_narrow_source(inst: Inst) -> bool:
    """Whether its result is narrow whatever its operands are."""
    if inst.flags & RELAXED or inst.op in _NARROW_RESULTS:
        return True
    if inst.op is ops.LOAD:
        return _is_relaxed_place(inst.args[0])
    if inst.op is ops.EXTRACT:
        return _is_relaxed_member(inst.args[0].type, inst.literals)
    return inst.op is ops.CALL and isinstance(inst.args[0], Function) and inst.args[0].flags & RELAXED != 0


def precise_results(module: Module, target: Target) -> set[Inst]:
    """Returns the values that must be declared `precise`. No other value keeps the flag."""
    if not has_flags(module, PRECISE):
        return set()
    code = [inst for function in module.functions for inst in instructions(function.body)]
    flagged = [inst for inst in code if inst.flags & PRECISE]
    is_kept = target.offers(_PRECISE) or target.is_open
    results: set[Inst] = set()
    for user in code if is_kept else []:
        if not _is_precise_user(user):
            results.update([arg for arg in user.args if isinstance(arg, Inst) and _is_precise_result(arg)])
    for inst in flagged:
        if not is_kept or (inst not in results and inst.op is not ops.VAR):
            inst.flags &= ~PRECISE
    if is_kept:
        target.need(_PRECISE, flagged[0].pos, "'precise'")
    else:
        message = f"{target.name} has no 'precise', so operations may be fused or reordered"
        target.warn("precise", flagged[0].pos, message, "the targets 'glsl:400' and 'essl:320' have it")
    return results


def _is_precise_result(inst: Inst) -> bool:
    return inst.flags & PRECISE != 0 and inst.type.components > 0 and inst.op is not ops.LOAD


def _is_precise_user(user: Inst) -> bool:
    if user.op is not ops.STORE:
        return _is_precise_result(user) and user.op is not ops.CALL
    root = root_of(user.args[0])
    return isinstance(root, Inst) and root.flags & PRECISE != 0


def _is_relaxed_member(type: Type, indices: tuple[int, ...]) -> bool:
    for index in indices:
        if isinstance(type, Struct) and type.fields[index].decorations.flags & RELAXED:
            return True
        type = part_type(type, index)
    return False


def _is_relaxed_place(address: Value) -> bool:
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        type = pointee_of(address.args[0])
        for position in range(1, len(address.args)):
            index = address.args[position]
            if isinstance(type, Struct) and isinstance(index, Constant):
                if type.fields[index.integer].decorations.flags & RELAXED:
                    return True
            type = indexed_type(type, index)
        address = address.args[0]
    if isinstance(address, Variable):
        return address.decorations.flags & RELAXED != 0
    return isinstance(address, (Inst, Parameter)) and address.flags & RELAXED != 0


def _yielded(choice: Inst) -> list[Value]:
    return [arg for region in choice.regions for last in region.insts[-1:] for arg in last.args]


@final
class _Widening:
    def __init__(self, copies: set[Inst]) -> None:
        self.copies = copies
        self._narrow: set[Value] = set()  # what may be printed as an expression of less than high precision
        self._unqualified: set[Value] = set()  # what may be printed with no precision, as are `int(b)` and `1 << n`

    def visit(self, region: Region) -> None:
        builder = Builder(region)
        insts, region.insts = region.insts, []
        for inst in insts:
            for inner in inst.regions:
                self.visit(inner)
            narrow = self._narrow_operand(inst)
            is_exact = inst.op in _MOVES or inst.op.fold is None or inst.type.kind is Kind.BOOL
            if narrow is not None and not is_exact and not inst.flags & RELAXED:
                builder.pos = inst.pos
                wide = builder.add(ops.COPY, narrow.type, [narrow])
                wide.name = "wide"
                self.copies.add(wide)
                inst.args[inst.args.index(narrow)] = wide
            if self._is_narrow_result(inst) or (narrow is not None and inst.op in _MOVES):
                self._narrow.add(inst)
            elif self._is_unqualified_result(inst):
                self._unqualified.add(inst)
            region.insts.append(inst)

    def _is_narrow(self, value: Value) -> bool:
        return value in self._narrow or (isinstance(value, Parameter) and value.flags & RELAXED != 0)

    def _narrow_operand(self, inst: Inst) -> Value | None:
        """The first operand that has a precision, if all that have one are narrow."""
        qualified = self._qualified(inst.args[: _DECIDING.get(inst.op, len(inst.args))])
        if not qualified and inst.op in _BITFIELDS:
            return inst.args[0]  # Mesa takes the bits of a literal to be mediump
        return qualified[0] if qualified and all(self._is_narrow(arg) for arg in qualified) else None

    def _qualified(self, operands: list[Value]) -> list[Value]:
        computed = [arg for arg in operands if isinstance(arg, (Inst, Parameter)) and arg.type.is_numeric]
        return [arg for arg in computed if arg not in self._unqualified]

    def _is_unqualified_result(self, inst: Inst) -> bool:
        if inst.op is ops.IF:
            return not self._qualified(_yielded(inst))
        if inst.op.fold is None or (inst.op is ops.EXTRACT and not inst.args[0].type.is_numeric):
            return False
        return not self._qualified(inst.args[: _DECIDING.get(inst.op, len(inst.args))])

    def _is_narrow_result(self, inst: Inst) -> bool:
        if _is_narrow_source(inst):
            return True
        if inst.op is ops.IF:
            return any(self._is_narrow(arg) for arg in _yielded(inst))
        is_lookup = inst.op not in (ops.EXTRACT, ops.CALL) and len(inst.args) > 0 and inst.args[0].type.contains_opaque
        return is_lookup and self._is_narrow(inst.args[0])
