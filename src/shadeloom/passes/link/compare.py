"""Compares declarations of different modules. Structs are nominal, so each module has its own, and only their
contents can tell whether two are the same.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.diagnostics.report import Draft
from shadeloom.ir.module import Stage, Variable, default_of
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    Array,
    Field,
    ForeignType,
    Matrix,
    Reference,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    without_arrays,
)
from shadeloom.types.opaque import Texture

_STAGE_WORDS: Final = {
    Stage.VERT: "vertex",
    Stage.TESC: "tessellation control",
    Stage.TESE: "tessellation evaluation",
    Stage.GEOM: "geometry",
    Stage.FRAG: "fragment",
    Stage.COMP: "compute",
}

# What one side is or has, and what the other.
Difference = tuple[str, str]


def shader_name(stage: Stage) -> str:
    return f"the {_STAGE_WORDS.get(stage, stage)} shader"


def block_of(variable: Variable) -> Struct | None:
    element = without_arrays(variable.pointee)
    return element if isinstance(element, Struct) and element.is_block else None


def link_name(variable: Variable) -> str:
    """A block is matched by its block name, and not by its instance's."""
    block = block_of(variable)
    return block.name if block is not None and block.name else variable.name


def report_both(
    report: Report, code: str, sides: tuple[Variable, Variable], places: tuple[str, str], difference: Difference
) -> Draft:
    """An error at the second declaration, with a note at the first."""
    first, second = sides
    name, other_name = link_name(second), link_name(first)
    subject = "" if name == other_name else f"'{other_name}' "
    message = f"'{name}' {difference[1]} in {places[1]}, but {subject}{difference[0]} in {places[0]}"
    return report.error(code, second.pos, message).note(first.pos, f"{places[0]} declares it here")


def type_difference(one: Type, other: Type, *, by_name: bool = True) -> Difference | None:
    """The first difference. With `by_name`, the names of structs and members count too."""
    seen: set[tuple[Type, Type]] = set()
    pending = [("", one, other)]
    while pending:
        path, left, right = pending.pop()
        if left is right or (left, right) in seen:
            continue
        seen.add((left, right))
        if not _is_alike(left, right, by_name):
            start = f"has '{path[1:]}' as" if path else "is"
            return f"{start} {_describe(left, right)}", f"{start} {_describe(right, left)}"
        left, right = without_arrays(left), without_arrays(right)
        if isinstance(left, Struct) and isinstance(right, Struct):
            difference = _member_difference(path, left, right, by_name)
            if difference is not None:
                return difference
            pairs = reversed(list(zip(left.fields, right.fields, strict=True)))
            pending += [(f"{path}.{mine.name}", mine.type, theirs.type) for mine, theirs in pairs]
    return None


def _is_alike(left: Type, right: Type, by_name: bool) -> bool:
    """Without a look into structs."""
    while isinstance(left, Array) and isinstance(right, Array):
        if (left.length, left.stride) != (right.length, right.stride):
            return False
        left, right = left.element, right.element
    if isinstance(left, Struct) and isinstance(right, Struct):
        return not by_name or (left.name, left.is_block) == (right.name, right.is_block)
    if isinstance(left, ForeignType | Reference) and isinstance(right, ForeignType | Reference):
        return left.name == right.name
    return left is right


def _describe(type: Type, other: Type) -> str:
    """Its name, and if the other's is the same, what tells them apart."""
    element = without_arrays(type)
    if type.name != other.name:
        return f"'{type.name}'"
    if isinstance(element, Texture):
        return f"'{type.name}' of the format '{element.format or 'unknown'}'"
    if isinstance(element, Matrix) and element.stride:
        return f"a {'row' if element.row_major else 'column'}-major '{type.name}' with a stride of {element.stride}"
    if isinstance(type, Array):
        return f"'{type.name}' with a stride of {type.stride}"
    return "a block" if isinstance(element, Struct) and element.is_block else "a struct"


def _member_difference(path: str, left: Struct, right: Struct, by_name: bool) -> Difference | None:
    def member(field: Field) -> str:
        return f"'{f'{path}.{field.name}'[1:]}'"

    are_alike = True  # the earlier members; if not, they are why an offset differs
    for index, (mine, theirs) in enumerate(zip(left.fields, right.fields, strict=False)):
        if by_name and mine.name != theirs.name:
            return f"has {member(mine)} as member {index + 1}", f"has {member(theirs)} as member {index + 1}"
        if are_alike and mine.offset != theirs.offset and mine.type.name == theirs.type.name:
            return f"has {member(mine)} at offset {mine.offset}", f"has {member(theirs)} at offset {theirs.offset}"
        are_alike = are_alike and _is_alike(mine.type, theirs.type, by_name)
    if len(left.fields) > len(right.fields):
        extra = member(left.fields[len(right.fields)])
        return f"has the member {extra}", f"lacks {extra}"
    if len(right.fields) > len(left.fields):
        extra = member(right.fields[len(left.fields)])
        return f"lacks {extra}", f"has the member {extra}"
    return None


def same_constant(one: Value, other: Value) -> bool:
    """Of two constants whose types have no difference."""
    left, right = default_of(one), default_of(other)
    if left is None or right is None:
        return left is right
    if left.numbers or (left.is_null and right.is_null):
        return repr(left.numbers) == repr(right.numbers)  # which holds for a NaN too
    return all(same_constant(left.part(index), right.part(index)) for index in range(part_count(left.type)))


def retyped(value: Value, type: Type) -> Constant | None:
    """A constant of another module, made of this one's structs."""
    constant = default_of(value)
    if constant is None or constant.type is type:
        return constant
    items = [retyped(item, part_type(type, index)) for index, item in enumerate(constant.items)]
    return Constant(type, [], [item for item in items if item is not None])
