"""Warm worker processes. They are plain subprocesses, so a caller's script needs no `__main__` guard."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from typing import Any

Progress = Callable[[str, float, float], object]
_START = "import sys; sys.path[:] = sys.argv[1:]; from sgld_theory.prover.worker import serve; serve()"
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_MOST_WORKERS = 8

_idle: list["subprocess.Popen[bytes]"] = []


def run(
    task: str, subjects: Sequence[object], timeout: float, progress: Progress | None, label: str
) -> list[Any]:
    """Each subject's answer, in order: None if its worker ran out of time, and an exception if it failed."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    busy: set[subprocess.Popen[bytes]] = set()
    lock, stopped = threading.Lock(), threading.Event()

    def ask(subject: object) -> Any:
        request = pickle.dumps((task, subject, timeout))
        with lock:
            if stopped.is_set():
                return None
            busy.add(worker := _take())
        assert worker.stdin
        assert worker.stdout
        try:
            worker.stdin.write(request)
            worker.stdin.flush()
            answer = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _end(worker)
            return None
        with lock:
            busy.discard(worker)
            _end(worker) if stopped.is_set() else _idle.append(worker)
        return answer

    with ThreadPoolExecutor(min(cores, _MOST_WORKERS)) as threads:
        try:
            futures = [threads.submit(ask, subject) for subject in subjects]
            for done, _ in enumerate(as_completed(futures), 1):
                if progress:
                    progress(label, done, len(futures))
            return [future.result() for future in futures]
        finally:
            with lock:
                stopped.set()
                for worker in busy:
                    worker.kill()


def _take() -> "subprocess.Popen[bytes]":
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _end(worker)
        return worker
    command = [sys.executable, "-c", _START, *map(str, sys.path)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT
    )


def _end(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    with suppress(OSError), worker:  # closes the pipes and waits
        pass


@atexit.register
def _end_idle() -> None:
    while _idle:
        _end(_idle.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a forked child must not share its parent's workers
