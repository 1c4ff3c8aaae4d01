"""Assembly text to instructions.

The text goes through C's preprocessor first, so a macro may hold several instructions, and lines matter only for
finding the next instruction after a mistake. An instruction is

    [+] [(!p0.x)] name[_cmp][_x2][_sat][_pp][_centroid] destination, sources

and a source is `[-|1-|!] register [_modifier] [index] [.swizzle]`. As with bytecode, `rules` checks the rest.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Final, NoReturn, final

from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.opcodes import Opcode
from shadeloom.d3d9.profiles import MOST_FLOAT_REGISTERS, PIXEL_MARK, VERTEX_MARK, Profile, find_profile
from shadeloom.d3d9.tokens import Instruction, Operand, Program, declaration_word, encode, value_count
from shadeloom.diagnostics import Report, SourceFile, suggest
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.dialect import Dialect
from shadeloom.preprocess.preprocessor import Preprocessor
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import round_float, to_bits
from shadeloom.types.core import F32

_SYNTAX: Final = "d3d9-syntax"
# What C's lexer would misread, after what it may not be found in: a comment that starts with `;`, a version with dots,
# and an infinity or a NaN as Microsoft's C library prints it.
_NOT_FOR_C: Final = (
    r'//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|"[^"\n]*"|<[^<>\n;]*>'
    r"|(?P<comment>;[^\n]*)|(?P<version>\b[vpVP][sS][._]\d[._]\w)|(?P<number>\b1\.#(?:INF|IND|QNAN|SNAN)0*)"
)
_VERSION: Final = r"([vp]s)_(\d)_(\d|x|a|b|sw)"
_REGISTER: Final = r"([a-z]+)(\d{0,9})(?:_(\w+))?"
_USAGE: Final = r"([a-z]+)(\d{0,2})"
_NUMBER: Final = r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)f?"
_INTEGER: Final = r"\d{1,10}|0x[0-9a-f]{1,8}"
_MINORS: Final = {"x": 1, "a": 1, "b": 1, "sw": 255}
_SAMPLING_VARIANTS: Final = {"texldp": op.PROJECTED, "texldb": op.BIASED}
_MODIFIER_ALIASES: Final = {"db": "dz", "da": "dw"}
_QUIET_NAN: Final = 0x7FC00000
_SIGN_BIT: Final = 1 << 31
_MOST_REGISTERS: Final = 2048  # that a token can name, but for `c#`


@final
class _Dialect(Dialect):
    def prepare(self, text: str) -> str:
        return re.sub(_NOT_FOR_C, _respell, text)


def _respell(match: re.Match[str]) -> str:
    """With as many characters."""
    found = match.group()
    if match.lastgroup == "version":
        return found.replace(".", "_")
    if match.lastgroup == "number":
        return ("inf" if "INF" in found else "nan").ljust(len(found))
    if match.lastgroup == "comment":
        continues_macro = found.endswith("\\") and _is_in_directive(match.string, match.start())
        return ("\\" if continues_macro else "").rjust(len(found))
    return found


def _is_in_directive(text: str, offset: int) -> bool:
    start = text.rfind("\n", 0, offset) + 1
    return text[start:offset].lstrip().startswith("#") or text.endswith("\\\n", 0, start)


def preprocess(
    file: SourceFile, report: Report, defines: Mapping[str, str], include_dirs: Sequence[str]
) -> Preprocessor:
    preprocessor = Preprocessor(_Dialect(report), include_dirs)
    for name, value in defines.items():
        preprocessor.define(name, value)
    preprocessor.run(file)
    report.finish()
    return preprocessor


def assemble(tokens: list[Token], report: Report) -> Program:
    """The shader that preprocessed tokens spell, with its bytecode. Mistakes stop the compile."""
    program = _Parser(tokens, report).program()
    report.finish()
    program.bytecode = encode(program)
    return program


class _Mistake(Exception):
    """It has been reported, and the rest of the line is to be skipped."""


@final
class _Parser:
    def __init__(self, tokens: list[Token], report: Report) -> None:
        self._tokens = tokens
        self._next = 0
        self._report = report
        self._profile = self._version()
        self._registers: dict[str, tuple[int, int]] = {}  # the kind and number, or -1 for a prefix
        for kind in range(rg.KIND_COUNT):
            self._registers[self._profile.prefix(kind).lower()] = (kind, -1)
            for number, name in enumerate(rg.PROPER_NAMES.get(kind, [])):
                self._registers[name.lower()] = (kind, number)

    # Tokens

    def _peek(self) -> Token:
        return self._tokens[self._next]

    def _take(self) -> Token:
        token = self._tokens[self._next]
        if token.kind != tk.EOF:
            self._next += 1
        return token

    def _accept(self, kind: int) -> bool:
        found = self._peek().kind == kind
        if found:
            self._next += 1
        return found

    def _expect(self, kind: int, what: str) -> Token:
        if self._peek().kind != kind:
            self._expected(what)
        return self._take()

    def _fail(self, token: Token, message: str, similar: str | None = None) -> NoReturn:
        error = self._report.error(_SYNTAX, token.pos, message)
        if similar is not None:
            error.hint(f"did you mean '{similar}'?")
        raise _Mistake

    def _expected(self, what: str) -> NoReturn:
        found, last = self._peek(), self._tokens[self._next - 1]
        if found.kind == tk.EOF or self._line(found) != self._line(last):
            self._fail(last, f"expected {what} after '{last.text}'")
        self._fail(found, f"expected {what}, found '{found.text}'")

    def _line(self, token: Token) -> int:
        """The position at which its line starts."""
        sources = self._report.sources
        file = sources.file_at(token.pos)
        return file.base + file.line_start(sources.origin(token.pos) - file.base)

    # Instructions

    def _version(self) -> Profile:
        first = self._take()
        text = first.text
        match = re.fullmatch(_VERSION, text.lower())
        if match is None:
            self._report.stop(_SYNTAX, first.pos, "a shader starts with its version, such as 'ps_2_0'")
        minor = int(match.group(3)) if match.group(3).isdigit() else _MINORS[match.group(3)]
        mark = PIXEL_MARK if match.group(1) == "ps" else VERTEX_MARK
        profile = find_profile(mark << 16 | int(match.group(2)) << 8 | minor)
        if profile is None or (match.group(3) in _MINORS and profile.major == 1):
            self._report.stop(_SYNTAX, first.pos, f"there is no profile '{text}'")
        return profile

    def program(self) -> Program:
        program = Program(self._profile, self._tokens[0].pos)
        while self._peek().kind != tk.EOF:
            start = self._next
            try:
                program.instructions.append(self._instruction())
            except _Mistake:
                line = self._line(self._tokens[start])
                self._next = start + 1
                while self._peek().kind != tk.EOF and self._line(self._peek()) == line:
                    self._next += 1
        return program

    def _instruction(self) -> Instruction:
        is_coissued = self._accept(tk.PLUS)
        predicate: Operand | None = None
        if self._accept(tk.LPAREN):
            predicate = self._source()
            self._expect(tk.RPAREN, "')'")
        mnemonic = self._peek()
        if mnemonic.kind != tk.IDENT:
            self._fail(mnemonic, f"expected an instruction, found '{mnemonic.text or 'the end'}'")
        suffixes = self._take().text.lower().split("_")
        name = suffixes.pop(0)
        inst = Instruction(self._opcode(mnemonic, name, suffixes), mnemonic.pos)
        inst.is_coissued = is_coissued
        inst.predicate = predicate
        inst.control = (
            op.COMPARISONS.index(suffixes.pop(0)) if inst.opcode.compares else _SAMPLING_VARIANTS.get(name, 0)
        )
        if inst.opcode.number == op.DCL:
            inst.words.append(self._declaration(mnemonic, suffixes))
        if inst.opcode.has_destination:
            inst.destination = self._destination(mnemonic, suffixes)
        elif suffixes:
            self._fail(mnemonic, f"'{name}' cannot take the modifier '_{suffixes[0]}'")
        self._sources_and_values(inst)
        return inst

    def _sources_and_values(self, inst: Instruction) -> None:
        opcode = inst.opcode
        count = len(opcode.sources) + value_count(opcode)
        total = count + (1 if opcode.has_destination else 0)
        takes = f"'{opcode.name}' takes {total} operand{'' if total == 1 else 's'} in {self._profile.name}"
        for position in range(count):
            if opcode.has_destination or position > 0:
                self._expect(tk.COMMA, f"',' ({takes})")
            if opcode.sources:
                inst.sources.append(self._source())
            else:
                inst.words.append(self._float() if opcode.number == op.DEF else self._integer(opcode.number == op.DEFB))
        if self._peek().kind == tk.COMMA:
            self._fail(self._peek(), takes)

    def _opcode(self, mnemonic: Token, name: str, suffixes: list[str]) -> Opcode:
        profile = self._profile
        compares = len(suffixes) > 0 and suffixes[0] != "" and suffixes[0] in op.COMPARISONS
        wanted = "texld" if name in _SAMPLING_VARIANTS and profile.major > 1 else name
        for opcode in profile.opcodes.values():
            if opcode.name == wanted and opcode.compares == compares:
                return opcode
        names = [opcode.name for opcode in profile.opcodes.values()]
        if name in names and not compares:
            self._fail(mnemonic, f"'{name}' needs a comparison, as in '{name}_lt'")
        if name in _SAMPLING_VARIANTS or any(opcode.name == name for opcode in op.OPCODES):
            self._fail(mnemonic, f"{profile.name} has no instruction '{name}{'_' + suffixes[0] if compares else ''}'")
        self._fail(mnemonic, f"there is no instruction '{name}'", suggest(name, names))

    def _declaration(self, mnemonic: Token, suffixes: list[str]) -> int:
        """The word of a `dcl`. It takes the suffixes that it is made from."""
        usage, index, shape = 0, 0, 0
        match = re.fullmatch(_USAGE, suffixes[0]) if suffixes else None
        if match is not None and match.group(1) in rg.USAGES:
            usage, index = rg.USAGES.index(match.group(1)), int(match.group(2) or "0")
            if index > 15:
                self._fail(mnemonic, "the index of a usage is at most 15")
            suffixes.pop(0)
        for number, name in rg.SAMPLER_SHAPES.items():
            if name in suffixes[:1]:
                shape = number
                suffixes.pop(0)
                break
        return declaration_word(usage, index, shape)

    # Operands

    def _destination(self, mnemonic: Token, suffixes: list[str]) -> Operand:
        shifts = {name: shift for shift, name in rg.SHIFT_NAMES.items()}
        flags = {name: flag for flag, name in rg.FLAG_NAMES.items()}
        for suffix in suffixes:
            if suffix not in flags and suffix not in shifts:
                similar = suggest(suffix, [*flags, *shifts, *rg.USAGES])
                self._fail(mnemonic, f"there is no modifier '_{suffix}'", similar)
        if len([suffix for suffix in suffixes if suffix in shifts]) > 1:
            self._fail(mnemonic, "a result can be scaled only once")
        token = self._peek()
        operand, modifier = self._register()
        if modifier:
            self._fail(token, f"a destination cannot take the modifier '_{modifier}'")
        for suffix in suffixes:
            operand.flags |= flags.get(suffix, 0)
            operand.shift += shifts.get(suffix, 0)
        if self._accept(tk.DOT):
            token = self._peek()
            lanes = self._lanes()
            if lanes != sorted(set(lanes)):
                self._fail(token, "a write mask names each lane at most once, in the order xyzw")
            operand.mask = sum([1 << lane for lane in lanes])
        return operand

    def _source(self) -> Operand:
        token = self._peek()
        prefix = "-" if self._accept(tk.MINUS) else "!" if self._accept(tk.BANG) else ""
        if not prefix and token.text == "1" and self._tokens[self._next + 1].kind == tk.MINUS:
            self._next += 2
            prefix = "1-"
        operand, suffix = self._register()
        if self._accept(tk.DOT):
            operand.swizzle = self._swizzle()
        for modifier in range(len(rg.MODIFIER_PREFIXES)):
            if rg.MODIFIER_PREFIXES[modifier] == prefix and rg.MODIFIER_SUFFIXES[modifier] == suffix:
                operand.modifier = modifier
                return operand
        self._fail(token, f"there is no source modifier '{prefix}x_{suffix}'")

    def _register(self) -> tuple[Operand, str]:
        """A register with its index, and the name of its modifier."""
        token = self._peek()
        match = re.fullmatch(_REGISTER, token.text.lower())
        if match is None or match.group(1) not in self._registers:
            self._expected(f"a register of {self._profile.name}")
        self._next += 1
        kind, number = self._registers[match.group(1)]
        digits, suffix = match.group(2), match.group(3) or ""
        if (number >= 0 and digits) or (number < 0 and not digits and self._peek().kind != tk.LBRACKET):
            self._fail(token, f"there is no register '{token.text}'")
        operand = Operand(kind, number if number >= 0 else int(digits or "0"), token.pos)
        if self._accept(tk.LBRACKET):
            self._index(operand)
            if not suffix and self._peek().text.startswith("_"):
                suffix = self._take().text[1:].lower()
        if not 0 <= operand.number < (MOST_FLOAT_REGISTERS if kind == rg.FLOAT else _MOST_REGISTERS):
            self._fail(token, f"there is no register number {operand.number}")
        return operand, _MODIFIER_ALIASES.get(suffix, suffix)

    def _index(self, operand: Operand) -> None:
        """After `[`: a sum of numbers and at most one register."""
        sign = 1
        while sign != 0:
            token = self._peek()
            name = token.text.lower()
            if token.kind == tk.NUMBER:
                operand.number += sign * self._unsigned()
            elif (
                name in ("a0", "al") and sign > 0 and operand.index is None and (name == "al" or "a" in self._registers)
            ):
                self._next += 1
                index = operand.index = Operand(rg.ADDRESS if name == "a0" else rg.LOOP_COUNTER, 0, token.pos)
                index.swizzle = self._swizzle() if self._accept(tk.DOT) else 0 if name == "a0" else rg.IN_ORDER
                if self._profile.major == 1 and index.swizzle != 0:
                    self._fail(token, f"the only index in {self._profile.name} is a0.x")
            else:
                self._expected("a number, or one a0 or aL to add")
            sign = 1 if self._accept(tk.PLUS) else -1 if self._accept(tk.MINUS) else 0
        self._expect(tk.RBRACKET, "']'")

    def _lanes(self) -> list[int]:
        letters = self._peek().text.lower()
        if not 1 <= len(letters) <= 4 or letters.strip("xyzwrgba"):
            self._expected("one to four of the lanes xyzw or rgba")
        self._next += 1
        return ["xyzwrgba".index(letter) % 4 for letter in letters]

    def _swizzle(self) -> int:
        """A short one repeats its last lane."""
        lanes = self._lanes()
        return sum([lanes[min(lane, len(lanes) - 1)] << 2 * lane for lane in range(4)])

    # Numbers

    def _is_negative(self) -> bool:
        return not self._accept(tk.PLUS) and self._accept(tk.MINUS)

    def _unsigned(self) -> int:
        text = self._peek().text.lower()
        if re.fullmatch(_INTEGER, text) is None or int(text, 16 if "x" in text else 10) >> 32:
            self._expected("an integer of 32 bits")
        self._next += 1
        return int(text, 16 if "x" in text else 10)

    def _integer(self, is_bool: bool) -> int:
        text = self._peek().text.lower()
        if is_bool and text in ("false", "true"):
            self._next += 1
            return 1 if text == "true" else 0
        return -self._unsigned() & 0xFFFFFFFF if self._is_negative() else self._unsigned()

    def _float(self) -> int:
        """The bits of a number, `inf`, `nan`, or `nan(0x7fc00001)`."""
        sign = _SIGN_BIT if self._is_negative() else 0
        text = self._peek().text.lower()
        match = re.fullmatch(_NUMBER, text)
        if match is None and text not in ("inf", "nan"):
            self._expected("a number")
        self._next += 1
        if text != "nan":
            return sign | to_bits(round_float(float(text if match is None else match.group(1)), 32), F32)
        if self._peek().kind != tk.LPAREN or self._peek().spaced:
            return sign | _QUIET_NAN
        self._next += 1
        bits = self._unsigned()
        self._expect(tk.RPAREN, "')'")
        return sign | bits
