"""Seconds from launch to the first result, and the memory of the running app.

python benchmarks/launch.py

"First ever" starts with an empty numba cache, as after an install.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time

import psutil
from playwright.sync_api import sync_playwright
from shared import served

SUZUKI = "OB(O)c1ccccc1.Brc1cccnc1>>c1ccc(-c2cccnc2)cc1"


def app(browser, environment):
    page, start = browser.new_page(), time.perf_counter()
    with served(environment) as (url, server):
        page.goto(url)
        page.locator(".st-key-card-hit-1 img").wait_for(timeout=90_000)
        seconds = time.perf_counter() - start
        page.locator(".js-plotly-plot").wait_for()
        memory = psutil.Process(server.pid).memory_info().rss / 1e9
    page.close()
    return f"{seconds:.1f} s, {memory:.2f} GB"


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
