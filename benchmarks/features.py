"""Seconds for every feature through each interface, at a usual size and at ten times that.

python benchmarks/features.py DRFP_DATA [library] [command] [app]

The library and the app are warm; the command includes starting it. The app runs in Chromium, and is
timed from the click or the address to the last picture. It takes one reaction at a time, so there
the size of a search is its number of neighbours. Maps are not drawn: with no graphics card that
would time the browser's software renderer.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import sync_playwright
from shared import served

import rxnscope
from rxnscope.examples import PLATES
from rxnscope.pictures.report import report_of
from rxnscope.pipeline import Pipeline

ROWS, QUERIES, WELLS, PLATE = 1000, 10, 384, 24
NO_MAPS = "HTMLCanvasElement.prototype.getContext = () => null"
BY_ROW = {"map": ROWS, "embed": ROWS, "classify": ROWS, "project": ROWS}
BY_ROW |= {"search": QUERIES, "conditions": QUERIES}


class Inputs:
    """Each file has reactions that no earlier one had, so that no cache helps."""

    def __init__(self, drfp, folder):
        table = pd.read_csv(drfp / "uspto_yields_above.csv", usecols=["rxn", "yield"])
        self.table, self.folder = table.sample(frac=1, random_state=7), folder
        self.plate = pd.read_csv(next(iter(PLATES.values()))).sample(frac=1, random_state=7)

    def reactions(self, count):
        rows, self.table = self.table[:count], self.table[count:]
        rows.to_csv(path := self.folder / f"eln{len(self.table)}.csv", index_label="id")
        return path

    def wells(self, count):
        self.plate[:count].to_csv(path := self.folder / f"wells{count}.csv", index=False)
        return path


def seconds(function, *arguments, **settings):
    start = time.perf_counter()
    function(*arguments, **settings)
    return time.perf_counter() - start


def library(inputs, times):
    name, wells = f"library {times}", inputs.wells(WELLS * times)
    rxnscope.conditions(inputs.reactions(3)), rxnscope.add_to_collection("w", inputs.reactions(3))
    rxnscope.remove_collection("w")
    for feature, size in BY_ROW.items():
        function = getattr(rxnscope, feature.replace("map", "map_reactions"))
        yield feature, seconds(function, inputs.reactions(size * times))
    yield "import", seconds(rxnscope.add_to_collection, name, inputs.reactions(ROWS * times))
    yield "table", seconds(lambda: rxnscope.open_collection(name).annotated)
    yield "report", seconds(report_of, rxnscope.open_collection(name), Pipeline.shipped())
    yield "fit", seconds(rxnscope.fit_yields, name, wells)
    yield "predict", seconds(rxnscope.predict_yields, name, wells)
    yield (
        "suggest",
        seconds(rxnscope.suggest_plate, name, rxnscope.Plan(wells=PLATE * min(times, 4))),
    )


def command(inputs, times):
    def run(*arguments):
        call = [sys.executable, "-m", "rxnscope", *map(str, arguments)]
        return seconds(subprocess.run, call, check=True, capture_output=True)

    name, wells, out = f"command {times}", inputs.wells(WELLS * times), inputs.folder / "out.csv"
    for feature, size in BY_ROW.items():
        yield feature, run(feature, inputs.reactions(size * times), "-o", out)
    yield "import", run("collection", "add", inputs.reactions(ROWS * times), "--name", name)
    yield "table", run("collection", "export", name, "-o", out)
    yield "report", run("collection", "report", name, "-o", out.with_suffix(".html"))
    yield "fit", run("yield", "fit", wells, "--name", name)
    yield "predict", run("yield", "predict", name, wells, "-o", out)
    yield "suggest", run("yield", "suggest", name, "-n", PLATE * min(times, 4), "-o", out)


def app(inputs, times):
    def settle(selector):
        page.locator(selector).first.wait_for()
        page.locator("[data-test-script-state=notRunning]").wait_for()
        assert not page.locator(".notice.error, [data-testid=stException]").count()

    def visit(path, selector, **query):
        page.goto(f"{url}/{path}?{urlencode(query)}")
        settle(selector)

    def usable(count):
        texts = pd.read_csv(inputs.reactions(3 * count)).rxn
        return texts[[each.status == "ok" for each in rxnscope.map_reactions(texts)]][:count]

    def paste(text):
        earlier = page.locator("[data-testid=stCode]").first.text_content()
        page.locator(".st-key-q input").fill(text)
        page.keyboard.press("Enter")
        page.wait_for_function(
            "old => (document.querySelector('[data-testid=stCode]')?.textContent ?? old) != old",
            arg=earlier,
        )
        settle(".headline")

    def store(path, button, selector):
        page.locator("input[type=file]").first.set_input_files(path)
        page.get_by_role("button", name=button).click()
        settle(selector)

    def fetch(label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
        started.value.path()

    wells = inputs.wells(WELLS * times)
    with sync_playwright() as playwright, served(os.environ) as (url, _):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(NO_MAPS)
        page.set_default_timeout(50_000)
        tabs = {"search": "Precedents", "conditions": "Conditions", "classify": "Class"}
        for feature, tab in list(tabs.items())[: 3 if times == 1 else 1]:
            visit("", ".headline", tab=tab, k=QUERIES * times)
            yield feature, sorted(seconds(paste, text) for text in usable(3))[1]
        visit("collections", "input[type=file] >> xpath=..")
        yield "import", seconds(store, inputs.reactions(ROWS * times), "Import", ".tiles")
        yield "table", seconds(fetch, "Annotated table")
        yield "report", seconds(fetch, "HTML report")
        visit("plates", ".welcome")
        yield "fit", seconds(store, wells, "Fit and validate", "text=How far to trust it")
        page.get_by_role("radio", name="Predict").click()
        settle("text=Predicted")
        start = time.perf_counter()
        page.locator("input[type=file]").set_input_files(wells)
        fetch("Download the predictions")
        yield "predict", time.perf_counter() - start
        plan = {"campaign": wells.stem, "view": "Next plate", "plan-wells": PLATE * min(times, 4)}
        yield "suggest", seconds(visit, "plates", "text=Download the next plate", **plan)


def main():
    interfaces = {each.__name__: each for each in (library, command, app)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drfp", type=Path)
    parser.add_argument("interfaces", nargs="*", default=list(interfaces))
    args, found = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(args.drfp, Path(folder))
        for name in args.interfaces:
            for times in (1, 10):
                os.environ["RXNSCOPE_HOME"] = f"{folder}/{name}{times}"
                found[name, f"{times}x"] = dict(interfaces[name](inputs, times))
    print(pd.DataFrame(found).round(2).to_string())


if __name__ == "__main__":
    main()
