// Quicker forms of the few primitives in which mypyc's code spends most of its time.
//
// A compile makes and frees thousands of small objects, and through the interpreter's general routines each costs some
// 300 instructions. Every shortcut here handles the common case and leaves the rest to the routine that it stands in
// for, so none changes what a program does. They count on the global interpreter lock, and on the layout of lists and
// strings, so they apply only to the builds of CPython that have been tested.

#include <patchlevel.h>
#include <pyconfig.h>

#if PY_VERSION_HEX < 0x03100000 && !defined(Py_GIL_DISABLED) && !defined(Py_DEBUG) && !defined(Py_TRACE_REFS)
#define HAS_SHORTCUTS
#endif

// It has to be renamed before Python.h defines Py_DECREF in terms of it.
#if defined(HAS_SHORTCUTS) && !defined(DEFINING_SHORTCUTS)
#define _Py_Dealloc quick_dealloc
#endif

#include <Python.h>
#include <CPy.h>
#include <str_extra_ops.h>

#pragma GCC visibility push(hidden)

// If an exception is passing through a function, this adds that function to its traceback.
__attribute__((cold)) void trace_function(const char *file, const char *function, PyObject *globals);

// Only code that handles an exception calls these, so the compiler can move it out of the way.
__attribute__((cold)) void CPy_DecRef(PyObject *object);
__attribute__((cold)) void CPy_TypeError(const char *expected, PyObject *value);

#ifdef HAS_SHORTCUTS

PyObject *quick_instance(PyTypeObject *type);
void quick_free_instance(PyObject *self, destructor dealloc, inquiry clear);
PyObject *quick_list(Py_ssize_t size);
int quick_append(PyObject *list, PyObject *item);
PyObject *quick_extend(PyObject *list, PyObject *items);
PyObject *quick_pop(PyObject *list);
PyObject *quick_box(CPyTagged number);
PyObject *quick_slice(PyObject *text, CPyTagged start, CPyTagged end);

static inline PyObject *quick_item(PyObject *list, CPyTagged index) {
    if (likely(CPyTagged_CheckShort(index) && index >> 1 < (size_t)PyList_GET_SIZE(list)))
        return Py_NewRef(PyList_GET_ITEM(list, index >> 1));
    return CPyList_GetItem(list, index);
}

static inline PyObject *quick_item_at_i64(PyObject *list, int64_t index) {
    if (likely((uint64_t)index < (uint64_t)PyList_GET_SIZE(list)))
        return Py_NewRef(PyList_GET_ITEM(list, index));
    return CPyList_GetItemInt64(list, index);
}

static inline PyObject *quick_borrowed_item(PyObject *list, CPyTagged index) {
    if (likely(CPyTagged_CheckShort(index) && index >> 1 < (size_t)PyList_GET_SIZE(list)))
        return PyList_GET_ITEM(list, index >> 1);
    return CPyList_GetItemBorrow(list, index);
}

static inline CPyTagged quick_character(PyObject *text, int64_t index) {
    if (likely(PyUnicode_IS_COMPACT_ASCII(text)))
        return ((Py_UCS1 *)((PyASCIIObject *)text + 1))[index] << 1;
    return CPyStr_GetItemUnsafeAsInt(text, index);
}

// Most of our classes are one step below the class that they are checked against.
static inline int quick_is_instance(PyObject *object, PyTypeObject *class) {
    PyTypeObject *type = Py_TYPE(object);
    return type->tp_base == class || type == class || PyType_IsSubtype(type, class);
}

#ifndef DEFINING_SHORTCUTS
#undef PyObject_TypeCheck
#define PyObject_TypeCheck(object, class) quick_is_instance((PyObject *)(object), class)
#define PyList_New quick_list
#define PyList_Append quick_append
#define CPyList_Extend quick_extend
#define CPyList_PopLast quick_pop
#define CPyList_GetItem quick_item
#define CPyList_GetItemShort quick_item
#define CPyList_GetItemInt64 quick_item_at_i64
#define CPyList_GetItemBorrow quick_borrowed_item
#define CPyList_GetItemShortBorrow quick_borrowed_item
#define CPyTagged_StealAsObject quick_box
#define CPyStr_GetSlice quick_slice
#define CPyStr_GetItemUnsafeAsInt quick_character
#endif

#define NEW_INSTANCE(type) quick_instance(type)
#define FREE_INSTANCE(self, dealloc, clear) quick_free_instance((PyObject *)self, (destructor)dealloc, clear);

#else

#define NEW_INSTANCE(type) type->tp_alloc(type, 0)
#define FREE_INSTANCE(self, dealloc, clear) \
    PyObject_GC_UnTrack(self);              \
    CPy_TRASHCAN_BEGIN(self, dealloc)       \
    clear((PyObject *)self);                \
    Py_TYPE(self)->tp_free(self);           \
    CPy_TRASHCAN_END(self)

#endif

#pragma GCC visibility pop
