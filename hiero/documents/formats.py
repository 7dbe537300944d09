"""Which format a file's name stands for."""

from hiero.core.errors import InputError
from hiero.text.files import StrPath, file_type
from hiero.text.pair_files import XLIFF_TYPES

FORMATS = ("lines", "text", "docx", "xliff", "xml")
DOCUMENT_TYPES = {".txt": "text", ".xml": "xml", **dict.fromkeys(XLIFF_TYPES, "xliff")}
DOCUMENT_TYPES |= dict.fromkeys((".docx", ".docm", ".dotx"), "docx")
OTHER_DOCUMENTS = (".doc", ".rtf", ".odt", ".wps", ".pdf", ".xlsx", ".pptx")


def format_of(path: StrPath) -> str:
    if file_type(path) in OTHER_DOCUMENTS:
        raise InputError(path, None, "this kind of document cannot be translated", "Save it as .docx or .txt")
    return DOCUMENT_TYPES.get(file_type(path), "lines")
