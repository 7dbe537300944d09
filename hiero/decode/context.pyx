"""Ranks a group of rules again for one place in the input. context.pxd has the interface of the features."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy, memmove

from hiero.core.hashing cimport combine
from hiero.core.memory cimport arena_allocate
from hiero.decode.forest cimport ScoredRule, rule_at
from hiero.decode.rule_scorer cimport RuleList
from hiero.grammar.source cimport MAX_RULE_SYMBOLS


cdef class ContextScorer:
    """One thread's working copy of a feature in context, under one set of weights. Its numbers are finite."""

    cdef int begin(self, Lattice lattice, list vocabularies) except -1:
        """Start a sentence, given the target words of each rule table."""
        return 0

    cdef int values(self, const Place* place, const Rule* rule, float* values) except -1 nogil:
        """Write one value for each of the feature's names."""
        return 0

    cdef int scores(self, const Place* place, const Rule* rules, size_t count, float* scores) except -1 nogil:
        """Write the weighted sum of each rule's values."""
        return 0


@cython.final
cdef class Placer:
    def __cinit__(self, RuleScorer rules not None, system, weights):
        self.rules = rules
        self.in_context = [table.in_context and system.context is not None for table in system.tables]
        if system.context is not None:
            self.scorer = <ContextScorer?>system.context.scorer([weights[name] for name in system.context.names])
            self.columns = [system.columns[name] for name in system.context.names]
            self.covers.resize(MAX_RULE_SYMBOLS)

    cdef int begin(self, Lattice lattice) except -1:
        self.lattice = lattice
        if self.scorer is not None:
            self.scorer.begin(lattice, [matcher.target_words for matcher in self.rules.matchers])
        return 0

    cdef Place place_of(self, const Match* match) noexcept nogil:
        cdef Cover* cover = self.covers.data() + MAX_RULE_SYMBOLS
        cdef Place place = Place(match.prefix.table, 0, NULL, match.prefix.key)
        while match != NULL and place.symbols < MAX_RULE_SYMBOLS:
            cover -= 1
            if match.filler == NULL:
                cover[0] = Cover(self.lattice.arcs[match.arc].start, self.lattice.arcs[match.arc].end, match.arc)
                place.key = combine(place.key, match.arc)
            else:
                cover[0] = Cover(match.filler.start, match.filler.end, -1)
            place.symbols += 1
            match = match.previous
        place.covers = cover
        return place

    cdef int score(self, const Match* match) except -1 nogil:
        """Fill `numbers` with a score for each rule of the match's source side."""
        cdef const RuleList* listed = self.rules.rules_of(match.prefix)
        cdef Place place = self.place_of(match)
        if self.numbers.size() < listed.count:
            self.numbers.resize(listed.count)
        return self.scorer.scores(&place, listed.rules, listed.count, self.numbers.data())

    cdef float best_score(self, const RuleGroup* group, const Match* match) except? 1e30 nogil:
        cdef float best = -INFINITY
        cdef int32_t rank
        if not self.in_context[match.prefix.table]:
            return rule_at(group, 0).score
        self.score(match)
        for rank in range(group.size):
            best = max(best, rule_at(group, rank).score + self.numbers[rule_at(group, rank).index])
        return best

    cdef const RuleGroup* placed(self, const RuleGroup* group, const Match* match, Arena* arena) except NULL nogil:
        """The group with the scores that its rules have here, best first."""
        if match == NULL or not self.in_context[match.prefix.table]:
            return group
        self.score(match)
        cdef RuleGroup* copy = <RuleGroup*>arena_allocate(arena, sizeof(RuleGroup) + <size_t>group.size * group.stride)
        cdef const ScoredRule* rule
        cdef int32_t rank, slot
        cdef float score
        copy[0] = group[0]
        for rank in range(group.size):  # by insertion, since the order changes little
            rule, slot = rule_at(group, rank), rank
            score = rule.score + self.numbers[rule.index]
            while slot and rule_at(copy, slot - 1).score < score:
                slot -= 1
            if slot < rank:
                memmove(rule_at(copy, slot + 1), rule_at(copy, slot), <size_t>(rank - slot) * group.stride)
            memcpy(rule_at(copy, slot), rule, group.stride)
            rule_at(copy, slot).score = score
        return copy

    cdef const float* values(self, const Match* match, const Rule* rule) except NULL nogil:
        """One for each of `columns`. The match's table must be in context."""
        cdef Place place = self.place_of(match)
        self.numbers.resize(self.columns.size() + 1)
        self.scorer.values(&place, rule, self.numbers.data())
        return self.numbers.data()
