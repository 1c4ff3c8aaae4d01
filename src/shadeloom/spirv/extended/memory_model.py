"""Gives loads and stores the operands that SPIR-V wants on each of them, where GLSL says it once on the variable.

An access through a reference must state its alignment. And Vulkan's memory model has no `coherent` or `volatile`
variables: each store makes itself available in some scope, and each load makes itself visible.

Before, in that model:
    storage @data: $Data [coherent]
    %x = load %p
After:
    %x = load %p [MemoryAccess(#48, 5u)]
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.feature_survey import SCOPE_COUNTS
from shadeloom.ir.module import Inst, Module, Parameter, Variable
from shadeloom.ir.pointers import chain_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.rewrite import rewrite
from shadeloom.spirv.extended.scopes import memory_scope
from shadeloom.spirv.tables import capabilities, enums
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types.constants import Constant, uint_constant
from shadeloom.types.core import (
    Array,
    Matrix,
    Pointer,
    Reference,
    Space,
    Struct,
    Type,
    Value,
    part_type,
    without_arrays,
)
from shadeloom.types.decorations import (
    COHERENT,
    DEVICE_COHERENT,
    NONPRIVATE,
    NONTEMPORAL,
    SHADER_CALL_COHERENT,
    SUBGROUP_COHERENT,
    VOLATILE,
    WORKGROUP_COHERENT,
)
from shadeloom.types.foreign import IMAGE_OPERANDS, MEMORY_ACCESS, Foreign

# Bits of SPIR-V's memory operands.
_VOLATILE: Final = 0x1
_ALIGNED: Final = 0x2
_NONTEMPORAL: Final = 0x4
_MAKE_AVAILABLE: Final = 0x8
_MAKE_VISIBLE: Final = 0x10
_NON_PRIVATE: Final = 0x20

_TEXEL_BITS: Final = {
    _VOLATILE: enums.IMAGE_OPERANDS_VOLATILE_TEXEL,
    _MAKE_AVAILABLE: enums.IMAGE_OPERANDS_MAKE_TEXEL_AVAILABLE,
    _MAKE_VISIBLE: enums.IMAGE_OPERANDS_MAKE_TEXEL_VISIBLE,
    _NON_PRIVATE: enums.IMAGE_OPERANDS_NON_PRIVATE_TEXEL,
    _NONTEMPORAL: enums.IMAGE_OPERANDS_NONTEMPORAL,
}
_FIRST_WITH_NONTEMPORAL_TEXELS: Final = 6
_SCOPES: Final = {  # the widest first
    DEVICE_COHERENT: ops.SCOPE_DEVICE,
    WORKGROUP_COHERENT: ops.SCOPE_WORKGROUP,
    SUBGROUP_COHERENT: ops.SCOPE_SUBGROUP,
    SHADER_CALL_COHERENT: ops.SCOPE_SHADER_CALL,
}
_WRITING_OPS: Final = (ops.STORE, ops.COOPERATIVE_STORE, ops.IMAGE_STORE)
_OWN_SPACES: Final = (
    Space.FUNCTION,
    Space.PRIVATE,
    Space.LOOSE,
)  # where flags tell of a reference's or an image's memory
_COHERENT_SPACES: Final = (Space.UNIFORM, Space.STORAGE, Space.WORKGROUP, Space.PHYSICAL)
_SHARED_SPACES: Final = (Space.WORKGROUP, Space.TASK_PAYLOAD)
_PATCH_BARRIER: Final = (ops.SCOPE_WORKGROUP, ops.SCOPE_INVOCATION, 0)


def add_memory_operands(binary: Binary, module: Module) -> None:
    operands = _Operands(binary, module)
    for function in module.functions:
        rewrite(function, {ops.STORE_SWIZZLE: _store_components})
        for inst in instructions(function.body):
            if inst.op in (ops.LOAD, ops.STORE, ops.COOPERATIVE_LOAD, ops.COOPERATIVE_STORE):
                operands.add_to_access(inst)
            elif inst.op is ops.IMAGE_LOAD or inst.op is ops.IMAGE_STORE:
                operands.add_to_texel(inst)
            elif inst.op in SCOPE_COUNTS and binary.states_coherence_on_access:
                operands.order(inst)


def _store_components(builder: Builder, inst: Inst) -> Value | None:
    """The writer would do the same, but without operands."""
    address, value = inst.args
    if _space_of(address) in _OWN_SPACES:
        return None
    for place, component in enumerate(inst.literals):
        builder.store(builder.member(address, component), builder.extract(value, place))
    return inst


@final
class _Operands:
    def __init__(self, binary: Binary, module: Module) -> None:
        self._binary = binary
        self._stages = [entry.stage for entry in module.entry_points]
        self._widest: dict[Type, int] = {}

    def add_to_access(self, inst: Inst) -> None:
        address = inst.args[0]
        if _space_of(address) in _OWN_SPACES or any(item.name == MEMORY_ACCESS for item in inst.foreign):
            return
        mask, words = self._coherence(inst, _flags_on_path(address))
        if _space_of(address) is Space.PHYSICAL:
            mask |= _ALIGNED
            words.insert(0, max(_known_alignment(address), self._widest_scalar(pointee_of(address))))
        if mask:
            inst.foreign += (Foreign(MEMORY_ACCESS, [mask, *words]),)

    def add_to_texel(self, inst: Inst) -> None:
        image = inst.args[0]
        while isinstance(image, Inst) and (image.op is ops.COPY or image.op is ops.LOAD):
            image = image.args[0]
        mask, words = self._coherence(inst, _flags_on_path(image) if isinstance(image.type, Pointer) else 0)
        if self._binary.version < _FIRST_WITH_NONTEMPORAL_TEXELS:
            mask &= ~_NONTEMPORAL
        if mask:
            texel_mask = sum(texel_bit for bit, texel_bit in _TEXEL_BITS.items() if mask & bit)
            inst.foreign += (Foreign(IMAGE_OPERANDS, [texel_mask, *words]),)

    def order(self, inst: Inst) -> None:
        """Spell out the scope and the semantics that an atomic or a barrier leaves unsaid."""
        if (
            inst.op is ops.CONTROL_BARRIER
            and inst.literals == _PATCH_BARRIER
            and self._binary.has(capabilities.TESSELLATION)
        ):
            inst.literals = (ops.SCOPE_WORKGROUP, ops.SCOPE_WORKGROUP, ops.ACQUIRE_RELEASE | ops.OUTPUT_MEMORY)
        elif inst.args:
            is_shared = _space_of(inst.args[0]) in _SHARED_SPACES
            unsaid = (0, 0) if inst.op is ops.ATOMIC_COMPARE_EXCHANGE else (0,)
            scope, *semantics = inst.literals or (ops.SCOPE_WORKGROUP if is_shared else ops.SCOPE_QUEUE_FAMILY, *unsaid)
            volatile = ops.VOLATILE_ATOMIC if _flags_on_path(inst.args[0]) & VOLATILE else 0
            inst.literals = (scope, *[each | volatile for each in semantics])
        self._allow(inst.literals[SCOPE_COUNTS[inst.op] - 1])

    def _coherence(self, inst: Inst, flags: int) -> tuple[int, list[object]]:
        """The bits of the operands, and the scope if they need one."""
        mask = _NONTEMPORAL if flags & NONTEMPORAL else 0
        if not self._binary.states_coherence_on_access:
            return mask, []
        mask |= _VOLATILE if flags & VOLATILE else 0
        if isinstance(inst.args[0].type, Pointer) and _space_of(inst.args[0]) not in _COHERENT_SPACES:
            return mask, []
        if not flags & (COHERENT | VOLATILE):
            return mask | (_NON_PRIVATE if flags & NONPRIVATE else 0), []
        scope = next((scope for flag, scope in _SCOPES.items() if flags & flag), ops.SCOPE_QUEUE_FAMILY)
        scope = memory_scope(self._binary, self._stages, scope)
        self._allow(scope)
        mask |= _NON_PRIVATE | (_MAKE_AVAILABLE if inst.op in _WRITING_OPS else _MAKE_VISIBLE)
        return mask, [uint_constant(scope)]

    def _allow(self, scope: int) -> None:
        if scope == ops.SCOPE_DEVICE:
            self._binary.require(capabilities.VULKAN_MEMORY_MODEL_DEVICE_SCOPE)

    def _widest_scalar(self, type: Type) -> int:
        """In bytes."""
        element = without_arrays(type)
        if not isinstance(element, Struct):
            return max(element.bit_size // 8, 1)
        if element not in self._widest:
            self._widest[element] = max((self._widest_scalar(field.type) for field in element.fields), default=1)
        return self._widest[element]


def _space_of(address: Value) -> Space:
    assert isinstance(address.type, Pointer)
    return address.type.space


def _flags_on_path(address: Value) -> int:
    """Those of the variable that an address leads into, and of the members on the way. Shared memory is coherent."""
    if isinstance(address, Inst) and address.op is ops.TEXEL_POINTER:
        address = address.args[0]
    root, indices = chain_of(address)
    flags = (
        root.decorations.flags
        if isinstance(root, Variable)
        else root.flags
        if isinstance(root, Parameter | Inst)
        else 0
    )
    if _space_of(root) is Space.WORKGROUP:
        flags |= COHERENT | WORKGROUP_COHERENT
    type = pointee_of(root)
    for index in indices:
        number = index.integer if isinstance(index, Constant) else 0
        if isinstance(type, Struct):
            flags |= type.fields[number].decorations.flags
        type = part_type(type, number)
    return flags


def _known_alignment(address: Value) -> int:
    """The greatest power of 2 that divides the reference's alignment and every step from there."""
    root, indices = chain_of(address)
    reference = root.args[0].type if isinstance(root, Inst) and root.op is ops.DEREF else None
    if not isinstance(reference, Reference) or not reference.alignment:
        return 1
    bits, type = reference.alignment, reference.pointee
    for index in indices:
        number = index.integer if isinstance(index, Constant) else 1
        if isinstance(type, Struct):
            bits |= type.fields[number].offset or 0
        elif isinstance(type, Array):
            bits |= type.stride * number
        elif isinstance(type, Matrix) and not type.row_major:
            bits |= type.stride * number
        else:
            bits |= type.bit_size // 8 * (1 if type.is_matrix else number)
        type = part_type(type, number)
    return bits & -bits
