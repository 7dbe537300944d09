"""Amounts of memory, as users write them."""

import re
from contextlib import suppress
from pathlib import Path

from hiero.core.errors import HieroError

_CONTAINER_LIMITS = Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")


def parse_size(text: str) -> int:
    """Bytes, from `800M`, `1G`, `1.5 GB` or `2GiB`. The units are powers of 1024."""
    match = re.fullmatch(r"([0-9]{1,18}(?:\.[0-9]+)?) ?(?:([KMGT])I?)?B?", text.strip().upper())
    if not match:
        raise HieroError(f"{text!r} is not an amount of memory. Write it as in 800M or 4G.")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def memory_limit(size: str | int | None) -> int:
    """The bytes that a job may use: `size`, or by default three quarters of the machine's or the container's."""
    if size is None:
        import psutil

        total = psutil.virtual_memory().total
        for path in _CONTAINER_LIMITS:
            with suppress(OSError, ValueError):  # "max" is no limit
                total = min(total, int(path.read_text()))
        return int(total * 0.75)
    return parse_size(str(size))
