"""Tuning a finished model again."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from hiero.core.atomic import replacing
from hiero.core.errors import HieroError, InputError
from hiero.core.scheduling import open_workers
from hiero.core.sizes import memory_limit
from hiero.model import dev_set
from hiero.model.folder import PREVIOUS_SETTINGS, REPORT, SETTINGS, Settings, share_folder
from hiero.model.inputs import Corpus, TextSource
from hiero.model.publishing import new_model
from hiero.model.report import Meter, Report, StageProgress, no_progress
from hiero.model.translator import Translator
from hiero.model.tuning import tune_model
from hiero.text.files import StrPath
from hiero.text.terms import text_key
from hiero.tune.options import TuningOptions

KNOWN_PAIRS = "dev pairs left out, because the model was trained on their source"


def retune(
    model: StrPath,
    dev: Corpus,
    *,
    references: Sequence[TextSource] = (),
    tuning: TuningOptions | None = None,
    output: StrPath | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    scheduler: str | None = None,
    progress: StageProgress = no_progress,
) -> Report:
    """Tune the model in the folder `model` on `dev`, which takes any form that `train` does.

    Its weights change only if others do better. With `output`, a tuned copy is written there instead.
    """
    folder, report, translator, limit = Path(model), Report(), Translator(model), memory_limit(memory)
    pairs = _unseen_pairs(translator, dev, references, encoding, seed, report)
    with ExitStack() as stack:
        if output is not None:
            if Path(output).resolve().is_relative_to(folder.resolve()):
                raise InputError(
                    output, None, "this is the model's own folder", "Leave out -o, or name a folder outside it"
                )
            folder = stack.enter_context(new_model(output))
            share_folder(Path(model), folder)
        with replacing(folder / REPORT) as new_report:  # which fails now, not after tuning, if the folder is read-only
            settings = Settings.load(folder)
            meter = Meter()
            with open_workers(scheduler, threads, folder) as workers, progress("Tuning") as bar:
                weights = tune_model(
                    folder,
                    pairs,
                    tuning or TuningOptions(),
                    report,
                    seed=seed,
                    workers=workers,
                    memory=limit,
                    progress=bar,
                    tuned_before=True,
                )
            report.costs["Tuning"] = meter.cost()
            if report.weights_changed:
                _replace_weights(folder, settings, weights)
            earlier = (folder / REPORT).read_bytes() if (folder / REPORT).exists() else b""
            new_report.write_bytes(earlier + f"Tuned again. {report.tuning}\n".encode())
    return report


def _unseen_pairs(
    translator: Translator,
    dev: Corpus,
    references: Sequence[TextSource],
    encoding: str,
    seed: int,
    report: Report,
) -> list[dev_set.Pair]:
    """The model cannot forget a pair, and on one that it has seen, tuning learns to trust long rules far too much."""
    given = dev_set.read_pairs(dev, references, (translator.source_language, translator.target_language), encoding)
    unseen = [pair for pair in given if not (translator.memory and translator.memory.find(text_key(pair[0])))]
    report.notes[KNOWN_PAIRS], pairs = len(given) - len(unseen), dev_set.usable_pairs(unseen, seed)
    if len(pairs) < dev_set.FEWEST_SENTENCES:
        raise HieroError(
            f"Only {len(pairs):,} of the {len(given):,} dev pairs can be tuned on ({len(given) - len(unseen):,} are "
            f"in the training text). Give at least {dev_set.FEWEST_SENTENCES} that the model has not seen."
        )
    return pairs


def _replace_weights(folder: Path, settings: Settings, weights: dict[str, float]) -> None:
    if Settings.load(folder) != settings:
        raise InputError(folder / SETTINGS, None, "it was changed during tuning", "Run hiero tune again")
    with replacing(folder / PREVIOUS_SETTINGS) as backup:
        backup.write_bytes((folder / SETTINGS).read_bytes())
    replace(settings, weights=weights).save(folder)
