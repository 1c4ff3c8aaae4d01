"""Calls of texture and image functions.

GLSL packs a coordinate, a depth reference and a projective divisor into one vector, sometimes with a gap, and orders
the other arguments differently from one function to the next. The IR wants each apart and in one order. The table
names the role of every parameter (see `signatures`), so one recipe serves all lookups.
"""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.overload import Overload, Recipe
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, is_constant, pointee_of
from shadeloom.ir.module import Stage
from shadeloom.ir.op import WRITES, Op
from shadeloom.types.constants import constant, int_constant
from shadeloom.types.core import F32, I32, VOID, Field, Space, Struct, Type, Value, pointer, vector
from shadeloom.types.decorations import RELAXED
from shadeloom.types.opaque import Dim, Texture

# The roles of optional operands in the IR's order, each with the bit that announces it.
_OPERANDS: Final = (
    ("reference", ops.WITH_REFERENCE),
    ("component", ops.WITH_COMPONENT),
    ("bias", ops.WITH_BIAS),
    ("lod", ops.WITH_LOD),
    ("level", ops.WITH_LOD),
    ("dPdx", ops.WITH_GRADIENTS),
    ("dPdy", ops.WITH_GRADIENTS),
    ("offset", ops.WITH_OFFSET),
    ("offsets", ops.WITH_OFFSETS),
    ("sample", ops.WITH_SAMPLE),
    ("clamp", ops.WITH_MIN_LOD),
)


_SPARSE_RESULTS: Final[dict[Type, Struct]] = {}


def recipe_for(op: Op) -> Recipe | None:
    """How a texture or image function becomes `op`. A query takes its arguments as they are."""
    if op is ops.SAMPLE or op is ops.GATHER or op is ops.FETCH or op is ops.IMAGE_LOAD:
        return _lookup
    if op is ops.IMAGE_STORE:
        return _image_store
    return _image_atomic if op.effects & WRITES else None


def _lookup(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """Sample, gather or fetch from a texture, or load from an image."""
    op = overload.main_op
    texture = args[0].type
    assert isinstance(texture, Texture)
    given: dict[str, Value] = {}
    for index in range(1, len(args)):
        given[overload.roles[index]] = args[index]

    projective = "Pq" in given or "Pq4" in given
    if texture.is_subpass:
        coordinate: Value = constant(vector(I32, 2), 0)
    else:
        coordinate = _unpack(b, texture, args[1], projective, given)
    if op is ops.GATHER and not texture.shadow:
        given.setdefault("component", int_constant(0))
    if op is ops.SAMPLE and stage is not Stage.FRAG and "lod" not in given and "dPdx" not in given:
        _use_base_level(texture, given)

    if op is ops.FETCH and "offset" in given and not is_constant(given["offset"]):
        coordinate = _moved(b, coordinate, given.pop("offset"))
    operands = [args[0], coordinate]
    bits = ops.PROJECTIVE if projective else 0
    for role, bit in _OPERANDS:
        operand = given.get(role)
        if operand is not None:
            operands.append(operand)
            bits |= bit
    if bits & ops.WITH_OFFSET and op is not ops.GATHER and not is_constant(given["offset"]):
        bits |= ops.VARIABLE_OFFSET
    texel = given.get("texel") or given.get("gvec4")
    if texel is not None:
        pair = b.emit(op, _sparse_result(pointee_of(texel)), operands, (bits | ops.SPARSE,))
        b.store(texel, b.extract(pair, 1))
        return b.extract(pair, 0)
    if op is ops.SAMPLE and texture.shadow and overload.result is not F32:
        # `shadow2D` and its kin give the comparison as a luminance.
        passed = b.emit(op, F32, operands, (bits,))
        return b.emit(ops.CONSTRUCT, overload.result, [passed, passed, passed, constant(F32, 1)])
    return b.emit(op, overload.result, operands, (bits,))


def _moved(b: Builder, coordinate: Value, offset: Value) -> Value:
    """Few devices take an offset that is not constant, and a fetch can do without. A layer does not move."""
    flags = b.flags
    b.flags &= ~RELAXED
    if offset.type is not coordinate.type:
        offset = b.emit(ops.CONSTRUCT, coordinate.type, [offset, int_constant(0)])
    coordinate = b.binary(ops.ADD, coordinate, offset)
    b.flags = flags
    return coordinate


def _sparse_result(texel: Type) -> Struct:
    made = _SPARSE_RESULTS.get(texel)
    return made or _SPARSE_RESULTS.setdefault(texel, Struct("SparseTexel", [Field("code", I32), Field("texel", texel)]))


def _unpack(b: Builder, texture: Texture, packed: Value, projective: bool, given: dict[str, Value]) -> Value:
    """The coordinate in `packed`, with its divisor if any. A reference found there is added to `given`."""
    flags = b.flags
    b.flags &= ~RELAXED  # the precision of the texel says nothing about that of the coordinate
    count = texture.coordinate_count
    size = packed.type.components
    if texture.shadow and "reference" not in given:
        given["reference"] = b.extract(packed, max(count, 2))
    if not projective:
        coordinate = b.slice(packed, 0, count)
    elif size == count + 1:
        coordinate = packed
    else:
        coordinate = b.swizzle(packed, (0, 3) if count == 1 else (0, 1, 3))
    b.flags = flags
    return coordinate


def _use_base_level(texture: Texture, given: dict[str, Value]) -> None:
    """Do without derivatives. A rectangle cannot be given a level, but it can be given gradients."""
    if texture.dim is Dim.RECT:
        given["dPdx"] = constant(vector(F32, 2), 0)
        given["dPdy"] = given["dPdx"]
    else:
        given["lod"] = constant(F32, 0)


def _image_store(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    if overload.roles[2] == "sample":
        b.add(ops.IMAGE_STORE, VOID, [args[0], args[1], args[3], args[2]], (ops.WITH_SAMPLE,))
    else:
        b.add(ops.IMAGE_STORE, VOID, args, (0,))
    return None


def _image_atomic(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    multisampled = overload.roles[2] == "sample"
    sample = args[2] if multisampled else int_constant(0)
    texel = b.add(ops.TEXEL_POINTER, pointer(Space.TEXEL, overload.result), [args[0], args[1], sample])
    operands: list[Value] = [texel]
    operands.extend(args[3 if multisampled else 2 :])
    return b.emit(overload.main_op, overload.result, operands)
