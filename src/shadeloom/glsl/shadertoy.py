"""Shadertoy's files, which are fragment shaders without their surroundings.

A toy defines `mainImage`, and uses uniforms that the site declares. Both are supplied here as tokens, before and after
the toy's own, so that its line numbers stay. All toys get the same plain uniforms, unless they declare one themselves,
and the channels that they use.
"""

from __future__ import annotations

import re
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.directives import Preprocessed
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.lexer import Lexer
from shadeloom.preprocess.tokens import Token

# The site's language comes first. Toys that were written for other players often need what only desktop GLSL has.
VERSIONS: Final = (300, 450)
DEFINES: Final = {"HW_PERFORMANCE": "1"}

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
    **{f"iChannel{number}": "sampler2D" for number in range(4)},
}
_TYPE_WORDS: Final = ("float", "int", "vec", "sampler")
_MAIN: Final = """
out vec4 toyColor;
void main() {
    vec4 color = vec4(0.0);
    mainImage(color, gl_FragCoord.xy);
    toyColor = color;
}
"""


def is_toy(text: str) -> bool:
    code = re.sub(r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)", " ", text)
    return re.search(r"\bmainImage\b", code) is not None and re.search(r"\bmain\s*\(", code) is None


def surround(source: Preprocessed, report: Report) -> None:
    """Make a whole shader of a toy's tokens."""
    used = {token.text for token in source.tokens}
    wanted = {name for name, type in _UNIFORMS.items() if name in used or type != "sampler2D"}
    wanted -= _declared_globals(source.tokens)
    lines = [f"precision highp {type};" for type in _PRECISIONS if source.es]
    lines += [f"uniform {type} {name};" for name, type in _UNIFORMS.items() if name in wanted]
    before, after = _tokens("\n".join(lines), report), _tokens(_MAIN, report)
    source.tokens = [*before, *source.tokens[:-1], *after, source.tokens[-1]]
    for history in source.extensions.values():
        history[:] = [(index and index + len(before), behaviour) for index, behaviour in history]


def _declared_globals(tokens: list[Token]) -> set[str]:
    names: set[str] = set()
    depth, previous = 0, ""
    for token in tokens:
        if token.kind in (tk.LPAREN, tk.LBRACE):
            depth += 1
        elif token.kind in (tk.RPAREN, tk.RBRACE):
            depth -= 1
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
