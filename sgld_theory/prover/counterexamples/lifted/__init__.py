"""The search for counterexamples to claims about vectors, laws, sequences and functions.

The claim is grounded in one small shape after another, and each is searched as a claim about real numbers.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from math import inf
from typing import Any

from sgld_theory.expr.evaluate import Undefined
from sgld_theory.expr.statement import ForAll
from sgld_theory.kernel import points
from sgld_theory.kernel.claim import Claim
from sgld_theory.kernel.models import Rejected, examine
from sgld_theory.kernel.points import Witness
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.counterexamples.lifted.constants import constant_models
from sgld_theory.prover.counterexamples.lifted.shapes import shapes
from sgld_theory.prover.counterexamples.lifted.survey import Survey
from sgld_theory.prover.counterexamples.lifted.systems import System
from sgld_theory.prover.counterexamples.witness import breaking, climb, sampled
from sgld_theory.prover.evidence import Candidate
from sgld_theory.prover.strategy import Job, find_proof

_WORK = (900, 12_000, 40_000)  # for each depth, in about a tenth of a millisecond
_FIRST = 2  # shapes, which give nearly all the counterexamples that a glance finds
_LARGEST = (500, 3000)  # the size of a real claim that is searched at a glance, and later
_FAILURES = Rejected, Undefined, ValueError, ArithmeticError, RecursionError  # ValueError: a sort is amiss


def by_depth(claim: Claim, budget: Budget) -> list[Iterator[Candidate]]:
    """The candidates of three turns. The first is short, since a proof has its turn next.

    Where a fact is assumed both here and at all values, a model of the first often meets the second.
    """
    bodies = [each.body if isinstance(each, ForAll) else each for each in claim.assume]
    narrow = tuple(
        each
        for i, each in enumerate(claim.assume)
        if not isinstance(each, ForAll) or each.body not in bodies[:i]
    )
    searches = [Search(claim, budget, replace(claim, assume=narrow))] if narrow != claim.assume else []
    searches.append(whole := Search(claim, budget))
    first = (chain(each.shaped(0, _FIRST), each.constant()) for each in searches)
    later = (each.candidates(depth) for depth in (0, 1) for each in searches)
    return [chain(*first), chain(*later), whole.candidates(2)]


class Search:
    """The search for one claim. Each depth takes up where the last one stopped.

    Models are drafted to refute the `guide`, which may assume less, and are checked against the claim.
    """

    def __init__(self, claim: Claim, budget: Budget, guide: Claim | None = None) -> None:
        self.claim, self.budget, self.work = claim, budget, 0.0
        self.survey = Survey(guide or claim)
        self.shapes = shapes(self.survey)
        self.glanced: list[System] = []  # at depth 0
        self.proofs: dict[tuple[Claim, int], Any] = {}
        self.seen: set[Any] = set()
        searches = Job.witnesses, Job.distant_witnesses  # for `constant`: at a glance, and later
        self.flat = [islice(constant_models(self.survey, budget, search), 2) for search in searches]

    def candidates(self, depth: int) -> Iterator[Candidate]:
        """Evidence for the kernel. Depth 0 is a glance, and 2 the most."""
        for system in self.glanced if depth == 1 else self.glanced[:2] * (depth == 2):
            yield from self._confirmed(system, depth + 1)
        yield from self.shaped(depth)
        yield from self.constant(depth)

    def constant(self, depth: int = 0) -> Iterator[Candidate]:
        """With constant sequences, which serve even where no shape can be searched."""
        with suppress(*_FAILURES):
            for model in chain(*self.flat[: 1 + depth]):
                yield from map(Candidate, filter(None, [self._examined(model, deep=True)]))

    def shaped(self, depth: int, most: float = inf) -> Iterator[Candidate]:
        """In the next shapes, until the depth's work is used or `most` have been seen."""
        while self.work < _WORK[depth] and len(self.seen) < most and (shape := next(self.shapes, None)):
            self.budget.check_time()
            self.work += 30
            with suppress(*_FAILURES):
                system = System(self.survey, shape, self.budget)
                self.work += system.draft.work
                key = system.claim if system.claim.names() else repr(system.draft.entries)
                if key not in self.seen:
                    self.seen.add(key)
                    self.glanced += [system] * (not depth)
                    yield from self._confirmed(system, min(depth, 1))

    def _confirmed(self, system: System, effort: int) -> Iterator[Candidate]:
        with suppress(*_FAILURES):
            for point in islice(self._points(system, effort), 2):
                if found := self._evidence(system, point, effort > 0):
                    # That the goal is undefined outranks that it is false.
                    gaps = Job(system.claim, self.budget).gaps()
                    better = (
                        self._evidence(system, points.read(gap.evidence["witness"]), False) for gap in gaps
                    )
                    yield Candidate(
                        next((each for each in better if each and each["verdict"] == "undefined"), found)
                    )

    def _points(self, system: System, effort: int) -> Iterator[Witness]:
        """Efforts: 0 samples, 1 also climbs, 2 samples against the goal and climbs, 3 tries all ways."""
        real, job = system.claim, Job(system.claim, self.budget)
        if not real.names():
            yield from [Witness({})] * (points.holds(real.goal, Witness({})) is False)
            return
        size = 20 + len(real.subterms()) + 8 * len(real.names())
        if size > _LARGEST[effort > 0]:
            return
        self.work += size
        if effort == 3:
            self.work += 8 * size
            yield from chain(job.witnesses(), job.distant_witnesses())
            return

        def found() -> Iterator[Witness]:
            if not real.goal.names():  # any point will do, so the plainest comes first
                yield from job.asked.near({}, (1,))
            region, sample = sampled(job.against if effort == 2 else job.asked)
            yield from breaking(region, real.goal, sample)
            region, sample = sampled(job.asked)
            if effort and len(sample):
                self.work += size
                yield from breaking(
                    region, real.goal, climb(region, real.goal, sample, 6, system.draft.shape.seed)
                )

        for point in islice(found(), 12):
            self.budget.check_time()
            self.work += size / 4
            if points.refute(real, point) is not None:
                yield point

    def _evidence(self, system: System, point: Witness, deep: bool) -> dict[str, Any] | None:
        self.work += 30 + system.draft.work
        with suppress(*_FAILURES):
            return self._examined(system.model(point), deep)
        return None

    def _examined(self, model: dict[str, Any], deep: bool) -> dict[str, Any] | None:
        verdict, claims = examine(self.claim, model)
        if (proofs := self._proofs(claims, deep)) is None:
            return None
        return {"verdict": verdict.verdict, "witness": {"model": model, "proofs": proofs}}

    def _proofs(self, claims: tuple[Claim, ...], deep: bool) -> list[Any] | None:
        self.work += 20 * len(claims)
        if not all(Job(claim, self.budget).seems_true() for claim in claims):
            return None
        proofs = []
        for claim in claims:
            if not (proof := self._proof(claim, 0) or (deep and self._proof(claim, 1))):
                return None
            proofs.append(proof)
        return proofs

    def _proof(self, claim: Claim, effort: int) -> Any:
        if (claim, effort) not in self.proofs:
            self.proofs[claim, effort] = proof = find_proof(claim, self.budget, effort)
            self.work += 60 if proof else 500 * (1 + 2 * effort)
        return self.proofs[claim, effort]
