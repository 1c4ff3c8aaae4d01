"""`pack`: from the sources of a program to a GLSLC container whose code is SPIR-V."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from inspect import signature
from typing import Any, Final

from shadeloom.api import pack_flags
from shadeloom.api.containers import Container
from shadeloom.api.formats import TARGETS
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import WriteOptions, unsupported_option
from shadeloom.api.output import Output
from shadeloom.api.pack_flags import FlagValue
from shadeloom.api.program import Linkable, Program, link
from shadeloom.api.spirv import disassemble
from shadeloom.container import codes
from shadeloom.container.code import code_section
from shadeloom.container.debug import SourceText, debug_section
from shadeloom.container.flags import flag_word
from shadeloom.container.queries import query_program
from shadeloom.container.reflection import reflection_section
from shadeloom.container.sections import FORMAT_VERSION, Section, new_shell, write_shell
from shadeloom.diagnostics import NO_POS, Error, Report, SourceFile, SourceMap
from shadeloom.diagnostics.files import as_name, decode_text, read_file
from shadeloom.types.decorations import UNSET

_NO_SECTION: Final = -1
_MADE_UP_FILES: Final = ("<command line>", "<shadertoy>")  # Text that the compiler adds itself.


def pack(
    *sources: Linkable | Mapping[str, Linkable], flags: Mapping[str, FlagValue] | None = None, **options: Any
) -> Container:
    """Link a program and make a GLSLC container of it. `bytes()` of the result is the file.

    Its code is SPIR-V, which no console can run.

    Args:
        sources: As for `link`.
        flags: Option flags by their names in the format, as in `{"optLevel": "DEFAULT", "outputAssembly": False}`. They
            override the options that mean the same.
        options: The keywords of `link` and of `Shader.compile`. `debug=True` puts the sources in the container.

    Raises:
        CompileError: A source is wrong, or the stages do not fit together.
        UnsupportedError: The program has a stage for which the format has no number.
    """
    chosen = pack_flags.checked_flags(flags)
    writing = WriteOptions(
        **{name: options.pop(name) for name in signature(WriteOptions).parameters if name in options}
    )
    options["separable"] = bool(chosen.setdefault("glslSeparable", int(bool(options.get("separable")))))
    options["language"] = pack_flags.language_of(chosen) or options.get("language")
    return pack_program(link(*sources, **options), chosen, writing, _contents([*sources, *options.values()]))


def pack_program(
    program: Program, chosen: Mapping[str, int], writing: WriteOptions, contents: Iterable[bytes] = ()
) -> Container:
    """`chosen` has the flags that the caller set. `contents` are the sources that were given in memory."""
    for stage in program.shaders:
        if stage not in codes.SHORT_STAGES:
            raise unsupported_option(f"a GLSLC container cannot hold the stage '{stage}'")
    flags = {"language": _language(program), **pack_flags.flags_of(writing), **chosen}
    outputs = program._compile(TARGETS["spirv"], pack_flags.following(writing, flags))
    report = Report(program._sources)
    with COMPILE_SETTINGS:
        sections = _stage_sections(outputs, flags)
        if flags["outputShaderReflection"]:
            stages = [(program.shaders[stage]._module, output.reflection) for stage, output in outputs.items()]
            sections.append(reflection_section(query_program(stages, report, is_opengl=program._env == "opengl")))
        if flags["outputDebugInfo"]:
            texts = _source_texts(program._sources, contents) if flags["outputDebugInfo"] >= pack_flags.SOURCES else []
            sections.append(debug_section(texts, b"".join(map(_code, outputs.values()))))
        container = Container("<packed>", write_shell(new_shell(flag_word(flags), sections)))
    written = [warning for output in outputs.values() for warning in output.warnings]
    container.warnings = list(dict.fromkeys([*program.warnings, *written, *report.finish()]))
    return container


def _language(program: Program) -> int:
    """Sources in a language for which the format has no number count as the SPIR-V that they become."""
    modules = [shader._module for shader in program.shaders.values()]
    dialects = {module.language for module in modules}
    if not dialects <= {"glsl", "essl"} or any(module.spirv_version != UNSET for module in modules):
        return pack_flags.SPIRV
    return pack_flags.GLES if dialects == {"essl"} else pack_flags.GLSL


def _code(output: Output) -> bytes:
    assert isinstance(output.code, bytes)
    return output.code


def _stage_sections(outputs: Mapping[str, Output], flags: Mapping[str, int]) -> list[Section]:
    """For each stage in turn: its code, its assembly and its statistics."""
    sections: list[Section] = []
    for short_name, output in outputs.items():
        stage = codes.SHORT_STAGES.index(short_name)
        if flags["outputGpuBinaries"]:
            assembly = len(sections) + 1 if flags["outputAssembly"] else _NO_SECTION
            statistics = len(sections) + 1 + flags["outputAssembly"] if flags["outputPerfStats"] else _NO_SECTION
            sections.append(code_section(stage, _code(output), assembly, statistics))
        if flags["outputAssembly"]:
            text = disassemble(_code(output), "<packed>")
            sections.append(Section.new(codes.ASM_DUMP, text.encode("utf-8", "replace"), stage=stage))
        if output.statistics is not None:
            lines = {"shadeloom-statistics": FORMAT_VERSION, "stage": codes.STAGES[stage], **output.statistics}
            text = "".join(f"{name} {value}\n" for name, value in lines.items())
            sections.append(Section.new(codes.PERF_STATS, text.encode()))
    return sections


def _contents(sources: Iterable[object]) -> Iterator[bytes]:
    for source in sources:
        if isinstance(source, Mapping | list | tuple):
            yield from _contents(source.values() if isinstance(source, Mapping) else source)
        elif isinstance(source, str | bytes):
            yield source.encode("utf-8", "replace") if isinstance(source, str) else source


def _source_texts(sources: SourceMap, contents: Iterable[bytes]) -> list[SourceText]:
    """Files are named from the folder that holds them all: `#include` works again once they are unpacked."""
    originals = {_as_read(content): content for content in contents}
    texts = [file for file in sources.files if file.text and file.name not in _MADE_UP_FILES]
    files = {(file.name, file.text): file for file in reversed(texts)}
    paths = {name: os.path.abspath(name) for name, _ in files if not name.startswith("<")}
    with suppress(ValueError):  # There may be none, or they may be on several drives.
        folder = os.path.commonpath([os.path.dirname(path) for path in paths.values()])
        paths = {name: as_name(os.path.relpath(path, folder)) for name, path in paths.items()}
    return [
        SourceText(paths.get(file.name, file.name), file.included_at != NO_POS, _original(file, originals))
        for file in sorted(files.values(), key=lambda file: file.base)
    ]


def _original(file: SourceFile, originals: Mapping[str, bytes]) -> bytes:
    """The compiler keeps a text without its encoding and line ends. The file still has them, unless it has changed."""
    with suppress(OSError, Error):
        if os.path.isfile(file.name):
            content = read_file(file.name, Report(SourceMap()), NO_POS)
            if _as_read(content) == file.text:
                return content
    return originals.get(file.text) or file.text.encode()


def _as_read(content: bytes) -> str:
    return SourceMap().add("", decode_text(content)).text
