"""One claim in, one verdict out. docs/prover.md says which modules are trusted."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from sgld_theory.expr.term import Relation
from sgld_theory.prover import pool
from sgld_theory.prover.claim import Claim, Verdict

__all__ = ["Claim", "Verdict", "decide", "decide_all", "find_points"]

System = tuple[tuple[Relation, ...], frozenset[str]]


def decide(claim: Claim, timeout: float = 3.0) -> Verdict:
    return decide_all([claim], timeout)[0]


def decide_all(
    claims: Sequence[Claim], timeout: float = 3.0, progress: pool.Progress | None = None
) -> list[Verdict]:
    """The verdicts, in order. Each claim gets `timeout` seconds in a worker process."""
    distinct = list(dict.fromkeys(claims))
    answers = dict(
        zip(distinct, pool.run("decide", distinct, timeout, progress, "Deciding claims"), strict=True)
    )
    return [_verdict(answers[claim], timeout) for claim in claims]


def find_points(systems: Sequence[System], timeout: float = 3.0) -> list[Mapping[str, Fraction] | None]:
    """For each (relations, integer variables), a point confirmed to satisfy them, or None if none is found.

    Coordinates that the relations force to be irrational are confirmed too, but left out.
    """
    answers = pool.run("find_point", systems, timeout, None, "")
    return [None if isinstance(answer, Exception) else answer for answer in answers]


def _verdict(answer: Verdict | Exception | None, timeout: float) -> Verdict:
    if isinstance(answer, Verdict):
        return answer
    return Verdict("unknown", f"the search failed ({answer})" if answer else f"not decided in {timeout:g} s")
