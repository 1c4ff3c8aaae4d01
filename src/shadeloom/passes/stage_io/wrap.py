"""Gives the entry function its inputs as parameters and its outputs as a result.

In general a stage variable becomes an ordinary one, which is copied in at the start or out at each return. It is
local if only the entry function uses it, and otherwise private. Most need no copy: such an input is read from the
parameter, and such an output is written in the result.

Before:
    fn @main() {
      %at = load @uv
      store @color, ...
    }
After:
    fn @main(%input: $FragmentInput) -> $FragmentOutput {
      %output = var $FragmentOutput
      %at = extract %input, #0
      %p = access %output, 0
      store %p, ...
      %all = load %output
      return %all
    }
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region, Stage, Variable
from shadeloom.ir.pointers import chain_of
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, find_ops_in, holds_op
from shadeloom.passes.stage_io.hooks import Hooks, Place
from shadeloom.passes.stage_io.members import (
    Leaf,
    Member,
    builtin_members,
    is_well_formed,
    leaves_of,
    located_members,
    struct_of,
)
from shadeloom.passes.stage_io.split import split_builtin_blocks, split_stage_blocks
from shadeloom.passes.stage_io.uses import Use, find_uses
from shadeloom.passes.stage_io.values import assemble, can_choose, choose, join_leaves, read_leaf, regroup
from shadeloom.types.constants import Constant, int_constant, zero
from shadeloom.types.core import (
    HAS_FOREIGN,
    HAS_STRUCT,
    HAS_UNSIZED,
    VOID,
    Array,
    Space,
    Struct,
    Type,
    Value,
    array,
    vector,
)
from shadeloom.types.decorations import PRECISE, RELAXED, UNSET, Decorations

_MAX_LOCATIONS: Final = 1024
_STAGE_NAMES: Final = {Stage.VERT: "Vertex", Stage.TESE: "Domain", Stage.GEOM: "Geometry", Stage.FRAG: "Fragment"}
_INTERPOLATIONS: Final = (ops.INTERPOLATE_AT_CENTROID, ops.INTERPOLATE_AT_SAMPLE, ops.INTERPOLATE_AT_OFFSET)
_RETURNS: Final = OpSet([ops.RETURN])


@final
class Wrapped:
    """The entry function's new interface. `members` has the fields of both structs; `input` is its first parameter."""

    def __init__(self) -> None:
        self.input: Parameter | None = None
        self.input_struct: Struct | None = None
        self.output_struct: Struct | None = None
        self.members: list[Member] = []
        self.parameters: dict[Parameter, Decorations] = {}

    def by_struct(self) -> list[list[Member]]:
        """The members of each struct."""
        groups: dict[Struct, list[Member]] = {}
        for member in self.members:
            groups.setdefault(member.struct, []).append(member)
        return list(groups.values())


def builtin_variable(module: Module, space: Space, builtin: str, type: Type) -> Variable:
    """The entry point's variable for a built-in. If it has none, it gets one of this type."""
    split_builtin_blocks(module)
    entry = module.entry_points[0]
    for variable in entry.interface:
        if variable.space is space and variable.decorations.builtin == builtin:
            return variable
    variable = Variable("gl_" + builtin, space, type, Decorations(0, builtin), entry.function.pos)
    module.variables.append(variable)
    entry.interface.append(variable)
    return variable


def wrap_entry_point(module: Module, report: Report, hooks: Hooks) -> Wrapped:
    """Raises if it cannot, or if anything was reported before. `bundles` must have taken patches and meshes away."""
    split_interface(module, report)
    return _Wrapper(module, report, hooks).wrap()


def split_interface(module: Module, report: Report) -> None:
    """Does both splits. Raises for a variable that no struct can carry."""
    entry = module.entry_points[0]
    for variable in entry.interface:
        if variable.pointee.locations > _MAX_LOCATIONS or variable.pointee.contents & (HAS_FOREIGN | HAS_UNSIZED):
            message = f"the type of '{variable.name}' does not fit in {_MAX_LOCATIONS:,} locations"
            report.unsupported("unsupported-type", variable.pos, message).hint("the target 'spirv' can express it")
    report.finish()
    split_builtin_blocks(module)
    split_stage_blocks(module)


def fit_members(located: list[Member], hooks: Hooks, report: Report) -> None:
    """Widen them as the target asks, and report those whose leaves do not fit."""
    for member in located:
        if member.space in hooks.widened:
            member.type = vector(member.type.scalar, 4)
        if member.decorations.location == UNSET:
            report.unsupported("unsupported-type", member.variable.pos, f"this {member.space} has no location")
        elif not is_well_formed(member):
            message = f"the variables at location {member.decorations.location} do not fit in one vector"
            report.unsupported("unsupported-type", member.variable.pos, message)


def _has_no_location(variable: Variable) -> bool:
    """Old compilers left the unused members of gl_PerVertex with neither a built-in nor a location."""
    return variable.decorations.location == UNSET and not variable.pointee.contents & HAS_STRUCT


@final
class _Within(Move):
    """The variable is now what `path` leads to from `base`."""

    def __init__(self, base: Value, path: list[Value]) -> None:
        self.base = base
        self.path = path

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        return builder.access(self.base, self.path + indices)


@final
class _Wrapper:
    def __init__(self, module: Module, report: Report, hooks: Hooks) -> None:
        self.module = module
        self.report = report
        self.hooks = hooks
        self.entry = module.entry_points[0]
        self.main = self.entry.function
        self.uses = find_uses(module, self.entry.interface)
        self.wrapped = Wrapped()
        self.prologue = Builder(Region())
        self.prologue.pos = self.main.pos
        self.members: dict[Variable, list[Member]] = {}  # those that carry each variable
        self.parameters: dict[Member, Parameter] = {}
        self.moves: dict[Variable, Move] = {}
        self.successors: dict[Variable, list[Variable]] = {}
        self.reads: dict[Inst, Variable] = {}  # loads and interpolations that need no variable
        self.values: dict[Variable, Value] = {}  # of inputs that the prologue works out
        self.result: Value | None = None  # the entry function's variable for its outputs
        self.copied: list[Variable] = []  # the outputs that the code does not write there
        self.collector: Function | None = None

    def wrap(self) -> Wrapped:
        variables = self._plan()
        self.report.finish()
        for variable in variables:
            if variable.space is Space.INPUT:
                self._take_input(variable)
        self._give_outputs([variable for variable in variables if variable.space is Space.OUTPUT])
        if self.reads:
            rewrite(self.main, {inst.op: self._read for inst in self.reads})
        self.main.body.insts[:0] = self.prologue.region.insts
        self.report.finish()
        apply_moves(self.module, self.moves, self.successors)
        self.entry.interface = [variable for variable in self.entry.interface if variable not in self.moves]
        return self.wrapped

    # The interface.

    def _plan(self) -> list[Variable]:
        """Make the structs and the parameters. Gives the variables that are not left alone."""
        variables: list[Variable] = []
        leaves: list[Leaf] = []
        builtins: list[Member] = []
        for variable in self.entry.interface:
            place = self._place(variable)
            if place is Place.ALONE:
                continue
            variables.append(variable)
            self.members[variable] = []
            if place is not Place.DROP and not variable.decorations.builtin:
                leaves.extend(self._needed_leaves(variable))
            elif place is not Place.DROP:
                members = builtin_members(variable, self.hooks.carriers(variable, self._own_type(variable)))
                self.members[variable] = members
                for member in members:
                    if place is Place.MEMBER:
                        builtins.append(member)
                    else:
                        self.parameters[member] = Parameter(member.name, member.type)
        stage = _STAGE_NAMES.get(self.entry.stage, "Compute")
        self.wrapped.input_struct = self._struct(stage + "Input", Space.INPUT, leaves, builtins)
        self.wrapped.output_struct = self._struct(stage + "Output", Space.OUTPUT, leaves, builtins)
        self._declare_parameters()
        return variables

    def _place(self, variable: Variable) -> Place:
        builtin = variable.decorations.builtin
        if not builtin:
            if not self.uses[variable] and _has_no_location(variable):
                return Place.DROP
            is_needed = self.uses[variable] or variable.space is Space.OUTPUT or self.hooks.keeps_unused_inputs
            return Place.MEMBER if is_needed else Place.DROP
        if not self.uses[variable] and builtin not in self.hooks.required:
            return Place.DROP
        place = self.hooks.place(variable)
        if self.entry.stage is Stage.GEOM and variable.space is Space.INPUT and place is not Place.DROP:
            return place if place is Place.ALONE else Place.MEMBER if self._vertices(variable) else Place.PARAMETER
        return place

    def _vertices(self, variable: Variable) -> int:
        """How many vertices it has a value for; 0 if it is not per vertex."""
        type = variable.pointee
        return type.length if isinstance(type, Array) and is_per_vertex(variable, self.entry.stage) else 0

    def _own_type(self, variable: Variable) -> Type:
        type = variable.pointee
        return type.element if isinstance(type, Array) and self._vertices(variable) else type

    def _needed_leaves(self, variable: Variable) -> list[Leaf]:
        """An element of an array of fragment outputs, such as gl_FragData, claims an attachment only if it is used."""
        leaves = leaves_of(variable, self._own_type(variable))
        is_color = self.entry.stage is Stage.FRAG and variable.space is Space.OUTPUT
        if not is_color or not isinstance(variable.pointee, Array) or variable.initializer is not None:
            return leaves
        firsts = [use.indices[0] if use.indices else None for use in self.uses[variable]]
        if not all(isinstance(index, Constant) for index in firsts):
            return leaves
        used = {index.integer for index in firsts if isinstance(index, Constant)}
        return [leaf for leaf in leaves if leaf.path[0] in used]

    def _struct(self, name: str, side: Space, leaves: list[Leaf], builtins: list[Member]) -> Struct | None:
        members = located_members([leaf for leaf in leaves if leaf.variable.space is side])
        fit_members(members, self.hooks, self.report)
        for member in members:
            for leaf in member.leaves:
                carriers = self.members[leaf.variable]
                if not carriers or carriers[-1] is not member:
                    carriers.append(member)
        members += [member for member in builtins if member.space is side]
        self.wrapped.members += members
        return struct_of(name, members)

    def _declare_parameters(self) -> None:
        struct = self.wrapped.input_struct
        if struct is not None:
            vertices = 0
            if self.entry.stage is Stage.GEOM:
                vertices = max([self._vertices(member.variable) for member in self.wrapped.members])
            self.wrapped.input = Parameter("input", array(struct, vertices) if vertices else struct)
            self.main.parameters.append(self.wrapped.input)
        for member, parameter in self.parameters.items():
            self.main.parameters.append(parameter)
            self.wrapped.parameters[parameter] = member.decorations

    def _is_local(self, variable: Variable) -> bool:
        return all(use.function is self.main for use in self.uses[variable])

    def _sole_member(self, variable: Variable) -> Member | None:
        """The member that is the variable and nothing else, if there is one."""
        members = self.members[variable]
        if len(members) == 1 and members[0].type is variable.pointee and len(members[0].leaves) <= 1:
            return members[0]
        return None

    def _leaf_at(self, variable: Variable, indices: list[Value]) -> tuple[Member, Leaf] | None:
        """What these indices lead to or into, if they are constant that far."""
        path = tuple([index.integer if isinstance(index, Constant) else -1 for index in indices])
        for member in self.members[variable]:
            for leaf in member.leaves:
                if leaf.variable is variable and path[: len(leaf.path)] == leaf.path:
                    return member, leaf
        return None

    def _rehouse(self, variable: Variable, is_local: bool) -> Value:
        """Make an ordinary variable of it."""
        flags = variable.decorations.flags & (RELAXED | PRECISE)
        home: Value
        if is_local:
            home = local = self.prologue.var(variable.pointee, variable.name)
            local.flags = flags
            if variable.initializer is not None:
                self.prologue.store(local, variable.initializer)
            elif variable.space is Space.OUTPUT and self.hooks.clears_outputs:
                self.prologue.store(local, zero(variable.pointee))
        else:
            home = private = Variable(variable.name, Space.PRIVATE, variable.pointee, Decorations(flags), variable.pos)
            private.initializer = variable.initializer
            self.successors[variable] = [private]
        self.moves[variable] = _Within(home, [])
        return home

    def _remove(self, variable: Variable) -> None:
        """It has no uses left."""
        self.moves[variable] = _Within(variable, [])

    # Inputs.

    def _take_input(self, variable: Variable) -> None:
        uses = self.uses[variable]
        loads = [use for use in uses if use.inst.op not in _INTERPOLATIONS]
        for use in uses:
            if use.inst.op in _INTERPOLATIONS:
                self.reads[use.inst] = variable
                if use.function is not self.main:
                    self._refuse_interpolation(use.inst)
        if not all(self._needs_no_variable(variable, use) for use in loads):
            value = self._input_value(self.prologue, variable)
            self.prologue.store(self._rehouse(variable, self._is_local(variable)), value)
            return
        self._remove(variable)
        for use in loads:
            self.reads[use.inst] = variable
        if loads and (variable.decorations.builtin or self._sole_member(variable) is None):
            start = len(self.prologue.region.insts)
            value = self._input_value(self.prologue, variable)
            if all(inst.op is ops.EXTRACT for inst in self.prologue.region.insts[start:]):
                del self.prologue.region.insts[start:]  # It reads better where it is used.
            elif isinstance(value, Inst):
                value.name = variable.name.removeprefix("gl_")
                self.values[variable] = value

    def _needs_no_variable(self, variable: Variable, use: Use) -> bool:
        return use.function is self.main and use.inst.op is ops.LOAD and can_choose(variable.pointee, use.indices)

    def _input_value(self, builder: Builder, variable: Variable) -> Value:
        source = self.wrapped.input
        if not self.members[variable]:
            return zero(variable.pointee)
        if source is None or not self._vertices(variable):
            return self._from_members(builder, variable, source)
        indices = range(self._vertices(variable))
        if self.entry.stage is Stage.FRAG:
            parts = [self._from_members(builder, variable, source, index) for index in indices]
        else:
            vertices = [builder.extract(source, index) for index in indices]
            parts = [self._from_members(builder, variable, vertex) for vertex in vertices]
        return builder.emit(ops.CONSTRUCT, variable.pointee, parts)

    def _from_members(self, builder: Builder, variable: Variable, source: Value | None, vertex: int = UNSET) -> Value:
        """`vertex` chooses one of the values of a fragment shader's input that is not interpolated."""
        members = self.members[variable]
        if variable.pointee.is_scalar_or_vector and not variable.decorations.builtin:
            leaf = next(leaf for leaf in members[0].leaves if leaf.variable is variable)
            return read_leaf(builder, leaf, self._member_value(builder, members[0], source))
        values = [self._member_value(builder, member, source) for member in members]
        if vertex != UNSET:
            values = [self.hooks.at_vertex(builder, value, vertex) for value in values]
        if variable.decorations.builtin:
            return self.hooks.arriving(builder, variable, regroup(builder, values, [self._own_type(variable)])[0])
        leaves = {
            leaf.path: read_leaf(builder, leaf, value)
            for member, value in zip(members, values, strict=True)
            for leaf in member.leaves
            if leaf.variable is variable
        }
        return assemble(builder, self._own_type(variable), leaves)

    def _member_value(self, builder: Builder, member: Member, source: Value | None) -> Value:
        if member in self.parameters:
            return self.parameters[member]
        assert source is not None
        return builder.extract(source, member.index)

    def _read(self, builder: Builder, inst: Inst) -> Value | None:
        if inst not in self.reads:
            return None
        variable = self.reads[inst]
        indices = chain_of(inst.args[0])[1]  # Not those of the use: an index can be an input that was replaced too.
        if inst.op is ops.LOAD:
            return choose(builder, self.values.get(variable) or self._input_value(builder, variable), indices)
        found = self._leaf_at(variable, indices)
        if found is not None:
            member, leaf = found
            value = self.hooks.interpolate(builder, inst, self._member_value(builder, member, self.wrapped.input))
            if value is not None:
                return choose(builder, read_leaf(builder, leaf, value), indices[len(leaf.path) :])
        self._refuse_interpolation(inst)
        return None

    def _refuse_interpolation(self, inst: Inst) -> None:
        message = "this target cannot interpolate this input again here"
        self.report.unsupported("unsupported-op", inst.pos, message).hint("the targets 'vkglsl' and 'spirv' can")

    # Outputs.

    def _give_outputs(self, variables: list[Variable]) -> None:
        struct = self.wrapped.output_struct
        direct = {variable for variable in variables if self._is_direct(variable)}
        self.copied = [variable for variable in variables if self.members[variable] and variable not in direct]
        needs_function = self.entry.stage is Stage.GEOM or (len(self.copied) > 0 and self._count_exits() > 1)
        if struct is not None and not needs_function:
            self.result = self._new_result(self.prologue, struct)
        for variable in variables:
            if self.result is not None and variable in direct:
                self.moves[variable] = _Within(self.result, [int_constant(self.members[variable][0].index)])
            elif self.members[variable] or self.uses[variable]:
                self._rehouse(variable, self._is_local(variable) and not needs_function)
            else:
                self._remove(variable)
        if struct is not None:
            self.collector = self._collector(struct, variables) if needs_function else None
            self._leave(struct)

    def _count_exits(self) -> int:
        return len(find_ops_in(self.main.body, _RETURNS)) + (not self.main.body.is_ended)

    def _is_direct(self, variable: Variable) -> bool:
        """Whether the code can write it in the result. A built-in can if the target takes it just as it is."""
        if self._sole_member(variable) is None or not self._is_local(variable) or variable.initializer is not None:
            return False
        if not variable.decorations.builtin:
            return True
        trial = Builder(Region())
        value = trial.load(variable)
        return self.hooks.leaving(trial, variable, value) is value

    def _new_result(self, builder: Builder, struct: Struct) -> Value:
        result = builder.var(struct, "output")
        if self.hooks.clears_outputs:
            builder.store(result, zero(struct))
        return result

    def _collector(self, struct: Struct, variables: list[Variable]) -> Function:
        """A function that gives the outputs, for code that hands them over in several places."""
        function = Function("collect_outputs", struct, [], self.main.pos)
        builder = Builder(function.body)
        builder.pos = self.main.pos
        result = self._new_result(builder, struct)
        self._copy_out(builder, variables, result)
        builder.add(ops.RETURN, VOID, [builder.load(result)])
        self.module.functions.append(function)
        return function

    def _copy_out(self, builder: Builder, variables: list[Variable], result: Value) -> None:
        for member in {member: None for variable in variables for member in self.members[variable]}:
            if member.leaves:
                addresses = [
                    builder.access(leaf.variable, [int_constant(i) for i in leaf.path]) for leaf in member.leaves
                ]
                value = join_leaves(builder, member, [builder.load(address) for address in addresses])
                builder.store(builder.member(result, member.index), value)
            elif member.part == 0:
                carriers = self.members[member.variable]
                whole = self.hooks.leaving(builder, member.variable, builder.load(member.variable))
                values = regroup(builder, [whole], [carrier.type for carrier in carriers])
                for carrier, value in zip(carriers, values, strict=True):
                    builder.store(builder.member(result, carrier.index), value)

    def _leave(self, struct: Struct) -> None:
        if self.entry.stage is Stage.GEOM:
            for function in self.module.functions:
                rewrite(function, {ops.EMIT_VERTEX: self._emit})
            return
        body = self.main.body
        builder = Builder(body)
        builder.pos = body.insts.pop().pos if body.insts and body.insts[-1].op is ops.RETURN else self.main.pos
        self.main.type = struct
        if holds_op(body, _RETURNS):
            rewrite(self.main, {ops.RETURN: self._return})
        if not body.is_ended:
            builder.add(ops.RETURN, VOID, [self._outputs(builder)])

    def _emit(self, builder: Builder, inst: Inst) -> Value:
        self.hooks.emit(builder, inst, self._outputs(builder))
        return inst

    def _return(self, builder: Builder, inst: Inst) -> Value:
        return builder.add(ops.RETURN, VOID, [self._outputs(builder)])

    def _outputs(self, builder: Builder) -> Value:
        if self.collector is not None:
            return builder.add(ops.CALL, self.collector.type, [self.collector])
        assert self.result is not None
        self._copy_out(builder, self.copied, self.result)
        return builder.load(self.result)
