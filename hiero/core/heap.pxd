# A max-heap of pointers in a vector. Ties never depend on addresses, so results are the same in every run.

from libcpp.vector cimport vector


cdef struct Ranked:
    double priority
    void* item


cdef inline bint ranks_higher(const Ranked& a, const Ranked& b) noexcept nogil:
    """For sorting, best first."""
    return a.priority > b.priority


cdef inline int heap_push(vector[Ranked]* heap, double priority, void* item) except -1 nogil:
    cdef size_t i = heap.size()
    heap.push_back(Ranked(0, NULL))
    cdef Ranked* entries = heap.data()
    while i and entries[(i - 1) >> 1].priority < priority:
        entries[i] = entries[(i - 1) >> 1]
        i = (i - 1) >> 1
    entries[i].priority = priority  # field by field: copying a struct just built would stall the processor
    entries[i].item = item
    return 0


cdef inline void heap_pop(vector[Ranked]* heap) noexcept nogil:
    cdef Ranked entry = heap.back()
    heap.pop_back()
    cdef Ranked* entries = heap.data()
    cdef size_t size = heap.size(), i = 0, child = 1
    while child < size:
        if child + 1 < size:
            child += entries[child + 1].priority > entries[child].priority
        if entries[child].priority <= entry.priority:
            break
        entries[i] = entries[child]
        i = child
        child = 2 * i + 1
    if size:
        entries[i] = entry
