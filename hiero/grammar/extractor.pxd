# Chiang's extraction: the one piece of code that turns aligned phrase pairs into rules. It has two ways in.
#
#     extract_phrase(corpus, start, length, &found)    # every rule of a source phrase: for a whole corpus
#     extract_source_side(corpus, side, &found)        # those with given gaps: for a pattern found on demand

from libc.math cimport isfinite
from libc.stdint cimport int32_t, uint32_t, uint64_t, uint8_t
from libcpp.vector cimport vector

from align.consistency cimport Reach, is_linked, joined, no_reach
from hiero.core.hashing cimport lowest_bit
from hiero.grammar.aligned cimport BOUNDARY, MAX_GAPS, AlignedCorpus, TargetToken, holds, low_bits


cdef struct Side:
    uint32_t start
    uint32_t words  # bit n: the token at start + n is a word of the rule, and not under a gap
    int32_t length


cdef struct Instance:  # a rule at one place in the corpus
    Side source
    Side target
    uint8_t[MAX_GAPS] gaps  # where each gap starts on the target side, counted from target.start
    uint32_t share  # its count is one over this


cdef inline uint32_t gap_starts(Side source) noexcept nogil:
    """Source gaps are never adjacent, so each run of tokens that are not words is one gap."""
    return ~source.words & (source.words << 1 | 1) & low_bits(source.length)


cdef inline int run_length(uint32_t bits, int start) noexcept nogil:
    """The number of ones from this bit on."""
    return lowest_bit(~(<uint64_t>bits >> start))


cdef inline bint find_target(
    AlignedCorpus corpus, uint32_t start, int length, uint32_t slack, Reach* tight, Reach* loose
) noexcept nogil:
    """The narrowest and the widest target side of a source phrase. Only damage makes it fail."""
    cdef const TargetToken* target = corpus.target
    cdef uint32_t span = corpus.max_span
    cdef Reach reach = no_reach()
    cdef int i
    for i in range(length):
        reach = joined(reach, corpus.source[start + i].reach)
    if not is_linked(reach) or reach.last - reach.first >= span or not holds(corpus.target_size, reach.first):
        return False
    tight[0] = loose[0] = reach
    slack = min(slack, span - 1 - (reach.last - reach.first))
    while reach.first - loose.first < slack and is_free(&target[loose.first - 1]):
        loose.first -= 1
    while loose.last - reach.last < slack and is_free(&target[loose.last + 1]):
        loose.last += 1
    return True


cdef inline bint is_free(const TargetToken* token) noexcept nogil:
    return token.links == 0 and token.word != BOUNDARY


cdef inline int cut_target(
    AlignedCorpus corpus, Instance rule, uint32_t gaps_left, int gap, vector[Instance]* found
) except -1 nogil:
    """Cut each source gap that starts at a bit of `gaps_left` out of the target side, in every possible way."""
    cdef const TargetToken* token
    cdef uint32_t first, last, covered, words = rule.target.words
    cdef Reach tight, loose
    if not gaps_left:
        while words:
            token = &corpus.target[rule.target.start + lowest_bit(words)]
            if not isfinite(token.weight) or not 0 <= token.word < corpus.target_word_count:
                return 0
            words &= words - 1
        found.push_back(rule)
        return 0
    cdef int start = lowest_bit(gaps_left)
    cdef int length = run_length(~rule.source.words & low_bits(rule.source.length), start)
    if not find_target(corpus, rule.source.start + start, length, corpus.gap_slack, &tight, &loose):
        return 0
    for first in range(max(loose.first, rule.target.start), tight.first + 1):
        for last in range(tight.last, min(loose.last + 1, rule.target.start + rule.target.length)):
            covered = low_bits(last - first + 1) << (first - rule.target.start)
            if words & covered == covered:
                rule.target.words, rule.gaps[gap] = words ^ covered, first - rule.target.start
                cut_target(corpus, rule, gaps_left & (gaps_left - 1), gap + 1, found)
    return 0


cdef inline int complete_rule(AlignedCorpus corpus, const Instance* rule, vector[Instance]* found) except -1 nogil:
    """Append the rules of an initial phrase pair whose source side is cut as in `rule`."""
    cdef uint32_t position, words = rule.source.words
    cdef bint has_link = False
    while words:
        position = rule.source.start + lowest_bit(words)
        if not isfinite(corpus.source[position].weight):
            return 0
        has_link |= is_linked(corpus.source[position].reach)
        words &= words - 1
    return cut_target(corpus, rule[0], gap_starts(rule.source), 0, found) if has_link else 0


cdef inline int cut_source(
    AlignedCorpus corpus, Instance rule, int done, int symbols, int gaps, vector[Instance]* found
) except -1 nogil:
    """Append the rules of an initial phrase pair whose first `done` source tokens became these symbols and gaps."""
    cdef uint32_t lengths, words = rule.source.words
    cdef int start, length
    if symbols + rule.source.length - done <= corpus.max_symbols:
        complete_rule(corpus, &rule, found)
    if gaps == corpus.max_gaps:
        return 0
    for start in range(done + (gaps > 0), min(rule.source.length, done + corpus.max_symbols - symbols)):
        lengths = corpus.lengths[rule.source.start + start].gaps & low_bits(rule.source.length - start)
        while lengths:
            length = lowest_bit(lengths) + 1
            rule.source.words = words ^ (low_bits(length) << start)
            cut_source(corpus, rule, start + length, symbols + start - done + 1, gaps + 1, found)
            lengths &= lengths - 1
    return 0


cdef inline int extract(AlignedCorpus corpus, Side source, bint all_cuts, vector[Instance]* found) except -1 nogil:
    cdef Instance rule
    cdef Reach tight, loose
    cdef uint32_t first, last, share
    cdef size_t i, before, after
    if not find_target(corpus, source.start, source.length, corpus.slack, &tight, &loose):
        return 0
    for i in range(<size_t>MAX_GAPS):
        rule.gaps[i] = 0xFF
    rule.share = 1
    for first in range(loose.first, tight.first + 1):
        for last in range(tight.last, min(loose.last + 1, first + corpus.max_span)):
            rule.source, rule.target = source, Side(first, low_bits(last - first + 1), last - first + 1)
            before = found.size()
            if all_cuts:
                cut_source(corpus, rule, 0, 0, 0, found)
            else:
                complete_rule(corpus, &rule, found)
            after = found.size()
            if not corpus.shared_counts or after == before:
                continue
            share = after - before
            if not all_cuts:  # the pair's other rules are extracted only to be counted
                rule.source.words = low_bits(source.length)
                cut_source(corpus, rule, 0, 0, 0, found)
                share = max(found.size() - after, <size_t>1)
                found.resize(after)
            for i in range(before, after):
                found[0][i].share = share
    return 0


cdef inline int extract_phrase(
    AlignedCorpus corpus, uint32_t start, int length, vector[Instance]* found
) except -1 nogil:
    """The phrase must be one of those in `corpus.lengths`."""
    return extract(corpus, Side(start, low_bits(length), length), True, found)


cdef inline int extract_source_side(AlignedCorpus corpus, Side source, vector[Instance]* found) except -1 nogil:
    """The whole and its gaps must be among those in `corpus.lengths`, and within the limits."""
    return extract(corpus, source, False, found)


cdef inline int source_symbols(AlignedCorpus corpus, Side source, int32_t* symbols) noexcept nogil:
    """Write the words, with -1 for a gap, and return how many there are."""
    cdef uint32_t rest = source.words | gap_starts(source)
    cdef int count = 0
    while rest:
        symbols[count] = corpus.words[source.start + lowest_bit(rest)] if source.words >> lowest_bit(rest) & 1 else -1
        count += 1
        rest &= rest - 1
    return count


cdef inline int target_symbols(AlignedCorpus corpus, const Instance* rule, int32_t* symbols) noexcept nogil:
    """Write the words, with -1, -2... for the gaps in source order, and return how many there are."""
    cdef int32_t[32] gap_at
    cdef uint32_t rest = rule.target.words
    cdef int offset, count = 0
    for offset in range(MAX_GAPS):
        if rule.gaps[offset] == 0xFF:
            break
        rest |= 1U << rule.gaps[offset]
        gap_at[rule.gaps[offset]] = -1 - offset
    while rest:
        offset = lowest_bit(rest)
        is_word = rule.target.words >> offset & 1
        symbols[count] = corpus.target[rule.target.start + offset].word if is_word else gap_at[offset]
        count += 1
        rest &= rest - 1
    return count
