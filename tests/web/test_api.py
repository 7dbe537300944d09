from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import quote

import pytest
from libretranslatepy import LibreTranslateAPI

import hiero

SOURCE, TARGET = "基站向服务器发送请求。", "The base station sends a request to the server."
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_a_published_client_works_unchanged(server, locked_server):
    for client in (LibreTranslateAPI(server.url), LibreTranslateAPI(locked_server.url, locked_server.key)):
        assert client.translate(SOURCE, "zh", "en") == client.translate(SOURCE, "auto", "en") == TARGET
        assert client.translate(SOURCE, "zh-Hans", "en") == TARGET
        assert client.languages() == [
            {"code": "zh", "name": "Chinese", "targets": ["en"]},
            {"code": "en", "name": "English", "targets": []},
        ]
        assert client.detect(SOURCE) == [{"language": "zh", "confidence": 100}]
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(locked_server.url).translate(SOURCE, "zh", "en")


def test_32_clients_get_the_commands_answers(server, demo, run_hiero):
    lines = [first + second for first in demo["test.zh"] for second in ["", *demo["train.zh"][:15]]]
    expected = run_hiero("translate", server.model, stdin="\n".join(lines)).stdout.splitlines()
    with ThreadPoolExecutor(32) as pool:
        answers = list(pool.map(server.translate, lines))
    assert [(answer.status, answer.body) for answer in answers] == [(200, {"translatedText": t}) for t in expected]


def test_every_way_to_send_the_parameters(server):
    fields = {"q": SOURCE, "source": "zh", "target": "en"}
    parts = "".join(f'--b\r\nContent-Disposition: form-data; name="{n}"\r\n\r\n{v}\r\n' for n, v in fields.items())
    answers = [
        server.ask(f"/translate?q={quote(SOURCE)}&source=zh&target=en"),
        server.ask("/translate", headers=FORM, body=f"q={SOURCE}&source=zh&target=en".encode()),  # as curl -d does
        server.ask(
            "/translate", headers={"Content-Type": "multipart/form-data; boundary=b"}, body=f"{parts}--b--".encode()
        ),
        server.translate(SOURCE, api_key=None, format=None, alternatives=None),
    ]
    assert [answer.body for answer in answers] == [{"translatedText": TARGET}] * 4


def test_lists_lines_and_alternatives_keep_their_shape(server):
    assert server.translate([f"{SOURCE}\r\n\r\n{SOURCE}", ""]).body == {"translatedText": [f"{TARGET}\n\n{TARGET}", ""]}
    assert server.translate([]).body == {"translatedText": []}
    others = [other.text for other in hiero.Translator(server.model).detail(SOURCE).alternatives(2)]
    assert server.translate(SOURCE, alternatives=2).body == {"translatedText": TARGET, "alternatives": others}
    assert server.translate([f"{SOURCE}\n"], alternatives="2").body["alternatives"] == [[f"{o}\n" for o in others]]


def test_html_keeps_its_markup_and_its_text_stays_text(server):
    untouched = f'<!doctype html><p class="a">{SOURCE}</p>\n<script>泵 < 1</script><!-- 泵 --><li> &lt;i&#62;</li>'
    pages = {
        untouched: untouched.replace(SOURCE, TARGET),
        f'<B title="泵">{SOURCE}</B>': f'<B title="泵">{TARGET}</B>',
        "<i>基站</i>向服务器发送<a href=x>请求</a>。": (
            "The <i>base station</i> sends a <a href=x>request</a> to the server."
        ),
        f"<a><p>{SOURCE}</p></a><pre>{SOURCE}\n{SOURCE}": f"<a><p>{TARGET}</p></a><pre>{TARGET}\n{TARGET}",
        "": "",
    }
    assert server.translate(list(pages), format="html").body["translatedText"] == list(pages.values())
    odd = [
        "将H<sub>2</sub>O加热。",
        "泵&lt;b&gt;打开<img src=x>。",
        "<b>泵<i>打开</b>阀门</i><![x",
        "<b>泵" * 99 + "</b>" * 99,
    ]
    formula, quoted, crossed, deep = server.translate(odd, format="html").body["translatedText"]
    assert "H<sub>2</sub>O" in formula and "&lt;b&gt;" in quoted and "<img src=x>" in quoted
    assert [crossed.count(tag) for tag in ("<b>", "</b>", "<i>", "</i>")] == [1] * 4
    assert server.translate("<![x y]>泵", format="html").status in (200, 400)  # by the version of Python
    assert deep.count("<b>") == deep.count("</b>") == 99


@pytest.mark.parametrize(
    ("fields", "status", "problem"),
    [
        ({"q": None}, 400, "q is missing"),
        ({"q": 7}, 400, "must be text"),
        ({"q": [["泵"]]}, 400, "must be text"),
        ({"q": "\ud800"}, 400, "must be text"),
        ({"source": "de"}, 400, "from zh to en"),
        ({"target": "../"}, 400, "not a language code"),
        ({"format": "pdf"}, 400, "text or html"),
        ({"alternatives": -1}, 400, "whole number"),
        ({"alternatives": 11}, 400, "whole number"),
        ({"q": "泵" * 50_001}, 413, "50,000"),
        ({"q": "\n" * 2_000}, 413, "2,000"),
    ],
)
def test_bad_parameters_are_refused_with_the_cause(server, fields, status, problem):
    answer = server.translate(**{"q": SOURCE, **fields})
    assert answer.status == status and problem in answer.body["error"]


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("application/json", b"{"),
        ("application/json", b"[1]"),
        ("application/json", b"[" * 100_000),
        ("application/x-www-form-urlencoded", "q=泵".encode("gbk")),
        ("multipart/form-data", b"q"),
        ("multipart/form-data; boundary=b", b"q"),
    ],
    ids=range(6),
)
def test_a_body_that_cannot_be_read_is_refused(server, kind, body):
    answer = server.ask("/translate", headers={"Content-Type": kind}, body=body)
    assert answer.status == 400 and "The request is" in answer.body["error"]


def test_unknown_paths_and_methods_get_json(server):
    assert [server.ask(path, method="GET").status for path in ("/translate", "/nothing", "/health")] == [405, 404, 200]
    assert "POST /translate" in server.ask("/nothing").body["error"]


def test_updates_from_another_process_take_effect_at_once(server):
    other = hiero.Translator(server.model)
    update = other.update([(SOURCE, "The station asks the server.")])
    assert server.translate(SOURCE).body == {"translatedText": "The station asks the server."}
    other.undo(update.number)
    assert server.translate(SOURCE).body == {"translatedText": TARGET}


def test_the_glossary_outranks_a_correction_and_the_page_is_told(serving, tmp_path):
    (tmp_path / "terms.tsv").write_text("基站\tcell site\n", "utf-8")
    with serving("--glossary", tmp_path / "terms.tsv") as server:
        answer = server.ask("/workbench/correct", {"q": SOURCE, "translation": "The station asks the server."})
        assert "glossary outranks" in answer.body["message"]
        assert "cell site" in server.translate(SOURCE).body["translatedText"]
