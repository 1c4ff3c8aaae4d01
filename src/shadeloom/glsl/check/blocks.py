"""Interface blocks: `uniform`, `buffer`, `in` and `out`."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.check import arrays, feedback, resources, stage_variables
from shadeloom.glsl.check.block_layout import block_layout
from shadeloom.glsl.check.layout_ids import BLOCK, MEMBER, check_layout, forbid
from shadeloom.glsl.check.redeclarations import redeclare_block
from shadeloom.glsl.check.structs import MemberDeclaration, make_fields
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.qualifiers import (
    AUXILIARY_FLAGS,
    EXTENDED_STORAGES,
    INTERPOLATION_FLAGS,
    RATE_FLAGS,
    Qualifiers,
    Storage,
    flag_name,
)
from shadeloom.glsl.symbols import BlockName, MemberSymbol, VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import (
    ERROR,
    HAS_COOPERATIVE_MATRIX,
    HAS_OPAQUE,
    HAS_RAY_QUERY,
    Array,
    Field,
    Kind,
    Struct,
    Type,
    arrayed_like,
    without_arrays,
)
from shadeloom.types.decorations import (
    INVARIANT,
    MEMORY_FLAGS,
    NONPRIVATE,
    NONTEMPORAL,
    NONUNIFORM,
    PATCH,
    PRECISE,
    READONLY,
    RESTRICT,
    UNSET,
)

_STAGE_BLOCKS: Final = "150 320es ARB_separate_shader_objects EXT_shader_io_blocks OES_shader_io_blocks"
_GATES: Final = {
    Storage.UNIFORM: gate("140 300es ARB_uniform_buffer_object"),
    Storage.BUFFER: gate("430 310es ARB_shader_storage_buffer_object"),
    Storage.IN: gate(f"{_STAGE_BLOCKS} tesc tese geom frag"),
    Storage.OUT: gate(f"{_STAGE_BLOCKS} vert tesc tese geom mesh"),
    Storage.SHARED: gate("EXT_shared_memory_block vulkan comp task mesh"),
    Storage.RAY_PAYLOAD: gate(""),
    Storage.INCOMING_RAY_PAYLOAD: gate(""),
    Storage.CALLABLE_DATA: gate(""),
    Storage.INCOMING_CALLABLE_DATA: gate(""),
    Storage.HIT_ATTRIBUTE: gate(""),
}
_BLOCK_FLAGS: Final = {
    Storage.UNIFORM: NONTEMPORAL | NONPRIVATE,
    Storage.BUFFER: MEMORY_FLAGS,
    Storage.SHARED: MEMORY_FLAGS,
    Storage.IN: PATCH | PRECISE | RATE_FLAGS,
    Storage.OUT: PATCH | PRECISE | RATE_FLAGS,
}
_NESTED_ARRAYS: Final = gate("110")
_STAGE_FLAGS: Final = INTERPOLATION_FLAGS | AUXILIARY_FLAGS | RATE_FLAGS | INVARIANT


@final
class BlockDeclaration:
    """`shape` is a placeholder inside the array levels of the instance, or ERROR."""

    def __init__(
        self, qualifiers: Qualifiers, name: Token, members: list[MemberDeclaration], instance: Token | None, shape: Type
    ) -> None:
        self.qualifiers = qualifiers
        self.name = name
        self.members = members
        self.instance = instance
        self.shape = shape


def declare_block(unit: Unit, block: BlockDeclaration) -> None:
    qualifiers, instance = block.qualifiers, block.instance
    if not _check_qualifiers(unit, block):
        unit.doubtful_names.update(
            [member.name.text for member in block.members] if instance is None else [instance.text]
        )
        return
    for member in block.members:
        _check_member(unit, block, member)
    if block.name.text.startswith("gl_"):
        name = "" if instance is None else instance.text
        redeclare_block(unit, qualifiers, block.name, block.members, name, block.shape)
        return
    fields = make_fields(unit, block.members, qualifiers.flags)
    symbol = _instance_symbol(unit, block, Struct(block.name.text, fields, is_block=True))
    if qualifiers.storage is Storage.IN or qualifiers.storage is Storage.OUT:
        _declare_stage_block(unit, block, symbol, fields)
    elif qualifiers.storage in EXTENDED_STORAGES:
        symbol.decorated().location = qualifiers.number("location")
    elif qualifiers.setting("buffer_reference") is not None:
        from shadeloom.glsl.extended.references import define_reference

        define_reference(unit, block, fields)
        if instance is None:
            return
        _declare_resource_block(unit, block, symbol)
    else:
        forbid(unit, qualifiers, ("buffer_reference_align",), "blocks with 'buffer_reference'")
        _declare_resource_block(unit, block, symbol)
    _declare_names(unit, block, symbol)
    unit.globals.append(symbol)


def _check_qualifiers(unit: Unit, block: BlockDeclaration) -> bool:
    """False if there can be no such block."""
    qualifiers, pos = block.qualifiers, block.name.pos
    storage = qualifiers.storage
    if unit.body is not None or storage not in _GATES or qualifiers.storage_word != storage or qualifiers.is_const:
        unit.error("qualifier", pos, "a block must be global, and one of 'uniform', 'buffer', 'in' and 'out'")
        return False
    if not unit.language.allows_quietly(_GATES[storage]):
        if not unit.language.require(_GATES[storage], pos, f"{'an' if storage[0] in 'io' else 'a'} '{storage}' block"):
            return False
    check_layout(unit, qualifiers, storage, BLOCK)
    _drop_needless_flags(unit, storage, qualifiers)
    wrong = qualifiers.flags & ~_BLOCK_FLAGS.get(storage, 0)
    if wrong or qualifiers.precision != NO_PRECISION:
        unit.error(
            "qualifier", pos, f"this block cannot be '{flag_name(wrong)}'" if wrong else "a block has no precision"
        )
        qualifiers.flags &= ~wrong
    return True


def _drop_needless_flags(unit: Unit, storage: Storage, qualifiers: Qualifiers) -> None:
    """Shaders for Vulkan often call a uniform block `restrict readonly`, which it is anyway."""
    needless = qualifiers.flags & (READONLY | RESTRICT)
    if needless and storage is Storage.UNIFORM:
        unit.report.warning("qualifier", qualifiers.pos, f"'{flag_name(needless)}' has no effect in a uniform block")
        qualifiers.flags &= ~needless


def _check_member(unit: Unit, block: BlockDeclaration, member: MemberDeclaration) -> None:
    storage, own, pos = block.qualifiers.storage, member.qualifiers, member.name.pos
    if own.is_const or (own.storage is not Storage.NONE and own.storage is not storage):
        unit.error("qualifier", pos, f"a member of this '{storage}' block cannot be '{own.storage_word or 'const'}'")
    check_layout(unit, own, storage, MEMBER)
    _drop_needless_flags(unit, storage, own)
    is_reference = without_arrays(member.type).kind is Kind.REFERENCE
    wrong = NONUNIFORM | (0 if is_reference else MEMORY_FLAGS & ~_BLOCK_FLAGS.get(storage, 0))
    if storage is not Storage.IN and storage is not Storage.OUT:
        wrong |= _STAGE_FLAGS
    if own.flags & wrong:
        message = f"a member of this '{storage}' block cannot be '{flag_name(own.flags & wrong)}'"
        unit.error("qualifier", pos, message)
        own.flags &= ~wrong
    if member.type.contents & (HAS_OPAQUE | HAS_RAY_QUERY | HAS_COOPERATIVE_MATRIX):
        member.type = unit.invalid("type-mismatch", pos, f"a block cannot hold a '{member.type.name}'").type
    is_open_end = storage is Storage.BUFFER and member is block.members[-1]
    may_lack_size = is_open_end or not unit.language.es or member.name.text.startswith("gl_")
    member.type = arrays.sized(unit, pos, member.type, may_lack_size)


def _instance_symbol(unit: Unit, block: BlockDeclaration, type: Struct) -> VariableSymbol:
    qualifiers, instance = block.qualifiers, block.instance
    name, pos = ("", block.name.pos) if instance is None else (instance.text, instance.pos)
    symbol = VariableSymbol(name, pos, type, qualifiers.storage)
    symbol.flags = qualifiers.flags
    symbol.is_per_vertex = arrays.is_per_vertex(unit.stage, symbol.storage, symbol.flags)
    may_lack_size = not unit.language.es or symbol.is_per_vertex or unit.language.enabled("GL_EXT_nonuniform_qualifier")
    shape = arrays.sized(unit, pos, block.shape, may_lack_size)
    if isinstance(shape, Array) and isinstance(shape.element, Array):
        unit.language.require(_NESTED_ARRAYS, pos, "an array of arrays of blocks")
    symbol.type = ERROR if shape is ERROR else arrayed_like(type, shape)
    return symbol


def _declare_resource_block(unit: Unit, block: BlockDeclaration, symbol: VariableSymbol) -> None:
    qualifiers = block.qualifiers
    symbol.block = block_layout(unit, qualifiers, [(member.name.pos, member.qualifiers) for member in block.members])
    if symbol.storage is Storage.SHARED:
        return
    if not symbol.block.is_push_constant and not symbol.block.is_shader_record:
        resources.bind(unit, block.name.pos, qualifiers, block.name.text, symbol)
        return
    what = "push constants" if symbol.block.is_push_constant else "shader records"
    forbid(unit, qualifiers, ("binding", "set"), f"blocks that are no {what}")
    if isinstance(symbol.type, Array):
        unit.error("layout", symbol.pos, f"a block of {what} cannot be an array")


def _declare_stage_block(unit: Unit, block: BlockDeclaration, symbol: VariableSymbol, fields: list[Field]) -> None:
    qualifiers, storage = block.qualifiers, symbol.storage
    stage_variables.check_flags(unit, block.name.pos, storage, qualifiers.flags)
    if symbol.type is not ERROR:
        stage_variables.check_per_vertex(unit, symbol)
    decorations = symbol.decorated()
    decorations.location = qualifiers.number("location")
    if storage is Storage.OUT:
        feedback.decorate_output(unit, qualifiers, decorations)
    for member, field in zip(block.members, fields, strict=True):
        own, pos = member.qualifiers, member.name.pos
        stage_variables.check_flags(unit, pos, storage, own.flags)
        stage_variables.check_member_type(unit, pos, storage, own.flags | qualifiers.flags, field.type)
        stage_variables.place(unit, own, field.type, field.decorations)
        if decorations.location == UNSET and field.decorations.location == UNSET:
            forbid(unit, own, ("component",), "what has a 'location'")
        if storage is Storage.OUT:
            feedback.check_member(unit, own, decorations)
            field.decorations.xfb_offset = feedback.captured_at(unit, own, field.type)
    feedback.capture_members(unit, qualifiers, fields)
    _locate_members(unit, block, symbol, fields)


def _locate_members(unit: Unit, block: BlockDeclaration, symbol: VariableSymbol, fields: list[Field]) -> None:
    """In the end either the block has a location, or all its members have, or nothing has."""
    decorations = symbol.decorated()
    placed = [field for field in fields if field.decorations.location != UNSET or field.decorations.component != UNSET]
    if not placed:
        if decorations.location == UNSET and not any(member.qualifiers.layout_is_doubtful for member in block.members):
            stage_variables.require_location(unit, block.name.pos, block.qualifiers, block.name.text)
        return
    if decorations.location == UNSET and len(placed) < len(fields):
        unit.error("location", block.name.pos, "either this block needs a location, or all of its members")
        return
    if isinstance(symbol.type, Array) and (isinstance(symbol.type.element, Array) or not symbol.is_per_vertex):
        member = block.members[fields.index(placed[0])]
        unit.error("location", member.name.pos, "a member of an array of blocks cannot have a location of its own")
    location = decorations.location
    decorations.location = UNSET
    for field in fields:
        if field.decorations.location == UNSET:
            field.decorations.location = location
        location = field.decorations.location + field.type.locations


def _declare_names(unit: Unit, block: BlockDeclaration, symbol: VariableSymbol) -> None:
    name = block.name
    if block.qualifiers.setting("buffer_reference") is None:  # else the name is a type's
        unit.check_declarable(name)
        block_name = unit.scopes.in_this_scope(name.text)
        if not isinstance(block_name, BlockName) or symbol.storage in block_name.interfaces:
            block_name = BlockName(name.text, name.pos)
            unit.declare(block_name)
        block_name.interfaces.append(symbol.storage)
    if block.instance is not None:
        unit.check_declarable(block.instance)
        unit.declare(symbol)
        return
    for index, member in enumerate(block.members):
        earlier = unit.scopes.in_this_scope(member.name.text)
        if not (isinstance(earlier, MemberSymbol) and earlier.block is symbol):
            unit.declare(MemberSymbol(member.name.text, member.name.pos, symbol, index))
