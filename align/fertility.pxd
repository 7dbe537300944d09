# Models 3, 4 and 5 for one sentence pair. Their sums over alignments have no closed form, so they climb from a simpler
# model's best alignment by moves and swaps, and count the neighbours of the summit. Tiny pairs are summed exactly.

from libc.math cimport exp, log, pow
from libcpp.vector cimport vector

from align.distortion cimport LONGEST, Distortion, Placement, list_events, log_distortion

cdef enum:
    FERTILITIES = 10
    ENUMERATED = 256  # alignments


cdef struct Change:
    int target
    int source  # the word's new source position; or, negated, a target word to swap with
    double gain


cdef struct Search:
    Placement pair
    Distortion scoring, counting
    double null_rate
    double margin  # a change that loses more than this before distortion is not looked at further
    const float* log_fertilities[LONGEST + 1]
    vector[float] logs  # ln t(target | source), by target position and then source position
    double log_factorials[LONGEST + 1]
    double null_terms[LONGEST + 1]
    vector[Change] neighbours
    # Sums over the alignments that were counted, each with its probability.
    vector[float] posteriors  # laid out like `logs`
    float fertility_counts[LONGEST + 1][FERTILITIES]
    float* distortion_counts


cdef inline int cell(const Search* search, int target, int source) noexcept nogil:
    return (target - 1) * (search.pair.sources + 1) + source


cdef inline void prepare_null_terms(Search* search) noexcept nogil:
    """Each word made by a real source word is joined by one from the empty word with probability `null_rate`."""
    cdef int words = search.pair.targets, nulls, k
    cdef double* factorials = search.log_factorials
    factorials[0] = 0
    for k in range(1, words + 1):
        factorials[k] = factorials[k - 1] + log(k)
    for nulls in range(words + 1):
        k = words - 2 * nulls
        if k < 0:  # impossible, but with a slope to climb out by
            search.null_terms[nulls] = 1000 * k
        else:
            search.null_terms[nulls] = factorials[words - nulls] - factorials[nulls] - factorials[k]
            search.null_terms[nulls] += k * log(1 - search.null_rate) + nulls * log(search.null_rate)


cdef inline double fertility_term(const Search* search, int source, int fertility) noexcept nogil:
    if source == 0:
        return search.null_terms[fertility]
    cdef int beyond = max(fertility - (FERTILITIES - 1), 0)
    cdef double term = search.log_fertilities[source][fertility - beyond] - 20 * beyond
    return term + search.log_factorials[fertility] if search.scoring.model == 3 else term


cdef inline double fertility_gain(const Search* search, int source, int step) noexcept nogil:
    cdef int now = search.pair.fertilities[source]
    return fertility_term(search, source, now + step) - fertility_term(search, source, now)


cdef inline double log_probability(Search* search) noexcept nogil:
    """Of the target sentence and the present alignment, given the source sentence."""
    cdef double total = log_distortion(&search.scoring, &search.pair)
    cdef int k
    for k in range(search.pair.sources + 1):
        total += fertility_term(search, k, search.pair.fertilities[k])
    for k in range(1, search.pair.targets + 1):
        total += search.logs[cell(search, k, search.pair.chosen[k])]
    return total


cdef inline int make_change(Placement* pair, int target, int source) noexcept nogil:
    """Returns the `source` that undoes it."""
    cdef int old = pair.chosen[target]
    if source < 0:
        pair.chosen[target], pair.chosen[-source] = pair.chosen[-source], old
        return source
    pair.fertilities[old] -= 1
    pair.fertilities[source] += 1
    pair.chosen[target] = source
    return old


cdef inline double gain_before_distortion(const Search* search, int target, int source) noexcept nogil:
    cdef int old = search.pair.chosen[target], new = source if source >= 0 else search.pair.chosen[-source]
    if new == old:
        return -1e300
    cdef double gain = search.logs[cell(search, target, new)] - search.logs[cell(search, target, old)]
    if source < 0:
        return gain + search.logs[cell(search, -source, old)] - search.logs[cell(search, -source, new)]
    return gain + fertility_gain(search, old, -1) + fertility_gain(search, new, 1)


cdef inline int climb(Search* search) except -1 nogil:
    """Give each word in turn its best change, until none gains. Leaves the summit's changes in `neighbours`."""
    cdef Placement* pair = &search.pair
    cdef double here = log_distortion(&search.scoring, pair), gain
    cdef int target = 0, source, undo, settled = 0
    cdef Change best
    search.neighbours.clear()
    while settled < pair.targets:
        target = target % pair.targets + 1
        best = Change(0, 0, 1e-4)  # more than rounding can give, so the climb ends
        for source in range(1 - target, pair.sources + 1):
            gain = gain_before_distortion(search, target, source)
            if gain > -search.margin:
                undo = make_change(pair, target, source)
                gain += log_distortion(&search.scoring, pair) - here
                make_change(pair, target, undo)
                if gain > -search.margin:
                    search.neighbours.push_back(Change(target, source, gain))
                if gain > best.gain:
                    best = Change(target, source, gain)
        settled += 1
        if best.target:
            make_change(pair, target, best.source)
            here, settled = log_distortion(&search.scoring, pair), 0
            search.neighbours.clear()
    return 0


cdef inline void count_alignment(Search* search, float weight) noexcept nogil:
    cdef Placement* pair = &search.pair
    cdef int k
    for k in range(1, pair.targets + 1):
        search.posteriors.data()[cell(search, k, pair.chosen[k])] += weight
    if search.counting.model:
        for k in range(1, pair.sources + 1):
            search.fertility_counts[k][min(pair.fertilities[k], FERTILITIES - 1)] += weight
        list_events(&search.counting, pair)
        for k in range(pair.event_count):
            search.distortion_counts[pair.events[k]] += weight


cdef inline double count_neighbourhood(Search* search) noexcept nogil:
    cdef double total = 1
    cdef Change change
    cdef int undo
    for change in search.neighbours:
        total += exp(change.gain)
    count_alignment(search, 1 / total)
    for change in search.neighbours:
        undo = make_change(&search.pair, change.target, change.source)
        count_alignment(search, exp(change.gain) / total)
        make_change(&search.pair, change.target, undo)
    return log_probability(search) + log(total)


cdef inline void set_alignment(Placement* pair, int number) noexcept nogil:
    cdef int target
    for target in range(1, pair.targets + 1):
        make_change(pair, target, number % (pair.sources + 1))
        number //= pair.sources + 1


cdef inline double count_all(Search* search, int alignments) noexcept nogil:
    cdef double scores[ENUMERATED]
    cdef double total = 0
    cdef int number, best = 0
    for number in range(alignments):
        set_alignment(&search.pair, number)
        scores[number] = log_probability(search)
        if scores[number] > scores[best]:
            best = number
    for number in range(alignments):
        total += exp(scores[number] - scores[best])
    for number in range(alignments):
        set_alignment(&search.pair, number)
        count_alignment(search, exp(scores[number] - scores[best]) / total)
    set_alignment(&search.pair, best)
    return scores[best] + log(total)


cdef inline double search_and_count(Search* search) except? -1 nogil:
    """Leave the best alignment found in `pair`, and return the log of the total probability of those counted."""
    prepare_null_terms(search)
    cdef double alignments = pow(search.pair.sources + 1, search.pair.targets)
    if alignments <= ENUMERATED:
        return count_all(search, <int>(alignments + 0.5))
    climb(search)
    return count_neighbourhood(search)
