"""Removes private variables and pointers to local ones, since the bytecode's functions share only values.

A function takes the value of everything that it reaches by pointer, works on copies, and returns those that it may
have changed beside its result. The private variables end up as locals of the entry point. No two pointers that one
function takes lead to the same variable, so nothing can tell the difference.

Before:
    private @count: int
    fn @bump(%by: ptr<function, int>) -> float { ... }
    %x = call @bump, %step
After:
    fn @bump(%by: int, %count: int) -> $bump_results { ... }
    %results = call @bump, (load %step), (load %count)
    %x = extract %results, #0
    store %count, (extract %results, #1)
"""

from __future__ import annotations

from dataclasses import dataclass
from graphlib import TopologicalSorter

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region, Variable
from shadeloom.ir.pointers import is_local_pointer, root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.pointer_parameters import MAX_COPIED_INSTRUCTIONS
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.constants import zero
from shadeloom.types.core import VOID, Field, Space, Struct, Type, Value


@dataclass
class _Convention:
    """How a function was declared, and what it now takes and returns besides."""

    parameters: list[Parameter]
    result: Type
    privates: list[Variable]
    changed: list[Parameter | Variable]


def pass_by_value(module: Module, report: Report) -> None:
    """The module has one entry point. Afterwards callees come first, and each function with a result ends in a jump."""
    calls = {
        function: [inst.args[0] for inst in instructions(function.body) if inst.op is ops.CALL]
        for function in module.functions
    }
    order: list[Value] = list(TopologicalSorter[Value](dict(calls.items())).static_order())
    module.functions = [function for function in order if isinstance(function, Function)]
    converter = _Converter(module, report)
    for function in module.functions:
        converter.convert(function, is_entry=function is module.entry_points[0].function)
    module.variables = [variable for variable in module.variables if variable.space is not Space.PRIVATE]
    entry = module.entry_points[0]
    entry.resources = [variable for variable in entry.resources if variable.space is not Space.PRIVATE]


class _Converter:
    def __init__(self, module: Module, report: Report) -> None:
        self._report = report
        self._order = {variable: index for index, variable in enumerate(module.variables)}
        self._conventions: dict[Value, _Convention] = {}
        self._copies: dict[Value, Value] = {}  # in the function that is being converted
        self._passed = 0

    def convert(self, function: Function, *, is_entry: bool) -> None:
        convention = self._conventions[function] = self._survey(function)
        if is_entry:
            convention.changed = []
        prologue = self._take_values(function, convention, is_entry)
        fields = [Field("result", function.type)] * (function.type is not VOID)
        fields += [Field(each.name, pointee_of(each)) for each in convention.changed]
        if fields:
            if not function.body.is_ended:
                Builder(function.body).add(ops.RETURN, VOID, [] if function.type is VOID else [zero(function.type)])
            function.type = fields[0].type if len(fields) == 1 else Struct(f"{function.name}_results", fields)

        def give_back(b: Builder, inst: Inst) -> None:
            self._count(len(convention.changed), inst.pos)
            values = inst.args + [b.load(self._copies[each]) for each in convention.changed]
            inst.args = values if len(values) < 2 else [b.emit(ops.CONSTRUCT, function.type, values)]

        rewrite(function, {ops.CALL: self._call, ops.RETURN: give_back}, self._copies)
        function.body.insts[:0] = prologue.insts

    def _survey(self, function: Function) -> _Convention:
        named: set[Value] = set()
        changed: set[Value] = set()
        for inst in instructions(function.body):
            named.update(inst.args)
            if inst.op in (ops.STORE, ops.STORE_SWIZZLE):
                changed.add(root_of(inst.args[0]))
            elif inst.op is ops.CALL:
                callee = self._conventions[inst.args[0]]
                self._count(len(callee.privates), inst.pos)
                arguments: dict[Value, Value] = dict(zip(callee.parameters, inst.args[1:], strict=True))
                named.update(callee.privates)
                changed.update(root_of(arguments.get(each, each)) for each in callee.changed)
        privates = [each for each in named if isinstance(each, Variable) and each.space is Space.PRIVATE]
        privates.sort(key=self._order.__getitem__)
        shared: list[Parameter | Variable] = [*function.parameters, *privates]
        return _Convention(function.parameters, function.type, privates, [each for each in shared if each in changed])

    def _take_values(self, function: Function, convention: _Convention, is_entry: bool) -> Region:
        """Give the function its new parameters, and return the code that copies them to local variables."""
        b = Builder(Region())
        b.pos = function.pos
        self._copies = {}
        function.parameters = []
        shared: list[Parameter | Variable] = [*convention.parameters, *convention.privates]
        for each in shared:
            if isinstance(each, Parameter) and not is_local_pointer(each):
                function.parameters.append(each)
                continue
            self._copies[each] = copy = b.var(pointee_of(each), each.name)
            if not is_entry:
                function.parameters.append(Parameter(each.name, pointee_of(each)))
                b.store(copy, function.parameters[-1])
            elif isinstance(each, Variable) and each.initializer is not None:
                b.store(copy, each.initializer)
        return b.region

    def _call(self, b: Builder, inst: Inst) -> Value:
        function, *arguments = inst.args
        callee = self._conventions[function]
        places: dict[Value, Value] = dict(zip(callee.parameters, arguments, strict=True))
        places |= {each: self._copies[each] for each in callee.privates}
        values = [b.load(place) if is_local_pointer(place) else place for place in places.values()]
        call = b.add(ops.CALL, function.type, [function, *values])
        count = len(callee.changed) + (callee.result is not VOID)
        results = [b.extract(call, index) for index in range(count)] if count > 1 else [call]
        for each, value in zip(reversed(callee.changed), reversed(results), strict=False):
            b.store(places[each], value)
        return results[0]

    def _count(self, values: int, pos: int) -> None:
        self._passed += values
        if self._passed > MAX_COPIED_INSTRUCTIONS:
            limit = f"the limit of {MAX_COPIED_INSTRUCTIONS:,} values"
            self._report.limit(pos, f"passing global variables from function to function goes past {limit}")
