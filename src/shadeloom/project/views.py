"""What can be learnt of a variant without compiling it: its tokens, and the resources that it declares.

For GLSL, the declarations are read without the bodies of functions, and once for all variants that share them.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

from shadeloom.api.formats import LANGUAGES
from shadeloom.api.inputs import Input
from shadeloom.api.options import ReadOptions
from shadeloom.api.shader import Shader, load_input
from shadeloom.diagnostics import Error, SourceMap
from shadeloom.diagnostics.disk import Disk
from shadeloom.diagnostics.opening import NamedSource
from shadeloom.project.config import Recipe
from shadeloom.project.digests import digest
from shadeloom.project.jobs import link_options_of

if TYPE_CHECKING:
    from shadeloom.api.variant_bindings import BindingTable
    from shadeloom.glsl.directives import Preprocessed

# An array of resources whose length comes from the code that uses it.
_IMPLICIT_LENGTH: Final = r"uniform [^;{]*\[ \]|\} \w+ \[ \]"


@dataclass
class View:
    """One file of one variant. If `is_whole`, then `text` alone decides its code and which warnings it has."""

    text: str
    is_whole: bool
    opened: Input | None = None
    tokens: Preprocessed | None = None


def view_of(source: NamedSource, language: str | None, reading: ReadOptions, disk: Disk) -> View:
    """It leaves on the disk every file that compiling will read. Errors are left for the compile to report."""
    try:
        opened = Input(source, language, SourceMap(disk))
        if opened.language == "glsl":
            from shadeloom.api.glsl import read_tokens
            from shadeloom.glsl.outline import spelled

            if (tokens := read_tokens(opened, reading)) is not None:
                return View(f"{spelled(tokens)}\n{opened.report.finish()}", True, opened, tokens)
            load_input(opened.again(), reading)
        elif (preprocess := LANGUAGES[opened.language].preprocess) is not None:
            return View(f"{preprocess(opened, reading)}\n{opened.report.finish()}", True, opened)
    except Error:
        return View("", False)
    return View(str(opened.content), False, opened)


class Outlines:
    """The declarations of the variants that differ in them."""

    def __init__(self, recipe: Recipe, *, is_wanted: bool) -> None:
        self._recipe = recipe
        self._is_wanted = is_wanted
        self._seen: set[str] = set()
        self._variants: list[list[Shader]] = []

    def add(self, views: list[View], reading: ReadOptions) -> None:
        """The views' tokens are used up."""
        if not self._is_wanted or any(view.opened is None for view in views):
            return
        outlines = [_Outline(view, reading) for view in views]
        key = digest(*[outline.resources for outline in outlines])
        if key not in self._seen:
            with suppress(Error):
                self._variants.append([outline.load() for outline in outlines])
                self._seen.add(key)

    def binding_table(self) -> BindingTable | None:
        if len(self._variants) < 2:
            return None
        from shadeloom.api.variant_bindings import make_table

        recipe = self._recipe
        return make_table(self._variants, link_options_of(recipe), recipe.writing)


class _Outline:
    """`resources` is text that differs between two outlines whose resources do."""

    def __init__(self, view: View, reading: ReadOptions) -> None:
        assert view.opened is not None
        self._opened = view.opened
        self._reading = reading
        self._tokens = view.tokens
        self.resources = view.text
        if view.tokens is not None:
            from shadeloom.glsl.outline import drop_bodies, resource_declarations
            from shadeloom.glsl.stage_evidence import stages_shown

            self._stage = next(iter(stages_shown(view.tokens)), None)
            drop_bodies(view.tokens, reading.entry or "main")
            declarations = resource_declarations(view.tokens)
            if re.search(_IMPLICIT_LENGTH, declarations):
                self._tokens = None
            else:
                self.resources = declarations

    def load(self) -> Shader:
        """Where the declarations make no sense alone, as when one calls a function, the whole file is read.

        One file of a program may be only a part of a stage, and not show which.
        """
        if self._tokens is not None:
            from shadeloom.api.glsl import read_outline

            with suppress(Error):
                module = read_outline(self._opened, self._tokens, self._stage, self._reading)
                return Shader(module, self._opened.report.sources, self._reading.env, [])
        with suppress(Error):
            return load_input(self._opened.again(), self._reading)
        with suppress(Error):
            return load_input(self._opened.again(), self._reading.replace(library=True))
        return load_input(self._opened.again(), self._reading.replace(library=True, stage="frag"))
