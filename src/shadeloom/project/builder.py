"""One run over a project: each variant comes from an equal one, from the cache, or from a worker.

Variants are settled in order, whichever worker finishes first, so the manifest is always the same. Only a few batches
are under way at once, and of a settled variant only the hashes of its files are kept.
"""

from __future__ import annotations

import os
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Final

from shadeloom.api.formats import find_target
from shadeloom.diagnostics import CompileError, Diagnostic, Error, UnsupportedError
from shadeloom.diagnostics.disk import Disk
from shadeloom.diagnostics.report import error_without_source
from shadeloom.project import results
from shadeloom.project.cache import Cache
from shadeloom.project.config import Group, Project
from shadeloom.project.messages import Messages
from shadeloom.project.outputs import OutputFolder
from shadeloom.project.results import Result
from shadeloom.project.survey import Survey
from shadeloom.project.variants import Variant
from shadeloom.project.workers import Workers

# The variants that are done, and all of them.
Progress = Callable[[int, int], object]

_BATCH_EFFORT: Final = 200_000
_MOST_IN_BATCH: Final = 32
_BATCHES_PER_WORKER: Final = 3


@dataclass
class _Settled:
    """A result whose files are in the output folder. `outputs` has their entries for the manifest."""

    outputs: list[dict[str, Any]]
    result: Result


@dataclass
class _Run:
    """Variants of a group that follow each other, each with its key. `fresh` has those that go to a worker."""

    group: Group
    survey: Survey
    repeats: Counter[str]
    known: dict[str, _Settled]
    variants: list[tuple[Variant, str]] = field(default_factory=list)
    fresh: dict[str, Variant] = field(default_factory=dict)
    wait: Callable[[], list[Result]] = list


class Builder:
    """`inputs` gains every path that the build depends on, as it goes."""

    def __init__(self, project: Project, cache: Cache, workers: Workers, progress: Progress | None) -> None:
        self.inputs: set[str] = set()
        self.compiled = 0
        self.done = 0
        self.total = sum(sum(1 for _ in group.variants) for group in project.groups)
        self._project = project
        self._cache = cache
        self._workers = workers
        self._progress = progress
        self._runs: deque[_Run] = deque()
        self._errors = Messages()
        self._warnings = Messages()
        self._is_wrong = False

    def build(self, folder: OutputFolder) -> list[Diagnostic]:
        """Returns the warnings. With errors, it raises after it has done all that can be done."""
        self._folder = folder
        for group in self._project.groups:
            self._start_group(group)
        while self._runs:
            self._settle(self._runs.popleft())
        folder.write_manifest()
        errors, warnings = self._errors.finish(), self._warnings.finish()
        if errors:
            raise (CompileError if self._is_wrong else UnsupportedError)(errors, warnings)
        if self._project.c_header is not None:
            from shadeloom.project.c_header import write_header

            self._protect_inputs(self._project.c_header)
            write_header(self._project.c_header, folder)
        folder.sweep()
        return warnings

    def _protect_inputs(self, path: str) -> None:
        """Shaders include `.h` files too."""
        if os.path.isfile(path) and os.path.realpath(path) in map(os.path.realpath, self.inputs):
            raise CompileError(
                [error_without_source("unwritable-file", path, f"cannot write '{path}': it is an input")]
            )

    def _start_group(self, group: Group) -> None:
        def warm_up(effort: int) -> None:
            self._workers.warm_up(group.recipe, effort * (group.variants.combinations - 1))

        disk = Disk(group.recipe.reading.include_roots)
        try:
            survey = Survey(group, disk, self._cache, warm_up)
        except Error as error:
            failed = _Settled([], Result())
            failed.result.fail(error)
            for variant in group.variants:
                self._record(group, variant, failed)
            return
        finally:
            self.inputs.update(group.paths, disk.probed)
        repeats = Counter(survey.keys)
        missing = {key for key in repeats if not self._cache.has(key)}
        self._workers.expect(len(missing), len(missing) * survey.effort)
        largest = min(_BATCH_EFFORT // max(survey.effort, 1), _MOST_IN_BATCH)
        run = _Run(group, survey, repeats, {})
        for variant, key in zip(group.variants, survey.keys, strict=True):
            run.variants.append((variant, key))
            if key in missing:
                missing.remove(key)
                run.fresh[key] = variant
            size = min(largest, len(missing) // (4 * self._workers.count))  # ever smaller, so that all end together
            if len(run.fresh) >= max(size, 1) or len(run.variants) >= 16 * _MOST_IN_BATCH:
                self._start(run)
                run = _Run(group, survey, repeats, run.known)
        self._start(run)

    def _start(self, run: _Run) -> None:
        if run.fresh:
            run.wait = self._workers.submit(run.survey.batch(list(run.fresh.values())))
        self._runs.append(run)
        while len(self._runs) > _BATCHES_PER_WORKER * self._workers.count:
            self._settle(self._runs.popleft())

    def _settle(self, run: _Run) -> None:
        arrived = dict(zip(run.fresh, run.wait(), strict=True))
        for variant, key in run.variants:
            if key not in run.known:
                run.known[key] = self._store(run.group, self._result(run.survey, variant, key, arrived.get(key)))
            self._record(run.group, variant, run.known[key])
            run.repeats[key] -= 1
            if not run.repeats[key]:
                del run.known[key]

    def _result(self, survey: Survey, variant: Variant, key: str, arrived: Result | None) -> Result:
        """An entry may have been trimmed or damaged since it was seen. Or its warnings quote text that has changed."""
        if arrived is None:
            data = self._cache.get(key)
            cached = None if data is None else results.decode(data, survey.texts)
            if cached is not None:
                return cached
            (arrived,) = self._workers.submit(survey.batch([variant]))()
        self.compiled += 1
        if not arrived.errors:
            self._cache.put(key, results.encode(arrived, survey.texts))
        return arrived

    def _store(self, group: Group, result: Result) -> _Settled:
        outputs = []
        for product in result.products:
            stem = os.path.basename(group.name)
            stem = stem if group.recipe.linking is None else f"{stem}.{product.facts['stage']}"
            file = self._folder.store(stem, _extension(product.target), product.code)
            reflection = self._folder.store(stem, ".json", product.reflection)
            outputs.append({"target": product.target, **product.facts, "file": file, "reflection": reflection})
        result.products = []
        return _Settled(outputs, result)

    def _record(self, group: Group, variant: Variant, settled: _Settled) -> None:
        origin: dict[str, Any] = {"source": group.name, "variant": variant.defines, "constants": variant.constants}
        if group.recipe.linking is not None:
            origin["files"] = group.sources
        for output in settled.outputs:
            self._folder.add("outputs", origin | output)
        result = settled.result
        if result.errors:
            made = {output["target"] for output in settled.outputs}
            self._folder.add("failures", origin | {"targets": [t for t in group.recipe.targets if t not in made]})
        self._errors.add(result.errors, variant)
        self._warnings.add(result.warnings, variant)
        self._is_wrong = self._is_wrong or result.is_wrong
        self.done += 1
        if self._progress is not None:
            self._progress(self.done, self.total)


@cache
def _extension(target: str) -> str:
    return find_target(target).extensions[0]
