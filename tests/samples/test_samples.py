"""What any released version wrote must always open, with nothing in it passed over. make.py writes the samples."""

import json
import re
import shutil
import struct
import tarfile
import zlib
from pathlib import Path

import pytest

import hiero
from align import Bitext
from align.storage import load_aligner
from hiero.combine import Combiner
from hiero.core.arrayfile import ArrayFile, Format
from hiero.core.ragged import Ragged
from hiero.grammar.features import FORCED
from hiero.grammar.files import check_grammar
from tests.grammar.oracle import on_demand
from tests.samples.make import CORRECTION, EVERY, features_in_use
from unk.model import UnknownWords

ROOT = Path(__file__).parents[2]
ARCHIVES = sorted(
    Path(__file__).parent.glob("version-*.tar.xz"), key=lambda path: int(re.findall(r"\d+", path.name)[0])
)
OPENERS = {
    "model": hiero.Translator,
    "grammar.bin": hiero.load_grammar,
    "aligner.bin": load_aligner,
    "unknown-words.bin": UnknownWords.load,
    "combiner.bin": Combiner.load,
}
# Only the run that wrote these reads them.
PASSING = {"tokenised corpus", "list of links", "list of hidden lines", "list of instances"}


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.name)
def samples(request, tmp_path_factory):
    with tarfile.open(request.param) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("samples"), filter="data")
    return folder


def header(content):
    return json.loads(content[16 : 16 + struct.unpack_from("<I", content, 8)[0]])


def test_the_newest_archive_has_every_format_in_its_present_version():
    code = (path for package in ("hiero", "align", "unk") for path in (ROOT / package).rglob("*.py*"))
    text = "".join(path.read_text("utf-8") for path in code if path.suffix in (".py", ".pyx"))
    formats = {(kind, int(version)) for kind, version in re.findall(r'\bFormat\("(.*?)", (\d+)\)', text)}
    with tarfile.open(ARCHIVES[-1]) as archive:
        headers = [header(archive.extractfile(entry).read()) for entry in archive if entry.name.endswith(".bin")]
    assert {(h["kind"], h["version"]) for h in headers} == {format for format in formats if format[0] not in PASSING}


def test_every_array_of_every_file_is_whole_and_is_taken_up(samples, monkeypatch):
    taken, take = set(), ArrayFile.array
    with monkeypatch.context() as patch:
        patch.setattr(ArrayFile, "verify", lambda self: None)
        patch.setattr(ArrayFile, "array", lambda s, name, kind: taken.add((s.path, name)) or take(s, name, kind))
        for name, opener in OPENERS.items():
            opener(samples / name)
    stored = set()
    for path in samples.rglob("*.bin"):
        found = header(path.read_bytes())
        ArrayFile(path, Format(found["kind"], found["version"])).verify()
        stored |= {(str(path), name) for name in found["arrays"]}
    assert taken == stored


def test_the_model_answers_from_its_corrections_its_memory_and_all_its_features(samples, demo):
    translator = hiero.Translator(samples / "model", threads=1)
    sources, targets = demo["train.zh"][::EVERY], demo["train.en"][::EVERY]
    corrected, remembered = translator.detail(CORRECTION[0]), translator.detail(sources[2])
    assert (corrected.text, corrected.answered_by) == (CORRECTION[1], "correction")
    assert (remembered.text, remembered.origin) == (targets[2], "demo.zh, line 3")
    assert [len(corpus.rules) for corpus in translator.corpora] == [len(sources), 1]

    then, now = json.loads((samples / "features.json").read_bytes()), features_in_use(translator, sources)
    assert {"LanguageModel", "ClassModel", "ContextWords", "Sense", FORCED[0]} <= then.keys()
    assert any(":" in name for name in then)  # sparse features
    # A later search may choose other derivations of the same words, but a table that is misread would be far off.
    for name in "LanguageModel", "ClassModel", "ContextWords", "EgivenF", "Sense", FORCED[0]:
        assert now[name] == pytest.approx(then[name], rel=0.05), name


def test_the_files_of_single_stages_work(samples, demo):
    grammar = hiero.load_grammar(samples / "grammar.bin")
    check_grammar(grammar)
    assert (("电池",), ("battery",)) in on_demand(grammar, [["电池"]])

    words = ["电池", "涉及", "发明"], ["invention", "relates", "battery"]
    links = (
        load_aligner(samples / "aligner.bin").align(Bitext.checked(*[Ragged.from_rows([[0, 1, 2]])] * 2, *words)).links
    )
    assert [1, 1] in links[0].tolist()

    assert "".join(UnknownWords.load(samples / "unknown-words.bin")(["控制", "器", "打开"])) == "控制器打开"
    line = "The valve is made of steel."
    systems = {"a": [line], "b": [line.replace(" is ", " was ")], "c": [line.replace(" of ", " for ")]}
    assert list(Combiner.load(samples / "combiner.bin").combine(systems)) == [line]


def test_a_newer_version_of_any_file_is_refused_with_the_remedy(samples, tmp_path):
    copy = shutil.copytree(samples, tmp_path / "copy")
    for path in [*copy.rglob("*.bin"), copy / "model" / "model.json", copy / "model" / "corrections.json"]:
        old = path.read_bytes()
        new = re.sub(rb'"version": ?\d', lambda found: found[0][:-1] + b"9", old, count=1)
        if path.suffix == ".bin":
            checksum = zlib.crc32(new[16 : 16 + struct.unpack_from("<I", new, 8)[0]])
            new = new[:12] + struct.pack("<I", checksum) + new[16:]
        path.unlink()  # it may still be mapped
        path.write_bytes(new)
        name = path.relative_to(copy).parts[0]
        with pytest.raises(hiero.InputError, match="Upgrade Hiero"):
            OPENERS[name](copy / name)
        path.unlink()
        path.write_bytes(old)
