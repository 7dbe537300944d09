# How a phrase pair stands to the target words before and after it, judged by the links at its corners (Koehn et al.
# 2005). It is Moses's `wbe-msd-bidirectional-fe` model.
#
#     sightings.push_back(sighting_of(corpus, &instance, target_hash, count))    # for each instance of a source side
#     sort(sightings.begin(), sightings.end(), by_rule)
#     estimate_orientations(&sightings, target_hash, unit, values)               # for each of its rules

from libc.math cimport log
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

from hiero.core.hashing cimport lowest_bit
from hiero.grammar.aligned cimport BOUNDARY, MAX_GAPS, MAX_SPAN, AlignedCorpus, low_bits
from hiero.grammar.extractor cimport Instance, Side, gap_starts, run_length

cdef enum:
    MONOTONE, SWAPPED, DISCONTINUOUS
    INHERITED  # of a gap in a corner of its rule: it stands as the rule does
    TOWARDS_NEXT = 3  # where the second three of a rule's six values start
    ORIENTATION_VALUES = 6


cdef struct Sighting:
    uint64_t rule
    uint64_t count
    uint8_t previous
    uint8_t next


cdef inline bint by_rule(const Sighting& one, const Sighting& other) noexcept nogil:
    return one.rule < other.rule


cdef inline bint has_link(AlignedCorpus corpus, uint32_t source, uint32_t target) noexcept nogil:
    cdef uint32_t offset = source - corpus.target[target].first
    if offset < MAX_SPAN:
        return corpus.target[target].links >> offset & 1
    return corpus.source[source].reach.first == target or corpus.source[source].reach.last == target


cdef inline int orientation(AlignedCorpus corpus, uint32_t target, uint32_t ahead, uint32_t behind) noexcept nogil:
    """Towards the `target` position. A link from there to `ahead` keeps the order, and one to `behind` swaps it."""
    if corpus.target[target].word == BOUNDARY:
        return MONOTONE if corpus.words[ahead] == BOUNDARY else DISCONTINUOUS
    cdef bint monotone = has_link(corpus, ahead, target)
    if monotone == has_link(corpus, behind, target):
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAPPED


cdef inline Sighting sighting_of(
    AlignedCorpus corpus, const Instance* pair, uint64_t rule, uint64_t count
) noexcept nogil:
    cdef uint32_t before = pair.source.start - 1, after = pair.source.start + pair.source.length
    return Sighting(
        rule,
        count,
        orientation(corpus, pair.target.start - 1, before, after),
        orientation(corpus, pair.target.start + pair.target.length, after, before),
    )


cdef inline void estimate_orientations(
    vector[Sighting]* sightings, uint64_t rule, double unit, float* values
) noexcept nogil:
    """The logarithms of a rule's six probabilities. Counts are in `unit`s, and each gets a half more, as in Moses."""
    cdef Sighting* end = sightings.data() + sightings.size()
    cdef Sighting* sighting = lower_bound(sightings.data(), end, Sighting(rule, 0, 0, 0), by_rule)
    cdef uint64_t[ORIENTATION_VALUES] counts = [0, 0, 0, 0, 0, 0]
    cdef int i
    while sighting < end and sighting.rule == rule:
        counts[sighting.previous] += sighting.count
        counts[TOWARDS_NEXT + sighting.next] += sighting.count
        sighting += 1
    for i in range(ORIENTATION_VALUES):
        values[i] = <float>log((counts[i] * unit + 0.5) / ((counts[0] + counts[1] + counts[2]) * unit + 1.5))


cdef inline uint32_t gap_orientations(AlignedCorpus corpus, const Instance* rule) noexcept nogil:
    """Four bits for each gap, in source order from the lowest: how it stands to the previous word, then the next."""
    cdef uint32_t starts = gap_starts(rule.source), code = 0
    cdef uint64_t marks = rule.target.words | <uint64_t>1 << rule.target.length  # where a gap's target side may end
    cdef int gap, start, end, target_start, target_end
    cdef Instance filler
    cdef Sighting seen
    for gap in range(MAX_GAPS):
        marks |= <uint64_t>1 << rule.gaps[gap] if rule.gaps[gap] < MAX_SPAN else 0
    for gap in range(MAX_GAPS):
        if not starts or rule.gaps[gap] >= rule.target.length:
            break
        start, target_start = lowest_bit(starts), rule.gaps[gap]
        end = start + run_length(~rule.source.words & low_bits(rule.source.length), start)
        target_end = target_start + 1 + lowest_bit(marks >> (target_start + 1))
        filler.source = Side(rule.source.start + start, 0, end - start)
        filler.target = Side(rule.target.start + target_start, 0, target_end - target_start)
        seen = sighting_of(corpus, &filler, 0, 0)
        if target_start == 0:
            seen.previous = INHERITED if start == 0 else DISCONTINUOUS
        if target_end == rule.target.length:
            seen.next = INHERITED if end == rule.source.length else DISCONTINUOUS
        code |= (seen.previous | seen.next << 2) << 4 * gap
        starts &= starts - 1
    return code
