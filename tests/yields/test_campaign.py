import numpy as np
import pytest

from rxnscope import Reading
from rxnscope.readers.formats import read_path
from rxnscope.readers.table import Table
from rxnscope.yields import effects
from rxnscope.yields.campaign import read_campaign
from rxnscope.yields.plates import positions
from rxnscope.yields.splits import splits_of


def campaign_of(header, rows, *descriptors):
    return read_campaign(
        [Table(header.split(","), [list(map(str, r)) for r in rows])], Reading(), descriptors
    )


def test_ids_positions_and_other_outcomes_are_no_factors(plate):
    campaign = read_campaign([read_path(plate, Reading())], Reading())
    kinds = {factor.name: factor.kind for factor in campaign.factors}
    assert kinds == {
        "aryl halide": "substrate",
        "ligand": "reagent",
        "base": "reagent",
        "temperature": "number",
    }
    assert positions(campaign).shape == (8, 12)
    ranked = [campaign.factors[1].labels[each.level] for each in effects.effects_of(campaign, 1)]
    assert ranked == ["XPhos", "SPhos", "dppf", "PPh3"]


def test_a_small_campaign_is_read_and_said_to_be_too_small(command, tables):
    campaign = read_campaign([read_path(tables / "responses.csv", Reading())], Reading())
    assert campaign.factors[0].labels == ["XPhos", "SPhos", "dppf", "None"]
    result = command("yield", "evaluate", tables / "responses.csv")
    assert (
        result.exit_code == 1
        and "too small to model" in result.stderr
        and '"<5" (1)' in result.stderr
    )
    assert "reflux" in command("yield", "evaluate", tables / "temperatures.csv").stderr


def test_levels_join_by_structure_but_not_across_names():
    cells = ["CCN(CC)CC", "N(CC)(CC)CC", "NaOH (1 M)", "NaOH (5 M)", "naoh (5 m)", "none", ""]
    campaign = campaign_of("base,yield", [(cell, 5) for cell in cells])
    assert campaign.codes[:, 0].tolist() == [0, 0, 1, 2, 2, 3, 3]


def test_easy_substrates_do_not_flatter_a_ligand():
    rows = (
        [("easy", "lucky", 80)] * 8
        + [("easy", "good", 90), ("hard", "lucky", 10)]
        + [("hard", "good", 20)] * 8
    )
    campaign = campaign_of("substrate,ligand,yield", rows)
    first, second = effects.effects_of(campaign, 1)
    assert campaign.factors[1].labels[first.level] == "good" and first.effect > second.effect


def test_a_ratio_compares_only_within_its_substrates():
    rows = [("a", "x", 0.1), ("a", "y", 0.2), ("b", "x", 8), ("b", "y", 2)]
    assert campaign_of("substrate,ligand,Prod/IS", rows).y.tolist() == [50, 100, 100, 25]


def test_replicates_and_swapped_substrates_stay_on_one_side():
    halides, chance = (
        ["Clc1ccccc1", "Brc1ccccc1", "Ic1ccccc1", "NCCCC", "NCCCO"],
        np.random.default_rng(0),
    )
    rows = [
        (a, b, ligand, f"{chance.normal(3, 0.1):.5f}", 50)
        for a in halides for b in halides for ligand in ("XPhos", "SPhos") * 2 if a != b
    ]  # fmt: skip
    campaign = campaign_of("reactant 1,reactant 2,ligand,base eq,yield", rows)
    random, unseen, _ = splits_of(campaign)
    for train, test in random.folds(campaign, campaign.measured, 5):
        assert not {rows[at][:3] for at in train} & {rows[at][:3] for at in test}
    for train, test in unseen.folds(campaign, campaign.measured, 5):
        assert not {rows[at][0] for at in test} & {each for at in train for each in rows[at][:2]}


def test_descriptors_join_by_name():
    own = Table(
        ["name", "cone angle"], [["l 1", "145"], ["L2", "170"], ["L3", "182"]], name="d.csv"
    )
    campaign = campaign_of("ligand,yield", [("L1", 5), ("L2", 50), ("L9", 20)], own)
    assert campaign.factors[0].own_descriptors(3)[:, 0].tolist() == pytest.approx([-1, 1, 0])
