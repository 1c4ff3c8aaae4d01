"""Decides which threads of a threadgroup go on together from a barrier or a SIMD-group function.

Nothing goes on until every thread waits or has ended. In each SIMD-group, the active threads are then those that wait
at the earliest place in the code, so that the others wait for them where their paths meet. That is what a GPU does,
unless a thread can skip ahead to a SIMD-group function that comes earlier in the next turn of a loop.
"""

import ctypes
import threading
from dataclasses import dataclass
from typing import Any

MEET = ctypes.CFUNCTYPE(
    ctypes.c_uint64,
    *(ctypes.c_uint, ctypes.c_bool, ctypes.POINTER(ctypes.c_uint64), ctypes.c_int),
    *(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int),
)


@dataclass
class _Call:
    is_barrier: bool
    place: list[int]  # The return addresses, from the kernel's inwards.
    value: bytes
    values: int  # The address of an array that gets each active thread's value.
    active: int = 0


class Threadgroup:
    def __init__(self, size: int) -> None:
        self.width = 32 if size <= 32 else 64  # Metal has both.
        self._running = size
        self._waiting: dict[int, _Call] = {}
        self._changed = threading.Condition()

    def meet(self, thread: int, is_barrier: bool, stack: Any, depth: int, value: int, values: int, size: int) -> int:
        """Gives a bit for each active thread of the SIMD-group."""
        call = _Call(is_barrier, stack[:depth][::-1], ctypes.string_at(value, size) if size else b"", values)
        with self._changed:
            self._waiting[thread] = call
            self.stop()
            self._changed.wait_for(lambda: call.active)
        return call.active

    def stop(self) -> None:
        """A thread waits, or has ended."""
        with self._changed:
            self._running -= 1
            if self._running:
                return
            groups: dict[int, dict[int, _Call]] = {}
            for thread, call in self._waiting.items():
                if not call.is_barrier:
                    groups.setdefault(thread // self.width, {})[thread] = call
            for calls in groups.values():
                earliest = min(call.place for call in calls.values())
                self._release({thread: call for thread, call in calls.items() if call.place == earliest})
            if not groups:
                self._release(self._waiting.copy())
            self._changed.notify_all()

    def _release(self, calls: dict[int, _Call]) -> None:
        lanes = {thread % self.width: call.value for thread, call in calls.items()}
        for thread, call in calls.items():
            for lane, value in lanes.items() if call.value else ():
                ctypes.memmove(call.values + lane * len(value), value, len(value))
            call.active = sum(1 << lane for lane in lanes)
            del self._waiting[thread]
        self._running += len(calls)
