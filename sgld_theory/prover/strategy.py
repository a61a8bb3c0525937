"""The order in which proofs and counterexamples are sought for one claim, cheapest first."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import chain, islice
from typing import Any

from sgld_theory.expr.term import ZERO, Eq, Relation, Term
from sgld_theory.kernel import points
from sgld_theory.kernel.algebra import Unproved
from sgld_theory.kernel.claim import Claim
from sgld_theory.kernel.points import Witness
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.counterexamples.floats import Array
from sgld_theory.prover.counterexamples.schedule import definitions
from sgld_theory.prover.counterexamples.witness import Region, breaking, climb, excess, extremes, sampled
from sgld_theory.prover.derive import Approach, Proof, derive, derive_generally
from sgld_theory.prover.evidence import Candidate, at
from sgld_theory.prover.relevance import high_exponents, idle_parts, in_order, needed_definitions, relevant
from sgld_theory.prover.tactics.branch import Cloud
from sgld_theory.prover.tactics.search import Search

_WORK = (200, 1200, 2500)  # for each effort

_GLANCE = 40  # the work of a first attempt, which settles most claims
_MANY = 12  # assumptions, with which even a glance costs more than a second sample
_LARGE, _HUGE = 24, 480  # exponents that are worth naming: in the end, and at once
_MOST_SCRIPTS = 1000
_scripts: dict[tuple[Claim, int], dict[str, Any]] = {}  # the same side conditions come up in many claims
_FAILURES = Unproved, ArithmeticError, RecursionError


@lru_cache(maxsize=64)
def _inhabited(region: Region) -> bool:
    region, sample = sampled(region)
    return region.confirmed(sample) is not None


@lru_cache(maxsize=64)
def _scores(region: Region, goal: Relation) -> Array:
    return excess(goal, sampled(region)[1])


@dataclass(frozen=True)
class Job:
    """A claim being decided. If not `guided`, the search sees no sample points, so tries false steps too."""

    claim: Claim
    budget: Budget
    guided: bool = True

    @cached_property
    def asked(self) -> Region:
        return Region.of(self.claim)

    @cached_property
    def against(self) -> Region:
        return replace(self.asked, relations=(*self.claim.assume, self.claim.goal.negated()))

    @property
    def excuse(self) -> str:
        return (
            "no proof was found at a glance" if self.claim.brief else "no proof or counterexample was found"
        )

    def candidates(self) -> Iterator[Candidate]:
        if self.claim.brief:
            if self.seems_true() and not (len(self.claim.assume) > _MANY and self._breaks(self.against)):
                yield from self._proved(self._attempts(0))
            return
        if self.claim.proof_only and self._breaks(self.asked):
            return
        region, sample = sampled(self.asked)
        yield from map(at, self._breaking(breaking(region, self.claim.goal, sample)))
        attempts = self._attempts(0)
        yield from self._proved(islice(attempts, 1))
        if self.claim.proof_only and self._breaks(self.against):
            return
        yield from map(at, self._breaking(self._opposed()))
        yield from self._proved(attempts)
        yield from self.gaps()
        yield from map(at, self._breaking(chain(self._hinted(), self._climbed())))
        yield from self.contradictions()
        for effort in 1, 2:
            yield from self._proved(self._attempts(effort))
            yield from map(at, self._breaking(self._hinted()))
            if effort == 1:
                yield from map(at, self.distant_witnesses())

    def seems_true(self) -> bool:
        score = _scores(self.asked, self.claim.goal)
        return not ((~(score < 1e-9)).sum() > 0.1 * len(score) or self._breaks(self.asked))

    def _breaks(self, region: Region) -> bool:
        """Whether the goal plainly fails at some sample point."""
        return bool((_scores(region, self.claim.goal) > 1e-6).any())

    # Counterexamples

    def witnesses(self) -> Iterator[Witness]:
        region, sample = sampled(self.asked)
        drawn = breaking(region, self.claim.goal, sample)
        yield from self._breaking(chain(drawn, self._hinted(), self._opposed(), self._climbed()))

    def distant_witnesses(self) -> Iterator[Witness]:
        region, sample = sampled(self.asked)
        yield from self._breaking(extremes(region, self.claim.goal, sample))

    def _breaking(self, candidates: Iterable[Witness]) -> Iterator[Witness]:
        for point in candidates:
            self.budget.check_time()
            if points.refute(self.claim, point) is not None:
                yield point

    def _opposed(self) -> Iterator[Witness]:
        """Points that are drawn so as to break the goal."""
        against, found = sampled(self.against)
        yield from breaking(against, self.claim.goal, found)

    def _climbed(self) -> Iterator[Witness]:
        region, goal = sampled(self.asked)[0], self.claim.goal
        for seed, spread in enumerate((1.5, 6)):
            start = region.sample(1024, spread, seed + 1)
            yield from breaking(region, goal, climb(region, goal, start, 12))

    def _hinted(self) -> Iterator[Witness]:
        """Points near the solver's models."""
        region, sample = sampled(self.asked)
        hints, self.budget.hints = self.budget.hints, []
        base = sample.point(0) if len(sample) else {}
        for hint in hints[:3] + hints[3:][-5:]:
            yield from region.near(base | hint, (2, 6, 17))

    def gaps(self) -> Iterator[Candidate]:
        """Points where the goal is undefined, unless it is plainly defined."""
        goal = self.claim.goal
        for condition in dict.fromkeys(filter(None, map(_failure, goal.subterms()))):
            if _plainly_false(condition, self.claim):
                continue
            region, sample = sampled(replace(self.asked, relations=(*self.claim.assume, *condition)))
            if point := region.confirmed(sample, tries=2):
                yield Candidate({"verdict": "undefined", **at(point).evidence})

    # Proofs

    def contradictions(self) -> Iterator[Candidate]:
        if proof := self.contradiction(0 if len(sampled(self.asked)[1]) else 1):
            yield Candidate({"verdict": "vacuous", "proof": proof.data}, proof.argument())

    def contradiction(self, effort: int) -> Proof | None:
        """A proof that the assumptions cannot all hold. It never looks at the goal, so it proves any."""
        if self.claim.assume and not _inhabited(self.asked):
            everything = in_order(self.claim.assume, range(len(self.claim.assume)))
            with suppress(*_FAILURES):
                return derive(self.claim.absurd(), replace(self.approach(effort), assumptions=everything))
        return None

    def _proved(self, attempts: Iterable[Callable[[], Proof]]) -> Iterator[Candidate]:
        return (Candidate({"verdict": "proved", "proof": x.data}, x.argument()) for x in _successes(attempts))

    def proof(self, effort: int) -> Proof | None:
        """After a first attempt, it goes on only if no point that is drawn against the goal breaks it."""
        if not self.seems_true():
            return None
        attempts = self._attempts(effort)
        if not effort and (first := next(_successes(islice(attempts, 1)), None)):
            return first
        if self._breaks(self.against):
            return None
        return next(_successes(attempts), None) or self.contradiction(effort)

    def _attempts(self, effort: int) -> Iterator[Callable[[], Proof]]:
        """Opaque constants first. Then the definitions that matter are unfolded, and at last all of them."""

        def approach(claim: Claim) -> Approach:
            return replace(self, claim=claim).approach(
                effort if claim.goal.right != ZERO or claim.assume != self.claim.assume else 0
            )

        if high := high_exponents(self.claim, _HUGE if not effort else _LARGE):
            yield lambda: derive_generally(self.claim, high, approach)
        if not effort:
            yield lambda: derive(self.claim, self.approach(0, work=_GLANCE))
        if self._parts:
            yield lambda: derive_generally(self.claim, self._parts, approach)
        if not self.claim.brief:
            yield lambda: derive(self.claim, self.approach(effort))
        defined = frozenset(definitions(self.claim.assume[i] for i in relevant(self.claim)).values())
        for unfold in dict.fromkeys(filter(None, (self._needed, defined))) if defined else ():
            yield partial(derive, self.claim, self.approach(effort, unfold))

    def approach(self, effort: int, unfold: frozenset[str] = frozenset(), work: int = 0) -> Approach:
        """A fresh search, with a fresh budget."""
        search = Search(self._cloud(()), self._cloud, self.budget, effort)
        self.budget.work = work or (_GLANCE if self.claim.brief else _WORK[effort])
        assumptions = in_order(self.claim.assume, relevant(self.claim))
        return Approach(search.sign, search.finish, search.branches.clear, assumptions, unfold)

    def _cloud(self, more: tuple[Relation, ...]) -> Cloud:
        if not self.guided:
            return Cloud({}, 0)
        region = replace(self.asked, relations=self.claim.assume + more)
        sample = sampled(region)[1]
        # A point that seems to break the goal is an artefact of rounding, or no proof will be found anyway.
        cloud, artefacts = Cloud(sample.columns, len(sample)), _scores(region, self.claim.goal) > 1e-12
        return cloud.where(~artefacts) if 0 < artefacts.sum() < 0.1 * len(sample) else cloud

    @cached_property
    def _parts(self) -> dict[Term, str]:
        return idle_parts(self.claim, sampled(self.asked)[1], self.budget)

    @cached_property
    def _needed(self) -> frozenset[str]:
        return needed_definitions(self.claim, sampled(self.asked)[1], self.budget)


def _successes(attempts: Iterable[Callable[[], Proof]]) -> Iterator[Proof]:
    for attempt in attempts:
        with suppress(*_FAILURES):
            yield attempt()


def find_proof(claim: Claim, budget: Budget, effort: int = 0) -> dict[str, Any] | None:
    """A proof of a real claim for `kernel.proofs.confirm`, sought with an effort of 0, 1 or 2."""
    if (claim, effort) in _scripts:
        return _scripts[claim, effort]
    hints, budget.hints = budget.hints, []  # a remembered proof would leave none
    proof = Job(claim, budget).proof(effort)
    budget.hints = hints
    if len(_scripts) > _MOST_SCRIPTS:
        _scripts.clear()
    if proof and not budget.hurried:
        _scripts[claim, effort] = proof.data
    return proof.data if proof else None


def _failure(term: Term) -> tuple[Relation, ...]:
    """Conditions under which the outermost operation may be undefined."""
    x, y = (term.args[0], term.args[-1]) if term.args else (ZERO, ZERO)
    if term.op == "pow" and not (y.op == "number" and y.value >= 0 and y.value.denominator == 1):
        return (x < 0,) if y.op != "neg" and y.value >= 0 else (x <= 0,)
    return {"div": (Eq(y, 0),), "log": (x <= 0,), "sqrt": (x < 0,)}.get(term.op, ())


def _plainly_false(condition: tuple[Relation, ...], claim: Claim) -> bool:
    relation = condition[0]
    allowed = _plain_sign(relation.left, _simple_signs(claim.assume))
    return allowed == ">" or (allowed == ">=" and relation.op == "<")


def _simple_signs(relations: Iterable[Relation]) -> dict[Term, str]:
    known: dict[Term, str] = {}
    for r in relations:
        big, small = (r.left, r.right) if ">" in r.op or r.op == "==" else (r.right, r.left)
        if r.op != "!=" and (sign := _plain_sign(small, known)) and known.get(big) != ">":
            known[big] = sign if "=" in r.op else ">"
    return known


def _plain_sign(term: Term, known: dict[Term, str]) -> str:
    """ ">" or ">=" if the term's form shows it, and otherwise ""."""
    return term.fold(partial(_sign_by_form, known))


def _sign_by_form(known: dict[Term, str], term: Term, args: list[str]) -> str:
    if term in known or term.op == "number":
        return known.get(term) or (">" if term.value > 0 else ">=" if term.value == 0 else "")
    args = args[: 1 if term.op == "pow" else None]
    if term.op in ("exp", "pi", "e") or (term.op == "max" and ">" in args):
        return ">"
    if term.op not in ("add", "mul", "div", "pow", "sqrt", "min", "max") or not all(args):
        return ""
    return ">" if (">" in args if term.op == "add" else ">=" not in args) else ">="
