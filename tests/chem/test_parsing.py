import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rxnscope import ReactionError
from rxnscope.chem import reagents
from rxnscope.chem.molecule import is_smiles
from rxnscope.chem.numbers import split_numbers
from rxnscope.chem.parsing import parse_reaction

PLAIN = "CC(=O)Cl.NCCO>>CC(=O)NCCO"


@pytest.mark.parametrize(
    "text",
    [
        '"CC(=O)Cl.NCCO>>CC(=O)NCCO"',
        "CC(=O)Cl + NCCO -> CC(=O)NCCO",
        "CC(=O)Cl.NCCO → CC(=O)NCCO",
        "CC(=O)Cl.NCCO&gt;&gt;CC(=O)NCCO",
        "CC(=O)Cl.NCCO>>CC(=O)N\r\nCCO",
        "CC(=O)Cl.NCCO>>CC(=O)NCCO\tCO",
        "CC(=O)Cl.NCCO>>CC(=O)NCCO B",
        "CC(=O)Cl..NCCO.>>CC(=O)NCCO",
        "CC(=O)Cl.NCCO>0 °C, 1.5 h>CC(=O)NCCO",
        "CC(=O)Cl.NCCO>>CC(=O)NCCO |(0,1,;2,3,),^1:0| step 2",
    ],
)
def test_pasted_forms(text):
    assert parse_reaction(text).smiles == PLAIN


def test_names_over_the_arrow_become_structures():
    reaction = parse_reaction("CC(=O)Cl.NCCO>Et3N (2 eq), dcm, rt>CC(=O)NCCO")
    assert reaction.smiles == "CC(=O)Cl.CCN(CC)CC.ClCCl.NCCO>>CC(=O)NCCO"


def test_a_short_structure_is_not_taken_for_a_name():
    assert parse_reaction("CC(=O)Cl>CO>COC(C)=O").smiles == "CC(=O)Cl.CO>>COC(C)=O"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("CC(=O)Cl NCCO>>CC(=O)NCCO", "inside one molecule or between two"),
        ("CC(=O.N>>CC", "bracket"),
        ("[#6]O>>C=O", "SMARTS"),
        (">>CCO", "no reactant"),
        ("CCO>>CC=O |f:0.1", "never closed"),
        ("C" * 2001 + ">>C", "2,000 atoms"),
        ("C." * 100 + "C>>CC", "100 molecules"),
        ("C" * 50_001, "50,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ReactionError, match=cause):
        parse_reaction(text)


def test_every_named_reagent_is_a_structure_with_one_name():
    assert all(is_smiles(reagent.smiles) for reagent in reagents.table())
    for reagent in reagents.table():
        assert all(reagents.recognised(n) == reagent for n in (reagent.name, *reagent.synonyms))
    assert reagents.recognised("cocl2") is None  # phosgene, a cobalt salt or oxalyl chloride


@pytest.mark.parametrize(
    "smiles", ["CC(=[H])N", "C[NH204]C", "C[CH-200]C", "C[Fe+130]", "[CH3:1:2]N", "[N-][H+][N+]=NC"]
)
def test_what_fuzzing_found(smiles):
    with pytest.raises(ReactionError, match="Product 1"):
        parse_reaction(f"CCN>>{smiles}")


@settings(max_examples=400)
@given(st.data())
def test_a_damaged_reaction_is_read_or_refused(hard, pipeline, data):
    text = data.draw(st.sampled_from([c["input"] for c in hard.values() if len(c["input"]) < 200]))
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 3))
        text = (
            text[:at]
            + data.draw(st.text("CNOcn[]()=:.>|$*@/~ 12H+-,&é", max_size=3))
            + text[at + cut :]
        )
    with suppress(ReactionError):
        assert ">" in pipeline.map_one(text).smiles


@given(st.lists(st.sampled_from(["C", "Cl", "c", "1", "(", ":", "[Br]", "[CH3:7]", "[nH:120]", "[Na+]", "[2H:0]", "[C:]", "é"])))  # fmt: skip
def test_map_numbers_are_split_off_as_a_regular_expression_would(pieces):
    bare, numbers = split_numbers(text := "".join(pieces))
    assert bare == re.sub(r":\d+]", "]", text)
    assert numbers.tolist() == [int(n or 0) for n in re.findall(r"\[[^]:]*:?(\d*)]|Cl|[Cc]", text)]


def test_a_hydrogen_on_an_impossible_stereocentre_is_refused():
    with pytest.raises(ReactionError, match="does not fit the stereochemistry"):
        parse_reaction("C=Cc1ccccc1.[H][Pt@SP1]>[Pd]>CCc1ccccc1")
