"""MDL blocks, V2000 or V3000, as SMILES."""

from rdkit import Chem
from rdkit.Chem import rdChemReactions

from rxnscope.errors import ReactionError


def reaction_smiles(block: str) -> str:
    """With the block's own atom map, if it has one."""
    try:
        drawn = rdChemReactions.ReactionFromRxnBlock(block, strictParsing=False)
    except (ValueError, RuntimeError) as cause:
        raise ReactionError(f"The RXN block cannot be read: {str(cause).strip()}.") from None
    sides = drawn.GetReactants(), drawn.GetAgents(), drawn.GetProducts()
    return ">".join(".".join(filter(None, map(_smiles, side))) for side in sides)


def molecule_smiles(block: str) -> str | None:
    mol = Chem.MolFromMolBlock(block, strictParsing=False)
    return None if mol is None else Chem.MolToSmiles(mol)


def _smiles(template: Chem.Mol) -> str:
    """A reaction's molecules come as patterns, with no hydrogens; a MOL block restores them."""
    template.UpdatePropertyCache(strict=False)
    block = Chem.MolToV3KMolBlock(template, kekulize=False)
    return molecule_smiles(block) or Chem.MolToSmiles(template)
