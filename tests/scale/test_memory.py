import errno
import os

import numpy as np
import pytest

import hiero
from hiero.core import sizes
from hiero.core.spill import Spill
from hiero.core.workers import Workers
from hiero.corpus import prepare
from hiero.model.stages import aligning, language_model

LARGE = 5 << 20  # 32-bit numbers


def test_arrays_past_the_limit_live_in_files_and_keep_their_content(tmp_path):
    spill = Spill(64 << 20, tmp_path)
    with spill.active():
        first, second, small = np.arange(LARGE, dtype=np.int32), np.zeros(LARGE, np.int32), np.ones(10)
        assert [type(block).__name__ for block in spill.blocks.values()] == ["mmap", "_FileMap"]
        assert not second.any()
        second += first
        spill.make_room(1 << 40)
        second.resize(2 * LARGE, refcheck=False)
    assert np.array_equal(second[:LARGE], first) and not second[LARGE:].any()
    del first, second
    assert not spill.blocks and small.sum() == 10 and not list(tmp_path.iterdir())


def test_a_full_disk_is_reported_as_that_and_not_as_lack_of_memory(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "posix_fallocate", refuse, raising=False)
    with pytest.raises(OSError, match="No space"), Spill(0, tmp_path).active():
        np.zeros(LARGE, np.int32)


def test_the_default_limit_is_within_a_containers(tmp_path, monkeypatch):
    monkeypatch.setattr(sizes, "_CONTAINER_LIMITS", [limit := tmp_path / "memory.max"])
    limit.write_text("max\n")
    assert sizes.memory_limit(None) > 1 << 28
    limit.write_text("4000\n")
    assert (sizes.memory_limit(None), sizes.memory_limit("2K")) == (3000, 2048)


def test_shards_and_processes_do_not_change_the_tokens(demo, monkeypatch):
    texts = demo["train.zh"], demo["train.en"], "zh", "en"
    whole = prepare.prepare_corpus(*texts)
    monkeypatch.setattr(prepare, "_SHARD_LINES", 37)
    monkeypatch.setattr(prepare, "_LINES_FOR_A_PROCESS", 100)
    shared = prepare.prepare_corpus(*texts, workers=Workers(2), memory=4 << 30)
    np.testing.assert_equal(shared.corpus.to_arrays(), whole.corpus.to_arrays())
    np.testing.assert_equal(shared.anchors.to_arrays(""), whole.anchors.to_arrays(""))


def test_a_huge_corpus_is_aligned_in_parts_and_sampled_for_the_language_model(demo, monkeypatch, tmp_path):
    monkeypatch.setattr(aligning, "_FEWEST_WORDS", 6000)
    monkeypatch.setattr(language_model, "_MOST_WORDS", 4000)
    corpus, tuning = (demo["train.zh"], demo["train.en"]), hiero.TuningOptions(rounds=1)
    report = hiero.train("zh", "en", corpus, tmp_path / "model", tuning=tuning, memory="1M")
    assert report.notes["parts aligned one by one"] > 1
    assert 0 < report.notes["sentences left out of the language models"] < 300
    translator = hiero.Translator(tmp_path / "model")
    assert len(translator.index) == len(demo["train.zh"])
    assert hiero.score([translator.translate(demo["test.zh"])], [demo["test.en"]], "en")[0][0].value > 70
