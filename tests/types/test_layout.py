"""The expected layouts are those that glslang 16.6 gives."""

import re

import pytest

from shadeloom.types.core import F16, F32, F64, SCALARS, U8, Array, Field, Matrix, Struct, array, matrix, vector
from shadeloom.types.layouts import Layouts, Rule

# The type; then for std140, std430 and scalar the size/alignment, with the outermost stride or the members' offsets;
# then how many locations it takes.
TABLE = """
float            | 4/4             | 4/4             | 4/4           | 1
bool             | 4/4             | 4/4             | 4/4           | 1
vec2             | 8/8             | 8/8             | 8/4           | 1
vec3             | 12/16           | 12/16           | 12/4          | 1
vec4             | 16/16           | 16/16           | 16/4          | 1
double           | 8/8             | 8/8             | 8/8           | 1
dvec2            | 16/16           | 16/16           | 16/8          | 1
dvec3            | 24/32           | 24/32           | 24/8          | 2
float16_t        | 2/2             | 2/2             | 2/2           | 1
f16vec3          | 6/8             | 6/8             | 6/2           | 1
u8vec4           | 4/4             | 4/4             | 4/1           | 1
mat2             | 32/16 (16)      | 16/8 (8)        | 16/4 (8)      | 2
mat3             | 48/16 (16)      | 48/16 (16)      | 36/4 (12)     | 3
mat4             | 64/16 (16)      | 64/16 (16)      | 64/4 (16)     | 4
mat2x3           | 32/16 (16)      | 32/16 (16)      | 24/4 (12)     | 2
mat2x3 row-major | 48/16 (16)      | 24/8 (8)        | 24/4 (8)      | 2
mat4x2           | 64/16 (16)      | 32/8 (8)        | 32/4 (8)      | 4
dmat3            | 96/32 (32)      | 96/32 (32)      | 72/8 (24)     | 6
float[4]         | 64/16 (16)      | 16/4 (4)        | 16/4 (4)      | 4
vec2[3]          | 48/16 (16)      | 24/8 (8)        | 24/4 (8)      | 3
vec3[2]          | 32/16 (16)      | 32/16 (16)      | 24/4 (12)     | 2
float[2][3]      | 96/16 (48)      | 24/4 (12)       | 24/4 (12)     | 6
mat2[2]          | 64/16 (32)      | 32/8 (16)       | 32/4 (16)     | 4
dvec3[2]         | 64/32 (32)      | 64/32 (32)      | 48/8 (24)     | 4
A                | 32/16 (0,16)    | 32/16 (0,16)    | 16/4 (0,4)    | 2
B                | 16/16 (0,12)    | 16/16 (0,12)    | 16/4 (0,12)   | 2
C                | 16/16 (0,8)     | 16/8 (0,8)      | 12/4 (0,8)    | 2
C[2]             | 32/16 (16)      | 32/8 (16)       | 24/4 (12)     | 4
D                | 48/16 (0,16,32) | 32/8 (0,8,24)   | 20/4 (0,4,16) | 4
E                | 16/16 (0,8)     | 16/8 (0,8)      | 12/8 (0,8)    | 2
F                | 96/16 (0,16,64) | 80/16 (0,16,64) | 56/4 (0,4,40) | 6
G[3]             | 48/16 (16)      | 12/4 (4)        | 12/4 (4)      | 3
H                | 16/16 (0,2,8)   | 16/8 (0,2,8)    | 10/2 (0,2,4)  | 3
"""
ROWS = [[cell.strip() for cell in line.split("|")] for line in TABLE.strip().splitlines()]


def struct(name, *types):
    return Struct(name, [Field(f"m{index}", type) for index, type in enumerate(types)])


C = struct("C", vector(F32, 2), F32)
TYPES = [
    *(type for scalar in SCALARS for type in scalar.vectors),
    *(matrix(scalar, columns, rows) for scalar in (F32, F64) for columns in (2, 3, 4) for rows in (2, 3, 4)),
    struct("A", F32, vector(F32, 3)),
    struct("B", vector(F32, 3), F32),
    C,
    struct("D", F32, C, F32),
    struct("E", F64, F32),
    struct("F", F32, matrix(F32, 3, 3), array(vector(F32, 2), 2)),
    struct("G", F32),
    struct("H", U8, F16, vector(F16, 3)),
]


def type_named(text):
    name, *lengths = re.findall(r"\w+", text.removesuffix(" row-major"))
    [type] = [type for type in TYPES if type.name == name]
    for length in reversed(lengths):
        type = array(type, int(length))
    return type


def describe(layout):
    text = f"{layout.size}/{layout.alignment}"
    if isinstance(layout.type, Struct):
        return f"{text} ({','.join(str(field.offset) for field in layout.type.fields)})"
    return f"{text} ({layout.type.stride})" if isinstance(layout.type, Array | Matrix) else text


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_worked_example(row):
    type = type_named(row[0])
    layouts = [Layouts().of(type, rule, "row-major" in row[0]) for rule in (Rule.STD140, Rule.STD430, Rule.SCALAR)]
    assert [*map(describe, layouts), str(type.locations)] == row[1:]
    assert all(layout.type.plain is type for layout in layouts)


def test_scalar_layout_does_not_pad_the_last_element():
    assert describe(Layouts().of(type_named("E[2]"), Rule.SCALAR)) == "28/8 (16)"


def test_a_struct_has_one_twin_for_each_rule():
    layouts = Layouts()
    assert layouts.of(C, Rule.STD140).type is layouts.of(C, Rule.STD140, row_major=True).type
    assert layouts.of(C, Rule.STD140).type is not layouts.of(C, Rule.STD430).type
