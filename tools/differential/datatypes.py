"""GLSL's types as the generator needs them, and their layout in a buffer. Nothing here comes from shadeloom."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

KINDS = ("bool", "int", "uint", "float")
_PREFIXES = {"bool": "b", "int": "i", "uint": "u", "float": ""}
_ZEROS = {"bool": "false", "int": "0", "uint": "0u", "float": "0.0"}


@dataclass(frozen=True)
class Type:
    form: str  # "scalar", "vector", "matrix", "array" or "struct"
    name: str
    kind: str = ""  # Of a scalar, vector or matrix.
    parts: tuple["Type", ...] = ()  # Components, columns, elements or members.
    members: tuple[str, ...] = ()

    @property
    def is_simple(self) -> bool:
        return self.form in ("scalar", "vector")

    @property
    def width(self) -> int:
        return len(self.parts) or 1

    def of_kind(self, kind: str) -> "Type":
        return vector(kind, self.width)

    def selector(self, index: int) -> str:
        return f".{self.members[index]}" if self.members else f"[{index}]"

    def leaves(self) -> Iterator[tuple[str, str]]:
        """The selectors that lead to each scalar, and its kind."""
        if not self.parts:
            yield "", self.kind
        for index, part in enumerate(self.parts):
            yield from ((self.selector(index) + rest, kind) for rest, kind in part.leaves())

    def zero(self) -> str:
        if self.kind:
            return f"{self.name}({_ZEROS[self.kind]})" if self.parts else _ZEROS[self.kind]
        return f"{self.name}({', '.join(part.zero() for part in self.parts)})"

    def holds(self, wanted: "Type") -> bool:
        """Whether selecting from this type, with no component repeated, can give that one."""
        if self.form == "vector":
            return wanted.is_simple and wanted.kind == self.kind and wanted.width <= self.width
        return self.name == wanted.name or any(part.holds(wanted) for part in self.parts[: len(self.members) or 1])


@cache
def vector(kind: str, width: int = 1) -> Type:
    if width == 1:
        return Type("scalar", kind, kind)
    return Type("vector", f"{_PREFIXES[kind]}vec{width}", kind, (vector(kind),) * width)


def matrix(columns: int, rows: int) -> Type:
    return Type("matrix", f"mat{columns}x{rows}", "float", (vector("float", rows),) * columns)


def array(element: Type, length: int) -> Type:
    base, bracket, lengths = element.name.partition("[")
    return Type("array", f"{base}[{length}]{bracket}{lengths}", parts=(element,) * length)


def structure(name: str, members: dict[str, Type]) -> Type:
    return Type("struct", name, parts=tuple(members.values()), members=tuple(members))


BOOL, INT, UINT, FLOAT = (vector(kind) for kind in KINDS)


@dataclass
class Layout:
    size: int
    alignment: int
    scalars: list[tuple[int, str]]  # The offset and the kind of each.


def lay_out(type: Type, *, std140: bool, row_major: bool) -> Layout:
    """By the rules of OpenGL 4.6, section 7.6.2.2."""
    if type.is_simple:
        alignment = 16 if type.width == 3 else 4 * type.width
        return Layout(4 * type.width, alignment, [(4 * index, type.kind) for index in range(type.width)])
    parts = type.parts
    if type.form == "matrix" and row_major:
        parts = (vector("float", type.width),) * parts[0].width
    whole = Layout(0, 16 if std140 else 4, [])
    for part in parts:
        inner = lay_out(part, std140=std140, row_major=row_major)
        alignment = 16 if std140 and type.form != "struct" else inner.alignment
        start = _round_up(whole.size, alignment)
        whole.scalars += [(start + offset, kind) for offset, kind in inner.scalars]
        whole.size, whole.alignment = start + inner.size, max(whole.alignment, alignment)
    whole.size = _round_up(whole.size, whole.alignment)
    return whole


def _round_up(number: int, unit: int) -> int:
    return -(-number // unit) * unit
