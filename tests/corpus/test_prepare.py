from types import SimpleNamespace

import pytest

from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged
from hiero.corpus.linked_terms import linked_terms
from hiero.corpus.pipeline import TextPipeline
from hiero.corpus.prepare import prepare_corpus
from hiero.text.options import TextOptions


def prepare(pairs, source="zh", target="en", **options):
    return prepare_corpus(*zip(*pairs, strict=True), source, target, TextOptions(**options))


def sides(prepared, row):
    corpus = prepared.corpus
    return " ".join(corpus.source_words.decode(corpus.source[row])), " ".join(
        corpus.target_words.decode(corpus.target[row])
    )


def written(text, line):
    words = text.target_words(line)
    return text.write(text.read("x"), [SimpleNamespace(words=words, links=[], copied={})])


def test_cleaning_counts_each_reason():
    pairs = [("Haus", "house"), (" ", "x"), ("x", ""), ("a " * 91, "b " * 91), ("a", "b " * 40), ("Baum", "tree")]
    prepared = prepare(pairs, "de")
    assert prepared.left_out == {"an empty side": 2, "over 90 words": 1, "very unequal lengths": 1}
    assert prepared.lines.tolist() == [0, 5]
    assert list(prepared.corpus.target_words) == ["house", "tree"]


def test_unequal_line_counts_are_refused():
    with pytest.raises(HieroError, match="2 source lines and 1 target"):
        prepare_corpus(["a", "b"], ["a"], "de", "en")


def test_both_sides_agree_on_placeholders():
    prepared = prepare(
        [("阀（12）有3.5万个和20个孔，第三个为77", "The valve (12) has 20 and 35,000 holes, the third is 78, not four")]
    )
    source, target = sides(prepared, 0)
    assert source == "阀 有 $NUMBER 个 和 $NUMBER 个 孔 , 第 $N3 个 为 77"
    assert target == "the valve has $NUMBER and $NUMBER holes , the $N3 $TH is 78 , not $N4"
    assert prepared.text.anchored_words == {"$NUMBER", "$N3", "$N4", "77", "78"}
    links = prepared.mend_links(Ragged.from_rows([[(0, 1), (2, 3), (3, 5), (5, 5)]], 2))
    assert links[0].tolist() == [[0, 1], [2, 5], [5, 3], [10, 9]]


def test_matching_clauses_are_saved_from_the_length_limit():
    source = "；".join(f"阀连接泵{number}" for number in range(20, 50))
    matching, shifted = (
        "; ".join(f"a valve joins pump {number}" for number in range(start, start + 30)) for start in (20, 21)
    )
    prepared = prepare([(source, matching), (source, shifted)])
    assert prepared.lines.tolist() == [0] * 30
    assert prepared.left_out == {"over 90 words": 1}


def test_tokens_that_align_to_one_word_are_a_term():
    prepared = prepare([("聚醚 酮 加热", "polyetherketone heated")] * 3)
    assert linked_terms(prepared.corpus, Ragged.from_rows([[(0, 0), (1, 0), (2, 1)]] * 3, 2)) == {"聚醚酮"}


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("en", ["The city is old.", "It is in Kyoto City now.", "NASA has an old city.", "It is a city of NASA."]),
        ("en", ['He said "no (twice)" to well-known men - and/or women.', "It is “so”, isn't it?"]),
        ("fr", ["L'axe : il tourne ; l'autre non !", "Un axe : « oui » ; non !"]),
        ("zh", ["调用 Python 函数，然后（再）返回。", "使用 Python 模块：“好”。"]),
    ],
)
def test_case_and_spacing_come_back_after_saving(tmp_path, language, lines):
    prepare([("x x x x x x x x", line) for line in lines * 3], "de", language).text.save(tmp_path)
    text = TextPipeline.load(tmp_path)
    assert [written(text, line.lower()) for line in lines] == lines


def test_an_unknown_word_keeps_its_own_characters():
    text = prepare([("Das Haus", "The house")] * 3, "de").text
    sentence = text.read("ＭｃＣｏｙ iPhone Straße")
    result = SimpleNamespace(words=sentence.words, links=[], copied={0: 0, 1: 1, 2: 2})
    assert text.write(sentence, [result]) == "McCoy iPhone Straße"


@pytest.mark.parametrize(
    ("language", "known", "word", "offered"),
    [
        ("zh", "温度 传感器", "温度传感器", {"温度", "传感器", "wenduchuanganqi"}),
        ("ja", "寺", "東京", {"tokyo"}),
        ("ja", "寺", "キャッシュ", {"kyasshu"}),
        ("de", "Dampf Schiff", "Dampfschiff", {"dampf", "schiff", "dampfschiff"}),
    ],
)
def test_an_unknown_word_is_offered_in_parts_and_romanised(language, known, word, offered):
    (arcs,) = prepare([(known, "a b")] * 3, language).text.read(word).pieces
    assert offered <= {arc[2] for arc in arcs}


@pytest.mark.parametrize("name", ["text.bin", "recaser.bin"])
def test_a_damaged_file_is_refused(tmp_path, name):
    prepare([("阀", "Valve")]).text.save(tmp_path)
    data = bytearray((tmp_path / name).read_bytes())
    data[data.rindex("阀".encode() if name == "text.bin" else b"Valve")] ^= 1
    (tmp_path / name).write_bytes(data)
    with pytest.raises(HieroError, match="damaged"):
        TextPipeline.load(tmp_path)
