"""Choosing, training and running an aligner."""

from collections.abc import Sequence

from align import joint
from align.bitext import Bitext, Pieces, Runner
from align.links import hardened, mean_probability
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged

MODELS = ("default", "joint")


def align_corpus(
    source: Ragged,
    target: Ragged,
    *,
    source_words: Sequence[str] | None = None,
    target_words: Sequence[str] | None = None,
    model: str = "default",
    threads: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Ragged:
    """The sorted links of each sentence pair."""
    pieces = Pieces(Bitext.checked(source, target, source_words, target_words))
    runner = Runner(threads, progress, joint.TRAINING_PASSES + 1)
    scorer = joint.JointModel.train(pieces.bitext, runner)

    def decode(shard: Bitext) -> Ragged:
        soft = scorer.posteriors(shard)
        return hardened(soft, mean_probability(soft) > joint.THRESHOLD)

    return pieces.join(Ragged.concatenate(list(runner.map(decode, pieces.bitext.shards()))))
