"""Training the unknown-word finder, with labels or with none.

Without labels, jieba's own segmentation is the teacher. Dictionary words are hidden from the segmenter, which then
breaks them as it breaks unknown ones, and the SVM learns to put them together again. Entries that are really
phrases (温度传感器, 这种) are taught as their parts.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from unk.labels import Example
from unk.lexicon import Dictionary, Lexicon, jieba_dictionary
from unk.model import UnknownWords
from unk.phrases import phrase_parts
from unk.svm import Lesson, fit

Cutter = Callable[[str], list[str]]

_MOST_RAW = 4_000_000  # characters to take statistics from
_MOST_TAUGHT = 50_000  # characters to learn from without labels
_FEWER_TAUGHT = 15_000  # counting labelled ones, or when only rare tokens are to change
_HIDDEN_SHARE = {2: 0.03, 3: 0.7}  # of the dictionary's words, by length
# Words that the dictionary lacks are taught as non-words, which makes the SVM too slow to join. This makes up for it.
_MERGE_BONUS = 0.25


def _spread(lines: Sequence[str], characters: int) -> Sequence[str]:
    """An even sample of about so many characters."""
    return lines[:: sum(map(len, lines)) // characters + 1]


def _joined(words: list[str], terms: Collection[str]) -> list[str]:
    result: list[str] = []
    for word in words:
        result.append(word)
        for count in (3, 2):
            if len(result) >= count and "".join(result[-count:]) in terms:
                result[-count:] = ["".join(result[-count:])]
                break
    return result


def _unlabelled_lesson(
    lines: Sequence[str], lexicon: Lexicon, dictionary: Dictionary, cut: Cutter, terms: Collection[str]
) -> Lesson:
    import rjieba

    sentences = [cut(line) for line in lines]
    counts = Counter(token for tokens in sentences for token in tokens)
    parts = cache(lambda token: phrase_parts(token, dictionary, counts[token]) if token not in terms else [token])
    hidden = {
        token
        for token in counts
        if token in dictionary
        and dictionary[token][1].startswith(("n", "v"))
        and len(parts(token)) == 1
        and zlib.crc32(token.encode()) < _HIDDEN_SHARE.get(len(token), 0) * 2**32
    }
    broken = rjieba.Jieba()
    for word in hidden:
        broken.add_word(word, 0, None)
    pairs = [
        (
            [piece for token in tokens for piece in (broken.cut(token, False) if token in hidden else [token])],
            _joined([part for token in tokens for part in parts(token)], terms),
        )
        for tokens in sentences
    ]
    return Lesson(lexicon.without(hidden), pairs)


def train(
    raw: Iterable[str],
    cut: Cutter,
    *,
    segmented: Iterable[list[str]] = (),
    examples: Iterable[Example] = (),
    terms: Collection[str] = (),
    cautious: bool = False,
) -> UnknownWords:
    """Train on `raw` lines, which `cut` makes into jieba's tokens, and on whatever labels there are.

    `segmented` sentences set the standard to follow. `terms` are strings that are known to be words. A `cautious`
    model changes only rare tokens, which is best for translation: rules already cover the common ones.
    """
    gold = [(cut("".join(words)), words) for words in segmented if words]
    lines = [*_spread(list(raw), _MOST_RAW), *("".join(words) for _, words in gold)]
    dictionary = jieba_dictionary()
    lexicon = Lexicon.build(lines, dictionary)
    terms = {*terms, *(word for _, words in gold for word in words)}
    labelled = {"".join(words) for _, words in gold}
    # jieba's standard contradicts the labels' in places, so it only makes up for too few of them.
    wanted = _FEWER_TAUGHT - sum(map(len, labelled)) if gold or cautious else _MOST_TAUGHT
    taught = _spread([line for line in lines if line not in labelled], wanted) if wanted > 0 else []
    lessons = [_unlabelled_lesson(taught, lexicon, dictionary, cut, terms), Lesson(lexicon, gold, list(examples))]
    return UnknownWords(lexicon, fit(lessons, bool(gold)), bool(gold), 0.0 if gold else _MERGE_BONUS, cautious)
