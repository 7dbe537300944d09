"""The container of every binary file: named arrays behind a JSON header, memory-mapped on reading.

    write_arrays(path, Format("language model", 1), {"scores": scores}, {"order": 5})
    stored = ArrayFile(path, Format("language model", 1))
    stored.array("scores", np.float32), stored.setting("order", int)

Layout: the magic bytes, the header's length and CRC-32, the header, then the arrays, each aligned to a cache line.
Opening checks the header and the size. It does not read the arrays, so native code must check every index that it
takes from one.
"""

import json
import mmap
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hiero.core.atomic import replacing
from hiero.core.errors import DamagedFileError, HieroError, InputError

MAGIC = b"\x89HIERO\r\n"
_PREFIX = struct.Struct("<8sII")
_ALIGNMENT = 64

T = TypeVar("T")


class Format(NamedTuple):
    kind: str
    version: int


def _aligned(offset: int) -> int:
    return -(-offset // _ALIGNMENT) * _ALIGNMENT


def is_array_file(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is one of our binary files. A pipe is not, and is left unread."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def write_arrays(
    path: str | os.PathLike[str],
    format: Format,
    arrays: Mapping[str, NDArray[Any] | Iterator[NDArray[Any]]],
    settings: Mapping[str, Any],
) -> None:
    """An array too large for memory may come as an iterator over its pieces. Iterators are run in the order given."""
    if os.fspath(path) == "-":
        raise HieroError(f"A packed {format.kind} cannot go to standard output. Name a file with -o.")

    def header(size: int, places: Mapping[str, Mapping[str, int]]) -> bytes:
        return json.dumps({**format._asdict(), "size": size, "arrays": places, "settings": settings}).encode()

    places = {name: {"start": 1 << 63, "end": 1 << 63, "crc": 1 << 32} for name in arrays}
    room, end = len(header(1 << 63, places)), 0
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(bytes(_aligned(_PREFIX.size + room)))
        for name, array in arrays.items():
            start, crc = _aligned(end), 0
            end += file.write(bytes(start - end))
            for piece in array if isinstance(array, Iterator) else [array]:
                content = np.ascontiguousarray(piece).reshape(-1).view(np.uint8).data
                crc = zlib.crc32(content, crc)
                end += file.write(content)
            places[name] = {"start": start, "end": end, "crc": crc}
        text = header(end, places).ljust(room)
        file.seek(0)
        file.write(_PREFIX.pack(MAGIC, room, zlib.crc32(text)) + text)


class ArrayFile:
    """A file from `write_arrays`. Its arrays are flat, read-only, and keep the mapping alive."""

    def __init__(self, path: str | os.PathLike[str], format: Format | None) -> None:
        """Without a `format`, a file of any kind will do."""
        self.path = os.fspath(path)
        with Path(path).open("rb") as file:
            prefix = file.read(_PREFIX.size)
            if len(prefix) < _PREFIX.size or not prefix.startswith(MAGIC):
                raise InputError(
                    path, None, f"this is not a packed {format.kind if format else 'file'}", "Check the path"
                )
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with suppress(AttributeError, OSError):  # where there are huge pages, random look-ups are a tenth faster
            self._map.madvise(mmap.MADV_HUGEPAGE)
        _, length, crc = _PREFIX.unpack(prefix)
        text = self._map[_PREFIX.size : _PREFIX.size + length]
        if zlib.crc32(text) != crc:
            raise DamagedFileError(path, "its header fails the checksum")
        try:
            header = json.loads(text)
            kind, self.version, size = header["kind"], int(header["version"]), int(header["size"])
            self._settings = dict(header["settings"])
            self._places = {
                name: (int(place["start"]), int(place["end"]), place["crc"]) for name, place in header["arrays"].items()
            }
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
            raise DamagedFileError(path, "its header is unreadable") from None
        if format and kind != format.kind:
            raise InputError(path, None, f"this is a {kind}, not a {format.kind}", "Check the path")
        if format and self.version > format.version:
            problem = f"this {kind} has format version {self.version}, and this Hiero reads up to {format.version}"
            raise InputError(path, None, problem, "Upgrade Hiero")
        self._data = np.frombuffer(self._map, np.uint8)[_aligned(_PREFIX.size + length) :]
        if len(self._data) != size:
            raise DamagedFileError(path, f"it holds {len(self._data):,} bytes of data instead of {size:,}")

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def array(self, name: str, dtype: DTypeLike) -> NDArray[Any]:
        start, end, _ = self._places.get(name, (-1, -1, 0))
        if not 0 <= start <= end <= len(self._data) or start % _ALIGNMENT or (end - start) % np.dtype(dtype).itemsize:
            raise DamagedFileError(self.path, f"its array {name!r} is missing or misplaced")
        return self._data[start:end].view(dtype)

    def setting(self, name: str, kind: type[T]) -> T:
        value = self._settings.get(name)
        if not isinstance(value, kind):
            raise DamagedFileError(self.path, f"its setting {name!r} is missing")
        return value

    def verify(self) -> None:
        """Read every array, and raise if one has changed since it was written."""
        for name, (_, _, crc) in self._places.items():
            if zlib.crc32(self.array(name, np.uint8).data) != crc:
                raise DamagedFileError(self.path, f"its array {name!r} fails the checksum")

    def release(self) -> None:
        """Let go of the pages that have been read, so that one pass over a large file takes no memory."""
        with suppress(AttributeError):
            self._map.madvise(mmap.MADV_DONTNEED)

    def preload(self) -> None:
        """Touch every page, so that later look-ups do not wait for the disk."""
        self._data[:: mmap.PAGESIZE].max(initial=0)
