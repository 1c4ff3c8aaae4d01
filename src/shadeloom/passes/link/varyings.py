"""Finds the output that feeds each input, and checks that the two agree.

An input is matched by its Direct3D semantic if it has one. Else it is matched by location if both sides state one, and
by name if either does not. Built-ins are the pipeline's business, but the compatibility profile's varyings, such as
gl_TexCoord, are matched like any other.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Final, final

from shadeloom.diagnostics import Report, suggest
from shadeloom.ir import ops
from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.passes.link.compare import Difference, block_of, link_name, report_both, shader_name, type_difference
from shadeloom.passes.link.edges import grow_to_hold, grow_to_match, make_private, resize
from shadeloom.passes.link.stages import is_glsl, stage_of
from shadeloom.passes.resources.locations import claimed_locations, is_per_vertex
from shadeloom.passes.stage_io.split import split_builtin_blocks, split_stage_blocks
from shadeloom.passes.stage_io.uses import find_uses
from shadeloom.types.constants import zero
from shadeloom.types.core import HAS_STRUCT, Array, Field, Space, Struct, Type, without_arrays
from shadeloom.types.decorations import FLAT, INVARIANT, NOPERSPECTIVE, PATCH, Decorations

_STORES: Final = (ops.STORE, ops.STORE_SWIZZLE)
# A fragment shader reads these under other names than the stage before it writes them.
_WRITTEN_AS: Final = {"gl_Color": "gl_FrontColor", "gl_SecondaryColor": "gl_FrontSecondaryColor"}
_FIRST_WITH_FREE_INTERPOLATION: Final = 440
_FIRST_WITH_FREE_INVARIANCE: Final = {"glsl": 420, "essl": 300}
_LAST_THAT_DEMANDS_WRITES: Final = 120


@final
class Boundary:
    """Where one stage feeds the next. `feeds` has the output for each input that has one."""

    def __init__(self, producer: Module, consumer: Module) -> None:
        self.producer = producer
        self.consumer = consumer
        self.feeds: dict[Variable, Variable] = {}


def varyings(module: Module, space: Space) -> list[Variable]:
    """The inputs or the outputs that are not built in."""
    own = [each for each in module.entry_points[0].interface if each.space is space and not each.decorations.builtin]
    return [each for each in own if not any(field.decorations.builtin for field in members(each))]


def members(variable: Variable) -> list[Field]:
    element = without_arrays(variable.pointee)
    return element.fields if isinstance(element, Struct) else []


def is_fixed_function(variable: Variable) -> bool:
    return variable.name.startswith("gl_")


def place_of(variable: Variable, module: Module) -> tuple[int, int] | None:
    """Its first location and component, if it has a location."""
    claimed = claimed_locations(variable, stage_of(module), vulkan=True)
    return (min(claimed)[0], max(variable.decorations.component, 0)) if claimed else None


def own_type(variable: Variable, module: Module) -> Type:
    """Its type for one vertex."""
    type = variable.pointee
    return type.element if isinstance(type, Array) and is_per_vertex(variable, stage_of(module)) else type


def read_and_written(module: Module, variables: list[Variable]) -> tuple[set[Variable], set[Variable]]:
    """Those that the code may read, and those that it may write."""
    uses = find_uses(module, variables)
    read = {each for each in variables if any(use.inst.op not in _STORES for use in uses[each])}
    written = {each for each in variables if any(use.inst.op is not ops.LOAD for use in uses[each])}
    return read, written | {each for each in variables if each.initializer is not None}


def split_unlike_blocks(modules: list[Module]) -> None:
    """Where only locations tie two stages, one may have a block for what the other declares one by one."""
    for module in modules:
        if not is_glsl(module):
            split_builtin_blocks(module)
    if any(_has_unlike_blocks(producer, consumer) for producer, consumer in pairwise(modules)):
        for module in modules:
            split_stage_blocks(module, _member_name)


def _member_name(variable: Variable, struct: Struct, field: Field) -> str:
    return f"{link_name(variable)}_{field.name}" if field.name else ""


def _has_unlike_blocks(producer: Module, consumer: Module) -> bool:
    outputs = {place_of(output, producer): output for output in varyings(producer, Space.OUTPUT)}
    is_opengl = producer.opengl_bindings and consumer.opengl_bindings
    names = {link_name(output) for output in varyings(producer, Space.OUTPUT)} if is_opengl else set()
    sends_struct = any(output.pointee.contents & HAS_STRUCT for output in outputs.values())
    for input in varyings(consumer, Space.INPUT):
        place = place_of(input, consumer)
        if place is None or link_name(input) in names:
            continue
        if place not in outputs:
            if sends_struct or input.pointee.contents & HAS_STRUCT:
                return True
        elif members(input) or members(outputs[place]):
            if (
                not without_arrays(input.pointee).name
                or type_difference(own_type(outputs[place], producer), own_type(input, consumer)) is not None
            ):
                return True
    return False


def match_stages(producer: Module, consumer: Module, report: Report) -> Boundary:
    return _Matcher(producer, consumer, report).match()


@final
class _Matcher:
    def __init__(self, producer: Module, consumer: Module, report: Report) -> None:
        self.producer = producer
        self.consumer = consumer
        self.report = report
        self.places = (shader_name(stage_of(producer)), shader_name(stage_of(consumer)))
        self.is_glsl = is_glsl(producer) and is_glsl(consumer)
        self.is_opengl = self.is_glsl and producer.opengl_bindings and consumer.opengl_bindings
        self.version = max(producer.version, consumer.version)
        outputs = varyings(producer, Space.OUTPUT)
        self.written = read_and_written(producer, outputs)[1]
        self.by_name = {link_name(each): each for each in outputs if link_name(each)}
        self.by_semantic = {each.decorations.semantic: each for each in outputs if each.decorations.semantic}
        self.by_place = {place: each for each in outputs if (place := _stated_place(each, producer)) is not None}

    def match(self) -> Boundary:
        boundary = Boundary(self.producer, self.consumer)
        inputs = varyings(self.consumer, Space.INPUT)
        read = read_and_written(self.consumer, inputs)[0]
        fed: dict[Variable, Variable] = {}
        for input in inputs:
            output = self._output_for(input)
            if output is None:
                if input in read:
                    self._unfed(input)
                continue
            if fed.setdefault(output, input) is not input:
                message = f"'{link_name(input)}' and '{link_name(fed[output])}' both match '{link_name(output)}'"
                self.report.error("link-location", input.pos, message).note(output.pos, "the output is declared here")
            if input in read and output not in self.written:
                self._unwritten(output, input)
            input = self._fitted(output, input)
            difference = self._difference(output, input)
            if difference is not None:
                report_both(self.report, "link-varying", (output, input), self.places, difference)
            boundary.feeds[input] = output
        return boundary

    def _output_for(self, input: Variable) -> Variable | None:
        if input.decorations.semantic and self.by_semantic:
            return self.by_semantic.get(input.decorations.semantic)
        place = _stated_place(input, self.consumer)
        if place is not None and place in self.by_place:
            return self.by_place[place]
        namesake = self._namesake(input)
        is_elsewhere = namesake is not None and place is not None and _stated_place(namesake, self.producer) is not None
        return None if is_elsewhere else namesake

    def _namesake(self, input: Variable) -> Variable | None:
        return self.by_name.get(_WRITTEN_AS.get(input.name, link_name(input)))

    def _fitted(self, output: Variable, input: Variable) -> Variable:
        """Vulkan lets an input have fewer components than its output, and Direct3D any number."""
        if is_fixed_function(input) or not is_per_vertex(input, stage_of(self.consumer)):
            grow_to_match(output, input)
        elif not is_per_vertex(output, stage_of(self.producer)):
            grow_to_hold(output, own_type(input, self.consumer))
        sent, taken = own_type(output, self.producer), input.pointee
        if (
            self.is_glsl
            or not (sent.is_scalar_or_vector and taken.is_scalar_or_vector)
            or sent.scalar is not taken.scalar
        ):
            return input
        if sent.rows == taken.rows or (sent.rows < taken.rows and not input.decorations.semantic):
            return input
        uses = find_uses(self.consumer, [input])[input]
        return resize(self.consumer, input, sent) if all(use.inst.op is ops.LOAD for use in uses) else input

    def _difference(self, output: Variable, input: Variable) -> Difference | None:
        is_patch = [any(each.flags & PATCH for each in all_decorations(side)) for side in (output, input)]
        if is_patch[0] != is_patch[1]:
            words = ["is per patch" if each else "is per vertex" for each in is_patch]
            return words[0], words[1]
        sent, taken = own_type(output, self.producer), own_type(input, self.consumer)
        difference = type_difference(sent, taken, by_name=self.is_opengl or block_of(input) is not None)
        if difference is not None or not self.is_opengl or is_fixed_function(input):
            return difference
        subjects = ["is", *[f"has '{field.name}' as" for field in members(input)]]
        for subject, mine, theirs in zip(subjects, all_decorations(output), all_decorations(input), strict=True):
            if subject != "is" and mine.location != theirs.location and min(mine.location, theirs.location) >= 0:
                return f"{subject} location {mine.location}", f"{subject} location {theirs.location}"
            words = self._unlike_qualifiers(mine.flags, theirs.flags)
            if words:
                return f"{subject} {words[0]}", f"{subject} {words[1]}"
        return None

    def _unlike_qualifiers(self, sent: int, taken: int) -> list[str]:
        """Newer versions let the input's qualifiers decide."""
        language = self.consumer.language
        if (sent ^ taken) & (FLAT | NOPERSPECTIVE) and self.version < _FIRST_WITH_FREE_INTERPOLATION:
            return [_interpolation(sent), _interpolation(taken)]
        if taken & ~sent & INVARIANT and self.version < _FIRST_WITH_FREE_INVARIANCE[language]:
            return ["not invariant", "invariant"]
        return []

    def _unfed(self, input: Variable) -> None:
        name = link_name(input)
        if input.decorations.semantic or is_fixed_function(input):
            make_private(self.consumer, input).initializer = zero(input.pointee)
            if is_fixed_function(input):
                message = f"{self.places[1]} reads '{name}', but {self.places[0]} does not write it, so it is zero"
                self.report.warning("link-unwritten", input.pos, message)
            return
        place, namesake = _stated_place(input, self.consumer), self._namesake(input)
        if place is not None and namesake is not None:
            there = _stated_place(namesake, self.producer)
            assert there is not None
            difference = f"is at {_spell(there)}", f"is at {_spell(place)}"
            report_both(self.report, "link-location", (namesake, input), self.places, difference)
            return
        wanted = "of that name" if place is None else f"at {_spell(place)}"
        message = f"{self.places[1]} reads '{name}', but {self.places[0]} has no output {wanted}"
        error = self.report.error("link-missing-output", input.pos, message)
        similar = suggest(name, list(self.by_name))
        if similar:
            error.note(self.by_name[similar].pos, f"it has '{similar}'").hint(f"did you mean '{similar}'?")
        else:
            error.note(self.producer.entry_points[0].function.pos, f"{self.places[0]} is here")

    def _unwritten(self, output: Variable, input: Variable) -> None:
        message = f"{self.places[1]} reads '{link_name(input)}', but {self.places[0]} never writes it"
        is_old = self.is_opengl and self.consumer.language == "glsl" and self.version <= _LAST_THAT_DEMANDS_WRITES
        is_error = is_old and not is_fixed_function(input) and stage_of(self.consumer) is Stage.FRAG
        draft = (self.report.error if is_error else self.report.warning)("link-unwritten", input.pos, message)
        draft.note(output.pos, f"{self.places[0]} declares it here")


def _stated_place(variable: Variable, module: Module) -> tuple[int, int] | None:
    """The location of a fixed-function varying is the reader's, and not the user's."""
    return None if is_fixed_function(variable) else place_of(variable, module)


def all_decorations(variable: Variable) -> list[Decorations]:
    return [variable.decorations, *[field.decorations for field in members(variable)]]


def _interpolation(flags: int) -> str:
    return "flat" if flags & FLAT else "noperspective" if flags & NOPERSPECTIVE else "smooth"


def _spell(place: tuple[int, int]) -> str:
    return f"location {place[0]}" + (f", component {place[1]}" if place[1] else "")
