"""Moses gives one name to a group of numbers. Here the group `TM0= 1 2` is the two features `TM0_0` and `TM0_1`."""

import re
from collections.abc import Iterable, Mapping, Sequence

_MEMBER = re.compile(r"(.+)_([0-9]{1,4})")


def group_names(name: str, size: int) -> list[str]:
    return [name] if size == 1 else [f"{name}_{place}" for place in range(size)]


def ungrouped(groups: Iterable[tuple[str, Sequence[float]]]) -> dict[str, float]:
    return {
        n: value for name, values in groups for n, value in zip(group_names(name, len(values)), values, strict=True)
    }


def group_sizes(names: Iterable[str]) -> dict[str, int]:
    """The groups among some feature names: those with members 0 and 1, and as many more as follow."""
    names = set(names)
    sizes = {}
    for name in names:
        if name.endswith("_0") and name[:-2] not in names:
            size = 1
            while f"{name[:-2]}_{size}" in names:
                size += 1
            if size > 1:
                sizes[name[:-2]] = size
    return sizes


def grouped(values: Mapping[str, float], sizes: Mapping[str, int]) -> dict[str, list[float]]:
    groups: dict[str, list[float]] = {}
    for name, value in values.items():
        member = _MEMBER.fullmatch(name)
        if member and int(member[2]) < sizes.get(member[1], 0) and str(int(member[2])) == member[2]:
            groups.setdefault(member[1], [0] * sizes[member[1]])[int(member[2])] = value
        else:
            groups[name] = [value]
    return groups
