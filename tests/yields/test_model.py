import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import ExtraTreeRegressor

import rxnscope
from rxnscope import InputError, Plan
from rxnscope.readers.table import Table
from rxnscope.yields.factors import Described
from rxnscope.yields.forest import Forest
from rxnscope.yields.saving import load_campaign

FACTORS = ["aryl halide", "ligand", "base", "temperature"]


@pytest.fixture
def fitted(plate):
    return rxnscope.fit_yields("plate", plate)


def frame(table):
    return pd.DataFrame(table.rows, columns=table.columns)


def test_evaluate_follows_the_contract(command, plate):
    result = command("yield", "evaluate", plate, "--format", "json")
    random, unseen = result.lines
    assert (random["split"], unseen["split"]) == ("random", "unseen:aryl halide")
    assert random["r2"] > max(0.9, random["baseline_r2"]) > unseen["r2"]
    assert 0.8 <= random["coverage"] <= 1 and unseen["rank_correlation"] > 0.8
    assert "fills gaps among known components well" in result.stderr


@pytest.mark.parametrize("seed", range(2))
def test_a_shuffled_response_has_no_skill(plate, seed):
    table = pd.read_csv(plate)
    order = np.random.default_rng(seed).permutation(len(table))
    for column in ("yield", "ion count", "keeper"):  # the copies would give it away
        table[column] = table[column].to_numpy()[order]
    table.to_csv(plate, index=False)
    assert "has no skill" in rxnscope.evaluate_yields(plate).verdict


def test_an_unseen_component_is_named_and_widens_the_interval(fitted):
    rows = [
        ["Brc1ccccc1", ligand, "CsF", heat]
        for ligand, heat in (("SPhos", "353 K"), ("RuPhos", "80"), ("SPhos", "150"))
    ]
    known, ligand, hot = rxnscope.predict_yields(
        "plate", Table(["Aryl Halide", *FACTORS[1:]], rows)
    )
    assert (known.unseen, ligand.unseen, hot.unseen) == ("", "ligand: RuPhos", "temperature: 150")
    assert (
        known.lower < 65 < known.upper and ligand.upper - ligand.lower > known.upper - known.lower
    )
    with pytest.raises(InputError, match='no column "base"'):
        rxnscope.predict_yields("plate", Table(FACTORS[:2], [row[:2] for row in rows]))


def test_predictions_outlive_a_restart_and_the_shipped_models(fitted, plate, tmp_path, monkeypatch):
    here = [each.prediction for each in rxnscope.predict_yields("plate", plate)]
    assert rxnscope.conditions("Brc1ccccc1.C1COCCN1>>c1ccccc1N1CCOCC1")[0].own_results
    monkeypatch.setenv("RXNSCOPE_ASSETS", str(tmp_path))
    call = [
        sys.executable,
        "-m",
        "rxnscope",
        "yield",
        "predict",
        "plate",
        plate,
        "-o",
        tmp_path / "o.csv",
    ]
    subprocess.run(call, check=True)
    assert pd.read_csv(tmp_path / "o.csv").prediction.tolist() == here
    assert load_campaign("plate").verdict == fitted.verdict
    with pytest.raises(InputError, match="already"):
        rxnscope.fit_yields("plate", plate)


def test_the_next_plate_can_be_run_and_imports_again(command, fitted, plate, tmp_path):
    out, done = tmp_path / "next.csv", pd.read_csv(plate)
    new = "ligand=Mine=CC(C)(C)P(c1ccccc1)C(C)(C)C"
    command(
        "yield",
        "suggest",
        "plate",
        "-n",
        12,
        "--add",
        new,
        "--add",
        "base=DBU",
        "--exclude",
        "base=Et3N",
        "-o",
        out,
    )
    table = pd.read_csv(out)
    assert table.well.tolist()[5:8] == ["A6", "B1", "B2"] and len(table) == 12
    assert table.temperature.nunique() == 1 and "Et3N" not in set(table.base)
    repeats = table.merge(done, on=FACTORS).why
    assert len(repeats) == 2 and repeats.str.startswith("control").all()
    assert not table.duplicated(FACTORS).any() and table["aryl halide"].nunique() > 1
    assert (table["product"] == table["aryl halide"].str.replace("Br", "C1COCCN1")).all()

    plan = Plan(6, fix={"temperature": "100"}, add=[("base", "DBU")])
    again = frame(rxnscope.suggest_plate("plate", plan, pending=out)).astype({"temperature": int})
    assert set(again.temperature) == {100} and again.merge(table, on=FACTORS).empty

    table.assign(**{"yield": table.prediction}).to_csv(out, index=False)
    both = rxnscope.fit_yields("plate", [plate, out], replace=True)
    assert both.validations[0].n == len(done) + 12
    assert [factor.name for factor in load_campaign("plate").campaign.factors] == FACTORS


def test_candidates_are_ranked_by_promise(fitted):
    rows = [["Brc1ccccc1", ligand, "DBU", "100"] for ligand in ("PPh3", "XPhos", "dppf")]
    found = frame(rxnscope.suggest_plate("plate", Plan(1), candidates=Table(FACTORS, rows)))
    assert found.ligand.tolist() == ["XPhos"]
    with pytest.raises(InputError, match="50,000 wells"):
        rxnscope.suggest_plate("plate", candidates=Table(FACTORS, rows * 20_000))
    rows = [["Brc1ccccc1", "XPhos", "DBU", f"step {at}"] for at in range(5001)]
    with pytest.raises(InputError, match="over 5,000 values"):
        rxnscope.predict_yields("plate", Table(FACTORS, rows))


def test_the_fine_tuned_encoder_learns_and_is_saved(plate):
    from rxnscope.yields import model, saving
    from rxnscope.yields.campaign import read_campaign

    table = pd.read_csv(plate, dtype=str)
    wells = Table(list(table), table.to_numpy().tolist())
    fitted = model.fit(read_campaign([wells], rxnscope.Reading()), "rxnclf", validate=False)
    found = [each.prediction for each in fitted.predict(wells)]
    assert np.corrcoef(found, table["yield"].astype(float))[0, 1] > 0.95
    saving.save_campaign("tuned", fitted, False)
    assert [each.prediction for each in rxnscope.predict_yields("tuned", plate)] == found


def test_the_stored_forest_is_scikit_learns():
    chance = np.random.default_rng(0)
    features, y = chance.random((60, 9), np.float32), chance.random(40)
    levels, codes = [Described(np.empty(0), features)], np.arange(60)[:, None]
    trees = [
        ExtraTreeRegressor(max_features=0.15, random_state=s).fit(features[:40], y)
        for s in range(3)
    ]
    wanted = np.mean([tree.predict(features) for tree in trees], axis=0)
    np.testing.assert_allclose(
        Forest.fit(levels, codes[:40], y, 3)(levels, codes), wanted, atol=1e-6
    )
