"""Chinese word F1 with and without the unknown-word SVM, and its speed beside `jieba.cut`.

Unknown words are those of two or more Han characters that jieba's dictionary lacks.
"""

import re
import time
from collections.abc import Callable
from itertools import accumulate, pairwise

import jieba
from measure import HIERO, argument_parser, measure, print_table

from hiero.text.files import read_lines
from hiero.text.standalone import LineTokenizer
from unk.lexicon import jieba_dictionary
from unk.model import UnknownWords

Cutter = Callable[[str], list[str]]


def spans(sentences: list[list[str]], wanted: Callable[[str], object]) -> set[tuple[int, int, int]]:
    return {
        (number, *span)
        for number, words in enumerate(sentences)
        for word, span in zip(words, pairwise(accumulate(map(len, words), initial=0)), strict=True)
        if wanted(word)
    }


def scores(cut: Cutter, gold: list[list[str]], wanted: Callable[[str], object] = bool) -> tuple[str, str, str]:
    """Precision, recall and F1."""
    found, right = spans([cut("".join(words)) for words in gold], wanted), spans(gold, wanted)
    totals = len(found), len(right), (len(found) + len(right)) / 2
    precision, recall, f1 = (f"{100 * len(found & right) / max(total, 1):.1f}" for total in totals)
    return precision, recall, f1


def seconds(cut: Cutter, lines: list[str]) -> str:
    start = time.process_time()
    for line in lines:
        cut(line)
    return f"{time.process_time() - start:.2f}"


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    folder = arguments.data / "segment"
    patent, general = (
        [line.split() for line in read_lines(folder / name / "test.gold")] for name in ("patent", "general")
    )
    raw, dictionary = folder / "patent" / "raw.txt.xz", jieba_dictionary()
    jieba.dt.tmp_dir = str(arguments.work)
    jieba.initialize()
    cutters: dict[str, tuple[Cutter, str]] = {"jieba.cut": (jieba.lcut, ""), "no SVM": (LineTokenizer("zh").words, "")}
    for name, labels in (("raw text", []), ("raw text and train.gold", ["--gold", folder / "patent" / "train.gold"])):
        model = arguments.work / "unk.model"
        cost = measure([*HIERO, "unk", "train", "--raw", raw, *labels, "-o", model])
        cutters[name] = LineTokenizer("zh", refine=UnknownWords.load(model)).words, f"{cost.cpu_seconds:.0f}"

    def is_unknown(word: str) -> bool:
        return word not in dictionary and re.fullmatch("[一-鿿]{2,}", word) is not None

    lines = list(read_lines(folder / "patent" / "abstracts.txt.xz"))
    print_table(
        ("", "patent F1", "unknown P", "unknown R", "general F1", "training, s", "cutting abstracts, s"),
        (
            (
                name,
                scores(cut, patent)[2],
                *scores(cut, patent, is_unknown)[:2],
                scores(cut, general)[2],
                training,
                seconds(cut, lines),
            )
            for name, (cut, training) in cutters.items()
        ),
    )


if __name__ == "__main__":
    main()
