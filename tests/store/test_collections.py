import csv
import errno
import hashlib
import json
import math
import shutil
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest

import rxnscope
from rxnscope import InputError, StorageError
from rxnscope.store import parts, study

SUZUKI = "Brc1cccnc1.OB(O)c1ccccc1>>c1ccc(-c2cccnc2)cc1"
FIXTURE = Path(__file__).parents[1] / "data" / "format-1"


def column(name, collection="lab"):
    return rxnscope.open_collection(collection).annotated[name].to_pylist()


def contents(home):
    files = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {
        path: hashlib.sha256(path.read_bytes()).digest() for path in files if path.name != ".lock"
    }


def importer(path, name):
    return subprocess.Popen(
        [sys.executable, "-m", "rxnscope", "collection", "add", path, "--name", name]
    )


def test_add_append_list_export_and_remove(command, tables, tmp_path):
    assert (
        "3 ok, 0 repaired, 1 rejected"
        in command("collection", "add", tables / "one_bad_row.csv", "--name", "lab").stderr
    )
    command("collection", "add", tables / "split_columns.tsv", "--name", "LAB")
    assert [
        (e["name"], e["rows"]) for e in command("collection", "list", "--format", "json").lines
    ] == [("lab", 7)]
    lines = command("collection", "export", "lab", "--format", "json").lines
    assert [line["id"] for line in lines] == ["007", "x", "008", "009", "007", "008", "009"]
    assert [line["duplicate_of"] for line in lines] == [None] * 4 + [1, 3, 4]
    assert (lines[0]["name"], lines[0]["note"]) == ("Bromo Suzuki coupling", "Müller")
    sql = "SELECT status, count(*) AS n FROM reactions GROUP BY 1 ORDER BY 1"
    assert (
        command("collection", "export", "lab", "--sql", sql, "--format", "csv").stdout
        == "status,n\nok,6\nrejected,1\n"
    )

    command("collection", "export", "lab", "--rejected", "-o", fix := tmp_path / "fix.csv")
    assert "never closed" in fix.read_text()
    fix.write_text(fix.read_text().replace("Brc1cccnc>>CC,", "CCO>>CC=O,"))
    assert rxnscope.add_to_collection("lab", fix).ok == 1
    command("collection", "remove", "lab")
    assert rxnscope.list_collections() == []


def test_duplicates_ignore_spelling_and_tautomers_but_not_stereochemistry():
    rxnscope.add_to_collection(
        "lab",
        [
            "Oc1ccc(Br)cn1.OB(O)c1ccccc1>>Oc1ccc(-c2ccccc2)cn1",
            "c1ccccc1B(O)O.O=c1ccc(Br)c[nH]1>[Pd]>O=c1ccc(-c2ccccc2)c[nH]1",
            "C[C@H](N)c1ccccc1.CC(=O)Cl>>CC(=O)N[C@@H](C)c1ccccc1",
            "C[C@@H](N)c1ccccc1.CC(=O)Cl>>CC(=O)N[C@H](C)c1ccccc1",
            "Cl[C:1](C)=O.C[C@H]([NH2:2])c1ccccc1>>C[C:1](=O)[NH:2][C@@H](C)c1ccccc1",
            "C/C=C/CO>>C/C=C/C=O",
            "C/C=C\\CO>>C/C=C\\C=O",
            "CC(=O)CC(=O)OCC>>CC(O)CC(=O)OCC",
            "CC(O)=CC(=O)OCC>>CC(O)CC(=O)OCC",
        ],
    )
    assert column("duplicate_of") == [None, 1, None, None, 3, None, None, None, 8]


def test_search_covers_the_library_a_collection_or_both(tables):
    rxnscope.add_to_collection("lab", tables / "one_bad_row.csv")
    own = rxnscope.search(SUZUKI, within="lab")
    assert len(own) == 3 and (own[0].similarity, own[0].source, own[0].yield_) == (
        1,
        "lab, 007",
        82.5,
    )
    sources = [hit.source or "" for hit in rxnscope.search(SUZUKI, within="all")]
    assert sum(source.startswith("lab") for source in sources) == 1 and len(sources) == 10
    with pytest.raises(InputError, match="no collection"):
        rxnscope.search(SUZUKI, within="lob")


def test_a_correction_survives_new_models_and_can_be_undone(tables, home, monkeypatch):
    rxnscope.add_to_collection("lab", tables / "clean.csv")
    other_oxygen = "[OH:1][C:2](=O)c1ccccc1.[CH3][CH2:3]O>>C[CH2:3][O:1][C:2](=O)c1ccccc1"
    before = column("mapped")
    rxnscope.correct_row("lab", 3, reaction=other_oxygen)
    rxnscope.correct_row("lab", 1, product="Brc1cccnc1-c1ccccc1")
    corrected = column("mapped")
    assert [a != b for a, b in zip(before, corrected, strict=True)] == [True, False, True]
    monkeypatch.setattr("rxnscope.pipeline.Pipeline.version", "newer")
    assert column("mapped") == corrected and column("reaction")[0] == SUZUKI
    assert [path.name for path in home.rglob("found-*")] == ["found-newer.parquet"]
    rxnscope.correct_row("lab", 3)
    assert column("mapped")[2] == before[2]
    with pytest.raises(rxnscope.ReactionError):
        rxnscope.correct_row("lab", 2, product="c1cc")


def test_a_killed_import_leaves_the_store_as_it_was(tables, home, tmp_path, reactions):
    rxnscope.add_to_collection("lab", tables / "clean.csv")
    before = contents(home)
    (tmp_path / "many.smi").write_text("\n".join(reactions * 250))
    process = importer(tmp_path / "many.smi", "lab")
    while process.poll() is None and not list(home.rglob(".found-*")):
        time.sleep(0.02)
    process.kill()
    assert process.wait() != 0 and len(column("id")) == 3
    rxnscope.add_to_collection("other", [SUZUKI])  # clears what the killed one left
    rxnscope.remove_collection("other")
    assert contents(home) == before


def test_a_full_disk_leaves_the_store_as_it_was(tables, home, monkeypatch):
    rxnscope.add_to_collection("lab", tables / "clean.csv")
    before = contents(home)

    def full(chunks):
        yield next(iter(chunks))
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(parts, "_regrouped", full)
    with pytest.raises(StorageError, match="No space left"):
        rxnscope.add_to_collection("lab", [SUZUKI])
    assert contents(home) == before


def test_two_processes_import_at_once(tables):
    processes = [importer(tables / name, "lab") for name in ("clean.csv", "one_bad_row.csv")]
    assert [process.wait() for process in processes] == [0, 0]
    assert sorted(column("id")) == ["007", "007", "008", "008", "009", "009", "x"]


def test_format_1_opens(home):
    shutil.copytree(FIXTURE, home)
    assert column("id") == ["007", "x", "008", "009"] and column("yield")[3] == "61.25"
    assert column("status") == ["ok"] * 4  # the second row has a correction
    assert rxnscope.search(SUZUKI, within="lab")[0].yield_ == 82.5
    saved = json.loads((home / "expected.json").read_text())
    found = rxnscope.predict_yields("plate", home / "wells.csv")
    assert [[e.prediction, e.lower, e.upper] for e in found] == [
        pytest.approx(e, abs=0.05) for e in saved
    ]
    assert rxnscope.classify(SUZUKI, model="kinds")[0].name == "coupling"


def test_a_newer_or_damaged_store_is_named(tables, home):
    rxnscope.add_to_collection("lab", tables / "clean.csv")
    next(home.rglob("read.parquet")).write_bytes(b"PAR1")
    with pytest.raises(StorageError, match="damaged"):
        column("id")
    (home / "collections/lab/about.json").write_text('{"format": 2}')
    with pytest.raises(StorageError, match="newer rxnscope"):
        rxnscope.add_to_collection("lab", [SUZUKI])


@pytest.mark.parametrize("name", ["../x", "/tmp/x", "a/b", "a\\b", "..", ".lock", "", "all", "nul"])
def test_a_name_cannot_reach_outside_the_store(name, tmp_path):
    for call in (
        lambda: rxnscope.add_to_collection(name, [SUZUKI]),
        lambda: rxnscope.remove_collection(name),
    ):
        with pytest.raises(InputError, match="cannot be a name"):
            call()
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.name != ".lock"]


def test_text_stays_text_in_exports_and_the_report(command, tmp_path):
    hostile = "</script><img src=x onerror=alert(1)>"
    (tmp_path / "a.csv").write_text(
        f"id,reaction,=SUM(A1)\n{hostile},{SUZUKI},=1+1\n2,{hostile},\n"
    )
    rxnscope.add_to_collection("lab", tmp_path / "a.csv")
    for name in ("o.csv", "o.xlsx"):
        command("collection", "export", "lab", "-o", tmp_path / name)
    header, first, _ = csv.reader((tmp_path / "o.csv").read_text().splitlines())
    assert (header[-1], first[-1]) == ("'=SUM(A1)", "'=1+1")
    cell = openpyxl.load_workbook(tmp_path / "o.xlsx").active[2][-1]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    command("collection", "report", "lab", "-o", tmp_path / "o.html")
    report = (tmp_path / "o.html").read_text()
    assert "<img src=x" not in report and report.count("&lt;img src=x") >= 2


def test_a_collection_gets_a_map_of_its_own(reactions):
    rxnscope.add_to_collection("lab", [*reactions, "nothing", reactions[0]])
    points = study.own_map(rxnscope.open_collection("lab"))
    assert len({tuple(point) for point in points[:-2].tolist()}) > 10
    assert math.isnan(points[-2, 0]) and points[-1].tolist() == points[0].tolist()
