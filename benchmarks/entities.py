"""How many of the marked numbers, percentages, URLs and absolute dates get the right span and value.

Each file marks only its own kind, so numbers are looked for with dates and bounds switched off.
Even cases are the dev half, odd ones the test half.
"""

import argparse
import csv
import math
import re
from collections.abc import Iterator
from pathlib import Path

from measure import print_table

from hiero.text.entities.entity import Entity
from hiero.text.entities.recogniser import Recogniser
from hiero.text.normalize import fold_width, tidy
from hiero.text.segmenters import default_segmenter


def marked_rows(path: Path, half: str) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            absolute = path.stem != "datetime" or (
                row["type"].startswith("date") and re.fullmatch(r"\d{4}[-\d]*", row["value"])
            )
            if int(row["case"]) % 2 == (half == "test") and row["supported"] == "1" and row["value"] and absolute:
                yield row


def has_value(entity: Entity, kind: str, value: str) -> bool:
    if kind == "url":
        return entity.text.lower() == value.lower()
    if kind == "datetime" and entity.moment:
        return "-".join(f"{part:02}" for part in entity.moment[:3] if part) == value
    if len(entity.numbers) != 1 or not re.fullmatch(r"[-+.\dE]+%?", value):
        return False
    number = entity.numbers[0]
    found = number.value / 100 if entity.kind == "percent" else number.value
    return math.isclose(found, float(value.rstrip("%")) / (100 if value.endswith("%") else 1), rel_tol=1e-9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--half", choices=("dev", "test"), default="test")
    parser.add_argument("--misses", action="store_true", help="list them")
    arguments = parser.parse_args()
    table = []
    for language in ("zh", "ja"):
        for kind in ("number", "percent", "url", "datetime"):
            recogniser = Recogniser(language, default_segmenter(language), dates=kind == "datetime", bounds=False)
            rows = list(marked_rows(arguments.data / "entities" / language / f"{kind}.tsv", arguments.half))
            right = 0
            for row in rows:
                span = fold_width(tidy(row["span"]))
                found = recogniser.find(fold_width(tidy(row["text"])))
                if any(entity.text == span and has_value(entity, kind, row["value"]) for entity in found):
                    right += 1
                elif arguments.misses:
                    print(
                        language,
                        kind,
                        row["text"][:40],
                        span,
                        row["value"],
                        [entity.text for entity in found],
                        sep=" | ",
                    )
            table.append((language, kind, right, len(rows)))
    table.append(("all", "", sum(row[2] for row in table), sum(row[3] for row in table)))
    print_table(
        ("language", "kind", "right", "marked", "%"), ((*row, f"{100 * row[2] / max(row[3], 1):.1f}") for row in table)
    )


if __name__ == "__main__":
    main()
