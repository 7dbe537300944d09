# The terminal rules that a sentence pair offers. A rule links every one of some source words with every one of some
# target words, all by candidate links. Each side is a run of words or, in a hierarchical rule, two runs round a gap.

from libc.math cimport INFINITY
from libcpp.vector cimport vector

from align.softlinks cimport SoftLink

cdef enum:
    WIDEST_GAP = 8
    MOST_RULES = 20000


cdef struct Words:  # with no gap, gap_start == gap_end == end
    int start, gap_start, gap_end, end


cdef struct Rule:
    Words source, target
    float score


cdef struct RuleSet:
    int most_words  # on one side
    bint gaps
    float extra_link, gap  # added to the score for each link after a rule's first, and for each gap
    int sources, targets
    vector[float] gains  # of each link; minus infinity if it is no candidate
    vector[float] sums  # for each number of source words so far, their total gain with each target word
    vector[Rule] rules  # by first source word


cdef inline bint has_gap(Words words) noexcept nogil:
    return words.gap_start < words.gap_end


cdef inline int word_count(Words words) noexcept nogil:
    return words.gap_start - words.start + words.end - words.gap_end


cdef inline Words with_word(Words words, int position) noexcept nogil:
    if position == words.end and not has_gap(words):
        return Words(words.start, position + 1, position + 1, position + 1)
    return Words(words.start, words.gap_start, words.gap_end if has_gap(words) else position, position + 1)


cdef inline int next_limit(const RuleSet* offer, Words words, int length) noexcept nogil:
    """One past the last position that `words` may take in next."""
    if word_count(words) == offer.most_words:
        return 0
    return min(length, words.end + 1 + (WIDEST_GAP if offer.gaps and not has_gap(words) else 0))


cdef inline int grow_target(RuleSet* offer, Words source, Words target, const float* sums, float gain) except -1 nogil:
    cdef int links = word_count(source) * word_count(target), j
    cdef float shape = (links - 1) * offer.extra_link + (has_gap(source) + has_gap(target)) * offer.gap
    offer.rules.push_back(Rule(source, target, gain + shape))
    for j in range(target.end, next_limit(offer, target, offer.targets)):
        if sums[j] > -INFINITY and offer.rules.size() <= MOST_RULES:
            grow_target(offer, source, with_word(target, j), sums, gain + sums[j])
    return 0


cdef inline int grow_source(RuleSet* offer, Words source) except -1 nogil:
    cdef float* sums = offer.sums.data() + word_count(source) * offer.targets
    cdef const float* gains = offer.gains.data() + (source.end - 1) * offer.targets
    cdef size_t before = offer.rules.size()
    cdef int i, j
    for j in range(offer.targets):
        sums[j] = sums[j - offer.targets] + gains[j]
    for j in range(offer.targets):
        if sums[j] > -INFINITY:
            grow_target(offer, source, Words(j, j + 1, j + 1, j + 1), sums, sums[j])
    if before < offer.rules.size() <= MOST_RULES:
        for i in range(source.end, next_limit(offer, source, offer.sources)):
            grow_source(offer, with_word(source, i))
    return 0


cdef inline int propose_rules(RuleSet* offer, const SoftLink* links, int count) except -1 nogil:
    """`forward` holds each candidate's gain. False if there are too many rules."""
    cdef int k
    offer.gains.assign(offer.sources * offer.targets, -INFINITY)
    offer.sums.assign((offer.most_words + 1) * offer.targets, 0)
    offer.rules.clear()
    for k in range(count):
        offer.gains[links[k].source * offer.targets + links[k].target] = links[k].forward
    for k in range(offer.sources):
        grow_source(offer, Words(k, k + 1, k + 1, k + 1))
    return offer.rules.size() <= MOST_RULES
