"""`shadeloom.build`, and what lasts from one build to the next while watching."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from shadeloom.api.options import FilePath, bad_option
from shadeloom.diagnostics import Diagnostic
from shadeloom.project.builder import Builder, Progress
from shadeloom.project.cache import Cache, default_folder
from shadeloom.project.config import read_project
from shadeloom.project.document import Document
from shadeloom.project.outputs import OutputFolder
from shadeloom.project.workers import Workers

Config = FilePath | Mapping[str, Any] | None


@dataclass(frozen=True)
class Build:
    """What `build` did.

    Attributes:
        manifest: The path of manifest.json. The files that it names are beside it.
        variants: How many variants there are, over all shaders and programs.
        compiled: How many were compiled. The others came from the cache, or are equal to another.
        written: How many files of code or reflection were written. The others were there already.
        warnings: Each warning once, however many variants have it.
    """

    manifest: str
    variants: int
    compiled: int
    written: int
    warnings: list[Diagnostic]

    @property
    def outputs(self) -> list[dict[str, Any]]:
        """The manifest's entries: one for each source, variant, target and stage."""
        with open(self.manifest, encoding="utf-8") as stream:
            return list(json.load(stream)["outputs"])


def build(
    config: Config = None,
    *,
    out: FilePath | None = None,
    jobs: int | None = None,
    cache: bool = True,
    cache_dir: FilePath | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Build:
    """Build all the shaders of a project.

    Args:
        config: A shadeloom.toml or pyproject.toml, a folder that has one, or the same settings as a mapping. By
            default it is the current folder.
        out: The output folder, in place of that of the settings.
        jobs: The number of worker processes. By default there is one for each core, if the work is worth it.
        cache: Whether to use the cache.
        cache_dir: Where the cache is, in place of that of the settings or the user's.
        scheduler: The address of a Dask scheduler, whose workers then do the jobs.
        progress: Called with the number of variants that are done, and the number of all.

    Raises:
        CompileError: The settings or a source are wrong, or a file cannot be written. It has the errors of all
            sources, and all that could be built has been.
        UnsupportedError: Nothing is wrong, but a target cannot express some variant.
    """
    with closing(Session(config, out, jobs, cache, cache_dir, scheduler)) as session:
        return session.build(progress)


class Session:
    """`inputs` has the paths that the latest build looked at, whether it succeeded or not."""

    def __init__(
        self,
        config: Config,
        out: FilePath | None,
        jobs: int | None,
        cache: bool,
        cache_dir: FilePath | None,
        scheduler: str | None,
    ) -> None:
        if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
            raise bad_option(f"the number of jobs must be 1 or more, not {jobs!r}")
        self.inputs: set[str] = set()
        self._config = config
        self._out = None if out is None else os.fsdecode(out)
        self._has_cache = cache
        self._cache_dir = None if cache_dir is None else os.fsdecode(cache_dir)
        self._workers = Workers(jobs, scheduler)

    def build(self, progress: Progress | None) -> Build:
        document = Document(self._config)
        project = read_project(document, self._out)
        cache_dir = (self._cache_dir or project.cache_dir or default_folder()) if self._has_cache else None
        cache = Cache(cache_dir, project.cache_bytes)
        builder = Builder(project, cache, self._workers, progress)
        self.inputs = builder.inputs
        try:
            with OutputFolder(project.out) as folder:
                warnings = builder.build(folder)
        finally:
            cache.trim()
        return Build(folder.manifest, builder.total, builder.compiled, folder.written, warnings + cache.warnings)

    def settings(self) -> tuple[str, list[str]]:
        """All that the settings now stand for, as text, and the files that they name. Raises if they are wrong."""
        document = Document(self._config)
        project = read_project(document, self._out)
        paths = [path for group in project.groups for path in group.paths]
        headers = [group.recipe.reading.header[0] for group in project.groups if group.recipe.reading.header]
        return repr((document.table, paths)), [*filter(None, [document.path]), *paths, *headers]

    def close(self) -> None:
        self._workers.close()
