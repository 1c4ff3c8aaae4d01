"""Filtering a texture, by the rules of the Vulkan specification's chapter on image operations.

Texels are arrays with a row for each channel, and a column for each lane or one for all.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

import numpy as np

from shadeloom.run.lanes import Dense, Lane, Parts, select
from shadeloom.run.textures import COMPARISONS, FACES, Pyramid, Resource, Sampler
from shadeloom.types.opaque import Dim, Texture

_LEVEL_STEPS: Final = 256  # between two levels, as in hardware
_GATHER_ORDER: Final = ((0, 1), (1, 1), (1, 0), (0, 0))

# For each face of a cube: the directions in which s and t grow, and that of its centre.
_FACE_AXES: Final = np.array(
    [
        [(0, 0, -1), (0, -1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, -1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 0, 1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, -1, 0), (0, 0, -1)],
    ],
    np.float32,
).transpose(1, 2, 0)


def _face_of(direction: Sequence[Lane]) -> Lane:
    x, y, z = direction
    is_z, is_y = (abs(z) >= abs(x)) & (abs(z) >= abs(y)), abs(y) >= abs(x)
    return select(is_z, 4 + (z < 0), select(is_y, 2 + (y < 0), 0 + (x < 0)))


def _seen_from(face: Lane, vector: Sequence[Lane]) -> list[Lane]:
    """Its components along s, along t, and towards the face."""
    return [x[face] * vector[0] + y[face] * vector[1] + z[face] * vector[2] for x, y, z in _FACE_AXES]


def _on_face(face: Lane, direction: Sequence[Lane]) -> list[Lane]:
    s, t, major = _seen_from(face, direction)
    return [(s / major + 1) / 2, (t / major + 1) / 2]


def _clip(index: Lane, last: Lane) -> Lane:
    return np.minimum(np.maximum(index, 0), last)


def _wrap(mode: str, index: Lane, size: Lane) -> Lane:
    if mode == "repeat":
        return index - index // size * size  # NumPy divides faster than it takes remainders
    if mode == "mirror":
        folded = _wrap("repeat", index, 2 * size)
        return np.minimum(folded, 2 * size - 1 - folded)
    return _clip(index, size - 1)


def _without_cube_corners(texels: list[Dense], places: list[list[tuple[Lane, Lane]]], size: Lane) -> list[Dense]:
    """Only three texels meet at a corner of a cube. Their mean stands in for the fourth."""
    total = texels[0] + texels[1] + texels[2] + texels[3]
    return [
        select(((x < 0) | (x >= size)) & ((y < 0) | (y >= size)), (total - texel) / 3, texel)
        for texel, ((x, _), (y, _)) in zip(texels, places, strict=True)
    ]


class Lookup:
    """One read of a texture by all lanes. `reference` is a depth to compare with."""

    def __init__(
        self, type: Texture, resource: Resource, sampler: Sampler, coordinate: Parts, reference: Lane = None
    ) -> None:
        self._type = type
        self._resource = resource
        self._sampler = sampler
        self._reference = reference
        self._is_cube = type.dim is Dim.CUBE
        self._is_linear = sampler.filter == "linear" and resource.levels[0].dtype.kind == "f"
        self._wrap = ("clamp",) * 2 if type.dim is Dim.RECT and sampler.wrap[0] == "repeat" else sampler.wrap
        self._direction = coordinate[: type.axes]
        self._face = _face_of(self._direction) if self._is_cube else 0
        self._point = _on_face(self._face, self._direction) if self._is_cube else list(self._direction)
        self._first_layer: Lane = 0
        if len(coordinate) > type.axes:
            faces = FACES if self._is_cube else 1
            last = resource.levels[0].shape[0] // faces - 1
            self._first_layer = _clip(np.rint(coordinate[-1]).astype(np.int32), last) * faces

    def level_of_detail(self, gradients: Sequence[Parts]) -> Lane:
        """From how fast the coordinate changes along X and along Y of the picture."""
        sizes = self._resource.levels[0].shape[3:0:-1]
        squares = []
        for gradient in gradients:
            if self._is_cube:
                s, t, major = _seen_from(self._face, self._direction)
                ds, dt, dmajor = _seen_from(self._face, gradient)
                gradient = tuple([(dc * major - c * dmajor) / (2 * major * major) for c, dc in ((s, ds), (t, dt))])
            squares.append(sum((change * size) ** 2 for change, size in zip(gradient, sizes, strict=False)))
        return np.log2(np.maximum(squares[0], squares[1])) / 2

    def level(self, detail: Lane) -> Lane:
        """Which level is read. A fraction lies between two."""
        level = np.fmin(np.fmax(detail, 0), self._resource.level_count - 1)
        return np.rint(level * _LEVEL_STEPS) / _LEVEL_STEPS if self._is_linear else np.ceil(level + 0.5) - 1

    def sample(self, detail: Lane, offset: Parts) -> Dense:
        level = self.level(detail)
        if not level.any():
            return self._filter(self._resource.base, 0, offset)
        pyramid, whole = self._resource.pyramid, np.floor(level)
        lower = int(whole.min()) if whole.min() == whole.max() else whole.astype(np.intp)
        texels, fraction = self._filter(pyramid, lower, offset), level - whole
        if fraction.any():
            upper = np.minimum(lower + 1, self._resource.level_count - 1)
            texels = texels + (self._filter(pyramid, upper, offset) - texels) * fraction
        return texels

    def gather(self, channel: int, offsets: Sequence[Parts]) -> list[Dense]:
        """With four offsets, each finds a square of its own, and takes its first texel."""
        base, found = self._resource.base, []
        for number, corner in enumerate(_GATHER_ORDER):
            offset, steps = (offsets[number], (0, 0)) if len(offsets) > 1 else (offsets[0], corner)
            firsts, _ = self._texel_places(base, 0, offset, 0.5)
            taps = [self._tap(base, 0, axis, firsts[axis] + steps[axis]) for axis in range(2)]
            found.append(self._read(base, 0, taps)[channel])
        return found

    def _texel_places(self, pyramid: Pyramid, level: Lane, offset: Parts, back: float) -> tuple[list[Lane], list[Lane]]:
        """On each axis: the texel that lies `back` before the point, and how far into it that is."""
        firsts, fractions = [], []
        for axis, along in enumerate(self._point):
            scale = 1 if self._type.dim is Dim.RECT else pyramid.sizes[axis, level].astype(along.dtype)
            position = along * scale - back
            whole = np.floor(position)
            firsts.append(whole.astype(np.int32) + offset[axis] if offset else whole.astype(np.int32))
            fractions.append(position - whole)
        return firsts, fractions

    def _filter(self, pyramid: Pyramid, level: Lane, offset: Parts) -> Dense:
        firsts, fractions = self._texel_places(pyramid, level, offset, 0.5 if self._is_linear else 0.0)
        nears = [self._tap(pyramid, level, axis, first) for axis, first in enumerate(firsts)]
        if not self._is_linear:
            return self._read(pyramid, level, nears)
        fars = [self._tap(pyramid, level, axis, first + 1) for axis, first in enumerate(firsts)]
        corners: list[list[tuple[Lane, Lane]]] = [[]]
        for near, far in zip(nears, fars, strict=True):
            corners = [[*corner, tap] for corner in corners for tap in (near, far)]
        texels = [self._read(pyramid, level, corner) for corner in corners]
        if self._is_cube:
            texels = _without_cube_corners(texels, corners, pyramid.sizes[0, level])
        for fraction in reversed(fractions):
            texels = [a + (b - a) * fraction for a, b in zip(texels[::2], texels[1::2], strict=True)]
        return texels[0]

    def _tap(self, pyramid: Pyramid, level: Lane, axis: int, index: Lane) -> tuple[Lane, Lane]:
        """The texel to read on one axis, and with a border whether it is inside."""
        if self._is_cube:
            return index, None
        wrapped = _wrap(self._wrap[axis], index, pyramid.sizes[axis, level])
        return wrapped, wrapped == index if self._wrap[axis] == "border" else None

    def _read(self, pyramid: Pyramid, level: Lane, taps: list[tuple[Lane, Lane]]) -> Dense:
        face, place = self._face, [index for index, _ in taps]
        if self._is_cube:
            face, place = self._across_edges(pyramid.sizes[0, level], place)
        texels = pyramid.read(level, self._first_layer + face, place)
        for _, is_inside in taps:
            texels = texels if is_inside is None else np.where(is_inside, texels, 0)
        if self._reference is not None:
            texels = COMPARISONS[self._sampler.compare](self._reference, texels[:1]).astype(texels.dtype)
        return texels

    def _across_edges(self, size: Lane, place: list[Lane]) -> tuple[Lane, list[Lane]]:
        """A texel past the edge of a face is the one that its centre's direction meets on the next face."""
        s, t = [(2 * index + 1) / size - 1 for index in place]
        along_s, along_t, centre = _FACE_AXES[:, :, self._face]
        direction = [along_s[axis] * s + along_t[axis] * t + centre[axis] for axis in range(3)]
        face = _face_of(direction)
        return face, [_clip(np.floor(along * size).astype(np.int32), size - 1) for along in _on_face(face, direction)]
