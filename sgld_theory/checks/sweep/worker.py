"""Computing one draw: in the sweep's own process, in a local worker or on a cluster."""

import gc
import json
import pickle
import sys
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache
from importlib.metadata import version
from typing import Any, TypeAlias

import cloudpickle
from threadpoolctl import threadpool_limits

from sgld_theory.errors import InputError
from sgld_theory.langevin.sampler.run import THREADS

Task: TypeAlias = Callable[[int], Mapping[str, Any]]

# The precision of mpmath and of Arb is global to a process, so a worker's threads take turns.
_turn = threading.Lock()


def compute(task: Task, index: int, threads: int | None = 1) -> str:
    """A draw's record as JSON. Linear algebra gets one thread, since more would change its rounding."""
    token = THREADS.set(threads)
    try:
        with threadpool_limits(1):
            return json.dumps(task(index))
    except Exception as error:
        error.add_note(f"In draw {index}")
        raise
    finally:
        THREADS.reset(token)


def _installed() -> dict[str, str]:
    """What must agree between a sweep and its workers. Pickled code runs on one version of Python only."""
    return {"sgld-theory": version("sgld-theory"), "Python": "{}.{}".format(*sys.version_info)}


def pack(task: Task) -> bytes:
    """The task as bytes. Functions that a worker could not import, such as a user's own, go by value."""
    try:
        return pickle.dumps((_installed(), cloudpickle.dumps(task)))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"the sweep cannot be sent to workers ({error}): run it with one worker") from None


@lru_cache(maxsize=2)
def _unpack(package: bytes) -> Task:
    theirs, task = pickle.loads(package)
    for name, ours in _installed().items():
        if theirs[name] != ours:
            raise InputError(
                f"a worker has {name} {ours} and the sweep has {theirs[name]}: install the same on both"
            )
    return pickle.loads(task)


def compute_packed(package: bytes, index: int) -> str:
    with _turn:
        return compute(_unpack(package), index)


def compute_locally(package: bytes, index: int) -> str:
    """Our own workers seldom collect garbage, but a draw leaves cycles that hold large arrays."""
    gc.set_threshold(10_000)
    return compute_packed(package, index)
