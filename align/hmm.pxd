# Forward-backward for one direction of one sentence pair. Each word in turn chooses a position in the other sentence,
# by a jump from the last one chosen, or chooses no word and leaves the position as it is.
#
# Positions count from 1. The path starts at 0 and ends with a jump to `positions + 1`. Only a few positions are likely
# at any word, so the forward pass spreads from those alone, with one vectorised loop each, and the backward pass
# visits no others. With a beam of 0 the result is exact.

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.core.buffers cimport floats

cdef enum:
    REACH = 16  # longer jumps are counted together
    BUCKETS = 2 * REACH + 1


cdef struct Jumps:
    # A row for each context, with the weight of a jump of d at [longest + d], and its running total.
    const float* weights
    const float* totals
    int longest
    float* counts  # BUCKETS for each context


cdef struct Chain:
    int words
    int positions
    float* emissions  # words x positions; replaced by the posteriors
    float* null_emissions  # one for each word; replaced likewise
    # The context of a jump is the sum of one number for the position that it leaves and one for the word that jumps.
    const int32_t* position_contexts  # positions + 1
    const int32_t* word_contexts  # words + 1


cdef struct State:
    int32_t position
    float arrived  # the forward probability of choosing this position now
    float mass  # and that plus the one of having stayed here
    float leaving  # mass over the total weight of the jumps that are possible from here
    float beta


cdef struct Trellis:
    vector[State] states
    vector[int] starts
    vector[float] scales, reached, stayed
    float ending  # the likelihood is this over the product of the scales


cdef inline Jumps jumps_of(table, counts) except *:
    return Jumps(floats(table.weights), floats(table.totals), table.longest, floats(counts))


cdef inline void add_scaled(float* sums, const float* values, float scale, int count) noexcept nogil:
    cdef int i
    for i in range(count):
        sums[i] += scale * values[i]


cdef inline float total_of(const float* values, int count) noexcept nogil:
    cdef float a = 0, b = 0, c = 0, d = 0
    cdef int i
    for i in range(0, count - 3, 4):
        a, b, c, d = a + values[i], b + values[i + 1], c + values[i + 2], d + values[i + 3]
    for i in range(count & ~3, count):
        a += values[i]
    return (a + b) + (c + d)


cdef inline Py_ssize_t jump_origin(const Jumps* jumps, const Chain* chain, int word, int position) noexcept nogil:
    """Where, in the weights, the jumps from a position are indexed by the position that they reach."""
    cdef Py_ssize_t context = chain.position_contexts[position] + chain.word_contexts[word]
    return context * (2 * jumps.longest + 1) + jumps.longest - position


cdef inline void count_jump(const Jumps* jumps, const Chain* chain, int word, int origin, int reached,
                            float count) noexcept nogil:
    cdef int context = chain.position_contexts[origin] + chain.word_contexts[word]
    jumps.counts[context * BUCKETS + REACH + max(-<int>REACH, min(<int>REACH, reached - origin))] += count


cdef inline int forward_pass(Trellis* trellis, const Jumps* jumps, const Chain* chain, float beam) except -1 nogil:
    cdef int positions = chain.positions, j, i, k, used = 1
    cdef Py_ssize_t origin
    cdef float total, scale, cut
    cdef const float* emissions
    if trellis.states.size() < <size_t>(chain.words + 1) * (positions + 1) + 1:
        trellis.states.resize((chain.words + 1) * (positions + 1) + 1)
    trellis.starts.resize(chain.words + 2)
    trellis.scales.resize(chain.words)
    trellis.reached.assign(positions + 8, 0)
    trellis.stayed.assign(positions + 1, 0)
    cdef State* states = trellis.states.data()
    cdef float* reached = trellis.reached.data()
    cdef float* stayed = trellis.stayed.data()
    states[0] = State(0, 0, 1, 0, 0)
    trellis.starts[0], trellis.starts[1] = 0, 1
    for j in range(chain.words):
        total = 0
        for k in range(trellis.starts[j], used):
            origin = jump_origin(jumps, chain, j, states[k].position)
            states[k].leaving = states[k].mass / (jumps.totals[origin + positions] - jumps.totals[origin])
            add_scaled(reached + 1, jumps.weights + origin + 1, states[k].leaving, (positions + 3) & ~3)
            stayed[states[k].position] = states[k].mass * chain.null_emissions[j]
            total += stayed[states[k].position]
        emissions = chain.emissions + j * positions
        for i in range(positions):
            reached[i + 1] *= emissions[i]
        total += total_of(reached + 1, positions)
        scale, cut = 1 / total, beam * total
        trellis.scales[j] = scale
        for i in range(positions + 1):
            states[used].position = i
            used += reached[i] + stayed[i] >= cut
        for k in range(trellis.starts[j + 1], used):
            i = states[k].position
            states[k].arrived, states[k].mass = reached[i] * scale, (reached[i] + stayed[i]) * scale
        trellis.starts[j + 2] = used
        for i in range(positions + 1):
            reached[i] = stayed[i] = 0
    return 0


cdef inline int forward_backward(Trellis* trellis, const Jumps* jumps, const Chain* chain, float beam) except -1 nogil:
    """Turn the chain's emissions into posteriors, and add to the jump counts."""
    beam = min(beam, <float>0.4 / (chain.positions + 1))  # so that some state always survives
    forward_pass(trellis, jumps, chain, beam)
    cdef State* states = trellis.states.data()
    cdef const int* starts = trellis.starts.data()
    cdef float* staying = trellis.stayed.data()
    cdef int positions = chain.positions, words = chain.words, j, i, k, n, likely
    cdef float total = 0, flow, part, null
    cdef float* row
    cdef const float* weights
    cdef float* onward = trellis.reached.data()
    for k in range(starts[words], starts[words + 1]):
        states[k].beta = jumps.weights[jump_origin(jumps, chain, words, states[k].position) + positions + 1]
        total += states[k].beta * states[k].mass
    trellis.ending = total
    for k in range(starts[words], starts[words + 1]):
        states[k].beta /= total
        count_jump(jumps, chain, words, states[k].position, positions + 1, states[k].beta * states[k].mass)
    for j in range(words - 1, -1, -1):
        row = chain.emissions + j * positions
        likely, null, total = starts[j + 1], 0, 0
        # Move the states that are likely to be chosen to the front of their list.
        for k in range(starts[j + 1], starts[j + 2]):
            staying[states[k].position] = states[k].beta * chain.null_emissions[j] * trellis.scales[j]
            null += (states[k].mass - states[k].arrived) * states[k].beta
            if states[k].arrived * states[k].beta > beam:
                onward[states[k].position] = row[states[k].position - 1] * states[k].beta * trellis.scales[j]
                states[k], states[likely] = states[likely], states[k]
                likely += 1
        for k in range(starts[j], starts[j + 1]):
            weights = jumps.weights + jump_origin(jumps, chain, j, states[k].position)
            flow = 0
            for n in range(starts[j + 1], likely):
                i = states[n].position
                part = states[k].leaving * weights[i] * onward[i]
                count_jump(jumps, chain, j, states[k].position, i, part)
                flow += part
            states[k].beta = staying[states[k].position] + (flow / states[k].mass if flow > 0 else <float>0)
            total += states[k].beta * states[k].mass
        for k in range(starts[j], starts[j + 1]):  # make up for what the beam dropped
            states[k].beta /= total
        for i in range(positions):
            row[i] = 0
        for k in range(starts[j + 1], starts[j + 2]):
            staying[states[k].position] = 0
        for k in range(starts[j + 1], likely):
            row[states[k].position - 1] = states[k].arrived * states[k].beta
        chain.null_emissions[j] = null
    return 0
