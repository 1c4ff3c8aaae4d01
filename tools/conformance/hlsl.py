"""Judges HLSL: DXC must make valid DXIL of it, as HLSL 2018 and as HLSL 2021."""

import re
from collections.abc import Sequence

from tools.oracles import dxc

_HEADER = re.compile(r"// Profile (?P<stage>\ws)_(?P<major>\d)_(?P<minor>\d), entry point (?P<entry>\w+)")
_STAGES = {profile: stage for stage, profile in dxc.PROFILES.items()}


def probe() -> None:
    dxc.probe()


def profile(code: str) -> tuple[str, str, str]:
    """The stage, shader model and entry point that the first line of our HLSL states."""
    header = _HEADER.match(code)
    if header is None:
        raise ValueError("the first line states no profile")
    return _STAGES[header["stage"]], f"{header['major']}.{header['minor']}", header["entry"]


def complaint(code: str) -> str | None:
    """DXC's complaint on one line, or None if it takes the shader."""
    found = dxc.validate(code, *profile(code))
    return found and " ".join(found.split())


def complaints(codes: Sequence[str]) -> list[str | None]:
    return [complaint(code) for code in codes]
