"""Damages SPIR-V, effects and containers at random, and checks that shadeloom answers each in good order.

    python -m tools.mutate [--corpus FOLDER] [--count N] [--seed N] [--keep FOLDER]

Every step must give a result or one of shadeloom's errors, and an error about a damaged binary must name its word or
byte. A module that decodes must also come back unchanged from its text, and a container from being written. Mutants
run in child processes with limited time and memory, so a crash, a hang or a huge allocation costs one mutant. A mutant
depends only on the seed, its number and the originals.
"""

import argparse
import json
import os
import random
import re
import resource
import struct
import sys
import traceback
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import shadeloom
from shadeloom import spirv
from shadeloom.api.archives import is_container, is_effect, open_archive
from shadeloom.api.options import ReadOptions, WriteOptions
from shadeloom.api.unpacking import Unpacked
from tools.child import ROOT, Child, ChildDied

_SECONDS = 20.0
_MEMORY_BYTES = 1 << 30
_HEADER_WORDS = 5
_PLACE = re.compile(r"(word|byte) \d+( of the unpacked body)? \(.+?\): ", re.DOTALL)
_SPIRV_MAGIC = b"\x03\x02\x23\x07"
_EDGES = (0, 1, 2, 3, 4, 32, 64, 255, 0xFFFF, 0x10000, 0x3FFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
_ODD_TOKENS = (
    *("=", "%", '"', "\\", ";", "!", "|", "\0", "\u00e9", "!0", "!0xffffffff", "%0", "%4294967296", "-1", "0x", "0"),
    *("1e999", "0x1p+99999999999", "4294967295", "9" * 5000, "OpUnknown(1, 0)", "OpUnknown(", '"\\', "None|None"),
)
_COMPUTE_SHADER = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int N = 3;
layout(binding = 0) buffer Data { double total; mat3 turn; uint counts[]; };
layout(binding = 1, r32ui) uniform uimage2D image;
shared float tile[N * 2];
int pick(inout int x) { switch (x++) { case 0: x += 2; case -1: break; default: return N; } return x; }
void main() {
    for (int i = 0; i < N; i++) {
        if (pick(i) > 4 && total < 0.1lf) continue;
        tile[i] = sqrt(turn[i].y);
    }
    barrier();
    atomicAdd(counts[gl_LocalInvocationIndex], imageLoad(image, ivec2(tile[1])).x);
}
"""


def own_modules() -> list[bytes]:
    """Originals that need no corpus."""
    outputs = [
        shadeloom.compile(_COMPUTE_SHADER, stage="comp"),
        shadeloom.compile(_COMPUTE_SHADER, stage="comp", env="vulkan1.3", debug=True),
        shadeloom.compile(ROOT / "examples" / "pbr.frag"),
    ]
    return [output.code for output in outputs if isinstance(output.code, bytes)]


def mutant(originals: Sequence[bytes], seed: int, number: int) -> bytes | str:
    """Of SPIR-V, one in four is assembly."""
    chance = random.Random(f"{seed} {number}")
    code = chance.choice(originals)
    if _is_archive(code):
        return _damage_archive(code, chance)
    return _damage_text(spirv.disassemble(code), chance) if number % 4 == 3 else _damage_binary(code, chance)


def judge(source: bytes | str) -> str:
    """How a mutant ended: "compiled", "refused", or "FAULT" and what went wrong."""
    try:
        if isinstance(source, bytes) and _is_archive(source):
            _check_archive(source)
            return "compiled"
        if isinstance(source, bytes):
            _check_flat_layer(source)
        shadeloom.compile(source, language="spirv" if isinstance(source, bytes) else "spvasm")
    except shadeloom.Error as error:
        first = error.diagnostics[0]
        if isinstance(source, bytes) and isinstance(error, shadeloom.CompileError) and not _PLACE.match(first.message):
            return f"FAULT an error names no place: [{first.code}] {first.message}"
        return "refused"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = "/".join(Path(frame.filename).parts[-2:])
        return f"FAULT {type(error).__name__} at {place}:{frame.lineno}: {error}"[:300]
    return "compiled"


def judge_in_child(source: bytes | str) -> str:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    return judge(source)


def _is_archive(data: bytes) -> bool:
    return is_container(data) or is_effect(data)


def _check_archive(data: bytes) -> None:
    archive = open_archive("mutant", data)
    assert archive is not None
    json.dumps(archive.to_json(), allow_nan=False)
    if not (archive.describe() + archive.disassemble()).replace("\n", "").isprintable():
        raise AssertionError("its text holds a control character")
    archive.unpack(Unpacked("mutant"), None, ReadOptions(), WriteOptions())
    if not is_container(data):
        effect = shadeloom.load_effect(data)
        for shader in effect.shaders:
            effect.registers(shader)
            shadeloom.check(shader.compile("ir").code)
    elif bytes(shadeloom.load_container(data)) != data:
        raise AssertionError("it is written back as other bytes")


def _damage_archive(original: bytes, chance: random.Random) -> bytes:
    """Offsets and counts are words, and matter most. The magic number stays, or it would be another kind of file."""
    data = bytearray(original)
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        at, other = (chance.randrange(1, len(data) // 4) * 4 for _ in range(2))
        word = int.from_bytes(data[at : at + 4], "little")
        flipped, near = word ^ 1 << chance.randrange(32), word + chance.choice([-4, -1, 1, 4])
        copied = int.from_bytes(data[other : other + 4], "little")
        word = chance.choice([flipped, near, copied, chance.choice(_EDGES), chance.randrange(len(data))])
        data[at : at + 4] = (word % (1 << 32)).to_bytes(4, "little")
    return bytes(data[: chance.randrange(4, len(data))] if chance.random() < 0.05 else data)


def _check_flat_layer(code: bytes) -> None:
    text = spirv.disassemble(code)
    try:
        again = spirv.disassemble(spirv.assemble(text))
    except shadeloom.Error as error:
        raise AssertionError(f"its text does not assemble: {error.diagnostics[0].message}") from None
    if _without_ids(again) != _without_ids(text):
        raise AssertionError("its text assembles to another module")


def _without_ids(text: str) -> list[str]:
    return re.sub(r"%\w+", "%", text.partition("; Schema")[2]).split()


def _damage_binary(code: bytes, chance: random.Random) -> bytes:
    """Most damage keeps the instructions in step, since the rest never gets past the decoder."""
    words = list(struct.unpack(f"<{len(code) // 4}I", code))
    parts, at = [words[:_HEADER_WORDS]], _HEADER_WORDS
    while at < len(words):
        parts.append(words[at : at + max(words[at] >> 16, 1)])
        at += len(parts[-1])
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        _damage_part(parts, words[3], chance)
    words = [word for part in parts for word in part]
    data = struct.pack(f"{chance.choice('<<<<<<<>')}{len(words)}I", *words)
    return data[: chance.randrange(len(data))] if chance.random() < 0.03 else data


def _damage_part(parts: list[list[int]], bound: int, chance: random.Random) -> None:
    index, other = chance.randrange(len(parts)), chance.randrange(1, len(parts))
    part = parts[index]
    at = chance.randrange(len(part))
    operand = chance.randrange(min(1, len(part) - 1), len(part))
    match chance.randrange(10):
        case 0:
            part[at] ^= 1 << chance.randrange(32)
        case 1:
            part[at] = chance.choice([*_EDGES, chance.getrandbits(32)])
        case 2:
            part[operand] = (part[operand] + chance.choice([-2, -1, 1, 2])) % (1 << 32)
        case 3:
            part[0] = part[0] & 0xFFFF0000 | chance.choice([parts[other][0] & 0xFFFF, chance.randrange(400)])
        case 4:
            part[1:] = chance.choice([part[1:-1], [*part[1:], chance.randrange(bound)]])
            part[0] = len(part) << 16 & 0xFFFF0000 | part[0] & 0xFFFF
        case 5 if len(parts) > 2:
            del parts[other]
        case 6:
            parts.insert(max(index, 1), parts.pop(other) if chance.random() < 0.7 else parts[other].copy())
        case 7:
            alike = chance.choice([each for each in parts if each[0] == part[0] and len(each) == len(part)])
            part[operand] = alike[operand]
        case _:
            part[operand] = chance.randrange(bound)


def _damage_text(text: str, chance: random.Random) -> str:
    lines = [line.split() for line in text.split("\n") if line.strip()]
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        line, other = chance.choice(lines), chance.choice(lines)
        at = chance.randrange(len(line))
        match chance.randrange(6):
            case 0:
                line[at] = chance.choice(_ODD_TOKENS)
            case 1:
                line.insert(at, chance.choice([*_ODD_TOKENS, *other]))
            case 2:
                line[at] = line[at][: chance.randrange(len(line[at]) + 1)]
            case 3:
                line[:], other[:] = other.copy(), line.copy()
            case _:
                line[-1] = other[-1]
    damaged = "\n".join(" ".join(line) for line in lines)
    return damaged[: chance.randrange(len(damaged))] if chance.random() < 0.03 else damaged


def _run_share(originals: list[bytes], options: argparse.Namespace, first: int) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    child = Child(seconds=_SECONDS)
    try:
        for number in range(first, options.count, options.jobs):
            source = mutant(originals, options.seed, number)
            try:
                outcome = child.call("tools.mutate:judge_in_child", source)
            except ChildDied as death:
                outcome = f"FAULT the process died: {death}"
            if outcome.startswith("FAULT"):
                print(f"mutant {number}: {outcome}", flush=True)
                if options.keep:
                    _keep(source, options.keep / f"{options.seed}-{number}")
            outcomes[outcome.split()[0].lower()] += 1
    finally:
        child.close()
    return outcomes


def _keep(source: bytes | str, stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(source, bytes):
        stem.with_suffix(".bin" if _is_archive(source) else ".spv").write_bytes(source)
    else:
        stem.with_suffix(".spvasm").write_bytes(source.encode("utf-8", "surrogateescape"))


def _files_in(folder: Path, largest: int) -> list[bytes]:
    return [
        path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file() and path.stat().st_size <= largest
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description="Feed shadeloom damaged SPIR-V, assembly, effects and containers.")
    parser.add_argument("--corpus", type=Path, help="a folder of such files (default: modules that shadeloom makes)")
    parser.add_argument("--count", type=int, default=2000, help="how many mutants (default: 2000)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--largest", type=int, default=32_768, metavar="BYTES", help="leave out larger originals")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the mutants that fail here")
    options = parser.parse_args()
    found = _files_in(options.corpus, options.largest) if options.corpus else own_modules()
    originals = [code for code in found if code.startswith(_SPIRV_MAGIC) or _is_archive(code)]
    if not originals:
        parser.error("there is no module to start from")
    with ThreadPoolExecutor(options.jobs) as pool:
        shares = pool.map(lambda first: _run_share(originals, options, first), range(options.jobs))
        outcomes = sum(shares, Counter[str]())
    counts = ", ".join(f"{outcomes[name]} {name}" for name in ("compiled", "refused"))
    print(f"{options.count} mutants of {len(originals)} modules: {counts}, {outcomes['fault']} faults")
    return 1 if outcomes["fault"] else 0


if __name__ == "__main__":
    sys.exit(main())
