"""The law of the chain or the diffusion on a line, after any number of steps, on grids that fit it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from sgld_theory.langevin.laws.fourier import Budget, Frame, Law, advance, refined
from sgld_theory.langevin.laws.line import Line
from sgld_theory.langevin.laws.measurement import Unmeasurable, Unstable
from sgld_theory.langevin.problem import Array

MAX_SIZE = 900  # of a matrix


def _log_wave(noises: Array, shares: Array, angles: Array) -> Any:
    """The logarithm of the characteristic function of one point's noise, at each angle and node."""
    from scipy.special import log1p  # NumPy's loses the digits of a small complex number

    return log1p(sum(p * np.expm1(1j * angles * noise) for p, noise in zip(shares, noises, strict=True)))


@dataclass(frozen=True, eq=False)
class Evolution:
    """The chain and the diffusion of one data set, from a Gaussian about `start`."""

    line: Line
    shares: Array
    start: float
    budget: Budget
    _known: dict[tuple[Frame, int], Law] = field(default_factory=dict)

    @property
    def _eta(self) -> float:
        return float(self.line.problem.eta)

    @property
    def _variance(self) -> float:
        return float(self.line.problem.start_variance)

    @property
    def noisy(self) -> bool:
        return self.line.problem.batch is not None and bool(np.count_nonzero(self.shares) > 1)

    def chain(self, k: int, ahead: int = 0) -> list[Law]:
        """μ_k on the last two or three grids tried, which have room for `ahead` more steps."""
        self._check_stable(k)
        frames = self._frames(self._time(k), self._time(k + ahead), self._eta)
        return [law for (law,) in self._refined(frames, lambda frame: [self._chain(frame, k)])]

    def diffusion(self, t: Fraction) -> list[Law]:
        time = float(t)
        frames = self._frames(time, time, 0)
        return [law for (law,) in self._refined(frames, lambda frame: [self._diffusion(frame, time)])]

    def both(self, k: int) -> list[list[Law]]:
        """μ_k and ν_kη on the same grids."""
        self._check_stable(k)
        time = self._time(k)
        frames = self._frames(time, time, self._eta)
        return self._refined(frames, lambda frame: [self._chain(frame, k), self._diffusion(frame, time)])

    def log_moment(self, t: Fraction) -> list[tuple[float, float]]:
        """log E exp(W(t)²) and its error on each grid. Tails decide it, so the law is kept times exp(w²)."""
        time, room = float(t), 1 - 2 * self._variance
        totals = []

        def tilted(frame: Frame) -> list[Law]:
            law = self._diffusion(frame, time, tilt=True)
            total = law.mass.sum()
            totals.append(total)
            return [replace(law, mass=law.mass / total, rounding=law.rounding * max(1, 1 / abs(total)))]

        laws = refined(self._frames(time, time, 0, tilt=True), tilted, least=3)
        if not (min(totals[-len(laws) :]) > 0 and laws[-1][0].density.noise < 1e-2):
            raise Unmeasurable("exp(w²) varies too much over the diffusion's path for the grid")
        start = self.start**2 / room - math.log(room) / 2
        results = zip(totals[-len(laws) :], laws, strict=True)
        return [(start + math.log(total), 2 * (law.density.noise + law.doubt)) for total, (law,) in results]

    def visible_noise(self, k: int) -> list[tuple[float, float]]:
        """The mean over a step of ∫(E[ζ; X_t ∈ dx])²/P(X_t ∈ dx). Finer grids take more values of t."""
        results = []
        for level, law in enumerate(self.chain(k, ahead=1)):
            roots, weights = np.polynomial.legendre.leggauss(5 + 2 * level)
            parts = (roots + 1) / 2  # t = η·part², for more times early on, when a narrow law widens fastest
            value, error = (weights * parts) @ [self._visible(law, self._eta * part**2) for part in parts]
            results.append((value, error + law.doubt * abs(value)))
        return results

    def _visible(self, law: Law, t: float) -> tuple[float, float]:
        frame, batch = law.frame, self.line.problem.batch or 1
        omega, (drift, noises, shares) = frame.frequencies[:, None], self._gradients(frame)
        self.budget.spend(1000 * len(shares) * frame.size**2)
        others = (batch - 1) * _log_wave(noises, shares, omega * t / batch)  # the rest of the batch
        moved = np.exp(
            others - 1j * omega * (frame.nodes - frame.low - t * drift) - omega**2 * t / self.line.beta
        )
        waves = np.exp(1j * omega * t * noises[:, None] / batch)
        mass, pull = (
            frame.refine(np.fft.irfft((moved * np.tensordot(shares, x, 1)) @ law.mass, frame.size))
            for x in (waves, noises[:, None] * waves)
        )
        noise, largest = law.density.noise - 2 * mass[mass < 0].sum(), np.abs(noises).max()
        guess = np.clip(pull / np.maximum(mass, noise / len(mass)), -largest, largest)
        return guess @ pull, 10 * noise * largest**2

    def _refined(self, frames: Iterator[Frame], compute: Callable[[Frame], list[Law]]) -> list[list[Law]]:
        """A filtered start leaves errors of either sign, on which two grids can agree by chance."""
        return refined(frames, compute, least=3 if self._variance < self.line.width**2 else 2)

    def _time(self, k: int) -> float:
        return float(min(k * self.line.problem.eta, Fraction(10**300)))

    def _check_stable(self, k: int) -> None:
        far = 1e6 * (1 + max(map(abs, self.line.extent))) * np.array([-1, 1])
        growth = np.abs(1 - self._eta * (self.shares @ self.line.slopes(far)) / far).prod()
        if k and growth > 1 + 1e-4:
            raise Unstable.growing(math.log(growth) / 2)

    def _gradients(self, frame: Frame) -> tuple[Array, Array, Array]:
        """F_z′ at the nodes, each held point's departure from it, and those points' shares."""
        slopes, held = self.line.slopes(frame.nodes), self.shares > 0
        drift = self.shares @ slopes
        noises = slopes[held] - drift
        if np.ptp(noises, axis=1).max() <= 1e-15 * np.abs(slopes).max():  # the same at every node
            noises = noises[:, [frame.size // 2]]
        return drift, noises, self.shares[held]

    def _chain(self, frame: Frame, k: int) -> Law:
        if (key := (frame, k)) not in self._known:
            self._known[key] = self._run_chain(frame, k)
        return self._known[key]

    def _run_chain(self, frame: Frame, k: int) -> Law:
        mass, batch = frame.gaussian(self.start, self._variance), self.line.problem.batch
        if k == 0:
            return Law(frame, mass)
        self._afford(frame)
        omega, (drift, noises, shares) = frame.frequencies[:, None], self._gradients(frame)
        exponent = self._eta * (1j * omega * drift - omega**2 / self.line.beta)
        if batch and self.noisy:
            self.budget.spend(500 * len(shares) * frame.size**2)
            exponent += batch * _log_wave(noises, shares, omega * self._eta / batch)
        return advance(frame, frame.matrix(np.expm1(exponent)), k, mass, self.budget)

    def _diffusion(self, frame: Frame, time: float, tilt: bool = False) -> Law:
        room = 1 - 2 * self._variance * tilt
        mass = frame.gaussian(self.start / room, self._variance / room)
        if time == 0:
            return Law(frame, mass)
        self._afford(frame, MAX_SIZE // 3 if tilt else MAX_SIZE)
        derivative = -1j * frame.frequencies[:, None] + 2 * tilt * frame.nodes
        generator = frame.matrix(
            (derivative**2 + 2 * tilt) / self.line.beta - self._gradients(frame)[0] * derivative
        )
        halvings = max(0, math.ceil(math.log2(time) + math.log2(np.abs(generator).sum(axis=0).max()) + 6))
        step = change = generator * math.ldexp(time, -halvings)
        for order in range(7, 1, -1):  # exp(step) − I, by Horner's rule
            change = step + step @ change / order
        return advance(frame, change, 2**halvings, mass, self.budget, conserving=not tilt)

    def _afford(self, frame: Frame, limit: int = MAX_SIZE) -> None:
        if frame.size > limit:
            raise Unmeasurable(f"the law needs a grid of more than {limit} nodes")
        self.budget.spend(1000 * frame.size**2 + 10**7)

    def _frames(self, time: float, horizon: float, eta: float, tilt: bool = False) -> Iterator[Frame]:
        """Grids that resolve the law at `time`, and hold it until `horizon`."""
        line, smoothness = self.line, self.line.growth.smoothness
        kept = math.exp(-2 * smoothness * time)
        width = min(
            line.width, math.sqrt(kept * self._variance - math.expm1(-2 * smoothness * time) * line.width**2)
        )
        near = self._short_reach(horizon) if smoothness * horizon < 0.5 and not tilt else math.inf
        costs = self._costs(eta, tilt) if near > 10 * line.width else None
        for level in range(9):
            low, high = self.start + near * (1 + level / 20) * np.array([-1, 1])
            if costs:
                nodes, cost = costs
                inside = np.flatnonzero(cost < 28 + 4 * level)
                low, high = max(low, nodes[inside[0] - 1]), min(high, nodes[inside[-1] + 1])
            half = (high - low) * 6.5 * 1.3**level / width / (2 * math.pi)
            if not half < 2**14 or high - low < 1e-7 * abs(high):
                raise Unmeasurable("the law is too narrow, for its range, to put on a grid")
            yield Frame(low, high - low, 2 * math.ceil(half) + 1)

    def _short_reach(self, time: float) -> float:
        """How far from its mean the start can spread in a time too short for the slope to change much."""
        steepest = np.abs(self.line.slopes(np.array([self.start]))[self.shares > 0]).max()
        spread = 7.5 * math.sqrt(self._variance + 2 * time / self.line.beta)
        return (spread + time * steepest) / (1 - time * self.line.growth.smoothness)

    def _costs(self, eta: float, tilt: bool) -> tuple[Array, Array]:
        """Nodes, and minus the logarithm of the largest density that is ever likely there.

        Everything between the start and the deepest well costs nothing. Further out, a place is reached by
        starting there or by climbing, at a temperature that the step and the minibatch raise.
        """
        line, deviation = self.line, math.sqrt(self._variance)
        low, high = (
            min(line.extent[0], self.start - 12 * deviation),
            max(line.extent[1], self.start + 12 * deviation),
        )
        for _ in range(5):
            nodes = line.nodes(low, high, 2)
            slopes = line.slopes(nodes)
            drift = self.shares @ slopes
            heat = eta * (self.shares @ (slopes - drift) ** 2) / (2 * (line.problem.batch or math.inf))
            pull = drift * max(1 - eta * line.growth.smoothness / 2, 0.1) / (1 / line.beta + heat)
            height = (np.cumsum(pull) - pull / 2) * (nodes[1] - nodes[0])
            well = nodes[height.argmin()]
            core = (nodes - well) * (nodes - self.start) <= 0
            reach = np.where(core | (nodes == well), 0, (nodes - self.start) ** 2 / (2 * self._variance))
            reach[np.abs(nodes - self.start).argmin()] = 0
            overshoots = (
                eta * line.growth.smoothness > 1
            )  # then a step can cross the well and climb beyond it
            right, left = (
                np.where(side | overshoots, reach - height, np.inf) for side in (nodes >= well, nodes <= well)
            )
            rightward, leftward = np.minimum.accumulate(right), np.minimum.accumulate(left[::-1])[::-1]
            cost = height + np.where(nodes > well, rightward, leftward) - tilt * nodes**2
            if min(cost[0], cost[-1]) > 60:
                return nodes, cost
            low, high = low - (high - low) / 2, high + (high - low) / 2
        raise Unmeasurable("the law's tails are too heavy to put on a grid")
