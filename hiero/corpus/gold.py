"""Gold links: Pharaoh lines in which `3-4` is a sure link, and `3?4` or `3p4` a possible one."""

import re

from hiero.core.errors import InputError
from hiero.core.ragged import Ragged
from hiero.corpus.links import check_links
from hiero.corpus.parallel import ParallelCorpus
from hiero.text.files import StrPath, read_lines

_LINK = re.compile(r"([0-9]{1,8})([-?pP])([0-9]{1,8})")


def read_gold_links(path: StrPath, corpus: ParallelCorpus | None, encoding: str = "utf-8") -> tuple[Ragged, Ragged]:
    """The sure links, and all links. Given a corpus, they are checked against it."""
    sure, possible = [], []
    for number, line in enumerate(read_lines(path, encoding), 1):
        links = set()
        for token in line.split():
            if not (found := _LINK.fullmatch(token)):
                remedy = "Write sure links as in 0-0 and possible ones as in 1?2, separated by spaces"
                raise InputError(path, number, f"{token[:40]!r} is not a link", remedy)
            links.add((int(found[1]), int(found[3]), found[2] == "-"))
        sure.append(sorted((source, target) for source, target, is_sure in links if is_sure))
        possible.append(sorted({link[:2] for link in links}))
    every = Ragged.from_rows(possible, 2)
    if corpus is not None:
        check_links(path, every, corpus)
    return Ragged.from_rows(sure, 2), every
