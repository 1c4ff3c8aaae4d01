"""Chooses where jobs run: in this process, in worker processes, or on a Dask cluster."""

from __future__ import annotations

import os
from typing import Final, Protocol

from shadeloom.project.config import Recipe
from shadeloom.project.jobs import Batch, Pending, run_batch, trivial_batch

# In the units of `Survey.effort`: about what starting the workers costs.
_WORTH_PROCESSES: Final = 600_000


class _Pool(Protocol):
    count: int

    def submit(self, batch: Batch) -> Pending: ...

    def close(self) -> None: ...


class Workers:
    """Without `jobs`, processes start once the work that has come is worth it. A cluster is joined at once."""

    def __init__(self, jobs: int | None, scheduler: str | None) -> None:
        self._jobs = jobs
        self._variants = 0
        self._effort = 0
        self._pool: _Pool | None = None
        if scheduler is not None:
            from shadeloom.project.cluster import Cluster

            self._pool = Cluster(scheduler)

    @property
    def count(self) -> int:
        return 1 if self._pool is None else self._pool.count

    def expect(self, variants: int, effort: int) -> None:
        self._variants += variants
        self._effort += effort
        if self._variants > 1:
            self._start(self._effort)

    def warm_up(self, recipe: Recipe, effort: int) -> None:
        """Before a long survey: let processes start, and import what the recipe needs, while it runs."""
        if effort > _WORTH_PROCESSES and self._start(effort):
            for _ in range(self.count):
                self.submit(trivial_batch(recipe))

    def _start(self, effort: int) -> bool:
        wanted = self._jobs or (_core_count() if effort > _WORTH_PROCESSES else 1)
        if self._pool is not None or wanted == 1:
            return False
        from shadeloom.project.processes import Processes

        self._pool = Processes(wanted)
        return True

    def submit(self, batch: Batch) -> Pending:
        return (lambda: run_batch(batch)) if self._pool is None else self._pool.submit(batch)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
