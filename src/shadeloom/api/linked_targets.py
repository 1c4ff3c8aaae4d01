"""Writes all the stages of a linked program for one target.

The options that add to a stage's interface are applied first. Then whatever the target's writer would choose for each
stage alone is chosen for all of them, and only then is each stage written.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Final

from shadeloom.api.formats import Target
from shadeloom.api.linked_sources import joined
from shadeloom.api.options import WriteOptions
from shadeloom.api.output import Output
from shadeloom.api.pipeline import apply_options
from shadeloom.api.shader import Shader
from shadeloom.diagnostics import CompileError, Error, Report, UnsupportedError
from shadeloom.ir.clone import clone
from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.passes.link import Linked
from shadeloom.passes.link.forms import gather_together, locate_uniforms_together, number_together
from shadeloom.passes.link.stages import last_vertex_stage, stage_of
from shadeloom.passes.link.variants import stand_ins
from shadeloom.passes.resources.gather import plain_uniforms

_OPENGL_DIALECTS: Final = {"glsl": 330, "essl": 300}  # with the version that each starts from
_SPIRV: Final = ("spirv", "spvasm")
_GATHERING: Final = (*_SPIRV, "vkglsl", "hlsl", "msl", "wgsl")
_NO_CLIP_CHANGES: Final = {"flip_y": False, "depth_range": None, "half_pixel": False}
_NO_CONVENTIONS: Final[dict[str, object]] = {**_NO_CLIP_CHANGES, "alpha_test": None, "attribute_swizzles": {}}


class Writing:
    """Copies of a program's stages, on their way to being written once. `reports` has them in pipeline order."""

    def __init__(self, linked: Linked, shaders: Mapping[str, Shader], options: WriteOptions) -> None:
        self._linked = linked
        self._shaders = {clone(module): shaders[stage_of(module)] for module in linked.modules}
        self.modules = list(self._shaders)
        self.reports = {module: Report(shader._sources) for module, shader in self._shaders.items()}
        self._declared = {variable for module in self.modules for variable in plain_uniforms(module)}
        self._options = {module: _for_stage(options, module, self.modules) for module in self.modules}

    @property
    def report(self) -> Report:
        """For what is about the whole program."""
        return self.reports[self.modules[0]]

    def apply_interface_options(self) -> None:
        def apply(module: Module) -> None:
            options = self._options[module]
            apply_options(module, self.reports[module], options.replace(optimize=False, fast_math=()))
            module.is_shadertoy = False
            self._options[module] = options.replace(constants={}, warn_unset="never", **_NO_CONVENTIONS)
            self.reports[module].finish()

        _for_each(self.modules, apply)
        taken = {variable.name for variable in self._declared}
        for variable in self._added_uniforms():
            while variable.name in taken:  # by a uniform of another stage
                variable.name += "_"

    def _added_uniforms(self) -> list[Variable]:
        return [each for module in self.modules for each in plain_uniforms(module) if each not in self._declared]

    def declarers(self) -> list[Module]:
        """The modules whose resources a target numbers: the stages, after what stands in for the other variants."""
        return [stand_ins(self._linked.inherited), *self.modules]

    def gather(self) -> None:
        gather_together(self.reports, self._linked.bindings, self._added_uniforms())

    def write(self, target: Target, only: str | None = None) -> dict[str, Output]:
        """Every stage, or `only` that one."""
        outputs: dict[str, Output] = {}

        def write(module: Module) -> None:
            stage, shader = str(stage_of(module)), self._shaders[module]
            warnings = self.reports[module].finish()
            outputs[stage] = output = shader._write(module, target, self._options[module])
            output.warnings += warnings

        _for_each([module for module in self.modules if only in (None, stage_of(module))], write)
        return outputs


def _for_each(modules: list[Module], step: Callable[[Module], None]) -> None:
    """Raises once, with the errors of all."""
    errors: list[Error] = []
    for module in modules:
        try:
            step(module)
        except (CompileError, UnsupportedError) as error:
            errors.append(error)
    if errors:
        raise joined(errors)


def _for_stage(options: WriteOptions, module: Module, modules: list[Module]) -> WriteOptions:
    """Each option goes only to the stages that it is about. The first stage complains of an unknown constant."""
    if module is not last_vertex_stage(modules):
        options = options.replace(**_NO_CLIP_CHANGES)
    if stage_of(module) is not Stage.FRAG:
        options = options.replace(alpha_test=None)
    if stage_of(module) is not Stage.VERT:
        options = options.replace(attribute_swizzles={})
    ids = {each.name: each.id for other in modules for each in other.spec_constants}
    own = {key for each in module.spec_constants for key in (each.name, each.id)}
    known = {key for other in modules for each in other.spec_constants for key in (each.name, each.id)}
    constants: dict[int | str, float] = {}
    for key, value in options.constants.items():
        if key in own or (key not in known and module is modules[0]):
            constants[key] = value
        elif isinstance(key, str) and ids.get(key, -1) >= 0 and ids[key] in own:  # a name stands for its id
            constants[ids[key]] = value
    return options.replace(constants=constants)


def write_program(
    linked: Linked, shaders: Mapping[str, Shader], env: str, target: Target, options: WriteOptions, only: str | None
) -> dict[str, Output]:
    """If `only` one stage is wanted, the others are written just where it depends on their code."""
    if target.name in _OPENGL_DIALECTS:
        return _write_for_opengl(linked, shaders, target, options)
    writing = Writing(linked, shaders, options)
    if target.name in _GATHERING:
        writing.apply_interface_options()
        if target.name in _SPIRV and env == "opengl":
            locate_uniforms_together(writing.modules, writing.report)
        else:
            writing.gather()
        if target.name == "hlsl":
            from shadeloom.hlsl.linked import line_up_signatures

            line_up_signatures(writing.modules)
        if options.preset is None:
            pin_slots(writing, target)
    return writing.write(target, only)


def pin_slots(writing: Writing, target: Target) -> None:
    if target.name == "hlsl":
        from shadeloom.hlsl.linked import pin_for_hlsl

        pin_for_hlsl(writing.declarers(), writing.report, target.version)
    elif target.name == "msl":
        from shadeloom.msl.slots import pin_indices

        number_together(writing.declarers(), pin_indices)
    elif target.name == "wgsl":
        from shadeloom.wgsl.bindings import pin_bindings

        number_together(writing.declarers(), pin_bindings)


def _write_for_opengl(
    linked: Linked, shaders: Mapping[str, Shader], target: Target, options: WriteOptions
) -> dict[str, Output]:
    """Only writing a stage shows which version it needs, and which names it must change. All then follow suit."""
    from shadeloom.glsl.writer.linked import disputed_names, fit_to_opengl

    def attempt(target: Target, version: int, avoided: list[str]) -> dict[str, Output]:
        writing = Writing(linked, shaders, options)
        writing.apply_interface_options()
        for module in writing.modules:
            module.avoided_names += tuple(avoided)
        fit_to_opengl(writing.modules, linked, writing.report, target.name, version)
        return writing.write(target)

    own = [module.version for module in linked.modules if module.language == target.name == "glsl"]
    version = int(target.version or max(own, default=_OPENGL_DIALECTS[target.name]))
    outputs = attempt(target, version, [])
    written = {int(output.code.split(maxsplit=2)[1]) for output in outputs.values()}
    if written != {version}:
        version = max(written)
        target = target if len(written) == 1 else target.with_version(str(version))
        outputs = attempt(target, version, [])
    apart = {name for module in linked.modules for name in module.avoided_names}
    disputed = [name for name in disputed_names(each.reflection for each in outputs.values()) if name not in apart]
    return attempt(target, version, disputed) if disputed else outputs
