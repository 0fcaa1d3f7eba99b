"""`emorl ui` with the shipped weights, through its API and in Chromium."""

import csv
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
import pytest
from gradio_client import Client
from playwright.sync_api import expect, sync_playwright

from emorl import Rewriter
from emorl.styles import PAIRS

MARKUP = 'I saw <img src=x onerror="document.title=1"> there.'
expect.set_options(timeout=120_000)  # the first request may convert a model


@pytest.fixture(scope="module")
def server():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, "-m", "emorl", "ui", f"--port={port}"], stdout=subprocess.PIPE) as process:
        try:
            yield process, process.stdout.readline().decode().split()[1]
        finally:
            process.terminate()


@pytest.fixture
def page(server):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium or google-chrome on PATH")
    with sync_playwright() as playwright:
        page, outside = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.route(lambda url: not url.startswith(server[1]), lambda r: (outside.append(r.request.url), r.abort()))
        page.goto(server[1])
        yield page
        assert not outside


def test_it_listens_on_loopback_and_answers_only_to_its_own_name(server):
    process, url = server
    assert {own.laddr.ip for own in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
    with pytest.raises(HTTPError, match="400"):
        urlopen(Request(url, headers={"Host": "example.test"}))


def test_twenty_requests_at_once_each_get_their_own_answer(server):
    requests = [(f"We waited for {n} hours.", s.emotion, s.intensity) for n, s in enumerate((PAIRS * 3)[:20], 2)]
    client, alone = Client(server[1], verbose=False), Rewriter()
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda request: client.predict(*request, api_name="/rewrite"), requests))
    assert [answer["rewrite"] for answer in answers] == [alone.rewrite(*request) for request in requests]


def test_a_writer_rewrites_compares_and_reframes_and_their_text_stays_text(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_role("radio", name="joy").click()
    expect(page.locator("#result mark").first).to_be_visible()
    expect(page.locator("#result progress")).to_have_count(3)
    page.get_by_label("Text", exact=True).fill(MARKUP)
    page.get_by_role("button", name="Compare all styles").click()
    expect(page.locator("#result dd")).to_contain_text(["<img src=x"] * 8)
    assert page.title() == "emorl" and not page.locator("#result img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_role("tab", name="Reframe").click()
    page.get_by_role("button", name="Reframe").click()
    expect(page.locator("#reframed mark").first).to_be_visible()


def test_a_file_goes_up_and_its_rewrite_comes_down(page, tmp_path):
    (tmp_path / "lines.csv").write_text("id,line\n007,We left early.\n")
    page.get_by_role("tab", name="File").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "lines.csv")
    expect(page.locator("a[download='lines.csv']")).to_be_visible()
    page.get_by_role("button", name="Rewrite the file").click()
    expect(page.get_by_text("lines.csv has no column 'text'")).to_be_visible()
    page.get_by_label("The table's text column").fill("line")
    page.get_by_role("button", name="Rewrite the file").click()
    with page.expect_download(timeout=120_000) as download:
        page.locator("a[download='lines-rewritten.csv']").click()
    (row,) = csv.DictReader(download.value.path().read_text().splitlines())
    assert (row["id"], row["status"]) == ("007", "ok") and row["rewrite"] != row["line"]
