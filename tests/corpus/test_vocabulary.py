import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import InputError
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary, split_tokens


@given(st.lists(st.text("ab阀\0 \t\r\u3000\u2028\xa0")))
def test_encoding_a_block_equals_splitting_its_lines(lines):
    words = Vocabulary()
    sentences = words.encode("".join(f"{line}\n" for line in lines))
    assert [words.decode(row) for row in sentences] == [split_tokens(line) for line in lines]
    assert list(words) == list(dict.fromkeys(token for line in lines for token in split_tokens(line)))


def test_storing_and_translating_ids(tmp_path):
    write_arrays(tmp_path / "words", Format("words", 1), {"words": Vocabulary(["阀", "b"]).to_array()}, {})
    words = Vocabulary.load(ArrayFile(tmp_path / "words", Format("words", 1)), "words")
    assert words.ids_of(Vocabulary(["b", "c", "阀"])).tolist() == [1, -1, 0]


def test_files_of_unequal_length_are_refused(tmp_path):
    (tmp_path / "source").write_text("a\nb\nc\n")
    (tmp_path / "target").write_text("a\nb\n")
    with pytest.raises(InputError, match=r"source:3: .*target has 2"):
        ParallelCorpus.read(tmp_path / "source", tmp_path / "target")
