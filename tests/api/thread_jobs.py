"""Shaders that nest as deeply as the limits allow, and a child process that compiles them on small stacks.

Compiled code dies on a stack overflow, and a hash seed is fixed at start-up, so this runs as a script:
`thread_jobs.py THREADS JOB,JOB... SHADER...` prints a line for each job, with the distinct results of the threads.
"""

import hashlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import shadeloom

STACK_BYTES = 1024 * 1024
VERTEX = "#version 450\nlayout(location = 0) out vec4 v;\nvoid main() { gl_Position = v = vec4(gl_VertexIndex); }"


def fragment(body, declarations=""):
    return f"""#version 450
        #pragma shader_stage(fragment)
        layout(location = 0) in vec4 v;
        layout(location = 0) out vec4 o;
        {declarations}
        void main() {{ float x = v.x; int k = int(v.y); {body} o = vec4(x); }}"""


def repeated(template, count):
    return "".join(template.replace("@", str(index)).replace("$", str(index + 1)) for index in range(count))


def nested(opening, middle, closing, depth):
    return repeated(opening, depth) + middle + closing * depth


def sdl(body):
    head = "struct In { float4 v; }; function @fragment float4 paint(In p @inputs)"
    return f"{head} {{ var float x = p.v.x; {body} return float4(x); }}"


STRUCTS = "struct S0 { float a; };" + repeated("struct S$ { S@ a; };", 250)
SHADERS = {
    "plain": fragment(
        "for (int i = 0; i < k; i++) x += texture(t, v.xy * scale).x * f(x) + f(v.z);",
        "uniform sampler2D t; uniform vec2 scale; float f(float a) { return a > 1.0 ? mod(a, 3.0) : sin(a); }",
    ),
    "brackets": fragment(f"x = {nested('(v.y + ', 'x', ')', 253)};"),
    "arguments": fragment(f"x = {nested('sin(', 'x', ')', 253)};"),
    "indices": fragment(f"int a[2] = int[](k, 1); x = float({nested('a[', 'k', ']', 252)});"),
    "operators": fragment(f"x = {'- ' * 1020}x; x = x{' + v.y' * 3000};"),
    "assignments": fragment(f"{'x += ' * 1020}v.y;"),
    "choices": fragment(f"x = {repeated('k == @ ? sin(x) : ', 1020)}x;"),
    "conjunctions": fragment(f"if ({repeated('sin(x) > @.0 && ', 2000)}k > 0) x = 1.0;"),
    "macros": fragment(f"x = {nested('M(', 'x', ')', 253)};", "#define M(a) a"),
    "conditions": fragment("", f"#if {nested('(', '1', ')', 253)}\n#endif"),
    "ifs": fragment(nested("if (x > @.0) { x -= v.y; ", "discard;", "}", 253)),
    "loops": fragment(nested("while (x > @.0) { x -= v.y; ", "if (k > 0) return;", "}", 252)),
    "switches": fragment(nested("switch (k + @) { case 0: x -= v.y; default: ", "x++;", "}", 252)),
    "else_ifs": fragment(repeated("if (k == @) x += @.5; else ", 999) + "x = 0.0;"),
    "else_ifs_with_work": fragment(repeated("if (x++ > @.5) x *= v.y; else ", 999) + "x = 0.0;"),
    "returns": fragment("x = f(x);", f"float f(float a) {{ {repeated('if (a < @.5) return a; ', 1500)} return 0.0; }}"),
    "calls": fragment(
        "x = f2000(x);",
        "float f0(float a) { return a; }" + repeated("float f$(float a) { return f@(a); }", 2000),
    ),
    "structs": fragment(f"S250 s = u; if (s == u) x = s{'.a' * 251};", f"{STRUCTS} uniform U {{ S250 u; }};"),
    "arrays": fragment(f"float a{'[1]' * 250} = {nested('{', 'x', '}', 250)}; x = a{'[k]' * 250};"),
    "spec_constants": fragment(
        "x = float(c3000);", "layout(constant_id = 0) const int c0 = 1;" + repeated("const int c$ = c@ + 1;", 3000)
    ),
    "sdl_brackets": sdl(f"x = {nested('(x + ', 'x', ')', 250)};"),
    "sdl_ifs": sdl(nested("if x > @.0 { x -= 1.0; ", "", "}", 250)),
    "sdl_else_ifs": sdl(repeated("if x > @.0 { x -= 1.0; } else ", 999) + "{ x = 0.0; }"),
    "sdl_conditions": nested("#if 1\n", sdl("") + "\n", "#endif\n", 1024),
    "d3d9_ifs": "ps_3_0\ndcl_texcoord v0\nmov r0, v0\n"
    + nested("if_gt r0.x, c0.x\nmul r0, r0, v0\n", "", "endif\n", 24)
    + "mov oC0, r0",
}

JOBS = {
    **{
        target: lambda shader, target=target: shader.compile(target).code
        for target in ("spirv", "glsl", "hlsl", "msl", "wgsl")
    },
    **{
        f"{target} and back": lambda shader, target=target: shadeloom.compile(shader.compile(target).code, "glsl").code
        for target in ("spirv", "sdlbc", "ir")
    },
    "optimise": lambda shader: shader.compile(optimize=True).code,
    "link": lambda shader: shadeloom.link(vert=VERTEX, frag=shader).compile()["frag"].code,
    "reflect": lambda shader: shader.reflection.to_json(),
    "run": lambda shader: shader.render(1, 1, inputs={"v": (0.5, 1, 1, 1)}).tobytes(),
}


def outcome(job, shader):
    try:
        return "#" + hashlib.sha256(repr(job(shader)).encode()).hexdigest()[:12]
    except shadeloom.Error as error:
        return error.diagnostics[0].code


def main(threads, labels, names):
    threading.stack_size(STACK_BYTES)
    sys.setswitchinterval(1e-4)  # so that threads also meet inside first imports and first-use tables
    with ThreadPoolExecutor(threads) as pool:
        for name in names:
            shader, *_ = pool.map(shadeloom.load, [SHADERS[name]] * threads)
            results = {label: [pool.submit(outcome, JOBS[label], shader) for _ in range(threads)] for label in labels}
            for label, futures in results.items():
                print(f"{name}, {label}:", *sorted({future.result() for future in futures}), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2].split(","), sys.argv[3:])
