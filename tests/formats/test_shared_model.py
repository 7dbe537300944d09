"""The public Chinese-English decoding problem, in cdec's form and in Moses's, against the peers' best scores."""

import lzma
import math
import shutil
import subprocess
import sys

import pytest

from hiero.formats.config import read_config
from hiero.formats.engine import Engine
from hiero.formats.weights import read_weights


def test_both_forms_give_the_peers_scores(shared_data, tmp_path, run_hiero):
    given = shared_data / "decode" / "zh-en"
    lines, best = ((given / name).read_text(encoding="utf-8").splitlines() for name in ("input", "best-known"))
    chosen = [number for number, line in enumerate(lines) if len(line.split()) <= 6][:20]
    symbols = {b"[X,1]", b"[X,2]", *" ".join(lines[number] for number in chosen).encode().split()}
    with lzma.open(given / "grammar.cdec.xz") as file:
        rules = b"".join(rule for rule in file if symbols.issuperset(rule.split(b" ||| ", 2)[1].split()))
    convert = [sys.executable, shared_data / "decode" / "to-moses", given / "weights"]
    (tmp_path / "grammar.cdec").write_bytes(rules)
    (tmp_path / "grammar.moses").write_bytes(subprocess.check_output(convert, input=rules))
    run_hiero(
        "lm", "build", shared_data / "tokenised/pydocs-zh-en/train.tgt.xz", "--order", 5, "-o", tmp_path / "lm.bin"
    )
    for name in "cdec.ini", "moses.ini", "glue.moses":
        shutil.copyfile(given / name, tmp_path / name)
    weights = read_weights(given / "weights")
    offset = weights["Glue"] - 2 * weights["WordPenalty"] / math.log(10)
    cdec = Engine(read_config(tmp_path / "cdec.ini", weights_path=given / "weights")).decoder
    moses = Engine(read_config(tmp_path / "moses.ini")).decoder
    for number in chosen:
        expected = pytest.approx(float(best[number].split(" ||| ")[-1]), abs=0.002)
        assert cdec.translate(lines[number].split()).score == expected
        assert moses.translate(lines[number].split()).score - offset == expected
