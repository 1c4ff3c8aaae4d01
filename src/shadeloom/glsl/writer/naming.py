"""Chooses names. Uniforms are found, and stages are linked, by name: so a word is avoided only where it must be."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.functions import overloads
from shadeloom.glsl.extensions import EXTENDED_EXTENSIONS
from shadeloom.glsl.features import Gate
from shadeloom.glsl.keywords import KEYWORDS, Keyword
from shadeloom.glsl.writer.builtin_variables import Builtins
from shadeloom.glsl.writer.stage_variables import is_block
from shadeloom.glsl.writer.target import MODERN, Target
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.search import repeated
from shadeloom.text.names import Names
from shadeloom.types.core import SCALARS, Space, Struct, without_arrays

# What extensions for other sizes of number add, and what some compilers reserve beyond the specification.
_OTHER_WORDS: Final = frozenset(
    [scalar.name for scalar in SCALARS]
    + [f"{scalar.prefix}vec{size}" for scalar in SCALARS for size in (2, 3, 4)]
    + ["int32_t", "uint32_t", "float32_t", "float64_t", "row_major", "demote", "VULKAN"]
)


def name_globals(module: Module, target: Target, builtins: Builtins) -> tuple[Names, dict[Variable, str]]:
    """Also gives each block's name, which is not that of its type: several blocks may share one."""
    names = Names(module, _Reserved(target).has)
    names.pin(module.entry_points[0].function, "main")
    for word in _unavailable_functions(module, target):
        names.avoid(word)
    for word in module.avoided_names:
        names.avoid(word)
    for variable, name in builtins.names.items():
        names.pin(variable, name)
        if isinstance(struct := without_arrays(variable.pointee), Struct):
            names.pin(struct, struct.name)
    blocks = [variable for variable in module.variables if is_block(variable)]
    block_names = _name_blocks(blocks, names)
    shared = repeated([without_arrays(block.pointee) for block in blocks])
    for block in blocks:
        if not block.name and isinstance(block.pointee, Struct) and block.pointee not in shared:
            names.pin(block, "")
            names.hoist_fields(block.pointee)
    names.assign()
    return names, block_names


def _name_blocks(blocks: list[Variable], names: Names) -> dict[Variable, str]:
    """Blocks of different interfaces may have one name, as a geometry shader's input and output often do."""
    chosen: dict[Variable, str] = {}
    given: dict[str, tuple[str, list[Space]]] = {}
    for block in blocks:
        wanted = without_arrays(block.pointee).name or "Block"
        if wanted not in given or block.space in given[wanted][1]:
            given[wanted] = (names.fresh(wanted), [])
        chosen[block], spaces = given[wanted]
        spaces.append(block.space)
    return chosen


def _unavailable_functions(module: Module, target: Target) -> list[str]:
    """A variable may hide a built-in function that is not called, except a global one in ESSL. A function may not."""
    words = ["uintBitsToFloat", "nonuniformEXT", *target.functions]
    for function in module.functions:
        name = function.name.partition("(")[0]
        if overloads(name):
            words.append(name)
    if target.es and target.has(MODERN):
        structs = [without_arrays(variable.pointee) for variable in module.variables if not variable.name]
        others = [field.name for struct in structs if isinstance(struct, Struct) for field in struct.fields]
        others += [each.name for each in module.variables] + [each.name for each in module.spec_constants]
        words += [name for name in others if any(target.offers(each.gate) for each in overloads(name))]
    return words


def _keywords(target: Target) -> dict[str, Keyword]:
    if EXTENDED_EXTENSIONS.isdisjoint(target.extensions):
        return KEYWORDS
    from shadeloom.glsl.extended.keywords import ALL_KEYWORDS

    return ALL_KEYWORDS


@final
class _Reserved:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._keywords = _keywords(target)

    def has(self, word: str) -> bool:
        keyword, target = self._keywords.get(word), self._target
        if keyword is None or (word in _OTHER_WORDS and word not in KEYWORDS):
            return word in _OTHER_WORDS or word.startswith(("GL_", "SPEC_CONSTANT_"))
        if word not in KEYWORDS:  # compilers reserve an extension's words in every stage
            return any(name in target.extensions for name, _ in keyword.gate.extensions)
        return _is_open(keyword.gate, target) or _is_open(keyword.reserved, target)


def _is_open(gate: Gate, target: Target) -> bool:
    return target.has(gate) or any(name in target.extensions for name, _ in gate.extensions)
