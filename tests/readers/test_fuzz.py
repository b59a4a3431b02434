import runpy
from pathlib import Path

import pytest


def test_a_damaged_table_gives_all_its_rows_or_a_cause(tmp_path):
    pytest.importorskip("ord_schema")
    fuzz = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/fuzz_tables.py"))
    reached = {fuzz["outcome"](fuzz["case"](0, number), tmp_path) for number in range(144)}
    assert reached >= {"refused", "table, stored", "table, stored, campaign"}
