"""The teacher: rules on the reaction centre, from `rules.tsv`. They label the training data.

The first rule whose pattern explains the change, and whose `needs` some input has, names it.
"""

import re
from functools import cache
from typing import NamedTuple

from rxnscope.chem import crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.patterns import Change, Pattern
from rxnscope.chem.substructures import contains
from rxnscope.chem.tables import read_table
from rxnscope.classification.tree import OTHER


class Rule(NamedTuple):
    code: str
    patterns: tuple[Pattern, ...]
    needs: str


def names() -> dict[str, str]:
    """Of every superclass, category and class, by code."""
    rows = read_table(__file__, "levels.tsv") + read_table(__file__, "rules.tsv")
    return {row["code"]: row["name"] for row in rows}


@cache
def rules() -> list[Rule]:
    groups = {row["name"]: row["smarts"] for row in read_table(__file__, "groups.tsv")}

    def expand(text: str) -> str:
        return re.sub(r"\{(\w+)}", lambda match: f"$({groups[match[1]]})", text)

    return [
        Rule(
            row["code"], tuple(map(Pattern, expand(row["patterns"]).split())), expand(row["needs"])
        )
        for row in read_table(__file__, "rules.tsv")
    ]


_by_centre: dict[tuple[int, int], list[Rule]] = {}


def label(mapped: MappedReaction, reagents: bool = True) -> str:
    """The class code, with the reagents in view or as if they had not been written."""
    keys = mapped.graph.keys()
    key = keys[crg.WITH_LEAVING_GROUPS], keys[crg.WHOLE]
    if key not in _by_centre:  # matching is slow, so it is carried to all with the same centre
        change, found = Change(mapped), []
        for rule in rules():
            if any(pattern.explains(change) for pattern in rule.patterns):
                found.append(rule)
                if not rule.needs:
                    break
        _by_centre[key] = found
    present = [species.molecule for species in mapped.inputs] if reagents else mapped.reactants
    for rule in _by_centre[key]:
        if not rule.needs or any(contains(molecule.parent, rule.needs) for molecule in present):
            return rule.code
    return OTHER
