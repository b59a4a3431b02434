"""The real app, in a real browser."""

import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

QUIET = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-quic"]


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


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    call = [sys.executable, "-m", "rxnscope", "app", "--no-browser", f"--port={port}"]
    environment = os.environ | {"RXNSCOPE_HOME": str(tmp_path_factory.mktemp("home"))}
    with subprocess.Popen(call, env=environment) as process:
        for _ in range(600):
            with socket.socket() as probe:
                if process.poll() is not None or not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
        process.terminate()


@pytest.fixture
def page(browser, server):
    """Fails the test if the page shows a traceback or asks any other host for anything."""
    page = browser.new_page(viewport={"width": 1440, "height": 1100}, base_url=server)
    page.set_default_timeout(60_000)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    yield page
    assert page.get_by_test_id("stException").count() == 0
    assert not [url for url in asked if not url.startswith((server, "data:", "blob:"))]
    page.close()


@pytest.fixture
def on_map(page):
    """Where a point of the first chart's map is on the screen."""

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
