"""Checks types, and the constants and specialised values that go with them. Each is checked once."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.ir.builder import all_constant, is_constant
from shadeloom.ir.dependencies import Node, named_by, unseen_dependencies
from shadeloom.ir.module import Module, SpecConstant, SpecOp
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.ir.specialize import can_specialize
from shadeloom.types.constants import Constant, ForeignConstant, fit
from shadeloom.types.core import (
    HAS_NO_CONSTANTS,
    HAS_OPAQUE,
    HAS_STRUCT,
    HAS_UNSIZED,
    POINTER_TYPE,
    VOID,
    Array,
    Field,
    ForeignType,
    Kind,
    Matrix,
    Pointer,
    Reference,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    without_arrays,
)
from shadeloom.types.foreign import Items
from shadeloom.types.opaque import COMPARABLE_DIMS, LAYERED_DIMS, Texture

# Gathering loose uniforms puts a block around what may be at the limit already.
_DEEPEST_TYPE: Final = MAX_NESTING + 1
_POINTER_BYTES: Final = 8


@final
class TypeChecker:
    """Types have no position, so a problem is reported where the type is first used."""

    def __init__(self, module: Module, report: Report, trust_numbers: bool) -> None:
        self.report = report
        self.trust_numbers = trust_numbers
        self.spec_constants = set(module.spec_constants)
        self.seen: set[Node] = set()
        self.extents: dict[Type, int | None] = {}

    def check_type(self, type: Type, pos: int) -> None:
        """Scalars, vectors and matrices cannot be made wrong."""
        if isinstance(type, Pointer):
            type = type.pointee
        if not type.components and type is not VOID:
            self.check(type, pos)

    def check_operand(self, value: Value, pos: int) -> None:
        if not (self.trust_numbers and isinstance(value, Constant) and value.numbers) and is_constant(value):
            self.check(value, pos)

    def check(self, root: Node, pos: int) -> None:
        if root in self.seen:
            return
        for node in self._unseen(root):
            if isinstance(node, Type) and node.depth > _DEEPEST_TYPE:
                self.report.limit(pos, f"types nest deeper than the limit of {MAX_NESTING}")
            problem = self._problem(node)
            if problem:
                self.report.error("ir-invalid", pos, problem)

    def _unseen(self, root: Node) -> list[Node]:
        """It and its needs. Most structs need only numbers and a twin, which saves the walk."""
        if not isinstance(root, Struct) or not _is_only_numbers(root):
            return unseen_dependencies(root, self.seen)
        self.seen.add(root)
        return [root] if root.plain in self.seen else [*self._unseen(root.plain), root]

    def check_items(self, items: Items, pos: int, gaps: int = 0) -> None:
        """`gaps` is how many operands the first item must leave to its instruction."""
        if items:
            for node in named_by(items):
                self.check(node, pos)
            problem = _items_problem(items, gaps)
            if problem:
                self.report.error("ir-invalid", pos, problem)

    def _problem(self, node: Node) -> str:
        if isinstance(node, Type) and node.components:
            return ""
        if isinstance(node, Struct):
            items = [item for field in node.fields for item in field.decorations.foreign]
            return _struct_problem(node) or (
                _items_problem((*node.foreign, *items), 0) if items or node.foreign else ""
            )
        if isinstance(node, ForeignType) or isinstance(node, ForeignConstant):
            return _items_problem(node.foreign, 0) if node.foreign else "a foreign type or constant needs an item"
        if isinstance(node, Array):
            is_fine = _can_be_a_part(node.element) and not (node.element.contents & HAS_UNSIZED and not _is_block(node))
            return "" if is_fine else f"an array cannot hold {node.element.name}"
        if isinstance(node, Reference):
            is_laid_out = self.extent(node.pointee) is not None or not node.pointee.contents & HAS_STRUCT
            is_fine = is_laid_out and _can_be_a_part(node.pointee) and not node.alignment & node.alignment - 1
            return "" if is_fine else f"'{node.name}' must lead to a type with a layout, aligned to a power of 2"
        if isinstance(node, Texture):
            return "" if _exists(node) else f"there is no type {node.name} with this format and these options"
        if isinstance(node, Constant):
            return "" if _has_its_type(node) else f"a constant does not fit its type, {node.type.name}"
        if isinstance(node, SpecOp):
            return _spec_op_problem(node)
        if isinstance(node, SpecConstant):
            if node not in self.spec_constants:
                return f"the specialisation constant '{node.name}' is not in the module"
            return "" if node.type.is_scalar else f"the specialisation constant '{node.name}' must be a scalar"
        return "the type of an error is in the module" if isinstance(node, Type) and node.kind is Kind.ERROR else ""

    def extent(self, type: Type) -> int | None:
        """Where its last byte ends. None unless it has all offsets and strides, aligned and with no overlap."""
        if type.components:
            return self._measure(type)
        if type not in self.extents:
            self.extents[type] = self._measure(type)
        return self.extents[type]

    def _measure(self, type: Type) -> int | None:
        if isinstance(type, Struct):
            end = 0
            for field in _by_offset(type.fields):
                size = self.extent(field.type)
                if size is None or field.offset is None or field.offset < end or field.offset % _unit(field.type):
                    return None
                end = field.offset + size
            return end
        if isinstance(type, Array):
            return _repeated(self.extent(type.element), type.stride, type.length, _unit(type))
        if isinstance(type, ForeignType) or isinstance(type, Reference):
            return _POINTER_BYTES if type.name == POINTER_TYPE or isinstance(type, Reference) else 1
        unit = _unit(type)
        if isinstance(type, Matrix):
            count, length = (type.rows, type.columns) if type.row_major else (type.columns, type.rows)
            return _repeated(length * unit, type.stride, count, unit)
        return unit * type.components if type.components else None


def _is_only_numbers(struct: Struct) -> bool:
    for field in struct.fields:
        if not field.type.components or field.decorations.foreign or field.default is not None:
            return False
    return not struct.foreign


def _items_problem(items: Items, gaps: int) -> str:
    for item in items:
        if item.operands.count(None) != (gaps if item is items[0] else 0):
            return f"the item '{item.name}' must have one '_' for each operand of a foreign instruction, and no other"
    for node in named_by(items):
        if isinstance(node, Value) and not is_constant(node):
            return "the values in a foreign item must be constants"
    return ""


def _by_offset(fields: list[Field]) -> list[Field]:
    for index in range(1, len(fields)):
        if (fields[index].offset or 0) < (fields[index - 1].offset or 0):
            return sorted(fields, key=lambda field: field.offset or 0)
    return fields


def _unit(type: Type) -> int:
    """The bytes in one scalar; 1 for a struct, whose members answer for themselves."""
    inner = without_arrays(type)
    return 4 if inner.kind is Kind.BOOL else max(inner.bit_size // 8, 1)


def _repeated(size: int | None, stride: int, count: int, unit: int) -> int | None:
    if size is None or stride < max(size, 1) or stride % unit:
        return None
    return stride * (max(count, 1) - 1) + size


def _is_block(type: Type) -> bool:
    inner = without_arrays(type)
    return isinstance(inner, Struct) and inner.is_block


def _can_be_a_part(type: Type) -> bool:
    return type.kind is not Kind.VOID and type.kind is not Kind.POINTER


def _struct_problem(struct: Struct) -> str:
    fields = struct.fields
    if not fields:
        return "" if part_count(struct.plain) == 0 else f"'{struct.name}' must have the members of its plain twin"
    for field in fields:
        if not _can_be_a_part(field.type) or _is_block(field.type) or (struct.is_block and field.type.contains_opaque):
            return f"'{struct.name}' cannot hold {field.type.name}"
        if field.type.contents & HAS_UNSIZED and not (struct.is_block and field is fields[-1]):
            return f"'{field.name}' is runtime-sized, so it must be the last member of a block"
        if (field.offset is None) != (fields[0].offset is None):
            return f"either all members of '{struct.name}' have an offset, or none has"
        if field.offset is None and field.type.plain is not field.type:
            return f"'{field.name}' has a layout, but no offset"
        default = field.default
        if default is not None and not (all_constant([default]) and default.type is field.type.plain):
            return f"the default of '{field.name}' must be a constant {field.type.name}"
    return _twin_problem(struct)


def _twin_problem(struct: Struct) -> str:
    plain = struct.plain
    assert isinstance(plain, Struct)
    if plain is struct:
        needs_twin = struct.fields[0].offset is not None and not struct.is_block
        return f"the struct '{struct.name}' has offsets, so it must name its plain twin" if needs_twin else ""
    same_types = [field.type for field in plain.fields] == [field.type.plain for field in struct.fields]
    is_twin = (
        same_types and plain.plain is plain and plain.fields[0].offset is None and struct.fields[0].offset is not None
    )
    return "" if is_twin else f"'{struct.name}' must have the members of its plain twin, and it alone has offsets"


def _exists(texture: Texture) -> bool:
    if not texture.result.is_numeric or (texture.arrayed and texture.dim not in LAYERED_DIMS):
        return False
    if texture.format and texture.is_subpass:
        return False
    can_compare = texture.kind is not Kind.IMAGE and texture.result.kind is Kind.FLOAT
    return not texture.shadow or (can_compare and texture.dim in COMPARABLE_DIMS)


def _has_its_type(value: Constant) -> bool:
    type = value.type
    if type.plain is not type or len(value.numbers) != type.components:
        return False
    if value.is_null:
        return type.depth > 0 and not type.contents & (HAS_OPAQUE | HAS_UNSIZED | HAS_NO_CONSTANTS)
    if not type.components:
        count = part_count(type)
        return 0 < count == len(value.items) and all(value.items[i].type is part_type(type, i) for i in range(count))
    if type.kind is Kind.FLOAT:
        return all(isinstance(number, float) for number in value.numbers)
    return all(isinstance(number, int) and fit(number, type.scalar) == number for number in value.numbers)


def _spec_op_problem(value: SpecOp) -> str:
    try:
        result_type(value.op, value.args, value.literals, value.type)
    except Mismatch as mismatch:
        return str(mismatch)
    if value.args and all_constant(value.args) and can_specialize(value.op, value.type, value.args[0].type):
        return ""
    return f"'{value.op.name}' on these operands is no specialisation constant"
