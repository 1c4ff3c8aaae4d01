"""A stand-in for Apple's compiler: clang reads MSL as C++, with the `metal_stdlib` of this folder.

That checks syntax, names, types and calls of the library, and lets a kernel run. Clang ignores attributes and address
spaces, so `rules` looks at those in the text. Nothing here proves that Metal accepts a shader.
"""

import atexit
import platform
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tools.child import Child
from tools.oracles import Refused, find_program
from tools.oracles.metal import kernels, rules
from tools.oracles.metal.kernels import Kernel

_HEADER = Path(__file__).with_name("metal_stdlib")
_FLAGS = """-std=c++17 -nostdinc -fdeclspec -fsigned-char -fno-strict-aliasing -fno-lax-vector-conversions -fPIC
    -fno-exceptions -fno-omit-frame-pointer -ffp-contract=off -fbracket-depth=2048 -Wno-everything
    -Werror=return-type -Werror=vla -Werror=c++11-narrowing -Werror=c++17-extensions -Werror=unsequenced
    -Werror=keyword-macro -Werror=gnu""".split()
# What C++ leaves undefined and a shader must not rely on ends the run.
_TRAPS = "signed-integer-overflow,shift-base,return,array-bounds,alignment"
_FILES_A_CALL = 200

_child = Child()
atexit.register(_child.close)


def probe() -> None:
    find_program("clang++")
    find_program("ld")


def validate(codes: Sequence[str]) -> list[str | None]:
    """For each shader, the first complaint about it, or None."""
    complaints = [rules.complaint(code) for code in codes]
    with tempfile.TemporaryDirectory() as folder:
        by_version: dict[int, list[str]] = {}
        for index, code in enumerate(codes):
            Path(folder, f"{index}.cpp").write_text(kernels.as_cpp(code), encoding="utf-8")
            by_version.setdefault(rules.version_of(code), []).append(f"{index}.cpp")
        for version, names in by_version.items():
            for start in range(0, len(names), _FILES_A_CALL):
                done = _clang(version, ["-fsyntax-only", *names[start : start + _FILES_A_CALL]], folder)
                for name in names[start : start + _FILES_A_CALL] if done.returncode else []:
                    index = int(name.removesuffix(".cpp"))
                    complaints[index] = complaints[index] or _complaint(version, name, done.stderr, folder)
    return complaints


def run(kernel: Kernel) -> dict[int, bytes]:
    """Run it, and give its buffers by index. Raises Refused if it does not compile, and ChildDied on a trap."""
    if complaint := rules.complaint(kernel.code):
        raise Refused(complaint)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.cpp").write_text(kernels.program(kernel), encoding="utf-8")
        traps = [f"-fsanitize={_TRAPS}", f"-fsanitize-trap={_TRAPS}"]
        done = _clang(rules.version_of(kernel.code), [*traps, "-c", "kernel.cpp"], folder)
        if done.returncode:
            raise Refused(done.stderr)
        subprocess.run([find_program("ld"), "-shared", "kernel.o", "-o", "kernel.so"], cwd=folder, check=True)
        buffers: dict[int, bytes] = _child.call(f"{kernels.__name__}:dispatch", f"{folder}/kernel.so", kernel)
    return buffers


def _complaint(version: int, name: str, messages: str, folder: str) -> str | None:
    """A fault that shows inside the header names the file only in a note, so then the file is compiled alone."""
    if found := re.search(rf"^{re.escape(name)}:(\d+):\d+: (?:fatal )?error: (.*)", messages, re.MULTILINE):
        return f"line {found[1]}: {found[2]}"
    if re.search(rf"^{re.escape(name)}:", messages, re.MULTILINE) or "crash" in messages:
        done = _clang(version, ["-fsyntax-only", name], folder)
        return done.stderr.partition("error: ")[2].partition("\n")[0] or "clang failed" if done.returncode else None
    return None


def _clang(version: int, arguments: list[str], folder: str) -> subprocess.CompletedProcess[str]:
    command = [*_command(version), "-include-pch", str(_precompiled(version)), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=600)


@cache
def _command(version: int) -> list[str]:
    clang = str(find_program("clang++"))
    flags = [*_FLAGS, "-I", str(_HEADER.parent), f"-D__METAL_VERSION__={version}"]
    if int(subprocess.check_output([clang, "-dumpversion"], text=True).partition(".")[0]) < 15:
        flags += ["-Xclang", "-fnative-half-type", "-Xclang", "-fallow-half-arguments-and-returns"]
    return [clang, *flags, *(["-mf16c"] if platform.machine() == "x86_64" else [])]


@cache
def _precompiled(version: int) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="metal-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "prelude.h").write_text("#include <metal_stdlib>\n", encoding="utf-8")
    arguments = ["-fpch-instantiate-templates", "-x", "c++-header", "prelude.h", "-o", "prelude.pch"]
    subprocess.run([*_command(version), *arguments], cwd=folder, check=True)
    return folder / "prelude.pch"
