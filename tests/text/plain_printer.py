"""The least printer there can be, so that what all targets share is tested apart from any of them."""

from shadeloom.diagnostics import Report, SourceMap
from shadeloom.glsl.directives import preprocess_glsl
from shadeloom.glsl.reader import read_glsl
from shadeloom.ir import Stage, ops
from shadeloom.text.arrange import arrange
from shadeloom.text.literals import float_text
from shadeloom.text.names import Names
from shadeloom.text.precedence import call, number
from shadeloom.text.printer import Printer
from shadeloom.text.rules import Rules
from shadeloom.types.core import Kind


class PlainPrinter(Printer):
    def type_name(self, type):
        return type.name

    def constant(self, value):
        if not value.type.is_scalar:
            return call(value.type.name, [number(str(each)) for each in value.numbers])
        (only,) = value.numbers
        if value.type.kind is Kind.BOOL:
            return number("true" if only else "false")
        return number(float_text(only, 32) if value.type.kind is Kind.FLOAT else str(only))

    def declaration(self, inst, type, initializer, is_mutable):
        return f"{type.name} {self.names.of(inst)}" + ("" if initializer is None else f" = {initializer}")


def print_main(glsl):
    """The statements of a fragment shader's `main`."""
    report = Report(SourceMap())
    file = report.sources.add("test.frag", glsl)
    source = preprocess_glsl(file, report, env="auto", defines={}, include_dirs=[])
    module = read_glsl(source, report, stage=Stage.FRAG, entry=None, env="auto")
    names = Names(module, lambda name: name == "new")
    names.assign()
    body = arrange(module, Rules())[module.entry_points[0].function]
    printer = PlainPrinter(names, {ops.SIN: "sin", ops.DDX: "dFdx", ops.SELECT: "({0} ? {1} : {2})"})
    return [line.removeprefix("    ") for line in printer.block(body)]
