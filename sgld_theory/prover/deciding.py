"""In a worker: the search offers evidence, and the kernel judges it."""

import gc
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np
import z3  # noqa: F401  (loaded before any claim's time starts)

from sgld_theory import kernel
from sgld_theory.kernel import Claim, Unproved, Verdict
from sgld_theory.kernel.claim import FALSE
from sgld_theory.prover import orders
from sgld_theory.prover.budget import Budget, OutOfTime
from sgld_theory.prover.counterexamples.lifted import by_depth
from sgld_theory.prover.counterexamples.points import find
from sgld_theory.prover.evidence import Candidate, alone, at
from sgld_theory.prover.lifting import Deduction
from sgld_theory.prover.strategy import Job

gc.freeze()


def answer(task: str, claim: Claim, timeout: float) -> tuple[Verdict | None, bool]:
    """The verdict, or None if the time runs out; and whether the clock had no part in it."""
    budget = Budget(timeout)
    try:
        with np.errstate(all="ignore"), alone():
            verdict = {"decide": decide, "inhabit": inhabit}[task](claim, budget)
    except OutOfTime:
        return None, False
    except Exception as error:  # a fault in the search costs one verdict, and not the whole batch
        return Verdict("unknown", f"the search failed ({type(error).__name__}: {error})"[:200]), False
    return replace(verdict, claim=None), not budget.hurried


def decide(claim: Claim, budget: Budget) -> Verdict:
    """Vacuous outranks proved, and undefined outranks refuted."""
    if not claim.is_real():
        return _sorted(claim, budget)
    job = Job(claim.plain(), budget)
    verdict = confirmed(claim, orders.candidates(claim, job) if claim.order_in else job.candidates())
    if verdict is None:
        return Verdict("unknown", orders.excuse(claim) if claim.order_in else job.excuse)
    better = None
    if not claim.brief and verdict.verdict in ("proved", "refuted"):
        with suppress(OutOfTime):
            better = confirmed(claim, job.contradictions() if verdict else job.gaps())
    return verdict if better is None else better


def _sorted(claim: Claim, budget: Budget) -> Verdict:
    """A claim about vectors, means, sums or functions. Proofs and counterexamples take turns."""
    if claim.order_in:
        return Verdict("unknown", "an order claim must be about real numbers")
    if claim.proof_only and claim.goal == FALSE:
        verdict = _contradiction(claim, budget)
        return Verdict("unknown", "no contradiction was found at a glance") if verdict is None else verdict
    models = [iter(())] * 3 if claim.brief else by_depth(claim, budget)
    proofs = Deduction(claim, budget, models[1])
    turns = [*models[: claim.proof_only], proofs.candidates(0, glance=True)]
    for effort in range(1 if claim.brief else 3):
        turns += [models[effort], proofs.candidates(effort)]
    verdict = confirmed(claim, chain(*turns))
    if not claim.brief and claim.assume and (verdict is None or verdict):
        with suppress(OutOfTime):
            verdict = next(
                (each for each in (_contradiction(claim, budget), verdict) if each is not None), None
            )
    return Verdict("unknown", "no proof or counterexample was found") if verdict is None else verdict


def _contradiction(claim: Claim, budget: Budget) -> Verdict | None:
    """Assumptions about numbers alone get more effort, since a sample soon shows that they can hold."""
    absurd = claim.absurd()
    real = replace(absurd, let=()).is_real()
    if not real and any(by_depth(absurd, budget)[0]):
        return None
    return confirmed(claim, Deduction(absurd, budget).candidates(int(real), glance=True))


def inhabit(claim: Claim, budget: Budget) -> Verdict:
    """Refute a claim that its many assumptions are contradictory, by a point that satisfies them."""
    point = find(claim.assume, claim.integers, budget)
    verdict = confirmed(claim, [at(point)] if point else [])
    return Verdict("unknown", "no point was found") if verdict is None else verdict


def confirmed(claim: Claim, candidates: Iterable[Candidate]) -> Verdict | None:
    """The kernel's verdict on the first evidence that it accepts."""
    for candidate in candidates:
        with suppress(Unproved):
            return replace(kernel.check(claim, candidate.evidence), argument=candidate.argument)
    return None
