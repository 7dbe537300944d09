"""Where the corpus gives rules with a certain source side."""

from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport lowest_bit
from hiero.grammar.aligned cimport MAX_SPAN, AlignedCorpus
from hiero.grammar.extractor cimport Instance, Side, extract_source_side, gap_starts, run_length, target_symbols
from hiero.grammar.patterns cimport NO_CHUNK, Pattern, PatternFinder


def find_instances(index, runs, bint leading_gap, bint trailing_gap, size_t sample_size, size_t scan_limit):
    """`runs` are lists of word ids, with a gap between each and the next. A larger sample begins with a smaller one.

    An instance is its target symbols, then a start and a mask of words for each side, as in extractor.pxd.
    """
    cdef AlignedCorpus corpus = <AlignedCorpus?>index.aligned
    cdef PatternFinder finder = PatternFinder(corpus, index.suffixes, sum(runs, []), scan_limit)
    cdef Pattern pattern
    cdef vector[Instance] found
    cdef int32_t[MAX_SPAN] symbols
    cdef Side core, side
    cdef int lead, tail, room, length, gaps = len(runs) - 1 + leading_gap + trailing_gap
    if not runs or not all(runs) or gaps > corpus.max_gaps or gaps + sum(map(len, runs)) > corpus.max_symbols:
        return []
    pattern.count = 0
    for run in runs:
        chunk = NO_CHUNK
        for word in run:
            chunk = finder.extended(chunk, word) if word >= 0 else NO_CHUNK
            if chunk == NO_CHUNK:
                return []
        pattern.chunks[pattern.count] = chunk
        pattern.count += 1
    with nogil:
        finder.find(&pattern, sample_size)
        for core in finder.found:
            room = corpus.max_span - core.length
            for lead in range(leading_gap, leading_gap * room + 1):
                for tail in range(trailing_gap, trailing_gap * (room - lead) + 1):
                    side = Side(core.start - lead, core.words << lead, lead + core.length + tail)
                    if fits_links(corpus, side):
                        extract_source_side(corpus, side, &found)
    instances = []
    for rule in found:
        length = target_symbols(corpus, &rule, symbols)
        target = tuple([symbol for symbol in symbols[:length]])
        instances.append((target, rule.source.start, rule.source.words, rule.target.start, rule.target.words))
    return instances


cdef bint fits_links(AlignedCorpus corpus, Side side) noexcept nogil:
    """Whether the whole may be an initial phrase pair, and each gap a gap."""
    cdef uint32_t gaps = gap_starts(side)
    cdef int start, length
    while gaps:
        start = lowest_bit(gaps)
        length = min(run_length(~side.words, start), side.length - start)
        if not corpus.lengths[side.start + start].gaps >> (length - 1) & 1:
            return False
        gaps &= gaps - 1
    return corpus.lengths[side.start].phrases >> (side.length - 1) & 1
