"""Answering from stored pairs. The glossary outranks the newest correction, which outranks the memory."""

import re
from collections.abc import Mapping

from hiero.memory.pairs import StoredPair
from hiero.memory.store import Memory
from hiero.text.entities.entity import Entity
from hiero.text.glossary import kept_to
from hiero.text.normalize import fold_width, tidy
from hiero.text.plans import Sentence, Verbatim
from hiero.text.reader import Reader
from hiero.text.spans import Span
from hiero.text.terms import TermUse, without_idle_spaces

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]")  # some programs would start a new line there


class Recall:
    """`corrections` are by `text_key`. `glossary` is a reader that finds the user's terms."""

    def __init__(self, corrections: Mapping[str, StoredPair], memory: Memory | None, glossary: Reader | None) -> None:
        self._corrections, self._memory, self._glossary = corrections, memory, glossary

    def read(self, line: str, reader: Reader) -> tuple[Sentence, list[StoredPair | None]]:
        """The line with ready translations in its plans where there are any, and the pair that each plan is from."""
        text = fold_width(tidy(line))
        whole = Span(0, len(text))
        if answer := self._answer(text):
            return Sentence(text, [[Verbatim(answer[0], whole)]], [whole], []), [answer[1]]
        sentence = reader.read(line)
        return sentence, [self._replace_plan(sentence, place) for place in range(len(sentence.plans))]

    def _replace_plan(self, sentence: Sentence, place: int) -> StoredPair | None:
        """Look a sentence up, with its paragraph or claim number and then without."""
        span = sentence.spans[place]
        is_whole_line = len(sentence.plans) == 1 and not sentence.markup
        choices: list[tuple[Span, list[Entity]]] = [] if is_whole_line else [(span, [])]
        labels = (entity for entity in sentence.entities if entity.kind == "label" and entity.start == span.start)
        for part, before in [*choices, *((Span(label.end, span.end), [label]) for label in labels)]:
            if sentence.markup and sentence.markup.cuts(part):
                continue  # a stored translation has no word links for the tags to follow
            if answer := self._answer(part.of(sentence.text).lstrip()):
                sentence.plans[place] = [*before, Verbatim(answer[0], part)]
                return answer[1]
        return None

    def _answer(self, text: str) -> tuple[str, StoredPair] | None:
        key = without_idle_spaces(text)
        if correction := self._corrections.get(key):
            pairs = [correction]  # if the glossary overrules it, the memory that it corrected is no better
        else:
            pairs = self._memory.find(key) if self._memory and key else []
        found = self._glossary.find(text) if self._glossary and pairs else []
        terms = [use.term for use in found if isinstance(use, TermUse)]
        targets = ((kept_to(_CONTROL.sub(" ", pair.target).strip(), terms), pair) for pair in pairs)
        return next(((target, pair) for target, pair in targets if target), None)
