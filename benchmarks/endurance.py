"""Killing, interrupting and long running, done to the real commands.

python benchmarks/endurance.py --work /tmp/work kills              # train the demo corpus, kill it, resume it
python benchmarks/endurance.py --work /tmp/work interrupts         # how long Ctrl-C takes
python benchmarks/endurance.py --work /tmp/work memory --model M   # a Japanese model, over 100,000 sentences
"""

import argparse
import random
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import psutil
from measure import HIERO, argument_parser, measure, model_contents, print_table

from hiero.text.files import read_lines

DEMO = Path(__file__).parents[1] / "grammars" / "demo"
SENTENCES, LONGEST_SENTENCE = 100_000, 12  # characters


def stopped(arguments: Sequence[object], cpu_seconds: float, number: int) -> tuple[float, int, str]:
    """Signal a command once it has used this much time. Return how long it then took to end, its status and its log."""
    with psutil.Popen(
        [*HIERO, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and sum(process.cpu_times()[:2]) < cpu_seconds:
            time.sleep(0.02)
        if process.poll() is None:
            process.send_signal(number)
        start, log = time.perf_counter(), process.communicate()[1]
        return time.perf_counter() - start, process.returncode, log


def kills(arguments: argparse.Namespace) -> None:
    model, draw = arguments.work / "killed", random.Random(0)
    train = ["train", "-s", "zh", "-t", "en", "--corpus", DEMO / "train.zh", DEMO / "train.en", "--threads", 1]
    train += ["--network", "--class-model", "-o", model]

    def clear() -> None:
        for folder in model, model.with_suffix(".work"):
            shutil.rmtree(folder, ignore_errors=True)

    def trials() -> Iterator[list[object]]:
        killed = 0
        while killed < 20:
            clear()
            _, status, log = stopped(train, moment := draw.uniform(0, whole.cpu_seconds), signal.SIGKILL)
            if status == -signal.SIGKILL:
                killed += 1
                measure([*HIERO, *train])
                yield [f"{moment:.2f}", (log.splitlines() or ["start-up"])[-1][:30], model_contents(model) == expected]

    clear()
    whole, expected = measure([*HIERO, *train]), model_contents(model)
    print_table(("killed at CPU second", "during", "same bytes"), trials())


def interrupts(arguments: argparse.Namespace) -> None:
    raw, tokenised = (arguments.data / kind / "ipc-zh-en" for kind in ("translate", "tokenised"))
    texts = [next(raw.glob(f"train.{end}*")) for end in ("zh", "en")]
    *tokens, links = (tokenised / f"train.{end}.xz" for end in ("src", "tgt", "links"))
    commands = {
        "train": ["train", "-s", "zh", "-t", "en", "--corpus", *texts],
        "align": ["align", *tokens, "--model", "ibm4"],
        "extract": ["extract", *tokens, links],
        "lm build": ["lm", "build", arguments.data / "tokenised" / "kyoto-ja-en" / "train.tgt.xz"],
    }
    if arguments.model:
        test = arguments.data / "translate" / "kyoto-ja-en" / "test.ja"
        commands["translate"] = ["translate", arguments.model, test, "--pop-limit", 100_000]
    (folder := arguments.work / "interrupted").mkdir(exist_ok=True)

    def trial(name: str) -> list[object]:
        seconds, status, _ = stopped([*commands[name], "-o", folder / "out"], 3, signal.SIGINT)
        return [name, f"{seconds:.2f}", status, [path.name for path in folder.iterdir()]]

    print_table(("command", "seconds to end", "status", "left behind"), map(trial, commands))


def memory(arguments: argparse.Namespace) -> None:
    lines = read_lines(arguments.data / "translate" / "kyoto-ja-en" / "train.ja.xz")
    clauses = dict.fromkeys(part for line in lines for part in line.split("、") if 0 < len(part) <= LONGEST_SENTENCE)
    (source := arguments.work / "short.ja").write_text(
        "".join(f"{part}\n" for part in islice(clauses, SENTENCES)), "utf-8"
    )
    command = [*HIERO, "translate", arguments.model, source, "--no-memory", "--threads", "1"]
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:

        def sizes() -> Iterator[list[object]]:
            for done, _ in enumerate(process.stdout, 1):
                if done % 10_000 == 9990:  # while it is still running
                    used = process.memory_info()
                    yield [f"{done + 10:,}", (used.rss - used.shared) >> 20, used.shared >> 20]

        print_table(("sentences", "private MB", "mapped files, MB"), sizes())


def main() -> None:
    parts = {part.__name__: part for part in (kills, interrupts, memory)}
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", type=Path, help="from Japanese")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
