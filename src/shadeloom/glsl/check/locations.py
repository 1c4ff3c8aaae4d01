"""Explicit locations and counter offsets must not collide. This is checked once all array sizes are settled."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.check.layout_ids import LOCATION_COUNT
from shadeloom.glsl.check.resources import COUNTER_BYTES
from shadeloom.glsl.qualifiers import AUXILIARY_FLAGS, INTERPOLATION_FLAGS, Storage
from shadeloom.glsl.symbols import VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import Stage
from shadeloom.types.core import Array, Struct, Type, flat_length, without_arrays
from shadeloom.types.decorations import UNSET, Decorations

_ALL_COMPONENTS: Final = 0b1111
_MAX_DRAW_BUFFERS: Final = 32
_MOST_LOCATIONS: Final = 1_000_000  # of one input or output; far more exhaust the memory of a validator


@final
class _Claim:
    """The components of one location that are taken, and by what first."""

    def __init__(self, components: int, scalar: Type, flags: int, pos: int) -> None:
        self.components = components
        self.scalar = scalar
        self.flags = flags
        self.pos = pos


def check_locations(unit: Unit) -> None:
    inputs: dict[int, _Claim] = {}
    outputs: dict[int, _Claim] = {}
    uniforms: list[tuple[int, int, int, int]] = []
    counters: list[tuple[int, int, int, int]] = []
    conventional: list[VariableSymbol] = []
    for symbol in unit.globals:
        decorations = symbol.decorations
        if decorations is None:
            continue
        if symbol.is_builtin:
            is_color = symbol.storage is Storage.OUT and unit.stage is Stage.FRAG  # which `whole_unit` checks
            if decorations.location != UNSET and (symbol.is_used or decorations.xfb_offset != UNSET) and not is_color:
                conventional.append(symbol)
        elif symbol.storage is Storage.IN:
            if unit.stage is not Stage.VERT or unit.language.es or unit.language.makes_vulkan:  # else they may alias
                _claim_variable(unit, inputs, symbol)
        elif symbol.storage is Storage.OUT:
            _claim_variable(unit, outputs, symbol)
            if unit.stage is Stage.FRAG and decorations.location + symbol.type.locations > _MAX_DRAW_BUFFERS:
                unit.error("location", symbol.pos, f"the locations of fragment outputs end at {_MAX_DRAW_BUFFERS - 1}")
        elif decorations.offset != UNSET:
            end = decorations.offset + COUNTER_BYTES * flat_length(symbol.type)
            counters.append((decorations.binding, decorations.offset, symbol.pos, end))
        elif decorations.location != UNSET and symbol.storage is Storage.UNIFORM:
            uniforms.append((0, decorations.location, symbol.pos, decorations.location + _leaves(symbol.type, {})))
    for symbol in conventional:
        _place_builtin(unit, inputs if symbol.storage is Storage.IN else outputs, symbol)
    _check_ranges(unit, uniforms, "uniform location")
    _check_ranges(unit, counters, "atomic counter offset")
    if unit.stage is Stage.FRAG and unit.language.es:
        _check_all_located(unit)


def _place_builtin(unit: Unit, claims: dict[int, _Claim], symbol: VariableSymbol) -> None:
    """A built-in that SPIR-V lacks has a location by convention. It gives way to a variable that states that one."""
    place, type = symbol.decorated(), _of_one_vertex(symbol)
    wanted = place.location
    while place.location < LOCATION_COUNT and _is_claimed(claims, place.location, type.locations):
        place.location += 1
    if place.location != wanted:
        message = f"location {wanted} is taken, so '{symbol.name}' gets location {place.location}"
        unit.report.warning("location", symbol.pos, message)
    _claim(unit, claims, type, place, symbol.flags, symbol.pos)


def _is_claimed(claims: dict[int, _Claim], first: int, count: int) -> bool:
    for location in range(first, first + min(count, LOCATION_COUNT)):
        if location in claims:
            return True
    return False


def _of_one_vertex(symbol: VariableSymbol) -> Type:
    type = symbol.type
    return type.element if symbol.is_per_vertex and isinstance(type, Array) else type


def _leaves(type: Type, known: dict[Type, int]) -> int:
    """How many locations a uniform takes."""
    element = without_arrays(type)
    if isinstance(element, Struct) and element not in known:
        known[element] = sum([_leaves(field.type, known) for field in element.fields])
    return flat_length(type) * known.get(element, 1)


def _check_ranges(unit: Unit, ranges: list[tuple[int, int, int, int]], what: str) -> None:
    """Each range is a namespace, a start, a position in the source and an end."""
    reached = (UNSET, 0, 0)
    for namespace, start, pos, end in sorted(ranges):
        if namespace == reached[0] and start < reached[1]:
            error = unit.error("location", max(pos, reached[2]), f"the {what} {start} is taken")
            error.note(min(pos, reached[2]), "by this declaration")
        if namespace != reached[0] or end > reached[1]:
            reached = (namespace, end, pos)


def _claim_variable(unit: Unit, claims: dict[int, _Claim], symbol: VariableSymbol) -> None:
    type = _of_one_vertex(symbol)
    if type.locations > _MOST_LOCATIONS:
        unit.error("limit", symbol.pos, f"this takes more than the limit of {_MOST_LOCATIONS:,} locations")
    elif symbol.decorated().location != UNSET:
        _claim(unit, claims, type, symbol.decorated(), symbol.flags, symbol.pos)
    elif isinstance(type, Struct) and type.is_block:
        for field in type.fields:
            if field.decorations.location != UNSET:
                _claim(unit, claims, field.type, field.decorations, field.decorations.flags, symbol.pos)


def _claim(unit: Unit, claims: dict[int, _Claim], type: Type, place: Decorations, flags: int, pos: int) -> None:
    element = without_arrays(type)
    flags &= INTERPOLATION_FLAGS | AUXILIARY_FLAGS
    width = element.rows * (2 if element.bit_size == 64 else 1)
    pattern = ((1 << width) - 1) << max(place.component, 0) if width else _ALL_COMPONENTS
    first = place.location + (LOCATION_COUNT if place.index == 1 else 0)
    for step in range(min(type.locations, LOCATION_COUNT - place.location)):
        components = (pattern >> 4 if width > 4 and step % 2 else pattern) & _ALL_COMPONENTS
        earlier = claims.get(first + step)
        if earlier is None:
            claims[first + step] = _Claim(components, element.scalar, flags, pos)
            continue
        problem = _conflict(earlier, components, element.scalar, flags)
        if problem:
            error = unit.error("location", pos, f"location {place.location + step} {problem}")
            error.note(earlier.pos, "the other declaration is here")
            return
        earlier.components |= components


def _conflict(earlier: _Claim, components: int, scalar: Type, flags: int) -> str:
    if earlier.components & components:
        return "is taken"
    if earlier.scalar.is_integer != scalar.is_integer or earlier.scalar.bit_size != scalar.bit_size:
        return "is shared by components of different types"
    return "is shared by components that are interpolated differently" if earlier.flags != flags else ""


def _check_all_located(unit: Unit) -> None:
    outputs = [symbol for symbol in unit.globals if symbol.storage is Storage.OUT and not symbol.is_builtin]
    if len(outputs) > 1 and unit.language.opengl:
        for symbol in outputs:
            if symbol.decorated().location == UNSET:
                unit.error("location", symbol.pos, "in ESSL, each of several fragment outputs needs a location")
