from typing import NamedTuple

import numpy as np
import pytest

from align import Bitext, Gold
from hiero.core.ragged import Ragged


class Toy(NamedTuple):
    bitext: Bitext
    links: Ragged

    def gold(self, pairs):
        part = self.bitext.select(pairs)
        return Gold(part.source, part.target, self.links.select(pairs))


@pytest.fixture(scope="session")
def toy():
    """Word-for-word translations in which some neighbours swap, and some words gain an article that belongs to them."""
    random = np.random.default_rng(0)
    words, article = 60, 60
    sources, targets, links = [], [], []
    for _ in range(400):
        source = random.permutation(words)[: random.integers(3, 10)].tolist()
        order = list(range(len(source)))
        for k in range(0, len(order) - 1, 2):
            if source[k] % 4 == 0:
                order[k : k + 2] = k + 1, k
        made = [(i, word) for i in order for word in [article] * (source[i] % 3 == 0) + [source[i]]]
        sources.append(source)
        targets.append([word for _, word in made])
        links.append(sorted((i, j) for j, (i, _) in enumerate(made)))
    vocabularies = [f"s{word}" for word in range(words)], [f"t{word + 100}" for word in range(words + 1)]
    bitext = Bitext.checked(Ragged.from_rows(sources), Ragged.from_rows(targets), *vocabularies)
    return Toy(bitext, Ragged.from_rows(links, 2))
