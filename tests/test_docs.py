import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_python_examples_run(plate, monkeypatch):
    monkeypatch.chdir(plate.parent)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) == 4
    exec("\n".join(blocks), {})


def test_every_link_leads_to_a_file():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"]\((?!http)([^)#]+)", re.sub(r"`.*?`", "", page.read_text())):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
