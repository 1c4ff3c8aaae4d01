"""Checks expressions and builds their instructions, from left to right."""

from __future__ import annotations

from shadeloom.diagnostics import suggest
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Region
from shadeloom.preprocess.tokens import Token
from shadeloom.sdl.language import tree
from shadeloom.sdl.language.body import INVALID, Body, Operand, literal
from shadeloom.sdl.language.calls import apply_call
from shadeloom.sdl.language.datatypes import BOOL, ERROR, VOID, Datatype, part_of, shaped
from shadeloom.sdl.language.operators import binary, unary, unify
from shadeloom.sdl.operations import addressable
from shadeloom.types import core
from shadeloom.types.constants import FALSE, TRUE, Constant, int_constant
from shadeloom.types.core import Value


def value_of(f: Body, expr: tree.Expr) -> Operand:
    return f.read(evaluate(f, expr))


def condition_of(f: Body, expr: tree.Expr) -> Value:
    return f.value_as(value_of(f, expr), BOOL, expr.pos, "a condition") or FALSE


def evaluate(f: Body, expr: tree.Expr) -> Operand:
    """What can be assigned is left unread."""
    f.b.pos = expr.pos
    match expr:
        case tree.Literal(value=bool(truth)):
            return Operand(BOOL, TRUE if truth else FALSE)
        case tree.Literal():
            return literal(expr.value)
        case tree.Name():
            return _variable(f, expr)
        case tree.Index():
            return _index(f, evaluate(f, expr.whole), expr)
        case tree.Member():
            return _member(f, evaluate(f, expr.whole), expr)
        case tree.Unary():
            return unary(f, expr.operator, value_of(f, expr.operand), expr.pos)
        case tree.Chain():
            return _chain(f, expr)
        case tree.Choice():
            return _choice(f, expr)
    assert isinstance(expr, tree.Call)
    return apply_call(f, expr, evaluate)


def _variable(f: Body, name: tree.Name) -> Operand:
    text = name.text
    if text in f.variables:
        return f.variables[text][1]
    if text in f.declarations.functions or text in f.declarations.types:
        what = "a function" if text in f.declarations.functions else "a type"
        return f.error("not-a-variable", name.pos, f"'{text}' is {what}, not a variable")
    if text in f.undefined:
        return INVALID
    f.undefined.add(text)
    similar = suggest(text, f.variables)
    return f.error("undeclared", name.pos, f"'{text}' is not declared", f"did you mean '{similar}'?" if similar else "")


def _chain(f: Body, chain: tree.Chain) -> Operand:
    result = value_of(f, chain.first)
    for operator, operand in chain.rest:
        if operator.text in ("&&", "||"):
            result = _short_circuit(f, result, operator, operand)
        else:
            result = binary(f, operator.text, result, value_of(f, operand), operator.pos)
    return result


def _short_circuit(f: Body, left: Operand, operator: Token, right: tree.Expr) -> Operand:
    what = f"an operand of '{operator.text}'"
    first = f.value_as(left, BOOL, operator.pos, what) or FALSE
    needed = Region()
    with f.inside(needed):
        second = f.value_as(value_of(f, right), BOOL, right.pos, what) or FALSE
    f.b.pos = operator.pos
    if operator.text == "&&":
        return _select(f, first, BOOL, [(needed, second), (Region(), FALSE)])
    return _select(f, first, BOOL, [(Region(), TRUE), (needed, second)])


def _choice(f: Body, choice: tree.Choice) -> Operand:
    condition = condition_of(f, choice.condition)
    then, otherwise = Region(), Region()
    with f.inside(then):
        if_true = value_of(f, choice.if_true)
    with f.inside(otherwise):
        if_false = value_of(f, choice.if_false)
    if_true, if_false = unify(f, if_true, if_false, choice.pos)
    type = if_true.type
    if type is ERROR or if_false.type is ERROR:
        return INVALID
    if type is not if_false.type:
        return f.error("type", choice.pos, f"the branches of '?:' must have one type, not {type} and {if_false.type}")
    if type is VOID or type.is_texture:
        return f.error("type", choice.pos, f"'?:' cannot give {type}")
    f.b.pos = choice.pos
    return _select(f, condition, type, [(then, if_true.value), (otherwise, if_false.value)])


def _select(f: Body, condition: Value, type: Datatype, branches: list[tuple[Region, Value]]) -> Operand:
    """Each branch has the code that works out its value."""
    if isinstance(condition, Constant):
        region, value = branches[0 if condition.integer else 1]
        f.b.region.insts += region.insts
        return Operand(type, value)
    for region, value in branches:
        inner = Builder(region)
        inner.pos = f.b.pos
        inner.add(ops.YIELD, core.VOID, [value])
    branch = f.b.add(ops.IF, type.ir, [condition])
    branch.regions = tuple(region for region, _ in branches)
    return Operand(type, branch)


def _index(f: Body, whole: Operand, expr: tree.Index) -> Operand:
    index = f.settle(value_of(f, expr.index), expr.index.pos)
    if whole.type is ERROR or index.type is ERROR:
        return INVALID
    type, count = part_of(whole.type)
    if not count:
        return f.error("type", expr.pos, f"{whole.type} cannot be indexed")
    if not (index.type.is_integer and index.type.is_scalar):
        return f.error("type", expr.index.pos, f"an index must be 'int' or 'uint', not {index.type}")
    f.b.pos = expr.pos
    if isinstance(index.value, Constant):
        number = index.value.integer
        if not 0 <= number < count:
            return f.error("index", expr.index.pos, f"the index {number} is out of the range 0 to {count - 1}")
        return _part(f, whole, whole.swizzle[number] if whole.swizzle else number, type)
    chosen = index.value
    if whole.swizzle:
        components = Constant(core.vector(core.I32, count), list(whole.swizzle))
        chosen = f.b.emit(ops.EXTRACT_DYNAMIC, core.I32, [components, chosen])
    elif whole.type.is_vector and not whole.is_place:
        return Operand(type, f.b.emit(ops.EXTRACT_DYNAMIC, type.ir, [whole.value, chosen]))
    part = Operand(type, f.b.access(addressable(f.b, whole.value), [chosen]))
    return part if whole.is_place else f.read(part)


def _part(f: Body, whole: Operand, index: int, type: Datatype) -> Operand:
    if whole.is_place:
        return Operand(type, f.b.access(whole.value, [int_constant(index)]))
    return Operand(type, f.b.extract(whole.value, index))


def _member(f: Body, whole: Operand, expr: tree.Member) -> Operand:
    type = whole.type
    f.b.pos = expr.pos
    if type is ERROR:
        return INVALID
    if type.is_vector:
        return _swizzle(f, whole, expr)
    if not type.fields:
        return f.error("type", expr.pos, f"{type} has no fields: '.' takes a struct or a vector")
    field = type.fields.get(expr.name)
    if field is None:
        similar = suggest(expr.name, type.fields)
        hint = f"did you mean '{similar}'?" if similar else ""
        return f.error("no-member", expr.pos, f"{type} has no field '{expr.name}'", hint)
    return _part(f, whole, field.index, field.type)


def _swizzle(f: Body, whole: Operand, expr: tree.Member) -> Operand:
    letters = "xyzw" if expr.name[0] in "xyzw" else "rgba"
    components = tuple(letters.find(letter) for letter in expr.name)
    if len(components) > 4 or min(components) < 0:
        hint = "a swizzle has one to four letters, all of 'xyzw' or all of 'rgba'"
        return f.error("swizzle", expr.pos, f"'{expr.name}' is not a swizzle", hint)
    if max(components) >= whole.type.rows:
        return f.error("swizzle", expr.pos, f"{whole.type} has no component '{letters[max(components)]}'")
    if whole.swizzle:
        components = tuple(whole.swizzle[component] for component in components)
    type = shaped(whole.type.scalar, len(components))
    if len(components) == 1:
        return _part(f, whole, components[0], type)
    if whole.is_place:
        return Operand(type, whole.value, components)
    return Operand(type, f.b.swizzle(whole.value, components))
