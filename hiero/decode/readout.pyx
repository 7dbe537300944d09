"""Reads a derivation out of the forest: its words, its feature values, and the rules that it uses."""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from hiero.core.cstring cimport memcpy
from hiero.core.hashmap cimport ABSENT, map_free, map_get, map_slot
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.decode.feature cimport Phrase
from hiero.decode.forest cimport Match, ScoredRule
from hiero.decode.rule_scorer cimport Table, fill_gaps
from hiero.grammar.source cimport Matcher, Rule, gap_symbol


cdef inline int spell(Matcher matcher, int32_t word, vector[char]* text) except -1 nogil:
    cdef size_t start = text.size(), length = matcher.target_words.spelling_length(word)
    text.resize(start + length + 1, 32)
    memcpy(text.data() + start, matcher.target_words.spelling(word), length)
    return 0


@cython.final
cdef class Readout:
    def __cinit__(self, RuleScorer rules not None, system, Placer placer=None, Strategy strategy=None):
        self.rules, self.system, self.placer, self.strategy = rules, system, placer, strategy
        self.scorer_columns = [system.columns[feature.name] for feature in system.features]
        self.scorer_scales = [feature.scale for feature in system.features]
        self.word_penalty = Value(system.columns[system.word_penalty.name], system.word_penalty.value)

    def __dealloc__(self):
        arena_free(&self.arena)
        map_free(&self.values_by_edge)

    cdef int begin(self, Lattice lattice) except -1:
        cdef size_t arc
        self.lattice = lattice
        arena_reset(&self.arena)
        map_free(&self.values_by_edge)
        self.arc_values.clear()
        self.arc_values.resize(lattice.arcs.size())
        for arc, features in enumerate(lattice.arc_features):
            if features:
                for name, value in features.items():
                    self.arc_values[arc].push_back(Value(self.system.columns[name], value))
        return 0

    cdef int walk(self, const Derivation* root, double* features) except -1 nogil:
        """Fill `steps`, `words` and `text` in target order, and add the feature values to `features`."""
        cdef Visit visit
        cdef int32_t symbol
        self.steps.clear()
        self.words.clear()
        self.text.clear()
        self.stack.clear()
        self.enter(root.children[0], -1, features)
        while not self.stack.empty():
            visit = self.stack.back()
            if visit.symbol == visit.derivation.rule.length:
                self.stack.pop_back()
                continue
            self.stack[self.stack.size() - 1].symbol += 1
            symbol = visit.derivation.rule.target[visit.symbol]
            if symbol < 0:
                self.enter(visit.derivation.children[gap_symbol(symbol)], visit.step, features)
            else:
                self.emit(visit, symbol)
        return 0

    cdef int enter(self, const Derivation* derivation, int32_t parent, double* features) except -1 nogil:
        cdef const Value* value = self.values_of(derivation)
        while value.column >= 0:
            features[value.column] += value.value
            value += 1
        self.stack.push_back(Visit(derivation, 0, self.steps.size()))
        self.steps.push_back(Step(derivation, parent))
        return 0

    cdef int emit(self, Visit visit, int32_t word) except -1 nogil:
        cdef Table* table = &self.rules.tables[visit.derivation.edge.application.match.prefix.table]
        if word != table.start_marker and word != table.end_marker:
            self.words.push_back(Word(visit.step, visit.symbol))
            spell(<Matcher>table.matcher, word, &self.text)
        return 0

    cdef const Value* values_of(self, const Derivation* derivation) except NULL nogil:
        """What the derivation's top edge adds to each feature. It is the same for every derivation of the edge."""
        cdef int64_t known = map_get(&self.values_by_edge, <uint64_t>derivation.edge)
        if known != ABSENT:
            return <Value*>known
        cdef const Match* match = derivation.edge.application.match
        cdef const Rule* rule = derivation.rule
        cdef int32_t table = match.prefix.table, i
        cdef ScoredRule* scored = <ScoredRule*>arena_allocate(&self.arena, derivation.edge.application.group.stride)
        cdef Phrase phrase
        cdef Value value
        self.pending.clear()
        for i in range(rule.feature_count):
            if self.rules.tables[table].columns[rule.features[i]] >= 0:
                self.pending.push_back(Value(self.rules.tables[table].columns[rule.features[i]], rule.values[i]))
        if self.strategy is not None and self.strategy.find_values(derivation.edge):
            for i in range(<int32_t>self.strategy.columns.size()):
                self.pending.push_back(Value(self.strategy.columns[i], self.strategy.values[i]))
        self.pending.push_back(
            Value(self.word_penalty.column, self.word_penalty.value * self.rules.counted_words(table, rule))
        )
        self.rules.score_runs(table, rule, match.prefix.gaps, scored)
        for i in range(<int32_t>self.scorer_columns.size()):
            fill_gaps(self.rules, i, scored, derivation.edge, &phrase)
            self.pending.push_back(
                Value(self.scorer_columns[i], self.scorer_scales[i] * (<double>phrase.score + self.rules.run_scores[i]))
            )
        cdef const float* in_context
        if self.placer is not None and self.placer.in_context[table]:
            in_context = self.placer.values(match, rule)
            for i in range(<int32_t>self.placer.columns.size()):
                self.pending.push_back(Value(self.placer.columns[i], in_context[i]))
        while match != NULL:
            if match.filler == NULL:
                for value in self.arc_values[match.arc]:
                    self.pending.push_back(value)
            match = match.previous
        self.pending.push_back(Value(-1, 0))
        cdef size_t size = sizeof(Value) * self.pending.size()
        known = <int64_t>memcpy(arena_allocate(&self.arena, size), self.pending.data(), size)
        map_slot(&self.values_by_edge, <uint64_t>derivation.edge)[0] = known
        return <Value*>known

    cdef str translation(self):
        return self.text.data()[:self.text.size() - 1].decode("utf-8", "replace") if self.text.size() else ""

    cdef list describe_steps(self):
        """The walked derivation as plain tuples, which `translation.Step` names."""
        cdef const Derivation* derivation
        cdef const Match* match
        cdef const Rule* rule
        cdef const Value* value
        cdef int32_t symbol, table, i
        cdef size_t number
        cdef Word word
        cdef list names = self.system.feature_names, described = []
        cdef list positions = [{} for _ in range(self.steps.size())]
        for i in range(<int32_t>self.words.size()):
            word = self.words[i]
            positions[word.step][word.symbol] = i
        for number in range(self.steps.size()):
            derivation = self.steps[number].derivation
            match, rule = derivation.edge.application.match, derivation.rule
            table = match.prefix.table
            words = (<Matcher>self.rules.matchers[table]).target_words
            target = [gap_symbol(symbol) if symbol < 0 else words[symbol] for symbol in rule.target[:rule.length]]
            features, arcs, start = {}, [], match.start
            end = self.lattice.arcs[match.arc].end if match.filler == NULL else match.filler.end
            value = self.values_of(derivation)
            while value.column >= 0:
                if value.value:
                    features[names[value.column]] = features.get(names[value.column], 0) + value.value
                value += 1
            while match != NULL:
                arcs.append(match.arc if match.filler == NULL else None)
                match = match.previous
            arcs.reverse()
            links = [(rule.links[2 * i], rule.links[2 * i + 1]) for i in range(rule.link_count)]
            described.append((
                self.steps[number].parent, table, derivation.edge.application.group.label, start, end,
                arcs, target, positions[number], links, features,
            ))
        return described
