"""The three passes of extraction from a whole corpus, each over one piece. extraction.py puts them together.

Between passes an instance travels as a record, with a key whose top bits are its bucket. First the key is the hash of
the target side. Then it is the place of the source side in sorted order, with the target side's count in the low half.
The passes trust the records that they are given to be their own.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hiero.core.buffers cimport array_from
from hiero.core.hashing cimport combine, lowest_bit, mix, prefetch
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_get, map_slot
from hiero.grammar.aligned cimport MAX_GAPS, MAX_SPAN, AlignedCorpus
from hiero.grammar.extractor cimport Instance, extract_phrase, source_symbols, target_symbols
from hiero.grammar.filtering cimport InputFilter
from hiero.grammar.keys cimport side_key
from hiero.grammar.records cimport RuleStream, count_bodies, open_group
from hiero.grammar.scorer cimport RuleScorer, count_class, count_of, real_count
from hiero.grammar.senses cimport SenseComparer

import numpy as np

cdef enum:
    BATCH = 1 << 16  # records
    AHEAD = 8  # how many records early their tokens are fetched
    COUNT_CLASSES = 11


cdef struct Record:
    uint64_t key
    Instance rule


cdef struct Ranked:
    uint64_t key
    const Record* record


RECORD_SIZE = sizeof(Record)


cdef inline bint by_key(const Ranked& one, const Ranked& other) noexcept nogil:
    return one.key < other.key


cdef inline Record* records_in(uint8_t[::1] data) noexcept nogil:
    return <Record*>&data[0]


def deal(uint8_t[::1] data, uint8_t[:, ::1] blocks, int64_t[::1] filled):
    """Copy records to their buckets' blocks until one is full. Return the bytes taken, and that bucket or -1."""
    cdef const Record* records = records_in(data)
    cdef size_t taken = 0, count = data.shape[0] // sizeof(Record)
    cdef int64_t bucket, full = -1
    with nogil:
        while taken < count and full < 0:
            bucket = (records[taken].key >> 32) * blocks.shape[0] >> 32
            memcpy(&blocks[bucket, filled[bucket]], &records[taken], sizeof(Record))
            filled[bucket] += sizeof(Record)
            taken += 1
            if filled[bucket] == blocks.shape[1]:
                full = bucket
    return taken * sizeof(Record), full


@cython.final
cdef class Passes:
    """Any number of threads may use one."""

    cdef AlignedCorpus corpus
    cdef InputFilter wanted  # or None
    cdef int symbol_bits

    def __cinit__(self, AlignedCorpus corpus not None, word_count, InputFilter wanted):
        self.corpus, self.wanted, self.symbol_bits = corpus, wanted, (word_count + 2).bit_length()

    cdef uint64_t source_key(self, const Instance* rule, int done) noexcept nogil:
        """The symbols after the first `done`, as many as fit. Keys sort as the trie does; past the end they hold 0."""
        cdef int32_t[MAX_SPAN] symbols
        cdef int i, count = source_symbols(self.corpus, rule.source, symbols)
        cdef uint64_t key = 0
        for i in range(done, done + 64 // self.symbol_bits):
            key = key << self.symbol_bits | (symbols[i] + 2 if i < count else 0)
        return key

    def extract(self, int64_t position, int64_t end):
        """A batch of records for the phrases that start from `position` on, and where to go on from."""
        cdef vector[Instance] found
        cdef int32_t[MAX_SPAN] symbols
        cdef uint32_t lengths
        cdef size_t i
        with nogil:
            found.reserve(2 * BATCH)
            while 0 <= position < min(end, self.corpus.source_size) and found.size() < BATCH:
                lengths = self.corpus.lengths[position].phrases
                while lengths:
                    extract_phrase(self.corpus, position, lowest_bit(lengths) + 1, &found)
                    lengths &= lengths - 1
                position += 1
        data = np.empty(found.size() * sizeof(Record), np.uint8)
        cdef Record* records = records_in(data)
        with nogil:
            for i in range(found.size()):
                records[i].rule = found[i]
                records[i].key = side_key(symbols, target_symbols(self.corpus, &found[i], symbols), 0)
        return data, position

    def sample_keys(self, uint8_t[::1] data, uint64_t rarity):
        """The source keys of about one in `rarity` of the records that are wanted."""
        cdef const Record* records = records_in(data)
        cdef vector[uint64_t] keys
        cdef size_t i
        with nogil:
            for i in range(data.shape[0] // sizeof(Record)):
                if mix(records[i].key + records[i].rule.source.start) < <uint64_t>-1 // rarity:
                    if self.wanted is None or self.wanted.has_chunks(records[i].rule.source):
                        keys.push_back(self.source_key(&records[i].rule, 0))
        return array_from(keys.data(), 8 * keys.size(), np.uint64)

    def count_targets(self, uint8_t[::1] data, const uint64_t[::1] bounds):
        """Give new keys to a bucket's records, and move those that are wanted to its start. Return their bytes.

        `bounds` are the lowest source keys of the new buckets, of which there must be a power of two.
        """
        cdef Record* records = records_in(data)
        cdef size_t i, bucket, step, kept = 0, count = data.shape[0] // sizeof(Record)
        cdef HashMap totals = HashMap(NULL, 0, 0)
        cdef uint64_t key
        cdef float total
        try:
            with nogil:
                for i in range(count):
                    add_count(&totals, records[i].key, &records[i].rule)
                for i in range(count):
                    prefetch(self.corpus.words + records[min(i + AHEAD, count - 1)].rule.source.start)
                    if self.wanted is not None and not self.wanted.has_chunks(records[i].rule.source):
                        continue
                    key, bucket, step = self.source_key(&records[i].rule, 0), 0, bounds.shape[0] // 2
                    while step:
                        bucket += step if bounds[bucket + step] <= key else 0
                        step //= 2
                    total = real_count(map_get(&totals, records[i].key))
                    records[kept].rule = records[i].rule
                    records[kept].key = <uint64_t>bucket << 32 << (32 - lowest_bit(bounds.shape[0])) | bits_of(total)
                    kept += 1
        finally:
            map_free(&totals)
        return kept * sizeof(Record)

    def count_classes(self, uint8_t[::1] data):
        """How many distinct rules of a bucket from the first pass have each count, rounded up, from 0 to 10."""
        cdef const Record* records = records_in(data)
        cdef int32_t[MAX_SPAN] symbols
        cdef vector[int64_t] classes = [0] * COUNT_CLASSES
        cdef HashMap counts = HashMap(NULL, 0, 0)
        cdef const Instance* rule
        cdef uint64_t key
        cdef size_t i
        cdef int gap, other
        try:
            with nogil:
                for i in range(data.shape[0] // sizeof(Record)):
                    rule, key = &records[i].rule, 0
                    for gap in range(MAX_GAPS):
                        for other in range(gap):
                            key = 2 * key + (rule.gaps[gap] < rule.gaps[other])
                    key = side_key(symbols, source_symbols(self.corpus, rule.source, symbols), key + 1)
                    add_count(&counts, combine(records[i].key, key), rule)
                for i in range(counts.capacity):
                    if counts.entries[i].value != ABSENT:
                        key = count_class(real_count(counts.entries[i].value))
                        classes[key if key < COUNT_CLASSES else 0] += key < COUNT_CLASSES
        finally:
            map_free(&counts)
        return np.array(classes)

    def target_bags(self, uint8_t[::1] data, senses):
        """The contexts of the frequent target sides of a bucket from the first pass."""
        cdef SenseComparer comparer = SenseComparer(self.corpus, senses)
        cdef const Record* records = records_in(data)
        cdef size_t i
        with nogil:
            for i in range(data.shape[0] // sizeof(Record)):
                comparer.add(&records[i].rule, records[i].key)
        return comparer.frequent_targets()

    def score(self, uint8_t[::1] data, RuleScorer scorer not None):
        """The rules of a bucket from the second pass, in the order of the trie."""
        cdef const Record* records = records_in(data)
        cdef size_t i, count = data.shape[0] // sizeof(Record)
        cdef RuleStream rules = RuleStream()
        cdef vector[Ranked] order
        with nogil:
            order.resize(count)
            for i in range(count):
                order[i].record = &records[i]
            rules.cells.reserve(16 * min(count, <size_t>BATCH))
            self.score_range(order.data(), order.data() + count, order.data() + count, 0, scorer, &rules.cells)
        return rules

    cdef int score_range(
        self, Ranked* first, Ranked* end, const Ranked* limit, int done, RuleScorer scorer, vector[int32_t]* cells
    ) except -1 nogil:
        """Sort and score records whose first `done` source symbols are the same. They may be fetched up to `limit`."""
        cdef Ranked* last = first
        while last < end:
            if done == 0 and last + AHEAD < end:
                prefetch(self.corpus.words + last[AHEAD].record.rule.source.start)
            last.key = self.source_key(&last.record.rule, done)
            last += 1
        sort(first, end, by_key)
        done += 64 // self.symbol_bits
        while first < end:
            last = first + 1
            while last < end and last.key == first.key:
                last += 1
            if last - first > 1 and done < self.corpus.max_symbols and first.key << (64 - self.symbol_bits):
                self.score_range(first, last, limit, done, scorer, cells)
            else:
                self.score_side(first, last, limit, scorer, cells)
            first = last
        return 0

    cdef int score_side(
        self, const Ranked* first, const Ranked* end, const Ranked* limit, RuleScorer scorer, vector[int32_t]* cells
    ) except -1 nogil:
        cdef int32_t[MAX_SPAN] symbols
        cdef int rule_count, length = source_symbols(self.corpus, first.record.rule.source, symbols)
        cdef const Instance* coming
        if self.wanted is not None and not self.wanted.fits(symbols, length):
            return 0
        scorer.clear()
        while first < end:
            if first + 2 * AHEAD < limit:
                prefetch(first[2 * AHEAD].record)
                coming = &first[AHEAD].record.rule
                prefetch(self.corpus.source + coming.source.start + lowest_bit(coming.source.words))
                prefetch(self.corpus.target + coming.target.start + lowest_bit(coming.target.words))
                prefetch(self.corpus.target + coming.target.start + coming.target.length - 1)
            scorer.add(&first.record.rule, float_of(<uint32_t>first.record.key))
            first += 1
        cdef size_t place = open_group(cells, symbols, length)
        rule_count = scorer.append_rules(NULL, cells)
        if rule_count:
            return count_bodies(cells, place, rule_count)
        cells.resize(place)
        return 0


cdef inline int add_count(HashMap* counts, uint64_t key, const Instance* rule) except -1 nogil:
    cdef int64_t* count = map_slot(counts, key)
    count[0] = max(count[0], 0) + count_of(rule)
    return 0


cdef inline uint32_t bits_of(float value) noexcept nogil:
    cdef uint32_t bits = 0
    memcpy(&bits, &value, 4)
    return bits


cdef inline float float_of(uint32_t bits) noexcept nogil:
    cdef float value = 0
    memcpy(&value, &bits, 4)
    return value
