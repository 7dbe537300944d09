"""Finding the occurrences of patterns with gaps.

A pattern is sought round a sample of the occurrences of its rarest chunk. The words near each of those are read once
and noted as bits, so that the thousand patterns of a sentence each look only where all their words are. The bits merely
save time: what is found for a pattern never depends on the sentence.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from hiero.core.hashing cimport pair_key, prefetch
from hiero.core.hashmap cimport ABSENT, map_free, map_slot
from hiero.grammar.aligned cimport BOUNDARY, AlignedCorpus, holds, low_bits
from hiero.grammar.extractor cimport Side
from hiero.grammar.suffixes cimport Phrase, SuffixArray

from hiero.core.errors import DamagedFileError

cdef enum:
    BLOCK = 256  # occurrences drawn at a time
    AHEAD = 8  # how many occurrences early their surroundings are fetched


cdef inline uint64_t golden_stride(uint64_t count) noexcept nogil:
    """Stepping by it visits all of `count` places, and the first few are spread evenly, however few they are."""
    cdef uint64_t stride = <uint64_t>(count * 0.6180339887), one = 0, other
    while one != 1:
        stride += 1
        one, other = count, stride
        while other:
            one, other = other, one % other
    return stride % count


cdef inline bint stands_at(const Chunk* chunk, const int32_t* words) noexcept nogil:
    cdef int i
    for i in range(chunk.phrase.length):
        if words[i] != chunk.words[i]:
            return False
    return True


@cython.final
cdef class PatternFinder:
    def __cinit__(self, AlignedCorpus corpus not None, SuffixArray suffixes not None, words, size_t scan_limit):
        """`words` are the ids of the sentence's words. At most `scan_limit` occurrences of a chunk are searched."""
        cdef int32_t word
        cdef int64_t number = 0
        self.corpus, self.suffixes, self.scan_limit = corpus, suffixes, scan_limit
        for word in words:
            if word >= 0:
                self.word_bits[word % WORD_SLOTS] = <uint64_t>1 << number % 64
                number += 1
        self.chunks.resize(1)
        self.chunks[NO_CHUNK].phrase, self.chunks[NO_CHUNK].word_bits = Phrase(0, 0, 0), 0

    def __dealloc__(self):
        map_free(&self.longer_chunks)

    cdef int32_t extended(self, int32_t chunk, int32_t word) except -1 nogil:
        """The chunk with one more word, or NO_CHUNK if the corpus lacks it."""
        cdef int64_t* known = map_slot(&self.longer_chunks, pair_key(chunk, word))
        if known[0] != ABSENT:
            return known[0]
        known[0] = NO_CHUNK
        cdef Phrase phrase = self.suffixes.extended(self.chunks[chunk].phrase, word)
        if phrase.count == 0:
            return NO_CHUNK
        self.chunks.resize(self.chunks.size() + 1)
        cdef Chunk* longer = &self.chunks.back()
        longer.phrase, longer.words = phrase, self.chunks[chunk].words
        longer.words[phrase.length - 1] = word
        longer.word_bits = self.chunks[chunk].word_bits | self.word_bits[word % WORD_SLOTS]
        longer.stride, longer.cursor = golden_stride(phrase.count), 0
        known[0] = self.chunks.size() - 1
        return known[0]

    cdef int draw(self, Chunk* chunk, size_t count) except -1 nogil:
        """Bring the sample up to this size."""
        cdef const uint32_t* suffixes = &self.suffixes.suffixes[chunk.phrase.first]
        cdef size_t i, drawn = chunk.positions.size()
        if count <= drawn:
            return 0
        chunk.positions.resize(count)
        for i in range(drawn, count):
            chunk.positions[i] = suffixes[chunk.cursor]
            chunk.cursor += chunk.stride
            chunk.cursor -= chunk.phrase.count if chunk.cursor >= chunk.phrase.count else 0
        for i in range(drawn, count):
            if not holds(self.corpus.source_size, chunk.positions[i]):
                with gil:
                    raise DamagedFileError("the corpus index", "a suffix starts outside the corpus")
        return 0

    cdef int look_around(self, Chunk* chunk, size_t count) except -1 nogil:
        """Note the neighbours of this many occurrences."""
        cdef int distance, reach = self.corpus.max_span - chunk.phrase.length
        cdef size_t i, seen = chunk.neighbours.size()
        cdef const int32_t* words
        cdef uint64_t before, after
        if count <= seen:
            return 0
        self.draw(chunk, count)
        chunk.neighbours.resize(count)
        for i in range(seen, count):
            words = self.corpus.words + chunk.positions[min(i + AHEAD, count - 1)]
            prefetch(words - reach)
            prefetch(words)
            prefetch(words + self.corpus.max_span - 1)
            words = self.corpus.words + chunk.positions[i]
            before = after = 0
            for distance in range(1, reach):
                before |= self.word_bits[<uint32_t>words[-1 - distance] % WORD_SLOTS]
                after |= self.word_bits[<uint32_t>words[chunk.phrase.length + distance] % WORD_SLOTS]
            chunk.neighbours[i] = Neighbours(before, after)
        return 0

    cdef double find(self, const Pattern* pattern, size_t limit) except -1 nogil:
        """Find about `limit` occurrences if there are as many. Return how many of the corpus's each stands for."""
        cdef int i, rarest = 0
        cdef uint64_t before = 0, after = 0
        for i in range(1, pattern.count):
            if self.chunks[pattern.chunks[i]].phrase.count < self.chunks[pattern.chunks[rarest]].phrase.count:
                rarest = i
        for i in range(pattern.count):
            before |= self.chunks[pattern.chunks[i]].word_bits if i < rarest else 0
            after |= self.chunks[pattern.chunks[i]].word_bits if i > rarest else 0
        cdef Chunk* anchor = &self.chunks[pattern.chunks[rarest]]
        cdef Side side = Side(0, low_bits(anchor.phrase.length), anchor.phrase.length)
        cdef size_t block_end, scanned = 0
        cdef size_t end = min(<size_t>anchor.phrase.count, self.scan_limit if pattern.count > 1 else limit)
        cdef const Neighbours* neighbours
        self.found.clear()
        if pattern.count == 1:
            self.draw(anchor, end)
            for scanned in range(end):
                side.start = anchor.positions[scanned]
                self.found.push_back(side)
            return <double>anchor.phrase.count / end
        while scanned < end:
            block_end = min(scanned + BLOCK, end)
            self.look_around(anchor, block_end)
            neighbours = anchor.neighbours.data()
            for scanned in range(scanned, block_end):
                if (before & ~neighbours[scanned].before) | (after & ~neighbours[scanned].after):
                    continue
                side.start = anchor.positions[scanned]
                self.place_before(pattern, rarest - 1, rarest + 1, side)
                if self.found.size() >= limit:
                    return <double>anchor.phrase.count / (scanned + 1)
            scanned = block_end
        return <double>anchor.phrase.count / end

    cdef int place_before(self, const Pattern* pattern, int next, int after, Side side) except -1 nogil:
        """Put chunk `next` and those before it left of `side`, in every possible way; then go on with `after`."""
        if next < 0:
            return self.place_after(pattern, after, side)
        cdef const Chunk* chunk = &self.chunks[pattern.chunks[next]]
        cdef const int32_t* words = self.corpus.words + side.start
        cdef int distance, length = chunk.phrase.length
        for distance in range(1, self.corpus.max_span - side.length + 1):
            if words[-distance] == BOUNDARY:
                break
            if distance >= length + self.corpus.min_gap and stands_at(chunk, words - distance):
                self.place_before(
                    pattern, next - 1, after,
                    Side(side.start - distance, side.words << distance | low_bits(length), side.length + distance),
                )
        return 0

    cdef int place_after(self, const Pattern* pattern, int next, Side side) except -1 nogil:
        if next == pattern.count:
            self.found.push_back(side)
            return 0
        cdef const Chunk* chunk = &self.chunks[pattern.chunks[next]]
        cdef const int32_t* words = self.corpus.words + side.start
        cdef int offset, length = chunk.phrase.length
        for offset in range(side.length, self.corpus.max_span - length + 1):
            if words[offset] == BOUNDARY:
                break
            if offset >= side.length + self.corpus.min_gap and stands_at(chunk, words + offset):
                self.place_after(
                    pattern, next + 1, Side(side.start, side.words | low_bits(length) << offset, offset + length)
                )
        return 0
