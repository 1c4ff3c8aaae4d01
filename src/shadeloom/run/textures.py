"""What a handle stands for: texels, and the settings of a sampler.

Whatever its shape, a level is kept with the axes (layer, z, y, x, channel). A cube's faces are layers, and the samples
of a multisampled texture lie along z.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Final

import numpy as np

from shadeloom.run.faults import BadArgument, unknown_name
from shadeloom.run.lanes import Dense, Lane
from shadeloom.run.pictures import read_picture
from shadeloom.run.shapes import DType, dtype_of
from shadeloom.run.vectors import from_normalized
from shadeloom.types.core import Kind, Type
from shadeloom.types.opaque import Dim, Texture

FACES: Final = 6
COMPARISONS: Final[dict[str, Any]] = {
    "never": lambda reference, depth: (reference < depth) & False,
    "less": np.less,
    "equal": np.equal,
    "less_equal": np.less_equal,
    "greater": np.greater,
    "not_equal": np.not_equal,
    "greater_equal": np.greater_equal,
    "always": lambda reference, depth: (reference < depth) | True,
}
_CHOICES: Final = {
    "filter": ("linear", "nearest"),
    "wrap": ("repeat", "clamp", "mirror", "border"),
    "compare": tuple(COMPARISONS),
}
_KEYS: Final = ("data", "levels", "mipmaps", "flip", *_CHOICES)
_AXIS_NAMES: Final = {
    Dim.D1: ["width"],
    Dim.BUFFER: ["width"],
    Dim.D3: ["depth", "height", "width"],
    Dim.CUBE: ["6", "height", "width"],
}
_UPRIGHT_DIMS: Final = (Dim.D2, Dim.RECT, Dim.EXTERNAL)


@dataclass(frozen=True)
class Sampler:
    filter: str = "linear"
    wrap: tuple[str, ...] = ("repeat",) * 3
    compare: str = "less_equal"


class Pyramid:
    """The levels of a texture, one after the other in a row for each channel, so that each lane can read its own."""

    def __init__(self, levels: list[Dense]) -> None:
        self.texels = np.concatenate([level.reshape(-1, 4).T for level in levels], axis=1, dtype=levels[0].dtype)
        self.texels = np.ascontiguousarray(self.texels)
        self.layers = levels[0].shape[0]
        self.sizes = np.array([level.shape[3:0:-1] for level in levels], np.int32).T  # by axis, then by level
        self.starts = np.cumsum([0] + [level.size // 4 for level in levels[:-1]])

    def read(self, level: Lane, layer: Lane, place: Sequence[Lane]) -> Dense:
        """A row for each channel, with a column for each lane or one for all. The place must be in range."""
        index = layer
        for axis in reversed(range(len(place))):
            index = index * self.sizes[axis, level] + place[axis]
        return self.texels.take(np.atleast_1d(index + self.starts[level]), axis=1, mode="clip")


class Resource:
    """`levels` are as they were given; an image's one level is a view of the caller's array.

    With `makes_levels`, the others are averaged from the first when a lookup needs them.
    """

    def __init__(self, name: str, levels: list[Dense], sampler: Sampler, makes_levels: bool = False) -> None:
        self.name = name
        self.levels = levels
        self.sampler = sampler
        self._makes_levels = makes_levels

    @property
    def level_count(self) -> int:
        return int(max(self.levels[0].shape[1:4])).bit_length() if self._makes_levels else len(self.levels)

    @cached_property
    def base(self) -> Pyramid:
        return Pyramid(self.levels[:1])

    @cached_property
    def pyramid(self) -> Pyramid:
        levels = list(self.levels)
        while len(levels) < self.level_count:
            levels.append(_halved(levels[-1]))
        return Pyramid(levels) if len(levels) > 1 else self.base


def _halved(level: Dense) -> Dense:
    for axis in (1, 2, 3):
        size = level.shape[axis]
        if size > 1:
            starts = np.arange(size // 2) * size // (size // 2)
            counts = np.diff(starts, append=size).astype(level.dtype).reshape(-1, *[1] * (4 - axis))
            level = np.add.reduceat(level, starts, axis) / counts
    return level


def make_resource(name: str, type: Type, given: Any, is_bottom_up: bool) -> Resource:
    """From an array, a picture or its path, or a mapping with settings. None gives a black texture.

    With `is_bottom_up`, the last row of a two-dimensional texture is at v = 0.
    """
    settings = dict(given) if isinstance(given, Mapping) else {"data": given}
    for key in settings:
        if key not in _KEYS:
            raise unknown_name("setting", key, _KEYS, f"the texture '{name}'")
    sampler = _sampler(name, settings)
    if not isinstance(type, Texture):
        return Resource(name, [], sampler)
    if given is None:
        shape = (FACES if type.dim is Dim.CUBE else 1, 1, 1, 1, 1)
        return Resource(name, [_with_four_channels(np.zeros(shape, dtype_of(type.result)))], sampler)
    sources = list(settings["levels"]) if "levels" in settings else [settings.get("data")]
    levels = [_arranged(name, type, _array(name, source)) for source in sources or [None]]
    if type.kind is Kind.IMAGE:
        if not isinstance(sources[0], np.ndarray) or not np.may_share_memory(levels[0], sources[0]):
            levels[0].flags.writeable = False
        return Resource(name, levels[:1], sampler)
    if settings.get("flip", is_bottom_up and type.dim in _UPRIGHT_DIMS):
        levels = [level[:, :, ::-1] for level in levels]
    _check_levels(name, levels)
    dtype = dtype_of(type.result)
    is_filtered = dtype.kind == "f" and not type.multisampled and type.dim is not Dim.BUFFER
    if not is_filtered:
        sampler = replace(sampler, filter="nearest")
    wants_levels = settings.get("mipmaps", "levels" not in settings and not type.shadow)
    makes_levels = bool(wants_levels) and is_filtered and type.dim is not Dim.RECT
    return Resource(name, [_with_four_channels(as_texels(level, dtype)) for level in levels], sampler, makes_levels)


def as_texels(values: Dense, dtype: DType) -> Dense:
    """To a shader that reads floats, integers of 8 or 16 bits are fractions."""
    is_fraction = dtype.kind == "f" and values.dtype.kind in "iu" and values.itemsize <= 2
    texels: Dense = (from_normalized(values) if is_fraction else values).astype(dtype, copy=False)
    return texels


def _with_four_channels(level: Dense) -> Dense:
    channels = level.shape[-1]
    missing = np.broadcast_to(np.array([0, 0, 0, 1][channels:], level.dtype), (*level.shape[:-1], 4 - channels))
    return np.concatenate([level, missing], axis=-1)


def _sampler(name: str, settings: Mapping[str, Any]) -> Sampler:
    default = Sampler()
    wrap = settings.get("wrap", default.wrap)
    wraps = tuple(wrap) if isinstance(wrap, list | tuple) and wrap else (wrap,)
    filter, compare = settings.get("filter", default.filter), settings.get("compare", default.compare)
    for key, value in [("filter", filter), ("compare", compare), *[("wrap", each) for each in wraps]]:
        if value not in _CHOICES[key]:
            raise BadArgument(
                f"'{name}' cannot have the {key} {value!r}", f"the choices are {', '.join(_CHOICES[key])}"
            )
    return Sampler(filter, wraps + wraps[-1:] * 2, compare)


def _array(name: str, source: Any) -> Dense:
    if isinstance(source, str | os.PathLike) or hasattr(source, "getbands"):
        return read_picture(source)
    if isinstance(source, list | tuple) and source and isinstance(source[0], str | os.PathLike):
        source = [_array(name, each) for each in source]
    try:
        array = np.asarray(source)
    except ValueError:
        raise BadArgument(f"the parts of the texture '{name}' differ in size") from None
    if array.dtype.kind not in "biuf":
        raise BadArgument(f"the texture '{name}' needs an array of numbers, a picture or its path")
    return array


def _arranged(name: str, type: Texture, array: Dense) -> Dense:
    axes = ["layers"] * type.arrayed + _AXIS_NAMES.get(type.dim, ["height", "width"]) + ["samples"] * type.multisampled
    level = array[..., None] if array.ndim == len(axes) else array
    fits = level.ndim == len(axes) + 1 and level.shape[-1] <= 4 and level.size > 0
    if not fits or (type.dim is Dim.CUBE and (level.shape[-4] != FACES or level.shape[-3] != level.shape[-2])):
        wanted = f"({', '.join(axes)}, channels)" + (" with square faces" if type.dim is Dim.CUBE else "")
        raise BadArgument(f"the {type.name} '{name}' needs an array of shape {wanted}, not {array.shape}")
    if type.multisampled:
        level = np.moveaxis(level, -2, -4)
    if type.dim is Dim.CUBE:
        return level.reshape(-1, *level.shape[-3:])[:, None]
    level = level if type.arrayed else level[None]
    return np.expand_dims(level, tuple(range(1, 6 - level.ndim)))


def _check_levels(name: str, levels: list[Dense]) -> None:
    layers, *sides = levels[0].shape[:-1]
    for number, level in enumerate(levels):
        if level.shape[:-1] != (layers, *[max(side >> number, 1) for side in sides]):
            raise BadArgument(f"level {number} of the texture '{name}' is not half the size of the one before it")
