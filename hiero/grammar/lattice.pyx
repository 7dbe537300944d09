"""The decoder's input: words on arcs between numbered positions. A sentence is the simplest case."""

cimport cython

from hiero.corpus.vocabulary cimport Vocabulary

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START


@cython.final
cdef class Lattice:
    """Arcs are `(start, end, word, features)`, and every path runs from position 0 to the highest position.

    Inside, positions are one higher, to make room for an arc with the sentence-start marker. An arc with the
    sentence-end marker leads to `last_position`. Glue rules match both like words.
    """

    def __init__(self, arcs):
        self.words = Vocabulary()
        self.arc_features = []
        cdef int32_t start, end, final = 0
        for start, end, word, features in arcs:
            if not 0 <= start < end < 1 << 30:
                raise ValueError(f"an arc must lead forwards, but {word!r} leads from {start} to {end}")
            spelling = word.encode()
            if spelling.split() != [spelling]:
                raise ValueError(f"a word cannot be empty or hold white space: {word!r}")
            self.arcs.push_back(Arc(start + 1, end + 1, self.words.add(word)))
            self.arc_features.append(features)
            final = max(final, end)
        self.last_position = final + 2
        self.arcs.push_back(Arc(0, 1, self.words.add(SENTENCE_START)))
        self.arcs.push_back(Arc(final + 1, final + 2, self.words.add(SENTENCE_END)))

    @staticmethod
    def from_words(words):
        """A sentence: arc i is word i."""
        return Lattice((i, i + 1, word, None) for i, word in enumerate(words))

    def __len__(self):
        """The number of the caller's arcs."""
        return len(self.arc_features)

    def __getitem__(self, Py_ssize_t arc):
        if not 0 <= arc < len(self):
            raise IndexError(arc)
        return self.arcs[arc].start - 1, self.arcs[arc].end - 1, self.words[self.arcs[arc].word], self.arc_features[arc]
