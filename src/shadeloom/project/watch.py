"""Waits until a project needs another build.

An event only prompts a look: what counts is whether an input differs from how it was before the last build began. So
a save during a build is not lost, and nor is a change that the system did not report, such as one in a new folder.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Final

import watchfiles

from shadeloom.diagnostics import Error
from shadeloom.project.session import Session

_LOOK_EVERY_MS: Final = 1000
_SAVE_SECONDS: Final = 0.05  # An editor may empty a file first, and only then write it.
_CLOCK_TICK_NS: Final = 20_000_000

_Stamp = tuple[int, int, int] | None


def builds_due(session: Session) -> Iterator[None]:
    """Yields at once, and then whenever something has changed. The caller builds in between."""
    while True:
        started = time.time_ns() - _CLOCK_TICK_NS
        settings, named = _settings(session)
        before = {path: _stamp(path) for path in (*named, *session.inputs)}
        yield
        # An input that this build has only just found may have been saved since it was read.
        found = {path: _stamp(path) for path in session.inputs if path not in before}
        if any(stamp is not None and started < stamp[0] <= time.time_ns() for stamp in found.values()):
            continue
        stamps = before | found
        for _ in _wakings({os.path.dirname(os.path.abspath(path)) for path in stamps}):
            if _settings(session)[0] != settings or any(_stamp(path) != stamp for path, stamp in stamps.items()):
                break
        time.sleep(_SAVE_SECONDS)


def _wakings(folders: set[str]) -> Iterator[object]:
    """Where folders cannot be watched, time alone wakes it."""
    yield None
    if present := sorted(filter(os.path.isdir, folders)):
        with suppress(OSError, RuntimeError):
            yield from watchfiles.watch(
                *present, watch_filter=None, recursive=False, rust_timeout=_LOOK_EVERY_MS, yield_on_timeout=True
            )
    while True:
        time.sleep(_LOOK_EVERY_MS / 1000)
        yield None


def _settings(session: Session) -> tuple[str, list[str]]:
    try:
        return session.settings()
    except Error as error:
        return str(error), []


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size, status.st_ino
