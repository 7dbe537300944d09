"""Opening a language model in whichever form it has."""

from pathlib import Path

from hiero.core.arrayfile import MAGIC, is_array_file
from hiero.core.errors import InputError
from hiero.core.progress import Progress, silent
from hiero.lm.arpa import read_arpa
from hiero.lm.packing import pack
from hiero.lm.table import LanguageModel
from hiero.text.files import StrPath, read_bytes

_KENLM_MAGIC = b"mmap lm "
_OTHER_FORMATS = {
    _KENLM_MAGIC: ("this is a KenLM binary file", "Give the ARPA file that it was built from"),
    b"blmt": ("this is an IRSTLM binary file", "Convert it with compile-lm --text=yes"),
    MAGIC: ("a packed model is mapped into memory, and so cannot be compressed", "Decompress it first"),
}


def _head(path: StrPath) -> bytes:
    """The first bytes of a file, decompressed. A pipe can be read only once, and so gives none."""
    return next(read_bytes(path), b"") if Path(path).is_file() else b""


def is_kenlm_binary(path: StrPath) -> bool:
    return _head(path).startswith(_KENLM_MAGIC)


def load_language_model(path: StrPath, encoding: str = "utf-8", progress: Progress = silent) -> LanguageModel:
    """Map a packed model, or read an ARPA file and pack it in memory."""
    if is_array_file(path):
        return LanguageModel.load(path)
    head = _head(path)
    for magic, (problem, remedy) in _OTHER_FORMATS.items():
        if head.startswith(magic):
            raise InputError(path, None, problem, remedy)
    return pack(read_arpa(path, encoding, progress))
