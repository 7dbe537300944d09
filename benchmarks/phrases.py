"""The phrase-based system beside Moses, on a phrase table and a reordering table that Hiero extracts.

First, Moses's 10-best translations must have the same scores in Hiero, as in compatibility.py. Then both search the
same lines with the same moses.ini. Times are CPU seconds, less those of a run with no input.

    python benchmarks/phrases.py --work /tmp/work --peers BIN [pydocs-zh-en]
"""

import sys
from pathlib import Path
from statistics import fmean

from compatibility import Check, compare, lines_of, peer_nbest, sample, written
from measure import HIERO, argument_parser, measure, print_table

from hiero.formats.nbest import read_nbest

FEATURES = Path(__file__).parents[1] / "tests" / "phrase" / "features.ini"
CONFIG = f"""\
[distortion-limit]
6
{FEATURES.read_text()}\
KENLM name=LM0 factor=0 path=lm.arpa order=3
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
TM= 0.21 0.19 0.23 0.17
LR= 0.3 0.25 0.35 0.2 0.4 0.28
Distortion0= 0.15
LM0= 0.5
"""
CHECKED_LINES = 30  # short ones, and as many long ones
MOSES_SEARCHES = {
    "stack 20": ["-s", 20],
    "stack 200": ["-s", 200],
    "cube pruning 100": ["-search-algorithm", 1, "-cube-pruning-pop-limit", 100, "-s", 100],
    "cube pruning 1000": ["-search-algorithm", 1, "-cube-pruning-pop-limit", 1000, "-s", 1000],
}
POP_LIMITS = (100, 500, 2000)


def lay_out(corpus: Path, folder: Path, lines: int) -> None:
    folder.mkdir(exist_ok=True)
    source = written(folder / "input", lines_of(corpus / "test.src")[:lines])
    training = [corpus / f"train.{part}.xz" for part in ("src", "tgt", "links")]
    tables = ["-o", folder / "phrases", "--reordering-table", folder / "reordering"]
    measure([*HIERO, "extract", *training, "--filter", source, "--keep-entities", *tables, "--threads", 1])
    measure([*HIERO, "lm", "build", training[1], "--order", 3, "-o", folder / "lm.arpa"])
    (folder / "moses.ini").write_text(CONFIG)


def search(name: str, command: list[object], folder: Path, loading: float) -> list[object]:
    cost = measure(command, folder / "input", folder / "output", folder)
    score = fmean(entry.score for entry in read_nbest(folder / "output"))
    return [name, f"{score:.3f}", f"{cost.cpu_seconds - loading:.2f}", f"{loading:.2f}", f"{cost.peak_megabytes:.0f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("task", nargs="?", default="pydocs-zh-en", help="a folder of DATA/tokenised")
    parser.add_argument("--lines", type=int, default=200)
    arguments = parser.parse_args()
    folder = arguments.work.resolve() / f"phrases-{arguments.task}"
    lay_out(arguments.data / "tokenised" / arguments.task, folder, arguments.lines)

    ours = [*HIERO, "decode", "-f", "moses.ini", "--threads", 1, "--nbest", 1]
    searches = [(f"Hiero, pop limit {limit}", ours, ["--pop-limit", limit]) for limit in POP_LIMITS]
    rows = []
    if peers := arguments.peers and arguments.peers.resolve():
        lines = sample(folder / "input", CHECKED_LINES)
        expected = peer_nbest("moses", folder, lines, peers, folder, "-search-algorithm", 1)
        rows = list(compare(Check(arguments.task, ["-f", "moses.ini"], folder, lines, expected), folder))
        print_table(("model", "lines", "translations", "same score", "higher", "lower"), rows)
        moses = [peers / "moses", "-f", "moses.ini", "-v", 0, "-n-best-list", "-", 1]
        searches += [(f"Moses, {name}", moses, options) for name, options in MOSES_SEARCHES.items()]
    loading = {program: measure(program, cwd=folder).cpu_seconds for program in {tuple(s[1]) for s in searches}}
    print_table(
        ("search", "mean model score", "search, s", "loading, s", "peak MB"),
        (search(name, [*program, *options], folder, loading[tuple(program)]) for name, program, options in searches),
    )
    sys.exit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
