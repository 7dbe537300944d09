"""What each method does to BLEU and to time.

Each variant is tuned on half of the dev set (every other run of 50 lines). It is scored on the other half, ignoring
case, and compared with the first variant by paired bootstrap resampling. Times are CPU seconds on one thread. Variants
share the stages that they can, so a stage's time shows only in the first variant that needs it.

    python benchmarks/methods.py --work /tmp/work ipc-zh-en [default count ...]
"""

import argparse
import time
from collections import Counter
from itertools import compress
from typing import Any

from measure import argument_parser, print_table
from tasks import bleu, p_value, task_texts

import hiero
from hiero import ForcedAlignment, Quality, TuningOptions
from hiero.checks.content_words import ContentWords
from hiero.checks.negation import Negations

COLUMNS = ("variant", "BLEU", "p", "length", "content words kept", "negations lost")
COLUMNS += ("optional stages, s", "tuning, s", "ms a sentence", "rules used")
OPTIONAL_STAGES = ("Network", "Word classes", "Forced alignment", "Senses")
VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    **{tuner: {"tuning": TuningOptions(tuner)} for tuner in ("mert", "mira", "pro")},
    "no-sparse": {"quality": Quality(sparse=False)},
    "orientation": {"orientation": True},
    "sense": {"quality": Quality(sense_similarity=True)},
    **{m: {"quality": Quality(forced_alignment=ForcedAlignment(m))} for m in ("count", "interpolated", "features")},
    "count-fixed": {"quality": Quality(forced_alignment=ForcedAlignment(singletons="fixed"))},
    "phrase": {"system": "phrase"},
    "phrase-no-orientation": {"system": "phrase", "orientation": False},
    "phrase-count": {"system": "phrase", "quality": Quality(forced_alignment=ForcedAlignment())},
    "no-class-model": {"quality": Quality(class_model=False)},
    "no-network": {"quality": Quality(network=False)},
    "plain": {"quality": Quality(network=False, class_model=False, sparse=False)},
    "best": {"quality": "best"},
}


def meaning_kept(sources: list[str], output: list[str], references: list[str], languages: list[str]) -> list[str]:
    """The share of the references' content words that the output has, and its lines that lose a negation."""
    content = ContentWords(languages[1]).among
    counts = [[Counter(content(line)) for line in pair] for pair in zip(output, references, strict=True)]
    share = sum((found & wanted).total() for found, wanted in counts) / sum(wanted.total() for _, wanted in counts)
    return [f"{share:.1%}", str(list(map(Negations(*languages), sources, output)).count("lost"))]


def run_variant(name: str, first: list[list[str]], arguments: argparse.Namespace) -> list[str]:
    """`first` holds the first variant's output, once there is one."""
    task, *languages = arguments.task.split("-")
    corpus, dev = (task_texts(arguments.data, arguments.task, part) for part in ("train", "dev"))
    tuning, (sources, references) = (
        [list(compress(lines, (row // 50 % 2 == half for row in range(len(lines))))) for lines in dev]
        for half in (0, 1)
    )
    model = arguments.work / task
    report = hiero.train(*languages, corpus, model, dev=tuning, force=True, threads=1, **VARIANTS[name])
    seconds = {stage: cost.cpu_seconds for stage, cost in report.costs.items()}

    start = time.process_time()
    output = hiero.Translator(model, threads=1, memory=False).translate(sources)
    milliseconds = 1000 * (time.process_time() - start) / len(sources)
    (arguments.work / f"{task}.{name}.txt").write_text("".join(f"{line}\n" for line in output), "utf-8")
    first[:], score = first or [output], bleu(output, references, languages[1])
    return [
        name,
        f"{score.value:.2f}",
        f"{p_value(first[0], output, references, languages[1]):.2f}",
        f"{score.length_ratio:.3f}",
        *meaning_kept(sources, output, references, languages),
        f"{sum(seconds.get(stage, 0) for stage in OPTIONAL_STAGES):.0f}",
        f"{seconds.get('Tuning', 0):.0f}",
        f"{milliseconds:.1f}",
        f"{report.notes.get('forced alignment: rules used', 0):,}",
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("task", help="a folder of DATA/translate")
    parser.add_argument("variants", nargs="*", default=list(VARIANTS), help=", ".join(VARIANTS))
    arguments, first = parser.parse_args(), list[list[str]]()
    print_table(COLUMNS, (run_variant(name, first, arguments) for name in arguments.variants))


if __name__ == "__main__":
    main()
