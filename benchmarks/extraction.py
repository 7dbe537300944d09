"""hiero-extract beside Moses's chain, under Moses's default limits and with Good-Turing smoothing, on one thread.

Moses's time is that of extract-rules, three sorts, score in both directions and consolidate. Its lexical tables are
made here, and are not timed. With --rule-set, the two programs' sets of rules are compared instead.
"""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import HIERO, Cost, argument_parser, measure, print_table, unpacked

MOSES_LIMITS = ("--preset", "moses", "--smoothing", "good-turing", "--threads", 1)
MOSES_TEXT = ("--dialect", "moses", "--keep-entities")


def write_lexical_tables(files: list[Path], folder: Path) -> None:
    counts: Counter[tuple[bytes, bytes]] = Counter()
    for source, target, links in zip(*(file.read_bytes().splitlines() for file in files), strict=True):
        f, e = source.split(), target.split()
        pairs = [tuple(map(int, link.split(b"-"))) for link in links.split()]
        counts.update((f[i], e[j]) for i, j in pairs)
        counts.update((f[i], b"NULL") for i in set(range(len(f))) - {i for i, _ in pairs})
        counts.update((b"NULL", e[j]) for j in set(range(len(e))) - {j for _, j in pairs})
    for given, name in enumerate(("lex.f2e", "lex.e2f")):
        totals: Counter[bytes] = Counter()
        for words, count in counts.items():
            totals[words[given]] += count
        lines = (b"%s %s %.7f\n" % (w[1 - given], w[given], count / totals[w[given]]) for w, count in counts.items())
        (folder / name).write_bytes(b"".join(lines))


def moses_chain(peers: Path, files: list[Path]) -> list[list[object]]:
    sort = ["sort", "-S", "2G", "--parallel=1", "-T", "."]
    return [
        [peers / "extract-rules", files[1], files[0], files[2], "extract"],
        [*sort, "extract", "-o", "extract"],
        [*sort, "extract.inv", "-o", "extract.inv"],
        [peers / "score", "extract", "lex.f2e", "f2e", "--Hierarchical", "--GoodTuring"],
        [peers / "score", "extract.inv", "lex.e2f", "e2f", "--Hierarchical", "--Inverse"],
        [*sort, "e2f", "-o", "e2f"],
        [peers / "consolidate", "f2e", "e2f", "rules", "--Hierarchical", "--GoodTuring", "f2e.coc"],
    ]


def timing_rows(peers: Path | None, files: list[Path], folder: Path) -> Iterator[list[object]]:
    def row(name: str, costs: list[Cost], rule_count: str) -> list[object]:
        size = (folder / "rules").stat().st_size
        (folder / "rules").unlink()
        seconds, peak = sum(cost.cpu_seconds for cost in costs), max(cost.peak_megabytes for cost in costs)
        return [name, rule_count, f"{seconds:.1f}", f"{peak:,.0f}", f"{size / 2**20:,.0f}"]

    for name, options in (("packed", ("--packed",)), ("text", MOSES_TEXT)):
        limit = ("--memory", "1G", "--temp-dir", folder)
        cost = measure([*HIERO, "extract", *files, *MOSES_LIMITS, *options, *limit, "-o", folder / "rules"])
        yield row(f"Hiero, {name}, `--memory 1G`", [cost], cost.log.split()[0])
    if peers:
        write_lexical_tables(files, folder)
        costs = [measure(command, cwd=folder) for command in moses_chain(peers, files)]
        yield row("Moses, text", costs, f"{int((folder / 'f2e.coc').read_text().split()[0]):,}")


def rule_set(path: Path, links_field: int) -> set[bytes]:
    """A digest of each rule's two sides and the links between its gaps."""
    digests = set()
    with path.open("rb") as lines:
        for line in lines:
            fields = line.split(b" ||| ")
            if fields[0].count(b"[X][X]") > 1:
                gaps = tuple(b"%d-" % i for i, symbol in enumerate(fields[0].split()) if symbol == b"[X][X]")
                fields[1] += b" ".join(sorted(link for link in fields[links_field].split() if link.startswith(gaps)))
            digests.add(hashlib.blake2b(fields[0] + b"|" + fields[1], digest_size=12).digest())
    return digests


def compare_rule_sets(peers: Path, files: list[Path], folder: Path) -> None:
    measure([*HIERO, "extract", *files, *MOSES_LIMITS, *MOSES_TEXT, "-o", folder / "rules"])
    measure([*moses_chain(peers, files)[0], "--OnlyDirect"], cwd=folder)
    ours, theirs = rule_set(folder / "rules", 3), rule_set(folder / "extract", 2)
    print(f"Hiero has {len(ours):,} rules and Moses {len(theirs):,}; {len(ours ^ theirs):,} are in only one set.")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpus", default="pydocs-zh-en", help="a folder of tokenised/")
    parser.add_argument("--rule-set", action="store_true")
    options = parser.parse_args()
    if options.rule_set and not options.peers:
        parser.error("--rule-set needs --peers")
    os.environ["LC_ALL"] = "C"
    work, peers = options.work.resolve(), options.peers and options.peers.resolve()
    corpus = options.data / "tokenised" / options.corpus
    files = [unpacked(corpus / f"train.{part}.xz", work) for part in ("src", "tgt", "links")]
    folder = work / f"extraction-{os.getpid()}"
    folder.mkdir()
    try:
        if options.rule_set:
            compare_rule_sets(peers, files, folder)
        else:
            print_table(["run", "rules", "CPU s", "peak MB", "output MB"], timing_rows(peers, files, folder))
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
