"""The tables of tests/data/tables, through the command."""

import pytest

CLEAN = [
    "Brc1cccnc1.OB(O)c1ccccc1>>c1ccc(-c2cccnc2)cc1",
    "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1",
    "OC(=O)c1ccccc1.CCO>>CCOC(=O)c1ccccc1",
]


@pytest.fixture
def mapped(command, tables):
    return lambda name: command("map", tables / name, "--format", "json").lines


@pytest.fixture
def maps(command):
    def of(*texts):
        lines = command("map", "-", "--format", "json", stdin="\n".join(texts)).lines
        return [line["mapped"] for line in lines]

    return of


@pytest.mark.parametrize(
    ("name", "id_column"),
    [
        ("clean.csv", "id"),
        ("excel_european.csv", "id"),
        ("title_above_header.csv", "ID"),
        ("no_header.csv", "column 1"),
        ("split_columns.tsv", "id"),
    ],
)
def test_each_form_gives_the_clean_reactions_and_ids(mapped, maps, name, id_column):
    lines = mapped(name)
    assert [line["mapped"] for line in lines] == maps(*CLEAN)
    assert [(line["status"], line[id_column]) for line in lines] == [
        ("ok", "007"),
        ("ok", "008"),
        ("ok", "009"),
    ]


@pytest.mark.parametrize(
    "name", ["clean.csv", "excel_european.csv", "title_above_header.csv", "split_columns.tsv"]
)
def test_each_form_stores_the_clean_yields(command, tables, name):
    command("collection", "add", tables / name, "--name", "lab")
    found = command("search", CLEAN[0], "--in", "lab", "-k", 3, "--format", "json").lines
    assert [line["yield"] for line in sorted(found, key=lambda e: e["source"])] == [82.5, 0, 61.25]


def test_a_title_is_said_to_be_left_out(command, tables):
    assert '"Project 12 export" above' in command("map", tables / "title_above_header.csv").stderr


def test_one_bad_row_is_rejected_with_its_cause(mapped):
    lines = mapped("one_bad_row.csv")
    assert [line["status"] for line in lines] == ["ok", "rejected", "ok", "ok"]
    assert "Brc1cccnc" in lines[1]["message"] and "ring" in lines[1]["message"]


def test_a_comma_inside_cxsmiles_shifts_no_column(mapped):
    lines = mapped("unquoted_comma.csv")
    assert [(line["status"], line["yield"]) for line in lines] == [("ok", "82.5"), ("ok", "0")]


def test_a_wrapped_product_is_rejoined(mapped, maps):
    first, second = mapped("wrapped_cell.csv")
    assert (first["status"], second["status"]) == ("repaired", "ok")
    assert [first["mapped"]] == maps("CC(=O)Cl.NCCO>>CC(=O)NCCO")


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        (
            "responses.csv",
            [
                "6 of 8 wells have a result",
                "ligand (4)",
                '"<5" (1) was read as 2.5',
                '">95" (1) was read as 97.5',
                '"trace" (1) was read as 0.5',
                '"n.d." (1) was read as no result',
            ],
        ),
        (
            "temperatures.csv",
            ["levels: temperature (4).", '"rt" was taken as 25 °C', '"reflux" is no number'],
        ),
    ],
)
def test_a_small_campaign_says_how_it_was_read(command, tables, name, phrases):
    result = command("yield", "evaluate", tables / name)
    assert result.exit_code == 1
    assert [each for each in (*phrases, "too small to model") if each not in result.stderr] == []


def test_another_encoding_must_be_named(command, tables, tmp_path):
    (path := tmp_path / "a.csv").write_text((tables / "clean.csv").read_text("utf-8"), "cp1252")
    refused = command("map", path)
    assert refused.exit_code == 1 and "not UTF-8" in refused.stderr
    assert "--encoding" in refused.stderr
    named = command("map", path, "--encoding", "cp1252", "--format", "json")
    assert named.lines[0]["note"] == "Müller"
