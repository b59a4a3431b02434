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


@pytest.mark.parametrize(
    ("substrate", "water", "product", "changes"),
    [
        ("COC(=O)c1ccccc1", "O", "OC(=O)c1ccccc1", "C–O formed; C–O broken"),
        ("CCOC(=O)CCCC(=O)OCC", "[OH-].[Li+]", "OC(=O)CCCC(=O)O", "2 × C–O formed; 2 × C–O broken"),
        ("CC1(c2ccccc2)OCCO1", "O", "CC(=O)c1ccccc1.OCCO", "C=O formed; 2 × C–O broken"),
        ("CC(C)(C)OC(=O)CCc1ccccc1", "O", "OC(=O)CCc1ccccc1", "C–O broken"),
        ("CC(=O)OCCc1ccccc1", "O", "OCCc1ccccc1", "C–O broken"),
    ],
)
def test_water_gives_its_oxygen_but_does_not_move_the_embedding(substrate, water, product, changes):
    (wet,) = rxnscope.map_reactions(f"{substrate}.{water}>>{product}")
    assert wet.changes == changes == rxnscope.map_reactions(wet.mapped)[0].changes
    texts = [f"{substrate}>>{product}", f"{substrate}>{water}>{product}", wet.mapped]
    for keep in (False, True):
        first, *rest = (each.embedding for each in rxnscope.embed(texts, keep_map=keep))
        np.testing.assert_allclose(rest, [first] * 2, atol=1e-5)


@pytest.mark.parametrize(
    ("text", "mapped"),
    [
        ("CO.OC(=O)CCl>>COC(=O)CCl", "[CH3:1][OH:2].O[C:3](=[O:4])[CH2:5][Cl:6]>>[CH3:1][O:2][C:3](=[O:4])[CH2:5][Cl:6]"),
        ("CC=O.OCCO>>CC1OCCO1", "[CH3:1][CH:2]=O.[OH:3][CH2:4][CH2:5][OH:6]>>[CH3:1][CH:2]1[O:3][CH2:4][CH2:5][O:6]1"),
        ("CC[C@H](C)O.OC=O>>CC[C@@H](C)OC=O", "[CH3:1][CH2:2][C@H:3]([CH3:4])O.[OH:5][CH:6]=[O:7]>>[CH3:1][CH2:2][C@@H:3]([CH3:4])[O:5][CH:6]=[O:7]"),
        ("CC[C@H](C)O.OC=O>>CC[C@H](C)OC=O", "[CH3:1][CH2:2][C@H:3]([CH3:4])[OH:5].O[CH:6]=[O:7]>>[CH3:1][CH2:2][C@H:3]([CH3:4])[O:5][CH:6]=[O:7]"),
    ],
    ids=["Fischer", "acetal", "Mitsunobu", "retention"],
)  # fmt: skip
def test_the_oxygen_that_leaves_is_the_mechanisms(text, mapped):
    assert signature(rxnscope.map_reactions(text)[0].mapped) == signature(mapped)


def test_only_doubted_reactions_reach_the_second_network(pipeline, reactions, monkeypatch):
    asked, careful = [], pipeline.mapper.scorers[1]
    score = careful.score
    monkeypatch.setattr(
        careful, "score", lambda problems: asked.extend(problems) or score(problems)
    )
    garbled = "CC1CCC(O)C(N)C1.OCC(C)CCN>>NC1CC(C)(CO)C2CC(N)C(O)CC12C"
    pipeline.map([reactions[0], garbled])
    assert [len(problem.product) for problem in asked] == [16]


def test_a_listed_analogue_of_the_product_is_not_its_source():
    suzuki = "Brc1cccnc1.OB(O)c1ccccc1.Cc1ccc(-c2cccnc2)cc1>>c1ccc(-c2cccnc2)cc1"
    assert rxnscope.map_reactions(suzuki)[0].changes == "C–C formed; C–B broken; C–Br broken"


def test_a_reactant_that_was_left_out_is_not_borrowed_from_the_ligand():
    xphos = "CC(C)c1cc(C(C)C)c(-c2ccccc2P(C2CCCCC2)C2CCCCC2)c(C(C)C)c1"
    (found,) = rxnscope.map_reactions(f"COc1ccc(Br)cc1>{xphos}>COc1ccc(Nc2ccc(C)cc2)cc1")
    assert found.changes == "C–N formed; C–Br broken" and "no source" in found.message
