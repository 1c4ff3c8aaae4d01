"""Calls of functions and subroutines."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS, Draft
from shadeloom.glsl.builtins.overload import IN, OUT, Overload
from shadeloom.glsl.check.builtin_calls import call_builtin
from shadeloom.glsl.check.constructors import has_invalid
from shadeloom.glsl.check.conversions import memory_flags, read, with_components
from shadeloom.glsl.check.names import report_undeclared
from shadeloom.glsl.check.overloads import Candidate, best_of, builtin_overloads, direction_of, outline_of, same_types
from shadeloom.glsl.check.writing import check_writable
from shadeloom.glsl.qualifiers import flag_name
from shadeloom.glsl.symbols import FunctionSymbol, SubroutineType, VariableSymbol
from shadeloom.glsl.tree import Call, Construct, Expr, Invalid, Unary
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import ERROR, Kind, Type, without_arrays
from shadeloom.types.decorations import MEMORY_FLAGS, RESTRICT

_MOST_CANDIDATES_SHOWN: Final = 6


def call(unit: Unit, name: Token, args: list[Expr]) -> Expr:
    if has_invalid(args):
        return Invalid(name.pos)
    types = [arg.type for arg in args]
    if name.text in unit.functions:
        function = unit.signatures.get((name.text, tuple(types)))
        if function is not None:
            return _call_function(unit, function, name.pos, args)
    builtins = builtin_overloads(unit, name.text)
    for overload in builtins:
        if same_types(overload.params, types) and unit.language.allows(overload.gate):
            return call_builtin(unit, overload, name.pos, args)
    return _call_with_conversions(unit, name, args, builtins)


def _call_with_conversions(unit: Unit, name: Token, args: list[Expr], builtins: list[Overload]) -> Expr:
    types = [arg.type for arg in args]
    if unit.language.is_extended and name.text not in unit.functions:
        from shadeloom.glsl.extended.calls import call_generic

        generic = call_generic(unit, name, args)
        if generic is not None:
            return generic
    own = unit.outlines.get(outline_of(name.text, types), [])
    candidates = [Candidate(function) for function in own]
    for overload in builtins:
        if unit.language.tolerates(overload.gate) and (name.text, tuple(overload.params)) not in unit.signatures:
            candidates.append(Candidate(overload))
    viable = [candidate for candidate in candidates if candidate.accepts(unit, types)]
    if not viable:
        declared = [Candidate(function) for function in unit.functions.get(name.text, [])]
        _report_no_match(unit, name, types, declared + candidates[len(own) :], builtins)
        return Invalid(name.pos)
    best = best_of(unit, viable, types)
    if best is None:
        _list_candidates(unit.error("ambiguous-call", name.pos, f"the call {_spell(name, types)} is ambiguous"), viable)
        return Invalid(name.pos)
    if isinstance(best.callee, Overload):
        return call_builtin(unit, best.callee, name.pos, args)
    return _call_function(unit, best.callee, name.pos, args)


def _spell(name: Token, types: list[Type]) -> str:
    return f"{name.text}({', '.join([type.name for type in types])})"


def _report_no_match(
    unit: Unit, name: Token, types: list[Type], candidates: list[Candidate], builtins: list[Overload]
) -> None:
    if name.text in unit.doubtful_names or any(ERROR in candidate.types for candidate in candidates):
        return
    if not builtins and not candidates:
        from shadeloom.glsl.extended.functions import all_overloads

        builtins = all_overloads(name.text)
    for overload in builtins:
        if Candidate(overload).accepts(unit, types):
            unit.language.refuse(overload.gate, name.pos, f"'{_spell(name, types)}'")
            return
    if candidates:
        error = unit.error("no-overload", name.pos, f"no overload matches the call {_spell(name, types)}")
        order = sorted([(_distance(candidate.types, types), place) for place, candidate in enumerate(candidates)])
        _list_candidates(error, [candidates[place] for _, place in order])
    elif builtins:
        unit.language.refuse(builtins[0].gate, name.pos, f"'{name.text}'")
    else:
        report_undeclared(unit, name, "function")


def _distance(wanted: list[Type], given: list[Type]) -> int:
    """How unlike two lists of types are. The first argument counts most, since it is what a call is about."""
    distance = 4 * abs(len(wanted) - len(given))
    for position in range(min(len(wanted), len(given))):
        one, other = wanted[position], given[position]
        if one is not other:
            is_near = one.components > 0 and (one.scalar is other.scalar or one.components == other.components)
            distance += (1 if is_near else 3) * (3 if position == 0 else 1)
    return distance


def _list_candidates(error: Draft, candidates: list[Candidate]) -> None:
    for candidate in candidates[:_MOST_CANDIDATES_SHOWN]:
        callee = candidate.callee
        error.note(callee.pos if isinstance(callee, FunctionSymbol) else NO_POS, f"candidate: {candidate.describe()}")
    if len(candidates) > _MOST_CANDIDATES_SHOWN:
        error.note(NO_POS, f"and {len(candidates) - _MOST_CANDIDATES_SHOWN} more")


def call_subroutine(unit: Unit, selector: Expr, pos: int, args: list[Expr]) -> Expr:
    type = selector.type
    if type is ERROR or has_invalid(args):
        return Invalid(pos)
    if not isinstance(type, SubroutineType):
        return unit.invalid("not-callable", pos, f"cannot call a value of type '{type.name}'")
    candidate = Candidate(type.signature)
    if not candidate.accepts(unit, [arg.type for arg in args]):
        error = unit.error("no-overload", pos, f"the arguments do not fit the subroutine type '{type.name}'")
        _list_candidates(error, [candidate])
        return Invalid(pos)
    return _call_function(unit, type.dispatcher, pos, [selector, *args])


def _call_function(unit: Unit, function: FunctionSymbol, pos: int, args: list[Expr]) -> Expr:
    for position, parameter in enumerate(function.parameters):
        arg = args[position]
        direction = direction_of(parameter)
        if direction != IN and not check_writable(unit, arg):
            return Invalid(pos)
        if direction != OUT:
            arg = read(unit, arg)
        if arg.type is ERROR:
            return arg
        if arg.type.contains_opaque:
            _check_opaque_argument(unit, parameter, arg)
        if direction == IN and arg.type.components:
            args[position] = with_components(unit, arg, parameter.type.scalar)
    calls = unit.global_calls if unit.body is None else unit.body.function.calls
    calls.setdefault(function, pos)
    return Call(function, pos, args)


def _check_opaque_argument(unit: Unit, parameter: VariableSymbol, arg: Expr) -> None:
    if isinstance(arg, Construct):
        error = unit.error("constructor", arg.pos, "a sampler can only be constructed in a call of a built-in function")
        error.hint("pass the texture and the sampler apart")
    elif isinstance(arg, Unary) and arg.op is ops.ACCELERATION_STRUCTURE_AT:
        unit.error(
            "constructor", arg.pos, "an acceleration structure can only be made in a call of a built-in function"
        )
    elif without_arrays(arg.type).kind is Kind.IMAGE:
        dropped = memory_flags(arg) & ~parameter.flags & MEMORY_FLAGS & ~RESTRICT
        if dropped:
            error = unit.error("qualifier", arg.pos, f"passing this image would drop '{flag_name(dropped)}'")
            error.note(parameter.pos, "the parameter must have that qualifier too")
