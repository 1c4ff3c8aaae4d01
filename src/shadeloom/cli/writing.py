"""Where output goes."""

import os
import sys
from typing import Final

from shadeloom.api.formats import Target
from shadeloom.api.options import bad_option
from shadeloom.diagnostics.saving import encoded, unwritable, write_file

STANDARD_OUTPUT: Final = "-"


def choose_destinations(files: list[str], output: str | None, target: Target) -> list[str]:
    """One destination for each file. None may be an input, or the destination of another."""
    destinations = [_destination(file, output, target, len(files) > 1) for file in files]
    if target.is_binary and STANDARD_OUTPUT in destinations:
        if len(files) > 1:
            raise bad_option("standard output can take only one binary file", "name a folder with -o")
        if sys.stdout.isatty():
            raise bad_option("binary output would garble the terminal", "name a file with -o")
    inputs = {os.path.realpath(file) for file in files if os.path.isfile(file)}
    taken: set[str] = set()
    for destination in destinations:
        if destination in taken:
            raise bad_option(f"two inputs would both be written to '{destination}'")
        if destination != STANDARD_OUTPUT:
            if os.path.realpath(destination) in inputs:
                raise bad_option(f"the output '{destination}' would overwrite an input")
            taken.add(destination)
    return destinations


def protect_inputs(destination: str, inputs: list[str]) -> None:
    if destination != STANDARD_OUTPUT and os.path.isfile(destination):
        if os.path.realpath(destination) in map(os.path.realpath, inputs):
            raise bad_option(f"the output '{destination}' would overwrite an input")


def _destination(file: str, output: str | None, target: Target, is_one_of_many: bool) -> str:
    name = ("stdin" if file == "-" else os.path.basename(file)) + target.extensions[0]
    if output is None:
        return name if target.is_binary and file != "-" else STANDARD_OUTPUT
    if output == STANDARD_OUTPUT:
        return output
    is_new_folder = is_one_of_many and not os.path.splitext(output)[1] and not os.path.exists(output)
    if output.endswith(("/", os.sep)) or os.path.isdir(output) or is_new_folder:
        return os.path.join(output, name)
    if is_one_of_many:
        raise bad_option("with several inputs, -o must name a folder", f"to make one, write '-o {output}/'")
    return output


def write_output(path: str, code: str | bytes, *, make_folder: bool) -> None:
    """Write to a file or to standard output. A failure is a CompileError."""
    if path != STANDARD_OUTPUT:
        write_file(path, code, make_folder=make_folder)
        return
    try:
        sys.stdout.flush()
        with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
            stream.write(encoded(code))
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise unwritable("<stdout>", problem) from problem
