"""Means over data sets of n independent draws: in full, by Gauss's rule for the counts, or by sampling."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sgld_theory.langevin.laws.measurement import GRID, Measurement, Unmeasurable, around, sample_mean
from sgld_theory.langevin.problem import Array

MAX_DATASETS = 130  # in one rule
SAMPLED_DATASETS = 48
TOLERANCE = 1e-5

Statistic: TypeAlias = Callable[[Array], tuple[Array, Array]]  # shares of the points -> values, their errors
Rule: TypeAlias = list[tuple[float, Array]]  # weights and shares


def all_counts(n: int, kinds: int, limit: int) -> list[Array] | None:
    """Every way to share n draws among the kinds of point, unless there are more than `limit`."""
    if kinds == 1:
        return [np.array([float(n)])]
    if max(n, kinds) > limit or math.comb(n + kinds - 1, n) > limit:
        return None
    draws = itertools.combinations_with_replacement(range(kinds), n)
    return [np.bincount(draw, minlength=kinds).astype(float) for draw in draws]


def _chance(counts: Array, chances: Array) -> float:
    orders = math.lgamma(counts.sum() + 1) - sum(math.lgamma(count + 1) for count in counts)
    return math.exp(orders + counts @ np.log(chances))


def gauss_rule(n: float, chances: Array, order: int) -> Rule:
    """Counts, not whole, with a multinomial's moments up to degree 2·order − 1: one binomial at a time."""
    if len(chances) == 1:
        return [(1.0, np.array([n]))]
    p, j = chances[0] / chances.sum(), np.arange(min(order, math.ceil(n - 1e-9) + 1))
    beside = np.sqrt(j[1:] * (n - j[:-1]) * p * (1 - p))
    shifts, vectors = np.linalg.eigh(np.diag(j * (1 - 2 * p)) + np.diag(beside, -1))
    return [
        (weight * inner, np.concatenate([[count], rest]))
        for count, weight in zip(np.clip(n * p + shifts, 0, n), vectors[0] ** 2, strict=True)
        for inner, rest in gauss_rule(n - count, chances[1:], order)
    ]


@dataclass(frozen=True)
class Averager:
    """`false_alarm` is None where data sets may not be sampled."""

    n: int
    seed: int
    false_alarm: float | None

    def mean(
        self, statistic: Statistic, chances: Array, roughness: float, method: str, parts: int = 1
    ) -> list[Measurement]:
        """The mean of each value of the statistic. The result is to be one of `parts` terms of a sum.

        `roughness` is the standard deviation of the change that a data set makes to a log density.
        The rougher, the further out a rule must look before its agreement with the next one is believed.
        """

        def apply(rule: Rule) -> Array:
            return sum(weight * np.array(statistic(counts / self.n)) for weight, counts in rule)  # type: ignore[return-value]

        def in_full(limit: int) -> list[Measurement] | None:
            every = all_counts(self.n, len(chances), limit)
            if every is None:
                return None
            values, errors = apply([(_chance(counts, chances), counts) for counts in every])
            return [around(x, e + 1e-13 * abs(x), method) for x, e in zip(values, errors, strict=True)]

        found = (
            in_full(16 if roughness < 1 else MAX_DATASETS)
            or self._by_gauss(apply, chances, roughness)
            or in_full(4 * MAX_DATASETS)
        )
        return found or self._by_sampling(statistic, chances, parts)

    def _by_gauss(
        self, apply: Callable[[Rule], Array], chances: Array, roughness: float
    ) -> list[Measurement] | None:
        orders = [q for q in (2, 3, 5, 9, 17, 33, 65) if q >= min(2 + 1.5 * roughness, 17) - 0.5]
        orders = [q for q in orders if (len(chances) - 1) * math.log(q) <= math.log(MAX_DATASETS)]
        if len(orders) < 2:
            return None
        values, _ = apply(gauss_rule(self.n, chances, orders[0]))
        change = np.zeros_like(values)
        for order in orders[1:]:
            coarse, earlier = values, change
            rule = gauss_rule(self.n, chances, order)
            values, errors = apply(rule)
            change = np.abs(values - coarse)
            if (change <= TOLERANCE * np.abs(values) + 2 * errors).all():
                break
        else:
            change = np.maximum(change, earlier)
            if (change > 0.05 * np.abs(values).max()).any():
                return None
        # A node that leaves only a few draws for the other points has no exact rule, at any order.
        variances = sum(weight * (counts - self.n * chances) ** 2 for weight, counts in rule)
        defect = np.abs(variances / (self.n * chances * (1 - chances)) - 1).max()
        errors = errors + 3 * (change + defect * np.abs(values))
        return [around(x, e, GRID) for x, e in zip(values, errors, strict=True)]

    def _by_sampling(self, statistic: Statistic, chances: Array, parts: int) -> list[Measurement]:
        if self.false_alarm is None:
            raise Unmeasurable("there are too many data sets to average over without sampling them")
        drawn = np.random.default_rng([self.seed, 2]).multinomial(self.n, chances, SAMPLED_DATASETS)
        values, errors = np.array([statistic(counts / self.n) for counts in drawn]).transpose(1, 2, 0)
        return [
            sample_mean(draws, self.false_alarm / parts) + around(0, error.mean(), GRID)
            for draws, error in zip(values, errors, strict=True)
        ]
