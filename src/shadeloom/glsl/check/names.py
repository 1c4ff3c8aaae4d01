"""What a name refers to."""

from __future__ import annotations

from shadeloom.diagnostics import suggest
from shadeloom.glsl.builtins.functions import function_names, overloads
from shadeloom.glsl.builtins.variables import variable_names
from shadeloom.glsl.check.builtin_variables import use_builtin
from shadeloom.glsl.check.selections import member
from shadeloom.glsl.keywords import RESERVED, TYPE
from shadeloom.glsl.symbols import BlockName, FunctionName, MemberSymbol, TypeSymbol, VariableSymbol
from shadeloom.glsl.tree import Expr, Invalid, Literal, Name
from shadeloom.glsl.unit import Unit
from shadeloom.preprocess.tokens import Token


def use_name(unit: Unit, name: Token) -> Expr:
    """A name as an expression."""
    symbol = unit.scopes.visible.get(name.text)
    if isinstance(symbol, VariableSymbol):
        symbol.is_used = True
        if symbol.value is None:
            return Name(symbol, name.pos)
        literal = Literal(symbol.value, name.pos, symbol.precision)
        literal.symbol = symbol
        return literal
    if isinstance(symbol, MemberSymbol):
        symbol.block.is_used = True
        return member(unit, name.pos, Name(symbol.block, name.pos), symbol.index)
    builtin = use_builtin(unit, name) if name.text.startswith("gl_") else None
    if builtin is not None:
        return builtin
    if isinstance(symbol, BlockName):
        error = unit.error("undeclared", name.pos, f"'{name.text}' is the name of a block, not of a variable")
        error.hint("use its instance name, or a member's name if it has none")
    elif isinstance(symbol, FunctionName) or (symbol is None and overloads(name.text)):
        unit.error("undeclared", name.pos, f"'{name.text}' is a function, not a variable")
    else:
        report_undeclared(unit, name, "variable")
    return Invalid(name.pos)


def report_undeclared(unit: Unit, name: Token, kind: str) -> None:
    """Report an unknown "variable", "function" or "type", once for each name in a function."""
    if not unit.is_first_mention(name.text):
        return
    from shadeloom.glsl.extended.keywords import ALL_KEYWORDS

    keyword = ALL_KEYWORDS.get(name.text) if name.text != "vector" else None
    if keyword is not None and keyword.role != RESERVED and not unit.language.allows(keyword.gate):
        unit.language.refuse(keyword.gate, name.pos, f"'{name.text}'")
        return
    error = unit.error("undeclared", name.pos, f"undeclared {kind} '{name.text}'")
    guess = suggest(name.text, _names_of_kind(unit, kind))
    if guess is None and kind == "type":  # the first of two words may have been meant as any keyword
        guess = suggest(name.text, [word for word, keyword in unit.keywords.items() if keyword.role != RESERVED])
    if guess is not None:
        error.hint(f"did you mean '{guess}'?")
    elif kind == "function":
        error.hint("a function must be declared above its first call")


def _names_of_kind(unit: Unit, kind: str) -> list[str]:
    symbols = unit.scopes.visible.values()
    if kind == "variable":
        mine = [symbol.name for symbol in symbols if isinstance(symbol, VariableSymbol | MemberSymbol)]
        return variable_names() + mine
    types = [
        word for word, keyword in unit.keywords.items() if keyword.role == TYPE and unit.language.allows(keyword.gate)
    ]
    types += [symbol.name for symbol in symbols if isinstance(symbol, TypeSymbol)]
    return function_names() + types + list(unit.functions) if kind == "function" else types
