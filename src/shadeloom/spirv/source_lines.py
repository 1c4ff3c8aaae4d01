"""What a module says of the source that it was compiled from: the files, their text, and the line of each instruction.

The reader skips all that, since a position in the IR is a word of the module. It is looked up here when the module is
written again with debug information.
"""

from __future__ import annotations

from shadeloom.diagnostics import Report, SourceMap
from shadeloom.diagnostics.sources import Location
from shadeloom.spirv.binary import FlatModule, Instruction, decode, pack
from shadeloom.spirv.reader.blocks import is_terminator
from shadeloom.spirv.tables import opcodes


class SourceLines:
    """`texts` goes by the name of the file, and `locations` by the offset of the instruction."""

    def __init__(self, data: bytes) -> None:
        module = decode(data, "<input>", Report(SourceMap()))
        self.texts = _texts(module)
        self.locations = _locations(module)


def _texts(module: FlatModule) -> dict[str, bytes]:
    pieces: dict[str, list[bytes]] = {}
    current: list[bytes] = []
    for inst in module.instructions:
        if inst.opcode == opcodes.SOURCE:
            current = [_bytes_from(inst, 3)]
            name = _file_name(module, inst.word(2)) if inst.size > 2 else None
            if name is not None:
                pieces.setdefault(name, current)
        elif inst.opcode == opcodes.SOURCE_CONTINUED:
            current.append(_bytes_from(inst, 0))
    return {name: b"".join(text) for name, text in pieces.items()}


def _locations(module: FlatModule) -> dict[int, Location]:
    """An OpLine holds until the next, an OpNoLine, or the end of the block."""
    names: dict[int, str | None] = {}
    locations: dict[int, Location] = {}
    current: Location | None = None
    for inst in module.instructions:
        if inst.opcode == opcodes.LINE:
            file, line, column = inst.words
            if file not in names:
                names[file] = _file_name(module, file)
            name = names[file]
            current = None if name is None else Location(name, line, column)
        elif current is not None:
            locations[inst.offset] = current
            if inst.opcode == opcodes.NO_LINE or is_terminator(inst.opcode):
                current = None
    return locations


def _file_name(module: FlatModule, id: int) -> str | None:
    string = module.definitions.get(id)
    return module.string(string, 1) if string is not None and string.opcode == opcodes.STRING else None


def _bytes_from(inst: Instruction, start: int) -> bytes:
    return pack(inst.words[start:]).partition(b"\0")[0]
