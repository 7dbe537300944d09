"""Train and translate each task with default settings, from raw text to raw text, and time the cdec chain beside it.

Times are CPU seconds, start-up and loading included, except the wait for the first line, which is elapsed time.
BLEU is sacreBLEU's, ignoring case, and no line is answered from the memory. The models stay in the work folder.

    python benchmarks/translate.py --work /tmp/work [--peers BIN] [ipc-zh-en ...]
"""

import argparse
import shlex
from itertools import islice
from pathlib import Path

from cdec_chain import time_chain
from measure import HIERO, argument_parser, measure, print_table
from tasks import bleu

from hiero.text.files import read_lines

TASKS = ("ipc-zh-en", "pydocs-zh-en", "kyoto-ja-en")
COLUMNS = ("task", "BLEU", "cased BLEU", "length ratio", "train, s", "peak MB", "ms a sentence", "first line, s")
PEER_COLUMNS = ("cdec chain, s", "cdec ms a sentence")


def plain_copy(path: Path, copy: Path, limit: int | None) -> Path:
    copy.write_text("".join(f"{line}\n" for line in islice(read_lines(path), limit)), "utf-8")
    return copy


def run_task(task: str, arguments: argparse.Namespace) -> list[str]:
    name, *languages = task.split("-")
    source, target = reversed(languages) if arguments.reverse else languages
    data, work = arguments.data / "translate" / task, arguments.work / f"{name}-{source}-{target}"
    work.mkdir(exist_ok=True)
    limits = {"train": arguments.pairs, "dev": arguments.lines, "test": arguments.lines}
    parts = {
        part: {
            language: plain_copy(next(data.glob(f"{part}.{language}*")), work / f"{part}.{language}", limit)
            for language in (source, target)
        }
        for part, limit in limits.items()
    }
    model, output, test = work / "model", work / "output", parts["test"][source]
    threads = ("--threads", arguments.threads)
    texts = ("--corpus", *parts["train"].values(), "--dev", *parts["dev"].values())
    settings = ("-s", source, "-t", target, *threads)
    training = measure([*HIERO, "train", *settings, *texts, "-o", model, "--force", *shlex.split(arguments.options)])
    translating = measure([*HIERO, "translate", model, "--no-memory", *threads], test, output)
    first_line = measure([*HIERO, "translate", model, *threads], plain_copy(test, work / "first", 1))

    lines, references = list(read_lines(output)), list(read_lines(parts["test"][target]))
    uncased, cased = bleu(lines, references, target), bleu(lines, references, target, cased=True)
    row = [f"{name}-{source}-{target}", f"{uncased.value:.2f}", f"{cased.value:.2f}", f"{uncased.length_ratio:.3f}"]
    row += [f"{training.cpu_seconds:.0f}", f"{training.peak_megabytes:,.0f}"]
    row += [f"{1000 * translating.cpu_seconds / len(lines):.1f}", f"{first_line.wall_seconds:.2f}"]
    if arguments.peers:
        peer = time_chain(arguments.peers, work / "cdec", parts)
        row += [f"{peer.training_seconds:.0f}", f"{1000 * peer.translating_seconds / len(lines):.1f}"]
    return row


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("tasks", nargs="*", default=TASKS, help="folders of DATA/translate")
    parser.add_argument("--reverse", action="store_true", help="translate out of English")
    parser.add_argument("--pairs", type=int, help="train on just the first PAIRS pairs")
    parser.add_argument("--lines", type=int, help="use just the first LINES lines of the dev and test sets")
    parser.add_argument("--options", default="", help='more for hiero train, as in --options="--aligner itg"')
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    columns = COLUMNS + PEER_COLUMNS if arguments.peers else COLUMNS
    print_table(columns, (run_task(task, arguments) for task in arguments.tasks))


if __name__ == "__main__":
    main()
