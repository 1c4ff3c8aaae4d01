"""Checks a shader against its profile, and notes what it declares and uses.

Microsoft's own compiler breaks some rules of the manual. So what the profile lacks or what has no meaning is an error,
and what is only too much for a device is a warning. The lifter relies on a shader that has passed.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.nesting import check_nesting
from shadeloom.d3d9.profiles import DEVICE_FLOAT_REGISTERS, Profile
from shadeloom.d3d9.tokens import Instruction, Operand, Program, usage_of
from shadeloom.diagnostics import Report

_RULE: Final = "d3d9-rule"
_DEVICE: Final = "d3d9-device-limit"

# Sets of kinds, with a bit for each.
_CONSTANTS: Final = 1 << rg.FLOAT | 1 << rg.INTEGER | 1 << rg.BOOLEAN
_VALUES: Final = 1 << rg.TEMPORARY | 1 << rg.INPUT | 1 << rg.FLOAT | 1 << rg.FRAGMENT
_OUTPUTS: Final = 1 << rg.RASTERIZER | 1 << rg.VERTEX_COLOR | 1 << rg.OUTPUT | 1 << rg.COLOR | 1 << rg.DEPTH
_CONDITIONS: Final = 1 << rg.BOOLEAN | 1 << rg.PREDICATE
# By the letters of `Opcode.sources`, but for values.
_SPECIAL_SOURCES: Final = {
    "c": (_CONDITIONS, "b# or p0"),
    "s": (1 << rg.SAMPLER, "a sampler"),
    "i": (1 << rg.INTEGER, "i#"),
    "l": (1 << rg.LABEL, "a label"),
    "a": (1 << rg.LOOP_COUNTER, "aL"),
}
_DEFINED_KINDS: Final = {op.DEF: rg.FLOAT, op.DEFI: rg.INTEGER, op.DEFB: rg.BOOLEAN}
# The instructions of a matrix product in ps_1_x, each with how many rows the product has.
_PADS: Final = {op.TEXM3X2PAD: 2, op.TEXM3X3PAD: 3}
_LAST_ROWS: Final = {
    **dict.fromkeys([op.TEXM3X2TEX, op.TEXM3X2DEPTH], 2),
    **dict.fromkeys([op.TEXM3X3TEX, op.TEXM3X3SPEC, op.TEXM3X3VSPEC, op.TEXM3X3], 3),
}


@final
class Survey:
    """What a shader declares and uses. Registers are given by their `registers.key`."""

    def __init__(self) -> None:
        self.definitions: dict[int, list[int]] = {}  # the words of each `def`, `defi` and `defb`
        self.declarations: dict[int, list[Instruction]] = {}
        self.constants: set[int] = set()  # those that are read without an index
        self.indexed: set[int] = set()  # the numbers of the `c#` that an index is added to
        self.bump_stages: set[int] = set()
        self.subroutines: dict[int, int] = {}  # for each label's number, where its first instruction is


def check(program: Program, report: Report) -> Survey:
    checker = _Checker(program.profile, report)
    for inst in program.instructions:
        if inst.opcode.family == op.DECLARATION and inst.destination is not None:
            checker.declare(inst, inst.destination)
    for inst in program.instructions:
        checker.check(inst)
    checker.finish(program)
    if checker.has_flow:
        checker.survey.subroutines = check_nesting(program, report)
    return checker.survey


@final
class _Checker:
    def __init__(self, profile: Profile, report: Report) -> None:
        self.survey = Survey()
        self.has_flow = False
        self._profile = profile
        self._report = report
        self._values = _VALUES | (1 << rg.TEXTURE if profile.is_pixel else 0)
        self._needs_declaration = 0 if profile.major == 1 else 1 << rg.INPUT | 1 << rg.SAMPLER | 1 << rg.FRAGMENT
        if profile.major > 1:
            self._needs_declaration |= 1 << rg.TEXTURE if profile.is_pixel else 0
            self._needs_declaration |= 1 << rg.OUTPUT if profile.major == 3 else 0
        self._usages: set[str] = set()
        self._previous: Instruction | None = None
        self._pads: list[Instruction] = []
        self._has_phase = False
        self._slots = 0

    def _error(self, pos: int, message: str) -> None:
        self._report.error(_RULE, pos, message)

    def _name(self, operand: Operand) -> str:
        return self._profile.register_name(operand.kind, operand.number)

    def _exists(self, operand: Operand, count: int = 1) -> bool:
        """Whether the profile has that many registers from this one on. If not, it says so."""
        limit = self._profile.counts[operand.kind]
        if operand.number + count <= limit:
            return True
        missing = self._profile.register_name(operand.kind, max(operand.number, limit)) or "like that"
        last = f": the last is {self._profile.register_name(operand.kind, limit - 1)}" if limit else ""
        self._error(operand.pos, f"{self._profile.name} has no register {missing}{last}")
        return False

    # Declarations

    def declare(self, inst: Instruction, target: Operand) -> None:
        if not self._exists(target):
            return
        register = rg.key(target.kind, target.number)
        if target.index is not None or target.shift != 0:
            self._error(target.pos, f"'{inst.opcode.name}' takes a plain register")
        elif inst.opcode.number == op.DCL:
            self._declare_variable(inst, target, self.survey.declarations.setdefault(register, []))
        elif target.kind != _DEFINED_KINDS[inst.opcode.number]:
            self._error(target.pos, f"'{inst.opcode.name}' cannot define {self._name(target)}")
        else:
            self.survey.definitions[register] = inst.words

    def _declare_variable(self, inst: Instruction, target: Operand, earlier: list[Instruction]) -> None:
        profile = self._profile
        if profile.major == 1:
            self._needs_declaration = 1 << rg.INPUT  # only code from before Direct3D 9 declares nothing
        if not self._needs_declaration >> target.kind & 1:
            self._error(target.pos, f"{self._name(target)} cannot be declared in {profile.name}")
            return
        is_shared = target.kind != rg.SAMPLER and (profile.is_pixel or target.kind == rg.OUTPUT)
        if any(not is_shared or other.written_mask & target.mask for other in earlier):
            self._error(target.pos, f"{self._name(target)} is declared twice")
        elif profile.has_usages(target.kind):
            usage, index = usage_of(inst.words[0])
            described = f"{'output' if target.kind == rg.OUTPUT else 'input'} has the usage {usage}{index}"
            if described in self._usages:
                self._error(inst.pos, f"another {described} already")
            self._usages.add(described)
        earlier.append(inst)

    # Instructions

    def check(self, inst: Instruction) -> None:
        opcode = inst.opcode
        if inst.is_coissued:
            self._check_pair(self._previous, inst)
        if inst.predicate is not None:
            self._check_predicate(inst, inst.predicate)
        self._previous = inst
        if opcode.family == op.DECLARATION:
            if opcode.number == op.PHASE:
                if self._has_phase:
                    self._error(inst.pos, "a shader can have only one 'phase'")
                self._has_phase = True
            return
        self._slots += 0 if inst.is_coissued or opcode.number == op.LABEL else 1
        self.has_flow = self.has_flow or opcode.family == op.FLOW
        if inst.destination is not None:
            self._check_destination(inst, inst.destination)
        for position, source in enumerate(inst.sources):
            is_matrix = position == 1 and op.M4X4 <= opcode.number <= op.M3X2
            count = op.matrix_shape(opcode.number)[1] if is_matrix else 1
            self._check_source(inst, source, opcode.sources[position], count)
        if opcode.family == op.TEXTURE and self._profile.major == 1:
            self._check_texture_order(inst)

    def _check_pair(self, first: Instruction | None, second: Instruction) -> None:
        if not self._profile.is_fixed_point:
            self._error(second.pos, f"{self._profile.name} cannot co-issue instructions")
        elif first is None or first.is_coissued or not _is_arithmetic(first) or not _is_arithmetic(second):
            self._error(second.pos, "'+' pairs an arithmetic instruction with a single one just before it")

    def _check_predicate(self, inst: Instruction, predicate: Operand) -> None:
        if predicate.kind != rg.PREDICATE or predicate.index is not None or predicate.modifier not in (0, rg.NOT):
            self._error(predicate.pos, "a predicate is p0 or !p0")
        elif self._exists(predicate) and inst.opcode.family <= op.FLOW:
            self._error(inst.pos, f"'{inst.opcode.name}' cannot have a predicate")

    def _check_destination(self, inst: Instruction, target: Operand) -> None:
        if not self._exists(target):
            return
        name = inst.opcode.name
        if not self._destinations(inst) >> target.kind & 1:
            verb = "test" if inst.opcode.number == op.TEXKILL else "write"
            self._error(target.pos, f"'{name}' cannot {verb} {self._name(target)} in {self._profile.name}")
            return
        self._note_use(target, 1)
        if target.shift != 0 and not self._profile.is_fixed_point:
            self._error(target.pos, f"{self._profile.name} has no modifier _{rg.SHIFT_NAMES[target.shift]}")
        is_float = target.kind != rg.PREDICATE and (target.kind != rg.ADDRESS or self._profile.is_pixel)
        if target.flags & rg.SATURATE and not is_float:
            self._error(target.pos, f"{self._name(target)} cannot be saturated")
        if inst.opcode.result_mask != 0 and inst.written_mask == 0:
            self._error(target.pos, f"'{name}' has no result for any lane of this write mask")

    def _destinations(self, inst: Instruction) -> int:
        number, profile = inst.opcode.number, self._profile
        if number == op.SETP:
            return 1 << rg.PREDICATE
        if number == op.MOVA:
            return 1 << rg.ADDRESS
        if not profile.is_pixel:
            return 1 << rg.TEMPORARY | _OUTPUTS | (1 << rg.ADDRESS if number == op.MOV else 0)
        if profile.level < 14:
            return 1 << rg.TEXTURE | (0 if inst.opcode.family == op.TEXTURE else 1 << rg.TEMPORARY)
        return self._values if number == op.TEXKILL else 1 << rg.TEMPORARY | _OUTPUTS

    def _check_source(self, inst: Instruction, source: Operand, letter: str, count: int) -> None:
        if not self._exists(source, count):
            return
        kinds, wanted = (self._values, "a value") if letter == "v" else _SPECIAL_SOURCES[letter]
        if not kinds >> source.kind & 1:
            self._error(source.pos, f"'{inst.opcode.name}' needs {wanted} here, which {self._name(source)} is not")
            return
        self._note_use(source, count)
        modifier = source.modifier
        if modifier != 0 and not self._allows_modifier(inst, modifier, letter):
            suffix = rg.MODIFIER_SUFFIXES[modifier]
            spelled = rg.MODIFIER_PREFIXES[modifier] + self._name(source) + (f"_{suffix}" if suffix else "")
            self._error(source.pos, f"'{inst.opcode.name}' cannot take {spelled} in {self._profile.name}")

    def _allows_modifier(self, inst: Instruction, modifier: int, letter: str) -> bool:
        profile = self._profile
        if letter != "v" or modifier == rg.NOT:
            return letter == "c" and modifier == rg.NOT
        if modifier >= rg.ABSOLUTE:
            return profile.major == 3 or profile.is_software
        if modifier >= rg.DIVIDE_Z:
            return profile.level == 14 and inst.opcode.number in (op.TEX, op.TEXCOORD)
        return modifier == rg.NEGATE or (profile.level == 14 if modifier >= rg.DOUBLE else profile.is_fixed_point)

    def _note_use(self, operand: Operand, count: int) -> None:
        kind = operand.kind
        if operand.index is not None:
            self._check_index(operand, operand.index)
        elif _CONSTANTS >> kind & 1:
            for number in range(operand.number, operand.number + count):
                self.survey.constants.add(rg.key(kind, number))
            if operand.number >= DEVICE_FLOAT_REGISTERS and not self._profile.is_software:
                self._report.warning(_DEVICE, operand.pos, f"devices have no register {self._name(operand)}")
        elif self._needs_declaration >> kind & 1:
            for number in range(operand.number, operand.number + count):
                if rg.key(kind, number) not in self.survey.declarations:
                    self._error(operand.pos, f"{self._profile.register_name(kind, number)} has no 'dcl'")

    def _check_index(self, operand: Operand, index: Operand) -> None:
        profile = self._profile
        is_constant = operand.kind == rg.FLOAT and (not profile.is_pixel or profile.is_software)
        if not is_constant and not (profile.major == 3 and operand.kind in (rg.INPUT, rg.OUTPUT)):
            self._error(operand.pos, f"{self._name(operand)} cannot take an index in {profile.name}")
        elif index.kind != rg.LOOP_COUNTER and (index.kind != rg.ADDRESS or profile.is_pixel):
            self._error(index.pos, f"{self._name(index)} cannot be an index")
        elif self._exists(index) and is_constant:
            self.survey.indexed.add(operand.number)
        self.has_flow = self.has_flow or index.kind == rg.LOOP_COUNTER

    def _check_texture_order(self, inst: Instruction) -> None:
        number = inst.opcode.number
        assert inst.destination is not None
        if number == op.TEXBEM or number == op.TEXBEML or number == op.BEM:
            self.survey.bump_stages.add(inst.destination.number)
        if number in _PADS:
            self._pads.append(inst)
        elif number in _LAST_ROWS:
            rows = _LAST_ROWS[number]
            if [_PADS[pad.opcode.number] for pad in self._pads] != [rows] * (rows - 1):
                wanted = "one 'texm3x2pad'" if rows == 2 else "two 'texm3x3pad'"
                self._error(inst.pos, f"'{inst.opcode.name}' needs {wanted} before it")
            self._pads = []

    def finish(self, program: Program) -> None:
        if self._pads:
            self._error(self._pads[0].pos, f"no instruction completes this '{self._pads[0].opcode.name}'")
        most = self._profile.most_instructions
        if 0 < most < self._slots:
            message = f"{self._profile.name} has room for {most} instructions, and this shader has {self._slots}"
            self._report.warning(_DEVICE, program.pos, message)


def _is_arithmetic(inst: Instruction) -> bool:
    return inst.opcode.family == op.PER_LANE or inst.opcode.family == op.SCALAR
