"""Cheap views of a preprocessed source, for a build that must tell its variants apart without compiling them."""

from __future__ import annotations

from shadeloom.glsl.directives import Preprocessed
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token


def spelled(source: Preprocessed) -> str:
    """Two sources with the same text here compile to the same code."""
    lines = [" ".join([token.text for token in source.tokens])]
    for kept in source.kept:
        lines.append(f"#{kept.name.text} {tk.join_tokens(kept.operands)} before {kept.index}")
    return "\n".join(lines)


def drop_bodies(source: Preprocessed, entry: str) -> None:
    """Leave the declarations. The entry point's body becomes empty, and other functions become prototypes."""
    tokens: list[Token] = []
    depth = 0
    is_in_body = False
    is_entry = False
    for token in source.tokens:
        kind = token.kind
        if kind == tk.LBRACE:
            if depth == 0 and tokens and tokens[-1].kind == tk.RPAREN:
                is_in_body = True
                tokens.append(token if is_entry else Token(tk.SEMICOLON, ";", token.pos))
            depth += 1
        elif kind == tk.RBRACE:
            depth -= 1
        if not is_in_body or kind == tk.EOF:
            tokens.append(token)
            is_entry = kind != tk.SEMICOLON and (is_entry or token.text == entry or token.text == "main")
        elif depth == 0:
            if is_entry:
                tokens.append(token)
            is_in_body = is_entry = False
    source.tokens = tokens
    for kept in source.kept:
        kept.index = 0
    for history in source.extensions.values():
        history[:] = [(0, history[-1][1])]


def resource_declarations(source: Preprocessed) -> str:
    """Of a source without bodies: the text of the declarations that can bear on its resources."""
    kept: list[str] = []
    start = 0
    depth = 0
    matters = False
    for token in source.tokens:
        kept.append(token.text)
        if token.kind == tk.IDENT:
            matters = matters or token.text in ("uniform", "buffer", "struct", "const")
        elif token.kind == tk.LBRACE:
            depth += 1
        elif token.kind == tk.RBRACE:
            depth -= 1
        elif token.kind == tk.SEMICOLON and depth == 0:
            if not matters:
                del kept[start:]
            start, matters = len(kept), False
    return " ".join(kept)
