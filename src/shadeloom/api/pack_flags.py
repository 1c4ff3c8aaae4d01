"""Between a container's option flags and shadeloom's own options.

Some flags and options say the same. The options give those flags their first values, the caller's flags override them,
and then the options follow the flags. So what a container records is always what was done.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Final

from shadeloom.api.options import WriteOptions, bad_option, short_stage_name, unknown_choice
from shadeloom.container.codes import SHORT_STAGES, stage_bits
from shadeloom.container.flags import FLAGS, Flag

FlagValue = bool | int | str | Iterable[str]

# Each in the order of its flag's values.
_UNROLL: Final = ("auto", "never", "always")
_WARN_UNSET: Final = ("default", "never", "always")
_SWITCH: Final = {"FALSE": 0, "NO": 0, "OFF": 0, "TRUE": 1, "YES": 1, "ON": 1}
_SECTIONS: Final = ("outputAssembly", "outputGpuBinaries", "outputPerfStats", "outputShaderReflection")

GLSL, GLES, SPIRV = range(3)
HASHES, SOURCES, LINES = 1, 2, 3  # What each debug level adds.


def checked_flags(flags: Mapping[str, FlagValue] | None) -> dict[str, int]:
    """Names may be written in any case, and with `_` or `-` between words."""
    if flags is not None and not isinstance(flags, Mapping):
        raise bad_option(f"flags must be a mapping, not {type(flags).__name__}")
    by_spelling = {name.lower(): flag for name, flag in FLAGS.items()}
    checked = {}
    for name, value in (flags or {}).items():
        flag = by_spelling.get(str(name).lower().replace("_", "").replace("-", ""))
        if flag is None:
            raise unknown_choice("option flag", name, FLAGS)
        checked[flag.name] = _number(flag, value)
    return checked


def _number(flag: Flag, value: FlagValue) -> int:
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) <= 2:
        value = int(value)
    if isinstance(value, int):
        count = len(flag.choices) or 1 << flag.width
        if not 0 <= value < count:
            raise bad_option(f"{flag.name} cannot be {value}", f"it goes from 0 to {count - 1}")
        return int(value)
    if flag.width > 1 and not flag.choices and isinstance(value, Iterable):
        names = value.split(",") if isinstance(value, str) else list(value)
        return stage_bits(SHORT_STAGES if names == ["all"] else map(short_stage_name, names))
    words = {word: number for number, word in enumerate(flag.choices)} or _SWITCH
    if str(value).upper() not in words:
        raise unknown_choice(f"value of {flag.name}", value, words)
    return words[str(value).upper()]


def flags_of(options: WriteOptions) -> dict[str, int]:
    return {
        **dict.fromkeys(_SECTIONS, 1),
        "outputDebugInfo": LINES if options.debug else 0 if options.strip else HASHES,
        "optLevel": int(not options.optimize),
        "enableFastMathMask": stage_bits(options.fast_math),
        "unrollControl": _UNROLL.index(options.unroll),
        "warnUninitControl": _WARN_UNSET.index(options.warn_unset),
    }


def following(options: WriteOptions, flags: Mapping[str, int]) -> WriteOptions:
    return options.replace(
        debug=flags["outputDebugInfo"] == LINES and not options.strip,
        optimize=not flags["optLevel"],
        fast_math=tuple(stage for stage in SHORT_STAGES if flags["enableFastMathMask"] & stage_bits([stage])),
        unroll=_UNROLL[flags["unrollControl"]],
        warn_unset=_WARN_UNSET[flags["warnUninitControl"]],
        statistics=bool(flags["outputPerfStats"]),
    )


def language_of(flags: Mapping[str, int]) -> str | None:
    """The language to read the sources as, if the flags name one."""
    return None if "language" not in flags else "spirv" if flags["language"] == SPIRV else "glsl"
