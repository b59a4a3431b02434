"""What a campaign varies. Every factor is a list of levels, be they ligands or temperatures."""

import math
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rxnscope.chem.descriptors import Description, description
from rxnscope.chem.joining import joined, labels
from rxnscope.chem.reagents import by_own_name
from rxnscope.readers.table import Table
from rxnscope.yields.limits import MAX_LEVELS

SUBSTRATE, REAGENT, CATEGORY, NUMBER = "substrate", "reagent", "category", "number"
NONE = "None"  # the level at which nothing was added
_MOST_BITS = 150  # of one factor, for the trees


class Level(NamedTuple):
    name: str
    smiles: str = ""  # canonical
    value: float | None = None  # of a number; None if it was not recorded
    cells: tuple[str, ...] = ()  # as first written, under the factor's `columns`

    @property
    def key(self) -> object:
        """`NaOH (1 M)` and `NaOH (5 M)` are two levels, though they are one structure."""
        return self.value if self.value is not None else (self.smiles, plain(self.name))

    @property
    def nameless(self) -> bool:
        return self.name not in map(str.strip, self.cells) or self.name == self.smiles

    def is_alias_of(self, other: "Level") -> bool:
        """One file may draw a ligand that another only names."""
        if self.smiles and other.smiles:
            return self.smiles == other.smiles and (self.nameless or other.nameless)
        return plain(self.name) == plain(other.name)


@lru_cache(maxsize=4096)
def label_of(smiles: str) -> str:
    found = joined(fragments := smiles.split("."))
    return labels(fragments)[0] if len(found) == 1 and found[0][0] in by_own_name() else smiles


@lru_cache(maxsize=8192)
def plain(name: str) -> str:
    kept = (c for c in unicodedata.normalize("NFKC", name) if c.isprintable() and c != " ")
    return "".join(kept).casefold().rstrip(".")


@dataclass(frozen=True)
class Factor:
    name: str
    kind: str
    columns: tuple[str, ...]  # of the user's file
    levels: tuple[Level, ...]
    descriptors: Mapping[str, Sequence[float]] = field(default_factory=dict)  # by plain name

    def coded(self, levels: Sequence[Level]) -> tuple["Factor", np.ndarray]:
        """The factor with any new levels added at the end, and each level's place in it."""
        known = list(self.levels)
        places = {level.key: at for at, level in enumerate(known)}
        found: dict[Level, int] = {}
        for level in dict.fromkeys(levels):
            at = places.get(level.key)
            if at is None and self.kind in (SUBSTRATE, REAGENT) and len(known) <= MAX_LEVELS:
                at = next((k for k, other in enumerate(known) if level.is_alias_of(other)), None)
            if at is None:
                at = len(known)
                known.append(level)
            found[level] = places[level.key] = at
        return replace(self, levels=tuple(known)), np.array([found[e] for e in levels], np.int64)

    @cached_property
    def labels(self) -> list[str]:
        """The levels' names, told apart where two structures share one."""
        counts, found = Counter[str](), []
        for level in self.levels:
            found.append(level.name + "′" * counts[level.name])
            counts[level.name] += 1
        return found

    def descriptor_table(self) -> Table:
        rows = [[name, *map(str, row)] for name, row in self.descriptors.items()]
        return Table([f"column {at}" for at in range(len(rows[0]))], rows)

    def own_descriptors(self, known: int) -> np.ndarray:
        """[levels, descriptors], standardised over the first `known` levels; 0 where missing."""
        width = len(next(iter(self.descriptors.values()), ()))
        absent = [math.nan] * width
        rows = [
            self.descriptors.get(plain(e.name)) or self.descriptors.get(e.smiles)
            for e in self.levels
        ]
        table = np.ma.masked_invalid(np.array([row or absent for row in rows], float))
        return ((table - table[:known].mean(0)) / table[:known].std(0)).filled(0)


class Described(NamedTuple):
    """A factor's levels as the models see them. Adding levels changes no earlier entry."""

    similarities: np.ndarray  # [5, levels, levels]: all alike, all different, then three likenesses
    features: np.ndarray  # [levels, features]


def described(factor: Factor, known: int) -> Described:
    """Scales and features are those of the first `known` levels, which a model was fitted with."""
    count = len(factor.levels)
    same = np.eye(count)
    if factor.kind == NUMBER:
        values = np.array([math.nan if e.value is None else e.value for e in factor.levels])
        seen = np.unique(values[:known][np.isfinite(values[:known])])
        if seen[0] > 0 and seen[-1] > 20 * seen[0]:
            values, seen = np.log(values.clip(seen[0] / 100)), np.log(seen)
        scaled = (values - seen[0]) / (np.ptp(seen) or max(abs(seen[0]), 1))
        gaps = (scaled[:, None] - scaled) ** 2
        likeness = [np.nan_to_num(np.exp(-gaps * sharpness)) for sharpness in (0.7, 3, 10)]
        features = np.nan_to_num(scaled, nan=-1)[:, None]
    else:
        drawn = [description(level.smiles) for level in factor.levels]
        near, around = (_bits(drawn, part) for part in ("near", "around_heteroatoms"))
        own = factor.own_descriptors(known)
        properties = np.array([each.properties if each else [0] * 8 for each in drawn], float)
        informed = np.array([each is not None for each in drawn])
        if own.shape[1]:  # the user's descriptors stand in for ours
            properties, informed = own * (2 / own.shape[1]) ** 0.5, np.abs(own).sum(1) > 0
        squares = (properties**2).sum(1)
        gaps = (squares[:, None] + squares - 2 * properties @ properties.T).clip(0)
        likeness = [
            _tanimoto(near),
            _tanimoto(around),
            np.exp(-gaps / 2) * np.outer(informed, informed),
        ]
        bits = np.hstack([near, around])
        _, telling = np.unique(bits[:known], axis=1, return_index=True)
        telling = telling[bits[:known, telling].std(0) > 0]
        telling = telling[np.argsort(-bits[:known, telling].std(0), kind="stable")[:_MOST_BITS]]
        # A level that its structure tells apart needs no flag, which would not carry to a new one.
        twins = Counter(level.smiles for level in factor.levels[:known])
        flagged = [
            k for k, e in enumerate(factor.levels[:known]) if not e.smiles or twins[e.smiles] > 1
        ]
        features = np.hstack([same[:, flagged[:_MOST_BITS]], bits[:, telling], properties])
    parts = [np.ones_like(same), same, *(np.maximum(each, same) for each in likeness)]
    return Described(np.stack(parts).astype(np.float32), features.astype(np.float32))


def _bits(drawn: Sequence[Description | None], part: str) -> np.ndarray:
    sets = [getattr(each, part) if each else () for each in drawn]
    column = {bit: at for at, bit in enumerate(dict.fromkeys(b for each in sets for b in each))}
    bits = np.zeros((len(sets), len(column)), np.float32)
    for row, each in enumerate(sets):
        bits[row, [column[bit] for bit in each]] = 1
    return bits


def _tanimoto(bits: np.ndarray) -> np.ndarray:
    shared, sizes = bits @ bits.T, bits.sum(1)
    return shared / (sizes[:, None] + sizes - shared).clip(1)
