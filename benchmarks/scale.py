"""Train on Kyoto and on a corpus ten times its size, and compare each stage and the speed of translation.

Everything runs on one thread, with default settings. The work folder needs about 25 GB. Models that are already there
are not trained again.

    python benchmarks/scale.py --work /tmp/work [--copies 10] [--memory 10G]
"""

import argparse
import re
from pathlib import Path

from enlarged import enlarge
from measure import HIERO, argument_parser, measure, print_table
from tasks import bleu

import hiero
from hiero.text.files import read_lines

STAGE = re.compile(r"(\S.*?) +[\d.]+ s +([\d.]+) CPU s +([\d,]+) MB")


def trained(copies: int, data: Path, arguments: argparse.Namespace) -> Path:
    corpus = [arguments.work / f"kyoto-{copies}.{language}" for language in ("ja", "en")]
    for path in corpus:
        if not path.exists():
            enlarge(data / f"train{path.suffix}.xz", path.suffix[1:], copies, path)
    model = arguments.work / f"model-{copies}"
    if not model.exists():
        texts = ("--corpus", *corpus, "--dev", data / "dev.ja", data / "dev.en")
        options = ("--threads", 1, "--memory", arguments.memory)
        cost = measure([*HIERO, "train", "-s", "ja", "-t", "en", *texts, "-o", model, *options])
        print(f"{model.name}: {cost.cpu_seconds:.0f} CPU s, {cost.peak_megabytes:,.0f} MB at most", flush=True)
    return model


def figures(model: Path, data: Path) -> dict[str, float]:
    stages = [found for line in read_lines(model / "report.txt") if (found := STAGE.fullmatch(line))]
    output, parts = model.with_suffix(".out"), hiero.Translator(model).parts
    first, again = (measure([*HIERO, "translate", model, "--threads", 1], data / "test.ja", output) for _ in range(2))
    lines, references = list(read_lines(output)), list(read_lines(data / "test.en"))
    return {
        "pairs": len(parts.index),
        "source words, distinct": len(parts.index.source_words),
        "target words, distinct": len(parts.index.target_words),
        "n-grams": sum(parts.language_model.counts),
        "model, MB": sum(path.stat().st_size for path in model.rglob("*")) >> 20,
        **{f"{stage[1]}, CPU s": float(stage[2]) for stage in stages},
        **{f"{stage[1]}, MB": int(stage[3].replace(",", "")) for stage in stages},
        "translating, CPU s": first.cpu_seconds,
        "translating again, with the model in memory, CPU s": again.cpu_seconds,
        "BLEU": bleu(lines, references).value,
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--memory", default="10G")
    arguments = parser.parse_args()
    data = arguments.data / "translate" / "kyoto-ja-en"
    small, large = (figures(trained(copies, data, arguments), data) for copies in (1, arguments.copies))
    rows = ((name, f"{small[name]:,.1f}", f"{large[name]:,.1f}", f"{large[name] / small[name]:.2f}") for name in small)
    print_table(("", "Kyoto", f"{arguments.copies} times", "ratio"), rows)


if __name__ == "__main__":
    main()
