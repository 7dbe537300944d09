import json

import pytest

import hiero

HEATED = "The solution is heated to 65℃.\n"


def test_text_keeps_its_layout(translated):
    output = translated("a.TXT", "\ufeff　　将溶液加热至65℃。\r\n\r\n  12\t所述负极包含石墨。\r\nAs  it is")
    assert output == f"　　{HEATED}\n  12\tThe negative electrode contains graphite.\nAs  it is\n"
    assert translated("b.txt", "将溶液加热至65℃。\r" * 2) == HEATED * 2


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "part").mkdir(parents=True)
    for name in ("a.txt", "part/b.txt", "z.txt", "~$lock.docx", "figure.png"):
        (tmp_path / "in" / name).write_text("将溶液加热至65℃。\n", "utf-8")
    return tmp_path / "in"


def statuses(translator, folder, output="out", **options):
    told = {}
    hiero.translate_folder(
        translator, folder, folder.parent / output, on_document=lambda s, found: told.update({found.name: s}), **options
    )
    return told


def test_a_run_that_was_cut_off_goes_on(demo_translator, folder):
    def stop(status, found):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hiero.translate_folder(demo_translator, folder, folder.parent / "out", on_document=stop)
    assert statuses(demo_translator, folder) == {
        "a.txt": "up to date",
        "part/b.txt": "translated",
        "z.txt": "translated",
    }
    assert (folder.parent / "out/part/b.txt").read_text("utf-8") == HEATED


def test_what_changed_is_translated_again_and_edits_are_kept(demo_translator, demo_model, folder):
    output = folder.parent / "out"
    statuses(demo_translator, folder)
    (folder / "a.txt").write_text("阀门\n", "utf-8")
    (output / "z.txt").write_text("Edited.\n")
    assert list(statuses(demo_translator, folder).values()) == ["translated", "up to date", "kept"]
    with_terms = hiero.Translator(demo_model, glossary={"溶液": "liquor"}, threads=1)
    assert list(statuses(with_terms, folder).values()) == ["translated", "translated", "kept"]
    (folder / "z.txt").write_text("溶液\n", "utf-8")
    assert statuses(with_terms, folder)["z.txt"] == "failed"
    assert (output / "z.txt").read_text() == "Edited.\n"
    assert statuses(with_terms, folder, force=True)["z.txt"] == "translated"


def test_no_file_of_the_users_is_replaced(demo_translator, folder):
    (folder / "out").mkdir()
    (folder / "out" / "a.txt").write_text("Mine.")
    assert statuses(demo_translator, folder, "in/out") == {
        "a.txt": "failed",
        "part/b.txt": "translated",
        "z.txt": "translated",
    }
    assert (folder / "out" / "a.txt").read_text() == "Mine."
    with pytest.raises(hiero.InputError, match="folder of its own"):
        statuses(demo_translator, folder, "in")
    with pytest.raises(hiero.InputError, match="would replace an input"):
        hiero.translate_document(demo_translator, folder / "a.txt", folder / "a.txt")


def test_bad_files_do_not_stop_the_command(run_hiero, demo_model, folder, tmp_path):
    for name, data in {"b.docx": b"no zip", "c.txt": "电池".encode("gbk"), "d.pdf": b"%PDF"}.items():
        (folder / name).write_bytes(data)
    output = tmp_path / "out"
    result = run_hiero("translate", demo_model, folder, "-o", output, "--report", output / "r.json", status=1)
    assert "3 of 6 documents failed" in result.stderr
    assert sorted(path.name for path in output.iterdir()) == [".hiero", "a.txt", "part", "r.json", "z.txt"]
    report = {found["name"]: found for found in json.loads((output / "r.json").read_bytes())["documents"]}
    assert "c.txt:1: this is not utf-8" in report["c.txt"]["error"]
    assert report["z.txt"]["sentences"] == {"decoder": 1}


def test_a_document_gets_its_report_beside_it(run_hiero, demo_model, tmp_path):
    (tmp_path / "p.xml").write_text("<abstract>所述负极不包含&lt;script&gt;钕铁硼。</abstract>", "utf-8")
    run_hiero("translate", demo_model, tmp_path / "p.xml", "-o", tmp_path / "en.xml")
    page = (tmp_path / "en.xml.check.html").read_text("utf-8")
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "Unknown words" in page
