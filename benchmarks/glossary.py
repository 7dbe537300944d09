"""Translate a task's test set with glossaries of 500 terms, and without.

The terms are phrases of the test set with the words that they are linked to in its references:
  agreeing   a random choice of those whose translation is in the reference of every line that has them
  invented   the most frequent, each with a translation that no model knows
A place is a line in which a term stands as a term. The translators take each line in turn, so that other load on the
machine slows them alike. Times include opening the model.

    OPENBLAS_NUM_THREADS=1 python benchmarks/glossary.py MODEL [--task ipc-zh-en] [--part dev]
"""

import argparse
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from measure import print_table
from tasks import bleu

import hiero
from hiero.memory.learning import learn
from hiero.memory.pairs import StoredPair
from hiero.text.files import read_lines
from hiero.text.normalize import fold_width, tidy
from hiero.text.terms import TermUse

TERMS = 500
_NO_TERM = re.compile(r"[^一-鿿 ]|[的或和与及于在其中用]")
_NO_NOUN_PHRASE = re.compile(r"[^a-z ]|\b(?:the|an?|of|for|or|and|with|by|in|to|on|from|at|as|being|having|not)\b")


def linked_phrases(source: list[str], target: list[str], links: list[tuple[int, int]]) -> Iterator[tuple[str, str]]:
    for start in range(len(source)):
        for end in range(start + 1, min(start + 3, len(source)) + 1):
            inside = [(i, j) for i, j in links if start <= i < end]
            if {i for i, _ in inside} == set(range(start, end)):
                first, last = min(j for _, j in inside), max(j for _, j in inside)
                term, translation = "".join(source[start:end]), " ".join(target[first : last + 1])
                fits = len(term) > 1 and not _NO_TERM.search(term) and not _NO_NOUN_PHRASE.search(translation)
                if fits and sum(first <= j <= last for _, j in links) == len(inside):
                    yield term, translation


def glossaries(translator: hiero.Translator, pairs: list[tuple[str, str]]) -> dict[str, dict[str, str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in learn([StoredPair(*pair, "") for pair in pairs], translator.text, translator.index):
        for source, target, links in pair.clauses:
            for term, translation in linked_phrases(source.split(), target.split(), links):
                found[term][translation] += 1
    usual = {term: counts.most_common(1)[0][0] for term, counts in found.items()}
    agreeing = [
        term
        for term in random.Random(0).sample(sorted(usual), 4 * TERMS)
        if all(usual[term] in target.lower() for source, target in pairs if term in source)
    ]
    frequent = sorted(usual, key=lambda term: -found[term].total())[:TERMS]
    letters = str.maketrans("0123456789", "bdfgklmnpr")
    return {
        "agreeing": {term: usual[term] for term in agreeing[:TERMS]},
        "invented": {term: f"Zq{str(number).translate(letters)}X unit" for number, term in enumerate(frequent)},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the measuring data")
    parser.add_argument("--task", default="ipc-zh-en")
    parser.add_argument("--part", default="test")
    arguments = parser.parse_args()
    plain, folder = hiero.Translator(arguments.model), arguments.data / "translate" / arguments.task
    languages = plain.source_language, plain.target_language
    sources, references = (list(read_lines(next(folder.glob(f"{arguments.part}.{code}*")))) for code in languages)
    chosen = {"none": {}, **glossaries(plain, list(zip(sources, references, strict=True)))}

    translators, seconds, outputs = {}, defaultdict(float), defaultdict(list)
    for source in sources:
        for name, terms in chosen.items():
            start = time.process_time()
            if name not in translators:
                translators[name] = hiero.Translator(arguments.model, glossary=terms, memory=False, threads=1)
            outputs[name].append(translators[name].translate(source))
            seconds[name] += time.process_time() - start

    def row(name: str, terms: dict[str, str]) -> list[str]:
        reader = plain.text.reader(translators[name].glossary)
        places = [
            (use.term.source, terms[use.term.source].lower() in line.lower())
            for source, line in zip(sources, outputs[name], strict=True)
            for use in reader.find(fold_width(tidy(source)))
            if isinstance(use, TermUse)
        ]
        lines = list(zip(sources, map(str.lower, outputs[name]), strict=True))
        used = {term for term in terms if any(term in s and terms[term].lower() in line for s, line in lines)}
        if missing := terms.keys() - used:
            print(f"{name}, not used:", *sorted(missing), file=sys.stderr)
        score = bleu(outputs[name], references, languages[1])
        kept, extra = f"{sum(said for _, said in places):,} of {len(places):,}", seconds[name] / seconds["none"] - 1
        return [
            name,
            f"{len(used)} of {len(terms)}",
            kept,
            f"{score.value:.2f}",
            f"{seconds[name]:.1f}",
            f"{extra:+.1%}",
        ]

    columns = ("glossary", "terms used", "places", "BLEU", "CPU s", "extra time")
    print_table(columns, (row(name, terms) for name, terms in chosen.items()))


if __name__ == "__main__":
    main()
