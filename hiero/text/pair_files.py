"""Files that hold both languages. The suffix tells the format; any other is read as TSV or CSV."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hiero.text.files import StrPath, file_type
from hiero.text.tables import Row, read_columns

XLIFF_TYPES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
_XML = (".tmx", ".tbx", *XLIFF_TYPES)


class PairFile(NamedTuple):
    unit: str  # what the rows' numbers count
    rows: Iterator[Row]


def holds_pairs(path: StrPath) -> bool:
    """Whether the suffix says that the file has both languages."""
    return file_type(path) in (*_XML, ".tsv", ".csv", ".xlsx", ".xlsm", ".xls", ".ods")


def read_pair_file(path: StrPath, languages: Sequence[str], encoding: str = "utf-8", *, tabs: bool = False) -> PairFile:
    """With `tabs`, a text file can have no other separator."""
    kind = file_type(path)
    if kind not in _XML:
        return PairFile("row" if kind.startswith(".xls") else "line", read_columns(path, languages, encoding, tabs))
    from hiero.text.bilingual import read_tbx, read_tmx, read_xliff

    return PairFile("unit", {".tmx": read_tmx, ".tbx": read_tbx}.get(kind, read_xliff)(path, languages))
