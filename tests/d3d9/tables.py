"""Makes bytecode with a constant table, which assembly cannot spell.

A line of a table is a type, a name, the first register, the count of registers, and perhaps `=` and the default:

    row_major float4x3 Bones[2] c0 8
    {float a; float3 b[2]} Light c8 3 = 1 0 0 0  2 3 4 0  5 6 7 0
"""

import re
import struct

import shadeloom

_LINE = re.compile(r"(.+) (\S+) ([bics])(\d+) (\d+)(?: = (.*))?")
_BASES = {"bool": 1, "int": 2, "float": 3, "sampler2D": 12, "sampler3D": 13, "samplerCUBE": 14}


def assemble(text, table=None):
    code = shadeloom.compile(text, "d3d9").code
    if table is None:
        return code
    data = b"CTAB" + _Table([line.strip() for line in table.strip().splitlines()]).data
    return code[:4] + struct.pack("<HH", 0xFFFE, len(data) // 4) + data + code[4:]


class _Table:
    def __init__(self, lines):
        self.data = bytearray(28)
        entries = b"".join(self._entry(line) for line in lines)
        self.data[:28] = struct.pack("<7I", 28, 0, 0, len(lines), self._add(entries), 0, 0)

    def _add(self, data):
        offset = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return offset

    def _entry(self, line):
        type, declarator, prefix, first, count, default = _LINE.fullmatch(line).groups()
        name, type_offset = self._declaration(type, declarator)
        code, parse = ("f", float) if prefix == "c" else ("i", int)
        values = self._add(b"".join(struct.pack(code, parse(each)) for each in default.split())) if default else 0
        return struct.pack("<I4HII", name, "bics".index(prefix), int(first), int(count), 0, type_offset, values)

    def _declaration(self, type, declarator):
        """The offsets of the name and of the type."""
        name, _, length = declarator.rstrip("]").partition("[")
        members = [self._declaration(*each.strip().rsplit(" ", 1)) for each in type[1:-1].split(";") if type[0] == "{"]
        if members:
            description = (5, 0, 1, 1)
        elif type in _BASES:
            description = (4 if type.startswith("sampler") else 0, _BASES[type], 1, 1)
        else:
            is_row_major, base, rows, columns = re.fullmatch(r"(row_major )?([a-z]+)(?:(\d)x)?(\d)", type).groups()
            description = (2 if is_row_major else 3 if rows else 1, _BASES[base], int(rows or 1), int(columns))
        listed = self._add(b"".join(struct.pack("<II", *member) for member in members))
        described = struct.pack("<6HI", *description, int(length or 1), len(members), listed)
        return self._add(name.encode("latin-1") + b"\0"), self._add(described)
