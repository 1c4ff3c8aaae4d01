"""The work that is handed out: variants of one group, with all the files that they read."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import shadeloom
from shadeloom.api.formats import find_target
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import ReadOptions, constant_values, unsupported_option
from shadeloom.api.output import Output
from shadeloom.api.shader import Shader, load_source
from shadeloom.diagnostics import CompileError, Error
from shadeloom.diagnostics.disk import Disk
from shadeloom.diagnostics.opening import NamedSource
from shadeloom.diagnostics.report import error_without_source
from shadeloom.diagnostics.saving import encoded
from shadeloom.project.config import Recipe
from shadeloom.project.results import Product, Result
from shadeloom.project.variants import Variant

if TYPE_CHECKING:
    from shadeloom.api.program import Program
    from shadeloom.api.variant_bindings import BindingTable
    from shadeloom.passes.link import LinkOptions

# Calling it waits for the results of a batch.
Pending = Callable[[], list[Result]]


class CarriedDisk(Disk):
    """A copy of what a disk has answered so far. Nothing else exists on it."""

    def __init__(self, disk: Disk) -> None:
        super().__init__()
        self.probed: dict[str, Hashable | None] = dict(disk.probed)
        self.texts = dict(disk.texts)

    def _status(self, path: str) -> os.stat_result | None:
        return None


@dataclass
class Batch:
    """`table` holds the bindings that all variants of the group share, if they need one."""

    recipe: Recipe
    sources: list[NamedSource]
    disk: CarriedDisk
    table: BindingTable | None
    variants: list[Variant]
    version: str


def trivial_batch(recipe: Recipe) -> Batch:
    source = NamedSource("trivial.frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }")
    return Batch(recipe, [source], CarriedDisk(Disk()), None, [Variant({}, {})], shadeloom.__version__)


def lost_worker(batch: Batch, reason: str) -> CompileError:
    name = batch.sources[0].name
    return CompileError([error_without_source("lost-worker", name, f"could not compile '{name}': {reason}")])


def read_options(recipe: Recipe, variant: Variant) -> ReadOptions:
    defines = {name: text for name, text in recipe.reading.defines.items() if name not in variant.defines}
    defines |= ReadOptions(defines={name: each for name, each in variant.defines.items() if each is not False}).defines
    return recipe.reading.replace(defines=defines)


def run_batch(batch: Batch) -> list[Result]:
    if batch.version != shadeloom.__version__:
        raise unsupported_option(f"a worker has shadeloom {shadeloom.__version__}, and the build has {batch.version}")
    return [_compile(batch, variant) for variant in batch.variants]


def link_options_of(recipe: Recipe) -> LinkOptions | None:
    if recipe.linking is None:
        return None
    from shadeloom.api.program import link_options

    return link_options(**recipe.linking)


def _compile(batch: Batch, variant: Variant) -> Result:
    """The sources are read once for all targets."""
    recipe, result = batch.recipe, Result()
    writing = recipe.writing.replace(constants=constant_values(variant.constants))
    with COMPILE_SETTINGS:
        try:
            whole = _load(batch, read_options(recipe, variant))
        except Error as error:
            result.fail(error)
            return result
        result.warnings += whole.warnings
        for target in recipe.targets:
            try:
                outputs = whole._compile(find_target(target), writing)
            except Error as error:
                result.fail(error)
                continue
            if isinstance(whole, Shader) and isinstance(outputs, Output):
                outputs = {",".join(entry.stage for entry in whole._module.entry_points): outputs}
            assert isinstance(outputs, dict)
            for stage, output in outputs.items():
                result.warnings += output.warnings
                result.products.append(_product(target, stage, output))
    result.warnings = list(dict.fromkeys(result.warnings))
    return result


def _load(batch: Batch, reading: ReadOptions) -> Shader | Program:
    recipe = batch.recipe
    reading.disk = batch.disk
    if recipe.linking is None and batch.table is None:
        return load_source(batch.sources[0], recipe.language, reading)
    from shadeloom.api.variant_bindings import link_variant

    return link_variant(batch.sources, recipe.language, reading, link_options_of(recipe), batch.table)


def _product(target: str, stage: str, output: Output) -> Product:
    extras = {"sdl_counts": output.sdl_counts, "statistics": output.statistics}
    facts = {"stage": stage, "entry": output.entry, **{key: each for key, each in extras.items() if each is not None}}
    reflection = json.dumps(output.reflection.to_json(), check_circular=False) + "\n"
    return Product(target, facts, encoded(output.code), reflection.encode())
