"""Model-written text, and systems that each spoil it in their own way."""

import random

import pytest

from hiero.combine import Combiner

NOUNS = "shaft housing valve spring lever piston sensor frame gear plate wheel cover nozzle pump blade rod".split()  # noqa: SIM905
VERBS = "holds drives turns faces supports touches seals guides".split()  # noqa: SIM905
KINDS = "upper lower hollow elastic rigid outer inner movable".split()  # noqa: SIM905


def sentence(rng):
    parts = [f"{rng.choice(KINDS)} {rng.choice(NOUNS)}" for _ in range(3)]
    return f"The {parts[0]} ({rng.randrange(10, 99)}) {rng.choice(VERBS)} the {parts[1]}, near a {parts[2]} from Bosch."


def spoilt(line, rate, rng):
    def word(text):
        kind = next((kind for kind in (NOUNS, VERBS, KINDS) if text in kind), None)
        return rng.choice(kind) if kind and rng.random() < rate else text

    return " ".join(map(word, line.split()))


@pytest.fixture(scope="session")
def make_text():
    """References, and for each name a system that gets that share of its words wrong."""

    def make(size, seed=0, **rates):
        rng = random.Random(seed)
        references = [sentence(rng) for _ in range(size)]
        return {name: [spoilt(line, rate, rng) for line in references] for name, rate in rates.items()}, references

    return make


@pytest.fixture(scope="session")
def tuned(make_text):
    systems, references = make_text(80, good=0.03, weak=0.5, weaker=0.6)
    return Combiner.tune(systems, [references], lm_text=make_text(50, seed=9)[1], threads=1)
