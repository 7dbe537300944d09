"""A version that changes with any of our code."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def code_version() -> str:
    """The same wherever the same release is installed. Extensions count by their size."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for path in sorted(path for package in ("hiero", "align", "unk") for path in (root / package).rglob("*")):
        if path.suffix == ".py":
            digest.update(path.read_bytes())
        elif path.suffix in (".so", ".pyd"):
            digest.update(str(path.stat().st_size).encode())
    return digest.hexdigest()
