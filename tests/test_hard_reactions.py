"""Every case in data/reactions.csv through the command, and the further thing that each must show."""

import json
import re
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from rdkit import Chem

from rxnscope.chem.parsing import parse_reaction
from rxnscope.cli import main


@pytest.fixture(scope="module")
def answers(hard, tables):
    """What the command says of a column of the file, by kind."""

    def ask(name, column):
        call = [name, str(tables.with_name("reactions.csv")), "--column", column, "--format=json"]
        lines = CliRunner().invoke(main, call, catch_exceptions=False).stdout.splitlines()
        return dict(zip(hard, (SimpleNamespace(**json.loads(e)) for e in lines), strict=True))

    return ask


@pytest.fixture(scope="module")
def maps(answers):
    return answers("map", "input")


def test_statuses(hard, maps):
    allowed = {"usable": ("ok", "repaired")}
    wrong = {
        kind: maps[kind]
        for kind, case in hard.items()
        if maps[kind].status not in allowed.get(case["outcome"], (case["outcome"],))
        or (maps[kind].status != "ok" and not maps[kind].message)
    }
    assert not wrong


def test_plain_spellings_give_the_same_embedding(hard, answers):
    given, plain = (answers("embed", column) for column in ("input", "same_as"))
    for kind in (kind for kind, case in hard.items() if case["same_as"]):
        first, second = given[kind].embedding, plain[kind].embedding
        np.testing.assert_allclose(first, second, atol=1e-5, err_msg=kind)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("inversion only", "stereocentre at C inverted"),
        ("double bond geometry only", "C=C changes geometry"),
        ("alkenyl boronate", "C–C formed; C–B broken; C–Br broken"),
        ("one reactant used twice", "2 × C–N formed; 2 × C–Br broken"),
        ("40-residue peptide", "C–N formed; C–O broken"),
        ("stereocentre respelled", "C–N formed; C–Cl broken"),
        ("CIP label flips", "C–Cl formed; Cl–S broken; C–O broken"),
        ("leftovers among products", "C–N formed; C–Cl broken"),
    ],
)
def test_changes(maps, kind, changes):
    assert maps[kind].changes == changes


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("text over the arrow", "Pd(PPh3)4, 80 C"),
        ("unreadable reagent", "CN(C)(C)(C)C"),
        ("product atoms with no source", "1 bromine atom has no source"),
        ("two real products", "COc1ccc(C(C)=O)cc1 was used"),
        ("no change", "Nothing changes"),
        ("unrelated sides", "no atom from the reactants"),
        ("no product", "no product"),
        ("no arrow", "a molecule, not a reaction"),
        ("two steps", "two steps"),
        ("bad valence", 'Reactant 1, "CC(C)(C)(C)C(=O)Cl"'),
        ("missing [nH]", "[nH]"),
        ("open ring", 'Reactant 1, "Brc1cccnc"'),
        ("words", "<b>aspirin</b> from salicylic acid"),
        ("abbreviation that parses", "N-bromosuccinimide"),
        ("space inside the product", "the product is CC(=O)NCc1ccccc1"),
    ],
)
def test_messages(maps, kind, words):
    assert words in maps[kind].message


@pytest.mark.parametrize("kind", ["fragment groups", "tilde salt"])
def test_a_grouped_salt_is_one_reagent(hard, pipeline, kind):
    assert pipeline.map_one(hard[kind]["input"]).reagents == ["O=C([O-])[O-].[Na+].[Na+]"]


def test_roles_come_from_the_map(hard, pipeline):
    among = pipeline.map_one(hard["reagents among reactants"]["input"])
    assert {m.smiles for m in among.reactants} == {"Brc1cccnc1", "OB(O)c1ccccc1"}
    over = pipeline.map_one(hard["reactant over the arrow"]["input"])
    assert "CCO" in [m.smiles for m in over.reactants]


def test_stereo_groups_and_isotopes_survive(maps):
    smiles, extension = maps["stereo groups"].mapped.split()
    atoms = [a for part in re.split("[.>]+", smiles) for a in Chem.MolFromSmiles(part).GetAtoms()]
    grouped = [atoms[int(at)] for at in re.fullmatch(r"\|&1:(\d+),(\d+)\|", extension).groups()]
    assert all(atom.GetChiralTag() != Chem.CHI_UNSPECIFIED for atom in grouped)
    assert maps["deuteration"].mapped.split(">")[-1].count("[2H") == 3


def test_an_unknown_label_stays_a_wildcard_and_is_reported():
    reaction = parse_reaction("*N1CCOCC1>>C1COCCN1 |$Resin$|")
    assert reaction.smiles.startswith("*N1") and "Resin" in reaction.repairs[0]
