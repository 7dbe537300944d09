"""Hierarchical phrase-based machine translation.

import hiero

hiero.train("zh", "en", corpus=("train.zh", "train.en"), output="model")
hiero.Translator("model").translate("本发明涉及一种电池。")
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hiero.checks.report import write_report as write_report
    from hiero.combine import Combiner as Combiner
    from hiero.core.errors import HieroError as HieroError
    from hiero.core.errors import InputError as InputError
    from hiero.corpus.pipeline import TextPipeline as TextPipeline
    from hiero.decode import Decoder as Decoder
    from hiero.documents.files import translate_document as translate_document
    from hiero.documents.folders import translate_folder as translate_folder
    from hiero.explanation.explain import explain as explain
    from hiero.forced.settings import ForcedAlignment as ForcedAlignment
    from hiero.grammar import CorpusIndex as CorpusIndex
    from hiero.grammar import load_grammar as load_grammar
    from hiero.lm import LanguageModel as LanguageModel
    from hiero.lm import load_language_model as load_language_model
    from hiero.model.exporting import export as export
    from hiero.model.quality import Quality as Quality
    from hiero.model.retuning import retune as retune
    from hiero.model.training import train as train
    from hiero.model.translator import Translator as Translator
    from hiero.text.options import TextOptions as TextOptions
    from hiero.tune.options import TuningOptions as TuningOptions
    from hiero.tune.scoring import score as score

# Each name is imported on first use, so that a command pays only for the stages that it runs.
__version__ = "0.1.0"

_MODULES = {
    "Combiner": "hiero.combine",
    "CorpusIndex": "hiero.grammar",
    "Decoder": "hiero.decode",
    "ForcedAlignment": "hiero.forced.settings",
    "HieroError": "hiero.core.errors",
    "InputError": "hiero.core.errors",
    "LanguageModel": "hiero.lm",
    "Quality": "hiero.model.quality",
    "TextOptions": "hiero.text.options",
    "TextPipeline": "hiero.corpus.pipeline",
    "Translator": "hiero.model.translator",
    "TuningOptions": "hiero.tune.options",
    "explain": "hiero.explanation.explain",
    "export": "hiero.model.exporting",
    "load_grammar": "hiero.grammar",
    "load_language_model": "hiero.lm",
    "retune": "hiero.model.retuning",
    "score": "hiero.tune.scoring",
    "train": "hiero.model.training",
    "translate_document": "hiero.documents.files",
    "translate_folder": "hiero.documents.folders",
    "write_report": "hiero.checks.report",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'hiero' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES})
