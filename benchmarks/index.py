"""On-demand extraction beside cdec's: building the index, and all rules of each test sentence, from an empty cache.

Both use a span of 15 words and samples of 300, on one thread. cdec writes its rules to files; that is how its decoder
gets them. Its time a sentence leaves out loading, which is measured by a run without input.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from measure import argument_parser, measure, print_table, unpacked

from hiero.corpus.links import read_links
from hiero.corpus.parallel import ParallelCorpus
from hiero.grammar import CorpusIndex
from hiero.grammar.lookup import sentence_rules
from hiero.text.files import read_lines

T = TypeVar("T")


def timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def hiero_figures(files: list[Path], lines: list[str], work: Path) -> list[float]:
    def build() -> None:
        corpus = ParallelCorpus.read(*files[:2])
        CorpusIndex.build(corpus, read_links(files[2], corpus), threads=1).save(work / "index.bin")

    _, building = timed(build)
    source, loading = timed(lambda: CorpusIndex.load(work / "index.bin").rule_source())
    _, extracting = timed(lambda: sum(len(sentence_rules(source, line.split())[0]) for line in lines))
    return [building, (work / "index.bin").stat().st_size / 2**20, loading, 1000 * extracting / len(lines)]


def cdec_figures(peers: Path, files: list[Path], lines: list[str], work: Path) -> list[float]:
    pairs = zip(read_lines(files[0]), read_lines(files[1]), strict=True)
    (work / "bitext").write_text("".join(f"{source} ||| {target}\n" for source, target in pairs), encoding="utf-8")
    (work / "input").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    command = [peers / "sacompile", "-b", "bitext", "-a", files[2], "-c", "extract.ini", "-o", "cdec-index"]
    building = measure(command, cwd=work).cpu_seconds
    size = sum(file.stat().st_size for file in (work / "cdec-index").iterdir())
    command = [peers / "extract", "-t", 1, "-c", "extract.ini", "-g", "cdec-grammars"]
    loading = measure(command, cwd=work).cpu_seconds
    extracting = measure(command, stdin=work / "input", cwd=work).cpu_seconds - loading
    return [building, size / 2**20, loading, 1000 * extracting / len(lines)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpus", nargs="+", default=["ipc-zh-en", "pydocs-zh-en"], help="folders of tokenised/")
    parser.add_argument("--lines", type=int, default=200, help="how many lines from the end of the test set")
    options = parser.parse_args()
    work = options.work.resolve()

    def rows() -> Iterator[list[str]]:
        for name in options.corpus:
            folder = options.data / "tokenised" / name
            files = [unpacked(folder / f"train.{part}.xz", work) for part in ("src", "tgt", "links")]
            lines = list(read_lines(folder / "test.src"))[-options.lines :]
            yield [name, "Hiero", *(f"{figure:.3g}" for figure in hiero_figures(files, lines, work))]
            if options.peers:
                figures = cdec_figures(options.peers.resolve(), files, lines, work)
                yield [name, "cdec", *(f"{figure:.3g}" for figure in figures)]

    print_table(["corpus", "program", "building, CPU s", "index MB", "loading, CPU s", "CPU ms a sentence"], rows())


if __name__ == "__main__":
    main()
