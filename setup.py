"""Builds shadeloom, compiling its hot modules with mypyc where that is possible.

The same source runs uncompiled, so these get pure Python: an editable install, an install with SHADELOOM_PURE=1, and a
machine with no working C compiler. Everything else about the package is in pyproject.toml.
"""

import os
import platform
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

PACKAGE = Path("src", "shadeloom")
ORDER_PLUGIN = Path("tools", "import_order.py")
HOT_PACKAGES = ["diagnostics", "types", "ir", "preprocess", "passes", "glsl", "spirv"]
# Of the other packages. A dialect inherits from a compiled class.
HOT_MODULES = ["d3d9/assembler.py", "sdl/dialect.py"]

# These stay uncompiled. A hot module may use their classes, but not inherit from them.
COLD_MODULES = [
    "*/__init__.py",
    # Public classes, which must pickle and be subclassed.
    "diagnostics/errors.py",
    "diagnostics/message.py",
    # Uncompiled classes inherit from it.
    "passes/resources/move.py",
    # Run once for each source.
    "diagnostics/cursor.py",
    "diagnostics/disk.py",
    "diagnostics/opening.py",
    "diagnostics/saving.py",
    # Run only when there is something to report.
    "diagnostics/excerpts.py",
    "diagnostics/render.py",
    "diagnostics/spelling.py",
    # The IR's text form, which translation does not use, and its signatures, whose verdicts are remembered.
    "ir/features.py",
    "ir/parser.py",
    "ir/printer.py",
    "ir/text/*",
    "ir/signatures/*",
    # SPIR-V's text form and public classes.
    "spirv/text/*",
    "spirv/public/*",
    "types/encoded_floats.py",
    "types/public/*",
    # Run only when an option asks for them.
    "glsl/shadertoy.py",
    "glsl/extended/*",
    "spirv/extended/*",
    "passes/conventions.py",
    "passes/link/*",
    "passes/resource_arrays.py",
    "passes/optimize/algebra_table.py",
    "passes/optimize/statistics.py",
    "passes/zero_variables.py",
    "passes/specialize*.py",
    "passes/strip.py",
    "passes/substitute.py",
    "spirv/strip.py",
    # Used only by the text targets, whose own packages are not compiled either.
    "glsl/writer/*",
    "passes/combine_samplers.py",
    "passes/depth_textures.py",
    "passes/fallthrough.py",
    "passes/padding*.py",
    "passes/plain_uniforms.py",
    "passes/polyfills/*",
    "passes/projection.py",
    "passes/prune.py",
    "passes/raw_buffers.py",
    "passes/split_samplers.py",
    "passes/stage_io/*",
    "passes/switch_ifs.py",
    # Tables. mypyc still copies their `Final` numbers into the compiled code that uses them.
    "glsl/builtins/*_table.py",
    "spirv/tables/*",
]

# Fusing a multiply and an add would fold constants differently from the uncompiled build. And a warning that only a
# newer C compiler gives must not stop an install.
UNIX_FLAGS = ["-ffp-contract=off", "-Wno-error"]


class ParallelBuild(build_ext):
    """Compiles C files side by side. setuptools does that only across extensions, and nearly all our C is in one."""

    def build_extensions(self):
        jobs = os.cpu_count() or 1
        compile_in_turn = self.compiler.compile

        def compile_in_parallel(sources, **options):
            largest_first = sorted(sources, key=os.path.getsize, reverse=True)
            batches = pool.map(lambda source: compile_in_turn([source], **options), largest_first)
            return [path for batch in batches for path in batch]

        if self.compiler.compiler_type == "unix":
            for extension in self.extensions:
                extension.extra_compile_args = [*extension.extra_compile_args, *UNIX_FLAGS]
            self.compiler.compile = compile_in_parallel
            self.parallel = jobs
        with ThreadPoolExecutor(jobs) as pool:
            super().build_extensions()


def hot_modules():
    paths = sorted(path for package in HOT_PACKAGES for path in (PACKAGE / package).rglob("*.py"))
    paths += sorted(path for pattern in HOT_MODULES for path in PACKAGE.glob(pattern))
    return [
        str(path)
        for path in paths
        if not any(fnmatch(path.relative_to(PACKAGE).as_posix(), pattern) for pattern in COLD_MODULES)
    ]


def why_not_compile(scratch):
    """Return the reason to install pure Python, or None if a small extension builds."""
    if os.environ.get("SHADELOOM_PURE") == "1":
        return "SHADELOOM_PURE=1 is set"
    if platform.python_implementation() != "CPython":
        return "mypyc needs CPython"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Python.h is missing (on Debian and Ubuntu, it is in python3-dev)"
    source = scratch / "probe.c"
    source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
    command = build_ext(Distribution({"ext_modules": [Extension("probe", [str(source)])]}))
    command.build_lib = command.build_temp = str(scratch / "probe")
    try:
        command.ensure_finalized()
        command.run()
    except (BaseError, CCompilerError, OSError):
        return "there is no working C compiler"
    return None


def extensions(scratch):
    if "bdist_wheel" not in sys.argv:  # An installer also runs this file for metadata, sdists and editable installs.
        return []
    if reason := why_not_compile(scratch):
        print(f"shadeloom: installing as pure Python, which is slower, because {reason}.", file=sys.stderr)
        return []
    from mypyc.build import mypycify

    settings = scratch / "mypy.ini"  # Not the strict ones: only what mypyc cannot compile should stop an install.
    settings.write_text(f"[mypy]\nfollow_imports = silent\nplugins = {ORDER_PLUGIN.resolve()}\n", encoding="utf-8")
    return mypycify(
        [f"--config-file={settings}", f"--cache-dir={scratch / 'mypy'}", *hot_modules()],
        group_name="shadeloom",  # In one group, calls between modules are direct.
        multi_file=True,
        opt_level="1",  # Runs as fast as 3, and builds much sooner.
        debug_level="0",
        target_dir=str(scratch / "c"),
    )


# Each build starts in an empty folder, so that nothing left by an earlier one can get into the wheel.
with tempfile.TemporaryDirectory(prefix="shadeloom-build-") as folder:
    setup(
        ext_modules=extensions(Path(folder)),
        cmdclass={"build_ext": ParallelBuild},
        options={"build": {"build_base": str(Path(folder, "build"))}},
    )
