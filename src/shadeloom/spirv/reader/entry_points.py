"""Reads entry points. Execution modes belong to a function, so all entry points on it get them."""

from __future__ import annotations

from typing import Final

from shadeloom.ir.builder import Builder, all_constant
from shadeloom.ir.module import WORKGROUP_STAGES, EntryPoint, Function, Region, Stage, Variable
from shadeloom.spirv.binary import Instruction, string_end
from shadeloom.spirv.grammar import enumerant
from shadeloom.spirv.numbering import EXECUTION_MODELS
from shadeloom.spirv.reader.context import Context
from shadeloom.spirv.tables import find_row, opcodes, rows
from shadeloom.types.constants import uint_constant
from shadeloom.types.core import Space, Value
from shadeloom.types.foreign import EXECUTION_MODEL, Foreign

_STAGES: Final = {number: stage for stage, number in EXECUTION_MODELS.items()}
_VENDOR_STAGES: Final = {"TaskNV": Stage.TASK, "MeshNV": Stage.MESH}
# These may be given once for each width of float, and they change what arithmetic means.
_FLOAT_CONTROLS: Final = ("Denorm", "SignedZero", "RoundingMode")
# Each entry point is checked and written by a walk of all that it reaches.
_MAX_ENTRY_POINTS: Final = 1024


def read_entry_points(context: Context, insts: list[Instruction], workgroup_size: Value | None) -> None:
    """`insts` are the entry points and the modes. `workgroup_size` is the built-in constant, which overrules those."""
    entries = context.module.entry_points
    first_on: dict[Function, EntryPoint] = {}
    for inst in insts:
        context.pos = inst.pos
        if inst.opcode == opcodes.ENTRY_POINT:
            if len(entries) == _MAX_ENTRY_POINTS:
                context.report.limit(inst.pos, f"there are more than the limit of {_MAX_ENTRY_POINTS} entry points")
            entries.append(_entry_point(context, inst))
            first_on.setdefault(entries[-1].function, entries[-1])
    modes: dict[Function, list[Foreign]] = {function: [] for function in first_on}
    for inst in insts:
        context.pos = inst.pos
        if inst.opcode != opcodes.ENTRY_POINT:
            function = context.global_value(inst.word(0))
            if not isinstance(function, Function) or function not in first_on:
                context.wrong_id(inst.word(0), "an entry point")
            _mode(context, inst, first_on[function], modes[function])
    for entry in entries:
        first = first_on[entry.function]
        if first is not entry:
            entry.modes = first.modes.copy()
            entry.workgroup_size = first.workgroup_size.copy()
        entry.foreign += tuple(modes[entry.function])
        if workgroup_size is not None and entry.stage in WORKGROUP_STAGES:
            context.pos = entry.function.pos
            entry.workgroup_size = _components(context, workgroup_size)


def _entry_point(context: Context, inst: Instruction) -> EntryPoint:
    words = inst.words
    function = context.global_value(words[1])
    if not isinstance(function, Function):
        context.wrong_id(words[1], "a function")
    model = enumerant("ExecutionModel", words[0]).name
    stage = _STAGES.get(words[0]) or _VENDOR_STAGES.get(model)
    if stage is None:
        context.refuse(f"this release cannot read the execution model {model}")
    entry = EntryPoint(context.flat.string(inst, 2), stage, function)
    if model in _VENDOR_STAGES:
        entry.foreign = (Foreign(EXECUTION_MODEL, [words[0]]),)
    listed: set[int] = set()
    for id in words[string_end(words, 2) :]:
        if id in listed or (context.set_aside and id in context.set_aside):
            continue
        listed.add(id)
        variable = context.global_value(id)
        if not isinstance(variable, Variable):
            context.wrong_id(id, "a global variable")
        is_stage_variable = variable.space is Space.INPUT or variable.space is Space.OUTPUT
        (entry.interface if is_stage_variable else entry.resources).append(variable)
    return entry


def _mode(context: Context, inst: Instruction, entry: EntryPoint, foreign: list[Foreign]) -> None:
    name = enumerant("ExecutionMode", inst.word(1)).name
    operands = inst.words[2:]
    if name == "LocalSize":
        entry.workgroup_size = [uint_constant(size) for size in operands]
    elif name == "LocalSizeId":
        entry.workgroup_size = [context.value(id) for id in operands]
    elif (
        inst.opcode == opcodes.EXECUTION_MODE
        and find_row(rows.EXECUTION_MODES, name)
        and not name.startswith(_FLOAT_CONTROLS)
    ):
        entry.modes[name] = tuple(operands)
    else:
        foreign.append(context.item(name, inst, 2))


def _components(context: Context, size: Value) -> list[Value]:
    if not (size.type.is_integer and size.type.rows == 3 and all_constant([size])):
        context.fail("the built-in WorkgroupSize must be three constant integers")
    builder = Builder(Region())
    return [builder.extract(size, index) for index in range(3)]
