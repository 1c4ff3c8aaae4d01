"""Which GLSL a unit is written in, and so which gates are open at the place being read."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import NO_POS, Draft, Report
from shadeloom.glsl.cursor import Cursor
from shadeloom.glsl.directives import Preprocessed
from shadeloom.glsl.extensions import EXTENDED_EXTENSIONS, supported_extensions
from shadeloom.glsl.features import NEVER, STAGE_NAMES, Gate
from shadeloom.ir.module import CLASSIC_STAGES, Stage

_LAST_WITHOUT_PROFILES: Final = 140
_FIRST_ES_VERSION: Final = 100


@final
class Language:
    """Under `auto` both `vulkan` and `opengl` are true: the source may use what either dialect has.

    `is_extended` says whether anything of `glsl.extended` can be available.
    """

    def __init__(self, source: Preprocessed, stage: Stage, env: str, cursor: Cursor, report: Report) -> None:
        self.version = source.version
        self.es = source.es
        self.stage = stage
        self.auto = env == "auto"
        self.vulkan = env != "opengl" and source.version >= (310 if source.es else 140)
        self.opengl = self.auto or env == "opengl"
        self.makes_vulkan = env != "opengl"
        self.used_vulkan = not self.opengl  # the source has shown itself to be in Vulkan's dialect
        self.compatibility = not self.es and (
            source.profile == "compatibility"
            or source.version <= _LAST_WITHOUT_PROFILES
            or "GL_ARB_compatibility" in source.extensions
        )
        self._lacks_version = source.version_pos == NO_POS
        self.is_extended = stage not in CLASSIC_STAGES or any(name in EXTENDED_EXTENSIONS for name in source.extensions)
        self._extensions = source.extensions
        self._cursor = cursor
        self._report = report
        self._tolerated: set[str] = set()

    @property
    def name(self) -> str:
        return _version_name(self.version, self.es)

    def allows(self, gate: Gate) -> bool:
        return self._in_place(gate) and (self.has_version(gate) or self._opening_extension(gate) != "")

    def allows_next(self, gate: Gate) -> bool:
        """As `allows`, for the token that is yet to be read: an `#extension` line may stand right before it."""
        return self._in_place(gate) and (self.has_version(gate) or self._opening_extension(gate, 1) != "")

    def allows_quietly(self, gate: Gate) -> bool:
        """Whether `require` would have nothing to do, so that a hot path need not word its argument."""
        return not gate.dialect and self._in_place(gate) and self.has_version(gate)

    def tolerates(self, gate: Gate) -> bool:
        """Whether `require` would let this pass, if only with a warning."""
        return self.allows(gate) or self._drivers_keep(gate)

    def require(self, gate: Gate, pos: int, what: str) -> bool:
        """Check that a feature is there, and else say what would provide it. `what` starts a sentence."""
        if self._in_place(gate):
            if gate.dialect == "vulkan":
                self.used_vulkan = True
            if self.has_version(gate):
                return True
            extension = self._opening_extension(gate)
            if extension:
                if self._behaviour(extension) == "warn":
                    self._report.warning("extension", pos, f"{what} uses the extension {extension}")
                return True
            if self._drivers_keep(gate):
                self._warn_of_leniency(gate, pos, what)
                return True
        self.refuse(gate, pos, what)
        return False

    def refuse(self, gate: Gate, pos: int, what: str) -> Draft:
        """Report a closed gate."""
        if not self.has_stage(gate):
            known = [stage for stage in gate.stages if self.is_extended or stage in CLASSIC_STAGES]
            stages = " and ".join([STAGE_NAMES[stage] for stage in known or gate.stages])
            message = f"{what} is not available in {STAGE_NAMES[self.stage]} shaders"
            return self._report.error("stage", pos, message).hint(f"only {stages} shaders have it")
        if gate.dialect == "opengl" and not self.opengl:
            error = self._report.error("dialect", pos, f"{what} is not part of GLSL for Vulkan")
            return error.hint("the environment 'auto' takes OpenGL's dialect, and makes Vulkan SPIR-V of it")
        if gate.dialect == "vulkan" and not self.vulkan:
            error = self._report.error("dialect", pos, f"{what} is only part of GLSL for Vulkan")
            if self.makes_vulkan:
                return error.hint(f"that dialect starts at `#version {'310 es' if self.es else '140'}`")
            return error.hint("choose the environment 'auto' or a Vulkan one")
        return self._refuse_version(gate, pos, what)

    def has_version(self, gate: Gate) -> bool:
        if self.es:
            return gate.es_first <= self.version <= gate.es_last
        if self.version < gate.desktop_first:
            return False
        return self.version <= gate.desktop_last or (gate.compatibility and self.compatibility)

    def has_stage(self, gate: Gate) -> bool:
        return not gate.stages or self.stage in gate.stages

    def enabled(self, extension: str) -> bool:
        return self._behaviour(extension) != "disable"

    def asks_for(self, extension: str) -> bool:
        """Whether it is enabled in earnest, so that its restrictions hold too. `all : warn` does not count."""
        return self._behaviour(extension) in ("enable", "require")

    def _in_place(self, gate: Gate) -> bool:
        if not self.has_stage(gate):
            return False
        if gate.dialect:
            return self.vulkan if gate.dialect == "vulkan" else self.opengl
        return True

    def _drivers_keep(self, gate: Gate) -> bool:
        """Desktop drivers commonly let a core profile use what it has dropped, and so does `auto`."""
        kept = gate.drivers or (gate.compatibility and self.version >= gate.desktop_first)
        return self.auto and kept and not self.es and self._in_place(gate)

    def _warn_of_leniency(self, gate: Gate, pos: int, what: str) -> None:
        if what in self._tolerated:
            return
        self._tolerated.add(what)
        if gate.drivers:
            self._report.warning("version", pos, f"{what} is not part of {self.name}, though many drivers take it")
        else:
            self._report.warning("deprecated", pos, f"{what} is not in the core profile of {self.name}")

    def _behaviour(self, extension: str, ahead: int = 0) -> str:
        """The latest `#extension` line above the last token read, or one that far `ahead` of it, decides."""
        changes = self._extensions.get(extension)
        if changes is None:
            return "disable"
        low, high = 0, len(changes)
        while low < high:
            middle = (low + high) // 2
            if changes[middle][0] < max(self._cursor.index + ahead, 1):
                low = middle + 1
            else:
                high = middle
        return changes[low - 1][1] if low else "disable"

    def _opening_extension(self, gate: Gate, ahead: int = 0) -> str:
        if self._extensions:
            for extension, lowest in gate.extensions:
                if self.version >= lowest and self._behaviour(extension, ahead) != "disable":
                    return extension
        return ""

    def _refuse_version(self, gate: Gate, pos: int, what: str) -> Draft:
        first, last = (gate.es_first, gate.es_last) if self.es else (gate.desktop_first, gate.desktop_last)
        if self.version > last:
            error = self._report.error("version", pos, f"{what} was removed after {_version_name(last, self.es)}")
            if gate.compatibility and not self.es:
                error.hint(f"`#version {self.version} compatibility` keeps it")
            return error
        error = self._report.error("version", pos, f"{what} is not available in {self.name}")
        if self._lacks_version and gate.es_first <= _FIRST_ES_VERSION:
            error.hint("there is no #version: a shader for WebGL 1 or OpenGL ES 2 needs `#version 100`")
        ways: list[str] = []
        if first != NEVER:
            ways.append(f"`#version {first}{' es' if self.es else ''}`")
        for extension, lowest in gate.extensions:
            if self.version >= lowest and extension in supported_extensions(self.es):
                ways.append(f"`#extension {extension} : enable`")
                break
        if ways:
            return error.hint("it needs " + " or ".join(ways))
        other = gate.desktop_first if self.es else gate.es_first
        if other != NEVER:
            error.hint(f"{_version_name(other, not self.es)} has it")
        return error


def _version_name(version: int, es: bool) -> str:
    return f"{'ESSL' if es else 'GLSL'} {version}"
