"""Rearranges the C that mypyc writes, so that it compiles in a third of the time and runs faster.

As written, it is two files for each module: its code, and a shim that Python imports. Each file makes the compiler
read all of Python.h again. A third of the code runs only once, when its module is imported, and a quarter of the rest
only says on which line an exception passed. Where a pattern here no longer matches, the C stays as mypyc wrote it.
"""

import re
import shutil
from pathlib import Path
from typing import Protocol

# What runs once, at import, and the setters through which uncompiled code changes an attribute.
_SELDOM_RUN = re.compile(
    r"\n(?=char CPyDef_\w+__top_level__\(void\) \{\n"
    r"|static int\n\w+_set_\w+\(.*\)\n\{|\S.*\bCPy(?:Init|Exec)\w+\(.*\)\n\{)"
)
# The code that runs for a good shader is kept together, apart from wrappers for Python and from what leads to a
# diagnostic. A small compile runs most of it once, so its time goes by how many lines of cache that takes.
_REPORTING = "error|warning|unsupported|limit|stop|invalid|refuse|fail|complain"
_RARE_PROTOTYPE = re.compile(rf"^(?=extern .*CPyDef_\w+___(?:{_REPORTING})\()", re.MULTILINE)
_BUSY_FUNCTION = re.compile(
    rf"^(?=\S.* \*?CPyDef_(?!\w+___(?:{_REPORTING}|top_level__)\()\w+\(.*\)\s\{{$)", re.MULTILINE
)
_UNOPTIMIZED = """
#ifdef __clang__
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
_TRACEBACK = re.compile(r'CPy_AddTraceback\((".*?", ".*?"), \d+, (\w+)\)')
_TYPE_ERROR = re.compile(r'CPy_TypeErrorTraceback\(".*?", ".*?", \d+, \w+, ')
_ERROR_EXIT = re.compile(r"^(?=    (\w+) = (?:NULL|2|CPY_INT_TAG|-113|-113\.0);\n    return \1;$)", re.MULTILINE)

_ALLOCATION = "type->tp_alloc(type, 0)"
_DEALLOCATION = re.compile(
    r"""\{\n    (?:PyObject_GC_UnTrack\(self\);
    )?CPy_TRASHCAN_BEGIN\(self, (\w+)\)
    (\w+)\(\(PyObject \*\)self\);
    Py_TYPE\(self\)->tp_free\(\(PyObject \*\)self\);
    CPy_TRASHCAN_END\(self\)"""
)


class Extension(Protocol):
    sources: list[str]


def rearrange(library: Extension, shims: list[Extension]) -> None:
    """For GCC and Clang."""
    modules = [Path(source) for source in library.sources if "___" in Path(source).name]
    folder = modules[0].parent
    for header in folder.glob("__native_internal_*.h"):
        header.write_text(_RARE_PROTOTYPE.sub("__attribute__((cold)) ", header.read_text(encoding="utf-8")), "utf-8")
    _, shortcuts = (shutil.copy(Path(__file__).with_name(name), folder) for name in _SHORTCUTS)
    others = [source for source in library.sources if Path(source) not in modules]
    library.sources = [*others, str(shortcuts), *_write_units(sorted(modules))]
    for path in (Path(source) for shim in shims for source in shim.sources):
        path.write_text(path.read_text(encoding="utf-8").replace("#include <Python.h>\n", _SHIM_HEADER, 1), "utf-8")


def _write_units(modules: list[Path]) -> list[str]:
    """Neighbours share a file, so that the compiler can inline one's small functions in the other."""
    texts = [""]
    for module in modules:
        if len(texts[-1]) > _UNIT_BYTES:
            texts.append("")
        texts[-1] += _lean(module.read_text(encoding="utf-8"))
    units = [modules[0].with_name(f"unit{number}.c") for number in range(len(texts))]
    for unit, text in zip(units, texts, strict=True):
        unit.write_text(f'#include "shortcuts.h"\n{text}', encoding="utf-8")
    return list(map(str, units))


def _lean(code: str) -> str:
    code = _FINAL_CHECK.sub("", code)
    code = _FUNCTION.sub(_trace_once, code)
    code = code.replace(_ALLOCATION, "NEW_INSTANCE(type, self)")
    code = _DEALLOCATION.sub(r"{\n    FREE_INSTANCE(self, \1, \2)", code)
    return _SELDOM_RUN.sub(_UNOPTIMIZED, _BUSY_FUNCTION.sub("__attribute__((hot))\n", code))


def _trace_once(function: re.Match[str]) -> str:
    """A traceback still names the function, but not its line. With SHADELOOM_PURE=1 it has both."""
    first = _TRACEBACK.search(function[0])
    if first is None:
        return function[0]
    code = _TYPE_ERROR.sub("CPy_TypeError(", _TRACEBACK.sub("", function[0]))
    return _ERROR_EXIT.sub(f"    trace_function({first[1]}, {first[2]});\n", code)
