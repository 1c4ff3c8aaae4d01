"""What built-in functions ask of their arguments, beyond their types."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.overload import IN, OUT, REFERENCE, ConstantArgument, Overload
from shadeloom.glsl.check.builtin_variables import implied_builtin
from shadeloom.glsl.check.constructors import constant_values
from shadeloom.glsl.check.conversions import as_literal, memory_flags, read, with_components
from shadeloom.glsl.check.overloads import builtin_overloads, same_types
from shadeloom.glsl.check.writing import check_writable
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import HIGHP, NO_PRECISION
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.tree import (
    Binary,
    BuiltinCall,
    Expr,
    Invalid,
    Literal,
    Selection,
    Swizzle,
    Unary,
    root_of,
    variable_of,
)
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.module import Stage, default_of
from shadeloom.ir.op import READS, WRITES
from shadeloom.types.constants import Constant
from shadeloom.types.core import ERROR, Kind, Struct
from shadeloom.types.decorations import READONLY, WRITEONLY
from shadeloom.types.opaque import Texture

_PARTIAL_INTERPOLANTS: Final = gate("110")


def call_builtin(unit: Unit, overload: Overload, pos: int, args: list[Expr]) -> Expr:
    if not unit.language.allows_quietly(overload.gate):
        unit.language.require(overload.gate, pos, f"'{overload.name}'")
    precision = overload.precision if unit.language.es or overload.precision == NO_PRECISION else HIGHP
    for position in range(len(args)):
        arg = _pass_argument(unit, overload, position, args[position])
        if arg.type is ERROR:
            return arg
        args[position] = arg
        if overload.precision == NO_PRECISION and position < overload.precision_arguments:
            precision = max(precision, arg.precision)
    if overload.result.kind is Kind.BOOL:
        precision = NO_PRECISION
    values = constant_values(args) if overload.pure else None
    if values is not None:
        folded = as_literal(overload.emit(unit.folder, values, unit.stage), pos, precision)
        if folded is not None:
            return folded
    for rule in overload.constant_arguments:
        _check_constant(unit, overload, rule, args[rule.index])
    if overload.is_extended:
        from shadeloom.glsl.extended.calls import check_call

        return check_call(unit, BuiltinCall(overload, pos, precision, args))
    return check_first_argument(unit, BuiltinCall(overload, pos, precision, args))


def _pass_argument(unit: Unit, overload: Overload, position: int, arg: Expr) -> Expr:
    direction = overload.directions[position]
    if direction == IN:
        arg = read(unit, arg)
        return with_components(unit, arg, overload.params[position].scalar) if arg.type.components else arg
    if direction == OUT and not check_writable(unit, arg):
        return Invalid(arg.pos)
    return arg


def check_first_argument(unit: Unit, call: BuiltinCall) -> Expr:
    overload = call.overload
    if not call.args:
        if overload.name == "barrier" and unit.stage is Stage.TESC:
            _check_patch_barrier(unit, call.pos)
        return _fixed_transform(unit, call.pos) if overload.name == "ftransform" else call
    first = call.args[0]
    if isinstance(first.type, Texture):
        if overload.memory_access:
            _check_image(unit, overload, first)
    elif overload.directions[0] == REFERENCE and not first.type.contains_opaque:
        if not overload.memory_access:
            return _interpolation(unit, call)
        _check_atomic_memory(unit, overload, first)
    return call


def _check_constant(unit: Unit, overload: Overload, rule: ConstantArgument, arg: Expr) -> None:
    value = default_of(arg.value) if isinstance(arg, Literal) else None
    what = f"{rule.what} of '{overload.name}'"
    if value is None:
        if overload.roles[rule.index] == "offset" and unit.language.enabled("GL_EXT_texture_offset_non_const"):
            return
        if rule.unless is None:
            unit.error("not-constant", arg.pos, f"{what} must be a constant expression")
        else:
            unit.language.require(rule.unless, arg.pos, f"a variable as {what}")
    elif not _within(value, rule.low, rule.high):
        unit.error("out-of-range", arg.pos, f"{what} must be between {rule.low} and {rule.high}")


def _within(value: Constant, low: int, high: int) -> bool:
    return all([low <= number <= high for number in value.numbers] + [_within(item, low, high) for item in value.items])


def _check_image(unit: Unit, overload: Overload, image: Expr) -> None:
    flags = memory_flags(image)
    if overload.memory_access & READS and flags & WRITEONLY:
        unit.error("write-only", image.pos, f"'{overload.name}' reads this image, which is 'writeonly'")
    if overload.memory_access & WRITES and flags & READONLY:
        unit.error("read-only", image.pos, f"'{overload.name}' writes this image, which is 'readonly'")
    root = root_of(image)
    while isinstance(root, Unary):  # `nonuniformEXT`
        root = root_of(root.first)
    symbol = variable_of(root)
    if overload.directions[0] == REFERENCE and symbol is not None and not symbol.format.startswith(("r32", "r64")):
        unit.error("layout", image.pos, f"'{overload.name}' needs an image with the format r32i, r32ui or r32f")


def _check_atomic_memory(unit: Unit, overload: Overload, memory: Expr) -> None:
    symbol = variable_of(memory)
    if symbol is None or symbol.storage not in (Storage.BUFFER, Storage.SHARED, Storage.TASK_PAYLOAD):
        unit.error("not-assignable", memory.pos, f"'{overload.name}' works only on buffer and shared variables")
    elif overload.memory_access & WRITES:
        check_writable(unit, memory)


def _interpolation(unit: Unit, call: BuiltinCall) -> Expr:
    """`interpolateAt*(v.xy)` becomes `interpolateAt*(v).xy`, since a swizzle has no address."""
    interpolant = call.args[0]
    symbol = variable_of(interpolant)
    if symbol is None or symbol.storage is not Storage.IN:
        return unit.invalid("operands", interpolant.pos, f"'{call.overload.name}' works only on an input variable")
    if _has_field_selection(interpolant):
        unit.language.require(_PARTIAL_INTERPOLANTS, interpolant.pos, "interpolating a swizzle or a struct's member")
    if not isinstance(interpolant, Swizzle):
        return call
    args = [interpolant.base, *call.args[1:]]
    for overload in builtin_overloads(unit, call.overload.name):
        if same_types(overload.params, [arg.type for arg in args]):
            whole = _interpolation(unit, BuiltinCall(overload, call.pos, call.precision, args))
            return Swizzle(interpolant.type, call.pos, whole, interpolant.components)
    return call


def _has_field_selection(expr: Expr) -> bool:
    """A block's member does not count."""
    while isinstance(expr, Selection):
        owner = expr.base.type
        if isinstance(expr, Swizzle) or (isinstance(owner, Struct) and not owner.is_block):
            return True
        expr = expr.base
    return False


def _check_patch_barrier(unit: Unit, pos: int) -> None:
    body = unit.body
    if body is None or body.function.name != "main":
        unit.error("control-flow", pos, "a tessellation control shader can only call barrier() in main")
    elif body.loops or body.switches or body.branches or body.has_return:
        unit.error("control-flow", pos, "barrier() cannot be inside control flow or after a return in this stage")


def _fixed_transform(unit: Unit, pos: int) -> Expr:
    transform = implied_builtin(unit, "gl_ModelViewProjectionMatrix", pos)
    vertex = implied_builtin(unit, "gl_Vertex", pos)
    return Binary(ops.MUL, vertex.type, pos, NO_PRECISION, transform, vertex)
