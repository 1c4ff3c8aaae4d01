"""`shadeloom compile`."""

from __future__ import annotations

import argparse
import os
import sys
from typing import Final

from shadeloom.api.compiling import compile_input, open_input
from shadeloom.api.formats import TARGETS, Target, find_target, target_of_file_name
from shadeloom.api.options import WriteOptions, bad_option
from shadeloom.api.output import Output
from shadeloom.api.shader import Shader, preprocess_input
from shadeloom.cli.arguments import add_source_arguments, add_write_arguments, read_options, source_of, write_keywords
from shadeloom.cli.console import Console
from shadeloom.cli.depfile import make_rule
from shadeloom.cli.linking import add_link_arguments, link_files, refuse_stray_link_arguments
from shadeloom.cli.writing import STANDARD_OUTPUT, choose_destinations, files_read, protect_inputs, write_output
from shadeloom.diagnostics import CompileError, Error, SourceMap, UnsupportedError

SUMMARY: Final = "translate shaders to SPIR-V or to another shading language"
USAGE: Final = "[-t TARGET] [-o OUT] [options] FILE..."
EXAMPLES: Final = (
    "pbr.frag -o pbr.spv",
    "pbr.frag -O -D FOG=1 -t wgsl",
    "--link legacy.vert legacy.frag -t essl:300 -o out/",
)

_PREPROCESSED: Final = Target("preprocessed", ".glsl")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-t",
        "--target",
        help=f"{', '.join(TARGETS)}, with a version as in essl:300 or hlsl:6.0 "
        "(default: from the extension of OUT, else spirv)",
    )
    add("-o", "--output", metavar="OUT", help="a file, a folder, or - for standard output")
    add("-E", dest="preprocess", action="store_true", help="only preprocess")
    add("--stats", action="store_true", help="print the number of instructions of each kind")
    add("--depfile", metavar="FILE", help="write the files that were read as a rule for Make or Ninja")
    add_write_arguments(parser)
    add_link_arguments(parser)
    add_source_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    reading = read_options(options)
    writing = WriteOptions(**write_keywords(options), statistics=options.stats)
    target = _choose_target(options, writing)
    if options.link:
        _compile_program(options, console, target, writing)
        return
    refuse_stray_link_arguments(options)
    destinations = choose_destinations(options.files, options.output, target)
    results = _Results(options, destinations)
    for file, destination in zip(options.files, destinations, strict=True):
        try:
            opened = open_input(source_of(file), options.language, reading)
            if options.preprocess:
                output = preprocess_input(opened, reading)
            else:
                output = compile_input(opened, reading, target, writing)
            console.show(output.warnings)
            results.add(file, output, destination, [file], opened.report.sources)
        except (CompileError, UnsupportedError) as error:
            console.fail(error)
    results.write(console)


def _compile_program(options: argparse.Namespace, console: Console, target: Target, writing: WriteOptions) -> None:
    """A stage's output is named after the file that has its entry point. Nothing is written unless all compile."""
    program = link_files(options)
    try:
        outputs = program._compile(target, writing)
    except Error as error:
        error.warnings = list(dict.fromkeys([*program.warnings, *error.warnings]))
        raise
    console.show(list(dict.fromkeys([*program.warnings, *[each for out in outputs.values() for each in out.warnings]])))
    sources = program._sources
    homes = {stage: _home(shader, sources, options.files) for stage, shader in program.shaders.items()}
    names = [f"{home}.{stage}" if list(homes.values()).count(home) > 1 else home for stage, home in homes.items()]
    destinations = choose_destinations(names, options.output, target)
    results = _Results(options, destinations)
    for name, output, destination in zip(names, outputs.values(), destinations, strict=True):
        results.add(name, output, destination, options.files, sources)
    results.write(console)


def _home(shader: Shader, sources: SourceMap, files: list[str]) -> str:
    pos = shader._module.entry_points[0].function.pos
    name = sources.file_at(sources.reading_order(pos)[0]).name if pos >= 0 else ""
    return name if name in files else files[0]


def _choose_target(options: argparse.Namespace, writing: WriteOptions) -> Target:
    if not options.preprocess:
        return find_target(options.target or target_of_file_name(options.output or "") or "spirv")
    if options.target or options.link or not writing.is_default:
        raise bad_option("-E only preprocesses, so it cannot go with -t, -g, -O or any other option about the output")
    return _PREPROCESSED


class _Results:
    """Files are written at the end, since only then is it known what all the inputs include."""

    def __init__(self, options: argparse.Namespace, destinations: list[str]) -> None:
        if options.depfile is not None and STANDARD_OUTPUT in destinations:
            raise bad_option("--depfile needs an output file to name", "add -o")
        if options.depfile is not None and os.path.realpath(options.depfile) in map(os.path.realpath, destinations):
            raise bad_option(f"the depfile '{options.depfile}' would overwrite an output")
        self._options = options
        self._codes: dict[str, str | bytes] = {}
        self._inputs: dict[str, list[str]] = {}

    def add(self, name: str, output: Output, destination: str, files: list[str], sources: SourceMap) -> None:
        if destination == STANDARD_OUTPUT:
            write_output(destination, output.code, make_folder=False)
        else:
            self._codes[destination] = output.code
            self._inputs[destination] = files_read([*files, self._options.header], sources)
        if output.statistics is not None:
            _print_statistics(name, output.statistics, is_beside_code=destination == STANDARD_OUTPUT)

    def write(self, console: Console) -> None:
        options = self._options
        depfiles = [] if options.depfile is None else [options.depfile]
        included = [path for inputs in self._inputs.values() for path in inputs]
        protect_inputs([*self._codes, *depfiles], [*options.files, *included])
        rules = []
        for destination, code in self._codes.items():
            rule = make_rule(destination, self._inputs[destination]) if depfiles else ""
            try:
                write_output(destination, code, make_folder=destination != options.output)
                rules.append(rule)
            except CompileError as error:
                console.fail(error)
        if depfiles and rules:
            write_output(options.depfile, "".join(rules), make_folder=False)


def _print_statistics(file: str, counts: dict[str, int], *, is_beside_code: bool) -> None:
    from shadeloom.diagnostics.render import printable

    lines = [f"{printable(file)}: {counts['total']} instructions"]
    lines += [f"  {kind:<16}{count:>8}" for kind, count in counts.items() if kind != "total"]
    if is_beside_code:
        print("\n".join(lines), file=sys.stderr)
    else:
        write_output(STANDARD_OUTPUT, "\n".join(lines) + "\n", make_folder=False)
