import numpy as np
import pytest

from rxnscope import InputError, Reading
from rxnscope.readers.formats import read_path
from rxnscope.readers.table import Table
from rxnscope.yields import effects
from rxnscope.yields.campaign import read_campaign
from rxnscope.yields.combinations import combinations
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


def test_times_that_are_no_numbers_are_said_to_be_levels():
    campaign = campaign_of("temperature,yield", [("(10)", 5), ("100", 50)])
    assert "named levels, not as numbers: (10), 100" in campaign.notes[1]


@pytest.mark.parametrize(
    ("factors", "levels", "cause"),
    [(61, 2, "Over 60 columns"), (1, 2001, "over 2,000 values"), (6, 1700, "10,000 values in all")],
)
def test_a_campaign_past_a_limit(factors, levels, cause):
    header = ",".join(f"atmosphere {at}" for at in range(factors))
    rows = [[*(f"gas{at}x{row}" for at in range(factors)), 5] for row in range(levels)]
    with pytest.raises(InputError, match=cause):
        campaign_of(f"{header},yield", rows)


def test_too_many_combinations_are_sampled_and_said_to_be():
    rows = [(f"L{at}", f"B{at}", f"S{at}", at) for at in range(40)]
    options = combinations(campaign_of("ligand,base,solvent,yield", rows), {}, [], [], notes := [])
    assert len(options) == 30_000 and "30,000 of 64,000" in notes[0]
