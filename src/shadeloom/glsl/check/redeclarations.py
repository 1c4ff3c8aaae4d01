"""Declaring again what exists: a built-in, to give it a size or qualifiers, or any variable, to make it invariant."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.variables import BuiltinVariable
from shadeloom.glsl.check import arrays, feedback, stage_variables
from shadeloom.glsl.check.builtin_variables import (
    builtin_rows,
    builtin_symbol,
    find_row,
    member_array,
    member_row,
    member_rows,
    vertex_array,
)
from shadeloom.glsl.check.names import use_name
from shadeloom.glsl.check.structs import MemberDeclaration
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.qualifiers import AUXILIARY_FLAGS, INTERPOLATION_FLAGS, SMOOTH, Qualifiers, Storage, flag_name
from shadeloom.glsl.symbols import MemberSymbol, VariableSymbol
from shadeloom.glsl.tree import Name
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import Stage
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import ERROR, UNSIZED, Array, Field, Space, Struct, Type, arrayed_like, without_arrays
from shadeloom.types.decorations import INVARIANT, MEMORY_FLAGS, NONUNIFORM, PRECISE, Decorations

_COLORS: Final = gate("130")
_ALWAYS: Final = gate("")
_SEPARATE: Final = gate("130-140 ARB_separate_shader_objects")
_BLOCKS: Final = gate("150 310es ARB_separate_shader_objects")

# The built-ins that may be declared again on their own.
_REDECLARABLE: Final = {
    "gl_FragCoord": gate("140 310es ARB_fragment_coord_conventions"),
    "gl_FragDepth": gate("420 310es ARB_conservative_depth EXT_conservative_depth"),
    "gl_FragStencilRefARB": _ALWAYS,
    "gl_ClipDistance": _ALWAYS,
    "gl_CullDistance": _ALWAYS,
    "gl_TexCoord": _ALWAYS,
    "gl_SampleMask": _ALWAYS,
    "gl_SampleMaskIn": _ALWAYS,
    "gl_Layer": _ALWAYS,
    "gl_PrimitivePointIndicesEXT": _ALWAYS,
    "gl_PrimitiveLineIndicesEXT": _ALWAYS,
    "gl_PrimitiveTriangleIndicesEXT": _ALWAYS,
    "gl_PrimitiveShadingRateEXT": _ALWAYS,
    "gl_FrontColor": _COLORS,
    "gl_BackColor": _COLORS,
    "gl_FrontSecondaryColor": _COLORS,
    "gl_BackSecondaryColor": _COLORS,
    "gl_Color": gate("130 frag"),
    "gl_SecondaryColor": gate("130 frag"),
    "gl_Position": _SEPARATE,
    "gl_PointSize": _SEPARATE,
    "gl_ClipVertex": _SEPARATE,
    "gl_FogFragCoord": _SEPARATE,
}
_LAYOUTS: Final = {"gl_FragCoord": ("origin_upper_left", "pixel_center_integer"), "gl_FragDepth": ("depth",)}
_MESH_BLOCKS: Final = {"gl_MeshPerVertexEXT": "gl_MeshVerticesEXT", "gl_MeshPerPrimitiveEXT": "gl_MeshPrimitivesEXT"}
_OUTPUT_LAYOUTS: Final = ("stream", "xfb_buffer", "xfb_stride", "xfb_offset")


def redeclare_builtin(unit: Unit, qualifiers: Qualifiers, type: Type, name: Token) -> bool:
    """False if the name is not one that may be declared again."""
    allowed = _REDECLARABLE.get(name.text)
    row = find_row(unit, builtin_rows(unit, name.text))
    if allowed is None or row is None or (allowed is _SEPARATE and not unit.language.enabled(allowed.extensions[0][0])):
        return False
    what = f"redeclaring '{name.text}'"
    if not (unit.language.require(row.gate, name.pos, what) and unit.language.require(allowed, name.pos, what)):
        return True
    symbol = builtin_symbol(unit, row, name.pos)
    if qualifiers.storage is not symbol.storage:
        unit.error("redeclaration", name.pos, f"'{name.text}' must stay an '{symbol.storage}' variable")
    elif symbol.is_used and not isinstance(row.type, Array) and not symbol.is_redeclared:
        unit.error("redeclaration", name.pos, f"'{name.text}' cannot be redeclared after it has been used")
    elif _is_same_type(unit, name, row.type, type):
        if isinstance(type, Array) and isinstance(symbol.type, Array):
            if symbol.type.length not in (UNSIZED, type.length) and not (symbol.is_per_vertex and not type.length):
                unit.error("redeclaration", name.pos, f"'{name.text}' has a size already")
            arrays.resize(unit, name.pos, symbol, type)
        _redeclare_layout(unit, qualifiers, symbol, name.pos)
        _take_flags(unit, qualifiers.flags, symbol, name.pos)
    return True


def _is_same_type(unit: Unit, name: Token, builtin: Type, given: Type) -> bool:
    is_resized = isinstance(builtin, Array) and isinstance(given, Array) and builtin.element is given.element
    if given is not builtin and not is_resized and given is not ERROR:
        unit.error("redeclaration", name.pos, f"'{name.text}' must keep its type, '{builtin.name}'")
    return given is builtin or is_resized


def _take_flags(unit: Unit, flags: int, symbol: VariableSymbol, pos: int) -> None:
    wrong = MEMORY_FLAGS | NONUNIFORM
    if symbol.name in _LAYOUTS:
        wrong |= INTERPOLATION_FLAGS | AUXILIARY_FLAGS
    if flags & wrong:
        unit.error("redeclaration", pos, f"'{symbol.name}' cannot be made '{flag_name(flags & wrong)}'")
    else:
        stage_variables.check_flags(unit, pos, symbol.storage, flags)
        symbol.flags |= flags & (INVARIANT | PRECISE if symbol.decorated().builtin else ~SMOOTH)
    symbol.is_redeclared = True


def _check_groups(unit: Unit, qualifiers: Qualifiers, groups: tuple[str, ...]) -> None:
    for setting in qualifiers.layout:
        if setting.group not in groups:
            unit.error("layout", setting.pos, f"'{setting.name}' does not apply to this built-in")


def _redeclare_layout(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol, pos: int) -> None:
    groups = _LAYOUTS.get(symbol.name)
    _check_groups(unit, qualifiers, groups or _OUTPUT_LAYOUTS)
    if groups is None:
        if symbol.storage is Storage.OUT:
            feedback.decorate_output(unit, qualifiers, symbol.decorated())
            symbol.decorated().xfb_offset = feedback.captured_at(unit, qualifiers, symbol.type)
        return
    for group in groups:
        setting, earlier = qualifiers.setting(group), unit.settings.get((symbol.storage, group))
        if symbol.is_redeclared and qualifiers.word(group) != ("" if earlier is None else earlier.name):
            unit.error("redeclaration", pos, f"every redeclaration of '{symbol.name}' must have the same layout")
        elif setting is not None:
            unit.settings[(symbol.storage, group)] = setting


def redeclare_block(
    unit: Unit, qualifiers: Qualifiers, name: Token, members: list[MemberDeclaration], instance: str, type: Type
) -> None:
    """`gl_PerVertex` or `gl_PerFragment`. `type` has the array levels of the instance."""
    storage = qualifiers.storage
    if not unit.language.require(_BLOCKS, name.pos, "redeclaring a built-in block"):
        return
    problem = _block_problem(unit, storage, name.text, instance, type)
    if problem:
        unit.error("redeclaration", name.pos, problem)
        return
    _check_groups(unit, qualifiers, _OUTPUT_LAYOUTS)
    vertices = vertex_array(unit, instance, name.pos) if instance else None
    if vertices is not None and isinstance(type, Array):
        vertices.type = arrayed_like(without_arrays(vertices.type), type)
        arrays.fit_to_vertices(unit, name.pos, vertices)
    block = Decorations()
    if storage is Storage.OUT:
        feedback.decorate_output(unit, qualifiers, block)
    fields: list[Field] = []
    for member in members:
        row = member_row(unit, storage, instance, member.name)
        if row is not None and _is_same_type(unit, member.name, row.type, member.type):
            symbol = _redeclare_member(unit, member, row, vertices, block)
            _take_flags(unit, qualifiers.flags | member.qualifiers.flags, symbol, member.name.pos)
            fields.append(Field(row.name, member.type, None, symbol.decorated()))
    feedback.capture_members(unit, qualifiers, fields)
    unit.redeclared_blocks[(storage, instance)] = [member.name.text for member in members]


def _block_problem(unit: Unit, storage: Storage, name: str, instance: str, type: Type) -> str:
    space = Space.INPUT if storage is Storage.IN else Space.OUTPUT
    expected = f"gl_{storage}" if arrays.is_per_vertex(unit.stage, storage, 0) else ""
    is_known = name == ("gl_PerFragment" if unit.stage is Stage.FRAG else "gl_PerVertex")
    if unit.stage is Stage.MESH:
        expected, is_known = _MESH_BLOCKS.get(name, ""), name in _MESH_BLOCKS
    rows = member_rows(unit, storage, expected)
    if not is_known or not rows or (storage is not Storage.IN and storage is not Storage.OUT):
        return f"this stage has no built-in '{storage}' block '{name}'"
    if instance != expected or (type.depth > 1) != (expected != "") or type.depth > 2:
        return f"this block must be declared as '{expected}[]'" if expected else "this block takes no instance name"
    if (storage, instance) in unit.redeclared_blocks:
        return f"'{name}' can only be redeclared once"
    for key in [expected] + [row.builtin or row.name for row in rows]:
        symbol = unit.builtins.get((space, key))
        if symbol is not None and symbol.is_used:
            return f"'{name}' cannot be redeclared after '{symbol.name}' has been used"
    return ""


def _redeclare_member(
    unit: Unit, member: MemberDeclaration, row: BuiltinVariable, vertices: VariableSymbol | None, block: Decorations
) -> VariableSymbol:
    pos, type = member.name.pos, member.type
    symbol = builtin_symbol(unit, row, pos) if vertices is None else member_array(unit, vertices, row, pos)
    if isinstance(type, Array):
        if type.length > row.max_length > 0:
            unit.error("array-size", pos, f"'{row.name}' can have at most {row.max_length} elements")
        symbol.type = type if vertices is None else arrayed_like(type, vertices.type)
    _check_groups(unit, member.qualifiers, _OUTPUT_LAYOUTS)
    if symbol.storage is Storage.OUT:
        feedback.check_member(unit, member.qualifiers, block)
        decorations = symbol.decorated()
        decorations.stream = block.stream
        decorations.xfb_buffer = block.xfb_buffer
        decorations.xfb_offset = feedback.captured_at(unit, member.qualifiers, type)
    return symbol


def requalify(unit: Unit, qualifiers: Qualifiers, name: Token) -> None:
    """`invariant gl_Position;` or `precise x;`."""
    flags = qualifiers.flags
    has_more = qualifiers.storage is not Storage.NONE or qualifiers.is_const or qualifiers.precision != NO_PRECISION
    if has_more or qualifiers.layout or flags & ~(INVARIANT | PRECISE):
        if name.text in unit.scopes.visible or name.text.startswith("gl_"):
            unit.error("qualifier", name.pos, "only 'invariant' and 'precise' can be added to a variable that exists")
        else:
            unit.error("syntax", name.pos, f"expected a type before '{name.text}'")
            unit.doubtful_names.add(name.text)
        return
    declared = unit.scopes.visible.get(name.text)
    if isinstance(declared, MemberSymbol):
        block = without_arrays(declared.block.type)
        assert isinstance(block, Struct)
        block.fields[declared.index].decorations.flags |= flags
        _check_invariant(unit, flags, declared.block, name)
        return
    used_before = [symbol for symbol in unit.builtins.values() if symbol.is_used]
    was_used = isinstance(declared, VariableSymbol) and declared.is_used
    target = use_name(unit, name)
    if isinstance(target, Name):
        symbol = target.symbol
        symbol.is_used = was_used or symbol in used_before
        if symbol.is_used:
            unit.error(
                "qualifier", name.pos, f"'{name.text}' cannot be made '{flag_name(flags)}' after it has been used"
            )
        _check_invariant(unit, flags, symbol, name)
        symbol.flags |= flags
    elif target.type is not ERROR and flags & INVARIANT:
        unit.error("qualifier", name.pos, f"'invariant' does not apply to '{name.text}'")


def _check_invariant(unit: Unit, flags: int, symbol: VariableSymbol, name: Token) -> None:
    if not flags & INVARIANT:
        return
    if unit.body is not None:
        unit.error("qualifier", name.pos, "a variable can be made 'invariant' only outside functions")
    elif symbol.storage is Storage.IN or symbol.storage is Storage.OUT:
        stage_variables.check_flags(unit, name.pos, symbol.storage, INVARIANT)
    else:
        unit.error("qualifier", name.pos, f"'invariant' does not apply to '{name.text}'")
