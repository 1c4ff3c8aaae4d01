"""The flat layer: a SPIR-V module as a list of instructions, with no meaning given to them.

    module = decode(data, "blur.spv", report)         # either byte order; raises CompileError if it is damaged
    for inst in module.instructions:
        inst.opcode, inst.row.name                    # the row is the instruction's grammar
        inst.words                                    # all but the first word: so any type and result come first
        inst.word(2), inst.size                       # one of those, and their number, without making a list
        inst.type_id, inst.result_id                  # 0 where there is none
        for operand in inst.operands():               # in order, with pairs taken apart and parameters spelt out
            operand.kind.category                     # grammar.ID, grammar.STRING, grammar.VALUE_ENUM...
            inst.words[operand.start : operand.end]
        report.error("code", inst.pos, "message")     # names the word and the instruction, or the line of assembly
    module.string(inst, 1)                            # the text of an OpName; or string_at(inst.words, 1)
    module.definitions.get(id)                        # the instruction that has this result
    data = encode(module)

After decoding, these hold, so no reader need check them: every opcode and enumerant is in the grammar, each instruction
has just the words that its row asks for, strings end, literals are as wide as their types, no id is 0, and none is
defined twice. Ids may still be undefined or of the wrong sort, and nothing should be sized by `bound`.

Two things about an instruction's shape depend on earlier ones: how wide its typed literals are, and which extended
set it is from. Decoding notes both on the instruction, so that its operands can be walked at any time.
"""

from __future__ import annotations

import struct
import sys
from typing import TYPE_CHECKING, Final, NoReturn, final

from shadeloom._native import i64
from shadeloom.diagnostics import Report, SourceFile
from shadeloom.spirv import grammar
from shadeloom.spirv.grammar import Kind, Row, Slot, Table
from shadeloom.spirv.tables import enums, opcodes

if TYPE_CHECKING:
    from shadeloom.spirv.reader.notes import Notes
    from shadeloom.types.core import Type, Value

HEADER_WORDS: Final = 5
MAX_INSTRUCTION_WORDS: Final = 0xFFFF
ERROR_CODE: Final = "damaged-spirv"

_LITTLE_ENDIAN_MAGIC: Final = b"\x03\x02\x23\x07"
_BIG_ENDIAN_MAGIC: Final = b"\x07\x23\x02\x03"
_NO_ID: Final = "0 is not an id"
_IS_HOST_LITTLE_ENDIAN: Final = sys.byteorder == "little"


@final
class NumberType:
    """What an OpTypeInt or OpTypeFloat says about its literals. `encoding` is an FPEncoding, or -1 for IEEE 754."""

    def __init__(self, width: int, is_float: bool, is_signed: bool, encoding: int) -> None:
        self.width = width
        self.is_float = is_float
        self.is_signed = is_signed
        self.encoding = encoding
        self.word_count = (width + 31) // 32


@final
class Operand:
    """One operand, which is `words[start:end]` of its instruction."""

    def __init__(self, kind: Kind, start: int, end: int) -> None:
        self.kind = kind
        self.start = start
        self.end = end


@final
class Instruction:
    """One instruction, as a view of the module's words. `offset` counts them from the start of the module."""

    def __init__(self, row: Row, module_words: list[int], offset: i64, size: i64, pos: i64) -> None:
        self.row = row
        self.opcode = row.number
        self.offset = offset
        self.size = size
        self.pos = pos
        self.type_id: i64 = 0
        self.result_id: i64 = 0
        self.number_type: NumberType | None = None  # of a constant, or of the selector of a switch
        self.set_name = ""  # of an extended instruction
        self.extended: Row | None = None  # its row, if the grammar has one; else its operands are all ids
        self._module_words = module_words
        self._words: list[int] | None = None
        # Room for what the reader makes of the result, so that one search for an id finds it all.
        self.name = ""
        self.notes: Notes | None = None
        self.as_type: Type | None = None
        self.as_value: Value | None = None
        self.home: i64 = 0  # the number of its block, once it has been lifted there

    def word(self, index: i64) -> i64:
        """`index` must be below `size`."""
        return self._module_words[self.offset + 1 + index]

    @property
    def words(self) -> list[int]:
        words = self._words
        if words is None:
            words = self._words = self._module_words[self.offset + 1 : self.offset + 1 + self.size]
        return words

    def operands(self) -> list[Operand]:
        operands: list[Operand] = []
        _Walk(self, operands).take_all(self.row.slots, 0)
        return operands


@final
class Definitions:
    """Instructions by their results. The ids below `count` are kept in a list, which in most modules is all of them."""

    def __init__(self, count: i64) -> None:
        self._count = count
        self._low: list[Instruction | None] = [None] * count
        self._high: dict[int, Instruction] = {}

    def get(self, id: i64) -> Instruction | None:
        return self._low[id] if id < self._count else self._high.get(id)

    def add(self, inst: Instruction) -> bool:
        """Gives False if the result is taken."""
        id = inst.result_id
        if id >= self._count:
            return self._high.setdefault(id, inst) is inst
        if self._low[id] is not None:
            return False
        self._low[id] = inst
        return True

    def first_past(self, bound: int) -> Instruction | None:
        """`bound` must be at least `count`."""
        for inst in self._high.values():
            if inst.result_id >= bound:
                return inst
        return None


@final
class FlatModule:
    """A module's header and instructions. `data` is its words in little-endian order, and `pos` the header's place."""

    def __init__(self, words: list[int], data: bytes, pos: int) -> None:
        self.version = words[1]
        self.generator = words[2]
        self.bound = words[3]
        self.instructions: list[Instruction] = []
        self.definitions = Definitions(min(words[3], len(words)))
        self.pos = pos
        self._characters = data.decode("latin-1")

    def string(self, inst: Instruction, index: i64) -> str:
        """The string that starts at this word of the instruction."""
        start = 4 * (inst.offset + 1 + index)
        text = self._characters[start : self._characters.find("\0", start)]
        return text if text.isascii() else string_at(inst.words, index)


def is_spirv(data: bytes) -> bool:
    return data.startswith((_LITTLE_ENDIAN_MAGIC, _BIG_ENDIAN_MAGIC))


def decode(data: bytes, name: str, report: Report) -> FlatModule:
    """Decode a module and add it to the report's sources."""
    count = len(data) // 4
    file = report.sources.add_binary(name, count)
    if not is_spirv(data):
        file.start_part(0, "header")
        report.stop(ERROR_CODE, file.base, "this is not SPIR-V: it does not start with the magic number 0x07230203")
    is_little_endian = data.startswith(_LITTLE_ENDIAN_MAGIC)
    if is_little_endian and _IS_HOST_LITTLE_ENDIAN:
        words: list[int] = memoryview(data[: 4 * count]).cast("I").tolist()
    else:
        words = list(struct.unpack_from(f"{'<' if is_little_endian else '>'}{count}I", data))
    file.name_part = _Parts(words).name_at
    module = _Decoder(words, report, file, None).decode(data if is_little_endian else pack(words))
    if len(data) % 4:
        report.stop(ERROR_CODE, file.base + count, f"the size, {len(data)} bytes, is not a whole number of words")
    return module


def decode_assembled(words: list[int], file: SourceFile, positions: dict[int, int], report: Report) -> FlatModule:
    """Decode words that were made from a text, given the position in it for the offset of each instruction."""
    return _Decoder(words, report, file, positions).decode(pack(words))


def check_bound(module: FlatModule, report: Report) -> None:
    """A module whose results reach its bound can be decoded and shown, but it is damaged."""
    inst = module.definitions.first_past(module.bound)
    if inst is not None:
        report.stop(ERROR_CODE, inst.pos, f"%{inst.result_id} is not below the header's bound of {module.bound}")


def encode(module: FlatModule) -> bytes:
    words = [enums.MAGIC_NUMBER, module.version, module.generator, module.bound, 0]
    for inst in module.instructions:
        words.append((len(inst.words) + 1) << 16 | inst.opcode)
        words.extend(inst.words)
    return pack(words)


def pack(words: list[int]) -> bytes:
    return struct.pack(f"<{len(words)}I", *words)


def string_end(words: list[int], start: int) -> int:
    """The index after the string that starts at `start`, or -1 if it does not end."""
    return _string_end(words, start, len(words))


def _string_end(words: list[int], start: i64, limit: i64) -> i64:
    for index in range(start, limit):
        word: i64 = words[index]
        if not (word & 0xFF and word & 0xFF00 and word & 0xFF0000 and word >> 24):
            return index + 1
    return -1


def string_at(words: list[int], start: int, errors: str = "replace") -> str:
    """The string that starts at `start`. `errors` says what becomes of bytes that are not UTF-8."""
    data = pack(words[start : string_end(words, start)])
    return data[: data.find(b"\0")].decode("utf-8", errors)


def string_words(text: str) -> list[int]:
    data = text.encode("utf-8", "surrogateescape")
    data += bytes(4 - len(data) % 4)
    return list(struct.unpack(f"<{len(data) // 4}I", data))


@final
class Context:
    """What earlier instructions say about the shape of later ones."""

    def __init__(self) -> None:
        self.number_types: dict[int, NumberType] = {}
        self.type_ids: dict[int, int] = {}  # for every id that is defined; 0 if it has no type
        self.sets: dict[int, tuple[str, Table | None]] = {}

    def learn(self, row: Row, words: list[int]) -> None:
        """Take note of an instruction that fits its row."""
        if not row.has_result:
            return
        if row.has_type:
            self.type_ids[words[1]] = words[0]
            return
        self.type_ids[words[0]] = 0
        if row.number == opcodes.TYPE_INT:
            self.number_types[words[0]] = NumberType(words[1], False, words[2] != 0, -1)
        elif row.number == opcodes.TYPE_FLOAT:
            self.number_types[words[0]] = NumberType(words[1], True, True, words[2] if len(words) > 2 else -1)
        elif row.number == opcodes.EXT_INST_IMPORT:
            name = string_at(words, 1)
            self.sets[words[0]] = (name, grammar.extended_set(name))

    def literal_type(self, opcode: int, first_word: int) -> NumberType | None:
        """The type of the typed literals in an instruction, if it is one that literals can have."""
        if opcode == opcodes.SWITCH:
            return self.selector_type(self.type_ids.get(first_word, 0))
        found = self.number_types.get(first_word)
        return found if found is not None and found.width else None

    def selector_type(self, type_id: int) -> NumberType | None:
        found = self.number_types.get(type_id)
        return None if found is None or found.is_float or not found.width else found


def case_slots() -> list[Slot]:
    """The parts of a case of OpSwitch. The grammar gives its literal one word, but the specification overrules that."""
    return [Slot("LiteralContextDependentNumber"), Slot("IdRef")]


def spec_op_slots(row: Row) -> list[Slot]:
    """What follows the opcode in OpSpecConstantOp."""
    return row.slots[2:]


def can_be_spec_op(row: Row) -> bool:
    """Whether the operands make sense after OpSpecConstantOp. Which operations are allowed is a matter of validity."""
    return row.has_type and not any(
        grammar.TYPED_NUMBER <= slot.kind.category <= grammar.SPEC_OPCODE for slot in row.slots
    )


class _MisfitError(Exception):
    """An instruction's words do not fit its row."""


@final
class _Walk:
    """Divides the words of one instruction among its operands, which it lists if it is given a list."""

    def __init__(self, inst: Instruction, operands: list[Operand] | None) -> None:
        self.inst = inst
        self.at: i64 = 0
        self.operands = operands

    def take_all(self, slots: list[Slot], first: i64) -> None:
        self.take_slots(slots, first)
        if self.at < self.inst.size:
            raise _MisfitError(f"it is {self.inst.size + 1} words long, but its operands end after {self.at + 1}")

    def take_slots(self, slots: list[Slot], first: i64) -> None:
        size = self.inst.size
        for index in range(first, len(slots)):
            slot = slots[index]
            if slot.quantity == grammar.ANY_NUMBER:
                while self.at < size:
                    self.take(slot.kind)
            elif slot.quantity == grammar.ONE or self.at < size:
                self.take(slot.kind)

    def take(self, kind: Kind) -> None:
        inst, category, start = self.inst, kind.category, self.at
        if category == grammar.PAIR:
            self.take_slots(case_slots() if inst.opcode == opcodes.SWITCH else kind.parts, 0)
            return
        if start >= inst.size:
            raise _MisfitError(f"it ends where an operand ({kind.name}) should be")
        if category == grammar.STRING:
            self.at = self.end_of_string(start)
        elif category == grammar.TYPED_NUMBER:
            self.at = self.end_of_number(start)
        else:
            self.at = start + 1
        if self.operands is not None:
            self.operands.append(Operand(kind, start, self.at))
        if category <= grammar.ID:
            if inst.word(start) == 0:
                raise _MisfitError(_NO_ID)
        elif category >= grammar.EXTENDED_OPCODE:
            self.take_parameters(kind, inst.word(start))

    def take_parameters(self, kind: Kind, word: i64) -> None:
        """The operands that this one calls for."""
        category = kind.category
        if category == grammar.VALUE_ENUM:
            self.take_enumerant(kind, word)
        elif category == grammar.BIT_ENUM:
            while word:
                bit = word & -word
                self.take_enumerant(kind, bit)
                word -= bit
        elif category == grammar.EXTENDED_OPCODE:
            extended = self.inst.extended
            if extended is not None and self.inst.set_name.startswith("NonSemantic."):
                self.take_slots(extended.slots, 0)  # later versions of such a set add ids at the end
            elif extended is not None:
                self.take_all(extended.slots, 0)
        else:
            row = grammar.INSTRUCTIONS.row(word)
            if row is None or not can_be_spec_op(row):
                raise _MisfitError(f"{word} is not the opcode of an operation on constants")
            self.take_slots(spec_op_slots(row), 0)

    def take_enumerant(self, kind: Kind, number: i64) -> None:
        row = kind.table.row(number)
        if row is None:
            shown = hex(number) if kind.category == grammar.BIT_ENUM else str(number)
            raise _MisfitError(f"{shown} is not a known {kind.name}")
        if row.slots:
            self.take_slots(row.slots, 0)

    def end_of_string(self, start: i64) -> i64:
        inst = self.inst
        first = inst.offset + 1
        end = _string_end(inst._module_words, first + start, first + inst.size)
        if end < 0:
            raise _MisfitError("its string does not end")
        return end - first

    def end_of_number(self, start: i64) -> i64:
        inst = self.inst
        number_type = inst.number_type
        if number_type is None:
            wanted = "an integer" if inst.opcode == opcodes.SWITCH else "an integer or floating-point type"
            raise _MisfitError(f"%{inst.word(0)} is not {wanted} that is defined before it")
        if start + number_type.word_count > inst.size:
            raise _MisfitError(f"it ends within a literal of {number_type.width} bits")
        return start + number_type.word_count


@final
class _Parts:
    """Names the parts of a binary module for messages, whose positions are all at the start of one."""

    def __init__(self, words: list[int]) -> None:
        self.words = words

    def name_at(self, offset: int) -> str:
        if offset < HEADER_WORDS:
            return "header"
        if offset >= len(self.words):
            return "end of the file"
        opcode = self.words[offset] & 0xFFFF
        row = grammar.INSTRUCTIONS.row(opcode)
        return f"opcode {opcode}" if row is None else row.name


@final
class _Decoder:
    def __init__(self, words: list[int], report: Report, file: SourceFile, positions: dict[int, int] | None) -> None:
        self.words = words
        self.report = report
        self.base: i64 = file.base
        self.positions = positions
        self.context = Context()
        self.pos = self.base

    def fail(self, message: str) -> NoReturn:
        self.report.stop(ERROR_CODE, self.pos, message)

    def decode(self, data: bytes) -> FlatModule:
        words = self.words
        if len(words) < HEADER_WORDS:
            self.fail(f"the file ends after {len(words)} of the header's {HEADER_WORDS} words")
        version = words[1]
        if version & 0xFF or not grammar.FIRST_VERSION <= version <= grammar.LATEST_VERSION:
            self.fail(f"{version:#010x} is not a version of SPIR-V from 1.0 to 1.6")
        module = FlatModule(words, data, self.pos)
        try:
            self.take_instructions(module.instructions, module.definitions)
            return module
        except _MisfitError as misfit:
            problem = str(misfit)
        self.fail(problem)

    def take_instructions(self, instructions: list[Instruction], definitions: Definitions) -> None:
        words, positions = self.words, self.positions
        end: i64 = len(words)
        offset: i64 = HEADER_WORDS
        while offset < end:
            if positions is None:
                self.pos = self.base + offset
            elif offset in positions:
                self.pos = positions[offset]
            first: i64 = words[offset]
            count = first >> 16
            row = grammar.INSTRUCTIONS.row(first & 0xFFFF)
            if count == 0:
                self.fail("its word count is 0")
            if row is None:
                self.fail(f"{first & 0xFFFF} is not a known opcode")
            if offset + count > end:
                self.fail(f"it is {count} words long, but the file ends after {end - offset}")
            inst = Instruction(row, words, offset, count - 1, self.pos)
            self.check(inst, definitions)
            instructions.append(inst)
            offset += count

    def check(self, inst: Instruction, definitions: Definitions) -> None:
        """Most instructions are only ids and numbers, and need no walk."""
        words, row, size, first = self.words, inst.row, inst.size, inst.offset + 1
        id_count = size if size < row.id_words else row.id_words
        for index in range(first, first + id_count):
            id: i64 = words[index]
            if id == 0:
                self.fail(_NO_ID)
        if size < row.least_words or size > row.plain_words:
            self.find_shape(inst, definitions)
            walk = _Walk(inst, None)
            walk.at = id_count if id_count < row.least_words else row.least_words
            walk.take_all(row.slots, walk.at)
        if row.has_type:
            inst.type_id = words[first]
            inst.result_id = words[first + 1]
        elif row.has_result:
            inst.result_id = words[first]
            opcode = inst.opcode
            if opcode == opcodes.TYPE_INT or opcode == opcodes.TYPE_FLOAT or opcode == opcodes.EXT_INST_IMPORT:
                self.context.learn(row, inst.words)
        if row.has_result and not definitions.add(inst):
            self.fail(f"%{inst.result_id} is defined twice")

    def find_shape(self, inst: Instruction, definitions: Definitions) -> None:
        """Note what earlier instructions say about this one."""
        opcode = inst.opcode
        if (opcode == opcodes.CONSTANT or opcode == opcodes.SPEC_CONSTANT) and inst.size:
            inst.number_type = self.context.literal_type(opcode, inst.word(0))
        elif opcode == opcodes.SWITCH and inst.size:
            selector = definitions.get(inst.word(0))
            inst.number_type = None if selector is None else self.context.selector_type(selector.type_id)
        elif (opcode == opcodes.EXT_INST or opcode == opcodes.EXT_INST_WITH_FORWARD_REFS_KHR) and inst.size >= 4:
            self.find_extended(inst)

    def find_extended(self, inst: Instruction) -> None:
        set_id, number = inst.word(2), inst.word(3)
        imported = self.context.sets.get(set_id)
        if imported is None:
            self.fail(f"%{set_id} is not an instruction set that is imported before it")
        inst.set_name, table = imported
        if table is not None:
            inst.extended = table.row(number)
            if inst.extended is None and not inst.set_name.startswith("NonSemantic."):
                self.fail(f"{inst.set_name} has no instruction {number}")
