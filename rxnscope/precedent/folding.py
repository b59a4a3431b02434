"""Mends the recipes that patents record: work-up is taken out, and omitted parts are put back."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from rxnscope.chem.reagents import role_of

Parts = frozenset[str]
_HYDROGENATING = {"Pd/C", "Pd(OH)2", "Pt/C", "PtO2", "Raney Ni", "Rh/C", "Ru/C"}
_HYDROGEN_DONORS = {"formic acid", "N2H4"}
_STRONG_ACIDS = {"HCl", "H2SO4", "TFA", "HBr"}
_QUENCHES = {"NaOH", "KOH", "NaHCO3", "Na2CO3", "K2CO3", "NH3", "NH4OH"}
_OFTEN_WORK_UP = {"HCl", "NH4Cl", "NaHCO3", "NH3", "NH4OH", "TFA", "NaOH"}
_NEEDED = 0.75  # a role in this share of the evidence is taken to be essential


class Fold(NamedTuple):
    parts: Parts
    inferred: bool = False  # whether a part was added


def folds(support: Mapping[Parts, float]) -> dict[Parts, Fold]:
    """The recipe that each recorded set of reagents stands for, given the weight of each set."""
    cleaned = {parts: _without_work_up(parts, support) for parts in support}
    pooled: dict[Parts, float] = defaultdict(float)
    for parts, weight in support.items():
        pooled[cleaned[parts]] += weight
    total = sum(pooled.values())
    with_hydrogen = sum(
        w for parts, w in pooled.items() if "H2" in parts and parts & _HYDROGENATING
    )
    needed = [
        role
        for role in ("catalyst", "base", "reductant", "oxidant", "coupling agent")
        if sum(w for parts, w in pooled.items() if _has(parts, role)) >= _NEEDED * total > 0
    ]
    ranked = sorted(pooled, key=lambda parts: (-pooled[parts], sorted(parts)))

    def completed(parts: Parts) -> Fold:
        sourced = _has(parts, "reductant") or parts & _HYDROGEN_DONORS
        if parts & _HYDROGENATING and not sourced and with_hydrogen > 0.02 * total:
            return Fold(parts | {"H2"}, True)
        if parts and not all(_has(parts, role) for role in needed):
            for whole in ranked:
                if parts < whole and all(_has(whole, role) for role in needed):
                    return Fold(whole, True) if pooled[whole] > pooled[parts] else Fold(parts)
        return Fold(parts)

    done = {parts: completed(parts) for parts in pooled}
    return {parts: done[cleaned[parts]] for parts in support}


def _has(parts: Parts, role: str) -> bool:
    return any(role_of(name) == role for name in parts)


def _without_work_up(parts: Parts, support: Mapping[Parts, float]) -> Parts:
    acids = parts & _STRONG_ACIDS
    alkaline = _has(parts, "base") or parts & {"LiAlH4", "DIBAL", "NaBH4", "LiBH4", "NH3"}
    if acids and alkaline:  # one of the two came later, or as a salt
        options = [parts - acids, *([parts - _QUENCHES] if parts & _QUENCHES else [])]
        parts = max(options, key=lambda option: support.get(option, 0))
    for name in sorted(parts & _OFTEN_WORK_UP):
        if len(parts) > 1 and support.get(parts - {name}, 0) > 2 * support.get(parts, 0):
            parts -= {name}
    return parts
