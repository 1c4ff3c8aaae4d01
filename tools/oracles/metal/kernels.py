"""Makes a C++ program of a kernel, and runs it. Each invocation of a threadgroup is a thread, so barriers work."""

import ctypes
import re
import threading
from dataclasses import dataclass, field
from itertools import product

from tools.oracles.metal import rules

_FUNCTION_CONSTANT = re.compile(r"^constant (\w+) (\w+) \[\[function_constant\((\d+)\)\]\];", re.MULTILINE)
_THREADGROUP_VARIABLE = re.compile(r"^( +)threadgroup (?=[^&*\n]*;)", re.MULTILINE)
_ARRAY_REFERENCE = re.compile(r"(\w+) (?=\(&\w+\)\[)")
_BUFFER_SLOTS = 31
_SLACK = 64  # Bytes that stay readable after a buffer, and that let it start on a boundary of its own.
_SECONDS = 20

# The built-ins, in the order of the numbers that `dispatch` passes.
_IDS = {
    "thread_position_in_threadgroup": "uint3(ids[0], ids[1], ids[2])",
    "threadgroup_position_in_grid": "uint3(ids[3], ids[4], ids[5])",
    "thread_position_in_grid": "uint3(ids[6], ids[7], ids[8])",
    "threadgroups_per_grid": "uint3(ids[9], ids[10], ids[11])",
    "thread_index_in_threadgroup": "ids[12]",
}


@dataclass
class Kernel:
    code: str
    buffers: dict[int, bytes]  # By index.
    groups: tuple[int, ...] = (1, 1, 1)
    group_size: tuple[int, ...] = (1, 1, 1)
    constants: dict[int, bytes] = field(default_factory=dict)  # Function constants by index.


def as_cpp(code: str, constants: dict[int, bytes] | None = None) -> str:
    """Give function constants their values, and share threadgroup variables between threads."""

    def define(found: re.Match[str]) -> str:
        type, name, index = found.groups()
        data = (constants or {}).get(int(index))
        value = f"stand_in::first_bytes<{type}>({int.from_bytes(data or b'', 'little')}ul)"
        return f"constant {type} {name} = {value}; constant bool {name}_is_defined = {int(data is not None)};"

    code = _FUNCTION_CONSTANT.sub(define, code)
    code = re.sub(r"\bis_function_constant_defined\((\w+)\)", r"\1_is_defined", code)
    code = _ARRAY_REFERENCE.sub(r"\1 STAND_IN_NO_CALL ", code)
    return _THREADGROUP_VARIABLE.sub(r"\1static ", code)


def program(kernel: Kernel) -> str:
    entry = rules.entry_of(kernel.code)
    assert entry is not None
    arguments = []
    for parameter in entry.parameters:
        if slot := re.fullmatch(r"buffer\((\d+)\)", parameter.attribute):
            is_reference = parameter.type.endswith("&")
            arguments.append(f"{'*' * is_reference}({parameter.type[:-1]}*)stand_in_buffers[{slot[1]}]")
        else:
            arguments.append(_IDS[parameter.attribute])
    return f"""{as_cpp(kernel.code, kernel.constants)}
int (*stand_in_meet)(int);
extern "C" void stand_in_invoke(void** stand_in_buffers, uint* ids) {{ ::{entry.name}({", ".join(arguments)}); }}
"""


class _Group:
    """Where the threads of a threadgroup meet."""

    def __init__(self, size: int) -> None:
        self._votes: list[int] = []
        self._count = 0
        self._barrier = threading.Barrier(size, self._close, _SECONDS)

    def meet(self, vote: int) -> int:
        self._votes.append(vote)
        self._barrier.wait()
        return self._count

    def _close(self) -> None:
        self._count, self._votes = sum(self._votes), []


def dispatch(path: str, kernel: Kernel) -> dict[int, bytes]:
    """Runs in a child process."""
    ctypes.CDLL("libm.so.6", ctypes.RTLD_GLOBAL)
    library = ctypes.CDLL(path)
    memory = {index: ctypes.create_string_buffer(len(data) + 2 * _SLACK) for index, data in kernel.buffers.items()}
    starts = {index: ctypes.addressof(block) // _SLACK * _SLACK + _SLACK for index, block in memory.items()}
    for index, data in kernel.buffers.items():
        ctypes.memmove(starts[index], data, len(data))
    pointers = (ctypes.c_void_p * _BUFFER_SLOTS)(*map(starts.get, range(_BUFFER_SLOTS)))
    places = [place[::-1] for place in product(*map(range, reversed(kernel.group_size)))]
    meet = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(_Group(len(places)).meet)
    ctypes.c_void_p.in_dll(library, "stand_in_meet").value = ctypes.cast(meet, ctypes.c_void_p).value
    for group in product(*map(range, kernel.groups)):
        threads = []
        for index, local in enumerate(places):
            in_grid = [at * size + offset for at, size, offset in zip(group, kernel.group_size, local, strict=True)]
            ids = (ctypes.c_uint32 * 13)(*local, *group, *in_grid, *kernel.groups, index)
            threads.append(threading.Thread(target=library.stand_in_invoke, args=(pointers, ids)))
            threads[-1].start()
        for thread in threads:
            thread.join()
    return {index: ctypes.string_at(starts[index], len(data)) for index, data in kernel.buffers.items()}
