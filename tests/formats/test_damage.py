"""Seeded fuzzing: any exception but HieroError, or a crash, fails. For a long run, set HIERO_FUZZ_ROUNDS."""

import os
import random
import re

from hiero.core.errors import HieroError
from hiero.formats.config import read_config
from hiero.formats.conventions import Conversion
from hiero.formats.engine import Engine
from hiero.formats.job import Job, Request
from hiero.formats.nbest import convert_nbest, read_nbest
from hiero.formats.weights import format_weights
from tests.formats.conftest import ARPA
from tests.formats.test_configs import CDEC, JOSHUA, MOSES

ROUNDS = int(os.environ.get("HIERO_FUZZ_ROUNDS", "600"))
ODD = [*"\n =[]('\\0\0#,²", "", "-1", "9" * 30, "1e14", "-1e14", "nan", "é" * 300, " ||| ", "<s>", "</s>"]
INPUTS = {
    "line": "<seg id='1'>((('A',0.5,1),('*EPS*',{'F':1},1),('B',1,2)),(('的',1,1),),(('B',1,1),),)</seg>",
    "nbest": "0 ||| a ||| F= 1 2 G=3 LanguageModel=-2 ||| -1\n",
    "lm.arpa": ARPA,
}
USES = [(Request(links=True, tree=True), None), (Request(mbr_size=5, json=True), None), (Request(), "b of a")]


def mutated(text, chance):
    parts = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 3)):
        place = chance.randrange(len(parts))
        parts[place : place + chance.randint(0, 2)] = [chance.choice(ODD if chance.random() < 0.6 else parts)]
    return "".join(parts)


def use(folder, line, chance):
    recipe = read_config(folder / "config")
    recipe.lattices = recipe.segments = True
    engine, (request, target) = Engine(recipe), chance.choice(USES)
    Job(engine, request).answer(0, line, target)
    engine.weight_warnings()
    dialect = chance.choice(["cdec", "moses", "joshua"])
    conversion = Conversion(recipe.convention.dialect, dialect, [])
    format_weights(conversion.weights(recipe.weights), dialect)
    list(convert_nbest(read_nbest(folder / "nbest"), conversion))


def test_damaged_files_give_messages(write, tmp_path):
    chance, refused = random.Random(0), 0
    for _ in range(ROUNDS):
        files = INPUTS | chance.choice([CDEC, MOSES, JOSHUA])
        name = chance.choice(["config", *files])
        files[name] = mutated(files[name], chance)
        write(**files)
        try:
            use(tmp_path, files["line"], chance)
        except HieroError:
            refused += 1
    assert 0.2 < refused / ROUNDS < 0.9
