"""The 64-bit word of options that a compile is asked for, and that its container repeats."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from shadeloom.container.codes import name_of, stage_names

Shown = bool | int | str | list[str | int]


@dataclass(frozen=True)
class Flag:
    """One bit is a switch. A wider field is one of `choices`, or without any a set of stages."""

    name: str
    bit: int
    width: int = 1
    choices: tuple[str, ...] = ()

    def value_in(self, word: int) -> int:
        return word >> self.bit & (1 << self.width) - 1

    def shown(self, word: int) -> Shown:
        value = self.value_in(word)
        if self.width == 1:
            return bool(value)
        return name_of(value, self.choices) if self.choices else stage_names(value)


FLAGS: Final = {
    flag.name: flag
    for flag in (
        Flag("glslSeparable", 0),
        Flag("outputAssembly", 1),
        Flag("outputGpuBinaries", 2),
        Flag("outputPerfStats", 3),
        Flag("outputShaderReflection", 4),
        Flag("language", 5, 4, ("GLSL", "GLES", "SPIRV")),
        Flag("outputDebugInfo", 9, 4, ("NONE", "G0", "G1", "G2")),
        Flag("spillControl", 13, 4, ("DEFAULT_SPILL", "NO_SPILL")),
        Flag("outputThinGpuBinaries", 17),
        Flag("tessellationAndPassthroughGS", 18),
        Flag("prioritizeConsecutiveTextureInstructions", 19),
        Flag("enableFastMathMask", 20, 6),
        Flag("optLevel", 26, 3, ("DEFAULT", "NONE")),
        Flag("unrollControl", 29, 3, ("DEFAULT", "NONE", "ALL")),
        Flag("errorOnScratchMemUsage", 32),
        Flag("enableCBFOptimization", 33),
        Flag("enableWarpCulling", 34),
        Flag("enableMultithreadCompilation", 35),
        Flag("warnUninitControl", 36, 3, ("DEFAULT", "NONE", "ALL")),
    )
}
_FIRST_UNUSED_BIT: Final = 39


def show_flags(word: int) -> dict[str, Shown]:
    shown = {name: flag.shown(word) for name, flag in FLAGS.items()}
    if word >> _FIRST_UNUSED_BIT:
        shown["unknownBits"] = [bit for bit in range(_FIRST_UNUSED_BIT, 64) if word >> bit & 1]
    return shown


def flag_word(values: Mapping[str, int]) -> int:
    return sum(value << FLAGS[name].bit for name, value in values.items())
