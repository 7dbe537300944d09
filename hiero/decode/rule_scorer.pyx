"""Turns a rule source's answers into sorted groups of scored rules, and keeps them for later sentences.

Everything that does not depend on a rule's children is worked out here, once: the stateless features, and the
stateful features' scores and states for each run of target words.
"""

cimport cython
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport INT32_MAX, int64_t, uint8_t
from libcpp.algorithm cimport sort
from libcpp.mutex cimport unique_lock

from hiero.core.cstring cimport memcpy
from hiero.core.hashmap cimport ABSENT, MapEntry, map_free, map_get, map_slot
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.decode.forest cimport rule_at, rule_stride
from hiero.grammar.source cimport Matcher, RuleSource, gap_symbol

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START


cdef inline bint better_rule(const Ranked& a, const Ranked& b) noexcept nogil:
    if a.priority != b.priority:
        return a.priority > b.priority
    return (<ScoredRule*>a.item).index < (<ScoredRule*>b.item).index


@cython.final
cdef class RuleCache:
    """Scored rules by source side, shared by threads. It only grows; its owner replaces it when it is too large."""

    def __dealloc__(self):
        map_free(&self.groups)
        arena_free(&self.arena)

    @property
    def size(self):
        """In bytes."""
        return self.bytes_held.load()

    cdef bint find(self, uint64_t key, RuleGroup** groups) noexcept nogil:
        self.lock.lock()
        cdef int64_t address = map_get(&self.groups, key)
        self.lock.unlock()
        groups[0] = <RuleGroup*>(0 if address == ABSENT else address)
        return address != ABSENT

    cdef int store(self, uint64_t key, RuleGroup** groups) except -1 nogil:
        """Move a list of groups into the cache."""
        cdef unique_lock[mutex] _held = unique_lock[mutex](self.lock)
        cdef RuleGroup** link = groups
        cdef size_t size
        while link[0] != NULL:
            size = sizeof(RuleGroup) + <size_t>link[0].size * link[0].stride
            link[0] = <RuleGroup*>memcpy(arena_allocate(&self.arena, size), link[0], size)
            link = &link[0].next
        map_slot(&self.groups, key)[0] = <int64_t>groups[0]
        self.bytes_held.store(self.arena.held + self.groups.capacity * sizeof(MapEntry))
        return 0


@cython.final
cdef class RuleScorer:
    """One thread's view of a system's rule tables and features under one set of weights."""

    def __cinit__(self, system, weights, double handicap):
        cdef Table* table
        self.sources = [entry.source for entry in system.tables]
        self.tables.resize(len(system.tables))
        for i, entry in enumerate(system.tables):
            table = &self.tables[i]
            table.max_span = min(entry.max_span or INT32_MAX, INT32_MAX)
            table.rule_limit = min(entry.rule_limit or INT32_MAX, INT32_MAX)
            table.fallback = entry.fallback
            table.at_start = entry.at_start
            table.handicap = handicap if entry.last_resort else 0
            table.lasting = entry.source.target_words is not None
            table.own_labels = entry.source.labels.ids_of(system.labels).tolist()
            table.system_labels = system.labels.ids_of(entry.source.labels).tolist()
            table.columns = [-1 if name in system.unscored else system.columns[name] for name in entry.feature_names]
            table.weights = [0 if name in system.unscored else weights.get(name, 0) for name in entry.feature_names]
        self.scorer_objects = [<Scorer?>feature.scorer() for feature in system.features]
        for scorer in self.scorer_objects:
            (<Scorer>scorer).prepare(system.tables)
            self.scorers.push_back(<PyObject*>scorer)
        self.scorer_weights = [weights.get(feature.name, 0) * feature.scale for feature in system.features]
        self.run_scores.resize(self.scorers.size())
        self.word_weight = weights.get(system.word_penalty.name, 0) * system.word_penalty.value
        self.count_markers = system.word_penalty.count_markers

    def __dealloc__(self):
        arena_free(&self.scratch)
        arena_free(&self.lists)
        map_free(&self.list_by_prefix)

    cdef int begin(self, Lattice lattice, RuleCache cache) except -1:
        """Start a sentence. Without a cache, no scores are kept from one sentence to the next."""
        cdef Matcher matcher
        cdef Scorer scorer
        self.cache = cache
        arena_reset(&self.lists)
        map_free(&self.list_by_prefix)
        self.matchers = [(<RuleSource?>source).match(lattice) for source in self.sources]
        for i, matcher in enumerate(self.matchers):
            self.tables[i].matcher = <PyObject*>matcher
            self.tables[i].start_marker = matcher.target_words.find(SENTENCE_START)
            self.tables[i].end_marker = matcher.target_words.find(SENTENCE_END)
        for scorer in self.scorer_objects:
            scorer.begin([matcher.target_words for matcher in self.matchers])
        return 0

    cdef const RuleList* rules_of(self, const Prefix* prefix) except NULL nogil:
        """The whole rules, of which a group keeps just the scores and the states."""
        cdef int64_t known = map_get(&self.list_by_prefix, prefix.key)
        if known != ABSENT:
            return <RuleList*>known
        self.found.clear()
        (<Matcher>self.tables[prefix.table].matcher).rules(prefix.node, &self.found)
        cdef size_t size = sizeof(Rule) * self.found.size()
        cdef RuleList* listed = <RuleList*>arena_allocate(&self.lists, sizeof(RuleList) + size)
        listed[0] = RuleList(<Rule*>memcpy(listed + 1, self.found.data(), size), self.found.size())
        map_slot(&self.list_by_prefix, prefix.key)[0] = <int64_t>listed
        return listed

    cdef int attach_rules(self, Prefix* prefix, Arena* arena) except -1 nogil:
        """Set `prefix.groups`, to memory in the cache or else in `arena`."""
        cdef bint cached = self.tables[prefix.table].lasting and self.cache is not None
        if cached and self.cache.find(prefix.key, &prefix.groups):
            return 0
        self.found.clear()
        (<Matcher>self.tables[prefix.table].matcher).rules(prefix.node, &self.found)
        if self.scratch.held > 1 << 18:
            arena_reset(&self.scratch)
        cdef int32_t done = -1, label
        cdef size_t i
        prefix.groups = NULL
        while True:  # over the rules' labels, in rising order
            label = INT32_MAX
            for i in range(self.found.size()):
                if done < self.found[i].label < label:
                    label = self.found[i].label
            if label == INT32_MAX:
                break
            self.add_group(prefix, label, &self.scratch if cached else arena)
            done = label
        if cached:
            self.cache.store(prefix.key, &prefix.groups)
        return 0

    cdef int add_group(self, Prefix* prefix, int32_t label, Arena* arena) except -1 nogil:
        """Give the prefix a group of the found rules with this label, unless the features forbid them all."""
        cdef Table* table = &self.tables[prefix.table]
        cdef size_t stride = rule_stride(prefix.gaps, self.scorers.size()), i, k
        cdef const Rule* rule
        cdef ScoredRule* scored
        cdef double score
        self.ranking.clear()
        for i in range(self.found.size()):
            rule = &self.found[i]
            if rule.label != label:
                continue
            scored = <ScoredRule*>arena_allocate(&self.scratch, stride)
            self.score_runs(prefix.table, rule, prefix.gaps, scored)
            score = self.word_weight * self.counted_words(prefix.table, rule) - table.handicap
            for k in range(<size_t>rule.feature_count):
                score += table.weights[rule.features[k]] * rule.values[k]
            for k in range(self.scorers.size()):
                score += self.scorer_weights[k] * self.run_scores[k]
            scored[0] = ScoredRule(score, i)
            if isfinite(scored.score):
                self.ranking.push_back(Ranked(scored.score, scored))
        if self.ranking.empty():
            return 0
        sort(self.ranking.begin(), self.ranking.end(), better_rule)
        cdef size_t size = min(self.ranking.size(), <size_t>table.rule_limit)
        cdef RuleGroup* group = <RuleGroup*>arena_allocate(arena, sizeof(RuleGroup) + size * stride)
        group[0] = RuleGroup(prefix.groups, table.system_labels[label], prefix.gaps, size, stride)
        for i in range(size):
            memcpy(rule_at(group, i), self.ranking[i].item, stride)
        prefix.groups = group
        return 0

    cdef int32_t counted_words(self, int32_t table, const Rule* rule) noexcept nogil:
        """The number of target words that the word penalty applies to."""
        cdef int32_t count = 0, word
        for word in rule.target[:rule.length]:
            count += word >= 0 and (
                self.count_markers or word != self.tables[table].start_marker and word != self.tables[table].end_marker
            )
        return count

    cdef int score_runs(self, int32_t table, const Rule* rule, int32_t gaps, ScoredRule* scored) except -1 nogil:
        """Fill in what follows `scored` in memory, and leave each feature's own score in `run_scores`."""
        cdef uint8_t* order = gap_order_of(scored, gaps, self.scorers.size())
        cdef uint64_t* run
        cdef Phrase phrase, single
        cdef int32_t symbol
        cdef size_t feature
        for symbol in rule.target[:rule.length]:
            if symbol < 0:
                order[0] = gap_symbol(symbol)
                order += 1
        for feature in range(self.scorers.size()):
            run = runs_of(scored, gaps, feature)
            phrase = Phrase(0, 0)
            for symbol in rule.target[:rule.length]:
                if symbol < 0:
                    run[0] = phrase.state
                    run += 1
                    phrase.state = 0
                elif phrase.score != -INFINITY:
                    (<Scorer>self.scorers[feature]).word(table, symbol, &single)
                    phrase.score += single.score
                    append(<Scorer>self.scorers[feature], &phrase, single.state)
            run[0] = phrase.state
            (<Scorer>self.scorers[feature]).rule(table, rule, runs_of(scored, gaps, feature), &phrase.score)
            self.run_scores[feature] = phrase.score
        return 0
