"""Writing rules as text, in the dialects of cdec, Moses and Joshua."""

cimport cython
from libc.math cimport exp
from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.string cimport memchr, strlen
from libcpp.algorithm cimport sort
from libcpp.string cimport string
from libcpp.vector cimport vector

from hiero.core.cstring cimport memcpy
from hiero.core.numerals cimport MAX_NUMERAL, write_link, write_natural, write_real
from hiero.corpus.vocabulary cimport Vocabulary
from hiero.grammar.notation cimport (
    CDEC, JOSHUA, MOSES, Notation, Token, entity_of, is_label, is_marker, needs_backslash,
)
from hiero.grammar.records cimport Group, RuleStream, read_body, read_group
from hiero.grammar.source cimport MAX_RULE_SYMBOLS, Rule, gap_symbol

from hiero.core.errors import HieroError
from hiero.grammar.symbols import dialect_number

cdef enum:
    NAMED = -1  # a feature without a fixed place
    LEFT_OUT = -2


cdef enum Layout:  # in the order of LAYOUTS
    RULES, PHRASES, VALUES


LAYOUTS = ("rules", "phrases", "values")


cdef inline char* put(char* out, const char* text) noexcept nogil:
    memcpy(out, text, strlen(text))
    return out + strlen(text)


cdef inline char* put_string(char* out, const string* text) noexcept nogil:
    memcpy(out, text.data(), text.size())
    return out + text.size()


cdef inline const string* spelling_of(const vector[string]* names, int32_t number) except NULL nogil:
    if <size_t>number >= names.size():
        with gil:
            raise ValueError("these are not the symbols of this stream")
    return &names[0][number]


cdef string escaped(Token word, Notation notation, bint on_target, bint keep_entities) except *:
    """The word as it is written, after a space."""
    cdef string text = b" "
    cdef size_t length = word.end - word.start
    cdef char byte
    if length and word.start[0] == c" ":
        if notation == CDEC:
            raise HieroError("cdec has no rules for <s> and </s>. Leave glue grammars out: cdec makes its own.")
        return string(word.start, length)
    if notation != MOSES:
        text.append(needs_backslash(word, notation, on_target), c"\\")
    elif not keep_entities or is_marker(word) or word.start[0] == c"[" or memchr(word.start, c"|", length):
        for byte in word.start[:length]:
            if entity_of(byte) and not (keep_entities and byte == c"&"):
                text.append(entity_of(byte))
            else:
                text.push_back(byte)
        return text
    return text.append(word.start, length)


@cython.final
cdef class GrammarWriter:
    """Any number of threads may use one.

    The features in `unnamed` are written in that order without their names, and those in `counts` in Moses's field for
    counts. All others keep their names. `keep_entities` says that the words are already escaped for Moses.

    Moses has two more layouts, without labels or named features: "phrases" for a phrase table, and "values", which
    ends after the unnamed values, for a reordering table.
    """

    cdef Notation notation
    cdef Layout layout
    cdef vector[string] source_words, target_words, labels, features
    cdef vector[int32_t] places  # of each feature
    cdef size_t unnamed_count, count_count

    def __cinit__(self, symbols, dialect, unnamed=(), counts=(), bint keep_entities=False, layout="rules"):
        cdef Vocabulary source_words = <Vocabulary?>symbols.source_words
        cdef Vocabulary target_words = <Vocabulary?>symbols.target_words
        cdef int32_t word
        cdef bytes text
        self.notation = dialect_number(dialect)
        self.layout = LAYOUTS.index(layout) if self.notation == MOSES else RULES
        for word in range(source_words.size()):
            self.source_words.push_back(escaped(token_of(source_words, word), self.notation, False, keep_entities))
        for word in range(target_words.size()):
            self.target_words.push_back(escaped(token_of(target_words, word), self.notation, True, keep_entities))
        for label in symbols.labels:
            text = label.encode()
            if not is_label(Token(text, <const char*>text + len(text)), self.notation):
                raise HieroError(f"cdec's format cannot hold the label {label!r}. Rename it, or use another dialect.")
            self.labels.push_back(text)
        fixed = [*unnamed, *(counts if self.notation == MOSES else ())]
        places = {name: place for place, name in enumerate(fixed)}
        self.unnamed_count, self.count_count = len(unnamed), len(fixed) - len(unnamed)
        for name in symbols.features:
            if self.notation == CDEC and name not in places and (";" in name or "=" in name):
                raise HieroError(f"cdec's format cannot hold the feature {name!r}. Rename it, or use another dialect.")
            self.features.push_back(f" {name}{' ' if self.notation == MOSES else '='}".encode())
            self.places.push_back(places.get(name, NAMED if self.layout == RULES else LEFT_OUT))

    def format(self, RuleStream rules not None):
        """One line for each rule."""
        cdef const int32_t* cell = rules.cells.data()
        cdef vector[char] text, source
        cdef vector[float] fixed
        cdef vector[uint16_t] links
        cdef int32_t[MAX_RULE_SYMBOLS] gaps  # where each stands on the source side
        cdef Group group
        cdef Rule rule
        cdef size_t room, used = 0
        cdef char* out
        with nogil:
            text.reserve(16 * rules.cells.size())
            while cell < rules.cells.data() + rules.cells.size():
                cell = read_group(cell, &group)
                self.spell_source(&group, &source, gaps)
                while group.bodies < cell:
                    group.bodies = read_body(group.bodies, &rule)
                    room = 2 * source.size() + self.room_for(&rule)
                    if used + room > text.size():
                        text.resize(used + room + (1 << 16))
                    out = self.write_sides(text.data() + used, &group, &source, gaps, &rule)
                    out = self.write_fields(out, &rule, gaps, &fixed, &links)
                    used = out - text.data()
        return text.data()[:used] if used else b""

    cdef int64_t room_for(self, const Rule* rule) except -1 nogil:
        """Enough bytes for all but the source side and the target's gaps. It also checks the rule's numbers."""
        cdef int32_t i
        cdef int64_t room = 64 + spelling_of(&self.labels, rule.label).size() + 8 * (rule.link_count + rule.length)
        for i in range(rule.length):
            room += spelling_of(&self.target_words, rule.target[i]).size() if rule.target[i] >= 0 else 0
        for i in range(rule.feature_count):
            room += spelling_of(&self.features, rule.features[i]).size()
        return room + MAX_NUMERAL * (rule.feature_count + self.unnamed_count + self.count_count)

    cdef int spell_source(self, const Group* group, vector[char]* text, int32_t* gaps) except -1 nogil:
        cdef const string* name
        cdef int32_t i, symbol, count = 0
        cdef size_t used = 0
        cdef char* out
        for i in range(group.length):
            symbol = group.source[i]
            name = spelling_of(&self.source_words, symbol) if symbol >= 0 else spelling_of(&self.labels, -1 - symbol)
            text.resize(used + name.size() + MAX_NUMERAL)
            if symbol >= 0:
                out = put_string(text.data() + used, name)
            else:
                out = self.write_gap(text.data() + used, symbol, count)
                gaps[count] = i
                count += 1
            used = out - text.data()
        text.resize(used)
        if count > 99 and self.notation != MOSES:
            with gil:
                raise HieroError("Only Moses's format can hold a rule with more than 99 gaps. Use that dialect.")
        return 0

    cdef char* write_gap(self, char* out, int32_t symbol, int32_t number) noexcept nogil:
        if self.notation == MOSES:
            out = put_string(put(out, b" [X]["), &self.labels[gap_symbol(symbol)])
        else:
            out = write_natural(put(put_string(put(out, b" ["), &self.labels[gap_symbol(symbol)]), b","), number + 1)
        return put(out, b"]")

    cdef char* write_sides(
        self, char* out, const Group* group, const vector[char]* source, const int32_t* gaps, const Rule* rule
    ) noexcept nogil:
        cdef int32_t i, gap
        if self.notation != MOSES:
            out = put(put_string(put(out, b"["), &self.labels[rule.label]), b"] ||| ")
        memcpy(out, source.const_data() + 1, source.size() - 1)
        out += source.size() - 1
        out = put(out, b" [X] |||") if self.notation == MOSES and self.layout == RULES else put(out, b" |||")
        out = put(out, b" ") if rule.length == 0 and self.notation != MOSES else out
        for i in range(rule.length):
            if rule.target[i] >= 0:
                out = put_string(out, &self.target_words[rule.target[i]])
            else:
                gap = gap_symbol(rule.target[i])
                out = self.write_gap(out, group.source[gaps[gap]], gap)
        if self.notation == MOSES and self.layout == RULES:
            out = put(put_string(put(out, b" ["), &self.labels[rule.label]), b"]")
        return put(out, b" |||")

    cdef char* write_fields(
        self, char* out, const Rule* rule, const int32_t* gaps, vector[float]* fixed, vector[uint16_t]* links
    ) except NULL nogil:
        cdef size_t i
        cdef double value
        fixed.assign(self.unnamed_count + self.count_count, 0)
        for i in range(<size_t>rule.feature_count):
            if self.places[rule.features[i]] >= 0:
                fixed[0][self.places[rule.features[i]]] += rule.values[i]
        for i in range(self.unnamed_count):
            value = fixed[0][i]
            if self.notation == MOSES and not -100 <= value <= 88:
                value = self.beyond_moses(value)
            value = exp(value) if self.notation == MOSES else -value if self.notation == JOSHUA else value
            out = write_real(put(out, b" "), value)
        if self.notation != MOSES:
            out = self.write_named(out, rule)
            if rule.link_count:
                out = write_links(put(out, b" |||"), rule, NULL, links)
            return put(out, b"\n")
        if self.layout == VALUES:
            return put(out, b"\n")
        out = put(write_links(put(out, b" |||"), rule, gaps, links), b" |||")
        for i in range(self.unnamed_count, fixed.size()):
            out = write_real(put(out, b" "), fixed[0][i])
        return put(self.write_named(put(out, b" |||"), rule), b" |||\n")

    cdef double beyond_moses(self, double value) except 1 nogil:
        """Moses floors a logarithm at -100 itself, but a large one would overflow its floats."""
        if value > 0:
            with gil:
                raise HieroError(f"Moses cannot read exp({value:g}) as a probability. Let that feature keep its name.")
        return max(value, -600)

    cdef char* write_named(self, char* out, const Rule* rule) noexcept nogil:
        cdef int32_t i
        for i in range(rule.feature_count):
            if self.places[rule.features[i]] == NAMED:
                out = write_real(put_string(out, &self.features[rule.features[i]]), rule.values[i])
        return out


cdef inline Token token_of(Vocabulary words, int32_t word) noexcept nogil:
    return Token(words.spelling(word), words.spelling(word) + words.spelling_length(word))


cdef char* write_links(char* out, const Rule* rule, const int32_t* gaps, vector[uint16_t]* links) except NULL nogil:
    """In source order, and with those between gaps if `gaps` is given."""
    cdef size_t i
    links.clear()
    for i in range(<size_t>rule.link_count):
        links.push_back(rule.links[2 * i] << 8 | rule.links[2 * i + 1])
    for i in range(<size_t>rule.length if gaps else 0):
        if rule.target[i] < 0:
            links.push_back(gaps[gap_symbol(rule.target[i])] << 8 | i)
    sort(links.begin(), links.end())
    for i in range(links.size()):
        out = write_link(put(out, b" "), links[0][i] >> 8, links[0][i] & 255)
    return out
