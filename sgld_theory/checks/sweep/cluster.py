"""Computing a sweep's draws in this process, on the local cores, or on a Dask cluster."""

import json
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias

from sgld_theory.checks.sweep import worker
from sgld_theory.checks.sweep.worker import Task
from sgld_theory.errors import InputError
from sgld_theory.langevin.problem import fields
from sgld_theory.workers import Lost, cores, dismiss, run

Answers: TypeAlias = Generator[tuple[int, str], None, None]

MAX_WORKERS = 1024
ATTEMPTS = 3  # a draw on which this many workers die is taken to be the cause
CONNECT_SECONDS = 10.0
NO_WORKER_SECONDS = 120.0
_POLL_SECONDS = 1.0  # on Windows, Ctrl-C is seen only between waits


def run_draws(
    task: Task, indices: Iterable[int], *, workers: int | None = None, scheduler: str | None = None
) -> Generator[tuple[int, dict[str, Any]], None, None]:
    """Each index with `task(index)`, passed through JSON, in the order in which they finish.

    `workers` is the number of local processes, by default one a core; with a `scheduler`, it limits the draws
    under way. A draw whose worker dies is computed again. Closing the generator stops the work.
    """
    if workers is not None:
        workers = fields.whole(workers, "workers", 1, MAX_WORKERS)
    waiting = list(indices)
    count = min(workers or cores(), len(waiting))
    if scheduler is not None and waiting:
        answers = _on_cluster(worker.pack(task), iter(waiting), scheduler, workers)
    elif count > 1:
        answers = _on_cores(worker.pack(task), waiting, count)
    else:
        answers = ((index, worker.compute(task, index, workers)) for index in waiting)
    with closing(answers):
        for index, answer in answers:
            yield index, json.loads(answer)


def _fatal(index: int) -> InputError:
    return InputError(f"workers keep dying on draw {index}: it may need more memory than they have")


def _on_cores(package: bytes, waiting: list[int], count: int) -> Answers:
    task = f"{worker.__name__}:compute_locally"
    dismiss()  # a user's functions may read the working folder or the environment, so the workers are new
    try:
        for _ in range(ATTEMPTS):
            lost: list[int] = []
            with closing(run(task, ((package, index) for index in waiting), count)) as answers:
                for done, (place, answer) in enumerate(answers, 1):
                    if not isinstance(answer, Lost):
                        yield waiting[place], answer
                        continue
                    lost.append(waiting[place])
                    if len(lost) == done > ATTEMPTS * count:  # no worker lives, so do not try every draw
                        raise _fatal(lost[0])
            if not (waiting := lost):
                return
        raise _fatal(min(waiting))
    finally:
        dismiss()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'dask[distributed]'") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the scheduler's address is empty")
    try:
        return Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _on_cluster(package: bytes, waiting: Iterator[int], address: str, limit: int | None) -> Answers:
    with _connect(address) as client:
        from distributed import KilledWorker

        for index, future in _finished(client, package, waiting, address, limit):
            try:
                answer = future.result()
            except KilledWorker:
                raise _fatal(index) from None
            except ModuleNotFoundError as error:
                raise InputError(
                    f"{error} on the cluster: install it for the scheduler and workers"
                ) from None
            except Exception as error:
                if future.status == "error":
                    raise
                raise _lost(address) from error
            yield index, answer


def _lost(address: str) -> InputError:
    return InputError(f"lost the scheduler at {address}")


def _finished(
    client: Any, package: bytes, waiting: Iterator[int], address: str, limit: int | None
) -> Iterator[tuple[int, Any]]:
    """Futures as they finish. Only a few for each worker are under way, however long the sweep."""
    finished: SimpleQueue[Any] = SimpleQueue()
    running: dict[Any, int] = {}
    threads, staffed, next_count = 0, time.monotonic(), 0.0
    try:
        # As a task, unlike scattered data, the package outlives the workers that hold it.
        shipped = client.submit(bytes, package, pure=False)
        while True:
            if (now := time.monotonic()) >= next_count:
                threads, next_count = sum(client.nthreads().values()), now + _POLL_SECONDS
                staffed = now if threads else staffed
                if now > staffed + NO_WORKER_SECONDS:
                    break
            for index in islice(waiting, max(0, (limit or 4 * max(threads, 1)) - len(running))):
                future = client.submit(worker.compute_packed, shipped, index, pure=False)
                future.add_done_callback(finished.put)
                running[future] = index
            if not running:
                return
            with suppress(Empty):
                future = finished.get(timeout=_POLL_SECONDS)
                yield running.pop(future), future
    except Exception as error:  # a client that is losing its scheduler fails in many ways
        raise _lost(address) from error
    raise InputError(f"the scheduler at {address} has no workers: start some with `dask worker {address}`")
