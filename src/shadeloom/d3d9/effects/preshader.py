"""Preshaders: straight-line code that an effect's runtime evaluates on the CPU.

One in a shader's `PRES` comment fills constant registers of that shader. One that stands alone gives the value of a
state, or an index into an array of shaders. Either has a constant table of its own, which places parameters in input
registers that have nothing to do with the shader's.

An operand counts components, not registers, and stands for `width` of them in a row. Reading works out each width,
which spares `evaluate` and `fold` the oddities of the encoding.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Final

from shadeloom.d3d9 import constant_table
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry
from shadeloom.d3d9.effects.embedded import open_part
from shadeloom.d3d9.tokens import read_comments
from shadeloom.diagnostics.cursor import Cursor

TAG: Final = b"PRES"

# The tables that operands are in.
LITERALS: Final = 1
INPUTS: Final = 2
FLOAT_OUTPUTS: Final = 4
BOOL_OUTPUTS: Final = 5
INT_OUTPUTS: Final = 6
TEMPORARIES: Final = 7
OUTPUT_KINDS: Final = {FLOAT_OUTPUTS: rg.FLOAT, BOOL_OUTPUTS: rg.BOOLEAN, INT_OUTPUTS: rg.INTEGER}
_WRITABLE: Final = (*OUTPUT_KINDS, TEMPORARIES)

DOT: Final = "dot"
DOT_OF_SINGLES: Final = "d3ds_dotswiz"
_OPCODES: Final = {
    0x100: "mov",
    0x101: "neg",
    0x103: "rcp",
    0x104: "frc",
    0x105: "exp",
    0x106: "log",
    0x107: "rsq",
    0x108: "sin",
    0x109: "cos",
    0x10A: "asin",
    0x10B: "acos",
    0x10C: "atan",
    0x200: "min",
    0x201: "max",
    0x202: "lt",
    0x203: "ge",
    0x204: "add",
    0x205: "mul",
    0x206: "atan2",
    0x208: "div",
    0x300: "cmp",
    0x500: DOT,
    0x70E: DOT_OF_SINGLES,
}
_SOURCE_COUNTS: Final = {1: (1,), 2: (2,), 3: (3,), 5: (2,), 7: (4, 6, 8)}  # by an opcode's first digit
_VERSION_HIGH: Final = b"XF"
MAX_REGISTERS: Final = 8192  # in one table, as in the largest profile


@dataclass(frozen=True)
class Operand:
    """`width` components from `offset` on, or from `offset + 4 * round(index)`."""

    table: int
    offset: int
    width: int
    index: Operand | None = None


@dataclass(frozen=True)
class Instruction:
    """A source that is narrower than the others is one value, for all their components."""

    name: str
    sources: tuple[Operand, ...]
    destination: Operand


@dataclass(frozen=True, eq=False)
class Preshader:
    inputs: list[TableEntry]
    literals: tuple[float, ...]
    instructions: list[Instruction]

    @property
    def outputs(self) -> list[tuple[int, int]]:
        """The table and the number of each register that is written for others to read, in order."""
        written = [instruction.destination for instruction in self.instructions]
        return sorted(
            {
                (operand.table, (operand.offset + lane) // 4)
                for operand in written
                for lane in range(operand.width)
                if operand.table in OUTPUT_KINDS
            }
        )


def is_preshader(blob: Cursor) -> bool:
    return blob.peek(4)[2:] == _VERSION_HIGH


def read_preshader(blob: Cursor) -> Preshader:
    if not is_preshader(blob):
        blob.fail("a preshader must start with the version 0x46580200 or 0x46580201")
    data, pos, report = open_part(blob)
    comments = {comment.tag: comment for comment in read_comments(data, pos, report)}

    def part(tag: bytes) -> Cursor:
        if tag not in comments:
            blob.fail(f"the preshader has no {tag.decode()} comment")
        return blob.window(comments[tag].pos - pos, len(comments[tag].data), blob.what, blob.start)

    table = comments.get(constant_table.TAG)
    inputs = constant_table.read_constant_table(table, report) if table else []
    for entry in inputs:
        if entry.kind != rg.FLOAT or entry.first + entry.count > MAX_REGISTERS:
            blob.fail(f"a preshader's input must be in c0 to c{MAX_REGISTERS - 1}", entry.pos - pos + blob.start)
        blob.spend(entry.count)
    numbers, code = part(b"CLIT"), part(b"FXLC")
    literals = numbers.unpack(f"<{numbers.count('literals', 8)}d")
    return Preshader(inputs, literals, [_instruction(code, literals) for _ in range(code.count("instructions", 32))])


def _instruction(code: Cursor, literals: tuple[float, ...]) -> Instruction:
    at = code.at
    word, count = code.unpack("<2I")
    opcode, width, is_broadcast = word >> 20 & 0x7FF, word & 0xFFFF, word >> 31
    if opcode not in _OPCODES:
        code.fail(f"there is no preshader instruction 0x{opcode:X}", at)
    name = _OPCODES[opcode]
    if not 1 <= width <= 4 or count not in _SOURCE_COUNTS[opcode >> 8]:
        code.fail(f"'{name}' cannot have {count} sources of {width} components", at)
    widths = [1 if name == DOT_OF_SINGLES or (is_broadcast and not number) else width for number in range(count)]
    sources = tuple(_operand(code, each, literals) for each in widths)
    destination = _operand(code, 1 if name in (DOT, DOT_OF_SINGLES) else width, literals)
    if destination.table not in _WRITABLE:
        code.fail(f"'{name}' writes to what is read-only", at)
    return Instruction(name, sources, destination)


def _operand(code: Cursor, width: int, literals: tuple[float, ...]) -> Operand:
    index_count = code.word()
    if index_count > 1:
        code.fail(f"an operand cannot have {index_count} indices", code.at - 4)
    index = _place(code, 1, None, literals) if index_count else None
    return _place(code, width, index, literals)


def _place(code: Cursor, width: int, index: Operand | None, literals: tuple[float, ...]) -> Operand:
    table, offset = code.unpack("<2I")
    if table not in (LITERALS, INPUTS, *_WRITABLE):
        code.fail(f"there is no table of operands {table}", code.at - 8)
    if index is not None and table in _WRITABLE:
        code.refuse("only a preshader's inputs and literals can be indexed", code.at - 8)
    size = len(literals) if table == LITERALS and index is None else 4 * MAX_REGISTERS
    if offset + width > size:
        code.fail(f"component {offset + width - 1} is past the {size} of its table", code.at - 4)
    return Operand(table, offset, width, index)
