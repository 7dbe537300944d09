"""What each format's translator is given."""

from collections.abc import Callable
from typing import NamedTuple

from hiero.documents.passage import Translate
from hiero.text.files import StrPath


class Job(NamedTuple):
    path: StrPath
    encoding: str  # of plain text. XML names its own.
    source_language: str
    target_language: str
    translate: Translate
    note: Callable[[str], None]  # tells the user what was left as it is
