"""Runs Direct3D 9 assembly on lavapipe and llvmpipe. Expected values are model-labelled from what each opcode means.

A case is a shader. A pixel shader gets a triangle that covers the picture. So does a vertex shader that does not write
its position, and its TEXCOORD0 becomes the colour.

    [given]         `c0 = 1 2 3 4`, also for i#, b# and a vertex shader's v#; `matrix1 = ...` for any other uniform;
                    `TEXCOORD0 = 1 2 3 4` for a pixel shader's input, where x and y may stand for the clip position
    [table]         a constant table, as `tables.py` reads it
    [pixel]         the pixel shader to go with a vertex shader
    [options]       keywords for the compile, as a Python dict
    [expect WxH]    a line for each pixel, from the top row. What is not drawn is zero
    [observe NAME]  what is expected is this variable of the GLSL, in place of the colour

Texel (x, y, z) of a texture of 4 texels a side is (x, y, z, sampler's number). A 2D one has its level in place of z,
and a cube map has (face, 0, 0, number). A case runs with its constants as uniforms, and again with them as `def`s.
"""

import ast
import math
import re
from array import array
from itertools import product
from pathlib import Path

import pytest

import shadeloom
from shadeloom.d3d9.opcodes import OPCODES
from shadeloom.d3d9.tokens import decode
from shadeloom.diagnostics import Report, SourceMap
from tests.d3d9.tables import assemble
from tests.support import casefile
from tools.oracles.jobs import Buffer, Draw, GlProgram, Image, Slot

CASES = casefile.collect(Path(__file__).parent / "execution")
CORNERS = [(-1, -1, 0, 1), (3, -1, 0, 1), (-1, 3, 0, 1)]
SHOW_TEXCOORD = "ps_2_0\ndcl t0\nmov oC0, t0"
REGISTER = re.compile(r"([cib])(\d+)")


def given(case):
    case.allow_only("given", "table", "pixel", "options", "expect", "observe")
    return {name: values.split() for name, _, values in (line.partition(" = ") for line in case.lines_of("given"))}


def size_of(case):
    return tuple(map(int, (case.section("expect").argument or "1x1").split("x")))


def is_pixel(case):
    return case.text.startswith("ps")


def compiled(case, target, *, with_definitions=False):
    version, *lines = case.text.splitlines()
    if not is_pixel(case) and not re.search("oPos|dcl_position", case.text):
        position = ["dcl_position o11", "mov o11, v15"] if version == "vs_3_0" else ["mov oPos, v15"]
        lines[:0] = ["dcl_position v15", *position]
    for name, values in given(case).items() if with_definitions else []:
        if REGISTER.fullmatch(name) and not re.search(rf"def[ib]? {name},", case.text):
            lines.insert(0, f"def{name[0].strip('c')} {name}, {', '.join(values)}")
    options = ast.literal_eval(case.get("options").text) if case.get("options") else {}
    table = case.get("table")
    return shadeloom.compile(assemble("\n".join([version, *lines]), table and table.text), target, **options)


def vertex_partner(case, reflection):
    lines = ["#version 450", "#ifdef VULKAN", "#define gl_VertexID gl_VertexIndex", "#endif"]
    lines += [f"layout(location = {each.location}) out vec4 {each.name};" for each in reflection.inputs.values()]
    lines += ["void main() {", "float x = gl_VertexID == 1 ? 3.0 : -1.0, y = gl_VertexID == 2 ? 3.0 : -1.0;"]
    for each in reflection.inputs.values():
        lines.append(f"{each.name} = vec4({', '.join(given(case).get(each.semantic, ['0']))});")
    return "\n".join([*lines, "gl_Position = vec4(x, y, 0.0, 1.0);", "}"])


def block_bytes(case, block):
    """A block of registers gets the whole register file, whatever its members are."""
    data = bytearray(4096)
    prefix = (block.members[0].register or " ")[0]
    for name, values in given(case).items():
        register = REGISTER.fullmatch(name)
        offsets = [member.offset for member in block.members if member.name == name and not member.register]
        for offset in [16 * int(register[2])] if register and register[1] == prefix else offsets:
            numbers = array("i", map(int, values)) if prefix in "ib" else array("f", map(float, values))
            data[offset : offset + 4 * len(numbers)] = numbers.tobytes()
    return bytes(data)


def image(texture):
    number = int(texture.register[1:])

    def texels(side, depths):
        places = product(depths, range(side), range(side))
        return array("f", [each for z, y, x in places for each in (x, y, z, number)]).tobytes()

    if texture.dim.lower() == "cube":
        faces = array("f", [each for face in range(6) for each in (face, 0, 0, number)]).tobytes()
        return Image([faces], (1, 1, 1), shape="cube", layers=6)
    if texture.dim.lower() == "3d":
        return Image([texels(4, range(4))], (4, 4, 4), shape="3d")
    return Image([texels(4 >> level, [level]) for level in range(3)], (4, 4, 1))


def draw_spirv(lavapipe, case, *, with_definitions):
    output = compiled(case, "spirv", with_definitions=with_definitions)
    job = Draw(stages={}, size=size_of(case))
    if is_pixel(case):
        partner = shadeloom.compile(vertex_partner(case, output.reflection), stage="vert", env="vulkan1.0")
        job.stages = {"vert": partner.code, "frag": output.code}
    else:
        partner = shadeloom.compile(case.get("pixel").text if case.get("pixel") else SHOW_TEXCOORD)
        job.stages = {"vert": output.code, "frag": partner.code}
        for each in output.reflection.inputs.values():
            values = given(case).get(f"v{each.location}")
            job.attributes[each.location] = [tuple(map(float, values))] * 3 if values else CORNERS
    for block in output.reflection.blocks.values():
        job.resources[Slot(block.set, block.binding)] = Buffer(block_bytes(case, block), "uniform")
    for texture in output.reflection.textures.values():
        job.resources[Slot(texture.set, texture.binding)] = image(texture)
    return lavapipe.run(job).pixels


def check(case, pixels):
    expected = [float(word) for line in case.lines_of("expect") for word in line.split()]
    assert not any(map(math.isnan, pixels)), case.location
    assert pixels == pytest.approx(expected, rel=1e-4, abs=1e-4), case.location


def cases(is_wanted):
    return pytest.mark.parametrize("case", [case for case in CASES if is_wanted(case)], ids=lambda case: case.id)


@cases(lambda case: not case.get("observe"))
def test_with_uniforms(lavapipe, case):
    check(case, draw_spirv(lavapipe, case, with_definitions=False))


@cases(lambda case: not case.get("observe") and any(map(REGISTER.fullmatch, given(case))))
def test_with_definitions(lavapipe, case):
    check(case, draw_spirv(lavapipe, case, with_definitions=True))


@cases(lambda case: case.get("observe") or (is_pixel(case) and case.path.stem == "traps"))
def test_as_glsl(llvmpipe, case):
    output = compiled(case, "glsl:450")
    code = output.code
    if observed := case.get("observe"):
        result = "out_color0" if is_pixel(case) else "v_texcoord0"
        code = code.replace("void main()", "void shade()")
        code += f"void main() {{ shade(); {result} = vec4({observed.argument}); }}"
    if is_pixel(case):
        stages = {"vert": vertex_partner(case, output.reflection), "frag": code}
    else:
        corner = "vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1)"
        code = code.rstrip("}") + f"gl_Position = {corner}; }}"
        stages = {"vert": code, "frag": shadeloom.compile(SHOW_TEXCOORD, "glsl:450").code}
    job = GlProgram(stages=stages, size=size_of(case))
    job.buffers = {name: block_bytes(case, block) for name, block in output.reflection.blocks.items()}
    job.textures = {name: image(texture) for name, texture in output.reflection.textures.items()}
    check(case, llvmpipe.run(job)[1])


def test_every_opcode_has_a_case():
    programs = [decode(assemble(case.text), 0, Report(SourceMap())) for case in CASES]
    used = {inst.opcode for program in programs for inst in program.instructions}
    assert [opcode.name for opcode in OPCODES if opcode not in used] == []
