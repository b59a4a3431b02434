import re
from contextlib import suppress
from urllib.parse import quote

import pandas as pd
import pytest

expect = pytest.importorskip("playwright.sync_api").expect
NITRO = "N#Cc1ccc([N+](=O)[O-])cc1>>N#Cc1ccc(N)cc1"


def paste(page, text):
    box = page.locator(".st-key-q input")
    box.fill(text)
    box.press("Enter")


def test_paste_click_lasso_follow_and_download(page, on_map, lasso, settled, download):
    page.goto("/")
    expect(page.locator(".st-key-card-hit-10 img")).to_be_attached()  # the worked example
    paste(page, NITRO)
    first = page.locator(".st-key-card-hit-1 img")
    expect(first).to_have_attribute("alt", re.compile(r"\[N\+]"))
    assert first.evaluate("image => image.naturalWidth") > 100

    page.reload()
    expect(page.locator(".st-key-q input")).to_have_value(NITRO)
    expect(page.locator(".js-plotly-plot canvas").first).to_be_attached()
    settled()
    assert pd.read_csv(download("Download these as CSV"))["rank"].tolist() == list(range(1, 11))

    plot = page.locator(".js-plotly-plot").first
    plot.scroll_into_view_if_needed()
    x, y = plot.evaluate("p => { const t = p._fullData[2]; return [t.x[40], t.y[40]] }")
    chosen = page.locator("[class*=st-key-card-point] img")
    for _ in range(6):  # on a busy machine, a click can come before the chart is listening
        page.mouse.move(*on_map(x, y), steps=2)
        page.wait_for_timeout(500)
        page.mouse.click(*on_map(x, y), delay=50)
        with suppress(AssertionError):
            expect(chosen).to_be_attached(timeout=8000)
            break
    assert chosen.count() == 1
    settled()
    page.get_by_text("Lasso a region").click()
    expect(page.locator(".st-key-map-True canvas").first).to_be_attached()
    settled()
    lasso((40, 40), (60, 40), (60, 60), (40, 60))
    expect(page.get_by_text(re.compile(r"[\d,]+ reactions in this region"))).to_be_visible()

    third = page.locator(".st-key-card-hit-3")
    product = third.locator("img").get_attribute("alt").split(" → ")[1]
    third.get_by_role("button").click()
    expect(page.locator(".drawing.large img")).to_have_attribute(
        "alt", re.compile(re.escape(product))
    )
    expect(page.locator(".st-key-q input")).not_to_have_value(NITRO)
    settled()
    page.go_back()
    expect(page.locator(".st-key-q input")).to_have_value(NITRO)


def test_markup_shows_as_text(page):
    page.goto("/?focus=7&k=x")
    expect(page.locator(".st-key-card-hit-10")).to_be_attached()
    paste(page, "<b>aspirin</b> ![x](http://example.invalid/x.png)")
    expect(page.locator(".notice.error")).to_contain_text("<b>aspirin</b> ![x]")


def test_the_class_has_a_bar_for_each_molecule(page):
    page.goto("/?q=" + quote("Brc1cccnc1.OB(O)c1ccccc1>C1CCOC1>c1ccc(-c2cccnc2)cc1"))
    page.get_by_role("radio", name="Class", exact=True).click()
    expect(page.get_by_text("Suzuki coupling › Bromo Suzuki coupling")).to_be_visible()
    expect(page.locator(".bar.attention img")).to_have_count(4)
    expect(page.locator(".bar.attention").nth(2)).to_contain_text("THF")
    widths = [
        bar.bounding_box()["width"] for bar in page.locator(".bar.attention .track div").all()
    ]
    assert widths[1] > widths[2]
    expect(page.locator(".bar.pair")).to_have_count(3)


def test_from_a_reaction_to_a_recipe_to_an_example(page, settled):
    page.goto("/")
    paste(page, NITRO)
    settled()
    page.get_by_role("radio", name="Conditions").click()
    recipe = page.locator("[class*=st-key-recipe]", has_text="Pd/C, H2").first
    recipe.get_by_text("Show the closest examples").click()
    example = recipe.locator("[class*=st-key-card-example]").first
    expect(example).to_contain_text("Pd/C")
    expect(page.locator("table.plain")).to_contain_text("nitrile")
    settled()
    example.get_by_role("button").click()
    expect(page.locator(".st-key-q input")).to_have_value(re.compile(r"\[Pd]"))
