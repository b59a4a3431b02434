import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, plate, monkeypatch):
    monkeypatch.chdir(plate.parent)
    exec("\n".join(blocks(page, "python")), {})


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rxnscope ")]


# Retraining takes an hour; tests/cli/test_training.py runs the same commands on a few reactions.
@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) and p.stem != "architecture"], ids=lambda p: p.name
)
def test_the_commands_run(page, command, plate, reactions, monkeypatch):
    monkeypatch.chdir(plate.parent)
    table = pd.DataFrame({"reaction": reactions, "route": ["ab"[len(r) > 70] for r in reactions]})
    table.to_excel("eln.xlsx", index=False)
    for name in ("lab.csv", "new.csv"):
        table.to_csv(name, index=False)
    shutil.copy(plate, "wells.csv")
    for call in commands(page):
        result = command(*call, *["--epochs=1"] * (call[0] == "train"))
        assert result.exit_code == 0, (call, result.stderr)


def test_every_link_leads_to_a_file():
    for page in PAGES:
        for target in re.findall(r"]\((?!http)([^)#]+)", re.sub(r"`.*?`", "", page.read_text())):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
