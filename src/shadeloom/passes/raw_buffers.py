"""Turns accesses to a buffer into loads and stores of words at byte offsets.

This serves any layout, and so is the last resort of a target whose own packing rules cannot match one. The buffer's
block is left with one member, `words`: a runtime-sized array of uints in a storage buffer, and otherwise an array of
uvec4s, which no packing rule pads. Each matrix, array or struct that is moved whole gets a function.

Before:
    %p: ptr<storage, float> = access @particles, 0, %i, 1
    %mass = load %p
After, where a particle takes 32 bytes and its mass is at 12:
    %at = add (mul %i, 8u), 3u
    %p = access @particles, 0, %at
    %mass: float = bitcast (load %p)

`Words` spells the accesses as above. A target that has instructions for this overrides it.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region, Variable, default_of
from shadeloom.ir.op import Op
from shadeloom.passes.elements import enter_loop, needs_loop, spill
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.types.constants import Constant, constant, int_constant
from shadeloom.types.core import (
    U32,
    UNSIZED,
    VOID,
    Array,
    Field,
    Kind,
    Matrix,
    Space,
    Specialized,
    Struct,
    Type,
    Value,
    array,
    arrayed_like,
    matrix,
    part_count,
    part_type,
    pointer,
    vector,
    without_arrays,
)
from shadeloom.types.decorations import NONUNIFORM

HALF: Final = 2
WORD: Final = 4
ROW: Final = 16  # the bytes of a uvec4

_ADDRESS: Final = vector(U32, 2)  # the words of a buffer reference

ATOMIC_OPS: Final = (
    ops.ATOMIC_LOAD,
    ops.ATOMIC_STORE,
    ops.ATOMIC_ADD,
    ops.ATOMIC_SUB,
    ops.ATOMIC_MIN,
    ops.ATOMIC_MAX,
    ops.ATOMIC_AND,
    ops.ATOMIC_OR,
    ops.ATOMIC_XOR,
    ops.ATOMIC_EXCHANGE,
    ops.ATOMIC_COMPARE_EXCHANGE,
)


def lower_raw_buffers(module: Module, buffers: list[Variable], words: Words) -> None:
    """Retypes `buffers` in place, so whoever wants their members' offsets must look first. Bools need no other pass."""
    if buffers:
        _Lowering(module, buffers, words).lower()


@final
class Place:
    """What a pointer into a buffer leads to. Its byte offset is `start` plus each of `terms`' index times stride."""

    def __init__(self, variable: Variable, type: Type) -> None:
        self.variable = variable
        self.type = type  # with its layout
        self.selectors: list[Value] = []  # the indices that choose one of an array of buffers
        self.flags = 0  # NONUNIFORM, if they are
        self.start = 0
        self.terms: list[tuple[Value, int]] = []
        self.spread = 0  # the bytes between a vector's components, if they are not adjacent

    def moved(self, type: Type, bytes: int = 0) -> Place:
        place = Place(self.variable, type)
        place.selectors = self.selectors
        place.flags = self.flags
        place.start = self.start + bytes
        place.terms = self.terms
        return place

    def part(self, index: Value) -> Place:
        whole = self.type
        if isinstance(whole, Struct):
            assert isinstance(index, Constant)
            field = whole.fields[index.integer]
            return self.moved(field.type, field.offset or 0)
        place = self.moved(part_type(whole, 0))
        if isinstance(whole, Array) and not whole.stride:
            place.selectors = [*self.selectors, index]
        elif isinstance(index, Constant):
            place.start += index.integer * self._stride()
        else:
            place.terms = [*self.terms, (index, self._stride())]
        if isinstance(whole, Matrix) and whole.row_major:
            place.spread = whole.stride
        return place

    def _stride(self) -> int:
        whole = self.type
        if isinstance(whole, Array) or (isinstance(whole, Matrix) and not whole.row_major):
            return whole.stride
        return self.spread or scalar_bytes(whole)

    def steps_by(self, unit: int) -> bool:
        """Whether the offset's remainder by `unit` is known now."""
        return all(stride % unit == 0 for _, stride in self.terms)

    def starts_word(self) -> bool:
        return self.steps_by(WORD) and self.start % WORD == 0

    def offset(self, builder: Builder, unit: int = 1) -> Value:
        """As a uint, in units of so many bytes. `steps_by(unit)` must hold."""
        total: Value | None = None
        for index, stride in self.terms:
            term = builder.convert(index, U32)
            if stride != unit:
                term = builder.binary(ops.MUL, term, constant(U32, stride // unit))
            total = term if total is None else builder.binary(ops.ADD, total, term)
        start = constant(U32, self.start // unit)
        if total is None:
            return start
        return builder.binary(ops.ADD, total, start) if start.integer else total

    def buffer(self, builder: Builder, indices: list[Value]) -> Value:
        """A pointer to the block of words, or by `indices` into it."""
        address = builder.access(self.variable, self.selectors + indices)
        if isinstance(address, Inst):
            address.flags = self.flags
        return address


def scalar_bytes(type: Type) -> int:
    return WORD if type.kind is Kind.BOOL else type.bit_size // 8


def reinterpret(builder: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else builder.emit(ops.BITCAST, type, [value])


class Words:
    """Reaches a buffer through its array of words.

    The places that it loads and stores are numbers or vectors of them, with adjacent components in at most 16 bytes.
    """

    def __init__(self, report: Report) -> None:
        self.report = report

    def unit(self, place: Place) -> int:
        """The bytes that an offset counts in when it is passed to a function."""
        is_row = place.variable.space is not Space.STORAGE and place.steps_by(ROW) and place.start % ROW == 0
        return ROW if is_row else WORD if place.starts_word() else HALF

    def load(self, builder: Builder, place: Place) -> Value:
        if place.type.bit_size == 16 and not _fills_words(place):
            return self._load_halves(builder, place)
        count = self._word_count(builder, place)
        if not count:
            return builder.add(ops.UNDEF, place.type, [])
        lane = place.start % ROW // WORD
        if place.variable.space is not Space.STORAGE and place.steps_by(ROW) and lane + count <= 4:
            row = builder.load(place.buffer(builder, [int_constant(0), place.offset(builder, ROW)]))
            return reinterpret(builder, builder.slice(row, lane, count), place.type)
        words: list[Value] = [builder.load(self._word(builder, place, index)) for index in range(count)]
        bits = words[0] if count == 1 else builder.emit(ops.CONSTRUCT, vector(U32, count), words)
        return reinterpret(builder, bits, place.type)

    def store(self, builder: Builder, place: Place, value: Value) -> None:
        count = self._word_count(builder, place)
        if count:
            bits = reinterpret(builder, value, vector(U32, count))
            for index in range(count):
                builder.store(self._word(builder, place, index), builder.slice(bits, index, 1))

    def atomic(self, builder: Builder, place: Place, inst: Inst) -> Value:
        type = place.type
        is_ordering = inst.op is ops.ATOMIC_MIN or inst.op is ops.ATOMIC_MAX
        is_arithmetic = is_ordering or inst.op is ops.ATOMIC_ADD
        if type.bit_size != 32 or (is_ordering and type is not U32) or (is_arithmetic and not type.is_integer):
            self._refuse(builder, f"{inst.op.name} of {type.name}")
            return builder.add(ops.UNDEF, type, [])
        args = [self._word(builder, place, 0)] + [reinterpret(builder, arg, U32) for arg in inst.args[1:]]
        if inst.op is ops.ATOMIC_STORE:
            return builder.add(inst.op, VOID, args, inst.literals)
        return reinterpret(builder, builder.add(inst.op, U32, args, inst.literals), type)

    def size(self, builder: Builder, place: Place) -> Value:
        """The bytes of the whole storage buffer, as a uint."""
        count = builder.add(ops.ARRAY_LENGTH, U32, [place.buffer(builder, [])], (0,))
        return builder.binary(ops.MUL, count, constant(U32, WORD))

    def _load_halves(self, builder: Builder, place: Place) -> Value:
        scalar = place.type.scalar
        first = place.offset(builder, HALF)
        parts: list[Value] = []
        for index in range(place.type.rows):
            half = builder.binary(ops.ADD, first, constant(U32, index)) if index else first
            word = place.moved(U32, -place.start)
            word.terms = [(builder.binary(ops.DIV, half, constant(U32, 2)), WORD)]
            pair = reinterpret(builder, builder.load(self._word(builder, word, 0)), vector(scalar, 2))
            parts.append(
                builder.emit(ops.EXTRACT_DYNAMIC, scalar, [pair, builder.binary(ops.REM, half, constant(U32, 2))])
            )
        return parts[0] if len(parts) == 1 else builder.emit(ops.CONSTRUCT, place.type, parts)

    def _word(self, builder: Builder, place: Place, index: int) -> Value:
        place = place.moved(U32, index * WORD)
        indices: list[Value]
        if place.variable.space is Space.STORAGE:
            indices = [place.offset(builder, WORD)]
        elif place.steps_by(ROW):
            indices = [place.offset(builder, ROW), int_constant(place.start % ROW // WORD)]
        else:
            word = place.offset(builder, WORD)
            indices = [builder.binary(op, word, constant(U32, 4)) for op in (ops.DIV, ops.REM)]
        return place.buffer(builder, [int_constant(0), *indices])

    def _word_count(self, builder: Builder, place: Place) -> int:
        """0, and a refusal, for a part of a word: another invocation may be writing the rest."""
        if place.type.bit_size < 32 and not _fills_words(place):
            self._refuse(builder, f"this access to {place.type.name}")
            return 0
        return place.type.components * place.type.bit_size // 32

    def _refuse(self, builder: Builder, what: str) -> None:
        message = f"this buffer's layout can only be kept as 32-bit words, which do not allow {what}"
        self.report.unsupported("buffer-layout", builder.pos, message).hint("the target 'spirv' keeps any layout")


@final
class _Lowering:
    def __init__(self, module: Module, buffers: list[Variable], words: Words) -> None:
        self.module = module
        self.buffers = buffers
        self.words = words
        self.places: dict[Value, Place] = {buffer: Place(buffer, buffer.pointee) for buffer in buffers}
        self.functions: dict[tuple[Op, Variable, Type, int, int], Function] = {}

    def lower(self) -> None:
        for buffer in self.buffers:
            buffer.type = pointer(buffer.space, arrayed_like(_block_of_words(buffer), buffer.pointee))
        rules: dict[Op, Rule] = dict.fromkeys(ATOMIC_OPS, self._atomic)
        rules[ops.ACCESS] = self._access
        rules[ops.LOAD] = self._load
        rules[ops.STORE] = self._store
        rules[ops.STORE_SWIZZLE] = self._store_swizzle
        rules[ops.ARRAY_LENGTH] = self._array_length
        for function in list(self.module.functions):
            rewrite(function, rules)

    def _access(self, builder: Builder, inst: Inst) -> Value | None:
        """The instruction is dropped, and lives on as the key of its place."""
        place = self.places.get(inst.args[0])
        if place is None:
            return None
        for index in inst.args[1:]:
            place = place.part(index)
        if place.selectors:
            place.flags |= inst.flags & NONUNIFORM
        self.places[inst] = place
        return inst

    def _load(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        if place is None:
            return None
        builder.flags = 0
        value = self._read(builder, place)
        if isinstance(value, Inst):
            value.name = inst.name
        return value

    def _store(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        if place is None:
            return None
        self._write(builder, place, inst.args[1])
        return inst

    def _store_swizzle(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        if place is None:
            return None
        first = inst.literals[0]
        value = inst.args[1]
        if not place.spread and inst.literals == tuple(range(first, first + len(inst.literals))):
            self._write(builder, place.moved(value.type, first * scalar_bytes(value.type)), value)
        else:
            for index, component in enumerate(inst.literals):
                self._write(builder, place.part(int_constant(component)), builder.slice(value, index, 1))
        return inst

    def _atomic(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        return None if place is None else self.words.atomic(builder, place, inst)

    def _array_length(self, builder: Builder, inst: Inst) -> Value | None:
        block = self.places.get(inst.args[0])
        if block is None:
            return None
        place = block.part(int_constant(inst.literals[0]))
        assert isinstance(place.type, Array)
        size = self.words.size(builder, place)
        if place.start:
            start = constant(U32, place.start)
            size = builder.binary(ops.SUB, builder.binary(ops.MAX, size, start), start)
        return builder.binary(ops.DIV, size, constant(U32, place.type.stride))

    def _read(self, builder: Builder, place: Place) -> Value:
        type = place.type
        if type.kind is Kind.REFERENCE:
            return builder.add(ops.BITCAST, type, [self.words.load(builder, place.moved(_ADDRESS))])
        if not type.is_scalar_or_vector:
            return self._call(builder, ops.LOAD, place, [])
        if _is_scattered(place):
            return self._read_parts(builder, place)
        if type.kind is Kind.BOOL:
            return builder.convert(self.words.load(builder, place.moved(vector(U32, type.rows))), type.scalar)
        return self.words.load(builder, place)

    def _write(self, builder: Builder, place: Place, value: Value) -> None:
        type = place.type
        if type.kind is Kind.REFERENCE:
            self.words.store(builder, place.moved(_ADDRESS), builder.add(ops.BITCAST, _ADDRESS, [value]))
        elif not type.is_scalar_or_vector:
            self._call(builder, ops.STORE, place, [value])
        elif _is_scattered(place):
            self._write_parts(builder, place, value)
        elif type.kind is Kind.BOOL:
            self.words.store(builder, place.moved(vector(U32, type.rows)), builder.convert(value, U32))
        else:
            self.words.store(builder, place, value)

    def _read_parts(self, builder: Builder, place: Place) -> Value:
        type = place.type
        if isinstance(type, Matrix) and type.row_major:
            return builder.emit(ops.TRANSPOSE, type.plain, [self._read_parts(builder, place.moved(_rows(type)))])
        if isinstance(type, Array) and needs_loop(type):
            outside = builder.region
            result = builder.var(type.plain, "result")
            index = enter_loop(builder, type)
            builder.store(builder.access(result, [index]), self._read(builder, place.part(index)))
            builder.region = outside
            return builder.load(result)
        parts = [self._read(builder, place.part(int_constant(index))) for index in range(part_count(type))]
        return builder.add(ops.CONSTRUCT, type.plain, parts)

    def _write_parts(self, builder: Builder, place: Place, value: Value) -> None:
        type = place.type
        if isinstance(type, Matrix) and type.row_major:
            rows = _rows(type)
            self._write_parts(builder, place.moved(rows), builder.emit(ops.TRANSPOSE, rows.plain, [value]))
        elif isinstance(type, Array) and needs_loop(type):
            elements = spill(builder, value)
            index = enter_loop(builder, type)
            self._write(builder, place.part(index), builder.load(builder.access(elements, [index])))
        else:
            for number in range(part_count(type)):
                self._write(builder, place.part(int_constant(number)), builder.extract(value, number))

    def _call(self, builder: Builder, op: Op, place: Place, values: list[Value]) -> Value:
        """Call the function that does `op`, a load or a store, on a whole matrix, array or struct."""
        unit = self.words.unit(place)
        key = (op, place.variable, place.type, unit, place.flags)
        if key not in self.functions:
            self.functions[key] = self._function(op, place, unit, builder.pos)
        function = self.functions[key]
        selectors = [builder.convert(selector, U32) for selector in place.selectors]
        offset = place.offset(builder, unit) if place.steps_by(unit) else constant(U32, 0)  # else it is refused
        return builder.add(ops.CALL, function.type, [function, *selectors, offset, *values])

    def _function(self, op: Op, place: Place, unit: int, pos: int) -> Function:
        type = place.type.plain
        selectors = [Parameter("which", U32) for _ in place.selectors]
        offset = Parameter("offset", U32)
        inside = Place(place.variable, place.type)
        inside.selectors = list(selectors)
        inside.flags = place.flags
        inside.terms = [(offset, unit)]
        name = f"{op.name}_{without_arrays(type).name}" + ("_array" if isinstance(type, Array) else "")
        function = Function(name, type if op is ops.LOAD else VOID, [*selectors, offset], pos)
        builder = Builder(function.body)
        builder.pos = pos
        if op is ops.LOAD:
            builder.add(ops.RETURN, VOID, [self._read_parts(builder, inside)])
        else:
            function.parameters.append(Parameter("value", type))
            self._write_parts(builder, inside, function.parameters[-1])
        self.module.functions.append(function)
        return function


def _fills_words(place: Place) -> bool:
    return place.starts_word() and place.type.rows * scalar_bytes(place.type) % WORD == 0


def _is_scattered(place: Place) -> bool:
    """Whether a vector must be moved one component at a time."""
    return place.spread != 0 or place.type.rows * scalar_bytes(place.type) > ROW


def _rows(type: Matrix) -> Matrix:
    """The column-major matrix that has the same bytes as a row-major one."""
    return matrix(type.scalar, type.rows, type.columns, type.stride)


def _block_of_words(buffer: Variable) -> Struct:
    block = without_arrays(buffer.pointee)
    words = array(U32, UNSIZED, WORD) if buffer.space is Space.STORAGE else _array_of_rows(block)
    plain = Struct(block.name, [Field("words", words.plain)], True)
    return Struct(block.name, [Field("words", words, 0)], True, plain)


def _array_of_rows(block: Type) -> Array:
    builder = Builder(Region())  # stays empty: all operands are constants
    padded = builder.binary(ops.ADD, _end(builder, block), constant(U32, ROW - 1))
    rows = builder.binary(ops.DIV, padded, constant(U32, ROW))
    default = default_of(rows)
    assert default is not None
    return array(vector(U32, 4), max(default.integer, 1), ROW, rows if isinstance(rows, Specialized) else None)


def _end(builder: Builder, type: Type) -> Value:
    """The bytes up to the end of a laid-out type: a constant, which is specialised if the last array's length is."""
    if isinstance(type, Struct):
        if not type.fields:
            return constant(U32, 0)
        last = max(type.fields, key=_offset)
        return builder.binary(ops.ADD, _end(builder, last.type), constant(U32, _offset(last)))
    if isinstance(type, Array):
        length = constant(U32, type.length) if type.specialized is None else builder.convert(type.specialized, U32)
        return builder.binary(ops.MUL, length, constant(U32, type.stride))
    if isinstance(type, Matrix):
        return constant(U32, type.stride * (type.rows if type.row_major else type.columns))
    return constant(U32, type.rows * scalar_bytes(type))


def _offset(field: Field) -> int:
    return field.offset or 0
