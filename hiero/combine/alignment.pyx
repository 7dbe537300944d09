"""Confusion networks from word links: each system in turn gives the word order, and the others are laid over it.

A system is linked to the slots, not to the first system alone, so every system already placed has a say.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport stable_sort
from libcpp.vector cimport vector

from align.softlinks cimport SoftLink, SoftRows, soft_rows_of
from hiero.core.buffers cimport Rows, array_from, length_of, ragged_from, row_of, rows_of

cdef enum:
    NONE = -1
    HEAD = 0  # an empty slot before all the others
    MOST_TWINS = 16  # pairs of one word's occurrences, past which being the same word says nothing

cdef float SAME_WORD = 0.5  # added to a link's probability
cdef float WEAKEST = 0.1  # mean strength that puts a word in a slot


cdef struct Link:
    int32_t word  # words are numbered through all the systems
    int32_t other  # a word or a slot
    float strength


cdef inline bint stronger(const Link& a, const Link& b) noexcept nogil:
    return a.strength > b.strength


@cython.final
@cython.internal
cdef class Builder:
    cdef Rows lines
    cdef int32_t systems
    cdef vector[vector[Link]] links  # by word
    cdef vector[float] likeness  # by two systems
    cdef vector[int32_t] slot_of, following, cells  # by word; by slot; by slot and system

    cdef int link(self, int32_t one, int32_t two, int32_t i, int32_t j, float strength) except -1 nogil:
        cdef int32_t a = self.lines.offsets[one] + i, b = self.lines.offsets[two] + j
        self.links[a].push_back(Link(a, b, strength))
        self.links[b].push_back(Link(b, a, strength))
        strength /= length_of(self.lines, one) + length_of(self.lines, two)
        self.likeness[one * self.systems + two] += strength
        self.likeness[two * self.systems + one] += strength
        return 0

    cdef int32_t occurrences(self, int32_t system, int32_t word) noexcept nogil:
        cdef int32_t other, count = 0
        for other in row_of(self.lines, system)[:length_of(self.lines, system)]:
            count += other == word
        return count

    cdef int link_same_words(self, int32_t one, int32_t two) except -1 nogil:
        """The aligner passes over a word that has moved far, which would then stand in two slots."""
        cdef int32_t i, j, word, twins
        for i in range(length_of(self.lines, one)):
            word = row_of(self.lines, one)[i]
            twins = self.occurrences(one, word) * self.occurrences(two, word)
            for j in range(length_of(self.lines, two) if 0 < twins <= MOST_TWINS else 0):
                if row_of(self.lines, two)[j] == word:
                    self.link(one, two, i, j, SAME_WORD / twins)
        return 0

    cdef void put(self, int32_t system, int32_t word, int32_t slot) noexcept nogil:
        self.slot_of[word] = slot
        self.cells[slot * self.systems + system] = self.lines.values[word]

    cdef int place_linked(self, int32_t system, int32_t placed) except -1 nogil:
        """Give words the slots that they are most strongly linked to, one word a slot."""
        cdef vector[Link] choices
        cdef vector[float] totals = vector[float](self.following.size())
        cdef Link link
        cdef int32_t word, slot
        for word in range(self.lines.offsets[system], self.lines.offsets[system + 1]):
            for link in self.links[word]:
                totals[max(self.slot_of[link.other], <int32_t>HEAD)] += link.strength
            for link in self.links[word]:
                slot = self.slot_of[link.other]
                if slot != NONE:
                    if totals[slot] > WEAKEST * placed:
                        choices.push_back(Link(word, slot, totals[slot]))
                    totals[slot] = 0
        stable_sort(choices.begin(), choices.end(), stronger)
        for link in choices:
            if self.slot_of[link.word] == NONE and self.cells[link.other * self.systems + system] == NONE:
                self.put(system, link.word, link.other)
        return 0

    cdef int place_rest(self, int32_t system) except -1 nogil:
        """A word without a link follows the word before it: in the next slot if that is free, or else in a new one."""
        cdef int32_t word, slot, previous = HEAD
        for word in range(self.lines.offsets[system], self.lines.offsets[system + 1]):
            if self.slot_of[word] == NONE:
                slot = self.following[previous]
                if slot == NONE or self.cells[slot * self.systems + system] != NONE:
                    self.following.push_back(slot)
                    slot = self.following[previous] = self.following.size() - 1
                    self.cells.resize(self.cells.size() + self.systems, NONE)
                self.put(system, word, slot)
            previous = self.slot_of[word]
        return 0

    cdef int build(self, int32_t primary, vector[int32_t]* rows) except -1 nogil:
        cdef vector[Link] order
        cdef int32_t system, placed, slot
        for system in range(self.systems):
            if system != primary and length_of(self.lines, system):
                order.push_back(Link(0, system, self.likeness[primary * self.systems + system]))
        stable_sort(order.begin(), order.end(), stronger)
        self.slot_of.assign(self.links.size(), NONE)
        self.following.assign(1, NONE)
        self.cells.assign(self.systems, NONE)
        self.place_rest(primary)
        for placed in range(<int32_t>order.size()):
            self.place_linked(order[placed].other, placed + 1)
            self.place_rest(order[placed].other)
        slot = self.following[HEAD]
        while slot != NONE:
            for system in range(self.systems):
                rows.push_back(self.cells[slot * self.systems + system])
            slot = self.following[slot]
        return 0


def build_networks(lines, soft_links):
    """A network for each of one sentence's `lines`: a row for each slot, of each system's word there or -1.

    `soft_links` has the aligner's row for each pair of lines, in the order of `itertools.combinations`.
    """
    cdef Builder builder = Builder()
    cdef int32_t systems = len(lines), one, two, pair = 0
    if len(soft_links) != systems * (systems - 1) // 2:
        raise ValueError("there must be links for each pair of lines")
    cdef SoftRows soft = soft_rows_of(soft_links)
    cdef SoftLink link
    cdef vector[int32_t] rows
    cdef vector[int64_t] offsets = vector[int64_t](1)
    builder.lines, builder.systems = rows_of(lines), systems
    builder.links.resize(len(lines.values))
    builder.likeness.resize(systems * systems)
    with nogil:
        for one in range(systems):
            for two in range(one + 1, systems):
                for link in soft.links[soft.offsets[pair]:soft.offsets[pair + 1]]:
                    if link.source >= length_of(builder.lines, one) or link.target >= length_of(builder.lines, two):
                        raise ValueError("a link is outside its lines")
                    builder.link(one, two, link.source, link.target, (link.forward + link.backward) / 2)
                builder.link_same_words(one, two)
                pair += 1
        for one in range(systems):
            if length_of(builder.lines, one):
                builder.build(one, &rows)
            offsets.push_back(rows.size() // systems)
    return ragged_from(array_from(rows.data(), 4 * rows.size(), "i4").reshape(-1, systems), offsets)
