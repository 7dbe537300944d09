"""A real scheduler and worker processes, on the loopback address."""

import json
import socket
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

import hiero
from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged
from hiero.core.scheduling import open_workers
from hiero.core.workers import Workers
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar import extraction
from hiero.grammar.files import write_packed
from hiero.grammar.limits import CHIANG
from hiero.grammar.sense_table import learn_senses
from hiero.lm import estimate, partitions
from tests.grammar.oracle import encode, random_pairs

distributed = pytest.importorskip("distributed")

LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0, "silence_logs": 50}


@pytest.fixture(scope="module")
def scheduler():
    with distributed.LocalCluster(n_workers=0, processes=True, **LOCAL) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="module")
def worker(scheduler, start_python, tmp_path_factory):
    """Starts one, which is killed when the block ends."""

    @contextmanager
    def start():
        options = ["--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--no-dashboard", "--memory-limit", 0]
        options += ["--local-directory", tmp_path_factory.mktemp("worker"), "--dashboard-address", "127.0.0.1:0"]
        with start_python("-m", "distributed.cli.dask_worker", scheduler, *options) as process:
            try:
                assert any("Registered to" in line for line in process.stderr)
                threading.Thread(target=process.stderr.read, daemon=True).start()
                yield process
            finally:
                process.kill()

    return start


@pytest.fixture(scope="module")
def cluster(scheduler, worker):
    with worker():
        yield scheduler


def test_training_gives_the_local_model_although_a_worker_is_killed(
    cluster, worker, demo, demo_model, contents, tmp_path
):
    with worker() as doomed:

        @contextmanager
        def progress(stage):
            yield lambda done, total: stage == "Tuning" and doomed.kill()

        hiero.train(
            "zh", "en", (demo["train.zh"], demo["train.en"]), tmp_path / "m", scheduler=cluster, progress=progress
        )
        assert doomed.wait() < 0
    assert contents(tmp_path / "m") == contents(demo_model)


def test_lines_and_their_report_are_the_local_ones(cluster, demo, demo_model, run_hiero, tmp_path):
    (glossary := tmp_path / "terms.tsv").write_text("阀门\tgate\n", "utf-8")
    text = "\n".join([*demo["test.zh"], "", *demo["train.zh"][:50]])
    options = ["translate", demo_model, "--glossary", glossary, "--no-memory", "--report"]
    local = run_hiero(*options, tmp_path / "local.json", stdin=text).stdout
    assert "gate" in local
    assert run_hiero(*options, tmp_path / "far.json", "--scheduler", cluster, stdin=text).stdout == local
    assert json.loads((tmp_path / "far.json").read_bytes()) == json.loads((tmp_path / "local.json").read_bytes())


def test_a_document_keeps_its_markup(cluster, demo_model, tmp_path):
    from hiero.documents.files import translate_document

    (source := tmp_path / "patent.xml").write_text(
        "<patent-document><description><p>基站向<b>服务器</b>发送请求。</p></description></patent-document>", "utf-8"
    )
    translator = hiero.Translator(demo_model)
    translate_document(translator, source, tmp_path / "local.xml")
    with translator.on_cluster(cluster) as shared:
        translate_document(shared, source, tmp_path / "far.xml")
        assert shared.translate(["将溶液加热至65℃。"]) == translator.translate(["将溶液加热至65℃。"])
    assert (tmp_path / "far.xml").read_bytes() == (tmp_path / "local.xml").read_bytes()
    assert b"server</b>" in (tmp_path / "far.xml").read_bytes()


def test_ngrams_are_counted_as_they_are_locally(cluster, monkeypatch, tmp_path):
    monkeypatch.setattr(partitions, "PARTITION_WORDS", 500)
    words = Vocabulary(map(str, range(30)))
    text = Ragged.from_rows(np.random.default_rng(0).integers(30, size=(300, 8)).tolist())
    with open_workers(cluster, 1, tmp_path) as workers:
        far = estimate(text, words, 4, workers=workers)
    for ours, theirs in zip(estimate(text, words, 4, workers=Workers(1)).levels, far.levels, strict=True):
        np.testing.assert_equal(tuple(ours), tuple(theirs))
    assert not list(tmp_path.iterdir())


def test_extraction_gives_the_local_grammar(cluster, monkeypatch, tmp_path):
    monkeypatch.setattr(extraction, "_TASK_TOKENS", 1000)
    (shared := tmp_path / "shared").mkdir()
    aligned = encode(random_pairs(0, 600, 12))
    options = {"features": ["EgivenF", "FgivenE", "Sense"], "senses": learn_senses(*aligned, CHIANG), "smooth": True}
    rules = extraction.Extraction(*aligned, wanted=aligned[0].source.select(slice(50)), temp_dir=shared, **options)
    assert write_packed(rules.streams(), rules.symbols, tmp_path / "local") > 500
    write_packed(rules.streams_from(cluster), rules.symbols, tmp_path / "far")
    assert (tmp_path / "far").read_bytes() == (tmp_path / "local").read_bytes()
    assert not list(shared.iterdir())


@pytest.mark.parametrize(
    "command", ["lm build {0}/text --temp-dir {0}", "extract {0}/text {0}/text {0}/links --temp-dir {0}"]
)
def test_a_stage_command_writes_the_local_bytes(command, cluster, demo, run_hiero, tmp_path):
    (tmp_path / "text").write_text("\n".join(demo["train.en"][:40]), "utf-8")
    (tmp_path / "links").write_text("0-1 1-0\n" * 40)
    arguments = [word.format(tmp_path) for word in command.split()]
    assert run_hiero(*arguments, "--scheduler", cluster).stdout == run_hiero(*arguments).stdout != ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["links", "text"]


def test_tuning_again_gives_the_local_weights(cluster, demo, demo_model, contents, run_hiero, tmp_path):
    dev = [tmp_path / name for name in ("test.zh", "test.en")]
    for path in dev:
        path.write_text("\n".join(demo[path.name] * 2), "utf-8")
    local = hiero.retune(demo_model, dev, tuning=hiero.TuningOptions(rounds=2), output=tmp_path / "local")
    far = run_hiero("tune", demo_model, "--dev", *dev, "--rounds", 2, "--scheduler", cluster, "-o", tmp_path / "far")
    assert local.tuning in far.stderr
    assert contents(tmp_path / "far") == contents(tmp_path / "local")


def test_arrays_arrive_aligned_both_ways(cluster, tmp_path):
    arrays = [np.ones(size, kind) for size in (1, 3, 100_001) for kind in (np.uint8, np.int32, np.uint8, np.float64)]

    def inspect(loaded, sent):
        return [array.flags.aligned for array in (*loaded, *sent)], sent

    with open_workers(cluster, 1, tmp_path) as workers, workers.sharing(list, arrays) as run:
        [(aligned_there, returned)] = run(inspect, [arrays])
    assert all(aligned_there) and all(array.flags.aligned and array.flags.writeable for array in returned)
    np.testing.assert_equal(returned, arrays)


def test_a_lost_scheduler_is_named_without_a_traceback(caplog, monkeypatch, tmp_path):
    monkeypatch.setattr("hiero.core.cluster._CONNECTION_SECONDS", 1)
    with distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOCAL) as doomed:

        def items():
            yield from range(16)
            doomed.close()
            yield from range(16)

        with open_workers(doomed.scheduler_address, 1, tmp_path) as workers:
            with pytest.raises(HieroError, match="is gone"):
                list(workers.map(abs, items()))
            with pytest.raises(HieroError, match="is gone"), workers.sharing(int) as run:  # in a later stage
                list(run(max, [1]))
    assert not [record for record in caplog.records if record.name == "distributed.client" and record.exc_info]


def test_a_wrong_set_up_is_named(cluster, monkeypatch, tmp_path):
    with pytest.raises(HieroError, match="cannot reach"), open_workers(cluster, 1, tmp_path / "absent"):
        pass
    with open_workers(cluster, 1, tmp_path) as workers, pytest.raises(HieroError, match="not a Hiero model"):
        list(workers.map(hiero.Translator, [tmp_path]))
    monkeypatch.setattr("hiero.core.cluster._CONNECTION_SECONDS", 0.2)
    with ExitStack() as stack, pytest.raises(HieroError, match="No Dask scheduler"):
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        stack.enter_context(open_workers(f"tcp://127.0.0.1:{closed.getsockname()[1]}", 1, Path()))
