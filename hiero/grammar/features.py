"""The features of extracted rules. Logarithms are natural."""

from collections.abc import Iterable

from hiero.core.errors import HieroError

# ln p(orientation | rule), towards the previous target word and then the next, in the order of Moses's reordering table
ORIENTATIONS = tuple(side + way for side in ("Previous", "Next") for way in ("Monotone", "Swapped", "Discontinuous"))
GAP_ORIENTATIONS = "GapOrientations"  # not a score but a code; see orientation.pxd
# The count model's EgivenF and FgivenE. A rule that forced alignment never used has the heuristic ones, and Unused = 1.
FORCED = ("ForcedEgivenF", "ForcedFgivenE", "Unused")

# In the order of `Feature` in scorer.pxd
FEATURES = (
    "EgivenF",  # ln p(target side | source side)
    "FgivenE",  # ln p(source side | target side); on demand it is an estimate
    "LexEgivenF",  # ln of the lexical weights, under the rule's most frequent links
    "LexFgivenE",
    "Rule",  # 1
    "Gaps",
    "Swap",  # 1 if the gaps change order
    "UnlinkedF",  # words without a link
    "UnlinkedE",
    "Count",  # of the rule, its source side and its target side
    "CountF",
    "CountE",
    *ORIENTATIONS,
    GAP_ORIENTATIONS,
    # From side tables:
    *FORCED,
    "Sense",  # the cosine of the two sides' contexts
    # Only on demand, where the occurrences of the source side's words are sampled:
    "Coherence",  # ln of the share of them that give any rule
    "Samples",  # ln(1 + their number)
    "Support",  # ln(1 + the number that give this rule)
    "SingletonF",  # 1 if only one gives any rule
    "SingletonFE",  # 1 if only one gives this rule
)
WHOLE_CORPUS_FEATURES = FEATURES[: FEATURES.index("Coherence")]

CHIANG_FEATURES = ("EgivenF", "FgivenE", "LexEgivenF", "LexFgivenE", "Rule", "Count")
PROBABILITIES = ("FgivenE", "LexFgivenE", "EgivenF", "LexEgivenF")  # in Moses's order, as are the counts
COUNTS = ("CountE", "CountF", "Count")

# Where tuning starts for on-demand rules, beside a weight of 1 for a language model in log10.
DEFAULT_WEIGHTS = {
    "EgivenF": 0.2,
    "FgivenE": 0.2,
    "LexEgivenF": 0.1,
    "LexFgivenE": 0.15,
    "Rule": -1.0,
    "Gaps": 0.3,
    "Swap": 0.3,
    "UnlinkedF": -0.3,
    "UnlinkedE": -0.25,
    "Coherence": 0.45,
    "Samples": -0.15,
    "Support": 0.25,
    "SingletonF": 0.0,
    "SingletonFE": -1.2,
}
FORCED_WEIGHTS = dict(zip(FORCED, (0.05, 0.05, -0.3), strict=True))
SENSE_WEIGHTS = {"Sense": 0.3}


def feature_numbers(names: Iterable[str], known: tuple[str, ...] = FEATURES) -> list[int]:
    listed = list(names)
    for name in listed:
        if name not in known or listed.count(name) > 1:
            raise HieroError(f"The feature {name!r} is unknown or repeated. Choose from: {', '.join(known[:50])}.")
    return [known.index(name) for name in listed]
