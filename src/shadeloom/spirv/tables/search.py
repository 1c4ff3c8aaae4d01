"""Finds a row in one of the tables of `rows` or `generators`."""

from __future__ import annotations

from typing import Final

_found: Final[dict[str, dict[str, list[str]]]] = {}  # by table and key


def find_row(table: str, key: str) -> list[str]:
    """The words of the row that starts with `key`, or none. They are shared, so they must not be changed.

    A search of the text costs less than parsing it would.
    """
    rows = _found.get(table) or _found.setdefault(table, {})
    row = rows.get(key)
    if row is not None:
        return row
    start = table.find(f"\n{key} ")
    if start < 0:
        return []
    return rows.setdefault(key, table[start + 1 : table.find("\n", start + 1)].split(" "))
