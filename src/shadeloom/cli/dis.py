"""`shadeloom dis`."""

import argparse
from typing import Final

from shadeloom.api.archives import open_archive
from shadeloom.api.formats import TARGETS, Target, language_of_binary
from shadeloom.api.shader import disassemble_source
from shadeloom.cli.arguments import add_diagnostic_arguments, add_files, source_of
from shadeloom.cli.console import Console
from shadeloom.cli.writing import choose_destinations, write_output
from shadeloom.diagnostics import Error
from shadeloom.diagnostics.opening import NamedSource, open_source

SUMMARY: Final = "print binary shaders, effects and containers as text, just as they are"
USAGE: Final = "[-o OUT] [options] FILE..."
EXAMPLES: Final = ("pbr.spv",)

_PLAIN_TEXT: Final = Target("text", ".txt")
_LISTINGS: Final = {"spirv": TARGETS["spvasm"], "d3d9": TARGETS["d3dasm"]}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="a file or a folder (default: standard output)")
    parser.add_argument("--raw-id", action="store_true", help="print SPIR-V's ids as numbers, without friendly names")
    add_diagnostic_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    # In a folder, the extension follows the kind of file, which shows only when that is read.
    destinations = {
        listing.name: choose_destinations(options.files, options.output, listing)
        for listing in (*_LISTINGS.values(), _PLAIN_TEXT)
    }
    for index, file in enumerate(options.files):
        try:
            name, data = open_source(source_of(file))
            assert isinstance(data, bytes)
            listing = _LISTINGS.get(language_of_binary(data) or "", _PLAIN_TEXT)
            destination = destinations[listing.name][index]
            text = _disassemble(name, data, options, console)
            write_output(destination, text, make_folder=destination != options.output)
        except Error as error:
            console.fail(error)


def _disassemble(name: str, data: bytes, options: argparse.Namespace, console: Console) -> str:
    archive = open_archive(name, data)
    if archive is None:
        return disassemble_source(NamedSource(name, data), friendly_names=not options.raw_id)
    console.show(archive.warnings)
    for error in archive.errors:
        console.fail(error)
    return archive.disassemble()
