"""Applies the signature that an op's row states, such as `(T, S) -> T`. `ir.op` explains the notation."""

from __future__ import annotations

from typing import Final

from shadeloom.ir.op import BOOLS, FLOATS, INTEGERS, MATRICES, Op
from shadeloom.ir.signatures.operands import Operands
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    BOOL,
    F32,
    I32,
    RAY_QUERY,
    U32,
    VOID,
    Kind,
    Type,
    array,
    matrix,
    vector,
    with_scalar,
)

_NAMED: Final = {
    type.name: type
    for type in (
        *(VOID, BOOL, I32, U32, vector(U32, 4), ACCELERATION_STRUCTURE),
        *(*F32.vectors, matrix(F32, 4, 3), array(vector(F32, 3), 3)),
    )
}
_DOMAIN_OF_KIND: Final = {Kind.BOOL: BOOLS, Kind.INT: INTEGERS, Kind.UINT: INTEGERS, Kind.FLOAT: FLOATS}
_DOMAIN_WORDS: Final = {BOOLS: "bools", INTEGERS: "integers", FLOATS: "floats", MATRICES: "matrices"}


def parse_signature(op: Op) -> tuple[list[str], int, str]:
    """The patterns of its operands, how many literals it has, and the pattern of its result."""
    parameters, _, result = op.signature[1:].partition(") -> ")
    words = parameters.split(", ") if parameters else []
    return [word for word in words if word != "#"], words.count("#"), result


def named_type(pattern: str) -> Type | None:
    """The one type that a pattern stands for, if it is not generic."""
    return _NAMED.get(pattern.removesuffix("?"))


def apply_row(use: Operands) -> Type:
    patterns, literal_count, result = parse_signature(use.op)
    if patterns and patterns[-1].endswith("?"):
        last = patterns.pop().removesuffix("?")
        patterns += [last] if len(use.args) > len(patterns) else []
    use.count(len(patterns), literal_count)
    subject = VOID
    if use.op.domain:
        subject = use.type(patterns.index("T")) if "T" in patterns else use.result()
        _check_domain(use, subject)
    for index, pattern in enumerate(patterns):
        if pattern == "any":
            use.integers(index)
        elif pattern == "T:any":
            use.integers(index, subject.rows)
        elif pattern == "ptr":
            use.pointer(index)
        elif pattern == "query":
            use.check(index, use.pointer(index).pointee is RAY_QUERY, "a pointer to a ray query")
        else:
            use.exactly(index, _instantiate(pattern, subject))
    return _instantiate(result, subject)


def _check_domain(use: Operands, subject: Type) -> None:
    domain = use.op.domain
    if not domain & _DOMAIN_OF_KIND.get(subject.kind, 0) or (subject.is_matrix and not domain & MATRICES):
        words = [word for bit, word in _DOMAIN_WORDS.items() if domain & bit]
        use.fail(f"works on {' and '.join(words)}, not on {subject.name}")


def _instantiate(pattern: str, subject: Type) -> Type:
    if pattern == "T":
        return subject
    if pattern == "S":
        return subject.scalar
    if pattern.startswith("T:"):
        return with_scalar(subject, _NAMED[pattern[2:]])
    return _NAMED[pattern]
