"""The arguments of every command that reads shaders."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Final

from shadeloom.api.formats import LANGUAGES
from shadeloom.api.options import (
    COMPARISONS,
    DEPTH_RANGES,
    PRESETS,
    UNROLLING,
    WARN_UNSET,
    ReadOptions,
    WriteOptions,
    bad_option,
    constant_key,
)
from shadeloom.api.stages import STAGE_NAMES
from shadeloom.diagnostics.opening import Source, StandardInput, TypedPath

_SAME_AS_KEYWORDS: Final = (
    "optimize unroll warn_unset debug strip preset flip_y depth_range half_pixel alpha_test".split()
)


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a shader, or - for standard input")


def add_source_arguments(parser: argparse.ArgumentParser, formats: Sequence[str] = ()) -> None:
    add_files(parser)
    add = parser.add_argument_group("reading the source").add_argument
    add("-S", "--stage", help="such as vert, frag or comp (default: from the file)")
    add("-e", "--entry", help="name the entry point, or choose among several")
    add("--env", default="auto", help="the API whose rules hold: auto (default), opengl, or vulkan1.0 to vulkan1.4")
    add("--language", choices=list(LANGUAGES), metavar="NAME", help=f"{', '.join(LANGUAGES)} (default: from the file)")
    add(
        "-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="define a macro (default: as 1)"
    )
    add("-I", dest="include_dirs", action="append", default=[], metavar="DIR", help="look here for #include files")
    add("--include-root", dest="include_roots", action="append", metavar="DIR", help="confine #include to such folders")
    add("--no-include", dest="include_roots", action="store_const", const=[], help="turn #include off")
    add("--header", metavar="FILE", help="read this GLSL file before each source")
    add("--sampler-type", action="append", default=[], metavar="N=TYPE", help="for ps_1_x: 2d (default), cube or 3d")
    add_diagnostic_arguments(parser, formats)


def add_write_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("optimising").add_argument
    add("-O", dest="optimize", action="store_true", help="optimise")
    add("--fast-math", nargs="?", const="all", metavar="STAGES", help="let -O change results, as in --fast-math=frag")
    add("--unroll", choices=UNROLLING, default="auto", help="which loops -O unrolls (default: auto)")
    add_warning_arguments(parser)

    add = parser.add_argument_group("changing the output").add_argument
    add("-g", dest="debug", action="store_true", help="put file names and line numbers in the SPIR-V")
    add("--strip", action="store_true", help="leave names and debug information out of binary code")
    add("--constant", action="append", default=[], metavar="ID_OR_NAME=VALUE", help="set a specialisation constant")
    add("--preset", choices=PRESETS, help="put every resource where this API demands it")
    add("--flip-y", action="store_true", help="negate the Y of each vertex's position")
    add("--depth-range", choices=DEPTH_RANGES, help="convert clip-space depth to this range, from the other")

    add = parser.add_argument_group("Direct3D 9's fixed functions").add_argument
    add("--half-pixel", action="store_true", help="shift positions by half a pixel, to draw where Direct3D 9 does")
    add("--alpha-test", choices=COMPARISONS, metavar="TEST", help=f"discard by alpha: {', '.join(COMPARISONS)}")
    add("--attribute-swizzle", action="append", default=[], metavar="INPUT=SWIZZLE", help="as in COLOR0=bgra")


def add_warning_arguments(parser: argparse.ArgumentParser) -> None:
    meaning = "warn of reads of unset variables: default (on with -O) for certain ones, always for possible ones"
    parser.add_argument("--warn-unset", choices=WARN_UNSET, metavar="WHEN", help=f"{meaning}, or never")


def add_diagnostic_arguments(parser: argparse.ArgumentParser, formats: Sequence[str] = ()) -> None:
    """A command whose output has `formats` of its own names them, the default first."""
    add = parser.add_argument
    what, choices = ("the output", formats) if formats else ("diagnostics", ("text", "json"))
    add("--format", choices=choices, default=choices[0], help=f"the form of {what} (default: {choices[0]})")
    add("--color", choices=("auto", "always", "never"), default="auto", help="colour (default: on a terminal)")


def read_options(options: argparse.Namespace) -> ReadOptions:
    defines: dict[str, str] = {}
    for definition in options.defines:
        name, equals, value = definition.partition("=")
        defines[name] = value if equals else "1"
    return ReadOptions(
        options.stage,
        options.entry,
        options.env,
        defines,
        options.include_dirs,
        include_roots=options.include_roots,
        header=None if options.header is None else TypedPath(options.header),
        sampler_types=settings("--sampler-type", "N=TYPE", options.sampler_type),
    )


def write_keywords(options: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `compile` that `add_write_arguments` stands for."""
    constants = settings("--constant", "ID_OR_NAME=VALUE", options.constant)
    return {
        **{name: getattr(options, name) for name in _SAME_AS_KEYWORDS},
        "fast_math": options.fast_math or False,
        "constants": {constant_key(key): number_of("--constant", text) for key, text in constants.items()},
        "attribute_swizzles": settings("--attribute-swizzle", "INPUT=SWIZZLE", options.attribute_swizzle),
    }


def write_options(options: argparse.Namespace) -> WriteOptions:
    return WriteOptions(**write_keywords(options))


def settings(flag: str, form: str, given: list[str]) -> dict[str, str]:
    """The values of a flag that takes KEY=VALUE. Of two with one key, the later wins, as with -D."""
    found: dict[str, str] = {}
    for setting in given:
        key, equals, text = (part.strip() for part in setting.rpartition("="))
        if not key or not equals:
            raise bad_option(f"{flag} takes {form}, not {setting!r}")
        found[key] = text
    return found


def spell_out_fast_math(arguments: Sequence[str]) -> list[str]:
    """`--fast-math` may stand alone, and then must not take the file after it for its list of stages."""
    words = list(arguments)
    for index, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=False)):
        if word == "--fast-math" and not all(each in ("all", *STAGE_NAMES) for each in following.split(",")):
            words[index] = "--fast-math=all"
    return words


def source_of(file: str) -> Source | StandardInput:
    return StandardInput() if file == "-" else TypedPath(file)


def number_of(flag: str, text: str) -> float:
    """As GLSL writes one, except that a leading zero does not make it octal."""
    text = text.lower()
    if text in ("true", "false"):
        return text == "true"
    with suppress(ValueError):
        return int(text.removesuffix("u"), 16 if "0x" in text else 10)
    with suppress(ValueError):
        number = float(text if text.endswith("inf") else text.removesuffix("f"))
        if "inf" in text or abs(number) != float("inf"):
            return number
    raise bad_option(f"{text!r} is not a value for {flag}", "write true, false, 16, 0xff, -0.5 or 1e-3")
