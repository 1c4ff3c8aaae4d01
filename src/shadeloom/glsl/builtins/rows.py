"""What the tables have in common: rows under gates, and the spelling of numeric types.

A table is text. A line in square brackets gives the gate (see `features`) of the rows below it, and a line that starts
with `#` is a comment. A row starts with a name and a space. Indexing a table only finds those names; the rest of a row
is read when a shader first uses the name.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.precision import HIGHP, LOWP, MEDIUMP
from shadeloom.types.core import ENCODED_FLOATS, SCALARS, VOID, Type, matrix, vector

PRECISIONS: Final = {"lowp": LOWP, "mediump": MEDIUMP, "highp": HIGHP}

_SCALARS_BY_NAME: Final = {scalar.name: scalar for scalar in SCALARS}
_SCALARS_BY_PREFIX: Final = {scalar.prefix: scalar for scalar in (*SCALARS, *ENCODED_FLOATS)}


@final
class Row:
    """`text` is what follows the name, and `gate` the words of the heading above."""

    def __init__(self, text: str, gate: str) -> None:
        self.text = text
        self.gate = gate


@final
class Table:
    def __init__(self, text: str) -> None:
        self._text = text
        self._rows: dict[str, list[Row]] | None = None

    def by_name(self) -> dict[str, list[Row]]:
        rows = self._rows
        if rows is None:
            rows = self._rows = _index(self._text)
        return rows


def _index(text: str) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    gate = ""
    for line in text.split("\n"):
        if line.startswith("["):
            gate = line[1:-1]
        elif line and not line.startswith("#"):
            name, _, rest = line.partition(" ")
            rows.setdefault(name, []).append(Row(rest, gate))
    return rows


def numeric_type(word: str) -> Type:
    """`void`, or a scalar, vector or matrix as GLSL spells it. A vector of one component is its scalar."""
    prefix, found, size = word.partition("vec")
    if found:
        return vector(_SCALARS_BY_PREFIX[prefix], int(size))
    prefix, found, shape = word.partition("mat")
    if found:
        return matrix(_SCALARS_BY_PREFIX[prefix], int(shape[0]), int(shape[-1]))
    return VOID if word == "void" else _SCALARS_BY_NAME[word]
