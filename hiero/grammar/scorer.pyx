"""Counting the instances of a source side, and giving its rules their features. Both drivers use it."""

cimport cython
from libc.float cimport FLT_MAX
from libc.math cimport exp, logf
from libc.stdint cimport int32_t, uint32_t, uint8_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from align.consistency cimport is_linked
from hiero.core.hashing cimport lowest_bit
from hiero.grammar.aligned cimport COUNTED_ORDERS, MAX_GAPS, MAX_SPAN, AlignedCorpus, TargetToken
from hiero.grammar.count_model cimport CountModel, Estimate
from hiero.grammar.extractor cimport Instance, gap_starts, run_length, source_symbols, target_symbols
from hiero.grammar.keys cimport hash_target, rule_key, side_key
from hiero.grammar.orientation cimport by_rule, estimate_orientations, gap_orientations, sighting_of
from hiero.grammar.records cimport append_body
from hiero.grammar.senses cimport SenseComparer
from hiero.grammar.source cimport Rule
from hiero.grammar.suffixes cimport FREQUENCY_STEPS


cdef inline bint by_identity(const Tally& one, const Tally& other) noexcept nogil:
    if one.target_hash != other.target_hash:
        return one.target_hash < other.target_hash
    return one.links_hash < other.links_hash


cdef inline bint by_merit(const Tally& one, const Tally& other) noexcept nogil:
    if one.count != other.count:
        return one.count > other.count
    if one.source_weight + one.target_weight != other.source_weight + other.target_weight:
        return one.source_weight + one.target_weight > other.source_weight + other.target_weight
    return one.target_hash < other.target_hash


cdef inline bint same_occurrence(const Instance* one, const Instance* other) noexcept nogil:
    """Whether two instances have the very same source words, and differ only in how far their gaps reach."""
    cdef int first = lowest_bit(one.source.words), second = lowest_bit(other.source.words)
    return (
        one.source.start + first == other.source.start + second
        and one.source.words >> first == other.source.words >> second
    )


cdef inline float bounded(float weight) noexcept nogil:
    """A sum of weights from a damaged file may have overflowed."""
    return max(min(weight, <float>0), <float>-FLT_MAX)


@cython.final
cdef class RuleScorer:
    """One thread uses a scorer. `discounts[n]` multiplies the counts of class n in the two relative frequencies.

    With `only_repeated`, a rule must have instances at two places. Without its side table, a feature stays neutral.
    """

    def __cinit__(
        self, AlignedCorpus corpus not None, features, max_rules=None, min_count=0, min_gapped_count=0, discounts=(),
        *, only_repeated=False, CountModel count_model=None, senses=None,
    ):
        if not all([0 <= feature < FEATURE_COUNT for feature in features]) or len(features) > FEATURE_COUNT:
            raise ValueError("unknown feature")
        self.corpus, self.features, self.discounts = corpus, features, discounts
        self.counts_orientations = any([ORIENTATIONS <= feature <= GAP_ORIENTATIONS for feature in features])
        self.max_rules = min(max_rules or 1 << 30, 1 << 30)
        self.min_count = min_count - 1e-5  # so that three thirds make one
        self.min_gapped_count = max(min_count, min_gapped_count) - 1e-5
        self.only_repeated, self.count_model = only_repeated, count_model
        self.senses = SenseComparer(corpus, senses) if senses is not None and SENSE in features else None

    cdef void clear(self) noexcept nogil:
        self.tallies.clear()
        self.sightings.clear()
        self.total = 0
        if self.senses is not None:
            self.senses.clear()

    cdef int add(self, const Instance* rule, float target_count) except -1 nogil:
        """The instance must stay where it is until `append_rules`. Those of one occurrence should come together."""
        cdef int32_t[MAX_SPAN] symbols
        cdef Tally tally = Tally(0, 0, count_of(rule), rule, 1, target_count, 0, 0)
        cdef Tally* last
        cdef size_t i
        tally.target_hash = hash_target(symbols, target_symbols(self.corpus, rule, symbols))
        if self.senses is not None:
            self.senses.add(rule, tally.target_hash)
        self.find_links(rule)
        for i in range(self.links.size()):
            tally.links_hash = (tally.links_hash + self.links[i] + 1) * 0x9E3779B97F4A7C15ULL
        self.total += tally.count
        if self.counts_orientations:
            self.sightings.push_back(sighting_of(self.corpus, rule, tally.target_hash, tally.count))
        for i in range(self.tallies.size(), max(self.tallies.size(), <size_t>16) - 16, -1):
            last = &self.tallies[i - 1]
            if not same_occurrence(last.example, rule):
                break
            if last.target_hash == tally.target_hash and last.links_hash == tally.links_hash:
                last.count += tally.count
                return 0
        self.tallies.push_back(tally)
        return 0

    cdef int find_links(self, const Instance* rule) except -1 nogil:
        """Fill `links`, in target order."""
        cdef uint8_t[MAX_SPAN] symbol_at
        cdef const TargetToken* token
        cdef uint32_t linked, shift, rest = rule.source.words | gap_starts(rule.source)
        cdef int gap, symbol = 0
        while rest:
            symbol_at[lowest_bit(rest)] = symbol
            symbol, rest = symbol + 1, rest & (rest - 1)
        self.links.clear()
        symbol, rest = 0, rule.target.words
        for gap in range(MAX_GAPS):
            rest |= 1U << rule.gaps[gap] if rule.gaps[gap] < MAX_SPAN else 0
        while rest:
            token = &self.corpus.target[rule.target.start + lowest_bit(rest)]
            shift = token.first - rule.source.start
            if rule.target.words >> lowest_bit(rest) & 1 and shift < MAX_SPAN:
                linked = token.links << shift & rule.source.words
                while linked:
                    self.links.push_back(symbol_at[lowest_bit(linked)])
                    self.links.push_back(symbol)
                    linked &= linked - 1
            symbol, rest = symbol + 1, rest & (rest - 1)
        return 0

    cdef void merge(self) noexcept nogil:
        """Leave one tally for each rule, with an example of its most frequent links."""
        cdef size_t i, kept = 0
        cdef Count links_count = 0, best_count = 0
        cdef Tally tally, rule
        cdef bint last_of_rule, wanted = not self.only_repeated
        sort(self.tallies.begin(), self.tallies.end(), by_identity)
        rule.count = rule.support = 0
        for i in range(self.tallies.size()):
            tally = self.tallies[i]
            rule.count += tally.count
            rule.support += tally.support
            links_count += tally.count
            last_of_rule = i + 1 == self.tallies.size() or self.tallies[i + 1].target_hash != tally.target_hash
            wanted = wanted or not (last_of_rule or same_occurrence(tally.example, self.tallies[i + 1].example))
            if last_of_rule or self.tallies[i + 1].links_hash != tally.links_hash:
                if links_count >= best_count:
                    best_count, rule.example = links_count, tally.example
                links_count = 0
            if last_of_rule:
                rule.target_hash, rule.target_count = tally.target_hash, tally.target_count
                weigh(self.corpus, &rule)
                self.tallies[kept] = rule
                kept += wanted
                rule.count = rule.support = best_count = 0
                wanted = not self.only_repeated
        self.tallies.erase(self.tallies.begin() + kept, self.tallies.end())

    cdef void drop_unused(self) noexcept nogil:
        """A single word keeps its best rule in any case, or it would go untranslated."""
        cdef size_t i, kept = 0
        for i in range(self.tallies.size()):
            if self.count_model.find(rule_key(self.source_key, self.tallies[i].target_hash)):
                self.tallies[kept] = self.tallies[i]
                kept += 1
        self.tallies.resize(kept or self.tallies[0].example.source.length == 1)

    cdef void reestimate(self, const Tally* tally, float* values) noexcept nogil:
        cdef const Estimate* forced = NULL
        cdef float weight
        values[<int>FORCED_E_GIVEN_F], values[<int>FORCED_F_GIVEN_E] = values[<int>E_GIVEN_F], values[<int>F_GIVEN_E]
        if self.count_model is not None:
            forced = self.count_model.find(rule_key(self.source_key, tally.target_hash))
            values[<int>UNUSED] = forced == NULL
        if forced:
            weight = self.count_model.weight
            values[<int>FORCED_E_GIVEN_F], values[<int>FORCED_F_GIVEN_E] = forced.e_given_f, forced.f_given_e
            values[<int>E_GIVEN_F] = bounded((1 - weight) * values[<int>E_GIVEN_F] + weight * forced.e_given_f)
            values[<int>F_GIVEN_E] = bounded((1 - weight) * values[<int>F_GIVEN_E] + weight * forced.f_given_e)

    cdef int append_rules(self, const Sample* sample, vector[int32_t]* cells) except -1 nogil:
        """Append the best rules first, and return how many. Without a sample, target counts come from `add`."""
        cdef float[FEATURE_COUNT] values
        cdef int32_t[MAX_SPAN] symbols
        cdef size_t i, count = 0
        self.merge()
        if self.tallies.empty():
            return 0
        sort(self.sightings.begin(), self.sightings.end(), by_rule)
        sort(self.tallies.begin(), self.tallies.end(), by_merit)
        if self.count_model is not None:
            self.source_key = side_key(symbols, source_symbols(self.corpus, self.tallies[0].example.source, symbols), 0)
            if self.count_model.prunes:
                self.drop_unused()
            if self.tallies.empty():
                return 0
        if self.senses is not None:
            self.senses.describe_source()
        for i in range(FEATURE_COUNT):
            values[i] = 0
        values[<int>RULE], values[<int>COUNT_F] = 1, real_count(self.total)
        if sample:
            values[<int>COHERENCE] = logf(<float>sample.productive / sample.occurrences)
            values[<int>SAMPLES], values[<int>SINGLETON_F] = logf(1 + sample.occurrences), sample.productive == 1
        cdef double lowest = self.min_gapped_count if gap_starts(self.tallies[0].example.source) else self.min_count
        while count < min(self.tallies.size(), self.max_rules) and real_count(self.tallies[count].count) >= lowest:
            self.append_rule(&self.tallies[count], sample, values, cells)
            count += 1
        return count

    cdef int append_rule(
        self, const Tally* tally, const Sample* sample, float* values, vector[int32_t]* cells
    ) except -1 nogil:
        cdef const Instance* rule = tally.example
        cdef int32_t[MAX_SPAN] symbols
        cdef float[FEATURE_COUNT] chosen
        cdef double count = real_count(tally.count), target_count = tally.target_count
        cdef size_t i
        values[<int>COUNT] = count
        if count_class(count) < self.discounts.size():
            count *= self.discounts[count_class(count)]
        values[<int>E_GIVEN_F] = bounded(logf(count / real_count(self.total)))
        if sample:
            # One sighting proves only one occurrence; the others stand for their share of the corpus.
            count, target_count = 1 + (tally.support - 1) * sample.scale, self.target_frequency(rule)
            values[<int>SUPPORT], values[<int>SINGLETON_FE] = logf(1 + tally.support), tally.support == 1
        values[<int>COUNT_E], values[<int>F_GIVEN_E] = target_count, bounded(logf(<float>count / <float>target_count))
        values[<int>LEX_F_GIVEN_E], values[<int>LEX_E_GIVEN_F] = tally.source_weight, tally.target_weight
        describe_shape(self.corpus, rule, values)
        self.reestimate(tally, values)
        if self.senses is not None:
            values[<int>SENSE] = self.senses.similarity(rule, tally.target_hash)
        if self.counts_orientations:
            estimate_orientations(&self.sightings, tally.target_hash, real_count(1), values + <int>ORIENTATIONS)
            values[<int>GAP_ORIENTATIONS] = gap_orientations(self.corpus, rule)
        for i in range(self.features.size()):
            chosen[i] = values[self.features[i]]
        self.find_links(rule)
        cdef Rule body = Rule(
            0, target_symbols(self.corpus, rule, symbols), self.features.size(), self.links.size() // 2,
            &symbols[0], NULL, &chosen[0], self.links.data(),
        )
        return append_body(cells, &body)

    cdef double target_frequency(self, const Instance* rule) noexcept nogil:
        """An upper bound on how often the target side occurs: the frequency of its rarest n-gram."""
        cdef uint32_t rest = rule.target.words
        cdef int offset, order, rarest = 255
        while rest:
            offset = lowest_bit(rest)
            order = min(run_length(rest, offset), <int>COUNTED_ORDERS)
            rarest = min(rarest, self.corpus.target[rule.target.start + offset].frequencies[order - 1])
            rest &= rest - 1
        return exp(<double>rarest / FREQUENCY_STEPS)


cdef inline void weigh(AlignedCorpus corpus, Tally* tally) noexcept nogil:
    lexical_weights(corpus, tally.example, &tally.source_weight, &tally.target_weight)
    tally.source_weight, tally.target_weight = bounded(tally.source_weight), bounded(tally.target_weight)


cdef inline void describe_shape(AlignedCorpus corpus, const Instance* rule, float* values) noexcept nogil:
    cdef uint32_t rest = rule.source.words
    cdef int gaps = 0, unlinked = 0
    cdef bint swapped = False
    while rest:
        unlinked += not is_linked(corpus.source[rule.source.start + lowest_bit(rest)].reach)
        rest &= rest - 1
    values[<int>UNLINKED_F] = unlinked
    unlinked, rest = 0, rule.target.words
    while rest:
        unlinked += corpus.target[rule.target.start + lowest_bit(rest)].links == 0
        rest &= rest - 1
    values[<int>UNLINKED_E] = unlinked
    while gaps < MAX_GAPS and rule.gaps[gaps] < MAX_SPAN:
        swapped |= gaps > 0 and rule.gaps[gaps] < rule.gaps[gaps - 1]
        gaps += 1
    values[<int>GAPS], values[<int>SWAP] = gaps, swapped
