"""Checking what the caller asked for, before any source is read."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final, Self, SupportsFloat, cast, final

from shadeloom._native import mypyc_attr
from shadeloom.api.stages import STAGE_NAMES, STAGES
from shadeloom.diagnostics import Error, UnsupportedError, suggest
from shadeloom.diagnostics.disk import Disk
from shadeloom.diagnostics.opening import Source, open_source
from shadeloom.diagnostics.report import error_without_source

ENVS: Final = ("auto", "opengl", "vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4")
DEPTH_RANGES: Final = ("zero_to_one", "minus_one_to_one")
UNROLLING: Final = ("auto", "never", "always")
WARN_UNSET: Final = ("default", "never", "always")
PRESETS: Final = ("sdl3",)
SAMPLER_TYPES: Final = ("2d", "cube", "3d")
COMPARISONS: Final = ("never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always")
_LONGEST_ID: Final = 10

FilePath = str | os.PathLike[str]
Defines = Mapping[str, str | int | float | None]
# A key is an id or a name. Its type is left open, since a `dict[int, ...]` is no `Mapping[int | str, ...]`.
Constants = Mapping[Any, SupportsFloat]
SamplerTypes = Mapping[Any, str]


@mypyc_attr(native_class=False)
class OptionError(Error, ValueError):
    """An argument has a value that means nothing. To the command line, that is wrong usage."""


def bad_option(message: str, hint: str = "") -> OptionError:
    return OptionError([error_without_source("bad-option", "<options>", message, hint)])


def unsupported_option(message: str, hint: str = "") -> UnsupportedError:
    return UnsupportedError([error_without_source("unsupported-option", "<options>", message, hint)])


def unknown_choice(what: str, value: object, choices: Iterable[str]) -> OptionError:
    names = list(choices)
    similar = suggest(str(value), names)
    hint = f"did you mean '{similar}'?" if similar else f"the choices are {', '.join(names)}"
    return bad_option(f"there is no {what} {value!r}", hint)


@mypyc_attr(serializable=True)
class _Options:
    """A constructor takes values of any type, since compiled code would refuse a wrong one without a hint."""

    def state(self) -> dict[str, object]:
        """The attributes, by name."""
        return cast(dict[str, object], self.__getstate__())

    def replace(self, **changes: object) -> Self:
        """A copy with some attributes changed, to values in plain form."""
        from copy import copy

        changed = copy(self)
        for name, value in changes.items():
            setattr(changed, name, value)
        return changed


@final
class ReadOptions(_Options):
    """How to read a source, checked and in plain form. `header` becomes a name and a content."""

    def __init__(
        self,
        stage: object = None,
        entry: object = None,
        env: object = "auto",
        defines: Defines | None = None,
        include_dirs: Sequence[FilePath] | FilePath = (),
        *,
        include_roots: Sequence[FilePath] | FilePath | None = None,
        header: Source | None = None,
        sampler_types: SamplerTypes | None = None,
        library: bool = False,
    ) -> None:
        if entry is not None and not isinstance(entry, str):
            raise bad_option(f"{entry!r} cannot be the name of an entry point")
        self.stage = None if stage is None else short_stage_name(stage)
        self.entry: str | None = entry
        self.env = _choice("environment", env, ENVS)
        self.defines = {name: _macro_text(name, each) for name, each in _items("defines", defines)} if defines else {}
        self.include_dirs = _folders(include_dirs) if include_dirs else []
        self.include_roots = None if include_roots is None else _folders(include_roots)
        self.header = None if header is None else open_source(header, "<header>")
        self.sampler_types = _sampler_types(sampler_types) if sampler_types else {}
        self.library = library
        self.forced_version: tuple[int, str] | None = None  # GLSL's version and profile, whatever `#version` says
        self.disk: Disk | None = None  # in place of the real one

    def open_disk(self) -> Disk:
        return self.disk or Disk(self.include_roots)


@final
class WriteOptions(_Options):
    """How to write a shader, checked and in plain form. `fast_math` becomes the stages that have it."""

    def __init__(
        self,
        *,
        optimize: object = False,
        fast_math: object = False,
        unroll: object = "auto",
        warn_unset: object = None,
        constants: Constants | None = None,
        preset: object = None,
        debug: object = False,
        strip: object = False,
        flip_y: object = False,
        depth_range: object = None,
        half_pixel: object = False,
        alpha_test: object = None,
        attribute_swizzles: Mapping[str, str] | None = None,
        statistics: object = False,
    ) -> None:
        if debug and strip:
            raise bad_option("debug information cannot be both added and stripped")
        self.optimize = bool(optimize)
        self.fast_math = _stages(fast_math) if fast_math else ()
        self.unroll = _choice("way to unroll", unroll, UNROLLING)
        self.warn_unset = _choice("mode of warn_unset", warn_unset or ("default" if optimize else "never"), WARN_UNSET)
        self.constants = constant_values(constants) if constants else {}
        self.preset = None if preset is None else _choice("preset", preset, PRESETS)
        self.debug = bool(debug)
        self.strip = bool(strip)
        self.flip_y = bool(flip_y)
        self.depth_range = None if depth_range is None else _choice("depth range", depth_range, DEPTH_RANGES)
        self.half_pixel = bool(half_pixel)
        self.alpha_test = None if alpha_test is None else _choice("alpha test", alpha_test, COMPARISONS)
        self.attribute_swizzles = _swizzles(attribute_swizzles) if attribute_swizzles else {}
        self.statistics = bool(statistics)
        self.spirv_version: int | None = None  # a minor version, in place of that of the environment

    @property
    def is_default(self) -> bool:
        return self.state() == WriteOptions().state()

    @property
    def has_conventions(self) -> bool:
        return bool(self.flip_y or self.depth_range or self.half_pixel or self.alpha_test or self.attribute_swizzles)


def _choice(what: str, value: object, choices: tuple[str, ...]) -> str:
    for choice in choices:
        if value == choice:
            return choice
    raise unknown_choice(what, value, choices)


def _items(keyword: str, mapping: Mapping[Any, Any] | None) -> Iterable[tuple[Any, Any]]:
    if mapping and not isinstance(mapping, Mapping):
        raise bad_option(f"{keyword} must be a mapping, not {type(mapping).__name__}")
    return mapping.items() if mapping else ()


def _folders(folders: Sequence[FilePath] | FilePath) -> list[str]:
    if isinstance(folders, (str, os.PathLike)):
        return [os.fsdecode(folders)]
    return [os.fsdecode(each) for each in folders]


def _stages(chosen: object) -> tuple[str, ...]:
    if isinstance(chosen, str):
        chosen = True if chosen == "all" else chosen.split(",")
    if not isinstance(chosen, Iterable):
        return STAGES
    return tuple(sorted({short_stage_name(stage) for stage in chosen}))


def _sampler_types(given: SamplerTypes) -> dict[int, str]:
    return {
        _sampler_number(register): _choice("sampler type", str(type).lower(), SAMPLER_TYPES)
        for register, type in _items("sampler_types", given)
    }


def _sampler_number(register: object) -> int:
    digits = str(register).lower().removeprefix("s")
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 2):
        raise bad_option(f"{register!r} is no sampler register", "write a number, or a name such as 's0'")
    return int(digits)


def _swizzles(given: Mapping[str, str]) -> dict[str, str]:
    swizzles = {}
    for name, swizzle in _items("attribute_swizzles", given):
        if not isinstance(swizzle, str) or len(swizzle) != 4 or (swizzle.strip("xyzw") and swizzle.strip("rgba")):
            raise bad_option(f"{swizzle!r} is no swizzle", "write four letters, such as 'bgra' or 'zyxw'")
        swizzles[str(name)] = swizzle
    return swizzles


def constant_values(constants: Mapping[Any, Any] | None) -> dict[int | str, float]:
    values = {constant_key(key): _constant_value(key, value) for key, value in _items("constants", constants)}
    if constants and len(values) < len(constants):
        raise bad_option("the id of a specialisation constant is given twice")
    return values


def constant_key(key: Any) -> int | str:
    """An id or a name. Digits are an id, since the keys of JSON and of a command line are always text."""
    if isinstance(key, str):
        return int(key) if key.isascii() and key.isdigit() and len(key) <= _LONGEST_ID else key
    if isinstance(key, bool) or not hasattr(key, "__index__"):
        raise bad_option(f"{key!r} is neither the id nor the name of a specialisation constant")
    return operator.index(key)


def _constant_value(key: object, value: Any) -> int | float:
    if getattr(value, "shape", None) == ():  # A scalar of NumPy's.
        value = value.item()
    if not isinstance(value, int | float):
        raise bad_option(f"the specialisation constant {key!r} needs a bool, an int or a float, not {value!r}")
    return float(value) if isinstance(value, float) else int(value)


def is_name(text: object) -> bool:
    return isinstance(text, str) and text.isascii() and text.isidentifier()


def short_stage_name(stage: object) -> str:
    name = stage if isinstance(stage, str) else str(stage)  # `str()` of an enum's member is not its value
    short = STAGE_NAMES.get(name) or STAGE_NAMES.get(name.lower().replace("_", "").replace("-", "").replace(" ", ""))
    if short is None:
        raise unknown_choice("stage", stage, STAGES)
    return short


def _macro_text(name: object, value: object) -> str:
    if not isinstance(name, str) or not is_name(name.partition("(")[0]):
        raise bad_option(f"{name!r} cannot be the name of a macro")
    text = "1" if value is None else str(int(value)) if isinstance(value, bool) else str(value)
    if any(line_end in name or line_end in text for line_end in "\r\n"):
        raise bad_option(f"the definition of macro {name!r} must be on one line")
    return text
