"""Whether a translation has lost or added a negation.

Each language has words that surely negate, and words that may: 无线 is "wireless", and 不同 is "different". A sure one
needs a partner of either kind on the other side. The lists are model-written.
"""

import re
from typing import Literal

from hiero.text.languages import CHINESE

_SURE = {
    "zh": (
        "(?<!要)(?<!不得)不(?![同锈仅但断过论管久少错足良利当便变定均等一平对小低如然时止]|得不)"
        "|[没沒]有?|[无無](?:法|需|须)|未(?![来來知])|并非|而非|勿"
    ),
    "ja": (
        "(?<![少危間ま]も)(?<![少危])(?<!ればなら)(?<![過す]ぎ)(?<!だけで)(?<!だけでは)(?:な|無)(?:い|かっ|く(?![なしす]))"
        "|(?<=[かがさたばらわせれきえじ])(?<!わら)(?<!なら)ず(?=[、に。])|ません"
    ),
    "en": r"\b(?:not(?! only)|no(?!\.)|never|neither|none|nothing|cannot|without)\b|n['’]t\b",
    "de": r"\b(?:nicht(?! nur)|kein\w*|nie|niemals|weder|nichts|ohne)\b",
    "fr": r"\b(?:ne|n['’]\w+|sans|aucune?)\b",
}
_ANY = {
    "zh": "[不没沒无無未非勿否别莫免防禁缺除拒绝避难止忽失错仅只反]",
    "ja": "な[いかくけし]|ず|ぬ|ざる|せん|まい|[不無未非否禁防欠除難]|以外|しか|のみ|だけ",
    "en": (
        r"\b(?:not?|never|neither|nor|non\w*|nothing|cannot|without|un(?!i[tfovqo]|der|til)\w{3,}|\w+less|free|a(?:nti|nhy|sym|synchr)\w+"
        r"|(?:in|im|ir|il)(?:\w+(?:[ai]ble|ibly)|valid|organic|complete|correct\w*|direct\w*|depend\w+|finite|active|suffic\w+"
        r"|regular|legal|consist\w+|proper\w*|pur\w+|ert)|dis(?:abl|allow|contin|regard|simil)\w+|(?:prevent|avoid|fail|lack"
        r"|prohibit|forbid|exclud|except|refus|ignor|omit|absen|miss|differ)\w*|(?:other|rather|less|more) than|instead"
        r"|only|at most|up to|hardly|rarely|little|few)\b|n['’]t\b"
    ),
    "de": r"\b(?:nicht\w*|kein\w*|nie\w*|weder|ohne|un(?!d\b|ter)\w{3,}|\w+(?:los|frei)\w{0,2}|außer|verhinder\w+)\b",
    "fr": r"\b(?:ne|n['’]\w+|sans|aucune?|non|ni|i[nm]\w+[ai]bles?|sauf|exempte?s?|dépourvue?s?|empêch\w+)\b",
}


class Negations:
    def __init__(self, source_language: str, target_language: str) -> None:
        languages = ["zh" if code in CHINESE else code for code in (source_language, target_language)]
        self.is_known = all(code in _SURE for code in languages)
        self._patterns = [
            [re.compile(table[code], re.IGNORECASE) for table in (_SURE, _ANY)] for code in languages if self.is_known
        ]

    def __call__(self, source: str, target: str) -> Literal["lost", "added"] | None:
        if not self.is_known:
            return None
        (sure, some), (their_sure, their_some) = (
            [len(pattern.findall(text)) for pattern in patterns]
            for patterns, text in zip(self._patterns, (source, target), strict=True)
        )
        return "lost" if sure > their_some else "added" if their_sure > some else None
