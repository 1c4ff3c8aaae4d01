"""Reads the text form of a module.

Everything is declared before its use, except that a body may call any function. So bodies are skipped at first, and
read once all declarations are known.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report, SourceFile
from shadeloom.ir.builder import all_constant
from shadeloom.ir.dependencies import forward_pointee
from shadeloom.ir.module import (
    EntryPoint,
    Function,
    Module,
    Parameter,
    SpecConstant,
    SpecOp,
    Stage,
    Variable,
    default_of,
)
from shadeloom.ir.op import BY_NAME
from shadeloom.ir.specialize import can_specialize
from shadeloom.ir.text.bodies import BodyParser
from shadeloom.ir.text.scanner import Scanner
from shadeloom.ir.text.spelling import FORMAT_VERSION
from shadeloom.ir.text.terms import Terms
from shadeloom.ir.validate import validate
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import (
    POINTER_TYPE,
    VOID,
    Field,
    ForeignType,
    Kind,
    Reference,
    Space,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
)
from shadeloom.types.decorations import UNSET

_SPACES: Final = [str(space) for space in Space]
_DECLARATIONS: Final = [
    *("source", "spirv", "opengl_bindings"),
    *("spec", "const", "struct", "block", "reference", "foreign", "fn", "entry"),
    *_SPACES,
]
_COUNTING_MODES: Final = ("Invocations", "OutputVertices", "OutputPrimitivesEXT")
_LAST_SPIRV_VERSION: Final = 6


def parse_module(file: SourceFile, report: Report) -> Module:
    """The valid module that the text describes. Otherwise `report.finish` raises."""
    module = _Parser(Scanner(file, report)).parse()
    validate(module, report)
    report.finish()
    return module


@final
class _Parser:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.terms = Terms(scanner)
        self.bodies = BodyParser(self.terms)
        self.module = Module()
        self.skipped: list[tuple[Function, int, dict[str, Value]]] = []  # with where the body is, and the parameters

    def parse(self) -> Module:
        self._header()
        while self.scanner.kind != "end":
            self._declaration()
            self.scanner.end_line()
        for function, pos, parameters in self.skipped:
            self.scanner.seek(pos)
            self.terms.locals = parameters
            self.bodies.region(function.body, 0)
        return self.module

    def _header(self) -> None:
        scanner = self.scanner
        scanner.skip_blank_lines()
        pos = scanner.pos
        if not (scanner.accept("shadeloom") and scanner.accept("-") and scanner.accept("ir")):
            scanner.fail("ir-syntax", pos, f"the IR's text starts with 'shadeloom-ir {FORMAT_VERSION}'")
        pos = scanner.pos
        version = scanner.integer()
        if version != FORMAT_VERSION:
            scanner.fail("ir-version", pos, f"this release reads version {FORMAT_VERSION} of the IR, not {version}")
        scanner.end_line()

    def _declaration(self) -> None:
        scanner = self.scanner
        pos = scanner.pos
        word = scanner.choice("a declaration", _DECLARATIONS)
        if word == "source":
            self.module.language = scanner.word("a language")
            self.module.version = UNSET if scanner.at_line_end() else scanner.integer()
            self.module.profile = "" if scanner.at_line_end() else scanner.choice("a profile", ["compatibility"])
        elif word == "opengl_bindings":
            self.module.opengl_bindings = True
        elif word == "spirv":
            self.module.spirv_version = scanner.integer(0, _LAST_SPIRV_VERSION)
        elif word == "foreign":
            self._foreign(pos)
        elif word == "reference":
            self._reference()
        elif word == "spec":
            self._spec(pos)
        elif word == "const":
            self._aggregate(pos)
        elif word == "struct" or word == "block":
            self._struct(word == "block", pos)
        elif word == "fn":
            self._function(pos)
        elif word == "entry":
            self._entry_point(pos)
        else:
            self._variable(Space(word), pos)

    def _foreign(self, pos: int) -> None:
        if self.scanner.at_name("$"):
            self._foreign_type(pos)
        elif self.scanner.at_name("@"):
            name, _ = self.terms.new_name("@")
            self.scanner.expect(":")
            self.terms.globals[name] = ForeignConstant(self.terms.type(), self.terms.flags()[1])
        else:
            self.module.foreign += (self.terms.item(),)

    def _foreign_type(self, pos: int) -> None:
        """A pointer to a struct may be named first, and get its items later."""
        named = self.terms.types.get(self.scanner.text)
        if isinstance(named, ForeignType) and not named.foreign:
            self.scanner.advance()
            named.foreign = self.terms.flags()[1]
            if forward_pointee(named) is None or named.foreign[0].name != POINTER_TYPE:
                self.scanner.fail("ir-invalid", pos, "only a pointer to a struct can be declared in two steps")
            return
        name, _ = self.terms.new_name("$")
        items = self.terms.flags()[1]
        type = self.terms.types[name] = ForeignType(items[0].name if items else POINTER_TYPE)
        type.foreign = items

    def _reference(self) -> None:
        """A reference to a struct may be named first, and be told later what it leads to."""
        scanner = self.scanner
        reference = self.terms.types.get(scanner.text)
        if isinstance(reference, Reference) and reference.pointee is VOID:
            scanner.advance()
            scanner.expect("to")
            reference.pointee = self.terms.struct()
        else:
            name, hint = self.terms.new_name("$")
            reference = Reference(hint)
            reference.pointee = self.terms.type() if scanner.accept("to") else VOID
            self.terms.types[name] = reference
        while scanner.accept(","):
            word = scanner.choice("'alignment' or 'stride'", ["alignment", "stride"])
            scanner.expect("=")
            setattr(reference, word, scanner.integer())

    def _spec(self, pos: int) -> None:
        scanner = self.scanner
        name, hint = self.terms.new_name("@")
        stated = self.terms.type() if scanner.accept(":") else None
        scanner.expect("=")
        if stated is not None or scanner.text in BY_NAME:
            self.terms.globals[name] = self._spec_op(hint, stated)
            return
        default = self.terms.constant()
        for text in ("[", "id", "="):
            scanner.expect(text)
        constant = SpecConstant(hint, scanner.integer(), default, pos)
        scanner.expect("]")
        self.module.spec_constants.append(constant)
        self.terms.globals[name] = constant

    def _spec_op(self, hint: str, stated: Type | None) -> SpecOp:
        inst = self.bodies.operation(stated)
        op = inst.op
        defaults = [default for default in map(default_of, inst.args) if default is not None]
        result: Constant | None = None
        if op.fold is not None and all_constant(inst.args) and can_specialize(op, inst.type, inst.args[0].type):
            result = op.fold(inst.type, defaults, inst.literals)
        if result is None:
            self.scanner.fail("ir-invalid", inst.pos, f"'{op.name}' on these operands is no specialisation constant")
        value = SpecOp(op, inst.args, inst.literals, result)
        value.name = hint
        return value

    def _aggregate(self, pos: int) -> None:
        scanner = self.scanner
        name, _ = self.terms.new_name("@")
        scanner.expect(":")
        type = self.terms.type()
        scanner.expect("=")
        scanner.open_braces()
        values = [] if scanner.text == "}" else self.terms.values()
        scanner.skip_blank_lines()
        scanner.expect("}")
        if type.kind is not Kind.ARRAY and type.kind is not Kind.STRUCT:
            scanner.fail(
                "ir-invalid", pos, "'const' declares an array or a struct; other constants are written in place"
            )
        if values and len(values) != part_count(type):
            scanner.fail("ir-invalid", pos, f"{type.name} has {part_count(type)} parts, not {len(values)}")
        items: list[Constant] = []
        for index, value in enumerate(values):
            if not isinstance(value, Constant) or value.type is not part_type(type, index):
                scanner.fail("ir-invalid", pos, f"part {index} must be a constant {part_type(type, index).name}")
            items.append(value)
        self.terms.globals[name] = Constant(type, [], items)

    def _struct(self, is_block: bool, pos: int) -> None:
        scanner = self.scanner
        name, hint = self.terms.new_name("$")
        plain = self.terms.struct() if scanner.accept("layout_of") else None
        foreign = self.terms.flags()[1]
        fields: list[Field] = []
        scanner.open_braces()
        while not scanner.accept("}"):
            fields.append(self._field())
            if not scanner.accept(","):
                scanner.end_line()
            scanner.skip_blank_lines()
        struct = Struct(hint, fields, is_block, plain)
        struct.foreign = foreign
        self.terms.check_nesting(struct, pos)
        self.terms.types[name] = struct

    def _field(self) -> Field:
        scanner = self.scanner
        name = scanner.word("a member's name")
        scanner.expect(":")
        type = self.terms.type()
        offset = scanner.integer() if scanner.accept("at") else None
        decorations = self.terms.decorations()
        return Field(name, type, offset, decorations, self.terms.value() if scanner.accept("=") else None)

    def _variable(self, space: Space, pos: int) -> None:
        name, hint = self.terms.new_name("@")
        self.scanner.expect(":")
        type = self.terms.type()
        variable = Variable(hint, space, type, self.terms.decorations(), pos)
        if self.scanner.accept("="):
            variable.initializer = self.terms.value()
        self.module.variables.append(variable)
        self.terms.globals[name] = variable

    def _function(self, pos: int) -> None:
        scanner = self.scanner
        name, hint = self.terms.new_name("@")
        parameters: list[Parameter] = []
        scanner.expect("(")
        while not scanner.accept(")"):
            if parameters:
                scanner.expect(",")
            parameters.append(self._parameter())
        function = Function(hint, self.terms.type() if scanner.accept("->") else VOID, parameters, pos)
        function.flags, function.foreign = self.terms.flags()
        self.module.functions.append(function)
        self.terms.globals[name] = function
        self.skipped.append((function, scanner.pos, self.terms.locals))
        self.terms.locals = {}
        scanner.skip_braces()

    def _parameter(self) -> Parameter:
        name, hint = self.terms.new_name("%")
        self.scanner.expect(":")
        type = self.terms.type()
        parameter = Parameter(hint, type)
        parameter.flags, parameter.foreign = self.terms.flags()
        self.terms.locals[name] = parameter
        return parameter

    def _entry_point(self, pos: int) -> None:
        scanner = self.scanner
        stage = Stage(scanner.choice("a stage", [str(stage) for stage in Stage]))
        name = scanner.word("the entry point's name")
        scanner.expect("=")
        function = self.terms.value()
        if not isinstance(function, Function):
            scanner.fail("ir-invalid", pos, "an entry point must be a function")
        entry = EntryPoint(name, stage, function)
        self.module.entry_points.append(entry)
        if scanner.text == "{":
            scanner.open_braces()
            while not scanner.accept("}"):
                self._entry_line(entry)
                scanner.end_line()

    def _entry_line(self, entry: EntryPoint) -> None:
        scanner = self.scanner
        pos = scanner.pos
        word = scanner.choice(
            "a part of an entry point", ["interface", "resources", "mode", "workgroup_size", "foreign"]
        )
        if word == "workgroup_size":
            entry.workgroup_size = self.terms.values()
        elif word == "foreign":
            entry.foreign += (self.terms.item(),)
        elif word == "interface" or word == "resources":
            for value in self.terms.values():
                if not isinstance(value, Variable):
                    scanner.fail("ir-invalid", pos, "an interface lists variables")
                (entry.interface if word == "interface" else entry.resources).append(value)
        else:
            mode = scanner.word("an execution mode")
            numbers: list[int] = []
            while not scanner.at_line_end():
                if numbers:
                    scanner.expect(",")
                numbers.append(scanner.integer())
            if mode in _COUNTING_MODES and len(numbers) != 1:
                scanner.fail("ir-invalid", pos, f"the mode '{mode}' takes one number")
            entry.modes[mode] = tuple(numbers)
