"""The keys of a project's settings, and the shape of each one's value."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Final

from shadeloom.diagnostics import suggest
from shadeloom.project.document import Document
from shadeloom.project.toml_places import KeyPath


@dataclass(frozen=True)
class Shape:
    description: str
    fits: Callable[[Any], bool]


def _either(*shapes: Shape) -> Shape:
    return Shape(", or ".join(each.description for each in shapes), lambda v: any(each.fits(v) for each in shapes))


def _list_of(item: Shape, description: str) -> Shape:
    return Shape(description, lambda value: isinstance(value, list | tuple) and all(map(item.fits, value)))


def _table_of(item: Shape, description: str) -> Shape:
    return Shape(description, lambda value: isinstance(value, Mapping) and all(map(item.fits, value.values())))


_FLAG: Final = Shape("true or false", lambda value: isinstance(value, bool))
_COUNT: Final = Shape("a whole number above 0", lambda value: type(value) is int and value > 0)
_TEXT: Final = Shape("a string", lambda value: isinstance(value, str | os.PathLike) and "\0" not in str(value))
_TEXTS: Final = _either(_list_of(_TEXT, "a list of strings"), _TEXT)
_NAMES: Final = _table_of(_TEXT, "a table of strings")
_VALUE: Final = Shape(
    "a value", lambda value: isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
)
_CHOICES: Final = _table_of(_either(_VALUE, _list_of(_VALUE, "")), "a table such as { FOG = [0, 1] }")
_TABLE: Final = Shape("a table", lambda value: isinstance(value, Mapping))
_ENTRIES: Final = _list_of(_TABLE, "an array of tables, with double brackets around each header")

READ_KEYS: Final = {
    "stage": _TEXT,
    "entry": _TEXT,
    "env": _TEXT,
    "defines": _table_of(_VALUE, "a table such as { FOG = 1 }"),
    "include_dirs": _TEXTS,
    "include_roots": _TEXTS,
    "header": _TEXT,
    "sampler_types": _NAMES,
}
WRITE_KEYS: Final = {
    "optimize": _FLAG,
    "fast_math": _either(_FLAG, _TEXTS),
    "unroll": _TEXT,
    "warn_unset": _TEXT,
    "preset": _TEXT,
    "debug": _FLAG,
    "strip": _FLAG,
    "flip_y": _FLAG,
    "depth_range": _TEXT,
    "half_pixel": _FLAG,
    "alpha_test": _TEXT,
    "attribute_swizzles": _NAMES,
    "statistics": _FLAG,
}
LINK_KEYS: Final = {"bindings": _TABLE, "separable": _FLAG, "feedback": _TEXTS, "feedback_mode": _TEXT}

# These can stand in an entry, or at the top for all entries.
SHARED_KEYS: Final = {
    "targets": _TEXTS,
    "language": _TEXT,
    "variants": _CHOICES,
    "constants": _CHOICES,
    "exclude": _list_of(_CHOICES, "a list of tables such as [{ FOG = 0, LIGHTS = 4 }]"),
    **READ_KEYS,
    **WRITE_KEYS,
}
PROJECT_KEYS: Final = {
    "out": _TEXT,
    "c_header": _TEXT,
    "cache_dir": _TEXT,
    "cache_megabytes": _COUNT,
    "shaders": _ENTRIES,
    "programs": _ENTRIES,
    **SHARED_KEYS,
}
SHADER_KEYS: Final = {"files": _TEXTS, **SHARED_KEYS}
PROGRAM_KEYS: Final = {"name": _TEXT, **SHADER_KEYS, **LINK_KEYS}

_TABLE_NAMES: Final = (("at the top", PROJECT_KEYS), ("in [[shaders]]", SHADER_KEYS), ("in [[programs]]", PROGRAM_KEYS))


def checked(document: Document, path: KeyPath, table: Mapping[str, Any], keys: Mapping[str, Shape]) -> dict[str, Any]:
    """The keys of a table that are known and have the right shape. The others are reported."""
    good = {}
    for key, value in table.items():
        if key not in keys:
            document.error((*path, key), f"there is no key '{key}' here", "unknown-key").hint(_advice(str(key), keys))
        elif not keys[key].fits(value):
            document.error((*path, key), f"'{key}' takes {keys[key].description}")
        else:
            good[key] = value
    return good


def _advice(key: str, keys: Mapping[str, Shape]) -> str:
    home = next((name for name, others in _TABLE_NAMES if key in others), None)
    if home is not None:
        return f"it belongs {home}"
    similar = suggest(key, keys)
    return f"did you mean '{similar}'?" if similar else f"the keys are {', '.join(sorted(keys))}"


def as_list(value: Any) -> list[Any]:
    """One value may stand for a list of one."""
    return list(value) if isinstance(value, list | tuple) else [value]
