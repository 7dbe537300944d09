"""A copy of a model without its sentences: the rules are written out as a packed grammar, in the place of the index."""

import math
from dataclasses import replace
from pathlib import Path

from hiero.core.errors import InputError
from hiero.core.progress import Progress, silent
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.files import write_packed
from hiero.grammar.gathering import all_rules
from hiero.grammar.ondemand import OnDemandRules
from hiero.grammar.pruning import Pruner
from hiero.grammar.symbols import Symbols
from hiero.model.class_model import CLASSES, TABLE
from hiero.model.folder import GRAMMAR, LANGUAGE_MODEL, NETWORK, TEXT, Settings, share, share_folder
from hiero.model.publishing import new_model
from hiero.model.system import Parts, corpus_rules
from hiero.text.files import StrPath

DEFAULT_TOP = 15
LONGEST_RARE = 3  # source words
_KEPT = (LANGUAGE_MODEL, NETWORK, CLASSES, TABLE)  # named one by one, so that nothing else can slip into an export
_CACHE_BYTES = 1 << 27


def export(
    model: StrPath,
    output: StrPath,
    *,
    top: int = DEFAULT_TOP,
    rare: bool = False,
    force: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
) -> int:
    """Write a model with the best `top` rules of each source side, and return their number.

    Without `rare`, a source side that training saw only once is kept only if it is a short phrase with no gap.
    """
    folder, settings = Path(model), Settings.load(Path(model))
    if Path(output).resolve().is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(
        Path(output).resolve()
    ):
        raise InputError(output, None, "this is the model's own folder", "Give -o a folder outside it")
    if Path(output).is_dir() and any(Path(output).iterdir()) and not (Path(output) / GRAMMAR).exists():
        raise InputError(output, None, "this folder is in use, and is no export", "Give the name of a new folder")
    parts = Parts.load(folder)
    rules, index = corpus_rules(parts, settings, _CACHE_BYTES), parts.index
    if index is None or not isinstance(rules, OnDemandRules):
        raise InputError(model, None, "this is an export already", "Copy its folder")
    if not rare:
        rules.leave_out_rare(LONGEST_RARE)
    names = list(rules.feature_names)
    pruner = Pruner([settings.weights.get(name, 0) for name in names], [-math.inf] * len(names), top)
    symbols = Symbols(index.source_words, index.target_words, rules.labels, Vocabulary(names))
    with new_model(output, force) as new:
        count = write_packed(map(pruner.prune, all_rules(index, rules, threads, progress)), symbols, new / GRAMMAR)
        share_folder(folder / TEXT, new / TEXT)
        for name in _KEPT:
            if (folder / name).exists():
                share(folder / name, new / name)
        replace(settings, max_span=min(settings.max_span, index.limits.max_span)).save(new)
    return count
