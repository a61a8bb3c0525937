"""Densities as trigonometric polynomials on an interval, and high powers of the matrices that move them.

One step is a matrix P, stored as E = P − I so that a step of 10⁻⁹ keeps its digits.
It is squared as E ← 2E + E².
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sgld_theory.langevin.laws.density import Density
from sgld_theory.langevin.laws.measurement import Unmeasurable
from sgld_theory.langevin.problem import Array

MAX_ROUNDING = 1e-4
MAX_WORK = 10**11  # multiplications for one measurement: a few seconds
OVERSAMPLING = 8


class Budget:
    """Counts the work of one measurement."""

    def __init__(self) -> None:
        self.spent = 0.0

    def spend(self, work: float) -> None:
        self.spent += work
        if self.spent > MAX_WORK:
            raise Unmeasurable(f"the grids would pass their limit of {MAX_WORK:.0e} operations")


@dataclass(frozen=True)
class Frame:
    """An odd number of nodes on a periodic interval."""

    low: float
    length: float
    size: int

    @cached_property
    def nodes(self) -> Array:
        return self.low + self.length * np.arange(self.size) / self.size

    @cached_property
    def frequencies(self) -> Array:
        return 2 * np.pi * np.arange(self.size // 2 + 1) / self.length

    def matrix(self, symbol: Any) -> Array:
        """The operator that multiplies the transform of the mass at node j by column j of `symbol`."""
        turns = np.outer(np.arange(self.size // 2 + 1), np.arange(self.size)) % self.size
        return np.fft.irfft(
            np.exp(-2j * np.pi * np.arange(self.size) / self.size)[turns] * symbol, self.size, 0
        )

    def gaussian(self, mean: float, variance: float) -> Array:
        """One too narrow for the nodes is filtered, so that it stays local until the noise has widened it."""
        omega = self.frequencies
        exponent = -1j * omega * (mean - self.low) - variance * omega**2 / 2
        if variance * omega[-1] ** 2 < 30:
            exponent -= 36 * (omega / omega[-1]) ** 12
        return np.fft.irfft(np.exp(exponent), self.size)

    def refine(self, mass: Array) -> Array:
        return np.fft.irfft(np.fft.rfft(mass), OVERSAMPLING * self.size)


@dataclass(frozen=True, eq=False)
class Law:
    frame: Frame
    mass: Array
    rounding: float = 2e-15
    settled: float = 0.0  # log₂ of the run's length over the part of it that mixing took
    doubt: float = 0.0  # how far the last two grids disagreed

    @cached_property
    def density(self) -> Density:
        frame, fine = self.frame, self.frame.refine(self.mass)
        nodes = frame.low + frame.length * np.arange(len(fine)) / len(fine)
        noise = self.rounding - 2 * fine[fine < 0].sum() + np.abs(self.mass[[0, -1]]).sum()
        return Density(nodes, np.maximum(fine, 0), noise, self.doubt)

    def transform(self, frequencies: Array) -> Any:
        return np.exp(-1j * np.outer(frequencies, self.frame.nodes)) @ self.mass


def advance(
    frame: Frame, change: Array, steps: int, mass: Array, budget: Budget, conserving: bool = True
) -> Law:
    """(I + change)^steps · mass. The rounding error grows until the chain has mixed, and no further."""
    size, left, stride, mixed = frame.size, steps, 1, 0
    unit = (1e-16 if conserving else 1e-15) * np.abs(change).sum(axis=0).max()
    while left > size // 8 and mixed < 3:
        if unit * stride > MAX_ROUNDING:
            raise Unmeasurable("the run is so long, and mixing so slow, that rounding would swamp the grid")
        budget.spend(size**3 + 10**6)
        if left % 2:
            mass = mass + change @ mass
        change = 2 * change + change @ change
        if conserving:
            change -= change.mean(axis=0)
        left, stride = left // 2, 2 * stride
        # The trace of P is 1 once its other eigenvalues have died. Two more squarings bury them.
        mixed = mixed + 1 if abs(size + change.trace() - 1) < 1e-6 else 0
    left = 1 if mixed == 3 else left
    for _ in range(left):
        mass = mass + change @ mass
    return Law(frame, mass, 2e-15 + unit * stride * left, settled=math.log2(steps) - math.log2(stride * left))


def _disagreement(coarse: Law, fine: Law) -> float:
    """Grids that mix at different times do so by a leak of their own, however alike they end."""
    if abs(coarse.settled - fine.settled) > 2.5:
        return math.inf
    probes = coarse.frame.frequencies[:64]
    return float(np.abs(coarse.transform(probes) - fine.transform(probes)).max())


def refined(frames: Iterator[Frame], compute: Callable[[Frame], list[Law]], least: int) -> list[list[Law]]:
    """The laws on the last `least` or three grids, once two agree. Larger grids settle for less."""
    results: list[list[Law]] = []
    change = math.inf
    with np.errstate(all="ignore"):
        for frame in frames:
            results.append(compute(frame))
            if len(results) == 1:
                continue
            earlier, change = change, float(np.max(list(map(_disagreement, *results[-2:]))))
            close = change < 1e-7 + 10 * max(law.rounding for law in results[-1])
            kept = least if close else 3
            if len(results) >= kept and (close or change < min(1e-7 * (frame.size / 80) ** 5, 1e-3)):
                return [[replace(law, doubt=change) for law in laws] for laws in results[-kept:]]
            if len(results) > 3 and not change < max(earlier / 2, 1e-2):
                break
    raise Unmeasurable("finer and finer grids do not agree")
