"""Hands an instruction to the rule of its op."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Function
from shadeloom.ir.op import Op
from shadeloom.ir.signatures.control import RULES as _CONTROL
from shadeloom.ir.signatures.extended import RULES as _EXTENDED
from shadeloom.ir.signatures.memory import RULES as _MEMORY
from shadeloom.ir.signatures.memory import check_access, check_load, check_store
from shadeloom.ir.signatures.operands import Operands
from shadeloom.ir.signatures.rows import apply_row
from shadeloom.ir.signatures.textures import RULES as _TEXTURES
from shadeloom.ir.signatures.values import RULES as _VALUES
from shadeloom.types.core import VOID, Type, Value

RULES: Final = _CONTROL | _EXTENDED | _MEMORY | _TEXTURES | _VALUES


def result_type(op: Op, args: list[Value], literals: tuple[int, ...], stated: Type | None) -> Type:
    """Raises Mismatch if the operands or the stated type are wrong, or if the op needs a type and none is stated."""
    use = Operands(op, args, literals, stated)
    for index, arg in enumerate(args):
        if (isinstance(arg, Function) or arg.type is VOID) and (index or op is not ops.CALL):
            use.fail(f"takes a value as operand {index + 1}")
    type = _apply_rule(use)
    if stated is not None and stated is not type:
        use.fail(f"gives {type.name} here, not {'another ' if stated.name == type.name else ''}{stated.name}")
    return type


def _apply_rule(use: Operands) -> Type:
    """The commonest are called by name, which takes half the time of a call through the table."""
    op = use.op
    if op is ops.LOAD:
        return check_load(use)
    if op is ops.STORE:
        return check_store(use)
    if op is ops.ACCESS:
        return check_access(use)
    rule = RULES.get(op)
    return apply_row(use) if rule is None else rule(use)
