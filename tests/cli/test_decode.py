import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from hiero.formats.nbest import parse_entry

ROOT = Path(__file__).parents[2]


def files(example):
    folder = ROOT / "grammars" / example
    model = ["--lm", folder / "lm.arpa"] if (folder / "lm.arpa").exists() else []
    return ["decode", "--grammar", folder / "grammar", "--weights", folder / "weights", *model]


@pytest.mark.parametrize("example", sorted(path.parent.name for path in ROOT.glob("grammars/*/expected")))
def test_the_examples(run_hiero, example):
    result = run_hiero(*files(example), ROOT / "grammars" / example / "input")
    assert (result.stdout, result.stderr) == ((ROOT / "grammars" / example / "expected").read_text(), "")


def test_each_line_is_answered_before_the_next_is_written():
    command = [sys.executable, "-m", "hiero", *files("reordering"), "--threads", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=ROOT) as process:
        for line, expected in ("装置", "the device"), (" \u3000", ""), ("||| <s> [X,1]", "||| <s> [X,1]"):
            process.stdin.write(f"{line}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{expected}\n"


def test_a_line_without_a_parse_keeps_its_place(run_hiero):
    result = run_hiero(*files("syntax"), "--goal", "NP", "--threads", 3, stdin="温度\n温度 を\n\nセンサ\n" * 20)
    assert result.stdout == "the temperature\n\n\nthe sensor\n" * 20
    assert "Line 2 has no translation" in result.stderr and "Line 3 " not in result.stderr


def test_words_are_copied_only_where_needed_if_that_has_no_weight(run_hiero, tmp_path):
    (tmp_path / "grammar").write_text("[X] ||| A B ||| ab ||| Cost=5 Other=1\n")
    (tmp_path / "weights").write_text("Cost -1\nGlue 0\nWordPenalty 0\nStray 1\n")
    result = run_hiero(
        "decode", "-g", tmp_path / "grammar", "-w", tmp_path / "weights", "--scores", stdin="A B\nC\nA B C\n"
    )
    assert result.stdout == "ab ||| -5\nC ||| 0\nab C ||| -5\n"
    assert "do nothing: Stray." in result.stderr and "count as 0: Other." in result.stderr


def test_nbest_lines_add_up(run_hiero):
    lines = run_hiero(*files("choice"), "--nbest", 3, "--pop-limit", 0, stdin="一种 光 源\n一种\n").stdout.splitlines()
    entries = [*map(parse_entry, lines)]
    assert [entry.number for entry in entries] == [0, 0, 0, 1, 1]
    assert entries[0][1:4:2] == ("a light source", pytest.approx(-1.4 - 0.3 - 0.2 - 0.2 - 0.1))
    for entry in entries:
        assert entry.score == pytest.approx(entry.features["LogP"] + entry.features["LanguageModel"], abs=1e-5)


def test_forcing_with_links_and_trees(run_hiero, tmp_path):
    (tmp_path / "targets").write_text("the housing 's (\nnothing\n")
    options = [*files("reordering"), "--force", tmp_path / "targets", "--links", "--tree"]
    assert run_hiero(*options, stdin="壳体 的 (\n壳体\n").stdout.splitlines() == [
        "the housing 's ( ||| 0-1 1-2 2-3 ||| "
        "(sentence{0-3} (glued{0-3} (X{0-3} (X{0-1} the housing) 's (X{2-3} \\())))",
        " |||  ||| ",
    ]
    assert "targets:2: the input ends" in run_hiero(*options, stdin="壳体\n", status=1).stderr


def test_a_lattice_as_json(run_hiero):
    lattice = "((('*EPS*',-1,1),('x',0,2),),(('装置',-2,1),),)\n"
    row = json.loads(run_hiero(*files("reordering"), "--plf", "--json", "--links", "--tree", stdin=lattice).stdout)
    assert (row["text"], row["links"], row["features"]["LatticeCost_0"]) == ("the device", [[1, 1]], -3)
    assert [(rule["source"], rule["target"]) for rule in row["rules"]] == [
        ([1], [1]),
        ([2], [2]),
        (["装置"], ["the", "device"]),
    ]
    assert "input:2: the lattice has" in run_hiero(*files("reordering"), "--plf", stdin="()\n((\n", status=1).stderr


def test_a_deep_derivation(run_hiero):
    assert run_hiero(*files("reordering"), "--tree", stdin="。 " * 5000).stdout.count("(glued") == 5000


def test_mbr_prefers_what_most_translations_share(run_hiero, tmp_path):
    targets = {"p q r s": 0, "a b c d": 0.1, "a b c e": 0.2, "f b c d": 0.2}
    (tmp_path / "grammar").write_text(
        "".join(f"[X] ||| A ||| {text} ||| Cost={cost}\n" for text, cost in targets.items())
    )
    options = ["decode", "-g", tmp_path / "grammar", "-w", ROOT / "grammars/reordering/weights"]
    assert run_hiero(*options, "--mbr", stdin="A\n").stdout == "a b c d\n"


def test_an_exported_system_runs_from_its_configuration(run_hiero, tmp_path):
    run_hiero("convert", "system", *files("choice")[1:], "--to", "moses", "-o", tmp_path / "out")
    result = run_hiero("decode", "-f", tmp_path / "out/moses.ini", "--nbest", 1, stdin="一种 光 源\n").stdout
    assert result.startswith("0 ||| a light source ||| TranslationModel0= -1.4 TranslationModel1= 3 1 ")
    assert parse_entry(result).score == pytest.approx(-2.2, abs=1e-5)


def test_converting_weights_and_lists(run_hiero):
    options = ["--to", "moses", "--unnamed", "B,A"]
    assert run_hiero("convert", "weights", *options, stdin="A 1\nB 2\n").stdout == "TranslationModel0= 2 1\n"
    line = run_hiero(
        "convert", "nbest", "--from", "moses", "--to", "cdec", stdin="0 ||| a  ||| TranslationModel1= 3 ||| -1\n"
    )
    assert line.stdout == "0 ||| a ||| Glue=2 ||| -1\n"


def test_the_lines_before_invalid_text_are_answered(run_hiero):
    result = run_hiero(*files("reordering"), "-o", "-", stdin="装置\n".encode() + b"\xff\n", status=1)
    assert result.stdout == "the device\n" and "input:2: this is not utf-8" in result.stderr


def test_the_output_never_replaces_an_input(run_hiero, tmp_path):
    (path := tmp_path / "text").write_text("Glue 1\n")
    for command in files("reordering"), ["convert", "weights", "--to", "moses"]:
        assert "would replace an input" in run_hiero(*command, path, "-o", path, status=1).stderr
    assert path.read_text() == "Glue 1\n"


ENDLESS_SEARCH = """
import os, sys, threading
from hiero.cli.main import decode_main
from hiero.formats.job import Job

def answer(*_):
    assert threading.current_thread() is not threading.main_thread()  # there, native code would hold up signals
    os.write(1, b"searching\\n")
    threading.Event().wait(60)
    os._exit(3)

Job.answer = answer
decode_main()
"""


def test_ctrl_c_does_not_wait_for_the_search_and_leaves_no_file(tmp_path):
    options = [*files("reordering")[1:], ROOT / "grammars/reordering/input", "--threads", "1", "-o", tmp_path / "out"]
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS_SEARCH, *options],
        stdout=subprocess.PIPE,
        cwd=ROOT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # a shell's background jobs ignore it
        assert process.stdout.readline() == b"searching\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), list(tmp_path.iterdir())) == (130, [])
