"""Reads a corpus of Direct3D 9 files: a folder with `d3d9/manifest.jsonl`, one row for each file."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import shadeloom


@dataclass(frozen=True)
class Row:
    name: str
    path: Path
    kind: str  # "shader", "asm", "effect" or "xnb".
    listing: Path | None  # Microsoft's disassembly.
    peer_reads: bool  # Whether MojoShader does.

    def load(self) -> dict[str, shadeloom.Shader]:
        """The shaders in the file, each under a name of its own."""
        if self.kind in ("shader", "asm"):
            return {self.name: shadeloom.load(self.path)}
        return {f"{self.name}#{index}": each for index, each in enumerate(shadeloom.load_effect(self.path).shaders)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="a folder that holds d3d9/manifest.jsonl")
    parser.add_argument("-k", "--match", default="", metavar="TEXT", help="only files whose name holds this text")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth file")


def selected_rows(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> list[Row]:
    """The rows that pass the filters and whose files are there. It prints how many are absent."""
    manifest = arguments.corpus / "d3d9" / "manifest.jsonl"
    if not manifest.is_file():
        parser.error(f"{manifest} does not exist")
    folder = manifest.absolute().parent
    rows = []
    for record in map(json.loads, manifest.read_text(encoding="utf-8").splitlines()):
        listing = folder / record["listing"] if record["listing"] else None
        rows.append(Row(record["path"], folder / record["path"], record["kind"], listing, record["peer_ok"]))
    rows = [row for row in rows if arguments.match in row.name][:: arguments.every]
    present = [row for row in rows if row.path.is_file()]
    if not present:
        parser.error("no file of the corpus passes the filters")
    print(f"{len(present)} files, and {len(rows) - len(present)} more that are absent")
    return present


def bytecode_of(shader: shadeloom.Shader) -> bytes:
    code = shader.compile("d3d9").code
    assert isinstance(code, bytes)
    return code
