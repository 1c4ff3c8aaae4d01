"""What is public never goes away. `public_names.txt` pins it, and only ever gains lines, parameters or choices."""

import enum
import inspect
import re
from pathlib import Path

import shadeloom
from shadeloom.api.formats import LANGUAGES, TARGETS
from shadeloom.cli import glslc_flags
from shadeloom.cli.program import COMMANDS, command_parser
from shadeloom.project import keys
from shadeloom.reflect import records
from tests.effects.samples import SAMPLE

PINNED = Path(__file__).with_name("public_names.txt")
SOURCE = "#version 330\nvoid main() {}"


def signature(function):
    plain = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(plain))


def describe(name, thing, *, can_be_made=False):
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        yield f"{name}{signature(thing)}"
        return
    is_class = inspect.isclass(thing) and not issubclass(thing, enum.Enum)
    has_constructor = is_class and can_be_made and inspect.isfunction(thing.__init__)
    yield f"{name}{signature(thing.__init__)}" if has_constructor else name
    if is_class:
        # What a class has from a public one is pinned there.
        inherited = [attributes(base) for base in thing.__mro__[1:] if base in public_classes()]
        for attribute in attributes(thing).difference(*inherited):
            yield from describe(f"{name}.{attribute}", getattr(thing, attribute, None))


def attributes(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("shadeloom")]
    return {name for base in ours for name in (*vars(base), *inspect.get_annotations(base)) if name[0] != "_"}


def reflected_classes():
    found = [each for each in vars(records).values() if inspect.isclass(each)]
    return [each for each in found if issubclass(each, records.Item) or each is records.EntryPoint]


def public_classes():
    return [*reflected_classes(), *[getattr(shadeloom.types, name) for name in shadeloom.types.__all__]]


def python_lines():
    for name in shadeloom.__all__:
        yield from describe(name, getattr(shadeloom, name))
    for package in (shadeloom.types, shadeloom.spirv):
        for name in package.__all__:
            full_name = f"{package.__name__.removeprefix('shadeloom.')}.{name}"
            yield from describe(full_name, getattr(package, name), can_be_made=True)
    for record in reflected_classes():
        lines = describe(f"reflected {record.__name__}", record)
        yield from (line for line in lines if not re.search(r"\.(attributes|replace)\b", line))  # which are private


def instance_lines(folder):
    """Most attributes show only on an object."""
    (folder / "a.vert").write_text(SOURCE)
    program = shadeloom.link(vert=SOURCE, frag=SOURCE)
    build = shadeloom.build({"shaders": [{"files": str(folder / "a.vert")}]}, out=folder / "out", cache=False)
    warnings = shadeloom.check("#version 330\nvoid main() {};", stage="vert")
    shader = shadeloom.load(SOURCE, stage="vert")
    things = [shader, program, program.webgpu(), program.compile()["vert"], program.reflection]
    things += [build, warnings[0], shadeloom.Error([]), shadeloom.load_effect(SAMPLE), shadeloom.pack(vert=SOURCE)]
    for thing in things:
        yield from (f"{type(thing).__name__}.{name}" for name in vars(thing) if not name.startswith("_"))


def command_lines():
    for command in COMMANDS:
        for action in command_parser(command)._actions:
            value = "" if action.nargs == 0 else f" {'|'.join(action.choices or ['VALUE'])}"
            yield from (f"shadeloom {command} {flag}{value}" for flag in action.option_strings)
    yield from (f"shadeloom-glslc {flag}" for flag in re.findall(r" (--?[a-zA-Z][\w-]*)", glslc_flags.USAGE))
    yield from (f"shadeloom.toml {key}" for key in {*keys.PROJECT_KEYS, *keys.SHADER_KEYS, *keys.PROGRAM_KEYS})
    yield from (f"language {name}" for name in LANGUAGES)
    yield from (" ".join(["target", name, *row.extensions, *row.versions]) for name, row in TARGETS.items())


def public_lines(folder):
    return sorted({*python_lines(), *instance_lines(folder), *command_lines()})


def test_the_public_names_signatures_and_flags_are_as_pinned(tmp_path):
    assert public_lines(tmp_path) == PINNED.read_text(encoding="utf-8").splitlines()
