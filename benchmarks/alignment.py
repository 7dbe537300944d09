"""Alignment error rate and CPU time, on one thread, with each set's test, dev and training text aligned together.

    default   the default aligner beside fast_align; and whether we symmetrise fast_align's links as atools does
    itg       --model itg, and how many pairs keep the base model's links
    gold      --gold with the dev links
    model4    Model 4 beside GIZA++, both with grow-diag-final-and
    pruners   DITG and HP-DITG under each pruner, trained on the dev links and run on the test pairs
"""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import HIERO, argument_parser, measure, print_table

from align import Gold, score_links
from align.bitext import Runner
from align.classifier import LinkClassifier
from align.discriminative import GRAMMARS, beliefs_from, choose_pruner, tune_grammar, usable_examples
from align.features import describe_links
from align.itg import constrain, parse
from align.joint import JointModel
from align.links import contains, hardened
from align.pruning import PRUNERS
from align.symmetrise import symmetrise
from hiero.cli.align import bitext_of
from hiero.core.ragged import Ragged
from hiero.corpus.gold import read_gold_links
from hiero.corpus.links import format_links, read_unchecked_links
from hiero.corpus.parallel import ParallelCorpus
from hiero.text.files import read_lines

ATOOLS = {name: name for name in ("union", "grow-diag", "grow-diag-final", "grow-diag-final-and")}
ATOOLS["intersection"] = "intersect"
ABSENT = "not run"

Row = tuple[object, ...]


class Task:
    def __init__(self, data: Path, work: Path, peers: Path | None) -> None:
        self.name, self.data, self.work, self.peers = data.name, data, work / f"align-{data.name}", peers
        self.work.mkdir(exist_ok=True)
        self.sides = self.work / "src", self.work / "tgt"
        for side in self.sides:
            parts = f"test.{side.name}", f"dev.{side.name}", f"train.{side.name}.xz"
            side.write_text("".join(f"{line}\n" for part in parts for line in read_lines(data / part)), "utf-8")
        self.test = read_gold_links(data / "test.gold", None)

    def error_rate(self, links: Ragged) -> float:
        return round(100 * score_links(links.select(slice(len(self.test[0]))), *self.test).error_rate, 1)

    def run_hiero(self, *options: object) -> tuple[float, float, int, str]:
        cost = measure([*HIERO, "align", *self.sides, "--threads", 1, *options], stdout=self.work / "links")
        links = read_unchecked_links(self.work / "links")
        return self.error_rate(links), round(cost.cpu_seconds, 1), round(cost.peak_megabytes), cost.log

    def default(self) -> Iterator[Row]:
        ours = self.run_hiero()[:3]
        if self.peers is None:
            yield self.name, *ours, *[ABSENT] * 4
            return
        joined, files = self.work / "joined", (self.work / "forward", self.work / "reverse")
        pairs = zip(*map(read_lines, self.sides), strict=True)
        joined.write_text("".join(f"{source} ||| {target}\n" for source, target in pairs), "utf-8")
        command = [self.peers / "fast_align", "-i", joined, "-d", "-o", "-v"]
        seconds = measure(command, stdout=files[0]).cpu_seconds + measure([*command, "-r"], stdout=files[1]).cpu_seconds
        directions, rates, same = list(map(read_unchecked_links, files)), [], True
        for heuristic, name in ATOOLS.items():
            measure([self.peers / "atools", "-i", files[0], "-j", files[1], "-c", name], stdout=self.work / "atools")
            links = symmetrise(*directions, heuristic)
            same &= format_links(links) == (self.work / "atools").read_bytes()
            rates.append(self.error_rate(links))
        yield self.name, *ours, min(rates), f"{seconds:.1f}", f"{seconds / ours[1]:.1f}", same

    def itg(self) -> Iterator[Row]:
        *figures, log = self.run_hiero("--model", "itg")
        kept = re.search(r"([\d,]+ of [\d,]+) pairs are too long", log)
        yield self.name, *figures, kept[1] if kept else 0

    def gold(self) -> Iterator[Row]:
        yield self.name, *self.run_hiero("--gold", *(self.data / f"dev.{end}" for end in ("src", "tgt", "gold")))[:3]

    def model4(self) -> Iterator[Row]:
        ours = self.run_hiero("--model", "ibm4")[:3]
        if self.peers is None:
            yield self.name, *ours, *[ABSENT] * 3
            return
        seconds = measure([self.peers / "plain2snt", "src", "tgt"], cwd=self.work).cpu_seconds
        for side in "src", "tgt":
            command = [self.peers / "mkcls", "-c50", "-n2", f"-p{side}", f"-V{side}.vcb.classes", "opt"]
            seconds += measure(command, cwd=self.work).cpu_seconds
        for first, second in ("src", "tgt"), ("tgt", "src"):
            files = f"{first}.vcb", f"{second}.vcb", f"{first}_{second}.snt"
            seconds += measure([self.peers / "snt2cooc", *files], stdout=self.work / "cooc", cwd=self.work).cpu_seconds
            options = f"-S {files[0]} -T {files[1]} -C {files[2]} -CoocurrenceFile cooc -o {first} -nodumps 1"
            schedule = "-m1 5 -m2 0 -mh 5 -m3 3 -m4 3 -onlyaldumps 1"
            seconds += measure([self.peers / "GIZA++", *options.split(), *schedule.split()], cwd=self.work).cpu_seconds
        forward, reverse = (read_a3(self.work / f"{side}.A3.final") for side in ("src", "tgt"))
        links = symmetrise(forward, Ragged(reverse.values[:, ::-1], reverse.offsets))
        yield self.name, *ours, self.error_rate(links), f"{seconds:.1f}", f"{seconds / ours[1]:.1f}"

    def pruners(self) -> Iterator[Row]:
        bitext, tests = bitext_of(ParallelCorpus.read(*self.sides)), len(self.test[0])
        dev_links = read_gold_links(self.data / "dev.gold", None)
        test, dev = bitext.select(slice(tests)), bitext.select(slice(tests, tests + len(dev_links[0])))
        scorer = JointModel.train(bitext, Runner(1))
        examples = usable_examples(Gold(dev.source, dev.target, *dev_links).checked(bitext), 0)
        dev_features, features = describe_links(examples.bitext, scorer), describe_links(test, scorer)
        classifier, held_out = LinkClassifier.train(examples, dev_features, 0)
        dev_beliefs = beliefs_from(dev_features, held_out)
        beliefs = beliefs_from(features, classifier.probabilities(features))
        # The oracle gains for a sure link and loses for a wrong one, among the same candidates and span pairs.
        sure, possible = (contains(hardened(beliefs.links), links) for links in self.test)
        oracle = np.where(sure, 0.2, np.where(possible, 0.01, -0.1)).astype(np.float32)
        for name in PRUNERS:
            pruner = choose_pruner(name, examples, dev_beliefs, 0)
            for model, untuned in GRAMMARS.items():
                grammar = tune_grammar(untuned, pruner, examples, dev_beliefs, 0)
                start = time.process_time()
                links, _ = constrain(test, beliefs, grammar, pruner)
                speed = round(tests / (time.process_time() - start))
                spans = round(parse(test, beliefs, beliefs.gains(grammar), grammar, pruner).span_pairs / tests)
                best = parse(test, beliefs, oracle, untuned, pruner).links
                scores = (f"{100 * score_links(found, *self.test).f_score:.1f}" for found in (best, links))
                yield self.name, model, name, spans, *scores, speed


def read_a3(path: Path) -> Ragged:
    rows = (re.findall(r"\(\{([ \d]*)\}\)", line)[1:] for line in list(read_lines(path))[2::3])
    return Ragged.from_rows(([(i, int(j) - 1) for i, js in enumerate(row) for j in js.split()] for row in rows), 2)


def main() -> None:
    ours = "AER", "CPU s", "peak MB"
    headers = {
        "default": (*ours, "fast_align's best AER", "its CPU s", "times as fast", "same as atools"),
        "itg": (*ours, "pairs that fall back"),
        "gold": ours,
        "model4": (*ours, "GIZA++'s AER", "its CPU s", "times as fast"),
        "pruners": ("model", "pruner", "span pairs kept a pair", "best reachable F", "F", "pairs a second"),
    }
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=headers)
    parser.add_argument("--sets", nargs="+", default=["zh-en", "ja-en", "en-fr"])
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ.setdefault("USER", "peer")  # GIZA++ crashes without one
    peers = arguments.peers and arguments.peers.resolve()
    tasks = (Task(arguments.data / "align" / name, arguments.work, peers) for name in arguments.sets)
    print_table(("set", *headers[arguments.part]), (row for task in tasks for row in getattr(task, arguments.part)()))


if __name__ == "__main__":
    main()
