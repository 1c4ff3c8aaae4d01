"""Asks Mesa which uniforms a program has. This runs in the child process that draws with it."""

import moderngl

from tools.oracles import Refused
from tools.oracles.opengl import open_context
from tools.pictures.scene import Uniform

# By OpenGL's number for a type: the kind, the rows and the columns.
TYPES = {
    0x1406: ("f", 1, 1),
    0x1404: ("i", 1, 1),
    0x1405: ("I", 1, 1),
    0x8B5E: ("sampler2D", 1, 1),
    **{0x8B50 + index: ("f", 2 + index, 1) for index in range(3)},
    **{0x8B53 + index: ("i", 2 + index, 1) for index in range(3)},
    **{0x8DC6 + index: ("I", 2 + index, 1) for index in range(3)},
    **{0x8B56 + index: ("bool", 1 + index, 1) for index in range(4)},
    **{0x8B5A + index: ("f", 2 + index, 2 + index) for index in range(3)},
}


def active_uniforms(vertex: str, fragment: str) -> list[Uniform]:
    try:
        program = open_context()[0].program(vertex, fragment)
    except moderngl.Error as error:
        raise Refused(" ".join(str(error).split())) from None
    found = []
    for name in program:
        if isinstance(member := program[name], moderngl.Uniform):
            kind, rows, columns = TYPES.get(program[name].gl_type, ("", 0, 0))
            found.append(Uniform(name, kind, rows, columns, member.array_length))
    program.release()
    return found
