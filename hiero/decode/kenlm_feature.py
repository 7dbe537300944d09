"""KenLM's binary files, read through the `kenlm` package."""

import os

from hiero.core.errors import InputError
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.features import Feature
from hiero.decode.kenlm_scorer import KenlmScorer
from hiero.lm.arpa import arpa_spelling
from hiero.text.files import StrPath


class KenlmFeature(Feature):
    """The log10 probability of the output, like `NgramFeature`. `word in feature` tells if the model knows a word."""

    def __init__(self, path: StrPath, name: str = "LanguageModel", scale: float = 1.0) -> None:
        try:
            import kenlm
        except ImportError:
            remedy = "Install it with: pip install kenlm, or give the ARPA file that this one was built from"
            raise InputError(path, None, "a KenLM binary file needs the kenlm package", remedy) from None
        config = kenlm.Config()
        config.show_progress = False
        try:
            self._model = kenlm.Model(os.fspath(path), config)
        except OSError as error:
            problem = f"KenLM cannot read it ({' '.join(str(error.__cause__ or error).split())})"
            raise InputError(path, None, problem, "Build it again, or give the ARPA file") from None
        self._new_state, self.order, self.name, self.scale = kenlm.State, self._model.order, name, scale

    def __contains__(self, word: str) -> bool:
        return arpa_spelling(word) in self._model

    def scorer(self) -> KenlmScorer:
        return KenlmScorer(self._model, self._new_state)


KnownWords = Vocabulary | KenlmFeature
