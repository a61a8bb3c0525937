"""The pool of warm worker processes. They are plain subprocesses, so a script needs no `__main__` guard."""

import atexit
import faulthandler
import gc
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeAlias

Progress = Callable[[str, float, float], object]
_Worker: TypeAlias = "subprocess.Popen[bytes]"

_START = "import sys; sys.path[:] = sys.argv[1:]; from sgld_theory.workers import serve; serve({})"
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# With these, glibc keeps the memory of z3's tables for the next claim.
_MALLOC = {"MALLOC_TRIM_THRESHOLD_": str(1 << 26), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}
_ENVIRONMENT = {"PYTHONHASHSEED": "0"} | dict.fromkeys(_THREAD_LIMITS, "1") | _MALLOC
_POLL_SECONDS = 1.0  # on Windows, Ctrl-C is seen only between waits

_idle: list[_Worker] = []


@dataclass(frozen=True)
class Lost:
    """In place of an answer: the worker was ended because it `overran`, or else it died with this `code`."""

    overran: bool
    code: int


class Call(NamedTuple):
    """`task` names a function as "module:name". It may use `seconds` of processor time."""

    tag: Any
    task: str
    arguments: tuple[Any, ...]
    seconds: float | None


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(
    task: str, calls: Iterable[tuple[Any, ...]], workers: int, seconds: float | None = None
) -> Generator[tuple[int, Any], None, None]:
    """`stream` for one task. Each call holds its arguments, and is tagged with its place."""
    waiting = (Call(place, task, arguments, seconds) for place, arguments in enumerate(calls))
    return stream(lambda: next(waiting, None), workers)


def stream(next_call: Callable[[], Call | None], workers: int) -> Generator[tuple[Any, Any], None, None]:
    """The tag of each call and its answer, or `Lost`, in the order in which they finish.

    `next_call` is asked again after each answer, until none is awaited. What a task raises is raised here.
    Closing the generator stops the work.
    """
    busy: set[_Worker] = set()
    lock, stopped = threading.Lock(), threading.Event()
    queue, places = _places(max(workers, cores()))

    def in_turn(call: Call) -> tuple[Any, Any]:
        with queue:  # or a thread that has just left a place would take it again
            places.acquire()
        try:
            return ask(*call)
        finally:
            places.release()

    def ask(tag: Any, task: str, arguments: tuple[Any, ...], seconds: float | None) -> tuple[Any, Any]:
        request = pickle.dumps(pickle.dumps((task, arguments, seconds)))
        with lock:
            if stopped.is_set():
                return tag, None
            busy.add(worker := _take())
        assert worker.stdin
        assert worker.stdout
        start = time.monotonic()
        try:
            worker.stdin.write(request)
            worker.stdin.flush()
            answer, error = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _end(worker)
            late = seconds is not None and time.monotonic() - start >= _backstop(seconds)
            return tag, Lost(
                late or -worker.returncode == getattr(signal, "SIGPROF", None), worker.returncode
            )
        with lock:
            busy.discard(worker)
            _end(worker) if stopped.is_set() else _idle.append(worker)
        if error is not None:
            raise error
        return tag, answer

    most = 4 * workers  # so that each finds its next call waiting
    running: set[Future[tuple[Any, Any]]] = set()
    with ThreadPoolExecutor(workers) as threads:
        try:
            while running := running | {
                threads.submit(in_turn, call) for call in islice(iter(next_call, None), most - len(running))
            }:
                done, running = wait(running, _POLL_SECONDS, FIRST_COMPLETED)
                yield from (future.result() for future in done)
        finally:
            with lock:
                stopped.set()
                for worker in busy:
                    worker.kill()


@cache
def _places(workers: int) -> "tuple[threading.Lock, threading.Semaphore]":
    """Streams that run at the same time share their workers, since a new one has to import and learn all."""
    return threading.Lock(), threading.Semaphore(workers)


def _backstop(seconds: float) -> float:
    """On the wall clock, for a call that waits without working."""
    return 20 * seconds + 30


def _take() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _end(worker)
        return worker
    return _start()


def prepare(module: str, workers: int) -> None:
    """Start workers now, so that they import the module while their work is being made ready."""
    _idle.extend([_start(repr(module)) for _ in range(workers - len(_idle))])


def _start(arguments: str = "") -> _Worker:
    command = [sys.executable, "-c", _START.format(arguments), *map(str, sys.path)]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ENVIRONMENT
    )


def _end(worker: _Worker) -> None:
    worker.kill()
    with suppress(OSError), worker:  # closes the pipes and waits
        pass


@atexit.register
def dismiss() -> None:
    """End the idle workers. New ones see the folder, environment and modules as they then are."""
    while _idle:
        _end(_idle.pop())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a forked child must not share its parent's workers
    os.register_at_fork(after_in_child=_places.cache_clear)


def serve(module: str = __name__) -> None:
    """A worker: it answers pickled requests on its standard streams."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    sys.set_int_max_str_digits(0)  # a call's time is limited instead
    gc.set_threshold(2_000_000)  # a search keeps about a million small objects, and leaves few cycles
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)  # a task that reads or prints must not disturb the pipes
    os.dup2(2, 1)
    requests: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(questions))
        finally:
            os._exit(0)  # the parent has gone, even if it was killed in the middle of a call

    def limit(seconds: float | None) -> None:
        """No timer needs the interpreter's lock, so each ends a solver that hangs."""
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, seconds or 0)
            signal.setitimer(signal.ITIMER_REAL, _backstop(seconds) if seconds else 0)
        elif seconds:
            faulthandler.dump_traceback_later(_backstop(seconds), exit=True, file=nowhere)
        else:
            faulthandler.cancel_dump_traceback_later()

    threading.Thread(target=listen, daemon=True).start()
    pkgutil.resolve_name(module)
    while True:
        try:
            task, arguments, seconds = pickle.loads(requests.get())
            function = pkgutil.resolve_name(task)  # its imports are not counted
            limit(seconds)
            answer = pickle.dumps((function(*arguments), None))
        except Exception as error:
            answer = _portable(error)
        limit(None)
        answers.write(answer)
        answers.flush()


def _portable(error: Exception) -> bytes:
    story = f"On a worker:\n{''.join(traceback.format_exception(error))}"
    error.add_note(story)
    try:
        pickle.loads(answer := pickle.dumps((None, error)))
    except Exception:
        return pickle.dumps((None, RuntimeError(story)))
    return answer
