"""Writing a file whole or not at all, so that no build takes half of one for up to date."""

import os
import stat

from shadeloom.diagnostics.errors import CompileError
from shadeloom.diagnostics.report import error_without_source


def write_file(path: str, content: str | bytes, *, make_folder: bool = False) -> None:
    """Text is written as UTF-8, with line feeds on every system. A failure is a CompileError."""
    try:
        if make_folder:
            os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        _replace(path, encoded(content))
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise unwritable(path, problem) from problem


def encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content


def unwritable(name: str, problem: OSError) -> CompileError:
    return CompileError([error_without_source("unwritable-file", name, f"cannot write '{name}': {problem.strerror}")])


def _replace(path: str, data: bytes) -> None:
    mode = os.stat(path).st_mode if os.path.exists(path) else None
    if mode is not None and not stat.S_ISREG(mode):
        # A device or a pipe must be written to, and not replaced.
        with open(path, "wb") as stream:
            stream.write(data)
        return
    path = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(path), f".shadeloom-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as stream:
            stream.write(data)
        if mode is not None:
            os.chmod(temporary, stat.S_IMODE(mode))
        os.replace(temporary, path)
    except BaseException:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise
