"""SPIRV-Cross through its C interface, in this process: the peer for benchmarks of the text targets."""

import ctypes
from ctypes import byref, c_char_p, c_size_t, c_void_p
from functools import cache

from tools.oracles import Missing, Refused

_TAKE_OWNERSHIP = 1
# For each of our targets: the back end's number, and its options. Vulkan's GLSL 450, shader model 6.0 and MSL 2.3.
BACK_ENDS = {
    "vkglsl": (1, {0x2000008: 450, 0x2000009: 0, 0x200000A: 1}),
    "hlsl": (2, {0x400000D: 60}),
    "msl": (3, {0x8000011: 20300}),
}


def probe() -> None:
    _library()


def translate(code: bytes, target: str) -> bytes:
    library = _library()
    back_end, settings = BACK_ENDS[target]
    context, parsed, compiler, options, text = c_void_p(), c_void_p(), c_void_p(), c_void_p(), c_char_p()

    def check(status: int) -> None:
        if status:
            raise Refused(library.spvc_context_get_last_error_string(context).decode(errors="replace"))

    library.spvc_context_create(byref(context))
    try:
        check(library.spvc_context_parse_spirv(context, code, c_size_t(len(code) // 4), byref(parsed)))
        check(library.spvc_context_create_compiler(context, back_end, parsed, _TAKE_OWNERSHIP, byref(compiler)))
        check(library.spvc_compiler_create_compiler_options(compiler, byref(options)))
        for option, value in settings.items():
            check(library.spvc_compiler_options_set_uint(options, option, value))
        check(library.spvc_compiler_install_compiler_options(compiler, options))
        check(library.spvc_compiler_compile(compiler, byref(text)))
        return text.value or b""
    finally:
        library.spvc_context_destroy(context)


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libspirv-cross-c-shared.so.0")
    except OSError as error:
        raise Missing(str(error)) from None
    library.spvc_context_get_last_error_string.restype = c_char_p
    return library
