"""`compile`, `check` and `load`, and the `Shader` that `load` returns."""

from __future__ import annotations

from _thread import allocate_lock
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

from shadeloom.api.compiling import compile_source, open_input, write_module
from shadeloom.api.formats import LANGUAGES, Target, find_target, language_of_binary
from shadeloom.api.inputs import Input
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import Constants, Defines, FilePath, ReadOptions, SamplerTypes, WriteOptions, bad_option
from shadeloom.api.output import Output, reflection_of
from shadeloom.api.pipeline import warn_of_unset_reads
from shadeloom.api.running import Runnable
from shadeloom.diagnostics import CompileError, Diagnostic, Report, SourceMap
from shadeloom.diagnostics.opening import Source, StandardInput, open_source
from shadeloom.diagnostics.report import error_without_source

if TYPE_CHECKING:
    from shadeloom.api.output import Described
    from shadeloom.ir import Module
    from shadeloom.reflect.records import Reflection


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
        self._described: Described = module
        self._library_module = module
        self._read_library: Callable[[], Module] | None = None
        self._read_unfolded: Callable[[], Shader] | None = None  # if a preshader is folded into it
        self._lock = allocate_lock()

    @property
    def reflection(self) -> Reflection:
        """The names, bindings and offsets as the source declares them."""
        self._described = reflection_of(self._described)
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
        return write_module(module, self._sources, self._env, self.warnings, target, options)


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
