"""Reflection as JSON, and back.

An item is an object with the attributes of its record. Its `type` is GLSL's spelling, for people and simple scripts.
Its `type_index` leads into the table `types`, where each type is given once, by its class and the arguments that make
it, after those that it is made of. JSON has no infinity or NaN, so a default spells those as strings.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any, Final

from shadeloom.reflect.records import GROUPS, Block, EntryPoint, Item, Member, Members, Reflection, Sampler
from shadeloom.types import public
from shadeloom.types.public.frozen import Frozen

FORMAT: Final = "shadeloom-reflection"
VERSION: Final = 1

# Structs that each hold two of the one before have exponentially many members.
MAX_LISTED_MEMBERS: Final = 100_000

_DERIVED_OF_MEMBER: Final = ("size", "array_stride", "matrix_stride", "row_major")
_AS_THEY_ARE: Final = frozenset([str, int, bool, type(None)])
# Records with a NaN are equal only if it is the one object `math.nan`, of which compiled code would make a copy.
_NOT_FINITE: Final[dict[str, object]] = {"NaN": vars(math)["nan"], "Infinity": math.inf, "-Infinity": -math.inf}
_TYPE_ARGUMENTS: Final = ("scalar", "element", "result", "type")  # those that hold the index of another type
_TYPE_CLASSES: Final = {
    name: value for name, value in vars(public).items() if isinstance(value, type) and issubclass(value, public.Type)
}


def check_member_count(reflection: Reflection) -> None:
    """Raise ValueError if there are too many members to list them all."""
    counts: dict[int, int] = {}

    def count(members: Members) -> int:
        if id(members) not in counts:
            counts[id(members)] = len(members) + sum([count(member.members) for member in members])
        return counts[id(members)]

    if sum(count(block.members) for block in reflection.blocks.values()) > MAX_LISTED_MEMBERS:
        raise ValueError(f"the blocks have more than the limit of {MAX_LISTED_MEMBERS:,} members to list")


def write_document(reflection: Reflection) -> dict[str, Any]:
    check_member_count(reflection)
    writer = _Writer()
    document: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    document["entry_points"] = [_to_json(vars(entry)) for entry in reflection.entry_points]
    for group in GROUPS:
        document[group] = [writer.item(item) for item in getattr(reflection, group).values()]
    document["types"] = writer.types
    return document


class _Writer:
    def __init__(self) -> None:
        self.types: list[dict[str, Any]] = []
        self._indices: dict[public.Type, int] = {}

    def item(self, item: Item) -> dict[str, Any]:
        written: dict[str, Any] = {}
        for name, value in vars(item).items():
            if type(value) in _AS_THEY_ARE:
                written[name] = value
            elif name == "type":
                written["type"], written["type_index"] = value.name, self._index(value)
            elif name != "members":
                written[name] = self.item(value) if isinstance(value, Item) else _to_json(value)
        if isinstance(item, Member):
            written |= {name: getattr(item, name) for name in _DERIVED_OF_MEMBER}
        if isinstance(item, (Member, Block)):
            written["members"] = list(map(self.item, item.members))
        return written

    def _index(self, whole: public.Type) -> int:
        index = self._indices.get(whole)
        if index is not None:
            return index
        for part in whole._inside_out() if whole._parts else [whole]:
            if part not in self._indices:
                self.types.append({"class": type(part).__name__, **self._arguments(part)})
                self._indices[part] = len(self.types) - 1
        return self._indices[whole]

    def _arguments(self, made: Frozen) -> dict[str, Any]:
        written: dict[str, Any] = {}
        for name, value in made._arguments.items():
            if name == "fields":
                written[name] = [self._arguments(field) for field in value]
            else:
                written[name] = self._index(value) if name in _TYPE_ARGUMENTS else _to_json(value)
        return written


def _to_json(value: object) -> object:
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, tuple):
        return list(map(_to_json, value))
    if isinstance(value, dict):
        return {key: _to_json(part) for key, part in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return str(value) if isinstance(value, str) else value


def read_document(document: Mapping[str, Any] | str | bytes) -> Reflection:
    """Keys that this version does not know are ignored."""
    try:
        text = document.removeprefix("\ufeff") if isinstance(document, str) else document
        content = json.loads(text) if isinstance(text, str | bytes) else text
        _check_version(content)
        reader = _Reader(content["types"])
        entry_points = [EntryPoint(**_attributes(entry)) for entry in content["entry_points"]]
        groups = {group: [reader.item(cls, item) for item in content[group]] for group, cls in GROUPS.items()}
        return Reflection(entry_points, groups)
    except KeyError as problem:
        raise ValueError(f"the reflection document lacks {problem}") from None
    except (AttributeError, TypeError, RecursionError) as problem:
        raise ValueError(f"the reflection document is damaged: {problem}") from None


def _check_version(content: object) -> None:
    if not isinstance(content, Mapping) or content.get("format") != FORMAT:
        raise ValueError(f"this is no reflection document: its 'format' is not '{FORMAT}'")
    if content.get("version") != VERSION:
        raise ValueError(f"the reflection document has version {content.get('version')!r}, but only {VERSION} is known")


class _Reader:
    def __init__(self, types: list[dict[str, Any]]) -> None:
        self._types: dict[int, public.Type] = {}
        for index, entry in enumerate(types):
            arguments = self._arguments(entry)
            name = arguments.pop("class")
            if name not in _TYPE_CLASSES:
                raise ValueError(f"the reflection document has a type of the unknown class {name!r}")
            self._types[index] = _TYPE_CLASSES[name](**arguments)

    def item(self, cls: type[Item], entry: Mapping[str, Any]) -> Any:
        attributes = _attributes({name: entry[name] for name in cls.attributes if name != "members"})
        attributes["type"] = self._type(entry["type_index"])
        if "members" in cls.attributes:
            attributes["members"] = Members([self.item(Member, member) for member in entry["members"]])
        if "dim" in attributes:
            attributes["dim"] = public.Dim(entry["dim"])
        if attributes.get("sampler"):
            attributes["sampler"] = self.item(Sampler, entry["sampler"])
        if "default" in attributes:
            attributes["default"] = _default(entry["default"])
        return cls(**attributes)

    def _arguments(self, entry: Mapping[str, Any]) -> dict[str, Any]:
        arguments = {name: self._type(value) if name in _TYPE_ARGUMENTS else value for name, value in entry.items()}
        if "fields" in entry:
            arguments["fields"] = [public.Field(**self._arguments(field)) for field in entry["fields"]]
        return arguments

    def _type(self, index: int) -> public.Type:
        if index not in self._types:
            raise ValueError(f"the reflection document has no type {index!r} where that is used")
        return self._types[index]


def _attributes(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}


def _default(value: object) -> object:
    if isinstance(value, list):
        return tuple(map(_default, value))
    if isinstance(value, dict):
        return {key: _default(part) for key, part in value.items()}
    return _NOT_FINITE.get(value, value) if isinstance(value, str) else value
