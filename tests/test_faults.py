"""A damaged asset, a full disk and a store that cannot be written each give a message."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rxnscope import assets

AMIDE = "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1"


@pytest.mark.parametrize(
    ("name", "asked"),
    [(assets.MAPPERS[0], "map"), (assets.MAPPERS[1], "map"), (assets.ENCODER, "embed"),
     (assets.CLASSIFIER, "classify"), (assets.INDEX, "search"), (assets.NOVELTY, "project"),
     (assets.MANIFEST, "conditions")],
)  # fmt: skip
@pytest.mark.parametrize("damage", ["cut", "flipped", "missing"])
def test_a_damaged_asset_is_named(command, tmp_path, monkeypatch, name, asked, damage):
    for each in (*assets.BUILT_TOGETHER, assets.MANIFEST):
        (tmp_path / each).symlink_to(assets.folder() / each)
    data = bytearray((path := tmp_path / name).read_bytes())
    path.unlink()
    data[len(data) * 9 // 10] ^= 0xFF
    if damage != "missing":
        path.write_bytes(data[: len(data) // 2] if damage == "cut" else data)
    monkeypatch.setenv("RXNSCOPE_ASSETS", str(tmp_path))
    result = command(asked, AMIDE)
    assert result.exit_code == 1 and name in result.stderr and "einstall" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_full_disk_keeps_the_earlier_output(reactions, tmp_path):
    """A cap on the size of files fails a write part of the way, as a full disk does."""
    script = """
import resource, sys
from rxnscope.cli import main
for out in sys.argv[2:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, -1))
    try:
        main(["embed", sys.argv[1], "-o", out])
    except SystemExit as stop:
        assert stop.code == 1
"""
    (source := tmp_path / "in.smi").write_text("\n".join(reactions))
    outputs = [tmp_path / f"out.{suffix}" for suffix in ("csv", "jsonl", "parquet", "xlsx")]
    for path in outputs:
        path.write_text("earlier")
    done = subprocess.run([sys.executable, "-c", script, source, *outputs], capture_output=True, text=True)  # fmt: skip
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert done.stderr.count("cannot be written: ") == 4
    assert {path.read_text() for path in outputs} == {"earlier"} and not list(tmp_path.glob(".*"))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_gives_a_message():
    with Path("/dev/full").open("w") as full:
        call = [sys.executable, "-m", "rxnscope", "collection", "list", "--format=csv"]
        done = subprocess.run(call, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (
        done.returncode == 1 and "No space left" in done.stderr and "Traceback" not in done.stderr
    )


def test_a_read_only_store_is_read_and_refuses_changes(command, home, tables, monkeypatch):
    """Even one that other models annotated, as tests/data/format-1 was."""
    shutil.copytree(tables.parent / "format-1", home)
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}

    def guarded(real, writes=lambda *_: True):
        def call(path, *arguments, **settings):  # modes mean nothing to root, who may be testing
            if str(path).startswith(str(home)) and writes(*arguments):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))
            return real(path, *arguments, **settings)

        return call

    monkeypatch.setattr(
        os, "open", guarded(os.open, lambda flags, *_: flags & (os.O_CREAT | os.O_RDWR))
    )
    monkeypatch.setattr(os, "mkdir", guarded(os.mkdir))
    assert len(command("collection", "export", "lab", "--format", "json").lines) == 4
    assert command("search", AMIDE, "--in", "lab").exit_code == 0
    for call in (("add", tables / "clean.csv", "--name", "lab"), ("remove", "lab"), ("correct", "lab", 2, "--undo")):  # fmt: skip
        result = command("collection", *call)
        assert result.exit_code == 1 and "Read-only file system" in result.stderr
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before


@pytest.mark.parametrize(
    ("name", "text"),
    [("corrections.json", "[1]"), ("corrections.json", '{"99": "C>>O"}'), ("corrections.json", '{"1": 2}'),
     ("about.json", '{"format": 1}'), ("part-000001/about.json", '{"format": 1}'), ("about.json", "")],
)  # fmt: skip
def test_a_damaged_record_of_a_collection_is_named(command, home, tables, name, text):
    shutil.copytree(tables.parent / "format-1", home)
    (path := home / "collections/lab" / name).write_text(text)
    result = command("collection", "export", "lab")
    assert result.exit_code == 1 and str(path) in result.stderr and "damaged" in result.stderr
    assert command("collection", "list").exit_code == 0 and path.read_text() == text
