"""What a `Shader` can do besides compiling: run on NumPy, which is imported only then."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import Constants, WriteOptions, bad_option
from shadeloom.api.pipeline import apply_options
from shadeloom.diagnostics import NO_POS, Report, SourceMap

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from shadeloom.ir.module import Function, Module
    from shadeloom.run.calling import Caller
    from shadeloom.run.launch import Settings

Named = Mapping[str, Any] | None


class Runnable:
    """The base class of `Shader`."""

    _module: Module
    _sources: SourceMap

    def _library(self) -> Module:
        """A module that has every function of the source."""
        return self._module

    def function(
        self,
        name: str,
        *,
        uniforms: Named = None,
        textures: Named = None,
        buffers: Named = None,
        constants: Constants | None = None,
        checked: bool = False,
        max_steps: int | None = None,
    ) -> ShaderFunction:
        """One of the shader's functions, to call on NumPy arrays. The keywords are those of `dispatch`.

        The arguments choose among overloads, unless the name has types, as in "shade(vec3, float)".
        """
        from shadeloom.run.calling import find_overloads
        from shadeloom.run.launch import Settings

        with running(self._sources) as report:
            module = prepared(self._library(), report, constants, False)
            settings = Settings(uniforms, textures, buffers, checked, max_steps)
            return ShaderFunction(module, find_overloads(module, name), self._sources, settings)

    def dispatch(
        self,
        groups: int | Sequence[int],
        buffers: Named = None,
        *,
        uniforms: Named = None,
        textures: Named = None,
        constants: Constants | None = None,
        optimize: bool = False,
        checked: bool = False,
        max_steps: int | None = None,
    ) -> None:
        """Run a compute shader.

        Args:
            groups: The number of workgroups along X, Y and Z. Those that are left out are 1.
            buffers: By block name, any contiguous array: its bytes are the block's, and are written in place.
            uniforms: Values by the name of a loose uniform, a block's member or a block.
            textures: Textures, samplers and images by name. An image is an array that is written in place.
            constants: Values for specialisation constants, by id or by name.
            optimize: Run the optimiser first.
            checked: Stop at the first NaN or infinity, read of an unset variable, or index out of range.
            max_steps: How many operations an invocation may take, if not 10 million.

        Raises:
            Error: An argument does not fit the shader. This one is also a ValueError.
            CompileError: A check failed, or the steps ran out.
            UnsupportedError: The shader uses something that cannot be run.
        """
        from shadeloom.run.dispatching import dispatch
        from shadeloom.run.launch import Settings

        with running(self._sources) as report:
            module = prepared(self._module, report, constants, optimize)
            dispatch(module, report, groups, Settings(uniforms, textures, buffers, checked, max_steps))

    def render(
        self,
        width: int,
        height: int,
        uniforms: Named = None,
        textures: Named = None,
        *,
        inputs: Mapping[Any, Any] | None = None,
        time: float = 0.0,
        buffers: Named = None,
        constants: Constants | None = None,
        optimize: bool = False,
        checked: bool = False,
        max_steps: int | None = None,
    ) -> NDArray[np.float32]:
        """Run a fragment shader for each pixel. Returns an array of shape (height, width, 4), top row first.

        Args:
            inputs: Varyings by name or location: one value, or an array with one for each pixel.
            time: In seconds, for `iTime` and its like.

        The other arguments and the errors are those of `dispatch`.
        """
        from shadeloom.run.launch import Settings
        from shadeloom.run.rendering import Renderer

        with running(self._sources) as report:
            module = prepared(self._module, report, constants, optimize)
            settings = Settings(uniforms, textures, buffers, checked, max_steps)
            return Renderer(module, report, (width, height), inputs, settings).draw(time)


class ShaderFunction:
    """What `Shader.function` returns."""

    def __init__(self, module: Module, overloads: list[Function], sources: SourceMap, settings: Settings) -> None:
        self._module = module
        self._overloads = overloads
        self._sources = sources
        self._settings = settings
        self._callers: dict[tuple[Function, bool], Caller] = {}

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        """Returns the result and then each `out` or `inout` parameter, in a tuple if there are several.

        A keyword names a parameter, or else replaces one of `uniforms`, `textures`, `buffers`, `checked`, `max_steps`.
        """
        from dataclasses import replace

        from shadeloom.run.calling import Caller, choose

        names = {parameter.name for function in self._overloads for parameter in function.parameters}
        changes = {key: keywords.pop(key) for key in vars(self._settings) if key in keywords and key not in names}
        settings = replace(self._settings, **changes)
        with running(self._sources) as report:
            chosen = choose(self._overloads, arguments, keywords)
            key = (chosen.function, bool(settings.checked))
            if key not in self._callers:
                self._callers[key] = Caller(self._module, chosen.function, report, key[1])
            return self._callers[key].call(chosen, settings)

    def __repr__(self) -> str:
        from shadeloom.run.calling import signature

        return f"<shader function {', '.join(map(signature, self._overloads))}>"


@contextmanager
def running(sources: SourceMap) -> Iterator[Report]:
    """Shaders overflow and divide by zero as a matter of course, so NumPy is to say nothing of that."""
    import numpy as np

    from shadeloom.run.faults import BadArgument, Fault

    report = Report(sources)
    try:
        with COMPILE_SETTINGS, np.errstate(all="ignore"):
            yield report
    except BadArgument as problem:
        raise bad_option(problem.message, problem.hint) from None
    except Fault as fault:
        fault.add_to(report)
    except RecursionError:
        report.error("limit", NO_POS, "calls and control flow nest too deeply to be run")
    report.finish()


def prepared(module: Module, report: Report, constants: Constants | None, optimize: bool) -> Module:
    """The module itself if it needs no change."""
    import shadeloom.ir.clone

    options = WriteOptions(constants=constants, optimize=optimize, warn_unset="never")
    if options.constants or optimize:
        module = shadeloom.ir.clone.clone(module)
        apply_options(module, report, options)
    return module
