# What stack decoding adds to the structures of the forest.

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.core.heap cimport Ranked
from hiero.decode.forest cimport Application, Constituent, Hypothesis
from hiero.grammar.orientation cimport DISCONTINUOUS, MONOTONE, SWAPPED
from hiero.phrase.coverage cimport Coverage
from hiero.phrase.options cimport Orientations, Span


cdef struct Last:  # the last phrase of a prefix, which is a hypothesis in a stack; it follows the states
    const Orientations* orientations
    int32_t start


cdef struct Group:
    Constituent prefixes  # its `end` is the furthest position that has been reached
    Coverage coverage
    int32_t last_end  # 0 once all is covered, so that the last stack is one group
    double future  # the estimate for the open cells


cdef struct Cube:
    const Group* group
    const Span* span
    double future
    double outlook  # the future, the cost of this jump, and that of the jumps that it makes necessary
    bint completes
    Application* application  # this and `result` are made when its corner is popped
    Group* result


cdef struct Candidate:
    int32_t cube
    int32_t prefix  # ranks
    int32_t phrase


cdef cppclass Stack:
    vector[Cube] cubes
    vector[Candidate] candidates
    vector[Ranked] queue  # of places in `candidates`


cdef struct Kept:
    Group* group
    Hypothesis* prefix
    double priority
    size_t number


cdef inline bint better_kept(const Kept& one, const Kept& other) noexcept nogil:
    return one.priority > other.priority if one.priority != other.priority else one.number < other.number


cdef inline int orientation_of(const Group* group, const Last* last, const Constituent* phrases) noexcept nogil:
    if phrases.start == group.last_end:
        return MONOTONE
    return SWAPPED if phrases.end == last.start else DISCONTINUOUS
