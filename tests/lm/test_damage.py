"""Seeded fuzzing of the readers. For a long run, as under a memory sanitiser, set HIERO_FUZZ_ROUNDS."""

import math
import os
import random
import re
from contextlib import suppress

import numpy as np
import pytest

from hiero.core.arrayfile import write_arrays
from hiero.core.errors import DamagedFileError, HieroError, InputError
from hiero.lm import LanguageModel, Ngrams, PhraseScorer, load_language_model, pack, unpack, write_arpa
from hiero.lm.table import FORMAT

ROUNDS = int(os.environ.get("HIERO_FUZZ_ROUNDS", "150"))
PIECES = [b"", b"\n", b"\t", b"\r", b"\0", b"\\", b"-", b"e", b".", b"-inf", b"1e999", b"9" * 30, b"\xff", b"<s>", b"a"]
FIELDS = [0, 1, 2, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x7F800000, 0x7F7FFFFF]  # the last two are huge floats


def exercise(model, sentences, bracketed, rng):
    """Whatever the table holds, every score is a finite number."""
    scorer = PhraseScorer(model)
    for sentence in rng.sample(sentences, 6):
        assert math.isfinite(model.score(sentence) + bracketed(scorer, sentence, rng)[0])


def test_a_mutated_arpa_file_is_read_or_refused_with_a_line(random_model, bracketed, tmp_path):
    rng, path, refused = random.Random(0), tmp_path / "model.arpa", 0
    samples = [random_model(seed, seed % 5 + 1, pruned=seed % 3 / 3) for seed in range(15)]
    for _ in range(ROUNDS):
        plain, sentences = rng.choice(samples)
        parts = re.split(rb"(\s)", plain.arpa().encode())
        for _ in range(rng.randint(1, 2)):
            place, piece = rng.randrange(len(parts)), rng.choice(rng.choice([PIECES, parts]))
            parts[place] = rng.choice([piece, parts[place] + piece, piece + parts[place]])
        path.write_bytes(b"".join(parts[: rng.randint(1, 10 * len(parts))]))
        try:
            exercise(load_language_model(path), sentences, bracketed, rng)
        except InputError as error:
            refused += 1
            assert error.line or not path.read_bytes()
    assert 0 < refused < ROUNDS


def test_a_table_of_wrong_numbers_never_crashes(random_model, bracketed, tmp_path):
    rng, samples = random.Random(0), []
    for order in (1, 2, 3, 5, 9):
        plain, sentences = random_model(order, order)
        (tmp_path / "model.arpa").write_text(plain.arpa())
        samples.append((load_language_model(tmp_path / "model.arpa"), sentences))
    for _ in range(ROUNDS):
        model, sentences = rng.choice(samples)
        arrays = {name: array.flatten() for name, array in model.arrays.items()}
        for name in rng.sample(["entries", "top", "buckets"], rng.randint(1, 3)):
            for place in rng.sample(range(len(arrays[name])), int(len(arrays[name]) * rng.random() ** 4)):
                arrays[name][place] = rng.choice([rng.choice(FIELDS), rng.getrandbits(32), rng.getrandbits(7)])
        damaged = LanguageModel(model.words, model.counts, arrays)
        exercise(damaged, sentences, bracketed, rng)
        with suppress(HieroError):
            write_arpa(unpack(damaged), os.devnull, threads=1)
        states = [[rng.choice([*FIELDS, rng.getrandbits(7)]) for _ in "lr"] for _ in "ab"]
        assert math.isfinite(PhraseScorer(damaged).join(*states)[0])


def test_a_changed_file_is_refused_or_fails_its_checksum(estimate_text, bracketed, tmp_path):
    rng, path = random.Random(0), tmp_path / "model.lm"
    sentences = [rng.choices("abcdef", k=8) for _ in range(20)]
    model = pack(estimate_text("".join(" ".join(sentence) + "\n" for sentence in sentences), 4))
    model.save(path)
    whole = path.read_bytes()
    for _ in range(ROUNDS):
        start = rng.randrange(len(whole))
        changed = whole[:start] + bytes(byte ^ rng.randint(1, 255) for byte in whole[start : start + 130])
        path.unlink()
        path.write_bytes(changed[:-1] if rng.random() < 0.1 else changed + whole[len(changed) :])
        with pytest.raises(InputError):
            damaged = load_language_model(path)
            exercise(damaged, sentences, bracketed, rng)
            damaged.verify()


@pytest.mark.parametrize("counts", [[], [5], [5, 3, 2**40], [5, 4, -1], [4, 3, 2], [5, 3, "2"], [5, 2, 2], [5] * 40, 7])
def test_counts_that_do_not_fit_the_arrays_are_refused(counts, estimate_text, tmp_path):
    model = pack(estimate_text("a b\n", 3))
    assert model.counts == (5, 3, 2)
    write_arrays(tmp_path / "model.lm", FORMAT, {"words": model.words.to_array(), **model.arrays}, {"counts": counts})
    with pytest.raises(DamagedFileError):
        load_language_model(tmp_path / "model.lm")


@pytest.mark.parametrize("column", ["prefixes", "words", "suffixes"])
@pytest.mark.parametrize("row", [-1, 1000])
def test_edited_ngrams_are_checked_before_packing(column, row, estimate_text):
    ngrams = estimate_text("a b\n", 3)
    getattr(ngrams.levels[2], column)[0] = row
    with pytest.raises(ValueError, match="does not exist"):
        pack(ngrams)


def test_one_ngram_many_times_is_refused(estimate_text):
    ngrams = estimate_text("a b\n", 2)
    bigrams = ngrams.levels[1]._make(np.repeat(column, 300) for column in ngrams.levels[1])
    with pytest.raises(HieroError, match="repeated"):
        pack(Ngrams(ngrams.words, [ngrams.levels[0], bigrams]))


def test_words_added_to_the_vocabulary_stay_unknown(estimate_text, tmp_path):
    model = pack(estimate_text("a b\n", 3))
    expected = model.score(["new"])
    assert model.score_sentences(model.words.encode("new\n")).tolist() == [expected]
    model.save(tmp_path / "model.lm")
    assert load_language_model(tmp_path / "model.lm").score(["new"]) == expected
