"""Cutting a run of Chinese or Japanese letters into words. The dictionaries load when first used."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

Segmenter = Callable[[str], list[str]]

_LONGEST_RUN = 2000  # MeCab gives up on a path whose cost overflows


class Jieba:
    """jieba's algorithm and dictionary, through its Rust port, which loads quickly and writes no cache."""

    def __init__(self, guess_words: bool = True) -> None:
        self.guess_words = guess_words  # join characters into words that the dictionary lacks

    @cached_property
    def _library(self) -> Any:
        import rjieba

        return rjieba

    def __call__(self, run: str) -> list[str]:
        return self._library.cut(run, self.guess_words)

    def tagged(self, run: str) -> list[tuple[str, str]]:
        return self._library.tag(run, self.guess_words)


class MeCab:
    """MeCab with UniDic. A parse overwrites the nodes of the last, so fields are copied under a lock."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    @cached_property
    def _tagger(self) -> Any:
        import fugashi
        import unidic_lite

        folder = Path(unidic_lite.DICDIR)
        return fugashi.Tagger(f'-r "{folder / "mecabrc"}" -d "{folder}" -Owakati')

    @staticmethod
    def _parts(run: str) -> Iterator[str]:
        return (run[start : start + _LONGEST_RUN] for start in range(0, len(run), _LONGEST_RUN))

    def __call__(self, run: str) -> list[str]:
        if len(run) > _LONGEST_RUN:
            return [word for part in self._parts(run) for word in self(part)]
        with self._lock:
            return self._tagger.parse(run).split(" ")

    def _fields(self, run: str, name: str) -> list[tuple[str, str]]:
        with self._lock:
            nodes = (node for part in self._parts(run) for node in self._tagger(part))
            return [(node.surface, getattr(node.feature, name) or "") for node in nodes]

    def tagged(self, run: str) -> list[tuple[str, str]]:
        return self._fields(run, "pos1")

    def readings(self, run: str) -> list[tuple[str, str]]:
        """Each word with its reading in katakana, which is empty if the dictionary has none."""
        return self._fields(run, "kana")


def tagger_for(language: str) -> Jieba | MeCab:
    return MeCab() if language == "ja" else Jieba()


def default_segmenter(language: str) -> Segmenter:
    return tagger_for(language) if language in ("zh", "yue", "ja") else list
