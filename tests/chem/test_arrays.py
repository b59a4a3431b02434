"""The tables read from RDKit's binary form, against RDKit's own accessors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from rxnscope.chem import arrays
from rxnscope.chem.molecule import read_molecule

MOLECULES = [
    "C", "[H][H]", "[Fe+2]", "[2H]O[2H]", "*c1ccccc1", "[1*]C[13CH3]", "[CH3]", "C[N+](=O)[O-]",
    "CP(C)(C)->[Pd](Cl)Cl", "C/C=C/C=C(/F)Cl", "C[C@H]1CC[C@@H](O)CC1", "C[S@](=O)c1ccccc1",
    "C12C3C4C1C5C2C3C45", "N#Cc1cc2[nH]ccc2cn1", "C[C@@]12CCC[C@H]1C(=O)CC2", "C/C(=N\\O)c1ccco1",
    "C" * 253 + "1CC1", "C/C=C/" + "C" * 260 + "[C@H](O)C1CC1", "F[Pt@SP1](Cl)(Br)I",
]  # fmt: skip
ORDERS = {"SINGLE": 1, "DOUBLE": 2, "TRIPLE": 3, "AROMATIC": 4}


def slow_tables(mol):
    rings = mol.GetRingInfo()
    atoms = [
        (a.GetAtomicNum(), a.GetTotalDegree(), a.GetFormalCharge(), a.GetTotalNumHs(),
         int(a.GetHybridization()), a.GetIsAromatic(), a.GetIsotope(),
         int(a.GetChiralTag()) in (1, 2), rings.MinAtomRingSize(a.GetIdx()), a.GetTotalValence())
        for a in mol.GetAtoms()
    ]  # fmt: skip
    bonds = {
        (*sorted((b.GetBeginAtomIdx(), b.GetEndAtomIdx())), ORDERS.get(b.GetBondType().name, 5),
         b.GetIsConjugated(), b.IsInRing(), int(b.GetStereo()))
        for b in mol.GetBonds()
    }  # fmt: skip
    return np.array(atoms), bonds


@pytest.mark.parametrize("smiles", MOLECULES, ids=lambda smiles: smiles[:20])
def test_tables_match_rdkit(smiles):
    molecule = read_molecule(smiles)
    Chem.SanitizeMol(mol := molecule.neutral())
    assert Chem.CanonSmiles(smiles) == molecule.parent
    assert "@SP" in smiles or Chem.MolToSmiles(mol) == molecule.parent
    atoms, bonds = slow_tables(mol)
    found = molecule.graph.atoms.copy()
    found[:, arrays.PARITY] = found[:, arrays.PARITY] > 0
    np.testing.assert_array_equal(found, atoms)
    assert {(*sorted(b[:2]), *b[2:6]) for b in molecule.graph.bonds.tolist()} == bonds


@given(st.sampled_from(MOLECULES[:16]), st.integers(1, 10**6))
def test_tables_ignore_the_spelling(smiles, seed):
    other = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, seed)[0]
    first, second = read_molecule(smiles).graph, read_molecule(other).graph
    np.testing.assert_array_equal(first.atoms, second.atoms)
    as_set = lambda bonds: {(*sorted(b[:2]), *b[2:]) for b in bonds.tolist()}  # noqa: E731
    assert as_set(first.bonds) == as_set(second.bonds)


LOOKALIKES = ["C1CCC2CCCCC2C1", "C1CCC(C1)C1CCCC1", "C1CCCCC1", "C12C3C1C1C2C31", "C12C3C1C2C1C3C1", "C12C3C4C1C5C2C3C45",
              "C12C3C1C1C4C1C2C34", "Cc1ccccc1C", "Cc1cccc(C)c1", "[13CH3]C", "CC", "C[CH2]", "C1C2CC3CC1CC(C2)C3"]  # fmt: skip


@given(st.integers(0, 10**6))
def test_keys_are_equal_just_where_canonical_smiles_are(reactions, seed):
    texts = {*LOOKALIKES, *".".join(reactions[seed % 7 :: 7]).replace(">", ".").split(".")} - {""}
    spelt = [t for text in texts for t in Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(text), 2, seed + 1)]  # fmt: skip
    pairs = {(molecule.key, molecule.parent) for molecule in map(read_molecule, spelt)}
    assert len(pairs) == len(dict(pairs)) == len({parent for _, parent in pairs})


@pytest.mark.parametrize(
    ("salt", "parent"),
    [("CC(=O)[O-]", "CC(=O)O"), ("CC(=O)O[Na]", "CC(=O)O"), ("C[NH3+]", "CN"),
     ("c1cc[nH+]cc1", "c1ccncc1"), ("[O-][n+]1ccccc1", "[O-][n+]1ccccc1"), ("[BH4-]", "[BH4-]")],
)  # fmt: skip
def test_salts_are_neutralised(salt, parent):
    assert read_molecule(salt).parent == parent
    np.testing.assert_array_equal(
        read_molecule(salt).graph.atoms, read_molecule(parent).graph.atoms
    )
