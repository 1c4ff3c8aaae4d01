"""The profiles, such as `ps_2_0`: which instructions and how many registers each has.

Where a count depends on the device, as in the `2_x` profiles, it is the most that any device may have.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.opcodes import OPCODES, Opcode

VERTEX_MARK: Final = 0xFFFE  # the high half of a version word
PIXEL_MARK: Final = 0xFFFF
MOST_FLOAT_REGISTERS: Final = 8192
DEVICE_FLOAT_REGISTERS: Final = 256

_EXTENDED: Final = 1
_SOFTWARE: Final = 255
_SOFTWARE_REGISTERS: Final = 2048
_VERTEX_VERSIONS: Final = (0x100, 0x101, 0x200, 0x201, 0x2FF, 0x300, 0x3FF)
_PIXEL_VERSIONS: Final = (0x100, 0x101, 0x102, 0x103, 0x104, 0x200, 0x201, 0x2FF, 0x300, 0x3FF)

# How many instructions fit, and how many registers of each kind there are, at the levels 11, 14, 20, 21 and 30.
_COLUMNS: Final = {11: 0, 12: 0, 13: 0, 14: 1, 20: 2, 21: 3, 30: 4}
_VERTEX_INSTRUCTIONS: Final = [128, 0, 256, 256, 32768]
_PIXEL_INSTRUCTIONS: Final = [12, 28, 96, 512, 32768]
_VERTEX_COUNTS: Final = {
    rg.TEMPORARY: [12, 0, 12, 32, 32],
    rg.INPUT: [16, 0, 16, 16, 16],
    rg.FLOAT: [MOST_FLOAT_REGISTERS] * 5,  # software vertex processing has them in every profile
    rg.ADDRESS: [1, 0, 1, 1, 1],
    rg.RASTERIZER: [3, 0, 3, 3, 0],
    rg.VERTEX_COLOR: [2, 0, 2, 2, 0],
    rg.OUTPUT: [8, 0, 8, 8, 12],
    rg.INTEGER: [0, 0, 16, 16, 16],
    rg.BOOLEAN: [0, 0, 16, 16, 16],
    rg.SAMPLER: [0, 0, 0, 0, 4],
    rg.LOOP_COUNTER: [0, 0, 1, 1, 1],
    rg.LABEL: [0, 0, 16, 16, 2048],
    rg.PREDICATE: [0, 0, 0, 1, 1],
}
_PIXEL_COUNTS: Final = {
    rg.TEMPORARY: [2, 6, 12, 32, 32],
    rg.INPUT: [2, 2, 2, 2, 10],
    rg.FLOAT: [8, 8, 32, 32, 224],
    rg.TEXTURE: [4, 6, 8, 8, 0],
    rg.INTEGER: [0, 0, 0, 16, 16],
    rg.BOOLEAN: [0, 0, 0, 16, 16],
    rg.COLOR: [0, 0, 4, 4, 4],
    rg.DEPTH: [0, 0, 1, 1, 1],
    rg.SAMPLER: [0, 0, 16, 16, 16],
    rg.LOOP_COUNTER: [0, 0, 0, 0, 1],
    rg.FRAGMENT: [0, 0, 0, 0, 2],
    rg.LABEL: [0, 0, 0, 16, 2048],
    rg.PREDICATE: [0, 0, 0, 1, 1],
}


@final
class Profile:
    """`level` is as `opcodes` explains it. `counts` has the number of registers of each kind."""

    def __init__(self, version: int) -> None:
        minor = version & 0xFF
        self.version = version
        self.is_pixel = version >> 16 == PIXEL_MARK
        self.major = version >> 8 & 0xFF
        self.is_software = minor == _SOFTWARE
        self.level = _level(self.major, minor)
        self.is_fixed_point = self.is_pixel and self.major == 1
        suffix = "sw" if self.is_software else "x" if self.level == 21 else str(minor)
        self.name = f"{'ps' if self.is_pixel else 'vs'}_{self.major}_{suffix}"
        self.opcodes: dict[int, Opcode] = {
            row.number: row for row in OPCODES if row.exists_in(self.is_pixel, self.level)
        }
        self.counts = [0] * rg.KIND_COUNT
        for kind, counts in (_PIXEL_COUNTS if self.is_pixel else _VERTEX_COUNTS).items():
            self.counts[kind] = counts[_COLUMNS[self.level]]
        self.most_instructions = (_PIXEL_INSTRUCTIONS if self.is_pixel else _VERTEX_INSTRUCTIONS)[_COLUMNS[self.level]]
        if self.is_software:
            self.most_instructions = 0  # no limit
            self.counts[rg.FLOAT] = MOST_FLOAT_REGISTERS
            for kind in (rg.INTEGER, rg.BOOLEAN, rg.LABEL):
                self.counts[kind] = _SOFTWARE_REGISTERS

    def has_usages(self, kind: int) -> bool:
        """Whether the `dcl` of such a register says what it is for. Otherwise its number does."""
        return kind == rg.OUTPUT or (kind == rg.INPUT and (self.major == 3 or not self.is_pixel))

    def prefix(self, kind: int) -> str:
        """What the names of these registers start with. It is empty if they have proper names, or do not exist."""
        if kind == rg.ADDRESS:
            return "t" if self.is_pixel else "a"
        if kind == rg.OUTPUT:
            return "o" if self.major == 3 else "oT"
        return rg.PREFIXES.get(kind, "")

    def register_name(self, kind: int, number: int) -> str:
        """Empty if there is no such name."""
        names = rg.PROPER_NAMES.get(kind)
        if names is not None:
            return names[number] if number < len(names) else ""
        prefix = self.prefix(kind)
        return f"{prefix}{number}" if prefix else ""


def _level(major: int, minor: int) -> int:
    if major == 1:
        return 10 + max(minor, 1)  # Direct3D 8's 1_0 has nothing that 1_1 lacks
    return 30 if major == 3 else 21 if minor >= _EXTENDED else 20


_PROFILES: Final[dict[int, Profile]] = {}


def find_profile(version: int) -> Profile | None:
    """The profile of a version word."""
    profile = _PROFILES.get(version)
    if profile is not None:
        return profile
    mark, number = version >> 16, version & 0xFFFF
    if (mark == VERTEX_MARK and number in _VERTEX_VERSIONS) or (mark == PIXEL_MARK and number in _PIXEL_VERSIONS):
        return _PROFILES.setdefault(version, Profile(version))
    return None
