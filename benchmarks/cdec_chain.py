"""The cdec chain that translate.py times beside Hiero: raw text to tuned weights, then a test set.

Two steps favour cdec. Its text is tokenised by `hiero tokenize`, which is faster than the usual scripts, and the
optimiser between its five rounds of k-best decoding is Hiero's, whose time is not counted.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measure import HIERO, measure

from hiero.core.mert import optimise
from hiero.text.files import read_lines
from hiero.tune.bleu import bleu, sentence_statistics
from hiero.tune.pool import Decoded, Pool

TUNING_LINES, ROUNDS, MAX_WORDS = 1000, 5, 90
WEIGHTS = {
    "LanguageModel": 1.0,
    "LanguageModel_OOV": -1.0,
    "WordPenalty": -1.5,
    "Glue": 0.0,
    "PassThrough": -1.0,
    "EgivenFCoherent": -1.0,
    "SampleCountF": -0.1,
    "CountEF": 0.2,
    "MaxLexFgivenE": -0.5,
    "MaxLexEgivenF": -0.2,
    "IsSingletonF": -0.2,
    "IsSingletonFE": -0.2,
}
CONFIGURATION = """formalism=scfg
add_pass_through_rules=true
scfg_max_span_limit=15
cubepruning_pop_limit=200
feature_function=WordPenalty
feature_function=KLanguageModel lm.bin
"""
ESCAPES = str.maketrans({sign: f"&#{ord(sign)};" for sign in "&|<>[]"})


class ChainCost(NamedTuple):
    training_seconds: float
    translating_seconds: float


class Chain:
    def __init__(self, peers: Path, work: Path) -> None:
        self.peers, self.work, self.seconds = peers.resolve(), work.resolve(), 0.0
        os.environ["OMP_NUM_THREADS"] = "1"

    def run(self, program: str, options: str, stdin: str | None = None, stdout: str | None = None) -> None:
        source, output = (self.work / name if name else None for name in (stdin, stdout))
        self.seconds += measure([self.peers / program, *options.split()], source, output, self.work).cpu_seconds

    def write(self, name: str, lines: list[str]) -> None:
        (self.work / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")

    def tokenised(self, path: Path, language: str) -> list[str]:
        command = [*HIERO, "tokenize", "-l", language, "--keep-text", path]
        self.seconds += measure(command, stdout=self.work / "tokens").cpu_seconds
        return [line.lower().translate(ESCAPES) for line in read_lines(self.work / "tokens")]

    def write_pairs(self, part: str, files: dict[str, Path], limit: int | None = None) -> list[tuple[str, str]]:
        pairs = zip(*(self.tokenised(path, language) for language, path in files.items()), strict=True)
        kept = [pair for pair in pairs if all(0 < len(side.split()) <= MAX_WORDS for side in pair)][:limit]
        self.write(f"{part}.src", [source for source, _ in kept])
        self.write(f"{part}.tgt", [target for _, target in kept])
        return kept

    def build_model(self) -> None:
        """From the files `bitext`, `links` and `train.tgt`."""
        self.run("lmplz", "-o 5 -S 2G -T . --discount_fallback", "train.tgt", "lm.arpa")
        self.run("build_binary", "probing lm.arpa lm.bin")
        self.run("sacompile", "-b bitext -a links -c extract.ini -o index")
        (self.work / "cdec.ini").write_text(CONFIGURATION)

    def decode(self, part: str, weights: dict[str, float], count: int) -> None:
        self.write("weights", [f"{name} {weight}" for name, weight in weights.items()])
        self.run("cdec", f"-c cdec.ini -w weights -k {count} -r --quiet", f"{part}.sgm", f"{part}.kbest")

    def kbest_lists(self, references: list[str]) -> list[Decoded]:
        texts: list[list[str]] = [[] for _ in references]
        features: list[list[list[float]]] = [[] for _ in references]
        for line in read_lines(self.work / "dev.kbest"):
            sentence, text, values, _ = line.split(" ||| ")
            named = dict(value.split("=") for value in values.split())
            texts[int(sentence)].append(text)
            features[int(sentence)].append([float(named.get(name, 0)) for name in WEIGHTS])
        statistics = [sentence_statistics(listed, [line]) for listed, line in zip(texts, references, strict=True)]
        return [Decoded(np.array(rows), counts, counts[0]) for rows, counts in zip(features, statistics, strict=True)]

    def tune(self, references: list[str]) -> dict[str, float]:
        weights, pool = WEIGHTS, None
        for _ in range(ROUNDS):
            self.decode("dev", weights, 100)
            pool = Pool.of(self.kbest_lists(references), pool)
            candidates = pool.along(np.eye(len(WEIGHTS)))
            found = optimise(candidates, bleu, list(weights.values()), restarts=0, positive=[0])
            weights = dict(zip(WEIGHTS, (found / found[0]).tolist(), strict=True))
        return weights


def time_chain(peers: Path, work: Path, parts: dict[str, dict[str, Path]]) -> ChainCost:
    """`parts` gives the raw files of train, dev and test by language, source first."""
    work.mkdir(exist_ok=True)
    chain = Chain(peers, work)
    chain.write("bitext", [" ||| ".join(pair) for pair in chain.write_pairs("train", parts["train"])])
    chain.run("eflomal-align", "-s train.src -t train.tgt -f forward -r reverse --overwrite")
    chain.run("atools", "-i forward -j reverse -c grow-diag-final-and", stdout="links")
    chain.build_model()
    references = [target for _, target in chain.write_pairs("dev", parts["dev"], TUNING_LINES)]
    chain.run("extract", "-t 1 -c extract.ini -g dev-grammars", "dev.src", "dev.sgm")
    weights = chain.tune(references)
    training_seconds = chain.seconds

    language, test = next(iter(parts["test"].items()))
    chain.write("test.src", chain.tokenised(test, language))
    chain.run("extract", "-t 1 -c extract.ini -g test-grammars", "test.src", "test.sgm")
    chain.decode("test", weights, 1)
    return ChainCost(training_seconds, chain.seconds - training_seconds)
