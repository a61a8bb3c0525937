"""A worker process: it answers pickled requests on its standard streams, and dies if one overruns."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Mapping
from fractions import Fraction

import numpy as np

from sgld_theory.expr.term import Relation
from sgld_theory.prover.branch import Budget, OutOfTime
from sgld_theory.prover.claim import Claim, Verdict
from sgld_theory.prover.strategy import Job

_GRACE = 0.25  # seconds after the limit, for a search that is about to stop by itself


def decide(claim: Claim, timeout: float) -> Verdict | None:
    """The verdict, reached in this process, or None if the time runs out. A solver may overrun it."""
    budget = Budget(time.monotonic() + timeout)
    with np.errstate(all="ignore"):
        try:
            if claim.order_in:
                from sgld_theory.prover.orders import decide_order

                return decide_order(claim, budget)
            return Job(claim, budget).decide()
        except OutOfTime:
            return None


def find_point(
    system: tuple[tuple[Relation, ...], frozenset[str]], timeout: float
) -> Mapping[str, Fraction] | None:
    from sgld_theory.prover.points import find

    with np.errstate(all="ignore"):
        try:
            point = find(*system, Budget(time.monotonic() + timeout))
        except OutOfTime:
            return None
    return None if point is None else point.values


_TASKS: dict[str, Callable[..., object]] = {"decide": decide, "find_point": find_point}


def serve() -> None:
    import z3  # noqa: F401  (loaded before any claim's time starts)

    gc.freeze()
    gc.set_threshold(100_000)  # a search makes millions of small objects, and few cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    with os.fdopen(os.dup(1), "wb", buffering=0) as answers, open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        while True:
            try:
                task, subject, timeout = pickle.load(sys.stdin.buffer)
            except EOFError:
                return
            # This watchdog needs no interpreter lock, so it ends a hung solver even if the parent is gone.
            faulthandler.dump_traceback_later(timeout + _GRACE, exit=True, file=nowhere)
            try:
                answer = _TASKS[task](subject, timeout)
            except Exception as error:
                answer = RuntimeError(f"{type(error).__name__}: {error}"[:200])
            faulthandler.cancel_dump_traceback_later()
            try:
                answers.write(pickle.dumps(answer))
            except OSError:
                return
