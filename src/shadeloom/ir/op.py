"""What is known about one kind of instruction. The ops themselves are the rows of `ops`.

A signature such as `(T, S) -> T` states an op's types in terms of one type `T`, a member of the op's `domain`:

    T        that type                         S        its scalar
    T:bool   its shape, of another scalar      T:any    its shape, of any integer scalar
    vec2     that very type                    any      any integer scalar
    query    a pointer to a ray query          ptr      any pointer
    #        a literal                         uint?    an operand that may be left out

An op with an empty signature has rules of its own, which its row describes and the validator checks.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.types.constants import Constant
from shadeloom.types.core import Type

# Bits of `Op.domain`: the kinds of scalar, and the shapes, that `T` may have.
BOOLS: Final = 1
INTEGERS: Final = 2
FLOATS: Final = 4
NUMBERS: Final = INTEGERS | FLOATS
MATRICES: Final = 8  # as well as scalars and vectors

# Bits of `Op.effects`.
READS: Final = 1
WRITES: Final = 2
CONVERGENT: Final = 4  # depends on which other invocations run it, so it must not move across control flow
ENDS_REGION: Final = 8

# Given the result type, the operands and the literals, a fold gives the result, or None to leave it to run time.
Fold = Callable[[Type, list[Constant], tuple[int, ...]], Constant | None]


@final
class Op:
    """`number` counts from 0 in order of definition, so that a table of ops can be a list.

    `feature` is empty for an op that all targets are expected to have, and else one of the names in `features`.
    """

    def __init__(self, number: int, name: str, signature: str, domain: int, fold: Fold | None, effects: int) -> None:
        self.number = number
        self.name = name
        self.signature = signature
        self.domain = domain
        self.fold = fold
        self.effects = effects
        self.feature = ""

    def __repr__(self) -> str:
        return self.name


BY_NAME: Final[dict[str, Op]] = {}


def define(name: str, signature: str = "", domain: int = 0, fold: Fold | None = None, effects: int = 0) -> Op:
    op = Op(len(BY_NAME), name, signature, domain, fold, effects)
    BY_NAME[name] = op
    return op


def extend(feature: str, name: str, signature: str = "", domain: int = 0, effects: int = 0) -> Op:
    """Define an op that belongs to a feature."""
    op = define(name, signature, domain, None, effects)
    op.feature = feature
    return op
