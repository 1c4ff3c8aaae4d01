"""Looks up built-in functions among the rows of both tables. `function_table` explains the abbreviations."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.functions import RECIPES, expand_row, overloads
from shadeloom.glsl.builtins.overload import Overload, Recipe
from shadeloom.glsl.builtins.rows import Row, Table
from shadeloom.glsl.extended import recipes
from shadeloom.glsl.extended.function_table import FUNCTIONS, SETS
from shadeloom.glsl.extensions import arithmetic_extensions
from shadeloom.glsl.features import gate
from shadeloom.ir.module import Stage
from shadeloom.ir.op import CONVERGENT

_TABLE: Final = Table(FUNCTIONS)
_OVERLOADS: Final[dict[str, list[Overload]]] = {}
_RECIPES: Final[dict[str, Recipe]] = {
    **RECIPES,
    "in_floats": recipes.in_floats,
    "bits_in_words": recipes.bits_in_words,
    "reverse_in_words": recipes.reverse_in_words,
    "field_in_word": recipes.field_in_word,
    "mul_in_halves": recipes.mul_in_halves,
    "packed_ballot": recipes.packed_ballot,
    "saturate": recipes.saturate,
    "ordered": recipes.ordered,
    "of_intersection": recipes.of_intersection,
}
_GATE_WORDS: Final = {
    "%float16": arithmetic_extensions("float16"),
    "%sized": f"{arithmetic_extensions()} ARB_gpu_shader_int64",
}
_COMPUTE_DERIVATIVES: Final = gate("KHR_compute_shader_derivatives comp task mesh")


def all_overloads(name: str) -> list[Overload]:
    """As `overloads` gives them, and then those of extensions."""
    found = _OVERLOADS.get(name)
    if found is not None:
        return found
    made = list(overloads(name))
    for row in _TABLE.by_name().get(name, []):
        made += _expand(name, row)
    made += [each.with_types(each.result, each.params, _COMPUTE_DERIVATIVES) for each in made if _differentiates(each)]
    return _OVERLOADS.setdefault(name, made) if made else made


def _differentiates(overload: Overload) -> bool:
    """Whether only its need of derivatives keeps it to fragment shaders."""
    is_convergent = overload.op is not None and overload.op.effects == CONVERGENT
    return is_convergent and overload.gate.stages == [Stage.FRAG] and not overload.gate.dialect


def _expand(name: str, row: Row) -> list[Overload]:
    available = " ".join(_GATE_WORDS.get(word, word) for word in row.gate.split())
    made: list[Overload] = []
    for text in _for_each_type(row.text):
        for spelled in _spell_out(text):
            made += expand_row(name, spelled, available, _RECIPES)
    for overload in made:
        overload.is_extended = True
    return made


def _for_each_type(text: str) -> list[str]:
    text, found, listed = text.partition(" for:")
    if not found:
        return [text]
    prefixes = [prefix for word in listed.split(",") for prefix in SETS.get(word, word).split()]
    return [text.replace("$", "" if prefix in ("f", "32") else prefix) for prefix in prefixes]


def _spell_out(text: str) -> list[str]:
    if "{all}" in text:
        plain, multisampled = (
            text.replace("{all}", shapes) for shapes in ("{singleSampled}, I", "{multisampled}, I, sample")
        )
        return _spell_out(plain) + _spell_out(multisampled)
    if "ordering?" in text:
        return [text.replace(", ordering?", ""), *_spell_out(text.replace("ordering?", "ordering"))]
    if "ordering" in text:
        pairs = ", storage, semantics" * (2 if "compare_exchange" in text else 1)
        return [text.replace("ordering", f"scope{pairs}") + " via:ordered"]
    text = text.replace("(query", "(ref rayQueryEXT").replace(", ray", ", vec3, float, vec3, float")
    return [f"{text} via:of_intersection" if "committed" in text else text]
