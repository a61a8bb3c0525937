"""The constants of (A.1)–(A.3), from bounds on `each` and `margin` in one variable at a time.

The two are joined through |w|² ≥ u²/r², where r is the longest point: a share of the quadratic growth of
`each` can be lent to `margin`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from sgld_theory.expr.term import ZERO
from sgld_theory.langevin.certify import witnesses
from sgld_theory.langevin.certify.curves import Objective, Profile
from sgld_theory.langevin.certify.forms import constant, tidy
from sgld_theory.langevin.certify.intervals import Interval, above, below
from sgld_theory.langevin.certify.population import FEW, NO_VALUES, Population, exactly, largest
from sgld_theory.langevin.certify.ranges import LINE, Range, Real, bracket, finite, natural_range, product
from sgld_theory.langevin.certify.search import Peak, never_positive
from sgld_theory.langevin.loss import U, W, Z
from sgld_theory.langevin.problem import Problem


@dataclass(frozen=True)
class Supremum:
    """A bound on a supremum over w and z, with the peaks of its two parts and the row where it is largest."""

    bound: Real
    row: int
    each: Peak
    margin: Peak | None


@dataclass(frozen=True, eq=False)
class Analysis:
    """All that depends on the loss and the population alone. Each part is worked out once, when needed."""

    population: Population
    each: Profile
    margin: Profile | None
    offsets: dict[Fraction, Supremum] = field(default_factory=dict)

    @property
    def radius_squared(self) -> Fraction:
        return self.population.longest[0]

    @cached_property
    def loss_at_origin(self) -> tuple[Real, int]:
        """A, and the point that needs it."""
        bound, row = self.population.largest_sum(self.each.values.upper(self.each.term.substitute({W: ZERO})))
        if self.margin is not None:
            bound += bracket(self.margin.term, {"w": Fraction(0)})[1]
        return bound, row

    @cached_property
    def gradient_at_origin(self) -> tuple[Real, int]:
        """B², and the point that needs it."""
        values, zero = self.each.values, Fraction(0)
        pull = (zero, zero) if self.margin is None else self.margin.slope_at_origin(zero)
        if values.exact is not None:
            slopes = [(self.each.slope_at_origin(z), product(pull, (z, z))) for z in values.exact]
            sizes = [max(-a - c, b + d) for (a, b), (c, d) in slopes]
            return self.population.largest_sum(exactly([size**2 for size in sizes]))
        z = Interval.of(values.all)
        squares = (
            self.each.enclose(1, Interval.of(0), z) + z * Interval(below(pull[0]), above(pull[1]))
        ) ** 2
        return self.population.largest_sum(squares.known().high)

    @cached_property
    def curvature(self) -> Range:
        """Bounds on the eigenvalues of every Hessian, diag(each″) + margin″ z zᵀ."""
        low, high = self.each.curvature
        if self.margin is None:
            return low, high
        least, most = self.margin.curvature
        return low + self.radius_squared * min(least, 0), high + self.radius_squared * max(most, 0)

    @property
    def smoothness(self) -> Real:
        return max(-self.curvature[0], self.curvature[1])

    @cached_property
    def _margin_need(self) -> Real:
        """The least share of |w|² that keeps u·margin′(u) from falling quadratically."""
        return Fraction(0) if self.margin is None else -self.radius_squared * min(self.margin.growth[0], 0)

    @cached_property
    def growth(self) -> Real:
        """Every m below this has a b."""
        return self.each.growth[0] - self._margin_need

    def supremum(
        self, objective: Callable[[Fraction], Objective], level: Fraction, loan: Fraction
    ) -> Supremum:
        """Of Σ objective(level)(each) + objective(0)(margin). objective(s) adds s·w² to objective(0)."""
        each = self.each.highest(objective(level + loan))
        bound, row = self.population.largest_sum(each.upper)
        if self.margin is None:
            return Supremum(bound, row, each, None)
        margin = self.margin.highest(objective(-loan / self.radius_squared))
        return Supremum(bound + largest(margin.upper), row, each, margin)

    def offset(self, m: Fraction) -> Supremum:
        """b: the supremum of m|w|² − ⟨w, ∇f⟩."""
        if m not in self.offsets:
            if len(self.offsets) > 256:
                self.offsets.clear()
            self.offsets[m] = self._offset(m)
        return self.offsets[m]

    def _offset(self, m: Fraction) -> Supremum:
        if self.margin is None or not (m <= self.growth and finite(self.growth)):
            return self.supremum(shortfall, m, Fraction(0))
        low, high = Fraction(self._margin_need), Fraction(self.each.growth[0] - m)
        generous = self.supremum(shortfall, m, high)
        if low == high or largest(generous.each.upper) <= 0:
            return generous
        return _lowest(lambda loan: self.supremum(shortfall, m, loan), low, high, generous)

    def best_offset(self, m: Fraction) -> Real:
        """b, with the exact bound that strong convexity gives."""
        convexity, square = self.curvature[0], self.gradient_at_origin[0]
        if square == 0 and m <= convexity:
            return Fraction(0)
        bound = self.offset(m).bound
        return min(bound, square / (4 * (convexity - m))) if m < convexity else bound

    @cached_property
    def sign_fault(self) -> str | None:
        """Why the loss is not known to be non-negative."""
        parts = [self.each] if self.margin is None else [self.each, self.margin]
        floors = [natural_range(part.term, {W: LINE, Z: part.values.span})[0] for part in parts]
        if floors[0] * self.population.points.shape[1] + sum(floors[1:]) >= 0:
            return None
        tried = [self.supremum(_negated, Fraction(0), Fraction(0))]
        if tried[0].bound > 0 and self.margin is not None and 0 < self.growth < math.inf:
            low, high = Fraction(self._margin_need) / 2, Fraction(self.each.growth[0]) / 2
            generous = self.supremum(_negated, Fraction(0), high)
            tried.append(_lowest(lambda s: self.supremum(_negated, Fraction(0), s), low, high, generous))
        if tried[-1].bound <= 0 or all(f >= 0 or _touches(p) for p, f in zip(parts, floors, strict=True)):
            return None
        witness = max((witnesses.negative(self, found) for found in tried), key=lambda w: w.value)
        if witness.value > 0:
            return f"the loss breaks (A.1): it is negative, at most {-witness.value:.6g}, at {witness}"
        return (
            "the loss cannot be certified to meet (A.1): it is not shown to be non-negative (the bound"
            f" found is {-above(tried[-1].bound):.3g}); adding a constant to it changes no excess risk"
        )

    def smoothness_fault(self) -> str:
        for part in (self.each, self.margin):
            if part is not None and not all(map(finite, part.curvature)):
                outer = [piece.form for curve in part.curves for piece in (curve.pieces[0], curve.pieces[-1])]
                steep = any(form.degree > 2 and form.rest == ZERO and not form.varies for form in outer)
                verdict = "breaks (A.2): its curvature is unbounded"
                if not steep:
                    verdict = "cannot be certified to meet (A.2): no bound on its curvature was found"
                return f"{part.name} {verdict}{witnesses.steepest(part)}"
        return "the loss cannot be certified to meet (A.2): its curvature passes the range of doubles"

    def growth_fault(self) -> str:
        growth, attained = self.each.growth
        plain = self.margin is None or (
            "z" not in self.each.term.names() and self.population.points.shape[1] > 1
        )
        verdict = (
            "breaks (A.3): it does not grow"
            if growth <= 0 and attained and plain
            else ("cannot be certified to meet (A.3): it is not shown to grow")
        )
        return (
            f"the loss {verdict} quadratically in every direction; add weight decay, such as w**2/8, to each"
        )


def shortfall(share: Fraction) -> Objective:
    return lambda f, w: -f.slope * w + constant(share) * w * w


def _negated(share: Fraction) -> Objective:
    return lambda f, w: -f + constant(share) * w * w


def _touches(part: Profile) -> bool:
    """Non-negative, though it may reach zero."""
    return part.values.exact is not None and all(
        never_positive(-piece.form, piece.domain, z)
        for curve in part.curves
        for piece in curve.pieces
        for z in (curve.values.exact or [])[: FEW if piece.form.varies else 1]
    )


def _lowest(
    bound: Callable[[Fraction], Supremum], low: Fraction, high: Fraction, at_high: Supremum
) -> Supremum:
    """Search for the minimum of a convex function, by halving steps."""
    best, place, step = at_high, high, (high - low) / 2
    for _ in range(7):
        for trial in (place - step, place + step):
            if low <= trial <= high and (found := bound(trial)).bound < best.bound:
                best, place = found, trial
                break
        step /= 2
    return min(best, bound(low), key=lambda found: found.bound)


@dataclass(frozen=True)
class _Loss:
    """A problem, equal to any other with the same loss and population."""

    key: tuple[object, ...]
    problem: Problem = field(compare=False)


def analyse(problem: Problem) -> Analysis:
    """Refuses a loss that is undefined somewhere or has a kink."""
    return _analyse(_Loss(problem.loss_key, problem))


@lru_cache(maxsize=32)
def _analyse(loss: _Loss) -> Analysis:
    problem = loss.problem
    population = Population.of(problem.points)
    each, margin = problem.each or ZERO, None
    with np.errstate(all="ignore"):
        if problem.margin is not None:
            margin = Profile.of("margin", problem.margin.substitute({U: W}), NO_VALUES)
            if not problem.points.any():  # a constant, which the coordinates share
                each, margin = each + margin.term.substitute({W: ZERO}) / problem.d, None
            elif problem.d == 1 and population.values.exact is not None:  # a loss in one variable
                whole = tidy(each) + margin.term.substitute({W: W * Z})
                Profile.of("each", each, population.values)
                return Analysis(population, Profile.of("the loss", whole, population.values), None)
        return Analysis(population, Profile.of("each", each, population.values), margin)
