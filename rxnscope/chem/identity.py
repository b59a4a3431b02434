"""Whether two reactions are the same, whatever their spelling or tautomers."""

import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdinchi

from rxnscope.chem import arrays
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import Molecule


def identity(mapped: MappedReaction) -> str:
    """The distinct reactants and the product, neutral and canonical."""
    return f"{'.'.join(sorted({m.parent for m in mapped.reactants}))}>>{mapped.product.parent}"


def skeleton(mapped: MappedReaction) -> int:
    """Equal for tautomers and stereoisomers: a quick way to find the few worth an InChI."""
    reactants = {molecule.key: molecule for molecule in mapped.reactants}
    parts = [*sorted(map(_skeleton, reactants.values())), _skeleton(mapped.product)]
    return zlib.crc32(np.array(parts).tobytes())


def _skeleton(molecule: Molecule) -> int:
    atoms, bonds = molecule.graph
    colours = atoms[:, arrays.ELEMENT].astype(np.int64)
    ends, labels = bonds[:, :2].astype(np.int32), np.ones(len(bonds), np.int64)
    for _ in range(3):
        colours = arrays.refine(colours, ends, labels)
    return int(colours.sum())


def without_tautomers(identity: str) -> tuple[frozenset[str], ...]:
    return tuple(_inchis(side.split(".")) for side in identity.split(">>"))


def _inchis(side: Iterable[str]) -> frozenset[str]:
    return frozenset(map(_inchi, side))


@lru_cache(maxsize=65536)
def _inchi(smiles: str) -> str:
    # Keto-enol exchange would merge epimers, so it is on only where there is no stereochemistry.
    plain = not any(mark in smiles for mark in "@/\\")
    mol = Chem.MolFromSmiles(smiles)
    inchi = mol and rdinchi.MolToInchi(mol, "-KET -15T" if plain else "")[0]
    # InChI has no word for some stereochemistry, such as that of a square-planar metal.
    return inchi if inchi and (plain or "/t" in inchi or "/b" in inchi) else smiles


def inchi_key(smiles: str) -> str:
    inchi = rdinchi.MolToInchi(Chem.MolFromSmiles(smiles), "")[0]
    return rdinchi.InchiToInchiKey(inchi) if inchi else ""
