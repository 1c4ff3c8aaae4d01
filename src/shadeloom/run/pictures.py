"""Picture files, by way of Pillow."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from shadeloom.diagnostics import CompileError
from shadeloom.diagnostics.report import error_without_source
from shadeloom.run.lanes import Dense
from shadeloom.run.vectors import to_normalized


def read_picture(source: Any) -> Dense:
    """A path or one of Pillow's pictures as RGBA, top row first."""
    from PIL import Image

    if not isinstance(source, str | os.PathLike):
        return _as_rgba(source)
    try:
        with Image.open(source) as picture:
            return _as_rgba(picture)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as problem:
        reason = getattr(problem, "strerror", None) or "it is not a picture that can be decoded"
        name = os.fsdecode(source)
        message = f"cannot read the picture '{name}': {reason}"
        raise CompileError([error_without_source("unreadable-file", name, message)]) from None


def _as_rgba(picture: Any) -> Dense:
    """Pillow would clip greys of more than 8 bits."""
    if picture.mode == "F" or picture.mode.startswith("I"):
        grey = np.asarray(picture, np.float32 if picture.mode == "F" else np.uint16)
        return np.stack([grey] * 3, axis=-1)
    return np.asarray(picture.convert("RGBA"))


def encode_picture(frames: Iterable[Dense], format: str, has_alpha: bool, seconds_per_frame: float) -> bytes:
    """Several frames make an animation that loops. Colours are clamped, and written as they are, with no gamma."""
    from PIL import Image

    channels = 4 if has_alpha else 3
    first, *rest = [Image.fromarray(to_normalized(np.dtype(np.uint8), frame[..., :channels])) for frame in frames]
    duration = _gif_delays(1 + len(rest), seconds_per_frame) if format == "GIF" else 1000 * seconds_per_frame
    timing = {"save_all": True, "append_images": rest, "duration": duration, "loop": 0}
    file = io.BytesIO()
    first.save(file, format, **(timing if rest else {}))
    return file.getvalue()


def _gif_delays(count: int, seconds_per_frame: float) -> list[int]:
    """In milliseconds. A GIF counts hundredths of a second, and viewers take less than two of them for ten."""
    starts = [round(100 * seconds_per_frame * frame) for frame in range(count + 1)]
    return [10 * max(end - start, 2) for start, end in pairwise(starts)]
