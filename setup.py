"""Builds shadeloom, compiling its hot modules with mypyc where that is possible.

The same source runs uncompiled, so these get pure Python: an editable install, an install with SHADELOOM_PURE=1, and a
machine with no working C compiler. Everything else about the package is in pyproject.toml.
"""

import os
import platform
import re
import runpy
import subprocess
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
ORDER_PLUGIN = Path("tools", "native", "import_order.py")
LEAN_C = Path("tools", "native", "lean_c.py")

# The install must stay under three minutes on two cores, so only what a profile shows to matter is compiled. A class
# can inherit from a compiled one only if it is compiled too, and the other way round.

# Compiled, but for COLD_MODULES.
HOT_PACKAGES = ["diagnostics", "types", "ir", "preprocess", "passes", "text", "glsl", "spirv", "d3d9"]
COLD_MODULES = """
    */__init__.py
    diagnostics/{characters,cursor,disk,errors,message,render,saving,spelling}.py
    types/{encoded_floats.py,leases.py,public/*}
    ir/{features.py,parser.py,printer.py,signatures/extended.py,text/*}
    passes/{by_parts,combine_samplers,conventions,elements,resource_arrays}.py
    passes/{specialize*,strip,substitute,switch_ifs,zero_variables}.py
    passes/{link/*,optimize/algebra_table.py,optimize/statistics.py,polyfills/*,stage_io/bundles.py}
    glsl/{builtins/*_table.py,extended/*,shadertoy.py,writer/*}
    spirv/{extended/*,public/*,reader/api_rules.py,source_lines.py,strip.py,tables/*,text/*}
    d3d9/{disassembler.py,effects/*}
"""
# Compiled, whatever the above say.
HOT_MODULES = """
    api/{compiling,entry_points,formats,glsl,inputs,interpreter,options,pipeline,spirv,stages}.py
    passes/link/edges.py
    reflect/{building,declared,document,notes,written}.py
    passes/polyfills/{apply,terms}.py
    glsl/writer/{aggregates,arithmetic,bindings,blocks,builtin_variables,calls,checks,code,definitions,lookups}.py
    glsl/writer/{lowering,modes,naming,precision,shader,stage_accesses,stage_variables,target,variables,versions}.py
    hlsl/{arithmetic,atomics,buffers,built_ins,byte_buffers,declarations,flow,fxc,heads,interface,literals,models}.py
    hlsl/{packing,printer,refusals,registers,rules,semantics,textures,type_names,words,writer}.py
    msl/{arithmetic,arrays,buffers,declarations,endings,gaps,overflow,printer,ranges,refusals,reserved,slots}.py
    msl/{spec_ops,stages,textures,type_names,usage,versions,writer}.py
    wgsl/{barriers,buffers,constant_hazards,declarations,flow,interface,limits,printer,refusals,resources,writer}.py
    spirv/tables/search.py
    sdl/dialect.py
"""

# Not the strict ones: only what mypyc cannot compile should stop an install. No hot module uses what is skipped.
MYPY_SETTINGS = """
[mypy]
follow_imports = silent
plugins = {plugin}

[mypy-shadeloom.api.*,shadeloom.project.*,numpy.*,rich.*]
follow_imports = skip
follow_imports_for_stubs = true
"""

# Fusing a multiply and an add would fold constants differently from the uncompiled build. And a warning that only a
# newer C compiler gives must not stop an install.
UNIX_FLAGS = ["-ffp-contract=off", "-w"]
# These passes take half of GCC's time, and find next to nothing in code that mostly calls the interpreter.
SLOW_PASSES = "tree-pta tree-dominator-opts thread-jumps dse tree-dse tree-slsr tree-reassoc tree-bit-ccp ipa-modref"
GCC_FLAGS = [f"-fno-{name}" for name in SLOW_PASSES.split()]
GCC_FLAGS += ["--param=ggc-min-heapsize=400000"]  # GCC need not collect its own garbage below 400 MB.
# These are the cheap part of -O2.
GCC_FLAGS += ["-finline-small-functions", "-fno-plt", "-freorder-functions", "-freorder-blocks-and-partition"]
GCC_FLAGS += ["-fexcess-precision=standard"]  # Constants must fold the same on 32-bit x86.


class ParallelBuild(build_ext):
    """Compiles C files side by side. setuptools does that only across extensions, and nearly all our C is in one."""

    def build_extensions(self):
        jobs = os.cpu_count() or 1
        compile_in_turn = self.compiler.compile

        def compile_in_parallel(sources, **options):
            largest_first = sorted(sources, key=os.path.getsize, reverse=True)
            batches = pool.map(lambda source: compile_in_turn([source], **options), largest_first)
            return [path for batch in batches for path in batch]

        if self.compiler.compiler_type == "unix" and self.extensions:
            library, *shims = self.extensions
            runpy.run_path(str(LEAN_C))["rearrange"](library, shims)
            flags = UNIX_FLAGS + (GCC_FLAGS if self.accepts(GCC_FLAGS) else [])
            for extension in self.extensions:
                extension.extra_compile_args = [*extension.extra_compile_args, *flags]
            self.compiler.compile = compile_in_parallel
            self.parallel = jobs
        with ThreadPoolExecutor(jobs) as pool:
            super().build_extensions()

    def accepts(self, flags):
        command = [*self.compiler.compiler_so, *flags, "-Werror", "-fsyntax-only", "-x", "c", os.devnull]
        return subprocess.run(command, capture_output=True).returncode == 0


def patterns(table):
    """Each word is a pattern, or with `{a,b}` in it several."""
    for word in table.split():
        start, *rest = re.split("[{}]", word)
        yield from [f"{start}{choice}{rest[1]}" for choice in rest[0].split(",")] if rest else [word]


def hot_modules():
    def is_listed(name, table):
        return any(fnmatch(name, pattern) for pattern in patterns(table))

    names = sorted(path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*.py"))
    return [
        str(PACKAGE / name)
        for name in names
        if is_listed(name, HOT_MODULES)
        or (name.partition("/")[0] in HOT_PACKAGES and not is_listed(name, COLD_MODULES))
    ]


def why_not_compile(scratch):
    """Return the reason to install pure Python, or None if a small extension builds."""
    if os.environ.get("SHADELOOM_PURE") == "1":
        return "SHADELOOM_PURE=1 is set"
    if platform.python_implementation() != "CPython":
        return "mypyc needs CPython"
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "the compiled modules need the global interpreter lock"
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

    settings = scratch / "mypy.ini"
    settings.write_text(MYPY_SETTINGS.format(plugin=ORDER_PLUGIN.resolve()), encoding="utf-8")
    return mypycify(
        [f"--config-file={settings}", f"--cache-dir={scratch / 'mypy'}", *hot_modules()],
        group_name="shadeloom",  # In one group, calls between modules are direct.
        multi_file=True,
        opt_level="1",  # Runs within 5% of 2, whose C takes nearly twice as long to compile.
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
