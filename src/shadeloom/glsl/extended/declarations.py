"""Where variables of extensions' types may live, and what can be checked of them only when the unit ends."""

from __future__ import annotations

import math
from typing import Final

from shadeloom.glsl.check.layout_ids import LOCATION_COUNT, forbid
from shadeloom.glsl.check.stage_layout import workgroup_size
from shadeloom.glsl.extended.numbers import require_arithmetic
from shadeloom.glsl.qualifiers import Qualifiers, Storage
from shadeloom.glsl.symbols import OUTER, RUNTIME_SIZED, VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import Stage
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    ERROR,
    HAS_COOPERATIVE_MATRIX,
    HAS_LONG_VECTOR,
    HAS_NARROW,
    HAS_RAY_QUERY,
    HAS_REFERENCE,
    UNSIZED,
    Array,
    Kind,
    Space,
    Type,
    flat_length,
    without_arrays,
)
from shadeloom.types.decorations import IN_HEAP, UNSET
from shadeloom.types.opaque import ATTACHMENTS

# The storages whose locations count together, each with what has such a location.
_LOCATED: Final = {
    Storage.RAY_PAYLOAD: "payload",
    Storage.INCOMING_RAY_PAYLOAD: "payload",
    Storage.CALLABLE_DATA: "callable data",
    Storage.INCOMING_CALLABLE_DATA: "callable data",
    Storage.TILE_IMAGE: "attachment",
}
_INDICES: Final = {
    "PrimitivePointIndicesEXT": "points",
    "PrimitiveLineIndicesEXT": "lines",
    "PrimitiveTriangleIndicesEXT": "triangles",
}


def check_variable_type(unit: Unit, qualifiers: Qualifiers, type: Type, name: Token) -> Type:
    """The type, or ERROR."""
    storage, element = qualifiers.storage, without_arrays(type)
    problem = ""
    if storage is Storage.TILE_IMAGE:
        if element.kind is not Kind.ATTACHMENT and type is not ERROR:
            problem = f"a '{storage}' variable must be an attachment"
        elif qualifiers.setting("location") is None and not qualifiers.layout_is_doubtful:
            unit.error("location", name.pos, f"'{name.text}' needs a location")
    elif type.contains_opaque and storage is not Storage.UNIFORM:
        problem = f"'{type.name}' can only be the type of a uniform or a parameter"
    elif type.contents & (HAS_RAY_QUERY | HAS_COOPERATIVE_MATRIX) and storage is not Storage.NONE:
        problem = f"a '{storage}' variable cannot be '{type.name}'"
    elif type.contents & (HAS_RAY_QUERY | HAS_REFERENCE) and qualifiers.is_const:
        problem = f"a variable of type '{type.name}' cannot be 'const'"
    elif storage is Storage.UNIFORM and type.contents & HAS_LONG_VECTOR and type.contents & HAS_NARROW:
        problem = "a uniform with long vectors and 8- or 16-bit numbers must be in a block"
    elif storage is not Storage.UNIFORM and not (storage in (Storage.IN, Storage.OUT) and element.bit_size != 8):
        require_arithmetic(unit, type, name.pos, "a variable of type")
    return unit.invalid("type-mismatch", name.pos, problem).type if problem else type


def place_in_heap(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol) -> None:
    """Of a resource with `descriptor_heap` or `descriptor_stride`."""
    type, stride = symbol.type, qualifiers.setting("descriptor_stride")
    forbid(unit, qualifiers, ("binding", "set"), "resources that are in no descriptor heap")
    if qualifiers.setting("descriptor_heap") is None:
        forbid(unit, qualifiers, ("descriptor_stride",), "resources with 'descriptor_heap'")
    elif stride is not None and stride.value.bit_count() != 1:
        unit.error("layout", stride.pos, "'descriptor_stride' must be a power of 2")
    elif without_arrays(type).kind is Kind.SAMPLED_TEXTURE:
        unit.error("type-mismatch", symbol.pos, "a descriptor heap holds textures and samplers apart")
    elif stride is not None or not isinstance(type, Array) or type.length != UNSIZED or isinstance(type.element, Array):
        message = "this release reads 'descriptor_heap' only on a plain unsized array, without a stride"
        unit.report.unsupported("unsupported-layout", symbol.pos, message)
    symbol.flags |= IN_HEAP
    symbol.extend(OUTER, RUNTIME_SIZED)


def check_whole_unit(unit: Unit, start: int) -> None:
    """`start` is where to report what has no place."""
    _check_locations(unit)
    _check_attachments(unit)
    for what, symbols in {
        "shader record": [each for each in unit.globals if each.block is not None and each.block.is_shader_record],
        "task payload": [each for each in unit.globals if each.storage is Storage.TASK_PAYLOAD],
    }.items():
        if len(symbols) > 1:
            unit.error("interface", symbols[1].pos, f"a stage has one {what}").note(symbols[0].pos, "it is here")
    shared = [symbol for symbol in unit.globals if symbol.storage is Storage.SHARED]
    for symbol in shared:
        if (symbol.block is None) != (shared[0].block is None):
            unit.error("interface", symbol.pos, "either all shared variables are in blocks, or none is")
            break
    _check_settings(unit, start)


def _check_locations(unit: Unit) -> None:
    taken: dict[tuple[str, int], int] = {}
    for symbol in unit.globals:
        what = _LOCATED.get(symbol.storage)
        if what is None or symbol.decorated().location == UNSET:
            continue
        first = symbol.decorated().location
        count = min(flat_length(symbol.type), LOCATION_COUNT) if symbol.storage is Storage.TILE_IMAGE else 1
        for location in range(first, first + count):
            earlier = taken.setdefault((what, location), symbol.pos)
            if earlier != symbol.pos:
                unit.error("location", symbol.pos, f"location {location} is taken").note(earlier, f"by this {what}")
                break


def _check_attachments(unit: Unit) -> None:
    """A tile image and the output at its location are one attachment, and so hold one kind of number."""
    outputs = [each for each in unit.globals if each.storage is Storage.OUT and not each.is_builtin]
    output_at = {each.decorated().location: each for each in outputs if each.decorated().location != UNSET}
    for symbol in unit.globals:
        output = output_at.get(symbol.decorated().location) if symbol.storage is Storage.TILE_IMAGE else None
        attachment = without_arrays(symbol.type)
        if output is not None and attachment in ATTACHMENTS:
            written = without_arrays(output.type)
            if written.is_numeric and written.kind is not ATTACHMENTS[attachment].kind:
                error = unit.error("location", symbol.pos, f"'{attachment.name}' does not suit the output there")
                error.note(output.pos, f"which is '{written.name}'")


def _check_settings(unit: Unit, start: int) -> None:
    settings = unit.settings
    primitive = settings.get((Storage.OUT, "primitive"))
    for builtin, wanted in _INDICES.items():
        indices = unit.builtins.get((Space.OUTPUT, builtin))
        if indices is not None and indices.is_used and primitive is not None and primitive.name != wanted:
            unit.error("layout", indices.pos, f"'{indices.name}' needs `layout({wanted}) out;`")
    for group in ("max_vertices", "max_primitives") if unit.stage is Stage.MESH else ():
        limit = settings.get((Storage.OUT, group))
        if limit is not None and limit.value == 0:
            unit.error("out-of-range", limit.pos, f"in a mesh shader, '{group}' must be at least 1")
    coverage = settings.get((Storage.IN, "post_depth_coverage"))
    if coverage is not None and (Storage.IN, "early_fragment_tests") not in settings:
        if not unit.language.enabled("GL_ARB_post_depth_coverage"):
            unit.error("layout", coverage.pos, "'post_depth_coverage' needs 'early_fragment_tests'")
    derivatives = settings.get((Storage.IN, "derivatives"))
    if derivatives is None and unit.stage in (Stage.COMP, Stage.TASK, Stage.MESH):
        if unit.language.asks_for("GL_KHR_compute_shader_derivatives"):
            error = unit.error("layout", start, "derivatives in this stage need to know how invocations are grouped")
            error.hint("add `layout(derivative_group_quadsKHR) in;` or `layout(derivative_group_linearKHR) in;`")
    sizes = workgroup_size(unit) if derivatives is not None else []
    numbers = [size.integer for size in sizes if isinstance(size, Constant)]
    if derivatives is not None and len(numbers) == 3:
        if "quads" in derivatives.name and (numbers[0] % 2 or numbers[1] % 2):
            unit.error("layout", derivatives.pos, "derivatives by quads need a workgroup of even width and height")
        elif math.prod(numbers) % 4:
            unit.error("layout", derivatives.pos, "derivatives need a workgroup whose size is a multiple of 4")
