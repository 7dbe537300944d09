from dataclasses import replace

import numpy as np
import pytest

from align import (
    MODELS,
    SUPERVISED_MODELS,
    Aligner,
    Bitext,
    Gold,
    Settings,
    align_corpus,
    load_aligner,
    save_aligner,
    score_links,
)
from align.aligner import CUT, EMPTY, NO_FERTILITY, NO_ITG
from align.spelling import fold, romanise
from hiero.core.arrayfile import write_arrays
from hiero.core.errors import DamagedFileError, HieroError
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary


def listed(links):
    return [row.tolist() for row in links]


def bitext_from(pairs):
    vocabularies = Vocabulary(), Vocabulary()
    texts = [words.encode("".join(f"{pair[side]}\n" for pair in pairs)) for side, words in enumerate(vocabularies)]
    return Bitext.checked(*texts, *vocabularies)


def lines_of(bitext):
    return [
        (" ".join(bitext.source_words[word] for word in source), " ".join(bitext.target_words[word] for word in target))
        for source, target in zip(bitext.source, bitext.target, strict=True)
    ]


def train(toy, model, threads=1):
    gold = toy.gold(slice(40)) if model in SUPERVISED_MODELS else None
    return Aligner.train(toy.bitext, Settings(model, classes=4 if "ibm" in model else None), gold, threads)


@pytest.fixture(scope="module", params=MODELS[1:])
def aligner(request, toy):
    return train(toy, request.param)


def test_every_model_learns_the_toy_language(aligner, toy):
    error = score_links(aligner.align(toy.bitext).links, toy.links).error_rate
    assert error < (0.01 if aligner.settings.model == "hp-ditg" else 0.2)  # only gold links teach about the articles


def test_a_saved_model_aligns_new_text_alike(aligner, toy, tmp_path):
    save_aligner(aligner, tmp_path / "aligner")
    text = bitext_from([("new s1 s2", "t101 t102 unseen"), ("", "t101"), *lines_of(toy.bitext)[::-1]])
    links, notes = load_aligner(tmp_path / "aligner").align(text)
    assert listed(links)[:1:-1] == listed(aligner.align(toy.bitext).links)
    assert {(1, 0), (2, 1)} <= set(map(tuple, links[0].tolist()))
    assert notes == {EMPTY: 1}


def test_long_pairs_are_aligned_to_their_end(aligner, toy):
    joined = [tuple(map(" ".join, zip(*lines_of(toy.bitext)[:count], strict=True))) for count in (30, 200)]
    text = bitext_from([*joined, ("s1", " ".join(["t101"] * 99))])
    links, notes = aligner.align(text)
    text.checked_links(links)
    assert links[0][-1, 0] > 0.9 * len(text.source[0])
    assert links[1][-1, 0] > 0.9 * len(text.source[1])
    model = aligner.settings.model
    special = {NO_ITG: 2} if "itg" in model else {NO_FERTILITY: 2} if model in ("ibm3", "ibm4", "ibm5") else {}
    assert notes == {CUT: 1, **special}


@pytest.mark.parametrize("model", ["itg", "ibm5", "hp-ditg"])
def test_links_do_not_depend_on_threads(model, toy, monkeypatch):
    monkeypatch.setattr("align.bitext._SHARD_CELLS", 15000)
    assert len(toy.bitext.shards()) > 2
    first, second = (listed(train(toy, model, threads).align(toy.bitext, threads).links) for threads in (1, 3))
    assert first == second


@pytest.mark.parametrize("model", ["joint", "itg", "ibm4"])
@pytest.mark.parametrize("pairs", [[], [("", "")], [("a", ""), ("", "b")], [("a", "b")]])
def test_corpora_with_next_to_nothing(model, pairs):
    bitext = bitext_from(pairs)
    links = Aligner.train(bitext, Settings(model, classes=2 if "ibm" in model else None)).align(bitext).links
    assert listed(links) == [[[0, 0]] if all(pair) else [] for pair in pairs]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("PTFE 3.14", "3.14 ptfe"),
        ("résolution conférence", "conferences resolutions"),
        ("さくら トヨタ", "toyota sakura"),
    ],
)
def test_spelling_links_words_that_were_seen_once(source, target, toy):
    bitext = bitext_from([(f"s1 {source} s2", f"t101 {target} t102"), *lines_of(toy.bitext)])
    assert Aligner.train(bitext).align(bitext).links[0].tolist() == [[0, 0], [1, 2], [2, 1], [3, 3]]


@pytest.mark.parametrize(("word", "linked"), [("弱碱", True), ("强酸", False), ("弱盐", False)])
def test_chinese_characters_link_words_that_were_seen_once(word, linked, toy):
    """The toy's word order speaks for "acidic", so only the character 碱 can bring in "alkaline"."""
    english = {"酸": "acids", "碱": "alkalis"}
    known = [(f"s1 {first}{second} s2", f"t101 {english[first]} t102") for first in english for second in "类性物质"]
    bitext = bitext_from([(f"s1 {word} s2", "t101 alkaline acidic t102"), *known, *known, *lines_of(toy.bitext)])
    assert ([1, 1] in Aligner.train(bitext).align(bitext).links[0].tolist()) == linked


def test_romanisation():
    words = ("じょうど", "しんしゅう", "キョウト", "ﾄﾖﾀ", "Ōsaka")
    assert [romanise(fold(word)) for word in words] == ["jodo", "shinshu", "kyoto", "toyota", "osaka"]


def test_gold_pairs_join_the_training_text_once(toy):
    assert len(toy.bitext.select(slice(10)).including(toy.bitext.select(slice(5, 20)))) == 20


def test_odd_arguments_are_refused(toy):
    one, two = Ragged.from_rows([[0]]), Ragged.from_rows([[0], [1]])
    for source, target, words in (one, two, None), (two, two, ["a"]), (Ragged.from_rows([[-1]]), one, None):
        with pytest.raises(ValueError, match=r"sentences|vocabulary"):
            align_corpus(source, target, source_words=words)
    with pytest.raises(ValueError, match="outside its sentences"):
        align_corpus(one, one, gold=Gold(one, one, Ragged.from_rows([[(0, 1)]], 2)))
    with pytest.raises(HieroError, match="at least 10"):
        Aligner.train(toy.bitext, gold=toy.gold(slice(3)))


@pytest.mark.parametrize("model", ["joint", "ibm2"])
def test_a_model_file_with_wrong_arrays_is_refused(model, toy, tmp_path, monkeypatch):
    aligner, written = train(toy, model), []
    monkeypatch.setattr("align.storage.write_arrays", lambda *arguments: written.extend(arguments))
    save_aligner(aligner, tmp_path / "aligner")
    path, file_format, arrays, settings = written
    for name, array in arrays.items():
        for wrong in array.ravel()[1:], np.full(array.shape, -1).astype(array.dtype):
            write_arrays(path, file_format, {**arrays, name: wrong}, settings)
            with pytest.raises(DamagedFileError):
                load_aligner(path)


@pytest.mark.parametrize(
    "settings",
    [
        Settings("giza"),
        Settings("ditg"),
        Settings("ibm4", threshold=0.5),
        Settings("ibm4", "1:5"),
        Settings(threshold=2),
    ],
)
def test_options_that_do_not_go_together(settings):
    with pytest.raises(HieroError):
        settings.resolved(False)


def test_model_names():
    assert Settings().resolved(True).model == "hp-ditg"
    assert Settings("4").resolved(False) == replace(Settings(), model="ibm4")
    assert Settings(schedule="1:3,hmm:2").resolved(False).model == "hmm"
