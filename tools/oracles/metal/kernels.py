"""Makes a C++ program of a kernel, and runs it. Each invocation of a threadgroup is a thread, so barriers work."""

import ctypes
import re
import threading
from dataclasses import dataclass, field
from itertools import product

from tools.oracles.metal import rules, scheduler

_FUNCTION_CONSTANT = re.compile(r"^constant (\w+) (\w+) \[\[function_constant\((\d+)\)\]\];", re.MULTILINE)
_THREADGROUP_VARIABLE = re.compile(r"^( +)threadgroup (?=[^&*\n]*;)", re.MULTILINE)
_ARRAY_REFERENCE = re.compile(r"(\w+) (?=\(&\w+\)\[)")
_BUFFER_SLOTS = 31
_SLACK = 64  # Bytes that stay readable after a buffer, and that let it start on a boundary of its own.

# The built-ins, in the order of the numbers that `dispatch` passes.
_IDS = {
    "thread_position_in_threadgroup": "uint3(ids[0], ids[1], ids[2])",
    "threadgroup_position_in_grid": "uint3(ids[3], ids[4], ids[5])",
    "thread_position_in_grid": "uint3(ids[6], ids[7], ids[8])",
    "threadgroups_per_grid": "uint3(ids[9], ids[10], ids[11])",
    "thread_index_in_threadgroup": "ids[12]",
    "threads_per_simdgroup": "ids[13]",
    "simdgroups_per_threadgroup": "ids[14]",
    "thread_index_in_simdgroup": "ids[12] % ids[13]",
    "simdgroup_index_in_threadgroup": "ids[12] / ids[13]",
}


@dataclass
class Kernel:
    code: str
    buffers: dict[int, bytes]  # By index.
    groups: tuple[int, ...] = (1, 1, 1)
    group_size: tuple[int, ...] = (1, 1, 1)
    constants: dict[int, bytes] = field(default_factory=dict)  # Function constants by index.
    heaps: tuple[int, ...] = ()  # The buffers whose first 8 bytes hold their own address during the run.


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
decltype(stand_in_meet) stand_in_meet;
thread_local uint stand_in::index, stand_in::lane, stand_in::width;
thread_local void* stand_in::first_frame;
extern "C" void stand_in_invoke(void** stand_in_buffers, uint* ids) {{
    stand_in::index = ids[12];
    stand_in::width = ids[13];
    stand_in::lane = ids[12] % ids[13];
    stand_in::first_frame = __builtin_frame_address(0);
    ::{entry.name}({", ".join(arguments)});
}}
"""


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
    for index in kernel.heaps:
        ctypes.c_uint64.from_address(starts[index]).value = starts[index]

    def invoke(threadgroup: scheduler.Threadgroup, ids: list[int]) -> None:
        library.stand_in_invoke(pointers, (ctypes.c_uint32 * len(ids))(*ids))
        threadgroup.stop()

    for group in product(*map(range, kernel.groups)):
        threadgroup = scheduler.Threadgroup(len(places))
        meet = scheduler.MEET(threadgroup.meet)
        ctypes.c_void_p.in_dll(library, "stand_in_meet").value = ctypes.cast(meet, ctypes.c_void_p).value
        simd = [threadgroup.width, -(-len(places) // threadgroup.width)]
        threads = []
        for index, local in enumerate(places):
            in_grid = [at * size + offset for at, size, offset in zip(group, kernel.group_size, local, strict=True)]
            ids = [*local, *group, *in_grid, *kernel.groups, index, *simd]
            threads.append(threading.Thread(target=invoke, args=(threadgroup, ids)))
            threads[-1].start()
        for thread in threads:
            thread.join()
    for index in kernel.heaps:
        ctypes.memmove(starts[index], kernel.buffers[index], 8)
    return {index: ctypes.string_at(starts[index], len(data)) for index, data in kernel.buffers.items()}
