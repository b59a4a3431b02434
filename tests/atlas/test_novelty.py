import numpy as np
import pytest

import rxnscope
from rxnscope.atlas.library import open_library
from rxnscope.chem.crg import CENTRE
from rxnscope.embedding.perturbation import perturbation

SUZUKI = "COC(=O)c1ccc(Br)cc1F.OB(O)c1cccnc1>>COC(=O)c1ccc(-c2cccnc2)cc1F"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("CC(=O)c1ccc([N+](=O)[O-])cc1>>CC(=O)c1ccc(N)cc1", "known"),
        (SUZUKI, "close analogue"),
        ("O=C(Cl)C12C3C4C1C1C2C3C41S(F)(F)(F)(F)F.NC1C[Se]C1>>O=C(NC1C[Se]C1)C12C3C4C1C1C2C3C41S(F)(F)(F)(F)F", "new substrates"),
        ("[CH2:1]1[C:2]23[CH2:3][C:4]12[CH2:5]3.[I:6][CH2:7]C(=O)OCC>>CCOC(=O)[CH2:7][C:2]12[CH2:1][C:4]([I:6])([CH2:3]1)[CH2:5]2", "new transformation"),
        ("CC(=O)CCCCC(C)=O.C=CC=CC#N>>CC1C2CC3(C#N)CC1CC(O)(C2)C3=O", "check the map"),
    ],
)  # fmt: skip
def test_verdicts(text, verdict):
    (found,) = rxnscope.project(text)
    assert found.verdict == verdict and 0 <= found.novelty <= 100


def test_a_reaction_lands_among_its_own_class(pipeline):
    library, (found,) = open_library(pipeline.folder), rxnscope.project(SUZUKI)
    around = np.argsort(np.linalg.norm(library.points - [found.x, found.y], axis=1))[:20]
    assert sum("Suzuki" in record.name for record in library.records(around)) >= 16


def test_a_batch_gives_what_single_reactions_give(reactions):
    together = [(e.verdict, e.novelty) for e in rxnscope.project(reactions)]
    alone = [rxnscope.project(text)[0] for text in reactions]
    assert together == [(e.verdict, pytest.approx(e.novelty, abs=0.5)) for e in alone]


def test_the_embedding_depends_most_on_the_centre(pipeline):
    graph = pipeline.map_one(SUZUKI).graph
    found = perturbation(pipeline.encoder, graph, 0.5)
    assert found.full_and_no_centre < found.full_and_no_side_chains - 0.2
    assert graph.flags[found.atoms.argmax()] & CENTRE
