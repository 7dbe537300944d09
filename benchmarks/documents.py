"""Time `hiero translate` on a DOCX file of patent abstracts, on a file ten times as long, and on one long claim.

The abstracts get headings, bold words and subscripts. The claim is model-written round clauses of the same abstracts.
Times include starting, and the document's include its check report.

    python benchmarks/documents.py MODEL --work /tmp/work [--sentences 150] [--tenfold]
"""

import re
from pathlib import Path

import docx
from measure import HIERO, argument_parser, measure, print_table

from hiero.text.files import read_lines

_FORMATTED = re.compile("(?<=[A-Z])([0-9])|(液压缸|阀芯|活塞|传感器)")


def write_docx(path: Path, sentences: list[str]) -> None:
    document = docx.Document()
    for first in range(0, len(sentences), 3):
        if first % 15 == 0:
            document.add_heading("液压系统")
        paragraph = document.add_paragraph()
        for number, text in enumerate(_FORMATTED.split("".join(sentences[first : first + 3]))):
            if text:
                font = paragraph.add_run(text).font
                font.subscript, font.bold = number % 3 == 1 or None, number % 3 == 2 or None
    document.save(str(path))


def long_claim(sentences: list[str], characters: int) -> str:
    clauses = [part for line in sentences for part in re.split("[；。]", line) if part.startswith("所述")]
    return f"1. 一种液压系统，其特征在于，{'；'.join(clauses)[:characters].rpartition('，')[0]}。\n"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--sentences", type=int, default=150)
    parser.add_argument("--tenfold", action="store_true", help="also time the longer file")
    arguments = parser.parse_args()
    work, sentences = arguments.work, list(read_lines(arguments.data / "segment/patent/abstracts.txt.xz"))
    (work / "claim.txt").write_text(long_claim(sentences, 1000), "utf-8")
    write_docx(work / "short.docx", sentences[: arguments.sentences])
    write_docx(work / "long.docx", sentences[: 10 * arguments.sentences])

    def row(name: str) -> list[str]:
        output = work / f"en-{name}"
        cost = measure([*HIERO, "translate", arguments.model, work / name, "-o", output])
        lines = read_lines(output) if name.endswith(".txt") else (p.text for p in docx.Document(str(output)).paragraphs)
        words = sum(len(line.split()) for line in lines)
        return [name, f"{words:,}", f"{cost.cpu_seconds:.2f}", f"{cost.wall_seconds:.2f}", f"{cost.peak_megabytes:.0f}"]

    names = ["claim.txt", "short.docx", *["long.docx"] * arguments.tenfold]
    print_table(("file", "English words", "CPU s", "elapsed s", "peak MB"), map(row, names))


if __name__ == "__main__":
    main()
