"""Whether the rules can write a given line, and if not, how near they come."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START
from hiero.decode import PythonFeature, Translation
from hiero.decode.decoder import NoTranslationError
from hiero.decode.forced import force, reachable_parts
from hiero.grammar.lattice import Lattice
from hiero.model.result import Result
from hiero.text.articles import ARTICLES
from hiero.text.entities.entity import Entity
from hiero.text.normalize import lookup_form
from hiero.text.placeholders import HIDDEN_KINDS, is_placeholder
from hiero.text.plans import Piece
from hiero.text.romanize import Romanizer
from hiero.text.tokenizer import has_cjk

EFFORT = 40_000_000  # joins of two phrases in one clause
_PULL = 10  # the weight of likeness to the wanted words, in units of the model's largest
_CANDIDATES = 30
_SIMPLE_WORD = re.compile(r"\$?\w+|.|'s").fullmatch  # unlike -- or e.g., it cannot come of joining several

_Path = tuple[float, tuple[str, ...]]  # a score, and the words of each clause so far


def _stand_ins(result: Result) -> dict[str, str]:
    """The writer chooses between "a" and "an", so here they are one word."""
    return {"an": "a"} if result.pipeline.target_language == "en" else {}


def _levelled(result: Result, words: Iterable[str]) -> list[str]:
    stand_ins = _stand_ins(result)
    return [stand_ins.get(word, word) for word in words]


def _romanised_copies(result: Result) -> dict[str, str]:
    """The words that the decoder copied, by the spelling that the writer then gave them."""
    copied = {found.words[place] for found in result.translations for place in found.copied}
    if not (unspelt := [word for word in sorted(copied) if has_cjk(word) and word not in result.text]):
        return {}
    romanize = Romanizer(result.pipeline.source_language)
    written = {word for found in result.translations for word in found.words}
    return {spelling: word for word in unspelt if (spelling := romanize(word)) not in written}


def decoder_words(result: Result, line: str) -> list[str]:
    """A translation of `result`'s source, in the words that the decoder would have to write."""
    names = {
        lookup_form(piece.tokens[token]): arc[2]  # a foreign name goes through the decoder as a placeholder
        for piece in result.sentence.all_pieces
        for arc, (token, _) in zip(piece.arcs, piece.origins, strict=True)
        if token in piece.entities and not is_placeholder(lookup_form(piece.tokens[token]))
    }
    names |= _romanised_copies(result)
    return _levelled(result, (names.get(word, word) for word in result.pipeline.target_words(line, result.sentence)))


def _ends(item: str | Entity, words: Sequence[str], start: int, result: Result) -> Iterator[int]:
    """Where a word or an entity that the plan writes itself can end, if it stands at `start`."""
    word = words[start] if start < len(words) else ""
    if isinstance(item, str):
        if [word] == _levelled(result, [item]):
            yield start + 1
        return
    if item.kind in HIDDEN_KINDS:
        yield start
    elif is_placeholder(word):
        yield start + 1
    spelt = decoder_words(result, item.text)
    if words[start : start + len(spelt)] == spelt:
        yield start + len(spelt)


def _through_clause(
    result: Result, piece: Piece, words: list[str], paths: dict[int, _Path], after_article: bool, is_last: bool
) -> Iterator[tuple[int, _Path]]:
    """The paths, each made longer by every translation of the clause that fits."""
    lattice, stand_ins = Lattice(piece.arcs), _stand_ins(result)
    parts = partial(reachable_parts, result.decoder, lattice, to_end=is_last, effort=EFFORT, stand_ins=stand_ins)
    for text, gain in parts(words[min(paths) :], len(paths) == 1).items():
        part = _levelled(result, text.split())
        for start, (score, texts) in paths.items():
            if words[start : start + len(part)] == part:
                yield start + len(part), (score + gain, (*texts, text))
    # After the article of a claim frame, the writer drops the clause's own.
    for (start, (score, texts)), article in product(paths.items(), ("a", "the") if after_article else ()):
        for text, gain in parts([article, *words[start:]], True).items():
            if length := text.count(" "):
                yield start + length, (score + gain, (*texts, text))


def derive(result: Result, words: list[str]) -> Result | None:
    """The best derivation of `words`, over every way to share them among the line's clauses."""
    items = [
        item
        for plan in result.sentence.plans
        for item in plan
        if isinstance(item, str | Entity) or (isinstance(item, Piece) and item.arcs)
    ]
    paths: dict[int, _Path] = {0: (0, ())}  # by the number of words used
    for place, item in enumerate(items, 1):
        if isinstance(item, Piece):
            after_article = place > 1 and items[place - 2] in ARTICLES
            longer = list(_through_clause(result, item, words, paths, after_article, is_last=place == len(items)))
        else:
            longer = [(end, path) for start, path in paths.items() for end in _ends(item, words, start, result)]
        if not (paths := dict(sorted(longer))):  # the best comes last, and stays
            return None
    if len(words) not in paths:
        return None
    clauses = zip(result.lattices, paths[len(words)][1], strict=True)
    return replace(result, translations=[force(result.decoder, arcs, text.split(), EFFORT) for arcs, text in clauses])


def _was_rewritten(result: Result) -> bool:
    """Whether the writer added or dropped a word, such as a full stop."""
    planned = [item for plan in result.sentence.plans for item in plan if isinstance(item, str)]
    decoded = Counter([*planned, *(word for found in result.translations for word in found.words)])
    written = Counter(decoder_words(result, result.text))
    return any(word not in ARTICLES and not is_placeholder(word) for word in (decoded - written) + (written - decoded))


def why_inexact(result: Result, nearest: Result, words: Sequence[str]) -> str | None:
    """Why `words` may come out although `derive` finds nothing, if they may."""
    pieces = result.sentence.all_pieces
    if any(len(piece.entities) > 1 or any(e.kind == "number" for e in piece.entities.values()) for piece in pieces):
        return "numbers and signs may be moved after the search"
    # The span of a phrase is that of its shortest parse, which forcing may forbid.
    if any(end - start > 1 for piece in pieces for start, end, *_ in piece.arcs):
        return "a rare word of the source can be cut in several ways"
    if _was_rewritten(result) or _was_rewritten(nearest) or not all(map(_SIMPLE_WORD, words)):
        return "punctuation is mended and joined after the search"
    return None


def rederive(result: Result) -> Result:
    """With the best derivation of each clause's words."""

    def best(lattice: Lattice, found: Translation) -> Translation:
        try:
            return force(result.decoder, lattice, found.words, EFFORT)
        except NoTranslationError:  # a lattice's span is measured by its shortest parse, which forcing may forbid
            return found

    return replace(result, translations=list(map(best, result.lattices, result.translations)))


class _Likeness(PythonFeature):
    """Rewards the wanted words, charges for other pairs of words, and notes every word that a rule offers."""

    name = " likeness"

    def __init__(self, words: Sequence[str], stand_ins: Mapping[str, str]) -> None:
        self.stand_ins = stand_ins
        marked = [SENTENCE_START, *words, SENTENCE_END]
        self.words, self.pairs = set(marked), set(pairwise(marked))
        self.offered: set[str] = set()

    def word(self, text: str) -> tuple[tuple[str, str], float]:
        self.offered.add(text := self.stand_ins.get(text, text))
        return ((text, text), 0.5) if text in self.words else (("", ""), 0)

    def join(self, first: tuple[str, str], second: tuple[str, str]) -> tuple[tuple[str, str], float]:
        return (first[0], second[1]), 0 if (first[1], second[0]) in self.pairs else -0.75


def _words_and_pairs(words: Sequence[str]) -> Counter[object]:
    return Counter([*words, *pairwise(words)])


def approach(result: Result, words: Sequence[str]) -> tuple[Result, list[str]]:
    """A translation that is near `words`, and those of them that no rule for this line writes."""
    likeness, wanted, weights = _Likeness(words, _stand_ins(result)), _words_and_pairs(words), result.decoder.weights
    pulled = result.decoder.with_feature(likeness, _PULL * max(map(abs, weights.values())), result.decoder.pop_limit)

    def nearness(found: Translation) -> int:
        """Unlike the feature, it counts no wanted word or pair twice."""
        own = _words_and_pairs(_levelled(result, found.words))
        return (own & wanted).total() - (own - wanted).total()

    lists = (pulled.nbest(lattice, _CANDIDATES, describe=_CANDIDATES).translations for lattice in result.lattices)
    chosen = [max([own, *found], key=nearness) for own, found in zip(result.translations, lists, strict=True)]
    nearest = replace(result, translations=chosen)
    written = likeness.offered | {*decoder_words(result, result.text), *decoder_words(result, nearest.text)}
    return nearest, [word for word in dict.fromkeys(words) if word not in written]
