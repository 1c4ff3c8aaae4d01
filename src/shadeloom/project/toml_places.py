"""Where each key of a TOML text stands, which `tomllib` does not say.

The text is known to be valid, so a token scan is enough. A path has names, and the positions of items in arrays.
"""

from __future__ import annotations

import re
import tomllib
from typing import Final

KeyPath = tuple[str | int, ...]

_TOKEN: Final = re.compile(
    r"""#.*|"{3}(?:\\(?s:.)|[^\\])*?"{3,5}|'{3}(?s:.)*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[^\s\[\]{},=#"'.]+|\S|\n"""
)


def find_places(text: str) -> dict[KeyPath, int]:
    """The offset of each key, table header and array item."""
    return _Scanner(text).document()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._tokens = [(each[0], each.start()) for each in _TOKEN.finditer(text) if not each[0].startswith("#")]
        self._tokens.append(("", len(text)))
        self._index = 0
        self._places: dict[KeyPath, int] = {}
        self._table_counts: dict[KeyPath, int] = {}

    @property
    def _next(self) -> str:
        return self._tokens[self._index][0]

    def _accept(self, *texts: str) -> bool:
        found = self._next in texts
        self._index += found
        return found

    def document(self) -> dict[KeyPath, int]:
        table: KeyPath = ()
        while self._next:
            if self._accept("["):
                table = self._header()
            elif not self._accept("\n", "]"):
                self._pair(table)
        return self._places

    def _header(self) -> KeyPath:
        is_array = self._accept("[")
        offset = self._tokens[self._index][1]
        path = self._key(())
        if is_array:
            self._table_counts[path] = self._table_counts.get(path, 0) + 1
            path += (self._table_counts[path] - 1,)
            self._places[path] = offset
        return path

    def _key(self, path: KeyPath) -> KeyPath:
        """A name that follows an array of tables belongs to its latest table."""
        while True:
            text, offset = self._tokens[self._index]
            self._index += 1
            path += (tomllib.loads(f"name = {text}")["name"] if text[0] in "\"'" else text,)
            self._places.setdefault(path, offset)
            if not self._accept("."):
                return path
            if path in self._table_counts:
                path += (self._table_counts[path] - 1,)

    def _pair(self, table: KeyPath) -> None:
        path = self._key(table)
        self._accept("=")
        self._value(path)

    def _value(self, path: KeyPath) -> None:
        if self._accept("{"):
            while not self._accept("}"):
                if not self._accept(",", "\n"):
                    self._pair(path)
        elif self._accept("["):
            count = 0
            while not self._accept("]"):
                if not self._accept(",", "\n"):
                    self._places[(*path, count)] = self._tokens[self._index][1]
                    self._value((*path, count))
                    count += 1
        else:
            while self._next not in (",", "]", "}", "\n", ""):
                self._index += 1
