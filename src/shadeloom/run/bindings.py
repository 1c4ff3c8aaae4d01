"""Gives memory to the variables that all invocations share, and fills it with what the caller named.

A name is that of a block, its instance, a member or a loose uniform, and may go on as in `lights[1].color`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from shadeloom.ir.module import Module, Variable, default_of
from shadeloom.run.faults import BadArgument, unknown_name
from shadeloom.run.host import leaves_of, names_in
from shadeloom.run.lanes import ALL, Dense
from shadeloom.run.lookups import SAMPLER_UNIT
from shadeloom.run.memory import Pointee, pointee_of
from shadeloom.run.program import Program
from shadeloom.run.shapes import HANDLE, Shape
from shadeloom.run.storage import BLOCK_STRIDE, Blocks, Memory, Place
from shadeloom.run.textures import Resource, Sampler, make_resource
from shadeloom.types.core import (
    BUFFER_SPACES,
    UNSIZED,
    Array,
    Kind,
    Space,
    Struct,
    Type,
    Value,
    flat_length,
    part_count,
    without_arrays,
)
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.opaque import Dim, Texture

_SPACES: Final = BUFFER_SPACES | {Space.LOOSE, Space.COUNTER}
_STEP: Final = re.compile(r"\.(\w+)|\[(\d{1,9})\]")
_ONE_HANDLE: Final = Shape([(HANDLE, 0)])
_MOST_BYTES: Final = 1 << 30  # of memory that the caller does not bring


class _Target(NamedTuple):
    """A part of a variable."""

    variable: Variable
    pointee: Pointee
    offset: int = 0

    @property
    def type(self) -> Type:
        return self.pointee.type


class Bindings:
    """`places` has the variables that the program uses. With `is_bottom_up`, pictures have v = 0 at their bottom."""

    def __init__(self, module: Module, program: Program, budget: int, is_bottom_up: bool) -> None:
        self.budget = budget
        self.places: dict[Variable, Place] = {}
        self.resources = [Resource("", [], Sampler())]  # no handle is 0
        self._program = program
        self._shapes = program.shapes
        self._is_bottom_up = is_bottom_up
        self._blocks: dict[Variable, dict[int, Memory]] = {}  # by their numbers in an array of them
        self._leaves: dict[Variable, Memory] = {}
        self._names: dict[str, list[_Target]] = {}
        self._numbered: dict[object, list[_Target]] = {}  # by set and binding
        self._is_given: set[Variable] = set()
        for variable in module.variables:
            if variable.space in _SPACES:
                self._declare(variable)

    def give_defaults(self, values: Mapping[str, Sequence[float]]) -> None:
        """For uniforms that the shader may lack. One with no initial value takes as many numbers as it has."""
        for name, numbers in values.items():
            for target in self._names.get(name, []):
                variable, type = target.variable, target.type
                is_plain = without_arrays(type).is_numeric and variable.space is not Space.STORAGE
                if is_plain and not _has_initial_value(variable, name) and self._shapes.count(type) <= len(numbers):
                    shape = target.pointee.shape(self._shapes)
                    self._write(target, shape, shape.fit(numbers))

    def give(self, what: str, values: Any) -> None:
        """`what` is "uniform", "buffer" or "texture". It words errors, and settles a name that fits several."""
        if values is not None and not isinstance(values, Mapping):
            raise BadArgument(f"{what}s must be a mapping from names to values, not {type(values).__name__}")
        for name, value in (values or {}).items():
            for target in self._find(what, name):
                self._is_given.add(target.variable)
                self._assign(target, value, str(name))

    def give_resources(self, parameter_type: Type, value: Any, name: str) -> Place:
        """For a parameter that is or holds textures."""
        variable = Variable(name, Space.LOOSE, parameter_type, Decorations())
        self._assign(_Target(variable, pointee_of(variable)), value, name)
        return self._place(variable)

    def finish(self, needs_every_block: bool) -> None:
        """Without `needs_every_block`, only storage blocks must have been given."""
        for variable in self._program.variables:
            if variable.space in BUFFER_SPACES:
                self.places[variable] = self._block_place(variable, needs_every_block)
            elif variable.space in _SPACES:
                self.places[variable] = self._place(variable)

    def _declare(self, variable: Variable) -> None:
        whole, block = _Target(variable, pointee_of(variable)), without_arrays(variable.pointee)
        names = [(variable.name, whole), (variable.decorations.register, whole)]
        if variable.space in BUFFER_SPACES and isinstance(block, Struct):
            names.append((block.name, whole))
            for index, field in enumerate(block.fields if block is variable.pointee else []):
                names += [(name, self._part(whole, index)) for name in (field.name, field.decorations.register)]
        for name, target in dict.fromkeys(names):
            self._names.setdefault(name, []).append(target)
        if variable.decorations.binding != UNSET:
            self._numbered.setdefault(_numbers_of(variable), []).append(whole)

    def _find(self, what: str, name: Any) -> list[_Target]:
        """A name that is both a block's and a member's means the block to `buffers`, and else the member."""
        if not isinstance(name, str):
            numbered = self._numbered.get(name if isinstance(name, tuple) else (0, name), [])
            targets = [each for each in numbered if each.type.contains_opaque == (what == "texture")]
            if not targets:
                raise BadArgument(f"the shader has no {what} at the binding {name!r}")
            return targets
        stem = name if name in self._names else re.split(r"[.\[]", name)[0]
        if not stem or stem not in self._names:
            raise unknown_name(what, name, sorted(self._names, key=lambda each: self._kind_of(each) != what))
        targets = self._names[stem]
        blocks = [target for target in targets if _is_block(target)]
        targets = (blocks if what == "buffer" else [each for each in targets if each not in blocks]) or targets
        return [self._follow(target, name, len(stem)) for target in targets]

    def _kind_of(self, name: str) -> str:
        target = self._names[name][0]
        if target.variable.space is Space.STORAGE or _is_block(target):
            return "buffer"
        return "texture" if target.type.contains_opaque else "uniform"

    def _follow(self, target: _Target, name: str, at: int) -> _Target:
        while at < len(name):
            step = _STEP.match(name, at)
            if step is None:
                raise BadArgument(f"{name!r} is not a name such as 'lights[1].color'")
            target = self._step(target, step[1] or int(step[2]), name[:at])
            at = step.end()
        return target

    def _step(self, target: _Target, key: Any, name: str) -> _Target:
        type = target.type
        if isinstance(type, Struct):
            if key not in type.indices:
                raise unknown_name("member", key, type.indices, f"'{name}'")
            return self._part(target, type.indices[key])
        count = part_count(type) if not type.is_scalar else 0
        if not isinstance(key, int) or key < 0 or (key >= count and not _is_open(type)):
            raise BadArgument(f"'{name}' is a {type.name}, which has no part {key!r}")
        return self._part(target, key)

    def _part(self, target: _Target, index: int) -> _Target:
        offset = target.offset + target.pointee.offset(self._shapes, index)
        return _Target(target.variable, target.pointee.part(index), offset)

    def _assign(self, target: _Target, value: Any, name: str) -> None:
        type, element = target.type, without_arrays(target.type)
        if _is_block(target) and isinstance(type, Struct) and not isinstance(value, Mapping):
            self._assign_block(target, type, value, name)
        elif element.kind is Kind.ATOMIC_UINT and isinstance(value, np.ndarray) and type is target.variable.pointee:
            self._leaves[target.variable] = Memory(self._bytes(target, value, name, 4 * flat_length(type)), 4)
        elif type.contains_opaque and not isinstance(type, Struct | Array) and type.kind is not Kind.ATOMIC_UINT:
            self.resources.append(make_resource(name, type, value, self._is_bottom_up))
            self._write(target, _ONE_HANDLE, [np.int64((len(self.resources) - 1) * (SAMPLER_UNIT + 1))])
        elif (keys := names_in(value)) is not None and (isinstance(type, Struct) or isinstance(value, Mapping)):
            for key in keys:
                self._assign(self._step(target, key, name), value[key], f"{name}.{key}")
        elif isinstance(type, Array) and _lists_elements(value, type):
            for index, item in reversed(list(enumerate(value))):  # so that a runtime-sized array grows once
                self._assign(self._step(target, index, name), item, f"{name}[{index}]")
        else:
            self._assign_numbers(target, value, name)

    def _assign_numbers(self, target: _Target, value: Any, name: str) -> None:
        type = target.type
        if _is_open(type) or _is_block(target) or (type.contains_opaque and target.variable.space is Space.LOOSE):
            raise BadArgument(f"'{name}' is a {type.name}, so it needs a list or a dict of its parts")
        value = dict(target.variable.decorations.subroutines).get(value, value) if isinstance(value, str) else value
        leaves = leaves_of(value, type.plain, f"'{name}'")
        if any(leaf.size != 1 for leaf in leaves):
            raise BadArgument(f"'{name}' is one {type.name}, but is given several")
        self._write(target, target.pointee.shape(self._shapes), [leaf.reshape(())[()] for leaf in leaves])

    def _assign_block(self, target: _Target, block: Struct, value: Any, name: str) -> None:
        if isinstance(value, list | tuple | int | float):
            values = [value] if len(block.fields) == 1 else value
            if not isinstance(values, list | tuple) or len(values) != len(block.fields):
                raise BadArgument(f"the block '{name}' needs an array that holds its bytes, or a dict of its members")
            for index, item in enumerate(values):
                self._assign(self._part(target, index), item, f"{name}.{block.fields[index].name}")
        else:
            memory = Memory(self._bytes(target, value, name, self._shapes.byte_size(block)))
            self._blocks.setdefault(target.variable, {})[target.offset // BLOCK_STRIDE] = memory

    def _bytes(self, target: _Target, value: Any, name: str, least: int) -> Dense:
        """The caller's own memory, if the shader writes to it."""
        is_written = target.variable in self._program.survey.written
        try:
            array = value if isinstance(value, np.ndarray) else np.asarray(memoryview(value))
        except TypeError:
            raise BadArgument(f"the buffer '{name}' needs an array, not {type(value).__name__}") from None
        if array.dtype.hasobject:
            raise BadArgument(f"the buffer '{name}' needs an array of numbers, not of objects")
        if is_written and not array.flags.forc:
            raise BadArgument(f"the shader writes the buffer '{name}' in place, so its array must be contiguous")
        if is_written and not array.flags.writeable:
            raise BadArgument(f"the shader writes the buffer '{name}', but its array is read-only")
        if array.nbytes < least:
            raise BadArgument(f"the buffer '{name}' is too short: it has {array.nbytes} bytes, and needs {least}")
        data = np.asarray(array).ravel("K" if array.flags.f_contiguous else "C").view(np.uint8)
        return data if target.variable.space in (Space.STORAGE, Space.COUNTER) else data.copy()

    def _write(self, target: _Target, shape: Shape, leaves: Sequence[Any]) -> None:
        variable, offset = target.variable, target.offset
        if variable.space in BUFFER_SPACES:
            if variable in self._program.survey.written:
                name = without_arrays(variable.pointee).name
                hint = f"give all of it, as buffers={{'{name}': array}}"
                raise BadArgument(f"the shader writes the buffer '{name}'", hint)
            memory, offset = self._block(variable, offset // BLOCK_STRIDE), offset % BLOCK_STRIDE
            end = offset + self._shapes.byte_size(target.type, target.pointee.spacing)
        else:
            memory = self._loose(variable)
            end = (offset + shape.count) * memory.unit
        _check_size(variable, end)
        memory.make_room(end)
        memory.store(offset, shape, tuple(leaves), ALL)

    def _block(self, variable: Variable, number: int) -> Memory:
        """What the caller gave, or else the initial values."""
        blocks, block = self._blocks.setdefault(variable, {}), without_arrays(variable.pointee)
        if number not in blocks:
            blocks[number] = Memory(np.zeros(_check_size(variable, self._shapes.byte_size(block)), np.uint8))
            whole = _Target(variable, Pointee(block, True))
            for index, field in enumerate(block.fields if isinstance(block, Struct) else []):
                self._initialize(blocks[number], self._part(whole, index), field.default)
        return blocks[number]

    def _loose(self, variable: Variable) -> Memory:
        if variable not in self._leaves:
            leaves = self._shapes.count(variable.pointee)
            _check_size(variable, 8 * leaves)
            self._leaves[variable] = Memory.of_leaves(variable.pointee, leaves)
            self._initialize(self._leaves[variable], _Target(variable, pointee_of(variable)), variable.initializer)
        return self._leaves[variable]

    def _initialize(self, memory: Memory, target: _Target, value: Value | None) -> None:
        known = None if value is None else default_of(value)
        if known is not None and not known.is_null:
            memory.store(target.offset, target.pointee.shape(self._shapes), self._shapes.parts_of(known), ALL)

    def _place(self, variable: Variable) -> Place:
        memory = self._loose(variable)
        if variable.space is Space.LOOSE and variable.pointee.contains_opaque:
            self._fill_in_textures(_Target(variable, pointee_of(variable)), variable.name)
        return Place(memory)

    def _fill_in_textures(self, target: _Target, name: str) -> None:
        type, memory = target.type, self._loose(target.variable)
        if isinstance(type, Texture) and memory.load(target.offset, _ONE_HANDLE, ALL)[0] == 0:
            if type.kind is Kind.IMAGE and type.dim is not Dim.SUBPASS:
                raise _missing("image", "textures", target.variable, name if target.variable.name else "")
            self._assign(target, None, name)
        elif isinstance(type, Struct | Array) and type.contains_opaque:
            for index in range(part_count(type)):
                step = f".{type.fields[index].name}" if isinstance(type, Struct) else f"[{index}]"
                self._fill_in_textures(self._part(target, index), name + step)

    def _block_place(self, variable: Variable, is_needed: bool) -> Place:
        block, given = without_arrays(variable.pointee), self._blocks.get(variable, {})
        has_defaults = isinstance(block, Struct) and any(field.default is not None for field in block.fields)
        is_optional = variable in self._is_given or has_defaults or not is_needed or block.name.startswith("gl_")
        count = flat_length(variable.pointee) or max(given, default=0) + 1
        for number in range(count):
            if number not in given and (variable.space is Space.STORAGE or not is_optional):
                name = block.name or variable.name
                is_element = name and block is not variable.pointee
                raise _missing("buffer", "buffers", variable, f"{name}[{number}]" if is_element else name)
        members = [self._block(variable, number) for number in range(count)]
        return Place(members[0] if block is variable.pointee else Blocks(members))


def _has_initial_value(variable: Variable, name: str) -> bool:
    block = variable.pointee
    if isinstance(block, Struct) and name in block.indices:
        return block.fields[block.indices[name]].default is not None
    return variable.initializer is not None


def _numbers_of(variable: Variable) -> tuple[int, int]:
    return max(variable.decorations.set, 0), variable.decorations.binding


def _missing(what: str, keyword: str, variable: Variable, name: str) -> BadArgument:
    key = repr(name or _numbers_of(variable))
    return BadArgument(f"the {what} {key} is missing", f"give it as {keyword}={{{key}: array}}")


def _is_block(target: _Target) -> bool:
    """Whether it is a whole block, or an array of them."""
    variable = target.variable
    return variable.space in BUFFER_SPACES and without_arrays(target.type) is without_arrays(variable.pointee)


def _is_open(type: Type) -> bool:
    return isinstance(type, Array) and type.length == UNSIZED


def _lists_elements(value: Any, array: Array) -> bool:
    """Whether it has an item for each of the first elements, rather than all the numbers in a row."""
    if isinstance(value, str | bytes) or not (isinstance(value, Sequence) or np.ndim(value) > 0):
        return False
    is_number = len(value) > 0 and isinstance(value[0], int | float | np.number | np.bool_)
    return array.element.is_scalar or not is_number


def _check_size(variable: Variable, size: int) -> int:
    if size > _MOST_BYTES:
        raise BadArgument(f"'{variable.name or variable.pointee.name}' is past the executor's limit of 1 GiB")
    return size
