"""How far a Gaussian iterate, shaken by independent gradient noise U, is from another Gaussian."""

from dataclasses import dataclass

from flint import arb

from sgld_theory.langevin.laws.gaussian import Mode, State, excess_over_log, root, square


@dataclass(frozen=True)
class Noise:
    """E|U|², E|U|⁴ if known, and at least the dimension of the space that U lies in."""

    second: arb
    fourth: arb | None
    rank: int


@dataclass(frozen=True)
class Comparison:
    """The law after k steps against `target`. Each method gives a lower and an upper end."""

    mode: Mode
    k: int
    target: State
    noise: Noise | None

    def divergence(self) -> tuple[arb, arb]:
        """The cross entropy is exact, and the entropy is the Gaussian's plus I, the information about U.

        With r = E|U|²/variance, I is at most that of a Gaussian U, and at least r/2 − E|U|⁴/(4 variance²).
        """
        state = self.mode.iterate(self.k)
        exact = self.mode.divergence(state, self.target)
        if (noise := self.noise) is None:
            return exact, exact
        variance, other = self.mode.variance(state), self.mode.variance(self.target)
        ratio = noise.second / variance
        base = exact + noise.second * (1 / other - 1 / variance) / 2
        lost = ratio / 2 if noise.fourth is None else (ratio / 2).min(noise.fourth / square(variance) / 4)
        return base + noise.rank * excess_over_log(ratio / noise.rank) / 2, base + lost

    def square_distance(self) -> tuple[arb, arb]:
        """From below by the means and covariances; from above by a coupling and Talagrand's inequality."""
        state = self.mode.iterate(self.k)
        exact = self.mode.square_distance(state, self.target)
        if (noise := self.noise) is None:
            return exact, exact
        variance, other = self.mode.variance(state), self.mode.variance(self.target)
        shaken, plain = root(variance + noise.second / noise.rank), root(variance)
        low = exact + noise.rank * (square(shaken - root(other)) - square(plain - root(other)))
        return low, (exact + noise.second).min(2 * other * self.divergence()[1])
