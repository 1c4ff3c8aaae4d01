"""Immutable objects that are equal when they were made from equal arguments.

Frozen dataclasses would do, but for two things. Every text target builds its reflection from these, and importing
`dataclasses` takes longer than translating a small shader. And structs that each hold two of the one before have
exponentially many leaves, so hashing and comparing must remember their answers.
"""

from __future__ import annotations

import operator
from typing import Any, NoReturn, Self, SupportsIndex


class Frozen:
    """A subclass gives `_define` its arguments. Each optional one has its default as a class attribute."""

    _required: tuple[str, ...]
    _arguments: dict[str, Any]
    _hash: int

    def _define(self, required: dict[str, object], **optional: object) -> None:
        arguments = required | {name: value for name, value in optional.items() if value != getattr(type(self), name)}
        hashed = hash((type(self).__name__, frozenset(arguments.items())))
        vars(self).update(arguments, _required=tuple(required), _arguments=arguments, _hash=hashed)

    def _derive(self, **attributes: object) -> None:
        """Set attributes that follow from the arguments."""
        vars(self).update(attributes)

    def replace(self, **changes: object) -> Self:
        """A copy in which some arguments of the constructor differ."""
        return type(self)(**(self._arguments | changes))

    __replace__ = replace

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is immutable: replace({name}=...) gives a changed copy")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is immutable")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Frozen) or type(other) is not type(self):
            return NotImplemented
        if self._arguments is not other._arguments:
            if self._hash != other._hash or self._arguments != other._arguments:
                return False
            vars(other)["_arguments"] = self._arguments  # so that the next comparison of these two is immediate
        return True

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return _rebuild, (type(self), self._arguments)

    def __repr__(self) -> str:
        parts = [
            repr(value) if name in self._required else f"{name}={value!r}" for name, value in self._arguments.items()
        ]
        return f"{type(self).__name__}({', '.join(parts)})"


def _rebuild(cls: type[Frozen], arguments: dict[str, Any]) -> Frozen:
    return cls(**arguments)


def whole_number(what: str, value: SupportsIndex, least: int = 0) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{what} must be an integer, not {value!r}") from None
    if number < least:
        raise ValueError(f"{what} must be at least {least}, not {number}")
    return number


def checked_alignment(value: SupportsIndex) -> int:
    number = whole_number("an alignment", value)
    if number & (number - 1):
        raise ValueError(f"an alignment must be a power of 2, not {number}")
    return number
