"""Reading an fx_2_0 effect.

The file is a pool of types, values and strings; then parameters and techniques, which point into the pool; then two
lists of blobs that complete them. An *object* is the text or bytecode of a value that is only an id in the pool. A
*resource* is the bytecode, parameter name or expression of one state. Since the blobs come last, reading takes two
steps: the first notes where everything is, and the second makes the values.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import prod
from typing import Any, Final

from shadeloom.d3d9.effects.preshader import Preshader, is_preshader, read_preshader
from shadeloom.d3d9.effects.records import (
    NUMERIC_BASES,
    SHADER_BASES,
    Member,
    Named,
    Parameter,
    Pass,
    State,
    Technique,
    ValueType,
)
from shadeloom.d3d9.effects.states import state_names
from shadeloom.d3d9.effects.values import find_part, number_count, shaped
from shadeloom.diagnostics.cursor import Cursor, quoted
from shadeloom.diagnostics.limits import MAX_NESTING

_BASES: Final = (
    *("void", "bool", "int", "float", "string"),
    *(kind + shape for kind in ("texture", "sampler") for shape in ("", "1D", "2D", "3D", "CUBE")),
    *("pixelshader", "vertexshader"),
)
_SCALAR, _VECTOR, _ROW_MAJOR, _COLUMN_MAJOR, _OBJECT, _STRUCT = range(6)
_CODE, _NAME, _SELECTOR = range(3)
_NONE: Final = 0xFFFFFFFF
_SHARED: Final = 1
_SHADER_STATES: Final = ("VertexShader", "PixelShader")

# What a resource completes: a technique and a pass and 0, or _NONE and a parameter and its element; then the state.
_Owner = tuple[int, int, int]


@dataclass
class Embedded:
    """A shader's bytecode. Its name tells where the effect has it: "Skins[2]", or "Glow.P0" for a pass."""

    name: str
    code: Cursor


@dataclass
class EffectFile:
    """`shaders` has those of the parameters, and then those of the passes."""

    parameters: Named[Parameter]
    techniques: Named[Technique]
    shaders: list[Embedded]


@dataclass
class _Slot:
    """Where a type and a value are in the pool."""

    type: Cursor
    value: Cursor


@dataclass
class _StateSlot:
    name: str
    index: int
    slot: _Slot


@dataclass
class _Outline:
    """A technique with its passes, or a pass with its states."""

    name: str
    annotations: list[_Slot]
    passes: list[_Outline]
    states: list[_StateSlot]


def read_effect(cursor: Cursor) -> EffectFile:
    """`cursor` is just after the magic number."""
    return _Reader(cursor).read()


class _Reader:
    def __init__(self, cursor: Cursor) -> None:
        self._pool = cursor.part(cursor.word(), "the pool")
        self._body = cursor.part(cursor.left, "the effect")
        self._objects: dict[int, Cursor] = {}
        self._resources: dict[tuple[_Owner, int], tuple[int, Cursor]] = {}
        self._shaders: list[Embedded] = []
        self._shader_at: dict[int, int] = {}
        self._references: list[tuple[State, Cursor]] = []

    def read(self) -> EffectFile:
        body = self._body
        parameter_count, technique_count = body.count("parameters", 16), body.count("techniques", 12)
        body.take(8)
        slots = [
            (self._slot(body), body.word(), self._slots(body.count("annotations", 8))) for _ in range(parameter_count)
        ]
        outlines = [self._outline(is_technique=True) for _ in range(technique_count)]
        self._read_blobs()
        parameters = Named(self._parameter(*slot, owner=(_NONE, number, 0)) for number, slot in enumerate(slots))
        techniques = Named(self._technique(outline, number) for number, outline in enumerate(outlines))
        for _, blob in self._resources.values():
            blob.fail("it completes a state that the effect does not have", blob.start)
        for state, blob in self._references:
            _check_reference(state, parameters, blob)
        return EffectFile(parameters, techniques, self._shaders)

    # The first step: where things are.

    def _pointer(self, cursor: Cursor, what: str) -> Cursor:
        return self._pool.window(cursor.word(), None, what, cursor.at - 4)

    def _string(self, cursor: Cursor) -> str:
        string = self._pointer(cursor, "a string")
        return "" if string.start == self._pool.start else _text(string.part(string.word(), string.what))

    def _slot(self, cursor: Cursor) -> _Slot:
        return _Slot(self._pointer(cursor, "a type"), self._pointer(cursor, "a value"))

    def _slots(self, count: int) -> list[_Slot]:
        return [self._slot(self._body) for _ in range(count)]

    def _state_slot(self, cursor: Cursor) -> _StateSlot:
        operation, index = cursor.unpack("<2I")
        if operation >= len(state_names()):
            cursor.fail(f"there is no state {operation}", cursor.at - 8)
        return _StateSlot(state_names()[operation], index, self._slot(cursor))

    def _outline(self, *, is_technique: bool) -> _Outline:
        body = self._body
        name, annotation_count = self._string(body), body.count("annotations", 8)
        count = body.count("passes", 12) if is_technique else body.count("states", 16)
        annotations = self._slots(annotation_count)
        if is_technique:
            return _Outline(name, annotations, [self._outline(is_technique=False) for _ in range(count)], [])
        return _Outline(name, annotations, [], [self._state_slot(body) for _ in range(count)])

    def _read_blobs(self) -> None:
        body = self._body
        object_count, resource_count = body.count("objects", 8), body.count("resources", 24)
        for _ in range(object_count):
            id = body.word()
            self._objects[id] = _blob(body, f"object {id}")
        for number in range(resource_count):
            technique, owner, element, state, usage = body.unpack("<5I")
            if usage not in (_CODE, _NAME, _SELECTOR):
                body.fail(f"there is no kind of resource {usage}", body.at - 4)
            element = element if technique == _NONE and element != _NONE else 0
            self._resources[(technique, owner, element), state] = usage, _blob(body, f"resource {number}")

    # The second step: what they are.

    def _parameter(self, slot: _Slot, flags: int, annotations: list[_Slot], owner: _Owner | None) -> Parameter:
        declared = self._declaration(slot.type, 0)
        value = self._value(declared.type, slot.value, declared.name, owner)
        notes = self._annotations(annotations)
        return Parameter(declared.name, declared.semantic, declared.type, value, notes, bool(flags & _SHARED))

    def _annotations(self, slots: list[_Slot]) -> Named[Parameter]:
        return Named(self._parameter(slot, 0, [], None) for slot in slots)

    def _technique(self, technique: _Outline, number: int) -> Technique:
        passes = []
        for index, each in enumerate(technique.passes):
            place = f"{technique.name or number}.{each.name or index}"
            states = self._states(each.states, place, (number, index, 0))
            passes.append(Pass(each.name, self._annotations(each.annotations), states))
        return Technique(technique.name, self._annotations(technique.annotations), Named(passes))

    def _declaration(self, cursor: Cursor, depth: int) -> Member:
        at = cursor.at
        if depth >= MAX_NESTING:
            cursor.fail(f"structs nest deeper than the limit of {MAX_NESTING}", at, "limit")
        base, kind = cursor.unpack("<2I")
        name, semantic, elements = self._string(cursor), self._string(cursor), cursor.word()
        if kind == _STRUCT:
            members = tuple([self._declaration(cursor, depth + 1) for _ in range(cursor.count("members", 20))])
            if len({member.name for member in members}) < len(members):
                cursor.fail("two members of a struct have one name", at)
            return Member(name, semantic, ValueType("struct", (), elements, members))
        if not 0 < base < len(_BASES) or kind > _STRUCT or (kind == _OBJECT) == (_BASES[base] in NUMERIC_BASES):
            cursor.fail(f"there is no type {base} of class {kind}", at)
        return Member(name, semantic, ValueType(_BASES[base], _shape(cursor, kind), elements))

    def _value(self, type: ValueType, cursor: Cursor, place: str, owner: _Owner | None) -> Any:
        """`place` names any shader that is found. `owner` is what resources call a sampler that is found."""
        cursor.spend(4 + len(place) // 16)
        if type.base in NUMERIC_BASES:
            return shaped(cursor.unpack(f"<{number_count(type)}{'f' if type.base == 'float' else 'i'}"), type)
        if type.elements:
            if type.elements > cursor.left:
                cursor.fail(f"{type.elements} elements do not fit in the {cursor.left} bytes that are left")
            element = type.element
            return [
                self._value(element, cursor, f"{place}[{index}]", owner and (owner[0], owner[1], index))
                for index in range(type.elements)
            ]
        if type.base == "struct":
            return {each.name: self._value(each.type, cursor, f"{place}.{each.name}", None) for each in type.members}
        if type.base.startswith("sampler"):
            slots = [self._state_slot(cursor) for _ in range(cursor.count("states", 16))]
            for slot in slots:
                slot.index = 0  # The file has 256 here.
            return self._states(slots, place, owner, in_sampler=True)
        blob = self._objects.get(cursor.word())
        if type.base == "string":
            return _text(blob) if blob else ""
        return self._shader(blob, place) if blob and type.base in SHADER_BASES else None

    def _shader(self, code: Cursor, place: str) -> int | None:
        if not code.size:
            return None
        if code.start not in self._shader_at:
            self._shader_at[code.start] = len(self._shaders)
            code.what = f"the shader {quoted(place)}"
            self._shaders.append(Embedded(place, code))
        return self._shader_at[code.start]

    def _states(
        self, slots: list[_StateSlot], place: str, owner: _Owner | None, in_sampler: bool = False
    ) -> Named[State]:
        states = []
        for number, each in enumerate(slots):
            type = _state_type(self._declaration(each.slot.type, 0).type)
            if in_sampler and (type.members or type.base.startswith("sampler")):
                each.slot.type.fail(f"a sampler's state cannot be a {type.base}", each.slot.type.start)
            if owner is not None and (resource := self._resources.pop((owner, number), None)):
                states.append(self._completed(each.name, each.index, type, place, *resource))
                continue
            value = self._value(type, each.slot.value, place, None)
            is_null = each.name in _SHADER_STATES and type.base not in SHADER_BASES
            states.append(State(each.name, each.index, type, None if is_null else value))
        return Named(states)

    def _completed(self, name: str, index: int, type: ValueType, place: str, usage: int, blob: Cursor) -> State:
        parameter: str | None = None
        expression: Preshader | None = None
        if usage == _NAME:
            parameter = _text(blob)
        elif usage == _SELECTOR:
            parameter, expression = _text(_blob(blob, blob.what)), read_preshader(blob.part(blob.left, blob.what))
        elif type.base in SHADER_BASES and not type.elements:
            return State(name, index, type, self._shader(blob, place))
        elif is_preshader(blob) and type.base in NUMERIC_BASES:
            blob.spend(number_count(type))
            expression = read_preshader(blob)
        else:
            blob.fail(f"it cannot give the state {name} a value of type {type}")
        state = State(name, index, type, None, parameter, expression)
        self._references.append((state, blob))
        return state


def _shape(cursor: Cursor, kind: int) -> tuple[int, ...]:
    if kind == _OBJECT:
        return ()
    sizes = cursor.unpack("<2I")
    if not all(1 <= size <= 4 for size in sizes) or (kind in (_SCALAR, _VECTOR) and min(sizes) > 1):
        cursor.fail(f"a type of class {kind} cannot be {sizes[0]} by {sizes[1]}", cursor.at - 8)
    if kind in (_ROW_MAJOR, _COLUMN_MAJOR):
        return sizes
    return (prod(sizes),) if kind == _VECTOR or prod(sizes) > 1 else ()


def _state_type(type: ValueType) -> ValueType:
    """The compiler writes a state's number as a matrix of 1 by 1."""
    return replace(type, shape=tuple(size for size in type.shape if size > 1))


def _blob(cursor: Cursor, what: str) -> Cursor:
    blob = cursor.part(cursor.word(), what)
    cursor.take(min(-blob.size % 4, cursor.left))
    return blob


def _text(blob: Cursor) -> str:
    blob.at = blob.start
    data = blob.take(blob.size).partition(b"\0")[0]
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _check_reference(state: State, parameters: Named[Parameter], blob: Cursor) -> None:
    if state.parameter is None:
        return
    found = find_part(parameters, state.parameter)
    if found is None:
        blob.fail(f"there is no parameter {quoted(state.parameter)}", blob.start)
    if state.expression is not None and not found.type.elements:
        blob.fail(f"{quoted(state.parameter)} is indexed, but is no array", blob.start)
