"""`hiero serve` under concurrent clients, against `hiero translate` on the same lines.

Each client keeps one connection and sends one line a request. Both sides start with empty caches, and neither is
charged for loading the model. The clients share the machine with the server.
"""

import argparse
import http.client
import json
import os
import re
import statistics
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from measure import HIERO, measure, print_table


class Run(NamedTuple):
    answers: list[str | None]  # None for an error
    wall_seconds: float
    cpu_seconds: float
    waits: list[float]  # of each request
    clients_cpu_seconds: float = 0


def run_command(model: Path, lines: list[str]) -> Run:
    """The first line is translated alone as well, and that cost is taken off."""
    with tempfile.TemporaryDirectory() as folder:
        source, output, costs = Path(folder, "source"), Path(folder, "output"), []
        for part in (lines[:1], lines):
            source.write_text("".join(f"{line}\n" for line in part), "utf-8")
            costs.append(measure([*HIERO, "translate", model], source, output))
        answers = output.read_text("utf-8").split("\n")[1:-1]
    start, whole = costs
    return Run([*answers], whole.wall_seconds - start.wall_seconds, whole.cpu_seconds - start.cpu_seconds, [])


def cpu_seconds(process: int) -> float:
    ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def run_server(model: Path, lines: list[str], clients: int) -> Run:
    environment = os.environ | {"HIERO_API_KEY": ""}
    server = subprocess.Popen([*HIERO, "serve", str(model), "--port", "0"], stderr=subprocess.PIPE, env=environment)
    assert server.stderr
    greeting, own, waits = server.stderr.readline().decode(), threading.local(), []
    if not (address := re.search(r"http://(\S+)/", greeting)):
        raise SystemExit(greeting)

    def ask(method: str, path: str, body: dict[str, str] | None = None) -> object:
        if not hasattr(own, "connection"):
            own.connection = http.client.HTTPConnection(address[1])
        own.connection.request(method, path, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
        return json.load(own.connection.getresponse())

    def translate(line: str) -> str | None:
        start = time.perf_counter()
        answer = ask("POST", "/translate", {"q": line, "source": source["code"], "target": target["code"]})
        waits.append(time.perf_counter() - start)
        return answer.get("translatedText")

    try:
        source, target = ask("GET", "/languages")
        translate(lines[0])
        start, used, ours = time.perf_counter(), cpu_seconds(server.pid), time.process_time()
        with ThreadPoolExecutor(clients) as pool:
            answers = list(pool.map(translate, lines[1:]))
        wall = time.perf_counter() - start
        return Run(answers, wall, cpu_seconds(server.pid) - used, waits[1:], time.process_time() - ours)
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("source", type=Path, help="raw lines to translate")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run of each side counts")
    arguments = parser.parse_args()
    lines = arguments.source.read_text("utf-8").removesuffix("\n").split("\n")
    runs = [
        (run_command(arguments.model, lines), run_server(arguments.model, lines, arguments.clients))
        for _ in range(arguments.repeats)
    ]
    command, server = (min(side, key=lambda run: run.wall_seconds) for side in zip(*runs, strict=True))
    answers = [pair for ours, theirs in runs for pair in zip(ours.answers, theirs.answers, strict=True)]
    rows = {
        "lines": len(command.answers),
        "errors": sum(served is None for _, served in answers),
        "answers that differ": sum(served not in (None, own) for own, served in answers),
        "lines a second, command": f"{len(command.answers) / command.wall_seconds:.0f}",
        "lines a second, server": f"{len(server.answers) / server.wall_seconds:.0f}",
        "the server's share of the command's throughput": f"{command.wall_seconds / server.wall_seconds:.0%}",
        "CPU seconds, command": f"{command.cpu_seconds:.2f}",
        "CPU seconds, server": f"{server.cpu_seconds:.2f}",
        "CPU seconds, clients": f"{server.clients_cpu_seconds:.2f}",
        "median wait, ms": f"{1000 * statistics.median(server.waits):.0f}",
        "99th percentile, ms": f"{1000 * statistics.quantiles(server.waits, n=100)[-1]:.0f}",
    }
    print_table(["", f"{arguments.clients} clients"], rows.items())


if __name__ == "__main__":
    main()
