"""Sources that can be made at any size, each by repeating one kind of thing, and the jobs to put them through.

In a template, a line that starts with `*` is repeated, with `@` as its number and `$` as the next number. Elsewhere `$`
is the count of repeats. `|` breaks a line.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import shadeloom
from tools.benchmark.costs import Work

TARGETS = ("spirv", "spvasm", "glsl", "essl", "hlsl", "msl", "wgsl", "sdlbc", "ir")
JOBS = ("read", *TARGETS, "-O", "link", "webgpu", "reflect")


def expand(template: str, count: int) -> str:
    lines: list[str] = []
    for line in template.splitlines():
        if line.startswith("*"):
            lines += [line[1:].replace("@", str(index)).replace("$", str(index + 1)) for index in range(count)]
        else:
            lines.append(line.replace("$", str(count)))
    return "\n".join(lines).replace("|", "\n")


def _vertex(declarations: str = "", body: str = "") -> str:
    main = f"void main() {{\ngl_Position = v = vec4(gl_VertexID);\n{body}\n}}"
    return f"#version 450|out vec4 v;\n{declarations}\n{main}"


@dataclass(frozen=True)
class Shape:
    """A shader, and what goes with it."""

    template: str
    count: int = 100  # of repeats in the smaller input; ten times as many must be within every limit
    through: str | None = None  # the target that it is compiled to first, so that another reader reads it
    is_optimized: bool = False  # on that way, which gives SPIR-V its phis
    vertex: str = _vertex()  # the stage that it is linked with
    library: str = ""  # a second file of its stage
    include: str = ""  # the text of `@.glsl`, a file for each repeat

    def source(self, count: int) -> str | bytes:
        text = expand(self.template, count)
        return shadeloom.compile(text, self.through, optimize=self.is_optimized).code if self.through else text

    def jobs(self, count: int, folder: Path) -> dict[str, Work]:
        """Each but "read" starts from what was read. Included files are written to `folder`."""
        for index in range(count if self.include else 0):
            (folder / f"{index}.glsl").write_text(self.include.replace("@", str(index)).replace("|", "\n"))
        read = partial(shadeloom.load, self.source(count), include_dirs=[folder])
        files = [expand(each, count) for each in (self.template, self.library)]
        shader = None if self.library else read()
        link = partial(shadeloom.link, vert=expand(self.vertex, count), frag=shader or files)
        linking: dict[str, Work] = {"link": lambda: link().compile(), "webgpu": lambda: link().webgpu()}
        if shader is None:
            return linking
        return {
            "read": read,
            **{target: partial(shader.compile, target) for target in TARGETS},
            "-O": partial(shader.compile, optimize=True),
            **linking,
            "reflect": lambda: shader.compile().reflection.to_json(),
        }


def glsl(declarations: str, body: str, count: int = 100) -> Shape:
    head = "#version 450|#pragma shader_stage(fragment)|in vec4 v; out vec4 o;"
    main = f"void main() {{\nfloat x = v.x; int k = int(v.y);\n{body}\no = vec4(x);\n}}"
    return Shape(f"{head}\n{declarations}\n{main}", count)


def _compute(declarations: str, body: str) -> Shape:
    head = "#version 450|#pragma shader_stage(compute)|layout(local_size_x = 8) in; buffer O { float o; };"
    return Shape(f"{head}\n{declarations}\nvoid main() {{\n{body}\n}}")


def _linked(fragment: Shape, declarations: str, body: str) -> Shape:
    return replace(fragment, vertex=_vertex(declarations, body))


def _d3d9(body: str, before: str = "", after: str = "") -> Shape:
    return Shape(f"ps_3_sw\n{before}\ndcl_texcoord v0\nmov r0, v0\n{body}\nmov oC0, r0\n{after}")


def _sdl(declarations: str, body: str) -> Shape:
    main = f"function @fragment float4 paint(In p @inputs) {{\nvar float x = p.v.x;\n{body}\nreturn float4(x);\n}}"
    return Shape(f"struct In {{ float4 v; }};\n{declarations}\n{main}")


_CHAIN = "float f0(float a) { return a; }\n*float f$(float a) { return sin(f@(a)); }"

_CODE = {
    "statements": glsl("", "*x = x * v.y + @.5;", 200),
    "operands": glsl("", "x = x\n* + v.y * @.5\n;", 200),
    "conditions": glsl("", "if (x > 0.0\n* && sin(x) < @.5\n) x = 1.0;"),
    "commas": glsl("", "x = (x\n*, x += @.5\n);"),
    "choices": glsl("", "*x = k == @ ? sin(x) : x + v.z;"),
    "locals": glsl("", "*float a@ = sin(x + @.5);\n*if (x > @.0) x += a@;"),
    "assigned locals": glsl("", "*float a@ = x;\n*if (x > @.5) { a@ = v.z; x += 1.0; }\n*x += a@;"),
    "namesakes": glsl("", "*{ float a = sin(x); x += a * a; }"),
    "numbered names": glsl("", "*float a_@ = sin(x); { float a = cos(x); x += a * a + a_@ * a_@; }"),
    "swizzles": glsl("", "vec4 c = v;\n*c.zx = c.xy * @.5; c[k] = c.w;\nx = c.x;"),
    "matrices": glsl("", "mat4 m = mat4(x);\n*m = inverse(m) * @.5; x = mod(x, m[k].y);"),
    "integers": glsl("", "*k = (k / int(v.z) + @) % 7 << (k & 3);\nx = float(k);"),
    "blocks": glsl("", "*if (x > @.5) x -= v.y; else x *= v.z;"),
    "else if": glsl("", "*if (k == @) x += @.5; else\nx = 0.0;", 90),
    "cases": glsl("", "switch (k) {\n*case @: x += @.5; break;\n}"),
    "labels": glsl("", "switch (k) {\n*case @:\nx = 1.0; }"),
    "fallthrough": glsl("", "switch (k) {\n*case @: x += @.5;\n}"),
    "case variables": glsl("", "*float a@ = x;\nswitch (k) {\n*case @: a@ = v.z; break;\n}\n*x += a@;"),
    "switches": glsl("", "for (int i = 0; i < k; i++) {\n*switch (i) { case @: continue; default: x += v.z; }\n}"),
    "returns": glsl("float f(float a) {\n*if (a < @.5) return a * @.0;\nreturn a; }", "x = f(x) + f(v.z);"),
    "discards": glsl("", "*if (x == @.5) discard; x += dFdx(x);"),
    "breaks": glsl("", "while (x < v.z) {\n*float a@ = x; if (x == @.5) break; x += a@; if (k == @) continue;\n}"),
    "loops": glsl("", "*for (int i = 0; i < k; i++) { if (x > @.5) continue; x += v.y; }", 50),
    "counted loops": glsl("", "*for (int i = 0; i < 3; i++) x = x * v[i] + @.5;", 50),
    "do loops": glsl("", "*do { x += v.y; } while (x < @.5);", 50),
    "else if variables": glsl("", "*float a@ = x;\n*if (k == @) a@ = v.z; else\nx = 0.0;\n*x += a@;", 90),
    "barriers": _compute("", "*int a@ = @;\n*if (a@ > 2) { a@++; barrier(); o += 1.0; }"),
    "elements": glsl("", "float a[$];\n*a[@] = x + @.5;\nx = a[k];"),
    "constructor": glsl("", "float a[] = float[](\n*x + @.5,\nx);\nx = a[k];"),
}
_FUNCTIONS = {
    "functions": glsl("*float f@(float a) { return a * a + @.5; }", "*x = f@(x);"),
    "prototypes": glsl("*float f@(float a);\n*float f@(float a) { return a + @.5; }", "x = f0(x);"),
    "call chain": glsl(_CHAIN, "x = f$(x);"),
    "call ladder": glsl(_CHAIN, "*x += f$(x);"),
    "chain of globals": glsl(
        "*uniform float u@;\nfloat f0() { return v.z; }\n*float f$() { return f@() + u@; }", "x = f$();"
    ),
    "chain of samplers": glsl(
        "uniform sampler2D t; float f0(sampler2D s) { return texture(s, v.xy).x; }\n"
        "*float f$(sampler2D s) { return f@(s) + 1.0; }",
        "x = f$(t);",
    ),
    "calls in loops": glsl(_CHAIN, "*while (x < @.5) x += f$(x);", 50),
    "calls": glsl("void f(inout float a) { if (a > v.z) return; a *= a; }", "*f(x);"),
    "outputs": glsl("*void f@(out float a, inout vec2 b) { a = b.x; b *= @.5; }", "vec2 p = v.xy;\n*f@(x, p);"),
    "parameters": glsl("float f(\n*float a@,\nfloat x) {\n*x += a@;\nreturn x; }", "x = f(\n*x + @.5,\nx);", 25),
    "overloads": glsl("*struct S@ { float a; }; float f(S@ s) { return s.a; }", "*x += f(S@(x));"),
    "converting overloads": glsl("*struct S@ { float a; }; float f(S@ s, float b) { return b; }", "*x += f(S@(x), k);"),
}
_DECLARATIONS = {
    "globals": glsl("*float g@;\n*void set@() { g@ = v.x; }", "*set@(); x += g@;"),
    "initial values": glsl("*float g@ = v.x + @.5;", "*x += g@;"),
    "constants": glsl("*const float c@ = @.5 * 2.0;", "*x = x * c@;", 200),
    "table": glsl("const float t[] = float[](\n*0.@1,\n0.0);", "x = t[k];", 1000),
    "table uses": glsl("const vec2 t[] = vec2[](\n*vec2(@.5),\nvec2(0));", "*x += t[k + @].x + t[@].y;"),
    "tables": glsl("*const float t@[] = float[](@.5, 1.0, 2.0);", "*x += t@[k];"),
    "array types": glsl("*float a@[$];", "*a@[k] = x; x += a@[0];"),
    "spec constants": glsl("*layout(constant_id = @) const int c@ = @;", "*x += float(k * c@);"),
    "spec chain": glsl("layout(constant_id = 0) const int c0 = 1;\n*const int c$ = c@ + 1;", "*x += float(k * c$);"),
    "members": glsl("struct S {\n*float m@;\n};", "S s;\n*s.m@ = x + @.5;\n*x *= s.m@;"),
    "structs": glsl("*struct S@ { float a; vec2 b; };", "*S@ s@ = S@(x, v.xy); if (s@ == S@(v.z, v.xy)) x += s@.a;"),
    "block members": glsl("layout(binding = 0) uniform U {\n*vec3 m@;\n} u;", "*x += u.m@.x;"),
    "odd members": glsl("uniform U {\n*float a@[2]; mat2 m@; bool b@;\n};", "*if (b@) x += a@[k] + m@[k].x;", 50),
    "block structs": glsl("*struct S@ { vec3 a; };\nbuffer B {\n*S@ s@;\n};", "*S@ c@ = s@; x += c@.a.x;"),
    "uniforms": glsl("*uniform float u@;", "*x += u@;"),
    "uniform blocks": glsl("*uniform U@ { vec4 u@; };", "*x += u@.x;", 90),
    "buffers": glsl("*layout(binding = @) buffer B@ { float a; } b@;", "*x += b@.a;", 90),
    "atomics": glsl("buffer B {\n*int n@;\n};", "*x += float(atomicAdd(n@, k));"),
    "textures": glsl("*uniform sampler2D t@;", "*x += texture(t@, v.xy).x;", 45),
    "bound textures": glsl("*layout(binding = @) uniform sampler2D t@;", "*x += texture(t@, v.xy).x;", 45),
    "passed textures": glsl(
        "*uniform sampler2D t@;\nfloat f(sampler2D s) { return texture(s, v.xy).x; }", "*x += f(t@);", 45
    ),
    "textures in structs": glsl(
        "struct M { sampler2D t; float a; };\n*uniform M m@;", "*x += texture(m@.t, v.xy).x * m@.a;", 45
    ),
    "texture members": glsl("struct S {\n*sampler2D t@;\n}; uniform S s;", "*x += texture(s.t@, v.xy).x;", 45),
    "texture arrays": glsl("*uniform sampler2D t@[2];", "*x += texture(t@[1], v.xy).x;", 45),
    "aliased textures": glsl("*layout(set = 0, binding = 0) uniform sampler2D t@;", "*x += texture(t@, v.xy).x;", 45),
    "lookups": glsl("uniform sampler2D t;", "*if (x > @.5) x += texture(t, v.xy * x).x;"),
    "images": glsl("*layout(rgba8) writeonly uniform image2D i@;", "*imageStore(i@, ivec2(k), v);", 90),
    "varyings": _linked(
        glsl("*in float i@;", "*x += i@;"), "*out float i@; out float unread@;", "*i@ = unread@ = v.x;"
    ),
    "placed varyings": _linked(glsl("*layout(location = $) in float i@;", "*x += i@;"), "*out float i@;", "*i@ = v.x;"),
    "varying members": _linked(
        glsl("in V {\n*float m@;\n} i;", "*x += i.m@;"), "out V {\n*float m@;\n} o;", "*o.m@ = v.x;"
    ),
    "shared uniforms": _linked(glsl("*uniform float u@;", "*x += u@;"), "*uniform float u@;", "*v += u@;"),
    "shared buffers": _linked(
        glsl("*buffer B@ { float b@; };", "*x += b@;", 90), "*buffer B@ { float b@; };", "*v += b@;"
    ),
    "library": replace(
        glsl("*uniform float u@; float f@(float a);", "*x = f@(x);"),
        library="#version 450\n*uniform float u@; float f@(float a) { return a * u@; }",
    ),
}
_TEXT = {
    "macros": glsl("*#define M@(a) (a + @.5)", "*#ifdef M@|x = M@(x);|#endif", 200),
    "macro chain": glsl("#define M0 v.z\n*#define M$ M@", "x = M$;", 25),
    "long macro": glsl("#define M(a) \\\n*a += @.5; \\\n;", "M(x)"),
    "long argument": glsl("#define M(a) a", "M(\n*x += @.5;\n)"),
    "elif": glsl("#if 0\n*#elif @ < 0|skipped\n#endif", ""),
    "comments": glsl("*// @ é|/* @ */", "*#line @"),
    "includes": replace(glsl('*#include "@.glsl"', "*x += c@;"), include="#pragma once|const float c@ = @.5;"),
    "warnings": glsl("*#extension GL_unknown_@ : warn", "*float a@; x += a@;"),
}
_D3D9 = {
    "statements": _d3d9("*mad r0, r0, v0, c1"),
    "blocks": _d3d9("*if_gt r0.x, c1.x|add r0, r0, v0|endif"),
    "loops": _d3d9("*rep i0|add r0, r0, v0|break_gt r0.x, c1.x|endrep"),
    "uniforms": _d3d9("*add r0, r0, c@"),
    "constants": _d3d9("*add r0, r0, c@", before="*def c@, @, 1, 2, 3"),
    "functions": _d3d9("*call l@", after="ret\n*label l@|mul r0, r0, v0|ret"),
}
_SDL = {
    "statements": _sdl("", "*x = x * p.v.y + @.5;"),
    "operands": _sdl("", "x = x\n* + p.v.y * @.5\n;"),
    "functions": _sdl("*function float f@(float a) { return a * a + @.5; }", "*x = f@(x);"),
    "call chain": _sdl(
        "function float f0(float a) { return a; }\n*function float f$(float a) { return f@(a); }", "x = f$(x);"
    ),
    "members": _sdl("struct S {\n*float m@;\n};", "var S s;\n*s.m@ = x; x *= s.m@;"),
    "structs": _sdl("*struct S@ { float a; };", "*var S@ s@; s@.a = x; x *= s@.a;"),
    "blocks": _sdl("", "*var float a@ = x; if x > @.5 { x -= a@; }"),
    "macros": _sdl("*#define M@(a) (a + @.5)", "*x = M@(x);"),
}

_GLSL = _CODE | _FUNCTIONS | _DECLARATIONS | _TEXT
_BASICS = ("statements", "functions", "call chain", "members", "blocks", "assigned locals", "loops", "returns")
_READ_AGAIN = {
    "spirv": (*_BASICS, "cases", "fallthrough", "else if", "breaks", "table", "structs", "textures", "block members"),
    "spvasm": (*_BASICS, "cases", "table", "namesakes"),
    "ir": (*_BASICS, "cases", "table", "namesakes", "structs"),
    "sdlbc": _BASICS,
}
_WITH_PHIS = ("blocks", "assigned locals", "cases", "else if", "conditions", "returns", "loops")

SHAPES = {
    **{f"glsl {name}": shape for name, shape in _GLSL.items()},
    **{f"{to} {name}": replace(_GLSL[name], through=to) for to, names in _READ_AGAIN.items() for name in names},
    **{f"spirv -O {name}": replace(_GLSL[name], through="spirv", is_optimized=True) for name in _WITH_PHIS},
    **{f"d3dasm {name}": shape for name, shape in _D3D9.items()},
    **{f"d3d9 {name}": replace(shape, through="d3d9") for name, shape in _D3D9.items()},
    **{f"sdl {name}": shape for name, shape in _SDL.items()},
}
