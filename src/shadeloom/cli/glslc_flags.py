"""The command line of shaderc's `glslc`, which argparse cannot read: values stick to flags, and order matters."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

from shadeloom.api.options import ENVS, bad_option, short_stage_name, unknown_choice, unsupported_option

USAGE: Final = """\
usage: shadeloom-glslc [options] FILE...

Compiles GLSL to SPIR-V with the flags, file names and exit status of glslc.

  -c, -S, -E              compile each file, to SPIR-V or its assembly; or only preprocess
  -o FILE                 the output, or - for standard output
  -DNAME[=VALUE], -I DIR  define a macro; look here for #include files
  -O, -Os, -O0            optimise; optimise without unrolling; do not
  -g                      add file names and line numbers
  -w, -Werror             show no warnings; make them errors
  -M, -MM, -MD            write a rule for Make instead of compiling; or as well
  -MF FILE, -MT TARGET    the file and the target of that rule
  -std=VERSION[PROFILE]   as in 450core or 310es, whatever #version says
  -x glsl                 the language
  -fshader-stage=STAGE    the stage of the files that follow
  -fentry-point=NAME      the name of the entry point
  -fauto-bind-uniforms    assign the bindings that are missing
  -fauto-map-locations    assign the locations that are missing
  -finvert-y              negate the Y of each vertex's position
  -mfmt=bin|num|c         bytes, a list of numbers, or that list in braces
  --target-env=ENV        vulkan, vulkan1.0 to vulkan1.4, opengl or opengl4.5
  --target-spv=VERSION    spv1.0 to spv1.6
  --version, --help
"""

# Each sets an attribute of `Flags` to a value.
_SWITCHES: Final[dict[str, tuple[str, object]]] = {
    "-c": ("compiles_each", True),
    "-S": ("disassembles", True),
    "-E": ("preprocesses", True),
    "-O": ("optimization", "speed"),
    "-Os": ("optimization", "size"),
    "-O0": ("optimization", ""),
    "-g": ("debug", True),
    "-w": ("hides_warnings", True),
    "-Werror": ("fails_on_warnings", True),
    "-M": ("rule", "instead"),
    "-MM": ("rule", "instead"),
    "-MD": ("rule", "beside"),
    "-fauto-bind-uniforms": ("assigns_numbers", True),
    "-fauto-map-locations": ("assigns_numbers", True),
    "-finvert-y": ("flip_y", True),
    "-h": ("wants_help", True),
    "--help": ("wants_help", True),
    "--version": ("wants_version", True),
}
_ALWAYS_SO: Final = ("-fpreserve-bindings",)
_WITH_VALUE: Final = ("-o", "-I", "-D", "-x", "-MF", "-MT")
_ENV_NAMES: Final = {"vulkan": "vulkan1.0", "opengl4.5": "opengl"} | {env: env for env in ENVS if env != "auto"}
_SPIRV_VERSIONS: Final = {f"spv1.{minor}": minor for minor in range(7)}
_FORMATS: Final = {name: name for name in ("bin", "num", "c")}
_STANDARD: Final = r"(1[1-5]0|330|4[0-6]0|100|3[0-2]0)()|(150|330|4[0-6]0)(core|compatibility)|(100|3[0-2]0)(es)"


@dataclass
class Flags:
    """`files` has each input with the stage that was named before it."""

    files: list[tuple[str, str | None]] = field(default_factory=list)
    output: str | None = None
    compiles_each: bool = False
    disassembles: bool = False
    preprocesses: bool = False
    defines: dict[str, str] = field(default_factory=dict)
    include_dirs: list[str] = field(default_factory=list)
    optimization: str = ""
    debug: bool = False
    hides_warnings: bool = False
    fails_on_warnings: bool = False
    rule: str = ""
    rule_file: str | None = None
    rule_target: str | None = None
    standard: tuple[int, str] | None = None
    stage: str | None = None
    entry: str | None = None
    assigns_numbers: bool = False
    flip_y: bool = False
    format: str | None = None
    env: str = "vulkan1.0"
    spirv_version: int | None = None
    wants_help: bool = False
    wants_version: bool = False


def read_flags(arguments: list[str]) -> Flags:
    flags = Flags()
    words = iter(arguments)
    for word in words:
        if word in _SWITCHES:
            setattr(flags, *_SWITCHES[word])
        elif word == "-" or not word.startswith("-"):
            flags.files.append((word, flags.stage))
        elif flag := next((each for each in _WITH_VALUE if word.startswith(each)), None):
            _set_value(flags, flag, word.removeprefix(flag) or _following(flag, words))
        elif word not in _ALWAYS_SO:
            _set_choice(flags, word)
    if not flags.wants_help and not flags.wants_version:
        _check(flags)
    return flags


def _following(flag: str, words: Iterator[str]) -> str:
    value = next(words, None)
    if value is None:
        raise bad_option(f"{flag} needs a value")
    return value


def _set_value(flags: Flags, flag: str, value: str) -> None:
    if flag == "-o":
        flags.output = value
    elif flag == "-I":
        flags.include_dirs.append(value)
    elif flag == "-D":
        name, _, text = value.partition("=")
        flags.defines[name] = text
    elif flag == "-MF":
        flags.rule_file = value
    elif flag == "-MT":
        flags.rule_target = value
    elif value == "hlsl":
        raise unsupported_option("shadeloom does not read HLSL")
    elif value != "glsl":
        raise unknown_choice("language", value, ["glsl"])


def _set_choice(flags: Flags, word: str) -> None:
    flag, _, value = word.partition("=")
    choices = {"--target-env": _ENV_NAMES, "--target-spv": _SPIRV_VERSIONS, "-mfmt": _FORMATS}.get(flag)
    if isinstance(choices, dict) and value not in choices:
        raise unknown_choice(f"value of {flag}", value, choices)
    if flag == "--target-env":
        flags.env = _ENV_NAMES[value]
    elif flag == "--target-spv":
        flags.spirv_version = _SPIRV_VERSIONS[value]
    elif flag == "-mfmt":
        flags.format = value
    elif flag == "-fshader-stage":
        flags.stage = short_stage_name(value)
    elif flag == "-fentry-point":
        flags.entry = value
    elif flag == "-std":
        standard = re.fullmatch(_STANDARD, value)
        if standard is None:
            raise bad_option(f"-std takes a version and perhaps a profile, not {value!r}", "write 450core or 310es")
        version, profile = (part for part in standard.groups() if part is not None)
        flags.standard = int(version), profile
    else:
        raise bad_option(f"the option '{word}' is not supported", "--help lists those that are")


def _check(flags: Flags) -> None:
    is_several = len(flags.files) > 1
    is_text = flags.preprocesses or flags.rule == "instead"
    if not flags.files:
        raise bad_option("there are no input files")
    if is_several and not (flags.compiles_each or flags.disassembles or is_text):
        raise bad_option("several files cannot be made into one module", "add -c, to compile each on its own")
    if is_several and flags.output is not None and not is_text:
        raise bad_option("-o cannot name the outputs of several files")
    if flags.rule_file is not None or flags.rule_target is not None:
        if not flags.rule:
            raise bad_option("-MF and -MT need -M or -MD")
        if is_several:
            raise bad_option("-MF and -MT take only one input file")
    if flags.format is not None and (flags.disassembles or flags.preprocesses):
        raise bad_option("-mfmt is for binary output, so it cannot go with -S or -E")
