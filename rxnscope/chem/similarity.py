"""The paper's two similarities: Tanimoto on count Morgan fingerprints of the product, and of its
Bemis-Murcko scaffold."""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from rxnscope.chem.molecule import Molecule

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
UNARY_BITS = 4096


def tanimoto(query: Molecule, others: Sequence[Molecule], scaffold: bool = False) -> list[float]:
    """Salt forms are ignored. A molecule with no ring has no scaffold, and scores 0 on it."""
    first, *rest = (fingerprint(molecule, scaffold) for molecule in (query, *others))
    return DataStructs.BulkTanimotoSimilarity(first, rest)


def unary_bits(molecule: Molecule) -> np.ndarray:
    """One bit for each occurrence of each feature, so a matrix product gives count Tanimoto."""
    counts = fingerprint(molecule, scaffold=False).GetNonzeroElements()
    bits = [(bit + n * 2731) % UNARY_BITS for bit, count in counts.items() for n in range(count)]
    return np.unique(np.array(bits, np.int16))


def fingerprint(molecule: Molecule, scaffold: bool) -> DataStructs.UIntSparseIntVect:
    mol = Chem.Mol(molecule.neutral_binary)
    if scaffold:
        mol = Chem.MurckoDecompose(mol)
        mol.UpdatePropertyCache(strict=False)
        Chem.FastFindRings(mol)
    return _MORGAN.GetCountFingerprint(mol)
