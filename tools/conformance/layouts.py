"""Whether the offsets and strides that reflection gives are those in glslang's SPIR-V.

    python -m tools.conformance.layouts CORPUS --tier core

Each valid row with a block is compiled by both. glslang's module is read here word by word, so that nothing of ours
stands on its side. Rows that either compiler refuses are listed. It fails if any row differs, or if too few are equal.
"""

import argparse
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import shadeloom
from shadeloom.reflect.records import Members, Reflection
from shadeloom.types import Array
from tools import corpus
from tools.oracles import Refused, glslang, shaderc

_NAME, _MEMBER_NAME, _ARRAY, _RUNTIME_ARRAY, _STRUCT, _POINTER = 5, 6, 28, 29, 30, 32
_VARIABLE, _DECORATE, _MEMBER_DECORATE = 59, 71, 72
_ROW_MAJOR, _ARRAY_STRIDE, _MATRIX_STRIDE, _OFFSET = 4, 6, 7, 35
_BUFFER_CLASSES = (2, 9, 12, 5343)  # Uniform, PushConstant, StorageBuffer and ShaderRecordBufferKHR
_HEADER_WORDS = 5


class Placement(NamedTuple):
    offset: int
    array_strides: tuple[int, ...]
    matrix_stride: int
    row_major: bool


# For each block by name, where each member lies, by a path such as "lights.at".
Placements = dict[str, list[tuple[str, Placement]]]


def reflected_placements(reflection: Reflection) -> Placements:
    found: Placements = defaultdict(list)
    for block in reflection.blocks.values():
        found[block.type.name] += _reflected(block.members, "")
    return {name: sorted(members) for name, members in found.items()}


def _reflected(members: Members, prefix: str) -> Iterator[tuple[str, Placement]]:
    for member in members:
        strides, type = [], member.type
        while isinstance(type, Array):
            strides.append(type.stride)
            type = type.element
        path = prefix + member.source_name
        yield path, Placement(member.offset, tuple(strides), member.matrix_stride or 0, member.row_major)
        yield from _reflected(member.members, f"{path}.")


def decorated_placements(code: bytes) -> Placements:
    module = _Module(code)
    found: Placements = defaultdict(list)
    for pointer, _, storage, *_ in module.variables:
        if storage in _BUFFER_CLASSES:
            block, _ = module.without_arrays(module.pointees[pointer])
            found[module.names[block, None]] += module.members(block, "")
    return {name: sorted(members) for name, members in found.items()}


class _Module:
    def __init__(self, code: bytes) -> None:
        self.names: dict[tuple[int, int | None], str] = defaultdict(str)
        self.decorations: dict[tuple[int, int | None, int], int] = {}
        self.elements: dict[int, int] = {}
        self.structs: dict[int, list[int]] = {}
        self.pointees: dict[int, int] = {}
        self.variables: list[list[int]] = []
        words, at = array("I", code).tolist(), _HEADER_WORDS
        while at < len(words):
            count, opcode = divmod(words[at], 1 << 16)
            self._note(opcode, words[at + 1 : at + count])
            at += count

    def _note(self, opcode: int, operands: list[int]) -> None:
        if opcode in (_NAME, _MEMBER_NAME, _DECORATE, _MEMBER_DECORATE):
            target = operands.pop(0)
            member = operands.pop(0) if opcode in (_MEMBER_NAME, _MEMBER_DECORATE) else None
            if opcode in (_NAME, _MEMBER_NAME):
                self.names[target, member] = array("I", operands).tobytes().partition(b"\0")[0].decode()
            else:
                self.decorations[target, member, operands[0]] = operands[-1]
        elif opcode in (_ARRAY, _RUNTIME_ARRAY):
            self.elements[operands[0]] = operands[1]
        elif opcode == _STRUCT:
            self.structs[operands[0]] = operands[1:]
        elif opcode == _POINTER:
            self.pointees[operands[0]] = operands[2]
        elif opcode == _VARIABLE:
            self.variables.append(operands)

    def without_arrays(self, type: int) -> tuple[int, tuple[int, ...]]:
        """The innermost element, and the strides on the way."""
        strides = []
        while type in self.elements:
            strides.append(self.decorations.get((type, None, _ARRAY_STRIDE), 0))
            type = self.elements[type]
        return type, tuple(strides)

    def members(self, struct: int, prefix: str) -> Iterator[tuple[str, Placement]]:
        for index, type in enumerate(self.structs.get(struct, [])):
            element, strides = self.without_arrays(type)
            path = prefix + self.names[struct, index]
            matrix_stride = self.decorations.get((struct, index, _MATRIX_STRIDE), 0)
            row_major = matrix_stride > 0 and (struct, index, _ROW_MAJOR) in self.decorations
            yield path, Placement(self.decorations.get((struct, index, _OFFSET), -1), strides, matrix_stride, row_major)
            yield from self.members(element, f"{path}.")


def first_difference(ours: Placements, theirs: Placements) -> str | None:
    """glslang makes blocks of its own for atomic counters and loose uniforms, which a source does not declare."""
    for name in sorted(ours.keys() | {name for name in theirs if not name.startswith("gl_")}):
        if name not in ours or name not in theirs:
            return f"only {'we have' if name in ours else 'glslang has'} the block {name}"
        for one, other in zip(ours[name], theirs[name], strict=False):
            if one != other:
                return f"in {name}, we have {one} and glslang has {other}"
        if len(ours[name]) != len(theirs[name]):
            return f"{name} has {len(ours[name])} members, but {len(theirs[name])} for glslang"
    return None


def _glslang_module(row: corpus.Row) -> bytes:
    """glslang makes SPIR-V only of newer GLSL, so a source that it refuses is tried again as a newer version."""
    if row.env != "opengl" and not row.needs_auto_map:
        try:
            return shaderc.Compilation(row.path, row.stage, row.env, row.defines, row.include_dirs).run()
        except Refused:
            pass
    source = row.path.read_text("utf-8-sig", "replace")
    flags = ["--aml", "--amb", *(f"-D{name}={value}" for name, value in row.defines.items())]
    flags += [f"-I{folder}" for folder in (row.path.parent, *row.include_dirs)]
    flags.append("-P#extension GL_GOOGLE_include_directive : enable\n")
    refusals = []
    for version in ([], ["--glsl-version", "460"], ["--glsl-version", "320es"]):
        try:
            return glslang.compile(source, row.stage, row.env, flags=[*flags, *version])
        except Refused as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _judge(row: corpus.Row) -> tuple[str, str]:
    """The verdict, and what to say of it."""
    if not row.path.is_file():
        return "absent", ""
    try:
        ours = reflected_placements(shadeloom.load(row.path, **row.options).reflection)
    except shadeloom.Error as error:
        return "refused", error.diagnostics[0].message
    if not ours:
        return "without blocks", ""
    try:
        theirs = decorated_placements(_glslang_module(row))
    except Refused as refusal:
        return "glslang makes no SPIR-V", next((line for line in str(refusal).splitlines() if "ERROR" in line), "")
    difference = first_difference(ours, theirs)
    return ("different", difference) if difference else ("equal", "")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.layouts", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("--at-least", type=int, default=1, metavar="N", help="how many rows must be equal")
    arguments = parser.parse_args()
    verdicts: Counter[str] = Counter()
    for row in corpus.selected_rows(parser, arguments):
        if row.valid:
            verdict, remark = _judge(row)
            verdicts[verdict] += 1
            if remark:
                print(f"{row.name}: {verdict}: {remark}")
    for verdict, count in verdicts.most_common():
        print(f"{count:6} {verdict}")
    return 1 if verdicts["different"] or verdicts["equal"] < arguments.at_least else 0


if __name__ == "__main__":
    sys.exit(main())
