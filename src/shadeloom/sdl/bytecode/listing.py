"""Prints a file's records, one a line. SDL's own records look as they do in SDL's dumper; the extension is decoded."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import Final

from shadeloom.sdl.bytecode.format import NAMES_TYPE, NAMES_VALUE, VERSION, TypeKind, VarClass
from shadeloom.sdl.bytecode.records import File, Record
from shadeloom.types.constants import from_bits, round_float
from shadeloom.types.core import F32, I32

_INDENT: Final = "    "
_DEEPEST_INDENT: Final = 32
_ENTRY_KINDS: Final = {0: "", 1: " @vertex", 2: " @fragment"}
_TYPE_KINDS: Final = {kind.value: kind.name.lower() for kind in TypeKind}
_VAR_CLASSES: Final = {kind.value: kind.name.lower() for kind in VarClass}


def list_file(file: File, name: str) -> str:
    title = _word(os.path.basename(name))
    lines = [f"{title}: shader bytecode format {VERSION}, crc32 0x{file.crc:X} (checksum is good)", ""]
    number = 0
    for record in file.records:
        if record.name != "FUNCTION":
            lines += [_line(record), ""]
            continue
        kind = _ENTRY_KINDS.get(record.operands[0], f" @{record.operands[0]}")
        lines.append(f"${number} = FUNCTION {_word(record.text)}".rstrip() + kind)
        _list_block(record.blocks[0], 1, lines)
        lines += ["ENDFUNCTION", ""]
        number += 1
    return "\n".join(lines)


def _word(text: str) -> str:
    return text if text.isprintable() else json.dumps(text)


def _list_block(records: list[Record], depth: int, lines: list[str]) -> None:
    indent = _INDENT * min(depth, _DEEPEST_INDENT)
    for record in records:
        lines.append(indent + _line(record))
        for index, block in enumerate(record.blocks):
            if index and block:
                lines.append(indent + "ELSE")
            _list_block(block, depth + 1, lines)
        if record.blocks:
            lines.append(f"{indent}END{record.name}")


def _line(record: Record) -> str:
    extension = _extension_operands(record)
    if extension is not None:
        return f"NOP SLX1 {record.name} {', '.join(extension)}"
    return f"{record.name} {', '.join(_operands(record))}".rstrip()


def _ids(numbers: Iterable[int]) -> list[str]:
    return [f"%{number}" for number in numbers]


def _operands(record: Record) -> list[str]:
    name, operands = record.name, record.operands
    if name in ("NOP", "DEBUGTABLE"):
        return [f"0x{word:X}" for word in operands]
    if name.startswith("LITERAL"):
        spell = _float if "FLOAT" in name else lambda bits: str(from_bits(bits, I32))
        return _ids(operands[:1]) + [spell(bits) for bits in operands[1:]]
    if name == "CALL":
        return [f"${operands[0]}", *_ids(operands[1:])]
    if name == "SWIZZLE":
        return [*_ids(operands[:2]), f"0x{operands[2]:X}"]
    return _ids(operands)


def _float(bits: int) -> str:
    """With six decimals, unless that would be another number."""
    number = from_bits(bits, F32)
    plain = f"{number:f}"
    return plain if round_float(float(plain), 32) == number else f"{number:.9g}"


def _extension_operands(record: Record) -> list[str] | None:
    match record.name, record.operands:
        case "TYPE", [id, kind, *rest]:
            return [f"t{id}", _TYPE_KINDS.get(kind, str(kind)), *_type_operands(kind, rest)]
        case "VAR", [out, type, kind, slot, flags]:
            return [f"%{out}", f"t{type}", _VAR_CLASSES.get(kind, str(kind)), f"slot {slot}", f"flags {flags}"]
        case "LOAD" | "STORE", ids:
            return _ids(ids)
        case "MAKE", [out, type, *values]:
            return [f"%{out}", f"t{type}", *_ids(values)]
        case "FUNC", [out, type, *values]:
            return [f"%{out}", f"t{type}", json.dumps(record.text), *_ids(values)]
        case "NAME", [what, id, field, *_]:
            sigil = {NAMES_TYPE: "t", NAMES_VALUE: "%"}.get(what, f"{what}:")
            return [f"{sigil}{id}" + (f".{field - 1}" if field else ""), json.dumps(record.text)]
    return None


def _type_operands(kind: int, words: list[int]) -> list[str]:
    """A struct has a type in every other word, and the other kinds only in their first."""
    step = 2 if kind == TypeKind.STRUCT else len(words)
    return [str(word) if index % step else f"t{word}" for index, word in enumerate(words)]
