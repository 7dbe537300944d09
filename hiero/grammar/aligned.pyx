"""Laying out a word-aligned corpus for extraction. aligned.pxd describes the result."""

cimport cython
from libc.math cimport NAN, log
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t
from libcpp.vector cimport vector

from align.consistency cimport Reach, consistent_lengths, is_linked, joined, no_reach
from hiero.core.hashing cimport pair_key
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_slot

import numpy as np

from hiero.core.errors import HieroError
from hiero.corpus.links import find_stray_link

MAX_TOKENS = 2**32 - 1000
TYPES = {
    "words": np.dtype(np.int32),
    "lengths": np.dtype([("phrases", np.uint32), ("gaps", np.uint32)]),
    "source": np.dtype([("first", np.uint32), ("last", np.uint32), ("weight", np.float32)]),
    "target": np.dtype([
        ("word", np.int32), ("first", np.uint32), ("links", np.uint32), ("weight", np.float32),
        ("frequencies", np.uint8, COUNTED_ORDERS),
    ]),
}


cdef void* address(array) except NULL:
    cdef const uint8_t[::1] view = array.view(np.uint8)
    return <void*>&view[0]


@cython.final
cdef class AlignedCorpus:
    def __cinit__(self, arrays, limits, int64_t target_word_count):
        """`arrays` are those of TYPES, from `build` or from a file."""
        self.arrays = {name: arrays[name] for name in TYPES}
        self.limits, self.target_word_count = limits, target_word_count
        self.source_size, self.target_size = len(arrays["words"]), len(arrays["target"])
        if (
            any([arrays[name].dtype != TYPES[name] for name in TYPES])
            or not len(arrays["lengths"]) == len(arrays["source"]) == self.source_size
            or not 2 * MARGIN <= min(self.source_size, self.target_size)
            or max(self.source_size, self.target_size) > MAX_TOKENS
        ):
            raise ValueError("the arrays do not belong together")
        self.max_span, self.max_symbols = limits.max_span, min(limits.max_symbols, limits.max_span)
        self.max_gaps, self.min_gap = limits.max_gaps, limits.min_gap
        self.slack, self.gap_slack, self.shared_counts = limits.slack, limits.gap_slack, limits.shared_counts
        self.words, self.lengths = <int32_t*>address(arrays["words"]), <Lengths*>address(arrays["lengths"])
        self.source, self.target = <SourceToken*>address(arrays["source"]), <TargetToken*>address(arrays["target"])

    @staticmethod
    def build(corpus, links, limits, anchored=()):
        """A rule may hold an `anchored` word only where it is linked, one to one, to the same word."""
        if (stray := find_stray_link(links, corpus)) is not None:
            raise HieroError(f"In pair {stray[0] + 1}, {stray[1]}. Check that the links were made for this corpus.")
        words = run_together(corpus.source, len(corpus.source_words))
        target_words = run_together(corpus.target, len(corpus.target_words))
        arrays = {name: np.zeros(len(target_words if name == "target" else words), TYPES[name]) for name in TYPES}
        arrays["words"], arrays["target"]["word"] = words, target_words
        aligned = AlignedCorpus(arrays, limits, len(corpus.target_words))
        Annotator(aligned, corpus, links, anchored).run()
        return aligned


def sentence_starts(sentences):
    """Where `run_together` puts each sentence, and then where it would put one more."""
    return sentences.offsets + np.arange(MARGIN, MARGIN + len(sentences) + 1)


def run_together(sentences, word_count):
    """The words of all sentences, with boundaries and margins."""
    if len(sentences.values) + len(sentences) + 2 * MARGIN > MAX_TOKENS:
        raise HieroError("The corpus has more than 4 billion words on one side. Split it.")
    if sentences.values.min(initial=0) < 0 or sentences.values.max(initial=-1) >= word_count:
        raise ValueError("a word id is not in the vocabulary")
    starts = sentence_starts(sentences)
    is_word = np.zeros(starts[len(sentences)] + MARGIN, bool)
    is_word[MARGIN:starts[len(sentences)]] = True
    is_word[starts[1:] - 1] = False
    words = np.full(len(is_word), BOUNDARY, np.int32)
    words[is_word] = sentences.values
    return words


cdef struct WordCounts:
    int64_t linked  # links
    int64_t unlinked  # tokens, which count as linked to the empty word
    int32_t anchor  # 0, or a number that it shares with the same anchored word of the other side


cdef struct Sums:  # over the links of a token
    double probability
    int32_t links
    int32_t partner  # the position of the last


@cython.final
cdef class Annotator:
    """Fills in the links, phrases and lexical weights of a new AlignedCorpus."""

    cdef AlignedCorpus corpus
    cdef const int64_t[::1] source_starts, target_starts, link_starts
    cdef const int32_t[:, ::1] links
    cdef vector[WordCounts] source_counts, target_counts
    cdef int64_t source_unlinked, target_unlinked
    cdef HashMap pair_ids
    cdef vector[uint32_t] pair_counts, pair_of_link
    cdef vector[Reach] source_reach, target_reach
    cdef vector[Sums] source_sums, target_sums

    def __cinit__(self, AlignedCorpus aligned not None, corpus, links, anchored):
        self.corpus = aligned
        self.source_starts, self.target_starts = sentence_starts(corpus.source), sentence_starts(corpus.target)
        self.link_starts = np.ascontiguousarray(links.offsets, np.int64)
        self.links = np.ascontiguousarray(links.values, np.int32).reshape(len(links.values), 2)
        self.source_counts.resize(len(corpus.source_words))
        self.target_counts.resize(len(corpus.target_words))
        for number, word in enumerate(set(anchored), 1):
            if word in corpus.source_words:
                self.source_counts[corpus.source_words.find(word)].anchor = number
            if word in corpus.target_words:
                self.target_counts[corpus.target_words.find(word)].anchor = number

    def __dealloc__(self):
        map_free(&self.pair_ids)

    def run(self):
        cdef int64_t pair
        with nogil:
            self.pair_of_link.resize(self.links.shape[0])
            for pair in range(self.link_starts.shape[0] - 1):
                self.mark_links(pair)
                self.count_links(pair)
            for pair in range(self.link_starts.shape[0] - 1):
                self.weigh(pair)

    cdef int mark_links(self, int64_t pair) except -1 nogil:
        cdef int64_t link, source_start = self.source_starts[pair], target_start = self.target_starts[pair]
        cdef uint32_t i, j, length = self.source_starts[pair + 1] - source_start - 1
        cdef SourceToken* source = <SourceToken*>self.corpus.source + source_start
        cdef TargetToken* target = <TargetToken*>self.corpus.target + target_start
        cdef Lengths* lengths = <Lengths*>self.corpus.lengths + source_start
        self.source_reach.assign(length, no_reach())
        self.target_reach.assign(self.target_starts[pair + 1] - target_start - 1, no_reach())
        for link in range(self.link_starts[pair], self.link_starts[pair + 1]):
            i, j = self.links[link, 0], self.links[link, 1]
            self.source_reach[i] = joined(self.source_reach[i], Reach(j, j))
            self.target_reach[j] = joined(self.target_reach[j], Reach(i, i))
        for link in range(self.link_starts[pair], self.link_starts[pair + 1]):
            i, j = self.links[link, 0], self.links[link, 1]
            target[j].first = source_start + self.target_reach[j].first
            if i - self.target_reach[j].first < MAX_SPAN:  # a word that reaches further is in no rule
                target[j].links |= 1U << (i - self.target_reach[j].first)
        for i in range(length):
            source[i].reach = self.source_reach[i]
            if is_linked(source[i].reach):
                source[i].reach.first += target_start
                source[i].reach.last += target_start
            lengths[i].phrases = lengths[i].gaps = self.lengths_from(i, self.corpus.slack)
            if self.corpus.gap_slack != self.corpus.slack:
                lengths[i].gaps = self.lengths_from(i, self.corpus.gap_slack)
            lengths[i].gaps &= ~low_bits(self.corpus.min_gap - 1)
        return 0

    cdef inline uint32_t lengths_from(self, uint32_t start, int slack) noexcept nogil:
        cdef uint32_t end = self.source_reach.size(), span = self.corpus.max_span
        return consistent_lengths(self.source_reach.data(), self.target_reach.data(), start, end, span, slack)

    cdef int count_links(self, int64_t pair) except -1 nogil:
        cdef const int32_t* source = self.corpus.words + self.source_starts[pair]
        cdef const TargetToken* target = self.corpus.target + self.target_starts[pair]
        cdef int64_t link
        cdef int64_t* pair_id
        cdef int32_t source_word, target_word
        cdef size_t i
        for link in range(self.link_starts[pair], self.link_starts[pair + 1]):
            source_word, target_word = source[self.links[link, 0]], target[self.links[link, 1]].word
            pair_id = map_slot(&self.pair_ids, pair_key(source_word, target_word))
            if pair_id[0] == ABSENT:
                pair_id[0] = self.pair_counts.size()
                self.pair_counts.push_back(0)
            self.pair_of_link[link] = pair_id[0]
            self.pair_counts[pair_id[0]] += 1
            self.source_counts[source_word].linked += 1
            self.target_counts[target_word].linked += 1
        for i in range(self.source_reach.size()):
            self.source_counts[source[i]].unlinked += not is_linked(self.source_reach[i])
            self.source_unlinked += not is_linked(self.source_reach[i])
        for i in range(self.target_reach.size()):
            self.target_counts[target[i].word].unlinked += not is_linked(self.target_reach[i])
            self.target_unlinked += not is_linked(self.target_reach[i])
        return 0

    cdef int weigh(self, int64_t pair) except -1 nogil:
        """Koehn's factors: the mean probability of a word given those it is linked to, or given the empty word."""
        cdef const int32_t* words = self.corpus.words + self.source_starts[pair]
        cdef SourceToken* source = <SourceToken*>self.corpus.source + self.source_starts[pair]
        cdef TargetToken* target = <TargetToken*>self.corpus.target + self.target_starts[pair]
        cdef int64_t link
        cdef size_t i, j
        cdef double together
        cdef const WordCounts* counts
        self.source_sums.assign(self.source_starts[pair + 1] - self.source_starts[pair] - 1, Sums(0, 0, 0))
        self.target_sums.assign(self.target_starts[pair + 1] - self.target_starts[pair] - 1, Sums(0, 0, 0))
        for link in range(self.link_starts[pair], self.link_starts[pair + 1]):
            i, j, together = self.links[link, 0], self.links[link, 1], self.pair_counts[self.pair_of_link[link]]
            add_link(&self.source_sums[i], j, together, &self.target_counts[target[j].word])
            add_link(&self.target_sums[j], i, together, &self.source_counts[words[i]])
        for i in range(self.source_sums.size()):
            counts = &self.source_counts[words[i]]
            source[i].weight = log_factor(&self.source_sums[i], counts, self.source_unlinked)
            if counts.anchor and not self.is_anchor(words, target, i, self.source_sums[i].partner):
                source[i].weight = NAN
        for j in range(self.target_sums.size()):
            counts = &self.target_counts[target[j].word]
            target[j].weight = log_factor(&self.target_sums[j], counts, self.target_unlinked)
            if counts.anchor and not self.is_anchor(words, target, self.target_sums[j].partner, j):
                target[j].weight = NAN
        return 0

    cdef bint is_anchor(self, const int32_t* words, const TargetToken* target, size_t i, size_t j) noexcept nogil:
        """Whether two tokens are the same word, linked to each other and to nothing else."""
        return (
            i < self.source_sums.size() and j < self.target_sums.size()
            and self.source_sums[i].links == 1 and <size_t>self.source_sums[i].partner == j
            and self.target_sums[j].links == 1
            and self.source_counts[words[i]].anchor == self.target_counts[target[j].word].anchor
        )


cdef inline void add_link(Sums* sums, int32_t partner, double together, const WordCounts* given) noexcept nogil:
    sums.probability += together / (given.linked + given.unlinked)
    sums.links += 1
    sums.partner = partner


cdef inline float log_factor(const Sums* sums, const WordCounts* word, int64_t all_unlinked) noexcept nogil:
    return <float>log(sums.probability / sums.links if sums.links else <double>word.unlinked / all_unlinked)
