"""Word links in the Pharaoh format: `0-0 1-2`, source position first, one line for each sentence pair."""

from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from hiero.core.buffers cimport array_from, ragged_from
from hiero.core.hashing cimport pair_key
from hiero.core.numerals cimport MAX_NUMERAL, read_link, write_link
from hiero.corpus.vocabulary cimport is_separator

import numpy as np

from hiero.core.errors import InputError
from hiero.core.ragged import Ragged
from hiero.text.files import read_text_blocks


def read_links(path, corpus, encoding="utf-8"):
    """The links of each pair of `corpus`, sorted and without repeats."""
    links = read_unchecked_links(path, encoding)
    if len(links) > len(corpus) and links.offsets[len(corpus)] == len(links.values):  # blank lines at the end
        links = Ragged(links.values, links.offsets[:len(corpus) + 1])
    check_links(path, links, corpus)
    return links


def read_unchecked_links(path, encoding="utf-8"):
    """The same, when there is no text to check them against."""
    cdef vector[int32_t] positions
    cdef vector[int64_t] offsets
    offsets.push_back(0)
    for block in read_text_blocks(path, encoding):
        parse_block(path, block.encode(), &positions, &offsets)
    return ragged_from(array_from(positions.data(), 4 * positions.size(), np.int32).reshape(-1, 2), offsets)


def check_links(path, links, corpus):
    """Refuse links, read from `path`, that do not fit the corpus."""
    if len(links) != len(corpus):
        problem = f"this line has no partner: there are {len(links):,} lines of links for {len(corpus):,} pairs"
        remedy = "Give each pair one line, even if it is empty, ended by LF or CRLF"
        raise InputError(path, min(len(links), len(corpus)) + 1, problem, remedy)
    if (stray := find_stray_link(links, corpus)) is not None:
        remedy = "Links count from 0, source first; check that they were made for this tokenised text"
        raise InputError(path, stray[0] + 1, stray[1], remedy)


cdef int parse_block(path, bytes data, vector[int32_t]* positions, vector[int64_t]* offsets) except -1:
    cdef const char* text = data
    cdef vector[uint64_t] line
    cdef size_t start = 0, end, i
    cdef int64_t source, target
    for end in range(<size_t>len(data)):
        if not is_separator(text[end]):
            continue
        if end > start:
            if not read_link(text + start, text + end, &source, &target):
                problem = f"{data[start:end].decode()[:40]!r} is not a link"
                raise InputError(path, offsets.size(), problem, "Write links as in 0-0 1-2, separated by spaces")
            line.push_back(pair_key(source, target))
        start = end + 1
        if text[end] == c"\n":
            sort(line.begin(), line.end())
            for i in range(line.size()):
                if i == 0 or line[i] != line[i - 1]:
                    positions.push_back(line[i] >> 32)
                    positions.push_back(<int32_t>line[i])
            offsets.push_back(positions.size() // 2)
            line.clear()
    return 0


def find_stray_link(links, corpus):
    """The first pair that has a link outside its sentences, with a description of the fault; or None."""
    if len(links) != len(corpus):
        raise ValueError(f"there are links for {len(links):,} pairs, but the corpus has {len(corpus):,}")
    cdef const int32_t[:, ::1] positions = np.ascontiguousarray(links.values, np.int32).reshape(len(links.values), 2)
    cdef const int64_t[:] offsets = links.offsets, sources = corpus.source.lengths, targets = corpus.target.lengths
    cdef int64_t pair, link
    for pair in range(sources.shape[0]):
        for link in range(offsets[pair], offsets[pair + 1]):
            if not (0 <= positions[link, 0] < sources[pair] and 0 <= positions[link, 1] < targets[pair]):
                return pair, (
                    f"the link {positions[link, 0]}-{positions[link, 1]} is out of range "
                    f"for a pair of {sources[pair]} and {targets[pair]} words"
                )
    return None


def format_links(links):
    """One line for each row."""
    cdef const int32_t[:, ::1] positions = np.ascontiguousarray(links.values, np.int32).reshape(len(links.values), 2)
    cdef const int64_t[:] offsets = links.offsets
    cdef vector[char] text
    cdef size_t used = 0
    cdef int64_t pair, link
    cdef char* out
    with nogil:
        for pair in range(offsets.shape[0] - 1):
            text.resize(max(text.size(), used + 1 + 2 * MAX_NUMERAL * <size_t>(offsets[pair + 1] - offsets[pair])))
            out = text.data() + used
            for link in range(offsets[pair], offsets[pair + 1]):
                out = write_link(out, positions[link, 0], positions[link, 1]) + 1
                (out - 1)[0] = c" "
            out += offsets[pair] == offsets[pair + 1]
            (out - 1)[0] = c"\n"
            used = out - text.data()
    return text.data()[:used] if used else b""
