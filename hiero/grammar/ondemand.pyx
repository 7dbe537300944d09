"""The on-demand driver: a rule source that extracts the rules of a source side when the decoder first reaches it.

A source side without its outer gaps is a *core*. The four sides `a`, `a [X]`, `[X] a` and `[X] a [X]` have the same
occurrences, so they are extracted together, into one entry of the cache.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memset
from libcpp.atomic cimport atomic
from libcpp.mutex cimport mutex
from libcpp.vector cimport vector

from hiero.core.hashing cimport hash_bytes, lowest_bit, pair_key, prefetch
from hiero.core.hashmap cimport ABSENT, HashMap, MapEntry, map_free, map_get, map_slot
from hiero.core.memory cimport Arena, arena_allocate, arena_free
from hiero.corpus.vocabulary cimport Vocabulary
from hiero.grammar.aligned cimport MAX_GAPS, AlignedCorpus, low_bits
from hiero.grammar.extractor cimport Instance, Side, extract_source_side, gap_starts, run_length
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.patterns cimport NO_CHUNK, Pattern, PatternFinder
from hiero.grammar.records cimport put_cells, read_body
from hiero.grammar.scorer cimport RuleScorer, Sample
from hiero.grammar.source cimport FAILED, NO_NODE, Matcher, Node, Rule, RuleSource
from hiero.grammar.suffixes cimport Phrase, SuffixArray

from hiero.grammar.features import feature_numbers

cdef enum:
    TRAILING = 1  # the bits of a variant: which outer gaps a side has
    LEADING = 2
    VARIANTS = 4
    AHEAD = 8  # how many items early their tokens are fetched


cdef struct Name:  # of a core, the same in every sentence
    uint32_t[MAX_GAPS + 1] first_suffixes
    uint32_t[MAX_GAPS + 1] lengths


cdef struct Entry:  # followed by the bodies of the rules
    Name name
    uint32_t[VARIANTS + 1] starts  # of each variant's bodies, in cells
    bint occurs  # with gaps that fit the links; if not, no longer pattern can have rules


cdef inline const int32_t* bodies_of(const Entry* entry) noexcept nogil:
    return <const int32_t*>(entry + 1)


@cython.final
cdef class Generation:
    """Entries that threads share. They never change or move, and are freed together once no matcher needs them."""

    cdef mutex lock  # never taken with the GIL, since its holder needs that to raise MemoryError
    cdef HashMap entries
    cdef Arena arena
    cdef atomic[size_t] bytes_held

    def __dealloc__(self):
        map_free(&self.entries)
        arena_free(&self.arena)

    cdef const Entry* get(self, const Name* name) noexcept nogil:
        self.lock.lock()
        cdef int64_t address = map_get(&self.entries, hash_bytes(<const char*>name, sizeof(Name)))
        self.lock.unlock()
        if address == ABSENT or memcmp(&(<Entry*>address).name, name, sizeof(Name)):
            return NULL
        return <Entry*>address

    cdef const Entry* put(self, const Entry* entry, const int32_t* bodies) except NULL nogil:
        cdef size_t size = 4 * <size_t>entry.starts[VARIANTS]
        cdef Entry* copy
        self.lock.lock()
        try:
            copy = <Entry*>arena_allocate(&self.arena, sizeof(Entry) + size)
            copy[0] = entry[0]
            put_cells(<int32_t*>(copy + 1), bodies, size)
            map_slot(&self.entries, hash_bytes(<const char*>&entry.name, sizeof(Name)))[0] = <int64_t>copy
            self.bytes_held.store(self.arena.held + self.entries.capacity * sizeof(MapEntry))
        finally:
            self.lock.unlock()
        return copy


@cython.final
cdef class OnDemandRules(RuleSource):
    """`CorpusIndex.rule_source` makes one. The cache is two generations; what is used in the old one moves on."""

    cdef AlignedCorpus corpus
    cdef SuffixArray suffixes
    cdef Vocabulary source_words
    cdef object index, features, max_rules, side_tables
    cdef size_t sample_size, gapped_sample_size, scan_limit, cache_bytes
    cdef Generation young, old
    cdef int32_t longest_rare

    def __cinit__(
        self, index, features, sample_size, gapped_sample_size, scan_limit, max_rules, cache_bytes, **side_tables
    ):
        if min(sample_size, gapped_sample_size, scan_limit) < 1:
            raise ValueError("a sample must hold at least one occurrence")
        self.index, self.corpus, self.suffixes = index, <AlignedCorpus?>index.aligned, <SuffixArray?>index.suffixes
        self.source_words, self.target_words = <Vocabulary?>index.source_words, <Vocabulary?>index.target_words
        self.labels, self.feature_names = Vocabulary(["X"]), list(features)
        self.features, self.max_rules = feature_numbers(self.feature_names), max_rules
        self.sample_size, self.gapped_sample_size, self.scan_limit = sample_size, gapped_sample_size, scan_limit
        self.cache_bytes, self.young, self.old = cache_bytes, Generation(), Generation()
        self.side_tables = side_tables

    @property
    def cached_bytes(self):
        return self.young.bytes_held.load() + self.old.bytes_held.load()

    def leave_out_rare(self, int longest):
        """Before any use: a core that occurs once is to have rules only with no gap and at most `longest` words."""
        self.longest_rare = longest

    def preload(self):
        self.index.preload()

    cpdef Matcher match(self, Lattice lattice):
        if 2 * self.young.bytes_held.load() >= self.cache_bytes:
            self.old, self.young = self.young if self.cache_bytes else self.old, Generation()
        return OnDemandMatcher(self, lattice)


cdef struct Core:
    Pattern pattern
    int32_t symbols
    const Entry* entry


@cython.final
cdef class OnDemandMatcher(Matcher):
    """A node is the number of its core << 2 | its variant. Core 0 is empty, and a gap from the root is LEADING."""

    cdef OnDemandRules source
    cdef AlignedCorpus corpus
    cdef Generation young, old
    cdef PatternFinder finder
    cdef RuleScorer scorer
    cdef vector[int32_t] words  # of each arc
    cdef vector[Core] cores
    cdef HashMap longer_cores
    cdef vector[vector[Side]] sides  # of each variant
    cdef vector[Instance] instances
    cdef vector[int32_t] bodies

    def __cinit__(self, OnDemandRules source not None, Lattice lattice not None):
        ids = source.source_words.ids_of(lattice.words).tolist()
        self.source, self.corpus, self.target_words = source, source.corpus, source.target_words
        self.young, self.old = source.young, source.old
        self.finder = PatternFinder(source.corpus, source.suffixes, ids, source.scan_limit)
        self.scorer = RuleScorer(source.corpus, source.features, source.max_rules, **source.side_tables)
        for arc in lattice.arcs:
            self.words.push_back(ids[arc.word])
        self.cores.resize(1)
        self.sides.resize(VARIANTS)

    def __dealloc__(self):
        map_free(&self.longer_cores)

    cdef inline bint allows(self, const Core* core, int variant, int more_words) noexcept nogil:
        cdef int outer = (variant & LEADING != 0) + (variant & TRAILING != 0)
        return (
            core.symbols + outer + more_words <= self.corpus.max_symbols
            and max(core.pattern.count - 1, 0) + outer <= self.corpus.max_gaps
        )

    cdef Node worth_visiting(self, Node node) noexcept nogil:
        """The node if it has rules or may be extended, and NO_NODE if not."""
        cdef const Core* core = &self.cores[node >> 2]
        cdef int variant = node & 3
        cdef bint has_rules = core.entry != NULL and core.entry.starts[variant + 1] > core.entry.starts[variant]
        return node if has_rules or self.allows(core, variant, 1) else <Node>NO_NODE

    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil:
        if label != 0 or node == LEADING or node & TRAILING:
            return NO_NODE
        return self.worth_visiting(node | TRAILING if node else LEADING)

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        cdef int32_t word = self.words[arc]
        if word < 0 or not self.allows(&self.cores[node >> 2], node & 3, 1):
            return NO_NODE
        cdef uint64_t key = pair_key(node & ~LEADING, word)
        cdef int64_t longer = map_get(&self.longer_cores, key)
        if longer == ABSENT:
            longer = self.add_core(self.cores[node >> 2], node & TRAILING, word)
            map_slot(&self.longer_cores, key)[0] = longer
        return self.worth_visiting(longer << 2 | node & LEADING) if longer else <Node>NO_NODE

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        cdef const Entry* entry = self.cores[node >> 2].entry
        cdef Rule rule
        if entry == NULL:
            return 0
        cdef const int32_t* body = bodies_of(entry) + entry.starts[node & 3]
        while body < bodies_of(entry) + entry.starts[(node & 3) + 1]:
            body = read_body(body, &rule)
            found.push_back(rule)
        return 0

    cdef int64_t add_core(self, Core core, bint after_gap, int32_t word) except -1 nogil:
        """The number of the core with one more word, or 0 if it leads to no rules."""
        if after_gap or core.pattern.count == 0:
            core.pattern.chunks[core.pattern.count] = NO_CHUNK
            core.pattern.count += 1
        cdef int32_t* last = &core.pattern.chunks[core.pattern.count - 1]
        last[0] = self.finder.extended(last[0], word)
        if last[0] == NO_CHUNK:
            return 0
        core.symbols += 1 + after_gap
        core.entry = self.entry_of(&core)
        if not core.entry.occurs:
            return 0
        self.cores.push_back(core)
        return self.cores.size() - 1

    cdef const Entry* entry_of(self, const Core* core) except NULL nogil:
        cdef Entry entry
        cdef Phrase phrase
        cdef int i
        memset(&entry, 0, sizeof(Entry))
        for i in range(core.pattern.count):
            phrase = self.finder.chunks[core.pattern.chunks[i]].phrase
            entry.name.first_suffixes[i], entry.name.lengths[i] = phrase.first, phrase.length
        cdef const Entry* known = self.young.get(&entry.name)
        if known:
            return known
        known = self.old.get(&entry.name)
        if known:
            return self.young.put(known, bodies_of(known))
        self.extract(core, &entry)
        return self.young.put(&entry, self.bodies.data())

    cdef int extract(self, const Core* core, Entry* entry) except -1 nogil:
        cdef Sample sample
        cdef size_t i, limit = self.source.gapped_sample_size if core.pattern.count > 1 else self.source.sample_size
        cdef int variant, wanted = 0
        sample.scale = self.finder.find(&core.pattern, limit)
        cdef const Side* found = self.finder.found.data()
        sample.occurrences = self.finder.found.size()
        for variant in range(VARIANTS):
            self.sides[variant].clear()
            wanted |= self.allows(core, variant, 0) << variant
        if self.source.longest_rare and sample.occurrences < 2:
            wanted &= core.pattern.count == 1 and core.symbols <= self.source.longest_rare
        for i in range(<size_t>sample.occurrences if wanted else 0):
            prefetch(self.corpus.lengths + found[min(i + AHEAD, <size_t>sample.occurrences - 1)].start)
            if self.gaps_fit(found[i]):
                entry.occurs = True
                self.add_outer_gaps(found[i], wanted)
        self.bodies.clear()
        for variant in range(VARIANTS):
            self.score_sides(&self.sides[variant], &sample)
            entry.starts[variant + 1] = self.bodies.size()
        return 0

    cdef inline bint gaps_fit(self, Side side) noexcept nogil:
        cdef uint32_t gaps = gap_starts(side)
        cdef int start
        while gaps:
            start = lowest_bit(gaps)
            if not self.corpus.lengths[side.start + start].gaps >> (run_length(~side.words, start) - 1) & 1:
                return False
            gaps &= gaps - 1
        return True

    cdef int add_outer_gaps(self, Side core, int wanted) except -1 nogil:
        """Add each way to make a phrase of an occurrence to `sides`. `wanted` has a bit for each variant."""
        cdef int lead, tail, variant, length, room = self.corpus.max_span - core.length
        cdef uint64_t phrases
        cdef uint32_t tails, all_tails = self.corpus.lengths[core.start + core.length].gaps
        for lead in range(room + 1 if wanted >> LEADING else 1):
            if lead and not self.corpus.lengths[core.start - lead].gaps >> (lead - 1) & 1:
                continue
            phrases = self.corpus.lengths[core.start - lead].phrases & low_bits(self.corpus.max_span)
            variant, length = LEADING if lead else 0, lead + core.length
            if phrases >> (length - 1) & 1:
                self.add_side(variant, Side(core.start - lead, core.words << lead, length))
            tails = all_tails & phrases >> length if wanted >> (variant | TRAILING) & 1 else 0
            while tails:
                tail = lowest_bit(tails) + 1
                self.add_side(variant | TRAILING, Side(core.start - lead, core.words << lead, length + tail))
                tails &= tails - 1
        return 0

    cdef inline int add_side(self, int variant, Side side) except -1 nogil:
        prefetch(self.corpus.source + side.start)
        prefetch(self.corpus.source + side.start + side.length - 1)
        self.sides[variant].push_back(side)
        return 0

    cdef int score_sides(self, const vector[Side]* sides, Sample* sample) except -1 nogil:
        cdef uint64_t occurrence, last_productive = 0
        cdef size_t i, before
        cdef Side side
        self.instances.clear()
        sample.productive = 0
        for i in range(sides.size()):
            side = sides[0][min(i + AHEAD, sides.size() - 1)]
            prefetch(self.corpus.target + min(self.corpus.source[side.start].reach.first, self.corpus.target_size))
            side, before = sides[0][i], self.instances.size()
            extract_source_side(self.corpus, side, &self.instances)
            occurrence = pair_key(side.start + lowest_bit(side.words), side.words >> lowest_bit(side.words))
            if self.instances.size() > before and occurrence != last_productive:
                sample.productive, last_productive = sample.productive + 1, occurrence
        self.scorer.clear()
        for i in range(self.instances.size()):
            self.scorer.add(&self.instances[i], 0)
        return self.scorer.append_rules(sample, &self.bodies)
