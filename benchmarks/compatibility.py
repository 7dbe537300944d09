"""Checks that other decoders' models give their scores in Hiero, and that Hiero's exports do so in theirs.

Each check takes translations with the scores that another decoder gave them, and looks for them in Hiero's n-best
lists. One that is missing or lower there is forced, which is an exact search. A higher score is expected where the
other decoder's search missed the best derivation. A lower score, or none, is a failure, and the exit status is 1.
"""

import math
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from measure import HIERO, argument_parser, measure, print_table
from search_problems import lay_out

from hiero.formats.nbest import read_nbest
from hiero.formats.weights import read_weights

TOLERANCE = 0.005  # the peers print six digits, or three decimals
NBEST = 10
POP_LIMIT = 1000
SHORT = 5  # words; on such lines, search at that pop limit is all but exact

CDEC_TESTS = ("australia", "controlled_synparse", "lattice", "multigram")
# Under src/test/resources: a model's folder, its input (a file or a line), and its expected output.
JOSHUA_TESTS = (
    ("bn-en/hiero", "input.bn", "output.gold"),
    ("bn-en/samt", "input.bn", "output.gold"),
    ("decoder/left-state", "input.bn", "output.gold"),
    ("decoder/n-ary", "input.txt", "output.gold"),
    ("decoder/num_translation_options", "input", "output.gold"),
    ("decoder/oov-list", "input.txt", "output.gold"),
    ("kbest_extraction", "a b c d e", "output.scores.gold"),
    ("lattice", "test.plf", "output.expected"),
    ("lattice-short", "input", "output.expected"),
)


class Scored(NamedTuple):
    line: int | None  # None where the list does not say
    text: str
    score: float


class Check(NamedTuple):
    name: str
    options: Sequence[object]  # for hiero decode
    cwd: Path
    lines: list[str]
    expected: list[Scored]


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def is_short(line: str) -> bool:
    return len(line.split()) <= SHORT


def sample(path: Path, count: int) -> list[str]:
    """The first short lines and the first long ones."""
    lines = lines_of(path)
    return [line for short in (True, False) for line in [x for x in lines if is_short(x) == short][:count]]


def written(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def nbest_of(command: Sequence[object], lines: list[str], cwd: Path, work: Path) -> list[Scored]:
    measure(command, written(work / "check.input", lines), work / "check.output", cwd)
    return [Scored(entry.number, entry.text, entry.score) for entry in read_nbest(work / "check.output")]


def compare(check: Check, work: Path) -> Iterator[list[object]]:
    decode = [*HIERO, "decode", *check.options, "--threads", 1]
    found = nbest_of(
        [*decode, "--nbest", max(100, 2 * len(check.expected) // len(check.lines))], check.lines, check.cwd, work
    )
    ours, line_of = {(entry.line, entry.text): entry.score for entry in found}, {e.text: e.line for e in found[::-1]}
    theirs: dict[tuple[int | None, str], float] = {}
    for line, text, score in check.expected:
        if line is not None or text in line_of:
            theirs.setdefault((line_of[text] if line is None else line, text), score)
    if doubtful := [key for key, score in theirs.items() if ours.get(key, -math.inf) < score - TOLERANCE]:
        targets = written(work / "check.targets", [text for _, text in doubtful])
        lines = [check.lines[line] for line, _ in doubtful]
        forced = nbest_of([*decode, "--nbest", 1, "--force", targets], lines, check.cwd, work)
        ours |= {key: entry.score for key, entry in zip(doubtful, forced, strict=True)}
    for short in True, False:
        lines = {number for number, line in enumerate(check.lines) if is_short(line) == short}
        if gaps := [ours[key] - score for key, score in theirs.items() if key[0] in lines]:
            same, higher = sum(abs(gap) <= TOLERANCE for gap in gaps), sum(gap > TOLERANCE for gap in gaps)
            kind = "short" if short else "long"
            yield [check.name, f"{len(lines)} {kind}", len(gaps), same, higher, len(gaps) - same - higher]


def peer_nbest(decoder: str, folder: Path, lines: list[str], peers: Path, work: Path, *options: object) -> list[Scored]:
    if decoder == "cdec":
        command = [peers / "cdec", "-c", "cdec.ini", "--quiet", "-k", NBEST, "-r", "-K", POP_LIMIT]
    else:
        command = [peers / "moses", "-f", "moses.ini", "-v", 0, "-n-best-list", "-", NBEST, "distinct"]
        command += ["-cube-pruning-pop-limit", POP_LIMIT, "-s", POP_LIMIT, "-b", 0]
    return nbest_of([*command, *options], lines, folder, work)


def problem_checks(name: str, folder: Path, count: int, peers: Path, work: Path) -> Iterator[Check]:
    lines = sample(folder / "input", count)
    expected = peer_nbest("cdec", folder, lines, peers, work, "-w", "weights")
    yield Check(f"{name}, cdec.ini", ["-c", "cdec.ini", "-w", "weights"], folder, lines, expected)
    expected = peer_nbest("moses", folder, lines, peers, work)
    yield Check(f"{name}, moses.ini", ["-c", "moses.ini", "--pop-limit", 200], folder, lines, expected)


def export_checks(name: str, folder: Path, count: int, peers: Path, work: Path) -> Iterator[Check]:
    """The rules that only copy a word are left out, so that the decoders' own pass-through is used."""
    lines = sample(folder / "input", count)
    symbols = {"[X,1]", "[X,2]", *" ".join(lines).split()}
    with (folder / "grammar.cdec").open(encoding="utf-8") as rules:
        kept = [r[:-1] for r in rules if symbols.issuperset(r.split(" ||| ", 2)[1].split()) and "Unknown=" not in r]
    weights = read_weights(folder / "weights")
    weights["PassThrough"] = weights.pop("Unknown")
    options = ["-g", written(work / "export.grammar", kept), "--lm", folder / "lm.arpa"]
    options += ["-w", written(work / "export.weights", [f"{feature} {weight}" for feature, weight in weights.items()])]
    for decoder, mode in ("cdec", "all"), ("moses", "unknown"):
        exported = work / f"{name}.{decoder}"
        measure([*HIERO, "convert", "system", *options, "--pass-through", mode, "--to", decoder, "-o", exported])
        expected = peer_nbest(decoder, exported, lines, peers, work)
        yield Check(f"{name}, exported to {decoder}", [*options, "--pass-through", mode], work, lines, expected)


def cdec_checks(source: Path, peers: Path | None, work: Path) -> Iterator[Check]:
    for name in CDEC_TESTS:
        folder = source / "tests" / "system_tests" / name
        options = ["-c", "cdec.ini", "--plf", *(["-w", "weights"] if (folder / "weights").exists() else [])]
        lines = [line.partition(" ||| ")[0] for line in lines_of(folder / "input.txt")]
        gold = lines_of(folder / "gold.stdout")
        if gold and "|||" in gold[0]:
            expected = [Scored(e.number, e.text, e.score) for e in read_nbest(folder / "gold.stdout")]
        elif peers:  # the test keeps no scores
            expected = peer_nbest("cdec", folder, lines, peers, work, "-w", "weights")
        else:
            continue
        yield Check(f"cdec's {name}", options, folder, lines, expected)


def joshua_entry(line: str, layout: str) -> Scored:
    fields = {"i": r"(?P<i>\d+)", "s": "(?P<s>.*?)", "c": r"(?P<c>-?[\d.]+)", "f": ".*?", "e": ".*?"}
    found = re.fullmatch(re.sub("%(.)", lambda field: fields[field[1]], re.escape(layout)), line.strip())
    return Scored(int(found["i"]) if "%i" in layout else None, found["s"], float(found["c"]))


def joshua_checks(source: Path, count: int, work: Path) -> Iterator[Check]:
    for name, given, gold in JOSHUA_TESTS:
        folder = source / "src" / "test" / "resources" / name
        settings = lines_of(folder / "joshua.config")
        layouts = [line.partition("=")[2].strip() for line in settings if line.startswith("output-format")]
        layout = layouts[0] if layouts else "%i ||| %s ||| %c" if "scores" in gold else "%i ||| %s ||| %f ||| %c"
        config = written(work / "joshua.config", [line for line in settings if not line.startswith("output-format")])
        lines = (lines_of(folder / given) if (folder / given).exists() else [given])[:count]
        expected = [joshua_entry(line, layout) for line in lines_of(folder / gold)]
        options: list[object] = ["-c", config]
        if name.startswith("lattice"):
            # Joshua measures a span by the shortest path under it, and cuts sentences off at `maxlen`. These two
            # tests also use BerkeleyLM, whose score for an unknown word is a flat -100.
            options += ["--max-span", 0]
            lines = [line.split()[0] if "maxlen = 1" in settings and line[:1].isalpha() else line for line in lines]
            expected = [entry for entry in expected if entry.score > -100]
        cwd = source if "src/test" in config.read_text() else folder
        yield Check(f"Joshua's {name}", options, cwd, lines, expected)


def kenlm_rows(folder: Path, work: Path) -> Iterator[list[object]]:
    """Search time is that of the first 100 lines, less that of a run without input."""
    given = written(work / "check.input", lines_of(folder / "input")[:100])
    for model in "lm.packed", "lm.bin":
        command = [*HIERO, "decode", "-g", "grammar.packed", "--lm", model, "-w", "weights", "-k", 1, "--threads", 1]
        seconds = measure(command, given, work / "check.output", folder).cpu_seconds
        mean = fmean(entry.score for entry in read_nbest(work / "check.output"))
        yield [model, f"{seconds - measure(command, cwd=folder).cpu_seconds:.2f}", f"{mean:.3f}"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--problems", nargs="*", choices=("zh-en", "ja-en"), default=["zh-en", "ja-en"])
    parser.add_argument("--export", nargs="*", choices=("zh-en", "ja-en"), default=["zh-en"])
    parser.add_argument("--cdec-source", type=Path, help="a checkout of redpony/cdec")
    parser.add_argument("--joshua-source", type=Path, help="a checkout of apache/joshua")
    parser.add_argument("--lines", type=int, default=15, help="of each input")
    parser.add_argument("--kenlm", action="store_true", help="only time a KenLM binary file beside a packed model")
    options = parser.parse_args()
    work, peers = options.work.resolve(), options.peers and options.peers.resolve()
    if options.kenlm:
        folder = lay_out("zh-en", options.data.resolve(), work, peers)
        return print_table(["language model", "CPU s", "mean score"], kenlm_rows(folder, work))

    def checks() -> Iterator[Check]:
        for names, make in (options.problems, problem_checks), (options.export, export_checks):
            for name in names if peers else ():
                yield from make(name, lay_out(name, options.data.resolve(), work, peers), options.lines, peers, work)
        if options.cdec_source:
            yield from cdec_checks(options.cdec_source.resolve(), peers, work)
        if options.joshua_source:
            yield from joshua_checks(options.joshua_source.resolve(), options.lines, work)

    rows = []
    header = ["model", "lines", "translations", "same score", "higher here", "lower here"]
    print_table(header, (rows.append(row) or row for check in checks() for row in compare(check, work)))
    sys.exit(any(lower or not same for *_, same, _, lower in rows))


if __name__ == "__main__":
    main()
