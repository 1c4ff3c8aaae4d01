"""Hull and domain shaders.

A control shader's invocations write both their own control points and what the patch shares. HLSL wants a function for
each, so both run the source's code, on ordinary variables, and each returns its own part:

    HullOutput main(patch, id)                the one invocation; or the whole patch, if there is a barrier
    PatchConstants patch_constants(patch)     the whole patch, an invocation at a time

HLSL also states in each stage what GLSL leaves to the other or to the pipeline. Linking gives both stages all modes.
What is still unknown is assumed with a warning, and where it can be, is a macro that the host may define.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.extended.flow import builder_for, counting, enclose_entry
from shadeloom.hlsl.extended.turns import cut_at_barriers, run_in_turn
from shadeloom.hlsl.heads import Heads
from shadeloom.hlsl.interface import StageHooks
from shadeloom.hlsl.models import Model
from shadeloom.hlsl.semantics import DOMAINS, MOST_CONTROL_POINTS, SYSTEM_VALUES, domain_of
from shadeloom.ir import features, ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import EntryPoint, Function, Inst, Module, Region, SpecConstant, Stage, Variable
from shadeloom.ir.pointers import is_storage_pointer, root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.raw_buffers import ATOMIC_OPS
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.passes.stage_io import Place, Wrapped, builtin_variable, split_interface, wrap_entry_point
from shadeloom.passes.stage_io.bundles import Bundle, rehouse
from shadeloom.passes.stage_io.uses import Use, find_uses
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import (
    F32,
    I32,
    U32,
    VOID,
    Array,
    Space,
    Struct,
    Type,
    Value,
    array,
    pointer,
    vector,
    without_arrays,
)
from shadeloom.types.decorations import PATCH, READONLY, UNSET

_LEVELS: Final = {"TessLevelOuter": array(F32, 4), "TessLevelInner": array(F32, 2)}
_PARTITIONINGS: Final = {
    "SpacingEqual": "integer",
    "SpacingFractionalEven": "fractional_even",
    "SpacingFractionalOdd": "fractional_odd",
}
# The first that applies. Vulkan's domain has its origin where Direct3D's has, so the windings agree.
_TOPOLOGIES: Final = {
    "PointMode": "point",
    "Isolines": "line",
    "VertexOrderCw": "triangle_cw",
    "VertexOrderCcw": "triangle_ccw",
}
_VOTES: Final = (ops.VOTE_ANY, ops.VOTE_ALL, ops.VOTE_EQUAL)
_LINK_HINT: Final = "link the two tessellation stages, which tell each other"


def refuse_unrepeatable(module: Module, model: Model) -> None:
    """A control shader's code runs more than once and in one thread. Finds what could tell."""
    code = [inst for function in module.functions for inst in instructions(function.body)]
    reads_writable = any(_reads_writable(inst) for inst in code)
    for inst in code:
        source = inst.args[0] if inst.op is ops.LOAD else None
        is_lane_input = isinstance(source, Variable) and source.decorations.builtin.startswith("Subgroup")
        if is_lane_input or inst.op.feature == features.SUBGROUPS or inst.op in _VOTES:
            model.refuse("unsupported-op", inst.pos, "subgroups in a hull shader")
        elif inst.op in ATOMIC_OPS:
            model.refuse("unsupported-op", inst.pos, "an atomic in a hull shader, whose code runs more than once")
        elif reads_writable and _writes_resource(inst):
            feature = "a hull shader, whose code runs more than once, that both writes and reads writable resources"
            model.refuse("unsupported-op", inst.pos, feature)


def _writes_resource(inst: Inst) -> bool:
    return inst.op is ops.IMAGE_STORE or (
        inst.op in (ops.STORE, ops.STORE_SWIZZLE) and is_storage_pointer(inst.args[0])
    )


def _reads_writable(inst: Inst) -> bool:
    if inst.op is not ops.LOAD or not is_storage_pointer(inst.args[0]):
        return inst.op is ops.IMAGE_LOAD
    buffer = root_of(inst.args[0])
    if not isinstance(buffer, Variable):
        return True
    return not buffer.decorations.flags & READONLY and not all(flags & READONLY for flags in _member_flags(buffer))


def _member_flags(buffer: Variable) -> list[int]:
    block = without_arrays(buffer.pointee)
    return [field.decorations.flags for field in block.fields] if isinstance(block, Struct) else [0]


def wrap_tessellation(module: Module, model: Model, heads: Heads) -> Wrapped:
    split_interface(module, model.report)
    stage = _Tessellation(module, model, heads)
    return stage.wrap_hull() if module.entry_points[0].stage is Stage.TESC else stage.wrap_domain()


@final
class _Tessellation:
    def __init__(self, module: Module, model: Model, heads: Heads) -> None:
        self.module = module
        self.model = model
        self.heads = heads
        self.entry = entry = module.entry_points[0]
        is_hull = entry.stage is Stage.TESC
        self.output_count = entry.modes.get("OutputVertices", (0,))[0]
        if is_hull and not 0 < self.output_count <= MOST_CONTROL_POINTS:
            feature = f"a hull shader that does not state from 1 to {MOST_CONTROL_POINTS} control points"
            model.refuse("unsupported-size", entry.function.pos, feature)
        if not is_hull and not domain_of(entry):
            model.refuse("unsupported-op", entry.function.pos, "a domain shader that does not state its domain")
        model.report.finish()

        builtin_variable(module, Space.INPUT, "Position", array(vector(F32, 4), MOST_CONTROL_POINTS))
        if is_hull:
            builtin_variable(module, Space.OUTPUT, "Position", array(vector(F32, 4), self.output_count))
        for name, type in _LEVELS.items():
            builtin_variable(module, Space.OUTPUT if is_hull else Space.INPUT, name, type).decorations.flags |= PATCH
        self.uses = find_uses(module, entry.interface)
        self.hooks = StageHooks(module, model)
        self.points_in = [each for each in entry.interface if each.space is Space.INPUT and self._is_per_point(each)]
        self.input_count = self._input_count()

    def _is_per_point(self, variable: Variable) -> bool:
        return isinstance(variable.pointee, Array) and is_per_vertex(variable, self.entry.stage)

    def _bundle(self, name: str, variables: list[Variable], is_arrayed: bool) -> Bundle:
        return Bundle(name, variables, is_arrayed, self.module, self.hooks, self.model.report)

    def _patch_variables(self) -> list[Variable]:
        return [variable for variable in self.entry.interface if variable.decorations.flags & PATCH]

    # What the source does not say.

    def _input_count(self) -> Value:
        is_hull = self.entry.stage is Stage.TESC
        if not is_hull and self.output_count:
            return int_constant(self.output_count)
        likely = self.output_count if is_hull else DOMAINS[domain_of(self.entry)].edges
        reach = _reach([use for variable in self.points_in for use in self.uses[variable]])
        count = min(max(likely, reach), MOST_CONTROL_POINTS)
        message = f"HLSL must state how many control points a patch arrives with, and {count} is assumed"
        warning = self.model.report.warning("patch-size", self.entry.function.pos, message)
        warning.hint("define the macro PATCH_VERTICES for another number" + ("" if is_hull else f", or {_LINK_HINT}"))
        macro = SpecConstant("PATCH_VERTICES", UNSET, int_constant(count))
        self.heads.macros[macro.name] = str(count)
        self.heads.names[macro] = macro.name
        return macro

    def _settle_tessellator(self) -> None:
        """The hull shader's attributes. Without a domain, the levels that it writes suggest one."""
        modes, assumed = self.entry.modes, []
        if not domain_of(self.entry):
            modes[_likely_domain(*[self._levels_written(name) for name in _LEVELS])] = ()
            assumed.append(DOMAINS[domain_of(self.entry)].name)
        self._state_domain()
        for attribute, macro, words, default in (
            ("partitioning", "PATCH_PARTITIONING", _PARTITIONINGS, "integer"),
            ("outputtopology", "PATCH_TOPOLOGY", _TOPOLOGIES, "triangle_ccw"),
        ):
            stated = [word for mode, word in words.items() if mode in modes]
            is_known = bool(stated) and not (assumed and attribute == "outputtopology")
            value = f'"{stated[0] if stated else default}"'
            if not is_known:
                self.heads.macros[macro] = value
                assumed.append(value.strip('"'))
            self.heads.attributes.append(f"[{attribute}({value if is_known else macro})]")
        if assumed:
            message = f"a hull shader sets up the tessellator, and this is assumed: {', '.join(assumed)}"
            self.model.report.warning("tessellator", self.entry.function.pos, message).hint(_LINK_HINT)

    def _state_domain(self) -> None:
        self.heads.attributes.append(f'[domain("{DOMAINS[domain_of(self.entry)].name}")]')

    def _levels_written(self, name: str) -> int:
        variable = builtin_variable(self.module, Space.OUTPUT, name, _LEVELS[name])
        uses = self.uses[variable]
        is_exact = all(use.indices and isinstance(use.indices[0], Constant) for use in uses)
        return _reach(uses) if is_exact else _LEVELS[name].length

    # Inputs.

    def _read_points(self, builder: Builder, function: Function, points: Bundle, form: str) -> None:
        assert points.struct is not None
        patch = self.heads.add(function, "patch", pointer(Space.INPUT, self._for_each_point(points.struct)), form)
        if any(self.uses[variable] for variable in self.points_in):
            with counting(builder, self.input_count) as index:
                points.unpack(builder, builder.access(patch, [index]), [index])
        for variable in self.entry.interface:
            if variable.decorations.builtin == "PatchVertices":
                builder.store(variable, builder.convert(self.input_count, variable.pointee))

    def _for_each_point(self, element: Type) -> Array:
        count = self.input_count
        if isinstance(count, SpecConstant):
            return array(element, count.default.integer, 0, count)
        return array(element, self.output_count)

    def _make_private(self, variables: list[Variable]) -> None:
        """An input shrinks from GLSL's 32 vertices to the patch's, unless the code takes it whole or reads further."""
        types = {variable: variable.pointee for variable in variables}
        for variable in self.points_in:
            declared, uses = variable.pointee, self.uses[variable]
            assert isinstance(declared, Array)
            fitted = self._for_each_point(declared.element)
            if all(use.indices for use in uses) and _reach(uses) <= fitted.length:
                types[variable] = fitted
        rehouse(self.module, types, Space.PRIVATE)

    # The two stages.

    def wrap_domain(self) -> Wrapped:
        main = self.entry.function
        self._state_domain()
        shared = self._patch_variables()
        constants = self._bundle("PatchConstants", shared, False)
        points = self._bundle("DomainInput", self.points_in, True)
        assert constants.struct is not None
        prologue = Builder(Region())
        prologue.pos = main.pos
        source = self.heads.add(main, "constants", pointer(Space.INPUT, constants.struct), "{type} {name}")
        constants.unpack(prologue, source, [])
        self._read_points(prologue, main, points, "const OutputPatch<{type}, {length}> {name}")
        main.body.insts[:0] = prologue.region.insts
        counts = [variable for variable in self.entry.interface if variable.decorations.builtin == "PatchVertices"]
        self._make_private(shared + self.points_in + counts)
        wrapped = wrap_entry_point(self.module, self.model.report, self.hooks)
        wrapped.members[:0] = points.members + constants.members
        return wrapped

    def wrap_hull(self) -> Wrapped:
        self._settle_tessellator()
        invocation = builtin_variable(self.module, Space.INPUT, "InvocationId", I32)
        points_out = [each for each in self.entry.interface if each.space is Space.OUTPUT and self._is_per_point(each)]
        inputs = self._bundle("HullInput", self.points_in, True)
        outputs = self._bundle("HullOutput", points_out, True)
        constants = self._bundle("PatchConstants", self._patch_variables(), False)
        system_values = self._system_values()
        for_point, for_patch = self._runners(invocation)
        main = self.entry.function
        patch_function = Function("patch_constants", VOID, [], main.pos)

        for function, run, bundle in ((main, for_point, outputs), (patch_function, for_patch, constants)):
            builder = builder_for(function)
            self._read_points(builder, function, inputs, "InputPatch<{type}, {length}> {name}")
            for variable in system_values:
                semantic = SYSTEM_VALUES[variable.decorations.builtin].semantic
                self._read_system_value(builder, function, variable, semantic)
            own: list[Value] = []
            if function is main:
                own.append(self._read_system_value(builder, main, invocation, "SV_OutputControlPointID"))
            builder.add(ops.CALL, VOID, [run])
            result = bundle.pack(builder, own)
            builder.add(ops.RETURN, VOID, [result])
            function.type = result.type

        self.module.functions.append(patch_function)
        self.module.entry_points.append(EntryPoint(patch_function.name, Stage.TESC, patch_function))
        self.heads.names[patch_function] = patch_function.name
        self.heads.attributes.append(f"[outputcontrolpoints({self.output_count})]")
        self.heads.attributes.append(f'[patchconstantfunc("{patch_function.name}")]')
        shared = [variable for variable in self.module.variables if variable.space is Space.WORKGROUP]
        self._make_private(self.entry.interface + shared)
        wrapped = Wrapped()
        wrapped.members = inputs.members + outputs.members + constants.members
        return wrapped

    def _system_values(self) -> list[Variable]:
        """The inputs that both functions of a hull shader take as parameters."""
        return [
            variable
            for variable, uses in self.uses.items()
            if uses and variable.space is Space.INPUT and variable not in self.points_in
            if variable.decorations.builtin not in ("InvocationId", "PatchVertices")
            if self.hooks.place(variable) is not Place.DROP
        ]

    def _read_system_value(self, builder: Builder, function: Function, variable: Variable, semantic: str) -> Value:
        parameter = self.heads.add(function, variable.decorations.builtin, U32, "{type} {name} : " + semantic)
        builder.store(variable, builder.convert(parameter, pointee_of(variable)))
        return parameter

    def _runners(self, invocation: Variable) -> tuple[Function, Function]:
        """The function to call for one control point, and that for the whole patch."""
        phases = cut_at_barriers(self.module, self.entry.function, self.model)
        code = enclose_entry(self.module)
        has_barriers = len(phases) > 1
        if not has_barriers:
            phases[0].insts = [Inst(ops.CALL, VOID, [code], (), code.pos)]
        whole = run_in_turn(self.module, phases, invocation, self.output_count, self.model)
        if has_barriers:
            self.module.functions.remove(code)
        return whole if has_barriers else code, whole


def _likely_domain(outer: int, inner: int) -> str:
    """From how many of each kind of level are written."""
    if outer > 3 or inner > 1:
        return "Quads"
    return "Isolines" if 0 < outer < 3 and not inner else "Triangles"


def _reach(uses: list[Use]) -> int:
    """How long an array must be for the constant indices of these uses."""
    firsts = [use.indices[0] for use in uses if use.indices]
    return max([index.integer + 1 for index in firsts if isinstance(index, Constant)], default=0)
