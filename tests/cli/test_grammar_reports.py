import json

import pytest

RULES = """\
[X] ||| 光 ||| light ||| EgivenF=-0.5 Count=6
[X] ||| 光 ||| optical ||| EgivenF=-1.5 Count=2
[X] ||| 光 ||| ray ||| EgivenF=-4 Count=1
[X] ||| 源 ||| source ||| EgivenF=0 Count=1
[X] ||| [X,1] 的 [X,2] ||| [X,2] of [X,1] ||| EgivenF=-1 Count=9
"""


@pytest.fixture
def grammar(tmp_path):
    (tmp_path / "grammar").write_text(RULES, "utf-8")
    return tmp_path / "grammar"


def targets(result):
    return sorted(line.split(" ||| ")[2] for line in result.stdout.splitlines())


def test_statistics(run_hiero, grammar):
    found = json.loads(run_hiero("grammar", "stats", grammar, "--json").stdout)
    assert (found["rules"], found["source_sides"], found["rules_that_swap_gaps"]) == (5, 3, 1)
    assert found["features"]["Count"] == {"rules": 5, "lowest": 1, "mean": pytest.approx(3.8), "highest": 9}


def test_lookup_ranks_by_the_weights(run_hiero, grammar, tmp_path):
    (tmp_path / "weights").write_text("Count -1\n")
    found = run_hiero("grammar", "lookup", grammar, "光", "--weights", tmp_path / "weights", "--limit", 2, "--json")
    assert [(rule["target"], rule["score"]) for rule in json.loads(found.stdout)] == [("ray", -1), ("optical", -2)]
    assert "[X,2] of [X,1]" in run_hiero("grammar", "lookup", grammar, "[X] 的 [X]").stdout
    assert "no rule for: 光 源" in run_hiero("grammar", "lookup", grammar, "光", "源").stderr


def test_filter_and_prune(run_hiero, grammar):
    assert targets(run_hiero("grammar", "filter", grammar, stdin="源 的\n")) == ["source"]
    best = ["[X,2] of [X,1]", "light", "source"]
    assert targets(run_hiero("grammar", "prune", grammar, "--top", 1)) == best
    pruned = run_hiero("grammar", "prune", grammar, "--margin", 1.2, "--min", "Count=2")
    assert targets(pruned) == ["[X,2] of [X,1]", "light", "optical"]
    assert (
        "would replace an input" in run_hiero("grammar", "prune", grammar, "--top", 1, "-o", grammar, status=1).stderr
    )


def test_diff(run_hiero, grammar, tmp_path):
    (tmp_path / "new").write_text(RULES.replace("ray", "beam").replace("Count=9", "Count=8"), "utf-8")
    found = json.loads(run_hiero("grammar", "diff", grammar, tmp_path / "new", "--json").stdout)
    assert [found[kind] for kind in ("same", "changed", "removed", "added")] == [3, 1, 1, 1]
    assert "Count: 9 → 8" in run_hiero("grammar", "diff", grammar, tmp_path / "new").stdout


def test_a_model_shows_the_pair_behind_a_rule(run_hiero, demo, demo_model):
    [rule] = json.loads(run_hiero("grammar", "lookup", demo_model, "电池", "--limit", 1, "--json").stdout)
    [example] = rule["examples"]
    line = int(example["origin"].split()[-1]) - 1
    assert rule["target"] == "battery"
    assert (example["source"], example["target"]) == (demo["train.zh"][line], demo["train.en"][line])
    assert "LanguageModel" in run_hiero("grammar", "stats", demo_model).stdout
    assert "Pairs: 440." in run_hiero("grammar", "check", demo_model).stdout
