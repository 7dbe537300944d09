"""Writes a sample of every stored format, from the demo corpus: python tests/samples/make.py version-2.tar.xz

The archive of a released version is never replaced. When a format changes, raise its version and add an archive.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import hiero
from hiero.neural.inventory import FIRST_WORD_ROW, source_bags
from hiero.neural.network import Network
from unk.lexicon import Lexicon
from unk.model import UnknownWords

DEMO = Path(__file__).parents[2] / "grammars" / "demo"
EVERY = 4  # lines
CORRECTION = "阀门由青铜制成。", "The valve is cast in bronze."


def features_in_use(translator: hiero.Translator, sources: list[str]) -> dict[str, float]:
    """Summed over the translations of the first sentences."""
    totals = Counter[str]()
    for result in translator.details(sources[:20], memory=False):
        for translation in result.translations:
            totals.update(translation.features)
    return {name: total for name, total in totals.items() if total}


def shrink_network(path: Path, words: list[str]) -> None:
    """Nearly all of a network this small is still its random start, which does not compress."""
    network = Network.load(path)
    arrays = {name: np.round(32 * getattr(network, name)) / 32 + 0 for name in ("layers", "pair_inputs", "pair_layer")}
    for name in "source_vectors", "target_vectors":
        arrays[name] = np.round(16 * getattr(network, name)) / 16 + 0
    arrays["source_vectors"][
        np.setdiff1d(np.arange(1, FIRST_WORD_ROW), source_bags(np.full(len(words), -1), words))
    ] = 0
    replace(network, **arrays).save(path)


def shrink_lexicon(path: Path) -> None:
    """Keep the strings of the demo corpus, and leave out the rest of jieba's dictionary."""
    model = UnknownWords.load(path)
    keys, rows = model.lexicon
    seen = (rows[:, 0] > 0) | (keys == 0)
    model.lexicon = Lexicon(keys[seen], rows[seen])
    model.save(path)


def make(inputs: Path, samples: Path) -> None:
    def run(*arguments: object) -> None:
        subprocess.run([sys.executable, "-m", "hiero", *map(str, arguments)], cwd=inputs, check=True)

    def write(name: str, lines: list[str]) -> None:
        (inputs / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    sources, targets = ((DEMO / f"train.{end}").read_text("utf-8").splitlines()[::EVERY] for end in ("zh", "en"))
    write("demo.zh", sources)
    write("demo.en", targets)
    forced = hiero.ForcedAlignment("features")
    quality = hiero.Quality(network=True, class_model=True, sparse=True, forced_alignment=forced, sense_similarity=True)
    corpus = inputs / "demo.zh", inputs / "demo.en"
    hiero.train("zh", "en", corpus, samples / "model", quality=quality, lm_order=3, threads=1)
    shutil.rmtree(samples / "model.work")
    shrink_network(samples / "model/network.bin", list(hiero.TextPipeline.load(samples / "model/text").source_words))
    translator = hiero.Translator(samples / "model")
    translator.update([CORRECTION], "the sample")
    (samples / "features.json").write_text(json.dumps(features_in_use(translator, sources)))

    for end, side in enumerate(("source", "target")):
        write(side, [" ".join(translator.index.pair(row)[end]) for row in range(30)])
    run("align", "source", "target", "--save", samples / "aligner.bin", "-o", "links")
    run("extract", "source", "target", "links", "--max-span", 4, "--packed", "-o", samples / "grammar.bin")
    run("unk", "train", "--raw", "demo.zh", "-o", samples / "unknown-words.bin")
    shrink_lexicon(samples / "unknown-words.bin")
    for name, old, new in ("a", " the ", " a "), ("b", " is ", " was "), ("c", " of ", " for "):
        write(name, [line.replace(old, new) for line in targets])
    texts = "--ref", "demo.en", "--lm-text", DEMO / "train.en"
    run("combine", "tune", "a", "b", "c", *texts, "-o", samples / "combiner.bin")


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as samples:
        make(Path(inputs), Path(samples))
        with tarfile.open(Path(__file__).with_name(sys.argv[1]), "x:xz") as archive:
            archive.add(samples, ".", filter=anonymous)
