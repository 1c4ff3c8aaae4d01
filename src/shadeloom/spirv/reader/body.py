"""The state of the function that is being lifted, and the ways to add to it.

Each instruction is checked against its op's signature as it is made, so what lifts the next one can trust the types of
its operands. A failed check raises Mismatch, which `instructions` reports.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, all_constant, is_constant
from shadeloom.ir.module import Function, Inst, Module, Region, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.passes.recast import Recasts
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.blocks import Block, Dominators
from shadeloom.spirv.reader.types import Types, is_pointer_value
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

_INTEGERS: Final = {(scalar.kind, scalar.bit_size): scalar for scalar in SCALARS if scalar.is_integer}
_POINTER_CAST: Final = (Foreign("OpAccessChain", [None]),)


@final
class Body:
    """With no `function`, it works on constants, and folds what it can.

    Blocks are numbered through the whole module, from 1, and each result has the number of its own as its `home`.
    `may_escape` says whether some result may have been used outside the region that it was made in.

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
        self.home: i64 = -1  # of the current block
        self.first_home: i64 = 1  # of the function's first block
        self.may_escape = False
        self.builder = Builder(Region())
        self.unplaced: dict[int, Inst] = {}
        self.held: dict[int, Value] = {}
        self.unset_handles: set[int] = set()
        self.last: Inst | None = None  # the latest instruction that is no mere cast
        self.passes_parts = False  # whether a call has taken a pointer to a part of something
        self.matching_types: set[tuple[Type, Type]] = set()  # for OpCopyLogical
        self.heaps: dict[tuple[Space, Type, int], Variable] = {}  # by what a descriptor heap is taken for
        self._dominators = Dominators([])

    def start(self, function: Function, dominators: Dominators) -> None:
        self.function = function
        self.first_home += len(self._dominators.blocks)
        self.home = self.first_home
        self.may_escape = dominators.blocks[0].continue_target is not None
        self.builder.region = function.body
        self._dominators = dominators

    def enter(self, block: Block) -> None:
        self.home = self.first_home + block.order

    def _check_home(self, definition: Instruction) -> None:
        """Of a result that has been lifted, and is now used."""
        home, first = definition.home, self.first_home
        if home == self.home or home == first:
            return
        if home < first:
            self.context.wrong_id(definition.result_id, "a value")
        if not self._dominators.dominates(home - first, self.home - first):
            self.context.fail(f"%{definition.result_id} is not defined on every path that leads here")
        self.may_escape = True

    def holder(self, id: i64) -> Value | None:
        """What `held` has for it."""
        if not self.held or id not in self.held:
            return None
        self._check_home(self.context.known(id))
        return self.held[id]

    def yet_to_place(self, id: i64) -> Inst | None:
        """What `unplaced` has for it."""
        if not self.unplaced or id not in self.unplaced:
            return None
        self._check_home(self.context.known(id))
        return self.unplaced[id]

    def any_value(self, id: i64) -> Value:
        """Just as it was made: a pointer may be an address or a foreign value."""
        definition = self.context.definitions.get(id)
        value = None if definition is None else definition.as_value
        if definition is None or value is None:
            return self._unmade_value(id)
        if definition.home:
            self._check_home(definition)
        elif isinstance(value, Function) or value.type is VOID or (self.function is None and not is_constant(value)):
            self.context.wrong_id(id, "a value")
        return value

    def _unmade_value(self, id: i64) -> Value:
        unplaced = self.yet_to_place(id)
        if unplaced is not None:
            return self.place(unplaced, unplaced.type)
        if id in self.unset_handles:
            self.context.refuse("this release cannot use a local variable for an image or a sampler before it is set")
        if self.holder(id) is not None:
            self.context.refuse("this release can only take apart, or pass on, an array or a struct of images")
        self.context.wrong_id(id, "a value")

    def place(self, unplaced: Inst, type: Type) -> Inst:
        inst = self.builder.add(unplaced.op, type, unplaced.args.copy())
        inst.flags = unplaced.flags
        return inst

    def value(self, id: i64) -> Value:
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

    def values_from(self, inst: Instruction, start: i64) -> list[Value]:
        count = inst.size - start
        if count == 1:
            return [self.value(inst.word(start))]
        if count == 2:
            return [self.value(inst.word(start)), self.value(inst.word(start + 1))]
        return [self.value(inst.word(index)) for index in range(start, inst.size)]

    def address(self, id: i64) -> Value:
        """As something to load from or to index."""
        value = self.any_value(id)
        if isinstance(value.type, Pointer):
            return value
        if not is_pointer_value(value.type):
            self.context.fail(f"%{id} is {value.type.name}, not a pointer")
        return self.cast_pointer(value, self.types.address(self.context.known(id).type_id))

    def access(self, args: list[Value]) -> Value:
        """Of a base and any indices."""
        return self.add(ops.ACCESS, result_type(ops.ACCESS, args, (), None), args) if len(args) > 1 else args[0]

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
        return self.context.type(self.context.known(id).type_id)

    def result_type(self, inst: Instruction) -> Type:
        return self.context.type(inst.type_id)

    def check(self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...]) -> None:
        result_type(op, args, literals, type)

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
        if isinstance(self.context.global_value(id), Function):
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
    return type if type.kind is kind else vector(_INTEGERS[(kind, type.bit_size)], type.rows)
