"""Finds the array types that must be structs.

An array of C++ can be indexed, and given its first value in braces, but not assigned, passed or returned. A type that
is ever used in one of those ways is declared as `Array<T, N>` throughout: a struct that holds only the array.
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst
from shadeloom.ir.walk import instructions
from shadeloom.text.inlining import is_inlined
from shadeloom.text.statements import Body, Declare, If, Loop, Statement, Switch
from shadeloom.types.constants import Constant
from shadeloom.types.core import Array, Type, Value


def arrays_used_as_values(bodies: dict[Function, Body]) -> set[Type]:
    found: list[Type] = []
    for function, body in bodies.items():
        found.append(function.type)
        found.extend([parameter.type for parameter in function.parameters])
        initializers: dict[Value, Value | None] | None = None
        for inst in instructions(function.body):
            if isinstance(inst.type, Array) and not is_inlined(inst) and inst.op is not ops.CONSTRUCT:
                found.append(inst.type)
            for arg in inst.args:
                if isinstance(arg.type, Array):
                    initializers = _initializers(body) if initializers is None else initializers
                    if not _suits_a_bare_array(inst, arg, initializers):
                        found.append(arg.type)
    return {type.plain for type in found if isinstance(type, Array)}


def _suits_a_bare_array(user: Inst, array: Value, initializers: dict[Value, Value | None]) -> bool:
    is_list = isinstance(array, Inst) and array.op is ops.CONSTRUCT and is_inlined(array)
    if not is_list and not isinstance(array, Constant):
        return user.op is ops.EXTRACT
    return user.op is ops.CONSTRUCT or (user.op is ops.STORE and initializers.pop(user.args[0], None) is array)


def _initializers(statements: list[Statement]) -> dict[Value, Value | None]:
    """By variable. The first store to one that has an initial value is its declaration."""
    found: dict[Value, Value | None] = {}
    pending = statements.copy()
    while pending:
        statement = pending.pop()
        if isinstance(statement, Declare):
            found[statement.inst] = statement.initializer
        elif isinstance(statement, If):
            pending += statement.then + statement.otherwise
        elif isinstance(statement, Loop):
            pending += statement.body
        elif isinstance(statement, Switch):
            pending += [inner for _, case in statement.cases for inner in case]
    return found
