"""Finding the entities of a line. Every digit ends up in one."""

import re
from functools import cached_property

import regex

from hiero.text.entities.amounts import AmountFinder
from hiero.text.entities.dates import DateFinder
from hiero.text.entities.entity import Entity
from hiero.text.entities.numerals import NUMERALS, WORD_VALUES
from hiero.text.languages import UNSPACED
from hiero.text.segmenters import Segmenter
from hiero.text.tokenizer import CJK, LETTER

_START = f"(?<!{LETTER})"
_SCHEME = r"(?:[a-z]{2,10}://|www\.)"
_URL_CHARACTER = r"[\w\-.~:/?#@!$&*+,;=%--[^!-~]]"
_URL_REST = rf"(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\))*(?<![.,;:!?])"
_SIGN = r"[0-9]{1,4}[A-Za-z]{0,2}['′″]{0,2}"
_LITERALS = {
    "url": rf"{_START}{_SCHEME}(?={_URL_CHARACTER}){_URL_REST}",
    "email": rf"{_START}[A-Za-z0-9][A-Za-z0-9._%+-]{{0,63}}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+",
    "tag": r"""</?[A-Za-z][\w:.-]*+(?: [\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^ <>]+))* ?/?>|&#?[A-Za-z0-9]{2,10};""",
    "ipc": rf"{_START}[A-H][0-9]{{2}}[A-Z] ?[0-9]{{1,4}}/[0-9]{{2,6}}(?!{LETTER})",
    "publication": (
        rf"{_START}(?:CN|US|EP|WO|JP|KR|DE|FR|GB|TW|ZL|PCT/[A-Z]{{2}}) ?[0-9](?:[,./-]?[0-9]){{5,}}(?:\.X)?"
        rf"(?: ?[ABCUY][0-9]?)?(?!{LETTER})|(?:特[開願公表]|実[開願公])[平昭]?[0-9]{{1,4}}[-−‐ー][0-9]+(?:号公報|号)?"
    ),
    "label": r"^(?:[\[【][0-9]{1,5}[\]】]|[0-9]{1,3}(?:\.(?= |[^\x00-\x7f])|\)))|[\[【][0-9]{4,5}[\]】]",
    "sign": rf"(?<=\p{{L}} ?)\({_SIGN}(?: ?[,;、~-] ?(?:{_SIGN}|[A-Za-z]))*+\)",
}
# Letters and digits, with the signs that hold formulas, paths and identifiers together.
_BRACKETED = rf"\((?:{LETTER}|[-+*/=.,'%])*+\)|\[(?:{LETTER}|[-+*/=.,:'])*+\]"
_CODE = (
    rf"(?:(?<![\w)\]>.*/\\\---[{CJK}]])(?:[$@#%\\]|\*\*?|--?(?=[A-Za-z])|[.~]{{0,2}}/(?![0-9])"
    rf"|\.(?=[a-z_])(?!{_SCHEME})))?{LETTER}++"
    rf"(?:(?:[./\\:=+*^@×·-]|::|->|==){LETTER}++|(?:{_BRACKETED}){LETTER}*+)*+(?:\+\++|\*+(?!{LETTER})|[%′])?"
)
_SYMBOLS = (
    rf"(?<!{LETTER})\[[A-Z](?:,[0-9])?\]|[1-9][0-9]?(?:,[0-9]{{1,2}}+'?)++(?=-\p{{L}}|[{CJK}])|[|<>=!&*+^~]{{2,}}"
)
_LOOKS_LIKE_CODE = regex.compile(
    r"[\p{N}_$@#%\\*=+^\[(]|^[-./~]|::|\w\w\.\w|\w\.\w\w|\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}"
).search
# In spaced text, "5-membered" and "plate(12)" hold a word to translate.
_WORD_IN_CODE = regex.compile(
    r"(?<=^\p{L}\p{Ll}{2,})(?:\((?:s|[0-9]+[a-z]?)\)$|[-/])|[-/](?=\p{L}\p{Ll}{2,}(?:-|$))"
).search
_HOST = regex.compile(r"(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|int|io|ai|cn|jp|de|fr|uk|eu)(?:/.*)?").fullmatch
_ENDS_CODE = re.compile(f"[ ,;)、。{CJK}]|[.]?$")
_LONGEST_DATE_WORD = 3  # so short a date may be part of a word (六月雪) or a span of years (千年)
_AMBIGUOUS_WORDS = ("one", "first", "second", "zero")


class Recogniser:
    """With `every_word`, "one", "first" and "second" count as numbers too, as is right when a source has them."""

    def __init__(
        self, language: str, segmenter: Segmenter, *, dates: bool = True, bounds: bool = True, every_word: bool = False
    ) -> None:
        self.language = language
        self._unspaced = language in UNSPACED
        self._amounts = AmountFinder(language, segmenter, bounds)
        self._dates = DateFinder(language) if dates else None
        self._every_word = every_word
        starts = rf"(?<![\w)\]%--[{CJK}]])[-−+±]?\.?[0-9]|[0-9]"
        # The full pattern is slow, so a quick one first passes over text where nothing can start.
        if self._unspaced:
            starts += f"|[{NUMERALS}负負元]|マイナス"
            plain = (
                f"(?:[{CJK}、。 ,)「」・](?<![{NUMERALS}负負元マ特実])|元(?!年)|マ(?!イナス)|[特実](?![開願公表]))*+"
            )
        else:
            words = [*self._dates.first_words] if self._dates else []
            words += [*WORD_VALUES, *map(str.title, WORD_VALUES)] if language == "en" else []
            listed = "|".join(map(re.escape, sorted(set(words)))) or "(?!)"
            starts += rf"|\b(?:{listed})(?!\w)"
            beginnings = "".join(sorted({word[0] for word in words})) or " "
            word = rf"(?!(?=[{beginnings}])(?:{listed})(?!\w))(?:[A-Z]{{2,}}+|[A-Za-z][a-zß-ÿ]*+)"
            plain = rf"""(?:[ ,;:'")]|\((?![0-9])|{word}(?=[ ,;'")]|[.:](?: |$)|$))*+"""
        self._skip = re.compile(plain).match
        kinds = [f"(?P<{kind}>{pattern})" for kind, pattern in _LITERALS.items()]
        kinds += f"(?P<symbols>{_SYMBOLS})", f"(?P<value>{starts})", f"(?P<code>{_CODE})"
        self._match = regex.compile("|".join(kinds), regex.VERSION1).match

    @cached_property
    def _code(self) -> regex.Pattern[str]:
        return regex.compile(_CODE, regex.VERSION1)

    def find(self, text: str) -> list[Entity]:
        """The entities of tidy, width-folded text, in order. They do not overlap."""
        entities: list[Entity] = []
        place = 0
        while (skipped := self._skip(text, place)) and (start := skipped.end()) < len(text):
            if not (match := self._match(text, start)):
                place = start + 1
                continue
            kind, last_end = match.lastgroup, entities[-1].end if entities else 0
            entity: Entity | None
            if kind == "value":
                # A dash straight after an entity joins it to the next, and is no minus sign.
                joins = text[start] == "-" and entities and last_end == start
                entity, place = None if joins else self._valued(text, start, last_end), start + 1
                while not entity and text[start] in NUMERALS and place < len(text) and text[place] in NUMERALS:
                    place += 1
            elif kind == "code":
                entity, place = self._as_code(text, start, match.end())
            else:
                entity = Entity("code" if kind == "symbols" else kind, start, match.end(), match[0])
            if entity:
                entities.append(entity)
                if bound := self._amounts.later_bound(text, entity):
                    entities.append(bound)
                place = entities[-1].end
        return entities

    def _as_code(self, text: str, start: int, end: int) -> tuple[Entity | None, int]:
        """The entity, if the span is more than a word, and where to go on."""
        if not self._unspaced and text[start].isalnum() and (word := _WORD_IN_CODE(text[start:end])):
            end = start + word.start()
        written = text[start:end]
        if written == "_" or not _LOOKS_LIKE_CODE(written):
            return None, end
        return Entity("url" if _HOST(written) else "code", start, end, written), end

    def _valued(self, text: str, start: int, last_end: int) -> Entity | None:
        date = self._dates.around(text, start, last_end) if self._dates else None
        if date and text[date.start] in NUMERALS and len(date.text) <= _LONGEST_DATE_WORD:
            is_word = not all(self._amounts.is_word_edge(text, edge) for edge in (date.start, date.end))
            date = None if is_word or date.kind == "year" else date
        if date and not date.text.isascii():
            return date
        amount = self._amounts.match(text, start)
        if amount and not self._every_word and amount.text.lower() in _AMBIGUOUS_WORDS:
            amount = None
        best = date if date and (not amount or date.end >= amount.end) else amount
        if best and _ENDS_CODE.match(text, best.end):
            return best
        if (match := self._code.match(text, start)) and (not best or match.end() > best.end):
            code, end = self._as_code(text, start, match.end())
            if code and (not best or end > best.end):
                return code
        return best
