"""Which versions, extensions, dialects and stages have a feature of the language.

A gate is written as words, of which any one version or extension opens it:

    130 300es            from GLSL 1.30 and from ESSL 3.00; a profile that is not listed needs an extension
    110-410 100es-100es  up to and including a version
    compat               whatever the upper bound, the compatibility profile keeps it
    drivers              desktop drivers commonly take it in any version, so `auto` only warns
    ARB_gpu_shader5      with that extension, in any version
    EXT_gpu_shader5@310  with that extension, from that version on

Other words narrow it: `vulkan` or `opengl` to that dialect, and names of stages (`frag`, `comp`...) to those. A gate
with no version and no extension is open in every version.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.module import Stage

NEVER: Final = 10_000

STAGE_NAMES: Final = {
    Stage.VERT: "vertex",
    Stage.TESC: "tessellation control",
    Stage.TESE: "tessellation evaluation",
    Stage.GEOM: "geometry",
    Stage.FRAG: "fragment",
    Stage.COMP: "compute",
    Stage.TASK: "task",
    Stage.MESH: "mesh",
    Stage.RGEN: "ray generation",
    Stage.RINT: "intersection",
    Stage.RAHIT: "any-hit",
    Stage.RCHIT: "closest-hit",
    Stage.RMISS: "miss",
    Stage.RCALL: "callable",
}


@final
class Gate:
    def __init__(self, text: str) -> None:
        self.desktop_first = NEVER
        self.desktop_last = NEVER
        self.es_first = NEVER
        self.es_last = NEVER
        self.compatibility = False
        self.drivers = False
        self.dialect = ""
        self.stages: list[Stage] = []
        self.extensions: list[tuple[str, int]] = []  # each with its lowest version
        for word in text.split():
            self._read(word)
        if self.desktop_first == NEVER and self.es_first == NEVER and not self.extensions:
            self.desktop_first = 0
            self.es_first = 0

    def _read(self, word: str) -> None:
        if word[:3].isdigit():
            first, _, last = word.replace("es", "").partition("-")
            if word.endswith("es"):
                self.es_first, self.es_last = int(first), int(last or NEVER)
            else:
                self.desktop_first, self.desktop_last = int(first), int(last or NEVER)
        elif word == "compat":
            self.compatibility = True
        elif word == "drivers":
            self.drivers = True
        elif word == "vulkan" or word == "opengl":
            self.dialect = word
        elif "_" in word:
            name, _, lowest = word.partition("@")
            self.extensions.append(("GL_" + name, int(lowest or 0)))
        else:
            self.stages.append(Stage(word))


_GATES: Final[dict[str, Gate]] = {}


def gate(text: str) -> Gate:
    found = _GATES.get(text)
    if found is None:
        found = _GATES[text] = Gate(text)
    return found
