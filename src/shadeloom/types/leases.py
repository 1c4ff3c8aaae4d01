"""Interns types only for as long as something uses them.

A type that is cached on a built-in one would last as long as the process, and a service that compiles strangers'
shaders would keep an array for every length that it ever met. A compiled object cannot be the target of a weak
reference, so each has a `Lease`, which can. The two hold each other, and the cycle collector frees them together.
This module is never compiled.
"""

from __future__ import annotations

from _thread import allocate_lock
from typing import Final
from weakref import WeakValueDictionary


class Lease:
    """Whatever is `held` must keep a reference to this."""

    def __init__(self, held: object) -> None:
        self.held = held


_LEASES: Final[WeakValueDictionary[object, Lease]] = WeakValueDictionary()
_LOCK: Final = allocate_lock()


def find(key: object) -> Lease | None:
    return _LEASES.get(key)


def intern(key: object, lease: Lease) -> Lease:
    """This one, unless another thread was first."""
    with _LOCK:
        return _LEASES.setdefault(key, lease)
