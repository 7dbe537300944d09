"""Opening a language model in whichever form it has."""

from pathlib import Path

from hiero.core.arrayfile import MAGIC, is_array_file
from hiero.core.errors import InputError
from hiero.core.progress import Progress, silent
from hiero.lm.arpa import read_arpa
from hiero.lm.packing import pack
from hiero.lm.table import LanguageModel
from hiero.text.files import StrPath, read_blocks

_OTHER_FORMATS = {
    b"mmap lm ": ("this is a KenLM binary file", "Give the ARPA file that it was built from"),
    b"blmt": ("this is an IRSTLM binary file", "Convert it with compile-lm --text=yes"),
    MAGIC.rstrip(): ("a packed model is mapped into memory, and so cannot be compressed", "Decompress it first"),
}


def load_language_model(path: StrPath, encoding: str = "utf-8", progress: Progress = silent) -> LanguageModel:
    """Map a packed model, or read an ARPA file and pack it in memory."""
    if is_array_file(path):
        return LanguageModel.load(path)
    if Path(path).is_file():  # a pipe can be read only once
        _, head = next(read_blocks(path, "latin-1"), (0, ""))
        for magic, (problem, remedy) in _OTHER_FORMATS.items():
            if head.encode("latin-1").startswith(magic):
                raise InputError(path, None, problem, remedy)
    return pack(read_arpa(path, encoding, progress))
