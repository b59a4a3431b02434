"""What each column of a table is for, from its name and its contents.

A column is ignored unless there is a reason to use it, so that an id or a second copy of the
yield never becomes a model's feature.
"""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rxnscope.chem import reagents
from rxnscope.chem.parsing import looks_like_reaction, looks_like_structure
from rxnscope.errors import InputError
from rxnscope.readers import responses
from rxnscope.readers.reading import ROLES, Reading
from rxnscope.readers.table import Table, named_column, words
from rxnscope.readers.values import NUMBER, is_blank, is_drawn, is_nothing, tidy

Roles = dict[str, str]
SUBSTANCES = ("reactant", "reagent", "product")


def _any_of(options: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({'|'.join(options.split())})s?(?![a-z])")


_PRODUCT = _any_of("product prod pdt target produkt")
_REAGENT = _any_of(
    "reagent agent catalyst precatalyst photocatalyst cat ligand lig base solvent cosolvent "
    "additive activator oxidant reductant fluoride metal precursor salt pd promoter"
)
_REACTANT = _any_of(
    "reactant react substrate startingmat starting sm educt edukt electrophile electro.phile "
    "nucleophile nuc halide bromide chloride amine aniline acid boronate boronic alcohol phenol "
    "aldehyde ketone alkene alkyne arene partner monomer bb building"
)
_BYSTANDER = _any_of("byproduct by.product side impurity standard istd")
_OUTCOME = _any_of(
    "[a-z]*yield[a-z]* yie yld ausbeute rendement conv conversion area lcap ee er dr selectivity "
    "purity count output response result outcome remaining recovered leftover residual peak is "
    "hit score success rating grade category class rank isolated ton tof std lcms hplc uplc nmr "
    "prediction lower upper unseen observed measured retention signal intensity"
)
_CONDITION = _any_of(
    "temp temperature t time duration hour hr eq equiv equivalent conc concentration molarity "
    "pressure loading atmosphere fraction scale stirring rpm ph "
    "light power current voltage water flow"
)
_AMOUNT = _any_of("amount volume vol charge mol mmol nmol")  # set for an input, or of the product
_IDENTIFIER = _any_of("id cas number no nr entry index unnamed run experiment notebook eln lot")
_REMARK = _any_of(
    "note comment remark date timestamp start end stamp operator chemist user author status state "
    "project batch replicate rep repeat source patent doi procedure provenance name type why page"
)
_WELL = re.compile(r"(plate |well )?(well|vial|position|pos|location|row|col|column)( id| no)?")
_PLATE = re.compile(r"(plate|screen|rack)( id| no| number| name| barcode)?")
_SPELLING = _any_of("smiles smi structure canon canonical name cas id number short hand merged")


class Component(NamedTuple):
    """One substance of each row. `base_name` and `base_smiles` are one component."""

    role: str
    structure: str | None  # its column of SMILES
    name: str | None  # its column of names

    @property
    def column(self) -> str:
        return self.name or str(self.structure)


def roles_of(table: Table, reading: Reading) -> Roles:
    chosen = {named_column(table, name): role.lower() for name, role in reading.roles.items()}
    if strange := set(chosen.values()) - set(ROLES):
        raise InputError(f'"{strange.pop()}" is no role. The roles are: {", ".join(ROLES)}.')
    for role, name in (("reaction", reading.column), ("response", reading.response)):
        if name:
            chosen[named_column(table, name)] = role
    roles = {name: _proposed(table, name) for name in table.columns if name not in chosen}
    for role, merit in (("reaction", _as_reaction), ("response", _as_response), ("id", _as_id)):
        rivals = [name for name in roles if roles[name] == role]
        best = max(rivals, key=lambda name: merit(table, name), default=None)
        for name in rivals:
            if name != best or role in chosen.values() or not merit(table, name)[0]:
                roles[name] = "ignore"
    roles |= chosen
    response = next((name for name in roles if roles[name] == "response"), None)
    unknown = called(roles, "unknown")
    roles |= dict.fromkeys(unknown, "ignore")
    if response and (even := [name for name in unknown if _evenly_used(table.column(name))]):
        values = responses.read_responses(table, response, "percent").values
        ranked = np.argsort(values, kind="stable")[: np.isfinite(values).sum()].tolist()
        roles |= {name: "condition" for name in even if not _bands(table.column(name), ranked)}
    return {name: roles[name] for name in table.columns}


def called(roles: Roles, role: str) -> list[str]:
    return [name for name in roles if roles[name] == role]


def components(table: Table, roles: Roles) -> list[Component]:
    columns = defaultdict(list)
    for name, role in roles.items():
        if role in SUBSTANCES:
            stem = re.sub(r"s\b", "", _SPELLING.sub("", words(name)))
            columns[role, " ".join(stem.split()) or name].append(name)
    found = []
    for (role, _), names in columns.items():
        drawn = [name for name in names if _holds_structures(table, name, hinted=True)]
        spoken = [name for name in names if name not in drawn]
        plain = [name for name in spoken if not _IDENTIFIER.search(words(name))]
        label = next(iter(plain if drawn else plain + spoken), None)
        found.append(Component(role, next(iter(drawn), None), label))
        found += [Component(role, name, None) for name in drawn[1:]]
    return found


def _proposed(table: Table, name: str) -> str:
    said, cells = words(name), table.sample(name, 60)
    if any(map(looks_like_reaction, cells)):
        return "reaction"
    hints = {"product": _PRODUCT, "reagent": _REAGENT, "reactant": _REACTANT}
    hint = next((role for role, pattern in hints.items() if pattern.search(said)), None)
    bystander = _BYSTANDER.search(said.replace("internal standard", "is" * bool(hint)))
    if bystander or all(map(is_blank, cells)):
        return "ignore"
    if _WELL.fullmatch(said):
        return "well"
    if _holds_structures(table, name, bool(hint)):
        return hint or ("ignore" if _OUTCOME.search(said) or "standard" in said else "reactant")
    numeric = sum(bool(re.fullmatch(rf"{NUMBER} ?%?", tidy(c))) for c in cells) > len(cells) / 2
    if _OUTCOME.search(said) or (numeric and hint == "product" and "%" in said):
        return "response"
    if _PLATE.fullmatch(said):
        return "plate"
    dosed = _AMOUNT.search(said) and (hint or "reaction" in said)
    if _CONDITION.search(said) or dosed or (hint == "reagent" and "%" in said):
        return "ignore" if hint == "product" or _REMARK.search(said) else "condition"
    if hint and not (numeric and not all(re.fullmatch(r"\d{1,3}(\.0)?", c) for c in cells)):
        return hint
    if _IDENTIFIER.search(said) or said == "name" or name == "column 1":
        return "id"
    if hint or _REMARK.search(said):
        return "ignore"
    known = sum(bool(reagents.named(cell)) for cell in cells) > len(cells) / 2
    return "reagent" if known else "unknown"


def _holds_structures(table: Table, name: str, hinted: bool) -> bool:
    cells = [cell.partition(" |")[0] for cell in table.sample(name, 30) if not is_nothing(cell)]
    drawn = [cell for cell in cells if is_drawn(cell) and not reagents.named(cell)]
    if "smiles" in words(name):
        return bool(drawn)
    elaborate = any(looks_like_structure(cell) or len(cell) > 2 for cell in drawn)
    return len(drawn) >= (0.4 if hinted else 0.7) * len(cells) > 0 and elaborate


def _as_reaction(table: Table, name: str) -> tuple[bool, ...]:
    cells = table.sample(name)
    so_named = words(name).removesuffix(" smiles") in ("reaction", "reactions", "rxn")
    return True, sum(map(looks_like_reaction, cells)) > len(cells) / 2, so_named


def _as_response(table: Table, name: str) -> tuple[bool | int, ...]:
    said, cells = words(name), [c for c in table.sample(name, 60) if not is_blank(c)]
    measure = responses.measure_of(name)
    numbers = sum(bool(re.match(rf"[<>~≤≥]?=? ?{NUMBER}(?![_a-df-z])", tidy(c))) for c in cells)
    wanted = measure != responses.OTHER or re.search(r"output|response|result|outcome|area|%", said)
    usable = wanted and numbers >= len(cells) / 3 > 0
    order = [responses.OTHER, responses.RATIO, "ee", "area %", "conversion", responses.YIELD]
    return (
        bool(usable and not re.search(r"\b(std|sd|error|remaining|leftover|predicted)\b", said)),
        not _REACTANT.search(said) or measure == "conversion",
        not (len(table.rows) > 20 and set(cells) == {"0", "1"}),
        said != "is",
        order.index(measure),
        bool(re.search(r"\b(avg|mean|average|isolated)\b", said)),
    )


def _as_id(table: Table, name: str) -> tuple[bool | int, ...]:
    return True, "unnamed" not in words(name), len(table.sample(name, 10**6))


def _evenly_used(cells: list[str]) -> bool:
    """Whether a column of no known name looks set, not measured: its levels are equally common."""
    counts = Counter(cells).values()
    if len(counts) < 2 or min(counts) < 3 or max(counts) > 1.5 * min(counts):
        return False
    return not any(re.match(r"\d{1,4}[-/.]\d\d?[-/.]\d", cell) for cell in cells[:5])  # dates


def _bands(cells: list[str], ranked: list[int]) -> bool:
    """Whether the levels only grade the response, by which the rows are `ranked`."""
    changes = sum(cells[first] != cells[second] for first, second in pairwise(ranked))
    return changes < max(2 * len(set(cells)), len(ranked) // 10)
