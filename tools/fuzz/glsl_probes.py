"""Makes up short shaders, each of which puts a few features of GLSL together in a way that nobody would.

Damage to a real shader seldom leads to a rare pair of features, such as an array of 16-bit matrices in a block that
is captured. A probe goes there directly. It starts from a use (a built-in function or variable, a copy, an operator),
and declares what that needs in some storage, inside some arrays and structs, with some qualifiers. It gets only the
commonest rules right, so the reader refuses most probes.
"""

import random
import re

from shadeloom.glsl.builtins.overload import IN, REFERENCE, Overload
from shadeloom.glsl.extended.functions import all_overloads
from shadeloom.glsl.extended.keywords import ALL_KEYWORDS
from shadeloom.glsl.extended.variables import all_variables
from shadeloom.glsl.extensions import supported_extensions
from shadeloom.glsl.features import Gate
from shadeloom.ir.module import Stage
from shadeloom.types.core import Space
from tools.fuzz import glsl_words as words

_SETUPS = {
    "tesc": "layout(vertices = 3) out;",
    "tese": "layout(triangles) in;",
    "geom": "layout(triangles) in; layout(points, max_vertices = 3) out;",
    "comp": "layout(local_size_x = 4, local_size_y = 2) in;",
    "task": "layout(local_size_x = 4) in;",
    "mesh": "layout(local_size_x = 4) in; layout(triangles, max_vertices = 3, max_primitives = 3) out;",
}
_WORKGROUP_MODES = "local_size_x_id local_size_y_id local_size_z derivative_group_quadsKHR derivative_group_linearKHR"
_MODES = {
    "tese": "fractional_odd_spacing cw point_mode",
    "geom": "invocations",
    "frag": """early_fragment_tests post_depth_coverage pixel_interlock_ordered sample_interlock_unordered
        quad_derivatives full_quads non_coherent_color_attachment_readEXT non_coherent_depth_attachment_readEXT""",
    **dict.fromkeys(["comp", "task", "mesh"], _WORKGROUP_MODES),
}
_STORAGES_BY_STAGE = {
    **dict.fromkeys(["vert", "tesc", "tese", "geom"], "in out in out"),
    "frag": "in out in",
    "comp": "shared shared",
    "task": "shared taskPayloadSharedEXT",
    "mesh": "shared taskPayloadSharedEXT out out",
    "rgen": "rayPayloadEXT callableDataEXT record",
    "rint": "hitAttributeEXT record",
    "rahit": "rayPayloadEXT rayPayloadInEXT hitAttributeEXT",
    "rchit": "rayPayloadEXT rayPayloadInEXT hitAttributeEXT callableDataEXT record",
    "rmiss": "rayPayloadEXT rayPayloadInEXT callableDataEXT",
    "rcall": "callableDataEXT callableDataInEXT",
}
_READ_ONLY = ("in", "uniform", "loose", "push", "record", "const")
_MEMORY = "coherent volatile restrict readonly writeonly devicecoherent workgroupcoherent subgroupcoherent nonprivate"
_VARYING = "flat flat flat noperspective centroid sample patch invariant precise perprimitiveEXT pervertexEXT"
_VARYING_LAYOUTS = "component component index stream xfb_buffer xfb_stride xfb_offset"
# For each storage: its qualifiers, the layout ids of a variable or block, and those of a member.
_DECORATIONS = {
    "in": (_VARYING, "component", "location component"),
    "out": (_VARYING, _VARYING_LAYOUTS, f"location {_VARYING_LAYOUTS}"),
    "uniform": ("nonprivate", "set std140 std430 scalar row_major align", "offset align row_major"),
    "buffer": (f"{_MEMORY} nontemporal", "set std140 std430 scalar row_major align", "offset align row_major"),
    "shared": (_MEMORY, "std140 std430 scalar", "offset row_major"),
    "loose": ("", "location", ""),
}
_STAGES_OF_QUALIFIER = {
    **dict.fromkeys(["xfb_buffer", "xfb_stride", "xfb_offset"], "vert tesc tese geom"),
    "index": "frag",
    "stream": "geom",
    "patch": "tesc tese",
    "perprimitiveEXT": "mesh frag",
    "pervertexEXT": "frag",
}
_BLOCK_HEADS = {
    "push": "layout(push_constant) uniform",
    "record": "layout(shaderRecordEXT) buffer",
    "reference": "layout(buffer_reference) buffer",
}
# Extensions that forbid something else, each under the start of the layout ids that need it.
_RESTRICTING = {
    "non_coherent": "GL_EXT_shader_tile_image",
    "derivative": "GL_KHR_compute_shader_derivatives",
    "descriptor": "GL_EXT_descriptor_heap",
}
_ROLES = {
    "scope": "1 2 2 3 4 5 6",
    "storage": "0 0x40 0x40 0x100 0x800 0x1000 0x940",
    "semantics": "0 0 2 4 8 0x2004 0x4002 0x6008 0x8000",
    "committed": "true false",
    "cluster": "1u 4u",
}
_FRAMES = (
    *["{0}"] * 12,
    "if ({1}) {{ {0} }}",
    "if ({1}) return; else {{ {0} }}",
    "for (int i = 0; {1}; i++) {{ {0} if ({1}) continue; break; }}",
    "do {{ {0} }} while ({1});",
    "while (true) {{ {0} }}",
    "switch (int({1})) {{ case 0: {0} default: break; }}",
)
_ENDINGS = {
    "frag": "discard demote terminateInvocation",
    "rahit": "terminateRayEXT ignoreIntersectionEXT",
    "task": "EmitMeshTasksEXT(1,1,1)",
}


def probe(chance: random.Random) -> tuple[str, str, str]:
    """A shader, its stage and an environment."""
    shader = _Probe(chance)
    uses = [shader.call_builtin] * 3 + [shader.use_variable, shader.copy, shader.copy, shader.operate, shader.set_up]
    for _ in range(chance.choice([1, 1, 2, 3])):
        statement = chance.choice(uses)()
        frame = chance.choice(_FRAMES)
        shader.statements.append(frame.format(statement, shader.value("bool") if "{1}" in frame else ""))
    return shader.text(), shader.stage, shader.env


class _Probe:
    """Types are handled as GLSL spells them, such as `vec3[2]`."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.stage = chance.choice([*words.STAGES, *words.STAGES[:6] * 2, "frag", "frag", "comp"])
        self.env = chance.choice(words.ENVIRONMENTS)
        if self.stage not in words.STAGES[:6] and not self.odds(10):
            self.env = self.pick("auto vulkan1.2 vulkan1.3")
        self.version = chance.choice(words.VERSIONS) if self.odds(20) else "320 es" if self.odds(12) else "460"
        self.extensions: list[str] = []
        self.globals: list[str] = []
        self.statements: list[str] = []
        self.count = 0
        self.depth = 0

    def text(self) -> str:
        if self.stage not in words.STAGES[:6]:
            self.extensions.append("GL_EXT_mesh_shader" if self.stage in _SETUPS else "GL_EXT_ray_tracing")
        body = "\n".join(self.statements)
        if self.odds(4):
            self.globals.append(f"void helper() {{\n{body}\n}}")
            body = "helper();"
        attribute = self.pick("[[subgroup_uniform_control_flow]] [[maximally_reconverges]]") if self.odds(30) else ""
        code = "\n".join([_SETUPS.get(self.stage, ""), *self.globals, f"void main() {attribute} {{", body, "}\n"])
        lines = [f"#version {self.version}", *(f"#extension {name} : enable" for name in self._extensions_for(code))]
        if self.odds(8):
            lines.append("#pragma " + self.chance.choice(["use_vulkan_memory_model"] * 3 + ["STDGL invariant(all)"]))
        if self.version.endswith("es"):
            precision = self.pick("highp mediump")
            names = [word for word in dict.fromkeys(re.findall(r"\w+", code)) if word in words.OPAQUE_TYPES]
            lines += [f"precision {precision} {type};" for type in ("float", *names)]
        return "\n".join([*lines, code])

    def _extensions_for(self, code: str) -> list[str]:
        for word in dict.fromkeys(re.findall(r"\w+", code)):
            if word in ALL_KEYWORDS and ALL_KEYWORDS[word].gate.desktop_first > 460:
                self.extensions += self._one_extension(ALL_KEYWORDS[word].gate)
        if not self.odds(8):
            omitted = (*_RESTRICTING.values(), "GL_EXT_shader_explicit_arithmetic" if self.odds(4) else "GL_OES")
            self.extensions += [
                name
                for name in words.EXTENSIONS
                if name.startswith(("GL_EXT", "GL_KHR")) and not name.startswith(omitted) and "_types_" not in name
            ]
        known = supported_extensions(self.version.endswith("es"))
        return [name for name in dict.fromkeys(self.extensions) if name in known]

    def _one_extension(self, gate: Gate) -> list[str]:
        return [self.chance.choice(gate.extensions)[0]] if gate.extensions else []

    def odds(self, against: int) -> bool:
        return self.chance.randrange(against) == 0

    def pick(self, choices: str) -> str:
        return self.chance.choice(choices.split() or [""])

    def name(self) -> str:
        self.count += 1
        return f"n{self.count}"

    def open(self, gate: Gate) -> None:
        """Choose a stage, an environment and an extension that have a feature."""
        self.extensions += self._one_extension(gate)
        if "GL_KHR_compute_shader_derivatives" in self.extensions:
            self.globals.append("layout(derivative_group_linearKHR) in;")
        if gate.stages and Stage(self.stage) not in gate.stages and not self.statements:
            self.stage = str(self.chance.choice(gate.stages))
        if gate.dialect and (gate.dialect == "opengl") == self.env.startswith("vulkan"):
            self.env = "auto"
        if gate.compatibility:
            self.version, self.env = "460 compatibility", self.pick("auto opengl")

    # Uses. Each gives a statement.

    def call_builtin(self) -> str:
        overload = self.chance.choice(all_overloads(self.chance.choice(words.FUNCTIONS)))
        self.open(overload.gate)
        call = self._call(overload)
        return f"{call};" if overload.result.name == "void" else self._keep(overload.result.name, call)

    def use_variable(self) -> str:
        array, _, name = self.chance.choice(words.VARIABLES).rpartition(".")
        row = self.chance.choice(all_variables(f"{array}.{name}" if array else name, Stage(self.stage)))
        self.open(row.gate)
        type = row.type.name
        if row.per_vertex and self.odds(2):
            self.stage = self.stage if self.statements else self.pick("tesc tese geom")
            array = self.pick("gl_in gl_out") if self.stage == "tesc" else "gl_in"
        if self.odds(4):
            self._redeclare(array, name, type, "out" if row.space is Space.OUTPUT and array != "gl_in" else "in")
        place = f"{array}[{self._vertex()}].{name}" if array else name
        if type.endswith("]") and not self.odds(4):
            place, type = f"{place}[{self._index()}]", type.partition("[")[0]
        if row.space is Space.OUTPUT and array != "gl_in" and not self.odds(4):
            return f"{place} {self.pick('= = = +=')} {self.value(type)};"
        return self._keep(type, place)

    def copy(self) -> str:
        type = self._any_type()
        if self.odds(4):
            return f"{self._function(type, self.pick('out inout'))}({self.place(type, True)});"
        return self._keep(type, self.value(type))

    def operate(self) -> str:
        type = self._any_type()
        other = self._any_type() if self.odds(6) else self.chance.choice([type, type, _scalar_of(type)])
        if self.odds(3):
            return f"{self.place(type, True)} {self.chance.choice(words.ASSIGNMENTS)} {self.value(other)};"
        operator = self.pick("+ - * / ==") if self.odds(2) else self.chance.choice(words.BINARY_OPERATORS)
        result = "bool" if operator in ("<", ">", "<=", ">=", "==", "!=") else type
        return self._keep(result, f"{self.value(type)} {operator} {self.value(other)}")

    def set_up(self) -> str:
        mode = self.pick(_MODES.get(self.stage, ""))
        self.extensions += ["GL_ARB_fragment_shader_interlock", "GL_ARB_post_depth_coverage"]
        self.extensions += [name for start, name in _RESTRICTING.items() if mode.startswith(start)]
        self.globals.append(f"layout({self._setting(mode)}) in;" if mode else "")
        if self.odds(4):
            return f'debugPrintfEXT("%f", {self.value(self._any_type())});'
        return f"{self.pick(_ENDINGS.get(self.stage, 'return'))};" * self.odds(2)

    def _keep(self, type: str, value: str) -> str:
        return f"{value};" if self.odds(6) else f"{self.place(type, True)} = {value};"

    def _call(self, overload: Overload) -> str:
        args = []
        for type, direction, role in zip(overload.params, overload.directions, overload.roles, strict=True):
            if role in _ROLES:
                args.append(self.pick(_ROLES[role]))
            elif role == "payload":
                storage = self.pick("rayPayloadEXT rayPayloadInEXT callableDataEXT callableDataInEXT")
                self.globals.append(f"layout(location = 0) {storage} {self._any_type()} {self.name()};")
                args.append("0")
            elif type.contains_opaque:
                args.append(self._resource(type.name))
            elif direction == REFERENCE and type.components:
                storages = "in" if "interpolate" in overload.name else "buffer buffer shared reference " + self._own()
                args.append(self.place(type.name, True, storages))
            else:
                args.append(self.value(type.name) if direction == IN else self.place(type.name, True))
        return f"{overload.name}({', '.join(args)})"

    def _redeclare(self, array: str, name: str, type: str, storage: str) -> None:
        type = type.replace("[]", f"[{self.pick('1 2 3 8')}]") if self.odds(2) else type
        qualifiers = self._decorate(storage, "stream xfb_offset xfb_buffer depth_less pixel_center_integer", 3)
        if array or self.odds(3):
            block = array.replace("Vertices", "PerVertex").replace("Primitives", "PerPrimitive")
            block = block if "Mesh" in block else "gl_PerVertex"
            self.globals.append(f"{storage} {block} {{ {qualifiers} {type} {name}; }} {array}{'[]' * bool(array)};")
        else:
            self.globals.append(self.chance.choice([f"{qualifiers} {storage} {type} {name};", f"invariant {name};"]))

    # Types.

    def _any_type(self) -> str:
        match self.chance.randrange(3 if self.env == "opengl" else 0, 30):
            case 0:
                return f"vector<{_scalar_of(self.chance.choice(words.NUMBER_TYPES))}, {self.pick('2 5 8')}>"
            case 1:
                element = _scalar_of(self.chance.choice(words.NUMBER_TYPES))
                return f"coopmat<{element}, {self.pick('1 2 3 3 3 4 5')}, 16, {self._size()}, {self.pick('0 1 2')}>"
            case 2:
                name = self.name()
                self.globals.append(f"{_BLOCK_HEADS['reference']} {name} {{ {self._any_type()} m; }};")
                return name
            case 3 | 4 | 5 | 6 | 7:
                return self._wrap(self._any_type())[0]
        return self.chance.choice(words.NUMBER_TYPES if self.odds(2) else words.PLAIN_TYPES)

    def _wrap(self, type: str) -> tuple[str, str]:
        """An array or a struct that holds the type, and the path from it to there."""
        if self.odds(2):
            return _arrayed(type, self._size()), f"[{self._index()}]"
        name = self.name()
        self.globals.append(f"struct {name} {{ {self._members(type, '')} }};")
        return name, ".m"

    def _members(self, type: str, storage: str) -> str:
        members = [(type, "m")] + [(self._any_type(), self.name()) for _ in range(self.chance.choice([0, 0, 0, 1, 2]))]
        self.chance.shuffle(members)
        ids = _DECORATIONS.get(storage, ("", "", ""))[2]
        return " ".join(f"{self._decorate(storage, ids, 4, each)} {each} {name};" for each, name in members)

    def _size(self) -> str:
        if self.odds(6):
            return self._specialized("int") + self.chance.choice(["", "", " + 1", " - 2"])
        return self.pick("1 2 2 2 2 3 3 3 4 4 4 40 5000")

    # Values and places.

    def value(self, type: str) -> str:
        self.depth += 1
        try:
            return self._value(type, self.chance.randrange(20 if self.depth < 3 else 10))
        finally:
            self.depth -= 1

    def _value(self, type: str, way: int) -> str:
        is_numbers = type in ALL_KEYWORDS or (type.startswith(("vector", "coopmat")) and type.endswith(">"))
        if way < 5 and is_numbers:
            return f"{type}({self.pick('0 1 1 2 3 -1 0.5')})"
        if way < 7 and is_numbers:
            return f"{type}({self._specialized(_scalar_of(type if self.odds(2) else self._any_type()))})"
        match way:
            case 10:
                return f"({self.value('bool')} ? {self.value(type)} : {self.value(type)})"
            case 11:
                return f"{self._function(type, self.pick('in const precise'))}({self.value(type)})"
            case 12:
                return f"nonuniformEXT({self.value(type)})"
            case 13:
                return f"({self.place(type, True)} = {self.value(type)})"
            case 14 if is_numbers:
                return f"{type}({self.value(self.chance.choice(words.NUMBER_TYPES))})"
            case 15 if is_numbers and _scalar_of(type) != "bool":
                return f"({self.value(type)} {self.pick('+ - * / + - * / % << &')} {self.value(type)})"
            case 16 if is_numbers and _scalar_of(type) != "bool":
                return f"({self.pick('- - + ~ ++')}{self.place(type, True)})"
            case 18 if is_numbers:
                name, scalar = self.name(), self.pick("int uint bool") if self.odds(2) else _scalar_of(type)
                value = f"{type}({self._specialized(scalar)}) {self.chance.choice(words.BINARY_OPERATORS)} {type}(2)"
                self.globals.append(f"{self.pick('const const precise')} {type} {name} = {type}({value});")
                return name
            case 17 if re.match(r"[^[]*\[\d]", type):
                base, _, inner = type.partition("[")
                return f"{type}({', '.join([self.value(base + inner[2:])] * int(inner[0]))})"
        return self.place(type, False)

    def _specialized(self, scalar: str) -> str:
        name = self.name()
        self.globals.append(f"layout(constant_id = {self.count}) const {scalar} {name} = {scalar}(2);")
        return name

    def _function(self, type: str, direction: str) -> str:
        name = self.name()
        self.globals.append(f"{type} {name}({direction} {type} x) {{ return x; }}")
        return name

    def _index(self) -> str:
        return "0" if self.depth > 2 or self.odds(2) else self.value(self.pick("int int uint"))

    def _vertex(self) -> str:
        return "gl_InvocationID" if self.stage == "tesc" else self._index()

    def _own(self) -> str:
        return _STORAGES_BY_STAGE[self.stage]

    def place(self, type: str, is_written: bool, storages: str = "") -> str:
        """Declare something that holds the type, and give the way to it."""
        choices = (storages or f"local global buffer buffer uniform loose push reference {self._own()}").split()
        storage = self.chance.choice([each for each in choices if not is_written or each not in _READ_ONLY] or choices)
        if self.env.startswith("vulkan") if storage == "loose" else self.env == "opengl" and storage in _BLOCK_HEADS:
            storage = "buffer"
        if type.startswith(("coopmat", "rayQuery")) and not self.odds(20):
            storage = self.pick("local global")
        self.extensions += ["GL_EXT_buffer_reference"] * (storage == "reference")
        self.depth += 1
        path = ""
        if type in ("float", "int", "uint") and self.odds(4):
            type, path = f"{type[0].strip('f')}vec4", self.chance.choice([".y", ".zx.y", f"[{self._index()}]"])
        while self.odds(4):
            type, step = self._wrap(type)
            path = step + path
        is_block = storage in ("buffer", "uniform", *_BLOCK_HEADS) or (storage in _DECORATIONS and self.odds(3))
        root = self._block(type, storage) if is_block and storage != "loose" else self._variable(type, storage)
        self.depth -= 1
        return root + path

    def _variable(self, type: str, storage: str) -> str:
        name = self.name()
        start = " = {}" if storage in ("local", "global", "shared") and self.odds(8) else ""
        if storage in ("local", "global"):
            line = f"{self.pick('precise mediump nonuniformEXT') * self.odds(6)} {type} {name}{start};"
            (self.statements if storage == "local" else self.globals).append(line)
            return name
        ids = "" if storage == "shared" else _DECORATIONS.get(storage, ("", "", ""))[1]
        head = f"{self._number(storage)} {self._decorate(storage, ids, 3, type)} {storage.replace('loose', 'uniform')}"
        suffix, step = self._per_vertex(storage, head)
        self.globals.append(f"{head} {type} {name}{suffix}{start};")
        return name + step

    def _block(self, type: str, storage: str) -> str:
        block, name = self.name(), self.name()
        like = "buffer" if storage in ("record", "reference") else "uniform" if storage == "push" else storage
        step = ".m"
        if like == "buffer" and self.odds(3):
            type, step = _arrayed(type, ""), f".m[{self._index()}]"
        members = self._members(type, like)
        ids = _DECORATIONS[like][1].replace("set", "scalar") if storage in _BLOCK_HEADS else _DECORATIONS[like][1]
        head = f"{self._decorate(like, ids, 3)} {_BLOCK_HEADS.get(storage) or f'{self._number(storage)} {storage}'}"
        if storage == "reference":
            self.globals.append(f"{head} {block} {{ {members} }};")
            return self.value(block) + step
        suffix, outer = self._per_vertex(storage, head)
        if storage not in _BLOCK_HEADS and self.odds(5):
            suffix, outer = f"{suffix}[{self._size() * (not self.odds(4))}]", f"{outer}[{self._index()}]"
        self.globals.append(f"{head} {block} {{ {members} }} {name}{suffix};")
        return name + outer + step

    def _resource(self, type: str) -> str:
        if "sampler" in type and type != "sampler" and self.env != "opengl" and self.odds(5):
            texture = type.replace("sampler", "texture").removesuffix("Shadow")
            return f"{type}({self._resource(texture)}, {self._resource('sampler')})"
        name, path, declared = self.name(), "", type
        while self.odds(4):
            declared, step = self._wrap(declared)
            path = step + path
        if self.odds(8):
            declared, path = _arrayed(declared, ""), f"[{self._index()}]{path}"
        ids = [f"binding = {self.pick('0 1 2 3 4 5 6 7')}"] * (not declared.startswith("n"))
        if self.odds(12):
            self.extensions.append("GL_EXT_descriptor_heap")
            ids, declared, path = ["descriptor_heap"], f"{type}[]", f"[{self._index()}]"
        memory = ""
        if "image" in type:
            suffix = type.partition("image")[0].replace("u", "ui").replace("64", "") or "f"
            ids += [f"r{64 if '64' in type else 32}{suffix}" if self.odds(2) else self.chance.choice(words.FORMATS)]
            ids = ids[:-1] if self.odds(5) else ids
            memory = self.pick(f"{_MEMORY} nontemporal") * self.odds(2)
        elif "subpass" in type:
            ids.append(f"input_attachment_index = {self.pick('0 1')}")
        layout, storage = f"layout({', '.join(ids)})" * bool(ids), "uniform"
        if "attachment" in type:
            layout, storage = "layout(location = 0)", "tileImageEXT"
        self.globals.append(f"{layout} {memory} {storage} {declared} {name};")
        return f"nonuniformEXT({name}{path})" if self.odds(10) else name + path

    # Qualifiers.

    def _number(self, storage: str) -> str:
        """The location or the binding, which may collide with another."""
        id = "binding" if storage in ("uniform", "buffer") else "location"
        if storage in ("shared", "hitAttributeEXT", "taskPayloadSharedEXT", "loose"):
            return ""
        is_needed = self.env.startswith("vulkan") or self.odds(2)
        return f"layout({id} = {self.chance.choice([0, 1, self.count, self.count * 4])})" * is_needed

    def _decorate(self, storage: str, ids: str, against: int, type: str = "") -> str:
        qualifiers = _DECORATIONS.get(storage, ("",))[0]
        chosen = [self.pick(qualifiers)] * self.odds(against)
        if storage == "in" and self.stage == "frag" and not type.startswith(("vec", "float", "mat")) and type:
            chosen = chosen if self.odds(4) else ["flat"]
        while ids and self.odds(against):
            chosen.append(f"layout({self._setting(self.pick(ids))})")
        return " ".join(word for word in chosen if self.odds(10) or self._suits(word))

    def _suits(self, qualifier: str) -> bool:
        name = qualifier.removeprefix("layout(").partition(" ")[0]
        if name in ("set", "offset", "align"):
            return self.env != "opengl"
        return self.stage in _STAGES_OF_QUALIFIER.get(name, self.stage)

    def _setting(self, id: str) -> str:
        if id not in words.VALUED_LAYOUTS:
            return id
        is_in_bytes = id.endswith(("offset", "align", "stride"))
        return f"{id} = {self.pick('0 4 8 16 32 64 64 256 256' if is_in_bytes else '0 1 1 2 3')}"

    def _per_vertex(self, storage: str, head: str) -> tuple[str, str]:
        """The level of array that the stage demands, and an index into it."""
        stages = {"in": ("tesc", "tese", "geom"), "out": ("tesc", "mesh")}.get(storage, ())
        is_arrayed = (self.stage in stages and "patch" not in head) or "pervertexEXT" in head
        return ("[]", f"[{self._vertex()}]") if is_arrayed else ("", "")


def _arrayed(type: str, size: str) -> str:
    base, bracket, inner = type.partition("[")
    return f"{base}[{size}]{bracket}{inner}"


def _scalar_of(type: str) -> str:
    keyword = ALL_KEYWORDS.get(type)
    return keyword.type.scalar.name if keyword is not None and keyword.type.components else "float"
