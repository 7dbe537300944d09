"""Reading and writing users' text files, compressed or not. The path `-` is standard input or output."""

import codecs
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from hiero.core.atomic import replacing
from hiero.core.errors import HieroError, InputError

StrPath = str | os.PathLike[str]

MAX_LINE_BYTES = 1 << 27
_COMPRESSED = (".gz", ".xz", ".bz2", ".zst")
_BLOCK_SIZE = 1 << 20
_BYTE_ORDER_MARK = "\ufeff"
# Text that another encoding cannot decode becomes a lone surrogate, and so fails as UTF-8 in its own line.
_KEEP_INVALID = "hiero.keep_invalid"
codecs.register_error(_KEEP_INVALID, lambda error: ("\ud800", error.end))


def file_type(path: StrPath) -> str:
    """The suffix in lower case, without that of a compressor."""
    suffixes = [suffix.lower() for suffix in Path(path).suffixes if suffix.lower() not in _COMPRESSED]
    return suffixes[-1] if suffixes else ""


def read_bytes(path: StrPath) -> Iterator[bytes]:
    """A file's content in pieces, decompressed. What is written to a pipe comes at once."""
    if os.fspath(path) == "-":
        yield from iter(lambda: os.read(sys.stdin.fileno(), _BLOCK_SIZE), b"")
        return
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as file:
            read = file.read if Path(path).is_file() else file.read1  # type: ignore[attr-defined]
            yield from iter(lambda: read(_BLOCK_SIZE), b"")
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(path, None, str(error.strerror).lower(), "Check the path") from None
    except Exception as error:  # every decompressor has error classes of its own
        raise InputError(path, None, f"cannot be read ({error})", "Check that the file is whole") from None


def _as_utf8(path: StrPath, encoding: str) -> Iterator[bytes]:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise HieroError(f"Unknown encoding {encoding!r}. Use a name such as utf-8, gb18030 or shift_jis.") from None
    if codecs.lookup(encoding).name == "utf-8":
        yield from read_bytes(path)
        return
    try:
        for text in codecs.iterdecode(read_bytes(path), encoding, _KEEP_INVALID):
            yield text.encode(errors="surrogatepass")
    except UnicodeError:  # such as UTF-16 without a byte order mark
        yield b"\xff"


def read_unchecked_blocks(path: StrPath, encoding: str, next_line: Callable[[], int]) -> Iterator[bytes]:
    """The blocks of `read_blocks` in bytes, for a native parser that counts lines and calls `check_block` itself."""
    mark, rest = _BYTE_ORDER_MARK.encode(), bytearray()

    def tidy(block: bytes) -> bytes:
        block = block.replace(b"\r\n", b"\n") if b"\r" in block else block  # the test is ten times as fast
        return block.removeprefix(mark)

    for data in _as_utf8(path, encoding):
        if end := data.rfind(b"\n") + 1:
            yield tidy(b"".join((rest, memoryview(data)[:end])))
            mark = b""
            rest.clear()
        rest += data[end:]
        if len(rest) > MAX_LINE_BYTES:
            problem = f"the line is longer than {MAX_LINE_BYTES:,} bytes"
            raise InputError(path, next_line(), problem, "Put one sentence on each line")
    if tidy(bytes(rest)):
        yield tidy(bytes(rest) + b"\n")


def _decoded(path: StrPath, encoding: str, line: int, block: bytes) -> Iterator[str]:
    """Yield a block's text or, before raising, its lines up to the first invalid one."""
    try:
        yield block.decode()
    except UnicodeDecodeError as error:
        if valid := block[: block.rfind(b"\n", 0, error.start) + 1]:
            yield valid.decode()
        remedy = "Save the file as UTF-8, or name its encoding with --encoding"
        raise InputError(path, line + valid.count(b"\n"), f"this is not {encoding} text", remedy) from None


def read_blocks(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield the number of a block's first line, and the block: whole lines, each ending in LF.

    Only LF and CRLF end a line. A byte order mark at the start of the file is dropped.
    """
    line = 1
    blocks = read_unchecked_blocks(path, encoding, lambda: line)
    for block in blocks:
        yield from ((line, text) for text in _decoded(path, encoding, line, block))
        line += block.count(b"\n")


def check_block(path: StrPath, encoding: str, line: int, block: bytes) -> None:
    """Raise unless the block that starts at `line` is valid text."""
    list(_decoded(path, encoding, line, block))


def read_text_blocks(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """Blocks of running text, without the byte order marks that joining files leaves inside it."""
    return (block.replace(_BYTE_ORDER_MARK, "") for _, block in read_blocks(path, encoding))


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of running text, without their line ends."""
    for block in read_text_blocks(path, encoding):
        yield from block[:-1].split("\n")


def read_saved_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[str]:
    """`read_lines` for a table or a document. In a file with no LF, as Excel for Mac saves, CR ends the lines."""
    lines = read_lines(path, encoding)
    first = list(islice(lines, 1))
    if first and "\r" in first[0]:
        first += islice(lines, 1)
    yield from first[0].split("\r") if len(first) == 1 else first
    yield from lines


def refuse_overwriting(output: StrPath | None, *inputs: StrPath | None) -> None:
    """Raise if writing `output` would destroy one of the `inputs`. A model's folder stands for its stored files."""
    if output is None or os.fspath(output) == "-" or not Path(output).is_file():
        return
    written = Path(output).stat()
    folders = [path for path in inputs if path and Path(path, "model.json").exists()]
    stored = (file for folder in folders for kind in ("*.bin", "*.json") for file in Path(folder).rglob(kind))
    for path in filter(None, (*inputs, *stored)):
        with suppress(OSError):
            if os.path.samestat(written, os.fstat(0) if os.fspath(path) == "-" else Path(path).stat()):
                raise InputError(output, None, "the output would replace an input", "Give -o another name")


@contextmanager
def open_output(path: StrPath | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that is compressed as its name says and appears only when whole."""
    if path is None or os.fspath(path) in ("-", "/dev/stdout"):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    from xopen import xopen

    with replacing(Path(path)) as partial, xopen(partial, "wb", threads=0) as file:
        yield file
