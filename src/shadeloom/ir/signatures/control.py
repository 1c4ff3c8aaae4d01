"""The rules of control flow, calls and barriers, as far as their operands go. `validate` checks where they stand."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import all_constant
from shadeloom.ir.module import Function
from shadeloom.ir.op import Op
from shadeloom.ir.signatures.operands import Operands, Rule, is_data
from shadeloom.types.core import BOOL, VOID, Type


def _nothing(use: Operands) -> Type:
    use.count(0)
    return VOID


def _condition(use: Operands) -> Type:
    use.count(1)
    use.exactly(0, BOOL)
    return VOID


def _if(use: Operands) -> Type:
    _condition(use)
    type = use.stated or VOID
    use.require(type is VOID or is_data(type), "cannot give {}", type)
    return type


def _switch(use: Operands) -> Type:
    use.count(1)
    use.integers(0)
    return VOID


def _yield(use: Operands) -> Type:
    use.count(1)
    return VOID


def _return(use: Operands) -> Type:
    use.count(min(len(use.args), 1))
    return VOID


def _call(use: Operands) -> Type:
    function = use.args[0] if use.args else None
    if not isinstance(function, Function):
        use.fail("takes a function as operand 1")
    use.count(1 + len(function.parameters))
    for index, parameter in enumerate(function.parameters):
        use.exactly(index + 1, parameter.type)
    return function.type


def _barrier(use: Operands) -> Type:
    use.count(0, 2 if use.op is ops.MEMORY_BARRIER else 3)
    check_ordering(use, len(use.literals) - 1)
    return VOID


def check_ordering(use: Operands, scope_count: int) -> None:
    """The literals are that many scopes, and then memory semantics."""
    for scope in use.literals[:scope_count]:
        use.require(ops.SCOPE_DEVICE <= scope <= ops.SCOPE_SHADER_CALL, "knows no scope {}", scope)
    for semantics in use.literals[scope_count:]:
        known = ops.ORDERINGS | ops.MEMORY_KINDS | ops.MEMORY_MODEL_SEMANTICS
        use.require(not semantics & ~known, "knows no memory semantics {}", semantics)


def _foreign(use: Operands) -> Type:
    use.count(len(use.args))
    return VOID if use.op is ops.FOREIGN_END else use.stated or VOID


def _on_stream(use: Operands) -> Type:
    use.count(min(len(use.args), 1))
    if use.args:
        use.integers(0)
        use.require(all_constant(use.args), "takes a constant stream")
    return VOID


RULES: Final[dict[Op, Rule]] = {
    ops.IF: _if,
    ops.SWITCH: _switch,
    ops.LOOP: _nothing,
    ops.BLOCK: _nothing,
    ops.WHILE: _condition,
    ops.YIELD: _yield,
    ops.BREAK: _nothing,
    ops.CONTINUE: _nothing,
    ops.RETURN: _return,
    ops.CALL: _call,
    ops.FOREIGN: _foreign,
    ops.FOREIGN_END: _foreign,
    ops.CONTROL_BARRIER: _barrier,
    ops.MEMORY_BARRIER: _barrier,
    ops.BARRIER_ARRIVE: _barrier,
    ops.BARRIER_WAIT: _barrier,
    ops.EMIT_VERTEX: _on_stream,
    ops.END_PRIMITIVE: _on_stream,
}
