"""Lays out fixed decoding problems in the forms that Hiero, Moses, Moses2 and cdec read."""

import re
import shutil
import sys
from pathlib import Path

from measure import HIERO, measure, unpacked

# For each problem, the tokenised corpus whose target side gives its language model.
CORPORA = {"ja-en": "kyoto-ja-en", "zh-en": "pydocs-zh-en", "ipc": "ipc-zh-en"}
_IPC_SENTENCES = 400


def _extract_ipc(data: Path, folder: Path) -> None:
    """A third problem, from other sentences. It borrows the weights and settings of zh-en."""
    corpus = data / "tokenised" / CORPORA["ipc"]
    lines = (corpus / "test.src").read_text(encoding="utf-8").splitlines()[:_IPC_SENTENCES]
    (folder / "input").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    grammar = folder / "grammar.cdec"
    training = [corpus / f"train.{part}.xz" for part in ("src", "tgt", "links")]
    features = "FgivenE,LexFgivenE,EgivenF,LexEgivenF,Rule"
    measure([*HIERO, "extract", *training, "--filter", folder / "input", "--max-rules", 20, "--features", features,
             "-o", grammar])  # fmt: skip
    rules = grammar.read_text(encoding="utf-8").splitlines()
    unknown = {word for line in lines for word in line.split()} - {rule.split(" ||| ")[1] for rule in rules}
    rules += [f"[X] ||| {word} ||| {word} ||| Unknown=1 ||| 0-0" for word in sorted(unknown)]
    grammar.write_text("".join(f"{rule}\n" for rule in rules), encoding="utf-8")


def lay_out(name: str, data: Path, work: Path, peers: Path | None) -> Path:
    """The problem's folder. Files that an earlier run left there are used again."""
    folder = work / name
    if not (folder / "lm.arpa").exists():
        folder.mkdir(exist_ok=True)
        given = data / "decode" / ("zh-en" if name == "ipc" else name)
        for file in ("input", "weights", "cdec.ini", "moses.ini", "glue.moses"):
            shutil.copyfile(given / file, folder / file)
        if name == "ipc":
            _extract_ipc(data, folder)
        else:
            unpacked(given / "grammar.cdec.xz", folder).rename(folder / "grammar.cdec")
        text = data / "tokenised" / CORPORA[name] / "train.tgt.xz"
        measure([*HIERO, "lm", "build", text, "--order", 5, "-o", folder / "lm.arpa"])
    if not (folder / "lm.packed").exists():
        measure([*HIERO, "grammar", "pack", folder / "grammar.cdec", "-o", folder / "grammar.packed"])
        measure([*HIERO, "lm", "pack", folder / "lm.arpa", "-o", folder / "lm.packed"])
    if peers and not (folder / "moses2.ini").exists():
        measure([peers / "build_binary", "probing", "lm.arpa", "lm.bin"], cwd=folder)
        convert = [sys.executable, data / "decode" / "to-moses", folder / "weights"]
        measure(convert, stdin=folder / "grammar.cdec", stdout=folder / "grammar.moses")
        settings = (folder / "moses.ini").read_text()
        scores = re.findall(r"num-features=(\d+)", settings)[0]
        measure([peers / "CreateProbingPT", "--scfg", "--log-prob", "--num-scores", scores,
                 "--input-pt", "grammar.moses", "--output-dir", "probing"], cwd=folder)  # fmt: skip
        settings = settings.replace("PhraseDictionaryMemory", "ProbingPT", 1).replace("grammar.moses", "probing")
        (folder / "moses2.ini").write_text(settings)
    return folder
