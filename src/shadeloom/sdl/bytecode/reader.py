"""From the records of a file to a valid module.

A function's result type is that of its RETURNs, so functions are lifted callees first. Then each entry point gets the
variables that the functions it reaches declare, and its own copies of those functions.
"""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Module, Stage, Variable
from shadeloom.ir.validate import validate
from shadeloom.ir.walk import instructions
from shadeloom.sdl.bytecode import format
from shadeloom.sdl.bytecode.format import VarClass
from shadeloom.sdl.bytecode.lifting import FunctionLifter, Global
from shadeloom.sdl.bytecode.records import INVALID, File, Record, walk
from shadeloom.sdl.bytecode.type_table import TypeTable
from shadeloom.sdl.instances import Instances, needs_derivatives
from shadeloom.sdl.interface import BUILT_IN_TYPES, BYTECODE_LANGUAGE, Interface, has_type_of_built_in
from shadeloom.types.core import VOID, Space, Value


def read_sdlbc(file: File, report: Report) -> Module:
    """The module has every entry point of the file. Raises through the report if that has errors."""
    return _Reader([record for record in file.records if record.name == "FUNCTION"], report).read()


class _Reader:
    def __init__(self, records: list[Record], report: Report) -> None:
        self._records = records
        self._report = report
        self._module = Module()
        self._functions: dict[int, Function] = {}  # by number, callees first
        self._globals: dict[Function, list[Global]] = {}
        self._calls = {number: self._callees(record) for number, record in enumerate(records)}

    def read(self) -> Module:
        module, report = self._module, self._report
        module.language = BYTECODE_LANGUAGE
        types = TypeTable(self._records, report)
        for number in self._callees_first():
            lifter = FunctionLifter(types, self._functions, report)
            record = self._records[number]
            function = self._functions[number] = lifter.lift(record, record.text or f"function{number}")
            self._globals[function] = lifter.globals
        instances = Instances(list(self._functions.values()), self._is_bound, report)
        module.functions = [function for function in self._functions.values() if function not in instances.callees]
        called = {number for callees in self._calls.values() for number in callees}
        for number, record in enumerate(self._records):
            kind = record.operands[0]
            if kind not in format.FUNCTION_STAGES:
                report.stop(INVALID, record.pos, f"there is no function of kind {kind}")
            if stage := format.FUNCTION_STAGES[kind]:
                self._entry_point(self._functions[number], stage, instances, is_called=number in called)
        report.finish()
        validate(module, report)
        report.finish()
        return module

    def _callees(self, function: Record) -> dict[int, int]:
        """Their numbers, each with the position of a call."""
        calls = {record.operands[0]: record.pos for record in walk([function]) if record.name == "CALL"}
        for number, pos in calls.items():
            if number >= len(self._records):
                self._report.stop(INVALID, pos, f"there is no function ${number}")
        return calls

    def _callees_first(self) -> list[int]:
        try:
            return list(TopologicalSorter(self._calls).static_order())
        except CycleError as cycle:
            callee, caller = cycle.args[1][:2]
            self._report.stop(INVALID, self._calls[caller][callee], f"this call of ${callee} is recursive")

    def _is_bound(self, function: Function) -> bool:
        return bool(self._globals[function]) or any(map(needs_derivatives, instructions(function.body)))

    def _entry_point(self, root: Function, stage: Stage, instances: Instances, *, is_called: bool) -> None:
        if root.parameters:
            self._report.stop(INVALID, root.pos, "an entry point cannot have parameters")
        interface = Interface(self._module, stage, self._report)
        declared = [each for function in instances.reached(root) for each in self._globals[function]]
        variables = self._declare(interface, declared)
        function = instances.copy(self._module, root, stage, variables)
        if root.type is not VOID or is_called:
            has_outputs = any(each.variable.space is Space.OUTPUT for each in declared)
            function = self._wrap(function, None if has_outputs or root.type is VOID else interface)
        interface.finish(root.name, function)

    def _declare(self, interface: Interface, declared: list[Global]) -> dict[Value, Value]:
        """The variable for each stand-in. All of one class and slot are one."""
        groups: dict[tuple[VarClass, int], list[Global]] = {}
        for each in sorted(declared, key=lambda each: (each.kind, each.slot, each.variable.pos)):
            groups.setdefault((each.kind, each.slot), []).append(each)
        variables: dict[Value, Value] = {}
        for first, *others in groups.values():
            for other in others:
                if other.type is not first.type:
                    message = f"another VAR of this class and slot has the type {first.type.name}"
                    self._report.stop(INVALID, other.variable.pos, message)
            name = next((each.variable.name for each in (first, *others) if each.variable.name), "")
            variables |= dict.fromkeys([each.variable for each in (first, *others)], self._add(interface, first, name))
        return variables

    def _add(self, interface: Interface, declared: Global, name: str) -> Variable:
        kind, slot, stand_in = declared.kind, declared.slot, declared.variable
        type, pos = stand_in.pointee, stand_in.pos
        if kind in (VarClass.UNIFORM, VarClass.STORAGE):
            return interface.resource(name, format.USES[kind], slot, type, pos)
        if kind in (VarClass.BUILTIN_INPUT, VarClass.BUILTIN_OUTPUT):
            builtin = format.BUILT_INS.get((interface.stage, kind, slot))
            if builtin is None:
                self._report.stop(INVALID, pos, f"this stage has no built-in {stand_in.space} in slot {slot}")
            if not has_type_of_built_in(builtin, type):
                wanted = BUILT_IN_TYPES[builtin]
                self._report.stop(INVALID, pos, f"the built-in {builtin} is {wanted.name}, not {type.name}")
            return interface.built_in(name or f"gl_{builtin}", stand_in.space, builtin, type, pos)
        name = name or f"{kind.name.lower()}{slot}"
        if kind is VarClass.TEXTURE:
            return interface.resource(name, format.USES[kind], slot, type, pos)
        return interface.located(name, stand_in.space, slot, type, pos, stand_in.decorations.flags)

    def _wrap(self, function: Function, interface: Interface | None) -> Function:
        """A function that only calls this one, and with an `interface` makes its result the position or colour 0."""
        type, pos = function.type, function.pos
        wrapper = Function(function.name, VOID, [], pos)
        self._module.functions.append(wrapper)
        b = Builder(wrapper.body)
        b.pos = pos
        result = b.add(ops.CALL, type, [function])
        if interface is not None and interface.stage is Stage.FRAG:
            b.store(interface.located("color", Space.OUTPUT, 0, type, pos), result)
        elif interface is not None:
            if type is not BUILT_IN_TYPES["Position"]:
                self._report.stop(INVALID, pos, f"the position that this returns must be vec4, not {type.name}")
            b.store(interface.built_in("gl_Position", Space.OUTPUT, "Position", type, pos), result)
        return wrapper
