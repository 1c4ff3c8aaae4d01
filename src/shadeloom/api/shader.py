"""`compile`, `check` and `load`, and what they return."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

from shadeloom.api.formats import LANGUAGES, Target, find_target, language_of_binary, translate
from shadeloom.api.inputs import Input
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import Constants, Defines, FilePath, ReadOptions, SamplerTypes, WriteOptions, bad_option
from shadeloom.api.pipeline import apply_options, apply_preset, warn_of_unset_reads
from shadeloom.api.running import Runnable
from shadeloom.diagnostics import NO_POS, CompileError, Diagnostic, Error, Report, SourceMap
from shadeloom.diagnostics.opening import Source, StandardInput, open_source
from shadeloom.diagnostics.report import error_without_source

if TYPE_CHECKING:
    from shadeloom.ir import Module
    from shadeloom.ir.interface import Interface
    from shadeloom.reflect.notes import Notes
    from shadeloom.reflect.records import Reflection

    _Described = Reflection | Module | Interface | Notes


class Output:
    """The result of a compile.

    Attributes:
        code: A str, or bytes for a binary target.
        entry: The entry point's name in that code.
        warnings: The warnings from reading the source and from writing the code.
        statistics: The number of instructions of each kind, if `statistics=True` asked for that.
        sdl_counts: With the preset "sdl3", the numbers that SDL's create-info structs need, by their fields' names.
    """

    def __init__(self, code: str | bytes, entry: str, warnings: list[Diagnostic], described: _Described) -> None:
        self.code = code
        self.entry = entry
        self.warnings = warnings
        self.statistics: dict[str, int] | None = None
        self.sdl_counts: dict[str, int] | None = None
        self._described = described

    @property
    def reflection(self) -> Reflection:
        """The names, bindings and offsets as they are in that code."""
        self._described = _reflection_of(self._described)
        return self._described

    def __reduce__(self) -> tuple[type[Output], tuple[object, ...], dict[str, object]]:
        rest: dict[str, object] = {"statistics": self.statistics, "sdl_counts": self.sdl_counts}
        return Output, (self.code, self.entry, self.warnings, self.reflection), rest

    def __repr__(self) -> str:
        unit = "characters" if isinstance(self.code, str) else "bytes"
        return f"<Output entry={self.entry!r}, {len(self.code)} {unit}, {len(self.warnings)} warnings>"


class Shader(Runnable):
    """A source that `load` has read and checked. It can be compiled many times, and from several threads.

    Attributes:
        warnings: The warnings from reading the source.
    """

    def __init__(self, module: Module, sources: SourceMap, env: str, warnings: list[Diagnostic]) -> None:
        self.warnings = warnings
        self._module = module
        self._sources = sources
        self._env = env
        self._described: _Described = module
        self._library_module = module
        self._read_library: Callable[[], Module] | None = None
        self._read_unfolded: Callable[[], Shader] | None = None  # if a preshader is folded into it
        self._lock = allocate_lock()

    @property
    def reflection(self) -> Reflection:
        """The names, bindings and offsets as the source declares them."""
        self._described = _reflection_of(self._described)
        return self._described

    def __repr__(self) -> str:
        return f"<Shader {self._sources.files[0].name!r}>"

    def __copy__(self) -> Shader:
        """It never changes, so it is its own copy. A real one would be wrong: the IR compares types by identity."""
        return self

    def __deepcopy__(self, memo: object) -> Shader:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Shader cannot be pickled: pickle its source, or an Output")

    def compile(
        self,
        target: str = "spirv",
        *,
        optimize: bool = False,
        fast_math: bool | str | Iterable[str] = False,
        unroll: str = "auto",
        warn_unset: str | None = None,
        constants: Constants | None = None,
        preset: str | None = None,
        debug: bool = False,
        strip: bool = False,
        flip_y: bool = False,
        depth_range: str | None = None,
        half_pixel: bool = False,
        alpha_test: str | None = None,
        attribute_swizzles: Mapping[str, str] | None = None,
        statistics: bool = False,
    ) -> Output:
        """Write the shader for a target. The arguments are those of `shadeloom.compile`."""
        row = find_target(target)
        writing = WriteOptions(
            optimize=optimize,
            fast_math=fast_math,
            unroll=unroll,
            warn_unset=warn_unset,
            constants=constants,
            preset=preset,
            debug=debug,
            strip=strip,
            flip_y=flip_y,
            depth_range=depth_range,
            half_pixel=half_pixel,
            alpha_test=alpha_test,
            attribute_swizzles=attribute_swizzles,
            statistics=statistics,
        )
        return self._compile(row, writing)

    def _compile(self, target: Target, options: WriteOptions) -> Output:
        import shadeloom.ir.clone

        if self._read_unfolded is not None and target.name in ("d3d9", "d3dasm"):  # which keep the preshader apart
            return self._read_unfolded()._compile(target, options)
        with COMPILE_SETTINGS:
            return self._write(shadeloom.ir.clone.clone(self._module), target, options)

    def _library(self) -> Module:
        """The source with all its functions, called or not. Few need it, so GLSL is read again for that."""
        with self._lock, COMPILE_SETTINGS:
            if self._read_library is not None:
                self._library_module, self._read_library = self._read_library(), None
        return self._library_module

    def _write(self, module: Module, target: Target, options: WriteOptions) -> Output:
        """Write a module, which is used up."""
        report = Report(self._sources)
        try:
            if module.stage is not None and not module.entry_points:
                report.stop("entry-point", NO_POS, "this file has functions to run, but no `void main()` to compile")
            apply_options(module, report, options)
            statistics = _count_instructions(module) if options.statistics else None
            sdl_counts = apply_preset(module, report, target) if options.preset else None
            output = self._emit(module, report, target, options)
            output.warnings = self.warnings + report.finish()
        except Error as error:
            error.warnings[:0] = self.warnings
            raise
        output.statistics, output.sdl_counts = statistics, sdl_counts
        return output

    def _emit(self, module: Module, report: Report, target: Target, options: WriteOptions) -> Output:
        if target.write is None:
            written = translate(module, report, target, options)
            return Output(written.code, written.entry, [], written.notes)
        env = "vulkan1.0" if options.preset and not self._env.startswith("vulkan") else self._env  # SDL's version
        code = target.write(module, report, env, options)
        return Output(code, module.entry_points[0].name if module.entry_points else "", [], _interface_of(module))


def _interface_of(module: Module) -> Interface:
    import shadeloom.ir.interface

    return shadeloom.ir.interface.Interface(module)


def _count_instructions(module: Module) -> dict[str, int]:
    from shadeloom.passes.optimize.statistics import count_instructions

    return count_instructions(module)


def _reflection_of(described: _Described) -> Reflection:
    """A module is reflected when someone first asks, since few compiles need it."""
    from shadeloom.reflect import records, written

    if isinstance(described, records.Reflection):
        return described
    with COMPILE_SETTINGS:
        return written.reflect_module(described)


def compile(
    source: Source,
    target: str = "spirv",
    *,
    stage: str | None = None,
    entry: str | None = None,
    env: str = "auto",
    language: str | None = None,
    defines: Defines | None = None,
    include_dirs: Sequence[FilePath] = (),
    include_roots: Sequence[FilePath] | None = None,
    header: Source | None = None,
    sampler_types: SamplerTypes | None = None,
    optimize: bool = False,
    fast_math: bool | str | Iterable[str] = False,
    unroll: str = "auto",
    warn_unset: str | None = None,
    constants: Constants | None = None,
    preset: str | None = None,
    debug: bool = False,
    strip: bool = False,
    flip_y: bool = False,
    depth_range: str | None = None,
    half_pixel: bool = False,
    alpha_test: str | None = None,
    attribute_swizzles: Mapping[str, str] | None = None,
    statistics: bool = False,
) -> Output:
    """Compile a shader.

    Args:
        source: A path (`os.PathLike`), the shader's text (`str`), or a file's content (`bytes`).
        target: "spirv", "spvasm", "glsl", "essl", "vkglsl", "hlsl", "msl", "wgsl", "d3d9", "d3dasm", "sdlbc" or "ir".
            A version may follow, as in "essl:300" or "hlsl:6.0".
        stage: Such as "frag" or "fragment". Without it, `#pragma shader_stage`, the file's name or the source decides.
        entry: The name of the entry point. With `stage`, it chooses one where a source has several.
        env: "auto", "opengl", or "vulkan1.0" to "vulkan1.4": the API whose rules hold, and that the SPIR-V is for.
        language: "glsl", "spirv", "spvasm", "d3d9", "d3dasm", "sdl", "sdlbc" or "ir". Without it, the content and then
            the file's name decide.
        defines: Macros to define before the first line.
        include_dirs: Where `#include` looks after the folder of the including file.
        include_roots: The only folders that `#include` may read from. An empty list turns it off.
        header: A GLSL source to read before this one, as if it followed `#version`.
        sampler_types: For Direct3D's ps_1_x, which does not say: "2d", "cube" or "3d" by sampler number.
        optimize: Run the optimiser.
        fast_math: Let it use rules that change results: True, or the stages where it may.
        unroll: Which loops it unrolls: "auto", "never" or "always".
        warn_unset: Warn of reads of unset variables: "default" (certain ones; on with `optimize`), "always" or "never".
        constants: Values for specialisation constants, by id or by name. They become plain constants.
        preset: "sdl3" puts every resource where SDL3's GPU API demands it.
        debug: Put file names and line numbers in the output.
        strip: Leave names and debug information out of the output.
        flip_y: Negate the Y of each vertex's position.
        depth_range: "zero_to_one" or "minus_one_to_one": convert clip-space depth to this range, from the other.
        half_pixel: Shift positions by half a pixel, to draw where Direct3D 9 does.
        alpha_test: Discard fragments whose alpha fails this comparison, such as "greater", with a new uniform.
        attribute_swizzles: For vertex inputs, by name or semantic: a swizzle such as "bgra".
        statistics: Count the instructions, for `Output.statistics`.

    Raises:
        CompileError: The source is wrong, unreadable or past a limit.
        UnsupportedError: The source is valid, but the target or this release cannot express it.
    """
    row = find_target(target)
    writing = WriteOptions(
        optimize=optimize,
        fast_math=fast_math,
        unroll=unroll,
        warn_unset=warn_unset,
        constants=constants,
        preset=preset,
        debug=debug,
        strip=strip,
        flip_y=flip_y,
        depth_range=depth_range,
        half_pixel=half_pixel,
        alpha_test=alpha_test,
        attribute_swizzles=attribute_swizzles,
        statistics=statistics,
    )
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
    return compile_source(source, language, reading, row, writing)


def check(
    source: Source,
    *,
    stage: str | None = None,
    entry: str | None = None,
    env: str = "auto",
    language: str | None = None,
    defines: Defines | None = None,
    include_dirs: Sequence[FilePath] = (),
    include_roots: Sequence[FilePath] | None = None,
    header: Source | None = None,
    sampler_types: SamplerTypes | None = None,
    warn_unset: str | None = None,
) -> list[Diagnostic]:
    """Check a shader and return its warnings. The arguments and the errors are those of `compile`."""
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
    return check_source(source, language, reading, WriteOptions(warn_unset=warn_unset))


def load(
    source: Source,
    *,
    stage: str | None = None,
    entry: str | None = None,
    env: str = "auto",
    language: str | None = None,
    defines: Defines | None = None,
    include_dirs: Sequence[FilePath] = (),
    include_roots: Sequence[FilePath] | None = None,
    header: Source | None = None,
    sampler_types: SamplerTypes | None = None,
) -> Shader:
    """Read a shader once, to use it many times. The arguments and the errors are those of `compile`.

    A GLSL file of functions needs no `main`. Its functions can be run, but it cannot be compiled.
    """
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
    return load_shader_or_functions(source, language, reading)


def open_input(source: Source | StandardInput, language: str | None, options: ReadOptions) -> Input:
    return Input(source, language, SourceMap(options.open_disk()))


def load_source(source: Source | StandardInput, language: str | None, options: ReadOptions) -> Shader:
    return load_input(open_input(source, language, options), options)


def load_input(opened: Input, options: ReadOptions) -> Shader:
    with COMPILE_SETTINGS:
        shader = _read(opened, options)
    if opened.language == "glsl" and not options.library:
        shader._read_library = lambda: _read(opened.again(), options.replace(library=True))._module
    return shader


def _read(opened: Input, options: ReadOptions) -> Shader:
    module = LANGUAGES[opened.language].read(opened, options)
    return Shader(module, opened.report.sources, options.env, opened.report.finish())


def load_shader_or_functions(source: Source | StandardInput, language: str | None, options: ReadOptions) -> Shader:
    opened = open_input(source, language, options)
    try:
        return load_input(opened, options)
    except CompileError:
        if opened.language != "glsl":
            raise
        from shadeloom.api.glsl import read_functions

        opened = opened.again()
        with COMPILE_SETTINGS:
            module = read_functions(opened, options)
        if module is None:
            raise
    return Shader(module, opened.report.sources, options.env, opened.report.finish())


def check_source(
    source: Source | StandardInput, language: str | None, options: ReadOptions, writing: WriteOptions
) -> list[Diagnostic]:
    with COMPILE_SETTINGS:
        shader = load_source(source, language, options)
        report = Report(shader._sources)
        warn_of_unset_reads(shader._module, report, writing.warn_unset)
        return shader.warnings + report.finish()


def compile_source(
    source: Source | StandardInput, language: str | None, options: ReadOptions, target: Target, writing: WriteOptions
) -> Output:
    return compile_input(open_input(source, language, options), options, target, writing)


def compile_input(opened: Input, options: ReadOptions, target: Target, writing: WriteOptions) -> Output:
    with COMPILE_SETTINGS:
        shader = _read(opened, options)
        return shader._write(shader._module, target, writing)


def disassemble_source(source: Source | StandardInput, *, friendly_names: bool) -> str:
    """A binary file as text, just as it is: it never becomes IR."""
    name, content = open_source(source)
    assert isinstance(content, bytes)
    language = language_of_binary(content)
    if language is None:
        hint = "dis takes SPIR-V, Direct3D 9 or SDL bytecode, an effect or a container"
        message = "word 0 (header): this is not SPIR-V, or other bytecode"
        raise CompileError([error_without_source("damaged-spirv", name, message, hint)])
    disassemble = LANGUAGES[language].disassemble
    assert disassemble is not None
    with COMPILE_SETTINGS:
        if language == "spirv" and not friendly_names:
            import shadeloom.api.spirv

            return shadeloom.api.spirv.disassemble(content, name, friendly_names=False)
        return disassemble(content, name)


def preprocess_input(opened: Input, options: ReadOptions) -> Output:
    """The text of a source after preprocessing."""
    from shadeloom.ir import Module

    preprocess = LANGUAGES[opened.language].preprocess
    if preprocess is None:
        raise bad_option(f"the language '{opened.language}' has no preprocessor")
    with COMPILE_SETTINGS:
        text = preprocess(opened, options)
        return Output(text, "", opened.report.finish(), Module())
