"""An aligner as one array file. Loading checks every size and index, because native code trusts them."""

import json
import os
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from align.aligner import Aligner
from align.classifier import HIDDEN_UNITS, NETWORKS, LinkClassifier
from align.directed import MOST_FERTILITIES
from align.direction import POSITIONS_SHAPE, DirectedModel, distortion_shape
from align.discriminative import GRAMMARS, SupervisedModel
from align.features import DENSE_FEATURES, IDENTITIES
from align.forms import CLASSES, Forms
from align.ibm import IbmModel
from align.joint import JointModel
from align.jumps import BUCKETS
from align.pruning import POSTERIOR, SPAN_FEATURES
from align.schedule import SCHEDULES
from align.settings import MOST_CLASSES, SUPERVISED_MODELS, Settings
from align.table import PairTable
from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError, HieroError, InputError

_FORMAT = Format("word aligner", 1)
_COLUMNS = {"sources": np.int32, "targets": np.int32, "counts": np.float32}
_OPTIONAL = ("positions", "jumps", "fertilities", "distortions")
_LARGEST = 1e12

Arrays = dict[str, NDArray[Any]]


def _names(numbers: dict[str, int]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(list(numbers)).encode(), np.uint8)


def _table(name: str, table: PairTable) -> Arrays:
    return {f"{name}.{column}": values for column, values in zip(_COLUMNS, table.entries(), strict=True)}


def save_aligner(aligner: Aligner, path: str | os.PathLike[str]) -> None:
    base, arrays = aligner.base, {}
    settings: dict[str, Any] = {"settings": asdict(aligner.settings)}
    if isinstance(base, JointModel):
        arrays = {**_table("forms", base.table), **_table("parts", base.part_table), "jumps": base.jumps}
        for side, forms in enumerate(base.forms):
            arrays[f"{side}.forms"], arrays[f"{side}.parts"] = _names(forms.ids), _names(forms.part_ids)
            arrays[f"{side}.frequencies"] = forms.frequencies
    else:
        settings |= {"classes": base.directions[0].classes, "distortion": base.directions[0].distortion_model}
        for side, model in enumerate(base.directions):
            arrays |= _table(str(side), model.table)
            arrays[f"{side}.words"] = _names(base.words[side])
            arrays[f"{side}.classes"] = model.source_classes[:-1]
            arrays |= {f"{side}.{name}": getattr(model, name) for name in _OPTIONAL if getattr(model, name) is not None}
    if aligner.supervised:
        classifier, grammar, pruner = aligner.supervised
        arrays |= classifier._asdict()
        arrays["weights"] = np.array([*grammar.link_weights, *grammar.shape_weights, *pruner.weights], np.float64)
    write_arrays(path, _FORMAT, arrays, settings)


class _Reader:
    """Its methods raise ValueError for what no aligner of ours holds."""

    def __init__(self, stored: ArrayFile) -> None:
        self.stored = stored

    def array(
        self, name: str, shape: Any, dtype: DTypeLike = np.float32, low: float = 0, high: float = _LARGEST
    ) -> Any:
        values = self.stored.array(name, dtype).reshape(shape)
        if not ((low <= values) & (values <= high)).all():
            raise ValueError(f"its array {name!r} is out of range")
        return values

    def names(self, name: str) -> dict[str, int]:
        listed = json.loads(self.stored.array(name, np.uint8).tobytes())
        numbers = {word: number for number, word in enumerate(listed) if isinstance(word, str)}
        if len(numbers) != len(listed):
            raise ValueError(f"its list {name!r} is not of different words")
        return numbers

    def table(self, name: str, sources: int, targets: int) -> PairTable:
        highest = sources - 1, targets - 1, _LARGEST
        first, second, counts = (
            self.array(f"{name}.{column}", -1, dtype, high=high)
            for (column, dtype), high in zip(_COLUMNS.items(), highest, strict=True)
        )
        return PairTable(first, second, counts, sources, targets)

    def forms(self, side: int) -> Forms:
        ids = self.names(f"{side}.forms")
        return Forms(ids, self.array(f"{side}.frequencies", len(ids) + 1, np.float64, 1), self.names(f"{side}.parts"))

    def joint(self) -> JointModel:
        source, target = self.forms(0), self.forms(1)
        return JointModel(
            (source, target),
            self.table("forms", len(source), len(target)),
            self.table("parts", len(source.part_ids), len(target.part_ids)),
            self.array("jumps", (2, CLASSES, CLASSES, BUCKETS), high=1),
        )

    def ibm(self) -> IbmModel:
        words = self.names("0.words"), self.names("1.words")
        count, distortion = self.stored.setting("classes", int), self.stored.setting("distortion", int)
        if not 2 <= count <= MOST_CLASSES + 1 or distortion not in (0, 3, 4, 5):
            raise ValueError("its settings are out of range")
        classes = [self.array(f"{side}.classes", len(words[side]) + 1, np.int32, 1, count - 1) for side in (0, 1)]

        def direction(side: int) -> DirectedModel:
            sources, targets = np.append(classes[side], np.int32(0)), classes[1 - side]
            shapes = {
                "positions": POSITIONS_SHAPE if f"{side}.positions" in self.stored else None,
                "jumps": (count, 1, BUCKETS) if f"{side}.jumps" in self.stored else None,
                "fertilities": (len(sources), MOST_FERTILITIES) if distortion else None,
                "distortions": distortion_shape(distortion, count) if distortion else None,
            }
            found = {name: self.array(f"{side}.{name}", shape, high=1) for name, shape in shapes.items() if shape}
            table = self.table(str(side), len(sources), len(targets))
            return DirectedModel(table, count, sources, targets, distortion_model=distortion, **found)

        return IbmModel(words, (direction(0), direction(1)))

    def supervised(self, model: str) -> SupervisedModel:
        shapes = (DENSE_FEATURES, HIDDEN_UNITS), (2 * IDENTITIES, HIDDEN_UNITS), (HIDDEN_UNITS,), (HIDDEN_UNITS,), ()
        layers = zip(LinkClassifier._fields, shapes, strict=True)
        classifier = LinkClassifier(*(self.array(name, (NETWORKS, *shape), low=-_LARGEST) for name, shape in layers))
        weights = tuple(self.array("weights", 6 + len(SPAN_FEATURES), np.float64, -_LARGEST).tolist())
        grammar = GRAMMARS[model]._replace(link_weights=weights[:3], shape_weights=weights[3:6])
        return SupervisedModel(classifier, grammar, POSTERIOR._replace(weights=weights[6:]))


def load_aligner(path: str | os.PathLike[str]) -> Aligner:
    stored = ArrayFile(path, _FORMAT)
    stored.verify()
    reader = _Reader(stored)
    try:
        settings = Settings(**stored.setting("settings", dict))
        settings = settings.resolved(settings.model in SUPERVISED_MODELS)
        base = reader.ibm() if settings.model in SCHEDULES else reader.joint()
        return Aligner(settings, base, reader.supervised(settings.model) if settings.model in GRAMMARS else None)
    except InputError:
        raise
    except (HieroError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise DamagedFileError(path, str(error).rstrip(".")) from None
