"""Numbers with what belongs to them: sign, fraction, power, unit, the other end of a range, a bound."""

import re
from fractions import Fraction

from hiero.text.entities import numerals
from hiero.text.entities.entity import Entity, Number
from hiero.text.entities.numerals import LARGE_UNITS, NUMERALS, ORDINALS, SCALES, SMALL_UNITS, WORD_VALUES
from hiero.text.languages import UNSPACED
from hiero.text.segmenters import Segmenter

POINTS = "percentage points"

_BASE_UNIT = "(?:[kMGTcdmµμunp]?(?:m|g|l|L|s|mol|Pa|Hz|W|V|A|J|N|Ω|F|M|eV|bar|cal|Wh|Ah|Da)|[KMGT]i?B|[kMG]?bps|dB"
_BASE_UNIT += "|min|h|rpm|ppm|ppb|psi|atm|cc|ha|IU|K|[㎎-㏟])(?:[²³]|[23](?![0-9]))?"
_UNIT = re.compile(f" ?((?:wt|vol|mol|at)?[%‰]|[℃℉]|°[CF]?|{_BASE_UNIT}(?:[/·]{_BASE_UNIT})*(?![A-Za-z0-9_]))")
_POWER = re.compile(r"(?:[eE]|\^| ?[×x*] ?10\^)[-+−]?[0-9]{1,3}(?![0-9]|\.[0-9])| ?[×x*] ?10⁻?[⁰¹²³⁴-⁹]{1,3}")
_SLASH = re.compile("(?: ([0-9]{1,2}))?/([1-9][0-9]{0,8})(?![0-9/]|[.,][0-9])")
_SIGN = re.compile("[-−+±负負]|マイナス")
_MINUS = re.compile("[负負]|マイナス")
_DASH = re.compile("[-–—~〜]| ?[~〜] ?| ?± ?")
_RANGE_WORDS = {"zh": " ?[至到] ?", "ja": "乃至|ないし", "en": " to ", "de": " bis ", "fr": " à "}
_SCALE = re.compile(f" ({'|'.join(SCALES)})\\b")
_THOUSANDS = re.compile("k(?![A-Za-zΩ0-9_])")
_SUFFIX = re.compile(r"(?:(st|nd|rd|th)|(?<=[0-9]{3}0)'?s)\b")
_ONES, _TENS = "|".join(numerals.CARDINALS[1:10] + ORDINALS[1:10]), "|".join(numerals.CARDINALS[20:])
_BELOW_100 = f"(?:(?:{_TENS})[- ](?:{_ONES})|{'|'.join(WORD_VALUES)})\\b"
_WORDS = re.compile(f"{_BELOW_100}(?:(?: (?:{'|'.join(SCALES)})\\b){{1,2}}(?:(?: and)? {_BELOW_100})?){{0,4}}", re.I)
_ENGLISH_BOUNDS = {
    ">=": "at least |not? less than | or (?:more|higher|above|greater)",
    "<=": "at most |not? more than |up to |within | or (?:less|lower|below|fewer)",
    ">": "more than |over ",
    "<": "less than |fewer than ",
}
_ENGLISH_BOUND = "|".join(f"({phrases})" for phrases in _ENGLISH_BOUNDS.values())
_BOUND_BEFORE, _BOUND_AFTER = re.compile(rf"\b(?:{_ENGLISH_BOUND})$", re.I), re.compile(rf"(?:{_ENGLISH_BOUND})\b")

_UNITS = "".join([*SMALL_UNITS, *LARGE_UNITS])
_FIGURES = "".join(numerals.DIGITS)
# 千克 and 兆帕 are kilograms and megapascals.
_NUMERAL = f"(?!千[克米瓦帕卡伏焦赫字]|兆[帕赫字瓦欧]|[百佰] ?分 ?[点點比率])[{NUMERALS}]"
_DIGITS = numerals.digits_pattern("en")
_NUMERAL_RUN = re.compile(
    f"(?:{_DIGITS}(?= *[多余餘]?[{_UNITS}])|{_NUMERAL})"
    f"(?: *{_NUMERAL}|(?<=[{_UNITS}零]){_DIGITS}"
    f"|(?<=[万萬]) [1-9](?=[千百])(?={_NUMERAL})|(?<=千) [1-9](?=百)"
    f"| ?(?<![一二三四五六七八九])[多余餘几幾] ?(?=[{''.join(LARGE_UNITS)}])){{0,40}}"
    f"(?:(?: ?[点點]|・(?![{_FIGURES}]+・))(?: ?(?![两兩])[{_FIGURES}]){{1,20}}[{''.join(LARGE_UNITS)}]?(?![十刻]))?"
)
# In Chinese technical text 兆 is mega, and 千兆 giga. It is 10¹² only in money, or in a number that stands alone.
_MEGA = re.compile(
    "(?:[0-9][0-9.,]* ?[千百]?|[千百])兆(?![美日]?[元圆円])|.*兆(?![美日]?[元圆円的是])[一-鿿A-Za-z]"
).match
# 10 000 and 3、000. Without a group of zeros, they might be lists.
_SPACED_GROUPS = re.compile(
    r"(?<![0-9][ 、])[1-9][0-9]{0,2}([ 、])(?:[0-9]{3}\1){0,3}000(?:\1[0-9]{3}){0,3}(?:\.[0-9]{1,20})?(?![0-9])"
)
_ROUGHLY = re.compile("[多余餘几幾]")
_PARTS_OF = re.compile(" *分 *[之の] *")
_AND_A_FRACTION = re.compile(" *[又と] *")
_PERCENT = re.compile(
    "( ?percent\\b| per cent\\b| ?パ ?ー ?セ ?ン ?ト)|( *[个個] *百 *分 *[点點]| percentage points?\\b)"
)
# 七成六 is 76%, 五五折 55% and 3割8分7厘 38.7%.
_FIGURE = "[0-9一二两兩三四五六七八九]"
_TENTHS = re.compile(
    f" ?[成割](?: ?(半|[一二三四五六七八九](?![{NUMERALS}]))(?![々一-鿿])|({_FIGURE})分(?:({_FIGURE})厘)?)?| ?折"
)
_TWO_FIGURE_PRICE = re.compile("([1-9一二三四五六七八九]) ?([1-9一二三四五六七八九]) ?折")
_CHANGE = re.compile("(?<=割)[引増減]")  # one word with the 割 before it
_DOZENS = re.compile("打|ダース")
_COUNTERS = {
    "zh": "[个個只件条條根片份年天岁歲倍克米升吨噸度种種台位人名张張次组組对對双雙项項步章节類类粒颗块枚斤元秒]"
    "|小[时時]|[摄攝]氏度|分[钟鐘]|公[斤里]|[毫厘微纳千][米克升]",
    "ja": "[つ人本個回年倍枚巻歳名件台章円点]|種類|[ヶかカ箇][月所国]|時間|世紀|番目|代目|段階",
}
_BOUNDS = {"以上": ">=", "以下": "<=", "以内": "<=", "以內": "<=", "未満": "<"}
_PLAIN_BOUND = re.compile(f" ?[个個つ]?(?:及|或)?({'|'.join(_BOUNDS)})")
_REPEATED_BOUND = re.compile(f"(.{{1,3}}?[个個种種根条])(?:或者?|和|及)\\1({'|'.join(_BOUNDS)})")  # 两个或两个以上
_BOTH = re.compile("[两兩](?:次|[^,。;]{1,12}[都均])")  # "twice", "both"
_LATER_BOUND = re.compile(f" ?(?![的之在为為是和与或及时時])[ァ-ヺー一-鿿ヶか]{{1,6}}?({'|'.join(_BOUNDS)})")
_BETWEEN_BOUNDS = re.compile("[,、]?(?:且|并且|かつ)?")
_HAN = re.compile("[々一-鿿]")
_MOSTLY_WORDS = frozenset([*"一壹壱零〇拾陆陸伍肆參佰仟", "千万", "千萬"])
_FUNCTION_WORD = re.compile("[的是而这這那不或和与]|以[上下内]|[月日](?![々一-鿿])")
_NEIGHBOURS = 6  # characters on each side that the segmenter sees when asked where a word ends


def _figure(character: str | None) -> int:
    return 5 if character == "半" else int(numerals.DIGITS.get(character or "", character or 0))


class AmountFinder:
    """`bounds` takes 以上 and its like into the amount. In English that is wanted only to match a source's."""

    def __init__(self, language: str, segmenter: Segmenter, bounds: bool) -> None:
        self._language, self._segmenter, self._bounds = language, segmenter, bounds
        self._unspaced = language in UNSPACED
        self._family = "zh" if self._unspaced and language != "ja" else language
        pointed = r"|(?<![\w.])\.[0-9]{1,20}" if numerals.separators(language)[1] == "." else ""
        self._digits = re.compile(numerals.digits_pattern(language) + pointed, re.ASCII)
        self._range_word = re.compile(_RANGE_WORDS.get(self._family, "(?!)"))
        self._counter = re.compile(_COUNTERS.get(self._family, "(?!)"))

    def is_word_edge(self, text: str, place: int) -> bool:
        if not place or not (_HAN.match(text, place - 1) and text[place : place + 1].isalpha()):
            return True
        start = max(place - _NEIGHBOURS, 0)
        for word in self._segmenter(text[start : place + _NEIGHBOURS].replace(" ", "、")):
            if (start := start + len(word)) >= place:
                break
        return start == place

    def _unsigned(self, text: str, place: int) -> tuple[Number, int] | None:
        if self._unspaced and (match := _SPACED_GROUPS.match(text, place)):
            return numerals.from_digits(match[0].replace(match[1], ",")), match.end()
        if self._unspaced and (match := _NUMERAL_RUN.match(text, place)) and not match[0][-1].isspace():
            written = _ROUGHLY.sub("", match[0])
            if written[0] in LARGE_UNITS and _PARTS_OF.match(text, match.end()):
                written = "一" + written
            is_digits = self._digits.fullmatch(written)
            is_mega = self._family == "zh" and written[-1] == "兆" and _MEGA(text[place : match.end() + 2])
            if (
                not is_digits
                and not is_mega
                and (number := numerals.from_numerals(written, clipped=self._family == "zh"))
            ):
                return number, match.end()
        if match := self._digits.match(text, place):
            number, end = numerals.from_digits(match[0], self._language), match.end()
            if (power := _POWER.match(text, end)) and (larger := numerals.raised(number, power[0])):
                return larger, power.end()
            if match[0].isdigit() and (slash := _SLASH.match(text, end)):
                value = (
                    number.value + Fraction(int(slash[1]), int(slash[2])) if slash[1] else number.value / int(slash[2])
                )
                return Number(value, match[0] + slash[0]), slash.end()
            if _THOUSANDS.match(text, end):
                return Number(number.value * 1000, number.digits + "k"), end + 1
            if self._language == "en" and (scale := _SCALE.match(text, end)):
                return numerals.from_value(number.value * SCALES[scale[1]]), scale.end()
            return number, end
        if self._language == "en" and (match := _WORDS.match(text, place)):
            return numerals.from_words(match[0]), match.end()
        return None

    def _fraction(self, text: str, denominator: Number, place: int) -> tuple[Number, int] | None:
        """The rest of 五分之一, after the 五."""
        if not (parts := _PARTS_OF.match(text, place)) or not denominator.value:
            return None
        minus = _MINUS.match(text, parts.end())
        if not (found := self._unsigned(text, (minus or parts).end())):
            return None
        numerator, end = found
        if minus:
            numerator = Number(-numerator.value, "-" + numerator.digits)
        if text[place - 1] in "百佰" and denominator.value == 100:
            return numerator._replace(unit="%", spelled=False), end
        return Number(numerator.value / denominator.value, f"{numerator.digits}/{denominator.digits}"), end

    def _with_unit(self, text: str, number: Number, end: int) -> tuple[Number, int]:
        if match := _PERCENT.match(text, end):
            return number._replace(unit="%" if match[1] else POINTS, spelled=False), match.end()
        # After a space, a lone capital or "a" is more often a word or a label than a unit.
        if (match := _UNIT.match(text, end)) and not re.fullmatch(" [A-Zs]", match[0]):
            return number._replace(unit=match[1], spelled=False), match.end()
        if self._unspaced and "/" not in number.digits:
            match = _TENTHS.match(text, end) if number.value <= 10 else None
            if match and (_CHANGE.match(text, match.end()) or self.is_word_edge(text, match.end())):
                value = number.value * 10 + _figure(match[1] or match[2]) + Fraction(_figure(match[3]), 10)
                return numerals.from_value(value)._replace(unit="%"), match.end()
            if (match := _DOZENS.match(text, end)) and self.is_word_edge(text, match.end()):
                return numerals.from_value(number.value * 12), match.end()
        return number, end

    def _number(self, text: str, place: int) -> tuple[Number, int] | None:
        match = _TWO_FIGURE_PRICE.match(text, place) if self._family == "zh" else None
        if match and self.is_word_edge(text, match.end()):
            return numerals.from_digits(f"{_figure(match[1])}{_figure(match[2])}")._replace(unit="%"), match.end()
        sign = _SIGN.match(text, place)
        if not (found := self._unsigned(text, sign.end() if sign else place)):
            return None
        number, end = found
        if self._unspaced:
            if fraction := self._fraction(text, number, end):
                number, end = fraction
            elif (link := _AND_A_FRACTION.match(text, end)) and (under := self._unsigned(text, link.end())):
                fraction = self._fraction(text, *under)
                if fraction and not fraction[0].unit:
                    part, end = fraction
                    number = Number(number.value + part.value, f"{number.digits} {part.digits}")
        if not number.unit:
            number, end = self._with_unit(text, number, end)
        if sign:
            if text[end : end + 1] == "-" and not text[end + 1 : end + 2].isdigit():
                return None  # a locant, as in 甲基-2-丙醇
            mark = sign[0] if sign[0] in "−+±" else "-"
            value = -number.value if mark in "-−" else number.value
            number = Number(value, (mark + number.digits).removeprefix("--"), number.unit)
        return number, end

    def _is_number(self, text: str, start: int, end: int, number: Number) -> bool:
        """Whether Chinese numerals are a number here, and not part of a word such as 一种, 三角形 or 十二烷."""
        written = text[start:end]
        if text[start - 1 : start] == "第":
            return self._counter.match(text, end) is not None or self.is_word_edge(text, end) or self._family == "zh"
        if written in _MOSTLY_WORDS and (self._family == "zh" or written not in "一零" or _HAN.match(text, end)):
            return False
        if text[start - 1 : start] in ("数", "數", "几", "幾", "何", "上") and start and written[0] in _UNITS:
            return False  # "tens of"
        if not number.spelled:
            fits = True
        elif _BOTH.match(text, start) and len(written) == 1:
            fits = False
        elif counter := self._counter.match(text, end):
            if self._family == "zh" and not self.is_word_edge(text, counter.end()):
                return False  # 五倍子 is a gall
            fits = written not in ("百", "千", "一") and not (written == "二" and self._family == "zh")
        elif _HAN.match(text, end) and not _FUNCTION_WORD.match(text, end):
            shortest = 2 if self._family == "zh" else 4  # 八百屋 and 五百羅漢 are words
            fits = len(written) >= shortest and number.value >= 100
            fits = fits and (self.is_word_edge(text, end) or _ROUGHLY.match(text, end) is not None)
        else:
            in_name = self._family == "ja" and start > 0 and _HAN.match(text, start - 1) and len(written) == 1
            fits = written not in "两兩百千" and not (in_name and text[start - 1] not in "年月巻")
            fits = fits and self.is_word_edge(text, end)
        return fits and (text[start - 1 : start] in ("年", "月") or self.is_word_edge(text, start))

    def match(self, text: str, start: int) -> Entity | None:
        if not (found := self._number(text, start)):
            return None
        number, end = found
        entity = Entity("number", start, end, "", (number,))
        dash = _DASH.match(text, end)
        if (link := dash or self._range_word.match(text, end)) and (other := self._number(text, link.end())):
            last, last_end = other
            if text.startswith(("百分之", "百分の"), start) and not last.unit:  # 百分之五至十
                last = last._replace(unit="%", spelled=False)
            if last.spelled == number.spelled and not (dash and self._language == "en" and number.spelled):
                scale = LARGE_UNITS.get(text[link.end() : last_end].rstrip(last.unit)[-1:], 1)
                if number.value * scale < last.value and "/" not in number.digits and scale > 1:  # 3至5万
                    number = numerals.from_value(number.value * scale)
                entity = Entity("range", start, last_end, "", (number, last), link=dash[0].strip() if dash else "to")
        if self._unspaced and not text[start].isascii() and not self._is_number(text, start, entity.end, number):
            return None
        if len(entity.numbers) == 1:
            entity.kind = "number" if not number.unit else "percent" if number.unit in ("%", POINTS) else "quantity"
            self._add_role(text, entity)
        entity.text = text[entity.start : entity.end]
        return entity

    def _add_role(self, text: str, entity: Entity) -> None:
        """Note whether a lone number counts, ranks or bounds."""
        number, written = entity.numbers[0], text[entity.start : entity.end]
        if self._unspaced:
            entity.counts = number.spelled or self._counter.match(text, entity.end) is not None
            if _ROUGHLY.search(written) and self._bounds:
                entity.bounds = (">",)
            elif self._bounds and (match := _REPEATED_BOUND.match(text, entity.start)):
                entity.bounds, entity.end = (_BOUNDS[match[2]],), match.end()
            elif self._bounds and (match := _PLAIN_BOUND.match(text, entity.end)):
                entity.bounds, entity.end = (_BOUNDS[match[1]],), match.end()
                self._add_upper_bound(text, entity)
        elif self._language == "en":
            entity.counts = number.spelled
            if number.spelled and written.lower().endswith(tuple(ORDINALS)):
                entity.suffix = "TH"
            elif not number.unit and (match := _SUFFIX.match(text, entity.end)):
                entity.suffix, entity.end = "TH" if match[1] else "S", match.end()

    def _add_upper_bound(self, text: str, entity: Entity) -> None:
        """Make one range of 1mm以上3mm以下."""
        between = _BETWEEN_BOUNDS.match(text, entity.end)
        if between and (found := self._number(text, between.end())) and (match := _PLAIN_BOUND.match(text, found[1])):
            entity.kind, entity.link, entity.end = "range", "and", match.end()
            entity.numbers += (found[0],)
            entity.bounds += (_BOUNDS[match[1]],)

    def later_bound(self, text: str, entity: Entity) -> Entity | None:
        """The 以上 of 3小时以上. It is said with the number, and its own span is only to be hidden."""
        if not (self._bounds and self._unspaced and entity.kind in ("number", "quantity")) or entity.bounds:
            return None
        match = _LATER_BOUND.match(text, entity.end)
        if not match or any(character in NUMERALS for character in match[0].replace("千", "")):
            return None
        entity.bounds, entity.bound_first = (_BOUNDS[match[1]],), True
        return Entity("bound", *match.span(1), match[1])


def with_english_bound(text: str, entity: Entity) -> Entity | None:
    """An English amount together with its "at least" or "or more", if it has one."""
    start, end = entity.start, entity.end
    if match := _BOUND_AFTER.match(text, end):
        end = match.end()
    elif match := _BOUND_BEFORE.search(text, max(start - 15, 0), start):
        start = match.start()
    else:
        return None
    bound = list(_ENGLISH_BOUNDS)[(match.lastindex or 1) - 1]
    return Entity(entity.kind, start, end, text[start:end], entity.numbers, bounds=(bound,))
