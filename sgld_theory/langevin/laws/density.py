"""Laws on a uniform grid, and the distances between them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sgld_theory.langevin.laws.measurement import GRID, Measurement, Unmeasurable, around
from sgld_theory.langevin.problem import Array


@dataclass(frozen=True, eq=False)
class Density:
    """The mass at each node. `noise` is the mass that rounding or truncation may have misplaced,
    and `doubt` the relative error of the masses that count.
    """

    nodes: Array
    mass: Array
    noise: float
    doubt: float = 0.0

    @property
    def spacing(self) -> float:
        return float(self.nodes[-1] - self.nodes[0]) / (len(self.nodes) - 1)

    def mean(self, values: Array) -> tuple[Array, Array]:
        """The integral of each row of values, and its error."""
        sizes = np.abs(values)
        return values @ self.mass, self.noise * sizes.max(axis=-1) + (1e-15 + self.doubt) * (
            sizes @ self.mass
        )


def log_sum(logs: Array) -> float:
    top = logs.max()
    return float(top + math.log(np.exp(logs - top).sum()))


def divergence(law: Density, log_mass: Array) -> tuple[Array, Array]:
    """D(law ‖ q), from the logarithm of q's mass at the same nodes."""
    return law.mean(np.log(np.maximum(law.mass, 1e-30)) - log_mass)


def mutual_divergence(law: Density, other: Density) -> tuple[float, float]:
    """D(law ‖ other) on one grid. Where `other` is lost in its noise, `law` must be negligible."""
    floor = 10 * max(other.noise, law.noise) / len(law.mass)
    unseen = law.mass[other.mass < floor].sum()
    if unseen > 1e3 * floor * len(law.mass):
        raise Unmeasurable("the chain goes where the diffusion's density is too small for the grid")
    p, q = np.maximum(law.mass, floor), np.maximum(other.mass, floor)
    value = float((p * np.log1p((p - q) / q) - (p - q)).sum())
    return value, 30 * (unseen + law.noise + other.noise)


def square_distance(law: Density, other: Density) -> tuple[float, float]:
    """W₂² between the laws with each mass spread evenly over its cell, by their quantile functions."""
    curves = []
    for density in (law, other):
        total = np.concatenate([[0], np.cumsum(density.mass * (density.mass > 1e-100))])
        edges = density.nodes[0] + density.spacing * (np.arange(len(total)) - 0.5)
        curves.append((total / total[-1], edges))
    levels = np.sort(np.concatenate([curve[0] for curve in curves]))
    widths = np.diff(levels)
    inside = levels[:-1] + widths * (0.5 + np.array([[-1], [1]]) / math.sqrt(12))  # exact for a quadratic
    value = float(((np.interp(inside, *curves[0]) - np.interp(inside, *curves[1])) ** 2 @ widths).mean())
    span = max(law.nodes[-1], other.nodes[-1]) - min(law.nodes[0], other.nodes[0])
    # Spreading a mass over its cell moves a law by about spacing²·√(Fisher information)/24. On one grid, both
    # laws move alike, and only the ratio of the cell to the law's features counts.
    coarseness = [np.linalg.norm(np.diff(np.sqrt(density.mass))) for density in (law, other)]
    if np.array_equal(law.nodes, other.nodes):
        cells = value * max(coarseness) ** 2
    else:
        moved = (law.spacing * coarseness[0] + other.spacing * coarseness[1]) / 4
        cells = moved * (2 * math.sqrt(value) + moved)
    return value, float(cells + (law.noise + other.noise) * span**2)


def compared(results: Sequence[tuple[Array | float, Array | float]]) -> tuple[Array, Array]:
    """The finest grid's value, with an error from its own and from the changes between grids."""
    values = np.array([value for value, _ in results])
    changes = np.abs(np.diff(values, axis=0))
    return values[-1], results[-1][1] + 3 * changes[-1] + (changes[-2] / 4 if len(changes) > 1 else 0)


def measured(results: Sequence[tuple[Array | float, Array | float]]) -> Measurement:
    value, error = compared(results)
    return around(float(value), float(error), GRID)
