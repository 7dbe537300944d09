import gzip
from pathlib import Path

import pytest

from hiero.core.errors import InputError
from hiero.corpus.vocabulary import split_tokens
from hiero.lm import load_language_model, pack

TEXT = "the pump has a valve\nthe valve <s> is shut\n\na pump\n"


@pytest.fixture(scope="module")
def folder(run_hiero, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lm")
    (folder / "text").write_text(TEXT)
    run_hiero("lm", "build", folder / "text", "--order", 3, "-o", folder / "built.lm")
    run_hiero("lm", "build", folder / "text", "--order", 3, "-o", folder / "model.arpa.gz")
    run_hiero("lm", "pack", folder / "model.arpa.gz", "-o", folder / "packed.lm")
    return folder


def test_building_a_table_equals_packing_the_arpa_file(folder):
    assert (folder / "built.lm").read_bytes() == (folder / "packed.lm").read_bytes()


def test_without_an_output_arpa_is_printed(folder, run_hiero):
    printed = run_hiero("lm", "build", "-", "--order", 3, stdin="\ufeff" + TEXT.replace("\n", "\r\n")).stdout
    assert printed == gzip.decompress((folder / "model.arpa.gz").read_bytes()).decode()


def test_unpacking_gives_the_lines_of_the_arpa_file(folder, run_hiero):
    expected = gzip.decompress((folder / "model.arpa.gz").read_bytes()).decode()
    assert sorted(run_hiero("lm", "unpack", folder / "built.lm").stdout.split("\n")) == sorted(expected.split("\n"))


def test_score_answers_each_line(folder, run_hiero, estimate_text):
    lines = ["the pump", "", "a new\rvalve\u2028 </s>"]
    result = run_hiero("lm", "score", folder / "model.arpa.gz", stdin="\n".join(lines))
    model = pack(estimate_text(TEXT, 3))
    scores = [model.score(split_tokens(line)) for line in lines]
    assert list(map(float, result.stdout.split())) == pytest.approx(scores, abs=1e-5)
    assert result.stderr == f"Perplexity {10 ** (-sum(scores) / 9):.3f} over 9 words and line ends, 3 unknown\n"


def test_check_finds_one_changed_bit(folder, run_hiero):
    assert "is sound" in run_hiero("lm", "check", folder / "built.lm").stdout
    whole = (folder / "built.lm").read_bytes()
    (folder / "changed.lm").write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert "fails the checksum" in run_hiero("lm", "check", folder / "changed.lm", status=1).stderr


def test_an_input_is_never_replaced(folder, run_hiero):
    assert "replace an input" in run_hiero("lm", "build", folder / "text", "-o", folder / "text", status=1).stderr
    assert (folder / "text").read_text() == TEXT


def test_a_text_with_no_words_is_refused(run_hiero):
    assert "no words" in run_hiero("lm", "build", "-", stdin=" \n", status=1).stderr


def test_files_of_other_kinds_are_named(folder):
    (folder / "kenlm.bin").write_bytes(b"mmap lm http://kheafield.com/code format version 5\n\0\xff")
    (folder / "built.lm.gz").write_bytes(gzip.compress((folder / "built.lm").read_bytes()))
    problems = {"kenlm.bin": "KenLM binary", "built.lm.gz": "Decompress", "text": "not an ARPA", "none": "no such file"}
    for name, problem in problems.items():
        with pytest.raises(InputError, match=problem):
            load_language_model(folder / name)


def test_a_packed_model_is_not_written_to_a_file_named_like_standard_output(run_hiero):
    arpa = Path(__file__).parents[2] / "grammars" / "choice" / "lm.arpa"
    assert "cannot go to standard output" in run_hiero("lm", "pack", arpa, "-o", "-", status=1).stderr
