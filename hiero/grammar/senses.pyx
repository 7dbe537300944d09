"""The contexts of sides, as weighted bags of words. sense_table.py builds the table, and senses.pxd shows its use.

A source side's bag comes from the instances that score it. A frequent target side's is in the table. A rare one has
few instances but the rule's own, so those stand in.
"""

cimport cython
from libc.math cimport isfinite, logf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libcpp.algorithm cimport lower_bound, nth_element, sort
from libcpp.vector cimport vector

from align.consistency cimport Reach
from hiero.core.buffers cimport array_from
from hiero.core.hashing cimport lowest_bit
from hiero.core.hashmap cimport ABSENT, map_clear, map_free, map_slot
from hiero.grammar.aligned cimport MAX_SPAN, AlignedCorpus, low_bits
from hiero.grammar.extractor cimport Instance, Side, find_target, gap_starts, target_symbols
from hiero.grammar.keys cimport NO_SLOT, find_slot, side_key

import numpy as np

from hiero.core.arrayfile import Format, write_arrays
from hiero.grammar.side_tables import load_table

FORMAT = Format("table of senses", 1)
WEIGHTED = np.dtype([("word", np.int32), ("weight", np.float32)])
TRANSLATIONS_KEPT = TRANSLATIONS
_TYPES = {"source_rarities": np.float32, "target_rarities": np.float32, "starts": np.int64}
_TYPES |= {"translations": WEIGHTED, "bags": WEIGHTED}

cdef enum:
    FREQUENT = 5  # occurrences of a target side


@cython.final
cdef class Senses:
    def __cinit__(self, arrays):
        self.arrays = dict(arrays)
        self.source_rarities, self.target_rarities = arrays["source_rarities"], arrays["target_rarities"]
        self.translations, self.starts, self.bags = arrays["translations"], arrays["starts"], arrays["bags"]
        self.keys, (self.homes,) = arrays["keys"], arrays["homes"]
        if (
            self.translations.shape[0] != TRANSLATIONS * self.source_rarities.shape[0]
            or self.starts.shape[0] != self.keys.shape[0] + 1
        ):
            raise ValueError("the arrays do not belong together")

    def __reduce__(self):
        return Senses, (self.arrays,)

    @staticmethod
    def load(path):
        return load_table(path, FORMAT, _TYPES, Senses)

    def save(self, path):
        write_arrays(path, FORMAT, self.arrays, {})


cdef inline uint32_t target_position(const Instance* rule) noexcept nogil:
    return rule.target.start + lowest_bit(rule.target.words)


cdef inline bint by_key(const Keyed& one, const Keyed& other) noexcept nogil:
    return one.key < other.key


cdef inline bint by_key_and_position(const Keyed& one, const Keyed& other) noexcept nogil:
    return one.key < other.key if one.key != other.key else target_position(one.rule) < target_position(other.rule)


cdef inline bint by_word(const Weighted& one, const Weighted& other) noexcept nogil:
    return one.word < other.word


cdef inline bint by_weight(const Weighted& one, const Weighted& other) noexcept nogil:
    return one.weight > other.weight if one.weight != other.weight else one.word < other.word


cdef inline Side widest_phrase(AlignedCorpus corpus, Side inner) noexcept nogil:
    """The widest initial phrase pair round a source side; of equals, the last."""
    cdef Side widest = inner
    cdef uint64_t phrases
    cdef int lead, length
    for lead in range(corpus.max_span - inner.length + 1):
        phrases = corpus.lengths[inner.start - lead].phrases & low_bits(corpus.max_span)
        length = max(widest.length + 1, lead + inner.length)
        while phrases >> (length - 1):
            widest.start, widest.length, length = inner.start - lead, length, length + 1
    return widest


cdef inline Side context_of(AlignedCorpus corpus, const Instance* rule, bint of_target) noexcept nogil:
    """The words under a rule's gaps or, if it has none, the rest of the phrase pair round it."""
    cdef Side own = rule.target if of_target else rule.source
    cdef Reach tight, loose
    cdef int64_t position
    if gap_starts(rule.source):
        return Side(own.start, ~own.words & low_bits(own.length), own.length)
    cdef Side outer = widest_phrase(corpus, rule.source)
    if of_target:
        if not find_target(corpus, outer.start, outer.length, 0, &tight, &loose):
            return Side(own.start, 0, 0)
        outer.start, outer.length = tight.first, tight.last - tight.first + 1
    outer.words = low_bits(outer.length)
    for position in range(max(own.start, outer.start), min(own.start + own.length, outer.start + outer.length)):
        outer.words ^= 1U << (position - outer.start)
    return outer


@cython.final
cdef class SenseComparer:
    """One thread uses a comparer."""

    def __cinit__(self, AlignedCorpus corpus not None, Senses senses not None):
        self.corpus, self.senses = corpus, senses

    def __dealloc__(self):
        map_free(&self.counts)

    cdef void clear(self) noexcept nogil:
        self.instances.clear()

    cdef int add(self, const Instance* rule, uint64_t key) except -1 nogil:
        self.instances.push_back(Keyed(key, rule))
        return 0

    cdef int fill_bag(self, const Keyed* first, const Keyed* end, bint of_target) except -1 nogil:
        """A word weighs its pointwise mutual information with the side, times ln(1 + its count)."""
        cdef const float* rarities = &self.senses.target_rarities[0] if of_target else &self.senses.source_rarities[0]
        cdef size_t known = self.senses.target_rarities.shape[0] if of_target else self.senses.source_rarities.shape[0]
        cdef size_t i, kept = 0, total = 0, most = TARGET_BAG if of_target else SOURCE_BAG
        cdef uint32_t position, word
        cdef int64_t* place
        cdef Side context
        cdef float weight
        self.bag.clear()
        if self.counts.capacity > 256:
            map_free(&self.counts)
        map_clear(&self.counts)
        while first < end:
            context = context_of(self.corpus, first.rule, of_target)
            while context.words:
                position = context.start + lowest_bit(context.words)
                word = self.corpus.target[position].word if of_target else self.corpus.words[position]
                if word < known:
                    place = map_slot(&self.counts, word)
                    if place[0] == ABSENT:
                        place[0] = self.bag.size()
                        self.bag.push_back(Weighted(word, 0))
                    self.bag[place[0]].weight += 1
                    total += 1
                context.words &= context.words - 1
            first += 1
        for i in range(self.bag.size()):
            weight = self.bag[i].weight
            weight = logf(1 + weight) * (logf(weight / total) + rarities[self.bag[i].word])
            if weight > 0:
                self.bag[kept] = Weighted(self.bag[i].word, weight)
                kept += 1
        if kept > most:
            nth_element(self.bag.begin(), self.bag.begin() + most, self.bag.begin() + kept, by_weight)
        self.bag.resize(min(kept, most))
        sort(self.bag.begin(), self.bag.end(), by_word)  # so that sums do not depend on the order of the instances
        return 0

    cdef int describe_source(self) except -1 nogil:
        """Map the source side's bag into the target language."""
        cdef Weighted entry, translation
        cdef size_t i, kept = 0
        cdef float squares = 0
        sort(self.instances.begin(), self.instances.end(), by_key)
        self.fill_bag(self.instances.data(), self.instances.data() + self.instances.size(), False)
        self.mapped.clear()
        for entry in self.bag:
            for i in range(<size_t>TRANSLATIONS):
                translation = self.senses.translations[TRANSLATIONS * <size_t>entry.word + i]
                if translation.weight > 0:
                    self.mapped.push_back(Weighted(translation.word, entry.weight * translation.weight))
        sort(self.mapped.begin(), self.mapped.end(), by_word)
        for i in range(self.mapped.size()):
            if kept and self.mapped[kept - 1].word == self.mapped[i].word:
                self.mapped[kept - 1].weight += self.mapped[i].weight
            else:
                self.mapped[kept] = self.mapped[i]
                kept += 1
        self.mapped.resize(kept)
        for entry in self.mapped:
            squares += entry.weight * entry.weight
        self.mapped_length = sqrtf(squares)
        return 0

    cdef float cosine(self, const Weighted* bag, int64_t size) noexcept nogil:
        cdef float product = 0, squares = 0
        cdef Weighted entry
        cdef size_t i = 0
        for entry in bag[:size]:
            squares += entry.weight * entry.weight
            while i < self.mapped.size() and self.mapped[i].word < entry.word:
                i += 1
            if i < self.mapped.size() and self.mapped[i].word == entry.word:
                product += entry.weight * self.mapped[i].weight
        product /= sqrtf(squares) * self.mapped_length
        return min(product, <float>1) if isfinite(product) and product > 0 else 0

    cdef float similarity(self, const Instance* rule, uint64_t target_hash) except -1 nogil:
        cdef int32_t[MAX_SPAN] symbols
        cdef uint64_t key = side_key(symbols, target_symbols(self.corpus, rule, symbols), 0)
        cdef int64_t start, end
        cdef int64_t slot = find_slot(&self.senses.keys[0], self.senses.keys.shape[0], self.senses.homes, key)
        if slot != NO_SLOT:
            start, end = self.senses.starts[slot], self.senses.starts[slot + 1]
            if not 0 <= start < end <= self.senses.bags.shape[0]:
                return 0
            return self.cosine(&self.senses.bags[start], end - start)
        cdef Keyed* limit = self.instances.data() + self.instances.size()
        cdef Keyed* first = lower_bound(self.instances.data(), limit, Keyed(target_hash, NULL), by_key)
        cdef Keyed* last = first
        while last < limit and last.key == target_hash:
            last += 1
        self.fill_bag(first, last, True)
        return self.cosine(self.bag.data(), self.bag.size())

    cdef tuple frequent_targets(self):
        """For instances added under their target sides' keys: the frequent keys, their bags' sizes, and the bags."""
        cdef vector[uint64_t] keys
        cdef vector[int64_t] sizes
        cdef vector[Weighted] bags
        cdef Keyed* first = self.instances.data()
        cdef Keyed* end = first + self.instances.size()
        cdef Keyed* last
        cdef size_t occurrences
        with nogil:
            sort(first, end, by_key_and_position)
            while first < end:
                last, occurrences = first + 1, 1
                while last < end and last.key == first.key:
                    occurrences += target_position(last.rule) != target_position((last - 1).rule)
                    last += 1
                if occurrences >= FREQUENT:
                    self.fill_bag(first, last, True)
                    keys.push_back(first.key)
                    sizes.push_back(self.bag.size())
                    bags.insert(bags.end(), self.bag.begin(), self.bag.end())
                first = last
        return (
            array_from(keys.data(), 8 * keys.size(), np.uint64),
            array_from(sizes.data(), 8 * sizes.size(), np.int64),
            array_from(bags.data(), sizeof(Weighted) * bags.size(), WEIGHTED),
        )
