"""A reload, the back button or a second tab loses nothing and mixes nothing up."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import rxnscope
from rxnscope.app import held

expect = pytest.importorskip("playwright.sync_api").expect
NITRO = "N#Cc1ccc([N+](=O)[O-])cc1>>N#Cc1ccc(N)cc1"
ELN = "id,reaction,yield,purity\nA,CCO>>CC=O,80,91\nB,CCCO>>CCC=O,70,92\n"


def test_explore_is_as_it_was_left(page, paste, settled):
    def check(tab):
        expect(page.locator(".st-key-q input")).to_have_value(NITRO)
        expect(page.get_by_role("radio", name=tab)).to_be_checked()
        expect(page.get_by_role("button", name="Filters (1)")).to_be_visible()
        settled()

    page.goto("/?k=1&q=-")
    paste(page, NITRO)
    expect(page.locator(".st-key-card-hit-1")).to_be_attached()
    settled()
    page.locator(".st-key-focus").get_by_role("slider").press("ArrowRight")
    page.wait_for_url("**focus=0.55*")
    settled()
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("SMARTS in the product").fill("C#N")
    page.keyboard.press("Enter")
    check("Precedents")
    page.keyboard.press("Escape")
    page.get_by_role("radio", name="Why").click()
    expect(page.get_by_text("at focus 0.55")).to_be_visible()

    page.reload()
    check("Why")
    page.go_back()
    check("Precedents")
    page.get_by_role("link", name="Plates").click()
    expect(page.locator(".welcome")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    check("Precedents")
    expect(page.locator(".st-key-focus")).to_contain_text("0.55")


def test_an_upload_outlives_a_reload_and_is_imported_once(page, upload, settled):
    page.goto("/collections")
    upload(page, "twice.csv", ELN)
    name = page.get_by_label("Collection to make")
    name.fill("once")
    name.press("Enter")
    page.wait_for_url("**file-name=once*")
    settled()
    grid = page.get_by_test_id("stDataFrame").bounding_box()
    for _ in range(2):  # the role of "id"; the first click selects the cell
        page.mouse.click(grid["x"] + grid["width"] / 2, grid["y"] + 52, delay=50)
        page.wait_for_timeout(300)
    page.get_by_role("option", name="ignore").click()
    page.wait_for_url("**file-role=ignore*")

    page.reload()
    expect(name).to_have_value("once")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_role("button", name="Import")).to_be_visible()
    for tab in (page, other):
        tab.get_by_role("button", name="Import").click()
        expect(tab.locator(".notice")).to_contain_text('"once" now has 2 rows')
        card = tab.locator(".st-key-card-row-0")
        expect(card).to_contain_text("80%")
        expect(card).not_to_contain_text("Source")


def test_a_file_is_stored_once_by_two_sessions_at_a_time():
    file, calls, both = held.find(held.hold("a.csv", b"x")), [], threading.Barrier(2)

    def store():
        calls.append(threading.Event().wait(0.1))
        return held.Stored("a", "done")

    def session(_):
        both.wait()
        return file.store_once(store)

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(session, range(2))) == {("a", "done")} and len(calls) == 1


def test_a_file_that_made_room_for_newer_ones_is_asked_for_again(visit):
    token = held.hold("old.csv", ELN.encode())
    assert "old.csv" in visit("collections", file=token).text()
    for _ in range(100):
        held.hold("new.csv", b"")
    assert "Upload it again" in visit("collections", file=token).text()


def test_another_tab_neither_swaps_the_collection_nor_redirects_a_deletion(visit):
    rxnscope.add_to_collection("b", ["CCO>>CC=O"])
    page = visit("collections", tab="Table")
    rxnscope.add_to_collection("a", ["CCO>>CC=O"])
    assert page.run().app.selectbox("name").value == "b"
    page.go(name="b", tab="Table")
    rxnscope.remove_collection("b")
    assert 'no collection "b"' in page.click("Delete").text()
    assert rxnscope.list_collections() == ["a"]


def test_a_campaigns_settings_are_in_its_link_and_stay_with_it(visit, plate, home):
    rxnscope.fit_yields("first", plate, model="process")
    shutil.copytree(home / "campaigns/first", home / "campaigns/second")
    page = visit("plates", campaign="first", view="Next plate")
    page.app.number_input("plan-wells").set_value(3)
    barred = next(each for each in page.app.multiselect if "XPhos" in each.options)
    barred.set_value(["XPhos", "SPhos"])
    planned = page.run().app.dataframe[0].value
    assert len(planned) == 3 and not {"XPhos", "SPhos"} & set(planned["ligand"])
    assert visit("plates", **page.app.query_params).app.dataframe[0].value.equals(planned)

    page.app.selectbox("campaign").set_value("second")
    assert {"XPhos", "SPhos"} & set(page.run().app.dataframe[0].value["ligand"])


def test_a_collection_and_a_campaign_may_share_a_name(visit, plate):
    rxnscope.fit_yields("lab", plate, model="process")
    rxnscope.add_to_collection("lab", ["CCO>>CC=O"] * 100 + [NITRO])
    assert "Similarity" in visit(q=NITRO, k="2", **{"in": "lab"}).text()
