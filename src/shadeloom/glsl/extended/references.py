"""Buffer references: declaring their types, following them, and arithmetic on them.

The block behind a reference has a symbol that is never lowered. It stands in for a buffer, so that what is reached
through a reference is checked as any other member of a buffer is.
"""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check import arrays
from shadeloom.glsl.check.block_layout import block_layout, laid_out
from shadeloom.glsl.check.blocks import BlockDeclaration
from shadeloom.glsl.check.conversions import apply_unary, read, with_components
from shadeloom.glsl.check.layout_ids import BLOCK, check_layout
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.qualifiers import Qualifiers, Storage
from shadeloom.glsl.symbols import BlockLayout, TypeSymbol, VariableSymbol
from shadeloom.glsl.tree import Binary, Conditional, Expr, Invalid, Literal, Name, Unary
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import (
    ERROR,
    HAS_ERROR,
    HAS_SPECIALIZED_LENGTH,
    HAS_UNSIZED,
    I64,
    U32,
    U64,
    Field,
    Reference,
    Struct,
    Type,
    vector,
)
from shadeloom.types.layouts import round_up

_DEFAULT_ALIGNMENT: Final = 16
_ARITHMETIC: Final = gate("EXT_buffer_reference2")
_AS_VECTOR: Final = gate("EXT_buffer_reference_uvec2")


def declare_ahead(unit: Unit, qualifiers: Qualifiers, name: Token) -> None:
    """`layout(buffer_reference) buffer Node;`"""
    check_layout(unit, qualifiers, qualifiers.storage, BLOCK)
    if unit.body is not None:
        unit.error("qualifier", name.pos, "a type of reference can be declared only outside functions")
    elif qualifiers.setting("buffer_reference") is not None:
        _reference_named(unit, name)


def _reference_named(unit: Unit, name: Token) -> Reference:
    earlier = unit.scopes.in_this_scope(name.text)
    if isinstance(earlier, TypeSymbol) and isinstance(earlier.type, Reference):
        return earlier.type
    reference = Reference(name.text)
    reference.pointee = Struct(name.text, [], is_block=True)  # unless a definition follows
    unit.referenced_blocks[reference] = None
    unit.check_declarable(name)
    unit.declare(TypeSymbol(name.text, name.pos, reference))
    return reference


def define_reference(unit: Unit, block: BlockDeclaration, fields: list[Field]) -> None:
    qualifiers, name = block.qualifiers, block.name
    reference = _reference_named(unit, name)
    earlier = unit.referenced_blocks[reference]
    if earlier is not None:
        unit.redefinition(name.text, name.pos, earlier.pos)
        return
    alignment = qualifiers.setting("buffer_reference_align")
    if alignment is not None and alignment.value & alignment.value - 1:
        unit.error("layout", alignment.pos, "'buffer_reference_align' must be a power of 2")
    reference.alignment = _DEFAULT_ALIGNMENT if alignment is None else alignment.value
    for member in block.members[:-1]:
        arrays.sized(unit, member.name.pos, member.type, False)
    symbol = VariableSymbol("", name.pos, Struct(name.text, fields, is_block=True), Storage.BUFFER)
    unit.referenced_blocks[reference] = symbol
    if not symbol.type.contents & HAS_ERROR:
        layout = block_layout(unit, qualifiers, [(member.name.pos, member.qualifiers) for member in block.members])
        reference.pointee = laid_out(unit, symbol, layout)
        unit.reference_sizes[reference] = _size_of(unit, reference, layout)


def _size_of(unit: Unit, reference: Reference, layout: BlockLayout) -> int:
    """How far adding 1 moves a reference, or 0 if its block has no size."""
    block = reference.pointee
    assert isinstance(block, Struct)
    if block.contents & (HAS_UNSIZED | HAS_SPECIALIZED_LENGTH):
        return 0
    ends = [
        (field.offset or 0) + unit.layouts.of(field.type.plain, layout.rule, member.row_major).size
        for field, member in zip(block.fields, layout.members, strict=False)
    ]
    return round_up(max(ends), reference.alignment)


def dereference(unit: Unit, base: Expr, pos: int) -> Expr:
    reference = read(unit, base)
    if not isinstance(reference.type, Reference):
        return reference
    symbol = unit.referenced_blocks[reference.type]
    if symbol is None:
        return unit.invalid("undefined", pos, f"the members of '{reference.type.name}' have not been declared yet")
    return Name(symbol, pos, reference)


def construct_with_reference(unit: Unit, type: Type, pos: int, args: list[Expr]) -> Expr:
    """A reference from an address or from another, or an address from a reference."""
    source = args[0].type
    if len(args) == 1 and source is type:
        return Unary(ops.BITCAST, type, pos, args[0])
    other = source if isinstance(type, Reference) else type
    if len(args) != 1 or not (isinstance(other, Reference) or other is U64 or other is vector(U32, 2)):
        error = unit.error("constructor", pos, f"cannot make '{type.name}' from '{source.name}'")
        error.hint("a reference converts to and from another reference, a uint64_t or a uvec2")
        return Invalid(pos)
    if other.is_vector:
        unit.language.require(_AS_VECTOR, pos, "converting between a reference and a uvec2")
    address = None if isinstance(type, Reference) else _constant_address(args[0])
    return (
        Unary(ops.BITCAST, type, pos, args[0])
        if address is None
        else apply_unary(unit, ops.BITCAST, type, pos, address)
    )


def _constant_address(expr: Expr) -> Literal | None:
    """No reference is a constant, but one that was made from constants can be turned back into one.

    That makes `uint64_t(Block(0ul) + 1)` the size of a block.
    """
    offset = 0
    while isinstance(expr.type, Reference):
        if isinstance(expr, Unary) and expr.op is ops.BITCAST:
            expr = expr.first
        elif isinstance(expr, Conditional) and (holds := _known(expr.condition)) is not None:
            expr = expr.if_true if holds else expr.if_false
        elif isinstance(expr, Binary):
            base, step = (expr.first, expr.second) if expr.second.type is U64 else (expr.second, expr.first)
            distance = _known(step)
            if distance is None:
                return None
            offset += distance if expr.op is ops.ADD else -distance
            expr = base
        else:
            return None
    if not offset:
        return expr if isinstance(expr, Literal) else None
    start = _known(expr)
    return None if start is None else _address(start + offset, expr.pos)


def _known(expr: Expr) -> int | None:
    """The value of a scalar that is a plain constant."""
    value = expr.value if isinstance(expr, Literal) else None
    return value.integer if isinstance(value, Constant) and value.type.is_scalar else None


def _address(number: int, pos: int) -> Literal:
    return Literal(constant(U64, number % (1 << 64)), pos)


def index_reference(unit: Unit, pos: int, base: Expr, index: Expr) -> Expr:
    offset = byte_offset(unit, pos, base.type, index)
    return offset if offset.type is ERROR else Binary(ops.ADD, base.type, pos, NO_PRECISION, read(unit, base), offset)


def byte_offset(unit: Unit, pos: int, reference: Type, count: Expr) -> Expr:
    """The bytes in `count` of the blocks that a reference leads to, as a uint64_t."""
    if not (count.type.is_scalar and count.type.is_integer):
        return unit.invalid("operands", pos, f"a reference moves by an integer, but this is '{count.type.name}'")
    size = _step(unit, pos, reference)
    if not size:
        return Invalid(pos)
    wide = with_components(unit, with_components(unit, count, I64), U64)
    known = _known(wide)
    if known is not None:
        return _address(known * size, pos)
    return Binary(ops.MUL, U64, pos, NO_PRECISION, wide, _address(size, pos))


def difference(unit: Unit, pos: int, left: Expr, right: Expr) -> Expr:
    """How many blocks lie between two references."""
    size = _step(unit, pos, left.type)
    if not size:
        return Invalid(pos)
    start, end = (with_components(unit, Unary(ops.BITCAST, U64, pos, each), I64) for each in (right, left))
    distance = Binary(ops.SUB, I64, pos, NO_PRECISION, end, start)
    return Binary(ops.DIV, I64, pos, NO_PRECISION, distance, Literal(constant(I64, size), pos))


def _step(unit: Unit, pos: int, reference: Type) -> int:
    """0 after an error."""
    if not unit.language.require(_ARITHMETIC, pos, "arithmetic on a reference"):
        return 0
    size = unit.reference_sizes.get(reference, 0)
    if not size:
        unit.error("operands", pos, f"there is no arithmetic on '{reference.name}', since its block has no size")
    return size
