"""One use of an op, with the questions that the rules ask of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn, final

from shadeloom._native import i64
from shadeloom.ir.op import Op
from shadeloom.types.core import (
    HAS_NO_CONSTANTS,
    HAS_OPAQUE,
    HAS_UNSIZED,
    Pointer,
    Struct,
    Type,
    Value,
    without_arrays,
)


class Mismatch(Exception):
    """The operands do not fit the op. The message says how."""


@final
class Operands:
    """`stated` is the result's type, if it is known already."""

    def __init__(self, op: Op, args: list[Value], literals: tuple[int, ...], stated: Type | None) -> None:
        self.op = op
        self.args = args
        self.literals = literals
        self.stated = stated

    def fail(self, message: str) -> NoReturn:
        raise Mismatch(f"'{self.op.name}' {message}")

    def require(self, condition: bool, message: str, first: object = None, second: object = None) -> None:
        """`first` and `second` fill the `{}` in the message, which is worded only if it is needed."""
        if not condition:
            self.fail(message if first is None else message.format(first, second))

    def count(self, args: i64, literals: i64 = 0) -> None:
        if len(self.args) != args:
            self.fail(f"takes {args} operand{'' if args == 1 else 's'}, not {len(self.args)}")
        if len(self.literals) != literals:
            self.fail(f"takes {literals} literal{'' if literals == 1 else 's'}, not {len(self.literals)}")

    def result(self) -> Type:
        if self.stated is None:
            self.fail(f"needs its type stated, as in '%x: vec2 = {self.op.name} ...'")
        return self.stated

    def type(self, index: i64) -> Type:
        if index >= len(self.args):
            self.fail(f"takes more than {len(self.args)} operand{'' if len(self.args) == 1 else 's'}")
        return self.args[index].type

    def wrong(self, index: i64, wanted: str) -> NoReturn:
        self.fail(f"takes {wanted} as operand {index + 1}, not {self.type(index).name}")

    def check(self, index: i64, condition: bool, wanted: str) -> None:
        if not condition:
            self.wrong(index, wanted)

    def exactly(self, index: i64, type: Type) -> None:
        found = self.type(index)
        if found is not type:
            self.wrong(index, type.name if type.name != found.name else f"another type named {type.name}")

    def integers(self, index: i64, size: i64 = 1) -> None:
        type = self.type(index)
        if not type.is_integer or type.rows != size:
            self.wrong(index, "an integer" if size == 1 else f"{size} integers")

    def pointer(self, index: i64) -> Pointer:
        type = self.type(index)
        if not isinstance(type, Pointer):
            self.wrong(index, "a pointer")
        return type


Rule = Callable[[Operands], Type]


def is_data(type: Type) -> bool:
    """Whether a value of this type can be made, stored and returned: it is sized, not opaque, and has no layout."""
    if type.components:
        return type.plain is type
    inner = without_arrays(type)
    if isinstance(inner, Struct) and inner.fields and inner.fields[0].offset is not None:
        return False
    is_made_of_numbers = type.depth > 0 or type.contents & HAS_NO_CONSTANTS != 0
    return is_made_of_numbers and type.plain is type and not type.contents & (HAS_OPAQUE | HAS_UNSIZED)
