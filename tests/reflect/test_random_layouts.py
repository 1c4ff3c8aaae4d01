"""Random nested structs: their offsets against glslang's, and their host types against those offsets."""

import os
import random
import subprocess

import numpy
import pytest

import shadeloom
from shadeloom import types
from shadeloom.reflect.c_structs import write_c
from shadeloom.reflect.rust_structs import write_rust
from tests.support.oracles import give_up
from tools.conformance.layouts import decorated_placements, first_difference, reflected_placements
from tools.oracles import Missing, find_program

RULES = ["std140", "std430", "scalar"]
SEEDS = range(int(os.environ.get("SHADELOOM_LAYOUT_SEEDS", "3")))
BLOCKS = 20
SCALARS = ["float", "float", "int", "uint", "bool", "double"]
SIZED_SCALARS = ["float", "double", "float16_t", "int16_t", "uint8_t", "int64_t"]


def random_members(rng, structs, scalars):
    for index in range(rng.randint(1, 4)):
        scalar = types.parse(rng.choice(scalars))
        type = types.vector(scalar, rng.randint(1, 4))
        if structs and rng.random() < 0.35:
            type = rng.choice(structs)
        elif isinstance(scalar, types.Float) and rng.random() < 0.4:
            type = types.Matrix(scalar, columns=rng.randint(2, 4), rows=rng.randint(2, 4))
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
            type = types.Array(type, rng.randint(1, 3))
        yield types.Field(f"m{index}", type)


def declaration(fields):
    members = [
        f"layout({field.matrix_layout}) " * bool(field.matrix_layout) + f"{field.type} {field.name};"
        for field in fields
    ]
    return f"{{ {' '.join(members)} }}"


def random_shader(rule, seed, scalars):
    """The source, and the type of each block in it."""
    rng = random.Random(f"{rule} {seed}")
    extensions = ["scalar_block_layout", *["shader_explicit_arithmetic_types"] * (scalars is SIZED_SCALARS)]
    lines, blocks = ["#version 460", *(f"#extension GL_EXT_{name} : require" for name in extensions)], []
    for number in range(BLOCKS):
        structs = []
        for depth in range(rng.randint(0, 3)):
            structs.append(types.Struct(random_members(rng, structs, scalars), f"S{number}_{depth}"))
            lines.append(f"struct {structs[-1]} {declaration(structs[-1].fields)};")
        majorness = [None, None, "row_major", "column_major"]
        fields = [each.replace(matrix_layout=rng.choice(majorness)) for each in random_members(rng, structs, scalars)]
        if rng.random() < 0.3:
            fields[-1] = fields[-1].replace(type=types.Array(fields[-1].type))
        blocks.append(types.Block(fields, f"B{number}", rule, row_major=rng.random() < 0.3))
        qualifiers = f"{rule}, binding = {number}" + ", row_major" * blocks[-1].row_major
        lines.append(f"layout({qualifiers}) buffer B{number} {declaration(fields)} b{number};")
    return "\n".join([*lines, "void main() {}"]), blocks


@pytest.fixture(scope="module", params=[(rule, seed) for rule in RULES for seed in SEEDS], ids=str)
def case(request, glslang):
    """Every third shader has numbers of all widths, and reaches us as glslang's SPIR-V."""
    rule, seed = request.param
    is_sized = seed % 3 == 2
    source, blocks = random_shader(rule, seed, SIZED_SCALARS if is_sized else SCALARS)
    code = glslang.compile(source, "comp", "vulkan1.2")
    return shadeloom.load(code if is_sized else source, stage="comp").reflection, code, blocks


def test_offsets_and_strides_are_glslangs(case):
    reflection, code, _ = case
    assert len(reflection.blocks) == BLOCKS
    assert first_difference(reflected_placements(reflection), decorated_placements(code)) is None


def test_the_public_types_agree(case):
    reflection, _, blocks = case
    for block in blocks:
        expected = [(member.offset, member.type) for member in reflection.blocks[block.name].members]
        assert [(field.offset, field.type) for field in types.layout(block).type.fields] == expected


def random_value(rng, type):
    if type.has_fields:
        return {field.name: random_value(rng, field.type) for field in type.fields}
    if type.is_scalar:
        return rng.random() < 0.5 if type.is_bool else rng.randint(1, 100)
    return [random_value(rng, type.element) for _ in range(type.length or 2)]


def read_through_dtype(stored, type):
    """The value in NumPy's view of it, which has padding and may be transposed."""
    if type.has_fields:
        return {field.name: read_through_dtype(stored[field.name], field.type) for field in type.fields}
    if stored.dtype.names == ("value",) and stored.ndim == 0:
        return read_through_dtype(stored["value"], type)
    if type.is_scalar:
        return stored.item()
    return [read_through_dtype(part, type.element) for part in (stored.T if type.row_major else stored)[: type.length]]


def test_packed_values_come_back_and_are_where_the_dtype_says(case):
    rng = random.Random(0)
    for block in case[0].blocks.values():
        values = random_value(rng, block.type)
        data = block.pack(values)
        dtype = block.dtype_for(2 if block.members[-1].type.is_unsized else 0)
        assert (block.dtype.itemsize, dtype.itemsize) == (block.size, len(data))
        assert [dtype.fields[member.name][1] for member in block.members] == [each.offset for each in block.members]
        assert block.unpack(data) == values
        assert read_through_dtype(numpy.frombuffer(data, dtype)[0], block.type) == values


def run_compiler(command, text, folder):
    try:
        program = find_program(command[0])
    except Missing as reason:
        give_up(str(reason))
    done = subprocess.run([program, *command[1:], "-"], input=text, text=True, capture_output=True, cwd=folder)
    assert done.returncode == 0, done.stderr


C = ["cc", "-xc", "-std=c11", "-Wall", "-Wextra", "-Wpadded", "-pedantic", "-Werror", "-fsyntax-only"]
CPP = ["c++", "-xc++", "-std=gnu++17", "-Wall", "-Werror", "-fsyntax-only"]
RUST = ["rustc", "--edition=2021", "--crate-type=lib", "--emit=metadata", "-Dwarnings"]


def test_the_c_structs_compile_with_glslangs_offsets(case, tmp_path):
    reflection, code, _ = case
    checks = [
        f'static_assert(offsetof({block}, {path}) == {placement.offset}, "");\n'
        for block, members in decorated_placements(code).items()
        for path, placement in members
        if "." not in path
    ]
    run_compiler(C, write_c(reflection.blocks.values()) + "".join(checks), tmp_path)


def test_the_rust_structs_compile(case, tmp_path):
    run_compiler(RUST, write_rust(case[0].blocks.values()), tmp_path)


AWKWARD = """#version 450
struct impl { float self, type, type_; };
struct Both { vec2 at; float Both; };
layout(std140, binding = 0) uniform NULL { float char, auto, _pad4; vec4 _; impl impl; Both a[2]; int linux; } one;
layout(std430, binding = 1) buffer u32 { Both b; float _X, INT8_MAX, fn, uint32_t; uint delete; } two;
layout(std430, binding = 2) buffer Alone { vec3 all[]; } three;
void main() {}
"""


@pytest.mark.parametrize(
    ("write", "command"), [(write_c, C), (write_c, CPP), (write_rust, RUST)], ids=["c", "c++", "rust"]
)
@pytest.mark.parametrize("strip", [False, True])
def test_awkward_names_compile(write, command, strip, tmp_path):
    code = shadeloom.compile(AWKWARD, stage="comp", strip=strip).code
    text = write(shadeloom.load(code).reflection.blocks.values())
    assert strip or "type_" in text
    run_compiler(command, text, tmp_path)


def test_members_in_the_padding_of_others(tmp_path):
    source = """#version 450
    #extension GL_EXT_scalar_block_layout : require
    struct E { double a; float b; };
    layout(scalar) buffer B { E many[3]; float after_many; E one; float after_one; };
    void main() {}
    """
    blocks = shadeloom.load(source, stage="comp").reflection.blocks.values()
    offsets = {"many_last.b": 40, "after_many": 44, "one": 48, "after_one": 60}
    checks = "".join(f'static_assert(offsetof(B, {name}) == {offset}, "");\n' for name, offset in offsets.items())
    run_compiler(C, write_c(blocks) + checks, tmp_path)
    run_compiler(RUST, write_rust(blocks), tmp_path)
