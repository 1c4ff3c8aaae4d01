"""MojoShader, through ctypes: a peer for Direct3D 9 shaders. It crashes on some valid input, so call it in a child."""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_uint, c_void_p
from functools import cache

from tools.oracles import Missing, Refused


class _Result(ctypes.Structure):
    """The start of `MOJOSHADER_parseData`. Each error starts with its message."""

    _fields_ = (
        ("error_count", c_int),
        ("errors", POINTER(c_char_p)),
        ("profile", c_char_p),
        ("output", c_void_p),
        ("output_length", c_int),
    )


def probe() -> None:
    _library()


def translate(bytecode: bytes, profile: str) -> bytes:
    """`profile` is MojoShader's name for a target, such as "glsl120" or "spirv"."""
    library = _library()
    pointer = library.MOJOSHADER_parse(
        profile.encode(), b"main", bytecode, len(bytecode), None, 0, None, 0, None, None, None
    )
    try:
        result = pointer.contents
        if result.error_count:
            raise Refused(result.errors[0].decode(errors="replace"))
        return ctypes.string_at(result.output, result.output_length)
    finally:
        library.MOJOSHADER_freeParseData(pointer)


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libmojoshader.so.0")
    except OSError as error:
        raise Missing(str(error)) from None
    library.MOJOSHADER_parse.argtypes = [*[c_char_p] * 3, c_uint, c_void_p, c_uint, c_void_p, c_uint, *[c_void_p] * 3]
    library.MOJOSHADER_parse.restype = POINTER(_Result)
    library.MOJOSHADER_freeParseData.argtypes = [POINTER(_Result)]
    library.MOJOSHADER_freeParseData.restype = None
    return library
