"""What is public never goes away. `public_names.txt` pins it, and only ever gains lines or parameters."""

import inspect
from pathlib import Path

import shadeloom

PINNED = Path(__file__).with_name("public_names.txt")


def signature(function):
    plain = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(plain))


def describe(name, thing):
    if inspect.isfunction(thing):
        yield f"{name}{signature(thing)}"
        return
    yield name
    if inspect.isclass(thing):
        for base in reversed(thing.__mro__):
            for attribute, value in vars(base).items() if base.__module__.startswith("shadeloom") else ():
                if not attribute.startswith("_") and (inspect.isfunction(value) or isinstance(value, property)):
                    yield from describe(f"{name}.{attribute}", value)


def public_lines():
    lines = [line for name in shadeloom.__all__ for line in describe(name, getattr(shadeloom, name))]
    for package in (shadeloom.types, shadeloom.spirv):
        prefix = package.__name__.removeprefix("shadeloom.")
        for name in package.__all__:
            thing = getattr(package, name)
            lines += describe(f"{prefix}.{name}", thing) if inspect.isfunction(thing) else [f"{prefix}.{name}"]
    return sorted(set(lines))


def test_the_public_names_and_signatures_are_as_pinned():
    assert public_lines() == PINNED.read_text(encoding="utf-8").splitlines()
