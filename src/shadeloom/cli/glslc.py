"""`shadeloom-glslc`: stands in for shaderc's `glslc` in a build script. Any failure has the exit status 1."""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Sequence
from typing import Final

import shadeloom
from shadeloom.api.compiling import open_input
from shadeloom.api.formats import find_target
from shadeloom.api.inputs import Input
from shadeloom.api.options import ReadOptions, WriteOptions
from shadeloom.api.output import Output
from shadeloom.api.shader import load_input, preprocess_input
from shadeloom.api.stages import STAGES
from shadeloom.cli.arguments import source_of
from shadeloom.cli.console import WRONG_INPUT, Console
from shadeloom.cli.depfile import make_rule
from shadeloom.cli.glslc_flags import USAGE, Flags, read_flags
from shadeloom.cli.program import guarded
from shadeloom.cli.writing import STANDARD_OUTPUT, files_read, protect_inputs, write_output
from shadeloom.diagnostics import CompileError, Diagnostic, Error

_WORDS_IN_A_LINE: Final = 4


def main(arguments: Sequence[str] | None = None) -> int:
    return guarded(lambda: _run(list(sys.argv[1:] if arguments is None else arguments)))


def _run(arguments: list[str]) -> int:
    console = Console("text", "auto")
    try:
        flags = read_flags(arguments)
        if flags.wants_help or flags.wants_version:
            print(USAGE if flags.wants_help else f"shadeloom-glslc {shadeloom.__version__}\n", end="")
        else:
            _compile_all(flags, console)
    except Error as error:
        console.fail(error)
    return WRONG_INPUT if console.close() else 0


def _compile_all(flags: Flags, console: Console) -> None:
    """The text of -E or -M is one output, however many files there are."""
    texts: list[str] = []
    inputs = [file for file, _ in flags.files]
    for file, stage in flags.files:
        try:
            texts.append(_compile(file, stage, flags, inputs, console))
        except Error as error:
            error.warnings = [] if flags.hides_warnings else error.warnings
            console.fail(error)
    if any(texts) and len(texts) == len(flags.files):
        destination = (flags.rule_file if flags.rule == "instead" else None) or flags.output or STANDARD_OUTPUT
        protect_inputs([destination], inputs)
        write_output(destination, "".join(texts), make_folder=False)


def _compile(file: str, stage: str | None, flags: Flags, all_inputs: list[str], console: Console) -> str:
    """Returns the text of -E or -M. Other outputs it writes. `all_inputs` gains what the file includes."""
    env = "auto" if flags.assigns_numbers and flags.env != "opengl" else flags.env
    reading = ReadOptions(stage, flags.entry, env, flags.defines, flags.include_dirs)
    reading.forced_version = flags.standard
    opened = open_input(source_of(file), "spvasm" if file.lower().endswith(".spvasm") else "glsl", reading)
    is_text = flags.preprocesses or flags.rule == "instead"
    output = preprocess_input(opened, reading) if is_text else _translate(opened, reading, flags)
    if flags.fails_on_warnings and output.warnings and not flags.hides_warnings:
        raise CompileError([_as_error(warning) for warning in output.warnings])
    console.show([] if flags.hides_warnings else output.warnings)

    inputs = files_read([file], opened.report.sources)
    all_inputs += inputs
    own_name = _default_name(file, flags)
    named = own_name if is_text or flags.output is None else flags.output
    rule = make_rule(named, inputs, flags.rule_target) if flags.rule else ""
    if not is_text:
        destination = flags.output or (own_name if flags.compiles_each or flags.disassembles else "a.spv")
        protect_inputs([destination], all_inputs)
        write_output(destination, _formatted(output.code, flags.format), make_folder=False)
    if flags.rule == "beside":
        protect_inputs([flags.rule_file or f"{named}.d"], all_inputs)
        write_output(flags.rule_file or f"{named}.d", rule, make_folder=False)
    return rule if flags.rule == "instead" else str(output.code) if is_text else ""


def _translate(opened: Input, reading: ReadOptions, flags: Flags) -> Output:
    shader = load_input(opened, reading)
    shader._env = flags.env  # It may have been read under `auto`, which lets numbers be missing.
    writing = WriteOptions(
        optimize=bool(flags.optimization),
        unroll="never" if flags.optimization == "size" else "auto",
        warn_unset="never",
        debug=flags.debug,
        flip_y=flags.flip_y,
    )
    target = find_target("spvasm" if flags.disassembles else "spirv")
    return shader._compile(target, writing.replace(spirv_version=flags.spirv_version))


def _default_name(file: str, flags: Flags) -> str:
    """An extension that names a stage stays, and any other goes."""
    name = os.path.basename(file)
    stem, extension = os.path.splitext(name)
    return (name if extension[1:] in STAGES else stem) + (".spvasm" if flags.disassembles else ".spv")


def _formatted(code: str | bytes, format: str | None) -> str | bytes:
    if isinstance(code, str) or format in (None, "bin"):
        return code
    words = [f"{word:#010x}" for (word,) in struct.iter_unpack("<I", code)]
    numbers = ",\n".join(",".join(words[at : at + _WORDS_IN_A_LINE]) for at in range(0, len(words), _WORDS_IN_A_LINE))
    return f"{{{numbers}}}\n" if format == "c" else f"{numbers}\n"


def _as_error(warning: Diagnostic) -> Diagnostic:
    return Diagnostic("error", warning.code, warning.message, warning._excerpt, warning._notes, warning._hints)


if __name__ == "__main__":
    sys.exit(main())
