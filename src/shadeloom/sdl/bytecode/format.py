"""The numbers of the format. docs/sdl-bytecode.md says what they mean."""

from __future__ import annotations

from enum import IntEnum
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Stage
from shadeloom.ir.op import Op
from shadeloom.sdl.operations import INTRINSICS
from shadeloom.sdl.slots import Use
from shadeloom.types.core import BOOL, F32, I32, U32, Space
from shadeloom.types.decorations import CENTROID, FLAT, NOPERSPECTIVE, SAMPLE
from shadeloom.types.opaque import Dim

MAGIC: Final = b"SDLSHADERBC\0"
VERSION: Final = 1
EXTENSION_MARK: Final = int.from_bytes(b"SLX1", "little")

TAG_NAMES: Final = """
    FUNCTION DEBUGTABLE NOP NEGATE COMPLEMENT NOT MULTIPLY DIVIDE MODULO ADD
    SUBTRACT SHIFTLEFT SHIFTRIGHT LESSTHAN GREATERTHAN LESSTHANOREQUAL GREATERTHANOREQUAL EQUAL NOTEQUAL BINARYAND
    BINARYOR BINARYXOR LOGICALAND LOGICALOR LITERALINT LITERALFLOAT LITERALINT4 LITERALFLOAT4 IF CALL
    DISCARD BREAK CONTINUE LOOP SWITCH RETURN PHI SWIZZLE ALL ANY
    ROUND ROUNDEVEN MOD TRUNC ABS SIGN FLOOR CEIL FRACT RADIANS
    DEGREES SIN COS TAN ASIN ACOS ATAN SINH COSH TANH
    ASINH ACOSH ATANH ATAN2 POW EXP LOG EXP2 LOG2 SQRT
    RSQRT MIN MAX CLAMP MIX STEP SMOOTHSTEP MAD FREXP LDEXP
    LEN DISTANCE DOT CROSS NORMALIZE FACEFORWARD REFLECT REFRACT TRANSPOSE SAMPLE
""".split()  # ten to a line
EXTENSION_NAMES: Final = dict(enumerate("TYPE VAR LOAD STORE MAKE FUNC NAME".split(), 1))

OPERATORS: Final[dict[str, Op]] = {
    "NEGATE": ops.NEG,
    "COMPLEMENT": ops.BIT_NOT,
    "NOT": ops.NOT,
    "MULTIPLY": ops.MUL,
    "DIVIDE": ops.DIV,
    "MODULO": ops.REM,
    "ADD": ops.ADD,
    "SUBTRACT": ops.SUB,
    "SHIFTLEFT": ops.SHL,
    "SHIFTRIGHT": ops.SHR,
    "LESSTHAN": ops.LT,
    "GREATERTHAN": ops.GT,
    "LESSTHANOREQUAL": ops.LE,
    "GREATERTHANOREQUAL": ops.GE,
    "EQUAL": ops.EQ,
    "NOTEQUAL": ops.NE,
    "BINARYAND": ops.BIT_AND,
    "BINARYOR": ops.BIT_OR,
    "BINARYXOR": ops.BIT_XOR,
    "LOGICALAND": ops.AND,
    "LOGICALOR": ops.OR,
}
INTRINSIC_TAGS: Final = {name.upper(): op for name, op in INTRINSICS.items()}

_ANY: Final = 1 << 32
# The fewest and the most operands of each record that is defined. Those of an extension record follow its number.
OPERAND_COUNTS: Final[dict[str, tuple[int, int]]] = {
    **{name: (2 + op.signature.count(","),) * 2 for name, op in (OPERATORS | INTRINSIC_TAGS).items()},
    **dict.fromkeys(["FUNCTION", "IF", "CALL", "LOAD", "STORE", "MAKE", "TYPE"], (2, _ANY)),
    **dict.fromkeys(["DEBUGTABLE", "NOP", "LOOP"], (0, _ANY)),
    **dict.fromkeys(["DISCARD", "BREAK", "CONTINUE"], (0, 0)),
    **dict.fromkeys(["LITERALINT", "LITERALFLOAT"], (2, 2)),
    **dict.fromkeys(["LITERALINT4", "LITERALFLOAT4", "VAR"], (5, 5)),
    **dict.fromkeys(["PHI", "SWIZZLE", "FREXP"], (3, 3)),
    "RETURN": (1, 1),
    "STEP": (3, 4),
    "FUNC": (3, _ANY),
    "NAME": (4, _ANY),
}

FUNCTION_STAGES: Final = {0: None, 1: Stage.VERT, 2: Stage.FRAG}
SWIZZLE_END: Final = 0xFF


class TypeKind(IntEnum):
    BOOL = 1
    INT = 2
    UINT = 3
    HALF = 4
    FLOAT = 5
    VECTOR = 6
    MATRIX = 7
    ARRAY = 8
    STRUCT = 9
    TEXTURE = 10


SCALARS: Final = {TypeKind.BOOL: BOOL, TypeKind.INT: I32, TypeKind.UINT: U32, TypeKind.HALF: F32, TypeKind.FLOAT: F32}
DIMS: Final = {0: Dim.D1, 1: Dim.D2, 2: Dim.D3, 3: Dim.CUBE, 4: Dim.RECT, 5: Dim.BUFFER, 7: Dim.MULTISAMPLE}
ARRAYED: Final = 1
SHADOW: Final = 2


class VarClass(IntEnum):
    LOCAL = 0
    PARAMETER = 1
    INPUT = 2
    OUTPUT = 3
    BUILTIN_INPUT = 4
    BUILTIN_OUTPUT = 5
    UNIFORM = 6
    TEXTURE = 7
    STORAGE = 8


SPACES: Final = {
    VarClass.INPUT: Space.INPUT,
    VarClass.OUTPUT: Space.OUTPUT,
    VarClass.BUILTIN_INPUT: Space.INPUT,
    VarClass.BUILTIN_OUTPUT: Space.OUTPUT,
    VarClass.UNIFORM: Space.UNIFORM,
    VarClass.TEXTURE: Space.LOOSE,
    VarClass.STORAGE: Space.STORAGE,
}
USES: Final = {VarClass.UNIFORM: Use.UNIFORM, VarClass.TEXTURE: Use.SAMPLED, VarClass.STORAGE: Use.READ_BUFFER}
BUILT_INS: Final = {
    (Stage.VERT, VarClass.BUILTIN_OUTPUT, 0): "Position",
    (Stage.FRAG, VarClass.BUILTIN_INPUT, 0): "FragCoord",
    (Stage.VERT, VarClass.BUILTIN_OUTPUT, 1): "PointSize",
    (Stage.VERT, VarClass.BUILTIN_INPUT, 2): "VertexIndex",
    (Stage.VERT, VarClass.BUILTIN_INPUT, 3): "InstanceIndex",
    (Stage.FRAG, VarClass.BUILTIN_INPUT, 4): "FrontFacing",
    (Stage.FRAG, VarClass.BUILTIN_OUTPUT, 5): "FragDepth",
    (Stage.FRAG, VarClass.BUILTIN_INPUT, 6): "PointCoord",
}
INTERPOLATION: Final = FLAT | NOPERSPECTIVE | CENTROID | SAMPLE  # a VAR's flags have the IR's own bits

# What a NAME names.
NAMES_TYPE: Final = 0
NAMES_VALUE: Final = 1

# The operations of FUNC, but for `fetch` and `size`, whose operands depend on the texture.
FUNCS: Final = {
    "dfdx": ops.DDX,
    "dfdy": ops.DDY,
    "bitcast": ops.BITCAST,
    "select": ops.SELECT,
    "determinant": ops.DETERMINANT,
    "inverse": ops.INVERSE,
}
SAMPLE_OPTIONS: Final = {
    "sample": 0,
    "sample_lod": ops.WITH_LOD,
    "sample_bias": ops.WITH_BIAS,
    "sample_grad": ops.WITH_GRADIENTS,
    "sample_compare": ops.WITH_REFERENCE,
}
