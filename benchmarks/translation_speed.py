"""`hiero translate` beside cdec's extraction and decoding, on one thread.

cdec is given the model's own tokens and links, and a 5-gram model of the same text. It gets an even sample of the test
lines, since it is slow. Loading is measured by a run without input, and taken off the time a sentence.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from cdec_chain import ESCAPES, WEIGHTS, Chain
from measure import HIERO, argument_parser, measure, print_table
from tasks import bleu

import hiero
from hiero.core.ragged import Ragged, offsets_of
from hiero.corpus.links import format_links
from hiero.grammar import CorpusIndex
from hiero.text.files import read_lines


def links_of(index: CorpusIndex) -> Ragged:
    """See TargetToken in aligned.pxd. A link over 31 words from its word's first is in no rule, and is not kept."""
    assert index.stored is not None
    tokens = index.aligned.arrays["target"]
    starts = np.stack([index.stored.array(f"{side}_rows", np.int64) for side in ("source", "target")], 1)
    found = [np.flatnonzero(tokens["links"] >> bit & 1) for bit in range(32)]
    places = np.concatenate([np.stack((tokens["first"][at] + bit, at), 1) for bit, at in enumerate(found)])
    places = places[np.lexsort(places.T[::-1])]
    rows = starts[:, 1].searchsorted(places[:, 1], "right") - 1
    return Ragged((places - starts[rows]).astype(np.int32), offsets_of(np.bincount(rows, minlength=len(index))))


def joined(words: list[str]) -> str:
    return " ".join(words).translate(ESCAPES)


def row(name: str, seconds: Callable[[list[str]], float], lines: list[str]) -> list[object]:
    loading = seconds([])
    return [name, len(lines), f"{loading:.1f}", f"{1000 * (seconds(lines) - loading) / len(lines):.1f}"]


def cdec_row(translator: hiero.Translator, lines: list[str], chain: Chain) -> list[object]:
    assert translator.index is not None
    pairs = [tuple(map(joined, translator.index.pair(number))) for number in range(len(translator.index))]
    chain.write("bitext", [" ||| ".join(pair) for pair in pairs])
    chain.write("train.tgt", [pair[1] for pair in pairs])
    (chain.work / "links").write_bytes(format_links(links_of(translator.index)))
    chain.build_model()

    def seconds(sample: list[str]) -> float:
        before = chain.seconds
        chain.write("test.src", [joined(translator.text.read(line, whole=True).words) for line in sample])
        chain.run("extract", "-t 1 -c extract.ini -g test-grammars", "test.src", "test.sgm")
        chain.decode("test", WEIGHTS, 1)
        return chain.seconds - before

    return row("cdec", seconds, lines)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("task", help="a folder of DATA/translate")
    parser.add_argument("--sample", type=int, default=100)
    options = parser.parse_args()
    work, translator = options.work, hiero.Translator(options.model)
    lines, references = (
        list(read_lines(options.data / "translate" / options.task / f"test.{language}"))
        for language in (translator.source_language, translator.target_language)
    )
    sample, waits = lines[:: max(len(lines) // options.sample, 1)], []

    def seconds(given: list[str]) -> float:
        (work / "input").write_text("".join(f"{line}\n" for line in given), "utf-8")
        cost = measure([*HIERO, "translate", options.model, "--threads", 1], work / "input", work / "output")
        waits.append(cost.wall_seconds)
        return cost.cpu_seconds

    first = seconds(lines[:1])
    print(f"The first line alone takes {first:.2f} CPU s, and {waits[0]:.2f} s in all.")
    rows = [row("Hiero", seconds, sample), row("Hiero", seconds, lines)]
    output = list(read_lines(work / "output"))
    score = bleu(output, references, translator.target_language)
    print(f"Hiero's BLEU is {score.value:.2f}.", flush=True)
    header = "program", "lines", "loading, CPU s", "CPU ms a sentence"
    print_table(header, rows)
    if options.peers:
        print_table(header, [cdec_row(translator, sample, Chain(options.peers, work))])


if __name__ == "__main__":
    main()
