"""Bytecode to instructions, and back.

A shader is a version word, then instructions and comments in any mix, then an end word. Data may equal the end word,
and model 1 does not say how long an instruction is, so the only way through is to know the operands of each. Decoding
checks that much and no more: `rules` says what a profile allows.

A position in bytecode counts bytes.
"""

from __future__ import annotations

import struct
from typing import Final, NoReturn, final

from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.opcodes import Opcode
from shadeloom.d3d9.profiles import Profile, find_profile
from shadeloom.diagnostics import Report

INVALID: Final = "invalid-d3d9"

_END: Final = 0x0000FFFF
_COMMENT: Final = 0xFFFE
_PREDICATED: Final = 1 << 28
_COISSUED: Final = 1 << 30
_OPERAND: Final = 1 << 31
_RELATIVE: Final = 1 << 13
_NUMBER_BITS: Final = 11
_FIRST_HIGH_FLOATS: Final = 11  # this kind and the next two are `c#` from 2048, 4096 and 6144
_LAST_HIGH_FLOATS: Final = 13


@final
class Operand:
    """A destination has `mask`, `flags` and `shift`. A source has `swizzle` and `modifier`.

    `index` is the register that is added to `number`.
    """

    def __init__(self, kind: int, number: int, pos: int) -> None:
        self.kind = kind
        self.number = number
        self.pos = pos
        self.mask = rg.ALL_LANES
        self.flags = 0
        self.shift = 0
        self.swizzle = rg.IN_ORDER
        self.modifier = 0
        self.index: Operand | None = None


@final
class Instruction:
    """`words` has what is no operand: the one word of a `dcl`, or the values of a `def`, `defi` or `defb`."""

    def __init__(self, opcode: Opcode, pos: int) -> None:
        self.opcode = opcode
        self.pos = pos
        self.control = 0
        self.is_coissued = False
        self.destination: Operand | None = None
        self.predicate: Operand | None = None
        self.sources: list[Operand] = []
        self.words: list[int] = []

    @property
    def written_mask(self) -> int:
        """The lanes that get a value: those of the destination's mask that the instruction has a result for."""
        return 0 if self.destination is None else self.destination.mask & self.opcode.result_mask


@final
class Comment:
    """`tag` is the first four bytes, and `data` is the rest, which starts at `pos`."""

    def __init__(self, tag: bytes, data: bytes, pos: int) -> None:
        self.tag = tag
        self.data = data
        self.pos = pos


@final
class Program:
    """One shader. `bytecode` is all of it, up to its end word."""

    def __init__(self, profile: Profile, pos: int) -> None:
        self.profile = profile
        self.pos = pos
        self.instructions: list[Instruction] = []
        self.comments: list[Comment] = []
        self.bytecode = b""

    def comment(self, tag: bytes) -> Comment | None:
        for comment in self.comments:
            if comment.tag == tag:
                return comment
        return None


def decode(data: bytes, pos: int, report: Report) -> Program:
    """The shader that `data` starts with. `pos` is the position of its first byte. Damage stops the compile."""
    return _Decoder(data, pos, report).program()


def read_comments(data: bytes, pos: int, report: Report) -> list[Comment]:
    """The comments that follow the version word, whatever that is. A preshader has nothing else."""
    decoder = _Decoder(data, pos, report)
    decoder.take()
    comments: list[Comment] = []
    word = decoder.take()
    while word & 0xFFFF == _COMMENT:
        comments.append(decoder.comment(word))
        word = decoder.take()
    return comments


@final
class _Decoder:
    def __init__(self, data: bytes, pos: int, report: Report) -> None:
        self._data = data
        self._base = pos
        self._report = report
        self._next = 0  # the offset of the next word
        self._last = len(data) - 4

    def take(self) -> int:
        at = self._next
        if at > self._last:
            self._report.stop(INVALID, self._base + len(self._data), "the shader is cut short: it has no end token")
        self._next = at + 4
        data = self._data
        return data[at] | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24

    def _pos(self) -> int:
        """Of the word that was taken last."""
        return self._base + self._next - 4

    def _fail(self, message: str) -> NoReturn:
        self._report.stop(INVALID, self._pos(), message)

    def program(self) -> Program:
        version = self.take()
        profile = find_profile(version)
        if profile is None:
            self._fail(f"0x{version:08X} is not the version of a Direct3D 9 shader")
        program = Program(profile, self._base)
        word = self.take()
        while word != _END:
            if word & 0xFFFF == _COMMENT:
                program.comments.append(self.comment(word))
            else:
                program.instructions.append(self._instruction(word, profile))
            word = self.take()
        program.bytecode = self._data[: self._next]
        return program

    def comment(self, word: int) -> Comment:
        start = self._next
        end = start + 4 * (word >> 16 & 0x7FFF)
        if end > len(self._data):
            self._fail("this comment runs past the end of the shader")
        self._next = end
        return Comment(self._data[start : min(start + 4, end)], self._data[start + 4 : end], self._base + start + 4)

    def _instruction(self, word: int, profile: Profile) -> Instruction:
        opcode = profile.opcodes.get(word & 0xFFFF)
        if word & _OPERAND:
            self._fail(f"expected an instruction, found 0x{word:08X}")
        if opcode is None:
            self._fail(_no_such_opcode(word & 0xFFFF, profile))
        inst = Instruction(opcode, self._pos())
        inst.control = word >> 16 & 0xFF
        inst.is_coissued = word & _COISSUED != 0
        if inst.control != 0 or opcode.compares:
            self._check_control(inst, profile)
        start = self._next
        if opcode.number == op.DCL:
            inst.words.append(self._declaration())
        if opcode.has_destination:
            inst.destination = self._destination(profile)
        if word & _PREDICATED:
            inst.predicate = self._source(profile)
        for _ in range(len(opcode.sources)):
            inst.sources.append(self._source(profile))
        if opcode.family == op.DECLARATION:
            for _ in range(value_count(opcode)):
                inst.words.append(self.take())
        length, stated = (self._next - start) >> 2, word >> 24 & 0xF
        if profile.major > 1 and length != stated:
            self._report.stop(INVALID, inst.pos, f"this '{opcode.name}' has {length} words of operands, not {stated}")
        return inst

    def _check_control(self, inst: Instruction, profile: Profile) -> None:
        if inst.opcode.compares:
            if not 0 < inst.control < len(op.COMPARISONS):
                self._fail(f"there is no comparison {inst.control}")
        elif inst.opcode.number != op.TEX or profile.major == 1 or inst.control > op.BIASED:
            self._fail(f"'{inst.opcode.name}' has no variant {inst.control}")

    def _declaration(self) -> int:
        word = self.take()
        if word & 0x1F >= len(rg.USAGES):
            self._fail(f"there is no usage {word & 0x1F}")
        shape = sampler_shape(word)
        if shape != 0 and shape not in rg.SAMPLER_SHAPES:
            self._fail(f"there is no sampler type {shape}")
        return declaration_word(word & 0x1F, word >> 16 & 0xF, shape)

    def _register(self, word: int, profile: Profile) -> Operand:
        if not word & _OPERAND:
            self._fail(f"expected an operand, found 0x{word:08X}")
        kind = (word >> 28 & 7) | (word >> 8 & 0x18)
        number = word & 0x7FF
        if _FIRST_HIGH_FLOATS <= kind <= _LAST_HIGH_FLOATS:
            number += (kind - _FIRST_HIGH_FLOATS + 1) << _NUMBER_BITS
            kind = rg.FLOAT
        if number >= profile.counts[kind] and not profile.register_name(kind, number):
            self._fail(f"there is no register {number} of type {kind}")
        return Operand(kind, number, self._pos())

    def _destination(self, profile: Profile) -> Operand:
        word = self.take()
        operand = self._register(word, profile)
        operand.mask = word >> 16 & 0xF
        operand.flags = word >> 20 & 7
        operand.shift = ((word >> 24 & 0xF) ^ 8) - 8
        if operand.mask == 0:
            self._fail("this destination has an empty write mask")
        if not -3 <= operand.shift <= 3:
            self._fail(f"a result cannot be shifted by {operand.shift}")
        if word & _RELATIVE:
            operand.index = self._index(profile)
        return operand

    def _source(self, profile: Profile) -> Operand:
        word = self.take()
        operand = self._register(word, profile)
        operand.swizzle = word >> 16 & 0xFF
        operand.modifier = word >> 24 & 0xF
        if operand.modifier > rg.NOT:
            self._fail(f"there is no source modifier {operand.modifier}")
        if word & _RELATIVE:
            operand.index = self._index(profile)
        return operand

    def _index(self, profile: Profile) -> Operand:
        if profile.major == 1:  # it has no token, and is always `a0.x`
            index = Operand(rg.ADDRESS, 0, self._pos())
            index.swizzle = 0
            return index
        word = self.take()
        index = self._register(word, profile)
        index.swizzle = word >> 16 & 0xFF
        if word & (_RELATIVE | 0xF << 24):
            self._fail("an index cannot have a modifier, or an index of its own")
        return index


def _no_such_opcode(number: int, profile: Profile) -> str:
    for opcode in op.OPCODES:
        if opcode.number == number:
            return f"{profile.name} has no instruction '{opcode.name}{'_cmp' if opcode.compares else ''}'"
    return f"there is no instruction {number}"


def value_count(opcode: Opcode) -> int:
    """How many plain words follow the operands."""
    return 4 if opcode.number == op.DEF or opcode.number == op.DEFI else 1 if opcode.number == op.DEFB else 0


def declaration_word(usage: int, usage_index: int, shape: int) -> int:
    return _OPERAND | shape << 27 | usage_index << 16 | usage


def usage_of(word: int) -> tuple[str, int]:
    """The name and the index of the usage in the word of a `dcl`."""
    return rg.USAGES[word & 0x1F], word >> 16 & 0xF


def sampler_shape(word: int) -> int:
    """A key of `SAMPLER_SHAPES`, or 0, from the word of a `dcl`."""
    return word >> 27 & 0xF


def encode(program: Program) -> bytes:
    """The bytecode of the instructions, without comments."""
    profile = program.profile
    words = [profile.version]
    for inst in program.instructions:
        operands = _operand_words(inst, profile)
        word = inst.opcode.number | inst.control << 16 | (len(operands) << 24 if profile.major > 1 else 0)
        words.append(word | (_COISSUED if inst.is_coissued else 0) | (_PREDICATED if inst.predicate else 0))
        words.extend(operands)
    words.append(_END)
    return struct.pack(f"<{len(words)}I", *words)


def _operand_words(inst: Instruction, profile: Profile) -> list[int]:
    is_dcl = inst.opcode.number == op.DCL
    words = list(inst.words) if is_dcl else []
    target = inst.destination
    if target is not None:
        _add_operand(words, target, target.mask | target.flags << 4 | (target.shift & 0xF) << 8, profile)
    for source in inst.sources if inst.predicate is None else [inst.predicate, *inst.sources]:
        _add_operand(words, source, source.swizzle | source.modifier << 8, profile)
    return words if is_dcl else words + inst.words


def _add_operand(words: list[int], operand: Operand, details: int, profile: Profile) -> None:
    bank = operand.number >> _NUMBER_BITS
    kind = _FIRST_HIGH_FLOATS + bank - 1 if bank else operand.kind
    word = _OPERAND | (kind & 7) << 28 | details << 16 | (kind & 0x18) << 8 | operand.number & 0x7FF
    words.append(word if operand.index is None else word | _RELATIVE)
    if operand.index is not None and profile.major > 1:
        _add_operand(words, operand.index, operand.index.swizzle, profile)
