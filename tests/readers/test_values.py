import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxnscope import InputError, Reading
from rxnscope.readers.formats import read_path
from rxnscope.readers.responses import read_responses
from rxnscope.readers.roles import called, roles_of
from rxnscope.readers.table import Table
from rxnscope.readers.values import quantities

NAN = float("nan")


def responses(name, *cells):
    return read_responses(Table([name], [[cell] for cell in cells]), name).values.tolist()


@pytest.mark.parametrize(
    "name", ["clean.csv", "excel_european.csv", "title_above_header.csv", "split_columns.tsv"]
)
def test_saved_forms_give_the_same_yields(tables, name):
    table = read_path(tables / name, Reading())
    (column,) = called(roles_of(table, Reading()), "response")
    assert read_responses(table, column).values.tolist() == [82.5, 0, 61.25]


def test_bounds_and_words_are_read_in_a_stated_way(tables):
    found = read_responses(read_path(tables / "responses.csv", Reading()), "yield")
    np.testing.assert_equal(found.values, [82, 0, NAN, 2.5, NAN, 97.5, 0.5, 104])
    assert all(f'"{word}" (1)' in " ".join(found.notes) for word in ("<5", ">95", "n.d.", "trace"))


def test_fractions_and_percentages():
    assert responses("yield", "0.5", "1.02", "7%") == [50, 102, 7]
    assert responses("Yield (%)", "0.5", "1.2") == [0.5, 1.2]  # a plate that failed
    assert responses("Prod/IS", "0.5", "1.2") == [0.5, 1.2]


def test_an_unfinished_entry_is_no_failure():
    table = Table(["yield", "Status"], [["0", "In progress"], ["0", "done"]])
    np.testing.assert_equal(read_responses(table, "yield").values, [NAN, 0])


def test_an_ambiguous_comma_is_refused():
    assert responses("area count", "1,234,567", "12") == [1234567, 12]
    with pytest.raises(InputError, match="decimals or thousands"):
        responses("area count", "1,234", "12")


def test_temperatures_and_times(tables):
    found = quantities(
        read_path(tables / "temperatures.csv", Reading()).column("temperature"), "temperature"
    )
    np.testing.assert_equal(found.values, [25, 60, 80, NAN])
    assert "25 °C" in found.notes[0] and "reflux" in found.notes[1]
    assert quantities(["30", "2 h", "1 d"], "time (min)").values.tolist() == [0.5, 2, 24]
    assert quantities(["−78°C", "32 F"], "T").values.tolist() == [-78, 0]
    assert quantities(["5 mol%", "2 mg"], "loading") is None


@given(st.lists(st.integers(151, 10_000), min_size=1, max_size=8), st.sampled_from(["", "%", " %"]))
def test_the_decimal_mark_does_not_matter(hundredths, unit):
    cells = [f"{n / 100:.2f}{unit}" for n in hundredths]
    wanted = pytest.approx([n / 100 for n in hundredths])
    assert (
        responses("yield", *cells)
        == responses("yield", *(c.replace(".", ",") for c in cells))
        == wanted
    )


def test_a_row_of_units_and_a_total_are_no_wells(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "```csv\nligand,time,yield\n,min,%\nXPhos,30,０.５\nSPhos,90,1\nAverage,60,0.75\n```\n"
    )
    table = read_path(path, Reading())
    assert table.columns == ["ligand", "time (min)", "yield (%)"] and "Average" in table.notes[0]
    assert read_responses(table, "yield (%)").values.tolist() == [0.5, 1]


def test_one_list_of_numbers_does_not_make_a_decimal_comma_thousands():
    np.testing.assert_equal(responses("yield", "82,5", "85,86,87", "1e999"), [82.5, NAN, NAN])
    assert responses("area count", "1.234,5", "2,5") == [1234.5, 2.5]


def test_a_minus_after_a_number_is_not_dropped():
    np.testing.assert_equal(quantities(["5-", "1", "2"], "pH").values, [NAN, 1, 2])
