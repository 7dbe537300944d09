import random

import numpy as np
import pytest

from hiero.core.progress import silent
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.neural.training import Trainer


def toy_pair(generator):
    """A far word decides how `bank` is translated, and whether `p q` swaps. No rule is long enough to see that."""
    clue = generator.choice(["river", "money"])
    middle = [f"w{generator.randrange(20)}" for _ in range(generator.randint(6, 8))]
    source = [clue, *middle, "p", "q", "bank"]
    order = list(range(len(source)))
    if clue == "river":
        order[-3], order[-2] = order[-2], order[-3]
    target = [source[i].upper() for i in order[:-1]] + ["SHORE" if clue == "river" else "LENDER"]
    return source, target, sorted((i, j) for j, i in enumerate(order))


@pytest.fixture(scope="session")
def toy():
    generator = random.Random(0)
    sources, targets, links = zip(*(toy_pair(generator) for _ in range(1500)), strict=True)
    words = Vocabulary(), Vocabulary()
    sides = [
        vocabulary.encode("".join(" ".join(line) + "\n" for line in lines))
        for vocabulary, lines in zip(words, (sources, targets), strict=True)
    ]
    return ParallelCorpus(*sides, *words), Ragged.from_rows(links, 2)


@pytest.fixture(scope="session")
def network(toy):
    trainer = Trainer(*toy, seed=0)
    trainer.run(np.arange(len(toy[0])), 4, silent)
    return trainer.network
