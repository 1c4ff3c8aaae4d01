"""An effect with one of everything, for the tests and the fuzzer."""

import math

from tests.effects import building as b
from tests.effects.building import FLOAT1, FLOAT4, INT1, Type, words
from tests.effects.compressor import SMALL, lzx_stream

MATRIX = Type(b.FLOAT, b.ROWS, 2, 3)
INNER = Type(0, b.STRUCT, members=(("on", Type(b.BOOL, b.SCALAR)),))
LIGHTS = Type(0, b.STRUCT, elements=2, members=(("at", Type(b.FLOAT, b.VECTOR, 1, 2)), ("inner", INNER)))
STATE_INT = Type(b.INT, b.ROWS)


def sample():
    fx = b.Effect()
    notes = [("UIName", Type(b.STRING), fx.object(b"Caf\xe9\0")), ("Most", FLOAT1, words(math.inf))]
    fx.parameter("Tint", FLOAT4, words(0.1, 0.25, 0.5, 1.0), "COLOR", flags=1, annotations=notes)
    fx.parameter("Turn", MATRIX, words(1.0, 2.0, 3.0, 4.0, 5.0, 6.0))
    fx.parameter("Lights", LIGHTS, words(1.0, 2.0, 0, 3.0, 4.0, 1))
    fx.parameter("Choice", INT1, words(-1))
    fx.parameter("Map", Type(b.TEXTURE), fx.object())
    first = fx.sampler([(170, 256, STATE_INT, words(2))])
    second = fx.sampler([(165, 256, STATE_INT, words(3)), (164, 256, Type(b.TEXTURE), words(0), 1, b"Map\0")], 1)
    fx.parameter("Samplers", Type(b.SAMPLER, elements=2), first + second)
    tinted = b.pixel_shader([("Tint", b.FLOATS, 0, 1, FLOAT4)])
    halved = b.pixel_shader(pre=b.preshader("mul.4* c0 l0 v0", [("Tint", b.FLOATS, 0, 1, FLOAT4)], [0.5]))
    fx.parameter("Looks", Type(b.PIXEL_SHADER, elements=2), fx.object(tinted) + fx.object(halved))
    plus_two = b.preshader("add.1 c0 v0 l0", [("Choice", b.FLOATS, 0, 1, INT1)], [2])
    chosen = [
        (146, 0, Type(b.VERTEX_SHADER), words(0), 0, b.vertex_shader()),
        (147, 0, Type(b.PIXEL_SHADER), words(0), 2, b.blob(b"Looks\0") + plus_two),
        (8, 0, STATE_INT, words(0), 0, plus_two),
        (133, 2, FLOAT4, words(0, 0, 0, 0), 1, b"Tint\0"),
    ]
    named = [(146, 0, STATE_INT, words(0)), (147, 0, Type(b.PIXEL_SHADER), words(0), 1, b"Looks[0]\0")]
    fx.technique("Draw", [("P0", chosen), ("", named)], [("Order", INT1, words(7))])
    return bytes(fx)


SAMPLE = sample()


def files():
    """The sample in each wrapper. What the last unpacks to is no asset, but its blocks are of every kind."""
    body = b.xnb_body(words(0xBCF00BCF, 16, 0, 0) + SAMPLE)
    more = len(body) - 15
    lz4 = b"\xf0" + b"\xff" * (more // 255) + bytes([more % 255]) + body
    packed, plain = lzx_stream(0, 500, SMALL)
    return [SAMPLE, b.xnb(body), b.xnb(lz4, 0x40, len(body)), b.xnb(packed, 0x80, len(plain))]


def shaders():
    """Shaders whose constant tables have arrays, matrices and structs."""
    constants = [("M", b.FLOATS, 0, 2, MATRIX), ("Lights", b.FLOATS, 2, 3, LIGHTS), ("N", b.INTS, 0, 1, INT1)]
    return [b.pixel_shader(constants), b.pixel_shader(constants[1:], code=words(0x02000001, 0x800F0800, 0xA0E40002))]
