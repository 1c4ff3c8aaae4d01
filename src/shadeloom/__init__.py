"""A shader compiler.

    out = shadeloom.compile(Path("blur.frag"))
    Path("blur.spv").write_bytes(out.code)

The names in `__all__`, and those of `shadeloom.types` and `shadeloom.spirv`, are public. Everything else may change in
any release.
"""

import os
from typing import TYPE_CHECKING

if os.environ.get("SHADELOOM_PURE") == "1":
    from shadeloom import _pure  # noqa: F401

from shadeloom.api.output import Output
from shadeloom.api.shader import Shader, check, compile, load
from shadeloom.diagnostics import CompileError, Diagnostic, Error, UnsupportedError

__version__ = "0.2.0"
__all__ = [
    "Build",
    "CompileError",
    "Container",
    "Diagnostic",
    "Effect",
    "Error",
    "Output",
    "Program",
    "Reflection",
    "Shader",
    "UnsupportedError",
    "WebGpuProgram",
    "build",
    "check",
    "compile",
    "link",
    "load",
    "load_container",
    "load_effect",
    "pack",
]

# These are imported when they are first used. A name's module is given, unless it is a package itself.
_LAZY = {
    "spirv": "",
    "types": "",
    "Reflection": "reflect.records",
    "link": "api.program",
    "Program": "api.program",
    "WebGpuProgram": "api.webgpu",
    "load_effect": "api.effects",
    "Effect": "api.effects",
    "load_container": "api.containers",
    "Container": "api.containers",
    "pack": "api.packing",
    "build": "project.session",
    "Build": "project.session",
}

if TYPE_CHECKING:
    from shadeloom import spirv as spirv
    from shadeloom import types as types
    from shadeloom.api.containers import Container, load_container
    from shadeloom.api.effects import Effect, load_effect
    from shadeloom.api.packing import pack
    from shadeloom.api.program import Program, link
    from shadeloom.api.webgpu import WebGpuProgram
    from shadeloom.project.session import Build, build
    from shadeloom.reflect.records import Reflection
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'shadeloom' has no attribute '{name}'")
        import importlib

        module = importlib.import_module(f"shadeloom.{_LAZY[name] or name}")
        return getattr(module, name) if _LAZY[name] else module

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})
