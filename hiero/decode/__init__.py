"""Chart decoding: CKY+ parsing, cube pruning, and everything that is read from the forest."""

from hiero.decode.decoder import Decoder, NoTranslationError
from hiero.decode.features import PythonFeature
from hiero.decode.steps import Step
from hiero.decode.system import RuleTable, System, standard_system
from hiero.decode.translation import NBest, Translation

__all__ = [
    "Decoder",
    "NBest",
    "NoTranslationError",
    "PythonFeature",
    "RuleTable",
    "Step",
    "System",
    "Translation",
    "standard_system",
]
