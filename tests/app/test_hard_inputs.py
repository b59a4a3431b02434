"""Every case in data/reactions.csv and data/tables, through the pages."""

import json
import re

import pandas as pd
import pytest

import rxnscope

SAME = ("clean.csv", "excel_european.csv", "title_above_header.csv", "no_header.csv")
PRODUCTS = ["c1ccc(-c2cccnc2)cc1", "CC(=O)NCc1ccccc1", "CCOC(=O)c1ccccc1"]


@pytest.fixture
def imported(visit, tables):
    def rows(name, data=None):
        page = visit("collections").upload(name, data or (tables / name).read_bytes())
        page.click("Import")
        assert not page.error
        return page, page.go(tab="Table").app.dataframe[0].value

    return rows


def cards(page):
    """Each row's product and the facts under it, in the file's order."""
    shown = page.go(order="As in the file").app.get("html")
    drawn = (re.search(r'alt="[^"]*(?:→ |&gt;)([^"]*)"', each.proto.body) for each in shown)
    return [found[1] for found in drawn if found], page.text('class="drawing')


def test_each_pasted_reaction_shows_what_the_library_found(visit, hard):
    """`test_hard_reactions.py` checks those findings against what each case must give."""
    found = rxnscope.map_reactions([case["input"] for case in hard.values()])
    page, places = visit(q="-"), {}

    def place(text):
        page.go(q=text, k="1", colour="False")
        *_, near, star = json.loads(page.app.get("plotly_chart")[0].proto.spec)["data"]
        return pytest.approx([*star["x"], *star["y"], *near["x"], *near["y"]], abs=0.01)

    for (kind, case), result in zip(hard.items(), found, strict=True):
        if kind == "no arrow":
            assert "This is a molecule" in page.go(q=case["input"]).text()
        elif case["outcome"] == "rejected":
            assert page.go(q=case["input"]).error == result.message, kind
        else:
            if (plain := case["same_as"]) and plain not in places:
                places[plain] = place(plain).expected
            here = place(case["input"])
            assert not plain or places[plain] == here, kind
            assert not page.error and page.app.code[0].value == result.mapped, kind
            assert f"Changes {result.changes} " in page.text(), kind
            assert " ".join(result.message.split()) in page.text(), kind


def test_hydrogen_keeps_its_attention_bar(visit, hard):
    page = visit(q=hard["hydrogen gas"]["input"], tab="Class", k="1")
    assert re.search(r"\bH2 \d+%", page.text("bar attention"))


def test_each_uploaded_reaction_gets_its_status(imported, hard):
    table = pd.DataFrame({"reaction": [case["input"] for case in hard.values()], "id": list(hard)})
    _, rows = imported("hard.csv", table.to_csv(index=False).encode())
    assert rows["id"].tolist() == list(hard)
    for case, status in zip(hard.values(), rows["status"], strict=True):
        assert status in {"usable": ("ok", "repaired")}.get(case["outcome"], [case["outcome"]])


@pytest.mark.parametrize("name", [*SAME, "split_columns.tsv"])
def test_the_same_three_reactions(imported, name):
    page, rows = imported(name)
    products, facts = cards(page)
    assert rows["status"].tolist() == ["ok"] * 3 and products == PRODUCTS
    if name != "no_header.csv":
        assert re.findall(r"Yield ([\d.]+)%", facts) == ["82.5", "0", "61.2"]
        assert re.findall(r"Source (\d+)", facts) == ["007", "008", "009"]


def test_one_bad_row(imported):
    page, rows = imported("one_bad_row.csv")
    assert rows["status"].tolist() == ["ok", "rejected", "ok", "ok"]
    assert '2 x Brc1cccnc>>CC Reactant 1, "Brc1cccnc"' in page.go(tab="Rejected").text("<table")


def test_an_unquoted_comma_shifts_no_column(imported):
    page, _ = imported("unquoted_comma.csv")
    products, facts = cards(page)
    assert products == PRODUCTS[:2] and re.findall(r"Yield ([\d.]+)%", facts) == ["82.5", "0"]


def test_a_wrapped_cell_is_rejoined(imported):
    assert cards(imported("wrapped_cell.csv")[0])[0] == ["CC(=O)NCCO", PRODUCTS[1]]


def test_responses_in_words(visit, tables):
    page = visit("plates").upload("responses.csv", (tables / "responses.csv").read_bytes())
    said = page.text("notice")
    assert "6 of 8 wells" in said and "ligand (4)" in said
    assert all(f'"{cell}" (1) was read as' in said for cell in ("<5", ">95", "n.d.", "trace"))
    assert "too small to model" in page.click("Fit").error


def test_temperatures(visit, tables):
    page = visit("plates").upload("temperatures.csv", (tables / "temperatures.csv").read_bytes())
    said = page.text("notice")
    assert "reflux" in said and re.search(r'"rt".*25', said)
    ticks = json.loads(page.app.get("plotly_chart")[-1].proto.spec)["layout"]["yaxis"]["ticktext"]
    assert {"25", "60", "80"} <= set(ticks)


def test_another_encoding_is_asked_for_and_then_read(visit, tables):
    data = (tables / "clean.csv").read_text(encoding="utf-8").encode("cp1252")
    page = visit("collections").upload("old.csv", data)
    assert "not UTF-8" in page.error
    page.app.selectbox("file-encoding").set_value("cp1252")
    page.run().click("Import")
    assert page.go(tab="Table").app.dataframe[0].value["note"][0] == "Müller"
