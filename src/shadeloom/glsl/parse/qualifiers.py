"""The qualifiers in front of a declaration."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl import keywords
from shadeloom.glsl.check.conversions import constant_integer
from shadeloom.glsl.check.layout_ids import setting_of
from shadeloom.glsl.features import gate
from shadeloom.glsl.keywords import Keyword
from shadeloom.glsl.parse.expressions import conditional, identifier
from shadeloom.glsl.precision import HIGHP, LOWP, MEDIUMP, NO_PRECISION
from shadeloom.glsl.qualifiers import AUXILIARY_FLAGS, INTERPOLATION_FLAGS, SMOOTH, Qualifiers, Storage
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import Stage
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token
from shadeloom.types.decorations import COHERENCE_SCOPES, COHERENT, FLAG_NAMES, INVARIANT, PRECISE

_ANY_ORDER: Final = gate("420 310es ARB_shading_language_420pack")
_LAYOUT_EXPRESSIONS: Final = gate("440 ARB_enhanced_layouts")

PRECISIONS: Final = {"lowp": LOWP, "mediump": MEDIUMP, "highp": HIGHP}
_STORAGES: Final = {storage.value: storage for storage in Storage}
_FLAGS: Final = {name: flag for flag, name in FLAG_NAMES.items()} | {"smooth": SMOOTH, "queuefamilycoherent": COHERENT}

# Before they could come in any order, qualifiers came in this one. Those that are not listed could go anywhere.
_OLD_ORDER: Final = (
    "precise",
    "invariant",
    "flat smooth noperspective",
    "centroid sample patch",
    "const",
    "in out inout uniform attribute varying buffer shared",
    "lowp mediump highp",
)
_RANKS: Final = {word: rank for rank, words in enumerate(_OLD_ORDER) for word in words.split()}


def qualifiers(unit: Unit) -> Qualifiers:
    """Read as many as there are."""
    cursor = unit.cursor
    result = Qualifiers(cursor.token.pos)
    latest_rank = 0
    while True:
        keyword = _next_qualifier(unit)
        if keyword is None:
            unit.flags_used |= result.flags
            return result
        token = cursor.advance()
        if not unit.language.allows_quietly(keyword.gate):
            if unit.language.tolerates(keyword.gate) or unit.is_first_mention(token.text):
                unit.language.require(keyword.gate, token.pos, f"'{token.text}'")
        rank = _RANKS.get(token.text, latest_rank)
        if rank < latest_rank:
            unit.language.require(_ANY_ORDER, token.pos, f"putting '{token.text}' after the qualifier before it")
        latest_rank = max(rank, latest_rank)
        _add(unit, result, token)
        result.count += 1


def _next_qualifier(unit: Unit) -> Keyword | None:
    """A qualifier that this version lacks is still read as one if a declaration follows, for a better message."""
    keyword = unit.keyword()
    cursor = unit.cursor
    if keyword is None and cursor.token.text not in unit.scopes.visible:
        follows = tk.LPAREN if cursor.token.text == "layout" else tk.IDENT
        keyword = unit.keywords.get(cursor.token.text) if cursor.peek(1).kind == follows else None
    return keyword if keyword is not None and keyword.role == keywords.QUALIFIER else None


def _add(unit: Unit, result: Qualifiers, token: Token) -> None:
    word = token.text
    repeats = False
    if word == "layout":
        if result.layout:
            unit.language.require(_ANY_ORDER, token.pos, "a second layout(...)")
        _layout(unit, result)
    elif word == "const":
        repeats, result.is_const = result.is_const, True
    elif word in PRECISIONS:
        repeats, result.precision = result.precision != NO_PRECISION, PRECISIONS[word]
    elif word == "subroutine":
        repeats, result.is_subroutine = result.is_subroutine, True
        _subroutine_types(unit, result)
    elif word.removesuffix("EXT") in _FLAGS:
        flag = _FLAGS[word.removesuffix("EXT")]
        repeats = result.flags & _rivals(flag) != 0
        result.flags |= flag | (COHERENT if flag & COHERENCE_SCOPES else 0)
    else:
        repeats = not _add_storage(unit, result, word)
    if repeats:
        unit.error("qualifier", token.pos, f"'{word}' repeats or contradicts an earlier qualifier")


def _rivals(flag: int) -> int:
    for group in (INTERPOLATION_FLAGS, AUXILIARY_FLAGS, INVARIANT, PRECISE, COHERENT | COHERENCE_SCOPES):
        if flag & group:
            return group
    return flag


def _add_storage(unit: Unit, result: Qualifiers, word: str) -> bool:
    if result.storage is not Storage.NONE:
        if {word, result.storage_word} != {"in", "out"}:
            return False
        word = "inout"
    result.storage_word = word
    if word == "attribute" or word == "varying":
        result.storage = Storage.OUT if word == "varying" and unit.stage is not Stage.FRAG else Storage.IN
    else:
        result.storage = _STORAGES[word]
    return True


def _subroutine_types(unit: Unit, result: Qualifiers) -> None:
    cursor = unit.cursor
    if cursor.token.kind == tk.LPAREN:
        opener = cursor.open(tk.LPAREN, "'('")
        names = [identifier(unit)]
        while cursor.accept(tk.COMMA):
            names.append(identifier(unit))
        cursor.close(tk.RPAREN, opener)
        result.subroutine_types = names


def _layout(unit: Unit, result: Qualifiers) -> None:
    cursor = unit.cursor
    opener = cursor.open(tk.LPAREN, "'('")
    while True:
        name = cursor.expect(tk.IDENT, "a layout qualifier")
        has_value = cursor.accept(tk.ASSIGN)
        setting = setting_of(unit, name, has_value, _layout_value(unit, name) if has_value else None)
        if setting is None:
            result.layout_is_doubtful = True
        else:
            result.layout.append(setting)
        if not cursor.accept(tk.COMMA):
            break
    cursor.close(tk.RPAREN, opener)


def _layout_value(unit: Unit, name: Token) -> int | None:
    cursor = unit.cursor
    start = cursor.index
    expr = conditional(unit)
    value = constant_integer(unit, expr, "the value of a layout qualifier")
    if value is not None and value >= 0 and not _is_one_number(cursor.tokens, start, cursor.index):
        unit.language.require(_LAYOUT_EXPRESSIONS, expr.pos, f"an expression as the value of '{name.text}'")
    return value


def _is_one_number(tokens: list[Token], start: int, end: int) -> bool:
    """It may stand in brackets, as macros often have it."""
    while tokens[start].kind == tk.LPAREN:
        start, end = start + 1, end - 1
    return tokens[start].kind == tk.NUMBER and end == start + 1
