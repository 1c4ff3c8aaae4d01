"""The qualifiers of a declaration, as they were written."""

from __future__ import annotations

from enum import StrEnum
from typing import Final, final

from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import Space
from shadeloom.types.decorations import (
    CENTROID,
    FLAG_NAMES,
    FLAT,
    NOPERSPECTIVE,
    PATCH,
    PER_PRIMITIVE,
    SAMPLE,
    UNINTERPOLATED,
    UNSET,
)

SMOOTH: Final = 1 << 15  # the default, so it has no bit in `types.decorations`
INTERPOLATION_FLAGS: Final = FLAT | NOPERSPECTIVE | SMOOTH
AUXILIARY_FLAGS: Final = CENTROID | SAMPLE | PATCH
RATE_FLAGS: Final = PER_PRIMITIVE | UNINTERPOLATED


class Storage(StrEnum):
    """`attribute` and `varying` are read as IN and OUT."""

    NONE = ""
    IN = "in"
    OUT = "out"
    INOUT = "inout"
    UNIFORM = "uniform"
    BUFFER = "buffer"
    SHARED = "shared"
    TASK_PAYLOAD = "taskPayloadSharedEXT"
    RAY_PAYLOAD = "rayPayloadEXT"
    INCOMING_RAY_PAYLOAD = "rayPayloadInEXT"
    CALLABLE_DATA = "callableDataEXT"
    INCOMING_CALLABLE_DATA = "callableDataInEXT"
    HIT_ATTRIBUTE = "hitAttributeEXT"
    TILE_IMAGE = "tileImageEXT"


# The storages that extensions add, each with its space.
EXTENDED_STORAGES: Final = {storage: Space[storage.name] for storage in Storage if storage.endswith("EXT")}


@final
class Setting:
    """One item of `layout(...)`. Of the settings in one `group`, such as `std140` and `std430`, the last counts."""

    def __init__(self, name: str, group: str, value: int, pos: int) -> None:
        self.name = name
        self.group = group
        self.value = value
        self.pos = pos


@final
class Qualifiers:
    def __init__(self, pos: int) -> None:
        self.pos = pos
        self.count = 0  # of the words written
        self.storage = Storage.NONE
        self.storage_word = ""
        self.is_const = False
        self.flags = 0  # SMOOTH, and the bits of `types.decorations`
        self.precision = NO_PRECISION
        self.layout: list[Setting] = []
        self.layout_is_doubtful = False  # a wrong setting was dropped, so a missing one is no further error
        self.is_subroutine = False
        self.subroutine_types: list[Token] | None = None  # of `subroutine(A, B)`

    def setting(self, group: str) -> Setting | None:
        for setting in reversed(self.layout):
            if setting.group == group:
                return setting
        return None

    def number(self, group: str) -> int:
        setting = self.setting(group)
        return UNSET if setting is None else setting.value

    def word(self, group: str) -> str:
        setting = self.setting(group)
        return "" if setting is None else setting.name


def flag_name(flags: int) -> str:
    """The keyword of one of these flags."""
    lowest = flags & -flags
    return "smooth" if lowest == SMOOTH else FLAG_NAMES[lowest]
