"""The hashes that name outputs and cache entries."""

from __future__ import annotations

import hashlib
import os
from functools import cache

import shadeloom


def digest(*parts: str | bytes) -> str:
    """128 bits in hexadecimal. Where one part ends counts too."""
    state = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()[:32]


@cache
def compiler_stamp() -> str:
    """Changes with our version, and also with any edit of an installation from source."""
    stamps = [shadeloom.__version__]
    folders = [os.path.dirname(shadeloom.__file__)]
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.name.endswith(".py"):
                status = entry.stat()
                stamps.append(f"{entry.name} {status.st_size} {status.st_mtime_ns}")
            elif entry.is_dir() and entry.name != "__pycache__":
                folders.append(entry.path)
    return digest(*sorted(stamps))
