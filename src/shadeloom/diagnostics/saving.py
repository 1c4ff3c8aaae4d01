"""Writing a file whole or not at all, so that no build takes half of one for up to date."""

import os
import stat
from collections.abc import Callable, Iterable
from typing import Final

from shadeloom.diagnostics.errors import CompileError
from shadeloom.diagnostics.report import error_without_source

# The pattern of a file that is being written. Only a kill leaves one behind.
TEMPORARY_NAME: Final = r"\.shadeloom-[0-9a-f]{16}\.tmp"


def write_file(path: str, content: str | bytes, *, make_folder: bool = False) -> None:
    """Text is written as UTF-8, with line feeds on every system. A failure is a CompileError."""
    _write(path, [encoded(content)], make_folder)


def write_if_changed(path: str, content: Callable[[], Iterable[bytes]]) -> None:
    """For a large file that build tools watch. `content` gives it piece by piece, and may be called twice."""
    try:
        with open(path, "rb") as stream:
            if all(stream.read(len(piece)) == piece for piece in content()) and not stream.read(1):
                return
    except OSError:
        pass
    _write(path, content(), make_folder=True)


def encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content


def unwritable(name: str, problem: OSError) -> CompileError:
    return CompileError([error_without_source("unwritable-file", name, f"cannot write '{name}': {problem.strerror}")])


def _write(path: str, pieces: Iterable[bytes], make_folder: bool) -> None:
    try:
        if make_folder:
            os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        _replace(path, pieces)
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise unwritable(path, problem) from problem


def _replace(path: str, pieces: Iterable[bytes]) -> None:
    is_taken = os.path.lexists(path)
    mode = os.stat(path).st_mode if is_taken and os.path.exists(path) else None
    if mode is not None and not stat.S_ISREG(mode):
        # A device or a pipe must be written to, and not replaced.
        with open(path, "wb") as stream:
            stream.writelines(pieces)
        return
    if is_taken:  # A link stays a link.
        path = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(path), f".shadeloom-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as stream:
            stream.writelines(pieces)
        if mode is not None:
            os.chmod(temporary, stat.S_IMODE(mode))
        os.replace(temporary, path)
    except BaseException:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise
