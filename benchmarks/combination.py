"""System combination: BLEU and TER beside the best single system, and the cost of tuning and running.

python benchmarks/combination.py --work WORK [--outputs FOLDER] [--equal] [--lm] [SET...]

`--outputs` adds Hiero's own systems: FOLDER/TASK/{dev,test}/*.txt, where TASK is ipc, pydocs or kyoto.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from measure import HIERO, Cost, argument_parser, measure, print_table

from hiero.text.files import read_lines
from hiero.tune.metrics import METRICS
from hiero.tune.scoring import Score, score

SETS = ("wmt09-de-en", "wmt09-multi-en", "wmt22-zh-en")
TASKS = {"ipc": "ipc-zh-en", "pydocs": "pydocs-zh-en", "kyoto": "kyoto-ja-en"}


class Part(NamedTuple):
    systems: list[Path]
    reference: Path


def public_part(folder: Path) -> Part:
    return Part(sorted(folder.glob("*.hyp")), folder / "ref.txt")


def ter(path: Path, references: list[str]) -> float:
    """As sacreBLEU's, which would take longer than all the rest."""
    metric, pairs = METRICS["ter"], zip(read_lines(path), references, strict=True)
    totals = sum(metric.statistics([line.lower()], [wanted.lower()])[0].astype(float) for line, wanted in pairs)
    return float(metric.value(totals[None])[0])


def cost_cell(cost: Cost) -> str:
    return f"{cost.cpu_seconds:.0f} s, {cost.peak_megabytes:,.0f} MB"


def rows(name: str, tune: Part, test: Part, work: Path, equal: bool, text: Path | None) -> Iterator[list[str]]:
    references, output, combiner = [list(read_lines(test.reference))], work / "output.txt", work / "combiner"

    def bleu(path: Path) -> Score:
        return score([list(read_lines(path))], references, "en", metrics=["bleu"])[0][0]

    def scores(path: Path) -> list[str]:
        found = bleu(path)
        return [f"{found.value:.2f}", f"{ter(path, references[0]):.2f}", f"{found.length_ratio:.3f}"]

    def combined(label: str, tune: Part | None, test: Part, *more: object) -> list[str]:
        tuning = ""
        if tune:
            arguments = [*tune.systems, "--ref", tune.reference, "-o", combiner, "--threads", 1, *more]
            tuning = cost_cell(measure([*HIERO, "combine", "tune", *arguments]))
        arguments = [*([combiner] if tune else []), *test.systems, "--threads", 1]
        running = cost_cell(measure([*HIERO, "combine", "run", *arguments], stdout=output))
        (work / f"{name}.{label.replace(' ', '-')}.txt").write_bytes(output.read_bytes())
        return [name, label, *scores(output), tuning, running]

    best = max(test.systems, key=lambda path: bleu(path).value)
    yield [name, f"best of {len(test.systems)}: {best.stem}", *scores(best), "", ""]
    if equal:
        yield combined("equal weights", None, test)
    yield combined("tuned", tune, test)
    if text:
        yield combined("tuned with a language model", tune, test, "--lm-text", text)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join([*SETS, *TASKS])}; by default all")
    parser.add_argument("--outputs", type=Path, help="the translations of Hiero's own systems")
    parser.add_argument("--equal", action="store_true", help="also run without tuning")
    parser.add_argument("--lm", action="store_true", help="also tune Hiero's systems with their training text")
    options = parser.parse_args()

    def parts(name: str) -> list[Part]:
        if name in SETS:
            return [public_part(options.data / "combine" / name / part) for part in ("tune", "test")]
        task = options.data / "translate" / TASKS[name]
        outputs = options.outputs / name
        return [Part(sorted((outputs / part).glob("*.txt")), task / f"{part}.en") for part in ("dev", "test")]

    def text(name: str) -> Path | None:
        return options.data / "translate" / TASKS[name] / "train.en.xz" if options.lm and name in TASKS else None

    names = options.sets or [*SETS, *(TASKS if options.outputs else ())]
    print_table(
        ("set", "output", "BLEU", "TER", "length", "tuning", "running"),
        (row for name in names for row in rows(name, *parts(name), options.work, options.equal, text(name))),
    )


if __name__ == "__main__":
    main()
