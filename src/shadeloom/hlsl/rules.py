"""Which values HLSL needs a declaration for."""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.arithmetic import SPELLINGS
from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.walk import instructions
from shadeloom.passes.search import OpSet, has_flags
from shadeloom.text.intrinsics import template
from shadeloom.text.rules import Rules
from shadeloom.types.core import Array, Kind, Pointer, Space, Value
from shadeloom.types.decorations import PRECISE

_MOST_PARAMETERS: Final = 16  # of a function that makes an array or a struct
_RESOURCE_SPACES: Final = (Space.LOOSE, Space.STORAGE)
_REPEATING: Final = OpSet([op for op, spelling in SPELLINGS.items() if template(spelling).repeats_an_operand])


@final
class HlslRules(Rules):
    def __init__(self, module: Module) -> None:
        # `precise` on a variable holds for all that it is computed from, so only the last results need it.
        self._last_precise: set[Value] = set()
        for function in module.functions if has_flags(module, PRECISE) else []:
            for inst in instructions(function.body):
                if not _is_precise(inst) and not (inst.op is ops.STORE and _is_precise(inst.args[0])):
                    self._last_precise.update([arg for arg in inst.args if _is_precise(arg)])

    def can_choose(self, inst: Inst) -> bool:
        return inst.type.is_scalar_or_vector  # DXC crashes on `?:` of matrices

    def must_name(self, inst: Inst) -> bool:
        if inst.op is ops.IF:
            return any(_needs_guard(each) for arm in inst.regions for each in instructions(arm))
        if inst.op is ops.CONSTRUCT:
            return len(inst.args) > _MOST_PARAMETERS
        return (_is_precise(inst) and inst in self._last_precise) or (
            inst.op is ops.CALL and isinstance(inst.type, Array)
        )

    def repeats_operands(self, inst: Inst) -> bool:
        return inst.op in _REPEATING or super().repeats_operands(inst)


def _is_precise(value: Value) -> bool:
    if not isinstance(value, Inst) or not value.flags & PRECISE:
        return False
    return value.op is ops.VAR or (value.type.kind is Kind.FLOAT and value.op is not ops.LOAD)


def _needs_guard(inst: Inst) -> bool:
    """HLSL 2018 evaluates all operands of `&&`, `||` and `?:`. A call might then not end, or a resource be unbound."""
    takes_resource = any(isinstance(arg.type, Pointer) and arg.type.space in _RESOURCE_SPACES for arg in inst.args)
    return inst.op is ops.CALL or takes_resource
