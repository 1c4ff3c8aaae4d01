"""Edits at the edges of a stage, where its inputs arrive and its outputs leave."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Region, Stage, Variable
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.constants import constant
from shadeloom.types.core import Array, Space, Type, Value, array, pointer
from shadeloom.types.decorations import RELAXED, SIZED_BY_USE, Decorations

_BUILT_IN_ARRAYS: Final = ("gl_TexCoord", "gl_ClipDistance", "gl_CullDistance")


def declare(module: Module, variable: Variable) -> None:
    module.variables.append(variable)
    module.entry_points[0].interface.append(variable)


def undeclare(module: Module, variables: set[Variable]) -> None:
    """Nothing may name them."""
    entry = module.entry_points[0]
    module.variables = [each for each in module.variables if each not in variables]
    entry.interface = [each for each in entry.interface if each not in variables]
    entry.resources = [each for each in entry.resources if each not in variables]


def before_leaving(module: Module, add: Callable[[Builder], None]) -> None:
    """Add code wherever the outputs leave the stage: before each emit, or at each end of the entry point."""

    def rule(builder: Builder, inst: Inst) -> None:
        add(builder)

    entry = module.entry_points[0]
    if entry.stage is Stage.GEOM:
        for function in module.functions:
            rewrite(function, {ops.EMIT_VERTEX: rule})
        return
    rewrite(entry.function, {ops.RETURN: rule})
    if not entry.function.body.is_ended:
        builder = Builder(entry.function.body)
        builder.pos = entry.function.pos
        add(builder)


def make_private(module: Module, variable: Variable) -> Variable:
    """Put an ordinary variable in the place of an input or output."""
    decorations = Decorations(variable.decorations.flags & RELAXED)
    private = Variable(variable.name, Space.PRIVATE, variable.pointee, decorations, variable.pos)
    private.initializer = variable.initializer
    apply_moves(module, {variable: _Into(private)}, {variable: [private]})
    undeclare(module, {variable})
    return private


def resize(module: Module, variable: Variable, type: Type) -> Variable:
    """Give an input or output of scalars or vectors another number of components. Returns the new variable.

    The code keeps the type that it had. What is missing is taken from (0, 0, 0, 1).
    """
    private = make_private(module, variable)
    outer = Variable(variable.name, variable.space, type, variable.decorations, variable.pos)
    declare(module, outer)
    if variable.space is Space.OUTPUT:
        before_leaving(module, lambda builder: builder.store(outer, _resized(builder, builder.load(private), type)))
        return outer
    start = Builder(Region())
    start.pos = variable.pos
    start.store(private, _resized(start, start.load(outer), private.pointee))
    module.entry_points[0].function.body.insts[:0] = start.region.insts
    return outer


def _resized(builder: Builder, value: Value, type: Type) -> Value:
    if isinstance(type, Array):
        elements = [_resized(builder, builder.extract(value, index), type.element) for index in range(type.length)]
        return builder.emit(ops.CONSTRUCT, type, elements)
    if type.rows <= value.type.rows:
        return builder.slice(value, 0, type.rows)
    rest: list[Value] = [constant(type.scalar, index == 3) for index in range(value.type.rows, type.rows)]
    return builder.emit(ops.CONSTRUCT, type, [value, *rest])


def grow_to_match(one: Variable, other: Variable) -> None:
    """Each file sizes an array without a length by the indices that it uses. Give both the greater length."""
    if one.name in _BUILT_IN_ARRAYS and one.name == other.name:
        length = max(_last_length(one.pointee), _last_length(other.pointee))
        for variable in (one, other):
            variable.type = pointer(variable.space, _with_last_length(variable.pointee, length))
    else:
        grow_to_hold(one, other.pointee)
        grow_to_hold(other, one.pointee)


def grow_to_hold(variable: Variable, other: Type) -> None:
    """Only an array that was declared without a length changes."""
    own = variable.pointee
    if variable.decorations.flags & SIZED_BY_USE and isinstance(own, Array) and isinstance(other, Array):
        if 0 < own.length < other.length:
            variable.type = pointer(variable.space, array(own.element, other.length))


def _last_length(type: Type) -> int:
    """An array for each vertex may be around the one that is meant."""
    assert isinstance(type, Array)
    return type.element.length if isinstance(type.element, Array) else type.length


def _with_last_length(type: Type, length: int) -> Type:
    assert isinstance(type, Array)
    inner = type.element
    return type.with_element(array(inner.element, length)) if isinstance(inner, Array) else array(inner, length)


@final
class _Into(Move):
    def __init__(self, variable: Variable) -> None:
        self._variable = variable

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        return builder.access(self._variable, indices)
