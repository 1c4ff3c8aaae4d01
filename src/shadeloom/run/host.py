"""Between what a Python caller writes and the leaves of a shader's value.

The last axes of an array are those of the type: `(3,)` for a `vec3`, `(columns, rows)` for a matrix, and the length for
an array. Axes before those count invocations. A struct is a mapping, a structured array, a sequence or an object.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from shadeloom.run.faults import BadArgument, unknown_name
from shadeloom.run.lanes import Dense, Lane
from shadeloom.run.shapes import DType, dtype_of
from shadeloom.types.core import Array, Struct, Type, without_arrays


def axes_of(type: Type) -> tuple[int, ...]:
    if isinstance(type, Array):
        return (type.length, *axes_of(type.element))
    return (type.columns, type.rows) if type.is_matrix else (type.rows,) if type.is_vector else ()


def host_dtype(type: Type) -> DType:
    """Of an array that has the axes of the type."""
    element = without_arrays(type)
    if not isinstance(element, Struct):
        return dtype_of(element)
    names = [field.name or f"member{index}" for index, field in enumerate(element.fields)]
    types = [field.type for field in element.fields]
    return np.dtype([(name, host_dtype(each), axes_of(each)) for name, each in zip(names, types, strict=True)])


def leaves_of(value: Any, type: Type, what: str) -> list[Dense]:
    """An array for each leaf, with the axes that count invocations. `what` names the value in errors."""
    if isinstance(type, Struct):
        members = zip(members_of(value, type, what), type.fields, strict=True)
        return [leaf for each, field in members for leaf in leaves_of(each, field.type, f"{what}.{field.name}")]
    if isinstance(type, Array) and isinstance(without_arrays(type), Struct):
        elements = enumerate(_elements_of(value, type, what))
        return [leaf for index, each in elements for leaf in leaves_of(each, type.element, f"{what}[{index}]")]
    numbers, axes = numbers_of(value, dtype_of(without_arrays(type)), what), axes_of(type)
    count = int(np.prod(axes))
    if numbers.ndim == 0 and not type.contains_matrix:
        return [numbers] * count
    if numbers.shape == (count,) and axes:
        numbers = numbers.reshape(axes)
    if axes and numbers.shape[-len(axes) :] != axes:
        raise BadArgument(f"{what} is a {type.name}, so its shape must end in {axes}, but is {numbers.shape}")
    flat = numbers.reshape(*numbers.shape[: numbers.ndim - len(axes)], count)
    return [flat[..., leaf] for leaf in range(count)]


def numbers_of(value: Any, dtype: DType, what: str) -> Dense:
    """Floats are rounded. An integer must be whole, and have no more bits than its type."""
    try:
        given = np.asarray(value)
    except ValueError:
        raise BadArgument(f"the parts of {what} differ in size") from None
    if given.dtype.kind not in "biuf":
        raise BadArgument(f"{what} needs numbers of at most 64 bits, not this {type(value).__name__}")
    if dtype.kind in "iu" and given.dtype != dtype and given.dtype.kind != "b":
        bits = 8 * dtype.itemsize
        exact = given if given.dtype.kind != "f" else given.astype(np.float64)
        fits = (exact >= -(1 << (bits - 1))) & (exact < 1 << bits) & (exact == np.floor(exact))
        if not fits.all():
            raise BadArgument(f"{what} holds integers of {bits} bits, and {given[~fits].flat[0]} is none")
        given = given.astype(np.int64) if bits < 64 else given
    return given.astype(dtype, copy=False)


def members_of(value: Any, struct: Struct, what: str) -> list[Any]:
    names = [field.name for field in struct.fields]
    given = names_in(value)
    if given is not None:
        for name in given:
            if name not in struct.indices:
                raise unknown_name("member", name, names, f"{what}, a {struct.name},")
        present = set(given)
        for name in names:
            if name not in present:
                raise BadArgument(f"{what}, a {struct.name}, lacks the member '{name}'")
        return [value[name] for name in names]
    if not isinstance(value, np.ndarray) and all(hasattr(value, name) for name in names):
        return [getattr(value, name) for name in names]
    if isinstance(value, Sequence) and len(value) == len(names) and not isinstance(value, str):
        return list(value)
    raise BadArgument(f"{what} is a {struct.name}", f"give a dict or a structured array with {', '.join(names)}")


def names_in(value: Any) -> list[Any] | None:
    """The keys of a mapping, or the fields of a structured array."""
    if isinstance(value, Mapping):
        return list(value)
    names = value.dtype.names if isinstance(value, np.ndarray | np.void) else None
    return None if names is None else list(names)


def _elements_of(value: Any, array: Array, what: str) -> list[Any]:
    axes = axes_of(array)
    if isinstance(value, np.ndarray) and value.shape[-len(axes) :] == axes:
        return list(np.moveaxis(value, -len(axes), 0))
    if isinstance(value, Sequence) and len(value) == array.length:
        return list(value)
    raise BadArgument(f"{what} is a {array.name}, so it needs {array.length} elements")


def fill(target: Dense, type: Type, leaves: Iterator[Lane]) -> None:
    """Put leaves into an array of the type's `host_dtype`, whose first axis counts the lanes."""
    element = without_arrays(type)
    for index in np.ndindex(axes_of(type)):
        part = target[(slice(None), *index)]
        if isinstance(element, Struct):
            for name, field in zip(part.dtype.names, element.fields, strict=True):
                fill(part[name], field.type, leaves)
        else:
            part[...] = next(leaves)
