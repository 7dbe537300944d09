from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.lattice import Lattice

class Matcher:
    target_words: Vocabulary

class RuleSource:
    labels: Vocabulary
    feature_names: list[str]
    target_words: Vocabulary | None
    def match(self, lattice: Lattice) -> Matcher: ...
