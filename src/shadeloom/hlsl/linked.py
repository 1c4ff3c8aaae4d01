"""Makes the stages of a linked program agree on what only Direct3D has: registers and signatures."""

from __future__ import annotations

from itertools import pairwise

from shadeloom.diagnostics import Report
from shadeloom.hlsl.interface import input_primitive
from shadeloom.hlsl.models import Model
from shadeloom.hlsl.registers import pin_registers, register_class
from shadeloom.hlsl.semantics import MOST_CONTROL_POINTS, PASSED_ON
from shadeloom.ir.module import EntryPoint, Module, Stage, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.link.edges import declare
from shadeloom.passes.link.forms import number_together
from shadeloom.passes.link.varyings import own_type, place_of, varyings
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.types.core import Space, array, pointer


def pin_for_hlsl(modules: list[Module], report: Report, version: str | None) -> None:
    model = Model(version, report)
    colors = varyings(modules[-1], Space.OUTPUT) if modules[-1].entry_points[0].stage is Stage.FRAG else []
    ends = [each.decorations.location + max(each.decorations.index, 0) + each.pointee.locations for each in colors]
    number_together(modules, lambda resources: pin_registers(resources, model, max(ends, default=0)), register_class)


def line_up_signatures(modules: list[Module]) -> None:
    """Each stage declares all that the one before passes on, read or not, so that the registers agree."""
    for producer, consumer in pairwise(modules):
        entry = consumer.entry_points[0]
        if producer.entry_points[0].stage is Stage.TESC:
            _share_tessellation_modes(producer.entry_points[0], entry)
        declared = {_signature_place(each, consumer) for each in entry.interface if each.space is Space.INPUT}
        reached = reached_globals(producer.entry_points[0].function)
        for output in producer.entry_points[0].interface:
            builtin = output.decorations.builtin
            is_passed = not builtin or (builtin in PASSED_ON and output in reached and entry.stage is Stage.FRAG)
            if output.space is Space.OUTPUT and is_passed and _signature_place(output, producer) not in declared:
                declare(consumer, _input_for(output, producer, entry))


def _input_for(output: Variable, producer: Module, entry: EntryPoint) -> Variable:
    input = Variable(output.name, Space.INPUT, own_type(output, producer), output.decorations.copy(), output.pos)
    if is_per_vertex(input, entry.stage):
        count = input_primitive(entry)[1] if entry.stage is Stage.GEOM else MOST_CONTROL_POINTS
        input.type = pointer(Space.INPUT, array(input.pointee, count))
    return input


def _share_tessellation_modes(control: EntryPoint, evaluation: EntryPoint) -> None:
    """A hull shader sets up the tessellator, and a domain shader states the count of control points."""
    for source, other in ((control, evaluation), (evaluation, control)):
        for mode, operands in source.modes.items():
            if mode != "Xfb":
                other.modes.setdefault(mode, operands)


def _signature_place(variable: Variable, module: Module) -> object:
    return variable.decorations.builtin or place_of(variable, module)
