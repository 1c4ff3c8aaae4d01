"""Follows the parts of vectors, matrices, arrays and structs back to where they were made.

Before:
    %v: vec4 = construct %rgb, 1.0
    %a = extract %v, #3
    %c = swizzle %v, #0, #1, #2
    %r = scale %c, %a
After:
    %r = scale %rgb, 1.0
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.passes.optimize.values import Values
from shadeloom.types.constants import Constant
from shadeloom.types.core import Type, Value, vector
from shadeloom.types.decorations import NONUNIFORM

_LONGEST_TRAIL: Final = 16


@final
class Component:
    """One component of a scalar or vector."""

    def __init__(self, source: Value, index: int) -> None:
        self.source = source
        self.index = index


def simplify_composite(values: Values, inst: Inst) -> Value | None:
    op = inst.op
    if op is ops.EXTRACT:
        return _extract(values, inst)
    if op is ops.ACCESS:
        return _join_accesses(values, inst)
    if op is ops.COPY:
        return inst.args[0] if not inst.flags & NONUNIFORM else None
    if op is ops.EXTRACT_DYNAMIC or op is ops.INSERT_DYNAMIC:
        index = inst.args[-1]
        if isinstance(index, Constant) and 0 <= index.integer < inst.args[0].type.rows and inst.args[0].type.is_vector:
            fixed = ops.EXTRACT if op is ops.EXTRACT_DYNAMIC else ops.INSERT
            return values.make(fixed, inst.type, inst.args[:-1], (index.integer,))
    elif inst.type.is_vector:
        if inst.type.rows <= 4 and (op is ops.SWIZZLE or op is ops.CONSTRUCT or op is ops.INSERT):
            return _regroup(values, inst) or _insert_into_construct(values, inst)
    elif op is ops.CONSTRUCT:
        return _reassembled(inst)
    return None


def with_components(values: Values, whole: Value, part: Value, places: tuple[int, ...]) -> Value:
    """A vector in which those of `part` stand in these places."""
    components = [_trace(whole, index) for index in range(whole.type.rows)]
    for index, place in enumerate(places):
        components[place] = _trace(part, index)
    return _assemble(values, whole.type, _runs(components))


def _maker(value: Value) -> Inst | None:
    """The instruction that made it, unless more is said of that than its parts would show."""
    return value if isinstance(value, Inst) and not value.foreign and not value.flags & NONUNIFORM else None


def _extract(values: Values, inst: Inst) -> Value | None:
    whole, path = inst.args[0], inst.literals
    for _ in range(_LONGEST_TRAIL):
        maker = _maker(whole)
        if maker is None or not path:
            break
        if whole.type.is_vector:
            found = _trace(whole, path[0])
            if found.source is not whole:
                whole, path = found.source, () if found.source.type.is_scalar else (found.index,)
                continue
        if maker.op is ops.CONSTRUCT and not whole.type.is_vector:
            whole, path = maker.args[path[0]], path[1:]
        elif maker.op is ops.INSERT and path[: len(maker.literals)] == maker.literals:
            whole, path = maker.args[1], path[len(maker.literals) :]
        elif maker.op is ops.INSERT and maker.literals[: len(path)] != path:
            whole = maker.args[0]
        else:
            break
    return None if whole is inst.args[0] else values.extract(whole, path)


def _trace(value: Value, index: int) -> Component:
    """Where a component came from."""
    for _ in range(_LONGEST_TRAIL):
        maker = _maker(value)
        if maker is None:
            break
        op = maker.op
        if op is ops.SWIZZLE or (op is ops.EXTRACT and maker.args[0].type.is_vector):
            value, index = maker.args[0], maker.literals[index]
        elif op is ops.SPLAT:
            value, index = maker.args[0], 0
        elif op is ops.INSERT and maker.literals[0] == index:
            value, index = maker.args[1], 0
        elif op is ops.INSERT:
            value = maker.args[0]
        elif op is ops.CONSTRUCT:
            for value in maker.args:
                if index < value.type.rows:
                    break
                index -= value.type.rows
        else:
            break
    return Component(value, index)


def _runs(components: list[Component]) -> list[list[Component]]:
    """Groups the neighbours that come from one vector."""
    runs: list[list[Component]] = []
    for component in components:
        if runs and runs[-1][0].source is component.source and component.source.type.is_vector:
            runs[-1].append(component)
        else:
            runs.append([component])
    return runs


def _is_whole(run: list[Component]) -> bool:
    return [component.index for component in run] == list(range(run[0].source.type.rows))


def _regroup(values: Values, inst: Inst) -> Value | None:
    """Make a vector straight from the sources of its components, if one instruction or none can."""
    if _maker(inst) is None:
        return None
    runs = _runs([_trace(inst, index) for index in range(inst.type.rows)])
    if len(runs) > 1:
        for run in runs:
            if not isinstance(run[0].source, Constant) and not _is_whole(run):
                return None
    if inst.op is not ops.INSERT and [run[0].source for run in runs] == inst.args:
        if len(runs) > 1 or not _is_whole(runs[0]):
            return None  # it is that instruction already
    return _assemble(values, inst.type, runs)


def _insert_into_construct(values: Values, inst: Inst) -> Value | None:
    """Construct the vector anew, if the component that is replaced was given as a scalar or within a constant."""
    maker = _maker(inst.args[0])
    if inst.op is not ops.INSERT or _maker(inst) is None or maker is None or maker.op is not ops.CONSTRUCT:
        return None
    components = [Component(arg, index) for arg in maker.args for index in range(arg.type.rows)]
    replaced = components[inst.literals[0]].source
    if not replaced.type.is_scalar and not isinstance(replaced, Constant):
        return None
    components[inst.literals[0]] = Component(inst.args[1], 0)
    return _assemble(values, inst.type, _runs(components))


def _assemble(values: Values, type: Type, runs: list[list[Component]]) -> Value:
    parts: list[Value] = []
    for run in runs:
        source = run[0].source
        indices = tuple([component.index for component in run])
        if _is_whole(run):
            parts.append(source)
        elif len(run) == 1:
            parts.append(values.extract(source, indices))
        else:
            parts.append(values.make(ops.SWIZZLE, vector(type.scalar, len(run)), [source], indices))
    return parts[0] if len(parts) == 1 else values.make(ops.CONSTRUCT, type, parts)


def _reassembled(construct: Inst) -> Value | None:
    """The value whose parts these are, all in their own places."""
    whole: Value | None = None
    for index, arg in enumerate(construct.args):
        part = _maker(arg)
        if part is None or part.op is not ops.EXTRACT or part.literals != (index,):
            return None
        if part.args[0].type is not construct.type or (index and part.args[0] is not whole):
            return None
        whole = part.args[0]
    return whole


def _join_accesses(values: Values, inst: Inst) -> Value | None:
    base = inst.args[0]
    if not isinstance(base, Inst) or base.op is not ops.ACCESS or base.foreign:
        return None
    joined = values.new(ops.ACCESS, inst.type, base.args + inst.args[1:])
    joined.flags = inst.flags | base.flags & NONUNIFORM
    return values.reduce(joined)
