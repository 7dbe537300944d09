import gzip

import pytest

from hiero.combine import Combiner
from hiero.combine.tuning import text_model
from hiero.formats.nbest import parse_entry


@pytest.fixture
def files(tmp_path, make_text):
    systems, references = make_text(6, seed=3, good=0.1, weak=0.5, weaker=0.6)
    for name, lines in (systems | {"ref": references}).items():
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
    return {name: tmp_path / name for name in systems}, systems


def test_tune_then_run_matches_systems_by_name(run_hiero, files, tmp_path):
    paths, systems = files
    run_hiero("combine", "tune", *paths.values(), "--ref", tmp_path / "ref", "-o", tmp_path / "combiner")
    (packed := tmp_path / "good.gz").write_bytes(gzip.compress(("\ufeff" + "\r\n".join(systems["good"])).encode()))
    result = run_hiero("combine", "run", tmp_path / "combiner", paths["weaker"], packed, paths["weak"])
    assert result.stdout.splitlines() == Combiner.load(tmp_path / "combiner").combine(systems)


def test_files_as_editors_save_them_give_the_same_text(run_hiero, files, tuned, tmp_path):
    paths, systems = files
    tuned.save(tmp_path / "combiner")
    (renamed := tmp_path / "GOOD").write_text("\n".join([*systems["good"], "", "  ", ""]))
    paths["weak"].write_bytes("\r".join([*systems["weak"], ""]).encode())
    result = run_hiero("combine", "run", tmp_path / "combiner", renamed, paths["weak"], paths["weaker"])
    assert result.stdout.splitlines() == tuned.combine(systems)


def test_lists_and_lattices_without_a_combiner(run_hiero, files, tmp_path):
    paths, systems = files
    result = run_hiero("combine", "run", *paths.values(), "--nbest", 2, "--lattice", tmp_path / "plf")
    entries = [*map(parse_entry, result.stdout.splitlines())]
    assert [entry.number for entry in entries] == sorted([*range(6)] * 2)
    assert [entry.text for entry in entries[::2]] == Combiner().combine(systems)
    assert [line[:9] for line in (tmp_path / "plf").read_text().splitlines()] == ["((('the',"] * 6


def test_show_prints_the_votes(run_hiero, files):
    paths, systems = files
    lines = run_hiero("combine", "show", *paths.values(), "--line", 2).stdout.splitlines()
    assert lines[0] == Combiner().combine(systems)[1]
    assert [line.split() for line in lines[3:5]] == [["chosen", "votes", *paths], ["the", "3/3", "the", "the", "the"]]


def test_mistakes_stop_the_run_and_write_nothing(run_hiero, files, tuned, tmp_path):
    paths, _ = files
    tuned.save(combiner := tmp_path / "combiner")
    (tmp_path / "short").write_text("One line.\n")
    for arguments, message in [
        ([combiner, paths["good"], tmp_path / "ref"], "does not know the system ref"),
        ([paths["good"], tmp_path / "short"], "good:2: this line has no partner"),
        ([paths["good"], paths["good"]], "a name of its own"),
        ([paths["good"], combiner], "Name the combiner first"),
    ]:
        assert message in run_hiero("combine", "run", *arguments, "-o", tmp_path / "out", status=1).stderr
        assert not (tmp_path / "out").exists()
    assert "replace an input" in run_hiero("combine", "run", *paths.values(), "-o", paths["good"], status=1).stderr


def test_the_language_model_never_learns_the_references():
    model = text_model(["The rod turns.", "A  SECRET line."], [["A secret line."]], "en")
    assert "rod" in model.words
    assert "secret" not in model.words
