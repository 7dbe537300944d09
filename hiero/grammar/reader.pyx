"""Parsing text grammars in the dialects of cdec, Moses and Joshua."""

cimport cython
from libc.float cimport FLT_MAX
from libc.math cimport fabs, log
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memchr
from libcpp.vector cimport vector

from hiero.core.cstring cimport memcmp, memset
from hiero.core.numerals cimport is_digit, read_link, read_real
from hiero.corpus.vocabulary cimport NO_WORD, Vocabulary, is_separator
from hiero.grammar.notation cimport (
    CDEC, JOSHUA, MOSES, Notation, Token, gap_number, inside, is_bracketed, is_label, is_marker,
    needs_backslash, numbered_gap, replace_entities, same_text, spells,
)
from hiero.grammar.records cimport (
    GROUP_HEADER, MAX_LABELS, MAX_RULE_FEATURES, MAX_RULE_LINKS, RuleStream, append_body, count_bodies, open_group,
)
from hiero.grammar.source cimport MAX_RULE_SYMBOLS, Rule, gap_symbol

from hiero.core.errors import InputError
from hiero.grammar.symbols import Symbols, dialect_number

cdef enum:
    FIELDS = 6  # later ones are ignored
    MOSES_FLOOR = -100
    UNLINKED = -1000  # a gap on the target side of a Moses rule, until the links say which

CDEC_EXAMPLE = "[X] ||| [X,1] 的 [X,2] ||| [X,2] of [X,1] ||| Name=0.3 ||| 1-1"
MOSES_EXAMPLE = "[X][X] 的 [X][X] [X] ||| [X][X] of [X][X] [X] ||| 0.5 0.2 ||| 0-2 1-1 2-0"


cdef struct Field:
    const Token* tokens
    int64_t size


cdef inline bint holds(Field field, Token token) noexcept nogil:
    cdef int64_t i
    for i in range(field.size):
        if same_text(field.tokens[i], token):
            return True
    return False


@cython.final
cdef class GrammarReader:
    """Feed it the blocks of one file. The rules collect in `rules`, and their names in `symbols`."""

    cdef readonly RuleStream rules
    cdef readonly object symbols
    cdef Vocabulary source_words, target_words, labels, features
    cdef object path, unnamed
    cdef Notation notation
    cdef bint keep_entities
    cdef int64_t line, last_group, moses_values
    cdef vector[int32_t] unnamed_ids
    cdef vector[int64_t] last_line_of  # each feature

    # The rule being read
    cdef vector[Token] tokens
    cdef Field[FIELDS] fields
    cdef int32_t label
    cdef vector[int32_t] source, target, feature_ids
    cdef vector[float] values
    cdef vector[uint8_t] links
    cdef vector[char] spelling

    def __cinit__(self, path, dialect, unnamed, bint keep_entities):
        self.path, self.unnamed, self.keep_entities = path, unnamed, keep_entities
        self.notation = dialect_number(dialect)
        self.rules, self.symbols = RuleStream(), Symbols()
        self.source_words, self.target_words = self.symbols.source_words, self.symbols.target_words
        self.labels, self.features = self.symbols.labels, self.symbols.features
        self.last_group = self.moses_values = -1

    def read(self, int64_t first_line, str block not None):
        cdef bytes data = block.encode()
        cdef const char* text = data
        cdef const char* end = text + len(data)
        if data and not data.endswith(b"\n"):
            raise ValueError("the last line must end in a line feed")
        self.line = first_line
        with nogil:
            while text < end:
                text = self.split_line(text)
                if self.tokens.size() and (self.notation == MOSES or self.tokens[0].start[0] != c"#"):
                    self.read_rule()
                self.line += 1

    cdef int fail(self, const char* problem, Token token, const char* remedy=NULL) except -1 with gil:
        """`problem` may have a {} for the token. The remedy by default is an example of a rule."""
        quoted = repr(token.start[:token.end - token.start].decode()[:60])
        example = MOSES_EXAMPLE if self.notation == MOSES else CDEC_EXAMPLE
        advice = remedy.decode() if remedy else f"Check the dialect; in this one a rule looks like {example}"
        raise InputError(self.path, self.line, problem.decode().replace("{}", quoted), advice)

    cdef const char* split_line(self, const char* text) except NULL nogil:
        """Fill `tokens`, and return the start of the next line."""
        cdef const char* start
        self.tokens.clear()
        while text[0] != c"\n":
            start = text
            while not is_separator(text[0]):
                text += 1
            if text > start:
                self.tokens.push_back(Token(start, text))
            elif text[0] == c"\r" and text[1] != c"\n":  # else the rules after it could pass for ignored fields
                self.fail(b"the line holds a lone carriage return", Token(text, text), b"End lines with LF or CRLF")
            else:
                text += 1
        return text + 1

    cdef int read_rule(self) except -1 nogil:
        cdef size_t i, field = 0
        memset(self.fields, 0, sizeof(self.fields))
        self.fields[0].tokens = self.tokens.data()
        for i in range(self.tokens.size()):
            if not spells(self.tokens[i], b"|||"):
                self.fields[field].size += 1
            elif field + 1 == FIELDS:
                break
            else:
                field += 1
                self.fields[field].tokens = self.tokens.data() + i + 1
        if field < 2:
            self.fail(b"this is not a rule: it has fewer than three fields separated by ' ||| '", self.tokens[0])
        self.source.clear()
        self.target.clear()
        self.feature_ids.clear()
        self.values.clear()
        self.links.clear()
        if self.notation == MOSES:
            self.read_moses_sides(self.fields[0], self.fields[1])
            self.read_moses_features(self.fields[2], self.fields[5])
            self.read_links(self.fields[3])
        else:
            if self.fields[0].size != 1 or not is_bracketed(self.tokens[0]):
                self.fail(b"a rule starts with one label in brackets, not with {}", self.tokens[0])
            self.label = self.label_id(inside(self.tokens[0]))
            self.read_numbered_sides(self.fields[1], self.fields[2])
            self.read_features(self.fields[3])
            self.read_links(self.fields[4])
        self.check_gaps()
        return self.store()

    cdef int check_lengths(self, Field source, Field target) except -1 nogil:
        if source.size == 0:
            self.fail(b"the source side is empty", self.tokens[0])
        if max(source.size, target.size) > MAX_RULE_SYMBOLS:
            self.fail(b"a side has more than 255 symbols", self.tokens[0], b"Split the rule")
        return 0

    cdef int32_t label_id(self, Token name) except -1 nogil:
        if self.labels.size() == MAX_LABELS:
            self.fail(b"the grammar has more than 8 million labels", name, b"Merge some")
        return self.labels.insert(name.start, name.end - name.start)

    cdef int32_t word_id(self, Token token, bint on_target) except -1 nogil:
        if self.notation != CDEC and is_marker(token):
            self.spelling.assign(1, c" ")  # as in SENTENCE_START and SENTENCE_END
            self.spelling.insert(self.spelling.end(), <char*>token.start, <char*>token.end)
            token = Token(self.spelling.data(), self.spelling.data() + self.spelling.size())
        elif self.notation != MOSES:
            token.start += token.start[0] == c"\\" and needs_backslash(token, self.notation, on_target)
        elif not self.keep_entities and memchr(token.start, c"&", token.end - token.start):
            replace_entities(token, &self.spelling)
            token = Token(self.spelling.data(), self.spelling.data() + self.spelling.size())
        if on_target:
            return self.target_words.insert(token.start, token.end - token.start)
        return self.source_words.insert(token.start, token.end - token.start)

    cdef int target_gap(self, Token token, Field source, Token* label) noexcept nogil:
        """The n of `[label,n]` or `[n]`, or 0 for a word. An `[n]` that the source side has too is a word."""
        cdef int number = numbered_gap(token, self.notation, label)
        if number or not is_bracketed(token) or holds(source, token):
            return number
        label.end = label.start
        return gap_number(inside(token))

    cdef int read_numbered_sides(self, Field source, Field target) except -1 nogil:
        """cdec lets a source gap go without a number. That is only a gap if the target side has need of one."""
        cdef Token token, label
        cdef Token[100] label_of
        cdef uint8_t[100] gap_of
        cdef int number, gaps = 0, wanted = 0
        cdef int64_t i
        self.check_lengths(source, target)
        memset(gap_of, 0, sizeof(gap_of))
        for i in range(target.size):
            wanted += self.target_gap(target.tokens[i], source, &label) != 0
        for i in range(source.size):
            wanted -= numbered_gap(source.tokens[i], self.notation, &label) != 0
        for i in range(source.size):
            token = source.tokens[i]
            number = numbered_gap(token, self.notation, &label)
            if not number and is_bracketed(token) and is_label(inside(token), self.notation):
                label = inside(token)
                if wanted > 0 and not is_digit(label.start[0]):
                    number = min(gaps + 1, 99)
                elif self.labels.lookup(label.start, label.end - label.start) != NO_WORD and not holds(target, token):
                    self.fail(b"the gap {} has no place on the target side", token, b"Give each gap once on each side")
            if not number:
                self.source.push_back(self.word_id(token, False))
                continue
            if gap_of[number]:
                self.fail(b"the gap {} repeats a number", token, b"Number the gaps of a rule from 1 to at most 99")
            gaps += 1
            gap_of[number], label_of[number] = gaps, label
            self.source.push_back(gap_symbol(self.label_id(label)))
        for i in range(target.size):
            token = target.tokens[i]
            number = self.target_gap(token, source, &label)
            if number and (not gap_of[number] or (label.end > label.start and not same_text(label, label_of[number]))):
                self.fail(b"the source side has no gap {}", token, b"If it is a word, put a backslash before it")
            self.target.push_back(gap_symbol(gap_of[number] - 1) if number else self.word_id(token, True))
        return 0

    cdef int32_t moses_gap_label(self, Token token) except -1 nogil:
        if token.end - token.start < 6 or memcmp(token.start, b"[X][", 4):
            self.fail(b"{} is not a gap such as [X][X] or [X][NP]; source labels other than X are not supported", token)
        return self.label_id(Token(token.start + 4, token.end - 1))

    cdef int read_moses_sides(self, Field source, Field target) except -1 nogil:
        """Both sides end in a label, except in a phrase table."""
        cdef const char* plain = b"X"
        cdef Token label = Token(plain, plain + 1)
        cdef int64_t i
        if source.size and is_bracketed(source.tokens[source.size - 1]):
            if not spells(source.tokens[source.size - 1], b"[X]"):
                self.fail(b"the source side ends in {} instead of [X]", source.tokens[source.size - 1])
            if not target.size or not is_bracketed(target.tokens[target.size - 1]):
                self.fail(b"the target side does not end in a label", label)
            source.size -= 1
            target.size -= 1
            label = inside(target.tokens[target.size])
        self.check_lengths(source, target)
        self.label = self.label_id(label)
        for i in range(source.size):
            if is_bracketed(source.tokens[i]):
                self.source.push_back(gap_symbol(self.moses_gap_label(source.tokens[i])))
            else:
                self.source.push_back(self.word_id(source.tokens[i], False))
        for i in range(target.size):
            self.target.push_back(UNLINKED if is_bracketed(target.tokens[i]) else self.word_id(target.tokens[i], True))
        return 0

    cdef int32_t unnamed_id(self, size_t position) except -1 nogil:
        if position == self.unnamed_ids.size():
            self.unnamed_ids.push_back(self.name_unnamed(position))
        return self.unnamed_ids[position]

    cdef int32_t name_unnamed(self, Py_ssize_t position) except -1 with gil:
        if isinstance(self.unnamed, str):
            return self.features.add(f"{self.unnamed}{position}")
        if position >= len(self.unnamed):
            problem = f"the rule has more than {position} unnamed values"
            raise InputError(self.path, self.line, problem, "Declare as many features as the grammar has")
        return self.features.add(self.unnamed[position])

    cdef int add_feature(self, int32_t feature, double value, Token token) except -1 nogil:
        if not fabs(value) <= FLT_MAX:
            self.fail(b"{} does not give a finite number", token)
        self.last_line_of.resize(self.features.size(), -1)
        if self.last_line_of[feature] == self.line:
            self.fail(b"{} gives a feature a second value", token, b"Give each feature once in a rule")
        if self.values.size() == MAX_RULE_FEATURES:
            self.fail(b"the rule has more than 32,767 features", token, b"Leave out those that are zero")
        self.last_line_of[feature] = self.line
        self.feature_ids.push_back(feature)
        self.values.push_back(<float>value)
        return 0

    cdef int read_features(self, Field field) except -1 nogil:
        cdef Token rest
        cdef const char* end
        cdef int64_t i
        cdef size_t unnamed = 0
        for i in range(field.size):
            rest = field.tokens[i]
            while rest.start < rest.end:
                end = <const char*>memchr(rest.start, c";", rest.end - rest.start) if self.notation == CDEC else NULL
                end = end if end else rest.end
                if end > rest.start:
                    self.read_feature(Token(rest.start, end), &unnamed)
                rest.start = end + 1
        return 0

    cdef int read_feature(self, Token token, size_t* unnamed) except -1 nogil:
        cdef const char* equals = token.end - 1
        cdef double value
        while equals > token.start and equals[0] != c"=":
            equals -= 1
        if equals > token.start:
            value = read_real(equals + 1, token.end)
            return self.add_feature(self.features.insert(token.start, equals - token.start), value, token)
        value = read_real(token.start, token.end)
        # cdec numbers an unnamed value by its place among all values, Joshua among the unnamed ones.
        while self.notation == CDEC and unnamed[0] < self.values.size():
            self.unnamed_id(unnamed[0])
            unnamed[0] += 1
        unnamed[0] += 1
        return self.add_feature(self.unnamed_id(unnamed[0] - 1), -value if self.notation == JOSHUA else value, token)

    cdef int read_moses_features(self, Field dense, Field sparse) except -1 nogil:
        cdef Token token
        cdef double value
        cdef int64_t i
        if self.moses_values not in (-1, dense.size):
            self.fail(b"the rule has more or fewer probabilities than the first", self.tokens[0], b"Give all as many")
        self.moses_values = dense.size
        for i in range(dense.size):
            token = dense.tokens[i]
            value = read_real(token.start, token.end)
            if not value >= 0:
                self.fail(b"{} is not a probability", token)
            self.add_feature(self.unnamed_id(i), max(log(value), <double>MOSES_FLOOR), token)
        if sparse.size % 2:
            self.fail(b"the sparse feature {} has no value", sparse.tokens[sparse.size - 1], b"Write: name value")
        for i in range(0, sparse.size, 2):
            token, value = sparse.tokens[i], read_real(sparse.tokens[i + 1].start, sparse.tokens[i + 1].end)
            self.add_feature(self.features.insert(token.start, token.end - token.start), value, token)
        return 0

    cdef int read_links(self, Field field) except -1 nogil:
        cdef int64_t i, j, source, target
        cdef int32_t gap
        cdef Token token
        if field.size > MAX_RULE_LINKS:
            self.fail(b"the rule has more than 65,535 links", field.tokens[0], b"Give each link once")
        for i in range(field.size):
            token = field.tokens[i]
            if not read_link(token.start, token.end, &source, &target):
                self.fail(b"{} is not a link", token)
            if <size_t>source >= self.source.size() or <size_t>target >= self.target.size():
                self.fail(b"the link {} is out of range", token, b"Count the symbols of each side from 0, gaps too")
            if self.source[source] >= 0 and self.target[target] >= 0:
                self.links.push_back(source)
                self.links.push_back(target)
            elif self.notation == MOSES:
                if self.source[source] >= 0 or self.target[target] != UNLINKED:
                    self.fail(b"the link {} joins a gap to a word, or to a gap that is taken", token)
                if not same_text(self.fields[0].tokens[source], self.fields[1].tokens[target]):
                    self.fail(b"the link {} joins gaps with different labels", token)
                gap = 0
                for j in range(source):
                    gap += self.source[j] < 0
                self.target[target] = gap_symbol(gap)
        return 0

    cdef int check_gaps(self) except -1 nogil:
        cdef size_t i
        cdef uint8_t[MAX_RULE_SYMBOLS] uses
        cdef int gaps = 0
        cdef bint sound = True
        for i in range(self.source.size()):
            if self.source[i] < 0:
                uses[gaps] = 0
                gaps += 1
        for i in range(self.target.size()):
            if self.target[i] == UNLINKED:
                sound = False
            elif self.target[i] < 0:
                uses[gap_symbol(self.target[i])] += 1
        for i in range(<size_t>gaps):
            sound = sound and uses[i] == 1
        if not sound:
            self.fail(b"the gaps of the two sides do not pair off one to one", self.tokens[0])
        return 0

    cdef int store(self) except -1 nogil:
        cdef vector[int32_t]* cells = &self.rules.cells
        cdef Rule rule = Rule(
            self.label, self.target.size(), self.values.size(), self.links.size() // 2,
            self.target.data(), NULL, self.values.data(), self.links.data(),
        )
        cdef size_t i
        for i in range(self.feature_ids.size()):
            if self.feature_ids[i] != <int32_t>i:
                rule.features = self.feature_ids.data()
        if (
            self.last_group < 0
            or <size_t>cells[0][self.last_group] != self.source.size()
            or memcmp(cells.data() + self.last_group + GROUP_HEADER, self.source.data(), 4 * self.source.size())
        ):
            self.last_group = open_group(cells, self.source.data(), self.source.size())
        append_body(cells, &rule)
        return count_bodies(cells, self.last_group, 1)
