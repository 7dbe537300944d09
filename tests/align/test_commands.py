from xml.etree import ElementTree

import pytest

from align import Bitext
from align.drawing import Matrix
from align.export import a3_records, lexical_table
from hiero.core.errors import InputError
from hiero.core.ragged import Ragged
from hiero.corpus.gold import read_gold_links
from hiero.corpus.joined import read_joined

SOURCE = "das haus\ndas buch\n\nein buch\nein haus\n" * 4
TARGET = "the house\nthe book\nalone\na book\na house\n" * 4
LINKS = "0-0 1-1\n0-0 1-1\n\n0-0 1-1\n0-0 1-1\n" * 4


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


def test_train_save_and_load(run_hiero, write, tmp_path):
    files = write("de", SOURCE), write("en", TARGET)
    trained = run_hiero("align", *files, "--save", tmp_path / "aligner", "--lexicon", tmp_path / "lex")
    assert trained.stdout == LINKS
    assert "4 of 20 pairs have an empty side" in trained.stderr
    assert "house haus 1\n" in (tmp_path / "lex.f2e").read_text()
    assert "haus house 1\n" in (tmp_path / "lex.e2f").read_text()
    new = "\ufeffbuch ein ||| a book\r\n\r\n||| book"
    assert run_hiero("align", "-", "--load", tmp_path / "aligner", stdin=new).stdout == "0-1 1-0\n\n\n"


def test_mistakes_are_named_and_nothing_is_lost(run_hiero, write, tmp_path):
    source, target = write("de", SOURCE), write("en", TARGET)
    assert (
        f"{source}:2:" in run_hiero("align", source, write("short", "one\n"), "-o", tmp_path / "out", status=1).stderr
    )
    assert not (tmp_path / "out").exists()
    gold = write("gold", LINKS.replace("1-1", "2-2", 1))
    assert (
        f"{gold}:1: the link 2-2" in run_hiero("align", source, target, "--gold", source, target, gold, status=1).stderr
    )
    assert "overwritten" in run_hiero("align", source, target, "-o", source, status=1).stderr
    assert source.read_text() == SOURCE


def test_links_commands(run_hiero, write):
    links, gold = write("links", "5-5\n0-0 1-1\n"), write("gold", "0-0 1?1 1-0\n")
    assert "--first-line" in run_hiero("links", "score", links, gold, status=1).stderr
    scores = run_hiero("links", "score", links, gold, "--first-line", 2).stdout
    assert scores == "precision 100.00  recall 50.00  F 66.67  AER 25.00\n"
    assert run_hiero("links", "symmetrise", links, write("other", "\n0-0 0-1\n")).stdout == "5-5\n0-0 0-1 1-1\n"
    drawn = run_hiero(
        "links", "draw", write("zh", "红 a\n"), write("en", "x y\n"), "-", "--gold", gold, stdin="0-0 0-1\n"
    )
    assert drawn.stdout.splitlines()[:4] == ["   x", "   | y", "红 # x", " a ? ,"]


@pytest.mark.parametrize("line", ["a\tb", "a|||b", "a ||| b ||| c"])
def test_a_line_needs_one_separator(line, write):
    with pytest.raises(InputError, match=r":2: .*\|\|\|"):
        read_joined(write("pairs", f"a|||a ||| ||||\n{line}\n"))


def test_gold_links(write):
    sure, every = read_gold_links(write("gold", "1-1 0p0 2?2 1-1\n\n"), None)
    assert [row.tolist() for row in (*sure, *every)] == [[[1, 1]], [], [[0, 0], [1, 1], [2, 2]], []]
    with pytest.raises(InputError, match=":1: '0:0' is not a link"):
        read_gold_links(write("gold", "0:0\n"), None)


def test_exports_keep_words_apart_from_syntax():
    bitext = Bitext.checked(Ragged.from_rows([[0, 1]]), Ragged.from_rows([[0, 1, 2]]), ["NULL", "b"], ["x", "y", "z"])
    links = Ragged.from_rows([[(0, 0), (0, 2)]], 2)
    assert list(a3_records(bitext, links)) == [
        "# Sentence pair (1) source length 2 target length 3 alignment score : 1\n"
        "x y z \nNULL ({ 2 }) \\NULL ({ 1 3 }) b ({ }) \n"
    ]
    assert list(lexical_table(bitext, links)) == ["x \\NULL 0.5\n", "z \\NULL 0.5\n", "NULL b 1\n", "y NULL 1\n"]


def test_svg_holds_words_as_text():
    picture = ElementTree.fromstring(Matrix(["<script>", "a\0"], ["&"], [(1, 0)]).svg())
    assert [element.text for element in picture.findall("{*}text")] == ["<script>", "a\ufffd", "&"]
    assert [element.text for element in picture.findall("{*}rect/{*}title")] == ["1-0 a\ufffd &"]
