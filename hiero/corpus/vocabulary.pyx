"""Words to dense integer ids and back."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memchr
from libcpp.vector cimport vector

from hiero.core.buffers cimport array_from, ragged_from
from hiero.core.cstring cimport memcmp, memcpy
from hiero.core.hashing cimport hash_bytes
from hiero.core.hashmap cimport ABSENT, map_free, map_get, map_slot

import numpy as np

from hiero.core.errors import DamagedFileError

# No token holds a space, so no text can spell these markers: `<s>` in a text is an ordinary word.
SENTENCE_START = " <s>"
SENTENCE_END = " </s>"
UNKNOWN_WORD = " <unk>"


def split_tokens(str line):
    """The tokens of a line of tokenised text: ASCII white space and the ideographic space separate them."""
    return [token.decode() for token in line.replace("\u3000", " ").encode().split()]


@cython.final
cdef class Vocabulary:
    """Ids count from 0 in order of first appearance. Any number of threads may read while none adds."""

    def __cinit__(self):
        self.starts.push_back(0)

    def __init__(self, words=()):
        for word in words:
            self.add(word)

    def __dealloc__(self):
        map_free(&self.ids)

    cdef int32_t size(self) noexcept nogil:
        return self.starts.size() - 1

    cdef const char* spelling(self, int32_t word) noexcept nogil:
        return self.text.data() + self.starts[word]

    cdef size_t spelling_length(self, int32_t word) noexcept nogil:
        return self.starts[word + 1] - self.starts[word] - 1

    cdef uint64_t key_of(self, const char* spelling, size_t length) noexcept nogil:
        """The spelling's hash, stepped past any other word that has the same one."""
        cdef uint64_t key = hash_bytes(spelling, length)
        cdef int64_t word = map_get(&self.ids, key)
        while word != ABSENT:
            if self.spelling_length(word) == length and memcmp(self.spelling(word), spelling, length) == 0:
                break
            key += 1
            word = map_get(&self.ids, key)
        return key

    cdef int32_t lookup(self, const char* spelling, size_t length) noexcept nogil:
        """The word's id, or NO_WORD."""
        return map_get(&self.ids, self.key_of(spelling, length))

    cdef int32_t insert(self, const char* spelling, size_t length) except -1 nogil:
        cdef int64_t* word = map_slot(&self.ids, self.key_of(spelling, length))
        cdef size_t start = self.text.size()
        if word[0] == ABSENT:
            self.text.resize(start + length + 1, 10)
            memcpy(self.text.data() + start, spelling, length)
            self.starts.push_back(self.text.size())
            word[0] = self.size() - 1
        return word[0]

    def __len__(self):
        return self.size()

    def __getitem__(self, int32_t word):
        if not 0 <= word < self.size():
            raise IndexError(word)
        return self.spelling(word)[:self.spelling_length(word)].decode("utf-8", "replace")

    def __iter__(self):
        return iter(self.to_bytes().decode("utf-8", "replace").split("\n")[:self.size()])

    def __contains__(self, str word):
        return self.find(word) != NO_WORD

    def __reduce__(self):
        return Vocabulary, (list(self),)

    def add(self, str word):
        if "\n" in word:
            raise ValueError("a word cannot hold a line feed")
        cdef bytes spelling = word.encode()
        return self.insert(spelling, len(spelling))

    def find(self, str word):
        """The word's id, or -1."""
        cdef bytes spelling = word.encode()
        return self.lookup(spelling, len(spelling))

    def ids_of(self, Vocabulary other not None, bint grow=False):
        """Our id for each word of `other`. A word that we lack is added if `grow` is set, and is -1 if not."""
        result = np.empty(other.size(), np.int32)
        cdef int32_t[::1] ids = result
        cdef int32_t word
        for word in range(other.size()):
            if grow:
                ids[word] = self.insert(other.spelling(word), other.spelling_length(word))
            else:
                ids[word] = self.lookup(other.spelling(word), other.spelling_length(word))
        return result

    def encode(self, str block, bint grow=True):
        """The ids of tokenised lines that each end in a line feed. Without `grow`, a new word is -1."""
        cdef bytes data = block.replace("\u3000", " ").encode()
        cdef const char* text = data
        cdef size_t length = len(data), start = 0, i
        if length and text[length - 1] != 10:
            raise ValueError("the last line must end in a line feed")
        cdef vector[int32_t] words
        cdef vector[int64_t] offsets
        offsets.push_back(0)
        with nogil:
            for i in range(length):
                if not is_separator(text[i]):
                    continue
                if i > start and grow:
                    words.push_back(self.insert(text + start, i - start))
                elif i > start:
                    words.push_back(self.lookup(text + start, i - start))
                start = i + 1
                if text[i] == 10:
                    offsets.push_back(words.size())
        return ragged_from(array_from(words.data(), 4 * words.size(), np.int32), offsets)

    def decode(self, ids):
        return [self[word] for word in ids]

    cdef bytes to_bytes(self):
        return self.text.data()[:self.text.size()]

    def to_array(self):
        """The form to store in an array file."""
        return np.frombuffer(self.to_bytes(), np.uint8)

    @staticmethod
    def load(stored, str name):
        """The vocabulary that `to_array` put in an array file under this name."""
        cdef bytes data = stored.array(name, np.uint8).tobytes()
        cdef const char* start = data
        cdef const char* end = start + len(data)
        cdef const char* line_end
        cdef int32_t expected = 0
        cdef Vocabulary vocabulary = Vocabulary()
        try:
            data.decode()  # callers rely on finding each word again by its text
        except UnicodeDecodeError:
            raise DamagedFileError(stored.path, f"its word list {name!r} is not UTF-8") from None
        while start < end:
            line_end = <const char*>memchr(start, 10, end - start)
            if line_end == NULL or vocabulary.insert(start, line_end - start) != expected:
                raise DamagedFileError(stored.path, f"its word list {name!r} is unreadable")
            start = line_end + 1
            expected += 1
        return vocabulary
