"""Damage for any format of 32-bit words."""

import struct
from collections.abc import Sequence
from random import Random

_EDGES = (0, 1, 2, 3, 4, 5, 8, 16, 32, 64, 255, 256, 0xFFFF, 0x10000, 0x3FFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
_FLOATS = (0x3F800000, 0x7F7FFFFF, 0x7F800000, 0xFF800000, 0x7FC00000, 0x7FF00000)

Part = list[int]


def words_of(data: bytes) -> list[int]:
    return list(struct.unpack_from(f"<{len(data) // 4}I", data))


def bytes_of(*parts: Sequence[int]) -> bytes:
    words = [word for part in parts for word in part]
    return struct.pack(f"<{len(words)}I", *words)


def damaged_word(word: int, chance: Random) -> int:
    """It may be a count, an offset, a float or a set of bit fields."""
    shift = chance.randrange(0, 32, 4)
    flipped = word ^ 1 << chance.randrange(32)
    other_field = word & ~(0xF << shift) | chance.randrange(16) << shift
    near = (word + chance.choice([-4, -2, -1, 1, 2, 4])) % (1 << 32)
    edge = chance.choice(_EDGES + _FLOATS)
    return chance.choice([flipped, other_field, near, edge, chance.randrange(20)])


def damaged_bytes(data: bytes, chance: Random) -> bytes:
    """Damage that knows nothing of the format."""
    at = chance.randrange(len(data) + 1)
    noise = chance.randbytes(chance.choice([1, 1, 2, 4]))
    before, after = data[:at], data[at + len(noise) :]
    return chance.choice([before, before + after, before + noise + data[at:], *[before + noise + after] * 5])


def rearrange(parts: list[Part], first: int, donor: list[Part], chance: Random) -> None:
    """Drop, move, repeat or borrow a few instructions, from `first` on."""
    at, other = (chance.randint(first, max(len(parts), first)) for _ in range(2))
    end = at + chance.choice([1, 1, 1, 2, 4])
    run = parts[at:end]
    match chance.randrange(5):
        case 0:
            del parts[at:end]
        case 1:
            del parts[at:end]
            parts[other:other] = run
        case 2:
            parts[other:other] = run
        case 3:
            parts[at:at] = run * (300 if chance.random() < 0.03 else 1)
        case _:
            start = len(donor) * at // max(len(parts), 1)
            parts[at:at] = donor[start : start + end - at]
