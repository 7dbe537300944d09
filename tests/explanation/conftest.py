import pytest

import hiero
from hiero.model.quality import Quality


@pytest.fixture(scope="session")
def translator(demo_model):
    return hiero.Translator(demo_model)


@pytest.fixture(scope="session", params=["plain", "network, classes and sparse", "phrase"])
def any_translator(request, translator, demo, tmp_path_factory):
    if request.param == "plain":
        return translator
    options = (
        {"system": "phrase"}
        if request.param == "phrase"
        else {"quality": Quality(network=True, class_model=True, sparse=True, network_passes=1)}
    )
    folder, tuning = tmp_path_factory.mktemp("explained") / "model", hiero.TuningOptions(rounds=1)
    hiero.train("zh", "en", (demo["train.zh"], demo["train.en"]), folder, threads=1, tuning=tuning, **options)
    return hiero.Translator(folder)
