import pytest


@pytest.fixture
def files(tmp_path):
    texts = {"zh": "甲 的 [0001]\n乙\n甲\n", "en": "[0001] of A\n\nB\n", "links": "0-2 1-1 2-0\n\n0-0\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return [tmp_path / name for name in texts]


def test_extract_pack_check_and_convert(run_hiero, files, tmp_path):
    result = run_hiero("extract", *files)
    assert "from 2 sentence pairs; left out 1 with an empty side" in result.stderr
    rule = "[X] ||| 甲 ||| B ||| EgivenF=-0.6931472 FgivenE=0 LexEgivenF=-0.6931472 LexFgivenE=0 Rule=1 Count=1 ||| 0-0"
    assert rule in result.stdout.splitlines()
    run_hiero("grammar", "pack", "-", "-o", tmp_path / "packed", stdin=result.stdout)
    assert f"Rules: {len(result.stdout.splitlines())}." in run_hiero("grammar", "check", tmp_path / "packed").stdout
    run_hiero("extract", *files, "--packed", "-o", tmp_path / "direct")
    assert run_hiero("grammar", "convert", tmp_path / "direct").stdout == result.stdout


def test_a_filtered_grammar_for_moses(run_hiero, files):
    result = run_hiero("extract", *files, "--dialect", "Moses", "--filter", "-", "--memory", "1G", stdin="[0001] 丙\n")
    assert result.stdout == "&#91;0001&#93; [X] ||| &#91;0001&#93; [X] ||| 1 1 1 1 ||| 0-0 ||| 1 1 1 ||| |||\n"


def test_bad_links_leave_an_older_grammar_alone(run_hiero, files, tmp_path):
    files[2].write_text("0-0\n\n1-0\n")
    (tmp_path / "grammar").write_text("older")
    assert "links:3: the link 1-0" in run_hiero("extract", *files, "-o", tmp_path / "grammar", status=1).stderr
    assert (tmp_path / "grammar").read_text() == "older"
