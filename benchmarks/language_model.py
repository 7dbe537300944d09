"""Language models beside KenLM: n-gram counts, perplexity, and the cost of going from text or ARPA to a table.

python benchmarks/language_model.py --peers PEERS --work WORK [TASK...]

The comparison needs `lmplz` and `build_binary` in PEERS, and the `kenlm` package.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from measure import HIERO, Cost, argument_parser, measure, print_table, unpacked

TASKS = ("ipc-zh-en", "pydocs-zh-en", "kyoto-ja-en")


def costs(*steps: Cost) -> str:
    return f"{sum(step.cpu_seconds for step in steps):.1f} s, {max(step.peak_megabytes for step in steps):,.0f} MB"


def megabytes(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.1f} MB"


def arpa_counts(path: Path) -> str:
    with path.open("rb") as file:
        return "; ".join(f"{int(count):,}" for count in re.findall(rb"ngram \d+=(\d+)", file.read(1000)))


def score(model: Path, text: Path, work: Path) -> tuple[list[float], str]:
    """Hiero's sentence scores and perplexity."""
    log = measure([*HIERO, "lm", "score", model, text], stdout=work / "scores").log
    return [float(line) for line in (work / "scores").read_text().split()], log.split()[1]


def query(model: Path, text: Path) -> tuple[list[float], str]:
    """KenLM's sentence scores and perplexity."""
    import kenlm

    lines = text.read_bytes().splitlines()
    scores = list(map(kenlm.Model(str(model)).score, lines))
    return scores, f"{10 ** (-sum(scores) / sum(len(line.split()) + 1 for line in lines)):.3f}"


def compare(folder: Path, order: int, peers: Path | None, work: Path) -> Iterator[tuple[str, str, str]]:
    """Yield what was measured, Hiero's result and KenLM's."""
    text, test = unpacked(folder / "train.tgt.xz", work), folder / "test.tgt"
    table, arpa, their_table, their_arpa = (work / name for name in ("ours.lm", "ours.arpa", "ken.bin", "ken.arpa"))
    build = [*HIERO, "lm", "build", text, "--order", order, "--threads", 1, "-o"]
    to_table, to_arpa = measure([*build, table]), measure([*build, arpa])
    scores, perplexity = score(table, test, work)
    ours = {
        "n-grams": arpa_counts(arpa),
        "perplexity": perplexity,
        "text to table": costs(to_table),
        "text to ARPA": costs(to_arpa),
        "table size": megabytes(table),
    }
    if peers is None:
        yield from ((name, result, "") for name, result in ours.items())
        return
    lmplz = measure([peers / "lmplz", "-o", order, "-S", "2G", "-T", work], stdin=text, stdout=their_arpa)
    build_binary = measure([peers / "build_binary", their_arpa, their_table])
    their_perplexity = query(their_table, test)[1]
    theirs = arpa_counts(their_arpa), their_perplexity, costs(lmplz, build_binary), costs(lmplz), megabytes(their_table)
    yield from zip(ours, ours.values(), theirs, strict=True)
    yield "lmplz's ARPA to table", costs(measure([*HIERO, "lm", "pack", their_arpa, "-o", table])), costs(build_binary)
    gap = max(abs(a - b) for a, b in zip(scores, query(arpa, test)[0], strict=True))
    yield "largest gap from KenLM's sentence scores, on our ARPA", f"{gap:.5f}", ""


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("tasks", nargs="*", default=TASKS, help="folders of tokenised/")
    parser.add_argument("--order", type=int, default=5)
    options = parser.parse_args()
    rows = (
        (task, *row)
        for task in options.tasks
        for row in compare(options.data / "tokenised" / task, options.order, options.peers, options.work)
    )
    print_table(("task", "", "Hiero", "KenLM"), rows)


if __name__ == "__main__":
    main()
