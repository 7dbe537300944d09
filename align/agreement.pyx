"""The E-step of the joint model: both directions of a sentence pair, from one table of shared counts.

A word's emission is taken relative to its own frequency, which changes no posterior. For a word f that chooses e it is

    (count(e, f) / p(f) + evidence from spelling + prior(f)) / total(e)
"""

cimport cython
from libc.math cimport expf
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from align.hmm cimport Chain, Jumps, Trellis, forward_backward, jumps_of, total_of
from align.softlinks cimport SoftLink, soft_links_from
from align.table cimport PairTable
from hiero.core.buffers cimport Rows, floats, length_of, records, row_of, rows_of
from hiero.core.hashing cimport count_bits

cdef float BEAM = 0.002


cdef struct Word:  # WORD in forms.py
    uint64_t letters  # 0 for a word that is too common to need its spelling
    int32_t spelling
    int32_t script
    int32_t form
    int32_t rank
    int32_t position_context
    int32_t word_context
    float rarity  # 1 / p(f)
    float inverse_total
    float prior
    float null


@cython.final
cdef class Sentence:
    """One side of the pair at hand, and the direction in which its words choose."""

    cdef const Word* vocabulary
    cdef const float* part_weights
    cdef Rows text, parts
    cdef Jumps jumps
    cdef object jump_counts
    cdef int length
    cdef vector[Word] words
    cdef vector[int32_t] forms, position_contexts, word_contexts, spelt, part_ids, part_owners
    cdef vector[float] choices, nulls, part_scales

    def __init__(self, text, side, jumps):
        self.vocabulary, self.part_weights = <const Word*>records(side.words), floats(side.part_weights)
        self.text, self.parts = rows_of(text), rows_of(side.parts)
        if jumps is not None:
            self.jump_counts = jumps.empty_counts()
            self.jumps = jumps_of(jumps, self.jump_counts)

    cdef int read(self, Py_ssize_t pair) except -1 nogil:
        cdef const int32_t* ids = row_of(self.text, pair)
        cdef int i, k, parts
        self.length = length_of(self.text, pair)
        self.words.resize(self.length)
        self.forms.resize(self.length)
        self.nulls.resize(self.length)
        self.position_contexts.resize(self.length + 1)
        self.word_contexts.resize(self.length + 1)
        self.spelt.clear()
        self.part_ids.clear()
        self.part_owners.clear()
        self.part_scales.clear()
        for i in range(self.length):
            self.words[i] = self.vocabulary[ids[i]]
        for i in range(self.length):
            self.forms[i], self.nulls[i] = self.words[i].form, self.words[i].null
            self.position_contexts[i + 1] = self.words[i].position_context
            self.word_contexts[i + 1] = self.words[i].word_context  # a word shapes the jump after its own
            if self.words[i].letters:
                self.spelt.push_back(i)
            parts = length_of(self.parts, ids[i])
            for k in range(parts):
                self.part_ids.push_back(row_of(self.parts, ids[i])[k])
                self.part_owners.push_back(i)
                self.part_scales.push_back(self.part_weights[self.part_ids.back()] / parts)
        return 0


@cython.final
cdef class Expectation:
    cdef Sentence source, target
    cdef PairTable table, part_table
    cdef Trellis trellis
    cdef vector[float] counts, evidence, row, rising, falling
    cdef float discount, likeness, tension

    cdef int weigh_parts(self) except -1 nogil:
        """Add how much likelier than chance the parts of each word pair are to be linked."""
        cdef int parts = self.target.part_ids.size(), a, b
        cdef float* evidence
        cdef float scale
        self.row.resize(parts)
        for a in range(<int>self.source.part_ids.size()):
            self.part_table.look_up(self.source.part_ids[a], self.target.part_ids.data(), parts, self.row.data())
            evidence = self.evidence.data() + self.source.part_owners[a] * self.target.length
            scale = self.source.part_scales[a]
            for b in range(parts):
                evidence[self.target.part_owners[b]] += self.row[b] * scale * self.target.part_scales[b]
        return 0

    cdef void weigh_likeness(self) noexcept nogil:
        """Words that are spelt the same count as if they had been seen linked, and similar words in part."""
        cdef float* evidence = self.evidence.data()
        cdef const Word* e
        cdef const Word* f
        cdef int a, b, shared
        cdef float likeness
        for a in range(<int>self.source.spelt.size()):
            e = &self.source.words[self.source.spelt[a]]
            for b in range(<int>self.target.spelt.size()):
                f = &self.target.words[self.target.spelt[b]]
                shared = count_bits(e.letters & f.letters)
                if e.spelling == f.spelling:
                    likeness = 1
                elif shared >= 3:
                    likeness = max(<float>4 * shared / (count_bits(e.letters) + count_bits(f.letters)) - 1, <float>0)
                else:
                    continue
                likeness *= likeness * self.likeness * min(e.rarity, f.rarity)
                evidence[self.source.spelt[a] * self.target.length + self.target.spelt[b]] += likeness

    cdef int emit(self) except -1 nogil:
        cdef int rows = self.source.length, columns = self.target.length, i, j
        self.counts.resize(columns)
        self.source.choices.resize(rows * columns)
        self.target.choices.resize(rows * columns)
        self.evidence.assign(rows * columns, 0)
        self.weigh_parts()
        self.weigh_likeness()
        cdef float* counts = self.counts.data()
        cdef float* by_source = self.source.choices.data()
        cdef float* by_target = self.target.choices.data()
        cdef const float* evidence = self.evidence.data()
        cdef const Word* f = self.target.words.data()
        cdef float discount = self.discount
        cdef Word e
        for i in range(rows):
            e = self.source.words[i]
            self.table.look_up(e.form, self.target.forms.data(), columns, counts)
            for j in range(columns):  # small counts shrink most, as under a sparse prior
                counts[j] *= counts[j] / (counts[j] + discount)
            for j in range(columns):
                by_source[j] = (counts[j] * e.rarity + evidence[j] + e.prior) * f[j].inverse_total
                by_target[j * rows + i] = (counts[j] * f[j].rarity + evidence[j] + f[j].prior) * e.inverse_total
            by_source += columns
            evidence += columns
        return 0

    cdef int choose_near_diagonal(self, Sentence chooser, int positions) except -1 nogil:
        """Model 1, with a prior that falls exponentially with the distance from the diagonal."""
        self.rising.resize(positions)
        self.falling.resize(positions)
        self.row.resize(positions)
        cdef float* prior = self.row.data()
        cdef float* rising = self.rising.data()
        cdef float* falling = self.falling.data()
        cdef float* row
        cdef float here, scale
        cdef int i, j
        for i in range(positions):
            rising[i] = expf(self.tension * (i + <float>0.5) / positions)
            falling[i] = 1 / rising[i]
        for j in range(chooser.length):
            row = chooser.choices.data() + j * positions
            here = expf(self.tension * (j + <float>0.5) / chooser.length)
            scale = 1 / here
            for i in range(positions):
                prior[i] = min(rising[i] * scale, falling[i] * here)
                row[i] *= prior[i]
            scale = 1 / (total_of(row, positions) + chooser.nulls[j] * total_of(prior, positions))
            for i in range(positions):
                row[i] *= scale
        return 0

    cdef int choose(self, Sentence chooser, Sentence other) except -1 nogil:
        if chooser.jumps.weights == NULL:
            return self.choose_near_diagonal(chooser, other.length)
        cdef Chain chain = Chain(
            chooser.length, other.length, chooser.choices.data(), chooser.nulls.data(),
            other.position_contexts.data(), chooser.word_contexts.data(),
        )
        return forward_backward(&self.trellis, &chooser.jumps, &chain, BEAM)

    cdef int collect(self, vector[SoftLink]* links, float least, bint agreed) except -1 nogil:
        cdef int rows = self.source.length, columns = self.target.length, i, j
        cdef const float* by_source = self.source.choices.data()
        cdef const float* by_target = self.target.choices.data()
        cdef float forward, backward
        for i in range(rows):
            for j in range(columns):
                forward, backward = by_target[j * rows + i], by_source[i * columns + j]
                if (forward * backward if agreed else forward + backward) > least:
                    links.push_back(SoftLink(i, j, forward, backward))
        return 0


def expect(bitext, source_side, target_side, PairTable table not None, PairTable part_table not None, jumps, *,
           float discount, float likeness, float tension, float least, bint agreed):
    """Soft links, and the jump counts of the source's and the target's words. Without `jumps` this is Model 1.

    A link is kept if the sum of its probabilities, or with `agreed` their product, is over `least`.
    """
    cdef Expectation step = Expectation()
    step.source = Sentence(bitext.source, source_side, jumps and jumps[0])
    step.target = Sentence(bitext.target, target_side, jumps and jumps[1])
    step.table, step.part_table = table, part_table
    step.discount, step.likeness, step.tension = discount, likeness, tension
    cdef vector[SoftLink] links
    cdef vector[int64_t] offsets = vector[int64_t](1)
    cdef Py_ssize_t pair, pairs = len(bitext)
    with nogil:
        for pair in range(pairs):
            step.source.read(pair)
            step.target.read(pair)
            if step.source.length and step.target.length:
                step.emit()
                step.choose(step.source, step.target)
                step.choose(step.target, step.source)
                step.collect(&links, least, agreed)
            offsets.push_back(links.size())
    return soft_links_from(links, offsets), step.source.jump_counts, step.target.jump_counts
