"""The Khronos grammar of SPIR-V: what each instruction and enumerant is called, takes and needs.

An instruction, an enumerant and an extended instruction are all a `Row`, found in a `Table` by number or by name:

    load = INSTRUCTIONS.row(61)                        # load.name == "OpLoad"; None if there is no such opcode
    [slot.kind.name for slot in load.slots]            # IdResultType, IdResult, IdRef, MemoryAccess
    kind("Decoration").table.named("Location")         # its slots are the enumerant's parameters
    extended_set("GLSL.std.450").row(31)               # Sqrt

The tables are generated text (see `tables`), and a row is parsed when it is first asked for.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.spirv.tables import core_grammar, extended_grammar

# What the words of an operand are: its kind's `category`.
RESULT_TYPE: Final = 0
RESULT: Final = 1
ID: Final = 2  # any other id
INTEGER: Final = 3
FLOAT: Final = 4
STRING: Final = 5
TYPED_NUMBER: Final = 6  # as wide as the type of the constant, or of the selector of a switch
EXTENDED_OPCODE: Final = 7  # the operands of that extended instruction follow
SPEC_OPCODE: Final = 8  # the operands of that core instruction follow, without its result
VALUE_ENUM: Final = 9  # the parameters of the enumerant follow
BIT_ENUM: Final = 10  # the parameters of each bit follow, lowest first
PAIR: Final = 11

# How often an operand comes: its slot's `quantity`.
ONE: Final = 0
OPTIONAL: Final = 1
ANY_NUMBER: Final = 2

# Versions are written as in a module's header.
FIRST_VERSION: Final = 0x10000
LATEST_VERSION: Final = 0x10600
NO_VERSION: Final = 0

_CATEGORIES: Final = {
    "IdResultType": RESULT_TYPE,
    "IdResult": RESULT,
    "Id": ID,
    "LiteralInteger": INTEGER,
    "LiteralFloat": FLOAT,
    "LiteralString": STRING,
    "LiteralContextDependentNumber": TYPED_NUMBER,
    "LiteralExtInstInteger": EXTENDED_OPCODE,
    "LiteralSpecConstantOpInteger": SPEC_OPCODE,
    "ValueEnum": VALUE_ENUM,
    "BitEnum": BIT_ENUM,
    "Composite": PAIR,
}
_FIELD_COUNT: Final = 8
_ALL_WORDS: Final = 0xFFFF
_LOW_NUMBERS: Final = 512  # below which are all the rows in everyday use


@final
class Kind:
    """A kind of operand. An enumeration has a `table` with rows, and a pair has `parts`."""

    def __init__(self, name: str, category: int, table: Table, parts: list[Slot]) -> None:
        self.name = name
        self.category: i64 = category
        self.table = table
        self.parts = parts


@final
class Slot:
    """A place for an operand."""

    def __init__(self, text: str) -> None:
        self.kind: Kind = kind(text.rstrip("?*"))
        self.quantity: i64 = OPTIONAL if text.endswith("?") else ANY_NUMBER if text.endswith("*") else ONE


@final
class Row:
    """An instruction or an enumerant.

    Any one of `capabilities` allows it; for a capability, they are those that it implies. It is in the core from
    `version` on, and before that, or if `version` is NO_VERSION, it needs one of `extensions`.
    `group` is the class of a core instruction, such as "Type-Declaration" or "Control-Flow".

    Its operands take at least `least_words`. The first `id_words` are ids, and the first `plain_words` are ids or
    numbers that say nothing of what follows them.
    """

    def __init__(self, line: str) -> None:
        fields = line.split(";")
        fields += [""] * (_FIELD_COUNT - len(fields))
        names = fields[1].split()
        slots = [Slot(text) for text in fields[2].split()]
        self.number: i64 = int(fields[0])
        self.name = names[0]
        self.aliases = names[1:]
        self.slots: list[Slot] = slots
        self.capabilities = fields[3].split()
        self.extensions = fields[4].split()
        self.version = _version(fields[5])
        self.group = fields[7]
        self.has_type = "IdResultType" in fields[2]
        self.has_result = "IdResult" in fields[2].split()
        self.least_words: i64 = len([slot for slot in slots if slot.quantity == ONE])
        self.id_words = _leading_words(slots, ID)
        self.plain_words = _leading_words(slots, FLOAT) if _has_ids_first(slots) else self.id_words

    def is_filled_by(self, word_count: int) -> bool:
        """Whether there is a word for each operand that must come."""
        return word_count >= len(self.slots) or self.slots[word_count].quantity != ONE


@final
class Table:
    """Rows in a text, of which each is on a line that starts with its number."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._low_rows: list[Row | None] = [None] * _LOW_NUMBERS
        self._rows: dict[int, Row] = {}
        self._numbers: dict[str, int] = {}

    def row(self, number: int) -> Row | None:
        if not 0 <= number < _LOW_NUMBERS:
            return self._find(number)
        row = self._low_rows[number]
        if row is None:
            row = self._low_rows[number] = self._find(number)
        return row

    def _find(self, number: int) -> Row | None:
        row = self._rows.get(number)
        if row is None:
            start = self._text.find(f"\n{number};") + 1
            if start:
                row = self._rows.setdefault(number, Row(self._text[start : self._text.find("\n", start)]))
        return row

    def named(self, name: str) -> Row | None:
        number = self.numbers().get(name)
        return None if number is None else self.row(number)

    def numbers(self) -> dict[str, int]:
        """The number for every name and alias, in the grammar's order."""
        if not self._numbers:
            numbers: dict[str, int] = {}
            for line in self._text.strip().splitlines():
                fields = line.split(";")
                for name in fields[1].split():
                    numbers[name] = int(fields[0])
            self._numbers = numbers
        return self._numbers


INSTRUCTIONS: Final = Table(core_grammar.INSTRUCTIONS)

_kinds: Final[dict[str, Kind]] = {}
_extended_sets: Final[dict[str, Table]] = {}


def kind(name: str) -> Kind:
    """The operand kind of this name, which must be in the grammar."""
    found = _kinds.get(name)
    if found is None:
        section = _section(extended_grammar.KINDS if "." in name else core_grammar.KINDS, name)
        end = section.index("]")
        heading = section[:end].split()
        category = _CATEGORIES[name if name in _CATEGORIES else heading[1]]
        made = Kind(name, category, Table(section[end + 1 :]), [Slot(part) for part in heading[2:]])
        found = _kinds.setdefault(name, made)
    return found


def enumerant(kind_name: str, number: int) -> Row:
    """Of a number that decoding has found in the grammar."""
    row = kind(kind_name).table.row(number)
    assert row is not None
    return row


def enumeration_names() -> list[str]:
    """The core kinds that have enumerants."""
    headings = [line[1:].split() for line in core_grammar.KINDS.splitlines() if line.endswith("Enum]")]
    return [heading[0] for heading in headings]


def extended_set(name: str) -> Table | None:
    """The instructions of the set that OpExtInstImport names, if the grammar has it."""
    if name in _extended_sets:
        return _extended_sets[name]
    for known in (name, name[: name.rfind(".") + 1]):
        if known in _extended_sets:
            return _extended_sets[known]
        section = _section(extended_grammar.SETS, known) if known.isprintable() else ""
        if section:
            return _extended_sets.setdefault(known, Table(section[section.index("]") + 1 :]))
    return None


def version_name(version: int) -> str:
    return f"{version >> 16}.{version >> 8 & 0xFF}"


def _leading_words(slots: list[Slot], last_category: int) -> i64:
    """How many words, from the first on, have no later category than this."""
    for index, slot in enumerate(slots):
        if slot.kind.category > last_category:
            return index
        if slot.quantity == ANY_NUMBER:
            return _ALL_WORDS
    return len(slots)


def _has_ids_first(slots: list[Slot]) -> bool:
    are_others = [slot.kind.category > ID for slot in slots]
    return are_others == sorted(are_others)


def _version(text: str) -> int:
    return FIRST_VERSION | int(text.removeprefix("1.")) << 8 if text else NO_VERSION


def _section(text: str, name: str) -> str:
    """From the name in a heading to the next heading, or nothing."""
    start = text.find(f"\n[{name} ")
    if start < 0:
        return ""
    end = text.find("\n[", start + 1)
    return text[start + 2 : end + 1] if end >= 0 else text[start + 2 :]
