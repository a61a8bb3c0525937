import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import weakref
from collections import UserList
from contextlib import ExitStack, closing
from types import SimpleNamespace

import psutil
import pytest
from threadpoolctl import threadpool_info

import sgld_theory
from sgld_theory.checks.sweep import cluster, worker
from sgld_theory.checks.sweep.cluster import run_draws
from sgld_theory.errors import InputError
from sgld_theory.langevin.sampler.run import THREADS


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def dying_once(marker, victim):
    """A task whose worker is killed the first time that it meets the victim."""

    def task(index):
        if index == victim and not marker.exists():
            marker.touch()
            psutil.Process().kill()
        met.append(index)
        return {"square": index**2, "pid": os.getpid(), "met": len(met)}

    met = []
    return task


def assert_complete(draws, count):
    assert sorted((index, record["square"]) for index, record in draws) == [(i, i**2) for i in range(count)]
    assert len({(r["pid"], r["met"]) for _, r in draws}) == count  # each worker had one copy of the task
    assert os.getpid() not in {record["pid"] for _, record in draws}


def test_local_workers_free_the_cycles_that_a_draw_leaves():
    def task(index):
        cycle = UserList()
        cycle.append(cycle)
        watched = weakref.ref(cycle)
        del cycle
        more = [[] for _ in range(50_000)]
        return {"freed": watched() is None, "objects": len(more)}

    assert [record["freed"] for _, record in run_draws(task, [0, 1], workers=2)] == [True, True]


def test_one_worker_is_this_process():
    lock = threading.Lock()  # nothing is pickled
    draws = run_draws(lambda i: {"pid": os.getpid(), "pair": (i, lock.locked())}, [4, 2], workers=1)
    assert list(draws) == [(i, {"pid": os.getpid(), "pair": [i, False]}) for i in (4, 2)]
    assert THREADS.get() is None
    assert list(run_draws(print, [])) == []


@pytest.mark.slow
def test_local_workers_survive_a_kill_and_end_with_the_sweep(tmp_path):
    draws = list(run_draws(dying_once(tmp_path / "died", 7), range(20), workers=2))
    assert (tmp_path / "died").exists()
    assert_complete(draws, 20)
    assert not any(psutil.pid_exists(record["pid"]) for _, record in draws)


@pytest.mark.slow
def test_workers_have_one_thread_and_may_print():
    def task(index):
        from sgld_theory.langevin.sampler.run import THREADS  # it cannot be pickled

        print("noise", flush=True)
        return {"threads": [THREADS.get(), *(pool["num_threads"] for pool in threadpool_info())]}

    assert [set(record["threads"]) for _, record in run_draws(task, range(2), workers=2)] == [{1}, {1}]


@pytest.mark.slow
def test_a_draw_that_kills_every_worker_is_named():
    with pytest.raises(InputError, match="keep dying on draw 1"):
        list(run_draws(lambda index: os._exit(1) if index else {}, range(2), workers=2))


@pytest.mark.slow
def test_an_error_in_a_draw_reaches_the_caller():
    with pytest.raises(ZeroDivisionError, match="In draw 3"):
        list(run_draws(lambda index: {"x": 1 / (index - 3)}, range(5), workers=2))


def test_bad_requests_are_refused():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to workers"):
        list(run_draws(lambda index: {"x": lock.locked()}, range(2), workers=2))
    with pytest.raises(InputError, match="workers"):
        list(run_draws(print, range(2), workers=0))


def test_a_worker_of_another_release_is_refused(monkeypatch):
    package = worker.pack(dict)
    monkeypatch.setattr(worker, "version", lambda name: "99")
    with pytest.raises(InputError, match="a worker has sgld-theory 99"):
        worker.compute_packed(package, 0)


def test_a_worker_with_another_python_is_refused(monkeypatch):
    package = worker.pack(list)
    monkeypatch.setattr(worker, "sys", SimpleNamespace(version_info=(3, 99, 0)))
    with pytest.raises(InputError, match=r"a worker has Python 3\.99 and the sweep has 3\."):
        worker.compute_packed(package, 0)


UNGUARDED_SCRIPT = """
import os, pathlib, time
from sgld_theory.checks.sweep.cluster import run_draws

def task(index):
    pathlib.Path(f"{os.getpid()}.pid").touch()
    time.sleep(600)

list(run_draws(task, range(9), workers=2))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_a_script_that_is_stopped_leaves_no_worker(tmp_path, name):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, stderr=subprocess.DEVNULL) as script:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
            workers = psutil.Process(script.pid).children()
            script.send_signal(getattr(signal, name))
            script.wait(120)
        finally:
            script.kill()
    assert len(workers) == 2
    wait_until(lambda: all(map(is_gone, workers)))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"dask\[distributed\]"):
        list(run_draws(dict, [0], scheduler="anything"))


@pytest.mark.slow
def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        for address in (f"tcp://127.0.0.1:{port}", f"nonsense://127.0.0.1:{port}", " "):
            with pytest.raises(InputError, match="scheduler"):
                list(run_draws(dict, [0], scheduler=address))


@pytest.fixture
def dask(tmp_path_factory):
    """A scheduler on loopback, and a way to add workers. They run in an empty folder."""
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard", *options]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler, note = start("scheduler", "--port", "0"), folder / "scheduler.json"
        wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("\n}"))
        yield SimpleNamespace(
            address=json.loads(note.read_text())["address"],
            scheduler=scheduler,
            add_worker=lambda: start("worker", "--no-nanny", "--nthreads", "2", "--local-directory", "."),
        )


@pytest.mark.slow
def test_a_cluster_from_its_first_worker_to_its_end(dask, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "NO_WORKER_SECONDS", 0.1)
        with pytest.raises(InputError, match="has no workers"):
            list(run_draws(dict, [0], scheduler=dask.address))

    dask.add_worker()
    dask.add_worker()
    assert_complete(list(run_draws(dying_once(tmp_path / "died", 15), range(40), scheduler=dask.address)), 40)
    assert (tmp_path / "died").exists()

    with pytest.raises(ZeroDivisionError):
        list(run_draws(lambda index: {"x": 1 / index}, range(3), scheduler=dask.address))

    with closing(run_draws(lambda index: {}, range(1000), scheduler=dask.address, workers=2)) as draws:
        next(draws)
        dask.scheduler.kill()
        with pytest.raises(InputError, match="lost the scheduler"):
            list(draws)


OWN_DERIVATION = """
from own_measures import halved_moment
from sgld_theory import Derivation, vocabulary

paper = Derivation("own")
moment = paper.quantity("moment", means=vocabulary.gibbs_moment)
half = paper.quantity("half", measure=halved_moment)
with paper.result("Lemma 1") as lemma:
    lemma.cite("(1)", half <= moment, because="a test")
"""
OWN_MEASURES = """
import contextlib, pathlib, psutil

def halved_moment(case):
    with contextlib.suppress(FileNotFoundError):
        FUSE.unlink()
        psutil.Process().kill()
    return case.measure("gibbs_moment").value / 2
"""


@pytest.mark.slow
def test_a_users_sweep_is_the_same_through_a_stop_a_move_to_a_cluster_and_a_killed_worker(dask, tmp_path):
    fuse, paper = tmp_path / "fuse", tmp_path / "own.py"
    paper.write_text(OWN_DERIVATION)
    (tmp_path / "own_measures.py").write_text(f"{OWN_MEASURES}\nFUSE = pathlib.Path({str(fuse)!r})\n")
    workers = [dask.add_worker(), dask.add_worker()]

    def sweep(name, **options):
        summary = sgld_theory.sweep(paper, 12, output=tmp_path / name, **options)
        return summary, sorted((tmp_path / name / "draws.jsonl").read_text().splitlines())

    def stop(label, done, total):
        if done == 2:
            raise KeyboardInterrupt

    def light_the_fuse(label, done, total):
        if done == 4:
            fuse.touch()

    alone, expected = sweep("alone", workers=1)
    with pytest.raises(KeyboardInterrupt):
        sweep("moved", workers=2, progress=stop)
    moved, found = sweep("moved", workers=2, scheduler=dask.address, progress=light_the_fuse)
    wait_until(lambda: sum(process.poll() is None for process in workers) == 1)
    assert (found, len(found), moved.resumed) == (expected, 12, 2)
    assert moved.results[0].checked == alone.results[0].checked > 6
