"""One claim in, one verdict out. The search here is not trusted: it hands what it finds to the kernel."""

from collections.abc import Generator, Mapping, Sequence
from fractions import Fraction
from functools import partial

from sgld_theory.expr.term import Relation
from sgld_theory.kernel.claim import FALSE, Claim, Verdict
from sgld_theory.prover.pursuit import Asked, Plan, carry_out, together
from sgld_theory.workers import Progress

__all__ = ["Asked", "Claim", "Plan", "Verdict", "carry_out", "decide", "decide_all", "points", "together"]

System = tuple[tuple[Relation, ...], frozenset[str]]


def decide(claim: Claim, timeout: float = 3.0) -> Verdict:
    return decide_all([claim], timeout)[0]


def decide_all(
    claims: Sequence[Claim], timeout: float = 3.0, progress: Progress | None = None, cache: bool = True
) -> list[Verdict]:
    """The verdicts, in order. Each claim gets `timeout` seconds of processor time in a worker process."""

    def ask(claim: Claim) -> Generator[list[Claim], list[Verdict], Verdict]:
        return (yield [claim])[0]

    shown = partial(progress, "Deciding claims") if progress else None
    return carry_out(together(list(map(ask, claims)), lambda claim: Asked(claim, timeout), {}, shown), cache)


def points(systems: Sequence[System], timeout: float) -> Plan[list[Mapping[str, Fraction] | None]]:
    """For each (relations, integer variables), a point confirmed to satisfy them, or None if none is found.

    Coordinates that the relations force to be irrational are confirmed too, but left out.
    """
    verdicts = yield [Asked(Claim(FALSE, *system), timeout, "inhabit") for system in systems]
    return [verdict.witness for verdict in verdicts]
