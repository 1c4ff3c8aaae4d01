"""Struct types, and what their members have in common with those of blocks."""

from __future__ import annotations

from typing import final

from shadeloom.glsl.check import arrays, precisions
from shadeloom.glsl.qualifiers import SMOOTH, Qualifiers, Storage
from shadeloom.glsl.symbols import SubroutineType, TypeSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import ERROR, VOID, Field, Kind, Struct, Type, without_arrays
from shadeloom.types.decorations import MEMORY_FLAGS, PRECISE, Decorations


@final
class MemberDeclaration:
    def __init__(self, qualifiers: Qualifiers, type: Type, name: Token) -> None:
        self.qualifiers = qualifiers
        self.type = type
        self.name = name


def make_fields(unit: Unit, members: list[MemberDeclaration], inherited_flags: int) -> list[Field]:
    """A field for each member, with its precision and flags. A wrong one has the type ERROR."""
    fields: list[Field] = []
    seen: dict[str, int] = {}
    for member in members:
        name, type = member.name, member.type
        if name.text in seen:
            unit.redefinition(name.text, name.pos, seen[name.text])
        seen[name.text] = name.pos
        unit.check_declarable(name)
        if type is VOID or isinstance(without_arrays(type), SubroutineType):
            type = unit.invalid("type-mismatch", name.pos, f"a member cannot have the type '{type.name}'").type
        arrays.check_depth(unit, name.pos, type.depth + 1)
        precision = precisions.resolve(unit, name.pos, member.qualifiers.precision, type)
        flags = (member.qualifiers.flags | inherited_flags) & ~SMOOTH | precisions.relaxed_flag(precision)
        fields.append(Field(name.text, type, None, Decorations(flags)))
    return fields


def declare_struct(unit: Unit, name: Token | None, members: list[MemberDeclaration], is_whole: bool) -> Type:
    """Unless `is_whole`, some members could not be read, and the struct's name stands for ERROR."""
    for member in members:
        qualifiers = member.qualifiers
        allowed = PRECISE | (MEMORY_FLAGS if without_arrays(member.type).kind is Kind.REFERENCE else 0)
        has_storage = qualifiers.storage is not Storage.NONE or qualifiers.is_const or qualifiers.is_subroutine
        if has_storage or qualifiers.layout or qualifiers.flags & ~allowed:
            unit.error("qualifier", qualifiers.pos, "a member of a struct can have no qualifier but its precision")
            qualifiers.flags = 0
        member.type = arrays.sized(unit, member.name.pos, member.type, False)
    fields = make_fields(unit, members, 0)
    type = Struct("" if name is None else name.text, fields) if is_whole else ERROR
    if name is not None:
        unit.check_declarable(name)
        unit.declare(TypeSymbol(name.text, name.pos, type))
    return type
