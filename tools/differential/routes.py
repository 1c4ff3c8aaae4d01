"""The ways from a program's source to the values that it computes.

A route is written `origin/optimisation/runner`. The origin is what shadeloom reads: the GLSL, glslang's SPIR-V of it,
or that after `spirv-opt -O`. Two more routes leave shadeloom out, and say what the source means.
"""

import re
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import shadeloom
from tools.conformance import hlsl
from tools.differential.programs import BINDINGS, INVOCATIONS, Program, Values
from tools.oracles import Refused, dxc, lavapipe, llvmpipe, metal, naga, shaderc, spirv_tools, spirv_val, tint
from tools.oracles.jobs import Buffer, Dispatch, GlProgram, Result, Slot

Buffers = dict[str, bytes]

GLSLANG = "glslang"  # glslang's SPIR-V on lavapipe
MESA = "mesa"  # The source on llvmpipe
ORIGINS = ("glsl", "glslang", "spirv-opt")
OPTIMISATIONS: dict[str, dict[str, Any]] = {
    "plain": {},
    "O": {"optimize": True},
    "unrolled": {"optimize": True, "unroll": "always"},
}
RUNNERS = ("executor", "spirv", "vkglsl", "glsl", "essl", "hlsl", "wgsl", "msl")
ROUTES = tuple("/".join(parts) for parts in product(ORIGINS, OPTIMISATIONS, RUNNERS))


class Trial:
    """Runs one program by any route. What several routes share is made once."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._source = program.source
        self._shaders: dict[str, shadeloom.Shader] = {}

    def outcome(self, route: str) -> Values | str:
        """The values, or why there are none."""
        try:
            return self._program.values(self._program.buffers | self._run(route))
        except Exception as error:  # A crash is a finding like any other.
            return f"{type(error).__name__}: {error}"

    def is_valid(self) -> bool:
        """Whether glslang takes the source."""
        try:
            return bool(self._glslang)
        except Refused:
            return False

    def output(self, route: str) -> shadeloom.Output:
        """What shadeloom writes on this route. For the executor, that is SPIR-V."""
        origin, optimisation, runner = route.split("/")
        return self._shader(origin).compile(runner.replace("executor", "spirv"), **OPTIMISATIONS[optimisation])

    def _run(self, route: str) -> Buffers:
        buffers = self._program.buffers
        if route == GLSLANG:
            return _on_lavapipe(self._glslang, buffers)
        if route == MESA:
            return _on_llvmpipe(re.sub(r"layout\(constant_id = \d+\) ", "", self._source), buffers)
        origin, optimisation, runner = route.split("/")
        if runner != "executor":
            return _TARGETS[runner](self.output(route), buffers)
        if optimisation == "unrolled":  # `dispatch` has no such option.
            return _in_executor(shadeloom.load(self.output(route).code), buffers, optimize=False)
        return _in_executor(self._shader(origin), buffers, optimize=optimisation == "O")

    def _shader(self, origin: str) -> shadeloom.Shader:
        if origin not in self._shaders:
            code = self._source if origin == "glsl" else self._glslang
            code = spirv_tools.optimize(self._glslang) if origin == "spirv-opt" else code
            self._shaders[origin] = shadeloom.load(code, stage="comp")
        return self._shaders[origin]

    @cached_property
    def _glslang(self) -> bytes:
        return _through_glslang(self._source)


def _through_glslang(source: str) -> bytes:
    """glslang makes invalid SPIR-V of some valid programs, but seldom of the same one for both versions of Vulkan."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shader.comp")
        path.write_text(source, encoding="utf-8")
        for env in ("vulkan1.2", "vulkan1.0"):
            with closing(shaderc.Compilation(path, "comp", env, {}, [])) as compilation:
                code = compilation.run()
            if spirv_val.validate(code, env) is None:
                break
    return code


def _in_executor(shader: shadeloom.Shader, buffers: Buffers, *, optimize: bool) -> Buffers:
    copies = {name: bytearray(data) for name, data in buffers.items()}
    shader.dispatch(1, copies, optimize=optimize)
    return {name: bytes(data) for name, data in copies.items()}


def _dispatch(run: Callable[[Dispatch], Result], code: bytes, buffers: Buffers, bindings: dict[str, int]) -> Buffers:
    slots = {name: Slot(0, binding) for name, binding in bindings.items()}
    resources = {slots[name]: Buffer(buffers[name], "uniform" if name == "Inputs" else "storage") for name in slots}
    result = run(Dispatch(stages={"comp": code}, resources={**resources}))
    return {name: result.buffers[slot] for name, slot in slots.items()}


def _on_lavapipe(code: bytes, buffers: Buffers) -> Buffers:
    return _dispatch(lavapipe.run, code, buffers, BINDINGS)


def _on_llvmpipe(code: str, buffers: Buffers) -> Buffers:
    return llvmpipe.run(GlProgram(stages={"comp": code}, buffers=buffers))[0]


def _bindings(output: shadeloom.Output) -> dict[str, int]:
    return {each.source_name: each.binding for each in output.reflection.blocks.values() if each.binding is not None}


def _as_spirv(output: shadeloom.Output, buffers: Buffers) -> Buffers:
    assert isinstance(output.code, bytes)
    return _on_lavapipe(output.code, buffers)


def _as_vkglsl(output: shadeloom.Output, buffers: Buffers) -> Buffers:
    return _on_lavapipe(_through_glslang(str(output.code)), buffers)


def _as_glsl(output: shadeloom.Output, buffers: Buffers) -> Buffers:
    return _on_llvmpipe(str(output.code), buffers)


def _as_hlsl(output: shadeloom.Output, buffers: Buffers) -> Buffers:
    code = str(output.code)
    stage, model, _ = hlsl.profile(code)
    return _on_lavapipe(dxc.to_spirv(code, stage, model, ["-HV", "2021"]), buffers)


def _as_wgsl(output: shadeloom.Output, buffers: Buffers) -> Buffers:
    code = str(output.code)
    if complaint := tint.check(code):
        raise Refused(f"Tint: {complaint}")
    return _dispatch(naga.run, code.encode(), buffers, _bindings(output))


def _as_msl(output: shadeloom.Output, buffers: Buffers) -> Buffers:
    indices = _bindings(output)
    contents = {index: buffers[name] for name, index in indices.items()}
    result = metal.run(metal.kernels.Kernel(str(output.code), contents, group_size=(INVOCATIONS, 1, 1)))
    return {name: result[index] for name, index in indices.items()}


_TARGETS = {
    "spirv": _as_spirv,
    "vkglsl": _as_vkglsl,
    "glsl": _as_glsl,
    "essl": _as_glsl,
    "hlsl": _as_hlsl,
    "wgsl": _as_wgsl,
    "msl": _as_msl,
}
