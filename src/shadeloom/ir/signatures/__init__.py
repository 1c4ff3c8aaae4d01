"""Works out the type that an op gives, checking its operands on the way.

One set of rules serves three callers. The validator checks stated types with it, the parser fills in those that the
text leaves out, and the printer leaves out those that the parser can fill in.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Function
from shadeloom.ir.op import Op
from shadeloom.ir.signatures import control, extended, memory, textures, values
from shadeloom.ir.signatures.operands import Mismatch, Operands
from shadeloom.ir.signatures.rows import apply_row
from shadeloom.types.core import VOID, Type, Value

__all__ = ["Mismatch", "result_type"]

RULES: Final = control.RULES | extended.RULES | memory.RULES | textures.RULES | values.RULES


def result_type(op: Op, args: list[Value], literals: tuple[int, ...], stated: Type | None) -> Type:
    """Raises Mismatch if the operands or the stated type are wrong, or if the op needs a type and none is stated."""
    use = Operands(op, args, literals, stated)
    for index in range(1 if op is ops.CALL else 0, len(args)):
        if isinstance(args[index], Function) or args[index].type is VOID:
            use.fail(f"takes a value as operand {index + 1}")
    type = RULES.get(op, apply_row)(use)
    if stated is not None and stated is not type:
        use.fail(f"gives {type.name} here, not {'another ' if stated.name == type.name else ''}{stated.name}")
    return type
