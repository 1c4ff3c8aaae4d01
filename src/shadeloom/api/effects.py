"""`load_effect`, and Direct3D 9 effects for the command line."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Final, NoReturn

from shadeloom.api.formats import Target
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import ReadOptions, SamplerTypes, WriteOptions, bad_option, unknown_choice
from shadeloom.api.output import Output
from shadeloom.api.shader import Shader
from shadeloom.d3d9.effects.evaluate import state_value
from shadeloom.d3d9.effects.reader import read_effect
from shadeloom.d3d9.effects.records import State
from shadeloom.d3d9.effects.shaders import EffectShader, decode_shader
from shadeloom.d3d9.effects.values import conformed
from shadeloom.d3d9.effects.xnb import find_effect
from shadeloom.diagnostics import CompileError, Diagnostic, Error, Report, UnsupportedError
from shadeloom.diagnostics.limits import MAX_ERRORS
from shadeloom.diagnostics.opening import BinarySource, open_source

if TYPE_CHECKING:
    from shadeloom.api.unpacking import Unpacked

_DESCRIPTION: Final = "effect.json"


class EffectArchive:
    """An effect whose shaders are decoded, but not yet lifted. `shaders` has an error for one that cannot be."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.shaders: list[EffectShader | Error] = []
        with COMPILE_SETTINGS:
            self.file = read_effect(find_effect(name, data))
            for embedded in self.file.shaders:
                try:
                    self.shaders.append(decode_shader(embedded, self.file.parameters))
                except Error as error:
                    self.shaders.append(error)
        self.warnings: list[Diagnostic] = []
        self.errors = [each for each in self.shaders if isinstance(each, Error)][:MAX_ERRORS]

    def to_json(self) -> dict[str, Any]:
        from shadeloom.d3d9.effects.description import effect_json

        with COMPILE_SETTINGS:
            return effect_json(self.file, self.shaders)

    def describe(self) -> str:
        from shadeloom.d3d9.effects.views import effect_text

        with COMPILE_SETTINGS:
            return effect_text(self.to_json())

    def disassemble(self) -> str:
        from shadeloom.d3d9.disassembler import disassemble
        from shadeloom.d3d9.effects.views import effect_text

        with COMPILE_SETTINGS:
            listings = [
                "" if isinstance(shader, Error) else disassemble(shader.program, Report(shader.sources))
                for shader in self.shaders
            ]
            return effect_text(self.to_json(), listings)

    def unpack(self, files: Unpacked, target: Target | None, reading: ReadOptions, writing: WriteOptions) -> None:
        description = self.to_json()
        for shader, shown in zip(self.shaders, description["shaders"], strict=True):
            if isinstance(shader, Error):
                continue
            stem = f"{_file_stem(shown['name'])}.{shown['stage']}"
            if target is None:
                shown["file"] = files.add(f"{stem}.d3d9", shader.program.bytecode)
            else:
                translate = partial(_translate, shader, target, reading, writing)
                shown.update(files.add_translation(stem + target.extensions[0], translate))
        files.add_description(_DESCRIPTION, description)


def _file_stem(name: str) -> str:
    return name.translate(str.maketrans("[./\\", "____", "]"))


def _load(shader: EffectShader, reading: ReadOptions, fold: bool) -> Shader:
    report = Report(shader.sources)
    with COMPILE_SETTINGS:
        module = shader.lift(report, reading.sampler_types, fold=fold)
        loaded = Shader(module, shader.sources, reading.env, report.finish())
    if fold and shader.preshader is not None:
        loaded._read_unfolded = partial(_load, shader, reading, fold=False)
    return loaded


def _translate(shader: EffectShader, target: Target, reading: ReadOptions, writing: WriteOptions) -> Output:
    return _load(shader, reading, fold=True)._compile(target, writing)


class Effect:
    """A Direct3D 9 effect. It never changes: `evaluate` and `registers` take the parameters that differ.

    Attributes:
        shaders: A list of `Shader`: those of the parameters, and then those of the passes.
        parameters: A sequence, which a name can index too.
        techniques: Likewise. Each has `passes`, and each of those has `states`.
        warnings: The warnings from reading the shaders.
    """

    def __init__(self, archive: EffectArchive, shaders: list[Shader]) -> None:
        self.shaders = shaders
        self.parameters = archive.file.parameters
        self.techniques = archive.file.techniques
        self.warnings = [warning for shader in shaders for warning in shader.warnings]
        self._archive = archive
        self._decoded = dict(zip(shaders, archive.shaders, strict=True))

    def __repr__(self) -> str:
        return f"<Effect {self._archive.name!r}, {len(self.techniques)} techniques, {len(self.shaders)} shaders>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Effect cannot be pickled: pickle its source, or an Output")

    def evaluate(self, state: State, values: Mapping[str, Any] | None = None) -> Any:
        """What a state comes to, in the form of a parameter's value. For a shader that is its index, or None."""
        with COMPILE_SETTINGS:
            return state_value(state, self.parameters, self._changed(values))

    def registers(self, shader: Shader | int, values: Mapping[str, Any] | None = None) -> dict[str, tuple[float, ...]]:
        """The constant registers of one of `shaders`, by names such as "c4". Its preshader is run on the host."""
        decoded = self._decoded.get(self.shaders[shader] if isinstance(shader, int) else shader)
        if not isinstance(decoded, EffectShader):
            raise bad_option(f"{shader!r} is not one of this effect's shaders")
        with COMPILE_SETTINGS:
            return decoded.registers(self.parameters, self._changed(values))

    def to_json(self) -> dict[str, Any]:
        """The description that `reflect --format json` prints."""
        return self._archive.to_json()

    def _changed(self, values: Mapping[str, Any] | None) -> dict[str, Any]:
        changed = {}
        for name, given in (values or {}).items():
            parameter = self.parameters.get(name)
            if parameter is None:
                raise unknown_choice("parameter", name, [each.name for each in self.parameters])
            try:
                changed[name] = conformed(given, parameter.type, parameter.value)
            except ValueError as problem:
                raise bad_option(f"the parameter '{name}' cannot have this value: {problem}") from None
        return changed


def load_effect(
    source: BinarySource, *, env: str = "auto", sampler_types: SamplerTypes | None = None, fold_preshaders: bool = True
) -> Effect:
    """Read a compiled Direct3D 9 effect (fx_2_0), or an XNB file that holds one.

    Args:
        source: A path (`os.PathLike`) or a file's content (`bytes`).
        env: As for `load`.
        sampler_types: As for `load`.
        fold_preshaders: Make each preshader part of its shader, which then needs only the parameters. Otherwise the
            registers that it fills are uniforms, whose values `Effect.registers` gives.

    Raises:
        CompileError: The file is unreadable, damaged or no effect. It lists the errors of every shader.
        UnsupportedError: It is an XNB file of another asset, or an effect for MonoGame or the Xbox 360.
    """
    reading = ReadOptions(env=env, sampler_types=sampler_types)
    name, content = open_source(source)
    if isinstance(content, str):
        raise bad_option("an effect is a path or bytes, not a str", "to read a file, pass a pathlib.Path")
    archive = EffectArchive(name, content)
    shaders: list[Shader] = []
    errors: list[Error] = []
    for shader in archive.shaders:
        try:
            if isinstance(shader, Error):
                raise shader
            shaders.append(_load(shader, reading, fold_preshaders))
        except Error as error:
            errors.append(error)
    if errors:
        kind = UnsupportedError if all(isinstance(error, UnsupportedError) for error in errors) else CompileError
        raise kind([diagnostic for error in errors for diagnostic in error.diagnostics][:MAX_ERRORS])
    return Effect(archive, shaders)
