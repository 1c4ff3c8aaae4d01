"""From what the caller passed (a path, text or bytes) to content in a known language."""

import os
from typing import Final, final

from shadeloom.api.formats import LANGUAGES, language_of_binary, language_of_text
from shadeloom.api.options import unknown_choice
from shadeloom.diagnostics import NO_POS, Report, SourceFile, SourceMap
from shadeloom.diagnostics.files import decode_text
from shadeloom.diagnostics.opening import NamedSource, Source, StandardInput, open_source
from shadeloom.diagnostics.sources import without_end_marks

_LONGEST_PATH: Final = 4096


@final
class Input:
    """A source that has been read, and the report of its compile.

    The language's reader adds it to the report's sources: as text, or from its `content`.
    """

    def __init__(self, source: Source | StandardInput, language: object, sources: SourceMap) -> None:
        if language is not None and not (isinstance(language, str) and language in LANGUAGES):
            raise unknown_choice("language", language, LANGUAGES)
        self.name, self.content = open_source(source)
        self.report = Report(sources)
        if isinstance(self.content, str):
            self.text = self.content
        else:
            language = language or language_of_binary(self.content)
            self.text = "" if language and LANGUAGES[language].is_binary else decode_text(self.content)
        is_text = isinstance(source, str) or _is_text(self.text)
        self.language: str = language or language_of_text(self.name, self.text if is_text else "")
        self._check(isinstance(source, str), is_text)

    @property
    def data(self) -> bytes:
        """The content, for a binary language."""
        return self.content.encode("utf-8", "replace") if isinstance(self.content, str) else self.content

    def again(self) -> "Input":
        """The same source with an empty report, for another reading."""
        return Input(NamedSource(self.name, self.content), self.language, self.report.sources)

    def add_text(self) -> SourceFile:
        return self.report.sources.add(self.name, self.text)

    def _check(self, is_str: bool, is_text: bool) -> None:
        row, report = LANGUAGES[self.language], self.report
        if is_str and _looks_like_a_path(self.text):
            message = "this looks like a file name, but a str is the shader's text"
            error = report.error("source-is-path", self.add_text().base, message)
            error.hint(f"to read the file, pass pathlib.Path({self.text!r})")
        elif not is_text and not row.is_binary:
            self._refuse_binary()
        report.finish()

    def _refuse_binary(self) -> None:
        from shadeloom.api.archives import is_container, is_effect

        self.report.sources.add(self.name, "")
        if is_effect(self.data) or is_container(self.data):
            kind, function = ("an effect", "load_effect") if is_effect(self.data) else ("a container", "load_container")
            error = self.report.error("several-shaders", NO_POS, f"this is {kind}, which can hold several shaders")
            error.hint(f"use `shadeloom unpack FILE -t TARGET -o DIR`, or shadeloom.{function}")
        else:
            error = self.report.error("not-text", NO_POS, "this is neither text nor a known binary format")
            error.hint("if it is text, save it as UTF-8")


def _is_text(text: str) -> bool:
    """One NUL is more likely a slip in a text, and those at the end pad it."""
    return (without_end_marks(text) or text).count("\0", 0, 1024) <= 1


def _looks_like_a_path(text: str) -> bool:
    if len(text) > _LONGEST_PATH or any(mark in text for mark in ("\n", "\r", ";", "{", "#", "//", "/*", "= Op")):
        return False
    return os.path.splitext(text)[1][1:].isalnum() or os.path.isfile(text)
