import gzip
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rdkit import Chem
from rdkit.Chem import rdChemReactions, rdDepictor

import rxnscope
from rxnscope import InputError, Reading, export
from rxnscope.readers.formats import read_path

SUZUKI = "Brc1cccnc1.OB(O)c1ccccc1>>c1ccc(-c2cccnc2)cc1"
CHIRAL = "C[C@H](N)c1ccc2[nH]ccc2c1.CC(=O)Cl>CCN(CC)CC>CC(=O)N[C@@H](C)c1ccc2[nH]ccc2c1"


def maps(source, **reading):
    return [each.mapped for each in rxnscope.map_reactions(source, reading=Reading(**reading))]


def block(text, v3000):
    drawn = rdChemReactions.ReactionFromSmiles(text)
    for mol in (*drawn.GetReactants(), *drawn.GetProducts()):
        Chem.SanitizeMol(mol)
        rdDepictor.Compute2DCoords(mol)
        Chem.Kekulize(mol, clearAromaticFlags=True)  # as drawing programs save it
    return rdChemReactions.ReactionToRxnBlock(drawn, separateAgents=True, forceV3000=v3000)


def test_split_columns_are_the_clean_reactions(tables):
    assert maps(tables / "split_columns.tsv") == maps(tables / "clean.csv")


def test_surf_with_names_gaps_and_a_second_product(tmp_path):
    (path := tmp_path / "surf.txt").write_text(
        "rxn_id\tstartingmat_1_smiles\tstartingmat_2_smiles\tcatalyst_name\tsolvent_1_smiles\t"
        "product_1_smiles\tproduct_2_smiles\tproduct_1_yield\n"
        "a\tBrc1cccnc1\tOB(O)c1ccccc1\tPd(OAc)2\tNoSolvent\tc1ccc(-c2cccnc2)cc1\tc1ccncc1\t0.5\n"
        "b\tBrc1cccnc1\tOB(O)c1ccccc1\tsecret 7\tC1CCOC1\t\t\t\n"
    )
    first, second = rxnscope.map_reactions(path)
    assert first.changes == "C–C formed; C–B broken; C–Br broken" and "[Pd+2]" in first.mapped
    assert (second.status, second.message) == ("rejected", "This row has no product.")


def test_a_missing_role_is_named_and_can_be_given(tmp_path):
    (path := tmp_path / "a.csv").write_text("substrate,made\nCC(O)c1ccccc1,CC(=O)c1ccccc1\n")
    with pytest.raises(InputError, match="no product column"):
        maps(path)
    assert maps(path, roles={"Made": "product"}) == maps("CC(O)c1ccccc1>>CC(=O)c1ccccc1")


def test_a_workbook_shows_cells_as_the_chemist_sees_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Cover sheet"])
    sheet = book.create_sheet("Data")
    for row in (
        ["Export"],
        [],
        ["id", "rxn", "yield", "day"],
        [7, SUZUKI, 0.825, datetime(2026, 3, 1)],
    ):
        sheet.append(row)
    sheet["A4"].number_format, sheet["C4"].number_format = "000", "0.0%"
    book.save(path := tmp_path / "a.xlsx")
    assert read_path(path, Reading()).rows == [["007", SUZUKI, "82.5%", "2026-03-01"]]
    assert read_path(path, Reading(sheet="2")).sheets[0] == "Data"
    with pytest.raises(InputError, match="The sheets are: Sheet, Data"):
        read_path(path, Reading(sheet="Results"))


def test_parquet(tmp_path):
    pq.write_table(
        pa.table({"rxn": [SUZUKI, None], "y": [1.5, float("nan")]}), tmp_path / "a.parquet"
    )
    assert read_path(tmp_path / "a.parquet", Reading()).rows == [[SUZUKI, "1.5"], ["", ""]]


@pytest.mark.parametrize("header", ["ReactionSmiles\tPatentNumber\tParagraphNum\n", ""])
def test_lowe_keeps_patent_numbers(tmp_path, header):
    (path := tmp_path / "a.rsmi").write_text(f"{header}{SUZUKI}\tUS03930836\t0012\n")
    rxnscope.add_to_collection("lowe", path)
    assert rxnscope.search(SUZUKI, within="lowe")[0].source == "lowe, US03930836"


@pytest.mark.parametrize("v3000", [False, True])
def test_rxn_and_rdf(tmp_path, v3000):
    (tmp_path / "a.rxn").write_text(block(CHIRAL, v3000))
    assert maps(tmp_path / "a.rxn") == maps(CHIRAL)
    fields = f"$DTYPE RXN:YIELD\n$DATUM 82\n$DTYPE NOTE\n$DATUM {'a' * 73}\nb\nc\n"
    records = [block(SUZUKI, v3000) + fields, "$RXN\nbroken\n", block(CHIRAL, v3000)]
    text = "$RDFILE 1\n$DATM 01/01/26\n" + "".join(
        f"$RFMT $RIREG {n}\n{r}" for n, r in enumerate(records)
    )
    (path := tmp_path / "a.rdf.gz").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode()))
    assert maps(path) == [*maps(SUZUKI), None, *maps(CHIRAL)]
    assert read_path(path, Reading()).rows[0][1:] == ["0", "82", "a" * 73 + "b\nc"]


def test_open_reaction_database(tmp_path):
    from google.protobuf import text_format

    dataset_pb2 = pytest.importorskip("ord_schema.proto.dataset_pb2")

    def compound(smiles, role):
        return f'identifiers {{type: SMILES value: "{smiles}"}} reaction_role: {role}'

    given = [
        ("Brc1cccnc1", "REACTANT"),
        ("OB(O)c1ccccc1", "REACTANT"),
        ("CCCCC", "INTERNAL_STANDARD"),
    ]
    components = " ".join(f"components {{{compound(*each)}}}" for each in given)
    text = f"""reactions {{ inputs {{key: "a" value {{ {components} }}}}
        conditions {{temperature {{setpoint {{value: 353 units: KELVIN}}}}}}
        outcomes {{ reaction_time {{value: 90 units: MINUTE}} products {{
            {compound("c1ccc(-c2cccnc2)cc1", "PRODUCT")}
            measurements {{type: YIELD percentage {{value: 0}}}} }} }} }}"""
    (tmp_path / "a.pbtxt").write_text(text)
    packed = gzip.compress(text_format.Parse(text, dataset_pb2.Dataset()).SerializeToString())
    (tmp_path / "a.pb.gz").write_bytes(packed)
    for path in (tmp_path / "a.pbtxt", tmp_path / "a.pb.gz"):
        assert maps(path) == maps(SUZUKI)
        table = read_path(path, Reading())
        assert (table.column("yield (%)"), table.column("time (h)")) == (["0"], ["1.5"])


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.rdf", "a.pb.gz", "a.pbtxt", "a.xls"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, name):
    (tmp_path / name).write_text("id,reaction\n1,CC>>C=C\n")
    with pytest.raises(InputError):
        maps(tmp_path / name)


def test_own_columns_come_through(command, tables):
    first = command("map", tables / "clean.csv", "--format", "json").lines[0]
    assert (first["id"], first["yield"], first["note"]) == ("007", "82.5", "Müller")
    hit = command("search", tables / "clean.csv", "-k1", "--format", "json").lines[0]
    assert (hit["input yield"], hit["input reaction"]) == ("82.5", SUZUKI)


def test_a_merged_cell_is_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    rows = ["ligand", "yield"], [None, "%"], ["XPhos", 1], [None, 2], [], [None, 3], ["dppf", 4]
    for row in rows:
        book.active.append(row)
    book.active.merge_cells("A1:A2")
    book.active.merge_cells("A3:A5")
    book.save(path := tmp_path / "a.xlsx")
    table = read_path(path, Reading())
    assert table.columns == ["ligand", "yield (%)"]
    assert table.column("ligand") == ["XPhos", "XPhos", "", "dppf"]


def test_parquet_bytes_single_precision_and_a_damaged_name(tmp_path):
    columns = {"smiles": [SUZUKI.encode()], "y": pa.array([82.3], pa.float32()), "v": [["a"]]}
    pq.write_table(pa.table(columns), path := tmp_path / "a.parquet", store_schema=False)
    assert read_path(path, Reading()).rows == [[SUZUKI, "82.3", "['a']"]]
    path.write_bytes(path.read_bytes().replace(b"smiles", b"smil\xffs"))
    with pytest.raises(InputError, match="not a whole Parquet"):
        read_path(path, Reading())


def test_a_drawing_without_its_record_line_is_still_a_row(tmp_path):
    drawn = block(SUZUKI, False)
    (path := tmp_path / "a.rdf").write_text(f"{drawn}$RFMT\n{drawn}{drawn}")
    assert len(read_path(path, Reading()).rows) == 3


def test_an_exported_carriage_return_ends_no_row(tmp_path):
    line = {"rxn": SUZUKI, "note": "a\rb"}
    export.write_file([line], dict.fromkeys(line, str), path := tmp_path / "a.csv")
    assert read_path(path, Reading()).rows == [[SUZUKI, "a\rb"]]
