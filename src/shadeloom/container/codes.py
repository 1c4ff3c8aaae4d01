"""The numbers that a container uses for sections, stages and types. One that is not listed is shown as a number."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Final

SECTION_TYPES: Final = ("GPU_CODE", "ASM_DUMP", "PERF_STATS", "REFLECTION", "DEBUG_INFO")
GPU_CODE, ASM_DUMP, PERF_STATS, REFLECTION, DEBUG_INFO = range(5)

# Not in pipeline order. A set of stages has the bit `1 << number` of each.
STAGES: Final = ("vertex", "fragment", "geometry", "tess_control", "tess_evaluation", "compute")
SHORT_STAGES: Final = ("vert", "frag", "geom", "tesc", "tese", "comp")

UNIFORM_KINDS: Final = ("PLAIN", "SAMPLER", "IMAGE", "TEXTURE")
INVALID: Final = -1

_SCALARS: Final = "INT INT8 INT16 INT64 UINT UINT8 UINT16 UINT64 FLOAT FLOAT16 DOUBLE"
_MATRICES: Final = "2 3 4 2X3 2X4 3X2 3X4 4X2 4X3"
_SEPARATE_SAMPLER: Final = 139
_OPAQUE_TYPES: Final = """
    shape                 SAMPLER INT_SAMPLER UINT_SAMPLER IMAGE INT_IMAGE UINT_IMAGE TEXTURE INT_TEXTURE UINT_TEXTURE
    1D                    66      82          92           102   113       124        140     158         169
    2D                    67      83          93           103   114       125        141     159         170
    3D                    68      84          94           104   115       126        142     160         171
    CUBE                  69      85          95           106   117       128        143     161         172
    2D_RECT               80      91          101          105   116       127        154     167         178
    BUFFER                79      90          100          107   118       129        153     166         177
    1D_ARRAY              72      86          96           108   119       130        146     162         173
    2D_ARRAY              73      87          97           109   120       131        147     163         174
    CUBE_MAP_ARRAY        135     136         137          110   121       132        156     168         179
    2D_MULTISAMPLE        76      88          98           111   122       133        150     164         175
    2D_MULTISAMPLE_ARRAY  77      89          99           112   123       134        151     165         176
    1D_SHADOW             70      -           -            -     -         -          144     -           -
    2D_SHADOW             71      -           -            -     -         -          145     -           -
    CUBE_SHADOW           78      -           -            -     -         -          152     -           -
    2D_RECT_SHADOW        81      -           -            -     -         -          155     -           -
    1D_ARRAY_SHADOW       74      -           -            -     -         -          148     -           -
    2D_ARRAY_SHADOW       75      -           -            -     -         -          149     -           -
    CUBE_MAP_ARRAY_SHADOW 138     -           -            -     -         -          157     -           -
"""


@cache
def type_names() -> dict[int, str]:
    """Each type code's name, such as FLOAT_VEC3."""
    numeric = ["BOOL", "BVEC2", "BVEC3", "BVEC4"]
    numeric += [scalar + size for scalar in _SCALARS.split() for size in ("", "_VEC2", "_VEC3", "_VEC4")]
    numeric += [kind + shape for kind in ("MAT", "DMAT") for shape in _MATRICES.split()]
    names = {**dict(enumerate(numeric)), _SEPARATE_SAMPLER: "SAMPLER", INVALID: "INVALID"}
    (_, *kinds), *rows = (line.split() for line in _OPAQUE_TYPES.strip().splitlines())
    for shape, *codes in rows:
        names.update({int(code): f"{kind}_{shape}" for kind, code in zip(kinds, codes, strict=True) if code != "-"})
    return names


@cache
def type_codes() -> dict[str, int]:
    return {name: code for code, name in type_names().items()}


def name_of(number: int, names: Sequence[str]) -> str | int:
    return names[number] if 0 <= number < len(names) else number


def stage_names(bits: int) -> list[str | int]:
    """The stages of a set. A bit that is no stage's is given by its value."""
    return [STAGES[bit] if bit < len(STAGES) else 1 << bit for bit in range(bits.bit_length()) if bits >> bit & 1]


def stage_bits(short_names: Iterable[str]) -> int:
    return sum({1 << SHORT_STAGES.index(name) for name in short_names if name in SHORT_STAGES})
