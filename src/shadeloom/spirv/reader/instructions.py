"""Lifts one instruction of a block, and gives the result its name and decorations.

What lifts an instruction gives its value, or None if it has none or has filed it elsewhere. An instruction that nothing
lifts is carried as a foreign one, and so is any that does not fit its op because it works on a foreign type.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import Function, Inst
from shadeloom.ir.signatures import Mismatch
from shadeloom.spirv import grammar
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader import arithmetic, composites, images, memory
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.rules import CORE_RULES, find_rule
from shadeloom.spirv.reader.types import is_pointer_value
from shadeloom.spirv.tables import opcodes
from shadeloom.types.core import HAS_NO_CONSTANTS, VOID, Pointer, Type, Value
from shadeloom.types.decorations import NONUNIFORM, PRECISE, RELAXED
from shadeloom.types.foreign import Items

_Lifter = Callable[[Body, Instruction], Value | None]

# The classes of the grammar whose instructions stand outside functions, or give them their shape.
_MISPLACED_GROUPS: Final = frozenset(
    ["Debug", "Annotation", "Extension", "Mode-Setting", "Type-Declaration", "Constant-Creation", "Function"]
)
# Those on pointers never become foreign for their types: only the IR's own know the layouts.
_NEVER_FOREIGN: Final = (opcodes.LOAD, opcodes.STORE, opcodes.COPY_MEMORY, opcodes.VARIABLE, opcodes.FUNCTION_CALL)


def _lift_extended(body: Body, inst: Instruction) -> Value | None:
    if inst.set_name == "GLSL.std.450":
        return arithmetic.lift_glsl_std(body, inst)
    if inst.set_name.startswith("NonSemantic."):
        for id in inst.words[4:]:
            found = body.context.definitions.get(id)
            if found is None or found.as_value is None or isinstance(found.as_value, Function):
                return None  # it describes something that was dropped
    return _lift_feature(body, inst)


def _lift_feature(body: Body, inst: Instruction) -> Value | None:
    from shadeloom.spirv.extended.lift import lift_or_carry

    return lift_or_carry(body, inst)


def _lift_heap_use(body: Body, inst: Instruction) -> Value | None:
    from shadeloom.spirv.extended.lift_heaps import lift_heap_use

    return lift_heap_use(body, inst)


def _lifters() -> dict[int, _Lifter]:
    groups: list[tuple[_Lifter, list[int]]] = [
        (_lift_heap_use, [opcodes.UNTYPED_ACCESS_CHAIN_KHR, opcodes.UNTYPED_ARRAY_LENGTH_KHR]),
        (_lift_heap_use, [opcodes.BUFFER_POINTER_EXT]),
        (arithmetic.lift_conversion, list(arithmetic.CONVERSIONS)),
        (arithmetic.lift_bitcast, [opcodes.BITCAST]),
        (arithmetic.lift_wide, [opcodes.I_ADD_CARRY, opcodes.I_SUB_BORROW]),
        (arithmetic.lift_wide, [opcodes.U_MUL_EXTENDED, opcodes.S_MUL_EXTENDED]),
        (composites.lift_undef, [opcodes.UNDEF]),
        (composites.lift_insert, [opcodes.COMPOSITE_INSERT]),
        (composites.lift_dynamic, [opcodes.VECTOR_EXTRACT_DYNAMIC, opcodes.VECTOR_INSERT_DYNAMIC]),
        (composites.lift_select, [opcodes.SELECT]),
        (composites.lift_copy, [opcodes.COPY_OBJECT]),
        (composites.lift_copy_logical, [opcodes.COPY_LOGICAL]),
        (memory.lift_copy_memory, [opcodes.COPY_MEMORY]),
        (memory.lift_array_length, [opcodes.ARRAY_LENGTH]),
        (memory.lift_call, [opcodes.FUNCTION_CALL]),
        (memory.lift_barrier, [opcodes.CONTROL_BARRIER, opcodes.MEMORY_BARRIER]),
        (memory.lift_atomic, list(memory.ATOMICS)),
        (memory.lift_vote, list(memory.VOTES)),
        (memory.lift_emit, [opcodes.EMIT_VERTEX, opcodes.END_PRIMITIVE]),
        (memory.lift_emit, [opcodes.EMIT_STREAM_VERTEX, opcodes.END_STREAM_PRIMITIVE]),
        (images.lift_sampled_image, [opcodes.SAMPLED_IMAGE]),
        (images.lift_image, [opcodes.IMAGE]),
        (images.lift_texel, list(images.TEXEL_OPCODES)),
        (images.lift_query, list(images.QUERIES)),
        (images.lift_texel_pointer, [opcodes.IMAGE_TEXEL_POINTER]),
    ]
    return {opcode: lifter for lifter, members in groups for opcode in members}


_LIFTERS: Final = _lifters()


def lift(body: Body, inst: Instruction) -> None:
    foreign = begin(body, inst)
    insts = body.builder.region.insts
    start = len(insts)
    value: Value | None = None
    problem: str | None = None
    try:
        value = _dispatch(body, inst)
    except Mismatch as mismatch:
        problem = str(mismatch)
    if problem is not None:
        _require_foreign_types(body, inst, problem)
        del insts[start:]
        value = _lift_feature(body, inst)
    if value is not None and inst.result_id:
        define(body, inst, value, foreign)


def _require_foreign_types(body: Body, inst: Instruction, problem: str) -> None:
    if inst.opcode in _NEVER_FOREIGN or not _works_on_foreign_types(body, inst):
        if body.heaps:
            body.context.refuse(f"this release gives each pointer into a descriptor heap one type, and {problem}")
        body.context.fail(problem)


def begin(body: Body, inst: Instruction) -> Items:
    """Make this the current instruction. Gives the decorations of its result that are not flags."""
    builder = body.builder
    body.context.pos = inst.pos
    builder.pos = inst.pos
    body.last = None
    inst.home = body.home
    builder.flags = 0
    if inst.notes is None:
        return ()
    given = body.annotations.of(inst).decorations
    builder.flags = given.flags & (RELAXED | PRECISE | NONUNIFORM)
    return given.foreign


def _dispatch(body: Body, inst: Instruction) -> Value | None:
    """The commonest are called by name, which takes half the time of a call through the table."""
    opcode = inst.opcode
    if opcode == opcodes.LOAD:
        return memory.lift_load(body, inst)
    if opcode == opcodes.STORE:
        return memory.lift_store(body, inst)
    if opcode == opcodes.ACCESS_CHAIN or opcode == opcodes.IN_BOUNDS_ACCESS_CHAIN:
        return memory.lift_access(body, inst)
    if opcode == opcodes.VARIABLE:
        return memory.lift_variable(body, inst)
    if opcode == opcodes.COMPOSITE_EXTRACT:
        return composites.lift_extract(body, inst)
    if opcode == opcodes.COMPOSITE_CONSTRUCT:
        return composites.lift_construct(body, inst)
    if opcode == opcodes.VECTOR_SHUFFLE:
        return composites.lift_shuffle(body, inst)
    if opcode == opcodes.EXT_INST:
        return _lift_extended(body, inst)
    rule = find_rule(CORE_RULES, opcode)
    if rule is not None:
        return arithmetic.lift_rule(body, rule, body.result_type(inst), body.values_from(inst, 2))
    lifter = _LIFTERS.get(opcode)
    if lifter is not None:
        return lifter(body, inst)
    if inst.row.group in _MISPLACED_GROUPS:
        body.context.fail("this instruction cannot stand in a block")
    body.context.check_capability(inst.row)
    return _lift_feature(body, inst)


def _works_on_foreign_types(body: Body, inst: Instruction) -> bool:
    context = body.context
    is_bitcast = inst.opcode == opcodes.BITCAST
    for operand in inst.operands():
        definition = context.definitions.get(inst.words[operand.start])
        if operand.kind.category > grammar.ID or definition is None or not context.is_type(definition.type_id):
            continue
        type = context.type(definition.type_id)
        if is_pointer_value(type) and not is_bitcast:
            type = body.types.address(definition.type_id).pointee
        if type.contents & HAS_NO_CONSTANTS:
            return True
    return False


def define(body: Body, inst: Instruction, value: Value, foreign: Items) -> None:
    """Make the value the result of the current instruction."""
    type = value.type
    if type is not body.context.type_or_address(inst.type_id):
        _check_other_type(body, inst, type)
    if type is VOID:
        return
    flags = body.builder.flags
    is_new = isinstance(value, Inst) and (value is body.last or value.pos == inst.pos)
    if not is_new and (foreign or flags & NONUNIFORM) and not isinstance(type, Pointer) and not is_constant(value):
        value = body.add(ops.COPY, type, [value])
        is_new = True
    if is_new and isinstance(value, Inst):
        value.name = inst.name
        value.flags |= flags & NONUNIFORM
        if foreign:
            decorated = body.last or value
            decorated.foreign += foreign
    inst.as_value = value


def _check_other_type(body: Body, inst: Instruction, type: Type) -> None:
    """Only a pointer has more than one form."""
    if isinstance(type, Pointer):
        if not body.types.describes(inst.type_id, type):
            body.context.fail(f"it gives {type.name}, which is not the type that it declares")
    elif type is not body.result_type(inst):
        body.context.fail(f"it gives {type.name}, not the {body.result_type(inst).name} that it declares")
