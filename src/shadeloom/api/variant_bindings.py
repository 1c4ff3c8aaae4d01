"""Linking the variants of a program so that a resource has the same numbers in all of them, on every target."""

from __future__ import annotations

from collections.abc import Sequence

from shadeloom.api.options import ReadOptions, WriteOptions
from shadeloom.api.program import Program, link_options, link_parts
from shadeloom.api.shader import Shader
from shadeloom.diagnostics import CompileError, Report, SourceMap
from shadeloom.diagnostics.opening import Source
from shadeloom.passes.link import LinkOptions, variants
from shadeloom.passes.link.bindings import Reservation

BindingTable = dict[str, Reservation]


def make_table(
    loaded: Sequence[Sequence[Shader]], linking: LinkOptions | None, options: WriteOptions
) -> BindingTable | None:
    """None if the variants need none. Only their declarations count, so they may be outlines."""
    if options.preset is not None:  # which numbers each stage densely, as its API demands
        return None
    report = Report(SourceMap())  # What is wrong is reported when each variant is linked.
    try:
        alone = [variants.make_table([each._module for each in shaders], {}, report) for shaders in loaded]
        if all(list(table.items()) == list(alone[0].items()) for table in alone):
            return None
        modules = [shader._module for shaders in loaded for shader in shaders]
        return variants.make_table(modules, linking.bindings if linking else {}, report)
    except CompileError:
        return None


def link_variant(
    sources: Sequence[Source],
    language: str | None,
    reading: ReadOptions,
    linking: LinkOptions | None,
    table: BindingTable | None,
) -> Program:
    """Without `linking`, it is a lone shader, which keeps its whole interface."""
    own = linking or link_options(separable=True)
    inheriting = LinkOptions(own.bindings, table or {}, own.separable, own.feedback)
    return link_parts([(source, None) for source in sources], language, reading, inheriting)
