import asyncio
import threading
from urllib.parse import quote

import pytest

import hiero
from hiero.web.access import Access
from hiero.web.fields import MAX_BYTES
from hiero.web.refusal import Refusal
from hiero.web.workers import Workers

CORRECTION = {"q": "泵停止。", "translation": "Planted."}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.test"])
def test_any_address_but_loopback_needs_a_key(host):
    with pytest.raises(hiero.HieroError, match="needs a key"):
        Access(host)
    assert "a-key-for-these-tests" not in repr(Access(host, "a-key-for-these-tests"))


def test_the_command_refuses_to_start_unsafely(run_hiero, server, tmp_path, monkeypatch):
    monkeypatch.delenv("HIERO_API_KEY", raising=False)
    (tmp_path / "key").write_text("\n")
    assert "needs a key" in run_hiero("serve", server.model, "--allow-host", "hiero.test", status=1).stderr
    assert "at least 16" in run_hiero("serve", server.model, "--key-file", tmp_path / "key", status=1).stderr
    assert "another --port" in run_hiero("serve", server.model, "--port", server.port, status=1).stderr


def test_all_that_touches_the_model_needs_the_key(locked_server):
    ask, key = locked_server.ask, locked_server.key
    workbench = [f"/workbench/{name}" for name in ("translate", "explain", "rules", "corrections", "correct", "undo")]
    for path in ("/translate", "/detect", *workbench):
        for wrong in ("", key[:-1], "泵" * 20):
            answer = ask(path, {"q": "泵", "source": "zh", "target": "en", "api_key": wrong})
            assert answer.status == 403 and "key" in answer.body["error"]
    assert locked_server.translate("泵", {"Authorization": f"Bearer {key}"}).status == 200
    assert locked_server.translate("泵", {"Host": "hiero.test:80"}, api_key=key).status == 200
    assert locked_server.translate("泵", {"Host": "other.test"}, api_key=key).status == 403


def test_a_read_only_server_changes_nothing(locked_server):
    for path in ("/workbench/correct", "/workbench/undo"):
        answer = locked_server.ask(path, CORRECTION | {"api_key": locked_server.key, "number": 1})
        assert answer.status == 403 and "--read-only" in answer.body["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.test", "Origin": "http://rebound.test", "Sec-Fetch-Site": "same-origin"},
        {"X-Forwarded-For": "192.0.2.1"},
    ],
    ids=str,
)
def test_other_sites_can_neither_read_nor_write(server, headers):
    answers = server.translate("泵", headers), server.ask("/workbench/correct", CORRECTION, headers)
    assert [answer.status for answer in answers] == [403, 403]
    assert not any(name.lower().startswith("access-control") for answer in answers for name in answer.headers)
    assert not hiero.Translator(server.model).updates()


def test_a_large_request_is_refused_before_it_is_read(server):
    answer = server.ask("/translate", headers={"Content-Length": str(MAX_BYTES + 1)})
    assert answer.status == 413 and "1,048,576 bytes" in answer.body["error"]
    assert server.ask("/translate", body=iter([b"q" * MAX_BYTES, b"q"])).status == 413


def test_a_full_queue_refuses_and_then_recovers():
    async def scene():
        workers, release = Workers(1, queue=2), threading.Event()
        waiting = [asyncio.create_task(workers.run(release.wait)) for _ in range(2)]
        await asyncio.sleep(0)
        try:
            with pytest.raises(Refusal) as refused:
                await workers.run(int)
        finally:
            release.set()
        response = refused.value.response()
        assert (response.status_code, response.headers["retry-after"]) == (429, "1")
        await asyncio.gather(*waiting)
        for _ in range(3):
            with pytest.raises(ValueError):
                await workers.map(int, ["1", "x", "2"])
        assert await workers.map(int, "123") == [1, 2, 3]

    asyncio.run(scene())


def test_the_log_holds_no_text_and_no_key(serving):
    with serving(key="a-key-for-these-tests") as server:
        given = {"q": "机密SECRET", "api_key": server.key}
        server.translate(**given)
        server.translate(**given, source="SECRET")
        server.ask(f"/translate?q={quote(given['q'])}&api_key={server.key}")
        server.ask("/SECRET", method="GET")
        server.ask(
            "/translate", headers={"Content-Type": "multipart/form-data; boundary=b"}, body=b"--b\r\nSECRET \r\n"
        )
        server.ask("/workbench/explain", given | {"wanted": "SECRET\nSECRET"})
        (server.model / "corrections.json").write_text("SECRET")
        damaged = server.translate(**given)
        log = server.stop()
    assert damaged.status == 500 and str(server.model) not in damaged.body["error"]
    assert "POST /translate: 400" in log and "corrections.json: the file is damaged" in log
    assert not any(secret in log for secret in ("SECRET", "机密", quote("机密"), server.key))
