"""Chiang's extraction by brute force, straight from its definition, and small random corpora to try it on."""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations

from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar import Limits
from hiero.grammar.lookup import sentence_rules, spell_rules
from hiero.grammar.symbols import Gap


def random_pairs(seed, count=5, longest=7):
    """(source words, target words, links), with repeats, reordering, unlinked words and empty sides."""
    rng = random.Random(seed)
    pairs = []
    for _ in range(count):
        source = rng.choices("abcN", k=rng.randint(0, longest))
        order = sorted(range(len(source)), key=lambda i: i + rng.gauss(0, 0.8))
        target, links = [], set()
        for i in order:
            if rng.random() < 0.15:
                target.append(rng.choice("xyN"))
            if rng.random() < 0.85:
                links.add((i, len(target)))
                target.append(source[i].upper() if rng.random() < 0.8 else "x")
        if source and target and rng.random() < 0.4:
            links.add((rng.randrange(len(source)), rng.randrange(len(target))))
        pairs.append((source, target, sorted(links)))
    return pairs


def random_limits(seed):
    rng = random.Random(seed)
    return Limits(
        max_span=rng.choice([3, 5, 10, 32]),
        max_symbols=rng.choice([1, 3, 5, 5, 7]),
        max_gaps=rng.choice([0, 1, 2, 2, 2, 3]),
        min_gap=rng.choice([1, 1, 2]),
        slack=rng.choice([0, 0, 1, 2, 32]),
        gap_slack=rng.choice([0, 0, 1, 32]),
        shared_counts=rng.random() < 0.5,
    )


def encode(pairs):
    source_words, target_words = Vocabulary(), Vocabulary()
    source = Ragged.from_rows([source_words.add(word) for word in pair[0]] for pair in pairs)
    target = Ragged.from_rows([target_words.add(word) for word in pair[1]] for pair in pairs)
    return ParallelCorpus(source, target, source_words, target_words), Ragged.from_rows((p[2] for p in pairs), 2)


def phrase_pairs(source, target, links, max_span, slack):
    def spans(words):
        return [range(i, j) for i, j in combinations(range(len(words) + 1), 2) if j - i <= max_span]

    for f in spans(source):
        for e in spans(target):
            touching = [(i, j) for i, j in links if i in f or j in e]
            if not touching or not all(i in f and j in e for i, j in touching):
                continue
            linked_f, linked_e = zip(*touching, strict=True)
            if max(min(linked_f) - f[0], f[-1] - max(linked_f), min(linked_e) - e[0], e[-1] - max(linked_e)) <= slack:
                yield f, e


def _cut(span, holes):
    """The positions of a span, with each hole as one Gap."""
    starts = {hole[0]: Gap("X", number) for number, hole in enumerate(holes, 1)}
    return [starts.get(i, i) for i in span if i in starts or not any(i in hole for hole in holes)]


def _rules_of(pair, f, e, inner, limits, anchored):
    source, target, links = pair
    inner = [(a, b) for a, b in inner if set(a) <= set(f) and set(b) <= set(e) and len(a) >= limits.min_gap]
    for count in range(limits.max_gaps + 1):
        for holes in combinations(inner, count):
            if any(a.stop >= c.start or set(b) & set(d) for (a, b), (c, d) in combinations(holes, 2)):
                continue
            left, right = _cut(f, [hole[0] for hole in holes]), _cut(e, [hole[1] for hole in holes])
            inside = tuple((left.index(i), right.index(j)) for i, j in links if i in left)
            words = [
                [text[i] if isinstance(i, int) else i for i in side] for text, side in ((source, left), (target, right))
            ]
            if inside and len(left) <= limits.max_symbols and _keeps_anchors(*words, inside, anchored):
                yield tuple(words[0]), tuple(words[1]), inside


def _keeps_anchors(source, target, links, anchored):
    ones = [
        (i, j)
        for i, j in links
        if source[i] == target[j] and sum(a == i or b == j for a, b in links) == 1 and source[i] in anchored
    ]
    return len(ones) == sum(word in anchored for word in source) == sum(word in anchored for word in target)


def brute_force(pairs, limits, anchored=()):
    """{(source side, target side): {links: count}}"""
    rules = defaultdict(Counter)
    for pair in pairs:
        inner = list(phrase_pairs(*pair, limits.max_span, limits.gap_slack))
        for f, e in phrase_pairs(*pair, limits.max_span, limits.slack):
            found = list(_rules_of(pair, f, e, inner, limits, anchored))
            for source, target, links in found:
                rules[source, target][links] += 1 / len(found) if limits.shared_counts else 1
    return rules


class Lexicon:
    """Koehn's lexical weights. None is the empty word."""

    def __init__(self, pairs):
        self.counts, self.source_totals, self.target_totals = Counter(), Counter(), Counter()
        for source, target, links in pairs:
            self.counts.update((source[i], target[j]) for i, j in links)
            self.counts.update((word, None) for i, word in enumerate(source) if all(i != link[0] for link in links))
            self.counts.update((None, word) for j, word in enumerate(target) if all(j != link[1] for link in links))
        for (f, e), count in self.counts.items():
            self.source_totals[f] += count
            self.target_totals[e] += count

    def weights(self, source, target, links):
        e_given_f = f_given_e = 0
        for j, e in enumerate(target):
            given = [source[a] for a, b in links if b == j] or [None]
            if isinstance(e, str):
                e_given_f += math.log(sum(self.counts[f, e] / self.source_totals[f] for f in given) / len(given))
        for i, f in enumerate(source):
            given = [target[b] for a, b in links if a == i] or [None]
            if isinstance(f, str):
                f_given_e += math.log(sum(self.counts[f, e] / self.target_totals[e] for e in given) / len(given))
        return e_given_f, f_given_e


def spelt(streams, symbols):
    """{(source side, target side): RuleView}"""
    views = [view for rules in streams for view in spell_rules(rules, symbols)]
    rules = {(view.source, view.target): view for view in views}
    assert len(rules) == len(views)
    return rules


def on_demand(source, sentences):
    found = (sentence_rules(source, words, 32) for words in sentences)
    return {key: view for rules, symbols in found for key, view in spelt([rules], symbols).items()}
