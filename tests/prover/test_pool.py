"""The time limit, and the workers' lives. A solver is made to hang by a z3 module that never returns."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sgld_theory import workers

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="it sends signals")]

HANGING_Z3 = """
import os, sys

def __getattr__(name):
    if name.startswith("__"):
        raise AttributeError(name)
    print(os.getpid(), file=sys.stderr, flush=True)
    while True:
        pass
"""
SCRIPT = """
import sys
import sgld_theory

print(sgld_theory.prove("x/(1 + x) <= log(1 + x)", "x > -1", timeout=float(sys.argv[1]), cache=False).verdict)
print(sgld_theory.prove("x < x", timeout=60).verdict)
"""


def start(folder, timeout):
    """A script with no main guard, and the number of its worker, once that hangs."""
    (folder / "z3.py").write_text(HANGING_Z3)
    (folder / "script.py").write_text(SCRIPT)
    script = subprocess.Popen(
        [sys.executable, folder / "script.py", str(timeout)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    return script, int(script.stderr.readline())


def test_a_hung_solver_gives_unknown_and_the_next_claim_is_decided(tmp_path):
    script, worker = start(tmp_path, 2)
    assert script.communicate(timeout=120)[0].split() == ["unknown", "refuted"]
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_ctrl_c_leaves_no_worker(tmp_path):
    script, worker = start(tmp_path, 500)
    script.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in script.communicate(timeout=120)[1]
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_a_worker_that_crashes_is_our_fault_and_no_timeout(tmp_path):
    (tmp_path / "z3.py").write_text("import os\nos._exit(9)\n")
    command = [sys.executable, "-m", "sgld_theory", "prove", "x <= exp(x)", "--no-cache"]
    path = os.pathsep.join([str(tmp_path), *sys.path])
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
    assert done.returncode == 70
    assert "exit code 9" in done.stderr


def test_time_spent_waiting_is_not_counted():
    assert list(workers.run("time:sleep", [(1,)], 1, seconds=0.2)) == [(0, None)]


def test_time_spent_working_is_counted():
    ((_, answer),) = workers.run("builtins:sum", [(range(10**12),)], 1, seconds=0.2)
    assert answer.overran


def test_streams_that_run_together_share_their_workers():
    def numbers(_):
        return {number for _, number in workers.run("os:getpid", [()] * 200, workers.cores())}

    workers.dismiss()
    with ThreadPoolExecutor(3) as threads:
        assert len(set().union(*threads.map(numbers, range(3)))) <= workers.cores()


def test_a_call_that_only_waits_is_ended_by_the_wall_clock():
    shorten = "from sgld_theory import workers; workers._backstop = lambda seconds: 0.2"
    workers.dismiss()
    list(workers.run("builtins:exec", [(shorten,)], 1))
    ((_, answer),) = workers.run("time:sleep", [(60,)], 1, seconds=5)
    assert answer.code == -signal.SIGALRM
