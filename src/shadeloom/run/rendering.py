"""Runs a fragment shader for each pixel of a picture, a square tile at a time.

Here Y counts from the origin of the shader's own `gl_FragCoord`. The picture is turned over last, if that is below.
"""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Final

import numpy as np

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.run.bindings import Bindings
from shadeloom.run.faults import BadArgument, unknown_name
from shadeloom.run.host import leaves_of
from shadeloom.run.lanes import NONE, Dense, Lane, Parts, as_mask, either, select
from shadeloom.run.launch import Launch, Settings, entry_point
from shadeloom.run.machine import Machine
from shadeloom.run.subgroups import subgroup_built_ins
from shadeloom.types.core import Kind, Space, Struct, Type, without_arrays

_QUAD: Final = 4
_MOST_PIXELS: Final = 1 << 26
_FRAME_RATE: Final = 60.0

# What a shader's clock and the size of its picture are commonly called.
_TIME_NAMES: Final = ("iTime", "iGlobalTime", "time", "u_time", "uTime")
_SIZE_NAMES: Final = ("iResolution", "resolution", "u_resolution", "uResolution")
_CHANNELS: Final = ("iChannel0", "iChannel1", "iChannel2", "iChannel3")

_COLOUR_NAME: Final = re.compile("col|tint|diffuse", re.IGNORECASE)
_NORMAL_NAME: Final = re.compile("norm", re.IGNORECASE)


class Renderer:
    """Prepares a shader once, for any number of pictures of one size."""

    def __init__(self, module: Module, report: Report, size: tuple[Any, Any], inputs: Any, settings: Settings) -> None:
        self._entry = entry_point(module, Stage.FRAG, report, "render")
        self._width, self._height = _checked_size(*size)
        self._settings = _for_toy(module, settings) if module.is_shadertoy else settings
        self._launch = Launch(module, [self._entry.function], report, settings.checked)
        self._is_bottom_up = "OriginLowerLeft" in self._entry.modes
        self._is_shadertoy = module.is_shadertoy
        interface = self._entry.interface
        self._varyings = [each for each in interface if each.space is Space.INPUT and not each.decorations.builtin]
        self._outputs = [each for each in interface if each.space is Space.OUTPUT]
        self._given = self._given_inputs(inputs)

    def draw(
        self, time: float = 0.0, frame_rate: float | None = None, advance: Callable[[int], None] | None = None
    ) -> Dense:
        """`advance` is told of the pixels of each tile that is done."""
        if not isinstance(time, int | float | np.number) or not math.isfinite(time):
            raise BadArgument(f"the time must be a number of seconds, not {time!r}")
        bindings = self._bind(time, frame_rate or _FRAME_RATE)
        picture = np.zeros((self._height, self._width, 4), np.float32)
        rows = picture[::-1] if self._is_bottom_up else picture
        across = min(max(math.isqrt(self._launch.tile_lanes), self._launch.tile_lanes // self._height), self._width)
        across = _even_share(self._width, across)
        down = _even_share(self._height, self._launch.tile_lanes // across)
        for top in range(0, self._height, down):
            for left in range(0, self._width, across):
                tile = rows[top : top + down, left : left + across]
                self._draw_tile(bindings, tile, left, top)
                if advance is not None:
                    advance(tile.size // 4)
        return picture

    def _bind(self, time: float, frame_rate: float) -> Bindings:
        defaults: dict[str, Sequence[float]] = {
            **dict.fromkeys(_SIZE_NAMES, (self._width, self._height, 1)),
            **dict.fromkeys(_TIME_NAMES, (time,)),
            "iTimeDelta": [1 / frame_rate],
            "iFrameRate": [frame_rate],
            "iFrame": [round(time * frame_rate)],
            "iSampleRate": [44100],
            "iChannelTime": [time] * len(_CHANNELS),
        }
        bindings = self._launch.bind(self._settings, defaults, self._is_bottom_up)
        if self._is_shadertoy and "iChannelResolution" not in (self._settings.uniforms or {}):
            shapes = {resource.name: resource.levels[0].shape for resource in bindings.resources if resource.levels}
            sizes = [shapes.get(channel, (0,) * 4)[3:0:-1] for channel in _CHANNELS]
            bindings.give_defaults({"iChannelResolution": [side for size in sizes for side in size]})
        bindings.finish(needs_every_block=False)
        return bindings

    def _draw_tile(self, bindings: Bindings, tile: Dense, left: int, top: int) -> None:
        height, width = tile.shape[:2]
        has_quads = self._launch.program.is_convergent
        y, x = _quads(width, height) if has_quads else np.indices((height, width), np.int32).reshape(2, -1)
        is_outside = (x >= width) | (y >= height)
        x, y = x + left, y + top
        machine = self._launch.start(bindings, len(x), self._inputs(x, y, is_outside), _QUAD if has_quads else 1)
        machine.has_quads, machine.helpers = has_quads, as_mask(is_outside)
        machine.pixels = (x, self._height - 1 - y if self._is_bottom_up else y)
        self._launch.run(machine, partial(self._describe, x, y))
        dropped = either(machine.discarded, self._masked_out(machine))
        for channel, value in enumerate(self._colour(machine)):
            value = np.broadcast_to(select(dropped, np.float32(0), value), len(x))
            tile[..., channel] = _from_quads(value, width, height) if has_quads else value.reshape(height, width)

    def _describe(self, x: Dense, y: Dense, lane: int) -> str:
        row = f", which is in row {self._height - 1 - y[lane]} from the top" if self._is_bottom_up else ""
        return f", at pixel ({x[lane]}, {y[lane]}){row}"

    def _colour(self, machine: Machine) -> list[Lane]:
        """The outputs at the lowest location. What they lack is filled from (0, 0, 0, 1)."""
        colours = [each for each in self._outputs if not each.decorations.builtin and each.decorations.index < 1]
        channels: list[Lane] = [np.float32(0)] * 3 + [np.float32(bool(colours))]
        first = min(colours, key=lambda each: max(each.decorations.location, 0), default=None)
        for variable in colours:
            assert first is not None
            if variable is first or 0 <= variable.decorations.location == first.decorations.location:
                leaves = self._launch.read(machine, variable)[: without_arrays(variable.pointee).rows]
                start = max(variable.decorations.component, 0)
                channels[start : start + len(leaves)] = leaves
        return channels

    def _masked_out(self, machine: Machine) -> Lane:
        for variable in self._outputs:
            if variable.decorations.builtin == "SampleMask" and variable in self._launch.program.survey.written:
                return as_mask(self._launch.read(machine, variable)[0] & 1 == 0)
        return NONE

    def _inputs(self, x: Dense, y: Dense, is_outside: Dense) -> dict[Variable, Parts]:
        centre = 0.0 if "PixelCenterInteger" in self._entry.modes else 0.5
        uv = [(x + 0.5) / self._width, (y + 0.5) / self._height]
        inputs = self._launch.built_in_inputs(
            {
                "FragCoord": [x + centre, y + centre, 0.5, 1],
                "FrontFacing": [True],
                "HelperInvocation": [is_outside],
                "PointCoord": uv,
                "SamplePosition": [0.5, 0.5],
                "SampleMask": [1],
                **(subgroup_built_ins(y % 2 * 2 + x % 2, _QUAD) if self._launch.has_subgroup_inputs else {}),
            }
        )
        for variable in self._launch.program.variables:
            if variable in self._varyings:
                given = self._given.get(variable, {})
                leaves: list[Lane] = []
                for name, type in _named_parts(variable):
                    if name in given:
                        leaves += [_at(leaf, x, y) for leaf in given[name]]
                    else:
                        leaves += _made_up(name, type, uv, self._launch.program.shapes.count(type))
                inputs[variable] = self._launch.as_value(variable.pointee, leaves)
        return inputs | {
            variable: self._launch.as_value(variable.pointee, [_at(leaf, x, y) for leaf in leaves])
            for variable, given in self._given.items()
            if variable.decorations.builtin
            for leaves in given.values()
        }

    def _given_inputs(self, inputs: Any) -> dict[Variable, dict[str, list[Dense]]]:
        """By variable and by the name of its part, the leaves: numbers, or arrays with a margin for helpers."""
        if inputs is not None and not isinstance(inputs, Mapping):
            raise BadArgument(f"inputs must be a mapping from names to values, not {type(inputs).__name__}")
        known: dict[object, tuple[Variable, str, Type]] = {}
        for variable in self._entry.interface:
            for name, part in _named_parts(variable) if variable.space is Space.INPUT else []:
                known[name] = known[f"{variable.name}.{name}"] = (variable, name, part)
                if part is variable.pointee:
                    known[variable.decorations.semantic] = known[variable.decorations.location] = known[name]
        found: dict[Variable, dict[str, list[Dense]]] = {}
        for key, value in (inputs or {}).items():
            if key not in known:
                raise unknown_name("input", key, [name for _, name, _ in known.values()])
            variable, name, part = known[key]
            found.setdefault(variable, {})[name] = [self._fit(leaf, key) for leaf in leaves_of(value, part, f"'{key}'")]
        return found

    def _fit(self, leaf: Dense, key: object) -> Dense:
        if leaf.ndim == 0:
            return leaf
        size = (self._height, self._width)
        sides = zip(leaf.shape[::-1], size[::-1], strict=False)
        if leaf.ndim > 2 or any(side not in (1, wanted) for side, wanted in sides):
            raise BadArgument(f"the input {key!r} needs one value, or one for each of {size} pixels, not {leaf.shape}")
        rows = np.broadcast_to(leaf, size)[:: -1 if self._is_bottom_up else 1]
        if rows.dtype.kind != "f":
            return np.pad(rows, (0, 1), "edge")
        return np.pad(rows, (0, 1), "reflect", reflect_type="odd")  # which carries the slope on


def _for_toy(module: Module, settings: Settings) -> Settings:
    """A toy declares only the channels that it reads, and its size and its mouse may be given as just X and Y."""
    uniforms, textures = settings.uniforms, settings.textures
    if isinstance(textures, Mapping):
        unused = set(_CHANNELS) - {variable.name for variable in module.variables}
        textures = {name: each for name, each in textures.items() if name not in unused}
    for name in ("iResolution", "iMouse") if isinstance(uniforms, Mapping) else ():
        if isinstance(uniforms.get(name), list | tuple | np.ndarray) and np.shape(uniforms[name]) == (2,):
            uniforms = {**uniforms, name: dict(enumerate(uniforms[name]))}
    return replace(settings, uniforms=uniforms, textures=textures)


def _checked_size(width: Any, height: Any) -> tuple[int, int]:
    try:
        size = operator.index(width), operator.index(height)
    except TypeError:
        size = 0, 0
    if min(size) < 1:
        raise BadArgument(f"a picture's width and height must be whole numbers from 1, not {width!r} and {height!r}")
    if math.prod(size) > _MOST_PIXELS:
        raise BadArgument(f"a picture of {width}x{height} is past the limit of {_MOST_PIXELS:,} pixels")
    return size


def _even_share(whole: int, about: int) -> int:
    """The side of tiles that are alike, and that cut through no quad."""
    share = math.ceil(whole / max(round(whole / max(about, 1)), 1))
    return share + share % 2


def _quads(width: int, height: int) -> tuple[Dense, Dense]:
    """The Y and X of each lane."""
    row, column, down, across = np.indices(((height + 1) // 2, (width + 1) // 2, 2, 2), np.int32).reshape(4, -1)
    return 2 * row + down, 2 * column + across


def _from_quads(values: Dense, width: int, height: int) -> Dense:
    rows = (height + 1) // 2
    return values.reshape(rows, -1, 2, 2).transpose(0, 2, 1, 3).reshape(2 * rows, -1)[:height, :width]


def _named_parts(variable: Variable) -> list[tuple[str, Type]]:
    block = variable.pointee
    if isinstance(block, Struct) and block.is_block:
        return [(field.name, field.type) for field in block.fields]
    return [(variable.name or variable.decorations.builtin or f"location {variable.decorations.location}", block)]


def _at(leaf: Dense, x: Dense, y: Dense) -> Lane:
    return leaf[y, x] if leaf.ndim else leaf[()]


def _made_up(name: str, type: Type, uv: list[Lane], count: int) -> list[Lane]:
    """What a quad that fills the picture would plausibly pass on: white, a normal that faces us, or (u, v, 0, 1)."""
    element = without_arrays(type)
    if element.kind is not Kind.FLOAT or element.is_matrix:
        return [0] * count
    plausible = [1] * 4 if _COLOUR_NAME.search(name) or element.is_scalar else [*uv, 0, 1]
    plausible = [0, 0, 1, 0] if _NORMAL_NAME.search(name) and element.rows > 2 else plausible
    return plausible[: element.rows] * (count // element.rows)
