// The shortcuts that are too long to inline. shortcuts.h says what they are for.

#define DEFINING_SHORTCUTS
#include "shortcuts.h"

void trace_function(const char *file, const char *function, PyObject *globals) {
    if (PyErr_Occurred())
        CPy_AddTraceback(file, function, 0, globals);
}

#ifdef HAS_SHORTCUTS

#define MOST_SPARE_LISTS 1024
#define SPARE_LIST_ROOM 4
#define LISTS_BETWEEN_LOOKS 16
#define SHARED_INTEGERS 2048
#define RECENT_INTEGERS 512
#define LARGEST_RECENT_INTEGER 0xFFFFF
#define SHARED_WORDS 2048
#define LONGEST_SHARED_WORD 32

Spares spare_instances[LARGEST_SPARE_INSTANCE / sizeof(void *) + 1][2];
int nested_frees;

static PyObject *spare_lists[MOST_SPARE_LISTS];
static int spare_list_count;
static unsigned lists_made;
static bool is_watched;
static PyObject *shared_integers[SHARED_INTEGERS];
static struct {
    CPyTagged number;
    PyObject *boxed;
} recent_integers[RECENT_INTEGERS];
static PyObject *shared_words[SHARED_WORDS];

static void drop_spares(Spares *spares) {
    for (Spare *spare; (spare = spares->first) != NULL;) {
        spares->first = spare->next;
        Py_TYPE(spare)->tp_free(spare);
    }
    spares->bytes = is_watched ? MOST_SPARE_BYTES : 0;
}

// A profiler such as tracemalloc should see every allocation, so while one has hooked the allocator nothing is reused.
static void look_for_watcher(void) {
    PyMemAllocatorEx allocator;
    PyMem_GetAllocator(PYMEM_DOMAIN_OBJ, &allocator);
    if (is_watched == (allocator.ctx != NULL))
        return;
    is_watched = !is_watched;
    while (spare_list_count > 0)
        PyList_Type.tp_dealloc(spare_lists[--spare_list_count]);
    for (size_t size = 0; size <= LARGEST_SPARE_INSTANCE / sizeof(void *); size++)
        for (int is_collected = 0; is_collected < 2; is_collected++)
            drop_spares(&spare_instances[size][is_collected]);
}

// Instances

void free_deep_instance(PyObject *self, destructor dealloc, inquiry clear) {
    CPy_TRASHCAN_BEGIN(self, dealloc)
    clear(self);
    Py_TYPE(self)->tp_free(self);
    CPy_TRASHCAN_END(self)
}

// Lists

PyObject *quick_list(Py_ssize_t size) {
    if (unlikely(++lists_made % LISTS_BETWEEN_LOOKS == 0))
        look_for_watcher();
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
    if (spare_list_count < MOST_SPARE_LISTS && !is_watched)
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

// Objects that compare by identity, and strings, need no search for a way to compare them.
int quick_contains(PyObject *items, PyObject *wanted) {
    if (!PyList_CheckExact(items) && !PyTuple_CheckExact(items))
        return PySequence_Contains(items, wanted);
    richcmpfunc compare = Py_TYPE(wanted)->tp_richcompare;
    bool is_text = compare == PyUnicode_Type.tp_richcompare;
    if (!is_text && compare != PyBaseObject_Type.tp_richcompare)
        return PySequence_Contains(items, wanted);
    for (Py_ssize_t index = 0; index < Py_SIZE(items); index++) {
        PyObject *item = PySequence_Fast_GET_ITEM(items, index);
        if (Py_TYPE(item)->tp_richcompare != compare)
            return PySequence_Contains(items, wanted);
        if (item == wanted || (is_text && CPyStr_Equal(item, wanted)))
            return 1;
    }
    return 0;
}

// Integers and strings

// Small integers are made once. Of the middling ones, such as the first words of SPIR-V's instructions, a few recur.
PyObject *quick_box(CPyTagged number) {
    size_t value = number >> 1;
    if (CPyTagged_CheckLong(number) || value > LARGEST_RECENT_INTEGER || is_watched)
        return CPyTagged_StealAsObject(number);
    if (value < SHARED_INTEGERS) {
        if (unlikely(shared_integers[value] == NULL))
            shared_integers[value] = CPyTagged_StealAsObject(number);
        return Py_NewRef(shared_integers[value]);
    }
    size_t slot = (value + (value >> 16) * 75) % RECENT_INTEGERS;
    if (recent_integers[slot].number != number) {
        Py_XSETREF(recent_integers[slot].boxed, CPyTagged_StealAsObject(number));
        recent_integers[slot].number = number;
    }
    return Py_NewRef(recent_integers[slot].boxed);
}

// A word that was cut out lately is given again, which saves making it, and hashing it for its first look-up.
PyObject *quick_slice(PyObject *text, CPyTagged start, CPyTagged end) {
    bool is_narrow = PyUnicode_CheckExact(text) && PyUnicode_KIND(text) == PyUnicode_1BYTE_KIND;
    if (!is_narrow || CPyTagged_CheckLong(start | end) || is_watched)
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
