"""Reflection as tables, for people to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from shadeloom.diagnostics.render import printable
from shadeloom.reflect.document import check_member_count
from shadeloom.reflect.records import GROUPS, Block, EntryPoint, Item, Members, Reflection

# The attributes that get a column, where some row has a value for them, after the name and the type.
_COLUMNS: Final = (
    *("kind", "set", "binding", "location", "component", "index", "id", "buffer", "offset", "size", "stride", "stream"),
    *("count", "format", "access", "sampler", "input_attachment_index", "register", "semantic", "functions", "default"),
)
_UNREMARKABLE: Final = {"count": 1, "stream": 0}
_LONGEST_VALUE: Final = 60

_Row = dict[str, str]


class Table(NamedTuple):
    """Its text holds nothing that a terminal would obey."""

    title: str
    headings: list[str]
    rows: list[list[str]]


def tables_of(reflection: Reflection) -> list[Table]:
    """Raises ValueError if there are too many members to list."""
    check_member_count(reflection)
    tables = [_table("Entry points", map(_entry_row, reflection.entry_points))]
    for group in GROUPS:
        items: list[Item] = list(getattr(reflection, group).values())
        tables.append(_table(group.replace("_", " ").capitalize(), map(_item_row, items)))
        for block in items:
            if isinstance(block, Block):
                name = block.source_name or block.name or "a block"
                tables.append(_table(f"Members of {name}", _member_rows(block.members, "")))
    return [table for table in tables if table.rows]


def plain_text(title: str, tables: list[Table]) -> str:
    lines = [printable(title)]
    for table in tables:
        grid = [table.headings, *table.rows]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines += ["", table.title]
        lines += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
    return "".join(f"{line}\n" for line in lines)


def terminal_text(title: str, tables: list[Table], *, colour: bool) -> str:
    """Laid out for the width of the terminal. Every string is given as `Text`, so that none is read as markup."""
    from rich import box, console, table, text

    terminal = console.Console(force_terminal=True, color_system="standard" if colour else None)
    with terminal.capture() as captured:
        terminal.print(text.Text(printable(title), style="bold"))
        for each in tables:
            grid = table.Table(box=box.ROUNDED, border_style="dim", header_style="bold")
            for heading in each.headings:
                grid.add_column(text.Text(heading), overflow="fold", style="cyan" if heading == "name" else "")
            for row in each.rows:
                grid.add_row(*map(text.Text, row))
            terminal.print(text.Text(f"\n{each.title}", style="bold"))
            terminal.print(grid)
    return captured.get()


def _table(title: str, rows: Iterable[_Row]) -> Table:
    listed = list(rows)
    headings = [heading for heading in (listed[0] if listed else ()) if any(row[heading] for row in listed)]
    return Table(printable(title), headings, [[printable(row[heading]) for heading in headings] for row in listed])


def _entry_row(entry: EntryPoint) -> _Row:
    axes = zip(entry.workgroup_size or (), entry.workgroup_size_ids or (), strict=True)
    size = " x ".join(str(length) if id is None else f"{length} (id {id})" for length, id in axes)
    return {"name": entry.name, "stage": entry.stage, "workgroup size": size}


def _item_row(item: Item) -> _Row:
    attributes = vars(item)
    row = {
        "name": item.name,
        "source name": "" if item.source_name == item.name else item.source_name,
        "type": "" if isinstance(item, Block) else item.type.name,
    }
    for name in _COLUMNS:
        value = attributes.get(name)
        row[name.replace("_", " ")] = "" if value == _UNREMARKABLE.get(name) else _cell(value)
    row["binding"] = _binding(attributes.get("slot_kind"), row["binding"])
    if row["count"] == "0":
        row["count"] = "unsized"
    words = [name for name in ("centroid", "sample", "patch") if attributes.get(name)]
    interpolation = attributes.get("interpolation", "smooth")
    row["qualifiers"] = " ".join(words if interpolation == "smooth" else [interpolation, *words])
    row["used by"] = " ".join(item.stages) or "-"
    return row


def _binding(slot_kind: str | None, number: str) -> str:
    """As the code spells it: `t0` in HLSL and `texture(0)` in MSL."""
    if not slot_kind or not number:
        return number
    return slot_kind + number if len(slot_kind) == 1 else f"{slot_kind}({number})"


def _member_rows(members: Members, indent: str) -> Iterator[_Row]:
    """A nested member is indented, and its offset counts from the start of its struct."""
    for position, member in enumerate(members):
        common = _item_row(member)
        yield {
            "name": indent + (member.name or f"#{position}"),
            **{heading: common[heading] for heading in ("source name", "type")},
            "offset": ("+" if indent else "") + str(member.offset),
            "size": str(member.size),
            "array stride": _cell(member.array_stride),
            "matrix stride": _cell(member.matrix_stride) + (" row-major" if member.row_major else ""),
            **{heading: common[heading] for heading in ("register", "default")},
            "used by": "" if indent else common["used by"],
        }
        yield from _member_rows(member.members, indent + "  ")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Item | str):
        return value if isinstance(value, str) else value.name
    text = _value(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."


def _value(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_value, value))})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_value(part)}' for key, part in value.items())}}}"
    return f"{value:.7g}" if isinstance(value, float) else str(value).lower()
