"""Expressions as text, with brackets only where a language or a reader needs them.

One policy serves all targets. It adds what WGSL demands and people write anyway: around mixed `&&` and `||`, around
a comparison within a comparison, and around any operation that is an operand of a shift or of a bitwise operator.
"""

from __future__ import annotations

from typing import Final, final

PRIMARY: Final = 9  # names, literals, calls, members and indices
PREFIX: Final = 8
PRODUCT: Final = 7
SUM: Final = 6
SHIFT: Final = 5
COMPARISON: Final = 4
BITWISE: Final = 3
LOGICAL: Final = 2
CHOICE: Final = 1

_LEVELS: Final = {
    symbol: level
    for level, symbols in (
        (PRODUCT, "* / %"),
        (SUM, "+ -"),
        (SHIFT, "<< >>"),
        (COMPARISON, "< > <= >= == !="),
        (BITWISE, "& | ^"),
        (LOGICAL, "&& ||"),
    )
    for symbol in symbols.split()
}


@final
class Expr:
    """Text, and how tightly its outermost operator binds."""

    def __init__(self, text: str, level: int = PRIMARY, symbol: str = "") -> None:
        self.text = text
        self.level = level
        self.symbol = symbol

    def __str__(self) -> str:
        return self.text

    @property
    def primary(self) -> str:
        """As it can stand before a dot or an index."""
        return self.at_least(PRIMARY)

    def at_least(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


def number(text: str) -> Expr:
    """A literal. Even a positive one takes brackets before a swizzle."""
    return Expr(text, PREFIX)


def call(function: str, args: list[Expr]) -> Expr:
    return Expr(f"{function}({listed(args)})")


def listed(items: list[Expr]) -> str:
    """With commas between."""
    return items[0].text if len(items) == 1 else ", ".join([item.text for item in items])


def prefix(symbol: str, operand: Expr) -> Expr:
    would_fuse = operand.text.startswith(symbol) and symbol in "-+&"
    return Expr(symbol + (f"({operand.text})" if would_fuse else operand.at_least(PREFIX)), PREFIX, symbol)


def binary(left: Expr, symbol: str, right: Expr) -> Expr:
    level = _LEVELS[symbol]
    operands = PREFIX if level in (SHIFT, BITWISE) else COMPARISON if level == LOGICAL else level + 1
    if level == COMPARISON:
        operands = SUM
    chains = level in (PRODUCT, SUM) or (level in (BITWISE, LOGICAL) and left.symbol == symbol)
    first = left.text if chains and left.level == level else left.at_least(operands)
    return Expr(f"{first} {symbol} {right.at_least(operands)}", level, symbol)


def choice(condition: Expr, if_true: Expr, if_false: Expr) -> Expr:
    return Expr(f"{condition.at_least(LOGICAL)} ? {if_true.at_least(LOGICAL)} : {if_false.text}", CHOICE)
