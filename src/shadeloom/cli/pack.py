"""`shadeloom pack`."""

import argparse
import os
from typing import Final

from shadeloom.api import pack_flags
from shadeloom.api.archives import is_container
from shadeloom.api.containers import Container
from shadeloom.api.formats import Target
from shadeloom.api.options import bad_option
from shadeloom.api.packing import pack_program
from shadeloom.cli.arguments import add_source_arguments, add_write_arguments, source_of, write_options
from shadeloom.cli.console import Console
from shadeloom.cli.linking import add_link_arguments, has_link_arguments, link_files
from shadeloom.cli.writing import choose_destinations, files_read, protect_inputs, write_output
from shadeloom.diagnostics.opening import open_source

SUMMARY: Final = "link a program into a GLSLC container, with SPIR-V for its code"
USAGE: Final = "[-o OUT] [options] FILE..."
EXAMPLES: Final = ("legacy.vert legacy.frag -o legacy.glslc",)

_CONTAINER: Final = Target("glslc", ".glslc", is_binary=True)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_source_arguments(parser)
    add("-o", "--output", metavar="OUT", help="a file or a folder (default: the first file's name and .glslc)")
    add("--flag", action="append", default=[], metavar="NAME[=VALUE]", help="set an option flag, as in optLevel=NONE")
    add_link_arguments(parser, optional=False)
    add_write_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    # Each input is checked against the output, though only the first can give it its name.
    destination, *_ = [choose_destinations([file], options.output, _CONTAINER)[0] for file in options.files]
    settings = [setting.partition("=") for setting in options.flag]
    chosen = pack_flags.checked_flags({name: value if equals else 1 for name, equals, value in settings})
    writing = write_options(options)
    container = _existing_container(options.files)
    if container is None:
        options.separable = bool(chosen.setdefault("glslSeparable", int(options.separable)))
        options.language = pack_flags.language_of(chosen) or options.language
        program = link_files(options)
        protect_inputs([destination], files_read([options.header], program._sources))
        container = pack_program(program, chosen, writing)
    elif chosen or has_link_arguments(options) or not writing.is_default:
        raise bad_option("a container is written back as it is, and takes no options")
    console.show(container.warnings)
    write_output(destination, bytes(container), make_folder=destination != options.output)


def _existing_container(files: list[str]) -> Container | None:
    """A pipe can be read only once, so it is left for the linker."""
    if len(files) > 1 or not os.path.isfile(files[0]):
        return None
    name, data = open_source(source_of(files[0]))
    return Container(name, data) if isinstance(data, bytes) and is_container(data) else None
