"""Reads the sources of a program, and finds the stage of each.

A file that is a whole stage is read as `load` reads it. The files of a stage that has several are read as libraries.
Where a source does not show its stage, the others may: it is the one that is missing, or serves those that need it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Final

from shadeloom.api.inputs import Input
from shadeloom.api.options import ReadOptions, bad_option
from shadeloom.api.shader import Shader, load_input
from shadeloom.diagnostics import CompileError, Diagnostic, Error, SourceMap, UnsupportedError
from shadeloom.diagnostics.disk import Disk
from shadeloom.diagnostics.opening import NamedSource, Source, StandardInput
from shadeloom.ir.clone import clone
from shadeloom.ir.module import Module, Stage
from shadeloom.passes.link.adopt import adopted
from shadeloom.passes.link.stages import stage_of
from shadeloom.passes.select_entry import keep_entry_point

# A source, and its stage if the caller named that.
Part = tuple[Source | StandardInput | Shader, str | None]

_NO_STAGE: Final = "cannot tell which stage"


class Sources:
    """Modules for one stage each, whose positions are all in `map`. `warnings` are those of reading, by stage."""

    def __init__(self, disk: Disk) -> None:
        self.map = SourceMap(disk)
        self.modules: list[Module] = []
        self.warnings: dict[Stage, list[Diagnostic]] = {}


def read_sources(parts: Sequence[Part], language: str | None, options: ReadOptions) -> Sources:
    """Raises once, with the errors of all the sources."""
    reader = _Reader(language, options)
    stages = Counter(stage for _, stage in parts)
    for number, (source, stage) in enumerate(parts, 1):
        if isinstance(source, str) and "\n" in source:  # One line may be a file's name, which gets a hint.
            source = NamedSource(f"<{stage}>" if stage and stages[stage] == 1 else f"<source {number}>", source)
        reader.add(source, stage or options.stage)
    if not reader.errors:
        reader.place_the_rest()
    if reader.errors:
        raise joined(reader.errors, [warning for shader, _ in reader.shaders for warning in shader.warnings])
    sources = Sources(reader.disk)
    found = Counter(stage for _, own in reader.shaders for stage in own)
    for shader, own in reader.shaders:
        module = shader._library() if any(found[stage] > 1 for stage in own) else shader._module
        shift = sources.map.adopt(shader._sources)
        sources.modules += [adopted(each, shift) for each in _split(module) if stage_of(each) in own]
        sources.warnings.setdefault(own[0], []).extend(shader.warnings)
    return sources


def joined(errors: Sequence[Error], warnings: Sequence[Diagnostic] = ()) -> Error:
    """One error for several. What is wrong counts for more than what is unsupported."""
    kind = UnsupportedError if all(isinstance(error, UnsupportedError) for error in errors) else CompileError
    diagnostics = dict.fromkeys(each for error in errors for each in error.diagnostics)
    everything = [*warnings, *[each for error in errors for each in error.warnings]]
    return kind(list(diagnostics), list(dict.fromkeys(everything)))


def _split(module: Module) -> list[Module]:
    """One for each entry point."""
    if len(module.entry_points) <= 1:
        return [module]
    copies = [clone(module) for _ in module.entry_points]
    for index, copy in enumerate(copies):
        keep_entry_point(copy, copy.entry_points[index])
    return copies


class _Reader:
    def __init__(self, language: str | None, options: ReadOptions) -> None:
        self.language = language
        self.options = options
        self.disk = options.open_disk()
        self.shaders: list[tuple[Shader, list[Stage]]] = []
        self.errors: list[Error] = []
        self._stageless: list[tuple[Input, Error]] = []

    def add(self, source: Source | StandardInput | Shader, stage: str | None) -> None:
        if isinstance(source, Shader):
            self._keep(source, stage)
            return
        options = self.options.replace(stage=stage)
        try:
            opened = self._open(source)
            try:
                self._keep(load_input(opened, options), stage)
            except CompileError as error:
                if opened.language != "glsl":
                    raise
                if any(each.message.startswith(_NO_STAGE) for each in error.diagnostics):
                    self._stageless.append((opened, error))
                else:
                    self._keep(load_input(self._reopen(opened), options.replace(library=True)), stage)
        except (CompileError, UnsupportedError) as error:
            self.errors.append(error)

    def place_the_rest(self) -> None:
        stageless, self._stageless = self._stageless, []
        mains = [(opened, error) for opened, error in stageless if _has_main(opened)]
        present = {stage for shader, stages in self.shaders if shader._module.entry_points for stage in stages}
        missing = [stage for stage in (Stage.VERT, Stage.FRAG) if stage not in present]
        if mains and len(mains) != len(missing):
            self.errors += [error for _, error in mains]
            return
        for (opened, _), stage in zip(mains, missing, strict=False):
            self.add(NamedSource(opened.name, opened.content), stage)
        stages = [stage for _, own in self.shaders for stage in own]
        calling = [own[0] for shader, own in self.shaders if any(f.is_prototype for f in shader._module.functions)]
        for opened, error in stageless:
            if not stages:
                self.errors.append(error)
            elif not _has_main(opened):
                for stage in dict.fromkeys(calling or stages[-1:]):
                    self.add(NamedSource(opened.name, opened.content), stage)

    def _open(self, source: Source | StandardInput) -> Input:
        return Input(source, self.language, SourceMap(self.disk))

    def _reopen(self, opened: Input) -> Input:
        return self._open(NamedSource(opened.name, opened.content))

    def _keep(self, shader: Shader, stage: str | None) -> None:
        module = shader._module
        stages = [module.stage] if module.stage else [entry.stage for entry in module.entry_points]
        chosen = [each for each in stages if stage in (None, each)]
        if not chosen:
            raise bad_option(f"{shader!r} has no {stage + ' ' if stage else ''}entry point to link")
        self.shaders.append((shader, chosen))


def _has_main(opened: Input) -> bool:
    import re

    return re.search(r"\bvoid\s+main\s*\(", opened.report.sources.files[0].text) is not None
