"""Rewrites the values that have no expression in GLSL, or none in the version.

undefined values, long runs of zeros      a variable, filled by a loop if need be
initial values that cannot be declared    stores at the start of the entry point
specialised values beyond `const`         ordinary instructions
whole arrays, before GLSL 120 and ESSL 300    copies and comparisons, element by element
arrays of specialised length, for Vulkan      the same
"""

from __future__ import annotations

from collections import Counter
from typing import Final, final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.target import MODERN, Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Function, Inst, Module, Region, SpecOp, Stage, Variable
from shadeloom.ir.op import WRITES
from shadeloom.ir.walk import instructions
from shadeloom.passes.elements import enter_loop, needs_loop, spill
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.same import Comparisons
from shadeloom.passes.search import OpSet, has_contents, has_op, unusual_constants
from shadeloom.passes.stage_io.wrap import builtin_variable
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import Constant, int_constant, zero
from shadeloom.types.core import (
    HAS_ARRAY,
    HAS_BOOL,
    HAS_SPECIALIZED_LENGTH,
    I32,
    U32,
    VOID,
    Array,
    Kind,
    Space,
    Specialized,
    Struct,
    Type,
    Value,
    part_count,
    pointer,
)

ARRAY_VALUES: Final = gate("120 300es")
_UNIFORM_INITIALIZERS: Final = gate("120")
_AS_PLACE: Final = intrinsic("{0}")  # a parameter is a variable too
_MOST_PARTS: Final = 4096
_MOST_ZEROS: Final = 64  # scalars and vectors that are written out
_AWKWARD_OPS: Final = OpSet([ops.SAME, ops.UNDEF])


def lower_aggregates(module: Module, target: Target) -> None:
    values = _Values()
    if not _has_work(module, target, values) or not _is_within_limit(module, target, values):
        return
    _spell_comparisons(module, target)
    for function in module.functions:
        rewrite(function, {ops.UNDEF: _undefined})
        values.expand(function.body)
        if not target.has(ARRAY_VALUES):
            _ArrayCopies(function, target, HAS_ARRAY).lower(function.body)
        elif target.vulkan and module.spec_constants and _has_specialized_values(function):
            _ArrayCopies(function, target, HAS_SPECIALIZED_LENGTH).lower(function.body)


def _has_work(module: Module, target: Target, values: _Values) -> bool:
    if has_op(module, _AWKWARD_OPS) or any(not values.has_expression(each) for each, _ in unusual_constants(module)):
        return True
    if not target.has(ARRAY_VALUES):
        return has_contents(module, HAS_ARRAY)
    return target.vulkan and bool(module.spec_constants) and has_contents(module, HAS_SPECIALIZED_LENGTH)


def _has_specialized_values(function: Function) -> bool:
    values: list[Value] = [*function.parameters, *instructions(function.body)]
    return any(value.type.contents & HAS_SPECIALIZED_LENGTH for value in values)


def _is_within_limit(module: Module, target: Target, values: _Values) -> bool:
    """A struct that holds two of the one before it has exponentially many parts."""
    parts: dict[Type, int] = {}
    for function in module.functions:
        for inst in instructions(function.body):
            for value in (inst, *inst.args):
                is_split = not values.has_expression(value) or (_has_array(value) and not target.has(ARRAY_VALUES))
                if is_split and _written_parts(value.type, parts) > _MOST_PARTS:
                    target.refuse(inst.pos, f"this use of a value of more than {_MOST_PARTS:,} parts")
                    return False
    return True


def _written_parts(type: Type, known: dict[Type, int]) -> int:
    """Into how many it is split, if a loop serves each long array."""
    if type not in known:
        if isinstance(type, Array):
            known[type] = _written_parts(type.element, known) * (1 if needs_loop(type) else type.length)
        else:
            members = type.fields if isinstance(type, Struct) else []
            known[type] = max(sum([_written_parts(field.type, known) for field in members]), 1)
    return known[type]


def _spell_comparisons(module: Module, target: Target) -> None:
    """glslang makes wrong SPIR-V of `==` on a struct that holds a bool, if it lies in a buffer."""
    awkward = HAS_BOOL if target.vulkan else 0 if target.has(ARRAY_VALUES) else HAS_ARRAY
    comparisons = Comparisons(module, U32 if target.has(MODERN) else I32)

    def lower(builder: Builder, inst: Inst) -> Value | None:
        type = inst.args[0].type
        return comparisons.lower(builder, inst) if type.depth and type.contents & awkward else None

    for function in module.functions.copy() if awkward else []:
        rewrite(function, {ops.SAME: lower})


def _undefined(builder: Builder, inst: Inst) -> Value:
    return zero(inst.type) if inst.type.components else builder.load(builder.var(inst.type, inst.name or "undefined"))


def _has_array(value: Value) -> bool:
    return value.type.contents & HAS_ARRAY != 0


def is_const_expression(value: SpecOp) -> bool:
    """Whether GLSL has an operator or a constructor for the op, whatever its operands are."""
    if value.op in (ops.AND, ops.OR, ops.SELECT):
        return value.args[0].type.is_scalar
    if value.op in (ops.REM, ops.FLOOR_MOD):
        return value.type.kind is Kind.UINT or value.type.is_scalar
    return value.op not in (ops.INSERT, ops.QUANTIZE_HALF)


def store_initial_values(module: Module, target: Target) -> None:
    values = _Values()
    builder = Builder(Region())
    is_shared = False
    for variable in module.variables.copy():
        initializer = variable.initializer
        if initializer is None:
            continue
        is_declarable = values.has_expression(initializer) and (target.has(ARRAY_VALUES) or not _has_array(initializer))
        if variable.space is Space.LOOSE and not (is_declarable and target.has(_UNIFORM_INITIALIZERS)):
            message = f"the uniform '{variable.name}' cannot have an initial value in {target.name}"
            target.warn("uniform-initializer", variable.pos, message, "the host must set it")
            variable.initializer = None
        elif variable.space is Space.OUTPUT and target.stage is Stage.MESH:
            target.refuse(variable.pos, "an initial value of a mesh shader's output")
        elif variable.space is not Space.LOOSE and not (is_declarable and variable.space is Space.PRIVATE):
            builder.pos = variable.pos
            _initialize(builder, module, variable, initializer)
            variable.initializer = None
            is_patch = target.stage is Stage.TESC and variable.space is Space.OUTPUT
            is_shared = is_shared or is_patch or variable.space is Space.WORKGROUP
    if is_shared:
        builder.add(ops.CONTROL_BARRIER, VOID, [], (ops.SCOPE_WORKGROUP, ops.SCOPE_WORKGROUP, ops.WORKGROUP_MEMORY))
    body = module.entry_points[0].function.body
    body.insts = builder.region.insts + body.insts


def _initialize(builder: Builder, module: Module, variable: Variable, value: Value) -> None:
    """Each invocation of a tessellation control shader can write only its own vertex."""
    if variable.space is Space.OUTPUT and is_per_vertex(variable, module.entry_points[0].stage):
        own: list[Value] = [builder.load(builtin_variable(module, Space.INPUT, "InvocationId", I32))]
        builder.store(builder.access(variable, own), builder.load(builder.access(spill(builder, value), own)))
    else:
        builder.store(variable, value)


def _fill(builder: Builder, address: Value, value: Value) -> None:
    """Store a value by its parts, down to those that hold no array."""
    type = pointee_of(address)
    if not type.contents & HAS_ARRAY:
        builder.store(address, value)
    elif isinstance(value, Constant) and value.is_null and isinstance(type, Array) and needs_loop(type):
        outside = builder.region
        index = enter_loop(builder, type, I32)
        _fill(builder, builder.access(address, [index]), value.part(0))
        builder.region = outside
    else:
        for position in range(part_count(type)):
            _fill(builder, builder.member(address, position), builder.extract(value, position))


@final
class _Values:
    def __init__(self) -> None:
        self._seen: set[Node] = set()
        self._inexpressible: set[Node] = set()

    def has_expression(self, value: Value) -> bool:
        if not isinstance(value, (Constant, Specialized)) or (isinstance(value, Constant) and value.numbers):
            return True
        for node in unseen_dependencies(value, self._seen):
            if isinstance(node, SpecOp) and (not is_const_expression(node) or self._inexpressible & set(node.args)):
                self._inexpressible.add(node)
            elif isinstance(node, Constant) and (_is_long_zero(node) or self._inexpressible & set(node.items)):
                self._inexpressible.add(node)
        return value not in self._inexpressible

    def expand(self, region: Region) -> None:
        builder = Builder(region)
        insts, region.insts = region.insts, []
        for inst in insts:
            builder.pos = inst.pos
            if inst.op is ops.STORE and isinstance(inst.args[1], Constant) and not self.has_expression(inst.args[1]):
                _fill(builder, *inst.args)
                continue
            inst.args = [arg if self.has_expression(arg) else self._compute(builder, arg) for arg in inst.args]
            for inner in inst.regions:
                self.expand(inner)
            region.insts.append(inst)

    def _compute(self, builder: Builder, value: Value) -> Value:
        computed: dict[Value, Value] = {}
        for node in unseen_dependencies(value, set()):
            if isinstance(node, SpecOp) and node in self._inexpressible:
                args = [computed.get(arg, arg) for arg in node.args]
                computed[node] = builder.add(node.op, node.type, args, node.literals)
            elif isinstance(node, Constant) and node in self._inexpressible:
                variable = builder.var(node.type)
                _fill(builder, variable, node)
                computed[node] = builder.load(variable)
        return computed[value]


def _is_long_zero(value: Constant) -> bool:
    return value.is_null and (value.type.locations > _MOST_ZEROS or value.type.contents & HAS_SPECIALIZED_LENGTH != 0)


@final
class _ArrayCopies:
    """Each value with such `contents` lives at an address. Only a call still takes all of it, and loads it anew."""

    def __init__(self, function: Function, target: Target, contents: int) -> None:
        self._target = target
        self._contents = contents
        self._addresses: dict[Value, Value] = {}
        self._replaced: dict[Value, Value] = {}
        self._use_counts = Counter([arg for inst in instructions(function.body) for arg in inst.args])
        if _has_array(function):
            target.need(ARRAY_VALUES, function.pos, "a function that returns an array")
        builder = Builder(Region())
        for parameter in function.parameters:
            if parameter.type.contents & contents & HAS_SPECIALIZED_LENGTH:
                self._addresses[parameter] = builder.add(
                    _AS_PLACE, pointer(Space.FUNCTION, parameter.type), [parameter]
                )
        function.body.insts = builder.region.insts + function.body.insts

    def _is_split(self, value: Value) -> bool:
        return value.type.contents & self._contents != 0

    def lower(self, region: Region) -> None:
        builder = Builder(region)
        insts, region.insts = region.insts, []
        for position, inst in enumerate(insts):
            builder.pos = inst.pos
            inst.args = [self._replaced.get(arg, arg) for arg in inst.args]
            for inner in inst.regions:
                self.lower(inner)
            if inst.op is _AS_PLACE:
                region.insts.append(inst)
            elif inst.op is ops.LOAD and self._is_split(inst) and self._is_used_at_once(inst, insts, position):
                self._addresses[inst] = inst.args[0]
            elif not self._replace(builder, inst):
                inst.args = [builder.load(self._address(builder, a)) if self._is_whole(a) else a for a in inst.args]
                region.insts.append(inst)

    def _is_used_at_once(self, load: Inst, insts: list[Inst], position: int) -> bool:
        """Whether the load's only use comes before anything is written, so that it needs no copy."""
        for later in range(position + 1, len(insts)):
            if load in insts[later].args:
                return self._use_counts[load] == 1
            if insts[later].op.effects & WRITES:
                break
        return False

    def _is_whole(self, value: Value) -> bool:
        return value in self._addresses or (isinstance(value, Constant | SpecOp) and self._is_split(value))

    def _address(self, builder: Builder, value: Value) -> Value:
        if value in self._addresses:
            return self._addresses[value]
        variable = builder.var(value.type)
        self._store(builder, variable, value)
        return variable

    def _replace(self, builder: Builder, inst: Inst) -> bool:
        if inst.op is ops.STORE and self._is_split(inst.args[1]):
            self._store(builder, *inst.args)
        elif inst.op is ops.EXTRACT and inst.args[0] in self._addresses:
            part = builder.access(self._addresses[inst.args[0]], [int_constant(index) for index in inst.literals])
            if self._is_split(inst):
                self._addresses[inst] = self._copy_of(builder, part)
            else:
                self._replaced[inst] = builder.load(part)
        elif inst.op is ops.COPY and inst.args[0] in self._addresses:
            self._addresses[inst] = self._copy_of(builder, self._addresses[inst.args[0]])
        elif not self._is_split(inst) or inst.op is ops.CALL or inst.op is ops.EXTRACT:
            return False
        elif inst.op is ops.LOAD:
            self._addresses[inst] = self._copy_of(builder, inst.args[0])
        elif inst.op is ops.CONSTRUCT:
            self._addresses[inst] = variable = builder.var(inst.type, inst.name)
            for position, value in enumerate(inst.args):
                self._store(builder, builder.member(variable, position), value)
        else:
            self._target.need(ARRAY_VALUES, inst.pos, "an array as a value")
            return False
        return True

    def _store(self, builder: Builder, address: Value, value: Value) -> None:
        if value in self._addresses:
            _copy(builder, address, self._addresses[value])
        elif value.type.contents & self._contents & HAS_SPECIALIZED_LENGTH and isinstance(value, Inst):
            self._target.refuse(builder.pos, "this use of an array whose length is a specialisation constant")
        else:
            _fill(builder, address, value)

    def _copy_of(self, builder: Builder, source: Value) -> Value:
        variable = builder.var(pointee_of(source).plain, "copy")
        _copy(builder, variable, source)
        return variable


def _copy(builder: Builder, address: Value, source: Value) -> None:
    type: Type = pointee_of(address)
    if not type.contents & HAS_ARRAY:
        builder.store(address, builder.load(source))
    elif isinstance(type, Array) and needs_loop(type):
        outside = builder.region
        index = enter_loop(builder, type, I32)
        _copy(builder, builder.access(address, [index]), builder.access(source, [index]))
        builder.region = outside
    else:
        for position in range(part_count(type)):
            _copy(builder, builder.member(address, position), builder.member(source, position))
