import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rxnscope
from rxnscope.chem.agreement import signature
from rxnscope.chem.changes import describe
from rxnscope.chem.molecule import read_molecule
from rxnscope.mapping import search
from rxnscope.mapping.batches import Problem, similar_sizes

SWAPPED = (
    "[CH3:1][CH2:2][CH2:3][CH2:4][CH2:5][C:6](=[O:7])Cl.[NH3:8]>>"
    "[CH3:1][CH2:5][CH2:3][CH2:4][CH2:2][C:6](=[O:7])[NH2:8]"
)


@given(st.integers(0, 10**6))
def test_order_and_spelling_change_nothing(reactions, respell, seed):
    text = reactions[seed % len(reactions)]
    assert rxnscope.map_reactions(respell(text, seed)) == rxnscope.map_reactions(text)
    first, second = rxnscope.embed([text, respell(text, seed)])
    np.testing.assert_allclose(first.embedding, second.embedding, atol=1e-5)


def test_a_batch_gives_what_each_gives_alone(reactions):
    together = [each.mapped for each in rxnscope.map_reactions(reactions * 8)]
    assert together == [rxnscope.map_reactions(text)[0].mapped for text in reactions] * 8


def test_our_own_output_reads_back_the_same(reactions):
    first = rxnscope.map_reactions(reactions)
    again = rxnscope.map_reactions([each.mapped for each in first])
    assert [(m.status, m.changes) for m in again] == [("ok", m.changes) for m in first]


def test_a_partial_map_corrects_ours():
    ours, theirs = rxnscope.map_reactions(
        ["CC(=O)O.CCO>>CCOC(C)=O", "CC(=O)[OH:1].CCO>>CC[O:1]C(C)=O"]
    )
    acyl = "[CH3:1][C:2](=[O:3])O.[CH3:6][CH2:5][OH:4]>>[CH3:1][C:2](=[O:3])[O:4][CH2:5][CH3:6]"
    alkyl = "[CH3:1][C:2](=[O:3])[OH:4].[CH3:6][CH2:5]O>>[CH3:1][C:2](=[O:3])[O:4][CH2:5][CH3:6]"
    assert (signature(ours.mapped), signature(theirs.mapped)) == (signature(acyl), signature(alkyl))
    assert theirs.status == "ok"


def test_a_wasteful_map_is_redone_unless_kept():
    (redone,), (kept,) = (rxnscope.map_reactions(SWAPPED, keep_map=keep) for keep in (False, True))
    assert (redone.status, redone.changes) == ("repaired", "C–N formed; C–Cl broken")
    assert (kept.status, signature(kept.mapped)) == ("ok", signature(SWAPPED))


def test_a_large_by_product_is_not_the_product(pipeline):
    wittig = "CCC=O.C=P(c1ccccc1)(c1ccccc1)c1ccccc1>>C=CCC.O=P(c1ccccc1)(c1ccccc1)c1ccccc1"
    mapped = pipeline.map_one(wittig)
    assert mapped.product.smiles == "C=CCC"
    assert all(source.min() >= 0 for source in mapped.sources)


@pytest.mark.parametrize(("first", "second"), [(1, 39), (5, 7), (20, 20)])
def test_repeating_chains(pipeline, first, second):
    left, right = ("N[C@@H](C)C(=O)" * count for count in (first, second))
    mapped = pipeline.map_one(f"CC(=O){left}O.{right}OC>>CC(=O){left}{right}OC")
    assert describe(mapped.graph) == "C–N formed; C–O broken"


def test_confidence_falls_for_a_garbled_reaction(pipeline, reactions):
    garbled = pipeline.map_one("CC1CCC(O)C(N)C1.OCC(C)CCN>>NC1CC(C)(CO)C2CC(N)C(O)CC12C")
    assert garbled.confidence < 0.5 < pipeline.map_one(reactions[0]).confidence


def test_the_search_counts_bond_changes_as_the_graph_does(pipeline, reactions):
    for mapped in pipeline.map(reactions):
        (scored,) = pipeline.mapper.scorers[0].score([Problem(mapped.reactants, mapped.product)])
        found = search.best_map(scored, mapped.graph.node_of)
        reordered = np.count_nonzero(mapped.graph.changes == 3)
        assert found.changes == pytest.approx(mapped.graph.made_or_broken + 0.3 * reordered)


def test_a_huge_reaction_shares_no_batch():
    small, huge = (Problem([read_molecule("C" * n)], read_molecule("C" * n)) for n in (20, 400))
    assert list(similar_sizes([small, huge, small])) == [[0, 2], [1]]
