"""Runs the shaders of a Direct3D 9 corpus on llvmpipe, as our GLSL and as MojoShader's, and compares the results.

Both get the same random registers, textures and inputs. Ours gets its registers as whole files, with no regard to the
names or types in its blocks. A difference counts as explained only if it goes away when a known fault is repaired in
MojoShader's text. Exits with 1 if any other is left, or if fewer than 100 shaders agree.
"""

import argparse
import math
import random
import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence

import shadeloom
from shadeloom.d3d9 import constant_table, opcodes, registers
from shadeloom.d3d9.tokens import Program, decode
from shadeloom.diagnostics import Report, SourceMap
from shadeloom.types.constants import from_bits
from shadeloom.types.core import F32
from tools import d3d9_corpus
from tools.child import Child, ChildDied
from tools.oracles import Missing, Refused, llvmpipe, mojoshader
from tools.oracles.opengl_stages import VERTEX_COUNT, StageRun, run

LEAST_AGREEING = 100
SAME = "same"
UNEXPLAINED = "unexplained"
_TOLERANCE = 1e-3  # Relative, above 1. llvmpipe's logarithms and powers are approximate.
_REGISTERS = 256
_SHAPES = {"2D": "2d", "Cube": "cube", "3D": "3d"}
_PEER_COLORS = {"COLOR0": ("gl_FrontColor", "gl_Color"), "COLOR1": ("gl_FrontSecondaryColor", "gl_SecondaryColor")}
_UNCLAMPED = {"gl_FrontColor": "io_10_0", "gl_FrontSecondaryColor": "io_10_1"}
_SCALAR_OUTPUTS = ("gl_FragDepth", "gl_FogFragCoord", "gl_PointSize")
_VARYING_SPANS = ((0.35, 0.65), (-0.05, 0.05), (-0.05, 0.05))  # At the centre, and the slopes.


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.d3d9_results", description=__doc__)
    d3d9_corpus.add_arguments(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-v", "--verbose", action="store_true", help="name the shaders of every group that differs")
    arguments = parser.parse_args(argv)
    try:
        mojoshader.probe()
        llvmpipe.probe()
    except Missing as reason:
        parser.error(str(reason))
    shaders: dict[bytes, str] = {}  # Each once, though effects repeat them.
    for row in d3d9_corpus.selected_rows(parser, arguments):
        for name, shader in row.load().items():
            shaders.setdefault(d3d9_corpus.bytecode_of(shader), name)
    child = Child({"MESA_SHADER_CACHE_DISABLE": "true", "LIBGL_ALWAYS_SOFTWARE": "true", "GALLIVM_PERF": "nopt"})
    groups: dict[str, list[str]] = defaultdict(list)
    for bytecode, name in shaders.items():
        try:
            groups[child.call("tools.conformance.d3d9_results:compare", bytecode, arguments.seed)].append(name)
        except ChildDied:
            groups["not compared: the process died"].append(name)
    child.close()
    for verdict, names in sorted(groups.items()):
        print(f"{len(names):4} {verdict}")
        if verdict.startswith(UNEXPLAINED) or (arguments.verbose and verdict != SAME):
            print(*(f"       {name}" for name in names), sep="\n")
    is_explained = not any(verdict.startswith(UNEXPLAINED) for verdict in groups)
    return 0 if is_explained and len(groups[SAME]) >= LEAST_AGREEING else 1


def compare(bytecode: bytes, seed: int) -> str:
    """The verdict on one shader. This runs in a child process."""
    try:
        text = mojoshader.translate(bytecode, "glsl120").decode().replace("\r", "")
    except Refused as refusal:
        return f"not compared: MojoShader refuses it: {refusal}"
    scene = _Scene(decode(bytecode, 0, Report(SourceMap())), text, seed)
    try:
        theirs = scene.run_peer(text)
    except Refused:
        return "not compared: Mesa refuses MojoShader's GLSL"
    try:
        ours = scene.run_ours(shadeloom.compile(bytecode, "glsl:330"))
    except Refused as refusal:
        return f"{UNEXPLAINED}: Mesa refuses our GLSL: {refusal}"
    if _agree(ours, theirs):
        return SAME
    repairs = {fault: repair for fault, repair in _REPAIRS.items() if repair(text, scene) != text}
    for chosen in [*([fault] for fault in repairs), list(repairs)]:
        repaired = text
        for fault in chosen:
            repaired = repairs[fault](repaired, scene)
        if chosen and _agree(ours, scene.run_peer(repaired)):
            return f"differs until MojoShader's GLSL is repaired: {'; '.join(chosen)}"
    return UNEXPLAINED


def _agree(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    return all(
        math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE) or (math.isnan(a) and math.isnan(b))
        for a, b in zip(ours, theirs, strict=True)
    )


class _Scene:
    """The data that one shader runs with. `text` is MojoShader's GLSL for it."""

    def __init__(self, program: Program, text: str, seed: int) -> None:
        chance = random.Random(seed)
        self.program = program
        self.prefix = "ps" if program.profile.is_pixel else "vs"
        self.floats = [[chance.uniform(0.1, 1.0) for _ in range(4)] for _ in range(_REGISTERS)]
        self.integers = [[chance.randint(1, 3), 0, 1, 0] for _ in range(_REGISTERS)]
        self.booleans = [[chance.randint(0, 1), 0, 0, 0] for _ in range(_REGISTERS)]
        self.definitions = {
            inst.destination.number: [float(from_bits(word, F32)) for word in inst.words]
            for inst in program.instructions
            if inst.opcode.number == opcodes.DEF and inst.destination
        }
        self._round_whole_constants()
        self._seed = seed
        self._written = self._written_lanes(text)

    def _round_whole_constants(self) -> None:
        """The compiler counts on an `int` in `c#` being whole, and uses it as an index."""
        table = self.program.comment(constant_table.TAG)
        for entry in constant_table.read_constant_table(table, Report(SourceMap())) if table else []:
            if entry.kind == registers.FLOAT and entry.type.base in (constant_table.INT, constant_table.BOOL):
                most = 3 if entry.type.base == constant_table.INT else 1
                for number in range(entry.first, min(entry.first + entry.count, _REGISTERS)):
                    self.floats[number] = [round(0.4 + each * (most - 0.4)) for each in self.floats[number]]

    def _written_lanes(self, text: str) -> dict[str, set[int]]:
        """By MojoShader's name for each output. It leaves the other lanes undefined."""
        lanes: dict[str, set[int]] = {"gl_FragColor": {0, 1, 2, 3}} if self.program.profile.is_fixed_point else {}
        for inst in self.program.instructions:
            if inst.destination and inst.opcode.family != opcodes.DECLARATION:
                register = self.program.profile.register_name(inst.destination.kind, inst.destination.number)
                found = re.search(rf"#define {self.prefix}_{register} (.+)", text)
                if found and register.startswith("o") and found[1] not in _SCALAR_OUTPUTS:
                    lanes.setdefault(found[1], set()).update(registers.LANES_OF_MASK[inst.written_mask])
        return lanes

    def _random(self, what: str, count: int, low: float, high: float) -> list[float]:
        chance = random.Random(f"{self._seed} {what}")
        return [chance.uniform(low, high) for _ in range(count)]

    def _attribute(self, number: int) -> list[float]:
        """Bone indices must be in range, also where the shader scales them up from a colour."""
        values = self._random(f"v{number}", 4 * VERTEX_COUNT, -1.0, 1.0)
        if not any(source.index for inst in self.program.instructions for source in inst.sources):
            return values
        is_scaled = any(255 <= each < 1024 for numbers in self.definitions.values() for each in numbers)
        return [round(abs(value) * 3) / (255 if is_scaled else 1) for value in values]

    def _varying(self, semantic: str) -> str:
        """GLSL for a value that changes across the picture, within [0, 1]."""
        parts = [self._random(f"{semantic} {part}", 4, *span) for part, span in enumerate(_VARYING_SPANS)]
        base, across, down = (f"vec4({', '.join(map(str, part))})" for part in parts)
        return f"{base} + {across} * corner.x + {down} * corner.y"

    def _results(self, job: StageRun) -> list[float]:
        """Only the lanes that the shader writes."""
        numbers = run(job)
        if job.fragment is None:
            masks = list(self._written.values())
            return [each for at, each in enumerate(numbers) if at % 4 in masks[at // 4 % len(masks)]]
        size = len(numbers) // job.targets
        masks = [self._written.get(f"gl_FragData[{target}]", set()) for target in range(job.targets)]
        masks[0] = self._written.get("gl_FragColor", masks[0])
        return [each for at, each in enumerate(numbers) if at % 4 in masks[at // size]]

    def _pixel_job(self, code: str, head: list[str], varyings: dict[str, str]) -> StageRun:
        """`varyings` has the semantic of each name."""
        body = [f"{name} = {self._varying(semantic)};" for name, semantic in varyings.items()]
        lines = [*head, "void main() {", "gl_Position = vec4(corner, 0.0, 1.0);", *body, "}"]
        return StageRun("\n".join(lines), code, targets=4 if len(self._written) > 1 else 1)

    def run_ours(self, output: shadeloom.Output) -> list[float]:
        code, reflection = str(output.code), output.reflection
        if self.program.profile.is_pixel:
            head = ["#version 420", "in vec2 corner;"]
            for name, each in reflection.inputs.items():
                head.append(
                    f"{'' if each.location is None else f'layout(location = {each.location}) '}out vec4 {name};"
                )
            job = self._pixel_job(code, head, {name: str(each.semantic) for name, each in reflection.inputs.items()})
        else:
            job = StageRun(code, outputs=[_our_output(name) for name in self._written])
            job.attributes = {name: self._attribute(each.location or 0) for name, each in reflection.inputs.items()}
        files = {"Constants": _pack("f", self.floats), "Integers": _pack("i", self.integers)}
        files["Booleans"] = _pack("i", self.booleans)
        job.blocks = {stage + name: data for stage in ("Vertex", "Pixel") for name, data in files.items()}
        for shape, name in re.findall(r"uniform sampler(\w+) (\w+);", code):
            job.textures[name] = (_SHAPES[shape], int(str(reflection.textures[name].register)[1:]))
        return self._results(job)

    def run_peer(self, text: str) -> list[float]:
        if self.program.profile.is_pixel:
            declared = re.findall(r"varying vec4 (\w+);", text)
            names = [*declared, *re.findall(r"gl_TexCoord\[\d\]", text)]
            names += [written for written, read in _PEER_COLORS.values() if read in text]
            head = ["#version 120", "attribute vec2 corner;", *(f"varying vec4 {name};" for name in declared)]
            job = self._pixel_job(text, head, {name: _semantic_of(name) for name in names})
        else:
            job = StageRun(text, outputs=[name if name in text else _UNCLAMPED[name] for name in self._written])
            job.attributes = {f"vs_v{number}": self._attribute(number) for number in range(16)}
        job.uniforms = self._peer_uniforms(text)
        for shape, name, number in re.findall(r"uniform sampler(\w+) (\ws_s(\d+));", text):
            job.textures[name] = (_SHAPES[shape], int(number))
        return self._results(job)

    def _peer_uniforms(self, text: str) -> dict[str, bytes]:
        """MojoShader packs the registers that are used, and its text says where each went."""
        uniforms = {"vposFlip": _pack("f", [[1, 0]])}
        files: dict[str, Sequence[Sequence[float]]] = {"vec4": self.floats, "ivec4": self.integers}
        files["bool"] = [each[:1] for each in self.booleans]
        for type, file in files.items():
            slots = list(file) * 2
            bases = re.findall(r"#define ARRAYBASE_(\d+) (\d+)", text) if type == "vec4" else []
            for slot, first in sorted((int(slot), int(first)) for first, slot in bases):
                slots[slot : slot + _REGISTERS - first] = file[first:]
            for number, slot in re.findall(rf"#define \ws_[cib](\d+) \ws_uniforms_{type}\[(\d+)\]", text):
                slots[int(slot)] = file[int(number)]
            uniforms[f"{self.prefix}_uniforms_{type}"] = _pack("f" if type == "vec4" else "i", slots)
        for name, first, count in re.findall(r"uniform vec4 (vs_const_array_(\d+)_(\d+))", text):
            uniforms[name] = _pack("f", [self.definitions[int(first) + row] for row in range(int(count))])
        return uniforms


def _pack(code: str, rows: Sequence[Sequence[float]]) -> bytes:
    return array(code, [number for row in rows for number in row]).tobytes()


def _semantic_of(peer_name: str) -> str:
    numbers = [int(digits) for digits in re.findall(r"\d+", peer_name)]
    if not numbers:
        return next(semantic for semantic, names in _PEER_COLORS.items() if peer_name in names)
    return f"TEXCOORD{numbers[0]}" if len(numbers) == 1 else f"{registers.USAGES[numbers[0]].upper()}{numbers[1]}"


def _our_output(peer_name: str) -> str:
    return peer_name if peer_name == "gl_Position" else f"v_{_semantic_of(peer_name).lower()}"


# MojoShader's faults, and how to repair each in its text.


def _with_functions(text: str, functions: str) -> str:
    return text.replace("void main()", f"{functions}\nvoid main()")


def _repair_definitions(text: str, scene: _Scene) -> str:
    for number, values in scene.definitions.items():
        if any(1e9 < abs(value) < math.inf or 0 < abs(value) < 1e-6 for value in values):
            text = re.sub(rf"(const vec4 \ws_c{number} = ).*", rf"\1vec4({', '.join(map(repr, values))});", text)
    return text


def _repair_normalize(text: str, scene: _Scene) -> str:
    function = "vec3 nrm(vec3 v) { return dot(v, v) == 0.0 ? v : normalize(v); }"
    return _with_functions(text.replace("normalize(", "nrm("), function) if "normalize(" in text else text


def _repair_colors(text: str, scene: _Scene) -> str:
    for name, varying in _UNCLAMPED.items():
        if scene.program.profile.major == 3 and name in text:
            text = _with_functions(text.replace(name, varying), f"varying vec4 {varying};")
    return text


def _repair_range(text: str, scene: _Scene) -> str:
    if not scene.program.profile.is_fixed_point:
        return text
    return re.sub(r"(const vec4 ps_c\d = )(.*);", r"\1clamp(\2, -1.0, 1.0);", text)


def _repair_products(text: str, scene: _Scene) -> str:
    functions = ["float times(float a, float b) { return a == 0.0 || b == 0.0 ? 0.0 : a * b; }"]
    for size in (2, 3, 4):
        lanes = ", ".join(f"times(a.{lane}, b.{lane})" for lane in "xyzw"[:size])
        functions.append(f"vec{size} times(vec{size} a, vec{size} b) {{ return vec{size}({lanes}); }}")
    repaired, count = re.subn(r"(-?\ws_[\w.]+) \* (-?\ws_[\w.]+)(?=[);])", r"times(\1, \2)", text)
    return _with_functions(repaired, "\n".join(functions)) if count else text


_REPAIRS: dict[str, Callable[[str, _Scene], str]] = {
    "a huge or tiny 'def' is misprinted": _repair_definitions,
    "'nrm' of zero is NaN": _repair_normalize,
    "OpenGL clamps the colours of vs_3_0": _repair_colors,
    "a 'def' in ps_1_x is not clamped": _repair_range,
    "zero times a NaN or an infinity is NaN": _repair_products,
    "'rcp' of zero is 1e38": lambda text, _: text.replace("FLT_MAX = 1e38", "FLT_MAX = 1.0 / 0.0"),
    "vPos keeps its half": lambda text, _: text.replace("gl_FragCoord", "(gl_FragCoord - 0.5)"),
}


if __name__ == "__main__":
    sys.exit(main())
