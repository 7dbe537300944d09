# What the reader and the writer of text grammars must agree on: which tokens are syntax, and how words are escaped.
#
# cdec and Joshua have no escapes. Ours is one more backslash before a word that, without its leading backslashes,
# would be syntax: the words `[X,1]` and `\[X,1]` are written `\[X,1]` and `\\[X,1]`, and `\n` stays `\n`.

from libc.stdint cimport int64_t
from libc.string cimport memchr, memcmp, strlen
from libcpp.vector cimport vector

from hiero.core.numerals cimport read_natural

cdef enum Notation:  # in the order of DIALECTS
    CDEC, MOSES, JOSHUA


ctypedef const char* Text


cdef struct Token:
    const char* start
    const char* end


cdef inline bint spells(Token token, const char* text) noexcept nogil:
    return <size_t>(token.end - token.start) == strlen(text) and memcmp(token.start, text, strlen(text)) == 0


cdef inline bint same_text(Token one, Token other) noexcept nogil:
    return one.end - one.start == other.end - other.start and memcmp(one.start, other.start, one.end - one.start) == 0


cdef inline bint is_marker(Token token) noexcept nogil:
    return spells(token, b"<s>") or spells(token, b"</s>")


cdef inline bint is_bracketed(Token token) noexcept nogil:
    return token.end - token.start > 2 and token.start[0] == c"[" and (token.end - 1)[0] == c"]"


cdef inline Token inside(Token token) noexcept nogil:
    return Token(token.start + 1, token.end - 1)


cdef inline int gap_number(Token digits) noexcept nogil:
    """1 to 99, or 0 for any other text."""
    cdef int64_t number = read_natural(digits.start, digits.end)
    return number if 0 < number < 100 and digits.start[0] != c"0" else 0


cdef inline bint is_label(Token name, Notation notation) noexcept nogil:
    cdef const char* byte = name.start
    while notation == CDEC and byte < name.end:
        if byte[0] in b"[],":
            return False
        byte += 1
    return name.end > name.start


cdef inline int numbered_gap(Token token, Notation notation, Token* label) noexcept nogil:
    """The n of `[label,n]`, or 0 if the token is anything else."""
    if not is_bracketed(token):
        return 0
    cdef const char* comma = token.end - 2
    while comma > token.start and comma[0] != c",":
        comma -= 1
    label[0] = Token(token.start + 1, comma)
    return gap_number(Token(comma + 1, token.end - 1)) if is_label(label[0], notation) else 0


cdef inline bint needs_backslash(Token word, Notation notation, bint on_target) noexcept nogil:
    """Whether cdec or Joshua would take the word, without its leading backslashes, for syntax."""
    cdef Token label
    while word.start < word.end and word.start[0] == c"\\":
        word.start += 1
    if not is_bracketed(word):
        return spells(word, b"|||") or (notation == JOSHUA and is_marker(word))
    if notation == JOSHUA or numbered_gap(word, notation, &label):
        return True
    return gap_number(inside(word)) != 0 if on_target else is_label(inside(word), notation)


cdef inline const char* moses_escapes() noexcept nogil:
    return b"&|<>'\"[]"


cdef inline const char* entity_of(char byte) noexcept nogil:
    """How Moses writes a character, or NULL if it writes it as it is."""
    cdef Text[8] entities = [b"&amp;", b"&#124;", b"&lt;", b"&gt;", b"&apos;", b"&quot;", b"&#91;", b"&#93;"]
    cdef const char* place = <const char*>memchr(moses_escapes(), byte, 8)
    return entities[place - moses_escapes()] if place else NULL


cdef inline int replace_entities(Token token, vector[char]* word) except -1 nogil:
    cdef const char* escape
    cdef size_t length
    word.clear()
    while token.start < token.end:
        escape, length = moses_escapes(), 1
        while escape[0]:
            length = min(strlen(entity_of(escape[0])), <size_t>(token.end - token.start))
            if spells(Token(token.start, token.start + length), entity_of(escape[0])):
                break
            escape += 1
        word.push_back(escape[0] if escape[0] else token.start[0])
        token.start += length if escape[0] else 1
    return 0
