"""`shadeloom unpack`."""

import argparse
import os
from typing import Final

from shadeloom.api.archives import open_archive
from shadeloom.api.formats import find_target
from shadeloom.api.options import ReadOptions, bad_option
from shadeloom.api.unpacking import Unpacked
from shadeloom.cli.arguments import add_diagnostic_arguments, add_write_arguments, settings, source_of, write_options
from shadeloom.cli.console import Console
from shadeloom.diagnostics import CompileError, Error
from shadeloom.diagnostics.cursor import BinaryFile
from shadeloom.diagnostics.files import as_name, as_path
from shadeloom.diagnostics.opening import open_source
from shadeloom.diagnostics.report import error_without_source
from shadeloom.diagnostics.saving import write_file

SUMMARY: Final = "extract the shaders and other parts of an effect, an XNB file or a GLSLC container"
USAGE: Final = "-o DIR [-t TARGET] [options] FILE..."
EXAMPLES: Final = ("legacy.glslc -t wgsl -o parts/",)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="an effect, an XNB file or a container, or - for standard input")
    add("-o", "--output", required=True, metavar="DIR", help="the folder; with several files, each gets one inside it")
    add("-t", "--target", help="translate each shader, as compile does (default: write the code as it is)")
    add("--env", default="auto", help="auto (default), opengl, or vulkan1.0 to vulkan1.4")
    add("--sampler-type", action="append", default=[], metavar="N=TYPE", help="for ps_1_x: 2d (default), cube or 3d")
    add_write_arguments(parser)
    add_diagnostic_arguments(parser)


def run(options: argparse.Namespace, console: Console) -> None:
    target = None if options.target is None else find_target(options.target)
    reading = ReadOptions(env=options.env, sampler_types=settings("--sampler-type", "N=TYPE", options.sampler_type))
    writing = write_options(options)
    if target is None and not writing.is_default:
        raise bad_option("options that change the code need a target", "name one with -t")
    inputs = {os.path.realpath(file) for file in options.files}
    for file, folder in zip(options.files, _folders(options.files, options.output), strict=True):
        try:
            name, data = open_source(source_of(file))
            assert isinstance(data, bytes)
            archive = open_archive(as_name(name), data)
            if archive is None:
                BinaryFile(name, data).cursor("the file").fail("this is no effect, XNB file or GLSLC container")
            unpacked = Unpacked(as_name(name))
            archive.unpack(unpacked, target, reading, writing)
            console.show(archive.warnings + unpacked.warnings)
            for error in archive.errors + unpacked.errors:
                console.fail(error)
            _write(unpacked, folder, inputs)
        except Error as error:
            console.fail(error)


def _folders(files: list[str], output: str) -> list[str]:
    if output in ("", "-"):
        raise bad_option("-o must name a folder")
    if len(files) == 1:
        return [output]
    names = ["stdin" if file == "-" else os.path.basename(file) for file in files]
    if len({name.casefold() for name in names}) < len(names):
        raise bad_option("two inputs have one name, so both would be unpacked to one folder")
    return [os.path.join(output, name) for name in names]


def _write(unpacked: Unpacked, folder: str, inputs: set[str]) -> None:
    """Nothing is written if anything would land where it must not."""
    paths = {os.path.join(folder, *as_path(name).split("/")): content for name, content in unpacked.files.items()}
    inside = os.path.join(os.path.realpath(folder), "")
    for path in paths:
        real = os.path.realpath(path)
        if real in inputs or not real.startswith(inside):
            reason = "it is an input" if real in inputs else "a link leads it out of the folder"
            raise CompileError([error_without_source("unwritable-file", path, f"cannot write '{path}': {reason}")])
    for path, content in paths.items():
        write_file(path, content, make_folder=True)
