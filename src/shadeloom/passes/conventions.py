"""Makes up in the shader for what differs between APIs outside it.

Vulkan's Y axis points the other way from that of every other API, only OpenGL's depth runs from -1 to 1, and only
Direct3D 9 has the centres of pixels at whole coordinates. The change is made where the position leaves the shader, so
the code can still read back what it wrote. Old APIs also test alpha after the shader, and have BGRA vertex data.

Before:
    store @gl_Position, %p
    return
After, with `flip_y`:
    store @gl_Position, %p
    %y = access @gl_Position, 1
    %old = load %y
    %new = neg %old
    store %y, %new
    return
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Final, final

from shadeloom.diagnostics import Report, suggest
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import EntryPoint, Function, Inst, Module, Stage, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.constants import TRUE, Constant, constant, int_constant
from shadeloom.types.core import F32, VOID, Field, Kind, Space, Struct, Type, Value, vector, without_arrays
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.layouts import Layouts, Rule

ZERO_TO_ONE: Final = "zero_to_one"

_LAST_FIRST: Final = (Stage.GEOM, Stage.TESE, Stage.VERT)
_X: Final = 0
_Y: Final = 1
_Z: Final = 2
_W: Final = 3
_ALPHA_TESTS: Final = {
    "less": ops.LT,
    "equal": ops.EQ,
    "less_equal": ops.LE,
    "greater": ops.GT,
    "not_equal": ops.NE,
    "greater_equal": ops.GE,
}
# For each uniform that a Direct3D 9 shader may gain: its block's type and name, its binding and its slot.
_D3D9_BLOCKS: Final = {
    "viewport_size": ("VertexState", "vs_state", 30, 10),
    "alpha_reference": ("PixelState", "ps_state", 31, 11),
}


def apply_conventions(
    module: Module,
    report: Report,
    *,
    flip_y: bool,
    depth_range: str | None,
    half_pixel: bool = False,
    alpha_test: str | None = None,
    attribute_swizzles: Mapping[str, str] | None = None,
) -> None:
    """`depth_range` is the range to convert to. An option changes only the stages that it is about."""
    if flip_y or depth_range is not None or half_pixel:
        _move_positions(module, report, flip_y, depth_range, half_pixel)
    if alpha_test is not None and alpha_test != "always":
        _test_alpha(module, report, alpha_test)
    if attribute_swizzles:
        _swizzle_attributes(module, report, attribute_swizzles)


def _at_exits(function: Function, add: Callable[[Builder], None]) -> None:
    rewrite(function, {ops.RETURN: lambda builder, inst: add(builder)})
    if not function.body.is_ended:
        builder = Builder(function.body)
        builder.pos = function.pos
        add(builder)


@final
class _State:
    """A piece of render state, as a new uniform.

    Direct3D 9 shaders have fixed bindings, so that their stages fit without linking. There it gets a block of its own.
    """

    def __init__(self, module: Module, name: str, type: Type, pos: int) -> None:
        self._path: list[Value] = []
        decorations = Decorations()
        if module.language == "d3d9":
            type_name, block_name, decorations.binding, decorations.slot = _D3D9_BLOCKS[name]
            decorations.set = 0
            block = Layouts().of(Struct(type_name, [Field(name, type)], True), Rule.STD140).type
            self._variable = Variable(block_name, Space.UNIFORM, block, decorations, pos)
            self._path.append(int_constant(0))
        else:
            while any(variable.name == name for variable in module.variables):
                name += "_1"
            self._variable = Variable(name, Space.LOOSE, type, decorations, pos)
        module.variables.append(self._variable)

    def load(self, builder: Builder) -> Value:
        return builder.load(builder.access(self._variable, self._path))


# Positions


def _move_positions(module: Module, report: Report, flip_y: bool, depth_range: str | None, half_pixel: bool) -> None:
    """Of the module's stages, only the last that places vertices changes."""
    for entry in module.entry_points:
        if entry.stage is Stage.MESH:
            message = "this release cannot flip Y, convert depth or shift by half a pixel in a mesh shader"
            report.unsupported("unsupported-option", entry.function.pos, message)
    stages = [stage for stage in _LAST_FIRST if any(entry.stage is stage for entry in module.entry_points)]
    done: set[Function] = set()
    viewport: _State | None = None
    for entry in module.entry_points:
        found = _find_position(entry) if stages and entry.stage is stages[0] else None
        if found is None:
            continue
        if half_pixel and viewport is None:
            viewport = _State(module, "viewport_size", vector(F32, 2), entry.function.pos)
        conversion = _Conversion(found[0], found[1], flip_y, depth_range, viewport)
        reached = reached_globals(entry.function) if entry.stage is Stage.GEOM else {entry.function}
        for function in module.functions:
            if function in reached and function not in done:
                done.add(function)
                if entry.stage is Stage.GEOM:
                    rewrite(function, {ops.EMIT_VERTEX: conversion.around_emit})
                else:
                    _at_exits(function, conversion.convert)


def _find_position(entry: EntryPoint) -> tuple[Variable, list[Value]] | None:
    """The output that is or holds it, and the indices that lead there."""
    for variable in entry.interface:
        if variable.space is not Space.OUTPUT:
            continue
        if variable.decorations.builtin == "Position":
            return variable, []
        for index, field in enumerate(variable.pointee.fields if isinstance(variable.pointee, Struct) else []):
            if field.decorations.builtin == "Position":
                return variable, [int_constant(index)]
    return None


@final
class _Conversion:
    def __init__(
        self, variable: Variable, path: list[Value], flip_y: bool, depth_range: str | None, viewport: _State | None
    ) -> None:
        self.variable = variable
        self.path = path
        self.flip_y = flip_y
        self.depth_range = depth_range
        self.viewport = viewport

    def around_emit(self, builder: Builder, inst: Inst) -> Value:
        """Outputs are undefined after an emit, but drivers keep them and shaders count on it, so it is put back."""
        original = builder.load(builder.access(self.variable, self.path))
        original.name = "position"
        self.convert(builder)
        emit = builder.add(ops.EMIT_VERTEX, VOID, inst.args)
        builder.store(builder.access(self.variable, self.path), original)
        return emit

    def _component(self, builder: Builder, index: int) -> Value:
        return builder.access(self.variable, [*self.path, int_constant(index)])

    def convert(self, builder: Builder) -> None:
        if self.viewport is not None:
            for axis, op in ((_X, ops.ADD), (_Y, ops.SUB)):
                size = builder.extract(self.viewport.load(builder), axis)
                offset = builder.binary(ops.DIV, builder.load(self._component(builder, _W)), size)
                moved = builder.binary(op, builder.load(self._component(builder, axis)), offset)
                builder.store(self._component(builder, axis), moved)
        if self.flip_y:
            flipped = builder.unary(ops.NEG, builder.load(self._component(builder, _Y)))
            builder.store(self._component(builder, _Y), flipped)
        if self.depth_range is not None:
            z = builder.load(self._component(builder, _Z))
            if self.depth_range == ZERO_TO_ONE:
                total = builder.binary(ops.ADD, z, builder.load(self._component(builder, _W)))
                converted = builder.binary(ops.MUL, total, constant(z.type, 0.5))
            else:
                doubled = builder.binary(ops.MUL, z, constant(z.type, 2))
                converted = builder.binary(ops.SUB, doubled, builder.load(self._component(builder, _W)))
            builder.store(self._component(builder, _Z), converted)


# The alpha test


def _test_alpha(module: Module, report: Report, comparison: str) -> None:
    entries = {entry.function: entry for entry in module.entry_points if entry.stage is Stage.FRAG}
    reference: _State | None = None
    for function, entry in entries.items():
        color = _find_color(entry)
        if color is None and comparison != "never":
            message = "the alpha test does nothing, since there is no output with an alpha at location 0"
            report.warning("unused-option", function.pos, message)
            continue
        if reference is None and comparison != "never":
            reference = _State(module, "alpha_reference", F32, function.pos)
        _at_exits(function, _AlphaTest(color, comparison, reference).discard_if_failed)


def _find_color(entry: EntryPoint) -> Variable | None:
    """The first colour. An output with no location gets the lowest that is free."""
    outputs = [each for each in entry.interface if each.space is Space.OUTPUT and not each.decorations.builtin]
    for location in (0, UNSET):
        for output in outputs:
            if output.decorations.location == location and output.decorations.index < 1:
                type = without_arrays(output.pointee)
                return output if type.kind is Kind.FLOAT and type.components == 4 else None
    return None


@final
class _AlphaTest:
    def __init__(self, color: Variable | None, comparison: str, reference: _State | None) -> None:
        self.color = color
        self.comparison = comparison
        self.reference = reference

    def discard_if_failed(self, builder: Builder) -> None:
        fails: Value = TRUE
        if self.color is not None and self.reference is not None:
            element: list[Value] = [int_constant(0)] * self.color.pointee.depth
            alpha = builder.convert(builder.load(builder.access(self.color, [*element, int_constant(_W)])), F32)
            passes = builder.compare(_ALPHA_TESTS[self.comparison], alpha, self.reference.load(builder))
            fails = builder.unary(ops.NOT, passes)
        inner = Builder(builder.control(ops.IF, [fails], 2).regions[0])
        inner.pos = builder.pos
        inner.add(ops.DISCARD, VOID, [])


# Attributes


def _swizzle_attributes(module: Module, report: Report, swizzles: Mapping[str, str]) -> None:
    entries = [entry for entry in module.entry_points if entry.stage is Stage.VERT]
    if not entries:
        return
    inputs = [each for entry in entries for each in entry.interface if each.space is Space.INPUT]
    inputs = [each for each in inputs if not each.decorations.builtin]
    orders: dict[Value, tuple[int, ...]] = {}
    for key, swizzle in swizzles.items():
        semantics = (key.upper(), f"{key.upper()}0")
        chosen = [each for each in inputs if each.name == key or each.decorations.semantic in semantics]
        if not chosen:
            warning = report.warning("unused-option", entries[0].function.pos, f"there is no input '{key}' to swizzle")
            if similar := suggest(key, [each.decorations.semantic or each.name for each in inputs]):
                warning.hint(f"did you mean '{similar}'?")
        for variable in chosen:
            type = variable.pointee
            order = tuple("xyzwrgba".index(letter) % 4 for letter in swizzle[: type.components])
            if type.is_vector and max(order) < type.components:
                orders[variable] = order
            else:
                message = f"the input '{variable.name}' of type {type.name} cannot take the swizzle '{swizzle}'"
                report.error("bad-swizzle", variable.pos, message)
    for function in module.functions if orders else []:
        rewrite(function, {ops.LOAD: lambda builder, load: _load_swizzled(builder, load, orders)})


def _load_swizzled(builder: Builder, load: Inst, orders: dict[Value, tuple[int, ...]]) -> Value | None:
    address, indices = load.args[0], list[Value]()
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        indices = address.args[1:] + indices
        address = address.args[0]
    if address not in orders:
        return None
    if indices and isinstance(indices[0], Constant):
        return builder.load(builder.member(address, orders[address][indices[0].integer % len(orders[address])]))
    whole = builder.swizzle(builder.load(address), orders[address])
    return builder.emit(ops.EXTRACT_DYNAMIC, load.type, [whole, indices[0]]) if indices else whole
