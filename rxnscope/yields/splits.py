"""How wells are held out: at random, or as whole substrates. Replicates always stay together."""

import re
from typing import NamedTuple

import numpy as np

from rxnscope.yields.campaign import Campaign
from rxnscope.yields.factors import CATEGORY, NONE, REAGENT, SUBSTRATE

RANDOM = "random"
Fold = tuple[np.ndarray, np.ndarray]  # wells to train on, and to test on


class Split(NamedTuple):
    name: str  # "random" or "unseen:COLUMN"
    factor: int | None

    def units(self, campaign: Campaign) -> np.ndarray:
        """[wells, n]: what is held out together. Column 0 decides a well's fold; -1 never goes.

        The other columns follow a substrate into other reactant columns, or it would be seen there.
        """
        if self.factor is None:
            return campaign.replicates[:, None]
        kin = campaign.of_kind(SUBSTRATE) if self.factor in campaign.of_kind(SUBSTRATE) else []
        numbers: dict[object, int] = {}
        columns = []
        for at in dict.fromkeys([self.factor, *kin]):
            keys = [
                e.name != NONE and (e.smiles or (at, e.key)) for e in campaign.factors[at].levels
            ]
            ids = [numbers.setdefault(key, len(numbers)) if key else -1 for key in keys]
            columns.append(np.array(ids)[campaign.codes[:, at]])
        return np.stack(columns, 1)

    def folds(self, campaign: Campaign, wells: np.ndarray, count: int) -> list[Fold]:
        units = self.units(campaign)[wells]
        distinct = np.random.default_rng(0).permutation(np.unique(units[units[:, 0] >= 0, 0]))
        found = []
        for start in range(min(count, len(distinct))):
            held = np.isin(units, distinct[start::count])
            found.append((wells[~held.any(1)], wells[held[:, 0]]))
        return [fold for fold in found if len(fold[0]) >= 3]


def splits_of(campaign: Campaign) -> list[Split]:
    """Random wells, then up to two substrate columns or, if no substrate varies, the ligands."""

    def levels(at: int) -> int:
        seen = np.unique(campaign.codes[campaign.measured, at])
        return sum(campaign.factors[at].levels[code].name != NONE for code in seen)

    def like_a_ligand(at: int) -> tuple[bool | int, ...]:
        name = campaign.factors[at].name.lower()
        return bool(re.search(r"\blig", name)), "cat" in name, levels(at)

    chosen = [at for at in campaign.of_kind(SUBSTRATE) if levels(at) > 1][:2]
    others = [at for at in campaign.of_kind(REAGENT, CATEGORY) if levels(at) > 1]
    chosen = chosen or sorted(others, key=like_a_ligand)[-1:]
    unseen = [Split(f"unseen:{campaign.factors[at].name}", at) for at in chosen]
    return [Split(RANDOM, None), *(s for s in unseen if s.folds(campaign, campaign.measured, 5))]
