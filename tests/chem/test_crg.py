import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rxnscope
from rxnscope.chem.agreement import signature


def test_features_of_a_tiny_reaction():
    batch = rxnscope.graphs("[CH3:1]Br.[OH2:2]>>[CH3:1][OH:2]")
    assert (batch.x.shape, batch.edge_attr.shape, batch.num_graphs) == ((3, 106), (4, 28), 1)
    by_element = {int(row[:38].argmax()) + 1: row.numpy() for row in batch.x}
    hydrogens = slice(56 + 34, 62 + 34)
    assert not by_element[6][72:].any()  # carbon: four bonds and three hydrogens, before and after
    assert by_element[8][hydrogens].tolist() == [0, 1, -1, 0, 0, 0]  # OH2 to OH
    np.testing.assert_allclose(by_element[35][72:], -by_element[35][38:72])  # bromine leaves
    no_bond_and_single = {(*row[:2].tolist(), *row[14:16].tolist()) for row in batch.edge_attr}
    assert no_bond_and_single == {(0, 1, 1, -1), (1, 0, -1, 1)}  # one broken, one formed
    assert batch.centre.all()


def test_a_batch_splits_into_its_graphs(reactions):
    graph, alone = rxnscope.graphs(reactions)[3], rxnscope.graphs(reactions[3])
    assert graph.x.equal(alone.x) and graph.edge_index.equal(alone.edge_index)


@pytest.mark.parametrize(
    ("reaction", "changes"),
    [
        ("C[C@H](O)CC.Cl>>C[C@@H](Cl)CC", "C–Cl formed; C–O broken; stereocentre at C inverted"),
        ("C[C@H](O)CC.Cl>>C[C@H](Cl)CC", "C–Cl formed; C–O broken"),
        ("N[C@H]1CC[C@H](C)CC1.CI>>CN[C@H]1CC[C@H](C)CC1", "C–N formed; C–I broken"),
        ("O[C@H]1CCCC[C@H]1O.CI>>CO[C@H]1CCCC[C@H]1O", "C–O formed; C–I broken"),
        ("O[C@H]1CCCC[C@H]1O.CI>>CO[C@@H]1CCCC[C@@H]1O", "C–O formed; C–I broken"),
        ("C/C(CO)=C(/C)CC.Br>>C/C(CBr)=C(/C)CC", "C–Br formed; C–O broken"),
        ("C/C=C/Br.OB(O)c1ccccc1>>C/C=C/c1ccccc1", "C–C formed; C–B broken; C–Br broken"),
        ("CC(N)CO.CC(=O)Cl>>C[C@H](CO)NC(C)=O", "C–N formed; C–Cl broken"),
        ("C[C](C)C>>CC(C)C", "C gains 1 H"),
    ],
)
@given(seed=st.integers(0, 12))
def test_stereochemistry_is_compared_through_the_map(respell, reaction, changes, seed):
    assert rxnscope.map_reactions(respell(reaction, seed))[0].changes == changes


@pytest.mark.parametrize("reaction", ["CC(N)CO>>C[C@H](N)CO", "CCN.Cl>>CC[NH3+].[Cl-]"])
def test_one_sided_stereochemistry_and_salt_formation_are_no_change(reaction):
    assert "Nothing changes" in rxnscope.map_reactions(reaction)[0].message


def test_agreement_ignores_numbering_and_resonance_but_not_the_oxygen_that_leaves():
    acyl = "[CH3:1][C:2](=[O:3])O.[CH3:5][OH:4]>>[CH3:1][C:2](=[O:3])[O:4][CH3:5]"
    resonant = "[CH3:7][C:2](=O)[OH:3].[CH3:5][OH:4]>>[CH3:7][C:2](=[O:3])[O:4][CH3:5]"
    alkyl = "[CH3:1][C:2](=[O:3])[OH:4].[CH3:5]O>>[CH3:1][C:2](=[O:3])[O:4][CH3:5]"
    assert signature(acyl) == signature(resonant) != signature(alkyl)


def test_the_outcome_is_the_same_with_a_donor_left_out(pipeline):
    boc = ">>CC(C)(C)OC(=O)NCCO"
    whole, bare = pipeline.map(["NCCO.CC(C)(C)OC(=O)OC(=O)OC(C)(C)C" + boc, "NCCO" + boc])
    assert whole.graph.keys()[0] == bare.graph.keys()[0]


def test_an_amidine_that_looks_on_is_no_centre(pipeline):
    core = "CN(C(=O)c1ccc2c(c1)nc(CN(C)c1ccc(C(=N)N)cc1)n2C)c1ccccn1"
    graph = pipeline.map_one(f"CCOC(=O){core}>>OC(=O){core}").graph
    assert (graph.changes > 0).sum() == 1
