"""Turns the ops of features into calls and statements. Most are the overload that has their op, literals and types."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.overload import Overload
from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.calls import call_by_name
from shadeloom.glsl.writer.extended.tables import overloads_of, parameter_types
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import features, ops
from shadeloom.ir.builder import Builder, is_constant
from shadeloom.ir.module import Inst, Variable
from shadeloom.ir.op import BY_NAME, WRITES, Op
from shadeloom.passes.rewrite import Rule
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import constant, int_constant
from shadeloom.types.core import BOOL, HAS_NARROW, I64, U64, VOID, Type, Value

_VOTING: Final = gate("KHR_shader_subgroup_vote")  # glslang wants it for a vote in a quad too
_TERMINATION: Final = gate("EXT_terminate_invocation")
# The templates of what is no function in the tables.
_TEMPLATES: Final = {
    ops.DEMOTE: "demote",
    ops.IGNORE_INTERSECTION: "ignoreIntersectionEXT",
    ops.TERMINATE_RAY: "terminateRayEXT",
    ops.EMIT_MESH_TASKS: "EmitMeshTasksEXT({0}, {1}, {2})",
    ops.ACCELERATION_STRUCTURE_AT: "accelerationStructureEXT({0})",
}
_VOTES: Final = (ops.VOTE_ANY, ops.VOTE_ALL, ops.VOTE_EQUAL)
_ESCAPES: Final = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "{": "{{", "}": "}}"}


def _spell(builder: Builder, inst: Inst) -> None:
    inst.op = intrinsic(_TEMPLATES[inst.op], inst.op.effects)


def _debug_printf(builder: Builder, inst: Inst) -> Value:
    """An octal escape has at most three digits, where a hexadecimal one would swallow the letters after it."""
    text = bytes(inst.literals).decode("utf-8", "replace")
    escaped = "".join(_ESCAPES.get(each) or (f"\\{ord(each):03o}" if each < " " else each) for each in text)
    operands = "".join(f", {{{index}}}" for index in range(len(inst.args)))
    return builder.add(intrinsic(f'debugPrintfEXT("{escaped}"{operands})', WRITES), VOID, inst.args)


@final
class Calls:
    def __init__(self, target: Target) -> None:
        self._target = target

    def rules(self) -> dict[Op, Rule]:
        target = self._target
        rules: dict[Op, Rule] = {op: self._call for op in BY_NAME.values() if op.feature}
        rules |= dict.fromkeys(_TEMPLATES, _spell)
        rules |= dict.fromkeys((ops.TRACE_RAY, ops.EXECUTE_CALLABLE), self._with_payload)
        rules |= dict.fromkeys((ops.SUBGROUP_BROADCAST, ops.QUAD_BROADCAST), self._broadcast)
        rules |= {ops.DEBUG_PRINTF: _debug_printf, ops.RAY_QUERY_POSITIONS: self._positions}
        if "GroupNonUniformVote" in target.source_needs:
            rules |= dict.fromkeys(_VOTES, self._call)
        if "SPV_KHR_terminate_invocation" in target.source_needs and target.vulkan:
            rules[ops.DISCARD] = self._terminate
        if not target.vulkan:
            rules |= dict.fromkeys((ops.ASSUME, ops.EXPECT), lambda builder, inst: inst.args[0])
        return rules

    def _call(self, builder: Builder, inst: Inst) -> Value:
        op, args, literals = inst.op, inst.args, inst.literals
        if op.feature == features.RAY_QUERIES and literals:
            args, literals = [*args, constant(BOOL, literals[0])], ()
        if op is ops.QUAD_ALL or op is ops.QUAD_ANY:
            self._target.take(_VOTING)
        if op.feature == features.SUBGROUPS and args:
            self._allow_across(args[0].type, inst.pos)
        result = self._emit(builder, op, inst.type, args, literals)
        result.name = inst.name
        return result

    def _emit(self, builder: Builder, op: Op, type: Type, args: list[Value], literals: tuple[int, ...] = ()) -> Inst:
        types = parameter_types(args)
        found = [each for each in overloads_of(op) if _fits(each, type, types, literals)]
        if not found:
            self._target.refuse(builder.pos, f"'{op.name}' on ({', '.join(each.name for each in types)})")
            return builder.add(intrinsic(op.name, op.effects), type, args)
        self._target.need(found[0].gate, builder.pos, f"'{found[0].name}'")
        return call_by_name(builder, self._target, found[0].name, type, args, op.effects)

    def _allow_across(self, type: Type, pos: int) -> None:
        if type.contents & HAS_NARROW or type.scalar in (I64, U64):
            size = type.scalar.name.removeprefix("u").removesuffix("_t")
            self._target.need(
                gate(f"EXT_shader_subgroup_extended_types_{size}"), pos, f"a subgroup operation on '{type.name}'"
            )

    def _broadcast(self, builder: Builder, inst: Inst) -> Value:
        """Only the newer versions of Vulkan let a variable name the invocation. A shuffle always does."""
        if not is_constant(inst.args[1]) and inst.op is ops.SUBGROUP_BROADCAST:
            inst.op = ops.SUBGROUP_SHUFFLE
        elif not is_constant(inst.args[1]):
            self._target.need(gate("vulkan"), inst.pos, "a quad broadcast from an invocation that a variable names")
        return self._call(builder, inst)

    def _with_payload(self, builder: Builder, inst: Inst) -> Value:
        *args, payload = inst.args
        if not isinstance(payload, Variable):
            self._target.refuse(inst.pos, "a payload that is not a whole variable")
            return inst
        return self._emit(builder, inst.op, VOID, [*args, int_constant(payload.decorations.location)])

    def _positions(self, builder: Builder, inst: Inst) -> Value:
        positions = builder.var(inst.type, inst.name or "positions")
        call = self._emit(builder, inst.op, VOID, [inst.args[0], constant(BOOL, inst.literals[0]), positions])
        call.op = intrinsic(call.op.name, call.op.effects | WRITES)
        return builder.load(positions)

    def _terminate(self, builder: Builder, inst: Inst) -> None:
        self._target.need(_TERMINATION, inst.pos, "'terminateInvocation'")
        inst.op = intrinsic("terminateInvocation", inst.op.effects)


def _fits(overload: Overload, result: Type, types: list[Type], literals: tuple[int, ...]) -> bool:
    return overload.is_extended and (overload.result, overload.params, overload.literals) == (result, types, literals)
