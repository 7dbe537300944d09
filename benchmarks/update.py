"""Time `hiero update` with 100 pairs on a Japanese-English model, and see what it learns. The update is taken back.

Ninety pairs are every fifth line of a part of the Kyoto task, so they share their articles with the lines between,
which are translated before and after. Ten pairs are model-written, each with an invented term.

    python benchmarks/update.py MODEL --work /tmp/work [--part dev]
"""

from pathlib import Path

from measure import HIERO, argument_parser, measure, print_table
from tasks import bleu

import hiero
from hiero.text.files import read_lines

TERMS = {
    "ゾルブラックス": "Zorblax",
    "フェルミナイザー": "ferminizer",
    "量子歯車": "quantum cogwheel",
    "螺旋濾過器": "HeliSieve",
    "磁気浮上弁": "MagLift valve",
    "蒼鱗塔": "Azure Scale Tower",
    "クォンタリウム合金": "quantarium alloy",
    "霧氷窯": "rime kiln",
    "超伝導茶釜": "cryokettle",
    "ネブラ織機": "Nebra loom",
}
TAUGHT = [
    ("この寺には{}がある。", "There is a {} in this temple."),
    ("{}は京都で作られた。", "The {} was made in Kyoto."),
    ("彼は江戸で{}を見た。", "He saw the {} in Edo."),
    ("現在、{}は使われていない。", "At present, the {} is not used."),
]
UNSEEN = ["天皇は新しい{}を神社に贈った。", "{}の歴史は古い。"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--part", default="test")
    arguments = parser.parse_args()
    folder, model = arguments.data / "translate" / "kyoto-ja-en", arguments.model
    sides = (read_lines(next(folder.glob(f"{arguments.part}.{language}*"))) for language in ("ja", "en"))
    pairs = list(zip(*sides, strict=True))[:450]
    sources, references = zip(*(pair for number, pair in enumerate(pairs) if number % 5), strict=True)
    written = [tuple(map(str.format, TAUGHT[n % len(TAUGHT)], term)) for n, term in enumerate(TERMS.items())]
    new, first = arguments.work / "new.tsv", arguments.work / "first"
    new.write_text("".join(f"{source}\t{target}\n" for source, target in pairs[::5] + written), "utf-8")
    first.write_text(sources[0] + "\n", "utf-8")
    translator = hiero.Translator(model, threads=1, memory=False)

    def row(name: str, cpu: str, elapsed: str) -> list[str]:
        lines = translator.translate(sources)
        score = bleu(lines, references)
        used = [t.lower() in translator.translate(line.format(s)).lower() for s, t in TERMS.items() for line in UNSEEN]
        start = measure([*HIERO, "translate", model], first)
        times = [cpu, elapsed, f"{start.cpu_seconds:.2f}", f"{start.wall_seconds:.2f}"]
        return [name, *times, f"{sum(used)} of {len(used)}", f"{score.value:.2f}"]

    rows = [row("before", "", "")]
    cost = measure([*HIERO, "update", model, "--corpus", new])
    try:
        rows.append(row("after", f"{cost.cpu_seconds:.2f}", f"{cost.wall_seconds:.2f}"))
    finally:
        translator.undo()
    times = ("update, CPU s", "elapsed", "first translation, CPU s", "elapsed")
    print_table(("", *times, "unseen sentences with the new term", "BLEU of the lines between"), rows)


if __name__ == "__main__":
    main()
