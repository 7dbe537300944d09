"""How the check report's test of negation does on human translations, as they are and with a negation changed.

An alarm on an unchanged pair counts as false, though some of them are real differences.

    python benchmarks/negation.py [--part dev]
"""

import argparse
import re
from pathlib import Path

from measure import print_table

from hiero.checks.negation import Negations
from hiero.text.files import read_lines

TASKS = {"ipc-zh-en": "zh", "pydocs-zh-en": "zh", "kyoto-ja-en": "ja"}
CHANGES = {"": ("", ""), "lost": (r" not\b(?! only)", ""), "added": (r"\b(is|are|was|were) (?!not)", r"\1 not ")}


def row(folder: Path, part: str, language: str) -> list[str]:
    check, cells = Negations(language, "en"), [folder.name]
    pairs = list(zip(*(read_lines(folder / f"{part}.{code}") for code in (language, "en")), strict=True))
    for finding, (old, new) in CHANGES.items():
        found = [check(source, re.sub(old, new, target, count=1)) for source, target in pairs if re.search(old, target)]
        alarms = found.count(finding) if finding else len(found) - found.count(None)
        cells.append(f"{alarms / len(found):.1%} of {len(found):,}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the measuring data")
    parser.add_argument("--part", default="test")
    arguments = parser.parse_args()
    rows = (row(arguments.data / "translate" / task, arguments.part, language) for task, language in TASKS.items())
    print_table(("task", "false alarms", 'a removed "not" is found', 'an added "not" is found'), rows)


if __name__ == "__main__":
    main()
