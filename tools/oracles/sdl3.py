"""SDL3's GPU API on lavapipe, in a child process: SDL checks little, and a wrong binding crashes it."""

import atexit
from functools import cache

from tools.child import Child
from tools.oracles import Missing, lavapipe, prefix_of


def probe() -> None:
    if not (prefix_of("spirv-val") / "lib" / "libSDL3.so.0").exists():
        raise Missing("libSDL3.so.0 is not installed beside spirv-val")
    lavapipe.probe()


def environment() -> dict[str, str]:
    """The variables that lead `examples/sdl3/gpu.py` to the library and the driver."""
    library = prefix_of("spirv-val") / "lib" / "libSDL3.so.0"
    return {**lavapipe.environment(), "SDL3_LIBRARY": str(library), "SDL_VIDEO_DRIVER": "offscreen"}


@cache
def child() -> Child:
    process = Child(environment())
    atexit.register(process.close)
    return process
