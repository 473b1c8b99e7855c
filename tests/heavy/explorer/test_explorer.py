"""Choosing and running, tensors as grids, and what holds for the whole page."""

import json
import subprocess

from selenium.webdriver.common.keys import Keys

from tests.heavy.explorer.page import MARKUP, Page
from tests.support.pipelines import write_pipeline
from tests.support.program import environment
from tests.support.server import Server, wait_until


def test_every_example_runs_with_nothing_blocked_or_fetched_from_outside(chromium, shipped):
    page = Page(chromium, shipped.url)
    chromium.get_log("browser")
    for _ in range(page.js("document.getElementById('model').length") - 1):
        page.js("document.getElementById('status').textContent = ''")
        page["model"].send_keys(Keys.ARROW_DOWN)
        page.wait()
        assert page.grid("outputs"), page["error"].text
    assert chromium.get_log("browser") == []
    assert all(
        url.startswith(shipped.url) for url in page.js("performance.getEntriesByType('resource').map(r => r.name)")
    )


def test_ragged_rows_exact_numbers_and_a_window(chromium, shipped):
    page = Page(chromium, f"{shipped.url}/#SequenceExpandAs")
    page.run({"inputs": {"x": [2**63 - 1, 0, 5], "y": {"data": [0, 0, 0], "lengths": [2, 0, 1]}}})
    assert page.grid("outputs") == [[str(2**63 - 1)] * 2, ["empty"], ["5"]]
    assert page.grid("inputs")[1:] == [["0", "0"], ["empty"], ["0"]]
    page.screenshot("operator")
    page.run({"inputs": {"x": [1] * 100, "lengths": [50] * 100}})
    assert page.grid("outputs") == [["1"] * 10 + ["… 40 more"]] * 12
    assert "88 more rows" in page["outputs"].text


def test_an_error_is_shown_at_its_place(chromium, shipped):
    page = Page(chromium, f"{shipped.url}/#profile")
    page.run('{"records": [{"age": 1},\n {"age": "old", "genres": ["é"]}]}')
    assert (page.selected(), page.js("document.querySelector('td.fault').textContent")) == ('"old"', '"old"')
    assert "records[1].age" in page["error"].text
    page.run('{"records": [\n{"genres": ["😀"] x}]}')
    assert page.selected() == "x"


def test_the_curl_command_gives_the_same_reply(chromium, shipped):
    page = Page(chromium, f"{shipped.url}/#Transpose")
    page.run({"inputs": {"x": ["it's $HOME `id`"]}})
    page["copy"].send_keys(Keys.ENTER)
    reply = subprocess.check_output(page["curl"].text, shell=True, env=environment())
    assert json.loads(reply)["outputs"]["output"]["data"] == ["it's $HOME `id`"]


def test_a_token_and_hostile_text(chromium, tmp_path):
    inputs = {"x": {"dtype": "string", "description": MARKUP, "default": MARKUP}}
    write_pipeline(
        tmp_path, description=MARKUP, inputs=inputs, steps=[], outputs=["x"], example={"inputs": {"x": [MARKUP]}}
    )
    (tmp_path / "tokens").write_text("secret")
    with Server("--pipelines", tmp_path, "--auth-token-file", tmp_path / "tokens") as server:
        policy = server.request("GET", "/", None, {"Accept": "text/html"}).ok().headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        page = Page(chromium, server.url)
        assert "token" in page["error"].text
        chromium.switch_to.active_element.send_keys("secret", Keys.ENTER)
        wait_until(lambda: page.grid("outputs"), "the example has run")
        assert page["summary"].text == MARKUP
        page.run({"inputs": {MARKUP: [MARKUP]}})
        assert "<img" in page["error"].text
        assert page.js("[document.title, document.querySelector('img, #injected')]") == ["tensord", None]
        page["copy"].click()
        assert "secret" not in page["curl"].text


def test_dark_mode_at_phone_width(chromium, shipped):
    page = Page(chromium, f"{shipped.url}/#din", width=360, scheme="dark")
    page.screenshot("phone")
    assert page.js("document.documentElement.scrollWidth") <= 360
    assert page.js("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"


def test_links_tell_a_pipeline_from_the_operator_of_its_name(chromium, tmp_path):
    write_pipeline(tmp_path, "Transpose", inputs={"x": {"dtype": "int8"}}, steps=[], outputs=["x"])
    with Server("--pipelines", tmp_path) as server:
        for link, path in [("#Transpose", "v1/pipelines/Transpose"), ("#ops/Transpose", "v1/ops/Transpose")]:
            chromium.get("about:blank")
            page = Page(chromium, f"{server.url}/{link}")
            assert page.js("[document.querySelector('#model').value, location.hash]") == [path, link]


def test_backticks_in_a_description_become_code(chromium, shipped):
    page = Page(chromium, f"{shipped.url}/#Transpose")
    assert "numpy.transpose" in page.texts("#details code")
    assert "`" not in page.texts("#request")[0]
