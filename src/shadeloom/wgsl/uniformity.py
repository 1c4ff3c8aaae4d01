"""Makes WGSL see that every invocation of a workgroup reaches each barrier.

Other languages take the programmer's word for that. WGSL demands a proof, and its analysis gives up on whatever comes
from a private variable, shared memory or a writable buffer. This pass repeats the analysis with three answers:

    UNIFORM     WGSL knows that the value is the same throughout the workgroup.
    HIDDEN      It is the same, but WGSL cannot tell: all read one place, or a private variable that all set alike.
    VARYING     It depends on the invocation.

A HIDDEN condition that decides whether a barrier is reached is passed through shared memory, since what
`workgroupUniformLoad` gives is UNIFORM. A VARYING one is refused: to pick one invocation's would change the program.

Before:
    %more = lt %i, (load @count)
    while %more
After:
    %more = lt %i, (load @count)
    atomicStore(&@agreed, uint(%more))
    while bool(workgroupUniformLoad(&@agreed))

Run this after the entry point is wrapped, with built-ins as parameters, and while barriers are `control_barrier`s.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region, Variable
from shadeloom.ir.op import CONVERGENT, ENDS_REGION, READS, WRITES
from shadeloom.ir.pointers import is_local_pointer, root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.text.intrinsics import intrinsic
from shadeloom.text.survey import READ_ONLY_SPACES
from shadeloom.types.core import U32, VOID, Pointer, Space, Value
from shadeloom.types.decorations import Decorations
from shadeloom.wgsl import atomics

UNIFORM: Final = 0
HIDDEN: Final = 1
VARYING: Final = 2

_UNIFORM_BUILTINS: Final = ("WorkgroupId", "NumWorkgroups", "SubgroupSize", "NumSubgroups")
_UNIFORM_LOAD: Final = intrinsic("workgroupUniformLoad(&{0})", READS | WRITES | CONVERGENT)


def make_barriers_uniform(
    module: Module, report: Report, builtins: dict[Parameter, Decorations], read_only: set[Variable]
) -> None:
    """`builtins` describes the entry function's parameters. `read_only` has the buffers that are declared `read`."""
    if not any(inst.op is ops.CONTROL_BARRIER for each in module.functions for inst in instructions(each.body)):
        return
    graph = _Graph(module, read_only)
    main = module.entry_points[0].function
    for parameter in main.parameters:
        if parameter not in builtins or builtins[parameter].builtin not in _UNIFORM_BUILTINS:
            graph.node_of(parameter).floor = VARYING
    branches = graph.branches_before_barriers()
    graph.solve()
    hidden = {branch for branch, condition in branches.items() if condition.level == HIDDEN}
    for branch, condition in branches.items():
        if condition.level == VARYING:
            message = "WGSL allows no barrier under a condition that may differ within the workgroup, as this one may"
            error = report.unsupported("webgpu-lacks-nonuniform-barrier", branch.pos, message)
            error.hint("let every invocation reach the barrier, or use the target 'spirv'")
    if hidden:
        _broadcast_conditions(module, hidden)


def _broadcast_conditions(module: Module, branches: set[Inst]) -> None:
    agreed = Variable("agreed", Space.WORKGROUP, atomics.ATOMIC_U32, Decorations())
    module.variables.append(agreed)

    def broadcast(builder: Builder, inst: Inst) -> Value | None:
        if inst in branches:
            condition = inst.args[0]
            builder.add(atomics.STORE, VOID, [agreed, builder.convert(condition, U32)])
            inst.args[0] = builder.convert(builder.add(_UNIFORM_LOAD, U32, [agreed]), condition.type)
        return None

    rule: Rule = broadcast
    for function in module.functions:
        rewrite(function, dict.fromkeys([ops.IF, ops.SWITCH, ops.WHILE], rule))


@final
class _Node:
    """A value, or a point in the flow of control. It is no more uniform than its `floor` and what it depends on.

    `own` leaves out what comes in through the parameters of the node's function. That much is what a call adds to its
    own arguments, so that one caller's varying argument does not spoil the result for the next caller.
    """

    def __init__(self, floor: int = UNIFORM) -> None:
        self.floor = floor
        self.own = UNIFORM
        self.level = UNIFORM
        self.dependents: list[_Node] = []  # in the same function
        self.callees: list[_Node] = []  # parameters and entries that it feeds
        self.callers: list[_Node] = []  # calls of the function whose outcome it is
        self.globals: list[_Node] = []  # private variables that it is stored in
        self.earlier: list[_Node] = []  # of a point: those from which control comes
        self.branch: Inst | None = None  # of a point: the branch that leads here


@final
class _State:
    """A point in a function, and what each local variable and pointer parameter holds there.

    `locals` has only those that were set since `outer`, the state before the construct that the point is in.
    """

    def __init__(self, point: _Node, locals: dict[Value, _Node], outer: _State | None) -> None:
        self.point = point
        self.locals = locals
        self.outer = outer

    def find(self, variable: Value) -> _Node | None:
        state: _State | None = self
        while state is not None and variable not in state.locals:
            state = state.outer
        return None if state is None else state.locals[variable]

    def held(self, variable: Value) -> _Node:
        node = self.find(variable)
        assert node is not None
        return node

    def since(self, outer: _State) -> _State:
        """The same, for a construct further out."""
        locals: dict[Value, _Node] = {}
        state: _State | None = self
        while state is not None and state is not outer:
            locals = state.locals | locals
            state = state.outer
        return _State(self.point, locals, outer)


@final
class _Graph:
    def __init__(self, module: Module, read_only: set[Variable]) -> None:
        self._read_only = read_only
        self._all: list[_Node] = []
        self._nodes: dict[Value, _Node] = {}  # for a function its outcome, and for a pointer its indices
        self._entries = {function: self._new([]) for function in module.functions}
        self._barriers: list[_Node] = []
        self._breaks: dict[Inst, list[_State]] = {}
        self._continues: dict[Inst, list[_State]] = {}
        self._open: list[Inst] = []  # the constructs around the instruction at hand
        self._before: dict[Inst, _State] = {}  # the state before each of those
        self._escaped: set[Inst] = set()  # those that something leaves for a place beyond their end
        for function in module.functions:
            self._function = function
            state = _State(self._entries[function], {each: self.node_of(each) for each in function.parameters}, None)
            self._note_return(self._walk(function.body, state), [])

    def branches_before_barriers(self) -> dict[Inst, _Node]:
        """The branches that decide whether a barrier is reached, with their conditions. They now count as UNIFORM."""
        found: dict[Inst, _Node] = {}
        seen = set(self._barriers)
        pending = list(dict.fromkeys(self._barriers))
        while pending:
            point = pending.pop()
            if point.branch is not None:
                condition = found[point.branch] = self.node_of(point.branch.args[0])
                condition.dependents.remove(point)
            for earlier in point.earlier:
                if earlier not in seen:
                    seen.add(earlier)
                    pending.append(earlier)
        return found

    def solve(self) -> None:
        pending = [(node, node.floor, node.floor) for node in self._all if node.floor]
        while pending:
            node, own, level = pending.pop()
            if own > node.own or level > node.level:
                node.own, node.level = max(own, node.own), max(level, node.level)
                pending.extend([(each, node.own, node.level) for each in node.dependents])
                pending.extend([(each, UNIFORM, node.level) for each in node.callees])
                pending.extend([(each, node.own, node.own) for each in node.callers])
                pending.extend([(each, node.level, node.level) for each in node.globals])

    def node_of(self, value: Value) -> _Node:
        if value not in self._nodes:
            self._nodes[value] = self._new([])
        return self._nodes[value]

    def _new(self, inputs: list[_Node], floor: int = UNIFORM) -> _Node:
        node = _Node(floor)
        self._all.append(node)
        for each in inputs:
            each.dependents.append(node)
        return node

    def _point(self, earlier: list[_Node]) -> _Node:
        point = self._new(earlier)
        point.earlier = earlier
        return point

    def _branched(self, state: _State, branch: Inst) -> _State:
        point = self._point([state.point])
        point.branch = branch
        self.node_of(branch.args[0]).dependents.append(point)
        return _State(point, dict(state.locals), state.outer)

    def _joined(self, states: list[_State]) -> _State | None:
        if len(states) < 2:
            return states[0] if states else None
        arrived: dict[Value, list[_Node]] = {}
        for state in states:
            for variable, node in state.locals.items():
                arrived.setdefault(variable, []).append(node)
        outer = states[0].outer
        locals: dict[Value, _Node] = {}
        for variable, nodes in arrived.items():
            earlier = outer.find(variable) if outer is not None and len(nodes) < len(states) else None
            held = list(dict.fromkeys(nodes if earlier is None else [*nodes, earlier]))
            locals[variable] = held[0] if len(held) == 1 else self._new(held)
        return _State(self._point([state.point for state in states]), locals, outer)

    # Control flow. A state of None means that nothing gets there.

    def _walk(self, region: Region, state: _State | None) -> _State | None:
        for inst in region.insts:
            if state is None:
                break
            if inst.regions:
                state = self._construct(inst, state)
            elif inst.op.effects & ENDS_REGION:
                state = self._leave(inst, state)
            else:
                self._step(inst, state)
        return state

    def _construct(self, inst: Inst, before: _State) -> _State | None:
        """Invocations meet again after a construct, unless some of them can leave it for somewhere else."""
        self._before[inst] = before
        state = _State(before.point, {}, before)
        self._open.append(inst)
        ends = self._breaks[inst] = []
        if inst.op is ops.LOOP:
            self._loop(inst, state)
        elif inst.op is ops.BLOCK:
            ends += _reached([self._walk(inst.regions[0], state)])
        elif inst.op is ops.IF:
            ends += _reached([self._walk(region, self._branched(state, inst)) for region in inst.regions])
        else:
            self._switch(inst, state)
        self._open.pop()
        after = self._joined(self._breaks.pop(inst))
        if after is None:
            return None
        before.locals.update(after.locals)
        if inst in self._escaped:
            before.point = after.point
        return before

    def _switch(self, inst: Inst, state: _State) -> None:
        fallen: _State | None = None
        for region in inst.regions:
            fallen = self._walk(region, self._joined(_reached([self._branched(state, inst), fallen])))
        skipped = None if any(region.is_default for region in inst.regions) else self._branched(state, inst)
        self._breaks[inst] += _reached([fallen, skipped])

    def _loop(self, inst: Inst, state: _State) -> None:
        head = self._point([state.point])
        starts = {variable: state.find(variable) for variable in _written_in(inst)}
        held = {variable: self._new([node]) for variable, node in starts.items() if node is not None}
        test, body, continuing = inst.regions
        self._continues[inst] = []
        end = self._walk(body, self._walk(test, _State(head, dict(held), state.outer)))
        end = self._walk(continuing, self._joined(_reached([end]) + self._continues.pop(inst)))
        if end is not None:
            head.earlier.append(end.point)
            end.point.dependents.append(head)
            for variable, node in held.items():
                end.locals[variable].dependents.append(node)

    def _leave(self, inst: Inst, state: _State) -> _State | None:
        if inst.op is ops.YIELD:
            self._new([state.point, self.node_of(inst.args[0])]).dependents.append(self.node_of(self._open[-1]))
            return state
        if inst.op is ops.WHILE:
            self._breaks[self._open[-1]].append(self._branched(state, inst))
            return self._branched(state, inst)
        for construct in reversed(self._open):
            if construct is inst.target:
                break
            self._escaped.add(construct)
        if inst.target is None:
            self._note_return(state, inst.args)
        else:
            exits = self._breaks if inst.op is ops.BREAK else self._continues
            exits[inst.target].append(state.since(self._before[inst.target]))
        return None

    def _note_return(self, state: _State | None, results: list[Value]) -> None:
        if state is not None:
            pointers = [each for each in self._function.parameters if is_local_pointer(each)]
            inputs = [state.point, *map(self.node_of, results), *[state.held(each) for each in pointers]]
            self._new(inputs).dependents.append(self.node_of(self._function))

    # Data.

    def _step(self, inst: Inst, state: _State) -> None:
        op = inst.op
        if op is ops.VAR:
            state.locals[inst] = state.point
        elif op is ops.CONTROL_BARRIER:
            self._barriers.append(state.point)
        elif op is ops.STORE or op is ops.STORE_SWIZZLE:
            stored = self._new([state.point, *map(self.node_of, inst.args)])
            self._store(inst.args[0], stored, state, is_whole=op is ops.STORE)
        elif op is ops.CALL:
            self._call(inst, state)
        elif op is ops.LOAD:
            self._nodes[inst] = self._new([state.point, self._loaded(inst.args[0], state)])
        else:
            floor = VARYING if op.effects & (WRITES | CONVERGENT) else HIDDEN if op.effects & READS else UNIFORM
            self._nodes[inst] = self._new([state.point, *map(self.node_of, inst.args)], floor)

    def _loaded(self, address: Value, state: _State) -> _Node:
        root = root_of(address)
        if is_local_pointer(root):
            return self._new([self.node_of(address), state.held(root)])
        assert isinstance(root.type, Pointer)
        is_fixed = root.type.space in READ_ONLY_SPACES or root in self._read_only
        return self._new([self.node_of(address)], UNIFORM if is_fixed else HIDDEN)

    def _store(self, address: Value, stored: _Node, state: _State, *, is_whole: bool) -> None:
        root = root_of(address)
        if is_local_pointer(root):
            state.locals[root] = stored if is_whole and root is address else self._new([stored, state.held(root)])
        elif isinstance(root, Variable) and root.space is Space.PRIVATE:
            stored.globals.append(self.node_of(root))

    def _call(self, inst: Inst, state: _State) -> None:
        """The result, and whatever is passed by pointer, is taken to depend on every argument."""
        function, *args = inst.args
        assert isinstance(function, Function)
        passed = [self._loaded(arg, state) if isinstance(arg.type, Pointer) else self.node_of(arg) for arg in args]
        for node, parameter in zip(passed, function.parameters, strict=True):
            node.callees.append(self.node_of(parameter))
        state.point.callees.append(self._entries[function])
        self._entries[function].earlier.append(state.point)
        outcome = self._nodes[inst] = self._new([state.point, *passed])
        self.node_of(function).callers.append(outcome)
        for arg in args:
            if isinstance(arg.type, Pointer):
                self._store(arg, outcome, state, is_whole=False)


def _written_in(loop: Inst) -> list[Value]:
    """The local variables that it may change."""
    code = [inst for region in loop.regions for inst in instructions(region)]
    writers = [inst for inst in code if inst.op is not ops.LOAD and inst.op is not ops.ACCESS]
    return [root_of(arg) for inst in writers for arg in inst.args if is_local_pointer(arg)]


def _reached(states: list[_State | None]) -> list[_State]:
    return [state for state in states if state is not None]
