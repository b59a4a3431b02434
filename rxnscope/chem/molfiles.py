"""MDL blocks, V2000 or V3000, as SMILES.

Each molecule is read as a MOL block of its own: RDKit's reaction reader makes patterns of them,
and loses a V3000 block's stereochemistry.
"""

import re

from rdkit import Chem

from rxnscope.errors import ReactionError

_ROLES = ("reactant", "agent", "product")
_V3000_HEADER = "\n\n\n  0  0  0     0  0            999 V3000\n"


def reaction_smiles(block: str) -> str:
    """With the block's own atom map, if it has one."""
    sides = _v3000(block) if "V3000" in block.partition("\n")[0] else _v2000(block)
    return ">".join(
        ".".join(filter(None, (_smiles(each, role, at) for at, each in enumerate(side, 1))))
        for role, side in zip(_ROLES, sides, strict=True)
    )


def molecule_smiles(block: str) -> str | None:
    mol = Chem.MolFromMolBlock(block, strictParsing=False)
    return None if mol is None else Chem.MolToSmiles(mol)


def _smiles(block: str, role: str, number: int) -> str:
    if (smiles := molecule_smiles(block)) is None:
        raise ReactionError(f"The drawing of {role} {number} is not a possible structure.")
    return smiles


def _v2000(block: str) -> list[list[str]]:
    header, *molecules = re.split(r"^\$MOL *\n", block, flags=re.MULTILINE)
    counts = re.search(r"^([ \d]{2}\d)([ \d]{2}\d)[ \d]*\s*\Z", header, re.MULTILINE)
    if not counts or int(counts[1]) + int(counts[2]) > len(molecules):
        raise ReactionError("The RXN block is cut short, or has no line of counts.")
    reactants, both = int(counts[1]), int(counts[1]) + int(counts[2])
    return [molecules[:reactants], molecules[both:], molecules[reactants:both]]


def _v3000(block: str) -> list[list[str]]:
    if "M  END" not in block:
        raise ReactionError("The RXN block is cut short.")
    sides = []
    for role in _ROLES:
        section = block.partition(f"BEGIN {role.upper()}")[2].partition(f"END {role.upper()}")[0]
        tables = (each.partition("\n")[2] for each in section.split("M  V30 BEGIN CTAB")[1:])
        ends = (each.rpartition("END CTAB")[0] for each in tables)
        sides.append([f"{_V3000_HEADER}M  V30 BEGIN CTAB\n{e}END CTAB\nM  END\n" for e in ends])
    return sides
