"""What a file defines: its structs and the signatures of its functions, in whatever order they stand."""

from __future__ import annotations

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Final

from shadeloom.diagnostics import Report, suggest
from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.ir import ops
from shadeloom.ir.module import Function, Parameter, Stage
from shadeloom.ir.op import Op
from shadeloom.preprocess.tokens import Token
from shadeloom.sdl.interface import LONGEST_ARRAY
from shadeloom.sdl.language import tree
from shadeloom.sdl.language.datatypes import BUILT_IN, ERROR, VOID, Datatype, StructField
from shadeloom.sdl.slots import Use
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import I32, Field, Space, Struct, array, pointer

ARITHMETIC: Final = {"+": ops.ADD, "-": ops.SUB, "*": ops.MUL, "/": ops.DIV}
BITWISE: Final = {"%": ops.REM, "<<": ops.SHL, ">>": ops.SHR, "&": ops.BIT_AND, "^": ops.BIT_XOR, "|": ops.BIT_OR}

_STAGES: Final = {"vertex": Stage.VERT, "fragment": Stage.FRAG}
_RESOURCES: Final = {"uniform": Use.UNIFORM, "storage": Use.READ_BUFFER, "texture": Use.SAMPLED}


@dataclass
class DeclaredParameter:
    """With a `use`, it stands for a resource of an entry point, and no caller passes it."""

    declaration: tree.Declaration
    type: Datatype
    use: Use | None


@dataclass(eq=False)
class Signature:
    definition: tree.FunctionDefinition
    stage: Stage | None
    result: Datatype
    parameters: list[DeclaredParameter]
    function: Function


class Declarations:
    def __init__(self, definitions: list[tree.Definition], report: Report) -> None:
        self.report = report
        self.types = dict(BUILT_IN)
        self.functions: dict[str, Signature] = {}
        self._arrays: dict[tuple[Datatype, int], Datatype] = {}
        unique = self._without_repeats(definitions)
        self._define_structs({each.name.text: each for each in unique if isinstance(each, tree.StructDefinition)})
        for each in unique:
            if isinstance(each, tree.FunctionDefinition):
                self.functions[each.name.text] = self._signature(each)

    def type_named(self, name: Token, lengths: list[tree.Expr]) -> Datatype:
        """`int a[2][3]` is two arrays of three."""
        type = self.types.get(name.text, ERROR)
        if name.text not in self.types:
            error = self.report.error("undeclared", name.pos, f"there is no type '{name.text}'")
            if error.is_kept and (similar := suggest(name.text, self.types)):
                error.hint(f"did you mean '{similar}'?")
        elif type.is_texture and lengths:
            self.report.error("type", name.pos, "there are no arrays of textures")
            return ERROR
        for expr in reversed(lengths):
            length = self._length(expr)
            type = ERROR if type is ERROR or not length else self._array(type, length, expr.pos)
        return type

    def data_type(self, name: Token, lengths: list[tree.Expr]) -> Datatype:
        """The type of a field, a variable or a result."""
        type = self.type_named(name, lengths)
        if type.is_texture:
            self.report.error("type", name.pos, "a texture can only be a parameter")
            return ERROR
        return type

    def _without_repeats(self, definitions: list[tree.Definition]) -> list[tree.Definition]:
        firsts: dict[str, tree.Definition] = {}
        for definition in definitions:
            name = definition.name
            if name.text in BUILT_IN:
                self.report.error("redefinition", name.pos, f"'{name.text}' is the name of a built-in type")
            elif (first := firsts.setdefault(name.text, definition)) is not definition:
                error = self.report.error("redefinition", name.pos, f"'{name.text}' is defined twice")
                error.note(first.name.pos, "first defined here")
        return list(firsts.values())

    def _define_structs(self, structs: dict[str, tree.StructDefinition]) -> None:
        needs = {
            name: [each.type.text for each in struct.fields if each.type.text in structs]
            for name, struct in structs.items()
        }
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as cycle:
            name = structs[cycle.args[1][0]].name
            self.report.stop("recursion", name.pos, f"the struct '{name.text}' contains itself")
        for text in order:
            self.types[text] = self._struct(structs[text])

    def _struct(self, definition: tree.StructDefinition) -> Datatype:
        fields: dict[str, StructField] = {}
        for declaration in definition.fields:
            name = declaration.name
            type = self.data_type(declaration.type, declaration.lengths)
            if name.text in fields:
                error = self.report.error("redefinition", name.pos, f"the struct has two fields named '{name.text}'")
                error.note(fields[name.text].declaration.name.pos, "the first is here")
            else:
                fields[name.text] = StructField(len(fields), type, declaration)
        if any(each.type is ERROR for each in fields.values()):
            return ERROR
        struct = Struct(definition.name.text, [Field(name, each.type.ir) for name, each in fields.items()])
        return self._within_depth(Datatype(struct.name, struct, fields=fields), definition.name.pos)

    def _array(self, element: Datatype, length: int, pos: int) -> Datatype:
        if (element, length) not in self._arrays:
            base, bracket, inner = element.name.partition("[")
            name = f"{base}[{length}]{bracket}{inner}"
            type = Datatype(name, array(element.ir, length), element=element, length=length)
            self._arrays[element, length] = self._within_depth(type, pos)
        return self._arrays[element, length]

    def _within_depth(self, type: Datatype, pos: int) -> Datatype:
        if type.ir.depth > MAX_NESTING:
            self.report.limit(pos, f"types nest deeper than the limit of {MAX_NESTING}")
        return type

    def _length(self, expr: tree.Expr) -> int:
        """0 after an error."""
        length = _constant_integer(expr)
        if length is None:
            error = self.report.error("array-size", expr.pos, "an array's length must be a constant integer")
            error.hint("it may hold integer literals, and arithmetic and bit operators that are defined for them")
        elif length.integer <= 0:
            message = f"an array's length must be positive, not {length.integer}"
            self.report.error("array-size", expr.pos, message)
        return 0 if length is None else max(length.integer, 0)

    def _signature(self, definition: tree.FunctionDefinition) -> Signature:
        stage = self._stage(definition.attribute)
        result = VOID if definition.result.text == "void" else self.data_type(definition.result, [])
        function = Function(definition.name.text, result.ir, [], definition.name.pos)
        parameters: list[DeclaredParameter] = []
        for declaration in definition.parameters:
            type = self.type_named(declaration.type, declaration.lengths)
            use = _RESOURCES.get(declaration.attribute.name) if stage and declaration.attribute else None
            parameters.append(DeclaredParameter(declaration, type, use))
            if use is None:
                passed = pointer(Space.LOOSE, type.ir) if type.is_texture else type.ir
                function.parameters.append(Parameter(declaration.name.text, passed))
        return Signature(definition, stage, result, parameters, function)

    def _stage(self, attribute: tree.Attribute | None) -> Stage | None:
        if attribute is None:
            return None
        if attribute.name not in _STAGES:
            error = self.report.error("attribute", attribute.pos, f"a function cannot be '@{attribute.name}'")
            error.hint("an entry point is '@vertex' or '@fragment'")
        elif attribute.argument is not None:
            self.report.error("attribute", attribute.pos, f"'@{attribute.name}' takes no argument")
        return _STAGES.get(attribute.name)


def _constant_integer(expr: tree.Expr) -> Constant | None:
    if isinstance(expr, tree.Literal):
        is_integer = type(expr.value) is int and abs(expr.value) <= LONGEST_ARRAY
        return constant(I32, expr.value) if is_integer else None
    if isinstance(expr, tree.Unary):
        op = {"+": ops.COPY, "-": ops.NEG, "~": ops.BIT_NOT}.get(expr.operator)
        return _fold(op, [_constant_integer(expr.operand)])
    if not isinstance(expr, tree.Chain):
        return None
    result = _constant_integer(expr.first)
    for operator, operand in expr.rest:
        result = _fold(
            ARITHMETIC.get(operator.text) or BITWISE.get(operator.text), [result, _constant_integer(operand)]
        )
    return result


def _fold(op: Op | None, operands: list[Constant | None]) -> Constant | None:
    known = [operand for operand in operands if operand is not None]
    if op is None or op.fold is None or len(known) < len(operands):
        return None
    last = known[-1].integer
    if (op in (ops.DIV, ops.REM) and last == 0) or (op in (ops.SHL, ops.SHR) and not 0 <= last < I32.bit_size):
        return None
    return op.fold(I32, known, ())
