"""Takes the sampler out of each combined texture, for targets that bind the two apart.

The variable or parameter keeps its name and becomes the texture. Its sampler follows it, named `<name>_sampler`, in
the same arrays, and with the same set and binding: a target that has one series of bindings must renumber it.
The texture's `sampler_slot` is its `slot`.
Multisampled and buffer textures cannot be filtered, and get none. Structs must hold no textures any more.

Afterwards a sampled texture is always a `combine` that stands just before the lookup that filters with it. Every
other op takes the texture itself.

Before:
    loose @map: sampler2D
    %map = load @map
    %color = sample %map, %uv, #0
After:
    loose @map: texture2D
    loose @map_sampler: sampler
    %both = combine (load @map), (load @map_sampler)
    %color = sample %both, %uv, #0
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Module, Parameter, Variable
from shadeloom.passes.rewrite import rewrite_ops
from shadeloom.passes.search import OpSet, has_contents
from shadeloom.types.core import HAS_OPAQUE, Kind, Pointer, Space, Type, Value, arrayed_like, pointer, without_arrays
from shadeloom.types.opaque import SAMPLER, SHADOW_SAMPLER, Dim, Texture

FILTERING_OPS: Final = OpSet([ops.SAMPLE, ops.GATHER, ops.QUERY_LOD])
_HANDLE_OPS: Final = OpSet(
    [ops.ACCESS, ops.LOAD, ops.COPY, ops.COMBINE, ops.TEXTURE_OF, ops.CALL, ops.SAMPLE, ops.GATHER, ops.QUERY_LOD]
)


def split_samplers(module: Module) -> dict[Variable, Variable]:
    """Returns the new sampler of each texture variable that got one."""
    added: dict[Variable, Variable] = {}
    if not has_contents(module, HAS_OPAQUE):
        return added
    splitter = _Splitter()
    variables: list[Variable] = []
    for variable in module.variables:
        variables.append(variable)
        type = _split_type(variable)
        if type is not None:
            sampler = Variable(f"{variable.name}_sampler", Space.LOOSE, type, variable.decorations.copy(), variable.pos)
            sampler.decorations.slot = variable.decorations.sampler_slot
            splitter.samplers[variable] = added[variable] = sampler
            variables.append(sampler)
    module.variables = variables
    for function in module.functions:
        splitter.split(function)
    return added


def _split_type(value: Value) -> Type | None:
    """If the value is or points at combined textures, make them plain ones, and give the type of their samplers."""
    whole = pointee_of(value) if isinstance(value.type, Pointer) else value.type
    texture = without_arrays(whole)
    if not isinstance(texture, Texture) or texture.kind is not Kind.SAMPLED_TEXTURE:
        return None
    plain = arrayed_like(texture.without_sampler(), whole)
    value.type = pointer(Space.LOOSE, plain) if isinstance(value.type, Pointer) else plain
    if texture.multisampled or texture.dim is Dim.BUFFER:
        return None
    return arrayed_like(SHADOW_SAMPLER if texture.shadow else SAMPLER, whole)


@final
class _Splitter:
    def __init__(self) -> None:
        self.samplers: dict[Value, Value] = {}  # for each pointer or handle that was combined

    def split(self, function: Function) -> None:
        parameters: list[Parameter] = []
        for parameter in function.parameters:
            parameters.append(parameter)
            type = _split_type(parameter)
            if type is not None:
                parameters.append(Parameter(f"{parameter.name}_sampler", pointer(Space.LOOSE, type), parameter.flags))
                self.samplers[parameter] = parameters[-1]
        function.parameters = parameters
        rewrite_ops(function, _HANDLE_OPS, self._lower)

    def _lower(self, builder: Builder, inst: Inst) -> Value | None:
        if inst.op in FILTERING_OPS:
            return self._combine(builder, inst)
        if inst.op is ops.COMBINE:
            return self._take_apart(builder, inst)
        if inst.op is ops.TEXTURE_OF:
            return inst.args[0]
        return self._call(builder, inst) if inst.op is ops.CALL else self._follow(builder, inst)

    def _follow(self, builder: Builder, inst: Inst) -> Value | None:
        """Do to the sampler what the instruction does to the texture."""
        type = _split_type(inst)
        if type is not None:
            if inst.op is ops.ACCESS:
                type = pointer(Space.LOOSE, type)
            source = self.samplers[inst.args[0]]
            twin = builder.add(inst.op, source.type if inst.op is ops.COPY else type, [source, *inst.args[1:]])
            twin.flags = inst.flags
            self.samplers[inst] = twin
        return None

    def _take_apart(self, builder: Builder, inst: Inst) -> Value | None:
        """One texture may be combined with several samplers, so each pair gets a handle of its own."""
        texture = inst.args[0]
        assert isinstance(texture, Inst)
        twin = builder.add(texture.op, texture.type, texture.args.copy())
        twin.flags = texture.flags | inst.flags
        self.samplers[twin] = inst.args[1]
        return twin

    def _combine(self, builder: Builder, inst: Inst) -> Value | None:
        texture = inst.args[0]
        assert isinstance(texture, Inst) and isinstance(texture.type, Texture)
        type = texture.type.with_sampler(texture.type.shadow or compares(inst))
        both = builder.add(ops.COMBINE, type, [texture, self.samplers[texture]])
        both.flags = texture.flags
        inst.args[0] = both
        return None

    def _call(self, builder: Builder, inst: Inst) -> Value | None:
        args: list[Value] = []
        for arg in inst.args:
            args.append(arg)
            if arg in self.samplers:
                args.append(self.samplers[arg])
        inst.args = args
        return None


def compares(lookup: Inst) -> bool:
    """Whether one of FILTERING_OPS compares depths with a reference."""
    return lookup.op is not ops.QUERY_LOD and lookup.literals[0] & ops.WITH_REFERENCE != 0
