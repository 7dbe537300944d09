"""Stack decoding (Koehn et al. 2003) with cube pruning.

A stack holds the hypotheses that cover the same amount of the input, in groups with the same coverage and the same end
of the last phrase. A group and a span that may follow it make a cube. Candidates are queued by everything but the
stateful features' joins, which are worked out only for those that are popped.

The result is the chart decoder's forest: a group is a constituent, and adding a phrase is a use of a glue rule.
"""

cimport cython
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hiero.core.hashing cimport combine, pair_key
from hiero.core.hashmap cimport ABSENT, HashMap, map_clear, map_free, map_slot
from hiero.core.heap cimport heap_pop, heap_push
from hiero.core.memory cimport Arena, arena_allocate, arena_free, arena_reset
from hiero.core.signals cimport heed_signals
from hiero.decode.chart cimport Chart
from hiero.decode.cube cimport CubePruner
from hiero.decode.feature cimport Phrase
from hiero.decode.forest cimport (
    Application, Constituent, Edge, Hypothesis, Match, child_of, choices_of, edge_size, fillers_of, hypothesis_at,
    move_edges, recombine, rule_at, states_of,
)
from hiero.decode.rule_scorer cimport RuleScorer, fill_gaps
from hiero.decode.strategy cimport Strategy
from hiero.grammar.orientation cimport ORIENTATION_VALUES, TOWARDS_NEXT
from hiero.phrase.coverage cimport Coverage, is_open, next_covered, next_open, with_span
from hiero.phrase.cubes cimport Candidate, Cube, Group, Kept, Last, Stack, better_kept, orientation_of
from hiero.phrase.options cimport (
    WINDOW, Options, Orientations, Span, after_states, distance_between, estimate_between,
)

from hiero.core.errors import HieroError

MAX_WORDS = 10_000  # the forest takes about 100 bytes for each pop of each stack
# Candidates next to a popped one share half of it, so they are expected to get this share of its joins' score.
cdef double JOIN_SHARE = 0.5

ctypedef Constituent* ConstituentPointer


@cython.final
cdef class StackSearch(Strategy):
    """The system's last table must be the glue rules."""

    cdef RuleScorer rules
    cdef Options options
    cdef int32_t distortion_limit, glue_table
    cdef double distortion_weight
    cdef size_t features, stride
    cdef size_t popped  # for this sentence
    cdef bint keep_alternatives
    cdef Arena forest, scratch
    cdef vector[Stack] stacks  # a ring, longer than any span
    cdef vector[Group*] groups  # of the current stack
    cdef vector[Kept] kept
    cdef HashMap group_by_key, kept_by_key
    cdef Group* start
    cdef Orientations no_orientations
    cdef const Application* first_glue
    cdef const Application* next_glue

    def __cinit__(self, system, weights, int32_t distortion_limit, str distortion, orientations):
        self.options, self.features = Options(system, orientations, weights), len(system.features)
        self.distortion_limit, self.distortion_weight = distortion_limit, weights[distortion]
        self.glue_table, self.stride = len(system.tables) - 1, sizeof(Hypothesis) + 8 * self.features + sizeof(Last)
        self.columns = [system.columns[name] for name in (distortion, *orientations)]

    def __dealloc__(self):
        arena_free(&self.forest)
        arena_free(&self.scratch)
        map_free(&self.group_by_key)
        map_free(&self.kept_by_key)

    cdef int begin(self, Chart chart) except -1:
        if chart.lattice.last_position - 2 > MAX_WORDS:
            raise HieroError(f"The input has more than {MAX_WORDS:,} words. Put one sentence on each line.")
        self.rules = chart.rules
        return 0

    cdef int search(self, Chart chart, CubePruner pruner, double pop_limit, bint keep_alternatives) except -1 nogil:
        """The chart's own glued start of the sentence gives way to the last stack, and the pruner adds the end."""
        cdef vector[Constituent*] top = vector[ConstituentPointer](2, chart.constituents.back())
        cdef int32_t covered
        top[0] = fillers_of(top[1].applications)[0]
        self.keep_alternatives, self.popped = keep_alternatives, 0
        self.options.collect(chart)
        if self.options.final > 1:
            self.prepare(chart)
            for covered in range(self.options.final - 1):
                self.extend_groups(covered)
                self.fill(&self.stacks[(covered + 1) % self.stacks.size()], pop_limit)
            if self.groups.empty():
                return 0
            fillers_of(top[0].applications)[0] = &self.groups[0].prefixes
        return pruner.search(top, INFINITY, keep_alternatives)

    cdef int prepare(self, Chart chart) except -1 nogil:
        """Borrow the glue rules from the chart, and make the group of the empty hypothesis."""
        cdef Constituent* parsed
        cdef const Application* application
        cdef int32_t longest = 1
        for parsed in chart.constituents:
            application = parsed.applications
            longest = max(longest, parsed.end - parsed.start) if parsed.start else longest
            while application != NULL and application.match != NULL:
                if application.match.prefix.table == self.glue_table and application.match.filler != NULL:
                    if application.group.gaps == 1:
                        self.first_glue = application
                    else:
                        self.next_glue = application
                application = application.next
        self.stacks.resize(max(self.stacks.size(), <size_t>longest + 1))
        arena_reset(&self.forest)
        cdef size_t size = sizeof(Group) + self.stride
        self.start = <Group*>memset(arena_allocate(&self.forest, size), 0, size)
        self.start.coverage.first_open = self.start.last_end = 1
        self.start.future = self.options.to_final[1]
        self.start.prefixes.hypotheses, self.start.prefixes.hypothesis_count = <char*>(self.start + 1), 1
        self.last_of(hypothesis_at(&self.start.prefixes, 0)).orientations = &self.no_orientations
        self.groups.assign(isfinite(self.start.future) != 0, self.start)
        return 0

    cdef inline Last* last_of(self, const Hypothesis* prefix) noexcept nogil:
        return <Last*>after_states(prefix, self.features)

    cdef int extend_groups(self, int32_t covered) except -1 nogil:
        cdef Group* group
        cdef int32_t start, end
        for group in self.groups:
            start = group.coverage.first_open
            while start < min(self.options.final, group.coverage.first_open + WINDOW):
                end = next_covered(group.coverage, start, self.options.final)
                self.extend_into(group, covered, start, end)
                start = next_open(group.coverage, end)
        return 0

    cdef int extend_into(
        self, const Group* group, int32_t covered, int32_t hole_start, int32_t hole_end
    ) except -1 nogil:
        """Queue a cube for each span of an open stretch, unless the way there or the way back is over the limit."""
        cdef int32_t first_open = group.coverage.first_open, final = self.options.final
        cdef int32_t start, end, jump, back, open_after, passed
        cdef double elsewhere = group.future - estimate_between(self.options, hole_start, hole_end), future, outlook
        cdef const Span* span
        cdef Stack* stack
        for start in range(hole_start, min(hole_end, first_open + WINDOW)):
            jump = distance_between(self.options, group.last_end, start)
            span = self.options.spans[start] if jump <= self.distortion_limit or start == first_open else NULL
            while span != NULL:
                end = span.phrases.end
                open_after = next_open(group.coverage, end) if start == first_open else first_open
                back = distance_between(self.options, end, open_after) if open_after < final else 0
                if end <= hole_end and (start == first_open or back <= self.distortion_limit):
                    future = elsewhere + estimate_between(self.options, hole_start, start)
                    future += estimate_between(self.options, end, hole_end)
                    if future != -INFINITY:
                        passed = covered + end - start - (open_after - 1)  # cells yet to be jumped over
                        outlook = future - self.distortion_weight * jump
                        outlook -= max(self.distortion_weight, 0) * (back + passed)
                        stack = &self.stacks[(covered + end - start) % self.stacks.size()]
                        stack.cubes.push_back(Cube(group, span, future, outlook, open_after == final, NULL, NULL))
                        self.push(stack, Candidate(stack.cubes.size() - 1, 0, 0), 0)
                span = span.next
        return 0

    cdef inline double joined_score(
        self, const Cube* cube, const Hypothesis* prefix, const Hypothesis* phrase
    ) noexcept nogil:
        """The scores of the two, and of their orientations towards each other."""
        cdef const Last* last = self.last_of(prefix)
        cdef int orientation = orientation_of(cube.group, last, &cube.span.phrases)
        cdef const double* weights = self.options.weights.data() + orientation
        return (
            prefix.score + phrase.score
            + weights[0] * (<Orientations*>after_states(phrase, self.features)).values[orientation]
            + weights[TOWARDS_NEXT] * last.orientations.values[TOWARDS_NEXT + orientation]
        )

    cdef inline int push(self, Stack* stack, Candidate candidate, double hint) except -1 nogil:
        cdef const Cube* cube = &stack.cubes[candidate.cube]
        cdef const Hypothesis* phrase = hypothesis_at(&cube.span.phrases, candidate.phrase)
        cdef double priority = self.joined_score(cube, hypothesis_at(&cube.group.prefixes, candidate.prefix), phrase)
        priority += cube.outlook + hint
        if not cube.completes:
            priority += (<Orientations*>after_states(phrase, self.features)).ahead
        stack.candidates.push_back(candidate)
        return heap_push(&stack.queue, priority, <void*>(stack.candidates.size() - 1))

    cdef int fill(self, Stack* stack, double pops) except -1 nogil:
        """Turn a stack's best candidates into `groups`."""
        cdef Candidate candidate
        cdef Cube* cube
        cdef double joins
        self.groups.clear()
        self.kept.clear()
        map_clear(&self.group_by_key)
        map_clear(&self.kept_by_key)
        arena_reset(&self.scratch)
        while pops >= 0.5 and not stack.queue.empty():
            candidate = stack.candidates[<size_t>stack.queue[0].item]
            heap_pop(&stack.queue)
            heed_signals(self.popped, 1 << 18)
            self.popped += 1
            cube = &stack.cubes[candidate.cube]
            if cube.application == NULL:
                self.open(cube)
            pops -= self.accept(cube, candidate, &joins)
            if candidate.phrase + 1 < cube.span.phrases.hypothesis_count:
                self.push(stack, Candidate(candidate.cube, candidate.prefix, candidate.phrase + 1), JOIN_SHARE * joins)
            if candidate.phrase == 0 and candidate.prefix + 1 < cube.group.prefixes.hypothesis_count:
                self.push(stack, Candidate(candidate.cube, candidate.prefix + 1, 0), JOIN_SHARE * joins)
        stack.cubes.clear()
        stack.candidates.clear()
        stack.queue.clear()
        return self.publish()

    cdef int open(self, Cube* cube) except -1 nogil:
        """Give a cube its use of a glue rule, and the group that its hypotheses go to."""
        cdef const Constituent* phrases = &cube.span.phrases
        cdef Coverage coverage = with_span(cube.group.coverage, phrases.start, phrases.end)
        cdef int32_t last_end = 0 if cube.completes else phrases.end
        cdef uint64_t key = combine(combine(0, coverage.bits), pair_key(coverage.first_open, last_end))
        cdef int64_t* known = map_slot(&self.group_by_key, key)
        if known[0] == ABSENT:
            cube.result = <Group*>arena_allocate(&self.forest, sizeof(Group))
            cube.result[0] = Group(
                Constituent(0, max(cube.group.prefixes.end, phrases.end), 0, 0, NULL, 0, 0, NULL, 0, self.stride, 0),
                coverage, last_end, cube.future,
            )
            known[0] = <int64_t>cube.result
        cube.result = <Group*>known[0]
        cdef const Application* glue = self.first_glue if cube.group == self.start else self.next_glue
        cdef Match* match = <Match*>arena_allocate(&self.forest, sizeof(Match) + sizeof(Application) + 16)
        match[0] = glue.match[0]
        match.filler = &cube.result.prefixes  # which says where the step ends
        cube.application = <Application*>(match + 1)
        cube.application[0] = Application(NULL, glue.group, match, 0, 0)
        fillers_of(cube.application)[0] = <Constituent*>&cube.group.prefixes
        fillers_of(cube.application)[glue.group.gaps - 1] = <Constituent*>phrases
        return 0

    cdef bint accept(self, const Cube* cube, Candidate candidate, double* joins) except -1 nogil:
        """Score a candidate, and keep it or recombine it. Tell whether the features allow it."""
        cdef const Hypothesis* phrase = hypothesis_at(&cube.span.phrases, candidate.phrase)
        cdef const Orientations* orientations = <Orientations*>after_states(phrase, self.features)
        cdef Hypothesis* hypothesis = <Hypothesis*>arena_allocate(&self.scratch, self.stride + edge_size(2))
        cdef Edge* edge = <Edge*>(<char*>hypothesis + self.stride)
        cdef int32_t start = cube.span.phrases.start
        cdef uint64_t key = <uint64_t>cube.result
        cdef size_t feature
        cdef Phrase joined
        edge[0] = Edge(NULL, cube.application, rule_at(cube.application.group, 0).score)
        choices_of(edge)[0], choices_of(edge)[1] = 0, candidate.prefix
        choices_of(edge)[cube.application.group.gaps] = candidate.phrase
        joins[0] = 0
        for feature in range(self.features):
            fill_gaps(self.rules, feature, rule_at(cube.application.group, 0), edge, &joined)
            joins[0] += self.rules.scorer_weights[feature] * joined.score
            states_of(hypothesis)[feature], key = joined.state, combine(key, joined.state)
        if not isfinite(joins[0]):
            joins[0] = 0
            return False
        edge.score += joins[0] + self.joined_score(cube, hypothesis_at(&cube.group.prefixes, candidate.prefix), phrase)
        edge.score -= self.distortion_weight * distance_between(self.options, cube.group.last_end, start)
        hypothesis[0] = Hypothesis(edge.score, edge)
        self.last_of(hypothesis)[0] = Last(orientations, start)
        if not cube.completes and self.options.reader.count:  # the start matters only if a swap may follow
            key = combine(key, orientations.key + start * is_open(cube.result.coverage, start - 1))
        cdef int64_t* known = map_slot(&self.kept_by_key, key)
        if known[0] == ABSENT:
            known[0] = <int64_t>hypothesis
            self.kept.push_back(Kept(cube.result, hypothesis, 0, self.kept.size()))
            cube.result.prefixes.hypothesis_count += 1
        else:
            recombine(<Hypothesis*>known[0], hypothesis)
        return True

    cdef int publish(self) except -1 nogil:
        """Move the kept hypotheses into their groups, best first."""
        cdef Constituent* prefixes
        cdef Kept kept
        cdef size_t i
        for i in range(self.kept.size()):
            kept = self.kept[i]
            self.kept[i].priority = kept.prefix.score
            if kept.group.last_end:
                self.kept[i].priority += self.last_of(kept.prefix).orientations.ahead
        sort(self.kept.begin(), self.kept.end(), better_kept)
        for kept in self.kept:
            prefixes = &kept.group.prefixes
            if prefixes.hypotheses == NULL:
                prefixes.hypotheses = <char*>arena_allocate(&self.forest, self.stride * prefixes.hypothesis_count)
                prefixes.hypothesis_count = 0
                self.groups.push_back(kept.group)
            memcpy(hypothesis_at(prefixes, prefixes.hypothesis_count), kept.prefix, self.stride)
            move_edges(hypothesis_at(prefixes, prefixes.hypothesis_count), &self.forest, self.keep_alternatives)
            prefixes.hypothesis_count += 1
        return 0

    cdef bint find_values(self, const Edge* edge) except -1 nogil:
        """The distortion and the orientations belong to the use of a glue rule that adds a phrase."""
        cdef const Application* application = edge.application
        if application.match.prefix.table != self.glue_table or application.match.filler == NULL:
            return False
        cdef int32_t gaps = application.group.gaps
        cdef const Group* group = <Group*>fillers_of(application)[0] if gaps == 2 else self.start
        cdef const Last* last = self.last_of(child_of(edge, 0) if gaps == 2 else hypothesis_at(&group.prefixes, 0))
        cdef const Constituent* phrases = fillers_of(application)[gaps - 1]
        cdef const Orientations* own = <Orientations*>after_states(child_of(edge, gaps - 1), self.features)
        cdef int orientation = orientation_of(group, last, phrases)
        self.values.assign(1 + ORIENTATION_VALUES, 0)
        self.values[0] = -distance_between(self.options, group.last_end, phrases.start)
        self.values[1 + orientation] = own.values[orientation]
        self.values[1 + TOWARDS_NEXT + orientation] = last.orientations.values[TOWARDS_NEXT + orientation]
        return True
