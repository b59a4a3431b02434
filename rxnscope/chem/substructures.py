"""Which molecules hold a SMARTS pattern."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdSubstructLibrary

from rxnscope.errors import InputError

_MOST_REPEATS = 12  # of one mark in a screen


@lru_cache(maxsize=1024)
def substructure(smarts: str) -> Chem.Mol:
    query = Chem.MolFromSmarts(smarts)
    if query is None or not query.GetNumAtoms():
        raise InputError(f'"{smarts}" is not a SMARTS pattern.')
    return query


@lru_cache(maxsize=4096)
def _mol(smiles: str) -> Chem.Mol:
    return Chem.MolFromSmiles(smiles)


def contains(smiles: str, smarts: str) -> bool:
    return _mol(smiles).HasSubstructMatch(substructure(smarts))


def containing(smiles: Sequence[str], smarts: str) -> np.ndarray:
    """The places of the canonical SMILES that hold the pattern, found on all cores."""
    # A trusted SMILES is not sanitised, which is most of a parse but also sets hybridisation.
    trusted = "^" not in smarts
    holder = (
        rdSubstructLibrary.CachedTrustedSmilesMolHolder()
        if trusted
        else rdSubstructLibrary.CachedSmilesMolHolder()
    )
    for each in smiles:
        holder.AddSmiles(each)
    library = rdSubstructLibrary.SubstructLibrary(holder)
    query = substructure(smarts)
    found = library.GetMatches(query, useChirality=False, maxResults=-1) if smiles else ()
    return np.sort(np.array(found, int))


def needed_marks(smarts: str) -> dict[str, int]:
    """Regular expressions that a match's SMILES must hold so many times: a quick screen."""
    query = substructure(smarts)
    marks: Counter[str] = Counter()
    for atom in query.GetAtoms():
        if atom.GetAtomicNum() > 1 and not {*",!$"} & {*(own := atom.GetSmarts())}:
            symbol = atom.GetSymbol()
            marks[own if own.isalpha() else f"{symbol}|{symbol.lower()}"] += 1
    marks.update(mark for bond in query.GetBonds() if (mark := bond.GetSmarts()) in ("=", "#"))
    # Each ring is opened and closed by a digit.
    marks[r"\d"] = 2 * (query.GetNumBonds() - query.GetNumAtoms() + len(Chem.GetMolFrags(query)))
    return {mark: min(count, _MOST_REPEATS) for mark, count in marks.items() if count}
