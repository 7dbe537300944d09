"""System combination: one translation from several. See docs/combination.md.

combiner = Combiner.tune({"first": lines, "second": other_lines}, [reference_lines])  # or Combiner()
combiner.combine({"first": new_lines, "second": other_new_lines})
"""

from hiero.combine.combiner import Combiner
from hiero.combine.consensus import Consensus

__all__ = ["Combiner", "Consensus"]
