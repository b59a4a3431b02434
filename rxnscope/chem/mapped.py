"""A reaction with its atom map, and so with its roles: reactants, reagents and the product."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
from rdkit import Chem

from rxnscope.chem import arrays
from rxnscope.chem.changes import describe
from rxnscope.chem.crg import CRG, REORDERED, condense
from rxnscope.chem.hydrolysis import wet
from rxnscope.chem.molecule import Molecule, output_order, read_molecule
from rxnscope.chem.reaction import Reaction, Species, dotted, substances
from rxnscope.errors import ReactionError

UNSURE = 0.5  # a map less likely than this to be right needs a chemist's eye
_MOST_SYMMETRIES = 64
_SMALL_GIFT = 4
_BOC2O = "CC(C)(C)OC(=O)OC(=O)OC(C)(C)C"


@dataclass(eq=False)
class MappedReaction:
    """`sources[k][i]` is the atom, counted through all of `inputs`, that became atom i of output
    k, or -1. `inputs` repeats a reactant that is used more often than it was listed."""

    reaction: Reaction
    inputs: tuple[Species, ...]
    sources: tuple[np.ndarray, ...]
    main: int
    confidence: float = 1.0
    repairs: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def product(self) -> Molecule:
        return self.reaction.outputs[self.main].molecule

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate((len(s.molecule) for s in self.inputs), initial=0))

    @cached_property
    def donors(self) -> list[int]:
        """The inputs that give atoms to the product."""
        return self._givers(self.sources[self.main])

    @property
    def rows(self) -> np.ndarray:
        """For each reactant atom of `graph`, its place among all the inputs' atoms."""
        return np.concatenate([np.arange(*self.starts[at : at + 2]) for at in self.donors])

    @cached_property
    def in_the_flask(self) -> "MappedReaction | None":
        """Where it differs from the map that the models see; see `hydrolysis`."""
        return None if (found := wet(self)) is self else found

    @property
    def shown(self) -> "MappedReaction":
        return self.in_the_flask or self

    @property
    def changes(self) -> str:
        return describe(self.shown.graph)

    @property
    def reactants(self) -> list[Molecule]:
        return [self.inputs[index].molecule for index in self.donors]

    @property
    def reagents(self) -> list[str]:
        """Every other substance, once each, as SMILES."""
        reacting = {molecule.key for molecule in self.reactants}
        others = (s for s in self.inputs if s.molecule.key not in reacting)
        return list(dict.fromkeys(dotted(group) for group in substances(others)))

    @cached_property
    def graph(self) -> CRG:
        """Of the product and the molecules that give it atoms; nothing else can move it."""
        return self.graph_without(())

    def small_donors(self) -> list[int]:
        """The inputs that chemists leave out though they give atoms: water, NBS, MeI, Boc2O."""
        gifts = np.diff(np.searchsorted(np.sort(self.sources[self.main]), self.starts))
        boc2o = read_molecule(_BOC2O).key
        return [
            index
            for index in self.donors
            if gifts[index] < gifts.max()
            and (gifts[index] <= _SMALL_GIFT or self.inputs[index].molecule.key == boc2o)
        ]

    def graph_without(self, left_out: Container[int]) -> CRG:
        """The graph as it would be had these inputs not been written."""
        donors = [index for index in self.donors if index not in left_out]
        row, size = [-1] * (self.starts[-1] + 1), 0
        for index in donors:
            start, end = self.starts[index : index + 2]
            row[start:end] = range(size, size := size + end - start)
        source = np.array([row[atom] for atom in self.sources[self.main].tolist()])
        reactants = arrays.join([self.inputs[index].molecule.graph for index in donors])
        return condense(reactants, self.product.graph, source)

    def with_source(self, source: np.ndarray) -> "MappedReaction":
        sources = (*self.sources[: self.main], source, *self.sources[self.main + 1 :])
        return replace(self, sources=sources)

    def swapping(self, first: int, second: int) -> "MappedReaction":
        """With two input atoms in each other's place."""
        moved = np.append(np.arange(self.starts[-1]), -1)
        moved[[first, second]] = second, first
        return replace(self, sources=tuple(moved[source] for source in self.sources))

    def with_tips_settled(self) -> "MappedReaction":
        """Swaps the two ends of an amidine or a carboxyl group if that spares their bonds."""
        if np.count_nonzero(self.graph.changes == REORDERED) < 2:
            return self
        atoms, bonds = self.product.graph
        tips = defaultdict(list)
        for tip, stem in [*bonds[:, :2].tolist(), *bonds[:, 1::-1].tolist()]:
            if atoms[tip, arrays.DEGREE] - atoms[tip, arrays.HYDROGENS] == 1:
                tips[stem, atoms[tip, arrays.ELEMENT]].append(tip)
        best = self
        for pair in (pair for pair in tips.values() if len(pair) == 2):
            source = best.sources[self.main].copy()
            source[pair] = source[pair[::-1]]
            options = best, best.with_source(source)
            best = min(options, key=lambda option: np.count_nonzero(option.graph.changes))
        return best

    def with_fewest_flips(self) -> "MappedReaction":
        """The symmetry-equivalent map with the fewest inversions.

        Laying a symmetric ring down the wrong way round looks like inverting its substituents.
        """
        if not self.graph.flips:
            return self
        source = self.sources[self.main]
        options = [self.with_source(source[turn]) for turn in _symmetries(self.product)]
        best = min([self, *options], key=lambda option: option.graph.flips)
        for index in self.donors:
            options = [best]
            for turn in _symmetries(self.inputs[index].molecule):
                moved = np.append(np.arange(self.starts[-1]), -1)
                moved[self.starts[index] : self.starts[index + 1]] = turn + self.starts[index]
                options.append(replace(best, sources=tuple(moved[s] for s in best.sources)))
            best = min(options, key=lambda option: option.graph.flips)
        return best

    @cached_property
    def smiles(self) -> str:
        """Mapped reaction SMILES, with the reagents over the arrow."""
        return self.shown.written()

    def written(self) -> str:
        taken = np.concatenate([self.sources[self.main], *self._other_sources()])
        taken = taken[taken >= 0]
        numbers = np.zeros(self.starts[-1] + 1, int)
        numbers[taken] = np.arange(1, len(taken) + 1)
        reacting = {self.inputs[index].group for index in self._givers(taken)}
        inputs = [
            species._replace(numbers=numbers[start : start + len(species.molecule)])
            for species, start in zip(self.inputs, self.starts, strict=False)
        ]
        outputs = [
            species._replace(numbers=numbers[source])
            for species, source in zip(self.reaction.outputs, self.sources, strict=True)
        ]
        outputs.insert(0, outputs.pop(self.main))
        return _write(
            [s for s in inputs if s.group in reacting],
            [s for s in inputs if s.group not in reacting],
            outputs,
        )

    def _other_sources(self) -> list[np.ndarray]:
        return [source for k, source in enumerate(self.sources) if k != self.main]

    def _givers(self, source: np.ndarray) -> list[int]:
        owners = set(np.array(self.starts).searchsorted(source, "right").tolist())
        return sorted(owner - 1 for owner in owners if owner)


MapAll = Callable[[Sequence[str]], Sequence[MappedReaction | ReactionError]]


def _symmetries(molecule: Molecule) -> list[np.ndarray]:
    """Permutations of the atoms that leave the flat structure as it is."""
    atoms, bonds = molecule.graph
    if not (atoms[:, arrays.PARITY].any() or bonds[:, arrays.GEOMETRY].any()):
        return []
    # Twin end atoms (CF3, t-Bu) are told apart, or their permutations would crowd out the rest.
    colours = molecule.environments[:, -1].tolist()
    heavy_degree = atoms[:, arrays.DEGREE] - atoms[:, arrays.HYDROGENS]
    twins: dict[tuple[int, int], int] = defaultdict(int)
    labels = [(colour, 0) for colour in colours]
    for pair in bonds[:, :2].tolist():
        for tip, stem in (pair, pair[::-1]):
            if heavy_degree[tip] == 1:
                twins[stem, colours[tip]] += 1
                labels[tip] = (colours[tip], twins[stem, colours[tip]])
    code = {label: number for number, label in enumerate(dict.fromkeys(labels), 1)}
    if len(code) == len(labels):
        return []
    skeleton = Chem.RWMol()
    for label in labels:
        atom = Chem.Atom(6)
        atom.SetIsotope(code[label])
        skeleton.AddAtom(atom)
    for begin, end in bonds[:, :2].tolist():
        skeleton.AddBond(begin, end, Chem.BondType.SINGLE)
    turns = skeleton.GetSubstructMatches(skeleton, uniquify=False, maxMatches=_MOST_SYMMETRIES)
    return [np.array(turn) for turn in turns]


def _write(*sides: list[Species]) -> str:
    texts, fragment, first_atom = [], 0, 0
    groups, stereo = defaultdict(list), defaultdict(list)
    for at, side in enumerate(sides):
        written = []
        for species in side:
            molecule, mol = species.molecule, species.molecule.rdkit()
            assert species.numbers is not None
            pairs = zip(molecule.rdkit_index.tolist(), species.numbers.tolist(), strict=True)
            for index, number in pairs:
                if number:
                    mol.GetAtomWithIdx(index).SetAtomMapNum(number)
            written.append(Chem.MolToSmiles(mol))
            for label, row in species.stereo_groups:
                place = output_order(mol).tolist().index(molecule.rdkit_index[row])
                stereo[label].append(first_atom + place)
            groups[at, species.group].append(str(fragment))
            fragment, first_atom = fragment + 1, first_atom + mol.GetNumAtoms()
        texts.append(".".join(written))
    fields = [f"{k}:{','.join(map(str, sorted(atoms)))}" for k, atoms in sorted(stereo.items())]
    if salts := [".".join(members) for members in groups.values() if len(members) > 1]:
        fields.append("f:" + ",".join(salts))
    return ">".join(texts) + (f" |{','.join(fields)}|" if fields else "")
