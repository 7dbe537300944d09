import errno
import os

import numpy as np
import pytest

import hiero
from hiero.core.spill import Spill
from hiero.corpus import prepare
from hiero.model.stages import aligning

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


def test_shards_and_processes_do_not_change_the_tokens(demo, demo_model, contents, monkeypatch, tmp_path):
    monkeypatch.setattr(prepare, "_SHARD_LINES", 37)
    monkeypatch.setattr(prepare, "_LINES_FOR_A_PROCESS", 100)
    hiero.train("zh", "en", (demo["train.zh"], demo["train.en"]), tmp_path / "model", threads=2, memory="4G")
    assert contents(tmp_path / "model") == contents(demo_model)


def test_with_little_memory_the_corpus_is_aligned_in_parts(demo, demo_model, monkeypatch, tmp_path):
    monkeypatch.setattr(aligning, "_FEWEST_WORDS", 6000)
    report = hiero.train("zh", "en", (demo["train.zh"], demo["train.en"]), tmp_path / "model", memory="1M")
    assert report.notes["parts aligned one by one"] > 1
    translator = hiero.Translator(tmp_path / "model")
    assert len(translator.index) == len(demo["train.zh"])
    assert hiero.score([translator.translate(demo["test.zh"])], [demo["test.en"]], "en")[0][0].value > 70
