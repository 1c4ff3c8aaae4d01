"""Looks over the variants of a group before any is compiled.

Preprocessing a variant costs little, and tells which files it reads and whether another variant has the same tokens.
The hash of those tokens and of the options is its *key*.

The keys are cached too, with every path that was looked at. While those paths give the same answers, a new file that
shadows an include among them, nothing is even preprocessed.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import shadeloom
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import ReadOptions
from shadeloom.diagnostics import NO_POS, Error, Report, SourceMap
from shadeloom.diagnostics.disk import Disk
from shadeloom.diagnostics.opening import NamedSource, TypedPath, open_source
from shadeloom.project.cache import Cache
from shadeloom.project.config import Group
from shadeloom.project.digests import compiler_stamp, digest
from shadeloom.project.jobs import Batch, CarriedDisk, read_options
from shadeloom.project.variants import Variant
from shadeloom.project.views import Outlines, view_of

if TYPE_CHECKING:
    from shadeloom.api.variant_bindings import BindingTable


class Survey:
    """Raises CompileError if a source cannot be read.

    If the variants must be looked at, `on_change` is first told a guess of `effort`.

    Attributes:
        keys: One for each variant.
        effort: Roughly how much work one variant is, in characters to compile.
        texts: A hash of all the text that was read.
    """

    def __init__(self, group: Group, disk: Disk, cache: Cache, on_change: Callable[[int], None]) -> None:
        self._group = group
        self._disk = disk
        self._sources = [NamedSource(*open_source(TypedPath(path))) for path in group.paths]
        self._seed = digest(compiler_stamp(), group.recipe.describe(), *group.paths)
        self._content = digest(*[source.content for source in self._sources])
        self._size = 0
        key = digest(self._seed, self._content, repr(group.variants))
        record = self._recall(cache.get(key))
        if record is None:
            on_change(sum(len(source.content) for source in self._sources) * (len(group.recipe.targets) + 1))
            keys, _ = self._findings
            record = {"paths": self._answers(), "keys": keys, "size": self._size}
            cache.put(key, json.dumps(record).encode())
        self.keys: list[str] = record["keys"]
        self.effort: int = record["size"] * (len(group.recipe.targets) + 1)
        self.texts = digest(self._content, json.dumps(record["paths"]))

    def batch(self, variants: list[Variant]) -> Batch:
        _, table = self._findings
        return Batch(self._group.recipe, self._sources, CarriedDisk(self._disk), table, variants, shadeloom.__version__)

    def _answers(self) -> dict[str, list[str | None]]:
        """For each path: the first path to the same file, if there is one, and a hash of its text, if read."""
        firsts: dict[object, str | None] = {None: None}
        texts = self._disk.texts
        return {
            path: [firsts.setdefault(identity, path), digest(texts[path]) if path in texts else None]
            for path, identity in self._disk.probed.items()
        }

    def _recall(self, data: bytes | None) -> dict[str, Any] | None:
        if data is None:
            return None
        record: dict[str, Any] = json.loads(data)
        for path, (_, text) in record["paths"].items():
            if self._disk.identify(path) is not None and text is not None:
                with suppress(OSError, Error):
                    self._disk.read(path, Report(SourceMap()), NO_POS)
        if self._answers() == record["paths"]:
            return record
        self._disk.probed.clear()
        self._disk.texts.clear()
        return None

    @cached_property
    def _findings(self) -> tuple[list[str], BindingTable | None]:
        """The keys, and the table of bindings."""
        recipe = self._group.recipe
        outlines = Outlines(recipe, is_wanted=any(len(each) > 1 for each in self._group.variants.defines.values()))
        keys = []
        defines, tokens = None, ""
        with COMPILE_SETTINGS:
            for variant in self._group.variants:
                if repr(variant.defines) != defines:
                    defines = repr(variant.defines)
                    tokens = self._look_at(read_options(recipe, variant), outlines)
                keys.append(digest(tokens, repr(variant.constants)))
            table = outlines.binding_table()
        shared = digest(self._seed, repr(table))
        return [digest(shared, key) for key in keys], table

    def _look_at(self, reading: ReadOptions, outlines: Outlines) -> str:
        """A hash of all that one variant's code depends on, besides the options."""
        recipe = self._group.recipe
        views = [view_of(source, recipe.language, reading, self._disk) for source in self._sources]
        outlines.add(views, reading)
        self._size = max(self._size, sum(len(view.text) for view in views))
        parts = [view.text for view in views]
        if recipe.writing.debug or not all(view.is_whole for view in views):
            parts += [
                self._content,
                repr(reading.defines),
                *[f"{path} {digest(text)}" for path, text in self._disk.texts.items()],
            ]
        return digest(*parts)
