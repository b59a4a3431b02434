import json
import re
import shutil

import numpy as np
import pytest

import rxnscope
from rxnscope import assets
from rxnscope.atlas.index import Index
from rxnscope.atlas.layout import place
from rxnscope.atlas.library import open_library
from rxnscope.chem.molecule import read_molecule
from rxnscope.chem.similarity import tanimoto
from rxnscope.chem.substructures import containing, contains, needed_marks

SUZUKI = "OB(O)c1ccccc1.Brc1cccnc1>>c1ccc(-c2cccnc2)cc1"


def test_a_suzuki_coupling_finds_suzuki_couplings():
    found = rxnscope.search(SUZUKI)
    assert [each.rank for each in found] == list(range(1, 11))
    for each in rxnscope.map_reactions([each.reaction for each in found]):
        assert each.changes.startswith("C–C formed; C–B broken")


@pytest.mark.parametrize("focus", [0, 0.5, 1])
def test_similarity_is_the_cosine_of_the_embeddings(focus):
    found = rxnscope.search(SUZUKI, k=5, focus=focus)
    query, *others = rxnscope.embed([SUZUKI, *(each.reaction for each in found)], focus=focus)
    similarities = [each.similarity for each in found]
    assert similarities == pytest.approx([o.embedding @ query.embedding for o in others], abs=1e-4)
    assert similarities == sorted(similarities, reverse=True)


def test_library_reactions_find_themselves_and_their_place(pipeline):
    library = open_library(pipeline.folder)
    records = library.records(np.arange(1000, len(library), 50_000))
    assert len(library) > 500_000
    assert all(
        each.similarity > 0.999 for each in rxnscope.search([r.smiles for r in records], k=1)
    )
    placed = np.array([(each.x, each.y) for each in rxnscope.project([r.smiles for r in records])])
    assert np.median(np.linalg.norm(placed - library.points[[r.id for r in records]], axis=1)) < 1


def test_a_region_lists_exactly_its_reactions(pipeline):
    library = open_library(pipeline.folder)
    x, y = library.points.T
    found = library.within(np.array([(10.01, 10.01), (90.01, 10.01), (10.01, 90.01)]))
    assert found.tolist() == np.flatnonzero((x > 10.01) & (y > 10.01) & (x + y < 100.02)).tolist()


def test_a_reaction_is_never_placed_between_two_clusters():
    points = np.array([[(10, 10), (10.5, 10), (10, 10.5), (80, 80), (80, 80.5)]])
    assert np.linalg.norm(place(points, np.full((1, 5), 0.9))[0] - (10, 10)) < 1


def test_tanimoto_counts_and_scaffolds():
    toluene, xylene, hexane = map(read_molecule, ["Cc1ccccc1", "Cc1ccccc1C", "CCCCCC"])
    same, alike, unlike = tanimoto(toluene, [toluene, xylene, hexane])
    assert 1 == same > alike > unlike
    assert tanimoto(toluene, [xylene, hexane], scaffold=True) == [1, 0]


def test_the_index_survives_saving_and_obeys_a_mask(tmp_path):
    vectors = np.random.default_rng(0).normal(size=(600, 176)).astype(np.float32)
    Index.build(vectors).save(tmp_path / "index")
    index, odd = Index.load(tmp_path / "index"), np.arange(600) % 2 == 1
    assert index.nearest(vectors[8:10], 0.5, 3)[0][:, 0].tolist() == [8, 9]
    assert (index.nearest(vectors[8:10], 0.5, 30, odd)[0] % 2 == 1).all()


def test_a_library_refuses_another_encoder(tmp_path):
    for name in assets.MAPPERS:
        shutil.copy(assets.folder() / name, tmp_path)
    shutil.copy(assets.folder() / assets.MAPPERS[0], tmp_path / assets.ENCODER)
    digest = assets.digest(assets.folder() / assets.ENCODER)
    (tmp_path / assets.MANIFEST).write_text(json.dumps({"sha256": {assets.ENCODER: digest}}))
    with pytest.raises(rxnscope.StorageError, match="build-library"):
        open_library(tmp_path)


def test_the_assets_fit_their_budget():
    assert sum(path.stat().st_size for path in assets.folder().rglob("*")) < 55e6


@pytest.mark.parametrize(
    "smarts",
    ["c1ccncc1", "[#6]=[#8]", "C#N", "[r5]", "[R2]", "[CX4;!R]Cl", "[C^2]", "[nH]", "C1CC1.N", "[Si,B]",
     "[$(C=O)]O", "[N+](=O)[O-]", "FC(F)F", "c:c-c:c", "[#7;a]", "C=C", "[se]", "*1**2*1**2"],
)  # fmt: skip
def test_screening_and_trusted_matching_lose_no_substructure(pipeline, smarts):
    texts = open_library(pipeline.folder).table["reactants"].to_pylist()[::1500]
    texts += ["c1cc[se]c1", "C1CC2CCC12", "NC1CC1"]
    wanted = [at for at, text in enumerate(texts) if contains(text, smarts)]
    assert wanted and containing(texts, smarts).tolist() == wanted
    for mark, count in needed_marks(smarts).items():
        assert all(len(re.findall(mark, texts[at])) >= count for at in wanted)


def test_a_rare_substructure_is_found_however_far_away(monkeypatch):
    only = rxnscope.Filter(product="C1CC1c1ccsc1")
    nearest_first = rxnscope.search("CCO>>CC=O", k=5, only=only)
    monkeypatch.setattr("rxnscope.atlas.filters._RANKED_FIRST", 0)
    assert rxnscope.search("CCO>>CC=O", k=5, only=only) == nearest_first
    assert [contains(e.reaction.split(">")[2], only.product) for e in nearest_first] == [True] * 5
