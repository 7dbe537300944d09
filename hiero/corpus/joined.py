"""Sentence pairs in one file, as fast_align takes them: `source ||| target`."""

import re

from hiero.core.errors import InputError
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.files import StrPath, read_text_blocks

_SPACE = " \t\r\v\f\u3000"
_SEPARATOR = re.compile(rf"\|\|\|(?<![^{_SPACE}]...)(?![^{_SPACE}])")


def read_joined(path: StrPath, encoding: str = "utf-8") -> ParallelCorpus:
    """A blank line is a pair of empty sentences."""
    source_words, target_words = Vocabulary(), Vocabulary()
    sources, targets, number = [], [], 0
    for block in read_text_blocks(path, encoding):
        pairs = []
        for line in block[:-1].split("\n"):
            number += 1
            sides = _SEPARATOR.split(line) if line.strip(_SPACE) else ["", ""]
            if len(sides) == 1:
                remedy = "Write each pair as `source ||| target`, with the spaces, or give two files"
                raise InputError(path, number, "this line has no ||| between source and target", remedy)
            if len(sides) > 2:
                remedy = "Keep just `source ||| target`; if ||| is a word of the text, give two files"
                raise InputError(path, number, "this line has more than one |||", remedy)
            pairs.append(sides)
        sources.append(source_words.encode("".join(f"{source}\n" for source, _ in pairs)))
        targets.append(target_words.encode("".join(f"{target}\n" for _, target in pairs)))
    return ParallelCorpus(Ragged.concatenate(sources), Ragged.concatenate(targets), source_words, target_words)
