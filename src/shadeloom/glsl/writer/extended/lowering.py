"""The passes of this package, in order."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.writer.extended.calls import Calls
from shadeloom.glsl.writer.extended.constants import compute_foreign_constants, replicate
from shadeloom.glsl.writer.extended.features import enable_features
from shadeloom.glsl.writer.extended.numbers import Numbers
from shadeloom.glsl.writer.extended.references import References, step_reference
from shadeloom.glsl.writer.extended.scopes import qualify_memory, scoped_barrier
from shadeloom.glsl.writer.extended.stages import locate_payloads, widen_interlock
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import features, ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.types.core import U32, Space, Type, Value
from shadeloom.types.decorations import VOLATILE

_OLD_BALLOT: Final = {
    "OpSubgroupBallotKHR": ops.SUBGROUP_BALLOT,
    "OpSubgroupFirstInvocationKHR": ops.SUBGROUP_BROADCAST_FIRST,
    "OpSubgroupReadInvocationKHR": ops.SUBGROUP_BROADCAST,
}


def lower_foreign(module: Module) -> None:
    """What the IR only carries, and GLSL can express. The rest is refused later."""
    compute_foreign_constants(module)
    for function in module.functions:
        rewrite(function, {ops.FOREIGN: _lift})


def _lift(builder: Builder, inst: Inst) -> Value | None:
    op = _OLD_BALLOT.get(inst.foreign[0].name)
    if op is None:
        return step_reference(builder, inst) or replicate(builder, inst)
    return builder.add(op, inst.type, [inst.args[0], *(builder.convert(index, U32) for index in inst.args[1:])])


def lower_extended(module: Module, target: Target, used: dict[str, int], referenced: dict[Type, Variable]) -> set[Inst]:
    """Returns the values that must be declared."""
    if target.has_memory_model:
        used = {features.MEMORY_MODEL: module.entry_points[0].function.pos} | used
    enable_features(target, used)
    qualify_memory(module, target, referenced)
    locate_payloads(module)
    if features.INTERLOCK in used:
        widen_interlock(module)
    rules = feature_rules(target, referenced)
    for function in module.functions:
        if features.DEMOTION in used:
            rewrite(function, {ops.LOAD: _ask_if_helper})
        rewrite(function, rules)
    code = [inst for function in module.functions for inst in instructions(function.body)]
    return {inst for inst in code if _volatile_input(inst) is not None}


def feature_rules(target: Target, referenced: dict[Type, Variable]) -> dict[Op, Rule]:
    def barrier(builder: Builder, inst: Inst) -> Value:
        return scoped_barrier(builder, target, inst)

    rules = Calls(target).rules() | Numbers(target).rules() | References(target, referenced).rules()
    return rules | {ops.BARRIER_ARRIVE: barrier, ops.BARRIER_WAIT: barrier}


def _volatile_input(inst: Inst) -> Variable | None:
    """What a load reads, if that is an input that can change, as `gl_RayTmaxEXT` does when a hit is reported."""
    root = root_of(inst.args[0]) if inst.op is ops.LOAD else None
    is_volatile = isinstance(root, Variable) and root.space is Space.INPUT and root.decorations.flags & VOLATILE
    return root if isinstance(root, Variable) and is_volatile else None


def _ask_if_helper(builder: Builder, inst: Inst) -> Value | None:
    """`gl_HelperInvocation` need not change when an invocation is demoted."""
    variable = _volatile_input(inst)
    is_helper = variable is not None and variable.decorations.builtin == "HelperInvocation"
    return builder.add(ops.IS_HELPER, inst.type, []) if is_helper else None
