"""Instructions as text, in the form of Microsoft's listings. Assembling it gives the same tokens again."""

from __future__ import annotations

import math
from typing import Final

from shadeloom.d3d9 import constant_table as ctab
from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry, TableType
from shadeloom.d3d9.profiles import Profile
from shadeloom.d3d9.tokens import Instruction, Operand, Program, sampler_shape, usage_of
from shadeloom.diagnostics import Report
from shadeloom.types.constants import from_bits, round_float
from shadeloom.types.core import F32, I32

_INDENT: Final = "    "
_DEEPEST_INDENT: Final = 32
_OPENERS: Final = (op.IF, op.IFC, op.ELSE, op.LOOP, op.REP)
_CLOSERS: Final = (op.ELSE, op.ENDIF, op.ENDLOOP, op.ENDREP)
_BASE_NAMES: Final = (
    *("void", "bool", "int", "float", "string", "texture", "texture1D", "texture2D", "texture3D", "textureCUBE"),
    *("sampler", "sampler1D", "sampler2D", "sampler3D", "samplerCUBE", "pixelshader", "vertexshader"),
)


def disassemble(program: Program, report: Report) -> str:
    """The constant table comes first, as comments."""
    table = program.comment(ctab.TAG)
    lines = [] if table is None else _table_lines(ctab.read_constant_table(table, report))
    lines.append(_INDENT + program.profile.name)
    depth = 0
    for inst in program.instructions:
        if inst.opcode.number in _CLOSERS:
            depth = max(depth - 1, 0)
        lead = "  + " if inst.is_coissued else _INDENT
        lines.append(lead + "  " * min(depth, _DEEPEST_INDENT) + _instruction(inst, program.profile))
        if inst.opcode.number in _OPENERS:
            depth += 1
    return "\n".join(lines) + "\n"


def _table_lines(entries: list[TableEntry]) -> list[str]:
    lines: list[str] = []
    for entry in sorted(entries, key=lambda each: (each.kind, each.first)):
        prefix = rg.PREFIXES[entry.kind]
        span = f"{prefix}{entry.first}" + (f"-{prefix}{entry.first + entry.count - 1}" if entry.count > 1 else "")
        name = "".join([char if char.isprintable() and char != "\\" else "?" for char in entry.name])
        length = f"[{entry.type.elements}]" if entry.type.elements > 1 else ""
        lines.append(f"// {span:<10} {_type_name(entry.type)} {name}{length}")
    return [*lines, ""] if lines else []


def _type_name(type: TableType) -> str:
    if type.shape == ctab.STRUCT:
        return "struct"
    base = _BASE_NAMES[type.base] if type.base < len(_BASE_NAMES) else "object"
    if type.shape == ctab.VECTOR:
        return f"{base}{type.columns}"
    if type.shape in (ctab.ROW_MAJOR, ctab.COLUMN_MAJOR):
        return f"{'row_major ' if type.shape == ctab.ROW_MAJOR else ''}{base}{type.rows}x{type.columns}"
    return base


def _instruction(inst: Instruction, profile: Profile) -> str:
    target = inst.destination
    operands = [_source(source, profile) for source in inst.sources]
    if target is not None:
        mask = "".join(["xyzw"[lane] for lane in rg.LANES_OF_MASK[target.mask]])
        register = profile.register_name(target.kind, target.number) + _index(target, profile)
        operands.insert(0, register if target.mask == rg.ALL_LANES else f"{register}.{mask}")
    if inst.opcode.number != op.DCL:
        operands += [_value(inst.opcode.number, word) for word in inst.words]
    predicate = "" if inst.predicate is None else f"({_source(inst.predicate, profile)}) "
    return f"{predicate}{_mnemonic(inst, profile)} {', '.join(operands)}".rstrip()


def _mnemonic(inst: Instruction, profile: Profile) -> str:
    parts = [inst.opcode.name]
    target = inst.destination
    if inst.opcode.compares:
        parts.append(op.COMPARISONS[inst.control])
    elif inst.control:
        parts[0] += "p" if inst.control == op.PROJECTED else "b"
    if target is None:
        return "_".join(parts)
    if inst.opcode.number == op.DCL:
        usage, index = usage_of(inst.words[0])
        if profile.has_usages(target.kind) or (usage, index) != (rg.USAGES[0], 0):
            parts.append(f"{usage}{index or ''}")
        if sampler_shape(inst.words[0]):
            parts.append(rg.SAMPLER_SHAPES[sampler_shape(inst.words[0])])
    if target.shift:
        parts.append(rg.SHIFT_NAMES[target.shift])
    return "_".join(parts + [name for flag, name in rg.FLAG_NAMES.items() if target.flags & flag])


def _source(source: Operand, profile: Profile) -> str:
    suffix = rg.MODIFIER_SUFFIXES[source.modifier]
    register = profile.register_name(source.kind, source.number) + (f"_{suffix}" if suffix else "")
    letters = "".join(["xyzw"[source.swizzle >> 2 * lane & 3] for lane in range(4)])
    swizzle = "" if letters == "xyzw" else f".{letters[0]}" if len(set(letters)) == 1 else f".{letters}"
    return rg.MODIFIER_PREFIXES[source.modifier] + register + _index(source, profile) + swizzle


def _index(operand: Operand, profile: Profile) -> str:
    return "" if operand.index is None else f"[{_source(operand.index, profile)}]"


def _value(opcode_number: int, word: int) -> str:
    if opcode_number == op.DEFB:
        return "false" if word == 0 else "true" if word == 1 else str(from_bits(word, I32))
    if opcode_number == op.DEFI:
        return str(from_bits(word, I32))
    number = float(from_bits(word, F32))
    if math.isnan(number):
        return f"nan(0x{word:08x})"
    spellings = [f"{number:.{digits}g}" for digits in (6, 7, 8, 9)]
    return next(text for text in spellings if round_float(float(text), 32) == number)
