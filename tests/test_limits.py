"""One reaction past each limit, the largest within them, and molecules that RDKit cannot survive."""

import json
import os
import re
import subprocess
import sys

import pytest

import rxnscope
from rxnscope.chem import molecule, reagents, taster

AMIDE = "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1"
CAPPED = """
import json, resource, signal, sys
resource.setrlimit(resource.RLIMIT_DATA, (3_000_000_000,) * 2)
from rxnscope.store.annotation import Pipeline, Row, annotate
annotate(Pipeline.shipped(), [(Row(1, sys.argv[1]), [])])
for text, seconds in json.load(sys.stdin):
    signal.setitimer(signal.ITIMER_PROF, seconds)  # of the processor, so a busy machine is no matter
    rows = [sys.argv[1], text] + [sys.argv[1]] * 200
    found = annotate(Pipeline.shipped(), [(Row(1, each), []) for each in rows]).to_pylist()
    assert {each["status"] for each in found[2:]} == {"ok"}
    print(json.dumps([found[1]["status"], found[1]["message"]]), flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_limits_under_a_cap_on_memory_and_time():
    peptide = "N[C@@H](CC(C)C)C(=O)" * 60
    cases = {
        "C" * 20_000_000 + ">>CO": "rejected.*50,000 characters",
        "C" * 1500 + "O>>" + "C" * 1500 + "=O": "rejected.*2,000 atoms",
        "C." * 200 + "CO>>C=O": "rejected.*100 molecules",
        "C" * 990 + "O>>" + "C" * 990 + "=O": "ok",
        "C(C(F)(F)F)(C(C)(C)C)" * 110 + "CO>>" + "C(C(F)(F)F)(C(C)(C)C)" * 110 + "C=O": "ok",
        f"CC(=O){peptide}O.{peptide}OC>>CC(=O){peptide * 2}OC": "ok",
        ".".join("C" * n + "N" for n in range(1, 46)) + ".CCO>>" + ".".join("C" * n + "=O" for n in range(1, 41)): "ok",
    }  # fmt: skip
    asked = [(text, 5 if "rejected" in wanted else 40) for text, wanted in cases.items()]
    one_thread = {"OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    done = subprocess.run([sys.executable, "-c", CAPPED, AMIDE], input=json.dumps(asked), text=True,
                          capture_output=True, env=os.environ | one_thread)  # fmt: skip
    said = done.stdout.splitlines()
    assert done.returncode == 0, (len(said), done.stderr[-500:])
    for line, wanted in zip(said, cases.values(), strict=True):
        assert re.match(f'\\["{wanted}', line)


def test_a_crash_inside_rdkit_costs_one_row(monkeypatch, tmp_path):
    crashing = tmp_path / "rdkit"
    crashing.mkdir()
    (crashing / "__init__.py").write_text(
        "import os, time\n"
        "class Chem:\n"
        "    MolToSmiles = Mol = str\n"
        "    def MolFromSmiles(text):\n"
        "        'Xe' in text and os.kill(os.getpid(), 11)\n"
        "        'Kr' in text and time.sleep(60)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(taster, "_running", {})
    monkeypatch.setattr(taster, "SECONDS", 0.2)
    molecule.read_molecule.cache_clear()
    found = rxnscope.map_reactions(
        [AMIDE, "F[Xe]F.CC>>CCF", "F[Kr]F.CC>>CCF", "C[Zn]C.CC=O>>CC(C)O"]
    )
    assert [each.status for each in found] == ["ok", "rejected", "rejected", "ok"]
    assert "F[Xe]F" in found[1].message and "crashes or stalls" in found[2].message


@pytest.mark.parametrize("repeat", [" (b)", " 1 M", " 1", "\n"])
def test_an_awkward_reagent_name_is_not_known(repeat):
    """Each once sent a regular expression into exponential time."""
    assert reagents.recognised("a" + repeat * 70 + "\nx") is None
