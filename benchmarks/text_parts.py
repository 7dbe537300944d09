"""Dev BLEU with each part of the text pipeline switched off, and the pipeline's own costs.

Models keep their starting weights, so that tuning's own variance does not hide small effects.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path

import sacrebleu
from measure import argument_parser, print_table

import hiero
from hiero.corpus.prepare import prepare_corpus
from hiero.grammar.lattice import Lattice
from hiero.text.files import read_lines
from hiero.text.options import TextOptions
from hiero.text.recaser import Recaser

TASKS = {"ipc-zh-en": 1, "pydocs-zh-en": 2, "kyoto-ja-en": 12}  # train on every nth pair
PARTS = {
    "everything": TextOptions(),
    "--no-entities": TextOptions(entities=False),
    "--no-alternatives": TextOptions(alternatives=False),
    "--no-clauses --no-claim-frames": TextOptions(clauses=False, claim_frames=False),
    "--no-unk": TextOptions(unknown_words=False),
}


class MostFrequentCase(Recaser):
    """The baseline: each word's usual spelling, and a capital at the start if most lines have one."""

    def recase(self, words: Sequence[str], fixed: Mapping[int, str] | None = None) -> list[str]:
        spellings = [self.most_frequent(word) for word in words]
        if spellings and self.capitalises_lines:
            spellings[0] = spellings[0][0].upper() + spellings[0][1:]
        return [(fixed or {}).get(place, spelling) for place, spelling in enumerate(spellings)]


def texts(data: Path, task: str, name: str) -> list[list[str]]:
    return [list(read_lines(data / "translate" / task / name.format(language))) for language in task.split("-")[1:]]


def bleu(outputs: list[str], references: list[str], lowercase: bool) -> str:
    return f"{sacrebleu.corpus_bleu(outputs, [references], lowercase=lowercase).score:.2f}"


def part_rows(data: Path, work: Path, task: str, parts: list[str]) -> Iterator[tuple[str, ...]]:
    corpus = [lines[:: TASKS[task]] for lines in texts(data, task, "train.{}.xz")]
    sources, references = texts(data, task, "dev.{}")
    for part in parts:
        if part == "--no-unk" and "-zh-" not in task:
            continue
        too_few_to_tune = sources[:1], references[:1]
        hiero.train(
            *task.split("-")[1:], corpus, work / task, dev=too_few_to_tune, text_options=PARTS[part], force=True
        )
        translator = hiero.Translator(work / task, pop_limit=30)
        text = translator.text
        sentences = [text.read(line) for line in sources]
        results = [[translator.decoder.translate(Lattice(piece)) for piece in one.pieces] for one in sentences]
        baseline = MostFrequentCase(*(getattr(text.recaser, field.name) for field in fields(Recaser)))
        ours, plain = (
            list(map(writer.write, sentences, results)) for writer in (text, replace(text, recaser=baseline))
        )
        yield task, part, bleu(ours, references, True), bleu(ours, references, False), bleu(plain, references, False)


def cost_row(data: Path, task: str) -> tuple[str, ...]:
    corpus = texts(data, task, "train.{}.xz")
    start = time.process_time()
    text = prepare_corpus(corpus[0], corpus[1], *task.split("-")[1:]).text
    seconds = time.process_time() - start
    references = texts(data, task, "dev.{}")[1]
    words = map(replace(text, options=TextOptions(entities=False)).target_words, references)
    restored = [text.spacer.join(line, text.recaser.recase(line)) for line in words]
    return task, f"{seconds:.0f}", bleu(restored, references, True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--task", action="append", choices=TASKS)
    parser.add_argument("--part", action="append", choices=PARTS, help="write it as --part=--no-unk")
    parser.add_argument("--costs", action="store_true", help="time the whole corpus, and score the round trip")
    arguments = parser.parse_args()
    tasks = arguments.task or list(TASKS)
    if arguments.costs:
        print_table(("task", "preparing, s", "round trip BLEU"), (cost_row(arguments.data, task) for task in tasks))
        return
    rows = (
        row for task in tasks for row in part_rows(arguments.data, arguments.work, task, arguments.part or list(PARTS))
    )
    print_table(("task", "with", "BLEU", "cased", "cased, most frequent case"), rows)


if __name__ == "__main__":
    main()
