"""`shadeloom reflect`."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Final

from shadeloom.api.archives import Archive, open_archive
from shadeloom.api.formats import Target, find_target
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import bad_option
from shadeloom.api.shader import Shader, load_shader_or_functions
from shadeloom.cli.arguments import (
    add_source_arguments,
    add_write_arguments,
    read_options,
    source_of,
    write_keywords,
    write_options,
)
from shadeloom.cli.console import Console
from shadeloom.cli.linking import add_link_arguments, link_files, refuse_stray_link_arguments
from shadeloom.cli.writing import STANDARD_OUTPUT, choose_destinations, files_read, protect_inputs, write_output
from shadeloom.diagnostics import CompileError, UnsupportedError
from shadeloom.diagnostics.files import as_name
from shadeloom.diagnostics.opening import NamedSource, open_source
from shadeloom.diagnostics.report import error_without_source

if TYPE_CHECKING:
    from shadeloom.api.program import Program
    from shadeloom.reflect.records import Block, Reflection

SUMMARY: Final = "describe what a host must bind and fill to use shaders"
USAGE: Final = "[--format FORMAT] [options] FILE..."
EXAMPLES: Final = ("pbr.frag", "pbr.frag -t msl --format json", "pbr.frag --format c -o pbr.h")

_EXTENSIONS: Final = {"table": ".txt", "json": ".json", "c": ".h", "rust": ".rs", "shadercross": ".json"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-t", "--target", help="give the names and slots of this target's code (default: those of the source)")
    add("-o", "--output", metavar="OUT", help="a file or a folder (default: standard output)")
    add_source_arguments(parser, tuple(_EXTENSIONS))
    add_link_arguments(parser)
    add_write_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    """Inputs that go to one destination make one document there. A file gets it only if none of them failed."""
    if not options.link:
        refuse_stray_link_arguments(options)
    target = _choose_target(options)
    documents: dict[str, _Document] = {}
    for files, destination in _jobs(options):
        document = documents.setdefault(destination, _Document(options, destination))
        document.expected += 1
        try:
            with COMPILE_SETTINGS:
                if options.link:
                    document.add(as_name(" + ".join(files)), _reflect_program(document, target, options, console))
                else:
                    _add_file(files[0], document, target, options, console)
        except (CompileError, UnsupportedError) as error:
            console.fail(error)
    protect_inputs(documents, [path for document in documents.values() for path in document.inputs])
    for destination, document in documents.items():
        if len(document.parts) == document.expected or (document.parts and destination == STANDARD_OUTPUT):
            write_output(destination, document.text(), make_folder=destination != options.output)


def _choose_target(options: argparse.Namespace) -> str | None:
    """An option about the output needs some output, which is SPIR-V as for `compile`."""
    if options.format == "shadercross" and (options.target or options.link):
        raise bad_option("--format shadercross describes one source for SDL, so it cannot go with -t or --link")
    if options.target:
        find_target(options.target)
        return str(options.target)
    return None if write_options(options).is_default else "spirv"


def _jobs(options: argparse.Namespace) -> Iterator[tuple[list[str], str]]:
    """The files that are described together, and where that goes."""
    kind = Target(options.format, _EXTENSIONS[options.format])
    files, output = options.files, options.output
    is_folder = output is not None and (output.endswith(("/", os.sep)) or os.path.isdir(output))
    if is_folder:
        destinations = choose_destinations(files, output, kind)
    else:
        destinations = [choose_destinations([file], output, kind)[0] for file in files]
    if options.link:
        yield files, destinations[0]
    else:
        yield from (([file], destination) for file, destination in zip(files, destinations, strict=True))


def _reflect_program(
    document: _Document, target: str | None, options: argparse.Namespace, console: Console
) -> Reflection:
    from shadeloom.reflect.merge import merge_reflections

    program = link_files(options)
    document.inputs += files_read([options.header], program._sources)
    target = target or _gathering_target(program, options)
    if target is None:
        console.show(program.warnings)
        return program.reflection
    outputs = program.compile(target, **write_keywords(options)).values()
    warnings = [*program.warnings, *(warning for output in outputs for warning in output.warnings)]
    console.show(list({str(warning): warning for warning in warnings}.values()))
    return merge_reflections(output.reflection for output in outputs)


def _add_file(
    file: str, document: _Document, target: str | None, options: argparse.Namespace, console: Console
) -> None:
    name, data = open_source(source_of(file))
    assert isinstance(data, bytes)
    archive = open_archive(name, data)
    if archive is not None:
        console.show(archive.warnings)
        for error in archive.errors:
            console.fail(error)
        document.add_archive(as_name(name), archive, has_target=target is not None)
        return
    shader = load_shader_or_functions(NamedSource(name, data), options.language, read_options(options))
    document.inputs += files_read([options.header], shader._sources)
    if options.format == "shadercross":
        from shadeloom.api.sdl import shadercross_json

        console.show(shader.warnings)
        document.parts.append(shadercross_json(shader) + "\n")
        return
    target = target or _gathering_target(shader, options)
    described = shader if target is None else shader.compile(target, **write_keywords(options))
    console.show(described.warnings)
    document.add(as_name(name), described.reflection)


def _gathering_target(source: Shader | Program, options: argparse.Namespace) -> str | None:
    """Loose uniforms have offsets, and so a struct, only once a target has gathered them."""
    is_needed = options.format in ("c", "rust") and source.reflection.uniforms and source.reflection.entry_points
    return "spirv" if is_needed else None


class _Document:
    """What goes to one destination. Each of its `parts` is text, an object for JSON, or a list of blocks."""

    def __init__(self, options: argparse.Namespace, destination: str) -> None:
        self.parts: list[Any] = []
        self.expected = 0
        self.inputs: list[str] = []  # A shader may well include a `.h` file.
        self._format: str = options.format
        self._is_terminal = destination == STANDARD_OUTPUT and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._has_colour = options.color == "always" or (
            options.color == "auto" and self._is_terminal and not os.environ.get("NO_COLOR")
        )

    def add(self, name: str, reflection: Reflection) -> None:
        try:
            if self._format == "table":
                self.parts.append(self._table(name, reflection))
            elif self._format == "json":
                self.parts.append({"file": name, **reflection.to_json()})
            else:
                blocks = list(reflection.blocks.values())
                self._structs(blocks)  # so that a refusal names its file, and spoils no other
                self.parts.append(blocks)
        except ValueError as problem:
            raise UnsupportedError([error_without_source("unsupported-reflection", name, str(problem))]) from None

    def add_archive(self, name: str, archive: Archive, *, has_target: bool) -> None:
        if has_target or self._format not in ("table", "json"):
            message = "an effect or a container is described only as it is, as a table or as JSON"
            hint = "`shadeloom unpack` extracts its shaders"
            raise UnsupportedError([error_without_source("unsupported-reflection", name, message, hint)])
        self.parts.append(archive.describe() if self._format == "table" else {"file": name, **archive.to_json()})

    def text(self) -> str:
        if self._format == "json":
            from shadeloom.reflect.document import VERSION

            whole = self.parts[0] if self.expected == 1 else {"version": VERSION, "files": self.parts}
            with COMPILE_SETTINGS:
                return json.dumps(whole, indent=2, allow_nan=False) + "\n"
        if self._format in ("c", "rust"):
            with COMPILE_SETTINGS:
                return self._structs([block for blocks in self.parts for block in blocks])
        return ("\n" if self._format == "table" else "").join(self.parts)

    def _table(self, name: str, reflection: Reflection) -> str:
        from shadeloom.reflect import table

        tables = table.tables_of(reflection)
        if self._is_terminal or self._has_colour:
            return table.terminal_text(name, tables, colour=self._has_colour)
        return table.plain_text(name, tables)

    def _structs(self, blocks: list[Block]) -> str:
        from shadeloom.reflect.c_structs import write_c
        from shadeloom.reflect.rust_structs import write_rust

        return write_c(blocks) if self._format == "c" else write_rust(blocks)
