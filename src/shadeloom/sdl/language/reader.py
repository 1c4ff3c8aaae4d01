"""From the text of SDL's shader language to the IR."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from shadeloom.diagnostics import Report, SourceFile
from shadeloom.ir.module import Function, Module, Stage
from shadeloom.ir.walk import instructions
from shadeloom.sdl.instances import Instances, needs_derivatives
from shadeloom.sdl.interface import LANGUAGE
from shadeloom.sdl.language.body import Body
from shadeloom.sdl.language.declarations import Declarations, Signature
from shadeloom.sdl.language.entry_points import EntryBuilder
from shadeloom.sdl.language.parser import parse
from shadeloom.sdl.language.preprocessing import preprocess
from shadeloom.sdl.language.statements import build_body


def read_sdl(file: SourceFile, report: Report, *, defines: Mapping[str, str], include_dirs: Sequence[str]) -> Module:
    """The module has every function and entry point of the source. Raises through the report if that has errors."""
    source = preprocess(file, report, defines, include_dirs)
    if source.incomplete:
        report.finish()
    definitions = parse(source.tokens, report)
    report.finish()
    declarations = Declarations(definitions, report)
    module = Module()
    module.language = LANGUAGE
    bodies: dict[Signature, Body] = {}
    for signature in declarations.functions.values():
        entry = EntryBuilder(module, signature, report) if signature.stage else None
        bodies[signature] = Body(declarations, signature)
        build_body(bodies[signature], entry.declare_resources() if entry else {})
        if entry is not None:
            entry.wrap()
    order = _callees_first(bodies, report)
    _check_discards(order, bodies, report)
    report.finish()
    module.functions[:0] = [signature.function for signature in order]
    _adapt_to_vertex_shaders(module, report)
    return module


def _callees_first(bodies: dict[Signature, Body], report: Report) -> list[Signature]:
    try:
        return list(TopologicalSorter({signature: body.calls for signature, body in bodies.items()}).static_order())
    except CycleError as cycle:
        callee, caller = cycle.args[1][:2]
        report.stop("recursion", bodies[caller].calls[callee], f"this call of '{callee.function.name}' is recursive")


def _check_discards(order: list[Signature], bodies: dict[Signature, Body], report: Report) -> None:
    """A fragment entry point can be called like any function, but not on behalf of a vertex shader."""
    for signature in order:
        body = bodies[signature]
        for callee, pos in body.calls.items():
            body.discards |= bodies[callee].discards
            if bodies[callee].discards and signature.stage is Stage.VERT:
                report.error("misplaced", pos, f"a vertex shader cannot call '{callee.function.name}', which discards")


def _adapt_to_vertex_shaders(module: Module, report: Report) -> None:
    def samples(function: Function) -> bool:
        return any(needs_derivatives(inst) for inst in instructions(function.body))

    instances = Instances(module.functions, samples, report)
    replaced: set[Function] = set()
    needed: set[Function] = set()
    for entry in module.entry_points:
        (replaced if entry.stage is Stage.VERT else needed).update(instances.reached(entry.function))
        if entry.stage is Stage.VERT:
            entry.function = instances.copy(module, entry.function, entry.stage, {})
    for function, callees in reversed(instances.callees.items()):
        if function in needed or function not in replaced:
            needed.update(callees)
    unneeded = replaced - needed
    module.functions = [function for function in module.functions if function not in unneeded]
