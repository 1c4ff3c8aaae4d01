"""Redeclares buffers so that a target's layout rules keep every offset, and rewrites the code that uses them.

`padding_forms` chooses the types. Afterwards, a printer gets the right layout by declaring the `plain` twin of each
type as usual, with what `Padding` notes about its members. Bools must have become uints before.

Before, under Metal's rules:
    block $Data { weights: array<float, 4, stride=16> at 0, turn: mat2<stride=8, row_major> at 64 }
    %p = access @data, 0, %i
    %q = access @data, 1, %column, %row
After:
    struct $Padded_float { value: float at 0, padding: array<uint, 3, stride=4> at 4 }
    block $Data { weights: array<$Padded_float, 4, stride=16> at 0, turn: mat2<stride=8> at 64 }
    %p = access @data, 0, %i, 0
    %q = access @data, 1, %row, %column
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Module, Parameter, Variable
from shadeloom.ir.op import Op
from shadeloom.passes.elements import enter_loop, needs_loop, spill
from shadeloom.passes.padding_forms import METAL, Form, Forms, LayoutRules, Padding
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.types.constants import Constant, int_constant, zero
from shadeloom.types.core import (
    VOID,
    Array,
    Space,
    Struct,
    Type,
    Value,
    arrayed_like,
    part_count,
    part_type,
    pointer,
    without_arrays,
)

_WIDEST_SCALAR: Final = 8


def can_pad(buffer: Variable, rules: LayoutRules) -> bool:
    return Forms(rules, Padding()).of(without_arrays(buffer.pointee)) is not None


def pad_buffers(module: Module, buffers: dict[Variable, LayoutRules], derefs: dict[Inst, int] | None = None) -> Padding:
    """Pad each of these buffers for its rules.

    `derefs` lead to structs, which are padded for Metal. Each comes with what its address is a multiple of.
    """
    padding = Padding()
    if not buffers and not derefs:
        return padding
    forms = {rules: Forms(rules, padding) for rules in {METAL, *buffers.values()}}
    accesses = _Accesses(module)
    for variable, rules in buffers.items():
        form = forms[rules].of(without_arrays(variable.pointee))
        if form is None:
            padding.failed.append(variable)
        elif form.is_changed:
            form = _arrayed(form, variable.pointee)
            variable.type = pointer(variable.space, form.stored)
            accesses.places[variable] = _Place(variable, form, None)
    for deref, alignment in (derefs or {}).items():
        form = _least_aligned(forms[METAL], pointee_of(deref), alignment)
        if form is None:
            padding.failed_derefs.append(deref)
        elif form.is_changed:
            deref.type = pointer(Space.STORAGE, form.stored)
            accesses.places[deref] = _Place(deref, form, None)
    if accesses.places:
        for function in list(module.functions):
            rewrite(function, accesses.rules())
    return padding


def _least_aligned(forms: Forms, type: Type, alignment: int) -> Form | None:
    """Whatever else is promised of an address, each scalar that is reached through it is aligned."""
    form = forms.of(type, alignment)
    while form is None and alignment < _WIDEST_SCALAR:
        alignment *= 2
        form = forms.of(type, alignment)
    return form


def _arrayed(block: Form, type: Type) -> Form:
    """The form of an array of buffers, which has no layout of its own."""
    if not isinstance(type, Array):
        return block
    form = Form(type, arrayed_like(block.stored, type), 0, 0)
    form.parts = [_arrayed(block, type.element)]
    return form


@final
class _Place:
    """What a pointer into a padded buffer means. With a `column`, it is that column of a transposed matrix."""

    def __init__(self, address: Value, form: Form, column: Value | None) -> None:
        self.address = address
        self.form = form
        self.column = column


def _descend(form: Form, index: Value, path: list[Value]) -> Form | None:
    """Add the stored indices that stand for one original index. None means that nothing differs from here on."""
    if form.members:
        assert isinstance(index, Constant)
        path.append(int_constant(form.members[index.integer]))
        return form.parts[index.integer]
    path.append(index)
    if not form.parts:
        return None
    element = form.parts[0]
    if element.is_wrapper:
        path.append(int_constant(0))
        return element.parts[0]
    return element


@final
class _Accesses:
    def __init__(self, module: Module) -> None:
        self.places: dict[Value, _Place] = {}
        self._conversions = _Conversions(module)

    def rules(self) -> dict[Op, Rule]:
        return {
            ops.ACCESS: self._access,
            ops.LOAD: self._load,
            ops.STORE: self._store,
            ops.STORE_SWIZZLE: self._store_swizzle,
            ops.ARRAY_LENGTH: self._array_length,
        }

    def _access(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        if place is None:
            return None
        address = self._follow(builder, place, inst.args[1:], inst.type)
        if isinstance(address, Inst):
            address.flags = inst.flags
            address.name = inst.name
        return address

    def _follow(self, builder: Builder, place: _Place, indices: list[Value], type: Type) -> Value:
        form: Form | None = place.form
        column = place.column
        path: list[Value] = []
        for index in indices:
            if form is None:
                path.append(index)
            elif not form.is_transposed:
                form = _descend(form, index, path)
            elif column is None:
                column = index
            else:
                _descend(form.parts[0], index, path)
                path.append(column)
                form = column = None
        address = builder.access(place.address, path)
        if form is None or not form.is_changed:
            return address
        # No pointer leads to a column that is spread over the rows. Its users are all rewritten, so a stand-in will do.
        result = address if column is None else Value(type)
        self.places[result] = _Place(address, form, column)
        return result

    def _component(self, builder: Builder, place: _Place, index: int) -> Value:
        return self._follow(builder, place, [int_constant(index)], VOID)

    def _load(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        if place is None:
            return None
        if place.column is None:
            return self._conversions.read(builder, place.form, builder.load(place.address))
        parts: list[Value] = [builder.load(self._component(builder, place, row)) for row in range(inst.type.rows)]
        return builder.add(ops.CONSTRUCT, inst.type, parts)

    def _store(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        if place is None:
            return None
        value = inst.args[1]
        if place.column is not None:
            return self._store_components(builder, place, value, tuple(range(value.type.rows)))
        inst.args[1] = self._conversions.write(builder, place.form, value)
        return None

    def _store_swizzle(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        return None if place is None else self._store_components(builder, place, inst.args[1], inst.literals)

    def _store_components(self, builder: Builder, place: _Place, value: Value, components: tuple[int, ...]) -> Value:
        for position, component in enumerate(components):
            builder.store(self._component(builder, place, component), builder.slice(value, position, 1))
        return value

    def _array_length(self, builder: Builder, inst: Inst) -> Value | None:
        place = self.places.get(inst.args[0])
        if place is not None:
            inst.literals = (place.form.members[inst.literals[0]],)
        return None


@final
class _Conversions:
    """Turns whole values from their stored form to the original one (`read`), and back (`write`).

    Each array or struct gets one function each way, so the code grows with the count of types and not of leaves.
    """

    def __init__(self, module: Module) -> None:
        self._module = module
        self._functions: dict[tuple[Form, bool], Function] = {}

    def read(self, builder: Builder, form: Form, value: Value) -> Value:
        if form.stored is form.original:
            return value
        if form.is_wrapper:
            return self.read(builder, form.parts[0], builder.extract(value, 0))
        if form.is_transposed:
            return builder.emit(ops.TRANSPOSE, form.original.plain, [self.read(builder, form.parts[0], value)])
        return builder.add(ops.CALL, form.original.plain, [self._function(form, True, builder.pos), value])

    def write(self, builder: Builder, form: Form, value: Value) -> Value:
        if form.stored is form.original:
            return value
        if form.is_wrapper:
            return _padded(builder, form, [self.write(builder, form.parts[0], value)])
        if form.is_transposed:
            inside = form.parts[0]
            return self.write(builder, inside, builder.emit(ops.TRANSPOSE, inside.original.plain, [value]))
        return builder.add(ops.CALL, form.stored.plain, [self._function(form, False, builder.pos), value])

    def _convert(self, builder: Builder, form: Form, value: Value, is_read: bool) -> Value:
        return self.read(builder, form, value) if is_read else self.write(builder, form, value)

    def _function(self, form: Form, is_read: bool, pos: int) -> Function:
        function = self._functions.get((form, is_read))
        if function is not None:
            return function
        source, type = (form.stored, form.original) if is_read else (form.original, form.stored)
        value = Parameter("value", source.plain)
        name = ("unpad_" if is_read else "pad_") + without_arrays(form.original).name
        function = Function(name + ("_array" if isinstance(form.original, Array) else ""), type.plain, [value], pos)
        builder = Builder(function.body)
        builder.pos = pos
        if isinstance(type.plain, Array) and needs_loop(type.plain):
            result = self._in_loop(builder, form, value, type.plain, is_read)
        else:
            result = self._by_parts(builder, form, value, type.plain, is_read)
        builder.add(ops.RETURN, VOID, [result])
        self._functions[form, is_read] = function
        self._module.functions.append(function)
        return function

    def _by_parts(self, builder: Builder, form: Form, value: Value, type: Type, is_read: bool) -> Value:
        parts: list[Value] = []
        for index in range(part_count(form.original)):
            part = builder.extract(value, form.members[index] if form.members and is_read else index)
            parts.append(self._convert(builder, form.parts[index if form.members else 0], part, is_read))
        if form.members and not is_read:
            return _padded(builder, form, parts)
        return builder.add(ops.CONSTRUCT, type, parts)

    def _in_loop(self, builder: Builder, form: Form, value: Value, type: Array, is_read: bool) -> Value:
        outside = builder.region
        source = spill(builder, value)
        result = builder.var(type)
        index = enter_loop(builder, type)
        element = self._convert(builder, form.parts[0], builder.load(builder.access(source, [index])), is_read)
        builder.store(builder.access(result, [index]), element)
        builder.region = outside
        return builder.load(result)


def _padded(builder: Builder, form: Form, parts: list[Value]) -> Value:
    """The stored struct that has these parts, given in their original order, and zeros for padding."""
    type = form.stored.plain
    assert isinstance(type, Struct)
    members: list[Value] = [zero(part_type(type, index)) for index in range(len(type.fields))]
    for index, part in enumerate(parts):
        members[form.members[index]] = part
    return builder.add(ops.CONSTRUCT, type, members)
