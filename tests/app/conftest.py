"""The real app: in a real browser, or in this process where no browser is needed."""

import html
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

import rxnscope.app

QUIET = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-quic"]
# With no graphics card a map takes seconds to draw, so only the tests that use one draw it.
NO_MAPS = """{
    const canvas = HTMLCanvasElement.prototype, real = canvas.getContext;
    canvas.getContext = function (kind, ...rest) {
        return kind.includes("webgl") && !window.drawMaps ? null : real.call(this, kind, ...rest);
    };
}"""


@pytest.fixture(scope="session")
def browser():
    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


class Server(NamedTuple):
    port: int
    pid: int
    environment: dict[str, str]

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def asked(self):
        """What the process has tried to reach; see `watched/sitecustomize.py`."""
        return Path(self.environment["WATCHED_LOG"]).read_text()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Fails the run if the server tried to reach anything during any test."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    call = [sys.executable, "-m", "rxnscope", "app", "--no-browser", f"--port={port}"]
    (log := tmp_path_factory.mktemp("watched") / "log").touch()
    paths = [str(Path(__file__).with_name("watched")), os.environ.get("PYTHONPATH")]
    environment = os.environ | {
        "RXNSCOPE_HOME": str(tmp_path_factory.mktemp("home")),
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "WATCHED_LOG": str(log),
    }
    with subprocess.Popen(call, env=environment) as process:
        for _ in range(600):
            with socket.socket() as probe:
                if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        yield (running := Server(port, process.pid, environment))
        process.terminate()
    assert not running.asked()


@pytest.fixture(scope="session")
def window(browser, server):
    """Shared, so that the app's scripts are fetched and compiled once."""
    window = browser.new_context(
        viewport={"width": 1440, "height": 1100}, base_url=server.url, reduced_motion="reduce"
    )
    window.set_default_timeout(60_000)
    window.add_init_script(NO_MAPS)
    return window


@pytest.fixture
def page(window, server):
    """Fails the test if any tab shows a traceback or asks any other host for anything."""
    asked = []

    def note(request):
        asked.append(request.url)

    window.on("request", note)
    yield window.new_page()
    window.remove_listener("request", note)
    tracebacks = []
    for tab in window.pages:
        tracebacks += tab.get_by_test_id("stException").all_inner_texts()
        tab.close()
    assert not tracebacks
    assert not [url for url in asked if not url.startswith((f"{server.url}/", "data:", "blob:"))]


@pytest.fixture
def paste():
    def into(page, text):
        box = page.locator(".st-key-q input")
        box.fill(text)
        box.press("Enter")

    return into


class Visit:
    """A session with no browser. Each step fails if the page shows a traceback."""

    def __init__(self, path="explore", **query):
        self.app = AppTest.from_file(Path(rxnscope.app.__file__).with_name("main.py"))
        self.app._page_hash = calc_hash(path)  # `switch_page` finds only pages that are files
        self.go(**query)

    def run(self):
        self.app.run(timeout=120)
        assert not [each.value for each in self.app.exception]
        return self

    def go(self, **query):
        self.app.query_params = query
        return self.run()

    def upload(self, name, data):
        self.app.file_uploader[0].set_value((name, data, "text/plain"))
        return self.run()

    def click(self, label):
        next(each for each in self.app.button if each.label.startswith(label)).click()
        return self.run()

    def text(self, having=""):
        """Of the HTML fragments that hold `having`, such as a class's name."""
        bodies = (each.proto.body for each in self.app.get("html"))
        shown = " ".join(b for b in bodies if having in b and not b.startswith("<style"))
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", shown)).split())

    @property
    def error(self):
        return self.text('class="notice error"')


@pytest.fixture(scope="session")
def visit():
    return Visit


@pytest.fixture
def on_map(page):
    """Where a point of the first chart's map is on the screen."""
    page.add_init_script("window.drawMaps = true")

    def pixel(x, y):
        return page.locator(".js-plotly-plot").first.evaluate(
            """(plot, [x, y]) => {
                const box = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
                return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
            }""",
            [x, y],
        )

    return pixel


@pytest.fixture
def lasso(page, on_map):
    def draw(*corners):
        page.mouse.move(*on_map(*corners[0]))
        page.mouse.down()
        for corner in corners[1:]:
            page.mouse.move(*on_map(*corner), steps=3)
        page.mouse.up()

    return draw


@pytest.fixture
def settled(page):
    from playwright.sync_api import expect

    def wait():
        page.wait_for_timeout(300)
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )

    return wait


@pytest.fixture
def download(page):
    def fetch(label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
        return started.value.path()

    return fetch


@pytest.fixture
def upload():
    """On the Collections page, which other tests may have added to."""

    def give(page, name, text):
        add = page.get_by_role("button", name="Add a file")
        add.or_(page.locator(".welcome")).wait_for()
        if add.count():
            add.click()
        file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
        page.locator("input[type=file]").set_input_files(file)

    return give
