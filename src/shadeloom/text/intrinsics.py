"""Ops that only one target has, for its passes to emit. Each is a template that the printer fills in.

    LOAD_WORD: Final = intrinsic("{0:p}.Load({1})", READS)

`{0}` is the first operand, and `{0:p}` the same in brackets unless it binds as tightly as a call. The literals follow
the operands in number, and `{type}` is the result's type. A template must itself bind as tightly as a call. An op
with WRITES is taken to write what its pointer operands point to, and any global.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final

from shadeloom.ir.op import Op

_UNNUMBERED: Final = -1
_OPERAND: Final = re.compile(r"\{(\d+)")


def intrinsic(template: str, effects: int = 0) -> Op:
    return Op(_UNNUMBERED, template, "", 0, None, effects)


def is_intrinsic(op: Op) -> bool:
    return op.number == _UNNUMBERED


@lru_cache(maxsize=1024)
def repeats_an_operand(template: str) -> bool:
    operands = _OPERAND.findall(template)
    return len(set(operands)) < len(operands)
