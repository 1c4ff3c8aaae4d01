"""From a project's settings to the groups that are to be built. All mistakes are reported in one run."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Final

from shadeloom.api.formats import LANGUAGES, find_target
from shadeloom.api.options import ReadOptions, WriteOptions, unknown_choice
from shadeloom.diagnostics import Error, suggest
from shadeloom.diagnostics.files import as_name, as_path
from shadeloom.diagnostics.opening import TypedPath
from shadeloom.project import keys
from shadeloom.project.document import Document
from shadeloom.project.keys import as_list
from shadeloom.project.toml_places import KeyPath
from shadeloom.project.variants import Choices, Variants, is_among

_MAX_VARIANTS: Final = 1_000_000
_CACHE_MEGABYTES: Final = 1024
_MERGED_TABLES: Final = ("defines", "variants", "constants")


@dataclass(frozen=True)
class Recipe:
    """What to do with the files of a group. `linking` has the keywords of `link`, and is None for a lone shader."""

    targets: list[str]
    language: str | None
    reading: ReadOptions
    writing: WriteOptions
    linking: Mapping[str, Any] | None

    def describe(self) -> str:
        """Text that is the same only for recipes that do the same."""
        return repr((self.targets, self.language, self.reading.state(), self.writing.state(), self.linking))


@dataclass(frozen=True)
class Group:
    """A shader or a linked program. `name` and `sources` are for the manifest, and `paths` can be opened."""

    name: str
    sources: list[str]
    paths: list[str]
    recipe: Recipe
    variants: Variants


@dataclass(frozen=True)
class Project:
    out: str
    c_header: str | None
    cache_dir: str | None
    cache_bytes: int
    groups: list[Group]


def read_project(document: Document, out: str | None = None) -> Project:
    """`out` overrides the settings' own. Raises CompileError."""
    top = keys.checked(document, (), document.table, keys.PROJECT_KEYS)
    out = out or _path(document, top.get("out", "build"))
    groups: list[Group] = []
    for kind, known in (("shaders", keys.SHADER_KEYS), ("programs", keys.PROGRAM_KEYS)):
        for index, table in enumerate(top.get(kind, [])):
            own = keys.checked(document, (kind, index), table, known)
            if "files" in own:
                groups += _Entry(document, (kind, index), top, own, out).groups()
            elif len(own) == len(table):
                document.error((kind, index), "this entry has no 'files'")
    if not groups and not document.report.error_count:
        document.error((), "there is nothing to build").hint('add [[shaders]] with files = ["shaders/*.frag"]')
    document.report.finish()
    c_header = os.path.join(out, as_path(os.fsdecode(top["c_header"]))) if "c_header" in top else None
    cache_dir = _path(document, top["cache_dir"]) if "cache_dir" in top else None
    return Project(out, c_header, cache_dir, top.get("cache_megabytes", _CACHE_MEGABYTES) << 20, groups)


def _path(document: Document, written: str) -> str:
    return os.path.normpath(os.path.join(document.folder, as_path(os.fsdecode(written))))


class _Entry:
    """One `[[shaders]]` or `[[programs]]` table. What it does not set, it takes from the top of the settings."""

    def __init__(self, document: Document, path: KeyPath, top: dict[str, Any], own: dict[str, Any], out: str) -> None:
        self._document = document
        self._path = path
        self._own = own
        self._out = out
        self._settings = {key: top[key] for key in keys.SHARED_KEYS if key in top} | own
        for key in _MERGED_TABLES:
            self._settings[key] = {**top.get(key, {}), **own.get(key, {})}

    def groups(self) -> list[Group]:
        sources, variants, recipe = self._sources(), self._variants(), self._recipe()
        if recipe is None or not sources:
            return []
        paths = [_path(self._document, source) for source in sources]
        if recipe.linking is not None:
            name = self._own.get("name") or os.path.basename(sources[0]).partition(".")[0]
            return [Group(name, sources, paths, recipe, variants)]
        return [Group(name, [name], [path], recipe, variants) for name, path in zip(sources, paths, strict=True)]

    def _place(self, key: str, *inner: str | int) -> KeyPath:
        return (*self._path, key, *inner) if key in self._own else (key, *inner)

    def _passes(self, place: KeyPath, check: Callable[..., object], *arguments: object, **keywords: object) -> bool:
        """Run one of the API's own checks, and move its complaint to the key."""
        try:
            check(*arguments, **keywords)
        except Error as error:
            for diagnostic in error.diagnostics:
                self._document.error(place, diagnostic.message).hints += diagnostic._hints
            return False
        return True

    def _sources(self) -> list[str]:
        """A pattern never matches what an earlier build wrote."""
        folder = self._document.folder or os.curdir
        out = os.path.join(os.path.abspath(self._out), "")
        found: dict[str, None] = {}
        for index, written in enumerate(map(os.fsdecode, as_list(self._own["files"]))):
            pattern = as_path(written)
            is_literal = os.path.isfile(os.path.join(folder, pattern))
            matches = [pattern] if is_literal else sorted(glob.glob(pattern, root_dir=folder, recursive=True))
            paths = {match: os.path.abspath(os.path.join(folder, match)) for match in matches}
            is_apart = not os.path.join(os.path.abspath(os.path.join(folder, pattern)), "").startswith(out)
            matches = [each for each, path in paths.items() if os.path.isfile(path)]
            matches = [each for each in matches if not (is_apart and paths[each].startswith(out))]
            if not matches:
                self._document.error(self._place("files", index), f"no file matches '{written}'", "no-files")
            found.update(dict.fromkeys(as_name(os.path.normpath(each)) for each in matches))
        return list(found)

    def _recipe(self) -> Recipe | None:
        settings = self._settings
        reading = {key: settings[key] for key in keys.READ_KEYS if key in settings}
        for key in ("include_dirs", "include_roots"):
            if key in reading:
                reading[key] = [_path(self._document, each) for each in as_list(reading[key])]
        if "header" in reading:
            reading["header"] = TypedPath(_path(self._document, reading["header"]))
        writing = {key: settings[key] for key in keys.WRITE_KEYS if key in settings}
        targets = list(dict.fromkeys(as_list(settings.get("targets", "spirv"))))
        checks = [self._passes(self._place(key), ReadOptions, **{key: value}) for key, value in reading.items()]
        checks += [self._passes(self._place(key), WriteOptions, **{key: value}) for key, value in writing.items()]
        checks += [self._passes(self._place("targets", i), find_target, each) for i, each in enumerate(targets)]
        checks += [self._passes(self._place("language"), _check_language, settings.get("language", "glsl"))]
        linking = {key: settings[key] for key in keys.LINK_KEYS if key in settings}
        checks += [self._passes(self._place(key), _check_linking, **{key: value}) for key, value in linking.items()]
        if not targets:
            self._document.error(self._place("targets"), "'targets' is empty")
        if not all(checks) or not self._passes(self._path, WriteOptions, **writing):
            return None
        links = linking if self._path[0] == "programs" else None
        return Recipe(targets, settings.get("language"), ReadOptions(**reading), WriteOptions(**writing), links)

    def _variants(self) -> Variants:
        defines = self._choices("variants", lambda name, value: ReadOptions(defines={name: value}))
        constants = self._choices("constants", lambda name, value: WriteOptions(constants={name: value}))
        rules = [{name: as_list(rule[name]) for name in rule} for rule in self._settings.get("exclude", [])]
        for index, rule in enumerate(rules):
            self._check_rule(self._place("exclude", index), rule, {**constants, **defines})
        variants = Variants(defines, constants, [*rules])
        if variants.combinations > _MAX_VARIANTS:
            message = f"{variants.combinations:,} combinations are more than the limit of {_MAX_VARIANTS:,}"
            self._document.error(self._place("variants"), message, "limit")
        return variants

    def _choices(self, key: str, check: Callable[[str, Any], object]) -> Choices:
        choices = {}
        for name, given in self._settings[key].items():
            place = (*self._path, key, name) if name in self._own.get(key, {}) else (key, name)
            values = list({repr(value): value for value in as_list(given)}.values())
            if not values:
                self._document.error(place, f"'{name}' has no values")
            for value in values:
                self._passes(place, check, name, value)
            choices[str(name)] = values
        return choices

    def _check_rule(self, place: KeyPath, rule: Choices, choices: Choices) -> None:
        if not rule:
            self._document.error(place, "an empty table would exclude every variant")
        for name, values in rule.items():
            if name not in choices:
                error = self._document.error((*place, name), f"'{name}' is in neither 'variants' nor 'constants'")
                if similar := suggest(name, choices):
                    error.hint(f"did you mean '{similar}'?")
            elif strangers := [value for value in values if not is_among(value, choices[name])]:
                self._document.error((*place, name), f"no variant has {name} = {strangers[0]!r}")


def _check_linking(**keywords: Any) -> None:
    from shadeloom.api.program import link_options

    link_options(**keywords)


def _check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise unknown_choice("language", language, LANGUAGES)
