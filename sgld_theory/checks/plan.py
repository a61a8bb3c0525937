"""Choosing the step size for a budget of steps, or the least number of steps for a target."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

import mpmath

from sgld_theory.checks.binding import Binding, best_bound, bind
from sgld_theory.checks.landscape import (
    NOWHERE,
    Decimals,
    Height,
    Landscape,
    landscape,
    lowest,
    moving,
    statements,
)
from sgld_theory.checks.settings import applied
from sgld_theory.errors import InputError
from sgld_theory.expr import vocabulary
from sgld_theory.expr.evaluate import ball, truth
from sgld_theory.expr.term import as_term, variable
from sgld_theory.langevin.problem import MAX_STEPS, Problem
from sgld_theory.proof.bound import Bound, OutsideHypotheses, Value
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.findings import Outcome

_STEP_SIZES, _COUNTS, _OTHERS = Decimals(4), Decimals(6), Decimals(3)
_RANGE = 100  # a problem's η and β lie within 10^±100
_ROUNDS = 4  # of changing m, β and the batch in turn
_MEANS = {"beta": vocabulary.inverse_temperature, "batch": vocabulary.batch_size}
# What is known for one β or one batch only, and so cannot be carried to another.
_TIED = {"beta": ("c_LS", "lambda_star"), "batch": ("delta",)}


@dataclass(frozen=True)
class Plan:
    """Settings for SGLD, and the bound that holds at exactly those settings.

    Where the target is out of reach, they are the settings with the least bound found, and `obstacle` names
    the term in the way.
    """

    k: int
    eta: Fraction
    details: Bound  # the bound at these settings, term by term
    varied: Mapping[str, Fraction | int | None]  # "beta" and "batch", where they could vary; None is no batch
    target: Fraction | None = None
    obstacle: str = ""  # one of details.terms, or the statement's label if it has none; empty within reach
    reason: str = ""  # the same in a sentence, with its figures

    @property
    def bound(self) -> Value:
        return self.details.bound

    @property
    def outcome(self) -> Outcome:
        return "failed" if self.obstacle else "ok"


@dataclass(frozen=True)
class _Design:
    """The choices that need a certificate of their own. A batch of None is full gradients."""

    m: Fraction | None
    beta: Fraction
    batch: int | None


@dataclass(frozen=True)
class _Run:
    design: _Design
    k: int
    eta: Fraction
    height: Height


_Axis: TypeAlias = tuple[str, Callable[[int], Any], list[int]]  # a field, its value at a rank, ranks to try


def for_budget(
    derivation: Derivation, problem: Problem, steps: int, vary: Collection[str], settings: Mapping[str, Value]
) -> Plan:
    search = _Search(derivation, problem, vary, settings)
    return search.plan(search.redesign(search.best_step(search.first, steps)), None)


def for_target(
    derivation: Derivation,
    problem: Problem,
    target: Fraction,
    vary: Collection[str],
    settings: Mapping[str, Value],
) -> Plan:
    search = _Search(derivation, problem, vary, settings)
    run = search.fewest_steps(search.first, target)
    # The design that is best for the work that a run takes reaches the target with no more work than that.
    for _ in range(_ROUNDS):
        # Where the target is missed, a better design may need far more steps than this one can use.
        ample = [] if _reaches(run.height, target) else [search.best_step(run.design, 10**_RANGE)]
        design = search.redesign(min([*ample, run], key=lambda each: each.height), rounds=1).design
        if design == run.design:
            break
        run = min(run, search.fewest_steps(design, target), key=lambda each: search.merit(each, target))
        if design != run.design:
            break
    return search.plan(run, target)


class _Search:
    def __init__(
        self, derivation: Derivation, problem: Problem, vary: Collection[str], settings: Mapping[str, Value]
    ) -> None:
        self.derivation, self.vary, self.settings = derivation, vary, settings
        self.problem = applied(derivation, problem, settings)
        self.offered = statements(derivation)
        self._check()
        self.first = _Design(None, self.problem.beta, self.problem.batch)
        self.landscape = cache(self._landscape)
        self.axes = list(self._axes())

    def _check(self) -> None:
        name, moves = self.derivation.name, moving(self.derivation)
        inputs = frozenset().union(*(each.inputs for each in self.offered))
        if not {"#k", "#eta"} <= inputs:
            raise InputError(
                f"{name} offers no bound that depends on both k and η: give its symbols "
                "means=vocabulary.steps and means=vocabulary.step_size, and name a statement with bound()"
            )
        varied = {_MEANS[field] for field in self.vary}
        for setting, symbol in self.derivation.symbols.items():
            if setting in self.settings and (setting in moves or symbol.means in varied):
                raise InputError(f"plan chooses {setting}, so it cannot be set")
        measured = [each for each, symbol in self.derivation.symbols.items() if symbol.kind == "quantity"]
        for field in self.vary:
            tied = [each for each in _TIED[field] if each in self.problem.overrides]
            if tied := tied + [each for each in measured if each in self.settings]:
                raise InputError(f"{tied[0]} is given for one {field} only, so {field} cannot vary")

    def _axes(self) -> Iterator[_Axis]:
        from sgld_theory.langevin.certify import dissipativity_range

        meanings = [symbol.means.names() for symbol in self.derivation.symbols.values() if symbol.means]
        if any(names & {"dissipativity", "dissipativity_offset"} for names in meanings):
            low, high = dissipativity_range(self.problem)
            if low < high:
                tries = [_OTHERS.near(_log(low + (high - low) * i / 6)) for i in range(6, -1, -1)]
                yield "m", lambda rank: min(max(_OTHERS[rank], low), high), tries
        if "beta" in self.vary:
            logs = [_log(self.problem.beta) + power for power in (0, -1, 1, -2, 2, -4, 3, 4, 6)]
            yield "beta", _OTHERS.__getitem__, [_OTHERS.near(x) for x in logs if abs(x) < _RANGE]
        if "batch" in self.vary:
            n = self.problem.n  # a batch this large costs as much as full gradients, and is noisier
            yield (
                "batch",
                lambda size: size if size < n else None,
                [n, *(4**i for i in range(20) if 4**i < n)],
            )

    def _bind(self, design: _Design, **more: Any) -> Binding:
        return bind(
            self.derivation, self.problem.replace(beta=design.beta, batch=design.batch, **more), design.m
        )

    def _landscape(self, design: _Design) -> Landscape:
        try:
            return landscape(self.offered, self._bind(design), self.settings)
        except InputError:
            if design == self.first:
                raise
            return lambda k, eta: NOWHERE

    def _cost(self, design: _Design) -> int:
        """Of one step. Once the batch can vary, work is counted in gradients of single losses."""
        return (design.batch or self.problem.n) if "batch" in self.vary else 1

    def merit(self, run: _Run, target: Fraction) -> tuple[bool, Any]:
        reached = _reaches(run.height, target)
        return not reached, run.k * self._cost(run.design) if reached else run.height

    def best_step(self, design: _Design, k: int, near: _Run | None = None) -> _Run:
        """Search all step sizes, or only those close to what suits a similar run."""
        height, span = self.landscape(design), math.log10(k or 1)
        if near and near.height < NOWHERE:
            same_size, same_time = _log(near.eta), _log(near.eta * (near.k or 1)) - span
            logs = [
                centre + shift for centre in (same_size, same_time) for shift in (0, 0.5, -0.5, 2, -2, 6, -6)
            ]
        else:
            logs = [6 - i / 2 for i in range(round(2 * min(span, _RANGE)) + 21)]
            logs += [-span - 2**i for i in range(3, 8)]
        ranks = [_STEP_SIZES.near(max(x, -_RANGE)) for x in logs if x <= _RANGE]
        eta = _STEP_SIZES[lowest(lambda rank: height(k, _STEP_SIZES[rank]), ranks, valleys=1 if near else 3)]
        return _Run(design, k, eta, height(k, eta))

    def redesign(self, run: _Run, rounds: int = _ROUNDS) -> _Run:
        """The least bound for the same work, changing one choice at a time."""
        work = run.k * self._cost(run.design)

        def along(start: _Run, field: str, value_at: Callable[[int], Any], tries: list[int]) -> _Run:
            @cache
            def at(rank: int) -> _Run:
                design = replace(start.design, **{field: value_at(rank)})
                return self.best_step(design, min(work // self._cost(design), MAX_STEPS), start)

            found = at(lowest(lambda rank: at(rank).height, tries))
            return min(start, found, self.best_step(found.design, found.k), key=lambda each: each.height)

        for _ in range(rounds if len(self.axes) > 1 else 1):
            before = run
            for axis in self.axes:
                run = along(run, *axis)
            if not run.height < before.height - abs(run.height) / 1000:
                break
        return run

    def fewest_steps(self, design: _Design, target: Fraction) -> _Run:
        """The run with the least k that reaches the target, or else the one with the least bound.

        The bound need not fall as k grows, so k is scanned upwards before it is bisected.
        """
        powers = [*range(12), 12, 14, 17, 20, 25, 30, 40, 50, 70, 100, 150, 300]
        runs = []
        for k in (0, *(10**power for power in powers)):
            runs.append(self.best_step(design, k))
            if _reaches(runs[-1].height, target):
                break
        else:  # a narrow valley in k may lie between two tries
            known = {_COUNTS.near(power): run for power, run in zip(powers, runs[1:], strict=True)}
            least = min(runs, key=lambda run: run.height)

            def at(rank: int) -> _Run:
                return known.get(rank) or self.best_step(design, math.ceil(_COUNTS[rank]), least)

            least = min(least, at(lowest(lambda rank: at(rank).height, known)), key=lambda run: run.height)
            if not _reaches(least.height, target):
                enough = (
                    least.height + abs(least.height) / 10**6
                )  # more steps than this gain nothing to speak of
                return next((run for run in runs if run.height <= enough.mid()), least)
            runs = [*(run for run in runs if run.k < least.k), least]
        best = runs[-1]

        def reaches(rank: int) -> bool:
            nonlocal best
            k = math.ceil(_COUNTS[rank])
            if k < best.k and _reaches((run := self.best_step(design, k, best)).height, target):
                best = run
            return k >= best.k

        if best.k > 1:
            ranks = range(_COUNTS.near(math.log10(runs[-2].k or 1)), _COUNTS.near(math.log10(best.k)))
            bisect.bisect_left(ranks, True, key=reaches)
        return best

    def plan(self, run: _Run, target: Fraction | None) -> Plan:
        """The run's bound as `bound` would give it, with every hypothesis checked."""
        design = run.design
        if not run.height < NOWHERE:
            k = run.k if target is None else self.problem.k
            try:
                best_bound(self.derivation, self.problem.replace(k=k), self.settings)
            except OutsideHypotheses as refusal:
                raise OutsideHypotheses(
                    f"no step size was found that meets the hypotheses: {refusal}"
                ) from None
            run = replace(run, design=(design := self.first), k=k, eta=self.problem.eta)
        binding = self._bind(design, k=run.k, eta=run.eta)
        details = binding.bound(self.settings)
        if any(field == "m" for field, *_ in self.axes):
            usual = best_bound(self.derivation, binding.problem, self.settings)  # with its own choice of m
            details = (
                usual if target is None or _meets(usual, target) or not _meets(details, target) else details
            )
        if self.derivation.forms[details.label].choose:
            raise InputError(f"with these settings {details.label} chooses k and η itself: leave them out")
        varied = {field: getattr(design, field) for field in _TIED if field in self.vary}
        plan = Plan(run.k, run.eta, details, varied, target)
        return plan if target is None or _meets(details, target) else _blocked(plan)


def _blocked(plan: Plan) -> Plan:
    terms = plan.details.terms or {plan.details.label: plan.bound}
    name = max(terms, key=terms.__getitem__)
    reason = f"the least bound found is {mpmath.nstr(plan.bound, 4)}, above the target"
    if plan.details.terms:
        reason += f", and its largest term is {name}, at {mpmath.nstr(terms[name], 4)}"
    return replace(plan, obstacle=name, reason=reason)


def _reaches(height: Height, target: Fraction) -> bool:
    """With room for the rounding of heights."""
    return bool(height + abs(height) / 2**38 <= ball(as_term(target), {}))


def _meets(details: Bound, target: Fraction) -> bool:
    return bool(truth(variable("bound") <= target, {"bound": details.bound}))


def _log(value: Fraction) -> float:
    return math.log10(value.numerator) - math.log10(value.denominator)
