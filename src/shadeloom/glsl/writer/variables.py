"""Prints the declarations of global variables and blocks."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.variables import per_vertex_members
from shadeloom.glsl.writer.blocks import BlockLayout
from shadeloom.glsl.writer.code import FILLER, CodePrinter, can_be_const
from shadeloom.glsl.writer.lowering import Lowered
from shadeloom.glsl.writer.stage_variables import INTERPOLATION, ONE_SIDED_INVARIANCE, has_member_locations
from shadeloom.glsl.writer.target import MODERN
from shadeloom.ir import ops
from shadeloom.ir.module import Stage, Variable
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.passes.stage_io.uses import find_uses
from shadeloom.text.printer import INDENT
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    HAS_64_BITS,
    HAS_INTEGER,
    UNSIZED,
    Array,
    Kind,
    Reference,
    Space,
    Struct,
    Type,
    array,
    without_arrays,
)
from shadeloom.types.decorations import (
    CENTROID,
    COHERENCE_SCOPES,
    COHERENT,
    DEVICE_COHERENT,
    FLAG_NAMES,
    FLAT,
    IN_HEAP,
    INVARIANT,
    MEMORY_FLAGS,
    NONPRIVATE,
    NONTEMPORAL,
    NOPERSPECTIVE,
    PATCH,
    PER_PRIMITIVE,
    READONLY,
    RESTRICT,
    SAMPLE,
    SHADER_CALL_COHERENT,
    SUBGROUP_COHERENT,
    UNINTERPOLATED,
    UNSET,
    VOLATILE,
    WORKGROUP_COHERENT,
    WRITEONLY,
    Decorations,
)
from shadeloom.types.opaque import Texture

_STORAGE_WORDS: Final = {
    Space.PRIVATE: "",
    Space.INPUT: "in ",
    Space.OUTPUT: "out ",
    Space.WORKGROUP: "shared ",
    Space.UNIFORM: "uniform ",
    Space.STORAGE: "buffer ",
    Space.PUSH_CONSTANT: "uniform ",
    Space.LOOSE: "uniform ",
    Space.COUNTER: "uniform ",
    Space.PHYSICAL: "buffer ",
    Space.SHADER_RECORD: "buffer ",
    Space.TASK_PAYLOAD: "taskPayloadSharedEXT ",
    Space.RAY_PAYLOAD: "rayPayloadEXT ",
    Space.INCOMING_RAY_PAYLOAD: "rayPayloadInEXT ",
    Space.CALLABLE_DATA: "callableDataEXT ",
    Space.INCOMING_CALLABLE_DATA: "callableDataInEXT ",
    Space.HIT_ATTRIBUTE: "hitAttributeEXT ",
    Space.TILE_IMAGE: "tileImageEXT ",
}
_BLOCK_WORDS: Final = {Space.PUSH_CONSTANT: ["push_constant"], Space.SHADER_RECORD: ["shaderRecordEXT"]}
_QUALIFIED_SPACES: Final = (Space.STORAGE, Space.PHYSICAL, Space.SHADER_RECORD)  # whose blocks take memory flags
# Before GLSL 420, qualifiers must come in this order.
_FLAG_ORDER: Final = [
    *(INVARIANT, FLAT, NOPERSPECTIVE, CENTROID, SAMPLE, PATCH, PER_PRIMITIVE, UNINTERPOLATED),
    *(COHERENT, DEVICE_COHERENT, WORKGROUP_COHERENT, SUBGROUP_COHERENT, SHADER_CALL_COHERENT, NONPRIVATE, NONTEMPORAL),
    *(VOLATILE, RESTRICT, READONLY, WRITEONLY),
]
_FLAG_WORDS: Final = FLAG_NAMES | {PER_PRIMITIVE: "perprimitiveEXT", UNINTERPOLATED: "pervertexEXT"}
_RATES: Final = PATCH | PER_PRIMITIVE | UNINTERPOLATED  # how many values there are, which a whole block states
_STAGE_FLAGS: Final = INTERPOLATION | INVARIANT | _RATES
_MESH_VERTICES: Final = "gl_MeshVerticesEXT"
_SIZED_BY_SHADER: Final = ("gl_ClipDistance", "gl_CullDistance", "gl_TexCoord")


def _flag_words(flags: int) -> str:
    """One word tells both that memory is coherent and in which scope. The lowest bit is the widest scope."""
    if not flags:
        return ""
    if scopes := flags & COHERENCE_SCOPES:
        flags = flags & ~(COHERENT | scopes) | scopes & -scopes
    return "".join([f"{_FLAG_WORDS[flag]} " for flag in _FLAG_ORDER if flags & flag])


def _layout(words: list[str]) -> str:
    return f"layout({', '.join(words)}) " if words else ""


def _add_number(words: list[str], word: str, number: int) -> None:
    if number != UNSET:
        words.append(f"{word} = {number}")


def _add_placement(words: list[str], decorations: Decorations) -> None:
    _add_number(words, "location", decorations.location)
    _add_number(words, "component", decorations.component or UNSET)
    _add_number(words, "index", decorations.index)


def _capture(decorations: Decorations) -> list[str]:
    words: list[str] = []
    _add_number(words, "stream", decorations.stream)
    _add_number(words, "xfb_buffer", decorations.xfb_buffer)
    _add_number(words, "xfb_stride", decorations.xfb_stride)
    return words


def _layout_words(decorations: Decorations) -> list[str]:
    words = ["descriptor_heap"] if decorations.flags & IN_HEAP else []
    _add_placement(words, decorations)
    _add_number(words, "input_attachment_index", decorations.input_attachment_index)
    _add_number(words, "set", decorations.set)
    _add_number(words, "binding", decorations.binding)
    _add_number(words, "offset", decorations.offset)
    words.extend(_capture(decorations))
    _add_number(words, "xfb_offset", decorations.xfb_offset)
    return words


@final
class VariablePrinter:
    def __init__(self, shader: Lowered, printer: CodePrinter, block_names: dict[Variable, str]) -> None:
        self._shader = shader
        self._printer = printer
        self._target = printer.target
        self._names = printer.names
        self._block_names = block_names
        variables = shader.module.variables
        asked = [each for each in variables if each.initializer is not None or self._is_sized_by_shader(each)]
        self._uses = find_uses(shader.module, asked)

    def declarations(self) -> list[list[str]]:
        """Each declaration's lines."""
        found = [self._referenced(type, block) for type, block in self._shader.referenced.items()]
        found.extend(self._redeclarations(Space.INPUT))
        found.extend(self._redeclarations(Space.OUTPUT))
        for variable in self._shader.module.variables:
            if variable not in self._shader.builtins.names:
                found.append(self._block(variable) if variable in self._block_names else [self._variable(variable)])
        return found

    def _variable(self, variable: Variable) -> str:
        decorations, element = variable.decorations, without_arrays(variable.pointee)
        words = _layout_words(decorations)
        flags = decorations.flags & (_STAGE_FLAGS if variable.space in (Space.INPUT, Space.OUTPUT) else 0)
        if isinstance(element, Texture) and element.kind is Kind.IMAGE and not element.is_subpass:
            words += [element.format] if element.format else []
            flags = decorations.flags & MEMORY_FLAGS
        declarator = self._printer.declarator(
            self._declared_type(variable), self._names.of(variable), decorations.flags
        )
        value = "" if variable.initializer is None else f" = {self._printer.expression(variable.initializer)}"
        return f"{_layout(words)}{_flag_words(flags)}{self._storage(variable)}{declarator}{value};"

    def _declared_type(self, variable: Variable) -> Type:
        """The stage's layout gives the number of vertices."""
        type = variable.pointee
        is_stage_variable = variable.space is Space.INPUT or variable.space is Space.OUTPUT
        if isinstance(type, Array) and is_stage_variable and is_per_vertex(variable, self._target.stage):
            return array(type.element, UNSIZED)
        return type

    def _storage(self, variable: Variable) -> str:
        if variable.space is Space.PRIVATE and variable.initializer is not None:
            is_fixed = all(use.inst.op is ops.LOAD for use in self._uses[variable])
            return "const " if is_fixed and can_be_const(variable.initializer, self._target) else ""
        if variable.space in (Space.INPUT, Space.OUTPUT) and not self._target.has(MODERN):
            return "attribute " if variable.space is Space.INPUT and self._target.stage is Stage.VERT else "varying "
        return _STORAGE_WORDS[variable.space]

    def _referenced(self, reference: Type, block: Variable) -> list[str]:
        from shadeloom.glsl.writer.extended.references import alignment_of

        assert isinstance(reference, Reference)
        words = ["buffer_reference", f"buffer_reference_align = {alignment_of(reference)}"]
        return [*self._open_block(block, self._names.of(block), words), "};"]

    def _block(self, variable: Variable) -> list[str]:
        lines = self._open_block(variable, self._block_names[variable], _BLOCK_WORDS.get(variable.space, []))
        instance = self._names.of(variable) + self._printer.dimensions(self._declared_type(variable))
        return [*lines, f"}} {instance};" if instance else "};"]

    def _open_block(self, variable: Variable, name: str, first_words: list[str]) -> list[str]:
        """All lines but the last."""
        block = without_arrays(variable.pointee)
        assert isinstance(block, Struct)
        layout = self._shader.blocks.get(variable)
        words = _layout_words(variable.decorations)
        if layout is not None:
            words = [*first_words, layout.rule, *words]
        shared = MEMORY_FLAGS if variable.space in _QUALIFIED_SPACES else _RATES if layout is None else 0
        shared &= variable.decorations.flags | (block.fields[0].decorations.flags if block.fields else 0)
        for field in block.fields:
            shared &= field.decorations.flags | variable.decorations.flags
        if any(field.decorations.flags & COHERENCE_SCOPES & ~shared for field in block.fields):
            shared &= ~(COHERENT | COHERENCE_SCOPES)
        head = f"{_layout(words)}{_flag_words(shared)}{_STORAGE_WORDS[variable.space]}{name} {{"
        members = [INDENT + self._member(variable, block, index, layout, shared) for index in range(len(block.fields))]
        return [head, *(members or [FILLER])]

    def _member(self, variable: Variable, block: Struct, index: int, layout: BlockLayout | None, shared: int) -> str:
        field = block.fields[index]
        flags = field.decorations.flags | variable.decorations.flags
        words: list[str] = []
        if layout is not None:
            if index in layout.row_major:
                words.append("row_major")
            if index in layout.offsets:
                words.append(f"offset = {field.offset}")
            flags &= MEMORY_FLAGS if variable.space in _QUALIFIED_SPACES else 0
        else:
            if has_member_locations(self._target):
                _add_placement(words, field.decorations)
            _add_number(words, "xfb_offset", field.decorations.xfb_offset)
            takes_invariance = variable.space is Space.OUTPUT or not self._target.has(ONE_SIDED_INVARIANCE)
            flags &= _STAGE_FLAGS if takes_invariance else _STAGE_FLAGS & ~INVARIANT
            is_interpolated = self._target.stage is Stage.FRAG and not flags & UNINTERPOLATED
            if is_interpolated and field.type.contents & (HAS_INTEGER | HAS_64_BITS):
                flags |= FLAT
        declarator = self._printer.declarator(field.type, self._names.field(block, index), field.decorations.flags)
        return f"{_layout(words)}{_flag_words(flags & ~shared)}{declarator};"

    def _redeclarations(self, space: Space) -> list[list[str]]:
        """A built-in is declared again only to give it a size or a qualifier."""
        builtins = self._shader.builtins
        variables = [variable for variable in builtins.names if variable.space is space]
        if not variables:
            return []
        if self._target.stage is Stage.MESH:
            return self._mesh_vertices([each for each in variables if builtins.per_vertex.get(each) == _MESH_VERTICES])
        lines: list[list[str]] = []
        is_arrayed = any(variable in builtins.per_vertex for variable in variables)
        member_names = [row.name for row in per_vertex_members(self._target.stage, space)]
        members = [variable for variable in variables if builtins.names[variable] in member_names]
        is_captured = any(_layout_words(variable.decorations) for variable in members)
        if is_captured or (is_arrayed and any(self._needs_size(variable) for variable in members)):
            members.sort(key=lambda variable: member_names.index(builtins.names[variable]))
            instance = builtins.per_vertex[members[0]] if is_arrayed else ""
            lines.append(self._vertex_block("gl_PerVertex", members, instance))
            variables = [variable for variable in variables if variable not in members]
        for variable in variables:
            name, decorations = builtins.names[variable], variable.decorations
            if self._needs_size(variable) or (name.endswith("Color") and decorations.flags & INTERPOLATION):
                lines.append([self._variable(variable)])
            elif decorations.flags & INVARIANT and variable not in builtins.per_vertex and name.isidentifier():
                lines.append([f"invariant {name};"])
        return lines

    def _mesh_vertices(self, members: list[Variable]) -> list[list[str]]:
        if not any(self._names.of(each) in _SIZED_BY_SHADER or each.decorations.flags & INVARIANT for each in members):
            return []
        order = [row.name for row in per_vertex_members(Stage.VERT, Space.OUTPUT)]
        members.sort(key=lambda variable: order.index(self._names.of(variable)))
        return [self._vertex_block("gl_MeshPerVertexEXT", members, _MESH_VERTICES)]

    def _is_sized_by_shader(self, variable: Variable) -> bool:
        return isinstance(variable.pointee, Array) and self._shader.builtins.names.get(variable) in _SIZED_BY_SHADER

    def _needs_size(self, variable: Variable) -> bool:
        """Constant indices alone size an array that the shader sizes."""
        if not self._is_sized_by_shader(variable):
            return False
        level = 1 if variable in self._shader.builtins.per_vertex else 0
        indices = [use.indices[level : level + 1] for use in self._uses[variable]]
        is_implied = all(index and isinstance(index[0], Constant) for index in indices)
        must_link = level > 0 or self._names.of(variable) == "gl_TexCoord"  # to a stage that may imply another size
        return not (is_implied and must_link)

    def _vertex_block(self, name: str, members: list[Variable], instance: str) -> list[str]:
        lines: list[str] = []
        words: list[str] = []
        for variable in members:
            decorations, type = variable.decorations, variable.pointee
            words = _capture(decorations) or words
            own: list[str] = []
            _add_number(own, "xfb_offset", decorations.xfb_offset)
            start = _layout(own) + _flag_words(decorations.flags & INVARIANT)
            member = type.element if instance and isinstance(type, Array) else type
            lines.append(f"{INDENT}{start}{self._printer.declarator(member, self._names.of(variable))};")
        end = f"}} {instance}[];" if instance else "};"
        return [f"{_layout(words)}{_STORAGE_WORDS[members[0].space]}{name} {{", *lines, end]
