"""Which precedents a search may return. Filters apply before the top k is cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rxnscope.atlas.shelf import Shelf
from rxnscope.chem import reagents
from rxnscope.chem.joining import GIVES_ATOMS, SEPARATOR, joined
from rxnscope.chem.molecule import is_smiles
from rxnscope.chem.substructures import containing, needed_marks
from rxnscope.classification.tree import codes_called, is_under
from rxnscope.errors import InputError


@dataclass(frozen=True)
class Filter:
    class_: str | None = None  # a superclass, category or class, by code or by name
    min_yield: float | None = None
    using: Sequence[str] = ()  # reagents, by name or as SMILES
    avoiding: Sequence[str] = ()
    reactant: str | None = None  # SMARTS
    product: str | None = None

    def __post_init__(self) -> None:
        for field in ("using", "avoiding"):
            given = getattr(self, field)
            object.__setattr__(self, field, (given,) if isinstance(given, str) else tuple(given))

    @property
    def patterns(self) -> dict[str, str]:
        sides = {"reactants": self.reactant, "product": self.product}
        return {side: smarts for side, smarts in sides.items() if smarts}

    def mask(self, shelf: Shelf) -> np.ndarray:
        """What can be told of every reaction at once. Substructures are only screened here."""
        allowed = pc.is_valid(shelf.table["product"]).to_numpy()
        if self.class_:
            wanted, (codes, place) = codes_called(self.class_, shelf.names), shelf.classes
            allowed = allowed & np.array([is_under(code, wanted) for code in codes])[place]
        if self.min_yield is not None:
            allowed = allowed & (shelf.column("yield") >= self.min_yield)
        for reagent in self.using:
            allowed = allowed & _uses(shelf, reagent)
        for reagent in self.avoiding:
            allowed = allowed & ~_uses(shelf, reagent)
        for side, smarts in self.patterns.items():
            for mark, count in needed_marks(smarts).items():
                allowed = allowed & _matches(shelf.table[side], ".*".join([f"(?:{mark})"] * count))
        return allowed

    def passing(self, shelf: Shelf, ids: np.ndarray, most: int) -> np.ndarray:
        """The first ids that have the substructures."""
        if not self.patterns:
            return ids[:most]
        found, start, size = ids[:0], 0, 2 * most
        while start < len(ids) and len(found) < most:
            part = ids[start : start + size]
            for side, smarts in self.patterns.items():
                part = part[containing(shelf.rows(part, [side])[side].to_pylist(), smarts)]
            found, start, size = np.append(found, part), start + size, min(2 * size, 50_000)
        return found[:most]


EVERYTHING = Filter()
_RANKED_FIRST = 30_000  # beyond so many, it is quicker to match every reaction and rank the matches


def check_reagents(wanted: Filter, shelves: Sequence[Shelf]) -> None:
    """A misspelt reagent to avoid would otherwise filter nothing, and say nothing."""
    for reagent in (*wanted.using, *wanted.avoiding):
        known = reagents.recognised(reagent) or is_smiles(reagent)
        if not (known or any(_uses(shelf, reagent).any() for shelf in shelves)):
            raise InputError(f'The reagent "{reagent}" is not known by that name. Give its SMILES.')


def _uses(shelf: Shelf, reagent: str) -> np.ndarray:
    entry = reagents.named(reagent) if is_smiles(reagent) else reagents.recognised(reagent)
    if entry or not is_smiles(reagent):
        names = [entry.name if entry else reagent]
    else:
        names = [name for name, _ in joined(reagent.split("."))]
    edge, mark = re.escape(SEPARATOR), re.escape(GIVES_ATOMS)
    patterns = (f"(^|{edge}){mark}?{re.escape(name)}({edge}|$)" for name in names)
    return np.logical_and.reduce([_matches(shelf.table["named"], each) for each in patterns])


def _matches(column: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(column, pattern).fill_null(False).to_numpy()


def shortlist(
    shelf: Shelf, vector: np.ndarray, focus: float, count: int, wanted: Filter
) -> np.ndarray:
    """The nearest ids that pass the filter, substructures included."""
    allowed = wanted.mask(shelf).copy()
    mask = None if allowed.all() else allowed
    found, reach, seen = np.empty(0, int), 4000 if wanted.patterns else count, np.empty(0, int)
    while True:
        ids = shelf.nearest(vector, focus, reach, mask)
        more = wanted.passing(shelf, ids[~np.isin(ids, seen)], count - len(found))
        found, seen = np.concatenate([found, more]), ids
        if len(found) == count or len(ids) < reach:
            return found
        if reach > _RANKED_FIRST:
            allowed[seen] = False
            rest = wanted.passing(shelf, np.flatnonzero(allowed), len(shelf))
            mask = np.zeros(len(shelf), bool)
            mask[rest] = True
            return np.concatenate([found, shelf.nearest(vector, focus, count - len(found), mask)])
        reach *= 8
