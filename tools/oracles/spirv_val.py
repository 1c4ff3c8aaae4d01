"""Khronos's validator, called in this process: thousands of modules are checked, and most take under a millisecond."""

import ctypes
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_void_p
from functools import cache

from tools.oracles import load_library

# The first Vulkan that takes each minor version of SPIR-V 1.
_VULKAN_BY_MINOR = {0: "vulkan1.0", 1: "vulkan1.1", 2: "vulkan1.1", 3: "vulkan1.1", 4: "vulkan1.2", 5: "vulkan1.2"}
_HEADER_BYTES = 20


class _Binary(ctypes.Structure):
    _fields_ = (("code", c_char_p), ("word_count", c_size_t))


class _Diagnostic(ctypes.Structure):
    _fields_ = (("position", c_size_t * 3), ("message", c_char_p))


def probe() -> None:
    _library()


def validate(code: bytes, env: str, *, scalar: bool = False, offsets: bool = False) -> str | None:
    """Return the validator's complaint about a module, or None if it is valid.

    `env` is one of shadeloom's; "auto" stands for the first Vulkan that takes the module's version of SPIR-V.
    `scalar` allows the layouts of GL_EXT_scalar_block_layout, and `offsets` those of GL_EXT_texture_offset_non_const.
    """
    if len(code) < _HEADER_BYTES or len(code) % 4:
        return f"{len(code)} bytes are not a header followed by whole words"
    if env == "auto":
        env = _VULKAN_BY_MINOR.get(code[5], "vulkan1.3")
    library = _library()
    binary = _Binary(code, len(code) // 4)
    diagnostic = POINTER(_Diagnostic)()
    options = _options(scalar, offsets)
    status = library.spvValidateWithOptions(_context(env), options, byref(binary), byref(diagnostic))
    message = diagnostic.contents.message.decode(errors="replace").strip() if diagnostic else f"status {status}"
    library.spvDiagnosticDestroy(diagnostic)
    return message if status else None


@cache
def _library() -> ctypes.CDLL:
    library = load_library("libSPIRV-Tools-shared.so", beside="spirv-val")
    library.spvParseTargetEnv.restype = c_bool
    library.spvContextCreate.restype = c_void_p
    library.spvValidatorOptionsCreate.restype = c_void_p
    return library


@cache
def _context(env: str) -> c_void_p:
    number = c_int()
    if not _library().spvParseTargetEnv(b"opengl4.5" if env == "opengl" else env.encode(), byref(number)):
        raise ValueError(f"spirv-val knows no environment {env!r}")
    return c_void_p(_library().spvContextCreate(number))


@cache
def _options(scalar: bool, offsets: bool) -> c_void_p:
    library = _library()
    options = c_void_p(library.spvValidatorOptionsCreate())
    library.spvValidatorOptionsSetScalarBlockLayout(options, c_bool(scalar))
    library.spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, c_bool(scalar))
    library.spvValidatorOptionsSetAllowOffsetTextureOperand(options, c_bool(offsets))
    return options
