"""Runs one function on arrays, with a lane for each element of their broadcast shape."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.module import Function, Module, Parameter
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.run.bindings import Bindings
from shadeloom.run.checks import add_shadow
from shadeloom.run.faults import BadArgument, unknown_name
from shadeloom.run.host import axes_of, fill, host_dtype, leaves_of
from shadeloom.run.lanes import ALL, Dense, Parts
from shadeloom.run.launch import Launch, Settings
from shadeloom.run.machine import Machine
from shadeloom.run.shapes import dtype_of
from shadeloom.run.storage import MOST_LEAVES_IN_CELL, lane_variable
from shadeloom.types.core import Kind, Pointer, Type, without_arrays


def _value_type(parameter: Parameter) -> Type:
    return parameter.type.pointee if isinstance(parameter.type, Pointer) else parameter.type


def _plain_name(function: Function) -> str:
    """glslang's SPIR-V has the types of the parameters in the name."""
    return function.name.partition("(")[0]


def signature(function: Function) -> str:
    return f"{_plain_name(function)}({', '.join(_value_type(each).name for each in function.parameters)})"


def find_overloads(module: Module, name: Any) -> list[Function]:
    """A name may have types after it, as in `f(vec3, float)`."""
    functions = [each for each in module.functions if not each.is_prototype and each is not module.initializer]
    wanted = re.sub(r"\s", "", str(name))
    named = [each for each in functions if _plain_name(each) == wanted.partition("(")[0] != ""]
    if not named:
        raise unknown_name("function", name, map(_plain_name, functions))
    found = [each for each in named if "(" not in wanted or signature(each).replace(" ", "") == wanted]
    if not found:
        raise BadArgument(f"the shader has no function {name!r}", f"it has {', '.join(map(signature, named))}")
    return list({signature(function): function for function in found}.values())


class Arguments:
    """Those of one call, as they fit one overload. Raises BadArgument if they do not."""

    def __init__(self, function: Function, positional: Sequence[Any], named: Mapping[str, Any]) -> None:
        self.function = function
        self.given = _match(function, positional, named)
        self.leaves = {
            parameter: leaves_of(value, _value_type(parameter), f"'{parameter.name}'")
            for parameter, value in self.given.items()
            if not _value_type(parameter).contains_opaque and not (parameter.is_output_only and value is None)
        }
        shapes = list(dict.fromkeys(leaf.shape for leaves in self.leaves.values() for leaf in leaves))
        try:
            self.shape = np.broadcast_shapes(*shapes)
        except ValueError:
            listed = " and ".join(map(str, shapes))
            message = f"the arguments of {signature(function)} count their invocations in the shapes {listed}"
            raise BadArgument(f"{message}, which do not broadcast together") from None

    def distance(self) -> tuple[int, int, int, int]:
        """Less is better: numbers that fill a vector, axes that count invocations, other kinds, other sizes."""
        fills = axes = kinds = sizes = 0
        for parameter, leaves in self.leaves.items():
            type, value = _value_type(parameter), self.given[parameter]
            axes += max(leaf.ndim for leaf in leaves)
            if without_arrays(type).components:
                given, wanted = np.asarray(value), dtype_of(without_arrays(type))
                fills += given.ndim < len(axes_of(type))
                kinds += 0 if given.dtype.kind == wanted.kind else 1 if given.dtype.kind in "iu" else 2
                is_typed = isinstance(value, np.ndarray | np.generic)
                sizes += wanted.itemsize != (given.itemsize if is_typed else 4)
        return fills, axes, kinds, sizes


def _match(function: Function, positional: Sequence[Any], named: Mapping[str, Any]) -> dict[Parameter, Any]:
    """Outputs may all be left out."""
    by_name = {parameter.name: parameter for parameter in function.parameters}
    for name in named:
        if name not in by_name:
            raise unknown_name("parameter", name, by_name, signature(function))
    rest = [parameter for parameter in function.parameters if parameter.name not in named]
    inputs = [parameter for parameter in rest if not _is_output(function, parameter)]
    if len(positional) not in (len(rest), len(inputs)):
        count = len(inputs) + len(named)
        takes = f"{count} argument{'' if count == 1 else 's'}"
        raise BadArgument(f"{signature(function)} takes {takes}, not {len(positional) + len(named)}")
    given = dict(zip(rest if len(positional) == len(rest) else inputs, positional, strict=True))
    return given | {by_name[name]: value for name, value in named.items()}


def _is_output(function: Function, parameter: Parameter) -> bool:
    """Only GLSL declares that. So a pointer that is first used to store all of it counts too."""
    if parameter.is_output_only or not isinstance(parameter.type, Pointer):
        return parameter.is_output_only
    uses = (inst for inst in instructions(function.body) if parameter in map(root_of, inst.args))
    first = next(uses, None)
    return first is not None and first.op is ops.STORE and first.args[0] is parameter and first in function.body.insts


def choose(overloads: list[Function], positional: Sequence[Any], named: Mapping[str, Any]) -> Arguments:
    fitting, problems = [], []
    for function in overloads:
        try:
            fitting.append(Arguments(function, positional, named))
        except BadArgument as problem:
            problems.append(problem)
    if len(overloads) == 1 and problems:
        raise problems[0]
    name = _plain_name(overloads[0])
    if not fitting:
        raise BadArgument(
            f"no overload of '{name}' takes these arguments", f"there are {', '.join(map(signature, overloads))}"
        )
    if len(fitting) > 1:
        fitting.sort(key=Arguments.distance)
        if fitting[0].distance() == fitting[1].distance():
            first, second = [signature(each.function) for each in fitting[:2]]
            raise BadArgument(f"these arguments fit both {first} and {second}", f"ask for one, as function('{first}')")
    return fitting[0]


class Caller:
    """Prepares one overload once, for any number of calls."""

    def __init__(self, module: Module, function: Function, report: Report, checked: bool) -> None:
        self._function = function
        self._launch = Launch(module, [*filter(None, [module.initializer]), function], report, checked)
        written = self._launch.program.survey.written
        # In GLSL only `out` and `inout` parameters are pointers. Other languages pass inputs by pointer too.
        is_declared = module.stage is not None
        self._outputs = [
            parameter
            for parameter in function.parameters
            if isinstance(parameter.type, Pointer) and not parameter.type.pointee.contains_opaque
            if is_declared or parameter in written
        ]

    def call(self, arguments: Arguments, settings: Settings) -> Any:
        """The result and then each output parameter, in a tuple if there are several."""
        launch, function, shape = self._launch, self._function, arguments.shape
        bindings = launch.bind(settings)
        bindings.finish(needs_every_block=False)
        handles = {
            parameter: bindings.give_resources(_value_type(parameter), value, parameter.name)
            for parameter, value in arguments.given.items()
            if _value_type(parameter).contains_opaque
        }
        types = [function.type] * (function.type.kind is not Kind.VOID) + [_value_type(each) for each in self._outputs]
        total = math.prod(shape)
        results = [np.zeros((total, *axes_of(type)), host_dtype(type)) for type in types]
        for start in range(0, total, launch.tile_lanes):
            span = slice(start, min(start + launch.tile_lanes, total))
            machine = self._start(bindings, arguments, span)
            for parameter, place in handles.items():
                machine.slots[launch.program.slot(parameter)] = place
            launch.run(machine, partial(_describe, shape, start))
            for result, type, value in zip(results, types, self._results(machine), strict=True):
                fill(result[span], type, iter(value))
        shaped = [result.reshape(shape + result.shape[1:])[()] for result in results]
        return tuple(shaped) if len(shaped) > 1 else shaped[0] if shaped else None

    def _start(self, bindings: Bindings, arguments: Arguments, span: slice) -> Machine:
        program = self._launch.program
        machine = self._launch.start(bindings, span.stop - span.start, {})
        for parameter in self._function.parameters:
            type = _value_type(parameter)
            shape = program.shapes.of(type)
            leaves = arguments.leaves.get(parameter)
            value = shape.zeros if leaves is None else tuple([_lanes(leaf, arguments.shape, span) for leaf in leaves])
            machine.slots[program.slot(parameter)] = value
            if isinstance(parameter.type, Pointer):
                zeros = shape.zeros if shape.count <= MOST_LEAVES_IN_CELL else None
                place = machine.slots[program.slot(parameter)] = lane_variable(type, shape.count, zeros, machine.count)
                place.store(shape, value, ALL)
                if leaves is None and program.checks is not None:
                    add_shadow(place)
        return machine

    def _results(self, machine: Machine) -> list[Parts]:
        program, function = self._launch.program, self._function
        values = [machine.slots[program.slot(function)]] if function.type.kind is not Kind.VOID else []
        for parameter in self._outputs:
            values.append(machine.slots[program.slot(parameter)].load(program.shapes.of(_value_type(parameter)), ALL))
        return values


def _lanes(leaf: Dense, shape: tuple[int, ...], span: slice) -> Any:
    """A copy of only this tile's part, however much broadcasting has repeated."""
    if leaf.size == 1:
        return leaf.flat[0]
    whole = np.broadcast_to(leaf, shape)
    return whole[span].copy() if whole.ndim == 1 else whole.flat[span]


def _describe(shape: tuple[int, ...], start: int, lane: int) -> str:
    index = ", ".join(str(int(along)) for along in np.unravel_index(start + lane, shape)) if shape else ""
    return f", in the invocation at index [{index}]" if shape else ""
