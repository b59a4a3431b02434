import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import rxnscope
from rxnscope.chem.parsing import parse_reaction
from rxnscope.classification import rules
from rxnscope.classification.batches import Sides, as_written
from rxnscope.classification.model import SynCat
from rxnscope.classification.training import log_probabilities

SUZUKI = "Brc1cccnc1.OB(O)c1ccccc1>C1CCOC1.[Na+].[OH-]>c1ccc(-c2cccnc2)cc1 |f:3.4|"
NAMED = {
    "Heck reaction": "Ic1ccccc1.C=CC(=O)OC>>COC(=O)/C=C/c1ccccc1",
    "Wittig olefination": "O=Cc1ccco1.CCOC(=O)C=P(c1ccccc1)(c1ccccc1)c1ccccc1>>CCOC(=O)/C=C/c1ccco1",
    "Grignard addition to an aldehyde or ketone": "O=C1CCOCC1.C[Mg]Br>>CC1(O)CCOCC1",
    "Azide-alkyne cycloaddition (click)": "C#Cc1ccccc1.[N-]=[N+]=NCCO>>OCCn1cc(-c2ccccc2)nn1",
    "Ring-closing metathesis": "C=CCN(CC=C)C(=O)OC(C)(C)C>>CC(C)(C)OC(=O)N1CC=CC1",
    "N-Boc protection": "NCc1ccccc1>>CC(C)(C)OC(=O)NCc1ccccc1",
}


def test_the_contract(command):
    (line,) = command("classify", SUZUKI, "--format", "json").lines
    levels = line["superclass"], line["category"], line["class"], line["name"]
    assert levels == ("C-C bond formation", "Suzuki coupling", "3.1.1", "Bromo Suzuki coupling")
    bars = {m["smiles"]: m["attention"] for m in line["molecules"] if m["side"] == "reactant"}
    assert line["probability"] > 0.9 and sum(bars.values()) == pytest.approx(1, abs=1e-3)
    assert (
        min(bars["Brc1cccnc1"], bars["OB(O)c1ccccc1"]) > bars["C1CCOC1"] and "[Na+].[OH-]" in bars
    )


@pytest.mark.parametrize("name", NAMED)
def test_chemistry_beyond_schneider(pipeline, name):
    assert rxnscope.classify(NAMED[name])[0].name == name
    assert rules.names()[rules.label(pipeline.map_one(NAMED[name]))] == name


def test_an_unknown_reaction_gets_its_changes_in_words():
    (found,) = rxnscope.classify("c1ccccc1[Se][Se]c1ccccc1.C[Ge](C)(C)Cl>>C[Ge](C)(C)[Se]c1ccccc1")
    assert (found.name, found.class_) == ("unknown", None) and "Ge–Se formed" in found.message


def test_the_levels_agree(pipeline, reactions):
    model = pipeline.classifier
    assert len(model.codes[-1]) > 200
    for naming in pipeline.name(pipeline.map(reactions)):
        for level in (0, 1):
            family = model.get_buffer(f"family{level + 1}").float().numpy()
            children = family @ naming.probabilities[level + 1]
            np.testing.assert_allclose(children, naming.probabilities[level], atol=1e-4)


@given(st.integers(0, 10**6))
def test_order_does_not_change_the_shipped_probabilities(pipeline, reactions, respell, seed):
    text = reactions[seed % len(reactions)]
    first, second = pipeline.name(pipeline.map([text, respell(text, seed)]))
    np.testing.assert_allclose(first.probabilities[-1], second.probabilities[-1], atol=1e-5)


@given(st.integers(0, 10**6), st.sampled_from(["combined", "individual", "pair"]))
def test_the_published_model_is_invariant_by_itself(reactions, respell, seed, rows):
    """The parser sorts molecules, so they are shuffled again after it."""
    torch.manual_seed(0)
    model, text = (
        SynCat([["a"], ["b"], ["c"]], width=16, rows=rows).eval(),
        reactions[seed % len(reactions)],
    )
    plain, other = (as_written(parse_reaction(each)) for each in (text, respell(text, seed)))
    order = np.random.default_rng(seed).permutation(len(other.inputs))
    shuffled = Sides(tuple(other.inputs[at] for at in order), other.outputs[::-1])
    alone, padded = (
        log_probabilities(model, [plain]),
        log_probabilities(model, [shuffled, as_written(parse_reaction(SUZUKI))]),
    )
    np.testing.assert_allclose(alone[0], padded[0], atol=1e-4)


@pytest.fixture
def labelled(tmp_path):
    groups = ["C", "CC", "CCC", "C1CC1", "COC", "CC(C)"]
    rows = [f"{r}C(=O)Cl.NCc1ccccc1>>{r}C(=O)NCc1ccccc1,route A" for r in groups]
    rows += [f"{r}C(=O)O.NCc1ccccn1>>{r}C(=O)NCc1ccccn1,Route  B" for r in groups]
    (tmp_path / "lab.csv").write_text("reaction,route\n" + "\n".join(rows))
    return tmp_path / "lab.csv"


def test_a_labs_own_classes(command, labelled):
    call = ("train", "classifier", labelled, "--label", "route", "--name", "routes")
    assert "accuracy 1.000, MCC 1.000" in command(*call).stdout
    asked = "FCCC(=O)Cl.NCc1ccccc1>>FCCC(=O)NCc1ccccc1\n" + NAMED["Heck reaction"]
    lines = command("classify", "-", "--model", "routes", "--format", "json", stdin=asked).lines
    assert [line["name"] for line in lines] == ["route A", "unknown"]
    assert "already" in command(*call).stderr


@pytest.mark.parametrize(
    "ablation", ["--fusion=concatenation", "--without=attention", "--rows=pair"]
)
def test_the_papers_ablations_train(command, labelled, tmp_path, ablation):
    out = tmp_path / "paper.safetensors"
    command(
        "train",
        "classifier",
        labelled,
        "--label=route",
        "-o",
        out,
        "--recipe=paper",
        "--width=32",
        "--epochs=2",
        ablation,
    )
    assert len(rxnscope.classify(SUZUKI, model=str(out))[0].molecules) == 5


def test_a_centre_new_to_a_name_is_said_and_is_not_sure():
    (found,) = rxnscope.classify("CC(=O)[Se]c1ccccc1.NCc1ccccc1.CCN(CC)CC>>CC(=O)NCc1ccccc1")
    assert "check the name" in found.message and 0.6 <= found.probability <= 0.85
