"""Reagents by the names chemists use, from `reagents.tsv`."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rxnscope.chem.molecule import is_smiles, read_molecule


class Reagent(NamedTuple):
    name: str
    role: str
    smiles: str
    synonyms: tuple[str, ...]

    @property
    def full_name(self) -> str:
        return self.synonyms[0] if self.synonyms else self.smiles


@cache
def table() -> tuple[Reagent, ...]:
    with Path(__file__).with_name("reagents.tsv").open(encoding="utf-8") as lines:
        return tuple(
            Reagent(
                row["name"],
                row["role"],
                row["smiles"],
                tuple(filter(None, (row["synonyms"] or "").split("|"))),
            )
            for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        )


@cache
def _by_name() -> dict[str, Reagent]:
    return {name.lower(): entry for entry in table() for name in (*entry.synonyms, entry.name)}


# Valid SMILES for molecules that nobody means. Any other valid SMILES, such as CO, is a structure.
_NOT_SMILES = frozenset({"NBS", "NCS", "NIS", "PCC", "BOP", "NFSI"})


def named(text: str) -> Reagent | None:
    """The reagent that `text` names, in any letter case, unless it is a structure already."""
    reagent = _by_name().get(text.lower())
    return reagent if reagent and (text in _NOT_SMILES or not is_smiles(text)) else None


@cache
def solvents() -> frozenset[str]:
    """As canonical SMILES."""
    return frozenset(read_molecule(r.smiles).smiles for r in table() if r.role == "solvent")
