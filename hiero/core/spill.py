"""Keeping a job to a limit on memory, by putting the large arrays that do not fit into temporary files.

    with Spill(limit, folder).active():
        counts = np.zeros(size)  # or any other array that numpy makes, temporaries included

The files are mapped, so code sees ordinary arrays. The system may write their pages out whenever it needs the room.
"""

import mmap
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from hiero.core.allocator import handler_for, set_handler

_ARRAY_SHARE = 0.4  # of the limit; the rest is for the files' pages in use, hash tables, vocabularies and Python
_CROWDED_SHARE = 0.85


class _FileMap(mmap.mmap):
    pass


class Spill:
    def __init__(self, limit: int, folder: Path) -> None:
        self.limit, self.folder = limit, folder
        self.blocks: dict[int, mmap.mmap] = {}
        self._failure: OSError | None = None
        self._process = psutil.Process()

    @contextmanager
    def active(self) -> Iterator[None]:
        previous = set_handler(handler_for(self))
        try:
            yield
        except MemoryError as error:  # numpy knows no other reason for a failed allocation than this
            raise self._failure or error from None
        finally:
            set_handler(previous)

    def allocate(self, size: int) -> mmap.mmap:
        self.make_room(size)
        held = sum(len(block) for block in list(self.blocks.values()) if not isinstance(block, _FileMap))
        if held + size <= _ARRAY_SHARE * self.limit:
            block = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        else:
            block = self._in_file(size)
        with suppress(AttributeError, OSError):
            block.madvise(mmap.MADV_HUGEPAGE)
        return block

    def _in_file(self, size: int) -> _FileMap:
        try:
            with tempfile.TemporaryFile(dir=self.folder) as file:
                file.truncate(size)
                if hasattr(os, "posix_fallocate"):  # or a full disk would show as a crash, at the first write
                    os.posix_fallocate(file.fileno(), 0, size)
                return _FileMap(file.fileno(), size)
        except OSError as error:
            self._failure = error
            raise

    def make_room(self, size: int = 0) -> None:
        """If memory is short, let go of the files' pages. Those that are used again come back by themselves."""
        files = [block for block in list(self.blocks.values()) if isinstance(block, _FileMap)]
        if files and self._process.memory_info().rss + size > _CROWDED_SHARE * self.limit:
            for block in files:
                with suppress(AttributeError):
                    block.madvise(mmap.MADV_DONTNEED)
