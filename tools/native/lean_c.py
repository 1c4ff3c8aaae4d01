"""Rearranges the C that mypyc writes, so that it compiles in a third of the time and runs faster.

As written, it is two files for each module: its code, and a shim that Python imports. Each file makes the compiler
read all of Python.h again. A third of the code runs only once, when its module is imported, and a quarter of the rest
only says on which line an exception passed. Where a pattern here no longer matches, the C stays as mypyc wrote it.
"""

import re
import shutil
from pathlib import Path
from typing import Protocol

_MODULE_BODY = re.compile(r"^(?=char CPyDef_\w+__top_level__\(void\) \{$)", re.MULTILINE)
# Kept together, apart from their wrappers for Python, they take fewer pages of memory and lines of cache.
_NATIVE_FUNCTION = re.compile(r"^(?=\S.* \*?CPyDef_\w+(?<!__top_level__)\(.*\)\s\{$)", re.MULTILINE)
_HOT = "__attribute__((hot))\n"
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
_SHORTCUTS = ("shortcuts.h", "shortcuts.c")

# Before each use of a `Final` name. The import at the top of the module has always set it.
_FINAL_CHECK = re.compile(r"if \(likely\(\w+ != NULL\)\) (?=goto \w+;\n +PyErr_SetString\(PyExc_NameError, )")

_FUNCTION = re.compile(r"^\S.* \*?CPyDef_\w+\(.*\) \{\n(?:.*\n)*?\}$", re.MULTILINE)
_TRACEBACK = re.compile(r' *CPy_AddTraceback\((".*?", ".*?"), \d+, (\w+)\);\n')
_TYPE_ERROR = re.compile(r'CPy_TypeErrorTraceback\(".*?", ".*?", \d+, \w+, ')
_ERROR_EXIT = re.compile(r"^(?=    (\w+) = (?:NULL|2|CPY_INT_TAG|-113|-113\.0);\n    return \1;$)", re.MULTILINE)

_ALLOCATION = "type->tp_alloc(type, 0)"
_DEALLOCATION = re.compile(
    r"""(?<=\{\n    )PyObject_GC_UnTrack\(self\);
    CPy_TRASHCAN_BEGIN\(self, (\w+)\)
    (\w+)\(\(PyObject \*\)self\);
    Py_TYPE\(self\)->tp_free\(\(PyObject \*\)self\);
    CPy_TRASHCAN_END\(self\)"""
)


class Extension(Protocol):
    sources: list[str]


def rearrange(library: Extension, shims: list[Extension]) -> None:
    """For GCC and Clang."""
    modules = [Path(source) for source in library.sources if "___" in Path(source).name]
    total = sum(module.stat().st_size for module in modules)
    units = [modules[0].with_name(f"unit{number}.c") for number in range(total // _UNIT_BYTES + 1)]
    texts = dict.fromkeys(units, '#include "shortcuts.h"\n')
    for module in sorted(modules, key=lambda path: (-path.stat().st_size, path.name)):
        shortest = min(units, key=lambda unit: len(texts[unit]))
        texts[shortest] += _lean(module.read_text(encoding="utf-8"))
    for unit, text in texts.items():
        unit.write_text(text, encoding="utf-8")
    _, shortcuts = (shutil.copy(Path(__file__).with_name(name), units[0].parent) for name in _SHORTCUTS)
    others = [source for source in library.sources if Path(source) not in modules]
    library.sources = [*others, shortcuts, *map(str, units)]
    for path in (Path(source) for shim in shims for source in shim.sources):
        path.write_text(path.read_text(encoding="utf-8").replace("#include <Python.h>\n", _SHIM_HEADER, 1), "utf-8")


def _lean(code: str) -> str:
    code = _FINAL_CHECK.sub("", code)
    code = _FUNCTION.sub(_trace_once, code)
    code = code.replace(_ALLOCATION, "NEW_INSTANCE(type)")
    code = _DEALLOCATION.sub(r"FREE_INSTANCE(self, \1, \2)", code)
    return _MODULE_BODY.sub(_UNOPTIMIZED, _NATIVE_FUNCTION.sub(_HOT, code))


def _trace_once(function: re.Match[str]) -> str:
    """A traceback still names the function, but not its line. With SHADELOOM_PURE=1 it has both."""
    first = _TRACEBACK.search(function[0])
    if first is None:
        return function[0]
    code = _TYPE_ERROR.sub("CPy_TypeError(", _TRACEBACK.sub("", function[0]))
    return _ERROR_EXIT.sub(f"    trace_function({first[1]}, {first[2]});\n", code)
