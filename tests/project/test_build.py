import json
import shutil
from pathlib import Path

import pytest

import shadeloom
from shadeloom.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_each_output_is_what_compile_gives(project):
    done = shadeloom.build()
    assert (done.variants, done.compiled, len(done.outputs)) == (6, 6, 12)
    assert project.manifest()["version"] == 1
    for entry in done.outputs:
        out = shadeloom.compile(
            Path(entry["source"]), entry["target"], defines=entry["variant"], include_dirs=["include"]
        )
        assert project.code(entry) == (out.code if entry["target"] == "spirv" else out.code.encode())
        assert project.reflection(entry) == out.reflection
        assert (entry["stage"], entry["entry"]) == ("frag", out.entry)


def test_equal_tokens_are_compiled_once_and_equal_outputs_are_stored_once(project):
    project.write("shaders/lit.frag", project.shader.replace("LIGHTS", "LIGHTS / 4").replace("FOG", "0"))
    project.write("shaders/twin.frag", project.shader.replace("LIGHTS", "LIGHTS / 4 + 0").replace("FOG", "0"))
    done = shadeloom.build(cache=False)
    assert (done.variants, done.compiled) == (12, 6)
    assert len([name for name in project.files() if name.endswith(".spv")]) == 2
    assert not project.cache.exists()


def test_false_leaves_a_macro_undefined_and_exclusions_hold(project):
    project.write("shaders/lit.frag", project.shader.replace("#if FOG", "#ifdef FOG"))
    settings = project.config.replace("[0, 1]", "[false, true]") + "exclude = [{ FOG = true, LIGHTS = [2, 4] }]"
    project.write("shadeloom.toml", settings)
    texts = {tuple(e["variant"].values()): project.code(e) for e in shadeloom.build().outputs if e["target"] == "wgsl"}
    assert list(texts) == [(False, 1), (False, 2), (False, 4), (True, 1)]
    assert b"0.5" in texts[True, 1]
    assert b"0.5" not in texts[False, 1]


def test_variants_of_specialisation_constants(project):
    text = "#version 450\nlayout(local_size_x_id = 3) in;\nlayout(constant_id = 1) const int N = 1;\n"
    project.write("a.comp", text + "layout(binding = 0) buffer B { int n; };\nvoid main() { n = N; }")
    entries = shadeloom.build(
        {"shaders": [{"files": "a.comp", "targets": "wgsl", "constants": {"3": [8, 64], "N": 77}}]}
    )
    assert [entry["constants"] for entry in entries.outputs] == [{"3": 8, "N": 77}, {"3": 64, "N": 77}]
    for entry in entries.outputs:
        assert f"workgroup_size({entry['constants']['3']}".encode() in project.code(entry)
        assert b"77" in project.code(entry)


VARYING_RESOURCES = """#version 450
#if A
uniform sampler2D first[A];
uniform float loose;
#endif
#if B
layout(set = 1, binding = 0) uniform sampler2D placed;
layout(std140) uniform Extra { vec4 extra; };
#endif
uniform sampler2D last;
layout(set = 2, binding = 0) uniform sampler2D far;
layout(std140) uniform Always { vec4 always; };
layout(location = 0) out vec4 color;
vec4 sum() { return texture(last, vec2(0)) + texture(far, vec2(0)) + always; }
void main() {
    color = sum();
#if A
    color += texture(first[A - 1], vec2(loose));
#endif
#if B
    color += texture(placed, extra.xy);
#endif
}
"""


@pytest.mark.parametrize("kind", ["shaders", "programs"])
def test_bindings_stay_across_variants(project, kind):
    project.write("a.frag", VARYING_RESOURCES)
    project.write("a.vert", "#version 450\nuniform mat4 m;\nin vec4 p;\nvoid main() { gl_Position = m * p; }")
    files = ["a.frag"] if kind == "shaders" else ["a.vert", "a.frag"]
    targets = ["spirv", "vkglsl", "hlsl", "msl", "wgsl"]
    entry = {"files": files, "targets": targets, "variants": {"A": [0, 1, 3], "B": [0, 1]}}
    places = {}
    for output in shadeloom.build({kind: [entry]}).outputs:
        reflection = project.reflection(output)
        for group in ("blocks", "textures", "samplers"):
            for each in getattr(reflection, group).values():
                if not each.source_name.startswith("first"):  # WGSL has a resource for each element.
                    key = (output["target"], group, each.source_name)
                    places.setdefault(key, set()).add((each.set, each.binding))
    assert {key: found for key, found in places.items() if len(found) > 1} == {}
    assert places["spirv", "textures", "placed"] == {(1, 0)}


def test_a_program_of_several_files_for_a_stage(project):
    project.write(
        "a.vert", "#version 330\nout float b, a;\nfloat k();\nvoid main() { a = k(); b = 2.0; gl_Position = vec4(0); }"
    )
    project.write("a.frag", "#version 330\nin float a;\nout vec4 c;\nfloat k();\nvoid main() { c = vec4(a * k()); }")
    project.write("library.glsl", '#version 330\n#include "common.glsl"\nfloat k() { return TINT * float(N); }')
    entry = {"name": "pair", "files": ["a.*", "library.glsl"], "variants": {"N": [3, 5]}, "include_dirs": "include"}
    outputs = shadeloom.build({"programs": [entry], "targets": "wgsl"}).outputs
    assert [(each["source"], each["stage"]) for each in outputs] == [("pair", "vert"), ("pair", "frag")] * 2
    assert [b"1.25" in project.code(each) for each in outputs] == [False, False, True, True]


def test_one_failure_hides_no_other_and_a_shared_error_is_shown_once(project):
    shadeloom.build()
    before = project.files()
    project.write("shaders/bad.frag", project.shader.replace("TINT", "tint"))
    project.write("shaders/worse.frag", project.shader.replace("0.5", "half"))
    project.write("shaders/new.frag", project.shader.replace("0.5", "0.75"))
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.build()
    first, second = caught.value.diagnostics
    assert "in 6 variants, such as FOG=0 LIGHTS=1" in str(first)
    assert (second.file, second.line) == (str(Path("shaders/worse.frag")), 7)
    assert "in 3 variants, such as FOG=1 LIGHTS=1" in str(second)
    manifest = project.manifest()
    assert len(manifest["failures"]) == 9
    assert len(manifest["outputs"]) == 2 * 15
    assert before.keys() <= project.files().keys()


def test_a_target_that_cannot_express_a_shader_leaves_the_others(project, capfd):
    project.write("a.geom", "#version 450\nlayout(points) in;\nlayout(points, max_vertices = 1) out;\nvoid main() {}")
    project.write("shadeloom.toml", '[[shaders]]\nfiles = "a.geom"\ntargets = ["wgsl", "spirv"]')
    assert main(["build", "--format", "json"]) == 3
    assert len(json.loads(capfd.readouterr().err)["diagnostics"]) == 1
    assert [each["target"] for each in project.manifest()["outputs"]] == ["spirv"]
    assert [each["targets"] for each in project.manifest()["failures"]] == [["wgsl"]]


def test_old_outputs_go_and_other_files_stay(project):
    shadeloom.build()
    old = {name for name in project.files() if name.endswith(".spv")}
    project.write("build/notes.0123456789abcdef.txt", "mine")
    project.write("include/common.glsl", "#define TINT 7.0\n")
    named = {name for entry in shadeloom.build().outputs for name in (entry["file"], entry["reflection"])}
    assert project.files().keys() == named | {"manifest.json", "notes.0123456789abcdef.txt"}
    assert not named & old


def test_a_pattern_never_matches_outputs(project):
    project.write("a.frag.glsl", "#version 330\nvoid main() {}")
    settings = {"shaders": [{"files": "**/*.frag*.glsl", "targets": "glsl"}]}
    assert shadeloom.build(settings).outputs == shadeloom.build(settings).outputs


def test_other_languages(project):
    project.write("a.spv", shadeloom.compile("#version 450\nvoid main() {}", stage="vert").code)
    project.write("toy.glsl", '#include "common.glsl"\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(TINT * N); }')
    project.write("white.shader", "function @fragment float4 white(void) { return float4(N, N, N, N); }")
    files = ["a.spv", "toy.glsl", "white.shader"]
    settings = {
        "shaders": [{"files": files, "targets": "wgsl", "variants": {"N": [3.0, 5.0]}, "include_dirs": "include"}]
    }
    codes = [project.code(entry) for entry in shadeloom.build(settings).outputs]
    assert codes[0] == codes[1]
    assert [text in code for code, text in zip(codes[2:], [b"0.75", b"1.25", b"3.0", b"5.0"], strict=True)] == [
        True
    ] * 4


def test_the_c_header_finds_each_output(project, build_tools):
    name = 'shaders/l"i??/t \\é*.frag'
    Path("shaders/lit.frag").unlink()
    project.write(name, project.shader)
    project.write("shadeloom.toml", 'c_header = "my-shaders.h"\n' + project.config.replace("*.frag", "*/*.frag"))
    wanted = next(
        e for e in shadeloom.build().outputs if e["variant"] == {"FOG": 1, "LIGHTS": 2} and e["target"] == "wgsl"
    )
    project.write(
        "main.c",
        '#include <stdio.h>\n#include "build/my-shaders.h"\nint main(int n, char **words) {\n'
        'const my_shaders_output *found = my_shaders_find(words[n - 1], "FOG=1 LIGHTS=2", "wgsl", NULL);\n'
        "fputs((const char *)found->code, stdout);\nreturn strlen((const char *)found->code) != found->size;\n}\n",
    )
    build_tools.run(["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", "-o", "main"], Path.cwd())
    assert build_tools.run(["./main", name], Path.cwd()).encode() == project.code(wanted)


def test_progress_counts_every_variant(project):
    steps = []
    shadeloom.build(progress=lambda done, total: steps.append((done, total)))
    assert steps == [(done, 6) for done in range(1, 7)]


def test_the_example(project, capfd, spirv_val):
    shutil.copytree(EXAMPLES / "project", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("build"))
    assert main(["build"]) == 0
    assert "10 variants, 10 compiled" in capfd.readouterr().out
    for entry in project.manifest()["outputs"][:2]:
        assert spirv_val.validate(project.code(entry), "auto") is None
