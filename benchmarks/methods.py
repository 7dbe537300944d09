"""What the rule models and the phrase-based system do to BLEU and to time.

Each variant is tuned on half of the dev set (every other run of 50 lines). It is scored on the other half, ignoring
case, and compared with the first variant by paired bootstrap resampling. Times are CPU seconds on one thread. Variants
share the stages that they can, so training time is given only for their own stages and for tuning.

    python benchmarks/methods.py --work /tmp/work ipc-zh-en [default count ...]
"""

import argparse
import time
from itertools import compress
from typing import Any

from measure import argument_parser, print_table

import hiero
from hiero import ForcedAlignment, Quality, TuningOptions
from hiero.text.files import read_lines

COLUMNS = ("variant", "BLEU", "p", "own stages, s", "tuning, s", "ms a sentence", "rules used")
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


def run_variant(name: str, first: list[list[str]], arguments: argparse.Namespace) -> list[str]:
    """`first` holds the first variant's output, once there is one."""
    data, (task, *languages) = arguments.data / "translate" / arguments.task, arguments.task.split("-")
    dev = [list(read_lines(data / f"dev.{language}")) for language in languages]
    tuning, (sources, references) = (
        [list(compress(lines, (row // 50 % 2 == half for row in range(len(lines))))) for lines in dev]
        for half in (0, 1)
    )
    corpus, model = [data / f"train.{language}.xz" for language in languages], arguments.work / task
    report = hiero.train(*languages, corpus, model, dev=tuning, force=True, threads=1, **VARIANTS[name])
    seconds = {stage: cost.cpu_seconds for stage, cost in report.costs.items()}

    start = time.process_time()
    output = hiero.Translator(model, threads=1, memory=False).translate(sources)
    milliseconds = 1000 * (time.process_time() - start) / len(sources)
    (arguments.work / f"{task}.{name}.txt").write_text("".join(f"{line}\n" for line in output), "utf-8")
    bleu = hiero.score([*first, output], [references], languages[1], metrics=["bleu"], lowercase=True)[-1][0]
    first[:] = first or [output]
    return [
        name,
        f"{bleu.value:.2f}",
        "" if bleu.p_value is None else f"{bleu.p_value:.2f}",
        f"{seconds.get('Forced alignment', 0) + seconds.get('Senses', 0):.0f}",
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
