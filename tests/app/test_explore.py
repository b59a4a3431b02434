import re
from contextlib import suppress
from urllib.parse import quote

import pandas as pd
import pytest

import rxnscope

expect = pytest.importorskip("playwright.sync_api").expect
NITRO = "N#Cc1ccc([N+](=O)[O-])cc1>>N#Cc1ccc(N)cc1"


def test_click_and_lasso_the_map_and_download(page, on_map, lasso, settled, download):
    page.goto("/?q=" + quote(NITRO))
    first = page.locator(".st-key-card-hit-1 img")
    expect(first).to_have_attribute("alt", re.compile(r"\[N\+]"))
    assert first.evaluate("image => image.naturalWidth") > 100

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
    expect(chosen).to_be_in_viewport()
    settled()
    page.get_by_text("Lasso a region").click()
    expect(page.locator(".st-key-map-True canvas").first).to_be_attached()
    settled()
    plot.scroll_into_view_if_needed()
    lasso((40, 40), (60, 40), (60, 60), (40, 60))
    expect(page.get_by_text(re.compile(r"[\d,]+ reactions in this region"))).to_be_visible()


def test_the_worked_example_then_markup_as_text_then_the_class(page, paste, settled):
    page.goto("/?focus=7&k=x")
    expect(page.locator(".st-key-card-hit-10")).to_be_attached()
    paste(page, "<b>aspirin</b> ![x](http://example.invalid/x.png)")
    expect(page.locator(".notice.error")).to_contain_text("<b>aspirin</b> ![x]")

    paste(page, "Brc1cccnc1.OB(O)c1ccccc1>C1CCOC1>c1ccc(-c2cccnc2)cc1")
    settled()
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
    page.goto("/?tab=Conditions&in=library&q=" + quote(NITRO))
    recipe = page.locator("[class*=st-key-recipe]", has_text="Pd/C, H2").first
    recipe.get_by_text("Show the closest examples").click()
    example = recipe.locator("[class*=st-key-card-example]").first
    expect(example).to_contain_text("Pd/C")
    expect(page.locator("table.plain")).to_contain_text("nitrile")
    settled()
    example.get_by_role("button").click()
    expect(page.locator(".st-key-q input")).to_have_value(re.compile(r"\[Pd]"))
    settled()
    page.go_back()
    expect(page.locator(".st-key-q input")).to_have_value(NITRO)


def test_eight_sessions_at_once_each_get_their_own_answer(page):
    texts = [
        NITRO,
        "CC(=O)Cl.NCc1ccco1>>CC(=O)NCc1ccco1",
        "Brc1cncnc1.OB(O)c1ccsc1>>c1ncc(-c2ccsc2)cn1",
        "O=Cc1ccc(F)cc1>>OCc1ccc(F)cc1",
        "CCOC(=O)c1cccnc1>>OC(=O)c1cccnc1",
        "CC(C)(C)OC(=O)N1CCC(F)CC1>>FC1CCNCC1",
        "Oc1ccc(Cl)cc1.BrCC#C>>C#CCOc1ccc(Cl)cc1",
        "CSc1ccc(Br)cc1>>CS(=O)(=O)c1ccc(Br)cc1",
    ]
    right = [rxnscope.search([text], k=1)[0].reaction.split(">")[-1] for text in texts]
    assert len(set(right)) == 8
    tabs = [page, *(page.context.new_page() for _ in texts[1:])]
    for tab in tabs:  # a page with an error on it has no map, which is slow to draw eight times
        tab.goto("/?k=1&q=-", wait_until="commit")
    for tab, text in zip(tabs, texts, strict=True):
        expect(tab.locator(".notice.error")).to_be_attached()
        tab.route("**/PlotlyChart*", lambda route: None)
        tab.locator(".st-key-q input").fill(text)
    for tab in tabs:
        tab.keyboard.press("Enter")
    for tab, text, product in zip(tabs, texts, right, strict=True):
        first = tab.locator(".st-key-card-hit-1 img")
        expect(first).to_have_attribute("alt", re.compile(f"{re.escape(product)}$"))
        expect(tab.locator(".st-key-q input")).to_have_value(text)
