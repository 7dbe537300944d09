"""Choosing the pairs to tune on, and giving later stages the training text without them."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.model import dev_set
from hiero.model.inputs import Corpus, TextSource
from hiero.model.stages.aligning import load_links
from hiero.model.stages.reading import load_bitext, load_monolingual
from hiero.model.stages.tokenising import load_corpus, load_tokens
from hiero.model.work import Job

_FORMAT, _HIDDEN, _PAIRS = Format("list of hidden lines", 1), "hidden.bin", "pairs.json"


def read_dev(job: Job, dev: Corpus, references: Sequence[TextSource], languages: Sequence[str], encoding: str) -> None:
    (job.folder / _PAIRS).write_text(json.dumps(dev_set.read_pairs(dev, references, languages, encoding)))


def _load_pairs(folder: Path) -> list[dev_set.Pair]:
    return list(map(tuple, json.loads((folder / _PAIRS).read_bytes())))


def hold_out(job: Job, corpus: Path, tokens: Path, dev: Path | None, monolingual: Path | None, *, seed: int) -> None:
    bitext, lines = load_bitext(corpus), load_tokens(tokens).lines
    candidates = _load_pairs(dev) if dev else bitext.pairs(dev_set.held_out_lines(np.unique(lines), seed))
    split = dev_set.split(candidates, bitext, load_monolingual(monolingual), seed)
    hidden = split.hidden_pairs[lines]
    tunable = len(split.pairs) >= dev_set.FEWEST_SENTENCES and not hidden.all()
    (job.folder / _PAIRS).write_text(json.dumps(split.pairs if tunable else []))
    write_arrays(job.folder / _HIDDEN, _FORMAT, {"pairs": hidden, "monolingual": split.hidden_monolingual}, {})


def load_split(folder: Path) -> dev_set.Split:
    """Its `hidden_pairs` are rows of the tokenised corpus. It has no pairs if there are too few to tune on."""
    stored = ArrayFile(folder / _HIDDEN, _FORMAT)
    return dev_set.Split(_load_pairs(folder), stored.array("pairs", bool), stored.array("monolingual", bool))


def load_aligned(tokens: Path, links: Path, held_out: Path | None) -> tuple[ParallelCorpus, Ragged]:
    """The pairs that a part of the model may learn from, and their links."""
    corpus, all_links = load_corpus(tokens), load_links(links)
    if held_out is None:
        return corpus, all_links
    shown = ~load_split(held_out).hidden_pairs
    return corpus.select(shown), all_links.select(shown)
