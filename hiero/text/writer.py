"""The decoder's results to a raw target line.

Whatever the rules did, each entity of the source is written exactly once, and no other number is.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol

from hiero.text.articles import ARTICLES, INDEFINITE, agreeing
from hiero.text.entities.entity import Entity
from hiero.text.entities.render import render
from hiero.text.languages import UNSPACED
from hiero.text.normalize import lookup_form, spelling
from hiero.text.options import TextOptions
from hiero.text.placeholders import SUFFIXES, is_placeholder
from hiero.text.plans import Piece, Plan, Sentence, Verbatim
from hiero.text.recaser import Recaser
from hiero.text.romanize import Romanizer
from hiero.text.segmenters import tagger_for
from hiero.text.spacing import Spacer
from hiero.text.spans import Span, Written
from hiero.text.tokenizer import has_cjk

_RANGE_WORDS = frozenset(["至", "到", "から", "~", "-", "–", "—", "to", "through", "bis", "à"])
_BARE_SIGN = re.compile("[0-9]{1,4}[A-Za-z]?")
_NOUN_TAGS = ("n", "名詞", "接尾辞", "q", "m", "k")
_FARTHEST_SIGN = 3  # words after its noun, as in "the age of 27"
_PLAIN_WORD = re.compile("(?!tert-|sec-|cis-|trans-)[a-zà-ÿа-я]{2,}(?![\\w.])")  # not pH, mRNA or p-type
_PROSE_MARKS = frozenset(",.;:!?()[]{}、。“”‘’")
_SENTENCE_ENDS = frozenset(".:?!。")
_LATIN_MARKS = {"。": ".", "、": ",", "「": "“", "」": "”", "『": "“", "』": "”", "《": "“", "》": "”"}
_LARGEST_SPELLED_DIGIT = 3  # a count written as a larger digit stays a digit


class Decoded(Protocol):
    """The decoder's result for one piece. Source positions are arc numbers."""

    @property
    def words(self) -> Sequence[str]: ...
    @property
    def links(self) -> Sequence[tuple[int, int]]: ...
    @property
    def copied(self) -> Mapping[int, int]: ...


@dataclass(eq=False)
class _Word:
    form: str  # for look-up
    sources: list[int] = field(default_factory=list)  # the tokens that it translates
    original: int | None = None  # the token that it repeats
    spelling: str | None = None  # unless the recaser is to choose
    entity: Entity | None = None
    signs: list["_Word"] = field(default_factory=list)  # to follow it
    spaced: bool | None = None  # from the word before, unless the spacer is to choose
    is_term: bool = False
    is_echo: bool = False  # the decoder was given this very word
    piece: Piece | None = None  # that has its `sources`
    span: Span | None = None  # of the source line, if it comes from no token
    shown: str = ""  # once it is spelled

    @property
    def source_spans(self) -> list[Span]:
        if self.span or not self.piece:
            return [self.span] if self.span else []
        tokens = [self.original] if self.entity and self.original is not None else self.sources
        return [self.piece.spans[token] for token in tokens]


def _entity_word(entity: Entity, offset: int = 0) -> _Word:
    return _Word("$NUMBER", entity=entity, span=Span(entity.start, entity.end).moved(offset))


def _last_translations(piece: Piece, words: list[_Word]) -> list[_Word | None]:
    """For each token, the last word that translates it or, failing that, one before it. Entry -1 is None."""
    last: list[_Word | None] = [None] * (len(piece.tokens) + 1)
    for word in sorted(words, key=lambda word: word.form[-1].isalnum()):  # punctuation only if there is nothing else
        for token in word.sources:
            last[token] = word
    for token in range(1, len(piece.tokens)):
        last[token] = last[token] or last[token - 1]
    return last


class Writer:
    def __init__(self, source_language: str, recaser: Recaser, spacer: Spacer, options: TextOptions) -> None:
        self._recaser, self._spacer, self._options = recaser, spacer, options
        self._language = spacer.language
        self._tagger = tagger_for(source_language) if source_language in UNSPACED else None
        self._other_script = (source_language in UNSPACED) != (self._language in UNSPACED)
        romanizes = options.alternatives and self._language not in UNSPACED
        self._romanize = Romanizer(source_language) if romanizes else None

    def write(self, sentence: Sentence, results: Sequence[Decoded]) -> str:
        return self.trace(sentence, results).text if sentence.markup else self._lines(sentence, results)[0]

    def trace(self, sentence: Sentence, results: Sequence[Decoded]) -> Written:
        """The same line, and which of its characters translate which of the source."""
        text, lines = self._lines(sentence, results)
        written, done = Written(text, [], []), 0
        for line, words in lines:
            start = done = text.index(line, done)
            for word in (shown for main in words for shown in (main, *main.signs) if shown.shown):
                done = text.index(word.shown, done) + len(word.shown)
                written.links.extend((span, Span(done - len(word.shown), done)) for span in word.source_spans)
            done = start + len(line)
            written.spans.append(Span(start, done))
        return sentence.markup.restored(written, sentence.spans) if sentence.markup else written

    def _lines(self, sentence: Sentence, results: Sequence[Decoded]) -> tuple[str, list[tuple[str, list[_Word]]]]:
        if len(results) != len(sentence.pieces):
            raise ValueError(f"the line has {len(sentence.pieces)} pieces, but there are {len(results)} results")
        remaining = iter(results)
        assembled = (self._assemble(plan, remaining) for plan in sentence.plans)
        lines = [(self._spell(words), words) for words in assembled]
        return ("" if self._language in UNSPACED else " ").join(line for line, _ in lines if line), lines

    def _assemble(self, plan: Plan, results: Iterator[Decoded]) -> list[_Word]:
        words: list[_Word] = []
        for number, item in enumerate(plan):
            if isinstance(item, str):
                words.append(_Word(item))
            elif isinstance(item, Entity):
                words.append(_entity_word(item))
            elif isinstance(item, Verbatim):
                words.append(_Word("$CODE", spelling=item.text, span=item.span))
            else:
                translated = self._translation(item, next(results) if item.arcs else None)
                if number + 1 < len(plan) and len(translated) > 1 and translated[-1].form in (".", "。"):
                    translated[-2].signs += translated.pop().signs
                has_article = len(translated) > 1 and translated[0].form in ARTICLES and not translated[0].signs
                if has_article and number and plan[number - 1] in ARTICLES:
                    del translated[0]
                words += translated
        return words

    def _translation(self, piece: Piece, result: Decoded | None) -> list[_Word]:
        words = self._decoded_words(piece, result) if result else []
        if self._language not in UNSPACED:
            words = _keep_full_stop(piece, words)
        if piece.terms:
            words = _spell_terms(piece, words)
        if self._options.entities:
            words = self._fill_placeholders(piece, words)
            _keep_order(piece, words)
            self._keep_bare_signs(piece, words)
        _keep_spacing(piece, words)
        for word in words:
            word.piece = piece
        nouns = _last_translations(piece, words) if piece.signs else []
        first = next((word for word in words if word.form not in ARTICLES), None)
        leading = []
        for token, sign in piece.signs:
            if noun := nouns[token] or (first if token >= 0 else None):
                noun.signs.append(_entity_word(sign, piece.start))
            else:
                leading.append(_entity_word(sign, piece.start))
        return leading + words

    def _decoded_words(self, piece: Piece, result: Decoded) -> list[_Word]:
        words = [_Word(form) for form in result.words]
        copied = result.copied
        for arc, place in {*result.links, *((arc, place) for place, arc in copied.items())}:
            word, (token, whole) = words[place], piece.origins[arc]
            word.sources.append(token)
            if word.form != piece.arcs[arc][2]:
                continue
            word.is_echo = True
            if word.form in _LATIN_MARKS and self._language not in UNSPACED:
                word.form = _LATIN_MARKS[word.form]
            elif has_cjk(word.form) and self._romanize and place in copied:
                word.form = self._romanize(word.form)
            elif whole:
                word.original, written = token, spelling(piece.tokens[token])
                # Between spaced languages, a first capital may be owed only to the source's own rules.
                is_telling = (
                    word.form[0].isalpha() and (self._other_script or not written[1:].islower()) and len(written) > 1
                )
                if token not in piece.entities and (place in copied or is_telling):
                    word.spelling = written
        return words

    def _fill_placeholders(self, piece: Piece, words: list[_Word]) -> list[_Word]:
        unused = dict(piece.entities)
        for word in words:
            if word.original in unused and is_placeholder(word.form):
                word.entity = unused.pop(word.original)
        names = {token: arc[2] for arc, (token, _) in zip(piece.arcs, piece.origins, strict=True) if token in unused}
        kept = []
        for word in words:
            if is_placeholder(word.form) and not word.entity:
                word.original = next((token for token in unused if names[token] == word.form), None)
                if word.original is None:
                    continue
                word.entity = unused.pop(word.original)
            if word.entity or word.is_term or word.original is not None or not any(map(str.isdigit, word.form)):
                kept.append(word)
        for token, entity in unused.items():
            before = _last_translations(piece, kept)[token - 1]
            kept.insert(kept.index(before) + 1 if before else 0, _Word(names[token], [token], token, entity=entity))
        return kept

    def _keep_bare_signs(self, piece: Piece, words: list[_Word]) -> None:
        """Move the 14 of 底座14上 back to its noun, if it has strayed."""
        nouns = _last_translations(piece, words) if piece.entities else []
        for word in [word for word in words if word.entity] if self._tagger else ():
            entity, token = word.entity, word.original
            if not (entity and token and not entity.counts and _BARE_SIGN.fullmatch(entity.text)):
                continue
            if piece.tokens[token][0] == " " or not self._is_noun(piece, token - 1) or self._is_noun(piece, token + 1):
                continue
            if (owner := nouns[token - 1]) and token - 1 in owner.sources:
                noun, place = words.index(owner), words.index(word)
                if not 0 <= place - noun <= _FARTHEST_SIGN:
                    words.insert(noun + (place > noun), words.pop(place))

    def _is_noun(self, piece: Piece, token: int) -> bool:
        word = piece.tokens[token].lstrip() if token < len(piece.tokens) else ""
        tagged = self._tagger.tagged(word) if self._tagger and has_cjk(word) else None
        return token in piece.terms or bool(tagged and tagged[-1][1].startswith(_NOUN_TAGS))

    def _spell(self, words: list[_Word]) -> str:
        if words and words[0].entity and words[0].entity.kind == "label":  # the sentence starts after it
            return " ".join([*map(self._show, (words[0], *words[0].signs)), self._spell(words[1:])]).strip()
        forms = [word.form for word in words]
        fixed = {place: word.spelling for place, word in enumerate(words) if word.spelling}
        shown: list[_Word] = []
        signs: list[str] = []  # after each of them
        for place, (word, chosen) in enumerate(zip(words, self._recaser.recase(forms, fixed), strict=True)):
            if word.entity:
                suffix = SUFFIXES.get(forms[place + 1], "") if place + 1 < len(words) else ""
                chosen = self._render(word.entity, suffix, wants_words=chosen.islower())
                if not place and self._recaser.capitalises_lines and (word.entity.numbers or word.entity.moment):
                    chosen = chosen[0].upper() + chosen[1:]
            elif word.is_term and not place and self._recaser.capitalises_lines and _PLAIN_WORD.match(chosen):
                chosen = chosen[0].title() + chosen[1:]
            if word.form not in SUFFIXES or not shown:
                word.shown = "" if word.form in SUFFIXES else chosen
                shown.append(word)
                signs.append("")
            for sign in word.signs:
                signs[-1] += " " * (self._language not in UNSPACED) + self._show(sign)
        if self._language == "en":
            _make_articles_agree(shown)
        spellings = [word.shown + after for word, after in zip(shown, signs, strict=True)]
        given = {place: word.spaced for place, word in enumerate(shown) if word.spaced is not None}
        return self._spacer.join([word.form for word in shown], spellings, given).strip()

    def _show(self, sign: _Word) -> str:
        sign.shown = render(sign.entity, self._language) if sign.entity else ""
        return sign.shown

    def _render(self, entity: Entity, suffix: str, wants_words: bool) -> str:
        number = entity.numbers[0] if entity.numbers else None
        may_spell = number and (number.spelled or suffix or (entity.counts and number.value <= _LARGEST_SPELLED_DIGIT))
        return render(entity, self._language, suffix, bool(wants_words and may_spell))


def _make_articles_agree(words: list[_Word]) -> None:
    for place, word in enumerate(words):
        if word.form in INDEFINITE and not (word.is_echo or word.is_term or word.signs):
            following = next((other.shown for other in words[place + 1 : place + 3] if other.form not in "“‘"), "")
            word.shown = agreeing(words[place - 1].shown if place else "", word.shown, following)


def _keep_full_stop(piece: Piece, words: list[_Word]) -> list[_Word]:
    """A corpus of titles has few full stops, and its rules turn them into whatever words stood last."""
    last = len(piece.tokens) - 1
    if not words or piece.tokens[last].strip() != "。" or any(word.form in _SENTENCE_ENDS for word in words):
        return words
    return [*(word for word in words if word.sources != [last]), _Word(".", [last])]


def _spell_terms(piece: Piece, words: list[_Word]) -> list[_Word]:
    """Make the words of each term into one, which is written as its glossary has it."""
    for token, (term, looked_up) in piece.terms.items():
        places = [place for place, word in enumerate(words) if token in word.sources]
        forms = [words[place].form for place in places]
        if forms in looked_up.forms:  # not so in a derivation that was forced on other rules
            form = next((form for form in forms if form[0].isalnum()), forms[0])
            sources = sorted({source for place in places for source in words[place].sources})
            spelling = term.forms[looked_up.forms.index(forms)]
            words[places[0] : places[-1] + 1] = [_Word(form, sources, spelling=spelling, is_term=True)]
    return words


def _keep_order(piece: Piece, words: list[_Word]) -> None:
    """Undo any swap of the two ends of a range, or of inline tags."""
    by_token = {word.original: word for word in words if word.entity and word.original is not None}
    tokens = sorted(by_token)
    groups = [[token for token in tokens if piece.entities[token].kind == "tag"]]
    for first, second in pairwise(tokens):
        between = [lookup_form(token) for token in piece.tokens[first + 1 : second]]
        if (
            0 < len(between) <= 2
            and between[-1] in _RANGE_WORDS
            and piece.entities[first].kind == piece.entities[second].kind
        ):
            groups.append([first, second])
    places = {word: place for place, word in enumerate(words)}
    for group in groups:
        members = [by_token[token] for token in group]
        for place, word in zip(sorted(places[word] for word in members), members, strict=True):
            words[place], places[word] = word, place


def _keep_spacing(piece: Piece, words: list[_Word]) -> None:
    """Symbols and code that stood together in the source keep their spacing, and tags hug their content."""
    for before, word in pairwise(words):
        if before.original is not None and word.original == before.original + 1:
            forms = (before.form, word.form)
            if _PROSE_MARKS.isdisjoint(forms) and not any(form in SUFFIXES or has_cjk(form) for form in forms):
                word.spaced = piece.tokens[word.original][0] == " "
                continue
        opens = before.entity and before.entity.kind == "tag" and re.fullmatch("<[^/].*(?<!/)>", before.entity.text)
        if opens or (word.entity and word.entity.text.startswith("</")):
            word.spaced = False
