"""Looks up built-in functions. The rows of a name become overloads when it is first asked for.

A row of `function_table` or `texture_table` reads

    name  result (parameters) = words

The signature is generic: see `signatures`. A last parameter `bias?` stands for two rows: one without it, and one with
it for fragment shaders. The words, in any order, are:

    floor_mod               the op that a call becomes
    #1                      a literal of that op
    via:splat               the recipe that builds the call, if any (a texture's or image's follows from the op)
    lowp, mediump, highp    the precision of the result under ESSL, where that is fixed
    like:1                  otherwise how many leading arguments decide it, if not all (for a texture or image, 1)
    varying                 never a constant expression, though it has no effects
"""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins import recipes, texture_recipes
from shadeloom.glsl.builtins.function_table import FUNCTIONS
from shadeloom.glsl.builtins.overload import IN, REFERENCE, ConstantArgument, Overload, Recipe
from shadeloom.glsl.builtins.rows import PRECISIONS, Table
from shadeloom.glsl.builtins.signatures import Signature
from shadeloom.glsl.builtins.texture_table import TEXTURE_FUNCTIONS
from shadeloom.glsl.features import gate
from shadeloom.ir import ops
from shadeloom.ir.op import BY_NAME, READS, WRITES, Op
from shadeloom.types.core import Kind

_TABLE: Final = Table(FUNCTIONS + TEXTURE_FUNCTIONS)
_OVERLOADS: Final[dict[str, list[Overload]]] = {}

RECIPES: Final[dict[str, Recipe]] = {
    "splat": recipes.splat,
    "statement": recipes.statement,
    "choose": recipes.choose,
    "zero": recipes.zero,
    "modf": recipes.modf,
    "frexp": recipes.frexp,
    "add_carry": recipes.add_carry,
    "sub_borrow": recipes.sub_borrow,
    "mul_extended": recipes.mul_extended,
    "increment": recipes.increment,
    "decrement": recipes.decrement,
    "barrier": recipes.barrier,
    "memory_barrier": recipes.memory_barrier,
}

_MIN_TEXEL_OFFSET: Final = -8  # gl_MinProgramTexelOffset
_MAX_TEXEL_OFFSET: Final = 7
_MAX_STREAM: Final = 3
_MAX_INT: Final = 0x7FFFFFFF
_VARIABLE_GATHER_OFFSET: Final = "400 320es ARB_gpu_shader5 EXT_gpu_shader5 OES_gpu_shader5"


def overloads(name: str) -> list[Overload]:
    """Every overload of that name, whether or not its gate is open. The caller must not change the list.

    Where two have the same parameters, their gates are never both open.
    """
    found = _OVERLOADS.get(name)
    if found is not None:
        return found
    rows = _TABLE.by_name().get(name)
    if rows is None:
        return []
    made: list[Overload] = []
    for row in rows:
        made.extend(expand_row(name, row.text, row.gate, RECIPES))
    return _OVERLOADS.setdefault(name, made)


def function_names() -> list[str]:
    return list(_TABLE.by_name())


def expand_row(name: str, text: str, gate_text: str, known_recipes: dict[str, Recipe]) -> list[Overload]:
    if "bias?" in text:
        without = expand_row(name, text.replace(", bias?", ""), gate_text, known_recipes)
        return without + expand_row(name, text.replace("bias?", "bias"), gate_text + " frag", known_recipes)
    head, _, tail = text.partition(" = ")
    signature = Signature(head)
    made: list[Overload] = []
    for types in signature.expand():
        if made:
            made.append(made[0].with_types(types[0], types[1:], made[0].gate))
        else:
            made.append(Overload(name, types[0], types[1:], signature.directions, gate(gate_text)))
            _read_traits(made[0], signature, tail.split(), known_recipes)
    return made


def _read_traits(overload: Overload, signature: Signature, words: list[str], known_recipes: dict[str, Recipe]) -> None:
    """Fill in what all the overloads of a row have in common."""
    overload.roles = signature.words[1:]
    if signature.shapes:
        overload.precision_arguments = 1
    for word in words:
        if word.startswith("via:"):
            overload.recipe = known_recipes[word.removeprefix("via:")]
        elif word.startswith("like:"):
            overload.precision_arguments = int(word.removeprefix("like:"))
        elif word.startswith("#"):
            overload.literals += (int(word[1:], 0),)
        elif word in PRECISIONS:
            overload.precision = PRECISIONS[word]
        elif word != "varying":
            overload.op = BY_NAME[word]
    op = overload.op
    takes_values = not signature.shapes and overload.directions.count(IN) == len(overload.directions)
    overload.pure = takes_values and "varying" not in words and (op is None or op.effects == 0)
    if op is not None:
        if signature.shapes and overload.recipe is None:
            overload.recipe = texture_recipes.recipe_for(op)
        overload.memory_access = _memory_access(overload, op)
        overload.constant_arguments = _constant_arguments(overload.roles, op)


def _memory_access(overload: Overload, op: Op) -> int:
    if op is ops.ATOMIC_LOAD:
        return READS  # the op also counts as a write, but only so that it keeps its place
    is_atomic = REFERENCE in overload.directions and op.effects & WRITES != 0
    if is_atomic or (overload.params and overload.params[0].kind is Kind.IMAGE):
        return op.effects & (READS | WRITES)
    return 0


def _constant_arguments(roles: list[str], op: Op) -> list[ConstantArgument]:
    """How far a gather may be offset is up to the implementation, and no constant tells."""
    found: list[ConstantArgument] = []
    for index, role in enumerate(roles):
        if role == "offset" and op is ops.GATHER:
            found.append(ConstantArgument(index, "the offset", -_MAX_INT - 1, _MAX_INT, gate(_VARIABLE_GATHER_OFFSET)))
        elif role == "offset":
            found.append(ConstantArgument(index, "the offset", _MIN_TEXEL_OFFSET, _MAX_TEXEL_OFFSET))
        elif role == "offsets":
            found.append(ConstantArgument(index, "the array of offsets", -_MAX_INT - 1, _MAX_INT))
        elif role == "component":
            found.append(ConstantArgument(index, "the component", 0, 3))
        elif role == "stream":
            found.append(ConstantArgument(index, "the stream", 0, _MAX_STREAM))
    return found
