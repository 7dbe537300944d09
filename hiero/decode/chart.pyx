"""CKY+ over the source side: which source sides of rules fit where, before any target words are chosen.

Positions are visited from left to right. At each one, the spans that end there are finished from the shortest to the
longest. Only spans that some dotted rule reaches are visited, so with a span limit the time is linear in the input,
although glue rules span all of it.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport memset

from hiero.core.hashing cimport combine, mix
from hiero.core.hashmap cimport ABSENT, map_clear, map_free, map_get, map_slot
from hiero.core.heap cimport heap_pop, heap_push
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.core.signals cimport heed_signals
from hiero.corpus.vocabulary cimport spelling_hash
from hiero.decode.forest cimport Application, fillers_of, rule_at, rule_stride
from hiero.decode.rule_scorer cimport Table
from hiero.grammar.source cimport NO_NODE, ROOT, Matcher, Node

cdef enum:
    NONE = -1


cdef inline bint is_unary(const Match* match) noexcept nogil:
    return match.filler != NULL and match.previous == NULL


@cython.final
cdef class Chart:
    def __cinit__(self, RuleScorer rules not None, Placer placer not None, system):
        self.rules, self.placer = rules, placer
        self.is_goal = [label in system.goal_labels for label in system.labels]

    def __dealloc__(self):
        arena_free(&self.arena)
        map_free(&self.prefixes)

    cdef int begin(self, Lattice lattice, list arc_scores) except -1:
        cdef int32_t word
        self.lattice, self.arc_scores = lattice, [*arc_scores, 0, 0]
        self.word_hashes.clear()
        for word in range(lattice.words.size()):
            self.word_hashes.push_back(spelling_hash(lattice.words, word))
        arena_reset(&self.arena)
        if self.prefixes.capacity > min(8 * self.prefixes.size, <size_t>1 << 16):  # sized for a longer input
            map_free(&self.prefixes)
        map_clear(&self.prefixes)
        self.constituents.clear()
        self.starts.clear()
        self.roots.clear()
        self.cell_by_label.assign(self.is_goal.size(), NULL)
        self.waiting.assign(lattice.last_position + 1, NULL)
        self.arrived.assign(lattice.last_position + 1, NULL)
        return 0

    cdef bint parse(self) except -1 nogil:
        """Fill `constituents`, and tell whether the rules cover the input."""
        cdef size_t table, first = 0, cells = 0
        cdef int32_t arc, start = NONE, end = NONE
        cdef vector[Ranked] arcs  # those not yet scanned, by their ends
        for table in range(self.rules.tables.size()):
            self.roots.push_back(<Prefix*>arena_allocate(&self.arena, sizeof(Prefix)))
            self.roots[table][0] = Prefix(ROOT, mix(table + 1), table, 0, NULL, NONE, NULL)
        for arc in range(<int32_t>self.lattice.arcs.size()):
            heap_push(&arcs, -self.lattice.arcs[arc].end, <void*><size_t>arc)
        while not arcs.empty():
            end = <int32_t>-arcs[0].priority
            while not arcs.empty() and arcs[0].priority == -end:
                self.scan(<size_t>arcs[0].item)
                heap_pop(&arcs)
            start = NONE
            while not self.starts.empty():
                start = <int32_t>self.starts[0].priority
                heap_pop(&self.starts)
                first = self.constituents.size()
                self.fill_cell(start, end)
                heed_signals(cells, 1 << 12)
                cells += 1
        return start == 0 and self.make_root(first)

    cdef Prefix* follow(self, Prefix* prefix, int32_t arc, int32_t label) except NULL nogil:
        """The prefix after one more symbol: the word on an arc, or else a gap."""
        cdef Table* table = &self.rules.tables[prefix.table]
        cdef uint64_t symbol
        if arc == NONE:
            if table.own_labels[label] == NONE:
                return &self.no_prefix
            symbol = 2 * label
        elif table.lasting:
            symbol = self.word_hashes[self.lattice.arcs[arc].word]
        else:
            symbol = 2 * arc + 1
        cdef uint64_t key = combine(prefix.key, symbol)
        cdef int64_t known = map_get(&self.prefixes, key)
        if known != ABSENT:
            return <Prefix*>known
        cdef Node node
        if arc == NONE:
            node = (<Matcher>table.matcher).follow_gap(prefix.node, table.own_labels[label])
        else:
            node = (<Matcher>table.matcher).follow_word(prefix.node, arc)
        cdef Prefix* longer = &self.no_prefix
        if node != NO_NODE:
            longer = <Prefix*>arena_allocate(&self.arena, sizeof(Prefix))
            longer[0] = Prefix(node, key, prefix.table, prefix.gaps + (arc == NONE), NULL, NONE, NULL)
            self.rules.attach_rules(longer, &self.arena)
        map_slot(&self.prefixes, key)[0] = <int64_t>longer
        return longer

    cdef Match* advance(self, Match* match, int32_t arc, Constituent* filler) except NULL nogil:
        """Move the dot over an arc, or else over a constituent."""
        cdef Prefix* prefix = match.prefix
        cdef int32_t width = match.width + (1 if filler == NULL else filler.width)
        if width > self.rules.tables[prefix.table].max_span:
            return &self.no_match
        if filler == NULL:
            prefix = self.follow(prefix, arc, NONE)
        else:
            if prefix.last_label != filler.label:
                prefix.after_last_label = self.follow(prefix, NONE, filler.label)
                prefix.last_label = filler.label
            prefix = prefix.after_last_label
        if prefix == &self.no_prefix:
            return &self.no_match
        cdef float arc_score = match.arc_score + (self.arc_scores[arc] if filler == NULL else 0)
        cdef Match* longer = <Match*>arena_allocate(&self.arena, sizeof(Match))
        longer[0] = Match(prefix, match, NULL, filler, arc, match.start, width, arc_score)
        return longer

    cdef Match* start_match(self, size_t table, int32_t start, int32_t arc, Constituent* filler) except NULL nogil:
        """Lay the first symbol of a table's rules over an arc, or else over a constituent."""
        if self.rules.tables[table].at_start and start != 1:
            return &self.no_match
        cdef Match empty = Match(self.roots[table], NULL, NULL, NULL, NONE, start, 0, 0)
        cdef Match* match = self.advance(&empty, arc, filler)
        match.previous = NULL
        return match

    cdef int arrive(self, Match* match) except -1 nogil:
        """Queue a match that ends at the current position, until its span's turn comes."""
        if match != &self.no_match:
            if self.arrived[match.start] == NULL:
                heap_push(&self.starts, match.start, NULL)
            match.next = self.arrived[match.start]
            self.arrived[match.start] = match
        return 0

    cdef int scan(self, int32_t arc) except -1 nogil:
        cdef int32_t start = self.lattice.arcs[arc].start
        cdef Match* match = self.waiting[start]
        while match != NULL:
            self.arrive(self.advance(match, arc, NULL))
            match = match.next
        cdef bint has_own_rule = False
        cdef size_t table
        for table in range(self.roots.size()):
            if not (has_own_rule and self.rules.tables[table].fallback):
                match = self.start_match(table, start, arc, NULL)
                if match != &self.no_match:  # a rule that a feature forbids counts too
                    has_own_rule |= match.prefix.groups != NULL or self.rules.rules_of(match.prefix).count > 0
                self.arrive(match)
        return 0

    cdef int fill_cell(self, int32_t start, int32_t end) except -1 nogil:
        cdef Match* match = self.arrived[start]
        cdef Match* following
        cdef Constituent* constituent
        cdef size_t i = 0, table
        self.arrived[start] = NULL
        self.cell.clear()
        while match != NULL:
            following = match.next
            self.complete(match, end)
            match = following
        while i < self.cell.size():  # rules that start with a gap; unary ones make the cell grow
            for table in range(self.roots.size()):
                match = self.start_match(table, start, NONE, self.cell[i])
                if match != &self.no_match:
                    self.complete(match, end)
            i += 1
        self.visit += 1
        for constituent in self.cell:
            self.visit_below(constituent, &self.constituents)
            self.cell_by_label[constituent.label] = NULL
            match = self.waiting[start]
            while match != NULL:
                self.arrive(self.advance(match, NONE, constituent))
                match = match.next
        return 0

    cdef int complete(self, Match* match, int32_t end) except -1 nogil:
        """Apply the rules that end with this match, and let it wait for more symbols."""
        cdef const RuleGroup* group = match.prefix.groups
        while group != NULL:
            if self.cell_by_label[group.label] == NULL:
                self.cell.push_back(self.new_constituent(match.start, end, group.label))
                self.cell_by_label[group.label] = self.cell.back()
            if not self.closes_cycle(self.cell_by_label[group.label], match):
                self.apply(self.cell_by_label[group.label], group, match)
            group = group.next
        if match.width < self.rules.tables[match.prefix.table].max_span:
            match.next = self.waiting[end]
            self.waiting[end] = match
        return 0

    cdef Constituent* new_constituent(self, int32_t start, int32_t end, int32_t label) except NULL nogil:
        cdef Constituent* constituent = <Constituent*>arena_allocate(&self.arena, sizeof(Constituent))
        constituent[0] = Constituent(start, end, label, INT32_MAX, NULL, -INFINITY, -INFINITY, NULL, 0, 0, 0)
        return constituent

    cdef int apply(self, Constituent* parent, const RuleGroup* group, const Match* match) except -1 nogil:
        cdef int32_t gap = group.gaps
        cdef Application* application = <Application*>arena_allocate(&self.arena, sizeof(Application) + 8 * gap)
        cdef float estimate = match.arc_score + self.placer.best_score(group, match)
        application[0] = Application(parent.applications, group, match, match.arc_score, estimate)
        parent.applications = application
        parent.width = min(parent.width, match.width)
        while gap:
            if match.filler != NULL:
                gap -= 1
                fillers_of(application)[gap] = match.filler
            match = match.previous
        return 0

    cdef int visit_below(self, Constituent* top, vector[Constituent*]* visited) except -1 nogil:
        """Append `top` and all that its unary rules are built on, children first, unless marked with this `visit`."""
        cdef Constituent* constituent
        cdef const Application* application
        self.stack.assign(top.visit != self.visit, top)
        while not self.stack.empty():
            constituent = self.stack.back()
            constituent.visit = self.visit
            application = constituent.applications  # unary ones were added last, so they are first in the list
            while application != NULL and is_unary(application.match):
                if application.match.filler.visit != self.visit:
                    self.stack.push_back(application.match.filler)
                    break
                application = application.next
            else:
                visited.push_back(constituent)
                self.stack.pop_back()
        return 0

    cdef bint closes_cycle(self, Constituent* parent, const Match* match) except -1 nogil:
        cdef vector[Constituent*] below
        if parent.applications == NULL or not is_unary(match):
            return False
        self.visit += 1
        self.visit_below(match.filler, &below)
        return parent.visit == self.visit

    cdef bint make_root(self, size_t first) except -1 nogil:
        """Gather the goals among the constituents from `first` on, by a rule that is one gap and nothing else."""
        cdef size_t stride = rule_stride(1, self.rules.scorers.size()), i
        cdef RuleGroup* identity = <RuleGroup*>arena_allocate(&self.arena, sizeof(RuleGroup) + stride)
        identity[0] = RuleGroup(NULL, NONE, 1, 1, stride)
        memset(rule_at(identity, 0), 0, stride)
        cdef Constituent* root = self.new_constituent(0, self.lattice.last_position, NONE)
        cdef Application* application
        for i in range(first, self.constituents.size()):
            if self.is_goal[self.constituents[i].label]:
                application = <Application*>arena_allocate(&self.arena, sizeof(Application) + 8)
                application[0] = Application(root.applications, identity, NULL, 0, 0)
                fillers_of(application)[0] = self.constituents[i]
                root.applications = application
        self.constituents.push_back(root)
        return root.applications != NULL
