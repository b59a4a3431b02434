"""From a record's loose fragments to named reagents: [K+].[K+].O=C([O-])[O-] is K2CO3.

Fragments and the table's entries are both cut into pieces at every bond to a metal, so that
covalent and ionic spellings meet. The entries are then fitted to the pieces, largest first.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rdkit import Chem

from rxnscope.chem import reagents
from rxnscope.chem.molecule import is_smiles, read_molecule
from rxnscope.chem.reagents import Reagent

SEPARATOR = "|"
GIVES_ATOMS = "+"  # marks the name of a reagent that gave atoms to the product
_METAL = Chem.MolFromSmarts(
    "[!#0;!#1;!#2;!#5;!#6;!#7;!#8;!#9;!#10;!#14;!#15;!#16;!#17;!#18;!#33;!#34;!#35;!#52;!#53]"
)
_MOST_CHARACTERS = 200  # no reagent's fragment is longer


class _Form(NamedTuple):
    rank: tuple[int, int]
    reagent: Reagent
    pieces: Counter[str]


@lru_cache(maxsize=16384)
def _pieces(fragment: str) -> tuple[str, ...]:
    mol = Chem.MolFromSmiles(fragment, sanitize=False) if fragment else None
    if mol is None or len(fragment) > _MOST_CHARACTERS:
        return (fragment,)
    if not (metals := [at for (at,) in mol.GetSubstructMatches(_METAL)]):
        Chem.SanitizeMol(mol, catchErrors=True)
        return (Chem.MolToSmiles(mol, isomericSmiles=False),)
    Chem.SanitizeMol(mol, catchErrors=True)
    cut, found = Chem.RWMol(mol), []
    for metal in map(cut.GetAtomWithIdx, metals):
        ionic = bool(metal.GetFormalCharge() or metal.GetTotalNumHs())
        for bond in metal.GetBonds():
            donor = bond.GetOtherAtom(metal)
            donor.SetNumExplicitHs(donor.GetTotalNumHs())
            donor.SetNoImplicit(True)
            if donor.GetSymbol() != "P" and bond.GetBondType() != Chem.BondType.DATIVE:
                donor.SetFormalCharge(donor.GetFormalCharge() - int(bond.GetBondTypeAsDouble()))
                ionic = True
        # Records give oxidation states carelessly, so only metal and ion are told apart.
        found += [f"[{metal.GetSymbol()}{'+' * ionic}]", *["[H-]"] * metal.GetTotalNumHs()]
    for metal in sorted(metals, reverse=True):
        cut.RemoveAtom(metal)
    Chem.SanitizeMol(cut, catchErrors=True)
    rest = Chem.MolToSmiles(cut, isomericSmiles=False)
    return (*found, *filter(None, rest.split(".")))


@cache
def _forms() -> dict[str, list[_Form]]:
    """Every spelling of every reagent, under each of its pieces."""
    found = defaultdict(list)
    for order, reagent in enumerate(reagents.table()):
        for spelling in (reagent.smiles, *reagent.spellings):
            pieces = Counter(piece for part in spelling.split(".") for piece in _pieces(part))
            for piece in pieces:
                found[piece].append(_Form((-pieces.total(), order), reagent, pieces))
    return dict(found)


@cache
def _by_rarest() -> dict[str, list[_Form]]:
    """Each spelling once, so that a sodium ion does not call up every sodium salt."""
    found = defaultdict(list)
    for piece, forms in _forms().items():
        for form in forms:
            if piece == min(form.pieces, key=lambda each: len(_forms()[each])):
                found[piece].append(form)
    return dict(found)


def joined(fragments: Sequence[str]) -> list[tuple[str, set[str]]]:
    """Each substance's name, or its SMILES if it has none, with the pieces that it took."""
    left = Counter(piece for fragment in fragments for piece in _pieces(fragment))
    present = left.keys()
    forms = (f for piece in left for f in _by_rarest().get(piece, ()) if f.pieces.keys() <= present)
    fitting = sorted(forms, key=lambda form: form.rank)
    found: dict[str, set[str]] = defaultdict(set)
    # Whole salts and complexes; then those with a repeat unwritten; then lone molecules.
    for whole, least in ((True, 2), (False, 2), (True, 1)):
        for rank, reagent, pieces in fitting:
            while -rank[0] >= least and all(
                left[piece] >= (count if whole else 1) for piece, count in pieces.items()
            ):
                left -= pieces
                found[reagent.name] |= pieces.keys()
    taken = set().union(*found.values())
    for piece in sorted(left.keys() - taken):
        # An ion whose partner is shared with another salt, or was not recorded.
        shared = [f for f in fitting if piece in f.pieces and f.reagent.role != "catalyst"]
        owners = {form.reagent.name for form in _forms().get(piece, ())}
        name = shared[0].reagent.name if shared else owners.pop() if len(owners) == 1 else piece
        found[name].add(piece)
    return list(found.items())


def labels(fragments: Sequence[str]) -> list[str]:
    """Names for a user's own reagents. In patents [Pd] is nearly always Pd/C, but not here."""
    return [
        metal[1] if (metal := re.fullmatch(r"\[([A-Z][a-z]?)]", "".join(pieces))) else name
        for name, pieces in joined(fragments)
    ]


def named_reagents(reactants: str, others: str, listed: Sequence[Sequence[str]] = ()) -> str:
    """A record's reagents, sorted and joined by `SEPARATOR`.

    A reactant counts too, marked, if it is a reagent such as NBS or Boc2O and not the substrate.
    `listed` holds the name and SMILES of each reagent that had a column to itself.
    """
    givers = sorted(set(reactants.split(".")), key=lambda smiles: (len(smiles), smiles))
    known = [giver for giver in givers if _could_be_reagent(giver)]
    known = known[:-1] if len(known) == len(givers) else known
    given = {piece for giver in known for piece in _pieces(giver)}
    loose, names = Counter(filter(None, others.split("."))), set()
    for name, fragments in (_one_substance(*each) for each in listed):
        if set(fragments).isdisjoint(givers):
            names.add(name)
            loose -= Counter(fragments)
    for name, pieces in joined([*known, *loose.elements()]):
        if not pieces & given:
            names.add(name)
        elif reagents.role_of(name) != reagents.UNKNOWN_ROLE:
            names.add(GIVES_ATOMS + name)
    return SEPARATOR.join(sorted(n for n in names if GIVES_ATOMS + n not in names))


@lru_cache(maxsize=4096)
def _one_substance(name: str, smiles: str) -> tuple[str, list[str]]:
    """Our name for it if we have one, or else the lab's: a complex is not its parts."""
    fragments = [read_molecule(f).smiles for f in smiles.split(".")] if is_smiles(smiles) else []
    if len(found := joined(fragments)) == 1 and found[0][0] in reagents.by_own_name():
        return found[0][0], fragments
    ours = _by_neutral_form().get(_neutral_form(fragments))
    return ours or name.replace(SEPARATOR, "/").lstrip(GIVES_ATOMS), fragments


def _neutral_form(fragments: Sequence[str]) -> tuple[str, ...]:
    """Databases draw palladium acetate as palladium and two acetic acids."""
    pieces = [piece for fragment in fragments for piece in _pieces(fragment) if is_smiles(piece)]
    return tuple(sorted(read_molecule(piece).parent.replace("+]", "]") for piece in pieces))


@cache
def _by_neutral_form() -> dict[tuple[str, ...], str]:
    salts = (each for each in reversed(reagents.table()) if "." in each.smiles)
    return {_neutral_form(each.smiles.split(".")): each.name for each in salts}


@lru_cache(maxsize=16384)
def _could_be_reagent(smiles: str) -> bool:
    """Piperidine is a base in the table, but where it gives atoms it is a substrate."""
    if not any(mark in smiles for mark in "[/\\") and smiles not in _forms():
        return False  # most substrates: canonical already, and in one piece
    if len(smiles) > 70 or not all(piece in _forms() for piece in _pieces(smiles)):
        return False
    for piece in _pieces(smiles):
        for _, reagent, pieces in _forms()[piece]:
            if reagent.role not in ("base", "ligand", "solvent") and pieces.total() == 1:
                return True
        if piece.endswith("+]") or "-]" in piece:
            return True
    return smiles == "O"


def names_in(named: str) -> list[str]:
    return [name.removeprefix(GIVES_ATOMS) for name in named.split(SEPARATOR) if name]
