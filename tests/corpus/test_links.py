import pytest

from hiero.core.errors import InputError
from hiero.corpus.links import format_links, read_links
from hiero.corpus.parallel import ParallelCorpus


@pytest.fixture
def read(tmp_path):
    (tmp_path / "source").write_text("a b\nc\nd e f\n")
    (tmp_path / "target").write_text("A B\n\nD E\n")
    corpus = ParallelCorpus.read(tmp_path / "source", tmp_path / "target")

    def run(text):
        (tmp_path / "links").write_bytes(text.encode())
        return read_links(tmp_path / "links", corpus)

    return run


def test_links_are_sorted_and_an_empty_line_is_a_pair_without_links(read):
    links = read("\ufeff1-0  0-1\t1-0\r\n\r\n2-1\n \n\n")
    assert [row.tolist() for row in links] == [[[0, 1], [1, 0]], [], [[2, 1]]]
    assert format_links(links) == b"0-1 1-0\n\n2-1\n"


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("0-0\n\n1-2\n", 3, "1-2 is out of range for a pair of 3 and 2 words"),
        ("0-0\n0-0\n\n", 2, "out of range"),
        ("0-0\n\n0:0\n", 3, "'0:0' is not a link"),
        ("-1-0\n\n\n", 1, "not a link"),
        ("0-99999999999\n\n\n", 1, "not a link"),
        ("0-0\n\n", 3, "has no partner"),
        ("0-0\n\n\n0-0\n", 4, "has no partner"),
    ],
)
def test_bad_links_name_their_file_and_line(read, text, line, problem):
    with pytest.raises(InputError, match=problem) as error:
        read(text)
    assert error.value.line == line
    assert error.value.path.endswith("links")
