import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rxnscope
from rxnscope import export

AMIDE = "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1"


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("map", ["mapped", "confidence", "changes"]),
        ("embed", ["embedding"]),
        ("search", ["rank", "reaction", "similarity", "tanimoto", "scaffold_tanimoto", "yield"]),
    ],
)
def test_the_fields_of_the_contract(command, name, fields):
    result = command(name, "-", "--format", "json", stdin=f"nonsense\n{AMIDE}\n")
    rejected, first = result.lines[:2]
    assert result.exit_code == 0 and "1 ok, 0 repaired, 1 rejected" in result.stderr
    assert list(first)[: 3 + len(fields)] == ["row", "status", "message", *fields]
    assert (rejected["row"], rejected["status"], rejected[fields[0]]) == (1, "rejected", None)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["map", "CCO"], 1, "not a reaction"),
        (["map", "missing.csv"], 1, "No such file"),
        (["map", AMIDE, "--device", "tpu"], 1, "no device"),
        (["map", AMIDE, "-o", "/no/such/folder/out.csv"], 1, "cannot be written"),
        (["map", AMIDE, "-o", "out.doc"], 2, ".parquet"),
        (["embed", AMIDE, "--focus", "nan"], 2, "0 to 1"),
        (["search", AMIDE, "-k", "0"], 2, "range"),
    ],
)
def test_exit_codes(command, arguments, code, words):
    result = command(*arguments)
    assert result.exit_code == code and words in result.output


@pytest.mark.parametrize("suffix", export.SUFFIXES)
def test_output_files(command, tables, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    assert command("embed", tables / "one_bad_row.csv", "-o", path).stdout == ""
    readers = {".csv": pd.read_csv, ".parquet": pd.read_parquet, ".xlsx": pd.read_excel}
    table = readers[suffix](path) if suffix in readers else pd.read_json(path, lines=True)
    assert table.status.tolist() == ["ok", "rejected", "ok", "ok"]
    assert list(tmp_path.glob("*out*")) == [path]


def test_the_input_is_never_overwritten(command, tmp_path):
    (tmp_path / "a.csv").write_text(AMIDE)
    assert command("map", tmp_path / "a.csv", "-o", tmp_path / "a.csv").exit_code == 2
    assert (tmp_path / "a.csv").read_text() == AMIDE


def test_workers_give_the_same_rows_in_order(reactions):
    texts = reactions * 40
    alone, pooled = (rxnscope.embed(texts, workers=count) for count in (1, 2))
    assert [each.row for each in pooled] == list(range(1, len(texts) + 1))
    np.testing.assert_allclose(*([e.embedding for e in run] for run in (alone, pooled)), atol=1e-5)


def test_help_loads_no_heavy_library():
    probe = "import sys, rxnscope.cli; print({'torch', 'rdkit', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
