"""The HLSL of linked programs: DXC takes each stage, and neighbours declare the same signatures."""

import re
from pathlib import Path

import pytest

import shadeloom
from tests.support import casefile
from tools.conformance import hlsl

STAGES = ("vert", "tesc", "tese", "geom", "frag")
COVER = {"COVER": "vec4(gl_VertexID)"}

TESSELLATED = {
    "vert": "out vec3 normal; out int unread; void main() { normal = vec3(1); unread = 1; gl_Position = vec4(1); }",
    "tesc": """layout(vertices = 5) out;
        in vec3 normal[]; out vec2 ignored[]; out vec3 bent[]; patch out float spare; patch out float height;
        void main() {
            bent[gl_InvocationID] = normal[0];
            ignored[gl_InvocationID] = vec2(1);
            spare = height = gl_TessLevelOuter[3] = 2.0;
        }""",
    "tese": """layout(triangles, fractional_odd_spacing, cw) in;
        in vec3 bent[]; patch in float height; out float shade;
        void main() { gl_Position = vec4(bent[1], height); shade = gl_TessCoord.z; }""",
    "frag": "in float shade; out vec4 color; void main() { color = vec4(shade); }",
}


def signature(code, struct):
    members = re.search(rf"struct {struct} {{(.*?)}};", code, re.DOTALL)[1]
    return re.findall(r"(\w+) \w+(\[\d\])? : (\w+);", members)


@pytest.fixture(scope="module")
def tessellated():
    program = shadeloom.link(*[{stage: f"#version 450\n{text}"} for stage, text in TESSELLATED.items()])
    return program.compile("hlsl")


@casefile.parametrize(Path(__file__).parent.parent / "link" / "drawn.test")
def test_dxc_takes_each_stage(case, dxc):
    sources = [{section.name: case.text + section.text} for section in case.sections if section.name in STAGES]
    for output in shadeloom.link(*sources, defines=COVER).compile("hlsl").values():
        assert hlsl.complaint(output.code) is None, output.code


def test_the_tessellation_stages_tell_each_other_their_layouts(tessellated, dxc):
    hull, domain = tessellated["tesc"], tessellated["tese"]
    assert '[domain("tri")]\n[partitioning("fractional_odd")]\n[outputtopology("triangle_cw")]' in hull.code
    assert "OutputPatch<DomainInput, 5>" in domain.code
    assert "tessellator" not in [warning.code for warning in hull.warnings]
    assert "PATCH_VERTICES" not in domain.code
    assert [hlsl.complaint(output.code) for output in tessellated.values()] == [None] * len(TESSELLATED)


@pytest.mark.parametrize(
    ("producer", "output", "consumer", "input"),
    [
        ("vert", "VertexOutput", "tesc", "HullInput"),
        ("tesc", "HullOutput", "tese", "DomainInput"),
        ("tesc", "PatchConstants", "tese", "PatchConstants"),
        ("tese", "DomainOutput", "frag", "FragmentInput"),
    ],
)
def test_neighbours_declare_the_same_signature(tessellated, producer, output, consumer, input):
    assert signature(tessellated[producer].code, output) == signature(tessellated[consumer].code, input) != []
