"""What can be said of one translated sentence by itself."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from hiero.checks.content_words import ContentWords
from hiero.checks.negation import Negations
from hiero.corpus.pipeline import TextPipeline
from hiero.model.result import Answerer, Result
from hiero.text.glossary import kept_to
from hiero.text.terms import Term, text_key
from hiero.text.tokenizer import has_cjk

_LONGEST_WORD = 20  # characters that are searched for terms


class Checked(NamedTuple):
    place: str
    source: str
    target: str
    answered_by: Answerer
    origin: str | None
    confidence: float
    negation: str | None  # "lost" or "added"
    unknown: list[tuple[str, str]]  # each word with what was written for it
    omitted: list[str]
    passed_over: list[tuple[str, str]]  # each glossary term with the longer word that it is a part of
    renderings: list[tuple[str, str]]  # each noun with the content words that translate it


class SentenceChecker:
    """Any number of threads may share it."""

    def __init__(self, text: TextPipeline, glossary: Iterable[Term] = ()) -> None:
        self._terms = {text_key(term.source): term for term in glossary}
        self._source, self._target = ContentWords(text.source_language), ContentWords(text.target_language)
        self.negations = Negations(text.source_language, text.target_language)

    def _terms_inside(self, word: str) -> Iterator[Term]:
        word = word[:_LONGEST_WORD]
        parts = (word[start:end] for start in range(len(word)) for end in range(start + 2, len(word) + 1))
        return (self._terms[part] for part in parts if part in self._terms)

    def __call__(self, result: Result, place: str, shown: Callable[[str], str] = str) -> list[Checked]:
        """`shown` gives a text as the user is to see it."""
        sentences, words = [], result.words[::-1]
        for part in result.parts if result.source.strip() else ():
            source, target = shown(part.source.of(result.source)), shown(part.target.of(result.text))
            origin, negation = (part.stored.origin, None) if part.stored else (None, self.negations(source, target))
            found = Checked(place, source, target, part.answered_by, origin, part.confidence, negation, [], [], [], [])
            while words and words[-1].span.start < part.source.end:
                word = words.pop()
                written = shown(" ".join(span.of(result.text) for span in word.targets))
                if self._terms and word.kind in ("word", "unknown") and has_cjk(word.text):
                    unused = (term for term in self._terms_inside(word.text) if not kept_to(target, [term]))
                    found.passed_over.extend((term.source, word.text) for term in unused)
                if word.kind == "unknown" and shown(word.text) == word.text:
                    found.unknown.append((word.text, written))
                elif word.kind == "word" and (kind := self._source.kind(word.text)):
                    if not (content := self._target.among(written)):
                        found.omitted.append(word.text)
                    elif kind == "noun":
                        found.renderings.append((word.text, " ".join(content)))
            sentences.append(found)
        return sentences
