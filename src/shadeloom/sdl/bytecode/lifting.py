"""Builds the IR of one FUNCTION record.

Values carry no types, so each follows from its operands, and the IR's own signatures judge every instruction. A VAR
that is neither local nor a parameter becomes a stand-in variable, for which each entry point later puts its own.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, NoReturn

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Parameter, Region, Variable
from shadeloom.ir.signatures import Mismatch
from shadeloom.ir.signatures.operands import is_data
from shadeloom.ir.signatures.textures import has_levels
from shadeloom.sdl import operations
from shadeloom.sdl.bytecode import format
from shadeloom.sdl.bytecode.format import VarClass
from shadeloom.sdl.bytecode.records import INVALID, Record, walk
from shadeloom.sdl.bytecode.type_table import TypeTable
from shadeloom.sdl.operations import checked
from shadeloom.types.constants import Constant, from_bits, int_constant, zero
from shadeloom.types.core import (
    F32,
    HAS_UNSIZED,
    I32,
    VOID,
    Array,
    Pointer,
    Space,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    pointer,
    vector,
)
from shadeloom.types.decorations import Decorations
from shadeloom.types.opaque import Texture

_EXITS: Final = {"BREAK": ops.BREAK, "CONTINUE": ops.CONTINUE}
_IGNORED: Final = ("NOP", "TYPE", "NAME")


@dataclass
class Global:
    """What a VAR says of a stage variable or a resource. A buffer's `variable` holds a block made from its `type`."""

    kind: VarClass
    slot: int
    type: Type
    variable: Variable


@dataclass
class _Definition:
    """An id. It is in sight while the block that defined it is open, or always if it has none."""

    value: Value
    block: Region | None
    declared: Type | None = None  # of a buffer


@dataclass
class _Branch:
    """An IF that PHIs may still follow, and its place in its region."""

    inst: Inst
    index: int


class FunctionLifter:
    """`functions` has those that this one calls, by number. `globals` collects what its VARs declare."""

    def __init__(self, types: TypeTable, functions: dict[int, Function], report: Report) -> None:
        self.globals: list[Global] = []
        self._types = types
        self._functions = functions
        self._report = report
        self._b = Builder(Region())
        self._ids: dict[int, _Definition] = {}
        self._names: dict[int, str] = {}
        self._literals: set[int] = set()
        self._stored: set[int] = set()
        self._parameters: dict[int, Parameter] = {}
        self._result: Type | None = None
        self._open: list[Region] = []
        self._loops: list[Inst] = []
        self._handlers: dict[str, Callable[[Record], None]] = {
            "LOOP": self._loop,
            "CALL": self._call,
            "RETURN": self._return,
            "DISCARD": self._discard,
            "SWIZZLE": self._swizzle,
            "FREXP": self._frexp,
            "VAR": self._var,
            "LOAD": self._load,
            "STORE": self._store,
            "MAKE": self._make,
            "FUNC": self._func,
            **dict.fromkeys(_EXITS, self._exit),
            **dict.fromkeys(["LITERALINT", "LITERALFLOAT", "LITERALINT4", "LITERALFLOAT4"], self._literal),
            **dict.fromkeys(format.OPERATORS, self._operator),
            **dict.fromkeys(format.INTRINSIC_TAGS, self._intrinsic),
        }

    def lift(self, record: Record, name: str) -> Function:
        for each in walk(record.blocks[0]):
            if each.name == "STORE":
                self._stored.add(each.operands[0])
            elif each.name == "NAME" and each.operands[0] == format.NAMES_VALUE:
                self._names[each.operands[1]] = each.text
        body = Region()
        try:
            self._block(record.blocks[0], body)
        except Mismatch as mismatch:
            self._fail(str(mismatch))
        self._b.pos = record.pos
        if sorted(self._parameters) != list(range(len(self._parameters))):
            self._fail("the slots of a function's parameters must count from 0, without gaps")
        parameters = [self._parameters[slot] for slot in sorted(self._parameters)]
        function = Function(name, self._result or VOID, parameters, record.pos)
        function.body = body
        return function

    def _fail(self, message: str) -> NoReturn:
        self._report.stop(INVALID, self._b.pos, message)

    # Ids

    def _define(self, id: int, value: Value, declared: Type | None = None) -> None:
        if id in self._ids:
            self._fail(f"%{id} is defined twice")
        if id:
            self._ids[id] = _Definition(value, self._open[-1] if isinstance(value, Inst) else None, declared)
            if isinstance(value, Inst) and not value.name:
                value.name = self._names.get(id, "")

    def _find(self, id: int) -> _Definition:
        definition = self._ids.get(id)
        if definition is None:
            self._fail(f"%{id} is not defined")
        if definition.block is not None and definition.block not in self._open:
            self._fail(f"%{id} is out of sight: only a PHI or a variable carries a value out of its branch or loop")
        return definition

    def _place(self, id: int) -> tuple[Value, Type]:
        """A variable's pointer, or a value, and the type that it has or holds."""
        definition = self._find(id)
        value = definition.value
        if definition.declared is None:
            return value, pointee_of(value) if isinstance(value.type, Pointer) else value.type
        return value if isinstance(definition.declared, Struct) else self._b.member(value, 0), definition.declared

    def _value(self, id: int) -> Value:
        """A variable stands for what it holds."""
        return self._read(*self._place(id))

    def _read(self, place: Value, type: Type) -> Value:
        if not isinstance(place.type, Pointer):
            return place
        if type.contents & HAS_UNSIZED:
            self._fail("an array without a length can only be read element by element")
        return operations.load_as(self._b, place, type)

    def _values(self, ids: list[int]) -> list[Value]:
        return [self._value(id) for id in ids]

    def _data(self, ids: list[int]) -> list[Value]:
        values = self._values(ids)
        if any(value.type.contains_opaque for value in values):
            self._fail("this record cannot take a texture")
        return values

    def _numbers(self, ids: list[int]) -> list[Value]:
        values = self._values(ids)
        for id, value in zip(ids, values, strict=True):
            if not value.type.components:
                self._fail(f"%{id} must be a scalar, a vector or a matrix, not {value.type.name}")
        return values

    # Control flow

    def _block(self, records: list[Record], region: Region) -> None:
        outer, self._b.region = self._b.region, region
        self._open.append(region)
        branch: _Branch | None = None
        for record in records:
            if record.name in _IGNORED:
                continue
            if self._b.region.is_ended:
                self._b.region = Region()  # what follows a jump is checked, and then dropped
            self._b.pos = record.pos
            if record.name == "PHI":
                self._phi(record, branch)
            elif record.name == "IF":
                branch = self._if(record)
            else:
                branch = None
                self._handlers[record.name](record)
        self._open.pop()
        self._b.region = outer

    def _if(self, record: Record) -> _Branch:
        inst = checked(self._b, ops.IF, self._values(record.operands))
        assert isinstance(inst, Inst)
        inst.regions = (Region(), Region())
        for records, region in zip(record.blocks, inst.regions, strict=True):
            self._block(records, region)
        return _Branch(inst, len(self._b.region.insts) - 1)

    def _phi(self, record: Record, branch: _Branch | None) -> None:
        """Each branch that does not leave stores its value in a variable."""
        if branch is None:
            self._fail("a PHI must stand right after an IF")
        out, *sources = record.operands
        after, before = self._b.region, Builder(Region())
        before.pos = record.pos
        variable: Value | None = None
        for id, region in zip(sources, branch.inst.regions, strict=True):
            if not region.is_ended:
                self._b.region = region
                self._open.append(region)
                (value,) = self._data([id])
                self._open.pop()
                variable = variable or before.var(value.type, self._names.get(out, ""))
                checked(self._b, ops.STORE, [variable, value])
        self._b.region = after
        if variable is None:
            self._fail("neither branch of the IF reaches this PHI")
        after.insts[branch.index : branch.index] = before.region.insts
        branch.index += 1
        self._define(out, self._b.load(variable))

    def _loop(self, record: Record) -> None:
        self._loops.append(self._b.control(ops.LOOP, [], 3))
        self._block(record.blocks[0], self._loops[-1].regions[1])
        self._loops.pop()

    def _exit(self, record: Record) -> None:
        if not self._loops:
            self._fail("this record can only stand in a LOOP")
        self._b.exit(_EXITS[record.name], self._loops[-1])

    def _discard(self, record: Record) -> None:
        self._b.add(ops.DISCARD, VOID, [])

    def _return(self, record: Record) -> None:
        values = self._data(record.operands) if record.operands[0] else []
        type = values[0].type if values else VOID
        if self._result not in (None, type):
            self._fail(f"this returns {type.name}, but an earlier RETURN gives {self._result}")
        self._result = type
        self._b.add(ops.RETURN, VOID, values)

    def _call(self, record: Record) -> None:
        number, out, *ids = record.operands
        function = self._functions[number]
        places = [self._place(id) for id in ids]
        arguments = [place if type.contains_opaque else self._read(place, type) for place, type in places]
        result = checked(self._b, ops.CALL, [function, *arguments])
        if function.type is not VOID:
            self._define(out, result)

    # Arithmetic

    def _literal(self, record: Record) -> None:
        out, *words = record.operands
        self._literals.add(out)
        scalar = F32 if "FLOAT" in record.name else I32
        self._define(out, Constant(vector(scalar, len(words)), [from_bits(word, scalar) for word in words]))

    def _operator(self, record: Record) -> None:
        op, values = format.OPERATORS[record.name], self._numbers(record.operands[1:])
        if op is ops.MUL:
            self._define(record.operands[0], operations.multiply(self._b, *values))
        else:
            self._define(record.operands[0], operations.per_component(self._b, op, values))

    def _intrinsic(self, record: Record) -> None:
        out, *ids = record.operands
        values = self._numbers(ids[:2] if record.name == "STEP" else ids)
        self._define(out, operations.intrinsic(self._b, format.INTRINSIC_TAGS[record.name], values))

    def _frexp(self, record: Record) -> None:
        fraction, id, exponent = record.operands
        values = self._numbers([id])
        for out, op in ((fraction, ops.FREXP_FRACT), (exponent, ops.FREXP_EXP)):
            self._define(out, checked(self._b, op, list(values)))

    def _swizzle(self, record: Record) -> None:
        out, id, selector = record.operands
        value = self._value(id)
        letters = list(selector.to_bytes(4, "little"))
        components = tuple(letters[: next((index for index, letter in enumerate(letters) if letter > 3), 4)])
        if not components or not value.type.is_scalar_or_vector or max(components) >= value.type.rows:
            self._fail(f"the selector {selector:#010x} does not choose components of {value.type.name}")
        self._define(out, self._b.swizzle(value, components))

    # The extension

    def _var(self, record: Record) -> None:
        out, type_id, number, slot, flags = record.operands
        type = self._types.get(type_id, record.pos)
        if number > max(VarClass) or flags & ~format.INTERPOLATION:
            self._fail(f"there is no variable of class {number} with the flags {flags}")
        kind, name = VarClass(number), self._names.get(out, "")
        if kind is VarClass.TEXTURE or (kind is VarClass.PARAMETER and type.contains_opaque):
            is_allowed = isinstance(type, Texture)
        else:
            is_allowed = kind is VarClass.STORAGE or is_data(type)
        if not is_allowed:
            self._fail(f"a variable of the class '{kind.name.lower()}' cannot hold {type.name}")
        if kind is VarClass.LOCAL:
            self._define(out, operations.addressable(self._b, zero(type)))
        elif kind is VarClass.PARAMETER:
            self._parameter(out, slot, type, name)
        else:
            self._global(out, Global(kind, slot, type, self._stand_in(kind, slot, type, name, flags)))

    def _parameter(self, out: int, slot: int, type: Type, name: str) -> None:
        if slot in self._parameters:
            self._fail(f"two parameters have the slot {slot}")
        parameter = Parameter(name, pointer(Space.LOOSE, type) if type.contains_opaque else type)
        self._parameters[slot] = parameter
        self._define(out, operations.addressable(self._b, parameter) if out in self._stored else parameter)

    def _stand_in(self, kind: VarClass, slot: int, type: Type, name: str, flags: int) -> Variable:
        space = format.SPACES[kind]
        if space in (Space.UNIFORM, Space.STORAGE):
            type = self._types.block(type, space, name or f"{kind.name.lower()}{slot}", self._b.pos)
        return Variable(name, space, type, Decorations(flags), self._b.pos)

    def _global(self, out: int, declared: Global) -> None:
        self.globals.append(declared)
        is_buffer = declared.kind in (VarClass.UNIFORM, VarClass.STORAGE)
        self._define(out, declared.variable, declared.type if is_buffer else None)

    def _path(self, whole: Type, ids: list[int]) -> tuple[list[Value], Type]:
        """The indices of a part, and its type. One that is computed may be out of range, and then any will do."""
        indices: list[Value] = []
        for id, index in zip(ids, self._values(ids), strict=True):
            if not (index.type.is_scalar and index.type.is_integer):
                self._fail(f"an index must be an integer, not {index.type.name}")
            if not whole.depth and whole.components < 2:
                self._fail(f"{whole.name} has no parts")
            if isinstance(whole, Struct) and not isinstance(index, Constant):
                self._fail("the index of a struct's member must be a literal")
            number = index.integer if isinstance(index, Constant) else 0
            if number < 0 or number >= part_count(whole) > 0:
                if id in self._literals or isinstance(whole, Struct):
                    self._fail(f"{whole.name} has no part {number}")
                index, number = zero(index.type), 0
            indices.append(index)
            whole = part_type(whole, number)
        return indices, whole

    def _load(self, record: Record) -> None:
        out, base, *ids = record.operands
        place, whole = self._place(base)
        indices, type = self._path(whole, ids)
        numbers = tuple(index.integer for index in indices if isinstance(index, Constant))
        if not indices:
            self._define(out, place if type.contains_opaque else self._read(place, type))
        elif isinstance(place.type, Pointer) or len(numbers) < len(indices):
            self._define(out, self._read(self._b.access(operations.addressable(self._b, place), indices), type))
        else:
            self._define(out, self._b.emit(ops.EXTRACT, type, [place], numbers))

    def _store(self, record: Record) -> None:
        base, id, *ids = record.operands
        place, whole = self._place(base)
        if not isinstance(place.type, Pointer):
            self._fail(f"%{base} is not a variable")
        indices, _ = self._path(whole, ids)
        checked(self._b, ops.STORE, [self._b.access(place, indices), self._value(id)])

    def _make(self, record: Record) -> None:
        out, type_id, *ids = record.operands
        type = self._types.get(type_id, record.pos)
        if not is_data(type):
            self._fail(f"no value can have the type {type.name}")
        if not ids:
            self._define(out, zero(type))
        elif isinstance(type, Array | Struct):
            self._define(out, checked(self._b, ops.CONSTRUCT, self._data(ids), type=type))
        else:
            self._define(out, operations.assemble(self._b, type, self._numbers(ids)))

    def _func(self, record: Record) -> None:
        out, type_id, *ids = record.operands
        type, name = self._types.get(type_id, record.pos), record.text
        if name in format.FUNCS:
            result = checked(self._b, format.FUNCS[name], self._numbers(ids), type=type)
        elif name in format.SAMPLE_OPTIONS:
            result = checked(self._b, ops.SAMPLE, self._values(ids), (format.SAMPLE_OPTIONS[name],), type)
        elif name in ("fetch", "size"):
            result = self._texel_or_size(name, self._values(ids), type)
        else:
            self._fail(f"there is no operation {name!r}")
        self._define(out, result)

    def _texel_or_size(self, name: str, values: list[Value], type: Type) -> Value:
        """A level that is left out is 0."""
        texture = values[0].type if values else VOID
        if not isinstance(texture, Texture):
            self._fail(f"'{name}' takes a texture first")
        if has_levels(texture) and len(values) == (2 if name == "fetch" else 1):
            values.append(int_constant(0))
        if name == "size":
            return checked(self._b, ops.QUERY_SIZE, values, type=type)
        options = ops.WITH_LOD if has_levels(texture) else ops.WITH_SAMPLE if texture.multisampled else 0
        return checked(self._b, ops.FETCH, values, (options,), type)
