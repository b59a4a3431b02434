"""Seconds from launch to the first result, and the memory of the running app.

python benchmarks/launch.py

"First ever" starts with an empty numba cache, as after an install.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time

import psutil
from playwright.sync_api import sync_playwright

SUZUKI = "OB(O)c1ccccc1.Brc1cccnc1>>c1ccc(-c2cccnc2)cc1"


def app(browser, environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    page, start = browser.new_page(), time.perf_counter()
    call = [sys.executable, "-m", "rxnscope", "app", "--no-browser", f"--port={port}"]
    server = subprocess.Popen(call, env=environment, stdout=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.05)
        page.goto(f"http://127.0.0.1:{port}")
        page.locator(".st-key-card-hit-1 img").wait_for(timeout=90_000)
        seconds = time.perf_counter() - start
        page.locator(".js-plotly-plot").wait_for()
        return f"{seconds:.1f} s, {psutil.Process(server.pid).memory_info().rss / 1e9:.2f} GB"
    finally:
        server.terminate()
        page.close()


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as cache:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        print("app, first ever:", app(browser, environment))
        print("app:", app(browser, environment))
        start = time.perf_counter()
        call = [sys.executable, "-m", "rxnscope", "search", SUZUKI]
        subprocess.run(call, env=environment, check=True, capture_output=True)
        print(f"command: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
