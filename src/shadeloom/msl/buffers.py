"""Gives buffers types that keep their offsets under Metal's rules, and finds the lengths of runtime-sized arrays.

A Metal buffer is a bare pointer, so the host must say how long it is. It does so in the block `BufferSizes`, which has
a uint for each buffer whose length the code asks for: the bytes that are bound.
"""

from __future__ import annotations

from functools import partial
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type, pointee_of
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.pointers import chain_of, root_of
from shadeloom.ir.walk import instructions
from shadeloom.msl.gaps import store_by_parts, store_three_as_packed
from shadeloom.msl.type_names import is_packed
from shadeloom.msl.usage import BUFFERS
from shadeloom.msl.versions import Version
from shadeloom.passes.buffer_bools import store_bools_as_uints
from shadeloom.passes.padding import pad_buffers
from shadeloom.passes.padding_forms import METAL, Padding
from shadeloom.passes.raw_buffers import Words, lower_raw_buffers
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, find_ops
from shadeloom.reflect.written import Reflector
from shadeloom.types.constants import constant, int_constant
from shadeloom.types.core import (
    U32,
    UNSIZED,
    Array,
    Field,
    Space,
    Struct,
    Value,
    arrayed_like,
    flat_length,
    without_arrays,
)
from shadeloom.types.decorations import COHERENT, VOLATILE, Decorations
from shadeloom.types.layouts import Layouts, Rule

_SIZES_BLOCK: Final = "BufferSizes"
_LENGTHS: Final = OpSet([ops.ARRAY_LENGTH])


def lay_out_buffers(module: Module, derefs: dict[Inst, int], report: Report) -> Padding:
    """`derefs` is what `lower_references` gave."""
    buffers = {variable: METAL for variable in module.variables if variable.space in BUFFERS}
    is_writable = bool(derefs) or Space.STORAGE in [variable.space for variable in buffers]
    store_bools_as_uints(module)
    if is_writable:
        store_by_parts(module)
    padding = pad_buffers(module, buffers, derefs)
    for deref in padding.failed_derefs:
        message = "no struct of Metal's has the layout of what this reference leads to"
        report.unsupported("buffer-layout", deref.pos, message).hint("the target 'spirv' keeps any layout")
    if padding.failed:
        lower_raw_buffers(module, padding.failed, Words(report))
    if is_writable:
        store_three_as_packed(module, padding)
    return padding


def lower_array_lengths(module: Module, version: Version) -> None:
    asked = {root_of(inst.args[0]) for inst in find_ops(module, _LENGTHS)}
    if asked:
        _pass_sizes(module, asked, version)


def _pass_sizes(module: Module, asked: set[Value], version: Version) -> None:
    buffers = [variable for variable in module.variables if variable in asked]
    for variable in buffers:
        if flat_length(variable.pointee) == UNSIZED:
            version.refuse("unsupported-op", variable.pos, "lengths for the buffers of an array without a length")
    version.report.finish()
    members: dict[Value, int] = {variable: index for index, variable in enumerate(buffers)}
    source_name = Reflector(module).source_name
    fields = [Field(source_name(each), arrayed_like(U32, each.pointee)) for each in buffers]
    block = Layouts().of(Struct(_SIZES_BLOCK, fields, is_block=True), Rule.STD430).type
    sizes = Variable("buffer_sizes", Space.UNIFORM, block, Decorations())
    module.variables.append(sizes)

    for function in module.functions:
        rewrite(function, {ops.ARRAY_LENGTH: partial(_length, sizes, members)})


def _length(sizes: Variable, members: dict[Value, int], builder: Builder, inst: Inst) -> Value:
    buffer, indices = chain_of(inst.args[0])
    struct = pointee_of(inst.args[0])
    assert isinstance(struct, Struct)
    last = struct.fields[inst.literals[0]]
    assert isinstance(last.type, Array)
    size: Value = builder.load(builder.access(sizes, [int_constant(members[buffer]), *indices]))
    if last.offset:
        size = builder.binary(ops.SUB, size, constant(U32, last.offset))
    return builder.binary(ops.DIV, size, constant(U32, last.type.stride))


def volatile_buffers(module: Module, derefs: dict[Inst, int], padding: Padding, report: Report) -> set[Value]:
    """The coherent and volatile ones. C++ cannot copy a volatile struct, which a matrix or packed vector is too."""
    found: set[Value] = {each for each in module.variables if each.space is Space.STORAGE and _is_shared(each)}
    found.update([deref for deref in derefs if _is_shared(deref)])
    for function in module.functions if found else []:
        for inst in instructions(function.body):
            if inst.op not in (ops.LOAD, ops.STORE, ops.STORE_SWIZZLE):
                continue
            buffer, indices = chain_of(inst.args[0])
            if buffer in found and not _is_plain_number(buffer, indices, padding):
                found.remove(buffer)
                message = "because of this access, its buffer is coherent only within a threadgroup"
                report.warning("coherence-lost", inst.pos, message).hint(
                    "access scalars and vectors that are not packed"
                )
    return found


def _is_shared(buffer: Variable | Inst) -> bool:
    block = without_arrays(pointee_of(buffer))
    assert isinstance(block, Struct)
    flags = buffer.decorations.flags if isinstance(buffer, Variable) else buffer.flags
    for field in block.fields:
        flags |= field.decorations.flags
    return flags & (COHERENT | VOLATILE) != 0


def _is_plain_number(buffer: Value, indices: list[Value], padding: Padding) -> bool:
    for count in range(1, len(indices) + 1):
        type = access_type([buffer, *indices[:count]]).pointee
        if type.components:
            return not type.is_matrix and not is_packed(pointee_of(buffer), indices[:count], padding)
    return False
