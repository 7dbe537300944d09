"""The cells of an xlsx workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterator

from hiero.core.errors import InputError
from hiero.text.files import StrPath
from hiero.text.safe_xml import read_whole, unzip


def _checked(path: StrPath) -> io.BytesIO:
    """The workbook, packed again from parts whose size is known and which declare no entities."""
    checked = io.BytesIO()
    with zipfile.ZipFile(checked, "w") as archive:
        for name, content in unzip(read_whole(path), path).items():
            if name.endswith((".xml", ".rels")):
                if b"<!DOCTYPE" in content.replace(b"\0", b""):  # in UTF-16 too
                    raise InputError(path, None, f"its part {name} has a DTD", "Save it again in its own program")
                archive.writestr(name, content)
    return checked


def read_sheets(path: StrPath) -> Iterator[list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet that has a row of two cells. A formula gives its stored value."""
    from openpyxl import load_workbook

    content, sheets = _checked(path), []
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            for sheet in load_workbook(content, read_only=True, data_only=True, keep_links=False).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # some programs declare the wrong size
                    rows = enumerate(sheet.iter_rows(values_only=True), 1)
                    sheets.append([(n, ["" if cell is None else str(cell) for cell in row]) for n, row in rows if row])
    except MemoryError:
        raise
    except Exception as error:  # openpyxl lets out whatever its parsers raise
        raise InputError(path, None, f"this is not an xlsx workbook ({error})", "Save it again as .xlsx") from None
    return (rows for rows in sheets if any(sum(map(bool, cells)) > 1 for _, cells in rows))
