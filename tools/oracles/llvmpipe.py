"""Draws GLSL text with Mesa's software OpenGL driver, in a child process: a second opinion on what a source means.

The context has the compatibility profile, so `gl_Vertex`, `gl_ModelViewMatrix` and their kin can be given by name.
"""

from tools.oracles import Missing
from tools.oracles.driver import Driver
from tools.oracles.jobs import GlDraw, GlProgram

_DRIVER = Driver("llvmpipe", lambda: {"MESA_SHADER_CACHE_DISABLE": "true", "LIBGL_ALWAYS_SOFTWARE": "true"})


def probe() -> None:
    _DRIVER.child.call("tools.oracles.llvmpipe:_open_context")


def draw(job: GlDraw) -> list[float]:
    """Return the picture as RGBA floats, the row at y = -1 first. Raises `Refused` if Mesa does not take the text."""
    pixels: list[float] = _DRIVER.run("tools.oracles.opengl:draw", job)
    return pixels


def run(job: GlProgram) -> tuple[dict[str, bytes], list[float]]:
    """Return the blocks by name, and the picture as `draw` does."""
    result: tuple[dict[str, bytes], list[float]] = _DRIVER.run("tools.oracles.opengl_programs:run", job)
    return result


def _open_context() -> None:
    try:
        from tools.oracles.opengl import open_context

        open_context()
    except Exception as error:
        raise Missing(f"llvmpipe does not start: {error!r}") from None
