"""Jobs in worker processes on this machine.

They are plain children that read batches from a pipe. `multiprocessing` would import the caller's script again in
each, or fork a process that may have threads, and its workers outlive a parent that is killed.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Final

from shadeloom.project.jobs import Batch, Pending, lost_worker, run_batch
from shadeloom.project.results import Result

_START_WORKER: Final = "import sys; sys.path[:] = sys.argv[1:]; from shadeloom.project.processes import serve; serve()"
_ATTEMPTS: Final = 3


class Processes:
    """A thread for each child feeds it and waits. A child that dies is replaced, and its batch is tried again."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._threads = ThreadPoolExecutor(count)
        self._children: dict[int, subprocess.Popen[bytes]] = {}
        self._is_closed = False

    def submit(self, batch: Batch) -> Pending:
        return self._threads.submit(self._run, batch).result

    def close(self) -> None:
        self._is_closed = True
        for child in list(self._children.values()):
            child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            _end(child)

    def _run(self, batch: Batch) -> list[Result]:
        thread = threading.get_ident()
        for _ in range(_ATTEMPTS):
            if self._is_closed:
                break
            try:
                child = self._children[thread] = self._children.get(thread) or _start_child()
            except OSError as problem:
                raise lost_worker(batch, f"no worker can be started: {problem.strerror}") from problem
            assert child.stdin is not None and child.stdout is not None
            try:
                pickle.dump(batch, child.stdin)
                child.stdin.flush()
                answer: list[Result] | Exception = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                _end(self._children.pop(thread))
                continue
            if isinstance(answer, Exception):
                raise answer
            return answer
        raise lost_worker(batch, f"its worker died {_ATTEMPTS} times, perhaps for lack of memory")


def _start_child() -> subprocess.Popen[bytes]:
    """In a session of its own, it does not get the terminal's Ctrl-C. It ends when its pipe does."""
    command = [sys.executable, "-c", _START_WORKER, *map(os.path.abspath, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    with suppress(OSError), child:  # Leaving this closes the pipes, and waits.
        pass


def serve() -> None:
    """A worker's whole life."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            batch = pickle.load(sys.stdin.buffer)
            try:
                answer: list[Result] | Exception = run_batch(batch)
            except Exception as bug:
                answer = bug
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    os._exit(0)  # The parent has gone, so there is nobody to flush for.
