"""Where each field of each fixed-size record lies. One table serves reading and writing.

A field is written `offset:name`, and then `:format` in the notation of `struct` unless it is one u32. Bytes that no
field covers are reserved. Other versions of the compiler use some, so a record that was read keeps them.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import Any, Final

from shadeloom.container import codes
from shadeloom.diagnostics.cursor import Cursor


class Layout:
    def __init__(self, size: int, fields: str) -> None:
        self.size = size
        self.fields: dict[str, tuple[int, struct.Struct]] = {}
        for field in fields.split():
            offset, name, format = f"{field}:I".split(":")[:3]
            self.fields[name] = int(offset), struct.Struct(f"<{format}")

    def read(self, cursor: Cursor) -> Record:
        at = cursor.at
        rest = bytearray(cursor.take(self.size))
        values = {}
        for name, (offset, format) in self.fields.items():
            numbers = format.unpack_from(rest, offset)
            values[name] = numbers[0] if len(numbers) == 1 else numbers
            rest[offset : offset + format.size] = bytes(format.size)
        return Record(self, values, bytes(rest), at)

    def new(self, **values: Any) -> Record:
        """A record that is zero but for these fields."""
        return Record(self, values, bytes(self.size))


@dataclass
class Record:
    """`reserved` is the whole record with its fields zeroed. `at` is where it was read."""

    layout: Layout
    values: dict[str, Any]
    reserved: bytes
    at: int = 0

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def place_of(self, name: str) -> int:
        return self.at + self.layout.fields[name][0]

    def to_bytes(self) -> bytes:
        data = bytearray(self.reserved)
        for name, value in self.values.items():
            offset, format = self.layout.fields[name]
            format.pack_into(data, offset, *(value if isinstance(value, tuple) else (value,)))
        return bytes(data)


HEADER: Final = Layout(
    144,
    """0:magic 4:reservedBits 8:optionFlags:Q 16:apiMajor 20:apiMinor 24:gpuCodeVersionMajor 28:gpuCodeVersionMinor
    32:package 68:size 72:dataOffset 76:numSections""",
)


def _section(fields: str = "") -> Layout:
    return Layout(144, f"0:size 4:offset 8:type:i {fields}")


GENERIC_SECTION: Final = _section()
SECTION_HEADERS: Final = {
    codes.GPU_CODE: _section(
        """44:stage:i 48:controlOffset 52:dataOffset 56:dataSize 60:controlSize 64:scratchMemBytesPerWarp
        68:scratchMemBytesRecommended 72:asmDumpSectionIdx:i 76:perfStatsSectionNdx:i 80:subroutineLinkageMapOffset
        84:subroutineLinkageMapSize"""
    ),
    codes.ASM_DUMP: _section("44:stage:i"),
    codes.PERF_STATS: GENERIC_SECTION,
    codes.REFLECTION: _section(
        """44:uniformBlocksCount 48:uniformBlocksOffset 52:uniformsCount 56:uniformsOffset 60:inputsCount
        64:inputsOffset 68:outputsCount 72:outputsOffset 76:storageBlocksCount 80:storageBlocksOffset
        84:bufferVariablesCount 88:bufferVariablesOffset 92:feedbackVaryingsCount 96:feedbackVaryingsOffset
        100:stringPoolSize 104:stringPoolOffset 108:shaderInfoOffset 112:subroutinesCount 116:subroutinesOffset
        120:subroutineUniformsCount 124:subroutineUniformsOffset 128:subroutineIndexPoolSize
        132:subroutineIndexPoolOffset"""
    ),
    codes.DEBUG_INFO: _section("44:buildId:16s 60:debugHash:Q"),
}


def _named(size: int, fields: str) -> Layout:
    return Layout(size, f"0:nameOffset 4:nameLength {fields}")


_IN_BLOCK: Final = "40:type:i 44:blockNdx:i 48:blockOffset:i 52:sizeOfArray 56:arrayStride 60:matrixStride:i"

# The reflection section's header has a count and an offset for each of these.
TABLES: Final = {
    "uniformBlocks": _named(108, "40:size 44:numActiveVariables 48:stages 52:bindings:6i"),
    "uniforms": _named(
        164,
        f"""{_IN_BLOCK} 64:isRowMajor 68:stages 72:bindings:6i 96:kind:i 100:isInUBO:B 101:isArray:B
        104:topLevelArraySize 108:topLevelArrayStride""",
    ),
    "inputs": _named(92, "40:type:i 44:sizeOfArray 48:location:i 52:stages 56:isArray:B 57:isPerPatch:B"),
    "outputs": _named(
        92, "40:type:i 44:sizeOfArray 48:location:i 52:locationNdx:i 56:stages 60:isArray:B 61:isPerPatch:B"
    ),
    "storageBlocks": _named(108, "40:size 44:numActiveVariables 48:bindings:6i 72:stages"),
    "bufferVariables": _named(
        112, f"{_IN_BLOCK} 64:isRowMajor 68:topLevelArraySize 72:topLevelArrayStride 76:stages 80:isArray:B"
    ),
    "feedbackVaryings": _named(80, "40:type:i 44:sizeOfArray 48:isArray:B"),
}

# Six slots of 44 bytes, one for each stage. Only the last, which is compute's, has content.
SHADER_INFO: Final = Layout(264, "220:workGroupSize:3I")

CONTROL_VERSION: Final = Layout(12, "0:magic 4:versionMajor 8:versionMinor")
CONTROL_1_5: Final = Layout(
    0x720,
    """4:versionMajor 8:versionMinor 20:assemblyOffset 24:assemblySize 1784:programSize 1788:constantsSize
    1792:constantsOffset 1796:codeSize 1800:programOffset 1804:registerCount 1808:scratchMemBytesPerWarp 1812:stage:i
    1816:earlyFragmentTests:B 1817:postDepthCoverage:B 1820:writesDepth:B""",
)

DEBUG_HEADER: Final = Layout(48, "0:magic 24:hash:Q 40:entryCount 44:size")
DEBUG_ENTRY: Final = Layout(36, "0:size 4:offset 8:kind")
