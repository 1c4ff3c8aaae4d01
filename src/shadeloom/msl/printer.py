"""Prints the statements and expressions of MSL."""

from __future__ import annotations

import math
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Inst, Variable
from shadeloom.ir.pointers import chain_of
from shadeloom.msl.spellings import INTERPOLATIONS, SPELLINGS
from shadeloom.msl.stages import Interface
from shadeloom.msl.type_names import ARRAY_MEMBER, TypeNames, is_packed, is_packed_part
from shadeloom.msl.usage import BUFFERS, Usage
from shadeloom.passes.search import OpSet
from shadeloom.text.expression_printer import indexed_type, is_uniform
from shadeloom.text.literals import float_text, integer_text
from shadeloom.text.names import Names
from shadeloom.text.precedence import PREFIX, PRIMARY, Expr, call, choice, listed, number, prefix
from shadeloom.text.printer import Printer
from shadeloom.types.constants import Constant, Number, int_constant, to_bits
from shadeloom.types.core import BOOL, F32, I32, I64, U32, U64, Array, Space, Struct, Type, Value, part_count
from shadeloom.types.decorations import CENTROID

TABLE_MEMBER: Final = "resource"

_SUFFIXES: Final[dict[Type, str]] = {I32: "", U32: "u", I64: "l", U64: "ul"}
_INTERPOLATING: Final = OpSet(INTERPOLATIONS)


@final
class MslPrinter(Printer):
    def __init__(
        self,
        names: Names,
        types: TypeNames,
        usage: Usage,
        interface: Interface,
        tables: set[Variable],
        volatile: set[Value],
    ) -> None:
        super().__init__(names, SPELLINGS)
        self.types = types
        self._usage = usage
        self._tables = tables
        self._volatile = volatile
        self._interface = interface

    def type_name(self, type: Type) -> str:
        return self.types.of(type)

    def declaration(self, inst: Inst, type: Type, initializer: Expr | None, is_mutable: bool) -> str:
        return self.initialized(type, self.names.of(inst), initializer)

    def initialized(self, type: Type, name: str, initializer: Expr | None) -> str:
        declared = self.types.declarator(type, name)
        if initializer is None:
            return declared
        is_list = type.depth > 0 and initializer.text.endswith("}")
        return f"{declared} = {initializer.text[initializer.text.index('{') :] if is_list else initializer.text}"

    def constant(self, value: Constant) -> Expr:
        type = value.type
        if type.is_scalar:
            return self._scalar(value.numbers[0], type)
        if type.is_vector:
            numbers = value.numbers[:1] if is_uniform(value) else value.numbers
            return call(self.type_name(type), [self._scalar(each, type.scalar) for each in numbers])
        count = 0 if value.is_null else part_count(type)
        return self._composite(type, [self.constant(value.part(index)) for index in range(count)])

    def _scalar(self, value: Number, type: Type) -> Expr:
        if type is BOOL:
            return Expr("true" if value else "false")
        if isinstance(value, float):
            if math.isfinite(value):
                single = number(float_text(value, 32) + "f")
            else:
                single = Expr(f"as_type<float>(0x{to_bits(value, F32):08X}u)")
            return single if type is F32 else call("half", [single])
        if type not in _SUFFIXES:
            return call(self.type_name(type), [Expr(str(value))])
        if value == -(1 << (type.bit_size - 1)):  # its digits alone would have a wider type
            return Expr(f"({value + 1}{_SUFFIXES[type]} - 1)")
        return number(integer_text(value) + _SUFFIXES[type])

    def _composite(self, type: Type, parts: list[Expr]) -> Expr:
        if type.components:
            return call(self.type_name(type), parts)
        braced = f"{{{listed(parts)}}}"
        if isinstance(type, Struct):
            return Expr(self.type_name(type) + braced)
        if not self.types.is_struct_array(type):
            return Expr(braced)
        return Expr(self.type_name(type) + (f"{{{braced}}}" if parts else braced))

    def assignment(self, target: Expr, value: Value) -> str:
        """Not every product with a matrix has a compound form."""
        if isinstance(value, Inst) and (value.op is ops.MATMUL or value.type.is_matrix):
            return f"{target.text} = {self.expression(value).text}"
        return super().assignment(target, value)

    def instruction(self, inst: Inst) -> Expr:
        op, args = inst.op, inst.args
        if op is ops.CONSTRUCT:
            return self._composite(inst.type, self.operands(inst))
        if op is ops.SELECT and args[0].type.is_scalar:
            return choice(self.expression(args[0]), self.expression(args[1]), self.expression(args[2]))
        if op is ops.CALL:
            passed = [self.expression(arg) for arg in args[1:]]
            passed += [self.expression(variable) for variable in self._usage.needs[args[0]]]
            return call(self.names.of(args[0]), passed)
        if op is ops.ACCESS:
            return self._place(inst)
        if op is ops.LOAD and self.types.padding.packed:
            root, indices = chain_of(args[0])
            return self._unpacked(self.expression(args[0]), inst, pointee_of(root), indices)
        if op is ops.EXTRACT and self.types.padding.packed:
            indices = [int_constant(index) for index in inst.literals]
            return self._unpacked(super().instruction(inst), inst, args[0].type, indices)
        if op is ops.DEREF:
            space = "volatile device" if inst in self._volatile else "device"
            return prefix(
                "*", call(f"reinterpret_cast<{space} {self.type_name(pointee_of(inst))}*>", self.operands(inst))
            )
        if op in _INTERPOLATING:
            assert isinstance(args[0].type, Struct)
            input = f"{self.expression(args[0])}.{self.types.field(args[0].type, inst.literals[0])}"
            return call(f"{input}.{INTERPOLATIONS[op]}", self.operands(inst)[1:])
        return super().instruction(inst)

    def _place(self, access: Inst) -> Expr:
        root, indices = chain_of(access)
        base, type = self.expression(root), pointee_of(root)
        if (
            isinstance(type, Array)
            and isinstance(root, Variable)
            and (root.space in BUFFERS or root.space is Space.LOOSE)
        ):
            element = self.part(base, type, indices[0]).text + (f".{TABLE_MEMBER}" if root in self._tables else "")
            base = Expr(element if root.space is Space.LOOSE else f"(*{element})")
            type, indices = type.element, indices[1:]
        return self.path(base, type, indices)

    def _unpacked(self, part: Expr, inst: Inst, whole: Type, indices: list[Value]) -> Expr:
        return call(self.type_name(inst.type), [part]) if is_packed(whole, indices, self.types.padding) else part

    def path(self, base: Expr, type: Type, indices: list[Value]) -> Expr:
        if type.scalar is BOOL and base.level < PRIMARY:  # says what a comparison of vectors gives
            base = call(self.type_name(type), [base])
        in_packed = False
        for index in indices:
            if self.types.is_struct_array(type):
                base = Expr(f"{base.primary}.{ARRAY_MEMBER}")
            base = Expr(f"{base}[{self.expression(index)}]") if in_packed else self.part(base, type, index)
            in_packed = is_packed_part(type, index, self.types.padding)
            type = indexed_type(type, index)
        return base

    def member(self, base: Expr, struct: Struct, index: int) -> Expr:
        if base.level == PREFIX and base.symbol == "*":
            return Expr(f"{base.text[1:]}->{self.types.field(struct, index)}")
        wrapped = self._interface.wrapped
        decorations = struct.fields[index].decorations
        suffix = ""
        if struct is wrapped.input_struct and index in self._interface.interpolants:
            suffix = ".interpolate_at_centroid()" if decorations.flags & CENTROID else ".interpolate_at_center()"
        elif struct is wrapped.output_struct and decorations.builtin == "ClipDistance":
            part = next(each.part for each in wrapped.members if each.struct is struct and each.index == index)
            index, suffix = index - part, f"[{part}]"
        return Expr(f"{base.primary}.{self.types.field(struct, index)}{suffix}")
