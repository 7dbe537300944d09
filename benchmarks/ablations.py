"""Dev BLEU under each aligner, and with each part of the text pipeline switched off.

Models have no network or class model and keep their starting weights, so that tuning's own variance does not hide small
effects. Each is compared with the first by paired bootstrap resampling.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from measure import argument_parser, print_table
from tasks import bleu, p_value, task_texts

import hiero
from hiero.grammar.lattice import Lattice
from hiero.model.quality import Quality
from hiero.text.options import TextOptions
from hiero.text.recaser import Recaser

TASKS = {"ipc-zh-en": 1, "pydocs-zh-en": 2, "kyoto-ja-en": 12}  # train on every nth pair
DEV_LINES, POP_LIMIT = 1000, 30
VARIANTS: dict[str, dict[str, Any]] = {
    "joint": {},
    "itg": {"aligner": "itg"},
    "ibm4": {"aligner": "ibm4"},
    "hp-ditg": {"aligner": "hp-ditg"},
    "no-unk": {"text_options": TextOptions(unknown_words=False)},
    "no-entities": {"text_options": TextOptions(entities=False)},
    "no-alternatives": {"text_options": TextOptions(alternatives=False)},
    "no-clauses-or-frames": {"text_options": TextOptions(clauses=False, claim_frames=False)},
}
_ONLY_FOR = {"hp-ditg": "-ja-", "no-unk": "-zh-"}


class MostFrequentCase(Recaser):
    """The baseline: each word's usual spelling, and a capital at the start if most lines have one."""

    def recase(self, words: Sequence[str], fixed: Mapping[int, str] | None = None) -> list[str]:
        spellings = [self.most_frequent(word) for word in words]
        if spellings and self.capitalises_lines:
            spellings[0] = spellings[0][0].upper() + spellings[0][1:]
        return [(fixed or {}).get(place, spelling) for place, spelling in enumerate(spellings)]


def translations(model: Path, sources: list[str]) -> tuple[list[str], list[str]]:
    """The same derivations under the model's recaser and under the baseline."""
    translator = hiero.Translator(model, pop_limit=POP_LIMIT)
    text = translator.text
    sentences = [text.read(line) for line in sources]
    results = [[translator.decoder.translate(Lattice(piece)) for piece in one.pieces] for one in sentences]
    baseline = MostFrequentCase(*(getattr(text.recaser, field.name) for field in fields(Recaser)))
    ours, plain = (list(map(writer.write, sentences, results)) for writer in (text, replace(text, recaser=baseline)))
    return ours, plain


def rows(data: Path, work: Path, task: str, variants: list[str]) -> Iterator[list[str]]:
    corpus = [lines[:: TASKS[task]] for lines in task_texts(data, task, "train")]
    sources, references = (lines[:DEV_LINES] for lines in task_texts(data, task, "dev"))
    gold = [data / "align" / "ja-en" / f"dev.{end}" for end in ("src", "tgt", "gold")]
    first: list[str] = []
    for name in (name for name in variants if _ONLY_FOR.get(name, "") in task):
        hiero.train(
            *task.split("-")[1:],
            corpus,
            work / task,
            dev=(sources[:1], references[:1]),  # too few to tune on
            gold=gold if name == "hp-ditg" else None,
            quality=Quality(network=False, class_model=False),
            force=True,
            threads=1,
            **{"aligner": "joint", **VARIANTS[name]},
        )
        ours, plain = translations(work / task, sources)
        first = first or ours
        uncased, cased = bleu(ours, references), (bleu(lines, references, cased=True).value for lines in (ours, plain))
        figures = uncased.value, p_value(first, ours, references), uncased.length_ratio, *cased
        yield [task, name, *(f"{figure:.2f}" for figure in figures)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    options = parser.parse_args()
    print_table(
        ("task", "variant", "BLEU", "p", "length ratio", "cased BLEU", "cased, most frequent case"),
        (row for task in options.tasks for row in rows(options.data, options.work, task, options.variants)),
    )


if __name__ == "__main__":
    main()
