"""The one table of source languages and targets, and telling them by their content and their file names.

A row names its functions as "module:function", and imports them when they are called, so that start-up pays only for
what is used.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Final, final

from shadeloom.api.options import ReadOptions, WriteOptions, bad_option, unknown_choice, unsupported_option
from shadeloom.diagnostics import NO_POS, Error, Report

if TYPE_CHECKING:
    from shadeloom.api.inputs import Input
    from shadeloom.ir import Module
    from shadeloom.reflect.written import Written

_FIRST_SPIRV_INSTRUCTIONS: Final = ("OpCapability", "OpExtension", "OpMemoryModel")
_D3D9_VERSION: Final = r"(?i)(?:\s|;.*\n|//.*\n|#(?!\s*version)(?:.*\\\n)*+.*\n|/\*(?s:.*?)\*/)*+[vp]s[._]\d[._]\w"
_SDL_FUNCTION: Final = r"(?m)(?:^|[;}])[ \t]*function\s+(?:@|\w+\s+\w+\s*\(|\w+\s*\([^()]*\)\s*:)"


def _lazy(name: str, **fixed: object) -> Callable[..., Any]:
    module, _, function = f"shadeloom.{name}".partition(":")
    found: Callable[..., Any] | None = None

    def call(*arguments: object, **keywords: object) -> Any:
        nonlocal found
        found = found or getattr(import_module(module), function)
        return found(*arguments, **keywords, **fixed)

    return call


@final
class Language:
    """A binary language can be disassembled, and some of the others can be preprocessed."""

    def __init__(self, extensions: str, read: str, *, preprocess: str = "", disassemble: str = "") -> None:
        self.extensions = extensions.split()
        self.read: Callable[[Input, ReadOptions], Module] = _lazy(read)
        self.preprocess: Callable[[Input, ReadOptions], str] | None = _lazy(preprocess) if preprocess else None
        self.disassemble: Callable[[bytes, str], str] | None = _lazy(disassemble) if disassemble else None
        self.is_binary = bool(disassemble)


@final
class Target:
    """`extensions` starts with the one for new files. `write` may change the module; it takes `env` too.

    A shading language has `translate` instead. It takes a module with one entry point, and `version`.
    """

    def __init__(
        self,
        name: str,
        extensions: str,
        write: Callable[[Module, Report, str, WriteOptions], str | bytes] | None = None,
        *,
        translate: Callable[..., Written] | None = None,
        versions: str = "",
        is_binary: bool = False,
    ) -> None:
        self.name = name
        self.extensions = extensions.split()
        self.write = write
        self.translate = translate
        self.versions = versions.split()
        self.version: str | None = None
        self.is_binary = is_binary

    def with_version(self, version: str) -> Target:
        chosen = Target(self.name, " ".join(self.extensions), translate=self.translate)
        chosen.version = version
        return chosen


def _shading_language(name: str, extensions: str, function: str, versions: str, **fixed: object) -> Target:
    return Target(name, extensions, translate=_lazy(function, **fixed), versions=versions)


LANGUAGES: Final = {
    "glsl": Language(".glsl .essl", "api.glsl:read", preprocess="api.glsl:preprocess"),
    "ir": Language(".ir", "api.ir:read"),
    "spirv": Language(".spv", "api.spirv:read_binary", disassemble="api.spirv:disassemble"),
    "spvasm": Language(".spvasm", "api.spirv:read_assembly"),
    "d3d9": Language(".d3d9 .vso .pso", "api.d3d9:read_bytecode", disassemble="api.d3d9:disassemble"),
    "d3dasm": Language(".d3dasm .vsa .psa", "api.d3d9:read_assembly", preprocess="api.d3d9:preprocess"),
    "sdl": Language(".shader", "api.sdl:read_source", preprocess="api.sdl:preprocess"),
    "sdlbc": Language(".sdlbc", "api.sdl:read_bytecode", disassemble="api.sdl:disassemble"),
}

_GLSL_VERSIONS: Final = "110 120 130 140 150 330 400 410 420 430 440 450 460"
_ROWS: Final = [
    Target("spirv", ".spv", _lazy("api.spirv:write_binary"), is_binary=True),
    Target("ir", ".ir", _lazy("api.ir:write")),
    Target("spvasm", ".spvasm", _lazy("api.spirv:write_assembly")),
    _shading_language("glsl", ".glsl", "glsl.writer:write_glsl", _GLSL_VERSIONS, dialect="glsl"),
    _shading_language("essl", ".essl", "glsl.writer:write_glsl", "100 300 310 320", dialect="essl"),
    _shading_language("vkglsl", ".vkglsl", "glsl.writer:write_glsl", "450 460", dialect="vkglsl"),
    _shading_language("hlsl", ".hlsl", "hlsl.writer:write_hlsl", "5.0 5.1 6.0 6.1 6.2 6.3 6.4 6.5 6.6 6.7 6.8"),
    _shading_language("msl", ".metal .msl", "msl.writer:write_msl", "2.0 2.1 2.2 2.3 2.4 3.0 3.1 3.2 4.0"),
    _shading_language("wgsl", ".wgsl", "wgsl.writer:write_wgsl", ""),
    Target("d3d9", ".d3d9", _lazy("api.d3d9:write_bytecode"), is_binary=True),
    Target("d3dasm", ".d3dasm", _lazy("api.d3d9:write_assembly")),
    Target("sdlbc", ".sdlbc", _lazy("api.sdl:write_bytecode"), is_binary=True),
]
TARGETS: Final = {row.name: row for row in _ROWS}
_TARGETS_OF_APIS: Final = {"vulkan": "spirv", "opengl": "glsl", "gles": "essl", "webgl": "essl", "webgpu": "wgsl"}


def find_target(target: object) -> Target:
    """The row for a name, which a colon and a version may follow."""
    name, colon, version = str(target).partition(":")
    row = TARGETS.get(name)
    if row is None:
        raise _unknown_target(name)
    if not colon:
        return row
    if not row.versions:
        hint = "the environment sets the version of SPIR-V" if name in ("spirv", "spvasm") else ""
        raise bad_option(f"the target '{name}' takes no version", hint)
    if version not in row.versions:
        raise bad_option(f"the target '{name}' has no version {version!r}", f"it has {', '.join(row.versions)}")
    return row.with_version(version)


def _unknown_target(name: str) -> Error:
    """People also name a target by its extension or its API, or leave out the colon."""
    stem = name.lower().rstrip("0123456789.")
    version = name[len(stem) :]
    if stem in TARGETS and version in TARGETS[stem].versions:
        return bad_option(f"there is no target {name!r}", f"did you mean '{stem}:{version}'?")
    if meant := target_of_file_name(f"a.{name}") or _TARGETS_OF_APIS.get(stem):
        return bad_option(f"there is no target {name!r}", f"did you mean '{meant}'?")
    return unknown_choice("target", name, TARGETS)


def translate(module: Module, report: Report, target: Target, options: WriteOptions) -> Written:
    """Write a module in a shading language."""
    from shadeloom.text.constant_sizes import check_constant_sizes

    assert target.translate is not None
    if options.debug or options.strip:
        raise unsupported_option("debug information cannot be added to a shading language, or stripped from it")
    points = module.entry_points
    if len(points) != 1:
        error = report.error("no-entry-point", NO_POS, f"this target needs one entry point, not {len(points)}")
        for point in points:
            error.note(NO_POS, f"there is a {point.stage} entry point '{point.name}'")
        if points:
            error.hint("choose one by its name (entry, -e) or its stage (stage, -S)")
    report.finish()
    check_constant_sizes(module, report)
    if not TARGETS[target.name].versions:
        return target.translate(module, report)
    return target.translate(module, report, version=target.version)


def target_of_file_name(path: str) -> str | None:
    extension = os.path.splitext(path)[1].lower()
    return next((name for name, row in TARGETS.items() if extension in row.extensions), None)


def language_of_binary(data: bytes) -> str | None:
    if data[:4] in (b"\x03\x02\x23\x07", b"\x07\x23\x02\x03"):
        return "spirv"
    if data.startswith(b"SDLSHADERBC"):
        return "sdlbc"
    return "d3d9" if data[2:4] in (b"\xfe\xff", b"\xff\xff") and data[1] < 0x10 else None


def language_of_text(name: str, text: str) -> str:
    """The language that the text shows, else the one that its name does, else GLSL."""
    text = text.removeprefix("\ufeff")
    start = text[:256].lstrip()
    if start.startswith("#version"):
        return "glsl"
    if start.startswith("shadeloom-ir"):
        return "ir"
    if start.startswith(("; SPIR-V", *_FIRST_SPIRV_INSTRUCTIONS)) or (start.startswith(";") and "OpCapability" in text):
        return "spvasm"
    if "#version" in text and any(line.lstrip().startswith("#version") for line in text.splitlines()):
        return "glsl"
    import re

    text = text.replace("\r", "\n")
    if re.match(_D3D9_VERSION, text):
        return "d3dasm"
    if re.search(_SDL_FUNCTION, text):
        return "sdl"
    extension = os.path.splitext(name)[1].lower()
    return next((language for language, row in LANGUAGES.items() if extension in row.extensions), "glsl")
