"""Reagents by the names chemists use, from `reagents.tsv`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from rxnscope.chem.molecule import is_smiles, read_molecule
from rxnscope.chem.tables import read_table

UNKNOWN_ROLE = "other"


class Reagent(NamedTuple):
    name: str
    role: str
    smiles: str
    synonyms: tuple[str, ...]
    spellings: tuple[str, ...]  # other SMILES that records use for it, right or wrong
    gives: str  # SMARTS of the group that it delivers, if it delivers one in particular

    @property
    def full_name(self) -> str:
        return self.synonyms[0] if self.synonyms else self.smiles


@cache
def table() -> tuple[Reagent, ...]:
    """Where two entries fit the same fragments, the earlier is the likelier."""
    return tuple(
        Reagent(
            row["name"],
            row["role"],
            row["smiles"],
            tuple(filter(None, row["synonyms"].split("|"))),
            tuple(row["spellings"].split()),
            row["gives"],
        )
        for row in read_table(__file__, "reagents.tsv")
    )


@cache
def by_own_name() -> dict[str, Reagent]:
    return {entry.name: entry for entry in table()}


def role_of(name: str) -> str:
    return entry.role if (entry := by_own_name().get(name)) else UNKNOWN_ROLE


def _squeezed(name: str) -> str:
    return re.sub(r"[\s\0.·•,()\[\]_-]", "", unicodedata.normalize("NFKC", name)).lower()


@cache
def _by_name(spelling: Callable[[str], str]) -> dict[str, Reagent]:
    """Without the spellings that two reagents share: COCl2, CoCl2 and (COCl)2 are three things."""
    found = defaultdict(set)
    for entry in table():
        for name in (entry.name, *entry.synonyms):
            found[spelling(name)].add(entry)
    return {name: entries.pop() for name, entries in found.items() if len(entries) == 1}


def _look_up(name: str, *spellings: Callable[[str], str]) -> Reagent | None:
    return next(filter(None, (_by_name(each).get(each(name)) for each in spellings)), None)


_LONGEST_NAME = 80
# Valid SMILES for molecules that nobody means. Any other valid SMILES, such as CO, is a structure.
_NOT_SMILES = frozenset({"NBS", "NCS", "NIS", "PCC", "BOP", "NFSI"})


def named(text: str) -> Reagent | None:
    """The reagent that `text` names, in any letter case, unless it is a structure already."""
    if len(text) > _LONGEST_NAME:
        return None
    reagent = _by_name(str).get(text) or _by_name(str.lower).get(text.lower())
    return reagent if reagent and (text in _NOT_SMILES or not is_smiles(text)) else None


def recognised(name: str) -> Reagent | None:
    """As `named`, for a cell that is known to hold a name: `t-Bu XPhos`, `NaOH (2 M)`, `DBU 24`."""
    bare = re.sub(r"( (\([^()]*\)|\d+|aq\.?|[\d.]+ ?[MN%]( .*)?))+$", "", " ".join(name.split()))
    return _look_up(name, str, _squeezed) or _look_up(bare, str, _squeezed)


@cache
def solvents() -> frozenset[str]:
    """As canonical SMILES."""
    return frozenset(read_molecule(r.smiles).smiles for r in table() if r.role == "solvent")
