import numpy as np
import pytest

import hiero
from hiero.corpus.vocabulary import Vocabulary
from hiero.lm import estimate, write_arpa
from hiero.model import dev_set, training
from hiero.model.folder import Settings
from hiero.model.inputs import Bitext
from hiero.model.stages.assembling import STARTING_WEIGHTS, assemble
from hiero.model.stages.holding_out import load_split
from hiero.model.system import Parts

TINY = (["das haus", "das buch", "ein buch", "ein haus"], ["the house", "the book", "a book", "a house"])


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def test_the_command_trains_on_files_and_reports(run_hiero, demo, tmp_path):
    source = write_lines(tmp_path / "zh", [*demo["train.zh"], "", "孤立"])
    target = write_lines(tmp_path / "en", [*demo["train.en"], "alone", ""])
    arguments = ("train", "-s", "zh", "-t", "en", "--corpus", source, target, "-o", tmp_path / "model", "--threads", 3)
    report = run_hiero(*arguments).stderr
    assert "Dev BLEU" in report and "Aligning" in report
    assert [line.split()[-1] for line in report.splitlines() if "left out" in line] == ["2"]
    assert "Aligning..." not in run_hiero(*arguments).stderr
    assert "already there" in run_hiero(*arguments, "--lm-order", 3, status=1).stderr


def test_a_model_is_movable_and_the_same_at_any_thread_count(demo, demo_model, tmp_path):
    hiero.train("zh", "en", (demo["train.zh"], demo["train.en"]), tmp_path / "model", threads=3)
    moved = (tmp_path / "model").rename(tmp_path / "moved")
    for path in moved.rglob("*"):
        if path.is_file() and path.name != "report.txt":
            assert path.read_bytes() == (demo_model / path.relative_to(moved)).read_bytes()
    assert hiero.Translator(moved).translate(demo["test.zh"][1]) == demo["test.en"][1]


@pytest.mark.parametrize("given", ["no dev set", "dev set from the corpus", "language model of the corpus"])
def test_tuning_never_sees_the_dev_set_and_the_final_model_has_it(given, demo, demo_model, tmp_path, monkeypatch):
    corpus, options, seen = (demo["train.zh"], demo["train.en"]), {}, {}
    final = hiero.Translator(demo_model)
    if given == "dev set from the corpus":
        options = {"dev": [side[::10] for side in corpus], "monolingual": [corpus[1]]}
    elif given == "language model of the corpus":
        words = Vocabulary()
        write_arpa(estimate(final.text.encode_target(corpus[1], words), words, 4), tmp_path / "lm.arpa")
        options = {"lm": tmp_path / "lm.arpa"}

    def spy(job, parts, split, **settings):
        loaded = Parts.load(assemble(parts, job.scratch))
        seen.update(index=loaded.index, language_model=loaded.language_model, pairs=load_split(split).pairs)

    monkeypatch.setattr(training, "tune_weights", spy)
    hiero.train("zh", "en", corpus, tmp_path / "model", **options)

    references = [final.text.target_words(target) for _, target in seen["pairs"]]
    assert len(references) == 44
    assert len(seen["index"]) + 44 == len(hiero.Translator(tmp_path / "model").index) == len(corpus[0])
    kept = [seen["index"].pair(row)[1] for row in range(len(seen["index"]))]
    assert not any(reference in kept for reference in references)
    language_model = hiero.load_language_model(tmp_path / "model" / "lm.bin")
    assert sum(map(seen["language_model"].score, references)) < 1.3 * sum(map(language_model.score, references))


def test_a_few_dev_pairs_that_are_in_the_training_text_are_dropped():
    corpus = Bitext.read(TINY, "corpus", ("de", "en"), "utf-8")
    fresh = [(f"neu {n}", f"new {n}") for n in range(20)]
    stale = [("Das  Haus", "that house"), ("eins", "A book"), ("zwei", "two"), ("", "blank")]
    split = dev_set.split(stale + fresh, corpus, ["two"], seed=0)
    assert split.pairs == fresh
    assert not split.hidden_pairs.any() and not split.hidden_monolingual.any()


def test_blank_lines_at_the_end_of_one_side_are_no_mismatch():
    corpus = Bitext.read((TINY[0], [*TINY[1], "", " "]), "corpus", ("de", "en"), "utf-8")
    assert (corpus.source.lines, corpus.target.lines) == TINY


@pytest.mark.parametrize("lines, expected", [(1, 0), (440, 44), (5000, 500), (100_000, 2000)])
def test_a_tenth_is_held_out_up_to_a_limit(lines, expected):
    assert len(set(dev_set.held_out_lines(np.arange(lines), seed=0))) == expected


@pytest.mark.parametrize("pairs", [1, 4])
def test_a_tiny_corpus_trains_with_the_default_weights(pairs, tmp_path):
    report = hiero.train("de", "en", [side[:pairs] for side in TINY], tmp_path / "model")
    assert report.dev_bleu is None
    assert Settings.load(tmp_path / "model").weights.items() >= STARTING_WEIGHTS.items()
    assert hiero.Translator(tmp_path / "model").translate("das haus") == "the house"


def test_monolingual_text_decides_between_translations(tmp_path):
    corpus = (["rot", "bank", "bank"], ["red", "bank", "bench"])
    for word in ("bank", "bench"):
        text = write_lines(tmp_path / f"{word}.txt", [f"{start} red {word}" for start in ("", "a", "the", "one")])
        hiero.train("de", "en", corpus, tmp_path / word, monolingual=text)
        assert hiero.Translator(tmp_path / word).translate("rot bank") == f"red {word}"


def test_ready_made_links_are_obeyed(tmp_path):
    files = [write_lines(tmp_path / name, lines) for name, lines in zip("st", TINY, strict=True)]
    crossed = write_lines(tmp_path / "links", ["0-1 1-0", "", "", ""])
    hiero.train("de", "en", files, tmp_path / "model", links=[*files, crossed])
    assert hiero.Translator(tmp_path / "model").translate("haus") == "the"


@pytest.mark.parametrize("aligner", ["ibm2", "gold"])
def test_other_aligners(aligner, demo, tmp_path):
    options = {"aligner": aligner}
    if aligner == "gold":
        sources = ["电机 驱动 陌生词", "弹簧 推动 活塞 。", "盖板 覆盖 开口 。"]
        targets = ["Motor drives stranger", "the spring pushes the piston .", "the cover plate covers the opening ."]
        texts = sources, targets, ["0-0 1-1 2?2", "0-1 1-2 2-4", "0-1 0-2 1-3 2-5"]
        options = {"gold": [write_lines(tmp_path / name, lines * 6) for name, lines in zip("stl", texts, strict=True)]}
    corpus = demo["train.zh"][:150], demo["train.en"][:150]
    hiero.train("zh", "en", corpus, tmp_path / "model", **options)
    translator = hiero.Translator(tmp_path / "model")
    assert translator.translate(demo["test.zh"][1]) == demo["test.en"][1]
    assert "陌生词" not in translator.index.source_words


@pytest.mark.parametrize(
    "language, source, target", [("zh", "阀门打开。", "泵停止。"), ("ja", "弁が開く。", "ポンプが止まる。")]
)
def test_output_in_an_unspaced_language_has_no_spaces(language, source, target, tmp_path):
    hiero.train("en", language, (["The valve opens.", "The pump stops."], [source, target]), tmp_path / "model")
    assert hiero.Translator(tmp_path / "model").translate("The pump stops.") == target


@pytest.mark.parametrize(
    "options, message",
    [
        ({"corpus": (TINY[0], TINY[1][:3])}, "source side:4: this line has no partner"),
        ({"corpus": (["a"], [" "])}, "no text"),
        ({"corpus": (["a", ""], ["", "b"])}, "no pair is fit"),
        ({"corpus": (["the valve"], ["所述阀门"])}, "this is Chinese text"),
        ({"corpus": [TINY[0]]}, "as a pair"),
        ({"corpus": ([1], [2])}, "list of strings"),
        ({"dev": ("missing.de", "missing.en")}, "missing.de: no such file"),
        ({"monolingual": "missing.en"}, "missing.en: no such file"),
        ({"lm": "missing.arpa"}, "missing.arpa: no such file"),
        ({"lm": "a.arpa", "monolingual": "a.txt"}, "just one"),
        ({"lm_order": 0}, "order"),
        ({"aligner": "magic"}, "magic"),
        ({"aligner": "ditg"}, "gold links"),
        ({"links": "links.txt"}, "three files"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused_before_the_long_work(options, message, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "align", lambda *inputs, **settings: pytest.fail("it went on to align"))
    with pytest.raises(hiero.HieroError, match=message):
        hiero.train("de", "en", **{"corpus": TINY, "output": tmp_path / "model", **options})
    assert not list(tmp_path.iterdir())
