"""Gives atomic types to the integers that atomic operations work on.

Elsewhere any integer of a buffer or of a shared variable can be changed atomically. In WGSL it must be declared as
`atomic<T>`, and then only the atomic functions may touch it: what holds one cannot be loaded or stored whole.

All elements of an array, and all components of a vector, become atomic together; the vector becomes an array. A struct
is copied for each set of members that are atomic, so its other uses stay as they were. No offset or stride changes.

Before:
    workgroup @totals: uvec2
    %p = access @totals, 0
    atomic_add %p, 1u
    %both = load @totals
After:
    workgroup @totals: array<atomic<u32>, 2>
    %p = access @totals, 0
    atomicAdd(&%p, 1u)
    %both = construct atomicLoad(&@totals[0]), atomicLoad(&@totals[1])

Run this after buffers have become raw words and before they are padded, since an array is less aligned than a vector.
Every atomic op becomes a template, so the printer has only the types to know: `ATOMIC_I32` and `ATOMIC_U32` are
spelled as their `name`, and a value of `WEAK_RESULT`, a type that WGSL cannot name, is declared without its type.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type, pointee_of
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import READS, WRITES, Op
from shadeloom.ir.walk import instructions
from shadeloom.passes.elements import enter_loop, needs_loop, spill
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import Constant, zero
from shadeloom.types.core import (
    BOOL,
    I32,
    U32,
    VOID,
    Array,
    Field,
    Kind,
    Pointer,
    Scalar,
    Space,
    Struct,
    Type,
    Value,
    array,
    part_count,
    part_type,
    pointer,
    without_arrays,
)
from shadeloom.types.decorations import READONLY

ATOMIC_I32: Final = Scalar(Kind.INT, 32, "atomic<i32>", "i")
ATOMIC_U32: Final = Scalar(Kind.UINT, 32, "atomic<u32>", "u")
WEAK_RESULT: Final = Type(Kind.FOREIGN, "the result of atomicCompareExchangeWeak")

STORE: Final = intrinsic("atomicStore(&{0}, {1})", READS | WRITES)
_PLAIN_LOAD: Final = intrinsic("atomicLoad(&{0})", READS)  # It may move, or go, as the load that it stands for may.
_WEAK_EXCHANGE: Final = intrinsic("atomicCompareExchangeWeak(&{0}, {1}, {2})", READS | WRITES)
_OLD_VALUE: Final = intrinsic("{0}.old_value")
_EXCHANGED: Final = intrinsic("{0}.exchanged")
_FUNCTIONS: Final = {
    ops.ATOMIC_LOAD: intrinsic("atomicLoad(&{0})", READS | WRITES),
    ops.ATOMIC_STORE: STORE,
    ops.ATOMIC_ADD: intrinsic("atomicAdd(&{0}, {1})", READS | WRITES),
    ops.ATOMIC_SUB: intrinsic("atomicSub(&{0}, {1})", READS | WRITES),
    ops.ATOMIC_MIN: intrinsic("atomicMin(&{0}, {1})", READS | WRITES),
    ops.ATOMIC_MAX: intrinsic("atomicMax(&{0}, {1})", READS | WRITES),
    ops.ATOMIC_AND: intrinsic("atomicAnd(&{0}, {1})", READS | WRITES),
    ops.ATOMIC_OR: intrinsic("atomicOr(&{0}, {1})", READS | WRITES),
    ops.ATOMIC_XOR: intrinsic("atomicXor(&{0}, {1})", READS | WRITES),
    ops.ATOMIC_EXCHANGE: intrinsic("atomicExchange(&{0}, {1})", READS | WRITES),
}
LOWERED_OPS: Final = frozenset([*_FUNCTIONS, ops.ATOMIC_COMPARE_EXCHANGE])

# The way from a variable to an integer: a member's index in a struct, and 0 in an array or a vector.
_Path = tuple[int, ...]


def lower_atomics(module: Module, report: Report) -> None:
    """Raises if an atomic op is one that WGSL lacks, or if anything was reported before."""
    paths = _atomic_paths(module, report)
    if paths is None:
        return
    report.finish()
    atomics = _Atomics()
    for variable, found in paths.items():
        variable.type = pointer(variable.space, atomics.retyped(variable.pointee, frozenset(found)))
        if variable.initializer is not None:
            variable.initializer = zero(variable.pointee)  # Shared memory starts as nothing else.
    for function in module.functions:
        rewrite(function, atomics.rules())


def _atomic_paths(module: Module, report: Report) -> dict[Variable, set[_Path]] | None:
    """None if the module has no atomic op."""
    uses = [inst for function in module.functions for inst in instructions(function.body) if inst.op in LOWERED_OPS]
    paths: dict[Variable, set[_Path]] = {}
    for inst in uses:
        root, path = _trace(inst.args[0])
        if not _is_expressible(inst, root, report):
            continue
        assert isinstance(root, Variable)
        if inst.op is ops.ATOMIC_LOAD and _is_read_only(root):
            inst.op, inst.literals = ops.LOAD, ()  # A buffer with an atomic in it would have to be writable.
        else:
            paths.setdefault(root, set()).add(path)
    return paths if uses else None


def _trace(address: Value) -> tuple[Value, _Path]:
    path: list[int] = []
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        whole = pointee_of(address.args[0])
        steps: list[int] = []
        for index in address.args[1:]:
            steps.append(index.integer if isinstance(whole, Struct) and isinstance(index, Constant) else 0)
            whole = part_type(whole, steps[-1])
        path[:0] = steps
        address = address.args[0]
    return address, tuple(path)


def _is_expressible(inst: Inst, root: Value, report: Report) -> bool:
    address = inst.args[0].type
    assert isinstance(address, Pointer)
    orders_memory = any(each & ops.ORDERINGS and each & ops.MEMORY_KINDS for each in inst.literals[1:])
    if address.space is Space.TEXEL:
        code, what = "webgpu-lacks-image-atomics", "atomic operations on images"
    elif address.pointee is not I32 and address.pointee is not U32:
        code, what = "webgpu-lacks-atomic-type", f"atomic operations on '{address.pointee.name}'"
    elif orders_memory:
        code, what = "webgpu-lacks-ordered-atomics", "atomic operations that order other memory"
    elif not isinstance(root, Variable) or address.space not in (Space.STORAGE, Space.WORKGROUP):
        code, what = "webgpu-lacks-pointers", "atomic operations through a pointer of this kind"
    else:
        return True
    report.unsupported(code, inst.pos, f"WGSL has no {what}").hint("the targets 'vkglsl' and 'spirv' have them")
    return False


def _is_read_only(variable: Variable) -> bool:
    block = without_arrays(variable.pointee)
    if variable.decorations.flags & READONLY:
        return True
    return isinstance(block, Struct) and all(field.decorations.flags & READONLY for field in block.fields)


@final
class _Atomics:
    def __init__(self) -> None:
        self._types: dict[tuple[Type, frozenset[_Path]], Type] = {}
        self._holders: set[Type] = set()  # the types that are or hold an atomic

    def retyped(self, type: Type, paths: frozenset[_Path]) -> Type:
        """The type with an atomic at the end of each path."""
        if not paths:
            return type
        if (type, paths) not in self._types:
            holder = self._types[type, paths] = self._holder(type, paths)
            self._holders.add(holder)
        return self._types[type, paths]

    def _holder(self, type: Type, paths: frozenset[_Path]) -> Type:
        beyond = _by_first_step(paths, len(type.fields) if isinstance(type, Struct) else 1)
        if isinstance(type, Struct):
            fields = [
                Field(old.name, self.retyped(old.type, beyond[index]), old.offset, old.decorations, old.default)
                for index, old in enumerate(type.fields)
            ]
            if type.plain is type:
                return Struct(type.name, fields, type.is_block)
            plain = [Field(field.name, field.type.plain, None, field.decorations) for field in fields]
            return Struct(type.name, fields, type.is_block, Struct(type.name, plain, type.is_block))
        if type.is_scalar:
            return ATOMIC_I32 if type is I32 else ATOMIC_U32
        element = self.retyped(part_type(type, 0), beyond[0])
        if isinstance(type, Array):
            return type.with_element(element, type.stride)
        return array(element, type.rows, element.bit_size // 8)

    def rules(self) -> dict[Op, Rule]:
        rules: dict[Op, Rule] = dict.fromkeys(_FUNCTIONS, _call_function)
        return rules | {
            ops.ATOMIC_COMPARE_EXCHANGE: _compare_exchange,
            ops.ACCESS: self._access,
            ops.LOAD: self._load,
            ops.STORE: self._store,
            ops.STORE_SWIZZLE: self._store_swizzle,
        }

    def _holds_atomic(self, address: Value) -> bool:
        return pointee_of(address) in self._holders

    def _access(self, builder: Builder, inst: Inst) -> Value | None:
        if self._holds_atomic(inst.args[0]):
            inst.type = access_type(inst.args)
        return None

    def _load(self, builder: Builder, inst: Inst) -> Value | None:
        return self._read(builder, inst.args[0], inst.type) if self._holds_atomic(inst.args[0]) else None

    def _store(self, builder: Builder, inst: Inst) -> Value | None:
        if not self._holds_atomic(inst.args[0]):
            return None
        self._write(builder, inst.args[0], inst.args[1])
        return inst

    def _store_swizzle(self, builder: Builder, inst: Inst) -> Value | None:
        address, value = inst.args
        if not self._holds_atomic(address):
            return None
        for position, component in enumerate(inst.literals):
            self._write(builder, builder.member(address, component), builder.slice(value, position, 1))
        return inst

    def _read(self, builder: Builder, address: Value, type: Type) -> Value:
        if not self._holds_atomic(address):
            return builder.load(address)
        if type.is_scalar:
            return builder.add(_PLAIN_LOAD, type, [address])
        if isinstance(type, Array) and _takes_loop(type):
            outside = builder.region
            result = builder.var(type)
            index = enter_loop(builder, type)
            element = self._read(builder, builder.access(address, [index]), type.element)
            builder.store(builder.access(result, [index]), element)
            builder.region = outside
            return builder.load(result)
        parts = [self._read(builder, builder.member(address, i), part_type(type, i)) for i in range(part_count(type))]
        return builder.add(ops.CONSTRUCT, type, parts)

    def _write(self, builder: Builder, address: Value, value: Value) -> None:
        type = value.type
        if not self._holds_atomic(address):
            builder.store(address, value)
        elif type.is_scalar:
            builder.add(STORE, VOID, [address, value])
        elif isinstance(type, Array) and _takes_loop(type):
            outside = builder.region
            source = spill(builder, value)
            index = enter_loop(builder, type)
            self._write(builder, builder.access(address, [index]), builder.load(builder.access(source, [index])))
            builder.region = outside
        else:
            for part in range(part_count(type)):
                self._write(builder, builder.member(address, part), builder.extract(value, part))


def _by_first_step(paths: frozenset[_Path], count: int) -> list[frozenset[_Path]]:
    """For each of `count` steps, the rest of the paths that start with it."""
    rests: list[list[_Path]] = [[] for _ in range(count)]
    for path in paths:
        if path:
            rests[path[0]].append(path[1:])
    return [frozenset(each) for each in rests]


def _takes_loop(type: Array) -> bool:
    """Unrolling arrays within arrays would multiply the code."""
    return needs_loop(type) or type.depth > 1


def _call_function(builder: Builder, inst: Inst) -> Value | None:
    inst.op, inst.literals = _FUNCTIONS[inst.op], ()
    return None


def _compare_exchange(builder: Builder, inst: Inst) -> Value | None:
    """WGSL's exchange may fail although the values are equal. Then it is tried again."""
    outside = builder.region
    previous = builder.var(inst.type, inst.name or "previous")
    loop = builder.control(ops.LOOP, [], 3)
    builder.region = loop.regions[1]
    attempt = builder.add(_WEAK_EXCHANGE, WEAK_RESULT, inst.args)
    attempt.name = "attempt"
    builder.store(previous, builder.add(_OLD_VALUE, inst.type, [attempt]))
    exchanged = builder.add(_EXCHANGED, BOOL, [attempt])
    differs = builder.compare(ops.NE, builder.load(previous), inst.args[1])
    builder.region = builder.control(ops.IF, [builder.binary(ops.OR, exchanged, differs)], 2).regions[0]
    builder.exit(ops.BREAK, loop)
    builder.region = outside
    return builder.load(previous)
