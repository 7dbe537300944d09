"""Two columns of text from a TSV, CSV or xlsx file, with or without a header, a title and more columns.

for row in read_columns("terms.csv", ("zh", "en")): row.number, row.source, row.target
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from hiero.core.errors import InputError
from hiero.text.files import StrPath, file_type, read_saved_lines
from hiero.text.headings import column_side
from hiero.text.languages import UNSPACED
from hiero.text.tokenizer import has_cjk

_SEPARATORS = "\t,;|"
_SAMPLE_ROWS = 500
_HEADER_ROWS = 12  # a header further down is not looked for
_QUOTED_FIELD = re.compile(r'"(?:[^"]|"")*"')
_HAS_LETTER = re.compile(r"[^\W\d]").search
_LATIN_WORD = re.compile(r"[^\W\d]{2}").search

Cells = tuple[int, list[str]]  # with the number of their line or row


class Row(NamedTuple):
    number: int
    source: str
    target: str


def read_columns(path: StrPath, languages: Sequence[str], encoding: str = "utf-8", tabs: bool = False) -> Iterator[Row]:
    """The rows that have text in either column. A workbook's sheets follow one another."""
    if file_type(path) in (".xls", ".ods", ".numbers"):
        raise InputError(path, None, "this kind of workbook cannot be read", "Save it as .xlsx or .csv")
    if file_type(path) in (".xlsx", ".xlsm"):
        from hiero.text.workbooks import read_sheets

        tables: Iterable[Iterable[Cells]] = read_sheets(path)
    else:
        tables = [_text_rows(path, encoding, tabs)]
    is_complete: set[bool] = set()
    for table in tables:
        for row in _two_columns(path, (cells for cells in table if any(map(str.strip, cells[1]))), languages):
            is_complete.add(bool(row.source and row.target))
            yield row
    if is_complete == {False}:
        raise InputError(path, None, "no row has both a source and its translation", "Fill in the empty column")


def _text_rows(path: StrPath, encoding: str, tabs: bool) -> Iterator[Cells]:
    lines = read_saved_lines(path, encoding)
    sample = list(islice(lines, _SAMPLE_ROWS))
    if sample and re.fullmatch('"?sep=."?', sample[0]):  # Excel's own hint
        separator, sample[0] = sample[0].strip('"')[-1], ""
    else:
        separator = _separator(sample)
    if tabs and separator != "\t":
        remedy = "Give its translation as the next file, or a file whose name ends in .tmx, .xlf, .tsv, .csv or .xlsx"
        raise InputError(path, None, "this is not a pair of texts, nor a table with tabs", remedy)
    numbered = enumerate((line.replace("\r", " ") for line in chain(sample, lines)), 1)
    if separator == "\t" and not _is_quoted(sample):
        return ((number, line.split("\t")) for number, line in numbered)
    return _quoted_rows(path, (line for _, line in numbered), separator)


def _separator(lines: list[str]) -> str:
    """A tab if most lines have one, as text never does. Otherwise the mark that cuts most lines alike."""
    filled = [line for line in lines if line.strip()]
    if 2 * sum("\t" in line.strip() for line in filled) >= len(filled):
        return "\t"
    bare = _QUOTED_FIELD.sub("", "\n".join(filled)).split("\n")

    def agreement(separator: str) -> tuple[int, int]:
        counts = Counter(line.count(separator) for line in bare if separator in line)
        # In a tie, the mark that comes first: 电池;cell, battery
        return max(counts.values(), default=0), -sum(line.find(separator) for line in bare if separator in line)

    best = max(_SEPARATORS, key=agreement)
    # In a lone column, a few cells hold a comma or the bar between forms.
    return best if 3 * sum(best in line for line in bare) >= sum(line[:1] != "#" for line in bare) else "\t"


def _is_quoted(lines: list[str]) -> bool:
    """Whether a spreadsheet wrote these tab-separated lines. In plain TSV, a quotation mark is just text."""
    fields = re.split(r'(?:^|(?<=[\t\n]))("(?:[^"\t]|"")*")(?=[\t\n]|$)', "\n".join(lines))
    quoted, rest = fields[1::2], fields[0::2]
    if not quoted or any(re.search('[\t\n]"', part) or part.startswith('"') for part in rest[:-1]):
        return False
    needs_quotes = any(mark in field[1:-1] for field in quoted for mark in '"\n')
    return needs_quotes or not any('"' in part for part in rest)


def _quoted_rows(path: StrPath, lines: Iterable[str], separator: str) -> Iterator[Cells]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Put such a cell in quotation marks, and write each one inside it twice ("")'
        raise InputError(path, number, f"a quoted cell does not end as it should ({error})", remedy) from None


def _width(cells: list[str]) -> int:
    return max((place + 1 for place, cell in enumerate(cells) if cell.strip()), default=0)


def _two_columns(path: StrPath, rows: Iterator[Cells], languages: Sequence[str]) -> Iterator[Row]:
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        return
    header, columns = _header(sample[:_HEADER_ROWS], languages)
    body = [row for row in sample[header + 1 :] if not _is_comment(row[1])]
    columns = columns or _columns_by_content(path, [cells for _, cells in body], languages)
    if header < 0 and _is_unknown_header(body, columns, languages):
        del body[0]
    heading = sample[header][1] if header >= 0 else None
    widest = len(heading) if heading else Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    for number, cells in chain(body, rows):
        if cells == heading or _is_comment(cells):
            continue
        if max(columns) == widest - 1 < _width(cells) - 1:
            problem = f"this row has {_width(cells)} cells where the others have {widest}"
            raise InputError(path, number, problem, "Put a cell that holds the separator in quotation marks")
        source, target = (
            " ".join(cells[column].splitlines()).strip() if column < len(cells) else "" for column in columns
        )
        if source or target:
            yield Row(number, source, target)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith("#") and _width(cells) == 1)


def _header(rows: list[Cells], languages: Sequence[str]) -> tuple[int, tuple[int, int] | None]:
    """The position of the header, or -1, and the two columns if it names them."""
    for place, (_, cells) in enumerate(rows):
        sides = [column_side(cell, languages) for cell in cells]
        for names in (("source language", "target language"), ("source", "target")):
            # A language's name is surer than "source", which a table made for the other direction has too.
            found = [[column for column, side in enumerate(sides) if side == name] for name in names]
            if all(found) and names[0] == "source language":
                return place, (found[0][0], found[1][0])
            if all(found):
                body = [cells for _, cells in rows[place + 1 :]]
                return place, _oriented(body, (found[0][0], found[1][0]), languages)
        if sum(side is not None for side in sides) >= 2:
            return place, None
    return -1, None


def _share(rows: list[list[str]], column: int, language: str) -> float:
    """How many of a column's cells are in the script of a language."""
    cells = [cells[column] for cells in rows if column < len(cells)]
    if language in UNSPACED:
        return sum(bool(has_cjk(cell)) for cell in cells) / max(len(rows), 1)
    return sum(bool(_LATIN_WORD(cell)) and not has_cjk(cell) for cell in cells) / max(len(rows), 1)


def _oriented(rows: list[list[str]], columns: tuple[int, int], languages: Sequence[str]) -> tuple[int, int]:
    def fit(pair: tuple[int, int]) -> float:
        return _share(rows, pair[0], languages[0]) + _share(rows, pair[1], languages[1])

    return max(columns, columns[::-1], key=fit)


def _columns_by_content(path: StrPath, rows: list[list[str]], languages: Sequence[str]) -> tuple[int, int]:
    """The first two columns that mostly hold words, unless a third would do as well."""
    full = [cells for cells in rows if sum(bool(cell.strip()) for cell in cells) > 1]
    if not full or 4 * len(full) < len(rows) - _HEADER_ROWS:
        remedy = "Put each source and its translation on one line, with a tab or a comma between them"
        raise InputError(path, None, "it does not have two columns", remedy)
    counts = Counter(column for cells in full for column, cell in enumerate(cells) if _HAS_LETTER(cell))
    worded = sorted(column for column, count in counts.items() if 2 * count >= len(full))
    if len(worded) < 2:
        worded = sorted({column for cells in full for column, cell in enumerate(cells) if cell.strip()})[-2:]
    # Ids, dates and the names of fields repeat their shape; translations do not.
    if len(worded) > 2:
        shapes = {c: {re.sub(r"\d+", "", cells[c]) for cells in full if c < len(cells)} for c in worded}
        varied = [column for column in worded if 3 * len(shapes[column]) > max(map(len, shapes.values()))]
        worded = varied if len(varied) >= 2 else worded
    if len(worded) > 2:
        remedy = f"Add a header that names the two to use, such as {languages[0]} and {languages[1]}"
        raise InputError(path, None, f"it has {len(worded)} columns of text", remedy)
    return _oriented(full, (worded[0], worded[1]), languages)


def _is_unknown_header(rows: list[Cells], columns: tuple[int, int], languages: Sequence[str]) -> bool:
    """Whether the first row heads a column by a word that is known to, and the other by one that is not."""
    cells = rows[0][1]
    named = [
        column < len(cells) and column_side(cells[column], languages) in ("source", "target") for column in columns
    ]
    scripts = [_share([cells], column, language) for column, language in zip(columns, languages, strict=True)]
    return any(named) and not all(scripts)
