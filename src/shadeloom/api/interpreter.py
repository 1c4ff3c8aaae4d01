"""The interpreter's settings while a compile runs.

A compile makes many objects and frees few, so the cycle collector would scan them again and again for nothing: on a
large shader, that doubles the time. And uncompiled, input that is nested to the limit needs more frames than Python
allows by default. Both settings belong to the whole process, so the first compile to start changes them, and the last
to end puts them back.
"""

import gc
import sys
from _thread import allocate_lock
from typing import Final, final

_RECURSION_LIMIT: Final = 12_000
_MOST_UNCOLLECTED_OBJECTS: Final = 1_000_000


@final
class _CompileSettings:
    def __init__(self) -> None:
        self._lock = allocate_lock()
        self._compiles = 0
        self._was_collecting = False
        self._callers_limit = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._compiles == 0:
                self._was_collecting = gc.isenabled()
                self._callers_limit = sys.getrecursionlimit()
                gc.disable()
                sys.setrecursionlimit(max(self._callers_limit, _RECURSION_LIMIT))
            self._compiles += 1

    def __exit__(self, kind: object, exception: object, traceback: object) -> None:
        with self._lock:
            self._compiles -= 1
            is_last = self._compiles == 0
            was_collecting = self._was_collecting
            if is_last:
                sys.setrecursionlimit(self._callers_limit)
                if was_collecting:
                    gc.enable()
        # Threads whose compiles always overlap would keep the collector off for good.
        if not is_last and was_collecting and gc.get_count()[0] > _MOST_UNCOLLECTED_OBJECTS:
            gc.collect()


COMPILE_SETTINGS: Final = _CompileSettings()
