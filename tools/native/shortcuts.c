// The shortcuts that are too long to inline. shortcuts.h says what they are for.

#define DEFINING_SHORTCUTS
#include "shortcuts.h"

void trace_function(const char *file, const char *function, PyObject *globals) {
    if (PyErr_Occurred())
        CPy_AddTraceback(file, function, 0, globals);
}

#ifdef HAS_SHORTCUTS

// Dead objects are kept for reuse, but only about as many as a shader of a few hundred lines makes.
#define MOST_SPARE_BYTES (384 * 1024)
#define MOST_SPARE_LISTS 1024
#define LARGEST_SPARE_INSTANCE 256
#define SPARE_LIST_ROOM 4

// Freeing an object frees its parts. Past this depth the interpreter takes over, as it can put work off until later.
#define MOST_NESTED_FREES 24

#define SHARED_INTEGERS 2048
#define SHARED_WORDS 2048
#define LONGEST_SHARED_WORD 32

typedef struct Spare {
    PyObject_HEAD
    struct Spare *next;
} Spare;

static Spare *spare_instances[LARGEST_SPARE_INSTANCE / sizeof(void *) + 1];  // by their size in pointers
static Py_ssize_t spare_bytes;
static PyObject *spare_lists[MOST_SPARE_LISTS];
static int spare_list_count;
static int nested_frees;
static PyObject *shared_integers[SHARED_INTEGERS];
static PyObject *shared_words[SHARED_WORDS];

// Instances

// Such instances differ only in their size, so the memory of one can become another.
static inline bool is_plain(PyTypeObject *type) {
    return type->tp_basicsize <= LARGEST_SPARE_INSTANCE && type->tp_free == PyObject_GC_Del &&
           (type->tp_itemsize | type->tp_dictoffset | type->tp_weaklistoffset) == 0;
}

PyObject *quick_instance(PyTypeObject *type) {
    size_t size = type->tp_basicsize;
    if (!is_plain(type) || spare_instances[size / sizeof(void *)] == NULL)
        return type->tp_alloc(type, 0);
    Spare *spare = spare_instances[size / sizeof(void *)];
    spare_instances[size / sizeof(void *)] = spare->next;
    __builtin_prefetch(spare->next, 1);
    spare_bytes -= size;
    memset(&spare->next, 0, size - sizeof(PyObject));
    PyObject *self = (PyObject *)spare;
    Py_SET_TYPE(self, type);  // mypyc's instances do not own their type
    Py_SET_REFCNT(self, 1);
    PyObject_GC_Track(self);
    return self;
}

void quick_free_instance(PyObject *self, destructor dealloc, inquiry clear) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    if (unlikely(nested_frees >= MOST_NESTED_FREES)) {
        CPy_TRASHCAN_BEGIN(self, dealloc)
        clear(self);
        type->tp_free(self);
        CPy_TRASHCAN_END(self)
        return;
    }
    nested_frees++;
    clear(self);
    nested_frees--;
    if (spare_bytes >= MOST_SPARE_BYTES || !is_plain(type)) {
        type->tp_free(self);
        return;
    }
    Spare **spares = &spare_instances[(size_t)type->tp_basicsize / sizeof(void *)];
    ((Spare *)self)->next = *spares;
    *spares = (Spare *)self;
    spare_bytes += type->tp_basicsize;
}

// Lists

PyObject *quick_list(Py_ssize_t size) {
    if ((size_t)size > SPARE_LIST_ROOM)
        return PyList_New(size);
    PyObject *list;
    if (spare_list_count > 0) {
        list = spare_lists[--spare_list_count];
        Py_SET_REFCNT(list, 1);
        PyObject_GC_Track(list);
    } else if ((list = PyList_New(SPARE_LIST_ROOM)) == NULL) {
        return NULL;
    }
    Py_SET_SIZE(list, size);
    return list;
}

static void free_small_list(PyListObject *list) {
    PyObject_GC_UnTrack(list);
    nested_frees++;
    for (Py_ssize_t index = Py_SIZE(list) - 1; index >= 0; index--)
        Py_XDECREF(list->ob_item[index]);
    nested_frees--;
    memset(list->ob_item, 0, SPARE_LIST_ROOM * sizeof(PyObject *));
    Py_SET_SIZE(list, 0);
    if (spare_list_count < MOST_SPARE_LISTS)
        spare_lists[spare_list_count++] = (PyObject *)list;
    else
        PyList_Type.tp_dealloc((PyObject *)list);
}

void quick_dealloc(PyObject *object) {
    if (unlikely(nested_frees >= MOST_NESTED_FREES))
        _Py_Dealloc(object);
    else if (PyList_CheckExact(object) && ((PyListObject *)object)->allocated == SPARE_LIST_ROOM)
        free_small_list((PyListObject *)object);
    else
        Py_TYPE(object)->tp_dealloc(object);
}

int quick_append(PyObject *list, PyObject *item) {
    Py_ssize_t size = PyList_GET_SIZE(list);
    if (unlikely(size >= ((PyListObject *)list)->allocated))
        return PyList_Append(list, item);
    PyList_SET_ITEM(list, size, Py_NewRef(item));
    Py_SET_SIZE(list, size + 1);
    return 0;
}

PyObject *quick_extend(PyObject *list, PyObject *items) {
    if (!PyList_CheckExact(items) || PyList_GET_SIZE(items) > 2 * SPARE_LIST_ROOM)
        return CPyList_Extend(list, items);
    for (Py_ssize_t index = 0, count = PyList_GET_SIZE(items); index < count; index++)
        if (quick_append(list, PyList_GET_ITEM(items, index)) < 0)
            return NULL;
    Py_RETURN_NONE;
}

// The list keeps its room, since a stack is about to need it again.
PyObject *quick_pop(PyObject *list) {
    Py_ssize_t size = PyList_GET_SIZE(list);
    if (unlikely(size == 0))
        return CPyList_PopLast(list);
    PyObject *last = PyList_GET_ITEM(list, size - 1);
    Py_SET_SIZE(list, size - 1);
    return last;
}

// Integers and strings

PyObject *quick_box(CPyTagged number) {
    if (CPyTagged_CheckLong(number) || number >> 1 >= SHARED_INTEGERS)
        return CPyTagged_StealAsObject(number);
    PyObject **shared = &shared_integers[number >> 1];
    if (unlikely(*shared == NULL))
        *shared = CPyTagged_StealAsObject(number);
    return Py_NewRef(*shared);
}

// A word that was cut out lately is given again, which saves making it, and hashing it for its first look-up.
PyObject *quick_slice(PyObject *text, CPyTagged start, CPyTagged end) {
    if (!PyUnicode_CheckExact(text) || PyUnicode_KIND(text) != PyUnicode_1BYTE_KIND || CPyTagged_CheckLong(start | end))
        return CPyStr_GetSlice(text, start, end);
    size_t first = start >> 1, last = end >> 1, length = last - first;
    if (first >= last || last > (size_t)PyUnicode_GET_LENGTH(text) || length > LONGEST_SHARED_WORD)
        return CPyStr_GetSlice(text, start, end);
    const Py_UCS1 *letters = PyUnicode_1BYTE_DATA(text) + first;
    size_t hash = ((length * 31 + letters[0]) * 37 + letters[length / 2]) * 41 + letters[length - 1];
    PyObject **shared = &shared_words[hash % SHARED_WORDS];
    PyObject *word = *shared;
    if (word && (size_t)PyUnicode_GET_LENGTH(word) == length && !memcmp(PyUnicode_1BYTE_DATA(word), letters, length))
        return Py_NewRef(word);
    word = PyUnicode_Substring(text, first, last);
    Py_XSETREF(*shared, Py_XNewRef(word));
    return word;
}

#endif
