"""Structures as SVG."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from rxnscope.chem import crg
from rxnscope.chem.mapped import MappedReaction
from rxnscope.chem.molecule import Molecule

Colour = tuple[float, ...]
# Pale tints of Okabe and Ito's colour-blind-safe orange and sky blue.
CHANGED: Colour = (1.0, 0.80, 0.42)
LEAVING: Colour = (0.74, 0.88, 0.98)
_GAP, _ARROW, _BOND_LENGTH = 26, 64, 24


class _Picture(NamedTuple):
    body: str
    width: int
    height: int


def reaction_svg(mapped: MappedReaction, numbered: bool = False) -> str:
    """Reactants and product, with the changed atoms in orange and leaving groups in blue."""
    flags = mapped.graph.flags
    tints = {
        node: LEAVING if not flag & crg.IN_PRODUCT else CHANGED
        for node, flag in enumerate(flags.tolist())
        if flag & crg.CENTRE or not flag & crg.IN_PRODUCT
    }
    return tinted_reaction_svg(mapped, tints, numbered)


def tinted_reaction_svg(
    mapped: MappedReaction, tints: Mapping[int, Colour], numbered: bool = False
) -> str:
    """`tints` is by atom of the condensed graph."""
    node_of, start = mapped.graph.node_of, 0
    sourced = node_of[mapped.sources[mapped.main] >= 0].tolist()
    numbers = {node: number for number, node in enumerate(sourced, 1)} if numbered else {}
    sides = []
    for molecule in mapped.reactants:
        sides.append((molecule, np.arange(start, start := start + len(molecule))))
    pictures = [
        _picture(
            molecule,
            {row: tints[node] for row, node in enumerate(nodes.tolist()) if node in tints},
            {row: numbers[node] for row, node in enumerate(nodes.tolist()) if node in numbers},
        )
        for molecule, nodes in [*sides, (mapped.product, node_of)]
    ]
    return _in_a_row(pictures, arrow_before=len(sides), title=mapped.reaction.smiles)


def molecules_svg(
    molecules: Sequence[Molecule], tints: Sequence[Mapping[int, Colour]] | None = None
) -> str:
    """The fragments of one substance, side by side."""
    pictures = [_picture(m, tints[at] if tints else {}, {}) for at, m in enumerate(molecules)]
    return _in_a_row(pictures, arrow_before=None, title=".".join(m.smiles for m in molecules))


def _picture(
    molecule: Molecule, tints: Mapping[int, Colour], numbers: Mapping[int, int]
) -> _Picture:
    mol, index = molecule.rdkit(), molecule.rdkit_index.tolist()
    rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
    rdDepictor.NormalizeDepiction(mol)
    rdDepictor.StraightenDepiction(mol)
    for row, number in numbers.items():
        mol.GetAtomWithIdx(index[row]).SetProp("atomNote", str(number))
    drawer = rdMolDraw2D.MolDraw2DSVG(-1, -1)
    options = drawer.drawOptions()
    options.clearBackground, options.scalingFactor = False, _BOND_LENGTH
    options.bondLineWidth, options.highlightRadius, options.padding = 1.4, 0.38, 0.04
    options.annotationFontScale = 0.75
    options.useAvalonAtomPalette()  # darker than the default, whose sulfur is yellow on white
    colours = {index[row]: colour for row, colour in tints.items()}
    bonds = {
        at: colours[index[begin]]
        for begin, end in molecule.graph.bonds[:, :2].tolist()
        if begin in tints and tints[begin] == tints.get(end)
        for at in [mol.GetBondBetweenAtoms(index[begin], index[end]).GetIdx()]
    }
    try:
        mol = rdMolDraw2D.PrepareMolForDrawing(mol)
    except Chem.KekulizeException:
        mol = rdMolDraw2D.PrepareMolForDrawing(mol, kekulize=False)
    drawer.DrawMolecule(mol, list(colours), list(bonds), colours, bonds)
    drawer.FinishDrawing()
    body = drawer.GetDrawingText().partition("<!-- END OF HEADER -->")[2].rpartition("</svg>")[0]
    return _Picture(re.sub(r" class='[^']*'", "", body), drawer.Width(), drawer.Height())


def _in_a_row(pictures: Sequence[_Picture], arrow_before: int | None, title: str) -> str:
    height = max(picture.height for picture in pictures) + 8
    middle, x, parts = height / 2, 4, []
    for at, picture in enumerate(pictures):
        if at == arrow_before:
            parts.append(f"<path d='M{x + 8} {middle}h{_ARROW - 18}m-8 -5l8 5l-8 5'/>")
            x += _ARROW
        elif at and arrow_before is not None:
            parts.append(f"<path d='M{x + 7} {middle}h12m-6 -6v12'/>")
            x += _GAP
        top = middle - picture.height / 2
        parts.append(f"<g stroke='none' transform='translate({x} {top})'>{picture.body}</g>")
        x += picture.width
    return (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{x + 4}' height='{height}' "
        f"viewBox='0 0 {x + 4} {height}' fill='none' stroke='#333' stroke-width='1.5'>"
        f"<title>{escape(title)}</title>{''.join(parts)}</svg>"
    )
