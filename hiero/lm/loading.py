"""Opening a language model in whichever form it has."""

from pathlib import Path

from hiero.core.arrayfile import is_array_file
from hiero.core.errors import InputError
from hiero.core.progress import Progress, silent
from hiero.lm.arpa import read_arpa
from hiero.lm.packing import pack
from hiero.lm.table import LanguageModel
from hiero.text.files import StrPath

_KENLM_MAGIC = b"mmap lm "


def _is_kenlm_binary(path: StrPath) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC


def load_language_model(path: StrPath, encoding: str = "utf-8", progress: Progress = silent) -> LanguageModel:
    """Map a packed model, or read an ARPA file and pack it in memory."""
    if is_array_file(path):
        return LanguageModel.load(path)
    if _is_kenlm_binary(path):
        raise InputError(path, None, "this is a KenLM binary file", "Give the ARPA file that it was built from")
    return pack(read_arpa(path, encoding, progress))
