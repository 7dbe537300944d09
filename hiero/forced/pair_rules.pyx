"""Leaving one out: a pair's own rules are extracted again, and their counts are taken off the corpus's."""

cimport cython
from libc.math cimport isfinite, log
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t

from hiero.core.hashing cimport lowest_bit
from hiero.core.hashmap cimport ABSENT, HashMap, map_clear, map_free, map_get, map_slot
from hiero.forced.repeated cimport KnownRule, KnownSide, RepeatedRules, word_signature
from hiero.grammar.aligned cimport MAX_SPAN, AlignedCorpus
from hiero.grammar.extractor cimport Instance, extract_phrase, source_symbols, target_symbols
from hiero.grammar.keys cimport hash_target, longer_side_key, rule_key, side_key
from hiero.grammar.records cimport append_cells
from hiero.grammar.scorer cimport count_of, lexical_weights, real_count

cdef double WEIGHT = 0.25  # of each of the two relative frequencies and the two lexical weights
cdef double WORD_PRICE = -0.2  # for the relative frequencies
cdef double NOTHING_LEFT = 1  # no logarithm of a probability is positive

cdef enum:
    BORROWED_LIMIT = 200  # how many of a source side's most frequent rules are tried where the links do not give them
    NO_SIDE = 0x7FFFFFFF


cdef inline void reset(HashMap* table) noexcept nogil:
    """Clearing takes time by capacity, which one long pair must not cost all later ones."""
    if table.capacity > 16 * table.size + 1024:
        map_free(table)
    map_clear(table)


cdef inline double price(float weight) noexcept nogil:
    return WORD_PRICE + WEIGHT * weight if isfinite(weight) else WORD_PRICE


@cython.final
cdef class PairRules:
    def __cinit__(self, AlignedCorpus corpus not None, RepeatedRules known not None, singleton, per_word, bint prune):
        self.corpus, self.known, self.singleton, self.singleton_per_word = corpus, known, singleton, per_word
        self.borrowed_limit = BORROWED_LIMIT if prune else INT32_MAX

    def __dealloc__(self):
        map_free(&self.own_numbers)
        map_free(&self.side_numbers)
        map_free(&self.target_counts)

    cdef int begin(self, Pair pair) except -1 nogil:
        cdef uint32_t position, lengths
        cdef size_t i
        self.pair, self.signature = pair, 0
        self.target.clear()
        self.instances.clear()
        self.own.clear()
        self.sides.clear()
        self.usable.clear()
        self.symbols.clear()
        reset(&self.own_numbers)
        reset(&self.side_numbers)
        reset(&self.target_counts)
        self.source_prices.assign(1, 0)
        self.target_prices.assign(1, 0)
        for position in range(pair.target, pair.target + pair.target_length):
            self.target.push_back(self.corpus.target[position].word)
            self.signature |= word_signature(self.target.back())
            self.target_prices.push_back(self.target_prices.back() + price(self.corpus.target[position].weight))
        for position in range(pair.source, pair.source + pair.source_length):
            self.source_prices.push_back(self.source_prices.back() + price(self.corpus.source[position].weight))
            lengths = self.corpus.lengths[position].phrases
            while lengths:
                extract_phrase(self.corpus, position, lowest_bit(lengths) + 1, &self.instances)
                lengths &= lengths - 1
        for i in range(self.instances.size()):
            self.add_own(&self.instances[i])
        return 0

    cdef int add_own(self, const Instance* rule) except -1 nogil:
        cdef int32_t[MAX_SPAN] symbols
        cdef int32_t symbol
        cdef int length = source_symbols(self.corpus, rule.source, symbols)
        cdef uint64_t key = side_key(symbols, length, 0), prefix = 0
        cdef int64_t* number
        cdef int64_t side_number = map_get(&self.side_numbers, key)
        for symbol in symbols[:length if side_number == ABSENT else 0]:
            prefix = longer_side_key(prefix, symbol)
            number = map_slot(&self.side_numbers, prefix)
            if number[0] == ABSENT:
                number[0] = self.sides.size()
                self.sides.push_back(PairSide(0, -1, -1, -1))
            side_number = number[0]
        cdef PairSide* side = &self.sides[side_number]
        side.count += real_count(count_of(rule))
        length = target_symbols(self.corpus, rule, symbols)
        number = map_slot(&self.target_counts, side_key(symbols, length, 0))
        number[0] = max(number[0], 0) + count_of(rule)
        key = rule_key(key, hash_target(symbols, length))
        number = map_slot(&self.own_numbers, key)
        if number[0] == ABSENT:
            number[0] = self.own.size()
            self.own.push_back(OwnRule(key, 0, rule, side.own))
            side.own = number[0]
        self.own[number[0]].count += real_count(count_of(rule))
        return 0

    cdef int side(self, uint64_t key, const PairSide** found) except -1 nogil:
        """Return whether any source side starts like this."""
        cdef int64_t* number = map_slot(&self.side_numbers, key)
        if number[0] == NO_SIDE:
            return False
        if number[0] != ABSENT and self.sides[number[0]].first >= 0:
            found[0] = &self.sides[number[0]]
            return True
        cdef int64_t known = map_get(&self.known.side_numbers, key)
        if number[0] == ABSENT:
            if known == ABSENT:
                number[0] = NO_SIDE
                return False
            number[0] = self.sides.size()
            self.sides.push_back(PairSide(0, -1, -1, -1))
        found[0] = &self.sides[number[0]]
        self.collect(key, &self.sides[number[0]], &self.known.sides[max(known, 0)])
        return True

    cdef int collect(self, uint64_t key, PairSide* side, const KnownSide* known) except -1 nogil:
        cdef int32_t[MAX_SPAN] symbols
        cdef const int32_t* target
        cdef const OwnRule* own
        cdef const KnownRule* rule
        cdef UsableRule usable
        cdef int64_t number, next_own = side.own
        cdef double others = known.count - side.count, frequencies, lexical
        cdef int words
        cdef size_t i
        side.first, usable.source_key = self.usable.size(), key
        while next_own >= 0:
            own = &self.own[next_own]
            usable.key, usable.length = own.key, target_symbols(self.corpus, own.example, symbols)
            usable.target_key, frequencies = side_key(symbols, usable.length, 0), NOTHING_LEFT
            words = weigh(self.corpus, own.example, &lexical)
            number = map_get(&self.known.rule_numbers, own.key) if known.size else <int64_t>ABSENT
            if number != ABSENT:
                rule = &self.known.rules[number]
                frequencies, lexical = self.left_out(rule, own.count, others, usable.target_key), rule.lexical
            if frequencies == NOTHING_LEFT:
                frequencies = 2 * (self.singleton + self.singleton_per_word * words)
            usable.score, next_own = WEIGHT * (frequencies + lexical), own.next
            self.add_usable(usable, symbols)
        for i in range(known.first, known.first + min(known.size, self.borrowed_limit)):
            if self.known.signatures[i] & ~self.signature:
                continue
            rule = &self.known.rules[i]
            target = &self.known.targets[rule.target]
            if not self.fits(target, rule.length):
                continue
            usable.key, usable.length = rule_key(key, hash_target(target, rule.length)), rule.length
            if map_get(&self.own_numbers, usable.key) == ABSENT:
                usable.target_key = side_key(target, rule.length, 0)
                usable.score = WEIGHT * (self.left_out(rule, 0, others, usable.target_key) + rule.lexical)
                self.add_usable(usable, target)
        side.end = self.usable.size()
        return 0

    cdef bint fits(self, const int32_t* symbols, int length) noexcept nogil:
        """Whether the sentence has a target side's words in order. The parser sees to the rest."""
        cdef int32_t word, done = 0
        for word in self.target:
            done += symbols[done] < 0 or symbols[done] == word
            if done == length:
                return True
        return False

    cdef double left_out(
        self, const KnownRule* rule, double own_count, double source_count, uint64_t target_key
    ) noexcept nogil:
        """ln p(e|f) + ln p(f|e) in the other pairs, which have the source side `source_count` times."""
        cdef double count = rule.count - own_count
        if count < 1e-6 * rule.count:  # the corpus's counts are rounded to floats
            return NOTHING_LEFT
        cdef double target_count = rule.target_count - real_count(max(map_get(&self.target_counts, target_key), 0))
        return log(count / max(source_count, count) * count / max(target_count, count))

    cdef int add_usable(self, UsableRule rule, const int32_t* symbols) except -1 nogil:
        rule.target, rule.lead = self.symbols.size(), 0
        while rule.lead < rule.length and symbols[rule.lead] >= 0:
            rule.lead += 1
        self.usable.push_back(rule)
        return append_cells(&self.symbols, symbols, rule.length)


cdef inline int weigh(AlignedCorpus corpus, const Instance* rule, double* lexical) noexcept nogil:
    """Find the sum of the two lexical weights' logarithms, and return the number of words on both sides."""
    cdef float source_weight, target_weight
    cdef uint64_t rest = <uint64_t>rule.source.words << 32 | rule.target.words
    cdef int words = 0
    lexical_weights(corpus, rule, &source_weight, &target_weight)
    lexical[0] = source_weight + target_weight
    while rest:
        words, rest = words + 1, rest & (rest - 1)
    return words
