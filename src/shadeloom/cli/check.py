"""`shadeloom check`."""

import argparse
from typing import Final

from shadeloom.api.options import WriteOptions
from shadeloom.api.shader import check_source
from shadeloom.cli.arguments import add_source_arguments, add_warning_arguments, read_options, source_of
from shadeloom.cli.console import Console
from shadeloom.diagnostics import CompileError, UnsupportedError

SUMMARY: Final = "report the errors and warnings in shaders, and write nothing"
USAGE: Final = "[options] FILE..."
EXAMPLES: Final = ("pbr.frag legacy.vert", "pbr.frag --env vulkan1.2 --format json")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_arguments(parser)
    add_warning_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    reading, writing = read_options(options), WriteOptions(warn_unset=options.warn_unset)
    for file in options.files:
        try:
            console.show(check_source(source_of(file), options.language, reading, writing))
        except (CompileError, UnsupportedError) as error:
            console.fail(error)
