"""Damage that knows GLSL: it changes what a shader says, and often leaves one that still compiles."""

import re
from collections.abc import Callable, Sequence
from random import Random

from tools.fuzz import glsl_words as words

_TOKEN = re.compile(r"([A-Za-z_]\w*|\.?\d[\w.]*|[-+*/%<>=!&|^]+)")
_DECLARATION = re.compile(r"^(?:layout|uniform|buffer|in|out|shared|const|struct)\b(?:[^;{}]|\{[^{}]*\})*;", re.M)
_STORAGE = re.compile(r"\b(?:uniform|buffer|in|out|shared|const)\b")
_TYPED_NAME = re.compile(r"\b(?:[a-z]\w*(?:vec|mat)\d\w*|vec\d|mat\d|float|u?int|bool|[iu]?(?:sampler|image)\w+) (\w+)")
_DIRECTIVES = """
    #define X(a, b) a ## b
    #define float double
    #define const
    #define main() main(void)
    #undef GL_ES
    #if __VERSION__ > 300 && defined(GL_ES)
    #if 1 / 0
    #ifdef VULKAN
    #elif 1
    #else
    #endif
    #line 0x7fffffff 3
    #line 7 "a"
    #include "missing.glsl"
    #pragma STDGL invariant(all)
    #pragma use_vulkan_memory_model
    #pragma optimize(off)
    #extension all : warn
    #extension all : disable
    #error
""".strip().split("\n    ")
_FRAMES = (
    "if (false) { @ }",
    "for (int i_ = 0; i_ < 2; i_++) { @ continue; }",
    "do { @ break; } while (true);",
    "while (true) { @ }",
    "switch (1) { case 1: @ default: break; }",
    "@ return;",
    "@ discard;",
)


def _swaps() -> dict[str, list[str]]:
    """For each word, those that it may become."""
    groups = [
        *(words.VARIABLES, words.FUNCTIONS, words.STATEMENTS, words.OPAQUE_TYPES, words.QUALIFIERS, words.FORMATS),
        *(words.VALUED_LAYOUTS, words.PLAIN_LAYOUTS, words.BINARY_OPERATORS, words.ASSIGNMENTS, words.SWIZZLES),
        *(words.NUMBER_TYPES, words.PLAIN_TYPES, words.EXTENSIONS, ["enable", "require", "warn", "disable"]),
    ]
    return {word: group for group in groups for word in group}


class GlslMutator:
    def __init__(self, originals: Sequence[str]) -> None:
        self._swaps = _swaps()
        self._declarations = list(dict.fromkeys(found for text in originals for found in _DECLARATION.findall(text)))
        self._ways: list[Callable[[str, Random], str]] = [
            *[self._swap_word] * 5,
            *(self._swap_everywhere, self._qualify, self._qualify, self._borrow, self._set_language),
            *(_swap_name, _make_array, _specialize, _frame, _add_directive),
        ]

    def __call__(self, text: str, chance: Random) -> str:
        return chance.choice(self._ways)(text, chance)

    def _other(self, word: str, chance: Random) -> str:
        """A neighbour in a table is the most likely to fit."""
        if word not in self._swaps:
            return chance.choice(words.INTEGERS if word.isdigit() else words.FLOATS)
        group = self._swaps[word]
        near = group[(group.index(word) + chance.randrange(-4, 5)) % len(group)]
        return near if chance.random() < 0.6 else chance.choice(group)

    def _choose(self, parts: list[str], chance: Random) -> int:
        places = [at for at in range(1, len(parts), 2) if parts[at] in self._swaps or parts[at][0].isdigit()]
        return chance.choice(places or [0])

    def _swap_word(self, text: str, chance: Random) -> str:
        parts = _TOKEN.split(text)
        at = self._choose(parts, chance)
        parts[at] = self._other(parts[at], chance)
        return "".join(parts)

    def _swap_everywhere(self, text: str, chance: Random) -> str:
        parts = _TOKEN.split(text)
        word = parts[self._choose(parts, chance)]
        other = self._other(word, chance)
        return "".join(other if part == word else part for part in parts)

    def _qualify(self, text: str, chance: Random) -> str:
        valued = f"layout({chance.choice(words.VALUED_LAYOUTS)} = {chance.choice(words.INTEGERS)})"
        qualifier = chance.choice(
            [valued, f"layout({chance.choice(words.PLAIN_LAYOUTS)})", chance.choice(words.QUALIFIERS)]
        )
        found = _any_match(chance.choice([_STORAGE, _TYPED_NAME]), text, chance)
        return f"{text[: found.start()]}{qualifier} {text[found.start() :]}" if found else text

    def _borrow(self, text: str, chance: Random) -> str:
        found = _any_match(_DECLARATION, text, chance)
        at = found.start() if found else len(text)
        return f"{text[:at]}{chance.choice(self._declarations)}\n{text[at:]}"

    def _set_language(self, text: str, chance: Random) -> str:
        line = chance.choice(
            [
                f"#version {chance.choice(words.VERSIONS)}",
                rf"\g<0>\n#extension {chance.choice(words.EXTENSIONS)} : enable",
            ]
        )
        return re.sub(r"#version.*", line, text, count=1)


def _any_match(pattern: re.Pattern[str], text: str, chance: Random) -> re.Match[str] | None:
    found = list(pattern.finditer(text))
    return chance.choice(found) if found else None


def _swap_name(text: str, chance: Random) -> str:
    names = _TYPED_NAME.findall(text) or ["main"]
    found = _any_match(re.compile(rf"\b{chance.choice(names)}\b"), text, chance)
    return text[: found.start()] + chance.choice(names) + text[found.end() :] if found else text


def _make_array(text: str, chance: Random) -> str:
    """A variable or member becomes an array, and each use of it takes an element."""
    found = _any_match(_TYPED_NAME, text, chance)
    if found is None:
        return text
    uses = re.sub(rf"\b{found[1]}\b", rf"\g<0>[{chance.choice('0011')}]", text[found.end() :])
    return f"{text[: found.end()]}[{chance.choice(['', '2', '2', '3', '70000'])}]{uses}"


def _specialize(text: str, chance: Random) -> str:
    """A number becomes a specialisation constant."""
    start = _DECLARATION.search(text)
    found = _any_match(re.compile(r"(?<![\w.])\d+(\.\d+)?(?![\w.])"), text, chance)
    if start is None or found is None or found.start() < start.start():
        return text
    id = chance.randrange(1000)
    constant = f"layout(constant_id = {id}) const {'float' if found[1] else 'int'} k{id} = {found[0]};\n"
    return f"{text[: start.start()]}{constant}{text[start.start() : found.start()]}k{id}{text[found.end() :]}"


def _frame(text: str, chance: Random) -> str:
    found = _any_match(re.compile(r"(?<=[ \t])[\w.\[\]]+ ?(?:[-+*]?= |\().*;$", re.M), text, chance)
    return (
        text[: found.start()] + chance.choice(_FRAMES).replace("@", found[0]) + text[found.end() :] if found else text
    )


def _add_directive(text: str, chance: Random) -> str:
    lines = text.split("\n")
    lines.insert(chance.randrange(len(lines)) + 1, chance.choice(_DIRECTIVES))
    return "\n".join(lines)
