"""Model score against search time, for Hiero and the peers' decoders on the same fixed models. Needs Linux.

Every decoder runs as a command on a pipe. Loading is over when it has answered a one-word line, and search time runs
from then to its last answer.
"""

import json
import math
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from measure import HIERO, argument_parser, print_table
from search_problems import CORPORA, lay_out

POP_LIMITS = {
    "Hiero": (15, 18, 21, 25, 30, 35, 40, 50, 70, 100, 140, 200, 300, 500, 1000),
    "Moses": (30, 200, 1000),
    "Moses2": (30, 200, 1000),
    "Moses incremental": (30, 50, 200, 300, 1000),
    "cdec": (30, 200),
}


class Run(NamedTuple):
    decoder: str
    pop_limit: int
    scores: list[float]  # on cdec's scale
    texts: list[str]
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def command(decoder: str, pop_limit: int, peers: Path, threads: int) -> list[object]:
    moses = ["-cube-pruning-pop-limit", pop_limit, "-s", pop_limit, "-threads", 1, "-output-hypo-score"]
    return {
        "Hiero": [*HIERO, "decode", "--grammar", "grammar.packed", "--lm", "lm.packed", "--weights", "weights",
                  "--pop-limit", pop_limit, "--nbest", 1, "--threads", threads],
        "Moses": [peers / "moses", "-f", "moses.ini", "-v", 0, *moses],
        "Moses incremental": [peers / "moses", "-f", "moses.ini", "-v", 0, "-search-algorithm", 5, *moses],
        "Moses2": [peers / "moses2", "-f", "moses2.ini", *moses],
        "cdec": [peers / "cdec", "-c", "cdec.ini", "-w", "weights", "--cubepruning_pop_limit", pop_limit, "-k", 1,
                 "--quiet"],
    }[decoder]  # fmt: skip


def run(decoder: str, pop_limit: int, folder: Path, peers: Path | None, threads: int = 1, text: bytes = b"") -> Run:
    lines = (text or (folder / "input").read_bytes()).splitlines(keepends=True)
    arguments = [str(part) for part in command(decoder, pop_limit, peers or Path(), threads)]
    pipe = subprocess.PIPE
    with subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=folder) as process:
        status = Path(f"/proc/{process.pid}")

        def ask(questions: list[bytes]) -> tuple[list[str], float, float]:
            threading.Thread(target=lambda: (process.stdin.writelines(questions), process.stdin.flush())).start()
            answers = [process.stdout.readline().decode().rstrip() for _ in questions]
            ticks = (status / "stat").read_text().rpartition(")")[2].split()[11:13]
            return answers, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), time.perf_counter()

        _, cpu_start, wall_start = ask([lines[0].split()[0] + b"\n"])
        answers, cpu_end, wall_end = ask(lines)
        peak = int((status / "status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
        process.kill()
    if decoder.startswith("Moses"):
        weights = {name: float(value) for name, value in map(str.split, (folder / "weights").read_text().splitlines())}
        offset = weights["Glue"] - 2 * weights["WordPenalty"] / math.log(10)
        parsed = [(float(score) - offset, text) for score, _, text in (line.partition(" ") for line in answers)]
    else:
        parsed = [(float(fields[-1]), fields[1]) for fields in (line.split(" ||| ") for line in answers)]
    return Run(
        decoder, pop_limit, *map(list, zip(*parsed, strict=True)), cpu_end - cpu_start, wall_end - wall_start, peak
    )


def first_to_reach(target: float, curve: list[Run]) -> Run | None:
    return next((point for point in curve if fmean(point.scores) >= target), None)


def comparisons(curves: dict[str, list[Run]]) -> Iterator[list[object]]:
    """Hiero is charged its first run that reaches the score. A peer's time is interpolated, in its favour."""
    for goal in curves["Moses"]:
        target, times = fmean(goal.scores), []
        for decoder, curve in curves.items():
            if decoder != "Hiero" and (reached := first_to_reach(target - 0.002, curve)):
                scores, logs = [fmean(point.scores) for point in curve], np.log([point.cpu_seconds for point in curve])
                times.append((math.exp(np.interp(target, scores, logs)), decoder, reached.peak_megabytes))
        seconds, peer, megabytes = min(times)
        ours = first_to_reach(target, curves["Hiero"])
        row = [f"{target:.3f} ({goal.pop_limit})", peer, f"{seconds:.1f}", f"{megabytes:.0f}"]
        if ours is None:
            yield [*row, "not reached", "", "", ""]
        else:
            speed_up = f"{seconds / ours.cpu_seconds:.1f}x"
            yield [*row, ours.pop_limit, f"{ours.cpu_seconds:.2f}", f"{ours.peak_megabytes:.0f}", speed_up]


def compare_with_best_known(ours: Run, path: Path) -> None:
    best = [line.split(" ||| ") for line in path.read_text(encoding="utf-8").splitlines()]
    gaps = [s - float(b[-1]) for s, text, b in zip(ours.scores, ours.texts, best, strict=True) if text == b[1]]
    print(f"\nAt pop limit {ours.pop_limit}, {len(gaps)} of {len(best)} translations are the best known,", end=" ")
    print(f"and {fmean(abs(gap) <= 0.01 for gap in gaps):.1%} of those have its score within 0.01.")


def show_scaling(folder: Path) -> None:
    one, two = (min(run("Hiero", 200, folder, None, threads).wall_seconds for _ in range(3)) for threads in (1, 2))
    print(f"Pop limit 200, best of 3: one thread {one:.2f} s, two {two:.2f} s, {one / two:.2f}x.")
    words = (folder / "input").read_bytes().split()
    for size in (400, 4000):
        line = run("Hiero", 200, folder, None, text=b" ".join(words[:size]) + b"\n")
        print(f"One line of {size} words: {line.cpu_seconds:.2f} s, {line.peak_megabytes:.0f} MB.")


def plot(results: dict[str, dict[str, list[Run]]], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, panels = pyplot.subplots(1, len(results), figsize=(4.2 * len(results), 3.6), squeeze=False)
    for panel, (name, curves) in zip(panels[0], results.items(), strict=True):
        for decoder, curve in curves.items():
            shown = [point for point in curve if point.pop_limit >= 20]
            panel.plot([p.cpu_seconds for p in shown], [fmean(p.scores) for p in shown], ".-", label=decoder)
        panel.set(title=name, xscale="log", xlabel="CPU seconds of search", ylabel="mean model score")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.grid(alpha=0.3)
    figure.legend(*panels[0][0].get_legend_handles_labels(), loc="lower center", ncols=len(POP_LIMITS), frameon=False)
    figure.tight_layout(rect=(0, 0.07, 1, 1))
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--problems", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--plot", type=Path, help="draw the curves here (needs matplotlib)")
    parser.add_argument("--scaling", action="store_true", help="only time two threads, and very long lines")
    options = parser.parse_args()
    data, peers = options.data.resolve(), options.peers and options.peers.resolve()
    results: dict[str, dict[str, list[Run]]] = {}
    for name in options.problems:
        folder = lay_out(name, data, options.work.resolve(), peers)
        print(f"\n## {name}\n", flush=True)
        if options.scaling:
            show_scaling(folder)
            continue
        curves = results[name] = {
            decoder: [run(decoder, limit, folder, peers) for limit in limits]
            for decoder, limits in POP_LIMITS.items()
            if peers or decoder == "Hiero"
        }
        (folder / "runs.json").write_text(json.dumps(curves))
        print_table(
            ["decoder", "pop limit", "mean score", "CPU s", "peak MB"],
            (
                [p.decoder, p.pop_limit, f"{fmean(p.scores):.3f}", f"{p.cpu_seconds:.2f}", f"{p.peak_megabytes:.0f}"]
                for curve in curves.values()
                for p in curve
            ),
        )
        if (best_known := data / "decode" / name / "best-known").exists():
            compare_with_best_known(next(p for p in curves["Hiero"] if p.pop_limit == 1000), best_known)
        if peers:
            print()
            header = [
                "Moses's score (pop limit)",
                "fastest peer",
                "s",
                "MB",
                "Hiero's pop limit",
                "s",
                "MB",
                "speed-up",
            ]
            print_table(header, comparisons(curves))
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
