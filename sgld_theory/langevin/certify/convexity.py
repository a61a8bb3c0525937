"""The least curvature of an average of the losses, which can be far above that of each."""

from functools import lru_cache

import numpy as np

from sgld_theory.langevin.certify.analysis import Analysis
from sgld_theory.langevin.certify.intervals import ULP, Interval, below
from sgld_theory.langevin.certify.population import doubles
from sgld_theory.langevin.problem import Array


def shares_of(weights: Array) -> Interval:
    return Interval.of(weights) / Interval.of(weights).sum()


def second_moment(points: Array, shares: Interval) -> float:
    """At least the largest eigenvalue of the mean of z zᵀ.

    If t − S = L Lᵀ + E for a Cholesky factor L, no eigenvalue of S passes t + |E|.
    """
    rows = points * np.sqrt(shares.high)[:, None]
    gram = rows.T @ rows if rows.shape[0] >= rows.shape[1] else rows @ rows.T
    trace = float(((Interval.of(points) ** 2).sum() * shares).sum().high)
    level = np.linalg.eigvalsh(gram)[-1] + 1e-9 * trace
    shifted = level * np.eye(len(gram)) - gram
    try:
        factor = np.linalg.cholesky(shifted)
    except np.linalg.LinAlgError:
        return trace
    rounding = 4 * (sum(rows.shape) + 8) * ULP * (trace + len(gram) * level) + 1e-290
    return min(trace, float(level + 2 * np.abs(shifted - factor @ factor.T).sum() + rounding))


def convexity(analysis: Analysis, shares: Interval) -> float:
    """A lower bound on the curvature of the risk with these shares of the points."""
    population = analysis.population
    dips = np.broadcast_to(doubles(analysis.each.bends[0].upper), population.values.all.shape)
    if np.ptp(dips) == 0:
        least = Interval.of(below(analysis.each.curvature[0]))
    else:
        least = Interval.of((shares[:, None] * -dips[population.index]).sum(0).known().low.min())
    if analysis.margin is not None and analysis.margin.curvature[0] < 0:
        least += Interval.of(below(analysis.margin.curvature[0])) * second_moment(population.points, shares)
    return float(least.known().low)


@lru_cache(maxsize=32)
def risk_convexity(analysis: Analysis) -> float:
    return convexity(analysis, shares_of(np.ones(len(analysis.population.points))))
