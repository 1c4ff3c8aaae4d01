"""Checks a corpus of Direct3D 9 files, with the shaders inside effects.

Every file that MojoShader reads must be read. Every shader must come back from its disassembly as the same tokens, and
every listing of Microsoft's must assemble to its binary. At least 99% of the shaders must translate to each target, as
code that the independent compilers accept. Exits with 1 otherwise.
"""

import argparse
import os
import re
import struct
import sys
from collections.abc import Sequence

import shadeloom
from tools import d3d9_corpus
from tools.child import ChildDied
from tools.conformance import runner
from tools.conformance.translations import judge_of
from tools.d3d9_corpus import Row, bytecode_of
from tools.oracles import Missing, spirv_val
from tools.table import format_table

TARGETS = ("spirv", "glsl", "essl:300", "hlsl", "wgsl", "msl")
LEAST_ACCEPTED = 0.99
_BATCH = 24
_BATCH_SECONDS = 600
_COMMENT = 0xFFFE
_END = 0x0000FFFF

Verdicts = dict[str, str]  # What is wrong with each file or shader; empty if nothing is.


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.d3d9", description=__doc__)
    d3d9_corpus.add_arguments(parser)
    parser.add_argument("-t", "--target", action="append", choices=TARGETS, help="only this one (may be repeated)")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count() or 1, help="how many processes to use")
    arguments = parser.parse_args(argv)
    targets = arguments.target or TARGETS
    try:
        for target in targets:
            (spirv_val.probe if target == "spirv" else judge_of(target).probe)()
    except Missing as reason:
        parser.error(str(reason))
    rows = d3d9_corpus.selected_rows(parser, arguments)

    results = _check_files(rows)
    is_good = not any(results["read"][row.name] for row in rows if row.peer_reads)
    is_good = is_good and not any(results["round trip"].values()) and not any(results["listing"].values())
    readable = [row for row in rows if not results["read"][row.name]]
    for target in targets:
        verdicts = results[target] = _translate_all(readable, target, arguments.jobs)
        is_good = is_good and _passed(verdicts) >= LEAST_ACCEPTED * len(verdicts)
    lines = [[check, str(len(verdicts)), str(_passed(verdicts))] for check, verdicts in results.items()]
    print(format_table(["check", "tried", "passed"], lines))
    for check, verdicts in results.items():
        for name, fault in verdicts.items():
            if fault:
                print(f"{check}: {name}: {fault[:240]}")
    return 0 if is_good else 1


def _passed(verdicts: Verdicts) -> int:
    return sum(not fault for fault in verdicts.values())


def _check_files(rows: Sequence[Row]) -> dict[str, Verdicts]:
    results: dict[str, Verdicts] = {"read": {}, "round trip": {}, "listing": {}}
    for row in rows:
        try:
            shaders = row.load()
        except shadeloom.Error as error:
            results["read"][row.name] = error.diagnostics[0].message
            continue
        results["read"][row.name] = ""
        binaries = {name: without_comments(bytecode_of(shader)) for name, shader in shaders.items()}
        for name, shader in shaders.items():
            results["round trip"][name] = _assembly_fault(str(shader.compile("d3dasm").code), [binaries[name]])
        if row.listing is not None and row.listing.is_file():
            for index, text in enumerate(_listed_shaders(row.listing.read_text(encoding="latin-1"), row.kind)):
                results["listing"][f"{row.name}, listing {index}"] = _assembly_fault(text, list(binaries.values()))
    return results


def _listed_shaders(listing: str, kind: str) -> list[str]:
    """An effect's listing has each shader in braces, after the code of its preshader."""
    if kind == "shader":
        return [listing]
    return re.findall(r"^\s*([vp]s_\d_\w+\s*$[^}]*)}", listing, re.MULTILINE)


def _assembly_fault(text: str, binaries: Sequence[bytes]) -> str:
    try:
        code = shadeloom.compile(text, "d3d9", language="d3dasm").code
    except shadeloom.Error as error:
        return f"line {error.diagnostics[0].line}: {error.diagnostics[0].message}"
    return "" if code in binaries else "it assembles to other tokens"


def without_comments(bytecode: bytes) -> bytes:
    """This knows no opcodes. Model 1 has no lengths, but there only a `def` has operands without their top bit."""
    words = struct.unpack(f"<{len(bytecode) // 4}I", bytecode)
    kept, place = [words[0]], 1
    while words[place] != _END:
        word = words[place]
        if word & 0xFFFF == _COMMENT and not word >> 31:
            place += 1 + (word >> 16)
            continue
        length = 0 if word >> 31 else 5 if word & 0xFFFF == 81 else word >> 24 & 0xF
        kept += words[place : place + 1 + length]
        place += 1 + length
    return struct.pack(f"<{len(kept) + 1}I", *kept, _END)


def _translate_all(rows: Sequence[Row], target: str, jobs: int) -> Verdicts:
    batches = [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
    trials = [(batch, target) for batch in batches]
    answers = runner.call_all("tools.conformance.d3d9:translate", trials, jobs, _BATCH_SECONDS)
    verdicts: Verdicts = {}
    for batch, answer in zip(batches, answers, strict=True):
        is_lost = isinstance(answer, ChildDied)
        verdicts |= {name: f"crash: {answer}" for row in batch for name in row.load()} if is_lost else answer
    return verdicts


def translate(rows: Sequence[Row], target: str) -> Verdicts:
    """This runs in a child process."""
    verdicts: Verdicts = {}
    texts: dict[str, tuple[str, str]] = {}
    for name, shader in (item for row in rows for item in row.load().items()):
        try:
            output = shader.compile(target)
        except shadeloom.Error as error:
            verdicts[name] = f"refused: {error.diagnostics[0].message}"
            continue
        if isinstance(output.code, bytes):
            verdicts[name] = spirv_val.validate(output.code, "vulkan1.0") or ""
        else:
            texts[name] = (output.code, "frag" if bytecode_of(shader)[2] == 0xFF else "vert")
    complaints = judge_of(target).complaints(list(texts.values())) if texts else []
    return verdicts | {name: complaint or "" for name, complaint in zip(texts, complaints, strict=True)}


if __name__ == "__main__":
    sys.exit(main())
