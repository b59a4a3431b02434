"""Train both models and build a library from nothing, at toy size."""

import json
import shutil

import pytest

import rxnscope
from rxnscope import assets
from rxnscope.atlas import building

ACIDS = ["C", "CC", "CCC", "c1ccccc1", "C1CC1", "COC", "c1ccsc1", "FC(F)(F)C"]
AMINES = ["C", "CCO", "Cc1ccccc1", "C1CCCC1", "c1ccccn1", "CC#N"]
AMIDES = [f"{r}C(=O)Cl.N{a}>>{r}C(=O)N{a}" for r in ACIDS for a in AMINES]


@pytest.fixture
def folder(tmp_path, reactions):
    (tmp_path / "train.smi").write_text("\n".join(AMIDES + reactions))
    (tmp_path / "test.smi").write_text(AMIDES[0].replace("Cl.", "O."))
    (tmp_path / "assets").mkdir()
    return tmp_path


def test_a_trained_mapper_maps(command, folder, monkeypatch):
    mapped = [each.mapped for each in rxnscope.map_reactions(folder / "train.smi")]
    (folder / "mapped.smi").write_text("\n".join(mapped))
    out = folder / "assets" / assets.MAPPERS[0]
    result = command(
        "train", "mapper", folder / "mapped.smi", "-o", out, "--epochs=25", "--textbook=0"
    )
    assert result.exit_code == 0
    shutil.copy(out, out.with_name(assets.MAPPERS[1]))
    monkeypatch.setenv("RXNSCOPE_ASSETS", str(out.parent))
    (unseen,) = rxnscope.map_reactions("CCCCC(=O)Cl.NCCF>>CCCCC(=O)NCCF")
    assert unseen.changes == "C–N formed; C–Cl broken"


def test_the_paper_recipe_has_512_dimensions_and_skips_frozen_products(
    command, folder, monkeypatch
):
    out = folder / "assets" / assets.ENCODER
    result = command("train", "encoder", folder / "train.smi", "-o", out, "--recipe=paper",
                     "--epochs=2", "--exclude", folder / "test.smi")  # fmt: skip
    assert "63 of 64 reactions" in result.stderr
    for model in assets.MAPPERS:
        shutil.copy(assets.folder() / model, out.parent)
    monkeypatch.setenv("RXNSCOPE_ASSETS", str(out.parent))
    assert rxnscope.embed(AMIDES[0])[0].embedding.shape == (512,)


def test_a_library_is_built_searched_and_resumed(command, folder, monkeypatch):
    out = folder / "assets"
    for model in (*assets.MAPPERS, assets.CLASSIFIER):
        shutil.copy(assets.folder() / model, out)
    command("train", "encoder", folder / "train.smi", "-o", out / assets.ENCODER, "--epochs=3")
    for name, value in (("above", 40), ("below", 60)):
        rows = "".join(f"{value},train,{text}\n" for text in [*AMIDES, "CC>>CC"])
        (folder / f"uspto_yields_{name}.csv").write_text("yield,split,rxn\n" + rows)
    (folder / "schneider50k.tsv").write_text(f"source\trxn\nUS01\t{AMIDES[5]}\n")
    call = ("build-library", folder, "--assets", out, "--work", folder / "work")
    assert "48 of 49" in command(*call).stderr

    monkeypatch.setenv("RXNSCOPE_ASSETS", str(out))
    (best,) = rxnscope.search(AMIDES[5], k=1)
    assert (best.similarity, best.yield_, best.source) == (1, 50, "US01")
    hashes = json.loads((out / assets.MANIFEST).read_text())
    monkeypatch.setattr(
        building, "_rows", lambda *_: pytest.fail()
    )  # a resumed build embeds nothing
    assert command(*call).exit_code == 0
    assert json.loads((out / assets.MANIFEST).read_text()) == hashes
