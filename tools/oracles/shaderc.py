"""Google's library around glslang, called in this process: the peer for benchmarks."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from pathlib import Path

from tools.oracles import Refused, load_library

_KINDS = {"vert": 0, "frag": 1, "comp": 2, "geom": 3, "tesc": 4, "tese": 5, "task": 26, "mesh": 27}
_KINDS |= {"rgen": 14, "rahit": 15, "rchit": 16, "rmiss": 17, "rint": 18, "rcall": 19}
_TARGET_VULKAN = 0
_FOR_PERFORMANCE = 2
_Resolve = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_int, c_char_p, c_size_t)
_Release = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)


class _Included(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("name_length", c_size_t),
        ("content", c_char_p),
        ("content_length", c_size_t),
        ("user_data", c_void_p),
    )


def probe() -> None:
    _library()


class Compilation:
    """One file with its options set up ahead, so that `run` does only what each compile must: read and compile."""

    def __init__(
        self, path: Path, stage: str, env: str, defines: Mapping[str, str], include_dirs: Sequence[Path]
    ) -> None:
        library = _library()
        self._path = path
        self._kind = _KINDS[stage]
        self._include_dirs = [str(directory) for directory in include_dirs]
        self._included: list[_Included] = []
        self._callbacks = (_Resolve(self._resolve), _Release(lambda user_data, result: None))
        self._options = c_void_p(library.shaderc_compile_options_initialize())
        minor = int(env.removeprefix("vulkan1."))
        library.shaderc_compile_options_set_target_env(self._options, _TARGET_VULKAN, 1 << 22 | minor << 12)
        library.shaderc_compile_options_set_include_callbacks(self._options, *self._callbacks, None)
        for name, value in defines.items():
            library.shaderc_compile_options_add_macro_definition(
                self._options, *_counted(name.encode()), *_counted(value.encode())
            )

    def optimize(self) -> None:
        """From now on, compile as `glslc -O` does."""
        _library().shaderc_compile_options_set_optimization_level(self._options, _FOR_PERFORMANCE)

    def run(self) -> bytes:
        library = _library()
        source, name = _counted(self._path.read_bytes()), os.fsencode(self._path)
        result = c_void_p(
            library.shaderc_compile_into_spv(_compiler(), *source, self._kind, name, b"main", self._options)
        )
        try:
            if library.shaderc_result_get_compilation_status(result):
                raise Refused(library.shaderc_result_get_error_message(result).decode(errors="replace"))
            return ctypes.string_at(library.shaderc_result_get_bytes(result), library.shaderc_result_get_length(result))
        finally:
            library.shaderc_result_release(result)
            self._included.clear()

    def close(self) -> None:
        _library().shaderc_compile_options_release(self._options)

    def _resolve(self, user_data: int, requested: bytes, kind: int, requester: bytes, depth: int) -> int:
        included = _Included(*_counted(b""), *_counted(b"not found"))
        for directory in (os.path.dirname(os.fsdecode(requester)), *self._include_dirs):
            candidate = os.path.normpath(os.path.join(directory, os.fsdecode(requested)))
            if os.path.isfile(candidate):
                with open(candidate, "rb") as file:
                    included = _Included(*_counted(os.fsencode(candidate)), *_counted(file.read()))
                break
        self._included.append(included)
        return ctypes.addressof(included)


def _counted(text: bytes) -> tuple[bytes, c_size_t]:
    return text, c_size_t(len(text))


@cache
def _library() -> ctypes.CDLL:
    library = load_library("libshaderc.so", beside="glslc")
    library.shaderc_compiler_initialize.restype = c_void_p
    library.shaderc_compile_options_initialize.restype = c_void_p
    library.shaderc_compile_into_spv.restype = c_void_p
    library.shaderc_result_get_bytes.restype = c_void_p
    library.shaderc_result_get_length.restype = c_size_t
    library.shaderc_result_get_error_message.restype = c_char_p
    return library


@cache
def _compiler() -> c_void_p:
    return c_void_p(_library().shaderc_compiler_initialize())
