"""Effects, preshaders and XNB files built straight from the formats, with none of shadeloom's code."""

import struct
from dataclasses import dataclass

NONE = 0xFFFFFFFF
BOOL, INT, FLOAT, STRING, TEXTURE, SAMPLER, PIXEL_SHADER, VERTEX_SHADER = 1, 2, 3, 4, 5, 10, 15, 16
SCALAR, VECTOR, ROWS, COLUMNS, OBJECT, STRUCT = range(6)
BOOLS, INTS, FLOATS = range(3)


def words(*items):
    return b"".join(struct.pack("<f", it) if isinstance(it, float) else struct.pack("<I", it % 2**32) for it in items)


def blob(data):
    return words(len(data)) + data + bytes(-len(data) % 4)


def comment(tag, data):
    return words(0xFFFE | (1 + (len(data) + 3) // 4) << 16) + tag + data + bytes(-len(data) % 4)


@dataclass
class Type:
    base: int
    kind: int = OBJECT
    rows: int = 1
    columns: int = 1
    elements: int = 0
    members: tuple = ()  # of a name and a type


FLOAT1, FLOAT4, INT1 = Type(FLOAT, SCALAR), Type(FLOAT, VECTOR, 1, 4), Type(INT, SCALAR)


def constant_table(constants):
    """A constant is its name, its register set, its first register, their count and its type."""
    data = bytearray(28 + 20 * len(constants))

    def add(piece):
        data.extend(piece + bytes(-len(piece) % 4))
        return len(data) - len(piece) - -len(piece) % 4

    def add_type(type):
        members = b"".join(words(add(name.encode() + b"\0"), add_type(each)) for name, each in type.members)
        sizes = type.rows, type.columns, max(type.elements, 1), len(type.members)
        return add(struct.pack("<6HI", type.kind, type.base, *sizes, add(members)))

    for index, (name, register_set, first, count, type) in enumerate(constants):
        entry = struct.pack("<I4H2I", add(name.encode() + b"\0"), register_set, first, count, 0, add_type(type), 0)
        data[28 + 20 * index : 48 + 20 * index] = entry
    empty = add(b"\0")
    data[:28] = words(28, empty, 0, len(constants), 28, 0, empty)
    return comment(b"CTAB", bytes(data))


_OPCODES = {
    "mov": 0x100,
    "neg": 0x101,
    "rcp": 0x103,
    "frc": 0x104,
    "exp": 0x105,
    "log": 0x106,
    "rsq": 0x107,
    "sin": 0x108,
    "cos": 0x109,
    "asin": 0x10A,
    "acos": 0x10B,
    "atan": 0x10C,
    "min": 0x200,
    "max": 0x201,
    "lt": 0x202,
    "ge": 0x203,
    "add": 0x204,
    "mul": 0x205,
    "atan2": 0x206,
    "div": 0x208,
    "cmp": 0x300,
    "dot": 0x500,
    "dotswiz": 0x70E,
}
_TABLES = {"l": 1, "v": 2, "c": 4, "b": 5, "i": 6, "r": 7}


def preshader(code, constants=(), literals=(), version=0x46580200):
    """`code` is like "mul.4* c0 v1 l0[r2]; ...": a width, `*` to broadcast, and operands that count components."""
    lines = [line.split() for line in code.split(";")]
    body = words(len(lines))
    for head, destination, *sources in lines:
        name, width = head.rstrip("*").split(".")
        body += words(head.endswith("*") << 31 | _OPCODES[name] << 20 | int(width), len(sources))
        for operand in (*sources, destination):
            places = operand.rstrip("]").split("[")[::-1]
            body += words(len(places) - 1, *(word for place in places for word in (_TABLES[place[0]], int(place[1:]))))
    numbers = comment(b"CLIT", struct.pack(f"<I{len(literals)}d", len(literals), *literals))
    body = comment(b"FXLC", body + words(0xF0F0F0F0, 0x0F0F0F0F))
    return words(version) + constant_table(constants) + numbers + body + words(0xFFFF)


SHOW_C0 = words(0x02000001, 0x800F0800, 0xA0E40000)  # mov oC0, c0


def pixel_shader(constants=(), pre=b"", code=SHOW_C0):
    return words(0xFFFF0300) + constant_table(constants) + comment(b"PRES", pre) + code + words(0xFFFF)


def vertex_shader():
    return words(0xFFFE0200, 0x0200001F, 0x80000000, 0x900F0000, 0x02000001, 0xC00F0000, 0x90E40000, 0xFFFF)


class Effect:
    """A state is its operation, index, type and value, and perhaps the usage and the blob of its resource."""

    def __init__(self):
        self.pool = bytearray(4)
        self.parameters, self.techniques, self.objects, self.resources = [], [], [], []

    def add(self, data):
        self.pool += data
        return len(self.pool) - len(data)

    def string(self, text):
        return self.add(blob(text.encode() + b"\0")) if text else 0

    def object(self, data=b""):
        self.objects.append(words(len(self.objects) + 1) + blob(data))
        return words(len(self.objects))

    def type(self, type, name="", semantic=""):
        head = words(type.base, type.kind, self.string(name), self.string(semantic), type.elements)
        if type.kind == STRUCT:
            return head + words(len(type.members)) + b"".join(self.type(each, name) for name, each in type.members)
        sizes = (type.rows, type.columns) if type.kind == ROWS else (type.columns, type.rows)
        return head if type.kind == OBJECT else head + words(*sizes)

    def slot(self, type, value, name="", semantic=""):
        return words(self.add(self.type(type, name, semantic)), self.add(value))

    def annotations(self, annotations):
        return b"".join(self.slot(type, value, name) for name, type, value in annotations)

    def states(self, states, owner):
        data = b""
        for number, (operation, index, type, value, *resource) in enumerate(states):
            data += words(operation, index) + self.slot(type, value)
            if resource:
                self.resources.insert(0, words(*owner, number, resource[0]) + blob(resource[1]))
        return data

    def sampler(self, states, element=0):
        """The value of the next parameter, or of one of its elements."""
        return words(len(states)) + self.states(states, (NONE, len(self.parameters), element))

    def parameter(self, name, type, value, semantic="", flags=0, annotations=()):
        slot = self.slot(type, value, name, semantic)
        self.parameters.append(slot + words(flags, len(annotations)) + self.annotations(annotations))

    def technique(self, name, passes, annotations=()):
        data = words(self.string(name), len(annotations), len(passes)) + self.annotations(annotations)
        for index, (pass_name, states) in enumerate(passes):
            data += words(self.string(pass_name), len(annotations), len(states)) + self.annotations(annotations)
            data += self.states(states, (len(self.techniques), index, NONE))
        self.techniques.append(data)

    def __bytes__(self):
        counts = words(len(self.parameters), len(self.techniques), 0, len(self.objects) + 1)
        blobs = words(len(self.objects), len(self.resources)) + b"".join(self.objects + self.resources)
        return words(0xFEFF0901) + blob(bytes(self.pool)) + counts + b"".join(self.parameters + self.techniques) + blobs


def pixel_state(code):
    return 147, 0, Type(PIXEL_SHADER), words(0), 0, code


def xnb_body(effect, reader=b"Microsoft.Xna.Framework.Content.EffectReader, Microsoft.Xna.Framework.Graphics"):
    name = reader.ljust(130) if b"," in reader else reader
    length = bytes([len(name) & 0x7F | 0x80, len(name) >> 7])
    return b"\1" + length + name + words(0) + b"\0\1" + words(len(effect)) + effect


def xnb(body, flags=0, size=None, start=b"XNBw\5"):
    body = body if size is None else words(size) + body
    return start + bytes([flags]) + words(10 + len(body)) + body
