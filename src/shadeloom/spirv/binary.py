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
    """One instruction, as a view of the module's bytes. `offset` counts words from the start of the module."""

    def __init__(self, row: Row, data: bytes, offset: i64, size: i64, pos: i64) -> None:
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
        self._data = data
        self._words: list[int] | None = None
        # Room for what the reader makes of the result, so that one search for an id finds it all.
        self.name = ""
        self.notes: Notes | None = None
        self.as_type: Type | None = None
        self.as_value: Value | None = None
        self.home: i64 = 0  # the number of its block, once it has been lifted there

    def word(self, index: i64) -> i64:
        """`index` must be below `size`."""
        return _word_at(self._data, self.offset + 1 + index)

    @property
    def words(self) -> list[int]:
        words = self._words
        if words is None:
            words = self._words = [self.word(index) for index in range(self.size)]
        return words

    def operands(self) -> list[Operand]:
        operands: list[Operand] = []
        _take_all(self, self.row.slots, 0, 0, operands)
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
    """A module's header and instructions. `data` is in little-endian order, and `pos` is the place of the header."""

    def __init__(self, data: bytes, pos: int) -> None:
        self.version: int = _word_at(data, 1)
        self.generator: int = _word_at(data, 2)
        self.bound: int = _word_at(data, 3)
        self.instructions: list[Instruction] = []
        self.definitions = Definitions(min(self.bound, len(data) // 4))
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
    in_order = pack(list(struct.unpack_from(f">{count}I", data))) if data.startswith(_BIG_ENDIAN_MAGIC) else data
    file.spirv = in_order
    file.name_part = _Parts(in_order).name_at
    module = _Decoder(in_order, report, file, None).decode()
    if len(data) % 4:
        report.stop(ERROR_CODE, file.base + count, f"the size, {len(data)} bytes, is not a whole number of words")
    return module


def decode_assembled(words: list[int], file: SourceFile, positions: dict[int, int], report: Report) -> FlatModule:
    """Decode words that were made from a text, given the position in it for the offset of each instruction."""
    return _Decoder(pack(words), report, file, positions).decode()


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


def _word_at(data: bytes, offset: i64) -> i64:
    at = 4 * offset
    lowest: i64 = data[at]
    low: i64 = data[at + 1]
    high: i64 = data[at + 2]
    highest: i64 = data[at + 3]
    return lowest | low << 8 | high << 16 | highest << 24


def string_end(words: list[int], start: int) -> int:
    """The index after the string that starts at `start`, or -1 if it does not end."""
    for index in range(start, len(words)):
        word = words[index]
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
            self.learn_set(words[0], string_at(words, 1))

    def learn_set(self, id: int, name: str) -> None:
        self.sets[id] = (name, grammar.extended_set(name))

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


# These divide the words of an instruction among its operands. Each starts at the word `at`, adds what it takes to
# `operands` if there is such a list, and gives the word after that.


def _take_all(inst: Instruction, slots: list[Slot], first: i64, at: i64, operands: list[Operand] | None) -> i64:
    at = _take_slots(inst, slots, first, at, operands)
    if at < inst.size:
        raise _MisfitError(f"it is {inst.size + 1} words long, but its operands end after {at + 1}")
    return at


def _take_slots(inst: Instruction, slots: list[Slot], first: i64, at: i64, operands: list[Operand] | None) -> i64:
    for index in range(first, len(slots)):
        slot = slots[index]
        if slot.quantity == grammar.ANY_NUMBER:
            while at < inst.size:
                at = _take(inst, slot.kind, at, operands)
        elif slot.quantity == grammar.ONE or at < inst.size:
            at = _take(inst, slot.kind, at, operands)
    return at


def _take(inst: Instruction, kind: Kind, at: i64, operands: list[Operand] | None) -> i64:
    category = kind.category
    if category == grammar.PAIR:
        return _take_slots(inst, case_slots() if inst.opcode == opcodes.SWITCH else kind.parts, 0, at, operands)
    if at >= inst.size:
        raise _MisfitError(f"it ends where an operand ({kind.name}) should be")
    end = at + 1
    if category == grammar.STRING:
        end = _end_of_string(inst, at)
    elif category == grammar.TYPED_NUMBER:
        end = _end_of_number(inst, at)
    elif category <= grammar.ID and inst.word(at) == 0:
        raise _MisfitError(_NO_ID)
    if operands is not None:
        operands.append(Operand(kind, at, end))
    return _take_parameters(inst, kind, end, operands) if category >= grammar.EXTENDED_OPCODE else end


def _take_parameters(inst: Instruction, kind: Kind, at: i64, operands: list[Operand] | None) -> i64:
    """The operands that the word before them calls for."""
    word = inst.word(at - 1)
    if kind.category == grammar.VALUE_ENUM:
        return _take_slots(inst, _parameters(kind, word), 0, at, operands)
    if kind.category == grammar.BIT_ENUM:
        while word:
            bit = word & -word
            at = _take_slots(inst, _parameters(kind, bit), 0, at, operands)
            word -= bit
        return at
    if kind.category == grammar.SPEC_OPCODE:
        row = grammar.INSTRUCTIONS.row(word)
        if row is None or not can_be_spec_op(row):
            raise _MisfitError(f"{word} is not the opcode of an operation on constants")
        return _take_slots(inst, spec_op_slots(row), 0, at, operands)
    if inst.extended is None:
        return at
    if inst.set_name.startswith("NonSemantic."):  # later versions of such a set add ids at the end
        return _take_slots(inst, inst.extended.slots, 0, at, operands)
    return _take_all(inst, inst.extended.slots, 0, at, operands)


def _parameters(kind: Kind, number: i64) -> list[Slot]:
    row = kind.table.row(number)
    if row is None:
        shown = hex(number) if kind.category == grammar.BIT_ENUM else str(number)
        raise _MisfitError(f"{shown} is not a known {kind.name}")
    return row.slots


def _end_of_string(inst: Instruction, start: i64) -> i64:
    data, first = inst._data, inst.offset + 1
    for at in range(4 * (first + start), 4 * (first + inst.size)):
        if data[at] == 0:
            return (at >> 2) + 1 - first
    raise _MisfitError("its string does not end")


def _end_of_number(inst: Instruction, start: i64) -> i64:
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

    def __init__(self, data: bytes) -> None:
        self.data = data

    def name_at(self, offset: int) -> str:
        if offset < HEADER_WORDS:
            return "header"
        if offset >= len(self.data) // 4:
            return "end of the file"
        opcode = _word_at(self.data, offset) & 0xFFFF
        row = grammar.INSTRUCTIONS.row(opcode)
        return f"opcode {opcode}" if row is None else row.name


@final
class _Decoder:
    def __init__(self, data: bytes, report: Report, file: SourceFile, positions: dict[int, int] | None) -> None:
        self.data = data
        self.report = report
        self.base: i64 = file.base
        self.positions = positions
        self.context = Context()
        self.pos = self.base

    def fail(self, message: str) -> NoReturn:
        self.report.stop(ERROR_CODE, self.pos, message)

    def decode(self) -> FlatModule:
        count = len(self.data) // 4
        if count < HEADER_WORDS:
            self.fail(f"the file ends after {count} of the header's {HEADER_WORDS} words")
        module = FlatModule(self.data, self.pos)
        version = module.version
        if version & 0xFF or not grammar.FIRST_VERSION <= version <= grammar.LATEST_VERSION:
            self.fail(f"{version:#010x} is not a version of SPIR-V from 1.0 to 1.6")
        try:
            self.take_instructions(module)
            return module
        except _MisfitError as misfit:
            problem = str(misfit)
        self.fail(problem)

    def take_instructions(self, module: FlatModule) -> None:
        data, positions, instructions = self.data, self.positions, module.instructions
        end: i64 = len(data) // 4
        offset: i64 = HEADER_WORDS
        while offset < end:
            if positions is None:
                self.pos = self.base + offset
            elif offset in positions:
                self.pos = positions[offset]
            first = _word_at(data, offset)
            count = first >> 16
            row = grammar.INSTRUCTIONS.row(first & 0xFFFF)
            if count == 0:
                self.fail("its word count is 0")
            if row is None:
                self.fail(f"{first & 0xFFFF} is not a known opcode")
            if offset + count > end:
                self.fail(f"it is {count} words long, but the file ends after {end - offset}")
            inst = Instruction(row, data, offset, count - 1, self.pos)
            self.check(inst, module)
            instructions.append(inst)
            offset += count

    def check(self, inst: Instruction, module: FlatModule) -> None:
        """Most instructions are only ids and numbers, and need no walk."""
        data, row, size = self.data, inst.row, inst.size
        id_count = size if size < row.id_words else row.id_words
        for index in range(id_count):
            id = _word_at(data, inst.offset + 1 + index)
            if id == 0:
                self.fail(_NO_ID)
            if index == 0 and row.has_type:
                inst.type_id = id
            elif row.has_result and not inst.result_id:
                inst.result_id = id
        if size < row.least_words or size > row.plain_words:
            self.find_shape(inst, module.definitions)
            checked = id_count if id_count < row.least_words else row.least_words
            _take_all(inst, row.slots, checked, checked, None)
        if not row.has_result:
            return
        if not module.definitions.add(inst):
            self.fail(f"%{inst.result_id} is defined twice")
        if inst.opcode == opcodes.TYPE_INT or inst.opcode == opcodes.TYPE_FLOAT:
            self.context.learn(row, inst.words)
        elif inst.opcode == opcodes.EXT_INST_IMPORT:
            self.context.learn_set(inst.result_id, module.string(inst, 1))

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
