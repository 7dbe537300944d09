"""Tokenising one language on its own, as `hiero tokenize` and `hiero unk` do."""

import csv
from collections.abc import Iterable
from itertools import accumulate

from hiero.core.errors import HieroError, InputError
from hiero.text.entities.recogniser import Recogniser
from hiero.text.files import StrPath, read_lines
from hiero.text.languages import UNSPACED, abbreviations_of, language_code
from hiero.text.normalize import PLACEHOLDER, fold_width, lookup_form, spelling, tidy
from hiero.text.placeholders import generalise
from hiero.text.segmenters import tagger_for
from hiero.text.sentences import SENTENCE, boundaries
from hiero.text.tokenizer import Refiner, Tokenizer, has_cjk, mark_roles

_WHOLE_KINDS = frozenset({"url", "email", "tag", "ipc", "publication", "code", "number", "percent", "quantity"})


def read_terms(path: StrPath, encoding: str = "utf-8") -> tuple[str, ...]:
    """A user dictionary: the first field of each line, unless it has no Chinese or Japanese, as in a header."""
    lines = [fold_width(line) for line in read_lines(path, encoding)]
    try:
        firsts = [
            row[0]
            for row in csv.reader(line.replace("\t", ",").replace(";", ",").replace("\r", "") for line in lines)
            if row
        ]
    except csv.Error as error:
        raise InputError(path, None, f"this is not a list of terms ({error})", "Put one term on each line") from None
    terms = [term for field in firsts if has_cjk(term := tidy(field).partition(" ")[0])]
    if not terms and any(map(str.strip, lines[1:])):
        raise InputError(
            path, None, "no line starts with a Chinese or Japanese term", "Put the terms in the first column"
        )
    return tuple(dict.fromkeys(terms))


class LineTokenizer:
    def __init__(self, language: str, terms: Iterable[str] = (), refine: Refiner | None = None) -> None:
        self.language = language = language_code(language)
        abbreviations = abbreviations_of(language)
        self._tokenizer = Tokenizer(language, abbreviations, terms, refine)
        self._recogniser = Recogniser(language, self._tokenizer.segmenter, bounds=False)
        self._tagger = tagger_for(language) if language in UNSPACED else None

    def tokens(self, line: str, placeholders: bool = True) -> list[str]:
        """The tokens whose look-up forms a model sees."""
        text = fold_width(tidy(line))
        if not placeholders:
            return self._tokenizer.split(text)
        return generalise(self._tokenizer, self._recogniser, text, hide=False)

    def words(self, line: str) -> list[str]:
        """The line's own characters, cut into words. Numbers, URLs and code are one word each."""
        original = " " + " ".join(line.split())
        text = fold_width(original)
        marked, tokens, done = mark_roles(text), [], 0
        split = self._tokenizer.split_unrefined
        for entity in self._recogniser.find(text[1:]):
            if entity.kind in _WHOLE_KINDS and not has_cjk(entity.text):
                start = entity.start + (text[entity.start] != " ")
                tokens += split(marked[done:start])
                done = entity.end + 1
                tokens.append(text[start:done])
        tokens = self._tokenizer.refined(tokens + split(marked[done:]))
        ends = accumulate(map(len, tokens))
        return [
            word for token, end in zip(tokens, ends, strict=True) for word in original[end - len(token) : end].split()
        ]

    def sentences(self, line: str) -> list[str]:
        """The line's own characters, cut into sentences."""
        original = " ".join(line.split())
        text = fold_width(original)
        places = boundaries(text, self._recogniser.find(text), self._tokenizer.abbreviations)
        ends = [end for end, strength in places if strength == SENTENCE]
        return [original[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]

    def tags(self, tokens: list[str]) -> list[str]:
        """A part of speech for each token or word: jieba's, UniDic's or the Penn Treebank's. A placeholder is ENT."""
        words = [fold_width("1" if PLACEHOLDER in token else spelling(token)) for token in tokens]
        if self._tagger:
            tagged = self._tagger.tagged("".join(words))
            by_character = [tag for word, tag in tagged for _ in word]
            tags = [by_character[min(end, len(by_character)) - 1] for end in accumulate(map(len, words))]
        elif self.language == "en":
            try:
                from textblob.en import parser
            except ImportError:
                raise HieroError("English tags need TextBlob. Install it with: pip install 'hiero-smt[pos]'") from None
            tags = [tag for _, tag in parser.find_tags(words)]
        else:
            raise HieroError(f"There is no tagger for {self.language}. Use --pos with zh, ja or en.")
        return ["ENT" if PLACEHOLDER in token else tag or "x" for token, tag in zip(tokens, tags, strict=True)]

    def format(self, line: str, keep_text: bool = False, placeholders: bool = True, pos: bool = False) -> str:
        tokens = self.words(line) if keep_text else self.tokens(line, placeholders)
        words = tokens if keep_text else [lookup_form(token) for token in tokens]
        return " ".join(map("/".join, zip(words, self.tags(tokens), strict=True)) if pos else words)
