"""Run each command locally, on a Dask scheduler with two worker processes, and with one worker killed midway.

Times are CPU seconds of the command, the scheduler and the workers together.

    python benchmarks/cluster.py --work /tmp/work [--pairs 10000] [train tune translate extract lm]
"""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from measure import HIERO, argument_parser, measure, model_contents, print_table
from translate import plain_copy


@contextmanager
def cluster(work: Path) -> Iterator[tuple[Path, list[psutil.Popen]]]:
    """The scheduler's file, and its process followed by the workers'."""
    (address := work / "scheduler.json").unlink(missing_ok=True)
    common = ["--host", "127.0.0.1", "--scheduler-file", address, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]  # or status pages are served on every interface
    worker = ["distributed.cli.dask_worker", "--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
    scheduler = ["distributed.cli.dask_scheduler", "--port", "0"]
    with ExitStack() as stack:
        processes = []
        for program, ready in (scheduler, "Scheduler at"), (worker, "Registered to"), (worker, "Registered to"):
            processes.append(process := psutil.Popen([sys.executable, "-m", *program, *common], stderr=subprocess.PIPE))
            stack.callback(lambda process=process: process.poll() is None and process.kill())
            assert any(ready.encode() in line for line in process.stderr)
            threading.Thread(target=process.stderr.read, daemon=True).start()
        yield address, processes


def cpu_seconds(processes: Sequence[psutil.Popen]) -> float:
    """A killed process can still be asked, until it is waited for."""
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def on_cluster(command: Sequence[object], work: Path, kill_after: float | None) -> float:
    """A worker is killed once the two have worked for `kill_after` seconds."""
    with cluster(work) as (address, processes):
        before, idle, ended = cpu_seconds(processes), cpu_seconds(processes[1:]), threading.Event()

        def kill() -> None:
            while not ended.is_set() and cpu_seconds(processes[1:]) - idle < (kill_after or 0):
                time.sleep(0.1)
            if not ended.is_set():
                processes[1].kill()

        if kill_after:
            threading.Thread(target=kill, daemon=True).start()
        own = measure([*command, "--scheduler", address]).cpu_seconds
        ended.set()
        assert (processes[1].status() == psutil.STATUS_ZOMBIE) == bool(kill_after)
        return own + cpu_seconds(processes) - before


def jobs(data: Path, work: Path, pairs: int | None) -> dict[str, list[object]]:
    """`tune` and `translate` use the model that `train` leaves."""

    def copies(folder: str, part: str, ends: Sequence[str], limit: int | None) -> list[Path]:
        originals = (next((data / folder).glob(f"{part}.{end}*")) for end in ends)
        return [plain_copy(path, work / f"{path.parent.name}.{path.name}.txt", limit) for path in originals]

    corpus, dev, test = (
        copies("translate/ipc-zh-en", part, ("zh", "en"), limit)
        for part, limit in (("train", pairs), ("dev", 150), ("test", None))
    )
    linked = copies("tokenised/ipc-zh-en", "train", ("src", "tgt", "links"), pairs or 25_000)
    model, shared = work / "train-local", ("--temp-dir", work)
    return {
        "train": ["train", "-s", "zh", "-t", "en", "--corpus", *corpus, "--dev", *dev, "--no-network"],
        "tune": ["tune", model, "--dev", *dev, "--tuner", "mira"],
        "translate": ["translate", model, test[0]],
        "extract": ["extract", *linked, "--packed", *shared],
        "lm": ["lm", "build", *copies("tokenised/kyoto-ja-en", "train", ["tgt"], pairs), *shared],
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("jobs", nargs="*", help="by default, all")
    parser.add_argument("--pairs", type=int, help="use only so many")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    commands = jobs(arguments.data, work, arguments.pairs)

    def row(name: str) -> list[object]:
        outputs = [work / f"{name}-{how}" for how in ("local", "cluster", "killed")]
        for output in outputs:
            for folder in output, output.with_suffix(".work"):
                shutil.rmtree(folder, ignore_errors=True)
        alone, whole, broken = ([*HIERO, *commands[name], "--threads", 1, "-o", output] for output in outputs)
        local = measure(alone).cpu_seconds
        times = [local, on_cluster(whole, work, None), on_cluster(broken, work, local / 3)]
        results = [model_contents(path) if path.is_dir() else path.read_bytes() for path in outputs]
        return [name, *(f"{seconds:.1f}" for seconds in times), results[0] == results[1] == results[2]]

    print_table(("", "local", "two workers", "one of them killed", "same bytes"), map(row, arguments.jobs or commands))


if __name__ == "__main__":
    main()
