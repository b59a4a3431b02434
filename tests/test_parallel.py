"""Workers that die, work that is interrupted, and a cluster."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pyarrow as pa
import pytest

import rxnscope
from rxnscope import RxnscopeError, jobs, shards
from rxnscope.api.running import run
from rxnscope.parallel import in_chunks
from rxnscope.readers.rows import Row


def dying(poison=None, once=None):
    """Doubles numbers, but is killed by `poison`, or the first time that it meets 25."""

    def work(numbers):
        first = once and 25 in numbers and not once.exists()
        if first:
            once.touch()
        if first or poison in numbers:
            os.kill(os.getpid(), signal.SIGKILL)
        return [2 * number for number in numbers]

    return work


def doubled(work, workers, **settings):
    chunks = in_chunks(work, range(60), workers=workers, chunk=10, **settings)
    return [number for chunk in chunks for number in chunk]


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as found:  # fmt: skip
        yield found


@pytest.fixture(params=["processes", "cluster"])
def workers(request):
    return request.getfixturevalue("cluster").scheduler_address if request.param == "cluster" else 2


def test_a_killed_worker_loses_nothing(workers, tmp_path):
    assert doubled(dying(once=tmp_path / "died"), workers) == list(range(0, 120, 2))
    assert (tmp_path / "died").exists()


def test_an_item_that_kills_its_worker_costs_only_itself():
    found = doubled(dying(poison=33), 2, rejected=lambda number: -1)
    assert found == [-2 if number == 33 else 2 * number for number in range(60)]


def test_workers_that_always_die_give_a_message():
    with pytest.raises(RxnscopeError, match="keep being killed"):
        list(in_chunks(dying(poison=0), [0], workers=2, rejected=lambda number: number))


def test_a_row_that_crashes_its_worker_is_rejected():
    def work(rows):
        if any(row.text == "crash" and not row.fault for row in rows):
            os.kill(os.getpid(), signal.SIGKILL)
        return [(row.number, row.fault) for row in rows]

    found = run(work, [Row(1, "C>>C"), Row(2, "crash"), Row(3, "N>>N")], 2)
    assert [(number, "crashes" in fault) for number, fault in found] == [(1, 0), (2, 1), (3, 0)]


def test_a_cluster_gives_the_local_results(cluster, command, reactions, tmp_path):
    (source := tmp_path / "in.smi").write_text("\n".join([*reactions, "C>>"] * 15))
    there = "--scheduler", cluster.scheduler_address
    local, remote = (command("embed", source, "--format", "json", *w).lines for w in ((), there))
    assert [(e["row"], e["status"]) for e in local] == [(e["row"], e["status"]) for e in remote]
    vectors = ([e["embedding"] for e in lines if e["embedding"]] for lines in (local, remote))
    np.testing.assert_allclose(*vectors, atol=1e-5)
    for name, where in (("here", ()), ("there", there)):
        assert command("collection", "add", source, "--name", name, *where).exit_code == 0
    here, away = (rxnscope.open_collection(name).annotated for name in ("here", "there"))
    assert here.select(["mapped", "class", "verdict"]) == away.select(
        ["mapped", "class", "verdict"]
    )


def test_a_scheduler_that_is_not_there_is_named(command, monkeypatch):
    import socket

    monkeypatch.setattr("rxnscope.pools._CONNECTING_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        result = command("map", "CCO>>CC=O", "--scheduler", address)
    assert result.exit_code == 1 and "No Dask scheduler answers" in result.stderr


def test_interrupted_work_resumes_only_for_the_same_job(home, monkeypatch):
    monkeypatch.setattr(shards, "CHUNKS_A_SHARD", 2)
    seen = []

    def work(stop, numbers):
        if stop in numbers:
            raise KeyboardInterrupt
        seen.extend(numbers)
        return pa.table({"n": list(numbers)})

    def finished(name, stop=None):
        seen.clear()
        tables = shards.resumably(partial(work, stop), range(95), [name], chunk=10)
        return pa.concat_tables(tables)["n"].to_pylist()

    with pytest.raises(KeyboardInterrupt):
        finished("job", stop=72)
    next(home.rglob("shard-000000020.parquet")).write_bytes(b"cut short")
    assert finished("another job") == seen == list(range(95))
    assert finished("job") == list(range(95)) and seen == [*range(20, 40), *range(60, 95)]
    assert not list((home / "unfinished").iterdir())


@pytest.mark.parametrize("name", ["classify", "embed"])
def test_a_resumed_command_prints_what_an_unbroken_one_does(
    command, reactions, monkeypatch, home, name
):
    call = partial(command, name, "-", "--format", "json", stdin="\n".join([*reactions, "C>>"]))
    whole, job, calls = call().lines, getattr(jobs, f"{name}_rows"), []

    def breaking(*arguments):
        calls.append(arguments[-1][0].number)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return job(*arguments)

    monkeypatch.setattr(jobs, f"{name}_rows", breaking)
    monkeypatch.setattr(shards, "CHUNKS_A_SHARD", 1)
    monkeypatch.setattr("rxnscope.parallel.CHUNK", 8)
    assert call().exit_code == 130
    resumed = call().lines
    assert calls[:4] == [1, 9, 17, 17]
    assert [{k: v for k, v in e.items() if isinstance(v, str | int)} for e in resumed] == [
        {k: v for k, v in e.items() if isinstance(v, str | int)} for e in whole
    ]
    nested = "molecules" if name == "classify" else "embedding"
    assert [len(e[nested] or ()) for e in resumed] == [len(e[nested] or ()) for e in whole]


def test_ctrl_c_says_so_writes_nothing_and_leaves_no_worker(reactions, tmp_path):
    import psutil

    (source := tmp_path / "in.smi").write_text("\n".join(reactions * 3000))
    (out := tmp_path / "out.csv").write_text("earlier")
    call = [sys.executable, "-m", "rxnscope", "map", source, "-o", out, "--workers=2"]

    def as_on_a_terminal():  # a shell's background job, as these tests may be, ignores Ctrl-C
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        call, stderr=subprocess.PIPE, text=True, preexec_fn=as_on_a_terminal
    ) as job:
        children = []
        while sum(child.cpu_times().user for child in children) < 1:
            assert job.poll() is None
            time.sleep(0.1)
            children = psutil.Process(job.pid).children(recursive=True)
        os.killpg(job.pid, signal.SIGINT)
        said = job.communicate(timeout=60)[1]
    assert job.returncode == 130 and "Interrupted" in said and "Traceback" not in said
    assert out.read_text() == "earlier" and not list(tmp_path.glob(".out.csv*"))
    alive = psutil.wait_procs(children, timeout=10)[1]
    assert not [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
