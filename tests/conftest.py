import csv
import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings
from rdkit import Chem

from rxnscope.cli import main
from rxnscope.pipeline import Pipeline

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")
DATA = Path(__file__).with_name("data")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RXNSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def pipeline():
    return Pipeline.shipped("cpu")


@pytest.fixture(scope="session")
def tables():
    return DATA / "tables"


@pytest.fixture(scope="session")
def hard():
    with (DATA / "reactions.csv").open(encoding="utf-8", newline="") as file:
        return {row["kind"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="session")
def reactions():
    """Everyday reactions, with symmetry, stereochemistry, salts and reagents among them."""
    return (DATA / "everyday.smi").read_text().split()


@pytest.fixture(scope="session")
def respell():
    """The same reaction with its molecules and their atoms in a random order."""

    def respelt(text, seed):
        chance, sides = random.Random(seed), []
        for side in text.split(">"):
            molecules = [Chem.MolFromSmiles(part) for part in side.split(".") if part]
            chance.shuffle(molecules)
            spellings = [Chem.MolToRandomSmilesVect(m, 1, seed + 1)[0] for m in molecules]
            sides.append(".".join(spellings))
        return ">".join(sides)

    return respelt


@pytest.fixture
def command():
    """Runs the command in this process. `.lines` holds what it printed as JSON."""

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        if "json" in arguments:
            result.lines = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
