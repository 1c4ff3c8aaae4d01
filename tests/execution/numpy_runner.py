"""Runs a program in the executor. A dispatch goes through the public interface.

The executor draws no triangles, so for a draw this runs each stage on it, with a small rasteriser in between.
"""

import struct
from itertools import product

import numpy as np

from shadeloom.api.running import prepared, running
from shadeloom.run.lanes import at_lane, positions
from shadeloom.run.launch import Launch, Settings
from shadeloom.types.core import Array, Space, Struct, part_count, part_type, without_arrays
from shadeloom.types.decorations import FLAT, NOPERSPECTIVE, PATCH
from tests.execution.programs import BUFFER_WORDS
from tools.oracles.jobs import Buffer, Sampler

_CORNERS = {"point_list": 1, "line_list": 2, "triangle_list": 3}
_SCALARS = {"bool": "<I", "int": "<i", "uint": "<I", "float": "<f", "double": "<d"}
_QUAD = [(0, 0), (1, 0), (0, 1), (1, 1)]


def run(program, shaders, **keywords):
    """Return the buffers by name and the picture. `shaders` holds what `load` gave, by stage."""
    buffers = {name: bytearray(data) for name, data in program.buffers.items()}
    if "comp" in shaders:
        shader = shaders["comp"]
        shader.dispatch(program.groups, **_bound(program, shader, buffers), **_constants(program, shader), **keywords)
        return buffers, []
    stages = {stage: _Stage(program, shader, buffers, keywords) for stage, shader in shaders.items()}
    return buffers, _draw(stages, program.draw)


def _constants(program, shader):
    ids = {constant.id for constant in shader._module.spec_constants}
    values = {id: value for id, value in program.constants.items() if id in ids}
    return {"constants": {id: struct.unpack(_SCALARS[each.type.kind], each.data)[0] for id, each in values.items()}}


def _bound(program, shader, buffers):
    blocks, names = {}, set()
    for variable in shader._module.variables:
        names.add(variable.name)
        if variable.space in (Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT):
            block = without_arrays(variable.pointee)
            count = variable.pointee.length if block is not variable.pointee else 0
            for name in [f"{block.name}[{index}]" for index in range(count)] or [block.name]:
                blocks[name] = buffers.setdefault(name, bytearray(4 * BUFFER_WORDS))
    textures = {name: [*map(_texture, elements)] for name, elements in program.textures.items()}
    return {
        "buffers": blocks,
        "uniforms": {name: np.squeeze(value.components) for name, value in program.uniforms.items()},
        "textures": {
            name: each if len(each) > 1 else each[0] for name, each in textures.items() if name.split(".")[0] in names
        },
    }


def _texture(resource):
    if isinstance(resource, Sampler):
        return {"filter": "linear" if resource.linear else "nearest"}
    dtype = "u4" if resource.format.endswith("ui") else "i4" if resource.format.endswith("i") else "f4"
    channels = 4 if resource.format.startswith("rgba") else 1
    if isinstance(resource, Buffer):
        return np.frombuffer(bytearray(resource.data), dtype).reshape(-1, channels)
    kind, _, arrayed = resource.shape.partition("_")
    layers = [-1] * bool(arrayed) + [6] * (kind == "cube")
    levels = []
    for level, data in enumerate(resource.levels):
        sides = [max(side >> level, 1) for side in resource.size[: {"1d": 1, "3d": 3}.get(kind, 2)]][::-1]
        texels = np.frombuffer(bytearray(data), dtype)
        if resource.samples > 1:
            texels, sides = np.tile(texels, resource.layers * resource.samples * np.prod(sides)), [*sides, 4]
        levels.append(texels.reshape(*layers, *sides, channels))
    return {"levels": levels, **_texture(resource.sampler)}


class _Stage:
    """A vertex is a dict of numbers, by a built-in's name or a location, and then by the number's place there."""

    def __init__(self, program, shader, buffers, keywords):
        self.shader = shader
        with running(shader._sources) as report:
            self.module = prepared(
                shader._module, report, _constants(program, shader)["constants"], "optimize" in keywords
            )
            (self.entry,) = self.module.entry_points
            self.launch = Launch(self.module, [self.entry.function], report, False)
            self.bindings = self.launch.bind(Settings(**_bound(program, shader, buffers)))
            self.bindings.finish(needs_every_block=True)

    def keys(self, variable):
        """For each leaf: which vertex it belongs to if there are several, its key, and its flags."""
        type, decorations = variable.pointee, variable.decorations
        takes_several = self.entry.stage == "tesc" or (
            self.entry.stage in ("tese", "geom") and variable.space == "input"
        )
        if takes_several and isinstance(type, Array) and not decorations.flags & PATCH:
            return [
                (index, *each)
                for index in range(type.length)
                for each in _keys(type.element, decorations, variable.name)
            ]
        return [(0, *each) for each in _keys(type, decorations, variable.name)]

    def variables(self, space):
        return [variable for variable in self.entry.interface if variable.space is space]

    def start(self, vertices, built_ins, count=1):
        inputs = {}
        for variable in self.variables(Space.INPUT):
            leaves = [
                vertices[index].get(key, 0) if index < len(vertices) else 0 for index, key, _ in self.keys(variable)
            ]
            inputs[variable] = self.launch.as_value(variable.pointee, leaves)
        return self.launch.start(self.bindings, count, inputs | self.launch.built_in_inputs(built_ins), count)

    def run(self, machine):
        with running(self.shader._sources):
            self.launch.run(machine, lambda lane: "")
        return machine

    def outputs(self, machine, lane=0, vertex=0):
        return {
            key: at_lane(leaf, lane)
            for variable in self.variables(Space.OUTPUT)
            for (index, key, _), leaf in zip(self.keys(variable), self.launch.read(machine, variable), strict=True)
            if index == vertex
        }


def _keys(type, decorations, name, location=None):
    location = decorations.location if decorations.location >= 0 or location is None else location
    if decorations.builtin or (location < 0 and not isinstance(without_arrays(type), Struct)):
        count = without_arrays(type).components * (type.length if isinstance(type, Array) else 1)
        return [((decorations.builtin or name, index), decorations.flags) for index in range(count)]
    if type.is_scalar_or_vector:
        return [((location, max(decorations.component, 0) + row), decorations.flags) for row in range(type.rows)]
    keys = []
    for index in range(part_count(type)):
        inner = (type.fields[index].decorations if isinstance(type, Struct) else decorations).copy()
        inner.flags |= decorations.flags
        inner.location = inner.location if isinstance(type, Struct) and inner.location >= 0 else location
        keys += _keys(part_type(type, index), inner, f"{name}.{index}")
        location = inner.location + part_type(type, index).locations if inner.location >= 0 else -1
    return keys


def _draw(stages, options):
    width, height, count = (
        int(options.get(key, usual)) for key, usual in [("width", 1), ("height", 1), ("vertices", 3)]
    )
    size = count if "tese" in stages else _CORNERS[options.get("topology", "triangle_list")]
    picture = np.zeros((height, width, 4))
    for instance in range(int(options.get("instances", 1))):
        stage, ids = stages["vert"], [np.arange(count)]
        built_ins = {"VertexIndex": ids, "VertexId": ids, "InstanceIndex": [instance], "InstanceId": [instance]}
        machine = stage.run(stage.start([], built_ins, count))
        vertices = [stage.outputs(machine, lane) for lane in range(count)]
        primitives = [vertices[first : first + size] for first in range(0, count, size)]
        if "tese" in stages:
            primitives = _tessellate(stages["tesc"], stages["tese"], vertices)
        if "geom" in stages:
            primitives = [each for primitive in primitives for each in _expand(stages["geom"], primitive)]
        for primitive, (y, x) in product(primitives, np.ndindex(height, width)):
            _shade(stages["frag"], primitive, x, y, picture)
    return picture.ravel().tolist()


def _tessellate(control, evaluation, vertices):
    """A quad domain as two triangles, which is exact for the flat patches of the cases."""
    (count,) = control.entry.modes["OutputVertices"]
    machine = control.start(vertices, {"InvocationId": [np.arange(count)], "PatchVertices": [len(vertices)]}, count)
    control.run(machine)
    patch = [control.outputs(machine, vertex=vertex) for vertex in range(count)]
    u, v = np.transpose(_QUAD)
    place = [u, v, 1 - u - v if "Triangles" in evaluation.entry.modes | control.entry.modes else 0]
    machine = evaluation.run(evaluation.start(patch, {"TessCoord": place, "PatchVertices": [count]}, 4))
    corners = [evaluation.outputs(machine, lane) for lane in range(4)]
    return [[corners[index] for index in triangle] for triangle in [(0, 2, 1), (1, 2, 3)]]


def _expand(stage, primitive):
    (count,) = stage.entry.modes["Invocations"]
    machine = stage.start(primitive, {"InvocationId": [np.arange(count)], "PrimitiveId": [0]}, count)
    strips = [[[]] for _ in range(count)]

    def emit(is_vertex, stream):
        for lane in positions(machine.mask, machine.count) if stream == 0 else []:
            own = strips[machine.lanes[lane]]
            own[-1].append(stage.outputs(machine, lane)) if is_vertex else own.append([])

    machine.emit = emit
    stage.run(machine)
    size = 1 if "OutputPoints" in stage.entry.modes else 3
    return [strip[at : at + size] for own in strips for strip in own for at in range(len(strip) - size + 1)]


def _shade(stage, primitive, x, y, picture):
    """Runs the quad that holds the pixel, if the primitive covers that. The other three lanes are helpers."""
    lane = y % 2 * 2 + x % 2
    clip = np.array([[vertex.get(("Position", axis), 0) for axis in range(4)] for vertex in primitive], float)
    screen = (clip[:, :2] / clip[:, 3:] + 1) / 2 * picture.shape[1::-1]
    centres = np.transpose(_QUAD) + np.array([[x // 2 * 2 + 0.5], [y // 2 * 2 + 0.5]])
    if len(primitive) == 1:
        linear, is_inside, is_front = np.ones((1, 4)), (abs(screen[0] - centres[:, lane]) < 0.5).all(), True
    else:
        corners = np.vstack([screen.T, np.ones(3)])
        linear = np.linalg.solve(corners, np.vstack([centres, np.ones(4)]))
        is_inside, is_front = (linear[:, lane] >= -1e-9).all(), np.linalg.det(corners) > 0
    over_w = linear / clip[:, 3:]
    fragment = {}
    flags = {key: flag for variable in stage.variables(Space.INPUT) for _, key, flag in stage.keys(variable)}
    for key, first in primitive[0].items():
        weights = linear if flags.get(key, 0) & NOPERSPECTIVE else over_w / over_w.sum(axis=0)
        is_flat = flags.get(key, 0) & FLAT or first.dtype.kind != "f"
        fragment[key] = first if is_flat else np.array([vertex[key] for vertex in primitive]) @ weights
    if not is_inside or any(key[0] == "ClipDistance" and value[lane] < 0 for key, value in fragment.items()):
        return
    helpers = np.arange(4) != lane
    built_ins = {
        "FragCoord": [*centres, clip[:, 2] @ over_w, over_w.sum(axis=0)],
        "PointCoord": centres - screen[:1].T + 0.5,
        "FrontFacing": [is_front],
        "HelperInvocation": [helpers],
        "SamplePosition": [0.5, 0.5],
        "SampleMask": [1],
    }
    machine = stage.start([fragment], built_ins, 4)
    machine.has_quads, machine.helpers = True, helpers
    outputs = stage.outputs(stage.run(machine), lane)
    colour = [value for key, value in outputs.items() if key[0] not in ("SampleMask", "FragDepth")][:4]
    if not at_lane(machine.discarded, lane) and outputs.get(("SampleMask", 0), 1) & 1:
        picture[y, x, : len(colour)] = colour
