import pytest

from hiero.core.errors import InputError
from hiero.corpus.prepare import prepare_corpus
from hiero.model.given_links import LinkedText, counterparts


@pytest.mark.parametrize(
    "theirs, ours, expected",
    [
        ("a b", "a b", [[0], [1]]),
        ("聚 醚 酮 加热", "聚醚 酮加 热", [[0], [0], [1], [1, 2]]),
        ("at 3.5 mm, e.g. here", "at $NUMBER mm , e.g. here", [[0], [1], [2, 3], [4], [5]]),
        ("a &lt; b", "a < b", [[0], [1], [2]]),
        ("a more b", "a b", [[0], [], [1]]),
    ],
)
def test_counterparts(theirs, ours, expected):
    assert counterparts(theirs.split(), ours.split()) == expected


def linked_text(folder, *contents):
    for number, content in enumerate(contents):
        (folder / str(number)).write_text(content, "utf-8")
    return LinkedText.read([folder / name for name in "012"], "utf-8")


def test_links_follow_their_words_past_left_out_lines_and_other_tokenising(tmp_path):
    prepared = prepare_corpus(["", "Rotes Haus."], ["nothing", "A red house."], "de", "en")
    given = linked_text(tmp_path, "\nRotes Haus.\n", "nothing\na red house .\n", "\n0-1 1-2\n")
    assert [row.tolist() for row in given.projected(prepared)] == [[[0, 1], [1, 2], [2, 2]]]
    with pytest.raises(InputError, match="for other text"):
        linked_text(tmp_path, "\nblau\n", "nothing\nblue\n", "\n0-0\n").projected(prepared)
