"""Hands an instruction to the rule of its op."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Function
from shadeloom.ir.op import BY_NAME, Op
from shadeloom.ir.signatures.control import RULES as _CONTROL
from shadeloom.ir.signatures.extended import RULES as _EXTENDED
from shadeloom.ir.signatures.memory import RULES as _MEMORY
from shadeloom.ir.signatures.memory import check_access, moves_numbers
from shadeloom.ir.signatures.operands import Operands
from shadeloom.ir.signatures.rows import apply_row
from shadeloom.ir.signatures.textures import RULES as _TEXTURES
from shadeloom.ir.signatures.values import RULES as _VALUES
from shadeloom.types.core import VOID, Type, Value

RULES: Final = _CONTROL | _EXTENDED | _MEMORY | _TEXTURES | _VALUES
_RULES_BY_NUMBER: Final = [RULES.get(op) for op in BY_NAME.values()]


def result_type(op: Op, args: list[Value], literals: tuple[int, ...], stated: Type | None) -> Type:
    """Raises Mismatch if the operands or the stated type are wrong, or if the op needs a type and none is stated."""
    if stated is not None and not literals and moves_numbers(op, args, stated):
        return stated
    use = Operands(op, args, literals, stated)
    for index, arg in enumerate(args):
        if (isinstance(arg, Function) or arg.type is VOID) and (index or op is not ops.CALL):
            use.fail(f"takes a value as operand {index + 1}")
    rule = _RULES_BY_NUMBER[op.number]
    type = check_access(use) if op is ops.ACCESS else apply_row(use) if rule is None else rule(use)
    if stated is not None and stated is not type:
        use.fail(f"gives {type.name} here, not {'another ' if stated.name == type.name else ''}{stated.name}")
    return type
