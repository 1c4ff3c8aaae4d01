"""What compiling one variant gives, and its form in the cache.

That is a line of JSON, and then the files. It is no pickle, so a cache that others can write to cannot run code.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from shadeloom.diagnostics import Diagnostic, Error, UnsupportedError
from shadeloom.diagnostics.message import Excerpt, Note


@dataclass
class Product:
    """One stage for one target. `facts` is what the manifest says of it besides its files."""

    target: str
    facts: dict[str, Any]
    code: bytes
    reflection: bytes


@dataclass
class Result:
    """A failure of one target leaves the products of the others. `is_wrong` is false if all is merely unsupported."""

    products: list[Product] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    errors: list[Diagnostic] = field(default_factory=list)
    is_wrong: bool = False

    def fail(self, error: Error) -> None:
        self.warnings += error.warnings
        self.errors += error.diagnostics
        self.is_wrong = self.is_wrong or not isinstance(error, UnsupportedError)


def encode(result: Result, texts: str) -> bytes:
    """Of a result without errors. `texts` is a hash of the files that its warnings quote."""
    head = {
        "texts": texts,
        "products": [[each.target, each.facts, len(each.code), len(each.reflection)] for each in result.products],
        "warnings": [_plain(warning) for warning in result.warnings],
    }
    files = [part for product in result.products for part in (product.code, product.reflection)]
    return b"".join([json.dumps(head).encode(), b"\n", *files])


def decode(data: bytes, texts: str) -> Result | None:
    """None if its warnings may now be about other lines."""
    start = data.index(b"\n") + 1
    head = json.loads(data[:start])
    if head["warnings"] and head["texts"] != texts:
        return None
    result = Result(warnings=[_warning(*plain) for plain in head["warnings"]])
    for target, facts, code_size, reflection_size in head["products"]:
        middle = start + code_size
        result.products.append(Product(target, facts, data[start:middle], data[middle : middle + reflection_size]))
        start = middle + reflection_size
    return result


def _plain(warning: Diagnostic) -> list[object]:
    notes = [[note.message, note.excerpt and vars(note.excerpt)] for note in warning._notes]
    return [warning.code, warning.message, vars(warning._excerpt), notes, warning._hints]


def _warning(code: str, message: str, place: dict[str, Any], notes: list[Any], hints: list[str]) -> Diagnostic:
    remarks = [Note(text, excerpt and Excerpt(**excerpt)) for text, excerpt in notes]
    return Diagnostic("warning", code, message, Excerpt(**place), remarks, hints)
