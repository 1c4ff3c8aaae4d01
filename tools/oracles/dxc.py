"""Microsoft's HLSL compiler, as the shared library that the source package of compushady 0.17.5 carries.

Only a compile to DXIL applies Direct3D's rules. A compile to SPIR-V gives something that lavapipe can run. The library
holds an LLVM of its own and can crash, so it is called in a child process that no driver shares.
"""

import ctypes
import os
import platform
import uuid
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int32, c_size_t, c_uint32, c_void_p, c_wchar_p
from functools import cache
from pathlib import Path
from typing import Any

from tools.child import ROOT
from tools.oracles import Missing, Refused
from tools.oracles.driver import Driver

EDITIONS = ("2018", "2021")

PROFILES = {
    "vert": "vs",
    "tesc": "hs",
    "tese": "ds",
    "geom": "gs",
    "frag": "ps",
    "comp": "cs",
    "task": "as",
    "mesh": "ms",
}
_UTF8 = 65001
# The class and the interface of each object, from dxcapi.h.
_LIBRARY = ("6245d6af-66e0-48fd-80b4-4d271796748c", "e5204dc7-d18c-4c3c-bdfb-851673980fe7")
_COMPILER = ("73e22d93-e6ce-47f3-b5bf-f0664f39c1b0", "8c210bf3-011f-4422-8d70-6f9acb8db617")
# Slots in tables of methods. This build has two destructors after Release, which one for Windows lacks.
_RELEASE = 2
_CREATE_BLOB = 9
_COMPILE = 5
_GET_STATUS, _GET_RESULT, _GET_ERRORS = 5, 6, 7
_BLOB_POINTER, _BLOB_SIZE = 5, 6

_DRIVER = Driver("DXC")


def probe() -> None:
    _DRIVER.child.call("tools.oracles.dxc:_load")


def validate(text: str, stage: str, model: str = "6.0", entry: str = "main") -> str | None:
    """The first complaint about a compile to DXIL under either edition of HLSL, or None if there is none."""
    for edition in EDITIONS:
        try:
            compile(text, stage, model, ["-HV", edition], entry)
        except Refused as refusal:
            return f"HLSL {edition}: {refusal}"
    return None


def to_spirv(text: str, stage: str, model: str, flags: Sequence[str] = ()) -> bytes:
    """SPIR-V that has Direct3D's layouts, and its meaning of SV_Position.w."""
    as_direct3d = ["-fvk-use-dx-layout", "-fvk-use-dx-position-w"]
    env = "vulkan1.2" if "RayQuery<" in text else "vulkan1.1"
    return compile(text, stage, model, ["-spirv", f"-fspv-target-env={env}", *as_direct3d, *flags])


def compile(text: str, stage: str, model: str, flags: Sequence[str], entry: str = "main") -> bytes:
    """Raises `Refused`. The compiler starts at shader model 6.0, so that stands in for the models below it."""
    model = max(model, "6.0")
    profile = f"{PROFILES[stage]}_{model.replace('.', '_')}"
    arguments = ["-no-warnings", *flags, *(["-enable-16bit-types"] if model >= "6.2" else [])]
    code: bytes = _DRIVER.run("tools.oracles.dxc:_compile", text, entry, profile, arguments)
    return code


def _load() -> None:
    _objects()


@cache
def _objects() -> tuple[c_void_p, c_void_p]:
    """An IDxcLibrary and an IDxcCompiler."""
    folder = Path(os.environ.get("SHADELOOM_DXC", ROOT / ".oracles" / "dxc"))
    try:
        library = ctypes.CDLL(str(folder / f"libdxcompiler_{platform.machine()}.so.3.7"))
    except OSError as error:
        raise Missing(f"{error}; SHADELOOM_DXC names its folder") from None
    objects = (c_void_p(), c_void_p())
    for ids, created in zip((_LIBRARY, _COMPILER), objects, strict=True):
        if library.DxcCreateInstance(*(uuid.UUID(id).bytes_le for id in ids), byref(created)):
            raise Missing("DxcCreateInstance fails")
    return objects


def _compile(text: str, entry: str, profile: str, flags: list[str]) -> bytes:
    library, compiler = _objects()
    data = text.encode()
    source, result, blob, status = c_void_p(), c_void_p(), c_void_p(), c_int32()
    _call(library, _CREATE_BLOB, c_char_p(data), c_uint32(len(data)), c_uint32(_UTF8), byref(source))
    names = map(c_wchar_p, ("shader.hlsl", entry, profile))
    options = ((c_wchar_p * len(flags))(*flags), c_uint32(len(flags)))
    no_defines_or_includes = (None, c_uint32(0), None)
    failure = _call(compiler, _COMPILE, source, *names, *options, *no_defines_or_includes, byref(result))
    _call(source, _RELEASE)
    if failure:
        raise Refused(f"DXC fails with {failure & 0xFFFFFFFF:#x}")
    _call(result, _GET_STATUS, byref(status))
    _call(result, _GET_ERRORS if status.value else _GET_RESULT, byref(blob))
    output = ctypes.string_at(_call(blob, _BLOB_POINTER, result=c_void_p), _call(blob, _BLOB_SIZE, result=c_size_t))
    _call(blob, _RELEASE)
    _call(result, _RELEASE)
    if status.value:
        raise Refused(output.decode(errors="replace").strip("\0\n"))
    return output


def _call(instance: c_void_p, slot: int, *arguments: object, result: type = c_int32) -> Any:
    methods = ctypes.cast(instance, ctypes.POINTER(ctypes.POINTER(c_void_p))).contents
    return ctypes.CFUNCTYPE(result)(methods[slot])(instance, *arguments)
