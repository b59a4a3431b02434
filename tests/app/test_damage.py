"""A store or an asset that cannot be used gives a message, and never a traceback."""

import errno
import os
import shutil
from pathlib import Path

import pytest

import rxnscope
from rxnscope import assets

REACTION = "CCO>>CC=O"


def halve(path):
    data = path.read_bytes()
    path.unlink()  # it may be a link to a shipped file
    path.write_bytes(data[: len(data) // 2])


@pytest.fixture
def store(home):
    """A collection "lab", a campaign "plate" and a classifier "kinds"."""
    return shutil.copytree(Path(__file__).parents[1] / "data" / "format-1", home)


@pytest.mark.parametrize(
    ("file", "page", "query"),
    [
        ("collections/lab/about.json", "collections", {}),
        ("collections/lab/corrections.json", "collections", {}),
        ("collections/lab/part-000001/given.parquet", "collections", {"tab": "Table"}),
        ("collections/lab/part-000001/read.parquet", "explore", {"tab": "Conditions"}),
        ("campaigns/plate/about.json", "plates", {"campaign": "plate"}),
        ("campaigns/plate/given.parquet", "plates", {"campaign": "plate"}),
        ("campaigns/plate/model.safetensors", "plates", {"campaign": "plate"}),
        ("classifiers/kinds.safetensors", "explore", {"tab": "Class", "model": "kinds"}),
    ],
)
def test_a_damaged_file_of_the_store_is_named(visit, store, file, page, query):
    halve(store / file)
    said = visit(page, **query).error
    assert str(store / file) in said and "damaged" in said


def test_a_damaged_collection_spares_the_library_and_can_be_removed(visit, store):
    halve(store / "collections/lab/about.json")
    assert "Similarity" in visit(k="1").text()
    assert not visit("collections").click("Delete").error
    assert rxnscope.list_collections() == []


def test_a_read_only_store_can_be_read_and_refuses_changes(visit, store, plate, monkeypatch):
    rxnscope.open_collection("lab")  # embeds its rows with today's models
    real = os.open

    def read_only(path, flags, *rest, **more):  # permissions would not stop the root user
        if flags & os.O_CREAT and store in Path(path).parents:
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        return real(path, flags, *rest, **more)

    monkeypatch.setattr(os, "open", read_only)
    page = visit("collections", tab="Correct a row")
    assert not page.error
    assert "cannot be written" in page.click("Save").error
    assert "cannot be written" in page.click("Delete").error
    page.upload("more.smi", REACTION.encode())
    assert "cannot be written" in page.click("Import").error
    page = visit("plates").upload("new.csv", b"".join(plate.read_bytes().splitlines(True)[:30]))
    assert "cannot be written" in page.click("Fit").error
    assert not visit("plates", campaign="plate", view="Predict").error


@pytest.mark.parametrize("name", [assets.MAPPERS[0], assets.INDEX])
def test_a_damaged_asset_is_named(visit, store, tmp_path, monkeypatch, name):
    (copy := tmp_path / "assets").mkdir()
    for each in (*assets.BUILT_TOGETHER, assets.MANIFEST):
        (copy / each).symlink_to(assets.folder() / each)
    halve(copy / name)
    monkeypatch.setenv("RXNSCOPE_ASSETS", str(copy))
    assert name in visit().error
    assert name in visit("collections").error
    wells = "".join(f"C{'C' * n}O>>C{'C' * n}=O,{n}\n" for n in range(1, 25))
    page = visit("plates").upload("wells.csv", f"reaction,yield\n{wells}".encode())
    assert name in page.click("Fit").error
