"""Shows how time and memory grow with the input, and that many compiles leave memory level.

Each shape of input is generated at two sizes, one ten times the other. Each is read, and what was read goes through
every job. A cell of the table is the larger input's cost over the smaller one's, so 10 is linear and 100 is quadratic.
"""

import argparse
import gc
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import partial

import shadeloom

_FACTOR = 10
_MOST_GROWTH = 12
_TARGETS = ("spirv", "spvasm", "glsl", "hlsl", "msl", "wgsl", "sdlbc")
_VERTEX = "#version 450\nlayout(location = 0) out vec4 v;\nvoid main() { gl_Position = v = vec4(gl_VertexIndex); }"

Work = Callable[[], object]


@dataclass(frozen=True)
class Shape:
    """In the template, a line that starts with `*` is repeated, with `@` as its number and `$` as the next number.

    Elsewhere `$` is the count of repeats. `|` breaks a line. With `through`, the source is compiled to that first.
    """

    template: str
    count: int = 100
    through: str | None = None

    def source(self, count: int) -> str | bytes:
        lines: list[str] = []
        for line in self.template.splitlines():
            if line.startswith("*"):
                lines += [line[1:].replace("@", str(index)).replace("$", str(index + 1)) for index in range(count)]
            else:
                lines.append(line.replace("$", str(count)))
        text = "\n".join(lines).replace("|", "\n")
        return shadeloom.compile(text, self.through).code if self.through else text


def _glsl(declarations: str, body: str, count: int = 100) -> Shape:
    head = "#version 450|#pragma shader_stage(fragment)|in vec4 v; out vec4 o;"
    main = f"void main() {{\nfloat x = v.x; int k = int(v.y);\n{body}\no = vec4(x);\n}}"
    return Shape(f"{head}\n{declarations}\n{main}", count)


def _d3d9(body: str, subroutines: str = "") -> Shape:
    return Shape(f"ps_3_sw\ndcl_texcoord v0\nmov r0, v0\n{body}\nmov oC0, r0\n{subroutines}")


def _sdl(declarations: str, body: str) -> Shape:
    main = f"function @fragment float4 paint(In p @inputs) {{\nvar float x = p.v.x;\n{body}\nreturn float4(x);\n}}"
    return Shape(f"struct In {{ float4 v; }};\n{declarations}\n{main}")


SHAPES = {
    "glsl statements": _glsl("", "*x = x * v.y + @.5;", 200),
    "glsl operands": _glsl("", "x = x\n* + v.y * @.5\n;", 200),
    "glsl locals": _glsl("", "*float a@ = sin(x + @.5);\n*if (x > @.0) x += a@;"),
    "glsl namesakes": _glsl("", "*{ float a = sin(x); x += a * a; }"),
    "glsl globals": _glsl("*float g@;\n*void set@() { g@ = v.x; }", "*set@(); x += g@;"),
    "glsl functions": _glsl("*float f@(float a) { return a * a + @.5; }", "*x = f@(x);"),
    "glsl call chain": _glsl(
        "float f0(float a) { return a; }\n*float f$(float a) { return sin(f@(a)); }", "x = f$(x);"
    ),
    "glsl calls": _glsl("void f(inout float a) { if (a > v.z) return; a *= a; }", "*f(x);"),
    "glsl overloads": _glsl("*struct S@ { float a; }; float f(S@ s) { return s.a; }", "*x += f(S@(x));"),
    "glsl macros": _glsl("*#define M@(a) (a + @.5)", "*#ifdef M@|x = M@(x);|#endif", 200),
    "glsl members": _glsl("struct S {\n*float m@;\n};", "S s;\n*s.m@ = x + @.5;\n*x *= s.m@;"),
    "glsl block members": _glsl("layout(binding = 0) uniform U {\n*vec3 m@;\n} u;", "*x += u.m@.x;"),
    "glsl uniforms": _glsl("*uniform float u@;", "*x += u@;"),
    "glsl buffers": _glsl("*layout(binding = @) buffer B@ { float a; } b@;", "*x += b@.a;", 90),
    "glsl textures": _glsl("*uniform sampler2D t@;", "*x += texture(t@, v.xy).x;", 45),
    "glsl cases": _glsl("", "switch (k) {\n*case @: x += @.5; break;\n}"),
    "glsl fallthrough": _glsl("", "switch (k) {\n*case @: x += @.5;\n}"),
    "glsl else if": _glsl("", "*if (k == @) x += @.5; else\nx = 0.0;", 90),
    "glsl blocks": _glsl("", "*if (x > @.5) x -= v.y; else x *= v.z;"),
    "glsl returns": _glsl("float f(float a) {\n*if (a < @.5) return a * @.0;\nreturn a; }", "x = f(x) + f(v.z);"),
    "glsl loops": _glsl("", "*for (int i = 0; i < k; i++) { if (x > @.5) continue; x += v.y; }", 50),
    "glsl constants": _glsl("*const float c@ = @.5 * 2.0;", "*x = x * c@;", 200),
    "glsl table": _glsl("const float t[] = float[](\n*0.@1,\n0.0);", "x = t[k];", 1000),
    "glsl elements": _glsl("", "float a[$];\n*a[@] = x + @.5;\nx = a[k];"),
    "glsl spec constants": _glsl("*layout(constant_id = @) const int c@ = @;", "*x += float(k * c@);"),
    "d3d9 statements": _d3d9("*mad r0, r0, v0, c1"),
    "d3d9 blocks": _d3d9("*if_gt r0.x, c1.x|add r0, r0, v0|endif"),
    "d3d9 constants": _d3d9("*add r0, r0, c@"),
    "d3d9 functions": _d3d9("*call l@", "ret\n*label l@|mul r0, r0, v0|ret"),
    "sdl statements": _sdl("", "*x = x * p.v.y + @.5;"),
    "sdl functions": _sdl("*function float f@(float a) { return a * a + @.5; }", "*x = f@(x);"),
    "sdl members": _sdl("struct S {\n*float m@;\n};", "var S s;\n*s.m@ = x; x *= s.m@;"),
    "sdl blocks": _sdl("", "*var float a@ = x; if x > @.5 { x -= a@; }"),
}
_READ_AGAIN = {
    "spirv": ("statements", "functions", "members", "cases", "blocks", "locals", "table", "loops"),
    "spvasm": ("statements", "functions"),
    "sdlbc": ("statements", "functions", "blocks"),
}
SHAPES |= {
    f"{language} {name}": replace(SHAPES[f"glsl {name}"], through=language)
    for language, names in _READ_AGAIN.items()
    for name in names
}


def jobs(source: str | bytes) -> dict[str, Work]:
    shader = shadeloom.load(source)
    return {
        "read": partial(shadeloom.load, source),
        **{target: partial(shader.compile, target) for target in _TARGETS},
        "-O": partial(shader.compile, optimize=True),
        "link": partial(shadeloom.link, vert=_VERTEX, frag=shader),
        "reflect": lambda: shader.compile().reflection,
    }


def seconds(work: Work, runs: int) -> float:
    started = time.process_time()
    for _ in range(runs):
        work()
    return (time.process_time() - started) / runs


def time_growth(small: Work, large: Work, repeats: int) -> float:
    """Both sizes are timed for about as long, since a short run escapes more of what disturbs a busy machine."""
    pairs = [(seconds(small, _FACTOR), seconds(large, 1)) for _ in range(repeats)]
    return min(pair[1] for pair in pairs) / min(pair[0] for pair in pairs)


def peak_bytes(work: Work) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def growth(small: Work, large: Work, arguments: argparse.Namespace) -> float | None:
    """None if the job refuses this input."""
    try:
        small()  # Imports and first-use tables are not what is measured.
        return (
            peak_bytes(large) / peak_bytes(small) if arguments.memory else time_growth(small, large, arguments.repeats)
        )
    except shadeloom.Error:
        return None


def print_table(arguments: argparse.Namespace) -> None:
    columns = arguments.job or list(jobs(SHAPES["glsl statements"].source(1)))
    print(f"{'':20}" + "".join(f"{column:>8}" for column in columns))
    ratios: list[float] = []
    for name, shape in SHAPES.items():
        if not any(fnmatch(name, pattern) for pattern in arguments.shapes):
            continue
        count = max(1, round(shape.count * arguments.scale))
        small, large = jobs(shape.source(count)), jobs(shape.source(count * _FACTOR))
        gc.collect()
        gc.freeze()  # Or a job would pay for scanning the shaders that are kept here.
        row = [growth(small[column], large[column], arguments) for column in columns]
        print(f"{name:20}" + "".join(f"{'-':>8}" if ratio is None else f"{ratio:8.1f}" for ratio in row), flush=True)
        gc.unfreeze()
        ratios += [ratio for ratio in row if ratio is not None]
    print(f"\n{sum(ratio <= _MOST_GROWTH for ratio in ratios)} of {len(ratios)} are at most {_MOST_GROWTH}.")


def print_levels(compiles: int) -> None:
    """No two sources have the same names or numbers, so a cache that keeps any of them shows."""
    shape = _glsl("struct S$ { float a$[4]; }; uniform S$ u$[2];", "x += u$[k].a$[k] * $.5;")
    for index in range(1, compiles + 1):
        shadeloom.compile(shape.source(index), _TARGETS[index % len(_TARGETS)], optimize=index % 2 == 0)
        if index % max(1, compiles // 10) == 0:
            gc.collect()
            print(f"After {index} compiles: {sys.getallocatedblocks()} blocks of memory")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark.scaling", description=__doc__)
    parser.add_argument("shapes", nargs="*", default=["*"], help="patterns such as 'glsl *'")
    parser.add_argument("--job", action="append", help="a column of the table; by default, all")
    parser.add_argument("--memory", action="store_true", help="compare peak memory instead of CPU time")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply both sizes by this")
    parser.add_argument("--repeats", type=int, default=3, help="timings of each cell")
    parser.add_argument("--level", type=int, metavar="N", help="instead, show the memory in use during N compiles")
    arguments = parser.parse_args(argv)
    if arguments.level:
        print_levels(arguments.level)
    else:
        print_table(arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main())
