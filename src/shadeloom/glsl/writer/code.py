"""Prints types, constants, expressions and functions."""

from __future__ import annotations

import math
from typing import Final, final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.arithmetic import COMPONENTWISE_FUNCTIONS, is_componentwise_call
from shadeloom.glsl.writer.builtin_variables import Builtins
from shadeloom.glsl.writer.checks import is_nonuniform
from shadeloom.glsl.writer.target import MODERN, Target
from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Function, Inst, Parameter, SpecOp, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.specialize import specialize
from shadeloom.ir.walk import instructions
from shadeloom.passes.search import OpSet, is_unusual_constant
from shadeloom.text.expression_printer import is_uniform
from shadeloom.text.inlining import is_inlined
from shadeloom.text.literals import float_text, integer_text
from shadeloom.text.names import Names
from shadeloom.text.precedence import SUM, Expr, binary, call, choice, number
from shadeloom.text.printer import INDENT, Printer
from shadeloom.text.statements import Body, Loop
from shadeloom.types.constants import Constant, Number, to_bits, zero
from shadeloom.types.core import (
    F16,
    F32,
    F64,
    HAS_LONG_VECTOR,
    HAS_OPAQUE,
    HAS_RAY_QUERY,
    I32,
    I64,
    U32,
    U64,
    Array,
    CooperativeMatrix,
    Kind,
    Pointer,
    Struct,
    Type,
    Value,
    part_count,
    without_arrays,
)
from shadeloom.types.decorations import NONUNIFORM, PRECISE, RELAXED

FILLER: Final = f"{INDENT}int unused;"  # a struct or block must have a member

_BITCASTS: Final = gate("330 300es")
_COMPONENTWISE: Final = OpSet(COMPONENTWISE_FUNCTIONS)
_SUFFIXES: Final[dict[Type, str]] = {I32: "", U32: "u", I64: "l", U64: "ul", F16: "hf", F32: "", F64: "lf"}


@final
class CodePrinter(Printer):
    """`declared` has the constants that go by name. `opaque_types` gains each that needs a default precision."""

    def __init__(self, names: Names, target: Target, builtins: Builtins, referenced: dict[Type, Variable]) -> None:
        super().__init__(names, {})
        self.target = target
        self.declared: set[Value] = set()
        self.opaque_types: dict[str, None] = {}
        self.has_relaxed = False
        self.referenced = referenced
        self._per_vertex = builtins.per_vertex

    def type_name(self, type: Type) -> str:
        return self._element_name(without_arrays(type)) + self.dimensions(type)

    def _element_name(self, type: Type) -> str:
        if isinstance(type, Struct):
            return self.names.of(type.plain) if isinstance(type.plain, Struct) else type.name
        if type.kind is Kind.REFERENCE:
            return self.names.of(self.referenced[type])
        if isinstance(type, CooperativeMatrix):
            from shadeloom.glsl.writer.extended.numbers import matrix_name

            return matrix_name(type, self.expression)
        if type.contents & HAS_LONG_VECTOR:
            return f"vector<{type.scalar.name}, {type.rows}>"
        if type.contains_opaque and type.kind is not Kind.IMAGE:
            self.opaque_types[type.name] = None
        return type.name.removesuffix("Shadow") if type.kind is Kind.TEXTURE else type.name

    def dimensions(self, type: Type) -> str:
        text = ""
        while isinstance(type, Array):
            text += f"[{type.length or '' if type.specialized is None else self.expression(type.specialized)}]"
            type = type.element
        return text

    def precision(self, type: Type, flags: int) -> str:
        element = without_arrays(type)
        has_one = element.bit_size == 32 or (element.contains_opaque and not element.depth)
        is_meant = flags & RELAXED and (self.target.es or self.target.vulkan) and element.kind is not Kind.ATOMIC_UINT
        if not (has_one and is_meant):
            return "highp " if self.target.es and element.kind is Kind.IMAGE else ""  # Mesa misses some defaults
        self.has_relaxed = True
        return "mediump "

    def declarator(self, type: Type, name: str, flags: int = 0) -> str:
        return f"{self.precision(type, flags)}{self._element_name(without_arrays(type))} {name}{self.dimensions(type)}"

    def declaration(self, inst: Inst, type: Type, initializer: Expr | None, is_mutable: bool) -> str:
        text = ("precise " if inst.flags & PRECISE else "") + self.declarator(type, self.names.of(inst), inst.flags)
        return text if initializer is None else f"{text} = {initializer.text}"

    def function(self, function: Function, body: Body) -> list[str]:
        scope = self.names.open_scope()
        directions = _directions(function)
        parameters = ", ".join([self._parameter(each, directions.get(each, "")) for each in function.parameters])
        result = self.precision(function.type, function.flags) + self.type_name(function.type)
        name = self.names.of(function)
        attributes = "".join([f" [[{word}]]" for word in self.target.main_attributes if name == "main"])
        lines = [f"{result} {name}({parameters}){attributes} {{", *self.block(body), "}"]
        self.names.close_scope(scope)
        return lines

    def _parameter(self, parameter: Parameter, direction: str) -> str:
        type = parameter.type.pointee if isinstance(parameter.type, Pointer) else parameter.type
        return direction + self.declarator(type, self.names.declare(parameter), parameter.flags)

    def expression(self, value: Value) -> Expr:
        if is_unusual_constant(value) and value in self.declared:
            return self.named(value)
        return self.specialized(value) if isinstance(value, SpecOp) else super().expression(value)

    def specialized(self, value: SpecOp) -> Expr:
        if value.op is not ops.REM and value.op is not ops.FLOOR_MOD:
            return self.instruction(Inst(value.op, value.type, value.args, value.literals, 0))
        x, y = self.expression(value.args[0]), self.expression(value.args[1])
        # `%` is undefined for a negative operand. Compilers for Vulkan give it the sign of the divisor.
        if value.type.kind is Kind.UINT or (value.op is ops.FLOOR_MOD and self.target.vulkan):
            return binary(x, "%", y)
        rest = _remainder(x, y)
        return rest if value.op is ops.REM else _remainder(binary(rest, "+", y), y)

    def constant(self, value: Constant) -> Expr:
        type = value.type
        if type.is_scalar:
            return self._number(value.numbers[0], type)
        if type.is_vector:
            numbers = value.numbers[:1] if is_uniform(value) else value.numbers
        elif type.is_matrix:
            # Mesa fills a matrix that is not square wrongly from one number.
            numbers = value.numbers[:1] if type.rows == type.columns and _is_diagonal(value) else value.numbers
        else:
            parts = [self.expression(value.part(index)) for index in range(part_count(type))]
            return call(self.type_name(type), parts or [Expr("0")])
        return call(self._element_name(type), [self._number(each, type.scalar) for each in numbers])

    def _number(self, value: Number, scalar: Type) -> Expr:
        if scalar.kind is Kind.BOOL:
            return Expr("true" if value else "false")
        if scalar not in _SUFFIXES:
            return call(scalar.name, [Expr(str(value)) if scalar.is_integer else self._number(value, F32)])
        suffix = _SUFFIXES[scalar]
        if isinstance(value, int):
            if value == -(1 << (scalar.bit_size - 1)):
                return Expr(f"{value + 1}{suffix} - 1{suffix}", SUM, "-")
            return number(integer_text(value) + suffix)
        if math.isfinite(value):
            return number(float_text(value, scalar.bit_size) + suffix)
        if self.target.has(_BITCASTS):
            single = Expr(f"uintBitsToFloat(0x{to_bits(value, F32):08X}u)")
        else:
            single = binary(number("0.0" if math.isnan(value) else repr(math.copysign(1, value))), "/", number("0.0"))
        return single if scalar is F32 else call(scalar.name, [single])

    def member(self, base: Expr, struct: Struct, index: int) -> Expr:
        return super().member(base, struct, index) if base.text else Expr(self.names.field(struct, index))

    def operator(self, inst: Inst) -> str | None:
        if inst.op in _COMPONENTWISE and is_componentwise_call(inst):
            return None
        return "==" if inst.op is ops.SAME else super().operator(inst)

    def instruction(self, inst: Inst) -> Expr:
        op, args = inst.op, inst.args
        if op in _COMPONENTWISE and is_componentwise_call(inst):
            return call(COMPONENTWISE_FUNCTIONS[op], self.operands(inst))
        if op is ops.NOT and is_inlined(args[0]) and isinstance(args[0], Inst) and args[0].op is ops.SAME:
            left, right = self.operands(args[0])
            return binary(left, "!=", right)
        if op is ops.SELECT:
            return choice(self.expression(args[0]), self.expression(args[1]), self.expression(args[2]))
        if op is ops.EXTRACT and isinstance(args[0], SpecOp) and args[0].op is ops.CONSTRUCT:
            part = specialize(op, inst.type, args, inst.literals)  # glslang loses a vector of bools that is taken apart
            if part is not None and part in args[0].args:
                return self.expression(part)
        if op is ops.CONSTRUCT and not args:
            return self.constant(zero(inst.type))
        if op is ops.ACCESS:
            return self._access(inst)
        if op is ops.DEREF:
            return self.expression(args[0])
        if op is ops.COMBINE:
            both = call(self.type_name(inst.type), self.operands(inst))
            return call("nonuniformEXT", [both]) if inst.flags & NONUNIFORM else both
        if op is ops.ARRAY_LENGTH:
            block = pointee_of(args[0])
            assert isinstance(block, Struct)
            return Expr(f"uint({self.member(self.expression(args[0]), block, inst.literals[0])}.length())")
        return super().instruction(inst)

    def _access(self, inst: Inst) -> Expr:
        base, first = inst.args[0], inst.args[1]
        whole = pointee_of(base)
        if isinstance(base, Variable) and base in self._per_vertex:
            element = Expr(f"{self.path(Expr(self._per_vertex[base]), whole, [first])}.{self.names.of(base)}")
        elif is_nonuniform(inst):
            element = Expr(f"{self.expression(base)}[nonuniformEXT({self.expression(first)})]")
        else:
            return super().instruction(inst)
        assert isinstance(whole, Array)
        return self.path(element, whole.element, inst.args[2:])

    def loop(self, loop: Loop) -> list[str]:
        """WebGL 1 takes only loops that count, so one that just lets its body break out must count too."""
        is_once = loop.condition is None and loop.last_condition is None and not loop.steps and _runs_once(loop.inst)
        if not is_once or self.target.has(MODERN):
            return super().loop(loop)
        counter = self.names.declare(Parameter("once", I32))
        return [f"for (int {counter} = 0; {counter} < 1; {counter}++) {{", *self.block(loop.body), "}"]


def can_be_const(value: Value, target: Target) -> bool:
    """Without an extension, Vulkan's GLSL has no matrices, arrays or structs among its specialisation constants."""
    return not (target.vulkan and isinstance(value, SpecOp)) or value.type.is_scalar_or_vector


def _runs_once(loop: Inst) -> bool:
    body = loop.regions[1]
    is_continued = any(inst.op is ops.CONTINUE and inst.target is loop for inst in instructions(body))
    return body.is_ended and not is_continued


def _remainder(x: Expr, y: Expr) -> Expr:
    return binary(x, "-", binary(y, "*", binary(x, "/", y)))


def _is_diagonal(value: Constant) -> bool:
    step = value.type.rows + 1
    return all(repr(each) == repr(value.numbers[0] if i % step == 0 else 0.0) for i, each in enumerate(value.numbers))


def _directions(function: Function) -> dict[Value, str]:
    """Of the pointers that are written. One is `out` if all of it is stored before anything can read it or return."""
    found: dict[Value, str] = {}
    if not any(isinstance(parameter.type, Pointer) for parameter in function.parameters):
        return found
    outermost = set(function.body.insts)
    used: set[Value] = set()
    has_returned = False
    for inst in instructions(function.body):
        has_returned = has_returned or inst.op is ops.RETURN
        for arg in inst.args:
            root = root_of(arg)
            if inst.op is ops.ACCESS or not _is_variable_parameter(root):
                continue
            if inst.op is not ops.LOAD and root not in found:
                is_set = inst.op is ops.STORE and arg is root and root not in used and inst in outermost
                found[root] = "out " if is_set and not has_returned else "inout "
            used.add(root)
    return found


def _is_variable_parameter(value: Value) -> bool:
    if not isinstance(value, Parameter) or not isinstance(value.type, Pointer):
        return False
    return not value.type.pointee.contents & (HAS_OPAQUE | HAS_RAY_QUERY)
