"""Applies the signature that an op's row states, such as `(T, S) -> T`. `ir.op` explains the notation."""

from __future__ import annotations

from typing import Final, final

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
_DOMAIN_WORDS: Final = {BOOLS: "bools", INTEGERS: "integers", FLOATS: "floats", MATRICES: "matrices"}


def parse_signature(op: Op) -> tuple[list[str], int, str]:
    """The patterns of its operands, how many literals it has, and the pattern of its result."""
    parameters, _, result = op.signature[1:].partition(") -> ")
    words = parameters.split(", ") if parameters else []
    return [word for word in words if word != "#"], words.count("#"), result


def named_type(pattern: str) -> Type | None:
    """The one type that a pattern stands for, if it is not generic."""
    return _NAMED.get(pattern.removesuffix("?"))


@final
class _Signature:
    """`subject` is the first operand that is a `T`, or -1. The last pattern may be optional, and is without its `?`."""

    def __init__(self, op: Op) -> None:
        patterns, literal_count, result = parse_signature(op)
        self.patterns = [pattern.removesuffix("?") for pattern in patterns]
        self.required = len([pattern for pattern in patterns if not pattern.endswith("?")])
        self.subject = patterns.index("T") if "T" in patterns else -1
        self.literal_count = literal_count
        self.result = result


_signatures: Final[dict[Op, _Signature]] = {}


def apply_row(use: Operands) -> Type:
    signature = _signatures.get(use.op) or _signatures.setdefault(use.op, _Signature(use.op))
    count = len(signature.patterns) if len(use.args) > signature.required else signature.required
    use.count(count, signature.literal_count)
    subject = VOID
    if use.op.domain:
        subject = use.type(signature.subject) if signature.subject >= 0 else use.result()
        _check_domain(use, subject)
    for index in range(count):
        pattern = signature.patterns[index]
        if pattern == "T":
            use.exactly(index, subject)
        elif pattern == "any":
            use.integers(index)
        elif pattern == "T:any":
            use.integers(index, subject.rows)
        elif pattern == "ptr":
            use.pointer(index)
        elif pattern == "query":
            use.check(index, use.pointer(index).pointee is RAY_QUERY, "a pointer to a ray query")
        else:
            use.exactly(index, _instantiate(pattern, subject))
    return _instantiate(signature.result, subject)


def _check_domain(use: Operands, subject: Type) -> None:
    domain = use.op.domain
    kind = subject.kind
    needed = FLOATS if kind is Kind.FLOAT else INTEGERS if subject.is_integer else BOOLS if kind is Kind.BOOL else 0
    if not domain & needed or (subject.is_matrix and not domain & MATRICES):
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
