"""Stores the bools of buffers as uints, for targets whose bool has no size.

Before:
    %p: ptr<uniform, bool> = access @settings, 0
    %b = load %p
After:
    %p: ptr<uniform, uint> = access @settings, 0
    %u = load %p
    %b: bool = convert %u
"""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type, pointee_of
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import Op
from shadeloom.passes.recast import Recasts
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.types.core import (
    BUFFER_SPACES,
    HAS_BOOL,
    U32,
    Array,
    Field,
    Reference,
    Space,
    Struct,
    Type,
    Value,
    pointer,
    vector,
)


def store_bools_as_uints(module: Module) -> None:
    """Costs one look at each variable if no buffer has a bool."""
    variables = [each for each in module.variables if each.pointee.contents & HAS_BOOL and _is_buffer(each)]
    if not variables:
        return
    storage = _Storage(module)
    for variable in variables:
        variable.declared = variable.pointee
        variable.type = pointer(variable.space, storage.stored_type(variable.pointee))
    _convert_accesses(module, storage)


def store_referenced_bools_as_uints(module: Module, references: list[Reference]) -> None:
    """For the reader that is making these types: the IR has no bools behind a reference."""
    with_bools = [reference for reference in references if reference.pointee.contents & HAS_BOOL]
    if with_bools:
        storage = _Storage(module)
        for reference in with_bools:
            reference.pointee = storage.stored_type(reference.pointee)
        _convert_accesses(module, storage)


def _convert_accesses(module: Module, storage: _Storage) -> None:
    rules: dict[Op, Rule] = {
        ops.DEREF: _retype_deref,
        ops.ACCESS: _retype_access,
        ops.LOAD: storage.load,
        ops.STORE: storage.store,
        ops.STORE_SWIZZLE: _store_swizzle,
    }
    for function in list(module.functions):
        rewrite(function, rules)


def _is_buffer(variable: Variable) -> bool:
    space, type = variable.space, variable.pointee
    return space in BUFFER_SPACES or (space is Space.WORKGROUP and type.plain is not type)


def _retype_deref(builder: Builder, inst: Inst) -> Value | None:
    reference = inst.args[0].type
    if isinstance(reference, Reference):  # a writer may have made a number of it
        inst.type = pointer(Space.PHYSICAL, reference.pointee)
    return None


def _retype_access(builder: Builder, inst: Inst) -> Value | None:
    if pointee_of(inst).contents & HAS_BOOL:
        inst.type = access_type(inst.args)
    return None


def _store_swizzle(builder: Builder, inst: Inst) -> Value | None:
    inst.args[1] = builder.convert(inst.args[1], pointee_of(inst.args[0]).scalar)
    return None


@final
class _Storage:
    def __init__(self, module: Module) -> None:
        self._recasts = Recasts(module)
        self._structs: dict[Struct, Struct] = {}

    def stored_type(self, type: Type) -> Type:
        if not type.contents & HAS_BOOL:
            return type
        if isinstance(type, Array):
            return type.with_element(self.stored_type(type.element), type.stride)
        if isinstance(type, Struct):
            return self._stored_struct(type)
        return vector(U32, type.rows)

    def _stored_struct(self, struct: Struct) -> Struct:
        stored = self._structs.get(struct)
        if stored is None:
            plain = struct.plain
            assert isinstance(plain, Struct)
            fields = [
                Field(old.name, self.stored_type(old.type), old.offset, old.decorations, old.default)
                for old in struct.fields
            ]
            stored_plain = None if plain is struct else self._stored_struct(plain)
            stored = self._structs[struct] = Struct(struct.name, fields, struct.is_block, stored_plain)
        return stored

    def load(self, builder: Builder, inst: Inst) -> Value | None:
        address = inst.args[0]
        if pointee_of(address).plain is inst.type:
            return None
        return self._recasts.recast(builder, builder.load(address), inst.type)

    def store(self, builder: Builder, inst: Inst) -> Value | None:
        inst.args[1] = self._recasts.recast(builder, inst.args[1], pointee_of(inst.args[0]).plain)
        return None
