import re

import pandas as pd
import pytest

expect = pytest.importorskip("playwright.sync_api").expect
MARKUP = "<img src=//example.invalid/x> ![a](http://example.invalid/a.png)"


def test_upload_lasso_and_download(page, reactions, upload, lasso, settled, download):
    table = pd.DataFrame({"id": MARKUP, "reaction": [*reactions, MARKUP], MARKUP: MARKUP})
    name = "**my** <b>eln :red[1] www.example.invalid.csv"
    page.goto("/collections")
    upload(page, name, table.to_csv(index=False))
    expect(page.locator(".headline")).to_have_text(name)
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".notice").first).to_contain_text("1 rejected")
    expect(page.locator("[class*=st-key-card-row]").first).to_contain_text(MARKUP)
    settled()

    everything = pd.read_csv(download("Annotated table"))
    edge = everything.x.median() + 0.5
    page.locator(".js-plotly-plot").first.scroll_into_view_if_needed()
    lasso((0, 0), (edge, 0), (edge, 100), (0, 100))
    inside = everything.row[everything.x < edge].tolist()
    expect(page.get_by_text(f"{len(inside)} rows selected")).to_be_visible()
    settled()
    assert pd.read_csv(download("Download the selection")).row.tolist() == inside
    page.get_by_role("radio", name="Rejected (1)").click()
    expect(page.locator("table.plain")).to_contain_text("<img src=")
    settled()
    assert pd.read_csv(download("Download them")).reaction.tolist() == [MARKUP]

    report = download("HTML report").read_text()
    page.set_content(report)
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect(page.locator(".card").first).to_contain_text(MARKUP)


def test_upload_a_plate_fit_predict_and_plan(page, plate, settled, download):
    table = pd.read_csv(plate).rename(columns={"base": f"base {MARKUP}"})
    table.replace({"dppf": MARKUP}).to_csv(plate, index=False)
    page.goto("/plates")
    page.locator("input[type=file]").set_input_files(plate)
    expect(page.locator("[class*=st-key-wells] .scatterlayer .point")).to_have_count(len(table))
    settled()
    page.get_by_role("button", name="Fit and validate").click()
    expect(page.get_by_text("fills gaps among known components well")).to_be_visible()
    settled()
    page.get_by_role("radio", name="Predict").click()
    expect(page.locator(".headline").first).to_have_text(
        re.compile(r"Predicted yield: [\d.]+ 90% interval")
    )
    expect(page.locator("label", has_text="base")).to_contain_text(re.compile("<.?img src"))
    settled()
    page.locator("input[type=file]").set_input_files(plate)
    assert pd.read_csv(download("Download the predictions")).prediction.corr(table["yield"]) > 0.95
    page.get_by_role("radio", name="Next plate").click()
    found = pd.read_csv(download("Download the next plate"))
    assert (
        found.well[0] == "A1" and found["yield"].isna().all() and found.temperature.nunique() == 1
    )
