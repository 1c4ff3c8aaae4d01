"""The words of a module, kept in the sections that SPIR-V's logical layout asks for.

A section can be added to at any time, so one walk writes everything: an instruction that needs a capability, a type
or a decoration adds it on the spot.
"""

from __future__ import annotations

import sys
from array import array
from typing import Final, final

from shadeloom._native import i64
from shadeloom.diagnostics import NO_POS, Report
from shadeloom.spirv.tables import capabilities, enums, opcodes, rows
from shadeloom.spirv.tables.search import find_row
from shadeloom.types.core import Type
from shadeloom.types.decorations import UNSET

# Versions are the minor number: 3 is SPIR-V 1.3.
_VERSIONS: Final = {
    "auto": 0,
    "opengl": 0,
    "vulkan1.0": 0,
    "vulkan1.1": 3,
    "vulkan1.2": 5,
    "vulkan1.3": 6,
    "vulkan1.4": 6,
}

WORD_MASK: Final = 0xFFFFFFFF
_MAX_WORD_COUNT: Final = 0xFFFF
_MAX_ID_BOUND: Final = 4_194_303
_MAX_STRING_BYTES: Final = 65_535
_UNREGISTERED_GENERATOR: Final = 0


@final
class Binary:
    """`pos` is where in the source the writer is, for a refusal to point at.

    `source_version` is UNSET unless the module was read from SPIR-V. If it was, and no API is named, it is written
    `as_declared`: with its own version and decorations, and by the rules of neither API.
    """

    def __init__(self, report: Report, env: str, source_version: int) -> None:
        self.report = report
        self.source_version = source_version
        self.as_declared = env == "auto" and source_version != UNSET
        self.vulkan = env != "opengl" and not self.as_declared
        self.opengl = env == "opengl"
        self.version = source_version if self.as_declared else _VERSIONS[env]
        self.may_raise_version = env == "auto" and not self.as_declared  # before anything is written
        self.states_coherence_on_access = False  # and not on variables, as Vulkan's memory model has it
        self.only_stored: set[Type] = set()  # the narrow scalars that nothing computes with
        self.memory_model = [enums.ADDRESSING_MODEL_LOGICAL, enums.MEMORY_MODEL_GLSL450]
        self.pos = NO_POS
        self.bound = 1
        self.imports: list[int] = []
        self.strings: list[int] = []
        self.entry_points: list[int] = []
        self.modes: list[int] = []
        self.sources: list[int] = []
        self.names: list[int] = []
        self.annotations: list[int] = []
        self.globals: list[int] = []
        self.functions: list[int] = []
        self._capabilities: list[int] = [capabilities.SHADER]
        self._extensions: dict[str, None] = {}
        self._glsl_std = 0
        self._refused = False

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def glsl_std(self) -> int:
        """The id of the instruction set GLSL.std.450."""
        if not self._glsl_std:
            self._glsl_std = self.new_id()
        return self._glsl_std

    def refuse(self, message: str, code: str = "spirv-unsupported") -> None:
        """Writing goes on, to find other refusals, but `finish` will raise."""
        self._refused = True
        self.report.unsupported(code, self.pos, message)

    def check_limit(self, count: int, limit: int, what: str) -> None:
        if count > limit:
            self.refuse(f"SPIR-V has a limit of {limit} {what}, and this needs {count}", "spirv-limit")

    def check_word_count(self, count: int) -> None:
        self.check_limit(count, _MAX_WORD_COUNT, "words in one instruction")

    def has(self, capability: int) -> bool:
        for known in self._capabilities:
            if known == capability:
                return True
        return False

    def has_extension(self, name: str) -> bool:
        return name in self._extensions

    def extend(self, name: str) -> None:
        self._extensions[name] = None

    def require(self, capability: int) -> None:
        """Declare a capability, with its extension unless this version has it in the core."""
        if self.has(capability):
            return
        self._capabilities.append(capability)
        row = find_row(rows.LATER_CAPABILITIES, str(capability))
        if not row or (row[2] != "-" and int(row[2]) <= self.version):
            return
        if len(row) < 4:
            self.refuse(f"SPIR-V 1.{self.version} does not have the capability {row[1]}")
        else:
            self.extend(row[3])

    def declare(self, capability: int) -> None:
        """A capability that the source declared, along with any extension for it."""
        if not self.has(capability):
            self._capabilities.append(capability)

    def enumerant(self, table: str, name: str, what: str) -> int:
        """The number of a name in a table of `rows`. Unless a capability allows it already, one is added.

        A SPIR-V source has declared what it needs.
        """
        row = find_row(table, name)
        if not row:
            self.refuse(f"SPIR-V has no {what} '{name}'")
            return 0
        if self.source_version != UNSET:
            return int(row[1])
        for index in range(2, len(row)):
            if int(row[index]) in self._capabilities:
                return int(row[1])
        if len(row) > 2:
            self.require(int(row[2]))
        return int(row[1])

    def put(self, section: list[int], opcode: int, operands: list[int]) -> None:
        count = len(operands) + 1
        self.check_word_count(count)
        section.append(count << 16 | opcode)
        section.extend(operands)

    def put_with_text(self, section: list[int], opcode: int, operands: list[int], text: str) -> None:
        append_string(operands, text)
        self.put(section, opcode, operands)

    def name(self, target: int, name: str) -> None:
        if name:
            self.put_with_text(self.names, opcodes.NAME, [target], name)

    def decorate(self, target: int, decoration: int) -> None:
        words = self.annotations
        words.append(3 << 16 | opcodes.DECORATE)
        words.append(target)
        words.append(decoration)

    def annotate(self, target: int, member: int, decoration: int, number: int = -1) -> None:
        """Decorate the target or, unless it is negative, its `member`. A `number` that is not negative follows."""
        words = self.annotations
        count = 3 if number < 0 else 4
        words.append(count << 16 | opcodes.DECORATE if member < 0 else (count + 1) << 16 | opcodes.MEMBER_DECORATE)
        words.append(target)
        if member >= 0:
            words.append(member)
        words.append(decoration)
        if number >= 0:
            self.check_limit(number, WORD_MASK, "for an offset, a stride or a location")
            words.append(number)

    def finish(self) -> bytes:
        self.pos = NO_POS
        self.check_limit(self.bound, _MAX_ID_BOUND, "ids in a module")
        if self._refused:
            self.report.finish()
        words = [enums.MAGIC_NUMBER, 1 << 16 | self.version << 8, _UNREGISTERED_GENERATOR, self.bound, 0]
        for capability in self._capabilities:
            self.put(words, opcodes.CAPABILITY, [capability])
        for extension in self._extensions:
            self.put_with_text(words, opcodes.EXTENSION, [], extension)
        if self._glsl_std:
            self.put_with_text(words, opcodes.EXT_INST_IMPORT, [self._glsl_std], "GLSL.std.450")
        words += self.imports
        self.put(words, opcodes.MEMORY_MODEL, self.memory_model)
        words += self.entry_points
        words += self.modes
        words += self.strings
        words += self.sources
        packed = array("I", words)
        for section in [self.names, self.annotations, self.globals, self.functions]:
            packed.fromlist(section)
        if sys.byteorder == "big":
            packed.byteswap()
        return packed.tobytes()


def append_string(words: list[int], text: str) -> None:
    """Append a literal string, clipped to the longest that SPIR-V allows."""
    if not _append_plain_name(words, text):
        append_piece(words, encode(text), 0)


def _append_plain_name(words: list[int], text: str) -> bool:
    """Most strings are short and ASCII, and need no encoding. For any other, nothing is appended."""
    length: i64 = len(text)
    if length > _MAX_STRING_BYTES or not text.isascii() or "\0" in text:
        return False
    word: i64 = 0
    for index in range(length):
        letter: i64 = ord(text[index])
        word |= letter << 8 * (index & 3)
        if index & 3 == 3:
            words.append(word)
            word = 0
    words.append(word)
    return True


def encode(text: str) -> bytes:
    """A null would end the string early, so it becomes a space."""
    return text.replace("\0", " ").encode("utf-8", "replace")


def append_piece(words: list[int], data: bytes, start: int) -> int:
    """Append as many whole characters from `start` on as one literal string holds, and give where they end."""
    end = len(data)
    if end - start > _MAX_STRING_BYTES:
        end = start + _MAX_STRING_BYTES
        while data[end] & 0xC0 == 0x80:
            end -= 1
    while start + 4 <= end:
        words.append(data[start] | data[start + 1] << 8 | data[start + 2] << 16 | data[start + 3] << 24)
        start += 4
    last = 0
    for index in range(start, end):
        last |= data[index] << 8 * (index - start)
    words.append(last)
    return end
