"""Spells one lowered function as records.

The format has no pointers: an `access` is folded into the LOAD or STORE that uses it. Parameters, global variables and
constants are declared at the head of the function, where every branch sees them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, Protocol

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import MAX_REGION_DEPTH, Function, Inst, Region, Stage, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.pointers import chain_of
from shadeloom.sdl.bytecode import format
from shadeloom.sdl.bytecode.format import VarClass
from shadeloom.sdl.bytecode.lowering import refuse
from shadeloom.sdl.bytecode.records import Record, walk
from shadeloom.sdl.interface import LONGEST_ARRAY
from shadeloom.types.constants import Constant, int_constant, to_bits, zero
from shadeloom.types.core import BOOL, F32, I32, VOID, Kind, Pointer, Type, Value, part_count, part_type, vector

_TAGS: Final = {op: name for name, op in (format.OPERATORS | format.INTRINSIC_TAGS).items()} | {
    ops.SCALE: "MULTIPLY",
    ops.MATMUL: "MULTIPLY",
}
_FUNCS: Final = {op: name for name, op in format.FUNCS.items()} | {ops.QUERY_SIZE: "size"}
_SAMPLES: Final = {options: name for name, options in format.SAMPLE_OPTIONS.items()}
_LACKING: Final = (
    (ops.SPARSE, "sparse lookup"),
    (ops.WITH_OFFSET, "lookup with an offset"),
    (ops.WITH_MIN_LOD, "lookup with a least level"),
)
_JUMPS: Final = {ops.DISCARD: "DISCARD", ops.BREAK: "BREAK", ops.CONTINUE: "CONTINUE"}


class FileScope(Protocol):
    """What a function's code needs of the file around it."""

    report: Report
    with_names: bool
    function_numbers: dict[Value, int]
    places: dict[Variable, tuple[VarClass, int]]  # the class and the slot

    def type_id(self, type: Type, pos: int) -> int: ...


class FunctionWriter:
    def __init__(self, file: FileScope, function: Function, stage: Stage) -> None:
        self._file = file
        self._function = function
        self._stage = stage
        self._pos = function.pos
        self._head: list[Record] = []
        self._code: list[Record] = []
        self._depth = 0
        self._ids: dict[Value, int] = {}
        self._literals: dict[tuple[Type, tuple[int, ...]], int] = {}
        self._last_id = 0
        self._handlers: dict[Op, Callable[[Inst], int | None]] = {
            ops.IF: self._if,
            ops.LOOP: self._loop,
            ops.WHILE: self._while,
            ops.RETURN: self._return,
            ops.UNREACHABLE: self._return,
            ops.CALL: self._call,
            ops.VAR: lambda inst: self._declare(self._code, inst.name, pointee_of(inst), VarClass.LOCAL),
            ops.LOAD: self._load,
            ops.STORE: self._store,
            ops.EXTRACT: self._extract,
            ops.EXTRACT_DYNAMIC: self._extract,
            ops.SWIZZLE: self._swizzle,
            ops.UNDEF: lambda inst: self._id(zero(inst.type)),
            ops.FREXP_FRACT: self._frexp,
            ops.FREXP_EXP: self._frexp,
            ops.SAMPLE: self._sample,
            **dict.fromkeys([ops.ACCESS, ops.YIELD], lambda inst: None),
            **dict.fromkeys([ops.COPY, ops.TEXTURE_OF], lambda inst: self._id(inst.args[0])),
            **dict.fromkeys([ops.CONSTRUCT, ops.SPLAT, ops.CONVERT], self._make),
            **dict.fromkeys(_JUMPS, lambda inst: self._code.append(Record(_JUMPS[inst.op], []))),
            **dict.fromkeys(_FUNCS, lambda inst: self._func(inst, _FUNCS[inst.op], inst.args)),
            **dict.fromkeys(_TAGS, self._tagged),
            ops.FETCH: self._fetch,
        }

    def write(self, variables: list[Variable]) -> list[Record]:
        """The code, which declares `variables` whether or not it uses them."""
        for slot, parameter in enumerate(self._function.parameters):
            is_texture = isinstance(parameter.type, Pointer)
            type = pointee_of(parameter) if is_texture else parameter.type
            id = self._declare(self._head, parameter.name, type, VarClass.PARAMETER, slot)
            self._ids[parameter] = id if is_texture else self._add(self._head, "LOAD", [id])
        for variable in variables:
            self._id(variable)
        body = self._block(self._function.body)
        if self._function.type is not VOID and not any(record.name == "RETURN" for record in walk(body)):
            # Only a RETURN says what a function gives, so one that always discards gets one that never runs.
            never = Record("RETURN", [self._id(zero(self._function.type))])
            body.insert(0, Record("IF", [self._id(zero(BOOL))], blocks=[[never], []]))
        return self._head + body + ([] if self._function.body.is_ended else [Record("RETURN", [0])])

    # Ids

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def _add(self, records: list[Record], name: str, operands: list[int], text: str = "") -> int:
        """Append a record whose first operand is its result."""
        records.append(Record(name, [self._new_id(), *operands], text))
        return self._last_id

    def _type(self, type: Type) -> int:
        return self._file.type_id(type, self._pos)

    def _declare(
        self, records: list[Record], name: str, type: Type, kind: VarClass, slot: int = 0, flags: int = 0
    ) -> int:
        id = self._add(records, "VAR", [self._type(type), kind, slot, flags])
        if name and self._file.with_names:
            records.append(Record("NAME", [format.NAMES_VALUE, id, 0], name))
        return id

    def _id(self, value: Value) -> int:
        if value not in self._ids:
            if isinstance(value, Constant):
                self._ids[value] = self._constant(value)
            elif isinstance(value, Variable) and value in self._file.places:
                self._ids[value] = self._global(value)
            else:
                if not isinstance(value, Inst):  # an instruction without an id has been refused already
                    refuse(self._file.report, "unsupported-op", self._pos, f"such value of type {value.type.name}")
                return 0
        return self._ids[value]

    def _ids_of(self, values: list[Value]) -> list[int]:
        return [self._id(value) for value in values]

    def _global(self, variable: Variable) -> int:
        kind, slot = self._file.places[variable]
        self._file.type_id(variable.pointee, variable.pos)
        is_located = kind in (VarClass.INPUT, VarClass.OUTPUT)
        flags = variable.decorations.flags & format.INTERPOLATION if is_located else 0
        return self._declare(self._head, variable.name, variable.pointee, kind, slot, flags)

    def _constant(self, value: Constant) -> int:
        type = value.type
        if not type.components:
            return self._add(self._head, "MAKE", [self._type(type), *[self._id(item) for item in value.items]])
        key = (type, tuple(to_bits(number, type.scalar) for number in value.numbers))
        if key not in self._literals:
            self._literals[key] = self._numbers(value, list(key[1]))
        return self._literals[key]

    def _numbers(self, value: Constant, words: list[int]) -> int:
        """Literals are ints and floats, one or four at a time. The rest is made from those."""
        type = value.type
        scalar, suffix = (F32, "FLOAT") if type.kind is Kind.FLOAT else (I32, "INT")
        if type.bit_size not in (1, 32):
            return self._add(self._head, "MAKE", [self._type(type)])
        if type in (scalar, vector(scalar, 4)):
            return self._add(self._head, f"LITERAL{suffix}{'4' * (len(words) > 1)}", words)
        if type.is_matrix:
            parts = [self._constant(value.part(column)) for column in range(type.columns)]
        elif len(set(words)) == 1:
            parts = [self._add(self._head, f"LITERAL{suffix}", words[:1])]
        else:
            parts = [self._add(self._head, f"LITERAL{suffix}", [word]) for word in words]
        return self._add(self._head, "MAKE", [self._type(type), *parts])

    # Control flow

    def _block(self, *regions: Region) -> list[Record]:
        """The regions one after the other, up to the first jump."""
        if self._depth > MAX_REGION_DEPTH:
            self._file.report.limit(self._pos, f"branches and loops nest deeper than the limit of {MAX_REGION_DEPTH}")
        outer, self._code = self._code, []
        self._depth += 1
        for region in regions:
            for inst in region.insts:
                self._instruction(inst)
            if region.is_ended and region.insts[-1].op is not ops.WHILE:
                break
        self._depth -= 1
        block, self._code = self._code, outer
        return block

    def _instruction(self, inst: Inst) -> None:
        self._pos = inst.pos
        handler = self._handlers.get(inst.op)
        if handler is None:
            refuse(self._file.report, "unsupported-op", inst.pos, f"operation like '{inst.op.name}'")
        elif (id := handler(inst)) is not None:
            self._ids[inst] = id

    def _if(self, inst: Inst) -> int | None:
        condition = self._id(inst.args[0])
        record = Record("IF", [condition], blocks=[self._block(region) for region in inst.regions])
        self._code.append(record)
        if inst.type is VOID:
            return None
        ends = [region.insts[-1] for region in inst.regions]
        values = [self._id(end.args[0]) if end.op is ops.YIELD else 0 for end in ends]
        if not any(values):
            return self._id(zero(inst.type))
        return self._add(self._code, "PHI", [value or max(values) for value in values])

    def _loop(self, inst: Inst) -> None:
        body = self._block(*inst.regions)
        self._code.append(Record("LOOP", [], blocks=[body]))

    def _while(self, inst: Inst) -> None:
        self._code.append(Record("IF", [self._id(inst.args[0])], blocks=[[], [Record("BREAK", [])]]))

    def _return(self, inst: Inst) -> None:
        result = self._function.type
        value = 0 if result is VOID else self._id(inst.args[0] if inst.args else zero(result))
        self._code.append(Record("RETURN", [value]))

    def _call(self, inst: Inst) -> int:
        arguments = self._ids_of(inst.args[1:])
        out = 0 if inst.type is VOID else self._new_id()
        self._code.append(Record("CALL", [self._file.function_numbers[inst.args[0]], out, *arguments]))
        return out

    # Values

    def _indices(self, whole: Type, indices: list[Value]) -> list[int]:
        """A constant index must be a literal, and in range: one that is not has no meaning, so any will do."""
        ids: list[int] = []
        for index in indices:
            number = 0
            if isinstance(index, Constant):
                number = min(max(index.integer, 0), (part_count(whole) or LONGEST_ARRAY) - 1)
                index = int_constant(number)
            ids.append(self._id(index))
            whole = part_type(whole, number)
        return ids

    def _load(self, inst: Inst) -> int:
        root, indices = chain_of(inst.args[0])
        if inst.type.contains_opaque:
            return self._id(root)
        return self._add(self._code, "LOAD", [self._id(root), *self._indices(pointee_of(root), indices)])

    def _store(self, inst: Inst) -> None:
        root, indices = chain_of(inst.args[0])
        operands = [self._id(root), self._id(inst.args[1]), *self._indices(pointee_of(root), indices)]
        self._code.append(Record("STORE", operands))

    def _extract(self, inst: Inst) -> int:
        whole = inst.args[0]
        if whole.type.is_vector and inst.literals:
            return self._swizzle(inst)
        indices = inst.args[1:] + [int_constant(index) for index in inst.literals]
        return self._add(self._code, "LOAD", [self._id(whole), *self._indices(whole.type, indices)])

    def _swizzle(self, inst: Inst) -> int:
        selector = bytes(inst.literals).ljust(4, bytes([format.SWIZZLE_END]))
        return self._add(self._code, "SWIZZLE", [self._id(inst.args[0]), int.from_bytes(selector, "little")])

    def _make(self, inst: Inst) -> int:
        return self._add(self._code, "MAKE", [self._type(inst.type), *self._ids_of(inst.args)])

    def _tagged(self, inst: Inst) -> int:
        padding = [0] if inst.op is ops.STEP else []  # SDL's dumper takes a third input for granted
        return self._add(self._code, _TAGS[inst.op], self._ids_of(inst.args) + padding)

    def _frexp(self, inst: Inst) -> int:
        value, out = self._id(inst.args[0]), self._new_id()
        self._code.append(Record("FREXP", [out, value, 0] if inst.op is ops.FREXP_FRACT else [0, value, out]))
        return out

    def _func(self, inst: Inst, name: str, args: list[Value]) -> int:
        return self._add(self._code, "FUNC", [self._type(inst.type), *self._ids_of(args)], name)

    def _fetch(self, inst: Inst) -> int | None:
        if not inst.literals[0] & ops.SPARSE:
            return self._func(inst, "fetch", inst.args)
        refuse(self._file.report, "unsupported-op", inst.pos, "sparse lookup")
        return None

    def _sample(self, inst: Inst) -> int | None:
        """In a vertex shader a comparison reads level 0 without saying so."""
        options, last = inst.literals[0], inst.args[-1]
        is_level_zero = (
            options == ops.WITH_REFERENCE | ops.WITH_LOD and isinstance(last, Constant) and not last.numbers[0]
        )
        if is_level_zero and self._stage is Stage.VERT:
            return self._func(inst, _SAMPLES[ops.WITH_REFERENCE], inst.args[:-1])
        if options in _SAMPLES:
            return self._func(inst, _SAMPLES[options], inst.args)
        what = next((what for bit, what in _LACKING if options & bit), "depth comparison that chooses its level")
        refuse(self._file.report, "unsupported-op", inst.pos, what)
        return None
