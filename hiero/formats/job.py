"""One run of `hiero-decode`: from lines of input to lines of output."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from hiero.core.errors import HieroError, InputError
from hiero.core.parallel import ordered_map
from hiero.corpus.vocabulary import split_tokens
from hiero.decode import Decoder, NoTranslationError, Translation
from hiero.decode.forced import force
from hiero.decode.mbr import consensus
from hiero.formats.conventions import CDEC
from hiero.formats.derivations import format_tree, list_steps
from hiero.formats.engine import Engine
from hiero.formats.fields import SyntaxProblem
from hiero.formats.groups import group_sizes
from hiero.formats.inputs import Sentence, read_sentence
from hiero.formats.nbest import Entry, escape_text, format_entry, format_features
from hiero.formats.recipe import UNREPORTED
from hiero.text.files import read_lines


@dataclass(frozen=True)
class Request:
    """What to search for, and what to write beside the text. The recipe holds the size of n-best lists."""

    targets: str | None = None  # a file of translations to force
    mbr_size: int | None = None
    mbr_scale: float = 1.0
    scores: bool = False
    links: bool = False
    tree: bool = False
    json: bool = False


class Answer(NamedTuple):
    text: str
    warning: str | None = None


class _Candidate(NamedTuple):
    text: str
    features: Mapping[str, float]
    score: float
    translation: Translation | None


_NO_CANDIDATE = _Candidate("", {}, -math.inf, None)


class Job:
    def __init__(self, engine: Engine, request: Request, path: str = "-", encoding: str = "utf-8") -> None:
        self.engine, self.recipe, self.request = engine, engine.recipe, request
        self.path, self.encoding = path, encoding
        self._groups = group_sizes(engine.decoder.feature_names)

    def answers(self, threads: int | None = None) -> Iterator[Answer]:
        """One for each line of the input, in order, as soon as it is ready."""
        return ordered_map(lambda line: self.answer(*line), self._lines(), threads, interruptible=True)

    def _lines(self) -> Iterator[tuple[int, str, str | None]]:
        lines, targets = read_lines(self.path, self.encoding), self.request.targets
        if targets is None:
            yield from ((number, line, None) for number, line in enumerate(lines))
            return
        for number, (line, target) in enumerate(zip_longest(lines, read_lines(targets, self.encoding))):
            if line is None or target is None:
                problem = f"the {'input' if line is None else 'file'} ends before this line"
                raise InputError(targets, number + 1, problem, "Give one translation for each line of the input")
            yield number, line, target

    def answer(self, number: int, line: str, target: str | None = None) -> Answer:
        """`number` counts from 0."""
        try:
            sentence = read_sentence(line, number, self.recipe, Path(self.path).parent)
            candidates = self._candidates(sentence, target)
        except SyntaxProblem as problem:
            raise InputError(self.path, number + 1, *problem.args) from None
        except HieroError as error:
            raise error if isinstance(error, InputError) else HieroError(f"Line {number + 1}: {error}") from None
        warning = None
        if not candidates and (len(sentence.lattice) or (target and target.strip())):
            cause = "cover it" if target is None else "produce the given translation"
            warning = f"Line {number + 1} has no translation: the rules cannot {cause}."
        elif not self.recipe.lattices and line.startswith("((('"):
            warning = f"Line {number + 1} was read as words. If it is a lattice, give --plf."
        return Answer(
            "".join(self._format(sentence, candidate) for candidate in candidates or [_NO_CANDIDATE]), warning
        )

    def _candidates(self, sentence: Sentence, target: str | None) -> list[_Candidate]:
        decoder = self.engine.decoder_for(sentence.grammars, sentence.arc_features)
        try:
            if target is None:
                return self._search(decoder, sentence)
            best = force(decoder, sentence.lattice, split_tokens(target))
        except NoTranslationError:
            return []
        return [_Candidate(best.text, self._reported(best.features.items()), best.score, best)]

    def _search(self, decoder: Decoder, sentence: Sentence) -> list[_Candidate]:
        request, wanted = self.request, self.recipe.nbest or 1
        count, describe_all = max(wanted, request.mbr_size or 1), request.links or request.tree
        found = decoder.nbest(sentence.lattice, count, describe=count if describe_all else 0)
        ranks = list(range(len(found.texts)))
        if request.mbr_size:
            ranks.insert(0, ranks.pop(consensus(found.texts, found.scores, request.mbr_scale)))
        names = decoder.feature_names
        return [
            _Candidate(
                found.texts[rank],
                self._reported(zip(names, found.features[rank].tolist(), strict=True)),
                float(found.scores[rank]),
                found.translations[rank] if describe_all else None,
            )
            for rank in ranks[:wanted]
        ]

    def _reported(self, features: Iterable[tuple[str, float]]) -> dict[str, float]:
        """cdec leaves out every zero; Moses and Joshua only those of sparse features."""
        sparse, dense = self.engine.sparse, self.recipe.convention is not CDEC
        return {
            name: value for name, value in features if (value or (dense and name not in sparse)) and name != UNREPORTED
        }

    def _format(self, sentence: Sentence, candidate: _Candidate) -> str:
        request, recipe = self.request, self.recipe
        text, features, score, translation = candidate
        links = sorted((sentence.origins[i], j) for i, j in translation.links) if translation and request.links else []
        if request.json:
            row = {
                "line": sentence.number,
                "text": text,
                "score": score if score > -math.inf else None,
                "features": features,
            }
            row |= {"links": links} if request.links else {}
            row |= {"rules": list_steps(translation.tree) if translation else []} if request.tree else {}
            return json.dumps(row, ensure_ascii=False) + "\n"
        more = [" ".join(f"{i}-{j}" for i, j in links)] if request.links else []
        more += [format_tree(translation.tree) if translation else ""] if request.tree else []
        if recipe.template is not None:
            values = {"i": sentence.number, "s": text, "f": format_features(features, "joshua"), "c": f"{score:.3f}"}
            return (
                " ||| ".join([re.sub("%([isfc])", lambda field: str(values[field[1]]), recipe.template), *more]) + "\n"
            )
        if recipe.nbest:
            entry = Entry(sentence.number, text, features, score, tuple(more))
            return format_entry(entry, recipe.convention.dialect, self._groups)
        fields = [f"{score:.7g}"] * request.scores + more
        return " ||| ".join([escape_text(text), *fields]) + "\n" if fields else text + "\n"
