"""Files that hold several shaders and a description of them: GLSLC containers, effects and XNB files.

`reflect`, `dis` and `unpack` ask `open_archive` first, and treat the file as one shader if it says no.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Final, Protocol

if TYPE_CHECKING:
    from shadeloom.api.formats import Target
    from shadeloom.api.options import ReadOptions, WriteOptions
    from shadeloom.api.unpacking import Unpacked
    from shadeloom.diagnostics import Diagnostic, Error

_CONTAINER: Final = b"\x91\x68\x86\x19"
# fx_2_0 and XNA 4's header in both byte orders, MonoGame's own format, and XNB.
_EFFECTS: Final = (b"\x01\x09\xff\xfe", b"\xfe\xff\x09\x01", b"\xcf\x0b\xf0\xbc", b"\xbc\xf0\x0b\xcf", b"MGFX", b"XNB")
_XNB_HEADER_SIZE: Final = 10


class Archive(Protocol):
    """`errors` has one for each shader that cannot be read. The others are still shown and unpacked."""

    warnings: list[Diagnostic]
    errors: list[Error]

    def describe(self) -> str:
        """What `reflect` prints."""

    def to_json(self) -> dict[str, Any]: ...

    def disassemble(self) -> str:
        """What `dis` prints: the description, and the code too."""

    def unpack(self, files: Unpacked, target: Target | None, reading: ReadOptions, writing: WriteOptions) -> None:
        """Add its files. Without a target, the code is as the archive has it."""


def is_container(data: bytes) -> bool:
    return data.startswith(_CONTAINER)


def is_effect(data: bytes) -> bool:
    """A source may start with the letters of a magic number too, but it holds no null byte."""
    return data.startswith(_EFFECTS) and (not data[:3].isalpha() or len(data) < _XNB_HEADER_SIZE or b"\0" in data)


def open_archive(name: str, data: bytes) -> Archive | None:
    """None if the file is of another kind. A damaged one is a CompileError."""
    if is_container(data):
        from shadeloom.api.containers import ContainerArchive

        return ContainerArchive(name, data)
    if is_effect(data):
        from shadeloom.api.effects import EffectArchive

        return EffectArchive(name, data)
    return None
