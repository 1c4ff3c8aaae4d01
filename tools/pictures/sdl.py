"""Draws the entry points of SDL's formats on lavapipe."""

import struct
from collections.abc import Mapping
from typing import Any

import shadeloom
from tools.oracles import lavapipe
from tools.oracles.jobs import Draw, Resource, Slot
from tools.pictures.scene import TRIANGLE

_HEADER_WORDS = 5
_ENTRY_POINT = 15
_COVERING_TRIANGLE = "#version 450\nlayout(location = 0) in vec2 p;\nvoid main() { gl_Position = vec4(p, 0.5, 1); }"


def as_main(code: bytes) -> bytes:
    """SPIR-V with its entry point renamed to `main`, which is the one that the oracle runs."""
    words = list(struct.unpack(f"<{len(code) // 4}I", code))
    start = _HEADER_WORDS
    while words[start] & 0xFFFF != _ENTRY_POINT:
        start += words[start] >> 16
    name_length = code[4 * (start + 3) :].index(0) // 4 + 1
    words[start + 3 : start + 3 + name_length] = struct.unpack("<2I", b"main\0\0\0\0")
    words[start] += (2 - name_length) << 16
    return struct.pack(f"<{len(words)}I", *words)


def draw(
    source: Any,
    attributes: dict[int, list[tuple[float, ...]]] | None = None,
    resources: Mapping[Slot, Resource] | None = None,
    side: int = 1,
) -> list[float]:
    """Without `attributes`, only the source's fragment shader is used, and it covers the picture."""
    vertex = source if attributes else _COVERING_TRIANGLE
    stages = {
        stage: as_main(bytes_of(shadeloom.compile(text, stage=stage)))
        for stage, text in (("vert", vertex), ("frag", source))
    }
    job = Draw(stages=stages, size=(side, side), attributes=attributes or {0: TRIANGLE})
    job.resources = dict(resources or {})
    return lavapipe.run(job).pixels


def bytes_of(output: shadeloom.Output) -> bytes:
    assert isinstance(output.code, bytes)
    return output.code
