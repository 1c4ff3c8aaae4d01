"""Remakes a module's types and constants, for the passes that change some of them.

Types and constants never change, and clones of a module share them. So a new length for one array means a new array
type, a new struct to hold it, a new pointer to that, and so on up. `Substitution` makes each anew after its parts, and
puts it wherever the module names the old one. A pass overrides the steps that it cares about.
"""

from __future__ import annotations

from shadeloom.diagnostics import NO_POS
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Function, Inst, Module, SpecConstant, SpecOp, default_of
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import (
    Array,
    CooperativeMatrix,
    Field,
    ForeignType,
    Pointer,
    Reference,
    Specialized,
    Struct,
    Type,
    Value,
    array,
    cooperative_matrix,
    pointer,
)
from shadeloom.types.decorations import Decorations
from shadeloom.types.foreign import Foreign, Items


class Substitution:
    """As it stands, it changes nothing. `pos` is the place that first names what is being remade."""

    def __init__(self) -> None:
        self.pos = NO_POS
        self._seen: set[Node] = set()
        self._types: dict[Type, Type] = {}
        self._values: dict[Value, Value] = {}

    def name(self, name: str) -> str:
        return name

    def spec_constant(self, old: SpecConstant) -> Value:
        return SpecConstant(self.name(old.name), old.id, old.default, old.pos)

    def array(self, old: Array, element: Type, length: int, specialized: Specialized | None) -> Array:
        """A specialised length counts as at least 1, and so does the default that replaces it."""
        return array(element, length if old.specialized is None else max(length, 1), old.stride, specialized)

    def struct(self, old: Struct, fields: list[Field], plain: Struct | None) -> Struct:
        return Struct(self.name(old.name), fields, old.is_block, plain)

    def reference(self, old: Reference) -> Type:
        """If this gives a reference, that is told later what it leads to."""
        return Reference(self.name(old.name))

    def constant(self, old: Constant, type: Type, items: list[Constant]) -> Constant:
        """An array or a struct."""
        return Constant(type, [], items)

    def foreign_constant(self, type: Type, items: Items) -> Value:
        return ForeignConstant(type, items)

    def unfolded(self, old: SpecOp) -> Constant:
        """The default of an op that no longer folds, which takes a change to the values of its operands."""
        return old.default

    def instruction(self, inst: Inst) -> None:
        inst.name = self.name(inst.name)
        inst.type = self.type(inst.type)
        inst.args = [self.value(arg) for arg in inst.args]
        inst.foreign = self._items(inst.foreign)

    def apply(self, module: Module) -> None:
        constants = [self.value(constant) for constant in module.spec_constants]
        module.spec_constants = [constant for constant in constants if isinstance(constant, SpecConstant)]
        for variable in module.variables:
            self.pos = variable.pos
            variable.name = self.name(variable.name)
            variable.type = self.type(variable.type)
            variable.decorations = self._decorations(variable.decorations)
            variable.initializer = variable.initializer and self.value(variable.initializer)
        for function in module.functions:
            self._function(function)
        for entry in module.entry_points:
            self.pos = entry.function.pos
            entry.workgroup_size = [self.value(size) for size in entry.workgroup_size]
            entry.foreign = self._items(entry.foreign)
        module.foreign = self._items(module.foreign)

    def type(self, old: Type) -> Type:
        self._remake(old)
        return self._types[old]

    def value(self, old: Value) -> Value:
        """What stands for a constant of any sort. Other values are changed in place, and so stand for themselves."""
        if not isinstance(old, Constant | Specialized | ForeignConstant):
            return old
        self._remake(old)
        return self._values[old]

    def _function(self, function: Function) -> None:
        self.pos = function.pos
        function.name = self.name(function.name)
        function.type = self.type(function.type)
        function.foreign = self._items(function.foreign)
        for parameter in function.parameters:
            parameter.name = self.name(parameter.name)
            parameter.type = self.type(parameter.type)
            parameter.foreign = self._items(parameter.foreign)
        for inst in instructions(function.body):
            self.pos = inst.pos
            self.instruction(inst)

    def _remake(self, root: Node) -> None:
        if root in self._seen:
            return
        nodes = unseen_dependencies(root, self._seen)
        for node in nodes:
            if isinstance(node, Type):
                self._types[node] = self._new_type(node)
            else:
                self._values[node] = self._new_value(node)
        # A reference or a foreign pointer can lead back to a struct that holds it, so what it leads to comes last.
        for node in nodes:
            if isinstance(node, ForeignType) and isinstance(twin := self._types[node], ForeignType):
                twin.foreign = self._items(node.foreign)
            elif isinstance(node, Reference) and isinstance(twin := self._types[node], Reference):
                twin.pointee, twin.alignment, twin.stride = self._types[node.pointee], node.alignment, node.stride

    def _new_type(self, old: Type) -> Type:
        if isinstance(old, Pointer):
            return pointer(old.space, self._types[old.pointee])
        if isinstance(old, ForeignType):
            return ForeignType(old.name)
        if isinstance(old, Reference):
            return self.reference(old)
        if isinstance(old, CooperativeMatrix):
            return cooperative_matrix(old.element, tuple([self._size(size) for size in old.shape]))
        if isinstance(old, Struct):
            return self._new_struct(old)
        if not isinstance(old, Array):
            return old
        if old.specialized is None:
            return self.array(old, self._types[old.element], old.length, None)
        length = self._values[old.specialized]
        specialized = length if isinstance(length, Specialized) else None
        return self.array(old, self._types[old.element], _default(length).integer, specialized)

    def _size(self, old: int | Specialized) -> int | Specialized:
        if isinstance(old, int):
            return old
        size = self._values[old]
        return size if isinstance(size, Specialized) else _default(size).integer

    def _new_struct(self, old: Struct) -> Struct:
        fields = [
            Field(
                self.name(field.name),
                self._types[field.type],
                field.offset,
                self._decorations(field.decorations),
                field.default and self._values[field.default],
            )
            for field in old.fields
        ]
        plain = None if old.plain is old else self._types[old.plain]
        assert plain is None or isinstance(plain, Struct)
        struct = self.struct(old, fields, plain)
        struct.foreign = self._items(old.foreign)
        return struct

    def _new_value(self, old: Value) -> Value:
        if isinstance(old, SpecConstant):
            return self.spec_constant(old)
        type = self._types[old.type]
        if isinstance(old, SpecOp):
            return self._new_spec_op(old, type)
        if isinstance(old, ForeignConstant):
            return self.foreign_constant(type, self._items(old.foreign))
        assert isinstance(old, Constant)
        return old if old.numbers else self.constant(old, type, [_default(self._values[item]) for item in old.items])

    def _new_spec_op(self, old: SpecOp, type: Type) -> Value:
        """A plain constant, if none of its operands is specialised any more."""
        args = [self._values[arg] for arg in old.args]
        assert old.op.fold is not None
        default = old.op.fold(type, [_default(arg) for arg in args], old.literals) or self.unfolded(old)
        if all(isinstance(arg, Constant) for arg in args):
            return default
        value = SpecOp(old.op, args, old.literals, default)
        value.name = self.name(old.name)
        return value

    def _decorations(self, old: Decorations) -> Decorations:
        decorations = old.copy()
        decorations.foreign = self._items(old.foreign)
        return decorations

    def _items(self, items: Items) -> Items:
        return tuple(Foreign(item.name, [self._operand(operand) for operand in item.operands]) for item in items)

    def _operand(self, old: object) -> object:
        return self.type(old) if isinstance(old, Type) else self.value(old) if isinstance(old, Value) else old


def _default(value: Value) -> Constant:
    default = default_of(value)
    assert default is not None
    return default
