"""Holding a translation to its terms. A term is one arc, whose word spells out its source words and its forms.

`TermRules` translates that arc as each of the forms, so no search can miss it. `RespectingTerms` lets another source
see the term's own words, and keeps those of its rules that agree with a form: "用于 电池 的 -> for batteries" still
gives its preposition and its order.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from hiero.core.cstring cimport memcmp, memcpy
from hiero.core.memory cimport Arena, arena_allocate, arena_free
from hiero.corpus.vocabulary cimport Vocabulary
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport FAILED, MAX_RULE_SYMBOLS, NO_NODE, ROOT, Matcher, Node, Rule, RuleSource

from hiero.text.plans import term_words

cdef enum:
    NONE = -1

cdef int32_t ONLY_FEATURE = 0
cdef float ONE = 1
cdef uint8_t[2 * MAX_RULE_SYMBOLS] FAN_OUT = [half for word in range(MAX_RULE_SYMBOLS) for half in (0, word)]


cdef dict terms_on(Lattice lattice):
    """The terms of a lattice, by their arcs."""
    terms = {word: term for word, spelling in enumerate(lattice.words) if (term := term_words(spelling))}
    for term in terms.values():
        if not term.source or not all([0 < len(form) <= MAX_RULE_SYMBOLS for form in term.forms]):
            raise ValueError(f"each side of a term needs from 1 to {MAX_RULE_SYMBOLS} words")
    return {arc: terms[word] for arc in range(len(lattice)) if (word := lattice.arcs[arc].word) in terms}


@cython.final
cdef class TermRules(RuleSource):
    def __cinit__(self, str feature):
        self.labels, self.feature_names = Vocabulary(["X"]), [feature]

    cpdef Matcher match(self, Lattice lattice):
        cdef TermMatcher matcher = TermMatcher()
        matcher.target_words = Vocabulary(["term"])  # a language model wants at least one word
        matcher.forms.resize(lattice.arcs.size())
        for arc, term in terms_on(lattice).items():
            matcher.forms[arc] = [[matcher.target_words.add(word) for word in form] for form in term.forms]
        return matcher


@cython.final
@cython.internal
cdef class TermMatcher(Matcher):
    cdef vector[vector[vector[int32_t]]] forms  # by arc

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        return arc + 1 if node == ROOT and not self.forms[arc].empty() else NO_NODE

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        cdef size_t i
        cdef vector[int32_t]* form
        for i in range(self.forms[node - 1].size() if node != ROOT else 0):
            form = &self.forms[node - 1][i]
            found.push_back(Rule(0, form.size(), 1, form.size(), form.data(), &ONLY_FEATURE, &ONE, &FAN_OUT[0]))
        return 0


@cython.final
cdef class RespectingTerms(RuleSource):
    cdef readonly RuleSource inner

    def __cinit__(self, RuleSource inner not None):
        self.inner, self.labels = inner, inner.labels
        self.feature_names, self.target_words = inner.feature_names, inner.target_words

    cpdef Matcher match(self, Lattice lattice):
        terms = terms_on(lattice)
        return RespectingMatcher(self.inner, lattice, terms) if terms else self.inner.match(lattice)


cdef struct Prefix:
    Node inner
    Node shorter
    int32_t term  # the arc of the last symbol if that is a term, or NONE
    int32_t symbols, inner_symbols


@cython.final
@cython.internal
cdef class RespectingMatcher(Matcher):
    cdef Matcher inner
    cdef vector[int32_t] first_arcs  # of the inner lattice, for each arc and then one more
    cdef vector[vector[vector[int32_t]]] forms  # by arc; a word that the inner source lacks is in none
    cdef vector[bint] is_term
    cdef vector[Prefix] prefixes  # by node
    cdef vector[Rule] candidates
    cdef vector[uint8_t] links
    cdef Arena arena

    def __cinit__(self, RuleSource source, Lattice lattice, dict terms):
        arcs = []
        for arc in range(len(lattice)):
            start, end, word, features = lattice[arc]
            self.first_arcs.push_back(len(arcs))
            arcs += [(start, end, part, features) for part in (terms[arc].source if arc in terms else [word])]
        for marker in range(3):
            self.first_arcs.push_back(len(arcs) + marker)
        self.inner = source.match(Lattice(arcs))
        self.target_words = self.inner.target_words
        self.is_term = [arc in terms for arc in range(lattice.arcs.size())]
        self.forms.resize(lattice.arcs.size())
        for arc, term in terms.items():
            forms = [[self.target_words.find(word) for word in form] for form in term.forms]
            self.forms[arc] = [form for form in forms if min(form) >= 0]
        self.prefixes.push_back(Prefix(ROOT, ROOT, NONE, 0, 0))

    def __dealloc__(self):
        arena_free(&self.arena)

    cdef Node extend(self, Node node, Node inner, int32_t term, int32_t width) except FAILED nogil:
        cdef Prefix shorter = self.prefixes[node]
        if inner == NO_NODE or shorter.inner_symbols + width > MAX_RULE_SYMBOLS:
            return NO_NODE
        self.prefixes.push_back(Prefix(inner, node, term, shorter.symbols + 1, shorter.inner_symbols + width))
        return self.prefixes.size() - 1

    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil:
        return self.extend(node, self.inner.follow_gap(self.prefixes[node].inner, label), NONE, 1)

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        cdef int32_t part, first = self.first_arcs[arc], end = self.first_arcs[arc + 1]
        cdef Node inner = self.prefixes[node].inner
        if self.is_term[arc] and self.forms[arc].empty():
            return NO_NODE
        for part in range(first, end):
            if inner != NO_NODE:
                inner = self.inner.follow_word(inner, part)
        return self.extend(node, inner, arc if self.is_term[arc] else <int32_t>NONE, end - first)

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        cdef Node step = node
        cdef size_t i
        while step != ROOT and self.prefixes[step].term == NONE:
            step = self.prefixes[step].shorter
        if step == ROOT:
            return self.inner.rules(self.prefixes[node].inner, found)
        self.candidates.clear()
        self.inner.rules(self.prefixes[node].inner, &self.candidates)
        for i in range(self.candidates.size()):
            if self.relink(node, &self.candidates[i]):
                found.push_back(self.candidates[i])
        return 0

    cdef bint relink(self, Node node, Rule* rule) except -1 nogil:
        """Tell whether a rule respects its terms. If so, link each of them to just the words of its form."""
        cdef Prefix* prefix
        cdef int32_t link, word, low, high, first, length
        cdef bint[MAX_RULE_SYMBOLS] taken
        for word in range(rule.length):
            taken[word] = False
        self.links.clear()
        while node != ROOT:
            prefix, low, high = &self.prefixes[node], MAX_RULE_SYMBOLS, NONE
            node = prefix.shorter
            for link in range(rule.link_count):
                if self.prefixes[node].inner_symbols <= rule.links[2 * link] < prefix.inner_symbols:
                    word = rule.links[2 * link + 1]
                    low, high = min(low, word), max(high, word)
                    if prefix.term == NONE:
                        self.add_link(prefix.symbols - 1, word)
            if prefix.term == NONE:
                continue
            length = self.form_over(prefix.term, rule, low, high, &first) if high != NONE else 0
            if not length:
                return False
            for word in range(first, first + length):
                if taken[word]:
                    return False
                taken[word] = True
                self.add_link(prefix.symbols - 1, word)
        rule.link_count = self.links.size() // 2
        rule.links = <uint8_t*>memcpy(
            arena_allocate(&self.arena, self.links.size()), self.links.data(), self.links.size()
        )
        return True

    cdef inline int add_link(self, uint8_t source, uint8_t target) except -1 nogil:
        self.links.push_back(source)
        self.links.push_back(target)
        return 0

    cdef int32_t form_over(self, int32_t arc, const Rule* rule, int low, int high, int32_t* first) noexcept nogil:
        """The length and start of a form that covers the target symbols from `low` to `high`. 0 if none does."""
        cdef size_t i
        cdef int32_t length, start
        for i in range(self.forms[arc].size()):
            length = self.forms[arc][i].size()
            for start in range(max(high + 1 - length, 0), min(low, rule.length - length) + 1):
                if not memcmp(rule.target + start, self.forms[arc][i].data(), 4 * length):
                    first[0] = start
                    return length
        return 0
