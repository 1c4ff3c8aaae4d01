"""`load_container`, and GLSLC containers for the command line."""

from __future__ import annotations

from functools import partial
from typing import Any, Final

from shadeloom.api.compiling import compile_source
from shadeloom.api.formats import Target
from shadeloom.api.options import ReadOptions, WriteOptions, bad_option
from shadeloom.api.output import Output
from shadeloom.api.unpacking import Unpacked
from shadeloom.container import codes
from shadeloom.container.code import Code
from shadeloom.container.debug import TEXT, Debug, SourceText
from shadeloom.container.reader import read_container
from shadeloom.container.sections import Section, write_shell
from shadeloom.container.views import container_json, container_text, text_of
from shadeloom.diagnostics import Error, UnsupportedError
from shadeloom.diagnostics.opening import BinarySource, NamedSource, open_source
from shadeloom.diagnostics.report import error_without_source

_DESCRIPTION: Final = "container.json"
_SOURCES: Final = "sources/"


class Container:
    """A GLSLC container, as `load_container` read it or `pack` made it.

    Attributes:
        warnings: From reading it, or from compiling its program.
    """

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self._decoded = read_container(name, data)
        self.warnings = self._decoded.warnings

    def __repr__(self) -> str:
        return f"<Container {self._name!r}, {len(self._decoded.contents)} sections>"

    def __reduce__(self) -> tuple[type[Container], tuple[str, bytes], dict[str, object]]:
        return Container, (self._name, bytes(self)), {"warnings": self.warnings}

    def __bytes__(self) -> bytes:
        """The file. One that was read comes back byte for byte."""
        return write_shell(self._decoded.shell)

    def to_json(self) -> dict[str, Any]:
        """The header, the option flags, the sections and their tables, as `reflect --format json` prints them."""
        return container_json(self._decoded)


def load_container(source: BinarySource) -> Container:
    """Read a GLSLC container from a path or from bytes.

    Raises:
        CompileError: The file is unreadable, damaged or no container.
    """
    name, content = open_source(source)
    if isinstance(content, str):
        raise bad_option("a container is a path or bytes, not a str", "to read a file, pass a pathlib.Path")
    return Container(name, content)


class ContainerArchive(Container):
    def __init__(self, name: str, data: bytes) -> None:
        super().__init__(name, data)
        self.errors: list[Error] = []

    def describe(self) -> str:
        return container_text(self._decoded, with_listings=False)

    def disassemble(self) -> str:
        return container_text(self._decoded, with_listings=True)

    def unpack(self, files: Unpacked, target: Target | None, reading: ReadOptions, writing: WriteOptions) -> None:
        description = self.to_json()
        source_paths: dict[tuple[str, bytes], str] = {}
        parts = zip(self._decoded.shell.sections, self._decoded.contents, description["sections"], strict=True)
        for index, (section, content, shown) in enumerate(parts):
            stem = _stem(index, section)
            shown["files"] = [files.add(stem + suffix, data) for suffix, data in _pieces(section, content) if data]
            if isinstance(content, Code) and target is not None:
                translate = partial(self._translate, index, content, target, reading, writing)
                shown["translation"] = files.add_translation(stem + target.extensions[0], translate)
            if isinstance(content, Debug):
                for source, entry in zip(content.sources, shown["sources"], strict=True):
                    entry["file"] = _add_source(files, source, source_paths)
        files.add_description(_DESCRIPTION, description)

    def _translate(self, index: int, code: Code, target: Target, reading: ReadOptions, writing: WriteOptions) -> Output:
        if code.format != "spirv":
            message = f"the code of section {index} is not SPIR-V, and console machine code cannot be translated"
            raise UnsupportedError([error_without_source("unsupported-file", self._name, message)])
        source = NamedSource(f"{self._name} (section {index})", code.code)
        return compile_source(source, "spirv", reading, target, writing)


def _stem(index: int, section: Section) -> str:
    """Such as "00-gpu_code-vert"."""
    words = [f"{index:02}", str(codes.name_of(section.header["type"], codes.SECTION_TYPES)).lower()]
    if "stage" in section.header.values:
        words.append(str(codes.name_of(section.header["stage"], codes.SHORT_STAGES)))
    return "-".join(words)


def _pieces(section: Section, content: object) -> list[tuple[str, bytes]]:
    """The payload and each part of it, with the ends of their file names."""
    pieces = [(".bin" if text_of(section) is None else ".txt", section.payload)]
    if isinstance(content, Code):
        pieces += [
            (".spv" if content.format == "spirv" else ".code.bin", content.code),
            (".control.bin", content.control),
            (".linkage.bin", content.linkage_map),
            (".assembly.txt", content.assembly),
        ]
    elif isinstance(content, Debug):
        for number, (kind, data) in enumerate(content.entries):
            pieces.append((f".entry{number}.{'txt' if kind == TEXT else 'bin'}", data))
    return pieces


def _add_source(files: Unpacked, source: SourceText, paths: dict[tuple[str, bytes], str]) -> str:
    """Stages that include one file each hold a copy of it, and one is enough."""
    key = source.name, source.content
    if key not in paths:
        paths[key] = files.add(source.name, source.content, _SOURCES)
    return paths[key]
