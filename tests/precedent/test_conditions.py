import pytest
from rdkit import Chem

import rxnscope
from rxnscope import Filter, InputError
from rxnscope.atlas.library import open_library
from rxnscope.chem import reagents
from rxnscope.chem.joining import joined, labels, named_reagents
from rxnscope.precedent.folding import Fold, folds
from rxnscope.precedent.links import links
from rxnscope.precedent.tolerance import tolerance

AMIDE = "OC(=O)c1cnc(C)s1.NC1CCC(F)(F)CC1>>O=C(NC1CCC(F)(F)CC1)c1cnc(C)s1"
SUZUKI = "COC(=O)c1ccc(Br)cc1F.OB(O)c1cccnc1>>COC(=O)c1ccc(-c2cccnc2)cc1F"
NITRO = "COc1cc([N+](=O)[O-])ccc1N1CCOCC1>>COc1cc(N)ccc1N1CCOCC1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (AMIDE, ["HATU, DIPEA", "EDC, HOBt"]),
        (SUZUKI, ["Pd(PPh3)4, Na2CO3"]),
        ("CC(C)(C)OC(=O)N1CCC(Oc2ccncc2F)CC1>>Fc1cnccc1OC1CCNCC1", ["TFA in DCM", "HCl in"]),
        ("O=Cc1ccc(Cl)nc1.FC1CCNC1>>FC1CCN(Cc2ccc(Cl)nc2)C1", ["NaBH(OAc)3"]),
        (NITRO, ["Pd/C, H2"]),
        ("Nc1ncccc1C(F)F>>Nc1ncc(Br)cc1C(F)F", ["NBS"]),
        ("NCC1(F)COC1>>CC(C)(C)OC(=O)NCC1(F)COC1", ["Boc2O"]),
    ],
)
def test_the_top_recipes_are_the_usual_ones(command, text, expected):
    lines = command("conditions", text, "--format", "json").lines
    assert [line["rank"] for line in lines] == [1, 2, 3, 4, 5]
    assert all(any(line["recipe"].startswith(start) for line in lines) for start in expected)
    assert lines[0]["count"] > 3 and lines[0]["match"].startswith("same")


def test_omitted_hydrogen_is_inferred_and_marked():
    best = rxnscope.conditions(NITRO)
    assert best[0].recipe.startswith("Pd/C, H2") and best[0].inferred > 0
    assert not any(each.recipe.startswith("Pd/C in") for each in best)


def test_folding():
    def parts(text):
        return frozenset(text.split())

    support = {"Pd(PPh3)4 K2CO3": 20, "K2CO3": 2, "Pd(PPh3)4 K2CO3 HCl": 1, "Pd(OAc)2 CsF": 5}
    found = folds({parts(text): weight for text, weight in support.items()})
    assert found[parts("K2CO3")] == Fold(parts("Pd(PPh3)4 K2CO3"), True)
    assert found[parts("Pd(PPh3)4 K2CO3 HCl")] == Fold(parts("Pd(PPh3)4 K2CO3"), False)
    assert found[parts("Pd(OAc)2 CsF")].parts == parts("Pd(OAc)2 CsF")


def test_another_precedents_partner_is_no_reagent():
    found = rxnscope.conditions("Oc1ccccc1C=O.BrCc1ccccc1F>>O=Cc1ccccc1OCc1ccccc1F", k=100)
    assert not any("BnBr" in each.recipe for each in found)


def test_nothing_close_suggests_nothing():
    (found,) = rxnscope.conditions(
        "c1ccccc1[Se][Te]C.C[Ge](C)(C)C#[As]>>c1ccccc1[Se][As]=C([Te]C)[Ge](C)(C)C"
    )
    assert (found.match, found.recipe, found.status) == ("no close precedent", None, "ok")


def test_every_spelling_joins_to_its_own_name():
    for entry in reagents.table():
        for spelling in (entry.smiles, *entry.spellings):
            assert [name for name, _ in joined(spelling.split("."))] == [entry.name]
    mixed = "[K+].[Na+].[OH-].O=C([O-])[O-].[K+].CC(=O)O[Pd]OC(C)=O"
    assert named_reagents("Nc1ccccn1.O=C1CCC(=O)N1Br", mixed) == "+NBS|K2CO3|NaOH|Pd(OAc)2"
    assert named_reagents("C1CCNCC1.Clc1ccccn1", "") == ""
    assert named_reagents("CCO", "", [("x", "CC(=O)O.CC(=O)O.[Pd]")]) == "Pd(OAc)2"
    complex_ = "C1=CCCC=CCC1.[Ni]"
    assert named_reagents("CCO", f"{complex_}.O", [("Ni(cod)", complex_)]) == "Ni(cod)|water"


def test_filters_apply_before_the_cut():
    only = Filter("N-acylation to amide", 80, "HATU", ["dimethylformamide"], "[OH]C=O", "[Cl]c")
    found = rxnscope.search(AMIDE, k=5, only=only)
    assert [hit.rank for hit in found] == [1, 2, 3, 4, 5]
    for hit in found:
        product = Chem.MolFromSmiles(hit.reaction.split(">")[2])
        assert hit.yield_ >= 80 and "HATU" in hit.reagents and "DMF" not in hit.reagents
        assert product.HasSubstructMatch(Chem.MolFromSmarts("Clc"))
    assert all(
        "Pd" not in e.recipe for e in rxnscope.conditions(NITRO, only=Filter(avoiding="Pd/C"), k=2)
    )
    assert "No precedent" in rxnscope.search(AMIDE, only=Filter(product="[U]"))[0].message
    for wrong in (Filter(avoiding="HATTU"), Filter(product="c1("), Filter("Suzzuki")):
        with pytest.raises(InputError):
            rxnscope.search(AMIDE, only=wrong)


def test_a_molecule_gets_the_reactions_that_make_it():
    found = rxnscope.search("c1ccccc1-c1ccncc1", k=20)
    assert found[0].reaction.endswith(">c1ccc(-c2ccncc2)cc1") and 0.3 < found[-1].tanimoto <= 1


def test_other_groups_and_a_second_site(pipeline):
    mapped = pipeline.map_one("N#Cc1cc(Br)cc(Cl)c1.OB(O)c1ccccc1>>N#Cc1cc(Cl)cc(-c2ccccc2)c1")
    found = tolerance([open_library(pipeline.folder)], mapped, pipeline.embed([mapped])[0])
    assert {each.group for each in found.groups} == {"aryl chloride", "nitrile"}
    assert [site.name for site in found.rivals] == ["aryl chloride"]
    nitrile = next(each for each in found.groups if each.group == "nitrile")
    assert 100 < nitrile.survived < found.precedents
    assert all("#" in each.reactants and "#" in each.product for each in nitrile.examples)


def test_the_labs_record_counts_and_its_measures_are_not_pooled(tmp_path):
    header = "id,reaction,catalyst,base,temperature,status,"
    (tmp_path / "eln.csv").write_text(
        f"{header}yield\nA,{SUZUKI},ourcat,CsF,60,done,90\nB,{SUZUKI},ourcat,CsF,20,done,0\n"
        f"C,{SUZUKI},ourcat,CsF,40,running,0\nD,{SUZUKI},badcat,CsF,60,done,0\n"
    )
    (tmp_path / "hte.csv").write_text(f"{header}area %\nE,{SUZUKI},ourcat,CsF,60,done,70\n")
    for name in ("eln", "hte"):
        rxnscope.add_to_collection(name, tmp_path / f"{name}.csv")
    found = rxnscope.conditions(SUZUKI, k=1000)
    best = found[0]
    assert (best.recipe, best.match, best.median_yield) == ("CsF, ourcat", "same reaction", 45)
    assert best.own_results == "4 run, 1 failed; median yield 45; median area % 70"
    assert not any("badcat" in each.recipe for each in found)
    (record,) = rxnscope.open_collection("eln").records([0])
    assert record.details == "temperature 60" and links(record) == {}


def test_library_records_link_out(pipeline):
    library = open_library(pipeline.folder)
    (record,) = library.records([0])
    found = links(record._replace(source="US05849732", product="CCO"))
    assert found["US5849732"].endswith("/patent/US5849732")
    assert found["PubChem"].endswith("LFQSCWFLJHTTHZ-UHFFFAOYSA-N")


def test_a_users_bare_metal_is_not_called_a_supported_one():
    assert set(labels(["[Pd]", "[Ni]", "[K+]", "[OH-]"])) == {"Pd", "Ni", "KOH"}
