"""Telling words that carry meaning from those that only hold a sentence together. The lists are model-written."""

import re
from functools import lru_cache
from typing import Literal

from hiero.text.languages import UNSPACED
from hiero.text.segmenters import tagger_for
from hiero.text.tokenizer import has_cjk

_FUNCTION_WORDS = {
    "en": "a an the of in on at to for by with from as into onto and or is are was were be been being it its this that "
    "these those which who said has have had having do does there such their s so also then thereof",
    "de": "der die das des dem den ein eine einer eines einem einen und oder von vom zu zum zur mit in im an am auf "
    "aus bei für ist sind wird werden dass wobei sich als durch nach",
    "fr": "le la les l un une de du des d à au aux et ou en dans par pour sur avec est sont qui que qu ledit ladite "
    "lesdits lesdites ce cette ces se s",
    "zh": "所述 上述 进行 具有 用于 设有 设置 使得 通过 根据 可以 能够 包括 作为 属于 位于 情况 方面 方式 "
    "时候 部分 相应 提供 存在 实现 采用 使用 利用 形成 成为 得到 加以 予以 涉及 其他 其它 例如 类似 专门 适用",
    "ja": "する いる ある なる おる いう 言う こと もの ため よう 前記 上記 当該 場合 行う 行わ 行っ "
    "できる おけ おい よる よっ つい とき ところ ほか なっ あっ あり なり",
}
_NOUNS, _OTHERS = ("n", "vn", "名詞"), ("v", "a", "b", "動詞", "形容詞", "形状詞")
_WORD = re.compile(r"[^\W_]+").findall
_KANA_ONLY = re.compile("[ぁ-ゟ]+").fullmatch
_SHORTEST = 4  # letters, in a language that has no tagger here


class ContentWords:
    def __init__(self, language: str) -> None:
        self._tagger = tagger_for(language) if language in UNSPACED else None
        self._function_words = frozenset(_FUNCTION_WORDS.get(language, "").split())
        self.kind = lru_cache(100_000)(self._kind)

    def _kind(self, word: str) -> Literal["noun", "other"] | None:
        """Without a tagger, any long word may be a noun."""
        if word.lower() in self._function_words or not word[0].isalpha() or _KANA_ONLY(word):
            return None
        if not self._tagger or not has_cjk(word):
            return "noun" if len(word) >= _SHORTEST else None
        if len(word) == 1:  # too often a suffix, or a part of a word that was cut wrongly
            return None
        tag = self._tagger.tagged(word)[-1][1]
        return "noun" if tag.startswith(_NOUNS) else "other" if tag.startswith(_OTHERS) else None

    def among(self, text: str) -> list[str]:
        """In small letters."""
        return [word for word in _WORD(text.lower()) if word not in self._function_words]
