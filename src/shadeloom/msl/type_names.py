"""Spells types, and collects the definitions of the structs among them."""

from __future__ import annotations

import re
from typing import Final, final

from shadeloom.msl.reserved import ARRAY_TEMPLATE
from shadeloom.msl.textures import is_line
from shadeloom.passes.padding_forms import Padding
from shadeloom.text.expression_printer import indexed_type
from shadeloom.text.names import Names
from shadeloom.text.printer import indented
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    BOOL,
    F16,
    F32,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Array,
    Kind,
    Struct,
    Type,
    Value,
    without_arrays,
)
from shadeloom.types.opaque import Dim, Texture

ARRAY_MEMBER: Final = "items"

SCALAR_NAMES: Final[dict[Type, str]] = {
    BOOL: "bool",
    F16: "half",
    F32: "float",
    I8: "char",
    I16: "short",
    I32: "int",
    I64: "long",
    U8: "uchar",
    U16: "ushort",
    U32: "uint",
    U64: "ulong",
}
_SHAPES: Final = {Dim.D3: "3d", Dim.CUBE: "cube", Dim.BUFFER: "_buffer"}
_ARRAY_DEFINITION: Final = [
    "template <typename T, int N>",
    f"struct {ARRAY_TEMPLATE} {{",
    *indented([f"T {ARRAY_MEMBER}[N];"]),
    "};",
]


def is_packed(whole: Type, indices: list[Value], padding: Padding) -> bool:
    """Whether that part is a packed vector."""
    found = False
    for index in indices:
        found = is_packed_part(whole, index, padding)
        whole = indexed_type(whole, index)
    return found


def is_packed_part(whole: Type, index: Value, padding: Padding) -> bool:
    return isinstance(whole, Struct) and isinstance(index, Constant) and padding.is_packed(whole.fields[index.integer])


@final
class TypeNames:
    """`definitions` gains each struct when it is first spelled, after those that it holds."""

    def __init__(self, names: Names, padding: Padding, value_arrays: set[Type]) -> None:
        self.definitions: dict[Type | None, list[str]] = {}
        self.padding = padding
        self._names = names
        self._value_arrays = value_arrays

    def is_struct_array(self, type: Type) -> bool:
        return isinstance(type, Array) and type.plain in self._value_arrays

    def of(self, type: Type, access: str = "") -> str:
        """`access` is that of an image which is written."""
        type = type.plain
        if type.components:
            shape = f"{type.columns}x{type.rows}" if type.is_matrix else str(type.rows) if type.is_vector else ""
            return SCALAR_NAMES[type.scalar] + shape
        if isinstance(type, Struct):
            if type not in self.definitions:
                self._define(type)
            return self._names.of(type)
        if isinstance(type, Array) and type.contains_opaque:
            return f"array<{self.of(type.element, access)}, {type.length}>"
        if isinstance(type, Array):
            if not self.is_struct_array(type):
                return self.declarator(type, "").replace(" [", "[")
            self.definitions.setdefault(None, _ARRAY_DEFINITION)
            return f"{ARRAY_TEMPLATE}<{self.of(type.element)}, {type.length}>"
        if isinstance(type, Texture):
            return _texture_name(type, access)
        return "sampler" if type.kind is Kind.SAMPLER else "void"

    def declarator(self, type: Type, name: str, mark: str = "") -> str:
        """`mark` is "&" for a reference. A runtime-sized array is declared with one element."""
        lengths = ""
        while isinstance(type, Array) and not self.is_struct_array(type):
            lengths += f"[{max(type.length, 1)}]"
            type = type.element
        if mark and lengths:
            return f"{self.of(type)} ({mark}{name}){lengths}"
        return f"{self.of(type)}{mark} {name}{lengths}"

    def field(self, struct: Struct, index: int) -> str:
        assert isinstance(struct.plain, Struct)
        return self._names.field(struct.plain, index)

    def define(self, struct: Struct, members: list[str]) -> None:
        self.definitions[struct] = [f"struct {self._names.of(struct)} {{", *indented(members), "};"]

    def _define(self, struct: Struct) -> None:
        names = [self.field(struct, index) for index in range(len(struct.fields))]
        hiding = set(names)
        members: list[str] = []
        for index, field in enumerate(struct.fields):
            text = self.declarator(field.type, names[index])
            inner = without_arrays(field.type)
            if isinstance(inner, Struct) and self.of(inner) in hiding:  # a member hides the type
                text = re.sub(rf"\b{self.of(inner)}\b", r"struct \g<0>", text, count=1)
            members.append(f"packed_{text};" if self.padding.is_packed(field) else f"{text};")
        self.define(struct, members)


def _texture_name(texture: Texture, access: str) -> str:
    shape = "1d" if is_line(texture) else _SHAPES.get(texture.dim, "2d")
    suffix = "_ms" * texture.multisampled + "_array" * texture.arrayed
    if texture.kind is Kind.IMAGE and not texture.is_subpass:
        access = access or "read"
    arguments = SCALAR_NAMES[texture.result] + (f", access::{access}" if access else "")
    return f"{'depth' if texture.shadow else 'texture'}{shape}{suffix}<{arguments}>"
