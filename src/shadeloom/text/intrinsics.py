"""Ops that only one target has, for its passes to emit. Each is a template that the printer fills in.

    LOAD_WORD: Final = intrinsic("{0:p}.Load({1})", READS)

`{0}` is the first operand, and `{0:p}` the same in brackets unless it binds as tightly as a call. The literals follow
the operands in number, and `{type}` is the result's type. A template must itself bind as tightly as a call. An op
with WRITES is taken to write what its pointer operands point to, and any global.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final, final

from shadeloom.ir.op import Op
from shadeloom.text.precedence import Expr

_UNNUMBERED: Final = -1
_TYPE: Final = -1  # in the place of an operand's number
_BRACES: Final = re.compile(r"(\{\{|\}\}|\{\w+(?::p)?\})")


def intrinsic(text: str, effects: int = 0) -> Op:
    return Op(_UNNUMBERED, text, "", 0, None, effects)


def is_intrinsic(op: Op) -> bool:
    return op.number == _UNNUMBERED


def holes(first: int, end: int) -> str:
    """The part of a template that lists those operands."""
    return ", ".join([f"{{{index}}}" for index in range(first, end)])


@final
class _Hole:
    def __init__(self, spelling: str) -> None:
        name, _, form = spelling.strip("{}").partition(":")
        self.operand = _TYPE if name == "type" else int(name)
        self.is_primary = form == "p"
        self.following = ""  # the text up to the next hole


@final
class Template:
    def __init__(self, text: str) -> None:
        self._start = ""
        self._holes: list[_Hole] = []
        for position, piece in enumerate(_BRACES.split(text)):
            if piece in ("{{", "}}"):
                self._add_text(piece[0])
            elif position % 2:
                self._holes.append(_Hole(piece))
            else:
                self._add_text(piece)
        operands = [hole.operand for hole in self._holes if hole.operand != _TYPE]
        self.names_type = len(operands) < len(self._holes)
        self.repeats_an_operand = len(set(operands)) < len(operands)

    def _add_text(self, text: str) -> None:
        if self._holes:
            self._holes[-1].following += text
        else:
            self._start += text

    def fill(self, operands: list[Expr], literals: tuple[int, ...], type: str) -> Expr:
        pieces = [self._start]
        for hole in self._holes:
            if hole.operand == _TYPE:
                pieces.append(type)
            elif hole.operand >= len(operands):
                pieces.append(str(literals[hole.operand - len(operands)]))
            else:
                pieces.append(operands[hole.operand].primary if hole.is_primary else operands[hole.operand].text)
            pieces.append(hole.following)
        return Expr("".join(pieces))


@lru_cache(maxsize=1024)
def template(text: str) -> Template:
    return Template(text)
