"""The GPU_CODE payload: a blob of code, and a control blob that describes it to the driver.

In a console's container these hold Maxwell machine code, which is not decoded here. In one of shadeloom's the code is a
SPIR-V module and the control blob is a line of text that says so. Neither starts with the console's magic number.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

from shadeloom.container import codes
from shadeloom.container.layouts import CONTROL_1_5, CONTROL_VERSION, Record
from shadeloom.container.sections import FORMAT_VERSION, Section
from shadeloom.diagnostics import Diagnostic
from shadeloom.diagnostics.cursor import Cursor

_MAXWELL_MAGIC: Final = b"\x78\x56\x34\x12"
_CONTROL_MAGIC: Final = b"\x34\x12\x76\x98"
_SPIRV_MAGIC: Final = b"\x03\x02\x23\x07"
_OWN_CONTROL: Final = f"shadeloom {FORMAT_VERSION}: SPIR-V, not console machine code\n".encode().ljust(64, b"\0")


@dataclass
class Code:
    """A blob is empty if it was not found. `details` has what is known of a console's control blob."""

    code: bytes
    control: bytes
    linkage_map: bytes
    details: Record | None = None
    assembly: bytes = b""

    @property
    def format(self) -> str:
        return {_MAXWELL_MAGIC: "maxwell", _SPIRV_MAGIC: "spirv"}.get(self.code[:4], "unknown")


def read_code(header: Record, payload: Cursor, warnings: list[Diagnostic]) -> Code:
    base = _base_of_blobs(header, payload)

    def blob(prefix: str, what: str) -> Cursor:
        offset, size, named_at = header[f"{prefix}Offset"], header[f"{prefix}Size"], header.place_of(f"{prefix}Offset")
        if size and base.holds(offset, size):
            return base.window(offset, size, what, named_at)
        if size > len(payload.file.data):  # wherever its offset counts from
            payload.fail(f"{what} has {size} bytes, which is more than the file", header.place_of(f"{prefix}Size"))
        if size:
            warnings.append(payload.diagnostic("warning", "unknown-layout", f"{what} was not found", named_at))
        return base.window(0, 0, what, named_at)

    data, control = blob("data", "the code blob"), blob("control", "the control blob")
    linkage_map = blob("subroutineLinkageMap", "the subroutine linkage map")
    code = Code(data.take(data.size), control.take(control.size), linkage_map.take(linkage_map.size))
    if code.control.startswith(_CONTROL_MAGIC) and control.size >= CONTROL_VERSION.size:
        _read_control(code, control)
    return code


def _base_of_blobs(header: Record, payload: Cursor) -> Cursor:
    """That offsets count from the payload is inferred. If the magic numbers say that they do not, those win."""
    magics = {header["controlOffset"]: _CONTROL_MAGIC, header["dataOffset"]: _MAXWELL_MAGIC}
    for base in (payload, payload.file.cursor("the container")):
        for offset, magic in magics.items():
            if base.holds(offset, len(magic)) and base.file.data.startswith(magic, base.start + offset):
                return base
    return payload


def _read_control(code: Code, control: Cursor) -> None:
    control.at = control.start
    code.details = details = CONTROL_VERSION.read(control)
    if (details["versionMajor"], details["versionMinor"]) == (1, 5) and control.size >= CONTROL_1_5.size:
        control.at = control.start
        code.details = details = CONTROL_1_5.read(control)
        code.assembly = code.control[details["assemblyOffset"] :][: details["assemblySize"]]


def code_section(stage: int, spirv: bytes, assembly_index: int, statistics_index: int) -> Section:
    return Section.new(
        codes.GPU_CODE,
        _OWN_CONTROL + spirv,
        stage=stage,
        controlSize=len(_OWN_CONTROL),
        dataOffset=len(_OWN_CONTROL),
        dataSize=len(spirv),
        asmDumpSectionIdx=assembly_index,
        perfStatsSectionNdx=statistics_index,
    )
