"""Reading and writing users' text files, compressed or not. The path `-` is standard input or output."""

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from hiero.core.atomic import replacing
from hiero.core.errors import HieroError, InputError

StrPath = str | os.PathLike[str]

MAX_LINE_LENGTH = 1 << 26  # characters
_BLOCK_SIZE = 1 << 20
_BYTE_ORDER_MARK = "\ufeff"


def _read_bytes(path: StrPath) -> Iterator[bytes]:
    if path == "-":
        # Unbuffered, so that a line on a pipe is seen as soon as it is written.
        yield from iter(lambda: os.read(sys.stdin.fileno(), _BLOCK_SIZE), b"")
        return
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as file:
            yield from iter(lambda: file.read(_BLOCK_SIZE), b"")
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(path, None, str(error.strerror).lower(), "Check the path") from None
    except Exception as error:  # every decompressor has error classes of its own
        raise InputError(path, None, f"cannot be read ({error})", "Check that the file is whole") from None


def read_blocks(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield the number of a block's first line, and the block: whole lines, each ending in LF.

    Only LF and CRLF end a line. A byte order mark at the start of the file is dropped.
    """
    try:
        "".encode(encoding)
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise HieroError(f"Unknown encoding {encoding!r}. Use a name such as utf-8, gb18030 or shift_jis.") from None
    line, rest = 1, ""

    def decode(data: bytes) -> str:
        try:
            return decoder.decode(data, final=not data)
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            place = line + good.decode(encoding, "replace").count("\n")
            remedy = "Save the file as UTF-8, or name its encoding with --encoding"
            raise InputError(path, place, f"this is not {encoding} text", remedy) from None

    def tidy(block: str) -> str:
        block = block.replace("\r\n", "\n") if "\r" in block else block  # the test is ten times as fast
        return block.removeprefix(_BYTE_ORDER_MARK) if line == 1 else block

    for data in _read_bytes(path):
        block, line_end, rest = (rest + decode(data)).rpartition("\n")
        if line_end:
            yield line, tidy(block + line_end)
            line += block.count("\n") + 1
        elif len(rest) > MAX_LINE_LENGTH:
            problem = f"the line is longer than {MAX_LINE_LENGTH:,} characters"
            raise InputError(path, line, problem, "Put one sentence on each line")
    if tidy(rest := rest + decode(b"")):
        yield line, tidy(rest + "\n")


def read_text_blocks(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Blocks of running text, without the byte order marks that joining files leaves inside it."""
    return (block.replace(_BYTE_ORDER_MARK, "") for _, block in read_blocks(path, encoding))


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of running text, without their line ends."""
    for block in read_text_blocks(path, encoding):
        yield from block[:-1].split("\n")


@contextmanager
def open_output(path: StrPath | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that is compressed as its name says and appears only when whole."""
    if path is None or path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    from xopen import xopen

    with replacing(Path(path)) as partial, xopen(partial, "wb", threads=0) as file:
        yield file
