"""NumPy types that have the bytes of laid-out types.

NumPy's subarrays have no strides, so the padding of an array must be part of its element:

    mat3                 ('<f4', (3, 4))      a vector is widened to its stride
    float[8] in std140   ([('value', '<f4')] of 16 bytes, (8,))

A scalar is wrapped, not widened, because NumPy would silently broadcast `[1, 2, 3, 4]` across a widened `float[4]`.
"""

from __future__ import annotations

from typing import Any, Final

import numpy

from shadeloom.reflect.footprints import as_vectors, footprint, stride_of
from shadeloom.reflect.records import unique_keys
from shadeloom.types.public import Array, Field, Float, Int, Matrix, Struct, Type
from shadeloom.types.public.numbers import Numbers

_MOST_BYTES: Final = 2**31 - 1  # NumPy keeps an item's size in a C int


def scalar_dtype(type: Type) -> numpy.dtype[Any]:
    """Of one component in a buffer. A bool is a 32-bit number there, and an address or a handle a 64-bit one."""
    if not isinstance(type, Numbers):
        return numpy.dtype("<u8")
    if type.is_bool:
        return numpy.dtype("<u4")
    scalar = type.scalar
    letter = "f" if isinstance(scalar, Float) else "i" if isinstance(scalar, Int) and scalar.signed else "u"
    return numpy.dtype(f"<{letter}{type.bit_size // 8}")


class Dtypes:
    def __init__(self, runtime_length: int = 0) -> None:
        self._runtime_length = runtime_length
        self._records: dict[tuple[Type, int], numpy.dtype[Any]] = {}

    def of(self, type: Type) -> numpy.dtype[Any]:
        if type.has_fields:
            return self.record(type, footprint(type, self._runtime_length))
        if isinstance(type, Matrix):
            return self.of(as_vectors(type))
        if isinstance(type, Array):
            element = self.element(type)
            return numpy.dtype((element.base, (type.length or self._runtime_length, *element.shape)))
        return numpy.dtype((scalar_dtype(type), (type.rows,))) if type.is_vector else scalar_dtype(type)

    def element(self, array: Array) -> numpy.dtype[Any]:
        """Its size is the array's stride."""
        type, stride = array.element, stride_of(array)
        if stride < footprint(type):
            raise ValueError(f"the elements of {array} overlap, which NumPy cannot describe")
        if type.has_fields:
            return self.record(type, stride)
        if stride == footprint(type):
            return self.of(type)
        scalar = scalar_dtype(type)
        if type.is_vector and stride % scalar.itemsize == 0:
            return numpy.dtype((scalar, (stride // scalar.itemsize,)))
        return self.record(Struct([Field("value", type, 0)]), stride)

    def record(self, type: Type, size: int) -> numpy.dtype[Any]:
        if size > _MOST_BYTES:
            raise ValueError(f"'{type}' takes {size:,} bytes, but a NumPy type has at most {_MOST_BYTES:,}")
        if (type, size) not in self._records:
            self._records[type, size] = numpy.dtype(
                {
                    "names": unique_keys(field.name for field in type.fields),
                    "formats": [self.of(field.type) for field in type.fields],
                    "offsets": [field.offset or 0 for field in type.fields],
                    "itemsize": size,
                }
            )
        return self._records[type, size]
