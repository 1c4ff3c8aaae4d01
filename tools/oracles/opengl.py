"""The half of the llvmpipe oracle that lives in the child process.

moderngl makes the context, programs and textures. It has no fixed-function state, so the draw itself calls OpenGL.
"""

import ctypes
from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import moderngl

from tools.oracles import Refused
from tools.oracles.jobs import GlDraw

_TRIANGLES = 4
_MATRIX_MODES = {"gl_ModelViewMatrix": 0x1700, "gl_ProjectionMatrix": 0x1701, "gl_TextureMatrix": 0x1702}
_ATTRIBUTE_CALLS = {
    "gl_Color": "glColor4fv",
    "gl_Normal": "glNormal3fv",
    "gl_MultiTexCoord0": "glTexCoord4fv",
    "gl_Vertex": "glVertex4fv",
}


@cache
def open_context() -> tuple[Any, ctypes.CDLL]:
    """Asking for a version from before profiles gives Mesa's newest compatibility context."""
    settings: dict[str, Any] = {"backend": "egl"}
    return moderngl.create_context(standalone=True, require=300, **settings), ctypes.CDLL("libGL.so.1")


@contextmanager
def releasing() -> Iterator[Callable[[Any], Any]]:
    """Gives a function that returns the moderngl object that it is passed, and has that released at the end."""
    with ExitStack() as cleanup:

        def owned(thing: Any) -> Any:
            cleanup.callback(thing.release)
            return thing

        yield owned


def draw(job: GlDraw) -> list[float]:
    context, gl = open_context()
    with releasing() as owned:
        try:
            program = owned(context.program(job.vertex, job.fragment))
        except moderngl.Error as error:
            raise Refused(str(error)) from None
        framebuffer = owned(context.framebuffer(owned(context.texture(job.size, 4, dtype="f4"))))
        framebuffer.use()
        framebuffer.clear()
        for unit, (name, image) in enumerate(job.textures.items()):
            texture = owned(context.texture(image.size[:2], 4, image.levels[0], dtype="f4"))
            texture.filter = (moderngl.LINEAR if image.sampler.linear else moderngl.NEAREST,) * 2
            texture.use(unit)
            program[name].value = unit
        _set_uniforms(gl, program, job)
        _send_vertices(gl, program, job)
        return list(array("f", framebuffer.read(components=4, dtype="f4")))


def _set_uniforms(gl: ctypes.CDLL, program: Any, job: GlDraw) -> None:
    for name, mode in _MATRIX_MODES.items():
        gl.glMatrixMode(mode)
        gl.glLoadIdentity()
        if name in job.uniforms:
            gl.glLoadMatrixf(job.uniforms[name])
    for name, value in job.uniforms.items():
        if not name.startswith("gl_"):  # OpenGL derives the other built-in matrices from those above.
            program[name].write(value)


def _send_vertices(gl: ctypes.CDLL, program: Any, job: GlDraw) -> None:
    """Draw in immediate mode, where `gl_Vertex` or attribute 0 ends a vertex and so must come last."""
    gl.glUseProgram(program.glo)
    locations = {name: gl.glGetAttribLocation(program.glo, name.encode()) for name in job.attributes}
    names = sorted(job.attributes, key=lambda name: name == "gl_Vertex" or locations[name] == 0)
    gl.glBegin(_TRIANGLES)
    for vertex in zip(*(job.attributes[name] for name in names), strict=True):
        for name, value in zip(names, vertex, strict=True):
            padded = (ctypes.c_float * 4)(*value, *(0, 0, 0, 1)[len(value) :])
            if name in _ATTRIBUTE_CALLS:
                getattr(gl, _ATTRIBUTE_CALLS[name])(padded)
            else:
                gl.glVertexAttrib4fv(locations[name], padded)
    gl.glEnd()
