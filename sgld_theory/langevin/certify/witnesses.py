"""Points at which a claim about the loss fails. Doubles propose them, and intervals confirm the value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from sgld_theory.langevin.certify.curves import Profile
from sgld_theory.langevin.certify.intervals import Interval
from sgld_theory.langevin.certify.ranges import Real
from sgld_theory.langevin.certify.search import Peak
from sgld_theory.langevin.problem import Array

if TYPE_CHECKING:
    from sgld_theory.langevin.certify.analysis import Analysis, Supremum

_Proposals = list[tuple[Array, int]]
_FAR = np.array([sign * 10.0**k for k in (0, 1, 2, 3, 6, 9, 12) for sign in (1, -1)])


@dataclass(frozen=True)
class Witness:
    """The quantity in question is at least `value` at w, for the point in `row`."""

    value: float
    w: Array
    row: int

    def __str__(self) -> str:
        shown = ", ".join(f"{x:.9g}" for x in self.w[:6]) + (", ..." if len(self.w) > 6 else "")
        return f"w = {shown if len(self.w) == 1 else f'({shown})'} with data point {self.row + 1}"


def parts(analysis: Analysis, order: int, w: Array, row: int) -> tuple[Interval, Interval, Interval]:
    """A derivative of each at every coordinate, the same of margin, and z."""
    z = Interval.of(analysis.population.points[row])
    each = analysis.each.enclose(order, Interval.of(w), z)
    if analysis.margin is None:
        return each, Interval.of(0), z
    return each, analysis.margin.enclose(order, (z * w).sum(), Interval.of(0)), z


def gradient(analysis: Analysis, w: Array, row: int) -> Interval:
    each, margin, z = parts(analysis, 1, w, row)
    return each + margin * z


def loss(analysis: Analysis, w: Array, row: int) -> Interval:
    each, margin, _ = parts(analysis, 0, w, row)
    return each.sum() + margin


def negative(analysis: Analysis, found: Supremum) -> Witness:
    """Of −f."""
    proposals = _proposals(analysis, found.row, found.each, found.margin)
    return _best(lambda w, row: -loss(analysis, w, row), proposals, 0)


def shortfall(analysis: Analysis, m: Fraction, level: Real) -> Witness:
    """Of m|w|² − ⟨w, ∇f⟩."""
    found = analysis.offset(m)
    proposals = _proposals(analysis, found.row, found.each, found.margin)
    return _best(
        lambda w, row: ((Interval.of(w) * m - gradient(analysis, w, row)) * w).sum(), proposals, level
    )


def bend(analysis: Analysis, side: int, level: Real) -> Witness:
    """Of the curvature (side 1) or minus it (side −1), along an axis or along z."""

    def curvature(w: Array, row: int) -> Interval:
        each, margin, z = parts(analysis, 2, w, row)
        length = (z**2).sum()
        along = (((each * z**2).sum() / length + margin * length) * side).known()
        return Interval.of(max(((each + margin * z**2) * side).known().low.max(), along.low))

    peak = analysis.each.bends[side > 0]
    row = int(np.argmax((analysis.population.index == np.argmax(peak.upper)).any(axis=1)))
    margin = analysis.margin.bends[side > 0] if analysis.margin else None
    return _best(curvature, _proposals(analysis, row, peak, margin), level)


@lru_cache(maxsize=32)
def is_concave(analysis: Analysis) -> bool:
    """Whether some loss is confirmed to curve downward somewhere."""
    return bend(analysis, -1, 0).value > 0


def steepest(part: Profile) -> str:
    """The end of a message about unbounded curvature."""
    z = part.values.all[[0, -1], None]
    with np.errstate(all="ignore"):
        places = np.concatenate([_FAR[:10], *(peak.at[:1] for peak in part.bends)])
        places = places[np.abs(places) <= 1e6]
        sizes = abs(part.enclose(2, Interval.of(places), Interval.of(z))).known().low
    i, j = np.unravel_index(np.argmax(sizes), sizes.shape)
    if sizes[i, j] <= 0:
        return ""
    return f" (its size reaches {sizes[i, j]:.3g} at {part.place(places[j], z[i, 0])})"


def _proposals(analysis: Analysis, row: int, each: Peak, margin: Peak | None) -> _Proposals:
    population, proposals = analysis.population, []
    for j in dict.fromkeys([row, population.longest[1]]):
        z, w = population.points[j], each.at[population.index[j]]
        places = [np.zeros(len(z)), w, *(np.full(len(z), far) for far in _FAR)]
        if margin is not None and z.any():
            places += [
                w + z * (margin.at[0] - w @ z) / (z @ z),
                *(z * u / (z @ z) for u in (*margin.at, *_FAR)),
            ]
        proposals += [(place, j) for place in places]
    return sorted(proposals, key=lambda proposal: np.abs(proposal[0]).max())


def _best(quantity: Callable[[Array, int], Interval], proposals: _Proposals, level: Real) -> Witness:
    """The first proposal where the quantity passes `level`, or else the best, improved by scaling it."""

    def tried(w: Array, row: int) -> Witness:
        return Witness(float(quantity(w, row).known().low), w, row)

    found = []
    for w, row in proposals:
        if np.abs(w).max() <= 1e30:
            found.append(tried(w, row))
            if found[-1].value > level:
                return found[-1]
    best = max(found, key=lambda x: x.value)
    for step in 0.5 ** np.arange(1, 24):
        nearby = (tried(best.w * factor, best.row) for factor in (1 - step, 1 + step))
        best = max(best, *nearby, key=lambda x: x.value)
    return best
