import csv
import json
import random
from itertools import product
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


LIGANDS = {"XPhos": 30, "SPhos": 20, "PPh3": -20, "dppf": -5}
HALIDES = {"Brc1ccccc1": 50, "Brc1ccccn1": 25, "Brc1ccc(C)cc1": 55, "Brc1ccc(C#N)cc1": 60}


@pytest.fixture
def plate(tmp_path):
    """96 wells with known effects, a copy of the response, and every sixth combination untried."""
    chance, lines = random.Random(0), []
    choices = product(HALIDES, LIGANDS, ("K2CO3", "CsF", "Et3N"), (60, 100))
    for at, (halide, ligand, base, heat) in enumerate(choices):
        value = (
            HALIDES[halide] + LIGANDS[ligand] * (1 if heat == 100 else 0.5) - 15 * (base == "Et3N")
        )
        value = round(min(max(value + chance.gauss(0, 2), 0), 100), 1)
        made = halide.replace("Br", "C1COCCN1")
        cells = f"{'ABCDEFGH'[at // 12]}{at % 12 + 1}", halide, "C1COCCN1", ligand, base, heat, made
        if chance.random() > 1 / 6:
            lines.append([at, *cells, value, value * 913, "yes" if value > 50 else "no"])
    with (path := tmp_path / "plate.csv").open("w", newline="") as file:
        header = (
            "entry,well,aryl halide,amine,ligand,base,temperature,product,yield,ion count,keeper"
        )
        csv.writer(file).writerows([header.split(","), *lines])
    return path
