"""Turns the ops on textures and images into calls.

The tables give each parameter of a lookup a role, such as `lod` or `offset`. So the overload is the one whose roles are
the operands at hand, and it also says in which order they go, and what is packed with the coordinate.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.glsl.builtins.functions import overloads
from shadeloom.glsl.builtins.overload import OUT, Overload
from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.calls import best, call, call_by_name, call_overload, table_type
from shadeloom.glsl.writer.target import MODERN, Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import WRITES
from shadeloom.ir.walk import instructions
from shadeloom.passes.depth_textures import is_handle_pointer, origin_of_handle, retype_handle
from shadeloom.passes.projection import divide_projective, split_gather_offsets
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.rewrite import rewrite, rewrite_ops
from shadeloom.passes.search import OpSet, find_ops, has_op
from shadeloom.types.constants import Constant, constant, zero
from shadeloom.types.core import F32, I32, Kind, Type, Value, arrayed_like, part_type, pointer, vector, without_arrays
from shadeloom.types.decorations import RELAXED
from shadeloom.types.opaque import Dim, Texture

_GATHER_OFFSETS: Final = gate("400 320es ARB_gpu_shader5@150 EXT_gpu_shader5@310")
_OLD_LEVELS: Final = gate("ARB_shader_texture_lod")  # glslang wants it even in a vertex shader
_WITHOUT_SAMPLERS: Final = gate("EXT_samplerless_texture_functions")
_SHADOW_LOD: Final = gate("EXT_texture_shadow_lod@320")

# The optional operands in the IR's order.
_ROLES: Final = (
    (ops.WITH_REFERENCE, "reference"),
    (ops.WITH_COMPONENT, "component"),
    (ops.WITH_BIAS, "bias"),
    (ops.WITH_LOD, "lod"),
    (ops.WITH_GRADIENTS, "dPdx"),
    (ops.WITH_GRADIENTS, "dPdy"),
    (ops.WITH_OFFSET, "offset"),
    (ops.WITH_OFFSETS, "offsets"),
    (ops.WITH_SAMPLE, "sample"),
    (ops.WITH_MIN_LOD, "clamp"),
)
_COORDINATE_ROLES: Final = ("P", "Pq", "Pq4", "I")
_QUERIES: Final = {
    ops.QUERY_SIZE: "textureSize imageSize",
    ops.QUERY_LEVELS: "textureQueryLevels",
    ops.QUERY_SAMPLES: "textureSamples imageSamples",
    ops.QUERY_LOD: "textureQueryLOD textureQueryLod",
}
_FILTERED: Final = OpSet([ops.SAMPLE, ops.GATHER])
LOOKUP_OPS: Final = OpSet(
    [*_QUERIES, ops.SAMPLE, ops.GATHER, ops.FETCH, ops.IMAGE_LOAD, ops.IMAGE_STORE, ops.TEXTURE_OF]
)
_OVERLOADS: Final[dict[tuple[str, Texture], list[tuple[set[str], Overload]]]] = {}


def match_shadow_types(module: Module, report: Report) -> None:
    """In SPIR-V only the lookup says whether it compares. In GLSL the sampled texture's type must."""
    if all(map(_is_matched, find_ops(module, _FILTERED))):
        return
    bind_resource_parameters(module, report, is_handle_pointer)
    wanted: dict[Value, bool] = {}
    for lookup in find_ops(module, _FILTERED):
        handle, compares = lookup.args[0], lookup.literals[0] & ops.WITH_REFERENCE != 0
        is_combined_here = isinstance(handle, Inst) and handle.op is ops.COMBINE
        if wanted.setdefault(handle if is_combined_here else origin_of_handle(handle), compares) != compares:
            message = "in GLSL, one sampled texture cannot serve lookups both with and without a comparison"
            report.unsupported("glsl-feature", lookup.pos, message).hint("the target 'spirv' has it")
    for source, compares in wanted.items():
        whole = source.pointee if isinstance(source, Variable) else source.type
        texture = without_arrays(whole)
        if isinstance(texture, Texture):
            type = arrayed_like(texture.with_sampler(compares), whole)
            source.type = pointer(source.space, type) if isinstance(source, Variable) else type
    for function in module.functions:
        for inst in instructions(function.body):
            retype_handle(inst)


def _is_matched(lookup: Inst) -> bool:
    return _texture_of(lookup).shadow == (lookup.literals[0] & ops.WITH_REFERENCE != 0)


def _texture_of(lookup: Inst) -> Texture:
    texture = table_type(lookup.args[0].type)
    assert isinstance(texture, Texture)
    return texture


def lower_lookups(module: Module, target: Target) -> None:
    if not has_op(module, LOOKUP_OPS):
        return
    lookups = _Lookups(target)
    for function in module.functions:
        if not target.prefers(_GATHER_OFFSETS):
            rewrite(function, {ops.GATHER: split_gather_offsets})
        rewrite_ops(function, LOOKUP_OPS, lookups.lower)


def _operands(builder: Builder, inst: Inst) -> dict[str, Value]:
    """The optional ones, by role. GLSL has no unsigned ones."""
    given: dict[str, Value] = {}
    if options := inst.literals[0]:
        roles = [role for bit, role in _ROLES if options & bit]
        values = inst.args[len(inst.args) - len(roles) :]
        given = {role: _signed(builder, value) for role, value in zip(roles, values, strict=True)}
    if inst.op is ops.FETCH and _texture_of(inst).dim in (Dim.D1, Dim.D2, Dim.D3, Dim.EXTERNAL):
        given["level"] = given.pop("lod", zero(I32))
    return given


def _signed(builder: Builder, value: Value) -> Value:
    return builder.convert(value, I32) if value.type.is_integer else value


def _padded(builder: Builder, offset: Value, texture: Texture) -> Value:
    """With a zero for the layer, if there is one."""
    return builder.emit(ops.CONSTRUCT, vector(I32, 3), [offset, zero(I32)]) if texture.arrayed else offset


def _fitted(builder: Builder, result: Value, type: Type) -> Value:
    return result if result.type is type else builder.convert(builder.slice(result, 0, type.rows), type.scalar)


def _rows_for(name: str, texture: Texture) -> list[Overload]:
    if texture.result.bit_size != 64 and "Clamp" not in name and not name.startswith("sparse"):
        return overloads(name)
    from shadeloom.glsl.extended.functions import all_overloads

    return all_overloads(name)


def _overloads_for(name: str, texture: Texture) -> list[tuple[set[str], Overload]]:
    """Each with its `_given_roles`."""
    found = _OVERLOADS.get((name, texture))
    if found is None:
        rows = [each for each in _rows_for(name, texture) if each.params[0] is texture and "Pq4" not in each.roles]
        found = _OVERLOADS[name, texture] = [(_given_roles(each), each) for each in rows]
    return found


def _given_roles(overload: Overload) -> set[str]:
    """Those that the optional operands must fill."""
    roles = {
        role for role, direction in zip(overload.roles[1:], overload.directions[1:], strict=True) if direction != OUT
    }
    return roles.difference(_COORDINATE_ROLES, ["reference"])


def _is_zero(value: Value | None) -> bool:
    return isinstance(value, Constant) and not any(value.numbers)


def _packed(builder: Builder, type: Type, coordinate: Value, reference: Value, is_projective: bool) -> Value:
    """The reference comes third at the earliest, and a divisor last."""
    count = coordinate.type.rows - is_projective
    parts = [builder.slice(coordinate, 0, count), *[zero(F32)] * (count == 1), reference]
    if is_projective:
        parts.append(builder.extract(coordinate, count))
    whole = reference.args[0] if isinstance(reference, Inst) and reference.op is ops.EXTRACT else reference
    if whole.type is type and _components_of(whole, [coordinate, reference]) == _places(type, count, is_projective):
        return whole
    return builder.emit(ops.CONSTRUCT, type, parts)


def _places(type: Type, count: int, is_projective: bool) -> list[int]:
    """Where the coordinate, its divisor and the reference lie in the packed vector."""
    return [*range(count), *[type.rows - 1] * is_projective, max(count, 2)]


def _components_of(whole: Value, parts: list[Value]) -> list[int]:
    """Which components of `whole` the parts are, as far as they are any."""
    picks = [part for part in parts if isinstance(part, Inst) and part.op in (ops.EXTRACT, ops.SWIZZLE)]
    return [component for part in picks if part.args[0] is whole for component in part.literals]


@final
class _Lookups:
    def __init__(self, target: Target) -> None:
        self._target = target

    def lower(self, builder: Builder, inst: Inst) -> Value:
        if inst.op is ops.TEXTURE_OF:
            return inst.args[0]
        return self._query(builder, inst) if inst.op in _QUERIES else self._lookup(builder, inst)

    def _query(self, builder: Builder, inst: Inst) -> Value:
        args = [_signed(builder, arg) for arg in inst.args]
        texture = _texture_of(inst)
        if texture.kind is Kind.TEXTURE and texture.shadow:
            args[0] = builder.add(ops.COPY, _without_shadow(texture), [args[0]])
        return call(builder, self._target, _QUERIES[inst.op], inst.type, args, inst.op.effects)

    def _lookup(self, builder: Builder, inst: Inst) -> Value:
        texture = _texture_of(inst)
        has_projection = texture.dim is not Dim.CUBE and not texture.arrayed
        if inst.literals[0] & ops.PROJECTIVE and (not has_projection or inst.literals[0] & ops.WITH_MIN_LOD):
            divide_projective(builder, inst)
        builder.flags = inst.flags & ~RELAXED  # that is the texel's precision, not the coordinate's
        given = _operands(builder, inst)
        if "offset" in given and "sample" in given:  # no function takes both
            offset = _padded(builder, given.pop("offset"), texture)
            inst.args[1] = builder.binary(ops.ADD, _signed(builder, inst.args[1]), offset)
        if inst.op is ops.IMAGE_STORE:
            given["gvec4"] = builder.convert(inst.args[2], texture.result)
        overload = self._choose(inst, given)
        if overload is None:
            return self._unlisted(builder, inst, given)
        if "offset" in given and not isinstance(given["offset"], Constant) and inst.op is ops.GATHER:
            self._target.need(_GATHER_OFFSETS, inst.pos, "a gather whose offset is not constant")
        if "lod" in given and not self._target.has(MODERN):
            self._target.take(_OLD_LEVELS)
        args = [inst.args[0]]
        if OUT in overload.directions:
            place = overload.directions.index(OUT)
            given[overload.roles[place]] = builder.var(overload.params[place], "texel")
        for role, type in zip(overload.roles[1:], overload.params[1:], strict=True):
            is_coordinate = role in _COORDINATE_ROLES
            args.append(self._coordinate(builder, inst, overload, type, given) if is_coordinate else given[role])
        builder.flags = inst.flags
        if OUT in overload.directions:
            if texture.kind is Kind.TEXTURE:
                self._target.take(_WITHOUT_SAMPLERS)
            code = call_overload(builder, self._target, overload, I32, args, inst.op.effects | WRITES)
            parts = [code, builder.load(args[overload.directions.index(OUT)])]
            fitted = [_fitted(builder, part, part_type(inst.type, index)) for index, part in enumerate(parts)]
            return builder.add(ops.CONSTRUCT, inst.type, fitted)
        result = call_overload(builder, self._target, overload, overload.result, args, inst.op.effects)
        result.name = inst.name
        return _fitted(builder, result, inst.type)

    def _coordinate(self, builder: Builder, inst: Inst, chosen: Overload, type: Type, given: dict[str, Value]) -> Value:
        coordinate = _signed(builder, inst.args[1])
        if "reference" not in given or "reference" in chosen.roles:
            return coordinate
        return _packed(builder, type, coordinate, given["reference"], inst.literals[0] & ops.PROJECTIVE != 0)

    def _choose(self, inst: Inst, given: dict[str, Value]) -> Overload | None:
        """This may change `given` to other operands that mean the same."""
        if not given:
            return best(self._target, self._overloads(inst, given))
        if _is_zero(given.get("component")):
            del given["component"]
        forms = [given.copy()]
        if _is_zero(given.get("lod")) or (_is_zero(given.get("dPdx")) and _is_zero(given.get("dPdy"))):
            rest = {role: value for role, value in given.items() if role not in ("lod", "dPdx", "dPdy")}
            flat = constant(vector(F32, _texture_of(inst).axes), 0)
            # In a stage without derivatives, the plain lookup takes the first level.
            has_levels = self._target.has_derivatives and _texture_of(inst).dim is not Dim.RECT
            forms.append(rest | {"dPdx": flat, "dPdy": flat} if has_levels else rest)
            if not has_levels and not self._target.has(MODERN):
                forms.reverse()
        found = [(form, overload) for form in forms for overload in self._overloads(inst, form)]
        chosen = best(self._target, [overload for _, overload in found])
        for form, overload in found:
            if overload is chosen:
                given.clear()
                given.update(form)
        return chosen

    def _overloads(self, inst: Inst, given: dict[str, Value]) -> list[Overload]:
        texture = _texture_of(inst)
        if texture.kind is Kind.TEXTURE:
            is_sparse = inst.literals[0] & ops.SPARSE  # whose rows have only sampled textures
            texture = texture.with_sampler(False) if is_sparse else _without_shadow(texture)
        wanted = set(given) - {"reference"}
        names = self._names(inst, given)
        return [overload for name in names for roles, overload in _overloads_for(name, texture) if roles == wanted]

    def _names(self, inst: Inst, given: dict[str, Value]) -> list[str]:
        names = self._plain_names(inst, given)
        if not inst.literals[0] & (ops.SPARSE | ops.WITH_MIN_LOD):
            return names
        name = f"sparse{names[0][0].upper()}{names[0][1:]}" if inst.literals[0] & ops.SPARSE else names[0]
        return [name + ("ClampARB" if "clamp" in given else "ARB")]

    def _plain_names(self, inst: Inst, given: dict[str, Value]) -> list[str]:
        texture = _texture_of(inst)
        offset = "Offset" if "offset" in given else "Offsets" if "offsets" in given else ""
        if inst.op is ops.IMAGE_LOAD or inst.op is ops.IMAGE_STORE:
            return ["imageLoad", "subpassLoad"] if inst.op is ops.IMAGE_LOAD else ["imageStore"]
        if inst.op is not ops.SAMPLE:
            return [("texelFetch" if inst.op is ops.FETCH else "textureGather") + offset]
        level = "Lod" if "lod" in given else "Grad" if "dPdx" in given else ""
        form = ("Proj" if inst.literals[0] & ops.PROJECTIVE else "") + level + offset
        if self._target.has(MODERN):
            return ["texture" + form]
        shape = "2D" if texture.dim is Dim.EXTERNAL else texture.dim + ("Array" if texture.arrayed else "")
        old = ("shadow" if texture.shadow else "texture") + shape + form
        return ["texture" + form, old, old + "ARB", old + "EXT"]

    def _unlisted(self, builder: Builder, inst: Inst, given: dict[str, Value]) -> Value:
        """An extension gives a level or a bias to the shadow lookups that have none."""
        texture, name = _texture_of(inst), self._names(inst, given)[0]
        what = f"this form of '{name}' for a '{texture.name}'"
        if (
            inst.op is not ops.SAMPLE
            or name.endswith("ARB")
            or not texture.shadow
            or "dPdx" in given
            or texture.dim is Dim.RECT
        ):
            self._target.refuse(inst.pos, what)
            return builder.add(ops.UNDEF, inst.type, [])
        self._target.need(_SHADOW_LOD, inst.pos, what)
        packed = [inst.args[1], given["reference"]]
        if texture.coordinate_count < 4:
            packed = [builder.emit(ops.CONSTRUCT, vector(F32, 4), packed)]
        rest = [given[role] for role in ("lod", "offset", "bias") if role in given]
        return call_by_name(builder, self._target, name, F32, [inst.args[0], *packed, *rest], inst.op.effects)


def _without_shadow(plain: Texture) -> Texture:
    return plain.with_sampler(False).without_sampler()
