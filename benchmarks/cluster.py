"""Train and translate locally, on a Dask scheduler with two worker processes, and with one worker killed midway.

Times are CPU seconds of the command, the scheduler and the workers together.

    python benchmarks/cluster.py --work /tmp/work [--pairs 10000] [--lines 1000]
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
    worker = ["distributed.cli.dask_worker", "--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
    scheduler = ["distributed.cli.dask_scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"]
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


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--pairs", type=int, default=10_000)
    parser.add_argument("--lines", type=int, default=1000, help="of the test set; the dev set has a fifth as many")
    arguments = parser.parse_args()
    data, work = arguments.data / "translate" / "ipc-zh-en", arguments.work.resolve()
    corpus, dev, test = (
        [plain_copy(next(data.glob(f"{part}.{end}*")), work / f"{part}.{end}", limit) for end in ("zh", "en")]
        for part, limit in (("train", arguments.pairs), ("dev", arguments.lines // 5), ("test", arguments.lines))
    )
    train = [*HIERO, "train", "-s", "zh", "-t", "en", "--corpus", *corpus, "--dev", *dev, "--no-network"]
    translate = [*HIERO, "translate", work / "train-local", test[0]]

    def row(name: str, command: list[object]) -> list[object]:
        outputs = [work / f"{name}-{how}" for how in ("local", "cluster", "killed")]
        for output in outputs:
            for folder in output, output.with_suffix(".work"):
                shutil.rmtree(folder, ignore_errors=True)
        commands = [[*command, "--threads", 1, "-o", output] for output in outputs]
        local = measure(commands[0]).cpu_seconds
        times = [local, on_cluster(commands[1], work, None), on_cluster(commands[2], work, local / 2)]
        results = [model_contents(path) if path.is_dir() else path.read_bytes() for path in outputs]
        return [name, *(f"{seconds:.1f}" for seconds in times), results[0] == results[1] == results[2]]

    rows = (row(*job) for job in (("train", train), ("translate", translate)))
    print_table(("", "local", "two workers", "one of them killed", "same bytes"), rows)


if __name__ == "__main__":
    main()
