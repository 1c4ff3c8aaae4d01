"""`link`, and the program that it returns."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import IOBase
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Final, NoReturn

from shadeloom.api.formats import Target, find_target
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import (
    Defines,
    FilePath,
    ReadOptions,
    SamplerTypes,
    WriteOptions,
    bad_option,
    short_stage_name,
    unknown_choice,
)
from shadeloom.api.output import Output
from shadeloom.api.shader import Shader
from shadeloom.api.stages import STAGE_NAMES
from shadeloom.diagnostics import Diagnostic, Error, Report
from shadeloom.diagnostics.opening import Source

if TYPE_CHECKING:
    from shadeloom.api.linked_sources import Part, Sources
    from shadeloom.api.webgpu import WebGpuProgram
    from shadeloom.ir.module import Module
    from shadeloom.passes.link import Linked, LinkOptions
    from shadeloom.passes.link.bindings import Reservation
    from shadeloom.reflect.records import Reflection

Linkable = Source | Shader | Sequence[Source | Shader] | Iterator[Source | Shader]
Bindings = Mapping[str, int | Sequence[int]]

_FEEDBACK_MODES: Final = ("interleaved", "separate")
_OWN_SET: Final = -1
_LARGEST_NUMBER: Final = (1 << 31) - 1


class Program:
    """Stages that `link` has checked and numbered together. It can be compiled many times, and from several threads.

    Attributes:
        shaders: The linked stages by their short names, in pipeline order.
        bindings: The set and the binding of each resource, by name. `link` takes such a table.
        warnings: The warnings from reading the sources and from linking them.
    """

    def __init__(self, linked: Linked, sources: Sources, env: str, warnings: list[Diagnostic]) -> None:
        shaders = [_LinkedShader(self, module, sources, env) for module in linked.modules]
        self.shaders: Mapping[str, Shader] = MappingProxyType({shader._stage: shader for shader in shaders})
        self.bindings: Mapping[str, tuple[int, int]] = MappingProxyType(linked.bindings)
        self.warnings = warnings
        self._linked = linked
        self._sources = sources.map
        self._env = env
        self._reflection: Reflection | None = None

    @property
    def reflection(self) -> Reflection:
        """What the host sees of all the stages, with the bindings and locations that linking gave."""
        if self._reflection is None:
            from shadeloom.reflect.merge import merge_reflections

            self._reflection = merge_reflections(shader.reflection for shader in self.shaders.values())
        return self._reflection

    def __repr__(self) -> str:
        return f"<Program {', '.join(self.shaders)}>"

    def __copy__(self) -> Program:
        return self

    def __deepcopy__(self, memo: object) -> Program:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Program cannot be pickled: pickle its sources, or its outputs")

    def compile(self, target: str = "spirv", **options: Any) -> Mapping[str, Output]:
        """Write every stage for a target. The keywords are those of `Shader.compile`.

        Each goes to the stages that it is about: `flip_y`, for one, changes only the last that places vertices.
        """
        return self._compile(find_target(target), WriteOptions(**options))

    def webgpu(self, *, draw_to: str = "screen", height: float | None = None, **options: Any) -> WebGpuProgram:
        """Translate an OpenGL program to WGSL that draws the same, with all that a WebGPU pipeline needs.

        Args:
            draw_to: "screen" draws the picture upright. "texture" stores its rows in OpenGL's order, bottom first, so
                that another OpenGL shader can sample it.
            height: The target's height in pixels, as the initial value of the uniform that `gl_FragCoord` may need.
            options: The keywords of `compile`, but for `flip_y` and `depth_range`.
        """
        from shadeloom.api.webgpu import translate_for_webgpu

        with COMPILE_SETTINGS:
            return translate_for_webgpu(self._linked, self.shaders, draw_to, height, WriteOptions(**options))

    def _compile(self, target: Target, options: WriteOptions, only: str | None = None) -> dict[str, Output]:
        from shadeloom.api.linked_targets import write_program

        with COMPILE_SETTINGS:
            return write_program(self._linked, self.shaders, self._env, target, options, only)


class _LinkedShader(Shader):
    """What it is compiled to depends on the program's other stages."""

    def __init__(self, program: Program, module: Module, sources: Sources, env: str) -> None:
        stage = module.entry_points[0].stage
        super().__init__(module, sources.map, env, sources.warnings.get(stage, []))
        self._program = program
        self._stage = str(stage)

    def __repr__(self) -> str:
        return f"<Shader {self._stage} of {self._program!r}>"

    def _compile(self, target: Target, options: WriteOptions) -> Output:
        return self._program._compile(target, options, self._stage)[self._stage]


def link(
    *sources: Linkable | Mapping[str, Linkable],
    stage: str | None = None,
    entry: str | None = None,
    env: str = "auto",
    language: str | None = None,
    defines: Defines | None = None,
    include_dirs: Sequence[FilePath] = (),
    include_roots: Sequence[FilePath] | None = None,
    header: Source | None = None,
    sampler_types: SamplerTypes | None = None,
    bindings: Bindings | None = None,
    separable: bool = False,
    feedback: Sequence[str] = (),
    feedback_mode: str = "interleaved",
    **stages: Linkable,
) -> Program:
    """Link shaders into a program. The keywords that are not described here are those of `load`.

    Args:
        sources: Paths, texts, contents or loaded shaders, in any order. Several GLSL files may make one stage.
        stages: Sources by their stage, as in `vert=text, frag=[main, library]`. So is a mapping among `sources`.
        bindings: By a resource's name, its binding or its set and binding. These override the sources.
        separable: Keep the varyings that no stage reads, and allow a part of a pipeline.
        feedback: The names of the outputs that transform feedback captures, as OpenGL takes them.
        feedback_mode: "interleaved", or "separate" for a buffer each.

    Raises:
        CompileError: A source is wrong, or the stages do not fit together. It has the errors of all the stages.
        UnsupportedError: A source is valid, but this release cannot read it.
    """
    for keyword in stages:
        if keyword.replace("_", "") not in STAGE_NAMES:
            raise TypeError(f"link() got an unexpected keyword argument '{keyword}'")
    reading = ReadOptions(
        stage,
        entry,
        env,
        defines,
        include_dirs,
        include_roots=include_roots,
        header=header,
        sampler_types=sampler_types,
    )
    linking = link_options(bindings, separable, feedback, feedback_mode)
    return link_parts(_parts([*sources, stages], None), language, reading, linking)


def link_options(
    bindings: Bindings | None = None,
    separable: bool = False,
    feedback: Sequence[str] = (),
    feedback_mode: str = "interleaved",
    inherited: Mapping[str, Reservation] | None = None,
) -> LinkOptions:
    """Checked, and in plain form. `inherited` is what `passes.link.variants.make_table` gave."""
    from shadeloom.passes.link import LinkOptions
    from shadeloom.passes.link.feedback import NEXT_BUFFER

    if feedback_mode not in _FEEDBACK_MODES:
        raise unknown_choice("feedback mode", feedback_mode, _FEEDBACK_MODES)
    names = [feedback] if isinstance(feedback, str) else list(feedback or ())
    if not all(isinstance(name, str) for name in names):
        raise bad_option("feedback must be a list of names")
    if feedback_mode == "separate":
        if any(name.startswith((NEXT_BUFFER, "gl_SkipComponents")) for name in names):
            raise bad_option(f"{NEXT_BUFFER} and gl_SkipComponents are only for the feedback mode 'interleaved'")
        names = [each for name in names for each in (NEXT_BUFFER, name)][1:]
    return LinkOptions(_places(bindings), inherited or {}, bool(separable), names)


def link_parts(parts: Sequence[Part], language: str | None, reading: ReadOptions, linking: LinkOptions) -> Program:
    from shadeloom.api.linked_sources import read_sources
    from shadeloom.passes.link import link_modules

    if not parts:
        raise bad_option("there is nothing to link")
    loaded = [source._env for source, _ in parts if isinstance(source, Shader)]
    env = next((each for each in (reading.env, *loaded) if each != "auto"), "auto")
    with COMPILE_SETTINGS:
        sources = read_sources(parts, language, reading)
        earlier = list(dict.fromkeys(each for warnings in sources.warnings.values() for each in warnings))
        report = Report(sources.map)
        try:
            linked = link_modules(sources.modules, linking, reading.header[0] if reading.header else None, report)
        except Error as error:
            error.warnings[:0] = earlier
            raise
        return Program(linked, sources, env, earlier + report.finish())


def _parts(sources: Iterable[Any], stage: str | None) -> list[Part]:
    parts: list[Part] = []
    for source in sources:
        if isinstance(source, Mapping):
            parts += [part for name, each in source.items() for part in _parts([each], short_stage_name(name))]
        elif isinstance(source, list | tuple | Iterator) and not isinstance(source, IOBase):
            parts += _parts(source, stage)
        elif source is not None or stage is None:
            parts.append((source, stage))
    return parts


def _places(bindings: Bindings | None) -> dict[str, tuple[int, int]]:
    if bindings is not None and not isinstance(bindings, Mapping):
        raise bad_option(f"bindings must be a mapping from names, not {type(bindings).__name__}")
    return {str(name): _place(name, value) for name, value in (bindings or {}).items()}


def _place(name: str, value: Any) -> tuple[int, int]:
    given = list(value) if isinstance(value, list | tuple) else [value]
    numbers = [operator.index(each) for each in given if hasattr(each, "__index__") and not isinstance(each, bool)]
    if len(numbers) != len(given) or len(numbers) not in (1, 2) or not all(0 <= n <= _LARGEST_NUMBER for n in numbers):
        raise bad_option(f"{value!r} is no binding for {name!r}", "give a number from 0 on, or a set and a binding")
    return (numbers[0] if len(numbers) == 2 else _OWN_SET, numbers[-1])
