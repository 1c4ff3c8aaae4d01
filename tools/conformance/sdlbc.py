"""Takes the corpus's vertex and fragment shaders to SDL bytecode and on to SPIR-V, which must be valid.

Each fragment shader is then drawn on lavapipe, both that way and by its direct translation, with the same made-up
varyings, uniforms and textures. A flat picture shows nothing, and is not counted; nor is one that differs because the
shader reads a variable that it never set. Exits with 1 if any module is invalid, any
pictures differ, or fewer are the same than `--at-least` asks.
"""

import argparse
import random
import re
import struct
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import shadeloom
from shadeloom.ir import ops
from shadeloom.ir.module import Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.types.core import Space
from tools import corpus
from tools.oracles import Missing, Refused, lavapipe, spirv_val
from tools.oracles.jobs import Buffer, Draw, Image, Resource, Slot
from tools.pictures import scene
from tools.pictures.comparison import Verdict, judge
from tools.pictures.sdl import as_main, bytes_of
from tools.table import format_table

_SIDE = 24
_FEWEST_COLOURS = 16
_SEEDS = 2
_VERDICTS = ("same", "different", "undefined", "flat", "valid", "invalid", "refused", "skipped", "absent")


class _Undrawable(Exception):
    """It needs something that is not made up here."""


def judge_row(row: corpus.Row) -> tuple[str, str]:
    if not row.path.is_file():
        return "absent", ""
    try:
        shader = shadeloom.load(row.path, **row.options)
        direct = shader.compile()
    except shadeloom.Error:
        return "skipped", "it has no direct translation"
    try:
        bytecode = shader.compile("sdlbc").code
    except shadeloom.UnsupportedError as error:
        return "refused", error.diagnostics[0].message
    try:
        through = shadeloom.compile(bytecode)
    except shadeloom.Error as error:
        return "invalid", error.diagnostics[0].message
    if complaint := spirv_val.validate(bytes_of(through), "vulkan1.0"):
        return "invalid", complaint
    try:
        verdict, detail = _compare(direct, through) if row.stage == "frag" else ("valid", "")
    except (_Undrawable, Refused) as reason:
        return "valid", str(reason)
    return "undefined" if verdict == "different" and _reads_unset_variables(shader) else verdict, detail


def _reads_unset_variables(shader: shadeloom.Shader) -> bool:
    """Its picture is then undefined, and in the bytecode such variables are zero."""
    if any(warning.code == "unset-variable" for warning in shader.compile(warn_unset="always").warnings):
        return True
    module = shader._module
    insts = [inst for function in module.functions for inst in instructions(function.body)]
    stored = {root_of(inst.args[0]) for inst in insts if inst.op in (ops.STORE, ops.STORE_SWIZZLE)}
    loaded = {root_of(inst.args[0]) for inst in insts if inst.op is ops.LOAD}
    return any(
        each.space is Space.PRIVATE and not each.initializer for each in loaded - stored if isinstance(each, Variable)
    )


def _compare(direct: shadeloom.Output, through: shadeloom.Output) -> tuple[str, str]:
    reflection = direct.reflection
    outputs = [(output.location, output.type.name) for output in reflection.outputs.values()]
    if (0, "vec4") not in outputs or reflection.images or reflection.samplers:
        raise _Undrawable("it has images or separate samplers, or its first colour is no vec4")
    vertex = _vertex_shader(reflection)
    for seed in range(_SEEDS):
        data = {name: _made_up(item, seed) for name, item in _resources(direct).items()}
        expected = _draw(vertex, direct, data)
        if len({tuple(expected[at : at + 4]) for at in range(0, len(expected), 4)}) >= _FEWEST_COLOURS:
            try:
                verdict, detail = judge(expected, _draw(vertex, through, data))
            except Refused as refusal:
                return "different", str(refusal)
            return "same" if verdict is Verdict.SAME else "different", detail
    return "flat", ""


def _vertex_shader(reflection: Any) -> bytes:
    lines, assignments = ["#version 450", "layout(location = 0) in vec2 p;"], ""
    for each in reflection.inputs.values():
        if not re.fullmatch(r"float|u?int|[iu]?vec\d", each.type.name):
            raise _Undrawable(f"an input is {each.type.name}")
        name, flat = f"at{each.location}", "flat " if each.interpolation == "flat" else ""
        lines.append(f"layout(location = {each.location}) {flat}out {each.type.name} {name};")
        assignments += f"{name} = {each.type.name}({scene.Varying(name, each.type.name, '', flat).components});"
    lines.append(f"void main() {{ gl_Position = vec4(p, 0.5, 1); {assignments} }}")
    return bytes_of(shadeloom.compile("\n".join(lines), stage="vert"))


def _resources(output: shadeloom.Output) -> dict[str, Any]:
    """By name. Both translations must have the same names for the same things."""
    items: list[Any] = [*output.reflection.blocks.values(), *output.reflection.textures.values()]
    named = {item.source_name: item for item in items}
    if len(named) < len(items) or any(item.count != 1 for item in items):
        raise _Undrawable("it has arrays of resources, or resources without names")
    return named


def _made_up(item: Any, seed: int) -> Resource:
    if not hasattr(item, "members"):
        if item.type.name != "sampler2D":
            raise _Undrawable(f"a texture is {item.type.name}")
        return scene.texture(item.source_name)
    chance = random.Random(f"{seed} {item.source_name}")
    data = bytearray(item.size)
    for member in item.members:
        is_integer = member.type.without_arrays.name.startswith(("i", "u", "b"))
        for at in range(member.offset, min(member.offset + member.size, item.size), 4):
            number = chance.randint(1, 1 + 3 * seed) if is_integer else chance.uniform(0.15, 0.95)
            struct.pack_into("<i" if is_integer else "<f", data, at, number)
        if member.members or member.type.is_unsized:
            raise _Undrawable("a block has structs, whose integers could be any loop's bound, or has no size")
    return Buffer(bytes(data).ljust(16, b"\0"), "storage" if item.kind == "storage" else "uniform")


def _draw(vertex: bytes, fragment: shadeloom.Output, data: dict[str, Resource]) -> list[float]:
    stages = {"vert": vertex, "frag": as_main(bytes_of(fragment))}
    job = Draw(stages=stages, size=(_SIDE, _SIDE), attributes={0: scene.TRIANGLE})
    for name, item in _resources(fragment).items():
        resource = data.get(name)
        if isinstance(resource, Buffer) and item.kind == "push_constant":
            job.push_constants = resource.data
        elif isinstance(resource, Buffer | Image):
            job.resources[Slot(item.set, item.binding)] = resource
        else:
            raise _Undrawable(f"'{name}' is only in one translation")
    return lavapipe.run(job).pixels


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.sdlbc", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth shader")
    parser.add_argument("--at-least", type=int, default=50, metavar="N", help="pictures that must be the same (50)")
    arguments = parser.parse_args(argv)
    rows = [row for row in corpus.selected_rows(parser, arguments) if row.valid and row.stage in ("vert", "frag")]
    try:
        lavapipe.probe()
    except Missing as reason:
        parser.error(str(reason))
    counts: dict[str, Counter[str]] = {}
    refusals: Counter[str] = Counter()
    for row in rows[:: arguments.every]:
        verdict, detail = judge_row(row)
        counts.setdefault(row.set, Counter())[verdict] += 1
        if verdict == "refused":
            refusals[detail] += 1
        elif verdict in ("different", "invalid"):
            print(f"{row.name}: {verdict}: {detail}")
    total = counts["all"] = sum(counts.values(), Counter())
    print(format_table(["refusal", "shaders"], [[reason, str(count)] for reason, count in refusals.most_common(20)]))
    print(
        format_table(["set", *_VERDICTS], [[name, *(str(own[v]) for v in _VERDICTS)] for name, own in counts.items()])
    )
    return 1 if total["different"] or total["invalid"] or total["same"] < arguments.at_least else 0


if __name__ == "__main__":
    sys.exit(main())
