"""Filling the reflection tables from a linked program, with the answers that OpenGL's program queries give.

The tables know no structs, so each is flattened to its leaves. An array of a basic type is one record.

    uniform Scene { Light lights[2]; } scene;      Scene.lights[0].color, Scene.lights[1].color
    buffer Data { Light lights[]; };               lights[0].color, which stands for the whole top-level array
    uniform sampler2D maps[4];                     maps[0], of size 4
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Final

from shadeloom.container import codes
from shadeloom.container.layouts import TABLES
from shadeloom.container.reflection import Tables
from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir.interface import Interface
from shadeloom.ir.module import Module
from shadeloom.reflect.merge import merge_reflections
from shadeloom.reflect.records import Block, Item, Member, Reflection, Resource, StageVariable, unique_keys
from shadeloom.types import core
from shadeloom.types import public as types
from shadeloom.types.decorations import PATCH
from shadeloom.types.public import Dim, Kind, Type
from shadeloom.types.public.convert import Converter

_MOST_RECORDS: Final = 1 << 17
_NONE: Final = -1
_SHAPES: Final = {
    Dim.D1: "1D",
    Dim.D2: "2D",
    Dim.D3: "3D",
    Dim.CUBE: "CUBE",
    Dim.RECT: "2D_RECT",
    Dim.BUFFER: "BUFFER",
    Dim.MULTISAMPLE: "2D_MULTISAMPLE",
}


@dataclass
class _Leaf:
    """`offset` counts bytes from the start of what was flattened, and `location` counts locations."""

    name: str
    type: Type
    offset: int
    location: int


def query_program(stages: Sequence[tuple[Module, Reflection]], report: Report, *, is_opengl: bool) -> Tables:
    """`stages` has each linked module with the reflection of its code, in pipeline order."""
    whole = merge_reflections(reflection for _, reflection in stages)
    queries = _Queries([module for module, _ in stages], report)
    for block in whole.blocks.values():
        queries.add_block(block, is_opengl)
    for uniform in whole.uniforms.values():
        queries.add_loose(uniform, uniform.type)
    for group in (whole.textures, whole.samplers, whole.images, whole.counters, whole.acceleration_structures):
        for resource in group.values():
            type = resource.type if resource.count == 1 else types.Array(resource.type, resource.count or None)
            queries.add_loose(resource, type)
    (first, first_reflection), (last, last_reflection) = stages[0], stages[-1]
    queries.add_stage_variables(first, core.Space.INPUT, first_reflection.inputs.values())
    queries.add_stage_variables(last, core.Space.OUTPUT, last_reflection.outputs.values())
    for capture in whole.feedback.values():
        for leaf in _leaves(capture.source_name, capture.type):
            queries.add("feedbackVaryings", leaf.name.removesuffix("[0]"), **_described(leaf.type))
    queries.tables.workgroup_size = whole.workgroup_size
    return queries.tables


class _Queries:
    def __init__(self, modules: list[Module], report: Report) -> None:
        self.tables = Tables()
        self._report = report
        # OpenGL puts a block's name before those of its members if, and only if, the block has an instance name.
        self._blocks_with_instance = {name for module in modules for name in _block_names(module).values()}

    def add(self, table: str, name: str, **values: Any) -> None:
        """Values for which this table has no field are left out."""
        layout, entries = TABLES[table], self.tables.entries[table]
        if len(entries) == _MOST_RECORDS:
            self._report.limit(NO_POS, f"the program has more {table} than the limit of {_MOST_RECORDS} in a container")
        entries.append((name, layout.new(**{field: values[field] for field in values if field in layout.fields})))

    def add_block(self, block: Block, is_opengl: bool) -> None:
        """In OpenGL each element of an array of blocks takes the next binding. In Vulkan they share one."""
        is_storage = block.kind == "storage"
        blocks, members = ("storageBlocks", "bufferVariables") if is_storage else ("uniformBlocks", "uniforms")
        index, before = len(self.tables.entries[blocks]), len(self.tables.entries[members])
        prefix = f"{block.source_name}." if block.source_name in self._blocks_with_instance else ""
        for key, member in zip(unique_keys(each.source_name for each in block.members), block.members, strict=True):
            self._add_member(members, prefix + key, member, index)
        size = block.size_for(any(member.type.is_unsized for member in block.members))
        count = len(self.tables.entries[members]) - before
        for element in range(max(block.count, 1)):
            name = block.source_name if block.count == 1 else f"{block.source_name}[{element}]"
            self.add(
                blocks, name, size=size, numActiveVariables=count, **self._bound(block, element if is_opengl else 0)
            )

    def _add_member(self, table: str, name: str, member: Member, block_index: int) -> None:
        type = member.type
        top_level = {}
        if table == "bufferVariables":
            top_level = {"topLevelArraySize": _size(type), "topLevelArrayStride": member.array_stride or 0}
            if isinstance(type, types.Array) and not type.is_leaf:
                name, type = f"{name}[0]", type.element
        for leaf in _leaves(name, type):
            element = leaf.type.without_arrays
            self.add(
                table,
                leaf.name,
                blockNdx=block_index,
                blockOffset=member.offset + leaf.offset,
                arrayStride=leaf.type.stride if leaf.type.is_array else 0,
                matrixStride=element.stride if element.is_matrix else 0,
                isRowMajor=element.is_matrix and element.row_major,
                isInUBO=True,
                **_described(leaf.type),
                **self._bound(member),
                **top_level,
            )

    def add_loose(self, item: Item, type: Type) -> None:
        bound = self._bound(item)
        for leaf in _leaves(item.source_name, type):
            outside = {"blockNdx": _NONE, "blockOffset": _NONE, "matrixStride": _NONE}
            self.add("uniforms", leaf.name, **outside, **_described(leaf.type), **bound)

    def _bound(self, item: Item, step: int = 0) -> dict[str, Any]:
        binding = _NONE
        if isinstance(item, Resource) and item.binding is not None:
            binding = item.binding + step
            if item.set:
                message = f"'{item.source_name}' is in set {item.set}, but a container's tables have only its binding"
                self._report.warning("set-not-recorded", NO_POS, message)
        bindings = tuple(binding if stage in item.stages else _NONE for stage in codes.SHORT_STAGES)
        return {"stages": codes.stage_bits(item.stages), "bindings": bindings}

    def add_stage_variables(self, module: Module, space: core.Space, variables: Iterable[StageVariable]) -> None:
        table = "inputs" if space is core.Space.INPUT else "outputs"
        stage, block_names = str(module.entry_points[0].stage), _block_names(module)
        for variable in variables:
            instance, dot, member = variable.source_name.partition(".")
            for leaf in _leaves(
                (block_names.get(instance, instance) if dot else instance) + dot + member, variable.type
            ):
                self.add(
                    table,
                    leaf.name,
                    location=_NONE if variable.location is None else variable.location + leaf.location,
                    locationNdx=(variable.index or 0) if stage == "frag" else _NONE,
                    stages=codes.stage_bits(variable.stages),
                    isPerPatch=variable.patch,
                    **_described(leaf.type),
                )
        for built_in in Interface(module).usages[0].members:
            if built_in.space is space and built_in.decorations.builtin:
                name = built_in.name if built_in.name.startswith("gl_") else f"gl_{built_in.decorations.builtin}"
                place = {
                    "location": _NONE,
                    "locationNdx": _NONE,
                    "isPerPatch": bool(built_in.decorations.flags & PATCH),
                }
                for leaf in _leaves(name, Converter().of(built_in.pointee)):
                    self.add(table, leaf.name, stages=codes.stage_bits([stage]), **place, **_described(leaf.type))


def _block_names(module: Module) -> dict[str, str]:
    """The name of each block that has an instance name, by that."""
    elements = {variable.name: core.without_arrays(variable.pointee) for variable in module.variables if variable.name}
    return {name: type.name for name, type in elements.items() if isinstance(type, core.Struct) and type.is_block}


def _leaves(name: str, type: Type, offset: int = 0, location: int = 0) -> Iterator[_Leaf]:
    if type.has_fields:
        for key, field in zip(unique_keys(each.name for each in type.fields), type.fields, strict=True):
            yield from _leaves(f"{name}.{key}", field.type, offset + (field.offset or 0), location)
            location += field.type.locations()
    elif isinstance(type, types.Array) and not type.is_leaf:
        step = type.element.locations()
        for index in range(type.length or 1):
            yield from _leaves(f"{name}[{index}]", type.element, offset + index * type.stride, location + index * step)
    else:
        yield _Leaf(f"{name}[0]" if type.is_array else name, type, offset, location)


def _size(type: Type) -> int:
    return type.array_length if type.is_array else 1


def _described(leaf: Type) -> dict[str, Any]:
    element = leaf.without_arrays
    kind = "SAMPLER" if element.is_sampler else "IMAGE" if element.is_image else "TEXTURE" if element.is_texture else ""
    name = _opaque_name(element, kind) if kind else _numeric_name(element)
    kind_code = codes.UNIFORM_KINDS.index(kind or "PLAIN") if kind or not element.is_opaque else codes.INVALID
    type_code = codes.type_codes().get(name, codes.INVALID)
    return {"type": type_code, "kind": kind_code, "sizeOfArray": _size(leaf), "isArray": leaf.is_array}


def _numeric_name(type: Type) -> str:
    """As `codes` spells it. Where the format has no such type, that is a name which `codes` lacks."""
    if type.is_matrix:
        shape = str(type.columns) if type.columns == type.rows else f"{type.columns}X{type.rows}"
        return {32: "MAT", 64: "DMAT"}.get(type.bit_size, "") + shape
    if type.kind is Kind.BOOL:
        return f"BVEC{type.rows}" if type.is_vector else "BOOL"
    return str(type.kind).upper() + (f"_VEC{type.rows}" if type.is_vector else "")


def _opaque_name(type: Type, kind: str) -> str:
    if not isinstance(type, types.SampledTexture | types.Texture | types.Image):
        return kind
    result = _numeric_name(type.result)
    shape = _SHAPES.get(type.dim, "") + ("_MAP" if type.dim is Dim.CUBE and type.arrayed else "")
    suffix = ("_ARRAY" if type.arrayed else "") + ("_SHADOW" if type.shadow else "")
    return f"{'' if result == 'FLOAT' else result + '_'}{kind}_{shape}{suffix}"
