"""Handing numpy's large allocations to a Python object, through its memory handlers (NEP 49)."""

from cpython.exc cimport PyErr_Fetch, PyErr_Restore
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetContext, PyCapsule_GetPointer, PyCapsule_New, PyCapsule_SetContext
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uint8_t, uintptr_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, strcpy

cdef extern from *:
    """
    #define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
    #define NPY_TARGET_VERSION NPY_1_22_API_VERSION
    #include <numpy/arrayobject.h>
    """
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void*, size_t) noexcept nogil
        void* (*calloc)(void*, size_t, size_t) noexcept nogil
        void* (*realloc)(void*, void*, size_t) noexcept nogil
        void (*free)(void*, void*, size_t) noexcept nogil

    ctypedef struct PyDataMem_Handler:
        char* name
        uint8_t version
        PyDataMemAllocator allocator

    PyObject* PyDataMem_DefaultHandler
    object PyDataMem_SetHandler(object handler)
    int _import_array() except -1

cdef enum:
    LARGE = 16 << 20  # bytes
    PAGE = 4096

_import_array()
cdef PyDataMemAllocator* usual = &handler_in(<object>PyDataMem_DefaultHandler).allocator


cdef PyDataMem_Handler* handler_in(capsule) except NULL:
    return <PyDataMem_Handler*>PyCapsule_GetPointer(capsule, "mem_handler")


cdef void* take(void* owner, size_t size) noexcept with gil:
    cdef uint8_t[::1] block
    try:
        block = (<object>owner).allocate(size)
    except Exception:
        return NULL
    (<object>owner).blocks[<uintptr_t>&block[0]] = block.base
    return &block[0]


cdef size_t size_of(void* owner, void* address) noexcept with gil:
    return len((<object>owner).blocks.get(<uintptr_t>address, b""))


cdef void give_back(void* owner, void* address) noexcept with gil:
    cdef PyObject* kind
    cdef PyObject* error
    cdef PyObject* traceback
    PyErr_Fetch(&kind, &error, &traceback)  # arrays are also freed while an exception is on its way up
    del (<object>owner).blocks[<uintptr_t>address]
    PyErr_Restore(kind, error, traceback)


cdef size_t large_size(void* owner, void* address) noexcept nogil:
    """0 if the block is not the owner's."""
    return 0 if <uintptr_t>address % PAGE else size_of(owner, address)


cdef void* allocate(void* owner, size_t size) noexcept nogil:
    return take(owner, size) if size >= LARGE else usual.malloc(usual.ctx, size)


cdef void* allocate_zeroed(void* owner, size_t count, size_t size) noexcept nogil:
    return take(owner, count * size) if count * size >= LARGE else usual.calloc(usual.ctx, count, size)


cdef void* reallocate(void* owner, void* address, size_t size) noexcept nogil:
    cdef size_t old_size = large_size(owner, address)
    if not old_size:
        return usual.realloc(usual.ctx, address, size)
    cdef void* moved = allocate(owner, size)
    if moved != NULL:
        memcpy(moved, address, min(size, old_size))
        give_back(owner, address)
    return moved


cdef void release(void* owner, void* address, size_t size) noexcept nogil:
    if large_size(owner, address):
        give_back(owner, address)
    else:
        usual.free(usual.ctx, address, size)


cdef void destroy(object capsule) noexcept:
    free(handler_in(capsule))
    Py_DECREF(<object>PyCapsule_GetContext(capsule))


def handler_for(owner):
    """`owner.allocate(size)` gives a map of zeroed pages, which is kept in the dict `owner.blocks` while in use."""
    cdef PyDataMem_Handler* handler = <PyDataMem_Handler*>calloc(1, sizeof(PyDataMem_Handler))
    if handler == NULL:
        raise MemoryError
    strcpy(handler.name, b"hiero")
    handler.version = 1
    handler.allocator = PyDataMemAllocator(<void*>owner, allocate, allocate_zeroed, reallocate, release)
    capsule = PyCapsule_New(handler, "mem_handler", destroy)
    Py_INCREF(owner)
    PyCapsule_SetContext(capsule, <void*>owner)
    return capsule


def set_handler(handler):
    """For this thread and the contexts copied from it. Returns the one before."""
    return PyDataMem_SetHandler(handler)
