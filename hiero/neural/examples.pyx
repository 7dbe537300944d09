"""What word links say about each source word: how it is translated, where it goes, and which phrases it starts."""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libcpp.vector cimport vector

from align.consistency cimport Reach, consistent_lengths, is_linked, joined, no_reach
from hiero.neural.pairs cimport REACH

import numpy as np

LONGEST_TRANSLATION = 3


def label_words(corpus, links):
    """Three arrays with a row for each source word. The links must lie inside their sentences.

    Its linked target words, padded with -1, with one more column to show that there are too many. Its place: the first
    of their positions or, if it has none, its neighbour's. The bits of `consistent_lengths`.
    """
    cdef const int64_t[::1] starts = corpus.source.offsets, target_starts = corpus.target.offsets
    cdef const int64_t[::1] link_starts = links.offsets
    cdef const int32_t[::1] target_words = corpus.target.values
    cdef const int32_t[:, ::1] pairs = np.ascontiguousarray(links.values).reshape(len(links.values), 2)
    cdef Py_ssize_t size = len(corpus.source.values), pair, link, i, j, column
    cdef int32_t[:, ::1] translations = np.full((size, LONGEST_TRANSLATION + 1), -1, np.int32)
    cdef int32_t[::1] places = np.zeros(size, np.int32)
    cdef uint32_t[::1] phrases = np.zeros(size, np.uint32)
    cdef vector[Reach] source, target
    cdef int32_t place
    for pair in range(starts.shape[0] - 1):
        source.assign(starts[pair + 1] - starts[pair], no_reach())
        target.assign(target_starts[pair + 1] - target_starts[pair], no_reach())
        for link in range(link_starts[pair], link_starts[pair + 1]):
            i, j, column = pairs[link, 0], pairs[link, 1], 0
            source[i], target[j] = joined(source[i], Reach(j, j)), joined(target[j], Reach(i, i))
            while column + 1 < translations.shape[1] and translations[starts[pair] + i, column] >= 0:
                column += 1
            translations[starts[pair] + i, column] = target_words[target_starts[pair] + j]
        place = 0
        for i in range(<Py_ssize_t>source.size() - 1, -1, -1):
            if is_linked(source[i]):
                place = source[i].first
        for i in range(<Py_ssize_t>source.size()):
            if is_linked(source[i]):
                place = source[i].first
            places[starts[pair] + i] = place
            phrases[starts[pair] + i] = consistent_lengths(source.data(), target.data(), i, source.size(), REACH, REACH)
    return np.asarray(translations), np.asarray(places), np.asarray(phrases)
