"""The places (w, z) at which a claim about every point is tried, and the loss there in balls."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np
from flint import arb

from sgld_theory.expr.evaluate import ball
from sgld_theory.expr.term import ZERO, Term
from sgld_theory.langevin.laws.context import Context
from sgld_theory.langevin.laws.datasets import extreme_points, opposite
from sgld_theory.langevin.laws.gaussian import root, square, to_ball
from sgld_theory.langevin.laws.measurement import Measurement, enclosing
from sgld_theory.langevin.loss import U, W, slope
from sgld_theory.langevin.problem import Array, Problem

BITS = 256


@dataclass(frozen=True, eq=False)
class Point:
    label: str
    w: Array
    z: Array


def points(context: Context) -> list[Point]:
    """The origin, and where each growth bound is tightest: near the origin, at middle radii and far out."""
    problem, loss = context.problem, context.loss
    height, steep, smoothness, rate, offset = map(
        context.constant,
        ("loss_at_origin", "gradient_at_origin", "smoothness", "dissipativity", "dissipativity_offset"),
    )
    rows = extreme_points(loss, problem)
    found = [Point(f"w = 0, point {row + 1}", np.zeros(problem.d), problem.points[row]) for row in rows]
    rows = list(dict.fromkeys([*rows, opposite(loss, problem, rows[0]) or 0]))
    z = problem.points[rows][:, None]
    ways = np.concatenate([loss.gradient(0 * z, z), z, np.ones_like(z)], axis=1)
    ways[~ways.any(axis=2)] = 1
    ways = np.concatenate([ways, -ways], axis=1) / np.tile(
        np.linalg.norm(ways, axis=2, keepdims=True), (1, 2, 1)
    )
    scale = max(steep / smoothness, math.sqrt(offset / rate), math.sqrt(height / smoothness)) or 1.0
    count = int(np.clip(20_000 // ways.size, 2, 48))
    chosen = set()
    for low, high in ((1e-4, 0.05), (0.2, 8), (30, 1e6)):
        radii = scale * np.geomspace(low, high, count)[:, None, None]
        w = radii[..., None] * ways
        with np.errstate(all="ignore"):
            value, gradient = loss.value(w, z), np.linalg.norm(loss.gradient(w, z), axis=-1)
            ratios = (
                gradient / (smoothness * radii + steep),
                value / (smoothness * radii**2 / 2 + steep * radii + height),
                (rate * radii**2 / 3 - offset * math.log(3) / 2) / value,
            )
        for ratio in ratios:
            i, j, way = np.unravel_index(np.nan_to_num(ratio, nan=-np.inf).argmax(), ratio.shape)
            if ratio[i, j, way] > 0 and (key := (w[i, j, way].tobytes(), j)) not in chosen:
                chosen.add(key)
                shown = ", ".join(f"{x:.6g}" for x in w[i, j, way, :3]) + ", …" * (problem.d > 3)
                found.append(Point(f"w = ({shown}), point {rows[j] + 1}", w[i, j, way], z[j, 0]))
    return found


def _value(term: Term, **at: Fraction) -> arb:
    """At a kink both branches of a slope agree, since the gradient is continuous."""

    def branch(part: Term) -> Term:
        return part.args[1 if ball(part.args[0], at, BITS) > 0 else 2] if part.op == "select" else part

    return ball(term.rewrite(branch) if _branches(term) else term, at, BITS)


@lru_cache(maxsize=16)
def _branches(term: Term) -> bool:
    return any(part.op == "select" for part in term.subterms())


class Pointwise:
    def __init__(self, problem: Problem) -> None:
        self._each, self._margin = problem.each or ZERO, problem.margin or ZERO
        self._known: dict[Point, tuple[list[tuple[Fraction, Fraction, int]], Fraction]] = {}

    @cached_property
    def _slopes(self) -> tuple[Term, Term]:
        return slope(self._each, W), slope(self._margin, U)

    def _exact(self, point: Point) -> tuple[list[tuple[Fraction, Fraction, int]], Fraction]:
        """The distinct (wᵢ, zᵢ), with their counts, and ⟨w, z⟩."""
        if point not in self._known:
            pairs = Counter(zip(point.w.tolist(), point.z.tolist(), strict=True))
            entries = [(Fraction(w), Fraction(z), count) for (w, z), count in pairs.items()]
            self._known[point] = entries, sum((count * w * z for w, z, count in entries), Fraction(0))
        return self._known[point]

    def radius(self, point: Point) -> Measurement:
        return enclosing(root(to_ball(sum(count * w * w for w, _, count in self._exact(point)[0]))))

    def loss(self, point: Point) -> Measurement:
        entries, u = self._exact(point)
        return enclosing(
            sum((n * _value(self._each, w=w, z=z) for w, z, n in entries), _value(self._margin, u=u))
        )

    def gradient_norm(self, point: Point) -> Measurement:
        entries, u = self._exact(point)
        pull = _value(self._slopes[1], u=u)
        parts = (n * square(_value(self._slopes[0], w=w, z=z) + pull * to_ball(z)) for w, z, n in entries)
        return enclosing(root(sum(parts, arb(0)))).at_least()
