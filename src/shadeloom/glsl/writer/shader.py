"""Prints a whole shader, and reports its names and bindings."""

from __future__ import annotations

from typing import final

from shadeloom.glsl.writer.code import CodePrinter
from shadeloom.glsl.writer.definitions import definitions, macros
from shadeloom.glsl.writer.lowering import Lowered
from shadeloom.glsl.writer.naming import name_globals
from shadeloom.glsl.writer.target import MODERN, Target
from shadeloom.glsl.writer.variables import VariablePrinter
from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Module, Region, Stage
from shadeloom.passes.exits import lower_exits
from shadeloom.reflect.written import Written
from shadeloom.text.arrange import arrange
from shadeloom.text.rules import Rules
from shadeloom.types.core import Space


def print_shader(shader: Lowered, target: Target) -> Written:
    module = shader.module
    bodies = arrange(module, _Rules(shader.pinned), lower_exits if target.vulkan else _lower_exits_for_opengl)
    names, block_names = name_globals(module, target, shader.builtins)
    printer = CodePrinter(names, target, shader.builtins, shader.referenced)
    declarations = definitions(module, printer, shader.builtins)
    declarations += VariablePrinter(shader, printer, block_names).declarations()
    functions = [printer.function(function, body) for function, body in bodies.items()]
    head = [_directives(target), macros(module, printer), _precisions(printer), shader.stage_layouts]
    paragraphs = head + _paragraphs(declarations) + functions
    field_name = names.field
    for variable in module.variables:
        is_color = variable.space is Space.OUTPUT and target.stage is Stage.FRAG  # a built-in may stand for one
        if variable not in shader.builtins.names or is_color:
            name = block_names[variable] if variable in shader.blocks else names.of(variable)
            shader.reflector.add(variable, name, field_name=field_name)
    code = "\n\n".join(["\n".join(lines) for lines in paragraphs if lines]) + "\n"
    return Written(code, "main", shader.reflector.finish(names.of))


@final
class _Rules(Rules):
    def __init__(self, pinned: set[Inst]) -> None:
        self._pinned = pinned

    def must_name(self, inst: Inst) -> bool:
        return inst in self._pinned


def _lower_exits_for_opengl(module: Module) -> None:
    """Mesa loses a `continue` that crosses more than one switch."""
    is_risky = any(_continues_far(function.body, 0) for function in module.functions)
    lower_exits(module, continue_through_switch=not is_risky)


def _continues_far(region: Region, switches: int) -> bool:
    for inst in region.insts:
        if inst.op is ops.CONTINUE and switches > 1:
            return True
        depth = 0 if inst.op is ops.LOOP else switches + (inst.op is ops.SWITCH)
        for inner in inst.regions:
            if _continues_far(inner, depth):
                return True
    return False


def _directives(target: Target) -> list[str]:
    profile = "es" if target.es and target.has(MODERN) else target.profile
    extensions = [f"#extension {name} : enable" for name in sorted(target.extensions)]
    pragmas = ["#pragma use_vulkan_memory_model"] if target.has_memory_model else []
    return [f"#version {target.version} {profile}".rstrip(), *extensions, *pragmas]


def _precisions(printer: CodePrinter) -> list[str]:
    """All is `highp` unless it says otherwise. In ESSL 100, a fragment shader may have to do without."""
    target = printer.target
    if not target.es:
        return ["precision highp float;", "precision highp int;"] if printer.has_relaxed else []
    types = ["float", "int", *printer.opaque_types]
    high = [f"precision highp {type};" for type in types]
    if target.has(MODERN) or target.stage is not Stage.FRAG:
        return high
    medium = [f"precision mediump {type};" for type in types]
    return ["#ifdef GL_FRAGMENT_PRECISION_HIGH", *high, "#else", *medium, "#endif"]


def _paragraphs(declarations: list[list[str]]) -> list[list[str]]:
    """Declarations of one line go together."""
    paragraphs: list[list[str]] = []
    is_open = False
    for lines in declarations:
        if is_open and len(lines) == 1:
            paragraphs[-1] += lines
        else:
            paragraphs.append(lines)
        is_open = len(lines) == 1
    return paragraphs
