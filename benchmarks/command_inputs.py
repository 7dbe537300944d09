"""The inputs of `commands.py`: a tiny and a large folder, whose files have the same names."""

import random
from collections.abc import Iterable
from html import escape
from itertools import cycle, islice
from pathlib import Path

from hiero.text.files import read_lines

DEMO = Path(__file__).resolve().parents[1] / "grammars" / "demo"
LANGUAGES = {"tiny": ("zh", "en"), "large": ("en", "zh")}
WEIGHTS = ["EgivenF 0.4", "FgivenE 0.3", "LexEgivenF 0.1", "LexFgivenE 0.2", "LanguageModel 1", "WordPenalty -1.5"]

Texts = dict[str, list[str]]


def _tiny() -> Texts:
    source, target, test, answers = (
        list(read_lines(DEMO / name)) for name in ("train.zh", "train.en", "test.zh", "test.en")
    )
    line, answer = test[:1], answers[:1]
    return {
        "train.s": source[:100],
        "train.t": target[:100],
        "dev.s": test * 2,
        "dev.t": answers * 2,
        "edits.s": line,
        "edits.t": answer,
        "terms.tsv": ["壳体\tcasing"],
        **dict.fromkeys(("input", "long", "short", "japanese"), line),
        "chinese": source[:100],
        "segmented": [" ".join(sentence) for sentence in line],
        **dict.fromkeys(("text", "hansards.en", "hansards.fr"), answer),
        **{f"{part}/ref": answers for part in ("tune", "test")},
        **{f"{part}/{name}": answers for part in ("tune", "test") for name in "abcd"},
    }


def _large(data: Path, scale: float) -> Texts:
    def first(name: str, count: int, start: int = 0) -> list[str]:
        return list(islice(read_lines(data / name), start, start + int(count * scale)))

    manual, systems = "translate/pydocs-zh-en", {"a": "google", "b": "rwth", "c": "uedin", "d": "systran"}
    files = {"ref": "ref.txt"} | {name: f"{system}.hyp" for name, system in systems.items()}
    lines = first(f"{manual}/train.en.xz", 200, 40_000)
    words = sorted({word for line in first(f"{manual}/train.en.xz", 10_000) for word in line.split() if word.isalpha()})
    choose = random.Random(0).choice
    return {
        "train.s": first(f"{manual}/train.en.xz", 4000),
        "train.t": first(f"{manual}/train.zh.xz", 4000),
        "dev.s": first(f"{manual}/dev.en", 60),
        "dev.t": first(f"{manual}/dev.zh", 60),
        "edits.s": first(f"{manual}/train.en.xz", 1000, 50_000),
        "edits.t": first(f"{manual}/train.zh.xz", 1000, 50_000),
        "terms.tsv": [f"{choose(words)} {choose(words)}\t术语{number}" for number in range(int(50_000 * scale))],
        "input": lines,
        "long": [" ".join(word for line in lines for word in line.split() if word.isalpha())],
        "short": list(islice(cycle(words), int(10_000 * scale))),
        "japanese": first("translate/kyoto-ja-en/train.ja.xz", 10_000, 100_000),
        "chinese": first("segment/patent/abstracts.txt.xz", 3000),
        "segmented": first("align/zh-en/train.src.xz", 10_000),
        "text": first("tokenised/kyoto-ja-en/train.tgt.xz", 100_000),
        "hansards.en": first("align/en-fr/train.src.xz", 30_000),
        "hansards.fr": first("align/en-fr/train.tgt.xz", 30_000),
        **{
            f"{part}/{name}": first(f"combine/wmt09-de-en/{part}/{file}", count)
            for part, count in (("tune", 100), ("test", 500))
            for name, file in files.items()
        },
    }


def _elements(template: str, lines: Iterable[str]) -> list[str]:
    return [template.format(number, escape(line)) for number, line in enumerate(lines)]


def write_inputs(folder: Path, data: Path, scale: float) -> None:
    """`folder` is named tiny or large."""
    from documents import write_docx

    texts, (source, target) = _tiny() if folder.name == "tiny" else _large(data, scale), LANGUAGES[folder.name]
    lines = texts["input"]
    texts |= {
        "weights": WEIGHTS,
        "sentence": [max(lines, key=len)],
        "patent.xml": [
            "<patent-document><description>",
            *_elements("<p num='{}'><b>{}</b></p>", lines),
            "</description></patent-document>",
        ],
        "job.xlf": [
            "<xliff version='1.2' xmlns='urn:oasis:names:tc:xliff:document:1.2'>",
            f"<file original='job' datatype='plaintext' source-language='{source}' target-language='{target}'><body>",
            *_elements("<trans-unit id='{}'><source>{}</source></trans-unit>", lines),
            "</body></file></xliff>",
        ],
        **{f"cases/{number}.txt": [line] for number, line in enumerate(lines)},
    }
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(f"{line}\n" for line in text), "utf-8")
    write_docx(folder / "patent.docx", lines)
