"""Between plain values and the bytes of a block.

All the numbers of a member are reached through one strided NumPy view, whose axes are those that the shader indexes:
arrays first, then columns, then rows. Padding and majorness are only in the strides. The axes of the arrays of structs
around a member come before its own, so a structured array is copied with one assignment for each field.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence, Sized
from math import prod
from typing import Any, Final, NamedTuple

import numpy

from shadeloom.reflect.dtypes import Dtypes, scalar_dtype
from shadeloom.reflect.footprints import as_vectors, stride_of
from shadeloom.reflect.records import Block, Member, Members, unique_keys
from shadeloom.types.public import Array, Matrix, Type

_Array = numpy.ndarray[Any, Any]
_PATH: Final = re.compile(r"(\w+)((?:\.\w+|\[[0-9]{1,10}\])+)")


class _Place(NamedTuple):
    """Where a value lies, and how an error names it. `shape` and `strides` are the axes of the arrays around it."""

    path: str
    offset: int = 0
    shape: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()

    def member(self, key: str, member: Member) -> _Place:
        return self._replace(path=f"{self.path}.{key}", offset=self.offset + member.offset)

    def element(self, index: int, stride: int) -> _Place:
        return self._replace(path=f"{self.path}[{index}]", offset=self.offset + index * stride)

    def along(self, count: int, stride: int) -> _Place:
        return self._replace(shape=(*self.shape, count), strides=(*self.strides, stride))


def pack(block: Block, values: Any, more: Mapping[str, Any]) -> bytes:
    place = _Place(block.source_name or block.name or "block")
    if _is_structured(values):  # whose matrices may be padded or transposed
        raise ValueError(f"{place.path} takes a mapping: an array of its dtype needs only tobytes()")
    entries = [*_entries(block.members, values, place), *more.items()]
    parts = {name: path for name, _ in entries if name not in block.members and (path := _PATH.fullmatch(str(name)))}
    given = _by_key(block.members, [entry for entry in entries if entry[0] not in parts], place)
    length = 0
    for key, member in _keyed(block.members).items():
        if key not in given and member.default is not None:
            given[key] = member.default
        if key in given and isinstance(member.type, Array) and member.type.is_unsized:
            length = _runtime_length(member.type, given[key], place.member(key, member))
    memory = _Memory(bytearray(block.size_for(length)), length)
    memory.store(block.type, block.members, given, place)
    for name, value in entries:
        if name in parts:
            memory.store_part(block, parts[name], value, place)
    return bytes(memory.data)


def unpack(block: Block, data: Any) -> dict[str, Any]:
    content = memoryview(data.tobytes() if isinstance(data, numpy.ndarray | numpy.generic) else data).tobytes()
    if len(content) < block.size:
        raise ValueError(f"'{block.source_name}' takes {block.size} bytes, but there are only {len(content)}")
    length = 0
    for member in block.members:
        if isinstance(member.type, Array) and member.type.is_unsized:
            length = (len(content) - member.offset) // max(stride_of(member.type), 1)
    values: dict[str, Any] = _Memory(content, length).load(block.type, block.members, _Place(""))
    return values


class _Memory:
    def __init__(self, data: bytes | bytearray, runtime_length: int) -> None:
        self.data = data
        self._runtime_length = runtime_length

    def load(self, type: Type, members: Members, place: _Place) -> Any:
        if type.has_fields:
            keyed = _keyed(members).items()
            return {key: self.load(each.type, each.members, place.member(key, each)) for key, each in keyed}
        if isinstance(type, Array) and type.without_arrays.has_fields:
            stride = stride_of(type)
            return [self.load(type.element, members, place.element(at, stride)) for at in range(self._length(type))]
        view = self._view(type, place)
        return (view != 0 if type.without_arrays.is_bool else view).tolist()

    def store(self, type: Type, members: Members, value: Any, place: _Place) -> None:
        if type.has_fields and _is_structured(value) and self._copy_records(type, value, place):
            return
        if type.has_fields:
            given = _by_key(members, _entries(members, value, place), place)
            for key, member in _keyed(members).items():
                if key in given:
                    self.store(member.type, member.members, given[key], place.member(key, member))
        elif isinstance(type, Array) and type.without_arrays.has_fields:
            self._store_structs(type, members, value, place)
        else:
            view = self._view(type, place)
            view[...] = _fitted(value, type, view.shape, place)

    def store_part(self, block: Block, path: re.Match[str], value: Any, place: _Place) -> None:
        """Store what a name such as "lights[1].color" leads to, as `glGetUniformLocation` takes it."""
        type: Type = block.type
        members = block.members
        for name, index in [(path[1], ""), *re.findall(r"\.(\w+)|\[(\d+)\]", path[2])]:
            if name and type.has_fields:
                (key,) = _by_key(members, [(name, value)], place)
                member = _keyed(members)[key]
                type, members, place = member.type, member.members, place.member(key, member)
            elif index and isinstance(type, Array) and int(index) < self._length(type):
                place = place.element(int(index), stride_of(type))
                type = type.element
            else:
                raise ValueError(f"{place.path}: {type} has no {f'member {name!r}' if name else f'element {index}'}")
        self.store(type, members, value, place)

    def _store_structs(self, type: Array, members: Members, value: Any, place: _Place) -> None:
        count, stride = self._length(type), stride_of(type)
        if _is_structured(value):
            along = place.along(count, stride)
            if value.shape[: len(along.shape)] != along.shape:
                raise ValueError(f"{place.path}: {type} takes the shape {along.shape}, not {value.shape}")
            self.store(type.element, members, value, along)
            return
        if isinstance(value, str | bytes) or not isinstance(value, Sequence | numpy.ndarray):
            raise ValueError(f"{place.path}: {type} takes a sequence of mappings, not {_describe(value)}")
        if len(value) != count:
            raise ValueError(f"{place.path}: {type} takes {count} elements, not {len(value)}")
        for index, element in enumerate(value):
            self.store(type.element, members, element, place.element(index, stride))

    def _copy_records(self, type: Type, value: Any, place: _Place) -> bool:
        """Records of the type's own dtype are as in memory already, with matrices padded and perhaps transposed."""
        own = Dtypes(self._runtime_length).of(type)
        if value.dtype.fields != own.fields or value.size != prod(place.shape):
            return False
        if value.size and own.itemsize:
            numpy.ndarray(place.shape, own, self.data, place.offset, place.strides)[...] = value.reshape(place.shape)
        return True

    def _length(self, array: Array) -> int:
        return array.length or self._runtime_length

    def _view(self, type: Type, place: _Place) -> _Array:
        while isinstance(type, Array):
            place = place.along(self._length(type), stride_of(type))
            type = type.element
        dtype = scalar_dtype(type)
        if isinstance(type, Matrix):
            steps = (stride_of(as_vectors(type)), dtype.itemsize)
            column_step, row_step = reversed(steps) if type.row_major else steps
            place = place.along(type.columns, column_step).along(type.rows, row_step)
        elif type.is_vector:
            place = place.along(type.rows, dtype.itemsize)
        if 0 in place.shape:
            return numpy.empty(place.shape, dtype)
        return numpy.ndarray(place.shape, dtype, self.data, place.offset, place.strides)


def _keyed(members: Members) -> dict[str, Member]:
    return dict(zip(unique_keys(member.source_name for member in members), members, strict=True))


def _is_structured(value: object) -> bool:
    return isinstance(value, numpy.ndarray | numpy.void) and value.dtype.names is not None


def _entries(members: Members, value: Any, place: _Place) -> list[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return list(value._asdict().items())
    if isinstance(value, tuple | list):
        if len(value) != len(members):
            raise ValueError(f"{place.path} takes {len(members)} values in order, not {len(value)}")
        return list(zip(_keyed(members), value, strict=True))
    if not _is_structured(value):
        raise ValueError(f"{place.path} takes a mapping from the names of its members, not {_describe(value)}")
    if value.size != prod(place.shape):
        raise ValueError(f"{place.path} takes the shape {place.shape}, not {value.shape}")
    shaped = numpy.asarray(value).reshape(place.shape)
    return [(name, shaped[name]) for name in value.dtype.names]


def _by_key(members: Members, entries: Iterable[tuple[str, Any]], place: _Place) -> dict[str, Any]:
    """A member goes by its name in the source, or else by its name in the code."""
    keyed = _keyed(members)
    keys = {member.name: key for key, member in keyed.items() if member.name} | {key: key for key in keyed}
    given: dict[str, Any] = {}
    for name, value in entries:
        if name not in keys:
            close = difflib.get_close_matches(str(name), list(keyed), 1)
            hint = f"did you mean '{close[0]}'?" if close else f"it has {', '.join(keyed)}"
            raise ValueError(f"{place.path} has no member {name!r}: {hint}")
        given[keys[name]] = value
    return given


def _runtime_length(array: Array, value: Any, place: _Place) -> int:
    if not isinstance(value, Sized) or isinstance(value, Mapping | str | bytes) or getattr(value, "ndim", 1) == 0:
        raise ValueError(f"{place.path}: {array} takes a sequence, not {_describe(value)}")
    return len(value)


def _fitted(value: Any, type: Type, shape: tuple[int, ...], place: _Place) -> _Array:
    """The numbers of a value in the shape of its view. Only a float may be rounded."""
    dtype = scalar_dtype(type.without_arrays)
    numbers = _numbers(value, type, place, exact=dtype.itemsize == 8 and dtype.kind != "f")
    if numbers.shape != shape:
        numbers = _reshaped(numbers, type, shape, place)
    if type.without_arrays.is_bool:
        return numpy.asarray(numbers != 0)
    with numpy.errstate(over="ignore", invalid="ignore"):
        if dtype.kind != "f" and numbers.dtype.kind != "b":
            limits = numpy.iinfo(dtype)
            fits = numpy.asarray((numbers >= limits.min) & (numbers < limits.max + 1), bool)
            if numbers.dtype.kind in "fO":
                fits &= numpy.asarray(numbers % 1 == 0, bool)
            if not fits.all():
                raise ValueError(f"{place.path}: {type} cannot hold {numbers[~fits].tolist()[0]}")
        return numbers.astype(dtype, copy=False)


def _numbers(value: Any, type: Type, place: _Place, *, exact: bool) -> _Array:
    """With `exact`, Python's integers stay as they are: NumPy would make floats of a list with very large ones."""
    if _is_structured(value) and value.dtype.names == ("value",):
        value = value["value"]
    try:
        numbers = numpy.asarray(value)
    except ValueError:
        raise ValueError(f"{place.path}: {type} cannot take sequences of unequal lengths") from None
    is_large = numbers.dtype.kind == "O" and all(isinstance(each, int | float) for each in numbers.flat)
    if numbers.dtype.kind not in "biuf" and not is_large:
        raise ValueError(f"{place.path}: {type} takes numbers, not {_describe(value)}")
    return numpy.array(value, object) if exact and not isinstance(value, numpy.ndarray) else numbers


def _reshaped(numbers: _Array, type: Type, shape: tuple[int, ...], place: _Place) -> _Array:
    """A matrix may be flat, and an array may be empty."""
    is_flat_matrix = type.without_arrays.is_matrix and numbers.shape == (*shape[:-2], prod(shape[-2:]))
    if is_flat_matrix or (numbers.size == 0 and 0 in shape):
        return numbers.reshape(shape)
    wanted = f"the shape {shape}" if shape else "one number"
    raise ValueError(f"{place.path}: {type} takes {wanted}, not {numbers.shape or 'one number'}")


def _describe(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 40 else f"this {type(value).__name__}"
