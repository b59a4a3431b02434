import gzip

import pytest

import rxnscope
from rxnscope.readers.formats import read_path
from rxnscope.readers.reading import Reading
from rxnscope.readers.rows import rows_of

CLEAN = [
    "Brc1cccnc1.OB(O)c1ccccc1>>c1ccc(-c2cccnc2)cc1",
    "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1",
    "OC(=O)c1ccccc1.CCO>>CCOC(=O)c1ccccc1",
]
A, B, C = CLEAN


def texts(path):
    return [row.fault or row.text for row in rows_of(read_path(path, Reading()), Reading())]


@pytest.mark.parametrize("name", ["clean", "excel_european", "title_above_header", "no_header"])
def test_saved_forms_give_the_clean_result(tables, name):
    assert texts(tables / f"{name}.csv") == CLEAN
    table = read_path(tables / f"{name}.csv", Reading())
    assert [row[0] for row in table.rows] == ["007", "008", "009"]


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.smi", f"# made today\n{A}\n\n{B}\tsecond\r\n{C}"),
        ("a.txt", f"{A}\r{B}\r{C}\r"),
        ("a.csv", f"Reaction\n{A}\n{B}\n{C}\n"),
        ("a.smi", f"\ufeff{A}\n\ufeff{B}\n{C}\n"),
        ("a.csv", f'rxn,note,copy\n{A},"two\nlines",{A}\n{B},,\n{C},,\n'),
        ("a.csv", f'rxn,note\n# 5" vials\n{A},a\n{B},b\n{C},c\n'),
        ("a.csv", f"sep=;\nid;rxn\n1;{A}\n2;{B}\n3;{C}\n"),
        ("a.csv", f"Exported by,Kim\n\nid,rxn\n1,{A}\n2,{B}\nid,rxn\n3,{C}\n"),
        ("a.csv", f"rxn,note\n{A},a; b; c\n{B}\n{C},d; e; f\n"),
        ("a.TSV", f"route\tsmiles\nA -> B -> C\t{A}\nx\t{B}\ny\t{C}\n"),
    ],
)
def test_more_forms(tmp_path, name, contents):
    (tmp_path / name).write_text(contents, newline="")
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(contents.encode()))
    assert texts(tmp_path / name) == texts(tmp_path / f"{name}.gz") == CLEAN


def test_one_bad_row_costs_one_row(tables):
    found = rxnscope.map_reactions(tables / "one_bad_row.csv")
    assert [(m.row, m.status) for m in found] == [(1, "ok"), (2, "rejected"), (3, "ok"), (4, "ok")]


def test_an_unquoted_comma_shifts_no_column(tables):
    table = read_path(tables / "unquoted_comma.csv", Reading())
    assert table.column("yield") == ["82.5", "0"]
    assert table.column("reaction")[0].endswith("|f:2.3,4.5|")


def test_a_wrapped_cell_is_rejoined(tables, pipeline):
    assert pipeline.map_one(texts(tables / "wrapped_cell.csv")[0]).product.smiles == "CC(=O)NCCO"


def test_a_stray_quote_swallows_no_row(tmp_path):
    (tmp_path / "a.csv").write_text(f'rxn,note\n{A},"open\n{B},fine\n{C},"shut"\n')
    assert texts(tmp_path / "a.csv") == ["A quotation mark in this row is unmatched.", B, C]


def test_other_encodings_are_named_not_guessed(tmp_path):
    (tmp_path / "a.csv").write_text(f"rxn,by\n{A},Müller\n", "cp1252")
    with pytest.raises(rxnscope.InputError, match="--encoding"):
        read_path(tmp_path / "a.csv", Reading())
    assert read_path(tmp_path / "a.csv", Reading(encoding="cp1252")).column("by") == ["Müller"]


@pytest.mark.parametrize(
    ("name", "contents", "first_cells"),
    [
        ("a.smi", f"{A}\n#N/A\n# a comment\n{B}\n", [A, "#N/A", B]),
        ("a.csv", f"rxn\n{A}\n#REF!\n{B}\n", [A, "#REF!", B]),
        ("a.csv", f"a,broken,82\nb,{A},5\n", ["a", "b"]),
        ("a.csv", f"a,X>>Y\nb,{A}\n", ["a", "b"]),
        ("a.csv", f'rxn,note\n{A},"open\n{B},shut"\n', [A, B]),
        ("a.csv", "base,base,base\nCsF,KF,\nKF,CsF,5\n", ["CsF", "KF"]),
        ("a.csv", "well,base,yield\nA1,CsF,no reaction,x,y,z\nA2,CsF,5\n", ["A1", "A2"]),
    ],
)
def test_no_row_is_taken_for_a_comment_a_header_or_a_cell(tmp_path, name, contents, first_cells):
    (tmp_path / name).write_text(contents)
    assert [row[0] for row in read_path(tmp_path / name, Reading()).rows] == first_cells
