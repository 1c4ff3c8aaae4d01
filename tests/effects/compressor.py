"""A small LZX compressor, written from the format's description with none of shadeloom's code."""

import random
import struct

VERBATIM, ALIGNED, STORED = 1, 2, 3
PRE_CODE = [4] * 12 + [5] * 8
ALIGNED_CODE = [2, 2, 3, 3, 4, 4, 4, 4]


def codes_of(lengths):
    codes, next_code, last = {}, 0, 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        next_code <<= length - last
        codes[symbol], next_code, last = f"{next_code:0{length}b}", next_code + 1, length
    return codes


class Compressor:
    """Invents random blocks, and keeps what they unpack to in `plain`."""

    def __init__(self, seed, frame_size):
        self.chance, self.frame_size = random.Random(seed), frame_size
        self.plain, self.packed, self.frame, self.bits = bytearray(), b"", b"", "0"
        self.framed = 0
        self.recent, self.main, self.extra = [1, 1, 1], [0] * 512, [0] * 249

    def put(self, value, count):
        self.bits += f"{value:0{count}b}" if count else ""

    def flush_bits(self):
        units = [int(self.bits[at : at + 16].ljust(16, "0"), 2) for at in range(0, len(self.bits), 16)]
        self.frame, self.bits = self.frame + struct.pack(f"<{len(units)}H", *units), ""

    @property
    def room(self):
        return self.framed + self.frame_size - len(self.plain)

    def end_frame(self):
        self.flush_bits()
        size = len(self.plain) - self.framed
        self.packed += (b"" if size == 32768 else struct.pack(">BH", 0xFF, size)) + struct.pack(">H", len(self.frame))
        self.packed, self.frame, self.framed = self.packed + self.frame, b"", len(self.plain)

    def put_lengths(self, old, new):
        pre, at = codes_of(PRE_CODE), 0
        for length in PRE_CODE:
            self.put(length, 4)
        while at < len(new):
            same = next((n for n, length in enumerate(new[at : at + 51]) if length != new[at]), len(new[at : at + 51]))
            if new[at] == 0 and same >= 4:
                self.bits += pre[18] + f"{same - 20:05b}" if same >= 20 else pre[17] + f"{same - 4:04b}"
            else:
                same = min(same, 5) if same >= 4 else 1
                self.bits += (pre[19] + str(same - 4) if same > 1 else "") + pre[(old[at] - new[at]) % 17]
            at += same

    def block(self, type, size):
        if not self.room:
            self.end_frame()
        self.put(type << 24 | size, 27)
        if type == STORED:
            self.bits += "0"
            self.flush_bits()
            self.recent = [self.chance.randint(1, len(self.plain) + 1) for _ in range(3)]
            self.frame += struct.pack("<3I", *self.recent)
        else:
            self.put_codes(type)
        end = len(self.plain) + size
        while len(self.plain) < end:
            if not self.room:
                self.end_frame()
            self.item(type, min(end - len(self.plain), self.room))
        self.frame += bytes(size % 2 if type == STORED else 0)

    def put_codes(self, type):
        for length in ALIGNED_CODE if type == ALIGNED else ():
            self.put(length, 3)
        main = [0] * 40 + [9] * 9 + [0] * 7 + [self.chance.randint(9, 16) for _ in range(456)]
        extra = [self.chance.choice([8, 9]) for _ in range(249)]
        for old, new in ((self.main[:256], main[:256]), (self.main[256:], main[256:]), (self.extra, extra)):
            self.put_lengths(old, new)
        self.main, self.extra, self.main_codes, self.extra_codes = main, extra, codes_of(main), codes_of(extra)

    def item(self, type, room):
        chance, slot = self.chance, self.chance.randrange(32)
        bits = max(slot // 2 - 1, 0)
        extra = chance.getrandbits(bits)
        distance = self.recent[slot] if slot < 3 else (2 + slot % 2) * 2**bits - 2 + extra
        if type == STORED or room < 2 or distance > len(self.plain) or chance.random() < 0.3:
            self.plain.append(chance.randrange(56, 256))
            if type == STORED:
                self.frame += self.plain[-1:]
            else:
                self.bits += self.main_codes[self.plain[-1]]
            return
        length = chance.randint(2, min(room, chance.choice([9, 257])))
        self.bits += self.main_codes[256 + slot * 8 + min(length - 2, 7)] + self.extra_codes.get(length - 9, "")
        if slot < 3:
            self.recent[slot], self.recent[0] = self.recent[0], distance
        else:
            self.recent = [distance, *self.recent[:2]]
        if type == ALIGNED and bits >= 3:
            self.put(extra >> 3, bits - 3)
            self.bits += codes_of(ALIGNED_CODE)[extra & 7]
        else:
            self.put(extra, bits)
        for _ in range(length):
            self.plain.append(self.plain[-distance])


def lzx_stream(seed, frame_size, blocks):
    compressor = Compressor(seed, frame_size)
    for block in blocks:
        compressor.block(*block)
    compressor.end_frame()
    return compressor.packed + bytes(5), bytes(compressor.plain)


SMALL = [(STORED, 31), (VERBATIM, 169), (STORED, 150), (ALIGNED, 649), (STORED, 1), (VERBATIM, 300)]
