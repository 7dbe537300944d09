import numpy as np
import pytest

import hiero
from hiero import HieroError, Quality, Translator
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.model.class_model import ClassModel
from hiero.model.dev_set import thinned
from hiero.model.quality import FEWEST_PAIRS


@pytest.fixture(scope="module")
def full_model(demo, tmp_path_factory):
    folder, quality = (
        tmp_path_factory.mktemp("full") / "model",
        Quality(network=True, class_model=True, sparse=True, network_passes=2),
    )
    corpus = demo["train.zh"], demo["train.en"]
    hiero.train("zh", "en", corpus, folder, quality=quality, tuning=hiero.TuningOptions(rounds=2), threads=1)
    return folder


def test_methods_are_on_for_a_large_corpus_unless_the_user_decides():
    assert Quality().for_corpus(FEWEST_PAIRS) == Quality(network=True, class_model=True, sparse=True)
    assert Quality(network=True).for_corpus(FEWEST_PAIRS - 1) == Quality(network=True, class_model=False, sparse=False)
    assert Quality.named("Best", network=False, class_model=None).for_corpus(10**6).network is False
    with pytest.raises(HieroError, match="default, best"):
        Quality.named("high")


def test_a_model_with_every_method_translates_and_its_features_add_up(full_model, demo):
    translator = Translator(full_model, threads=1)
    assert {"ClassModel", "ContextWords", "SwapNear", "Drop:的", "Add:the"} <= translator.settings.weights.keys()
    outputs = translator.translate(demo["test.zh"])
    assert hiero.score([outputs], [demo["test.en"]], "en", metrics=["bleu"])[0][0].value > 40
    assert Translator(full_model, threads=3).translate(demo["test.zh"]) == outputs
    nbest = translator.decoder.nbest(["所述", "电机", "连接", "未见词"], 20)
    assert nbest.features @ list(translator.decoder.weights.values()) == pytest.approx(nbest.scores, abs=1e-2)


@pytest.mark.parametrize(("size", "count"), [(10**6, 2000), (10_000, 1000), (10, 500)])
def test_a_long_dev_set_is_thinned_evenly(size, count):
    pairs = [(str(number), "ten bytes.") for number in range(2000)]
    assert thinned(pairs, size) == pairs[:: 2000 // count]


def test_a_missing_part_is_an_error(full_model, tmp_path):
    for entry in full_model.iterdir():
        if entry.name != "network.bin":
            (tmp_path / entry.name).symlink_to(entry)
    with pytest.raises(HieroError, match="no feature Context"):
        Translator(tmp_path)


def test_word_classes_carry_an_order_over_to_pairs_never_seen(tmp_path):
    random, words = np.random.default_rng(0), Vocabulary()
    pairs = [(a, b) for a, b in random.integers(200, size=(3000, 2)).tolist() if a != b]
    ClassModel.train(words.encode("".join(f"the big{a} thing{b} .\n" for a, b in pairs)), words).save(tmp_path)
    model = ClassModel.load(tmp_path)

    def score(line):
        ids = model.classes[[model.words.find(word) for word in line.split()]]
        return model.table.score_sentences(Ragged.from_rows([ids.tolist()])).sum()

    assert all(score(f"the big{n} thing{n} .") > score(f"the thing{n} big{n} .") + 1 for n in range(20))
