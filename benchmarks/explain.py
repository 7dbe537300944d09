"""How long explanations take, and why each reference translation of a test set is not the one given."""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from measure import print_table

import hiero
from hiero.text.files import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "source", "reference"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--every", type=int, default=10, help="take every nth line")
    arguments = parser.parse_args()
    translator = hiero.Translator(arguments.model, memory=False)
    pairs = list(zip(read_lines(arguments.source), read_lines(arguments.reference), strict=True))[:: arguments.every]
    times: dict[str, list[float]] = {"alone": [], "with the reference as wanted": []}
    causes: Counter[str] = Counter()
    gap, untraced = 0.0, 0
    for source, reference in pairs:
        for wanted, seconds in zip((None, reference), times.values(), strict=True):
            start = time.process_time()
            found = hiero.explain(translator, source, wanted)
            seconds.append(time.process_time() - start)
        causes[found.verdict.cause] += 1
        rules = [rule for derivation in found.derivations for rule in derivation.rules]
        gap = max(gap, abs(sum(rule.score for rule in rules) - sum(own.score for own in found.decoded.translations)))
        untraced += sum(rule.kind == "learnt" and not rule.pairs for rule in rules)
    print_table(
        [f"{len(pairs)} lines", "median, CPU ms", "slowest"],
        ([name, f"{1000 * statistics.median(own):.0f}", f"{1000 * max(own):.0f}"] for name, own in times.items()),
    )
    print(f"\nCauses: {dict(causes.most_common())}")
    print(f"Largest gap between the rules' sum and the score: {gap:.1g}. Learnt rules without a pair: {untraced}.")


if __name__ == "__main__":
    main()
