"""The workbench in a real browser. These tests skip where Chromium is not installed."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

import hiero

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
SOURCE = "当压力超过阈值时，控制器打开阀门。"
TARGET = "When the pressure exceeds a threshold, the controller opens the valve."
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        no_network = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        unsanitised = {**os.environ, "LD_PRELOAD": ""}  # Chromium hangs under the runtimes of .ci/sanitise
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[no_network, "--disable-quic"], env=unsanitised)


@pytest.fixture
def page(browser):
    """No script may fail, break the content policy, or ask another machine for anything."""
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or problems.append(request.url))
    yield page
    page.close()
    assert not problems


def translate(page, text):
    page.get_by_label("Text to translate").fill(text)
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(page.locator(".hiero-tree").first).to_be_visible()


def test_looking_into_a_translation(page, server):
    page.goto(server.url)
    translate(page, f"{SOURCE}\n\n图3是阀门的剖视图。")
    expect(page.locator(".line").first).to_contain_text(TARGET)
    page.locator(".line").first.get_by_text("压力").hover()
    expect(page.locator(".line .lit")).to_have_text(["压力", "pressure"])

    page.locator(".hiero-tree").first.get_by_text("压力").click()
    expect(page.locator(".hiero-rule[open] .hiero-pairs li").first).to_contain_text("压力")
    page.get_by_role("tab", name="Word links").click()
    expect(page.locator(".hiero-matrix text", has_text="threshold")).to_be_visible()
    page.get_by_role("tab", name="Alternatives").click()
    page.locator(".hiero-choice").first.click()
    page.get_by_role("button", name="Why not this?").click()
    expect(page.locator(".hiero-outranked")).to_contain_text("the model scores it")

    page.locator(".line").last.press("Enter")
    expect(page.locator("#wanted")).to_have_value("Figure 3 is a sectional view of the valve.")
    expect(page.locator(".hiero-tree").first).to_contain_text("剖视图")

    page.get_by_role("link", name="Rules").click()
    page.get_by_label("Source word or phrase").fill("阀门")
    page.keyboard.press("Enter")
    page.locator("#rules summary").first.click()
    expect(page.locator("#rules .hiero-pairs li").first).to_contain_text("valve")


def test_a_correction_is_used_stays_text_and_can_be_taken_back(page, server):
    page.goto(server.url)
    translate(page, SOURCE + MARKUP)
    page.locator("#wanted").fill(f"The valve opens. {MARKUP}")
    page.get_by_role("button", name="Save correction").click()
    expect(page.locator(".line")).to_contain_text(f"The valve opens. {MARKUP}correction")
    assert hiero.Translator(server.model).translate(SOURCE + MARKUP) == f"The valve opens. {MARKUP}"

    page.get_by_role("link", name="Corrections").click()
    expect(page.locator("#updates")).to_contain_text(f"The valve opens. {MARKUP}")
    expect(page.locator("main img")).to_have_count(0)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Take back").click()
    expect(page.locator("#updates")).to_contain_text("no corrections")
    expect(page.locator(".line")).to_contain_text(TARGET[:-1])


def test_the_page_asks_for_the_key(page, locked_server):
    page.goto(locked_server.url)
    for key in ("wrong", locked_server.key):
        page.get_by_label("This server needs its key.").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator("#key-problem")).to_have_text("" if key == locked_server.key else "The API key is wrong.")
    translate(page, SOURCE)
    expect(page.get_by_role("button", name="Save correction")).to_be_hidden()


def test_a_page_from_another_origin_can_neither_read_nor_write(page, server, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        threading.Thread(target=other.serve_forever, args=[0.05], daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    attempt = """([url, mode]) => fetch(url, { method: "POST", mode,
        body: new URLSearchParams({ q: "泵停止。", translation: "Planted.", source: "zh", target: "en" }),
    }).then((response) => response.text(), () => "")"""
    for path in ("translate", "workbench/correct"):
        assert [page.evaluate(attempt, [server.url + path, mode]) for mode in ("cors", "no-cors")] == ["", ""]
    assert not hiero.Translator(server.model).updates()
