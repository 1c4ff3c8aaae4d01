"""The instructions: their numbers, their operands, and the profiles that have them.

A profile's *level* orders the versions: 11 to 14 for model 1, 20 for 2_0, 21 for 2_x and 30 for 3_0. One number may
have several rows, since a few instructions changed their name or their operands between models.
"""

from __future__ import annotations

from typing import Final, final

NOP: Final = 0
MOV: Final = 1
ADD: Final = 2
SUB: Final = 3
MAD: Final = 4
MUL: Final = 5
RCP: Final = 6
RSQ: Final = 7
DP3: Final = 8
DP4: Final = 9
MIN: Final = 10
MAX: Final = 11
SLT: Final = 12
SGE: Final = 13
EXP: Final = 14
LOG: Final = 15
LIT: Final = 16
DST: Final = 17
LRP: Final = 18
FRC: Final = 19
M4X4: Final = 20
M3X2: Final = 24
CALL: Final = 25
CALLNZ: Final = 26
LOOP: Final = 27
RET: Final = 28
ENDLOOP: Final = 29
LABEL: Final = 30
DCL: Final = 31
POW: Final = 32
CRS: Final = 33
SGN: Final = 34
ABS: Final = 35
NRM: Final = 36
SINCOS: Final = 37
REP: Final = 38
ENDREP: Final = 39
IF: Final = 40
IFC: Final = 41
ELSE: Final = 42
ENDIF: Final = 43
BREAK: Final = 44
BREAKC: Final = 45
MOVA: Final = 46
DEFB: Final = 47
DEFI: Final = 48
TEXCOORD: Final = 64
TEXKILL: Final = 65
TEX: Final = 66
TEXBEM: Final = 67
TEXBEML: Final = 68
TEXREG2AR: Final = 69
TEXREG2GB: Final = 70
TEXM3X2PAD: Final = 71
TEXM3X2TEX: Final = 72
TEXM3X3PAD: Final = 73
TEXM3X3TEX: Final = 74
TEXM3X3SPEC: Final = 76
TEXM3X3VSPEC: Final = 77
EXPP: Final = 78
LOGP: Final = 79
CND: Final = 80
DEF: Final = 81
TEXREG2RGB: Final = 82
TEXDP3TEX: Final = 83
TEXM3X2DEPTH: Final = 84
TEXDP3: Final = 85
TEXM3X3: Final = 86
TEXDEPTH: Final = 87
CMP: Final = 88
BEM: Final = 89
DP2ADD: Final = 90
DSX: Final = 91
DSY: Final = 92
TEXLDD: Final = 93
SETP: Final = 94
TEXLDL: Final = 95
BREAKP: Final = 96
PHASE: Final = 0xFFFD

# An instruction's control field: a comparison, or how `texld` samples.
COMPARISONS: Final = ("", "gt", "eq", "ge", "lt", "ne", "le")
PROJECTED: Final = 1
BIASED: Final = 2

# Families.
DECLARATION: Final = 0
FLOW: Final = 1
PER_LANE: Final = 2  # lane i of the result depends on lane i of the sources alone
SCALAR: Final = 3  # one number, for every lane
VECTOR: Final = 4
TEXTURE: Final = 5

# Number, name, operands, then the levels of vertex and of pixel shaders: the first, or a range. Operands are `d` for
# the destination, `v` for a value, `c` for a condition, and `s`, `i`, `l` and `a` for `s#`, `i#`, `l#` and `aL`.
_ROWS: Final = (
    "31 dcl d 11 20; 81 def d 11 11; 48 defi d 20 21; 47 defb d 20 21; 0 nop - 11 11; 65533 phase - - 14-14",
    """25 call l 20 21; 26 callnz lc 20 21; 30 label l 20 21; 28 ret - 20 21; 27 loop ai 20 30; 29 endloop - 20 30;
    38 rep i 20 21; 39 endrep - 20 21; 40 if c 20 21; 41 if vv 21 21; 42 else - 20 21; 43 endif - 20 21;
    44 break - 21 21; 45 break vv 21 21; 96 breakp c 21 21""",
    """1 mov dv 11 11; 2 add dvv 11 11; 3 sub dvv 11 11; 4 mad dvvv 11 11; 5 mul dvv 11 11; 10 min dvv 11 20;
    11 max dvv 11 20; 12 slt dvv 11 -; 13 sge dvv 11 -; 18 lrp dvvv 20 11; 19 frc dv 11 20; 34 sgn dvvv 20 -;
    35 abs dv 20 20; 46 mova dv 20 -; 80 cnd dvvv - 11-14; 88 cmp dvvv - 12; 91 dsx dv - 21; 92 dsy dv - 21;
    94 setp dvv 21 21""",
    """6 rcp dv 11 20; 7 rsq dv 11 20; 8 dp3 dvv 11 11; 9 dp4 dvv 11 12; 14 exp dv 11 20; 15 log dv 11 20;
    32 pow dvv 20 20; 78 expp dv 20 -; 79 logp dv 11 -; 90 dp2add dvvv - 20""",
    """16 lit dv 11 -; 17 dst dvv 11 -; 20 m4x4 dvv 11 20; 21 m4x3 dvv 11 20; 22 m3x4 dvv 11 20; 23 m3x3 dvv 11 20;
    24 m3x2 dvv 11 20; 33 crs dvv 20 20; 36 nrm dv 20 20; 37 sincos dvvv 20-21 20-21; 37 sincos dv 30 30;
    78 expp dv 11-11 -""",
    """64 texcoord d - 11-13; 64 texcrd dv - 14-14; 65 texkill d - 11; 66 tex d - 11-13; 66 texld dv - 14-14;
    66 texld dvs - 20; 67 texbem dv - 11-13; 68 texbeml dv - 11-13; 69 texreg2ar dv - 11-13; 70 texreg2gb dv - 11-13;
    71 texm3x2pad dv - 11-13; 72 texm3x2tex dv - 11-13; 73 texm3x3pad dv - 11-13; 74 texm3x3tex dv - 11-13;
    76 texm3x3spec dvv - 11-13; 77 texm3x3vspec dv - 11-13; 82 texreg2rgb dv - 12-13; 83 texdp3tex dv - 12-13;
    84 texm3x2depth dv - 13-13; 85 texdp3 dv - 12-13; 86 texm3x3 dv - 12-13; 87 texdepth d - 14-14;
    89 bem dvv - 14-14; 93 texldd dvsvv - 21; 95 texldl dvs 30 30""",
)

# The lanes that have a result, where that is not all four.
_SHORT_RESULTS: Final = {
    **dict.fromkeys(["m4x3", "m3x3", "crs"], 0x7),
    **dict.fromkeys(["m3x2", "sincos", "bem"], 0x3),
    **dict.fromkeys(["texkill", "texdepth", "texm3x2pad", "texm3x3pad", "texm3x2depth"], 0),
}


@final
class Opcode:
    """One row. `sources` has a letter for each source operand."""

    def __init__(self, family: int, row: str) -> None:
        number, name, operands, vertex_levels, pixel_levels = row.split()
        self.family = family
        self.number = int(number)
        self.name = name
        self.has_destination = operands.startswith("d")
        self.sources = operands.lstrip("d-")
        self.compares = self.number == IFC or self.number == BREAKC or self.number == SETP
        self.result_mask = _SHORT_RESULTS.get(name, 0xF)
        self._vertex_levels = vertex_levels
        self._pixel_levels = pixel_levels

    def exists_in(self, is_pixel: bool, level: int) -> bool:
        first, _, last = (self._pixel_levels if is_pixel else self._vertex_levels).partition("-")
        return first != "" and int(first) <= level <= int(last or "30")


OPCODES: Final = [Opcode(family, row) for family, rows in enumerate(_ROWS) for row in rows.split(";")]


def matrix_shape(number: int) -> tuple[int, int]:
    """For `m4x4` to `m3x2`: how many lanes each product has, and how many registers the matrix has."""
    return ((4, 4), (4, 3), (3, 4), (3, 3), (3, 2))[number - M4X4]
