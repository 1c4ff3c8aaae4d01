"""The errors and warnings of a whole build. One that many variants share is shown once, with their number."""

from __future__ import annotations

from collections import Counter

from shadeloom.diagnostics import Diagnostic
from shadeloom.diagnostics.message import Note
from shadeloom.project.variants import Variant


class Messages:
    def __init__(self) -> None:
        self._first_variants: dict[Diagnostic, str] = {}
        self._counts: Counter[Diagnostic] = Counter()

    def add(self, diagnostics: list[Diagnostic], variant: Variant) -> None:
        for diagnostic in dict.fromkeys(diagnostics):
            self._first_variants.setdefault(diagnostic, str(variant))
            self._counts[diagnostic] += 1

    def finish(self) -> list[Diagnostic]:
        """File by file, and in the order of each file's lines."""
        files = list(dict.fromkeys(diagnostic.file for diagnostic in self._counts))
        ranks = {file: rank for rank, file in enumerate(files)}
        ordered = sorted(self._counts, key=lambda each: (ranks[each.file], each.line, each.column))
        return [self._with_variants(diagnostic) for diagnostic in ordered]

    def _with_variants(self, each: Diagnostic) -> Diagnostic:
        first, count = self._first_variants[each], self._counts[each]
        if not first:
            return each
        note = Note(f"in the variant {first}" if count == 1 else f"in {count} variants, such as {first}", None)
        return Diagnostic(each.severity, each.code, each.message, each._excerpt, [*each._notes, note], each._hints)
