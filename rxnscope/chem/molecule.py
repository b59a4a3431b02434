"""One connected molecule, parsed once, with its atoms in an order that ignores its spelling."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from rdkit import Chem

from rxnscope.chem import arrays, taster
from rxnscope.chem.cxsmiles import ATOM
from rxnscope.chem.ordering import in_canonical_order
from rxnscope.errors import ReactionError

MAX_ATOMS = 2_000  # of a molecule, and of a whole reaction

_MAY_BE_SALT = re.compile(r"[+-]\d?\]|\[(?:Li|Na|K|Rb|Cs)\]")
_NEEDS_FULL_PARSE = re.compile(r"[@/\\]|\[\d|\[H[]+-]")
_SMILES_CHARACTERS = re.compile(r"[A-Za-z0-9@+\-\[\]()=#$:/\\%*<>]+")
# RDKit keeps these counts in a byte, and fails or crashes when one overflows.
_ABSURD = re.compile(r"[H+-]\d{2,}[+-]?\d*]|\[\d{4,}")
# Most molecules: neutral and flat, of common atoms. One scan then stands for all the others.
_EVERYDAY = re.compile(
    r"(?=.{1,600}\Z)(?:[BCNOPSFIcnoslr1-9()=#-]++|\[(?:[CNOSFcnos]|Cl|Br)H?[1-3]?])++"
)
_HYDROGEN = re.compile(r"\[\d*H")
_STEREO = re.compile(r"[@/\\]")
# What everyday organic molecules lack: other atoms and bonds, many open rings, great length.
_UNUSUAL = re.compile(r"[*<>$%]|\[(?!(?:[BCNOPSFIcnos]|Cl|Br|Si)@{0,2}H?[1-4]?[+-]?])")
_USUAL_LENGTH = 600
_ONE_ION = re.compile(r"\[[A-Z][a-z]?H?[1-4]?(?:[+-][1-4]?)?]")
# Charges that a neighbour balances (nitro, N-oxide, azide, ylide) are not a salt's.
_PROTONATED = Chem.MolFromSmarts("[#7,#8,#15,#16;+1;!H0;!$(*~[-1])]")
_DEPROTONATED = Chem.MolFromSmarts("[#6,#7,#8,#9,#16,#17,#34,#35,#53;-1;!$(*~[+1,+2,+3])]")
_ALKALI_SALT = Chem.MolFromSmarts("[Li,Na,K,Rb,Cs;D1;+0]-[#7,#8,#16;+0]")
_KEEP_HYDROGENS = Chem.SmilesParserParams()
_KEEP_HYDROGENS.removeHs = False
_AS_WRITTEN = Chem.SmilesParserParams()
_AS_WRITTEN.sanitize = _AS_WRITTEN.removeHs = _AS_WRITTEN.allowCXSMILES = False
_STEPS = Chem.SanitizeFlags
_ALL_STEPS = int(_STEPS.SANITIZE_ALL)
_EVERYDAY_STEPS = _ALL_STEPS & ~(
    _STEPS.SANITIZE_CLEANUP_ORGANOMETALLICS
    | _STEPS.SANITIZE_CLEANUPATROPISOMERS
    | _STEPS.SANITIZE_CLEANUPCHIRALITY
)


@dataclass(eq=False)
class Molecule:
    """`smiles` keeps the charges as given; `parent` and `graph` are the neutral acid or base."""

    key: str  # equal where `parent` is, and quicker to get
    graph: arrays.Graph
    binary: bytes
    neutral_binary: bytes
    # For each row of `graph`: the atom in `binary`, in `neutral_binary`, and in the parsed text.
    rdkit_index: np.ndarray
    neutral_index: np.ndarray
    written_index: np.ndarray
    spellings: tuple[str, str] | None  # `smiles` and `parent`, if parsing had to write them

    def __len__(self) -> int:
        return len(self.rdkit_index)

    @cached_property
    def smiles(self) -> str:
        if self.spellings:
            return self.spellings[0]
        return Chem.MolToSmiles(self.rdkit(), isomericSmiles=False)

    @property
    def parent(self) -> str:
        return self.spellings[1] if self.spellings else self.smiles

    @property
    def is_salt(self) -> bool:
        return self.binary != self.neutral_binary

    @property
    def form(self) -> str:
        """Equal where `smiles` is."""
        return f"{self.key} {self.smiles}" if self.is_salt else self.key

    def neutral(self) -> Chem.Mol:
        """A fresh RDKit molecule of the parent, with its atoms in the order of `graph`."""
        return Chem.RenumberAtoms(Chem.Mol(self.neutral_binary), self.neutral_index.tolist())

    def rdkit(self) -> Chem.Mol:
        """A fresh RDKit molecule, with the charges as given."""
        return Chem.Mol(self.binary)

    @cached_property
    def environments(self) -> np.ndarray:
        return arrays.environments(*self.graph)

    @cached_property
    def is_organic(self) -> bool:
        return bool((self.graph.atoms[:, arrays.ELEMENT] == 6).any())


# Solvents and reagents recur in almost every row of a file.
@lru_cache(maxsize=8192)
def read_molecule(text: str) -> Molecule:
    """Parses one connected SMILES that has no map numbers; the error gives the cause alone."""
    try:
        if not (everyday := bool(_EVERYDAY.fullmatch(text))):
            _check(text)
        return _parsed(text, everyday)
    except (RuntimeError, OverflowError, ValueError):  # RDKit's, for atoms that cannot exist
        raise ReactionError("it is not a possible structure") from None


def _check(text: str) -> None:
    if not _SMILES_CHARACTERS.fullmatch(text):
        raise ReactionError("it holds characters that SMILES does not use")
    if _ABSURD.search(text):
        raise ReactionError("an atom has an impossible charge, or impossible hydrogens")
    if ":" in text and re.search(r":[^][]*]", text):
        raise ReactionError("an atom has a misplaced or second map number")
    if len(text) > MAX_ATOMS and len(ATOM.findall(text)) > MAX_ATOMS:
        raise ReactionError(f"it has more than {MAX_ATOMS:,} atoms")
    unusual = len(text) > _USUAL_LENGTH or _UNUSUAL.search(text)
    if unusual and not _ONE_ION.fullmatch(text) and not taster.survives(text):
        raise ReactionError("it crashes or stalls RDKit")
    if "#" in text and re.search(r"\[\d*#", text):
        raise ReactionError("it is a SMARTS pattern, not a structure")


def _parsed(text: str, everyday: bool) -> Molecule:
    plain = everyday or not _NEEDS_FULL_PARSE.search(text)
    charged = not everyday and _MAY_BE_SALT.search(text)
    written = None
    if plain:  # skips stereo perception and hydrogen removal, a third of the parse
        mol = Chem.MolFromSmiles(text, _AS_WRITTEN)
        if mol is not None and Chem.SanitizeMol(
            mol, _EVERYDAY_STEPS if everyday else _ALL_STEPS, True
        ):
            mol = None
    elif not _HYDROGEN.search(text):
        mol = Chem.MolFromSmiles(text, _KEEP_HYDROGENS)
    else:
        mol = Chem.MolFromSmiles(text)
        if mol is not None and "[H" in text:
            written = _places_without_hydrogens(text)
            if len(written) != mol.GetNumAtoms():
                raise ReactionError("a hydrogen does not fit the stereochemistry beside it")
    if mol is None:
        raise ReactionError(_why_unreadable(text))

    binary = neutral_binary = mol.ToBinary(0)
    neutral, kept = _neutralise(mol) if charged else (mol, None)
    spellings = None
    if neutral is not mol:
        spellings = Chem.MolToSmiles(mol, isomericSmiles=not plain), Chem.MolToSmiles(neutral)
        neutral_binary = neutral.ToBinary(0)
    elif not plain:
        spellings = (smiles := Chem.MolToSmiles(mol)), smiles
    if spellings and _STEREO.search(spellings[1]):
        key, order = spellings[1], output_order(neutral)
        graph = arrays.graph_of(neutral_binary, order)
    else:
        as_written = arrays.graph_of(neutral_binary, np.arange(neutral.GetNumAtoms()))
        atoms, bonds, order, number = in_canonical_order(*as_written)
        key, graph = str(number), arrays.Graph(atoms, bonds)
    index = order if kept is None else kept[order]
    places = index if written is None else written[index]
    return Molecule(key, graph, binary, neutral_binary, index, order, places, spellings)


def output_order(mol: Chem.Mol) -> np.ndarray:
    """The atoms of `mol` in the order in which its last SMILES wrote them."""
    return np.fromstring(mol.GetProp("_smilesAtomOutputOrder").strip("[,]"), np.int64, sep=",")


def is_smiles(text: str) -> bool:
    try:
        for fragment in text.split("."):
            read_molecule(fragment)
    except ReactionError:
        return False
    return True


def _places_without_hydrogens(text: str) -> np.ndarray:
    if (mol := Chem.MolFromSmiles(text, _KEEP_HYDROGENS)) is None:
        raise ReactionError("a hydrogen has too many bonds")
    for atom in mol.GetAtoms():
        atom.SetIntProp("place", atom.GetIdx())
    return np.array([atom.GetIntProp("place") for atom in Chem.RemoveHs(mol).GetAtoms()])


def _neutralise(mol: Chem.Mol) -> tuple[Chem.Mol, np.ndarray | None]:
    """The free acid or base, and the atoms of `mol` that it keeps if a metal was dropped."""
    ions = mol.GetSubstructMatches(_PROTONATED) + mol.GetSubstructMatches(_DEPROTONATED)
    salts = mol.GetSubstructMatches(_ALKALI_SALT)
    if not ions and not salts:
        return mol, None
    neutral = Chem.RWMol(mol)
    for index in [ion for (ion,) in ions] + [anion for _, anion in salts]:
        atom = neutral.GetAtomWithIdx(index)
        atom.SetNumExplicitHs(atom.GetTotalNumHs() - (atom.GetFormalCharge() or -1))
        atom.SetNoImplicit(True)
        atom.SetFormalCharge(0)
        atom.UpdatePropertyCache(strict=False)
    metals = sorted(metal for metal, _ in salts)
    for metal in reversed(metals):
        neutral.RemoveAtom(metal)
    if Chem.SanitizeMol(neutral, catchErrors=True):
        return mol, None  # such as cyclopentadienide, which has no neutral aromatic form
    Chem.AssignStereochemistry(neutral, cleanIt=True, force=True)
    return neutral, np.delete(np.arange(mol.GetNumAtoms()), metals) if metals else None


def _why_unreadable(text: str) -> str:
    mol = Chem.MolFromSmiles(text, sanitize=False)
    if mol is None:
        if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
            return "a bracket is not closed"
        closures = re.findall(r"%\d\d|\d", re.sub(r"\[[^]]*]", "", text))
        if Chem.MolFromSmiles(re.sub(r"%\d\d|\d", "", text), sanitize=False) is not None:
            for closure in closures:
                if closures.count(closure) % 2:
                    return f"ring {closure} is opened and never closed"
        return "it is not valid SMILES"
    for problem in Chem.DetectChemistryProblems(mol):
        if problem.GetType() == "AtomValenceException":
            symbol = mol.GetAtomWithIdx(problem.GetAtomIdx()).GetSymbol()
            return f"atom {problem.GetAtomIdx() + 1} ({symbol}) has too many bonds"
        if problem.GetType() == "KekulizeException" and "n" in text:
            return "its aromatic ring cannot be drawn; write an N-H nitrogen as [nH]"
    return "its aromatic (lower-case) atoms do not form an aromatic ring"


def flat(molecule: Molecule) -> str:
    """The parent without stereochemistry or isotopes: what keeps a test product out of training."""
    if not re.search(r"[@/\\]|\[\d", molecule.parent):
        return molecule.parent
    return Chem.MolToSmiles(Chem.MolFromSmiles(molecule.parent), isomericSmiles=False)
