"""Joining the links of two directions by the usual heuristics, with the same results as atools."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.algorithm cimport lower_bound, sort
from libcpp.vector cimport vector

from align.softlinks cimport links_from
from hiero.core.buffers cimport Rows, integers
from hiero.core.hashing cimport pair_key

import numpy as np

from hiero.core.errors import HieroError

LAST_POSITION = 1_000_000
HEURISTICS = ("intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and", "forward", "reverse")

cdef enum Heuristic:  # in the same order
    INTERSECTION, UNION, GROW_DIAG, FINAL, FINAL_AND, ONLY_FORWARD, ONLY_REVERSE

cdef enum:
    FORWARD = 1
    REVERSE = 2
    CHOSEN = 4


cdef struct Union:
    vector[uint64_t] keys  # sorted: source position, then target position
    vector[char] flags
    vector[char] source_linked, target_linked


cdef int unite(Union* links, const Rows* directions, Py_ssize_t pair) except -1 nogil:
    cdef vector[uint64_t] marked
    cdef int direction
    cdef int64_t k
    cdef int32_t i, j, rows = 0, columns = 0
    for direction in range(2):
        for k in range(directions[direction].offsets[pair], directions[direction].offsets[pair + 1]):
            i, j = directions[direction].values[2 * k], directions[direction].values[2 * k + 1]
            rows, columns = max(rows, i + 1), max(columns, j + 1)
            marked.push_back(pair_key(i, j) << 1 | direction)
    sort(marked.begin(), marked.end())
    links.keys.clear()
    links.flags.clear()
    for k in range(<int64_t>marked.size()):
        if links.keys.empty() or links.keys.back() != marked[k] >> 1:
            links.keys.push_back(marked[k] >> 1)
            links.flags.push_back(0)
        links.flags.data()[links.flags.size() - 1] |= REVERSE if marked[k] & 1 else FORWARD
    links.source_linked.assign(rows, False)
    links.target_linked.assign(columns, False)
    return 0


cdef inline void choose(Union* links, size_t k) noexcept nogil:
    links.flags.data()[k] |= CHOSEN
    links.source_linked[links.keys[k] >> 32] = links.target_linked[<int32_t>links.keys[k]] = True


cdef inline int unlinked_words(const Union* links, size_t k) noexcept nogil:
    return 2 - links.source_linked[links.keys[k] >> 32] - links.target_linked[<int32_t>links.keys[k]]


cdef bint has_chosen_neighbour(Union* links, size_t k) noexcept nogil:
    cdef int32_t i = links.keys[k] >> 32, j = <int32_t>links.keys[k], row
    cdef size_t near
    for row in range(max(i - 1, 0), i + 2):
        near = lower_bound(links.keys.begin(), links.keys.end(), pair_key(row, max(j - 1, 0))) - links.keys.begin()
        while near < links.keys.size() and links.keys[near] <= pair_key(row, j + 1):
            if links.flags[near] & CHOSEN:
                return True
            near += 1
    return False


cdef void select(Union* links, Heuristic heuristic) noexcept nogil:
    cdef size_t k, count = links.keys.size()
    cdef int direction, needed = FORWARD | REVERSE
    cdef bint growing = GROW_DIAG <= heuristic <= FINAL_AND
    if heuristic == UNION or heuristic >= ONLY_FORWARD:
        needed = 0 if heuristic == UNION else FORWARD if heuristic == ONLY_FORWARD else REVERSE
    for k in range(count):
        if links.flags[k] & needed == needed:
            choose(links, k)
    while growing:
        growing = False
        for k in range(count):
            if unlinked_words(links, k) and has_chosen_neighbour(links, k):
                choose(links, k)
                growing = True
    if FINAL <= heuristic <= FINAL_AND:
        for direction in range(FORWARD, REVERSE + 1):
            for k in range(count):
                if links.flags[k] & direction and unlinked_words(links, k) > (heuristic == FINAL_AND):
                    choose(links, k)


def check_heuristic(heuristic):
    if heuristic not in HEURISTICS:
        raise HieroError(f"Unknown symmetrisation {heuristic!r}. Choose from {', '.join(HEURISTICS)}.")


def symmetrise(forward, reverse, heuristic="grow-diag-final-and"):
    """Sorted links from those of two directions, both written source first."""
    check_heuristic(heuristic)
    if len(forward) != len(reverse):
        raise ValueError("the two directions must have the same number of rows")
    cdef Rows directions[2]
    cdef const int64_t[::1] starts
    kept = []
    for direction, given in enumerate((forward, reverse)):
        values = np.ascontiguousarray(given.values, np.int32).reshape(2 * len(given.values))
        if not 0 <= values.min(initial=0) <= values.max(initial=0) <= LAST_POSITION:
            raise ValueError("a link is out of range")
        starts = np.ascontiguousarray(given.offsets, np.int64)
        directions[direction] = Rows(integers(values), &starts[0])
        kept.append((values, starts))
    cdef Heuristic chosen = HEURISTICS.index(heuristic)
    cdef Py_ssize_t pair, pairs = len(forward)
    cdef vector[int32_t] positions
    cdef vector[int64_t] offsets = vector[int64_t](1)
    cdef Union links
    cdef size_t k
    with nogil:
        for pair in range(pairs):
            unite(&links, directions, pair)
            select(&links, chosen)
            for k in range(links.keys.size()):
                if links.flags[k] & CHOSEN:
                    positions.push_back(links.keys[k] >> 32)
                    positions.push_back(<int32_t>links.keys[k])
            offsets.push_back(positions.size() // 2)
    return links_from(positions, offsets)
