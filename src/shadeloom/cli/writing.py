"""Where output goes, and where it must not."""

import os
import stat
import sys
from collections.abc import Iterable
from typing import Final

from shadeloom.api.formats import Target
from shadeloom.api.options import bad_option
from shadeloom.diagnostics import SourceMap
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
    taken: set[str] = set()
    for destination in destinations:
        if destination in taken and destination != STANDARD_OUTPUT:
            raise bad_option(f"two inputs would both be written to '{destination}'")
        taken.add(destination)
    protect_inputs(destinations, files)
    return destinations


def files_read(files: Iterable[str | None], sources: SourceMap) -> list[str]:
    """Those of `files` that are real, and all that they included."""
    included = [os.path.normpath(path) for path in sources.disk.texts] if sources.disk else []
    return list(dict.fromkeys(path for path in (*files, *included) if path and path != "-"))


def protect_inputs(destinations: Iterable[str], inputs: Iterable[str]) -> None:
    """Refuse to write to any of the inputs, by whichever path. Standard input may be a file too."""
    existing = {_identity(path): path for path in destinations if path != STANDARD_OUTPUT}
    existing.pop(None, None)
    for path in inputs if existing else ():
        if (destination := existing.get(_identity(0 if path == "-" else path))) is not None:
            raise bad_option(f"the output '{destination}' would overwrite an input")


def _identity(file: str | int) -> tuple[int, int] | None:
    """None for what is no ordinary file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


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
