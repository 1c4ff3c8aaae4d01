"""Shadertoy's files, which are fragment shaders without their surroundings.

A toy defines `mainImage`, and uses uniforms that the site declares. Both are supplied here as tokens, before and after
the toy's own, so that its line numbers stay. All toys get the same plain uniforms, unless they declare one themselves,
and the channels that they use.
"""

from __future__ import annotations

from collections.abc import Collection
from itertools import pairwise
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.directives import Preprocessed
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.lexer import Lexer
from shadeloom.preprocess.tokens import Token

# The site's language comes first. Toys that were written for other players often need what only desktop GLSL has.
VERSIONS: Final = (300, 450)
DEFINES: Final = {"HW_PERFORMANCE": "1"}

CHANNELS: Final = ("iChannel0", "iChannel1", "iChannel2", "iChannel3")

_PRECISIONS: Final = "float int sampler2D sampler3D samplerCube".split()
_UNIFORMS: Final = {
    "iResolution": "vec3",
    "iTime": "float",
    "iTimeDelta": "float",
    "iFrameRate": "float",
    "iFrame": "int",
    "iChannelTime": "float[4]",
    "iChannelResolution": "vec3[4]",
    "iMouse": "vec4",
    "iDate": "vec4",
    "iSampleRate": "float",
}
_IF_USED: Final = {"iGlobalTime": "float", **dict.fromkeys(CHANNELS, "sampler2D")}
_TYPE_WORDS: Final = ("float", "int", "vec", "sampler")
_MAIN: Final = """
out vec4 toyColor;
void main() {
    vec4 color = vec4(0.0);
    mainImage(color, gl_FragCoord.xy);
    toyColor = color;
}
"""


def is_toy(source: Preprocessed) -> bool:
    """A `main` for other players may be there, in a branch of `#if` that is not taken."""
    words = [token.text for token in source.tokens]
    return "mainImage" in words and ("void", "main") not in pairwise(words)


def surround(source: Preprocessed, report: Report, cubes: Collection[str]) -> None:
    """Make a whole shader of a toy's tokens. `cubes` are the channels that hold cube maps."""
    used = {token.text for token in source.tokens}
    types = _UNIFORMS | {name: "samplerCube" if name in cubes else _IF_USED[name] for name in _IF_USED if name in used}
    declared = _declared_globals(source.tokens)
    lines = [f"precision highp {type};" for type in _PRECISIONS if source.es]
    lines += [f"uniform {type} {name};" for name, type in types.items() if name not in declared]
    before, after = _tokens("\n".join(lines), report), _tokens(_MAIN, report)
    source.tokens = [*before, *source.tokens[:-1], *after, source.tokens[-1]]
    for history in source.extensions.values():
        history[:] = [(index and index + len(before), behaviour) for index, behaviour in history]


def _declared_globals(tokens: list[Token]) -> set[str]:
    """The members of a uniform block count too."""
    names: set[str] = set()
    depth, previous = 0, ""
    for index, token in enumerate(tokens):
        if token.kind == tk.LPAREN or (token.kind == tk.LBRACE and tokens[max(index - 2, 0)].text != "uniform"):
            depth += 1
        elif token.kind in (tk.RPAREN, tk.RBRACE):
            depth = max(depth - 1, 0)
        elif depth == 0 and (previous == "," or previous.startswith(_TYPE_WORDS)):
            names.add(token.text)
        previous = token.text
    return names


def _tokens(text: str, report: Report) -> list[Token]:
    file = report.sources.add("<shadertoy>", text)
    lexer = Lexer(file.text, file.base, None)
    tokens = []
    while (token := lexer.next()).kind != tk.END:
        tokens.append(token)
    return tokens
