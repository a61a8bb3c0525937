"""The laws of one coordinate given one data set, and the quantities that follow from them."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from sgld_theory.langevin.laws import spectrum
from sgld_theory.langevin.laws.density import (
    Density,
    compared,
    divergence,
    log_sum,
    measured,
    square_distance,
)
from sgld_theory.langevin.laws.evolution import Evolution
from sgld_theory.langevin.laws.fourier import Budget
from sgld_theory.langevin.laws.line import Gibbs, Line
from sgld_theory.langevin.laws.measurement import GRID, Measurement, around
from sgld_theory.langevin.problem import Array


class Marginal:
    """One coordinate of one data set. A `moment` is a step count (an int) or a time (a Fraction)."""

    def __init__(self, line: Line, shares: Array, start: float, budget: Budget) -> None:
        self.line, self.shares = line, shares
        self.evolution = Evolution(line, shares, start, budget)
        self._laws: dict[tuple[type, Any], list[Density]] = {}

    @cached_property
    def gibbs(self) -> list[Gibbs]:
        return self.line.gibbs(self.shares)

    @cached_property
    def poincare(self) -> Measurement:
        return spectrum.poincare_constant(self.line, self.shares)

    def laws(self, moment: int | Fraction) -> list[Density]:
        if (key := (type(moment), moment)) not in self._laws:
            evolution = self.evolution
            laws = evolution.chain(moment) if isinstance(moment, int) else evolution.diffusion(moment)
            self._laws[key] = [law.density for law in laws]
        return self._laws[key]

    def pairs(self, k: int) -> list[tuple[Density, Density]]:
        """μ_k and ν_kη on the same grids."""
        if (tuple, k) not in self._laws:
            self._laws[tuple, k] = [law.density for pair in self.evolution.both(k) for law in pair]
        return list(zip(self._laws[tuple, k][::2], self._laws[tuple, k][1::2], strict=True))

    def power(self, moment: int | Fraction, exponent: int) -> Measurement:
        return measured([law.mean(law.nodes**exponent) for law in self.laws(moment)])

    def losses(self, k: int | None, weights: Array) -> tuple[Array, Array]:
        """The mean of each row's combination of the losses, under μ_k, or π if k is None."""
        if k is None:
            return compared([gibbs.mean(weights @ gibbs.losses) for gibbs in self.gibbs])
        return compared([law.mean(weights @ self.line.losses(law.nodes)) for law in self.laws(k)])

    def risk(self, k: int | None, weights: Array) -> Measurement:
        value, error = self.losses(k, weights)
        return around(float(value), float(error), GRID)

    @cached_property
    def log_partition(self) -> Measurement:
        return measured([(gibbs.log_partition, gibbs.rounding) for gibbs in self.gibbs])

    def _log_gibbs(self, law: Density) -> Array:
        """The logarithm of π's mass at the law's nodes."""
        potential = self.line.beta * (self.shares @ self.line.losses(law.nodes))
        return math.log(law.spacing) - potential - self.log_partition.value

    def divergence(self, moment: int | Fraction) -> Measurement:
        found = measured([divergence(law, self._log_gibbs(law)) for law in self.laws(moment)])
        return (found + around(0, self.log_partition.high - self.log_partition.low, GRID)).at_least()

    def square_distance(self, moment: int | Fraction) -> Measurement:
        """Where the law's own grid holds π, the errors of their cells cancel."""
        laws = self.laws(moment)
        gibbs, grid = self.gibbs[0].law, laws[0].nodes
        if (outside := gibbs.mass[(gibbs.nodes < grid[0]) | (gibbs.nodes > grid[-1])].sum()) < 1e-11:
            others = [Density(law.nodes, np.exp(self._log_gibbs(law)), outside + 1e-16) for law in laws]
        else:
            others = [gibbs.law for gibbs in self.gibbs[-len(laws) :]]
        return measured([square_distance(*pair) for pair in zip(laws, others, strict=True)])

    def neighbour_divergence(self, change: Array) -> Measurement:
        """D(π ‖ π̄), where π̄ has `change` more of the shares: log E exp(−the centred rise in potential)."""
        results = []
        for gibbs in self.gibbs:
            rise, mass = self.line.beta * (change @ gibbs.losses), gibbs.law.mass
            size = self.line.beta * (np.abs(change) @ np.abs(gibbs.losses) @ mass)
            rise -= rise @ mass
            if (value := log_sum(-gibbs.potential - rise)) < 1e-3:
                small = np.clip(rise, -1, 1)
                far = np.exp(-gibbs.potential - rise) - mass * (1 - rise)
                value = math.log1p(np.where(rise == small, mass * (np.expm1(-small) + small), far).sum())
            results.append((value, gibbs.rounding * (value + math.sqrt(abs(value)) * (1 + size))))
        return measured(results).at_least()
