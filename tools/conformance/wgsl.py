"""Judges WGSL: it must pass Tint, and naga too unless it uses subgroups."""

from collections.abc import Sequence

from tools.oracles import naga, tint


def probe() -> None:
    tint.probe()
    naga.probe()


def complaint(code: str) -> str | None:
    """The first complaint of either compiler, on one line, or None if both take the shader."""
    for name, found in (("Tint", tint.check(code)), ("naga", naga.check(code) if naga.has_features_of(code) else None)):
        if found:
            return f"{name}: {' '.join(found.split())}"
    return None


def complaints(codes: Sequence[str]) -> list[str | None]:
    return [complaint(code) for code in codes]
