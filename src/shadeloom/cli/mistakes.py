"""Advice for a command or a flag that does not exist: a slip of the finger, or a habit from another compiler."""

import os
from collections.abc import Sequence
from typing import Final

from shadeloom.api.formats import TARGETS
from shadeloom.diagnostics import suggest

# Flags of glslang, glslc and SPIRV-Cross, and what stands for them here. None is needed where that is empty.
_FOREIGN_FLAGS: Final = {
    "-V": "",
    "-c": "",
    "--aml": "",
    "--amb": "",
    "--auto-map-bindings": "",
    "--auto-map-locations": "",
    "-fauto-bind-uniforms": "",
    "-fauto-map-locations": "",
    "-G": "--env opengl",
    "--target-env": "--env",
    "-fshader-stage": "-S",
    "-fentry-point": "-e",
    "-finvert-y": "--flip-y",
    "--flip-vert-y": "--flip-y",
    "-MD": "--depfile FILE",
    "-MF": "--depfile FILE",
    "--optimize": "-O",
    "--optimise": "-O",
    "--define": "-D",
    "--include": "-I",
    "--es": "-t essl",
}


def advice_for_command(word: str, commands: Sequence[str]) -> str:
    if similar := suggest(word, commands):
        return f"did you mean '{similar}'?"
    if os.path.isfile(word):
        return f"to compile this file, write 'shadeloom compile {word}'"
    return f"the commands are {', '.join(commands)}"


def advice_for_flag(word: str, flags: Sequence[str]) -> str:
    """`flags` are those that the command has. The advice may be empty."""
    flag = word.partition("=")[0]
    ours = f"-t {flag[2:]}" if flag[2:] in TARGETS else _FOREIGN_FLAGS.get(flag)
    if ours == "":
        return "leave it out: that is the default"
    if ours is not None and ours.split()[0] in flags:
        return f"write '{ours}'"
    similar = suggest(flag, [each for each in flags if each.startswith("--")])
    return f"did you mean '{similar}'?" if similar else ""
