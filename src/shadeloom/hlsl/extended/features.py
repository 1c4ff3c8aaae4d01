"""Lowers the ops of `ir.features` that HLSL has, before the passes that every shader goes through."""

from __future__ import annotations

from collections.abc import Collection
from typing import Final, final

from shadeloom.hlsl.extended.rays import RayQueries
from shadeloom.hlsl.extended.waves import Waves
from shadeloom.hlsl.flow import DISCARD
from shadeloom.hlsl.models import Model
from shadeloom.ir import features, ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import READS, WRITES, Op
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.polyfills.ballots import Ballots
from shadeloom.passes.polyfills.integer_dots import accumulated, expand_integer_dot
from shadeloom.passes.polyfills.terms import Term
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import BOOL, U32, VOID, Kind, Space, Value, without_arrays
from shadeloom.types.decorations import COHERENT

_IS_HELPER: Final = intrinsic("IsHelperLane()", READS | WRITES)
_PACKED_DOTS: Final = {
    Kind.INT: intrinsic("dot4add_i8packed({0}, {1}, int(0))"),
    Kind.UINT: intrinsic("dot4add_u8packed({0}, {1}, 0u)"),
}


def lower_features(module: Module, model: Model, used: Collection[str]) -> None:
    """`used` names the module's features."""
    small = _SmallFeatures(model)
    ballots = Ballots(module)
    ballots.compute_masks(reached_globals(module.entry_points[0].function))
    rules: dict[Op, Rule] = {
        ops.DEMOTE: lambda builder, inst: builder.add(DISCARD, VOID, []),
        ops.IS_HELPER: small.is_helper,
        ops.ASSUME: lambda builder, inst: inst,
        ops.EXPECT: lambda builder, inst: inst.args[0],
        ops.INTEGER_DOT: small.integer_dot,
        **ballots.rules(),
        **Waves(module, model).rules(),
        **RayQueries(model).rules(),
    }
    if features.DEMOTION in used:
        rules[ops.LOAD] = small.reread_helper
    if features.MEMORY_MODEL in used:
        _make_coherent(module)
    for function in list(module.functions):
        rewrite(function, rules)


def _make_coherent(module: Module) -> None:
    """Vulkan's memory model can publish any single access. HLSL says that only of a whole resource."""
    for variable in module.variables:
        if variable.space is Space.STORAGE or without_arrays(variable.pointee).kind is Kind.IMAGE:
            variable.decorations.flags |= COHERENT


@final
class _SmallFeatures:
    def __init__(self, model: Model) -> None:
        self.model = model

    def is_helper(self, builder: Builder, inst: Inst) -> Value:
        self.model.require(66, inst.pos, "asking whether an invocation has been demoted")
        return builder.add(_IS_HELPER, BOOL, [])

    def reread_helper(self, builder: Builder, inst: Inst) -> Value | None:
        """Demotion changes the built-in, which is otherwise worked out once."""
        source = inst.args[0]
        is_helper = isinstance(source, Variable) and source.decorations.builtin == "HelperInvocation"
        return self.is_helper(builder, inst) if is_helper else None

    def integer_dot(self, builder: Builder, inst: Inst) -> Value:
        a, b = [Term(builder, arg) for arg in inst.args[:2]]
        if not a.type.is_scalar or a.type is not b.type:
            return expand_integer_dot(builder, inst)
        self.model.require(64, inst.pos, "a dot product of packed bytes")
        dot = a.emit(_PACKED_DOTS[a.type.kind], a.type, [a.bitcast(U32), b.bitcast(U32)])
        return accumulated(inst, dot.convert(inst.type))
