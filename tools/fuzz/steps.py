"""What is done with a file that a reader accepts. A refusal by a later step is in order, and ends that step alone."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import Any

import shadeloom
from shadeloom.api.formats import LANGUAGES, TARGETS
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.reflect import table
from shadeloom.reflect.c_structs import write_c
from shadeloom.reflect.records import Reflection
from shadeloom.reflect.rust_structs import write_rust
from tools.fuzz.reader import Fault, Sample

_PLACE = re.compile(r"(word|byte) \d+( of the unpacked body)?( \(.+?\))?: ", re.DOTALL)
_TARGETS = "spirv spirv spvasm ir glsl essl vkglsl hlsl hlsl msl msl wgsl wgsl sdlbc".split()
_RARE_OPTIONS: list[dict[str, Any]] = [
    {"debug": True},
    {"strip": True},
    {"preset": "sdl3"},
    {"flip_y": True, "depth_range": "zero_to_one"},
    {"half_pixel": True, "alpha_test": "less"},
    {"constants": {0: 2}},
    {"fast_math": True, "statistics": True},
]


def read_and_use(language: str, sample: Sample, chance: Random) -> None:
    row = LANGUAGES[language]
    if row.disassemble:
        with suppress(shadeloom.Error):
            check_printable(row.disassemble(sample.data, "mutant"))
    with located(row.is_binary):
        shader = shadeloom.load(sample.data, language=language, **sample.options)
    use(shader, chance)


def use(shader: shadeloom.Shader, chance: Random) -> None:
    """Reflect it, and write it for two targets."""
    with suppress(shadeloom.Error):
        show(shader.reflection, chance)
    for _ in range(2):
        target, options = random_target(chance), random_options(chance)
        try:
            output = shader.compile(target, **options)
        except shadeloom.Error as error:
            str(error).encode()
            continue
        if isinstance(output.code, str):
            output.code.encode("utf-8", "surrogateescape" if target == "spvasm" else "strict")  # as `dis` writes it
        if target in ("ir", "sdlbc"):
            _check_read_back(output.code, target)
        if chance.random() < 0.3:
            with suppress(shadeloom.Error):
                show(output.reflection, chance)


def random_target(chance: Random) -> str:
    row = TARGETS[chance.choice(_TARGETS)]
    return f"{row.name}:{chance.choice(row.versions)}" if row.versions and chance.random() < 0.3 else row.name


def random_options(chance: Random) -> dict[str, Any]:
    return {"optimize": chance.random() < 0.4, **(chance.choice(_RARE_OPTIONS) if chance.random() < 0.2 else {})}


def show(reflection: Reflection, chance: Random) -> None:
    """In one of the forms that `shadeloom reflect` prints."""
    with COMPILE_SETTINGS:
        match chance.randrange(4):
            case 0:
                if Reflection.from_json(json.dumps(reflection.to_json(), allow_nan=False)) != reflection:
                    raise Fault("its reflection comes back from JSON as another")
            case 1:
                check_printable(table.plain_text("mutant", table.tables_of(reflection)))
            case form:
                with suppress(ValueError):  # which is how these refuse a layout
                    (write_c if form == 2 else write_rust)(list(reflection.blocks.values())).encode()


@contextmanager
def located(is_binary: bool = True) -> Iterator[None]:
    """An error about a damaged binary must name its word or byte."""
    try:
        yield
    except shadeloom.CompileError as error:
        first = error.diagnostics[0]
        if is_binary and not _PLACE.match(first.message):
            raise Fault(f"an error names no place: {first.code}", first.message) from None
        raise


def check_printable(text: str) -> None:
    if not text.replace("\n", "").replace("\t", "").isprintable():
        raise Fault("a listing holds a control character")


def _check_read_back(code: str | bytes, language: str) -> None:
    """For the IR's text this runs the validator, and so checks the reader and the passes."""
    try:
        shadeloom.check(code, language=language)
    except shadeloom.Error as error:
        message = error.diagnostics[0].message
        gist = " ".join(re.findall(r"(?<![\w'%@$])[a-z]{2,}\b", _PLACE.sub("", message))[:6])
        raise Fault(f"its {language} cannot be read back: {gist}", message) from None
