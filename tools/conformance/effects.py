"""Checks the effects and XNB files of a Direct3D 9 corpus, and exits with 1 if any fails.

    python -m tools.conformance.effects CORPUS [-k TEXT] [-t TARGET]...

Each file must be read, with as many shaders as its row says. Then its parameters get random values, and each preshader
is run on the host. The results must equal those of the same preshader folded into IR and run on lavapipe, and those of
its text in Microsoft's listing, which is interpreted here. With `-t`, every shader that has a preshader is also
translated, and judged by that target's compiler.
"""

import argparse
import dataclasses
import json
import math
import random
import re
import struct
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import shadeloom
from shadeloom.d3d9.effects.evaluate import evaluate
from shadeloom.d3d9.effects.fold import Folding
from shadeloom.d3d9.effects.preshader import FLOAT_OUTPUTS, Preshader
from shadeloom.d3d9.effects.records import Named, Parameter
from shadeloom.d3d9.effects.shaders import EffectShader
from shadeloom.d3d9.effects.values import find_part, registers_of, set_defaults
from shadeloom.ir.builder import Builder
from shadeloom.types.constants import int_constant
from shadeloom.types.core import F32
from tools.oracles import dxc, glslang, lavapipe, spirv_val, tint
from tools.oracles.jobs import Buffer, Dispatch, Resource, Slot

_PROBE = "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer Out { vec4 o[]; }; void main() {}"
_LISTED = re.compile(r"^\s*preshader\s*\n((?:[ \t]*[a-z].*\n)+)", re.MULTILINE)
_OPERAND = re.compile(r"\((?P<numbers>.*?)\)|(?P<file>[cr])(?P<number>\d+)(?:\[(?P<index>.*?)\])?(?:\.(?P<lanes>\w+))?")
_MEANINGS: dict[str, Callable[..., float]] = {
    "mov": float,
    "sin": math.sin,
    "cos": math.cos,
    "min": min,
    "max": max,
    "neg": lambda a: -a,
    "frc": lambda a: a - math.floor(a),
    "exp": lambda a: 2**a,
    "rcp": lambda a: 1 / a if a else math.inf,
    "rsq": lambda a: abs(a) ** -0.5 if a else math.inf,
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "lt": lambda a, b: a < b,
    "ge": lambda a, b: a >= b,
    "cmp": lambda a, b, c: b if a >= 0 else c,
}
_JUDGES: dict[str, Callable[[Any, str], str | None]] = {
    "spirv": lambda out, stage: spirv_val.validate(out.code, "vulkan1.0"),
    "glsl": lambda out, stage: glslang.check(out.code, stage),
    "essl:300": lambda out, stage: glslang.check(out.code, stage),
    "hlsl": lambda out, stage: dxc.validate(out.code, stage, entry=out.entry),
    "wgsl": lambda out, stage: tint.check(out.code),
    "msl": lambda out, stage: None,
}

_Registers = dict[int, list[float]]
_Verdicts = Iterator[tuple[str, str | None]]


def _random_like(value: Any, chance: random.Random) -> Any:
    if isinstance(value, list):
        return [_random_like(item, chance) for item in value]
    if isinstance(value, dict):
        return {name: _random_like(item, chance) for name, item in value.items()}
    if isinstance(value, float):
        return chance.randint(16, 255) / 64 * chance.choice([1, 1, -1])
    return type(value)(chance.randint(0, 2)) if isinstance(value, int) else value


def _on_the_host(preshader: Preshader, parameters: Named[Parameter]) -> _Registers:
    results = evaluate(preshader, parameters, {})
    return {number: list(lanes) for (table, number), lanes in results.items() if table == FLOAT_OUTPUTS}


def _folded(shader: EffectShader, preshader: Preshader, parameters: Named[Parameter]) -> _Registers:
    """The preshader goes into a compute shader that only stores its outputs. The values arrive as defaults."""
    set_defaults(preshader.inputs, parameters)
    probe, folding = shadeloom.load(_PROBE, stage="comp"), Folding(preshader, shader.program.profile, 0)
    module = probe._module
    b = Builder(module.entry_points[0].function.body)
    for index, output in enumerate(folding.outputs.values()):
        address = b.access(module.variables[0], [int_constant(0), int_constant(index)])
        b.store(address, b.splat(b.convert(b.load(output), F32), 4))
    folding.add_to(module)
    out = probe.compile()
    resources: dict[Slot, Resource] = {Slot(0, 0): Buffer(bytes(16 * len(folding.outputs)))}
    for block in out.reflection.blocks.values():
        if block.binding:
            resources[Slot(0, block.binding)] = Buffer(block.default_bytes, "uniform")
    assert isinstance(out.code, bytes)
    data = lavapipe.run(Dispatch(stages={"comp": out.code}, resources=resources)).buffers[Slot(0, 0)]
    pairs = zip(preshader.outputs, struct.iter_unpack("<4f", data), strict=True)
    return {number: list(lanes) for (table, number), lanes in pairs if table == FLOAT_OUTPUTS}


def _interpreted(lines: list[str], preshader: Preshader, parameters: Named[Parameter]) -> _Registers:
    """In a listing, a `c#` that is read is an input, and one that is written is an output."""
    inputs: _Registers = {}
    for entry in preshader.inputs:
        inputs.update(enumerate(map(list, registers_of(entry, find_part(parameters, entry.name))), entry.first))
    written: dict[str, _Registers] = {"c": {}, "r": {}}

    def read(operand: re.Match[str]) -> list[float]:
        if operand["numbers"]:
            return [float(number) for number in operand["numbers"].split(",")]
        index = _OPERAND.match(operand["index"] or "(0)")
        assert index is not None
        file = inputs if operand["file"] == "c" else written["r"]
        register = file.get(int(operand["number"]) + round(read(index)[0]), [0.0] * 4)
        return [register["xyzw".index(lane)] for lane in operand["lanes"] or "xyzw"]

    for line in lines:
        name, _, rest = line.strip().partition(" ")
        target, *operands = _OPERAND.finditer(rest)
        sources = [read(operand) for operand in operands]
        if name in _MEANINGS:
            width = max(map(len, sources))
            results = list(map(_MEANINGS[name], *(source * (width // len(source)) for source in sources)))
        else:
            numbers = [number for source in sources for number in source]
            results = [sum(a * b for a, b in zip(numbers, numbers[len(numbers) // 2 :], strict=False))]
        register = written[target["file"]].setdefault(int(target["number"]), [0.0] * 4)
        for lane, result in zip(target["lanes"] or "xyzw", results, strict=False):
            register["xyzw".index(lane)] = result
    return written["c"]


def _agree(first: _Registers, second: _Registers, tolerance: float) -> bool:
    return first.keys() == second.keys() and all(
        math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) or (math.isnan(a) and math.isnan(b))
        for number in first
        for a, b in zip(first[number], second[number], strict=True)
    )


def _check_preshaders(effect: shadeloom.Effect, listing: str) -> _Verdicts:
    chance = random.Random(0)
    parameters = Named(dataclasses.replace(each, value=_random_like(each.value, chance)) for each in effect.parameters)
    results: list[tuple[Preshader, _Registers]] = []
    for shader in effect._archive.shaders:
        if isinstance(shader, EffectShader) and shader.preshader:
            host, folded = _on_the_host(shader.preshader, parameters), _folded(shader, shader.preshader, parameters)
            results.append((shader.preshader, host))
            yield "folded like the host", None if _agree(host, folded, 1e-4) else f"{host} but {folded}"
    for text in _LISTED.findall(listing):
        lines = text.splitlines()
        alike = [(each, host) for each, host in results if len(each.instructions) == len(lines)]
        is_met = any(_agree(host, _interpreted(lines, each, parameters), 1e-5) for each, host in alike)
        yield "listed like the host", None if is_met else f"no preshader computes what starts with {lines[0].strip()}"


def _check_translations(effect: shadeloom.Effect, targets: list[str]) -> _Verdicts:
    for shader, shown in zip(effect.shaders, effect.to_json()["shaders"], strict=True):
        for target in targets if shown["preshader"] else ():
            try:
                complaint = _JUDGES[target](shader.compile(target), shown["stage"])
            except shadeloom.Error as error:
                complaint = error.diagnostics[0].message
            yield target, complaint and f"{shown['name']}: {complaint}"


def _check(folder: Path, row: dict[str, Any], targets: list[str]) -> _Verdicts:
    try:
        effect = shadeloom.load_effect(folder / row["path"])
    except shadeloom.Error as error:
        yield "read", error.diagnostics[0].message
        return
    yield "read", None if len(effect.shaders) == row["shaders"] else f"it has {len(effect.shaders)} shaders"
    yield from _check_translations(effect, targets)
    yield from _check_preshaders(effect, (folder / row["listing"]).read_text("latin-1") if row["listing"] else "")


def main() -> int:
    parser = argparse.ArgumentParser(description="Check the effects of a Direct3D 9 corpus.")
    parser.add_argument("corpus", type=Path, help="a folder that holds d3d9/manifest.jsonl")
    parser.add_argument("-k", "--match", default="", metavar="TEXT", help="only files whose path holds this text")
    parser.add_argument("-t", "--target", action="append", default=[], choices=_JUDGES, help="may be repeated")
    options = parser.parse_args()
    folder = options.corpus / "d3d9"
    rows = map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines())
    chosen = [row for row in rows if row["kind"] in ("effect", "xnb") and options.match in row["path"]]
    present = [row for row in chosen if (folder / row["path"]).is_file()]
    tried, passed = Counter[str](), Counter[str]()
    for row in present:
        for check, complaint in _check(folder, row, options.target):
            tried[check] += 1
            passed[check] += not complaint
            if complaint:
                print(f"{row['path']}: {check}: {complaint[:300]}")
    for check, count in tried.items():
        print(f"{check}: {passed[check]} of {count}")
    print(f"absent: {len(chosen) - len(present)} files")
    return 0 if present and passed == tried else 1


if __name__ == "__main__":
    sys.exit(main())
