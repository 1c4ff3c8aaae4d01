"""Calls of built-in functions. The reader's tables say which overloads exist, and which versions have them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from shadeloom.glsl.builtins.functions import overloads
from shadeloom.glsl.builtins.overload import Overload
from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.target import Target
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst
from shadeloom.text.intrinsics import holes, intrinsic
from shadeloom.types.core import (
    F16,
    F32,
    F64,
    HAS_LONG_VECTOR,
    I32,
    U32,
    Kind,
    Pointer,
    Type,
    Value,
    vector,
    with_scalar,
)
from shadeloom.types.opaque import Texture

_WIDE_FUNCTIONS: Final = gate("450")  # before it, glslang takes their arguments for doubles
_USUAL_SCALARS: Final = {Kind.INT: I32, Kind.UINT: U32}


def table_type(type: Type) -> Type:
    """The type as the tables have it. An extension that adds a size of number also adds the usual overloads for it."""
    if isinstance(type, Pointer):
        return table_type(type.pointee)
    if isinstance(type, Texture):
        return type.with_format("")
    if type.is_vector and type.contents & HAS_LONG_VECTOR:
        return table_type(vector(type.scalar, 4))
    if type.is_integer or type.scalar is F16:
        return with_scalar(type, _USUAL_SCALARS.get(type.kind, F32))
    return type.plain


def best(target: Target, candidates: list[Overload]) -> Overload | None:
    if len(candidates) > 1:
        return candidates[target.best([overload.gate for overload in candidates])]
    return candidates[0] if candidates else None


def find(target: Target, names: str, args: list[Value]) -> Overload | None:
    """`names` has the spellings of one function, such as those with and without an extension's suffix."""
    types = [table_type(arg.type) for arg in args]
    return best(target, [each for name in names.split() for each in overloads(name) if _takes(each, types)])


def _takes(overload: Overload, types: list[Type]) -> bool:
    parameters = overload.params
    return len(parameters) == len(types) and all(parameters[index] is types[index] for index in range(len(types)))


def call(builder: Builder, target: Target, names: str, type: Type, args: list[Value], effects: int = 0) -> Inst:
    overload = find(target, names, args)
    if overload is None:
        from shadeloom.glsl.writer.extended.tables import overloads_named

        overload = best(target, overloads_named(names, args))
    if overload is not None:
        return call_overload(builder, target, overload, type, args, effects)
    name = names.split()[0]
    target.refuse(builder.pos, f"'{name}({', '.join([table_type(arg.type).name for arg in args])})'")
    return call_by_name(builder, target, name, type, args, effects)


def call_overload(
    builder: Builder, target: Target, overload: Overload, type: Type, args: list[Value], effects: int
) -> Inst:
    if target.is_open and any(arg.type.is_integer and arg.type.bit_size == 64 for arg in args):
        target.need(_WIDE_FUNCTIONS, builder.pos, f"'{overload.name}' on 64-bit integers")
    if not target.has(overload.gate):
        is_wide = any(each.scalar is F64 for each in overload.params)
        target.need(overload.gate, builder.pos, f"'{overload.name}'{' on doubles' if is_wide else ''}")
    return call_by_name(builder, target, overload.name, type, args, effects)


def call_by_name(
    builder: Builder,
    target: Target,
    name: str,
    type: Type,
    args: list[Value],
    effects: int = 0,
    words: Sequence[str] = (),
) -> Inst:
    """`words` are further arguments, as they are to be printed."""
    target.functions.add(name)
    operands = holes(0, len(args))
    for word in words:
        operands += f", {word}" if operands else word
    inst = builder.add(intrinsic(f"{name}({operands})", effects), type, args)
    inst.flags = builder.flags
    return inst
