"""Calls of extensions' functions that are more than one op on their arguments."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.overload import Overload
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Stage
from shadeloom.types.constants import Constant, constant, int_constant
from shadeloom.types.core import F32, I32, I64, U8, U16, U32, U64, Kind, Space, Value, pointer, vector, with_scalar
from shadeloom.types.foreign import Foreign
from shadeloom.types.opaque import Texture

_UNSIGNED: Final = {8: U8, 16: U16, 64: U64}
_ORDERING_ROLES: Final = ("scope", "storage", "semantics")


def _filled(like: Value, number: int) -> Value:
    return constant(like.type, number)


def _words(b: Builder, value: Value) -> tuple[Value, Value]:
    """The lower and the upper halves of 64-bit integers, as uints."""
    wide = b.convert(value, U64)
    return b.convert(wide, U32), b.convert(b.binary(ops.SHR, wide, _filled(wide, 32)), U32)


def in_floats(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """The derivative of 16-bit floats. SPIR-V takes only that of 32-bit ones."""
    return b.convert(b.unary(overload.main_op, b.convert(args[0], F32)), overload.result.scalar)


def bits_in_words(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """Count or find bits. Vulkan does that only in 32-bit integers."""
    op, value = overload.main_op, args[0]
    type = value.type
    ints = with_scalar(type, I32)
    if op is ops.FIND_MSB and type.kind is Kind.INT:  # of a negative number, it finds the highest zero
        value = b.binary(ops.BIT_XOR, value, b.binary(ops.SHR, value, _filled(value, type.bit_size - 1)))
    if type.bit_size < 32:
        word = b.convert(b.convert(value, _UNSIGNED[type.bit_size]), U32)
        return b.convert(b.emit(op, ints, [word]), overload.result.scalar)
    low, high = (b.emit(op, ints, [word]) for word in _words(b, value))
    if op is ops.BIT_COUNT:
        return b.convert(b.binary(ops.ADD, low, high), I64)
    high = b.binary(ops.BIT_OR, high, _filled(high, 32))  # which leaves -1 as it is
    first, second = (low, high) if op is ops.FIND_LSB else (high, low)
    return b.convert(b.emit(ops.SELECT, ints, [b.compare(ops.LT, first, _filled(first, 0)), second, first]), I64)


def reverse_in_words(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    type = overload.result
    if type.bit_size < 32:
        word = b.unary(ops.BIT_REVERSE, b.convert(args[0], U32))
        return b.convert(b.binary(ops.SHR, word, _filled(word, 32 - type.bit_size)), type.scalar)
    high, low = (b.convert(b.unary(ops.BIT_REVERSE, word), U64) for word in _words(b, args[0]))
    return b.convert(b.binary(ops.BIT_OR, b.binary(ops.SHL, high, _filled(high, 32)), low), type.scalar)


def field_in_word(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """Extract or insert bits of 8- or 16-bit integers. Vulkan does that only in 32-bit ones."""
    type = overload.result
    word = I32 if type.kind is Kind.INT else U32
    operands = [b.convert(arg, word) for arg in args[:-2]] + [b.convert(arg, I32) for arg in args[-2:]]
    return b.convert(b.emit(overload.main_op, with_scalar(type, word), operands), type.scalar)


def mul_in_halves(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """The upper and the lower half of a product. Few targets have an op for the upper one at these widths."""
    x, y = args[:2]
    type = x.type
    if type.bit_size == 64:
        high = _upper_product(b, x, y)
    else:
        word = I32 if type.kind is Kind.INT else U32
        product = b.binary(ops.MUL, b.convert(x, word), b.convert(y, word))
        high = b.convert(b.binary(ops.SHR, product, _filled(product, type.bit_size)), type.scalar)
    b.store(args[2], high)
    b.store(args[3], b.binary(ops.MUL, x, y))
    return None


def _upper_product(b: Builder, x: Value, y: Value) -> Value:
    """Long multiplication of 64-bit integers, with digits of 32 bits."""
    x_low, x_high, y_low, y_high = (b.convert(word, U64) for word in (*_words(b, x), *_words(b, y)))
    digit, mask = _filled(x_low, 32), _filled(x_low, 0xFFFFFFFF)
    carry = b.binary(ops.SHR, b.binary(ops.MUL, x_low, y_low), digit)
    first = b.binary(ops.ADD, b.binary(ops.MUL, x_high, y_low), carry)
    second = b.binary(ops.ADD, b.binary(ops.MUL, x_low, y_high), b.binary(ops.BIT_AND, first, mask))
    carries = b.binary(ops.ADD, b.binary(ops.SHR, first, digit), b.binary(ops.SHR, second, digit))
    high = b.convert(b.binary(ops.ADD, b.binary(ops.MUL, x_high, y_high), carries), x.type.scalar)
    if x.type.kind is Kind.INT:  # a negative factor was taken for 2^64 more than it is
        for factor, other in ((x, y), (y, x)):
            sign = b.binary(ops.SHR, factor, _filled(factor, 63))
            high = b.binary(ops.SUB, high, b.binary(ops.BIT_AND, sign, other))
    return high


def packed_ballot(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    ballot = b.emit(overload.main_op, vector(U32, 4), args)
    return b.emit(ops.BITCAST, U64, [b.slice(ballot, 0, 2)])


def saturate(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    type = overload.params[0]
    narrow = b.add(ops.CONVERT if type.components else ops.COOPERATIVE_CONVERT, type, [args[1]])
    narrow.foreign = (Foreign("SaturatedToLargestFloat8NormalConversionEXT", []),)
    b.store(args[0], narrow)
    return None


def of_intersection(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """Ask a ray query about its candidate or its committed intersection."""
    type = overload.params[2] if len(args) > 2 else overload.result
    answer = b.emit(overload.main_op, type, args[:1], (_number(args[1]),))
    if len(args) > 2:
        b.store(args[2], answer)
    return answer


def ordered(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """An atomic or a barrier with scopes and semantics. It is relaxed unless it names both a storage and an order."""
    given = {
        role: [_number(arg) for arg, its in zip(args, overload.roles, strict=True) if its == role]
        for role in _ORDERING_ROLES
    }
    literals = given["scope"]
    for storage, semantics in zip(given["storage"], given["semantics"], strict=True):
        literals.append(
            storage | semantics if storage and semantics & ops.ORDERINGS else semantics & ops.VOLATILE_ATOMIC
        )
    operands = args[: overload.roles.index("scope")]
    image = overload.params[0]
    if isinstance(image, Texture):
        sample = operands.pop(2) if image.multisampled else int_constant(0)
        operands[:2] = [b.add(ops.TEXEL_POINTER, pointer(Space.TEXEL, image.result), [*operands[:2], sample])]
    return b.emit(overload.main_op, overload.result, operands, tuple(literals))


def _number(value: Value) -> int:
    assert isinstance(value, Constant)
    return value.integer
