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

// Only code that handles an exception or a huge integer calls these, so the compiler can move it out of the way.
#define RARE(function) __attribute__((cold)) __typeof__(function) function
RARE(PyErr_SetString);
RARE(CPy_Raise);
RARE(CPy_TypeError);
RARE(CPy_AttributeError);
RARE(CPy_DecRef);
RARE(CPyTagged_DecRef);
RARE(CPyTagged_IsEq_);
RARE(CPyTagged_IsLt_);
RARE(CPyLong_AsIndex);

#pragma GCC visibility push(hidden)

// If an exception is passing through a function, this adds that function to its traceback.
__attribute__((cold)) void trace_function(const char *file, const char *function, PyObject *globals);

#ifdef HAS_SHORTCUTS

// Dead objects are kept for reuse, but only about as many as a shader of a few hundred lines makes.
#define MOST_SPARE_BYTES (96 * 1024)  // of each size
#define LARGEST_SPARE_INSTANCE 256

// Freeing an object frees its parts. Past this depth the interpreter takes over, as it can put work off until later.
#define MOST_NESTED_FREES 24

typedef struct Spare {
    PyObject_HEAD
    struct Spare *next;
} Spare;

typedef struct {
    Spare *first;
    size_t bytes;
} Spares;

// By their size in pointers, and by whether the cycle collector knows them.
extern Spares spare_instances[LARGEST_SPARE_INSTANCE / sizeof(void *) + 1][2];
extern int nested_frees;

__attribute__((cold)) void free_deep_instance(PyObject *self, destructor dealloc, inquiry clear);
PyObject *quick_list(Py_ssize_t size);
int quick_append(PyObject *list, PyObject *item);
PyObject *quick_extend(PyObject *list, PyObject *items);
PyObject *quick_pop(PyObject *list);
int quick_contains(PyObject *items, PyObject *wanted);
PyObject *quick_box(CPyTagged number);
PyObject *quick_slice(PyObject *text, CPyTagged start, CPyTagged end);

#define INLINE static inline __attribute__((always_inline))

// Instances that are only their struct, of the same size, can take each other's memory. For any other this is NULL.
INLINE Spares *spares_of(PyTypeObject *type, size_t size) {
    if (size > LARGEST_SPARE_INSTANCE || size < sizeof(Spare) || (size_t)type->tp_basicsize != size)
        return NULL;
    if (type->tp_itemsize | type->tp_dictoffset | type->tp_weaklistoffset)
        return NULL;
    return &spare_instances[size / sizeof(void *)][PyType_IS_GC(type)];
}

INLINE PyObject *quick_instance(PyTypeObject *type, size_t size) {
    Spares *spares = spares_of(type, size);
    if (unlikely(spares == NULL || spares->first == NULL))
        return type->tp_alloc(type, 0);
    Spare *spare = spares->first;
    spares->first = spare->next;
    spares->bytes -= size;
    __builtin_prefetch(spare->next, 1);
#pragma GCC unroll 32  // memset would become one instruction that is slow to start
    for (size_t field = 0; field < (size - sizeof(PyObject)) / sizeof(void *); field++)
        ((void *volatile *)&spare->next)[field] = NULL;
    PyObject *self = (PyObject *)spare;
    Py_SET_TYPE(self, type);  // mypyc's instances do not own their type
    Py_SET_REFCNT(self, 1);
    if (PyType_IS_GC(type))
        PyObject_GC_Track(self);
    return self;
}

INLINE void quick_free_instance(PyObject *self, size_t size, destructor dealloc, inquiry clear) {
    PyTypeObject *type = Py_TYPE(self);
    if (PyType_IS_GC(type)) {
        PyObject_GC_UnTrack(self);
        if (unlikely(nested_frees >= MOST_NESTED_FREES))
            return free_deep_instance(self, dealloc, clear);
    }
    nested_frees++;
    clear(self);
    nested_frees--;
    Spares *spares = spares_of(type, size);
    if (spares == NULL || spares->bytes >= MOST_SPARE_BYTES)
        return type->tp_free(self);
    ((Spare *)self)->next = spares->first;
    spares->first = (Spare *)self;
    spares->bytes += size;
}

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
#define PySequence_Contains quick_contains
#define CPyTagged_StealAsObject quick_box
#define CPyStr_GetSlice quick_slice
#define CPyStr_GetItemUnsafeAsInt quick_character
#endif

#define NEW_INSTANCE(type, self) quick_instance(type, sizeof(*self))
#define FREE_INSTANCE(self, dealloc, clear) quick_free_instance((PyObject *)self, sizeof(*self), (destructor)dealloc, clear);

#else

#define NEW_INSTANCE(type, self) type->tp_alloc(type, 0)
#define FREE_INSTANCE(self, dealloc, clear) \
    if (PyType_IS_GC(Py_TYPE(self)))        \
        PyObject_GC_UnTrack(self);          \
    CPy_TRASHCAN_BEGIN(self, dealloc)       \
    clear((PyObject *)self);                \
    Py_TYPE(self)->tp_free(self);           \
    CPy_TRASHCAN_END(self)

#endif

#pragma GCC visibility pop
