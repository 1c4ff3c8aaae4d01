"""Draws a program's own text on llvmpipe, asking Mesa what it needs. This runs in the child process."""

import ctypes
import struct
from array import array
from typing import Any

import moderngl

from tools.oracles import Refused
from tools.oracles.opengl import open_context, releasing
from tools.pictures import props
from tools.pictures.mesa import TYPES
from tools.pictures.scene import SIDE, TEXTURE_SIDE

_TRIANGLES = 4
_SEAMLESS_CUBE_MAPS = 0x884F  # which WebGPU's always are
_SAMPLER_CUBE = 0x8B60
_ACTIVE_UNIFORMS, _ACTIVE_ATTRIBUTES = 0x8B86, 0x8B89
_BLOCK_INDEX, _OFFSET, _ARRAY_STRIDE, _MATRIX_STRIDE = range(0x8A3A, 0x8A3E)
_STAGE_KEYWORDS = {
    "vert": "vertex_shader",
    "tesc": "tess_control_shader",
    "tese": "tess_evaluation_shader",
    "geom": "geometry_shader",
    "frag": "fragment_shader",
}
_FIXED_ATTRIBUTES = {
    "gl_Color": "glColor4fv",
    "gl_Normal": "glNormal3fv",
    "gl_MultiTexCoord0": "glTexCoord4fv",
    "gl_Vertex": "glVertex4fv",
}


def link_error(stages: dict[str, str]) -> str:
    """Why Mesa does not link the stages; nothing if it does."""
    try:
        open_context()[0].program(**{_STAGE_KEYWORDS[stage]: code for stage, code in stages.items()}).release()
    except (moderngl.Error, KeyError) as error:  # The second is moderngl's answer to #include.
        return " ".join(str(error).split())
    return ""


def draw(vertex: str, fragment: str, initialised: list[str], seed: int) -> list[float]:
    """The first colour, bottom row first. The `initialised` uniforms are left as the source has them."""
    context, gl = open_context()
    with releasing() as owned:
        try:
            program = owned(context.program(vertex, fragment))
        except (moderngl.Error, KeyError) as error:
            raise Refused(str(error)) from None
        framebuffer = owned(context.framebuffer(owned(context.texture((SIDE, SIDE), 4, dtype="f4"))))
        framebuffer.use()
        framebuffer.clear()
        gl.glEnable(_SEAMLESS_CUBE_MAPS)
        gl.glUseProgram(program.glo)
        for thing in _set_uniforms(program, initialised, seed):
            owned(thing)
        _send_vertices(program)
        return list(array("f", framebuffer.read(components=4, dtype="f4")))


def _active(program: Any, count_name: int, getter: Any) -> list[tuple[str, int, int]]:
    """The name, type and length of each active uniform or attribute."""
    count, length, type, name = ctypes.c_int(), ctypes.c_int(), ctypes.c_uint(), ctypes.create_string_buffer(256)
    open_context()[1].glGetProgramiv(program.glo, count_name, ctypes.byref(count))
    found = []
    for index in range(count.value):
        getter(program.glo, index, len(name), None, ctypes.byref(length), ctypes.byref(type), name)
        found.append((name.value.decode().removesuffix("[0]"), type.value, length.value))
    return found


def _uniform_number(program: Any, index: int, what: int) -> int:
    number = ctypes.c_int()
    open_context()[1].glGetActiveUniformsiv(
        program.glo, 1, ctypes.byref(ctypes.c_uint(index)), what, ctypes.byref(number)
    )
    return number.value


def _set_uniforms(program: Any, initialised: list[str], seed: int) -> list[Any]:
    """Returns the textures and buffers that it made."""
    context, gl = open_context()
    blocks = {
        program[name].index: program[name] for name in program if isinstance(program[name], moderngl.UniformBlock)
    }
    contents = {index: bytearray(block.size) for index, block in blocks.items()}
    made: list[Any] = []
    for index, (name, type, length) in enumerate(_active(program, _ACTIVE_UNIFORMS, gl.glGetActiveUniform)):
        if name.startswith("gl_") or name.replace("[", ".").partition(".")[0] in initialised:
            continue
        kind, rows, columns = ("samplerCube", 1, 1) if type == _SAMPLER_CUBE else TYPES.get(type, ("", 0, 0))
        if not kind or (kind.startswith("sampler") and length > 1):
            raise Refused(f"'{name}' is of a kind that is not made up")
        block = _uniform_number(program, index, _BLOCK_INDEX)
        if kind.startswith("sampler"):
            made.append(_texture(name, kind, len(made)))
            gl.glUniform1i(gl.glGetUniformLocation(program.glo, name.encode()), len(made) - 1)
            continue
        name_alone = name.removeprefix(f"{blocks[block].name}.") if block >= 0 else name
        elements = [props.uniform(name_alone, element, kind, rows, columns, seed) for element in range(length)]
        packing = struct.Struct(f"<{rows}{kind.replace('bool', 'I')}")
        if block < 0:
            program[name].write(b"".join(packing.pack(*column) for element in elements for column in element))
            continue
        start, *strides = (_uniform_number(program, index, what) for what in (_OFFSET, _ARRAY_STRIDE, _MATRIX_STRIDE))
        for element, value in enumerate(elements):
            for column, numbers in enumerate(value):
                packing.pack_into(contents[block], start + element * strides[0] + column * strides[1], *numbers)
    for index, block in blocks.items():
        block.binding = index
        made.append(context.buffer(contents[index]))
        made[-1].bind_to_uniform_block(index)
    return made


def _texture(name: str, kind: str, unit: int) -> Any:
    context = open_context()[0]
    make, layers = (context.texture_cube, 6) if kind == "samplerCube" else (context.texture, 1)
    texture = make((TEXTURE_SIDE,) * 2, 4, props.texels(name, layers), dtype="f4")
    texture.filter = (moderngl.LINEAR, moderngl.LINEAR)
    texture.use(unit)
    return texture


def _send_vertices(program: Any) -> None:
    """In immediate mode, where `gl_Vertex` or attribute 0 ends a vertex, and so comes last."""
    gl = open_context()[1]
    streams: dict[int | str, tuple[bool, list[Any]]] = {}
    for name, type, _ in _active(program, _ACTIVE_ATTRIBUTES, gl.glGetActiveAttrib):
        kind, _, columns = TYPES[type]
        location = gl.glGetAttribLocation(program.glo, name.encode())
        for column in range(columns if location >= 0 or name in _FIXED_ATTRIBUTES else 0):
            values = props.attribute(name, column if columns > 1 else None, kind != "f")
            streams[name if name in _FIXED_ATTRIBUTES else location + column] = (kind != "f", values)
    last = "gl_Vertex" if "gl_Vertex" in streams else 0
    streams[last] = streams.pop(last, (False, props.POSITIONS))
    gl.glBegin(_TRIANGLES)
    for vertex in range(len(props.POSITIONS)):
        for place, (is_integer, values) in streams.items():
            if isinstance(place, str):
                getattr(gl, _FIXED_ATTRIBUTES[place])((ctypes.c_float * 4)(*values[vertex]))
            elif is_integer:
                gl.glVertexAttribI4iv(place, (ctypes.c_int * 4)(*map(int, values[vertex])))
            else:
                gl.glVertexAttrib4fv(place, (ctypes.c_float * 4)(*values[vertex]))
    gl.glEnd()
