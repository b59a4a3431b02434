"""Whole recipes: sets of reagents that were really used together, with the evidence for each."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median

from rxnscope.atlas.shelf import LIBRARY
from rxnscope.chem import reagents
from rxnscope.chem.groups import delivered
from rxnscope.chem.joining import GIVES_ATOMS, SEPARATOR
from rxnscope.chem.mapped import MappedReaction
from rxnscope.precedent.evidence import MATCHES, Precedent
from rxnscope.precedent.folding import Parts, folds
from rxnscope.results import Conditions, Status

_ORDER = ("catalyst", "ligand", "coupling agent", "reagent", "oxidant", "reductant", "acid", "base")
_FOR_EXTRACTION = {"EtOAc", "Et2O", "hexane", "heptane", "pentane"}  # when beside another solvent
_LOOSE_ION = re.compile(r".*[+-]\].*")
_REPETITION = 0.5  # a patent repeats one recipe over a series, so the nth precedent counts less
_TRULY_NONE = 0.4  # below this share, "no reagent" means that none was recorded


@dataclass(frozen=True)
class Recipe:
    parts: tuple[str, ...]
    solvents: list[tuple[str, ...]]  # the sets that it was used in, commonest first
    precedents: list[Precedent]  # closest first
    inferred: int  # substrates whose records lacked a part
    spellings: frozenset[Parts]  # the recorded sets that were folded into it
    support: float

    @property
    def text(self) -> str:
        solvent = f" in {'/'.join(self.solvents[0])}" if self.solvents else ""
        return (", ".join(self.parts) or "no reagent") + solvent

    @property
    def successes(self) -> list[Precedent]:
        return [each for each in self.precedents if not each.failed]

    @property
    def count(self) -> int:
        return len({each.record.product for each in self.successes})

    @property
    def match(self) -> str:
        return MATCHES[min(each.match for each in self.successes)]

    @property
    def yields(self) -> list[float]:
        """Isolated yields alone, the lab's failures among them."""
        records = [each.record for each in self.precedents]
        return [r.yield_ for r in records if r.yield_ is not None and r.measure == "yield"]

    @property
    def own_results(self) -> str:
        own = [each for each in self.precedents if each.record.shelf != LIBRARY]
        by_measure = defaultdict(list)
        for each in own:
            if each.record.yield_ is not None:
                by_measure[each.record.measure].append(each.record.yield_)
        figures = [f"median {name} {median(values):.3g}" for name, values in by_measure.items()]
        failed = f"{len(own)} run, {sum(each.failed for each in own)} failed"
        return "; ".join([failed, *figures]) if own else ""

    def as_result(self, verdict: tuple[int, Status, str], rank: int) -> Conditions:
        yields, example = self.yields, self.successes[0].record
        return Conditions(
            *verdict,
            rank,
            self.text,
            self.count,
            round(median(yields), 1) if yields else None,
            self.match,
            min(yields, default=None),
            max(yields, default=None),
            self.inferred,
            self.own_results or None,
            example.smiles,
            example.citation,
        )


def splitter(mapped: MappedReaction) -> Callable[[str], tuple[Parts, tuple[str, ...]]]:
    """Splits a record's reagents into those of a recipe for this query, and its solvents."""

    @cache
    def belongs(marked: str) -> bool:
        name = marked.removeprefix(GIVES_ATOMS)
        if not (entry := reagents.by_own_name().get(name)):
            return not _LOOSE_ION.fullmatch(name)
        # Benzyl bromide is the reagent of a benzylation, and just the partner of any other.
        partner = marked != name and entry.gives and not delivered(mapped, entry.gives)
        return entry.role != "work-up" and not partner

    @cache
    def split(named: str) -> tuple[Parts, tuple[str, ...]]:
        names = {n.removeprefix(GIVES_ATOMS) for n in named.split(SEPARATOR) if n and belongs(n)}
        solvents = {name for name in names if reagents.role_of(name) == "solvent"}
        parts, extracting = frozenset(names - solvents), solvents & _FOR_EXTRACTION
        if extracting and solvents - extracting - {"water"}:
            solvents -= extracting | {"water"}
        return parts, tuple(sorted(solvents, key=lambda name: (name == "water", name)))

    return split


def recipes(mapped: MappedReaction, found: Sequence[Precedent]) -> list[Recipe]:
    """Best supported first. A recipe that has only ever failed is left out."""
    split, recorded = splitter(mapped), defaultdict(list)
    for each in found:
        recorded[split(each.record.named)[0]].append(each)
    fold = folds({parts: _support(members) for parts, members in recorded.items()})
    grouped: dict[Parts, list[Precedent]] = defaultdict(list)
    for each in found:
        parts = split(each.record.named)[0]
        # What a lab leaves out of a well, it leaves out on purpose.
        grouped[fold[parts].parts if each.record.shelf == LIBRARY else parts].append(each)

    results = []
    for parts, members in grouped.items():
        solvents: dict[tuple[str, ...], float] = defaultdict(float)
        for each in members:
            solvents[split(each.record.named)[1]] += each.weight**0.5
        lacking = {m.record.product for m in members if parts - split(m.record.named)[0]}
        results.append(
            Recipe(
                tuple(sorted(parts, key=_place)),
                sorted((s for s in solvents if s and solvents[s]), key=lambda s: -solvents[s]),
                members,
                len(lacking),
                frozenset(split(each.record.named)[0] for each in members),
                _support(members),
            )
        )
    total = sum(each.weight for each in found)
    results = [
        recipe
        for recipe in results
        if recipe.support
        and (recipe.parts or sum(each.weight for each in recipe.precedents) >= _TRULY_NONE * total)
    ]
    return sorted(results, key=lambda recipe: (-recipe.support, recipe.parts))


def _support(members: Sequence[Precedent]) -> float:
    best: dict[str, float] = defaultdict(float)
    for each in members:
        best[each.record.product] = max(best[each.record.product], each.weight)
    ranked = enumerate(sorted(best.values(), reverse=True), 1)
    return sum(weight / place**_REPETITION for place, weight in ranked)


def _place(name: str) -> tuple[int, str]:
    role = reagents.role_of(name)
    return _ORDER.index(role) if role in _ORDER else len(_ORDER), name
