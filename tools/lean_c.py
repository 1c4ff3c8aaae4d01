"""Rearranges the C that mypyc writes, so that it compiles in half the time and runs as fast.

As written, it is two files for each module: its code, and a shim that Python imports. Each file makes the compiler
read all of Python.h again, and a third of the code runs only once, when its module is imported.
"""

import re
from pathlib import Path
from typing import Protocol

_MODULE_BODY = re.compile(r"^(?=char CPyDef_\w+__top_level__\(void\) \{$)", re.MULTILINE)
_UNOPTIMIZED = """#ifdef __clang__
__attribute__((cold, optnone, noinline))
#else
__attribute__((cold, optimize("O0")))
#endif
"""
# All that a shim takes from Python.h. It is in the stable ABI.
_SHIM_HEADER = """#include <stddef.h>
typedef struct _object PyObject;
PyObject *Py_BuildValue(const char *, ...);
PyObject *PyImport_ImportModuleLevel(const char *, PyObject *, PyObject *, PyObject *, int);
PyObject *PyObject_GetAttrString(PyObject *, const char *);
void *PyCapsule_GetPointer(PyObject *, const char *);
void PyErr_Clear(void);
void Py_DecRef(PyObject *);
#define Py_DECREF Py_DecRef
#define PyMODINIT_FUNC __attribute__((visibility("default"))) PyObject *
"""
_UNIT_BYTES = 1_500_000


class Extension(Protocol):
    sources: list[str]


def rearrange(library: Extension, shims: list[Extension]) -> None:
    """For GCC and Clang."""
    modules = [Path(source) for source in library.sources if "___" in Path(source).name]
    total = sum(module.stat().st_size for module in modules)
    units = [modules[0].with_name(f"unit{number}.c") for number in range(total // _UNIT_BYTES + 1)]
    texts = dict.fromkeys(units, "")
    for module in sorted(modules, key=lambda path: (-path.stat().st_size, path.name)):
        shortest = min(units, key=lambda unit: len(texts[unit]))
        texts[shortest] += _MODULE_BODY.sub(_UNOPTIMIZED, module.read_text(encoding="utf-8"))
    for unit, text in texts.items():
        unit.write_text(text, encoding="utf-8")
    library.sources = [source for source in library.sources if Path(source) not in modules] + list(map(str, units))
    for path in (Path(source) for shim in shims for source in shim.sources):
        path.write_text(path.read_text(encoding="utf-8").replace("#include <Python.h>\n", _SHIM_HEADER, 1), "utf-8")
