"""The order in which proofs and counterexamples are sought for one claim, cheapest first."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from sgld_theory.expr.term import ZERO, Eq, Relation, Term, variable
from sgld_theory.prover import core
from sgld_theory.prover.algebra import Unproved
from sgld_theory.prover.branch import Budget, Cloud, OutOfTime
from sgld_theory.prover.claim import Claim, Verdict
from sgld_theory.prover.core import Approach, Witness
from sgld_theory.prover.floats import Values
from sgld_theory.prover.sampling import Sample
from sgld_theory.prover.schedule import definitions, names, names_of
from sgld_theory.prover.tactics import Search
from sgld_theory.prover.witness import Region, breaking, climb, excess, extremes

_WORK = (200, 1200, 2500)  # for each effort
_POINTS = 256
Rule = Callable[[Claim, Approach], Verdict]


@lru_cache(maxsize=64)
def sampled(region: Region) -> tuple[Region, Sample]:
    sample = region.sample(_POINTS)
    if len(sample) < _POINTS // 8:
        careful = replace(region, look_ahead=True)
        return max((region, sample), (careful, careful.sample(2 * _POINTS)), key=lambda pair: len(pair[1]))
    return region, sample


@lru_cache(maxsize=64)
def _inhabited(region: Region) -> bool:
    region, sample = sampled(region)
    return region.confirmed(sample) is not None


@dataclass(frozen=True)
class Job:
    """A claim being decided. If not `guided`, the proof search sees no sample points, and so tries false steps too."""

    claim: Claim
    budget: Budget
    guided: bool = True

    @cached_property
    def asked(self) -> Region:
        return Region(self.claim.assume, self.claim.integers, names_of(self.claim.goal))

    def decide(self) -> Verdict:
        for verdict in self._attempts():
            if verdict is not None:
                outranks = {"proved": self.vacuous, "refuted": self.undefined}.get(verdict.verdict)
                better = None
                with suppress(OutOfTime):
                    better = outranks() if outranks else None
                return verdict if better is None else better
        return Verdict("unknown", "no proof or counterexample was found")

    def _attempts(self) -> Iterator[Verdict | None]:
        region, sample = sampled(self.asked)
        yield self._confirm(breaking(region, self.claim.goal, sample))
        yield self.prove(0)
        yield self.undefined()
        yield self._confirm(self._hinted())
        yield self._confirm(self._sought())
        yield self.vacuous()
        for effort in 1, 2:
            yield self.prove(effort)
            yield self._confirm(self._hinted())
            yield self._confirm(extremes(region, self.claim.goal, sample)) if effort == 1 else None

    # Counterexamples

    def _confirm(self, points: Iterable[Witness]) -> Verdict | None:
        for point in points:
            self.budget.check_time()
            if (verdict := core.refute(self.claim, point)) is not None:
                return verdict
        return None

    def _sought(self) -> Iterator[Witness]:
        (region, sample), goal = sampled(self.asked), self.claim.goal
        against, found = sampled(replace(self.asked, relations=(*self.claim.assume, goal.negated())))
        yield from breaking(against, goal, found)
        for seed, spread in enumerate((1.5, 6)):
            start = region.sample(4 * _POINTS, spread, seed + 1)
            yield from breaking(region, goal, climb(region, goal, start, 12))

    def _hinted(self) -> Iterator[Witness]:
        """Points near the solver's models."""
        region, sample = sampled(self.asked)
        hints, self.budget.hints = self.budget.hints, []
        base = sample.point(0) if len(sample) else {}
        for hint in hints[:3] + hints[3:][-5:]:
            yield from region.near(base | hint, (2, 6, 17))

    def undefined(self) -> Verdict | None:
        """Look for a point where the goal is undefined, unless it is plainly defined."""
        goal = self.claim.goal
        for condition in dict.fromkeys(filter(None, map(_failure, goal.subterms()))):
            if _plainly_false(condition, self.claim):
                continue
            region, sample = sampled(replace(self.asked, relations=(*self.claim.assume, *condition)))
            point = region.confirmed(sample, tries=2)
            if (
                point
                and (verdict := core.refute(self.claim, point)) is not None
                and verdict.verdict == "undefined"
            ):
                return verdict
        return None

    # Proofs

    def vacuous(self) -> Verdict | None:
        if not self.claim.assume or _inhabited(self.asked):
            return None
        everything = _in_order(self.claim.assume, range(len(self.claim.assume)))
        approach = self.approach(0 if len(sampled(self.asked)[1]) else 1)
        return self._attempt(core.vacuous, replace(approach, assumptions=everything))

    def prove(self, effort: int) -> Verdict | None:
        for unfold, named in self._settings():
            if (verdict := self._attempt(core.prove, self.approach(effort, unfold, named))) is not None:
                return verdict
        return None

    def _settings(self) -> Iterator[tuple[frozenset[str], tuple[Term, ...]]]:
        """Which definitions to unfold, and which sub-terms to keep whole."""
        defined = frozenset(definitions(self.claim.assume[i] for i in _relevant(self.claim)).values())
        if self._named:
            yield frozenset(), self._named
        yield frozenset(), ()
        if defined:
            if self._needed and self._needed != defined:
                yield self._needed, ()
            yield defined, ()

    def approach(
        self, effort: int, unfold: frozenset[str] = frozenset(), named: tuple[Term, ...] = ()
    ) -> Approach:
        """A fresh search, with a fresh budget."""
        search = Search(self._cloud(()), self._cloud, self.budget, effort)
        self.budget.work = _WORK[effort]
        return Approach(
            search.sign, search.finish, _in_order(self.claim.assume, _relevant(self.claim)), unfold, named
        )

    def _attempt(self, rule: Rule, approach: Approach) -> Verdict | None:
        try:
            return rule(self.claim, approach)
        except (Unproved, ArithmeticError, RecursionError):
            return None

    def _cloud(self, more: tuple[Relation, ...]) -> Cloud:
        if not self.guided:
            return Cloud({}, 0)
        sample = sampled(replace(self.asked, relations=self.claim.assume + more))[1]
        return Cloud(sample.columns, len(sample))

    @cached_property
    def _named(self) -> tuple[Term, ...]:
        """Long repeated sums whose values do not matter to the goal: it still seems true when they are disturbed."""
        goal, sample = self.claim.goal, sampled(self.asked)[1]
        parents = Counter(arg for term in goal.subterms() for arg in term.args)
        rng, values, columns, chosen = (
            np.random.default_rng(0),
            Values(sample.columns),
            dict(sample.columns),
            {},
        )
        for term in reversed(list(goal.subterms())):
            if (
                term.op in ("add", "sub", "mul")
                and parents[term] > 1
                and len(names(term)) > 2
                and _has_sum(term)
            ):
                stand_in = variable(f"\0{len(chosen)}")
                columns[stand_in.name] = values(term) * np.exp(2 * rng.normal(size=len(sample)))
                trial = goal.substitute(chosen | {term: stand_in})
                if (
                    stand_in.name in names_of(trial)
                    and not (excess(trial, replace(sample, columns=columns)) > 1e-9).any()
                ):
                    chosen[term] = stand_in
        return tuple(reversed(chosen))

    @cached_property
    def _needed(self) -> frozenset[str]:
        """The defined variables of which more than the sign seems to matter."""
        kept, sample = list(self.claim.assume), sampled(self.asked)[1]
        relevant = {self.claim.assume[i] for i in _relevant(self.claim)}
        for equation, name in reversed(definitions(kept).items()):
            column = sample.columns[name]
            sign = (
                [variable(name) > 0]
                if (column > 0).all()
                else [variable(name) >= 0]
                if (column >= 0).all()
                else []
            )
            trial = [relation for relation in kept if relation != equation] + sign
            points = (
                Region(tuple(trial), self.claim.integers, frozenset(sample.columns)).sample(_POINTS)
                if equation in relevant
                else None
            )
            if points is None or not (excess(self.claim.goal, points) > 1e-9).any():
                kept = trial
        return frozenset(definitions(kept).values())


def _has_sum(term: Term) -> bool:
    return term.op in ("add", "sub") or (term.op == "mul" and any(map(_has_sum, term.args)))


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
    if term in known or term.op == "number":
        return known.get(term) or (">" if term.value > 0 else ">=" if term.value == 0 else "")
    args = [_plain_sign(arg, known) for arg in term.args[: 1 if term.op == "pow" else None]]
    if term.op in ("exp", "pi", "e") or (term.op == "max" and ">" in args):
        return ">"
    if term.op not in ("add", "mul", "div", "pow", "sqrt", "min", "max") or not all(args):
        return ""
    return ">" if (">" in args if term.op == "add" else ">=" not in args) else ">="


def _relevant(claim: Claim) -> list[int]:
    """Leave out the definitions of variables that nothing else mentions, and what is then not connected to the goal."""
    owners, kept = definitions(claim.assume), dict(enumerate(claim.assume))
    reach = set(names_of(claim.goal))
    while True:
        uses = Counter(name for relation in kept.values() for name in names_of(relation))
        idle = [i for i, r in kept.items() if r in owners and uses[owners[r]] == 1 and owners[r] not in reach]
        if not idle:
            break
        for i in idle:
            del kept[i]
    while (wider := reach.union(*(n for r in kept.values() if (n := names_of(r)) & reach))) != reach:
        reach = wider
    return [i for i, relation in kept.items() if names_of(relation) <= reach]


def _in_order(relations: tuple[Relation, ...], chosen: Iterable[int]) -> list[int]:
    """Simple bounds first, since they give the signs that normal forms need; then each definition before its uses."""
    owners = definitions(relations)
    formulas = {name: names_of(relation) - {name} for relation, name in owners.items()}

    def level(name: str, seen: frozenset[str] = frozenset()) -> int:
        return (
            0
            if name not in formulas or name in seen
            else 1 + max((level(n, seen | {name}) for n in formulas[name]), default=0)
        )

    def key(i: int) -> tuple[int, bool, int]:
        used = names_of(relations[i])
        return max(map(level, used), default=0), relations[i] not in owners, len(used)

    return sorted(chosen, key=key)
