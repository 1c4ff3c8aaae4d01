"""Containers built straight from the format's tables, with none of shadeloom's code."""

import struct

GPU_CODE, ASM_DUMP, PERF_STATS, REFLECTION, DEBUG_INFO = range(5)


def record(size, fields, fill=0):
    """`fields` has an int, a list of ints or bytes for each offset."""
    data = bytearray([fill]) * size
    for offset, value in fields.items():
        if not isinstance(value, bytes):
            value = b"".join(
                struct.pack("<I", word % 2**32) for word in (value if isinstance(value, list) else [value])
            )
        data[offset : offset + len(value)] = value
    return bytes(data)


def container(sections, flags=0, fill=0, gap=0, backwards=False, trailer=b""):
    """A section is its type, its header's fields and its payload. Reserved bytes and gaps are `fill`."""
    start = 144 * (1 + len(sections))
    offsets, payloads = {}, b""
    for index in sorted(range(len(sections)), reverse=backwards):
        payloads += bytes([fill]) * gap
        offsets[index] = start + len(payloads)
        payloads += sections[index][2]
    fields = {0: 0x19866891, 8: struct.pack("<Q", flags), 16: [17, 24, 1, 5, 62], 68: start + len(payloads)}
    header = record(144, {**fields, 72: start, 76: len(sections)}, fill)
    table = [
        record(144, {0: len(payload), 4: offsets[index], 8: type, **fields}, fill)
        for index, (type, fields, payload) in enumerate(sections)
    ]
    return header + b"".join(table) + payloads + trailer


TABLES = {
    44: [(b"Scene", 108, {40: 80, 44: 2, 48: 3, 52: [4, 5, -1, -1, -1, -1]})],
    52: [
        (b"lights[1].turn\0", 164, {40: [51, 0, 16, 3, 32, 16, 1, 1], 72: [-1] * 6, 96: 0, 100: b"\1\1", 104: [2, 96]}),
        (
            "\u00e9cran".encode(),
            164,
            {40: [87, -1, -1, 1, 0, -1, 0, 2], 72: [-1, 7, -1, -1, -1, -1], 96: 1, 100: b"\0\0", 104: [0, 0]},
        ),
    ],
    60: [(b"position", 92, {40: [38, 1, 2, 1], 56: b"\0\1"})],
    68: [(b"color", 92, {40: [39, 2, 0, 1, 2], 60: b"\1\0"})],
    76: [(b"Data", 108, {40: 16, 44: 1, 48: [-1, -1, -1, -1, -1, 9], 72: 32})],
    84: [(b"Data.values", 112, {40: [20, 0, 4, 0, 4, 0, 0, 6, 8, 32], 80: b"\1"})],
    92: [(b"gl_Position", 80, {40: [39, 1], 48: b"\0"})],
}


def reflection(tables=TABLES, fill=0, changes=None):
    """The first table and the first name are at offset 0. A table is known by where the header has its count."""
    fields = dict.fromkeys(range(44, 136, 4), 0)
    payload = pool = b""
    for count_at, rows in tables.items():
        fields[count_at], fields[count_at + 4] = len(rows), len(payload)
        for name, size, values in rows:
            payload += record(size, {0: len(pool), 4: len(name), **values}, fill)
            pool += name
    fields.update({100: len(pool), 104: len(payload), 108: len(payload) + len(pool)})
    return REFLECTION, {**fields, **(changes or {})}, payload + pool + record(264, {220: [8, 4, 2]}, fill)


MACHINE_CODE = record(0x100, {0: 0x12345678}, 0x5A)
CONTROL = record(0x7C8, {0: [0x98761234, 1, 5], 0x14: [0x7C8, 6], 0x70C: [24, 0, 1], 0x71C: b"\1"}) + b"!!NVfp"


def code(base=0):
    fields = {44: [1, base, base + len(CONTROL), len(MACHINE_CODE), len(CONTROL), 64, 128, 1, -1, 0, 0]}
    return GPU_CODE, fields, CONTROL + MACHINE_CODE


def debug(text):
    entries = record(36, {0: [len(text), 120, 0]}) + record(36, {0: [4, 120 + len(text), 1]})
    start = record(48, {0: 0x65040891, 24: [2, 1], 40: [2, 124 + len(text)]})
    return DEBUG_INFO, {44: bytes(range(16)), 60: [2, 1]}, start + entries + text + b"\1\2\3\4"


SOURCES = (
    b"!!NVfp5.0\r\n"
    rb'#MSDB: (C:\game\a.frag:0:1:SOURCE_FILE)"#include \"lib.h\"\r\n\tint a; // \\n caf' + b'\xe9"\r\n'
    rb'#MSDB: (lib.h:1:1:INCLUDED_FILE)"int b;\n"' + b"\0"
)


def every_section(fill=0):
    assembly, statistics = (ASM_DUMP, {44: 1}, b"MOV R0, R1;\n\0"), (PERF_STATS, {}, b"\1\0\0\0\7")
    return [code(), assembly, statistics, reflection(fill=fill), debug(SOURCES), (9, {}, b"new")]
