"""The state of the function that is being lifted, and the ways to add to it.

Each instruction is checked against its op's signature as it is made, so what lifts the next one can trust the types of
its operands. A failed check raises Mismatch, which `instructions` reports.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, all_constant, is_constant
from shadeloom.ir.module import Function, Inst, Module, Region, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.passes.recast import Recasts
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.blocks import Block, dominates
from shadeloom.spirv.reader.types import Types, is_pointer_value
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    SCALARS,
    VOID,
    ForeignType,
    Kind,
    Pointer,
    Reference,
    Space,
    Type,
    Value,
    vector,
)
from shadeloom.types.decorations import NONUNIFORM
from shadeloom.types.foreign import Foreign

# These ask more of their operands than their types, so a check of one says nothing of the next.
_CHECKED_EACH_TIME: Final = frozenset([ops.CALL, ops.SAMPLE, ops.GATHER, ops.FETCH, ops.EMIT_VERTEX, ops.END_PRIMITIVE])
_INTEGERS: Final = {(scalar.kind, scalar.bit_size): scalar for scalar in SCALARS if scalar.is_integer}
_POINTER_CAST: Final = (Foreign("OpAccessChain", [None]),)


@final
class Body:
    """With no `function`, it works on constants, and folds what it can.

    `unplaced` has the results that are made anew before each use, which may want them otherwise or not at all.
    `held` has a pointer for each opaque array or struct that was loaded: the IR loads only single handles.
    `unset_handles` are the local variables for such things. Once set, each stands for where its value was loaded from.
    """

    def __init__(self, types: Types, module: Module) -> None:
        self.context = types.context
        self.annotations = types.annotations
        self.types = types
        self.recasts = Recasts(module)
        self.function: Function | None = None
        self.block: Block | None = None
        self.builder = Builder(Region())
        self.homes: dict[int, Block | None] = {}  # the block of each result
        self.values: dict[int, Value] = {}
        self.unplaced: dict[int, Inst] = {}
        self.held: dict[int, Value] = {}
        self.unset_handles: set[int] = set()
        self.last: Inst | None = None  # the latest instruction that is no mere cast
        self.passes_parts = False  # whether a call has taken a pointer to a part of something
        self.matching_types: set[tuple[Type, Type]] = set()  # for OpCopyLogical
        self.heaps: dict[tuple[Space, Type, int], Variable] = {}  # by what a descriptor heap is taken for

        self._access_types: dict[tuple[object, ...], Type] = {}
        self._checked: set[tuple[object, ...]] = set()

    def start(self, function: Function, first: Block) -> None:
        self.function = function
        self.block = first
        self.homes = {}
        self.builder.region = function.body
        self.values = {}
        self.unplaced = {}
        self.held = {}

    def any_value(self, id: int) -> Value:
        """Just as it was made: a pointer may be an address or a foreign value."""
        home, block = self.homes.get(id), self.block
        if home is not block and home is not None and block is not None and not dominates(home, block):
            self.context.fail(f"%{id} is not defined on every path that leads here")
        found = self.values.get(id)
        if found is not None:
            return found
        unplaced = self.unplaced.get(id)
        if unplaced is not None:
            return self.place(unplaced, unplaced.type)
        if id in self.unset_handles:
            self.context.refuse("this release cannot use a local variable for an image or a sampler before it is set")
        if id in self.held:
            self.context.refuse("this release can only take apart, or pass on, an array or a struct of images")
        value = self.context.value(id)
        if isinstance(value, Function) or value.type is VOID or (self.function is None and not is_constant(value)):
            self.context.wrong_id(id, "a value")
        return value

    def place(self, unplaced: Inst, type: Type) -> Inst:
        inst = self.builder.add(unplaced.op, type, unplaced.args.copy())
        inst.flags = unplaced.flags
        return inst

    def value(self, id: int) -> Value:
        """As something to compute with or to store."""
        value = self.any_value(id)
        type = value.type
        if not isinstance(type, Pointer):
            return value
        if type.space is not Space.PHYSICAL and not self.has_variable_pointers(type.space):
            self.context.fail(f"%{id} is a pointer into the {type.space} space, which cannot be used as a value")
        return self.cast_pointer(value, self.declared_type(id))

    def has_variable_pointers(self, space: Space) -> bool:
        declared = self.context.capabilities
        if space is Space.WORKGROUP:
            return "VariablePointers" in declared
        return space is Space.STORAGE and "VariablePointersStorageBuffer" in declared

    def values_from(self, inst: Instruction, start: int) -> list[Value]:
        words = inst.words
        return [self.value(words[index]) for index in range(start, len(words))]

    def address(self, id: int) -> Value:
        """As something to load from or to index."""
        value = self.any_value(id)
        if isinstance(value.type, Pointer):
            return value
        if not is_pointer_value(value.type):
            self.context.fail(f"%{id} is {value.type.name}, not a pointer")
        return self.cast_pointer(value, self.types.address(self.context.definitions[id].type_id))

    def access(self, base: Value, indices: list[Value]) -> Value:
        if not indices:
            return base
        args = [base, *indices]
        parts: list[object] = [base.type]
        for index in indices:
            parts.append(index.type)
            parts.append(index.numbers[0] if isinstance(index, Constant) and index.numbers else None)
        key = tuple(parts)
        type = self._access_types.get(key)
        if type is None:
            type = self._access_types[key] = result_type(ops.ACCESS, args, (), None)
        return self.add(ops.ACCESS, type, args)

    def mark_nonuniform(self, address: Value) -> Value:
        """Only an address that has been indexed can be."""
        if isinstance(address, Inst) and address.op is ops.ACCESS:
            address.flags |= NONUNIFORM
        return address

    def cast_pointer(self, value: Value, type: Type) -> Inst:
        """Between an address and the reference, or the foreign value, that stands for it."""
        if isinstance(value.type, Reference) or isinstance(type, Reference):
            return self.builder.add(ops.ADDRESS_OF if isinstance(type, Reference) else ops.DEREF, type, [value])
        inst = self.builder.add(ops.FOREIGN, type, [value])
        inst.foreign = _POINTER_CAST
        return inst

    def declared_type(self, id: int) -> Type:
        return self.context.type(self.context.definitions[id].type_id)

    def result_type(self, inst: Instruction) -> Type:
        return self.context.type(inst.type_id)

    def check(self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...]) -> None:
        parts: list[object] = [op, type, literals]
        for arg in args:
            parts.append(arg.type)
        key = tuple(parts)
        if key not in self._checked:
            result_type(op, args, literals, type)
            if op not in _CHECKED_EACH_TIME:
                self._checked.add(key)

    def emit(self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...] = ()) -> Value:
        self.check(op, type, args, literals)
        if self.function is None:
            return self.builder.emit(op, type, args, literals)
        return self.add(op, type, args, literals)

    def emit_or_fail(self, op: Op, type: Type, args: list[Value]) -> Value:
        """For a caller that is not lifting an instruction."""
        try:
            return self.emit(op, type, args)
        except Mismatch as mismatch:
            problem = str(mismatch)
        self.context.fail(problem)

    def add(self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...] = ()) -> Inst:
        """Append what the caller has checked."""
        inst = self.last = self.builder.add(op, type, args, literals)
        inst.flags = self.builder.flags
        return inst

    def cast(self, value: Value, type: Type) -> Value:
        """The same integers, with the signedness of `type`."""
        source = value.type
        if source is type:
            return value
        if not (
            source.is_integer and type.is_integer and source.bit_size == type.bit_size and source.rows == type.rows
        ):
            raise Mismatch(f"{source.name} stands where {type.name} is needed")
        if all_constant([value]):
            return self.builder.convert(value, type.scalar)
        return self.builder.add(ops.BITCAST, type, [value])

    def cast_to_kind(self, value: Value, kind: Kind) -> Value:
        return self.cast(value, integers_like(value.type, kind))

    def carry(self, inst: Instruction, op: Op = ops.FOREIGN) -> Inst:
        """The instruction as a foreign one."""
        row = inst.row
        if row.has_result and not row.has_type:
            self.context.fail("this instruction cannot stand in a block")
        ids: list[int] = []
        item = self.context.item(row.name, inst, 2 if row.has_result else 0, ids)
        args = [self._foreign_operand(id) for id in ids]
        carried = self.add(op, self.result_type(inst) if row.has_type else VOID, args)
        carried.foreign = (item,)
        return carried

    def _foreign_operand(self, id: int) -> Value:
        """An address must have the very type that was declared, if that is physical or has a stride."""
        if isinstance(self.context.values.get(id), Function):
            self.context.refuse("this release cannot pass a function to an instruction")
        value = self.any_value(id)
        type = value.type
        if isinstance(type, Pointer):
            declared = self.declared_type(id)
            has_stride = isinstance(declared, ForeignType) and len(declared.foreign) > 1
            if type.space is Space.PHYSICAL or has_stride:
                return self.cast_pointer(value, declared)
        return value


def integers_like(type: Type, kind: Kind) -> Type:
    """The signed or unsigned integers of the same shape and width."""
    if not type.is_integer:
        raise Mismatch(f"{type.name} stands where integers are needed")
    return vector(_INTEGERS[(kind, type.bit_size)], type.rows)
