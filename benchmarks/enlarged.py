"""A corpus several times the size of a real one, whose vocabulary and n-grams grow as they would in new text.

The first copy is the original. In each other copy, half of the word types outside the commonest are replaced: rare ones
by invented words, and the others by a word of about the same frequency.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from hiero.text.files import read_lines

FIXED_WORDS, RARE_COUNT, REPLACED_SHARE = 50, 3, 0.5
SYLLABLES = {
    "ja": list("カキクケコサシスセソタチツテトナニヌネノマミムメモラリルレロ"),
    "en": [consonant + vowel for consonant in "kstnmr" for vowel in "aiueo"],
}


def tokens_of(path: Path, language: str) -> Iterator[str]:
    """Tokens that give back the text when they are joined."""
    import fugashi

    tagger = fugashi.Tagger()
    for line in read_lines(path):
        if language == "ja":
            yield from (token for word in tagger(line) for token in (word.white_space, word.surface) if token)
        else:
            yield from re.findall(r"[A-Za-z]+|[^A-Za-z]+", line)
        yield "\n"


def enlarge(path: Path, language: str, copies: int, output: Path) -> None:
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    text = np.fromiter(map(ids.__getitem__, tokens_of(path, language)), np.int32)
    words, counts = np.array(list(ids), object), np.bincount(text)
    ranked = np.array([word for word in np.argsort(-counts, kind="stable") if words[word].isalpha()])[FIXED_WORDS:]
    random = np.random.default_rng(list(language.encode()))
    with output.open("w", encoding="utf-8") as file:
        for copy in range(copies):
            chosen = ranked[random.random(len(ranked)) < (REPLACED_SHARE if copy else 0)]
            common, rare = chosen[counts[chosen] > RARE_COUNT], chosen[counts[chosen] <= RARE_COUNT]
            spelt = words.copy()
            spelt[common] = words[common[np.argsort(np.arange(len(common)) + random.normal(0, 20, len(common)))]]
            spelt[rare] = ["".join(row) for row in random.choice(SYLLABLES[language], (len(rare), 5)).tolist()]
            for piece in np.array_split(text, 100):
                file.write("".join(spelt[piece].tolist()))
