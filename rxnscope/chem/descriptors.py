"""A substance as numbers, for the yield models."""

from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem import Crippen, rdFingerprintGenerator, rdMolDescriptors

_NEAR, _FAR = (rdFingerprintGenerator.GetMorganGenerator(radius=radius) for radius in (1, 2))
_LONGEST = 2000  # characters


class Description(NamedTuple):
    canonical: str
    near: tuple[int, ...]  # unfolded Morgan features of radius 1
    around_heteroatoms: tuple[int, ...]  # of radius 2, where reactivity mostly lies
    properties: tuple[float, ...]  # each on a scale where 1 is a large difference


@lru_cache(maxsize=8192)
def description(smiles: str) -> Description | None:
    mol = Chem.MolFromSmiles(smiles.replace("~", ".")) if 0 < len(smiles) <= _LONGEST else None
    if mol is None:
        return None
    for atom in mol.GetAtoms():
        atom.SetAtomMapNum(0)
    mol = Chem.MolFromSmiles(canonical := Chem.MolToSmiles(mol)) or mol
    heavy = max(mol.GetNumHeavyAtoms(), 1)
    properties = (
        heavy**0.5 / 1.5,
        rdMolDescriptors.CalcExactMolWt(mol) ** 0.5 / 5,
        Crippen.MolLogP(mol) / 3,
        rdMolDescriptors.CalcTPSA(mol) / 40,
        rdMolDescriptors.CalcFractionCSP3(mol) * 2,
        rdMolDescriptors.CalcNumHBD(mol) / 1.5,
        rdMolDescriptors.CalcNumAromaticRings(mol) / 1.5,
        rdMolDescriptors.CalcNumHeteroatoms(mol) / heavy * 4,
    )
    hetero = [atom.GetIdx() for atom in mol.GetAtoms() if atom.GetAtomicNum() != 6]
    prints = _NEAR.GetSparseCountFingerprint(mol), _FAR.GetSparseCountFingerprint(mol, hetero)
    near, around = (tuple(sorted(each.GetNonzeroElements())) for each in prints)
    return Description(canonical, near, around, properties)
