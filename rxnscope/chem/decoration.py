"""Grows a bare mapped reaction into a realistic one, with the same additions on both sides."""

import random
from collections.abc import Sequence

from rdkit import Chem


def substituents(molecules: Sequence[str]) -> list[str]:
    """Pieces of real molecules, each as SMILES whose first atom is the one to attach."""
    pieces = []
    acyclic_bond = Chem.MolFromSmarts("[#6]-!@*")
    for smiles in molecules:
        mol = Chem.MolFromSmiles(smiles)
        for pair in mol.GetSubstructMatches(acyclic_bond):
            cut = Chem.FragmentOnBonds(mol, [mol.GetBondBetweenAtoms(*pair).GetIdx()])
            for piece in Chem.GetMolFrags(cut, asMols=True, sanitizeFrags=False):
                if piece.GetNumAtoms() <= 11:
                    star = piece.GetNumAtoms() - 1
                    text = Chem.MolToSmiles(piece, isomericSmiles=False, rootedAtAtom=star)
                    pieces.append(text.removeprefix("*").removeprefix("-"))
    return [piece for piece in pieces if Chem.MolFromSmiles("C" + piece) is not None]


def decorate(skeleton: str, pieces: Sequence[str], chance: random.Random) -> str | None:
    """Adds substituents and tethers where both sides have a hydrogen to spare."""
    sides = [Chem.RWMol(Chem.MolFromSmiles(side, sanitize=False)) for side in skeleton.split(">>")]
    for side in sides:
        for atom in side.GetAtoms():
            atom.SetNoImplicit(False)
    numbers = [atom.GetAtomMapNum() for atom in sides[1].GetAtoms()]
    last = max(numbers)

    def find(side: Chem.RWMol, number: int) -> Chem.Atom:
        return next(atom for atom in side.GetAtoms() if atom.GetAtomMapNum() == number)

    for _ in range(chance.randint(1, 6)):
        for side in sides:
            side.UpdatePropertyCache(strict=False)
        free = [
            number
            for number in numbers
            if find(sides[0], number).GetSymbol() in "CN"
            and all(find(side, number).GetTotalNumHs() for side in sides)
        ]
        if not free:
            break
        anchors = [chance.choice(free)]
        text = chance.choice(["C", "c1ccccc1", "C(=O)OC", *chance.choices(pieces, k=5)])
        if len(free) > 1 and chance.random() < 0.2:
            anchors = chance.sample(free, 2)
            text = chance.choice(["CC", "CCC", "CCCC", "COC", "CNC", "CCOC", "C(=O)OC"])
        piece = Chem.MolFromSmiles("C" + text)
        piece = Chem.RWMol(piece)
        piece.RemoveAtom(0)
        for atom in piece.GetAtoms():
            atom.SetAtomMapNum(last := last + 1)
        for side in sides:
            first = side.GetNumAtoms()
            side.InsertMol(piece)
            for anchor, tip in zip(anchors, (first, side.GetNumAtoms() - 1), strict=False):
                side.AddBond(find(side, anchor).GetIdx(), tip, Chem.BondType.SINGLE)
    if any(Chem.SanitizeMol(side, catchErrors=True) for side in sides):
        return None
    return ">>".join(Chem.MolToSmiles(side) for side in sides)
