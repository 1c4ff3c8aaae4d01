"""The state of one function's body while it is checked and built, and what its expressions give."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import MAX_REGION_DEPTH, Inst, Region
from shadeloom.preprocess.tokens import Token
from shadeloom.sdl.language.datatypes import ERROR, FLOAT, INT, VOID, Datatype
from shadeloom.sdl.language.declarations import Declarations, Signature
from shadeloom.sdl.operations import load_as, spread
from shadeloom.types import core
from shadeloom.types.constants import FALSE, constant
from shadeloom.types.core import Pointer, Value, without_arrays


@dataclass(frozen=True, slots=True)
class Operand:
    """What an expression gives. If `value` is a pointer, the operand has not been read yet.

    `swizzle` then chooses components of the vector that it points at. A `literal` has no settled type.
    """

    type: Datatype
    value: Value
    swizzle: tuple[int, ...] = ()
    literal: int | float | None = None

    @property
    def is_place(self) -> bool:
        return isinstance(self.value.type, Pointer)


INVALID: Final = Operand(ERROR, FALSE)


def literal(number: int | float) -> Operand:
    type = INT if isinstance(number, int) else FLOAT
    return Operand(type, constant(type.ir, number), literal=number)


@dataclass
class EnclosingLoop:
    inst: Inst
    is_left: bool = False  # whether a `break` can be reached
    is_continued: bool = False


class Body:
    def __init__(self, declarations: Declarations, signature: Signature) -> None:
        self.declarations = declarations
        self.signature = signature
        self.report = declarations.report
        self.b = Builder(signature.function.body)
        self.variables: dict[str, tuple[Token, Operand]] = {}  # in order of declaration; no name hides another
        self.loops: list[EnclosingLoop] = []
        self.calls: dict[Signature, int] = {}  # with the position of the first
        self.undefined: set[str] = set()
        self.is_reachable = True
        self.discards = False
        self._depth = 0

    def error(self, code: str, pos: int, message: str, hint: str = "") -> Operand:
        error = self.report.error(code, pos, message)
        if hint:
            error.hint(hint)
        return INVALID

    def declare(self, name: Token, operand: Operand) -> None:
        text = name.text
        if text in self.variables:
            error = self.report.error("redefinition", name.pos, f"'{text}' is already declared")
            error.note(self.variables[text][0].pos, "first declared here; not even an inner scope may hide it")
            return
        if text in self.declarations.types or text in self.declarations.functions:
            what = "a type" if text in self.declarations.types else "a function"
            self.error("redefinition", name.pos, f"'{text}' is the name of {what}, so it cannot name a variable")
        self.variables[text] = (name, operand)

    @contextmanager
    def scope(self) -> Iterator[None]:
        count = len(self.variables)
        yield
        while len(self.variables) > count:
            self.variables.popitem()

    @contextmanager
    def inside(self, region: Region) -> Iterator[None]:
        outer, depth = self.b.region, self._depth
        self.descend(region)
        yield
        self.b.region, self._depth = outer, depth

    def descend(self, region: Region) -> None:
        """Go on in a deeper region, until the `inside` around this ends."""
        self.b.region = region
        self._depth += 1
        if self._depth > MAX_REGION_DEPTH:
            self.report.limit(self.b.pos, f"branches and loops nest deeper than the limit of {MAX_REGION_DEPTH}")

    def read(self, operand: Operand) -> Operand:
        """Its value as it is now. A texture stays a pointer."""
        if not operand.is_place or operand.type.is_texture or operand.type is ERROR:
            return operand
        if operand.swizzle:
            return Operand(operand.type, self.b.swizzle(self.b.load(operand.value), operand.swizzle))
        return Operand(operand.type, load_as(self.b, operand.value, operand.type.ir))

    def write(self, place: Operand, value: Value) -> None:
        if place.swizzle:
            self.b.add(ops.STORE_SWIZZLE, core.VOID, [place.value, value], place.swizzle)
        else:
            self.b.store(place.value, value)

    def adapt(self, operand: Operand, type: Datatype, pos: int) -> Operand:
        """A literal in every component of this type, if it can have that type. Any other operand stays as it is."""
        number = operand.literal
        if number is None or not (type.is_floating or (type.is_integer and isinstance(number, int))):
            return operand
        if type.is_integer and not -(1 << 31) <= number < 1 << 32:
            return self.error("number", pos, f"{number} does not fit in 32 bits")
        scalar = constant(without_arrays(type.ir).scalar, number)
        return Operand(type, spread(self.b, scalar, type.ir))

    def settle(self, operand: Operand, pos: int) -> Operand:
        """A literal that meets no other type is an int or a float."""
        return self.adapt(operand, operand.type, pos)

    def value_as(self, operand: Operand, type: Datatype, pos: int, what: str) -> Value | None:
        """The value of an operand that must have this type, or None after an error."""
        operand = self.adapt(operand, type, pos)
        if operand.type is ERROR or type is ERROR:
            return None
        if operand.type is type and type is not VOID:
            return operand.value
        hint = f"nothing is converted by itself: write {type.name}(...)" if type.scalar and operand.type.scalar else ""
        self.error("type", pos, f"{what} must be {type}, not {operand.type}", hint)
        return None
