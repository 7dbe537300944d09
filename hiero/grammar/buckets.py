"""Records sorted into buckets, in a fixed amount of memory and a temporary file."""

import tempfile
import threading
from array import array
from typing import IO

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError
from hiero.grammar.passes import RECORD_SIZE, deal
from hiero.text.files import StrPath


class Buckets:
    """Each bucket has one block of memory, which goes to the file whenever it fills. Threads may share the buckets."""

    def __init__(self, count: int, memory: int, folder: StrPath | None) -> None:
        self._blocks = np.empty((count, max(memory // count // RECORD_SIZE, 1) * RECORD_SIZE), np.uint8)
        self._filled = np.zeros(count, np.int64)
        self._spilled = [array("q") for _ in range(count)]  # where each bucket's blocks are in the file
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def add(self, records: NDArray[np.uint8]) -> None:
        with self._lock:
            while len(records):
                taken, full = deal(records, self._blocks, self._filled)
                records = records[taken:]
                if full >= 0:
                    self._spill(full)

    def _spill(self, bucket: int) -> None:
        self._filled[bucket] = 0
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115  (it has no name, so none is left)
            self._spilled[bucket].append(self._file.tell())
            self._file.write(self._blocks[bucket].data)
            self._file.flush()
        except OSError as error:
            problem = f"Cannot write a temporary file in {self._folder or tempfile.gettempdir()} ({error.strerror})"
            raise HieroError(f"{problem}. Name another folder with --temp-dir, or allow more --memory.") from None

    def read(self, bucket: int) -> NDArray[np.uint8]:
        """A copy of a bucket's records, once all have been added."""
        places, size = self._spilled[bucket], self._blocks.shape[1]
        records = np.empty(len(places) * size + self._filled[bucket], np.uint8)
        records[len(places) * size :] = self._blocks[bucket, : self._filled[bucket]]
        with self._lock:
            for number, place in enumerate(places):
                assert self._file is not None
                self._file.seek(place)
                self._file.readinto(records[number * size : (number + 1) * size].data)  # type: ignore[attr-defined]
        return records

    def close(self) -> None:
        """Give back the memory and the file."""
        with self._lock:
            self._blocks = np.empty((len(self._filled), RECORD_SIZE), np.uint8)
            self._filled[:] = 0
            if self._file is not None:
                self._file.close()
