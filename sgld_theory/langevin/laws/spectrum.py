"""Poincaré and log-Sobolev constants on a line. All sums are of positive terms, and kept as logarithms."""

import heapq
import itertools
import math
from collections.abc import Sequence
from functools import cache

import mpmath
import numpy as np

from sgld_theory.langevin.laws.average import all_counts
from sgld_theory.langevin.laws.density import compared, log_sum
from sgld_theory.langevin.laws.line import Gibbs, Line
from sgld_theory.langevin.laws.measurement import GRID, Measurement, Unmeasurable
from sgld_theory.langevin.problem import Array

MAX_ITERATIONS = 200
IMPROVEMENTS = 3  # of a test function
MAX_SPLITS = 24  # of the simplex of mixtures
MAX_CORNERS = 16
GAP_TOLERANCE = 2e-3

_running = np.logaddexp.accumulate


def _beyond(logs: Array) -> Array:
    """The sum of each entry and those after it."""
    return _running(logs[::-1])[::-1]


def _cell_integrals(logs: Array) -> Array:
    """The mean of exp(logs) over each cell, where logs is linear."""
    rise = np.maximum(np.abs(np.diff(logs)), 1e-300)
    return np.maximum(logs[:-1], logs[1:]) + np.log(-np.expm1(-rise) / rise)


def _resistances(gibbs: Gibbs) -> Array:
    """∫1/π over each cell."""
    return _cell_integrals(gibbs.potential) + 2 * math.log(gibbs.law.spacing)


def _top_eigenvalue(gibbs: Gibbs, slope: Array | None) -> tuple[tuple[float, float], Array]:
    """The Poincaré constant's logarithm and error, and the slope g′ of the function that attains it.

    It is the top eigenvalue of the Green operator on g′, whose kernel is positive. So it lies between the
    Rayleigh quotient and the largest ratio of an iterate to the one before (Collatz–Wielandt).
    """
    resistance, below, above = (
        _resistances(gibbs),
        _running(-gibbs.potential)[:-1],
        _beyond(-gibbs.potential)[1:],
    )
    step = resistance + np.minimum(below, above) if slope is None else slope
    for _ in range(MAX_ITERATIONS):
        image = above + _running(below + step)
        image[:-1] = np.logaddexp(image[:-1], below[:-1] + _beyond(above + step)[1:])
        low, high = log_sum(step + image) - log_sum(2 * step - resistance), (resistance + image - step).max()
        step = resistance + image - high
        if high - low < 1e-5:
            break
    return (low, max(high - low, 0) + gibbs.rounding), step


def _extrapolated(values: Sequence[float]) -> tuple[float, float]:
    """Richardson's limit and its error, from three grids that are each twice as fine as the last."""
    rough, better = (fine + (fine - coarse) / 3 for coarse, fine in itertools.pairwise(values))
    return better, abs(better - rough) + abs(values[2] - values[1]) / 3


def log_poincare(grids: Sequence[Gibbs]) -> tuple[float, float]:
    values, slope = [], None
    for gibbs in grids:
        (value, error), slope = _top_eigenvalue(gibbs, slope)
        values.append(value)
        slope = np.interp(np.arange(2 * len(slope)) / 2 - 0.25, np.arange(len(slope)), slope)
    value, discretisation = _extrapolated(values)
    return value, discretisation + 2 * error


def _exponential(value: float, low: float, high: float) -> Measurement:
    return Measurement(value, low, high, GRID).map(mpmath.exp)


def poincare_constant(line: Line, shares: Array) -> Measurement:
    value, error = log_poincare(line.gibbs(shares))
    return _exponential(value, value - error, value + error)


def _sides(gibbs: Gibbs) -> list[tuple[Array, Array]]:
    """From the median outward on each side: the nodes' masses and the cells' resistances."""
    mass, resistance = -gibbs.potential, _resistances(gibbs)
    median = int(np.searchsorted(_running(mass), -math.log(2)))
    return [
        (mass[median + 1 :], resistance[median:]),
        (mass[:median][::-1], resistance[:median][::-1]),
    ]


def _best_ramp(mass: Array, resistance: Array) -> int:
    """The node to which g′ = 1/π should run from the median, to make Ent(g²)/∫g′² largest."""
    height = _running(resistance)  # g up to its last rise, and also ∫g′²dπ
    level = np.log(2 * (height - height[0]) + 1)  # of log g², shifted to be positive
    rising, flat = 2 * height + mass, 2 * height + np.append(_beyond(mass)[1:], -math.inf)
    norm = np.logaddexp(_running(rising), flat)
    weighted = np.logaddexp(_running(rising + level), flat + level)
    entropy = np.exp(weighted - norm) - (norm - 2 * height[0] + 1)
    return int((norm + np.log(np.maximum(entropy, 1e-300)) - height).argmax())


def _best_test_function(gibbs: Gibbs) -> float:
    """The log of the largest Ent(g²)/(2∫g′²) found among g that are 0 on one side of the median.

    The best ramp is improved by the Euler–Lagrange equation: πg′ at x is ∫πg·log(g²/‖g‖²) beyond x.
    """
    best = -math.inf
    for mass, resistance in _sides(gibbs):
        flux = np.where(np.arange(len(mass)) <= _best_ramp(mass, resistance), 0, -math.inf)
        for _ in range(IMPROVEMENTS):
            height = _running(resistance + flux)
            norm = log_sum(2 * height + mass)
            level = 2 * height - norm
            entropy = np.exp(level + mass) @ level
            best = max(best, norm + math.log(entropy / 2) - log_sum(resistance + 2 * flux))
            flux = _beyond(mass + level / 2 + np.log(np.maximum(level, 1e-300)))
    return best


def _criterion(line: Line, gibbs: Gibbs, shares: Array) -> float:
    """The log of 2·sup π[x, ∞)·log(1 + e²/π[x, ∞))·∫1/π from the median to x, on both sides (Barthe–Roberto).

    Past the grid's end, the potential's slope is at least κx and its curvature at most βM,
    which bounds the rest.
    """
    growth, spacing, worst = line.growth, gibbs.law.spacing, -math.inf
    end = gibbs.nodes[-1]
    kappa = line.beta * (growth.rate - growth.offset / end**2)
    steepness = line.beta * np.abs(shares @ line.slopes(gibbs.nodes[[-1, 0]]))
    for (mass, resistance), steep in zip(_sides(gibbs), steepness, strict=True):
        last = mass[-1] - math.log(spacing * kappa * end)  # at least the mass past the end
        tail, height = _beyond(np.append(_cell_integrals(mass), last)), _running(resistance)
        worst = max(worst, (tail + np.log(np.logaddexp(0, 2 - tail)) + height).max())
        depth = np.logaddexp(0, 2 - last) + 1
        further = 2 * (depth / end**2 + steep / (4 * end) + line.beta * growth.smoothness / 2) / kappa**2
        worst = max(worst, np.logaddexp(height[-1] + last + math.log(depth), math.log(further)))
    return worst + math.log(2)


def log_sobolev_constant(line: Line, shares: Array, poincare: Measurement) -> Measurement:
    value, error = _extrapolated([_best_test_function(gibbs) for gibbs in line.gibbs(shares)])
    try:
        end = max(*map(abs, line.extent), 2 * line.growth.radius(0))
        nodes = line.nodes(-end, end, 8)
        losses = line.losses(nodes)
        grids = [line.gibbs_on(nodes[::stride], losses[:, ::stride], shares) for stride in (4, 2, 1)]
        high = float(sum(compared([(_criterion(line, gibbs, shares), 0.01) for gibbs in grids])))
    except Unmeasurable:
        high = math.inf
    found = _exponential(value, value - error, high)
    return Measurement(max(found.value, poincare.value), max(found.low, poincare.low), found.high, GRID)


def _corners(line: Line) -> Array:
    """Shares whose mixtures give every data set's potential, up to a constant: two, if they are in line."""
    losses, everyone = (
        line.gibbs(np.full(len(line.values), 1 / len(line.values)), (8,))[0].losses,
        np.eye(len(line.values)),
    )
    departures = losses - losses[0]
    departures -= departures.mean(axis=1, keepdims=True)
    axis = departures[np.abs(departures).max(axis=1).argmax()]
    along = departures @ axis / (axis @ axis or 1)
    if line.beta * np.abs(departures - np.outer(along, axis)).max() < 1e-9:
        return everyone[np.unique([along.argmin(), along.argmax()])]
    return everyone


def worst_poincare_constant(line: Line) -> Measurement:
    """The largest Poincaré constant P of any data set. Data sets attain the lower end.

    Λ·P is the spectral radius of a kernel that is log-convex in the shares, so it is log-convex (Kingman),
    and log Λ is convex. So on a simplex of shares with corners v, P ≤ max P(v)·exp D(π_c ‖ π_v) for any c.
    The simplex with the largest such bound is halved until the bound is near a value that is attained.
    """
    n, corners = line.problem.n, _corners(line)

    @cache
    def at(mixture: tuple[float, ...]) -> tuple[float, float, Gibbs]:
        grids = line.gibbs(np.array(mixture) @ corners, (8, 4, 2))
        return *log_poincare(grids), grids[-1]

    def cell(vertices: Array) -> tuple[float, list[list[float]]]:
        centre = line.gibbs(vertices.mean(axis=0) @ corners, (2,))[0]
        ends = (at(tuple(vertex)) for vertex in vertices)
        bound = max(x + error + centre.law.mass @ (v.potential - centre.potential) for x, error, v in ends)
        return -float(bound), vertices.tolist()

    def attained(mixtures: Sequence[Array], bound: float | None) -> Measurement:
        results = [at(tuple(mixture))[:2] for mixture in mixtures]
        value, error = max(results)
        high = max(map(sum, results)) if bound is None else max(bound, value + error)
        return _exponential(value, value - error, high)

    if len(corners) == 1:
        return poincare_constant(line, corners[0])
    if len(corners) == len(line.values) and (every := all_counts(n, len(corners), 12)):
        return attained([counts / n for counts in every], None)
    tried = list(np.eye(len(corners))[:MAX_CORNERS])
    if len(corners) > MAX_CORNERS:
        return attained(tried, math.inf)
    cells, best = [cell(np.array(tried))], max(tried, key=lambda v: at(tuple(v))[0])
    for _ in range(MAX_SPLITS):
        if -cells[0][0] < sum(at(tuple(best))[:2]) + GAP_TOLERANCE:
            break
        vertices = np.array(heapq.heappop(cells)[1])
        lengths = np.linalg.norm(vertices[:, None] - vertices, axis=2)
        ends = np.unravel_index(lengths.argmax(), lengths.shape)
        middle = vertices[list(ends)].mean(axis=0)
        best = max(best, middle, key=lambda v: at(tuple(v))[0])
        for end in ends:
            half = vertices.copy()
            half[end] = middle
            heapq.heappush(cells, cell(half))
    nearest = np.diff(np.round(np.cumsum(best) * n), prepend=0) / n
    return attained([*tried, nearest], -cells[0][0])
