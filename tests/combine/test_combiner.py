import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import corpus_bleu

import hiero
from hiero.combine import Combiner, combiner
from hiero.core.errors import HieroError
from hiero.formats.conventions import CDEC
from hiero.formats.plf import read_plf

THREE = ["The red pump lifts cold water.", "The blue pump lifts warm water.", "The red pump raises warm water."]


def one_line(*lines):
    return {f"system {number}": [line] for number, line in enumerate(lines)}


def result_of(*lines):
    [result] = Combiner().sentences(one_line(*lines), threads=1)
    return result


def bleu(lines, references):
    return corpus_bleu(lines, [references]).score


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (THREE, "The red pump lifts warm water."),
        (
            ['He said: "NASA won\'t go."', 'he said : " nasa won\'t come . "', 'She said: "NASA won\'t come."'],
            'He said: "NASA won\'t come."',
        ),
        (
            ["红色的泵抽取冷水，然后停止。", "蓝色的泵抽取热水，然后停止。", "红色的泵输送热水，然后停止。"],
            "红色的泵抽取热水，然后停止。",
        ),
        (
            [
                "赤いポンプが水を上げて、止まる。",
                "青いポンプが油を上げて、止まる。",
                "赤いモーターが油を上げて、止まる。",
            ],
            "赤いポンプが油を上げて、止まる。",
        ),
        (["It is 1,234.5 mm.", "It is 1,284.6 mm.", "It is 1,284.6 mm long."], "It is 1,284.6 mm."),
        (["It lifts cold oil.", "It lifts the warm oil.", "It raises warm oil."], "It lifts warm oil."),
        (["It lifts the cold oil.", "It lifts warm oil.", "It raises the warm oil."], "It lifts the warm oil."),
        (["NASA and Bosch, too.", "nasa and bosch , too .", "nasa and bosch , too ."], "NASA and Bosch, too."),
        (["Use 10⁶ cells.", "Use 106 cells.", "Use 10⁶ cells."], "Use 10⁶ cells."),
        (["", "Only  one (1) speaks.", " "], "Only one (1) speaks."),
        (["", "", ""], ""),
        (["A <s> ||| [X,1] *EPS* b", "A <s> ||| [X,1] *EPS* c", "B <s> ||| [X,1] *EPS* c"], "A <s> ||| [X,1] *EPS* c"),
    ],
)
def test_the_majority_wins_word_by_word(lines, wanted):
    assert result_of(*lines).text == wanted


def test_empty_lines_do_not_vote_for_silence():
    assert result_of(*THREE, "", "", "", "").text == result_of(*THREE).text


@given(
    st.lists(
        st.lists(st.sampled_from(["(12a)", "(12b)", "3.5", "35", "10-20", "to", "rod", "a"]), min_size=1, max_size=7),
        min_size=2,
        max_size=4,
    )
)
def test_every_translation_has_the_numbers_of_one_input(words):
    def numbers(line):
        return sorted(re.findall(r"\d+(?:\.\d+)?", line))

    lines = [" and ".join(line) for line in words]
    for entry in result_of(*lines).nbest(20):
        assert numbers(entry.text) in map(numbers, lines)
        for word, count in Counter(re.findall(r"12[ab]|10-20", entry.text)).items():
            assert count <= max(line.count(word) for line in lines)
        assert entry.text.count("(") == entry.text.count(")")


def test_a_range_is_not_made_of_two_ranges():
    lines = ["Heat from 10 up to 20 degrees.", "Heat from 10 up to 30 degrees.", "Heat from 15 up to 25 degrees."]
    assert "10 up to 25" not in result_of(*lines, "Heat from 16 up to 25 degrees.").text


@given(
    st.lists(
        st.text(st.sampled_from("aB1 .,'\"(-/$%\\|é中の５，\t\x00\u0301\u2028😀"), max_size=12), min_size=1, max_size=3
    ),
    st.sampled_from(["en", "zh", "ja"]),
)
def test_any_text_gives_one_line_of_its_own_characters(lines, language):
    [result] = Combiner(language).sentences(one_line(*lines), threads=1)
    assert set(result.text.lower()) <= set(" ".join([*lines, ""]).lower()) - {"\t", "\u2028"}
    assert bool(result.text) == bool(read_plf(result.lattice(), CDEC, {}))
    assert result.nbest(3)[0].text == result.text


def test_equal_weights_beat_every_input_whatever_the_order_and_threads(make_text):
    systems, references = make_text(60, a=0.2, b=0.2, c=0.2, d=0.2)
    output = hiero.Combiner().combine(systems, threads=1)
    assert bleu(output, references) > max(bleu(lines, references) for lines in systems.values()) + 10
    assert Combiner().combine(dict(reversed(systems.items())), threads=3) == output


def test_tuning_learns_whom_to_trust(tuned, make_text):
    systems, references = make_text(40, seed=1, good=0.03, weak=0.5, weaker=0.6)
    score = bleu(tuned.combine(systems), references)
    assert score >= bleu(systems["good"], references) - 0.5
    assert score > bleu(Combiner().combine(systems), references) + 1


def test_a_saved_combiner_gives_the_same_lists(tuned, make_text, tmp_path):
    systems, _ = make_text(5, seed=2, good=0.1, weak=0.5, weaker=0.6)
    tuned.save(tmp_path / "combiner")
    before, after = ([r.nbest(5) for r in c.sentences(systems)] for c in (tuned, Combiner.load(tmp_path / "combiner")))
    assert before == after
    assert any(entry.features["LanguageModel"] for entry in after[0])


def test_damage_is_reported_or_harmless(tuned, tmp_path):
    tuned.save(path := tmp_path / "combiner")
    whole, rng, refused = path.read_bytes(), random.Random(0), 0
    for place in rng.sample(range(len(whole)), 30):
        (copy := tmp_path / f"copy{place}").write_bytes(whole[:place] + bytes([whole[place] ^ 64]) + whole[place + 1 :])
        try:
            assert Combiner.load(copy).parameters.weights == tuned.parameters.weights  # only padding was hit
        except HieroError:
            refused += 1
    assert refused > 25


def test_a_system_with_shifted_lines_changes_nothing(make_text):
    systems, _ = make_text(40, a=0.2, b=0.2, c=0.2)
    stray, notes = [f"Quite another text, with line {number} of it." for number in range(40)], []
    assert Combiner().combine(systems | {"d": stray}, notify=notes.append) == Combiner().combine(systems)
    assert [note.split()[0] for note in notes] == ["d"]


def test_tuning_silences_a_very_poor_system_except_where_it_is_alone(make_text):
    systems, references = make_text(40, good=0.1)
    systems["poor"] = [" ".join(reversed(line.split())) for line in references]
    tuned = Combiner.tune(systems, [references], threads=1)
    new = {"good": ["The rod (12) turns.", ""], "poor": ["turns rod rod (13)", "All there is."]}
    assert tuned.combine(new) == ["The rod (12) turns.", "All there is."]


def test_a_missing_system_is_a_missing_vote(tuned):
    notes = []
    assert tuned.combine({"weak": ["The rod turns."]}, notify=notes.append) == ["The rod turns."]
    assert "good, weaker" in notes[0]


def test_tuning_on_one_line_works():
    tuned = Combiner.tune(one_line(*THREE), [["The red pump lifts warm water."]])
    assert tuned.combine(one_line(*THREE)) == ["The red pump lifts warm water."]


def test_blocks_keep_lines_in_their_places(make_text, monkeypatch):
    monkeypatch.setattr(combiner, "BLOCK_SIZE", 1000)
    _, lines = make_text(20)
    systems = {"a": lines, "b": lines, "c": [line.replace("near", "by") for line in lines]}
    assert Combiner().combine(systems) == lines
    assert [(result.number, result.text) for result in Combiner().sentences(systems, only=13)] == [(13, lines[13])]


def test_a_very_long_line_is_chosen_whole():
    common = " ".join(f"w{chr(97 + number % 23)}{chr(97 + number % 19)}" for number in range(1200))
    result = result_of(f"{common} x", f"{common} y", f"{common} y")
    assert result.text == f"{common} y"
    assert result.network() is None
    assert len(read_plf(result.lattice(), CDEC, {})) == 3 * 1201


def test_nbest_lists_are_distinct_and_in_order():
    entries = result_of(*THREE).nbest(100)
    assert {*THREE} < {entry.text for entry in entries}
    assert len({entry.text for entry in entries}) == len(entries) == 8
    assert [round(entry.score, 5) for entry in entries] == sorted((round(e.score, 5) for e in entries), reverse=True)


def test_the_lattice_holds_every_input_with_its_votes():
    lines = ["it's a b c", "", "a c d", "c a \\"]
    arcs = read_plf(result_of(*lines).lattice(), CDEC, {})
    final = max(arc.end for arc in arcs)

    def paths(node, name):
        if node == final:
            yield []
        for arc in arcs:
            if arc.start == node and name in arc.features:
                yield from ([arc.word, *rest] for rest in paths(arc.end, name))

    for number in (0, 2, 3):
        assert lines[number].split() in paths(0, f"Vote_system_{number}")


def test_the_network_shows_each_vote():
    network = result_of(*THREE).network()
    assert [slot.chosen for slot in network.slots] == ["the", "red", "pump", "lifts", "warm", "water", "."]
    assert network.slots[1].votes == {"system 0": "red", "system 1": "blue", "system 2": "red"}


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ([["a"], ["b"]], "dictionary"),
        ({}, "0 systems"),
        ({"a": "text"}, "not a list of lines"),
        ({"a": ["x"], "b": []}, "no partner"),
        ({"a": ["x" * 100_001]}, "Line 1 of a"),
    ],
)
def test_wrong_arguments_are_explained(systems, message):
    with pytest.raises(HieroError, match=message):
        Combiner().combine(systems)
