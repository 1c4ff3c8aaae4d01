"""Damage for any language of tokens and lines.

Random characters rarely get past a parser. So most damage puts in a token that some original has between the same
neighbours, or one of the same kind from the same file. That needs no grammar, and often gives a file that parses.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from random import Random

from tools.fuzz.reader import Sample

_TOKEN = re.compile(rb'("(?:[^"\\\n]|\\.)*"|\d[\w.]*|[%@$]?\w+|[-+*/<>=!&|]+|\S)')
_COUNTS = b"0 1 2 3 4 5 8 16 31 32 33 64 255 256 2048".split()
_NUMBERS = _COUNTS + b"65535 65536 1000000 2147483647 2147483648 4294967295 4294967296 18446744073709551616".split()
_NUMBERS += b"-1 -2147483648 0.0 -0.0 0.5 1e38 1e39 1e-46 1e999 0x 0xffffffff 0x1p+99999999999 089 1. 1e".split()
_ODD = rb"""' " \ ; , . : # ## ( ) [ ] { } < > = % @ $ ! | - /* */ // "" "\ nan inf""".split()
_ODD += [b"\0", b"\r", b"\xff", b"9" * 5000, b"a" * 5000]
_ODD += [each.encode() for each in "\u00e9\u00b2\u0663\u2028\u00a0\ufeff\U0001f600"]
_LONGEST = 200_000


class TextMutator:
    """`odd_tokens` are the language's own, which no original need have."""

    def __init__(self, originals: Sequence[Sample], odd_tokens: Sequence[bytes] = ()) -> None:
        self._odd = [*_ODD, *odd_tokens]
        self._files = [sample.data.split(b"\n") for sample in originals]
        between: dict[tuple[bytes, bytes], dict[bytes, None]] = defaultdict(dict)
        for line in dict.fromkeys(line for lines in self._files for line in lines):
            tokens = [b"", *_TOKEN.findall(line), b""]
            for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
                between[_shape(before), _shape(after)][token] = None
        self._between = {neighbours: list(tokens) for neighbours, tokens in between.items()}

    def __call__(self, data: bytes, chance: Random) -> bytes:
        if chance.random() < 0.01:
            return data[: chance.randrange(len(data) + 1)]
        lines = data.split(b"\n")
        at = chance.randrange(len(lines))
        parts = _TOKEN.split(lines[at])  # The tokens are at the odd places.
        if len(parts) == 1 or chance.random() < 0.25:
            self._damage_lines(lines, at, chance)
        else:
            self._damage_token(parts, lines, chance)
            lines[at] = b"".join(parts)
        return b"\n".join(lines)[:_LONGEST]

    def _damage_lines(self, lines: list[bytes], at: int, chance: Random) -> None:
        end, other = at + chance.choice([1, 1, 1, 2, 3, 8]), chance.randrange(len(lines))
        run = lines[at:end]
        match chance.randrange(5):
            case 0:
                del lines[at:end]
            case 1:
                del lines[at:end]
                lines[other:other] = run
            case 2:
                lines[other:other] = run
            case 3:
                lines[at:at] = run * (300 if chance.random() < 0.03 else 1)
            case _:
                donor = chance.choice(self._files)
                start = chance.randrange(len(donor))
                lines[at:at] = donor[start : start + len(run)]

    def _damage_token(self, parts: list[bytes], lines: list[bytes], chance: Random) -> None:
        at = chance.randrange(1, len(parts), 2)
        end = at + chance.choice([1, 1, 3, 5, 7])
        way = chance.random()
        if way < 0.35:
            before, after = parts[at - 2] if at > 1 else b"", b"".join(parts[at + 2 : at + 3])
            parts[at] = chance.choice(self._between.get((_shape(before), _shape(after)), self._odd))
        elif way < 0.75:
            parts[at] = _of_the_same_kind(parts[at], lines, chance)
        elif way < 0.82:
            parts[at] = chance.choice([b"", parts[at], parts[at] + b" "]) + chance.choice(self._odd)
        elif way < 0.88:
            del parts[at:end]
        elif way < 0.94:
            parts[at:at] = [*parts[at:end], b" "] * (chance.choice([40, 300, 5000]) if chance.random() < 0.15 else 1)
        else:
            donor = _TOKEN.split(chance.choice(chance.choice([lines, chance.choice(self._files)])))
            parts[at:] = donor[min(at, len(donor) - 1) :]


def _shape(token: bytes) -> bytes:
    """Ids, numbers and strings are all alike."""
    first = token[:1]
    return b"0" if first.isdigit() else first if first in b'%@$"' else token


def _kind(token: bytes) -> bytes:
    first = token[:1]
    return b"a" if first.isalpha() else _shape(token) if first.isdigit() or first in b'%@$"' else b"+"


def _of_the_same_kind(token: bytes, lines: list[bytes], chance: Random) -> bytes:
    if token[:1].isdigit() and chance.random() < 0.7:
        return chance.choice(_NUMBERS)
    if token[-1:].isdigit() and chance.random() < 0.3:  # such as a register or a vector type
        return token.rstrip(b"0123456789") + chance.choice(_COUNTS)
    for _ in range(8):
        alike = [each for each in _TOKEN.findall(chance.choice(lines)) if _kind(each) == _kind(token)]
        if alike:
            return bytes(chance.choice(alike))
    return token
