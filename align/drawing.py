"""A sentence pair's link matrix, as text for a terminal and as SVG. Source words are rows; target words are columns."""

import unicodedata
from collections.abc import Collection, Sequence
from html import escape
from typing import NamedTuple

from rich.cells import cell_len

Links = Collection[tuple[int, int]]

LEGEND = "# right   o possible   x wrong   ? missed   , possible and not made"
_CELL, _FONT = 18, 12
_COLOURS = {"#": "#1f4e79", "o": "#7fa8d1", "x": "#c0392b", "?": "#f2c14e", ",": "#e8e8e8"}


def _visible(word: str) -> str:
    """Without the control characters that would steer a terminal or break XML."""
    return "".join("\ufffd" if unicodedata.category(letter) in ("Cc", "Cs", "Cn") else letter for letter in word)


class Matrix(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    links: Links
    sure: Links | None = None  # gold links to compare with
    possible: Links = ()

    def marks(self) -> dict[tuple[int, int], str]:
        if self.sure is None:
            return dict.fromkeys(self.links, "#")
        gold = dict.fromkeys(self.possible, ",") | dict.fromkeys(self.sure, "?")
        return gold | {link: {"?": "#", ",": "o", "": "x"}[gold.get(link, "")] for link in self.links}

    def text(self) -> str:
        marks, source = self.marks(), [_visible(word) for word in self.source]
        margin = max(map(cell_len, source), default=0)
        lines = [" " * margin + " " + "| " * j + _visible(word) for j, word in enumerate(self.target)]
        for i, word in enumerate(source):
            cells = " ".join(marks.get((i, j), ".") for j in range(len(self.target)))
            lines.append(" " * (margin - cell_len(word)) + f"{word} {cells}")
        return "".join(f"{line}\n" for line in lines + ([] if self.sure is None else [LEGEND]))

    def svg(self) -> str:
        source, target = ([_visible(word) for word in words] for words in (self.source, self.target))
        left, top = (12 + round(0.62 * _FONT * max(map(cell_len, words), default=0)) for words in (source, target))
        right, bottom = left + _CELL * len(target), top + _CELL * len(source)
        size = f'width="{right + 4}" height="{bottom + 4}"'
        grid = [f"M{left} {y}H{right}" for y in range(top, bottom + 1, _CELL)]
        grid += [f"M{x} {top}V{bottom}" for x in range(left, right + 1, _CELL)]
        elements = [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="{_FONT}">',
            f'<rect {size} fill="white"/>',
            *(
                f'<rect x="{left + _CELL * j}" y="{top + _CELL * i}" width="{_CELL}" height="{_CELL}" '
                f'fill="{_COLOURS[mark]}"><title>{i}-{j} {escape(source[i])} {escape(target[j])}</title></rect>'
                for (i, j), mark in sorted(self.marks().items())
            ),
            f'<path d="{"".join(grid)}" stroke="#bbb" fill="none"/>',
            *(
                f'<text x="{left - 5}" y="{top + _CELL * i + 13}" text-anchor="end">{escape(word)}</text>'
                for i, word in enumerate(source)
            ),
            *(
                f'<text transform="translate({left + _CELL * j + 13} {top - 5}) rotate(-90)">{escape(word)}</text>'
                for j, word in enumerate(target)
            ),
            "</svg>",
        ]
        return "".join(f"{element}\n" for element in elements)

    def _repr_svg_(self) -> str:
        return self.svg()
