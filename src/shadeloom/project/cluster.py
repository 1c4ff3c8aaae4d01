"""Jobs on a Dask cluster. Its scheduler gives the work of a lost worker to another."""

from __future__ import annotations

from concurrent.futures import CancelledError
from typing import Any, Final

from shadeloom.api.options import bad_option, unsupported_option
from shadeloom.diagnostics import CompileError
from shadeloom.diagnostics.report import error_without_source
from shadeloom.project.jobs import Batch, Pending, lost_worker, run_batch
from shadeloom.project.results import Result

_PATIENCE_SECONDS: Final = 10


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as problem:
            raise unsupported_option("a scheduler needs Dask", "install 'shadeloom[cluster]'") from problem
        self._address = address
        self._lost: tuple[type[BaseException], ...] = (distributed.KilledWorker, CancelledError, OSError, ImportError)
        try:
            self._client: Any = distributed.Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
        except ValueError as problem:
            raise bad_option(f"{address!r} is not the address of a scheduler", "write tcp://HOST:PORT") from problem
        except OSError as problem:
            raise self._trouble("nothing answers there") from problem
        self.count = max(sum(self._client.nthreads().values()), 1)

    def submit(self, batch: Batch) -> Pending:
        if self._client.status != "running":
            raise self._trouble("the connection was lost")
        future = self._client.submit(run_batch, batch, pure=False)
        return lambda: self._wait(future, batch)

    def close(self) -> None:
        self._client.close()

    def _wait(self, future: Any, batch: Batch) -> list[Result]:
        """Waiting is in vain once no worker is left, and none has come for a while."""
        had_workers = True
        while True:
            try:
                try:
                    results: list[Result] = future.result(_PATIENCE_SECONDS)
                    return results
                except TimeoutError:
                    has_workers = bool(self._client.nthreads())
            except self._lost as problem:
                raise lost_worker(batch, f"the cluster gave up: {problem}") from problem
            if not has_workers and not had_workers:
                raise self._trouble("it has no workers")
            had_workers = has_workers

    def _trouble(self, reason: str) -> CompileError:
        message = f"cannot use the scheduler at {self._address}: {reason}"
        return CompileError([error_without_source("cluster", "<scheduler>", message)])
