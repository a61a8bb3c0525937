"""The search for exact points: ones that satisfy a system, and ones that break a claim."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_EVEN, Context
from fractions import Fraction
from functools import cached_property, lru_cache
from math import ceil, floor
from typing import Any

import numpy as np

from sgld_theory.expr.evaluate import Undefined, ball, exact
from sgld_theory.expr.term import Relation, Term
from sgld_theory.kernel.claim import Claim
from sgld_theory.kernel.points import Witness, satisfies
from sgld_theory.prover.counterexamples.floats import Array, Values, at_ones
from sgld_theory.prover.counterexamples.sampling import Sample, clip, draw, random_genes
from sgld_theory.prover.counterexamples.schedule import Stage, schedule

_POINTS = 256
_SIMPLE = (1, 0, 2, 0.5, -1, 3, 10, 0.1)
Target = Mapping[str, float | Fraction]


@dataclass(frozen=True)
class Region:
    """The points that satisfy `relations`. They also give values to the `extra` variables."""

    relations: tuple[Relation, ...]
    integers: frozenset[str]
    extra: frozenset[str] = frozenset()
    look_ahead: bool = False

    @classmethod
    def of(cls, claim: Claim) -> "Region":
        """Where the claim is asked. Most claims with the same assumptions have the same one."""
        extra = claim.goal.names().difference(*map(Relation.names, claim.assume))
        return cls(claim.assume, claim.integers, extra)

    @cached_property
    def stages(self) -> tuple[Stage, ...]:
        return schedule(self.relations, self.integers, self.extra, self.look_ahead)

    def sample(self, count: int, spread: float = 1.5, seed: int = 0) -> Sample:
        genes = random_genes(len(self.stages), count, spread, seed)
        return draw(self.stages, self.integers, genes)

    def near(self, target: Target, digits: Sequence[int] = (1, 2, 3, 5, 8, 12, 17)) -> Iterator[Witness]:
        """Exact points ever nearer to the target. They are likely to lie in the region."""
        last = None
        for places in digits:
            with suppress(Undefined, OverflowError):
                point = _replay(self.stages, self.integers, target, places)
                if point and point != last:
                    yield (last := point)

    def confirmed(self, sample: Sample, tries: int = 4) -> Witness | None:
        """A point of the region, near one of the tamest points of the sample."""
        for i in np.argsort(wildness(sample), kind="stable")[:tries]:
            for point in self.near(sample.point(i), (2, 6, 17)):
                if satisfies(self.relations, self.integers, point):
                    return point
        return None


@lru_cache(maxsize=64)
def sampled(region: Region) -> tuple[Region, Sample]:
    """The region's standard sample, and the region as it was scheduled to get it."""
    sample = region.sample(_POINTS)
    if len(sample) < _POINTS // 8:
        careful = replace(region, look_ahead=True)
        return max((region, sample), (careful, careful.sample(2 * _POINTS)), key=lambda pair: len(pair[1]))
    return region, sample


def wildness(sample: Sample) -> Array:
    table = np.reshape([*sample.columns.values()], (len(sample.columns), len(sample)))
    return np.abs(np.log(np.abs(table) + (table == 0))).sum(axis=0)


def excess(goal: Relation, sample: Sample) -> Array:
    """By how much, relatively, each point breaks the goal, less the rounding error. NaN where undefined."""
    values, noisy = Values(sample.columns), Values(sample.columns, noisy=True)
    gap = values(goal.left) - values(goal.right)
    size = values.size(goal.left) + values.size(goal.right) + 1e-300
    drift = np.abs(gap - (noisy(goal.left) - noisy(goal.right)))  # NaN if noise leaves the domain at its edge
    error = 3 * np.where(np.isnan(drift), 0, drift) + 1e-15 * size
    if goal.op in ("<", ">", "!="):
        error = np.where(gap == 0, -error, error)
    gap = np.abs(gap) if goal.op in ("==", "!=") else gap
    gap = -gap if goal.op[0] in ">!" else gap
    return np.broadcast_to(np.where(np.isinf(gap), np.sign(gap) / 2, (gap - error) / size), len(sample))


def breaking(region: Region, goal: Relation, sample: Sample, tries: int = 3) -> Iterator[Witness]:
    """Exact points near the sample's that seem to break the goal or leave it undefined, simplest first."""
    score, wild = excess(goal, sample), wildness(sample)
    for i in sorted(np.flatnonzero(np.isnan(score)).tolist(), key=wild.__getitem__)[:1]:
        yield from region.near(sample.point(i), (1, 3, 17))
    for i in sorted(np.flatnonzero(score > 0).tolist(), key=lambda i: wild[i] - 3 * np.log(score[i]))[:tries]:
        yield from region.near(
            _simplified(region, goal, sample.point(i), min(score[i], 1e-3) / 10), (1, 2, 3)
        )
        yield from region.near(sample.point(i), (3, 5, 8, 12, 17))


def _simplified(region: Region, goal: Relation, point: dict[str, float], margin: float) -> dict[str, float]:
    """Move coordinates to simple values for as long as the goal still fails."""

    def failing(changes: list[dict[int, float]]) -> list[int]:
        targets = np.repeat(current[:, None], len(changes), axis=1)
        for j, change in enumerate(changes):
            targets[list(change), j] = list(change.values())
        moved = clip(region.stages, region.integers, targets)
        return list(moved.origin[excess(goal, moved) > margin])

    current = np.array([point[stage.name] for stage in region.stages])
    loose = [i for i, stage in enumerate(region.stages) if all(bound.op != "==" for bound in stage.bounds)]
    for _ in range(6):
        single = [{i: value} for i in loose for value in _SIMPLE]
        best = {
            i: value for j in reversed(failing(single) if single else []) for i, value in single[j].items()
        }
        runs = [dict(sorted(best.items())[: n + 1]) for n in range(len(best))]
        if not runs:
            break
        change = runs[max(failing(runs), default=0)]
        current[list(change)] = list(change.values())
        loose = [i for i in loose if i not in change]
    return {stage.name: float(value) for stage, value in zip(region.stages, current, strict=True)}


def climb(region: Region, goal: Relation, sample: Sample, generations: int, seed: int = 0) -> Sample:
    """Evolve the points that come nearest to breaking the goal."""
    rng = np.random.default_rng(seed)
    for _ in range(generations):
        score = np.nan_to_num(excess(goal, sample), nan=-np.inf)
        if not len(sample) or score.max() > 0:
            break
        # Points where the goal is tight would crowd out the rest, so they rank below those that nearly are.
        order = np.argsort(-np.where(score > -1e-9, -1e-3, score), kind="stable")
        parents = sample.genes[:, :, order[:24]]
        genes = np.tile(parents, 16)
        scale = 10 ** rng.uniform(-4, 0.7, genes.shape[2])
        change = rng.normal(size=genes.shape) * scale * (rng.random(genes.shape) < 0.6)
        change[0] *= (rng.random(change[0].shape) < 0.2) * (scale > 0.3)
        sample = draw(
            region.stages, region.integers, np.concatenate([parents, genes + change], axis=2), refill=False
        )
    return sample


def extremes(region: Region, goal: Relation, sample: Sample) -> Iterator[Witness]:
    """Points beyond the range of floating point."""
    base: dict[str, float | Fraction] = (
        dict(sample.point(int(np.argmin(wildness(sample))))) if len(sample) else {}
    )
    names = sorted(goal.names())
    for power in (20, 100, 500, 3000):
        for value in Fraction(10**power), Fraction(1, 10**power), Fraction(-(10**power)):
            for moved in [[name] for name in names[:8]] + [names] * (len(names) > 1):
                yield from region.near(base | dict.fromkeys(moved, value), (3,))


def _replay(stages: Sequence[Stage], integers: frozenset[str], target: Target, digits: int) -> Witness | None:
    values: dict[str, Fraction] = {}
    defined: dict[str, Term] = {}
    point: dict[str, Any] = {}
    for stage in stages:
        choice = _choose(stage, point, target.get(stage.name, 1), digits, stage.name in integers)
        if choice is None:
            return None
        if isinstance(choice, Term):
            defined[stage.name], point[stage.name] = choice, ball(choice, point)
        else:
            values[stage.name] = point[stage.name] = choice
    return Witness(values, defined)


@dataclass(frozen=True)
class _End:
    value: Fraction
    open: bool  # the bound is strict
    formula: Term | None  # if the value is only near to it


def _choose(
    stage: Stage, point: dict[str, Any], target: float | Fraction, digits: int, whole: bool
) -> Fraction | Term | None:
    lows: list[_End] = []
    highs: list[_End] = []
    for bound in sorted(stage.bounds, key=lambda bound: bound.op != "=="):
        with suppress(Undefined):
            value = bound.root.value if bound.root.op == "number" else exact(bound.root, point)
            if bound.op == "==":
                return bound.root if value is None else value
            near = _near(bound.root, point) if value is None else value
            slope = ball(bound.slope, point) if bound.slope.names() else at_ones(bound.slope)
            if near is not None and (slope > 0 or slope < 0):
                (lows if slope > 0 else highs).append(
                    _End(near, bound.op == ">", bound.root if value is None else None)
                )
    low = max(lows, key=lambda end: (end.value, end.open), default=None)
    high = min(highs, key=lambda end: (end.value, not end.open), default=None)
    x = target if isinstance(target, Fraction) and digits in (3, 17) else _rounded(Fraction(target), digits)
    x = Fraction(round(x)) if whole else x
    if low and high and high.value - low.value <= abs(low.value) / 10**25:
        return low.formula or low.value
    for end, side in (low, 1), (high, -1):
        if end and (side * x < side * end.value or (x == end.value and (end.open or end.formula))):
            if whole:
                return Fraction(side * (floor(side * end.value) + 1 if end.open else ceil(side * end.value)))
            if not end.open and not end.formula and end.value.denominator.bit_length() < 200:
                return end.value
            step = (abs(end.value) or 1) / Fraction(10) ** (digits - 1) / 2
            step = min(step, (high.value - low.value) / 2) if low and high else step
            return _simplest(*sorted((end.value + side * step / 1000, end.value + side * step)))
    return x


def _near(term: Term, point: dict[str, Any]) -> Fraction | None:
    value = ball(term, point)
    if not value.is_finite():
        return None
    mantissa, exponent = map(int, value.mid().man_exp())
    return mantissa * Fraction(2) ** exponent if abs(exponent) < 12_000 else None


def _rounded(x: Fraction, digits: int) -> Fraction:
    return Fraction(Context(digits, ROUND_HALF_EVEN, traps=[]).divide(x.numerator, x.denominator))


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """A number of few digits in the interval."""
    middle = (low + high) / 2
    return next((x for digits in range(1, 60) if low <= (x := _rounded(middle, digits)) <= high), middle)
