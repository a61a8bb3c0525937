"""Floating-point points that satisfy some relations, many of them on the boundary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sgld_theory.prover.counterexamples.floats import Array, Values
from sgld_theory.prover.counterexamples.schedule import Stage


@dataclass(frozen=True)
class Sample:
    """One column a point. `genes` are the choices that gave each point: where, and how far from a bound."""

    columns: dict[str, Array]
    genes: Array  # (2, variables, points)
    origin: Array  # each point's place among those that were asked for

    def __len__(self) -> int:
        return len(self.origin)

    def point(self, i: int) -> dict[str, float]:
        return {name: float(column[i]) for name, column in self.columns.items()}


@lru_cache(maxsize=64)
def random_genes(variables: int, count: int, spread: float, seed: int) -> Array:
    """A first gene below 0 or above 1 picks a bound itself. The second is the log of a distance."""
    rng = np.random.default_rng(seed)
    edge = rng.choice([0, 0.1, 0.3, 0.8, 2.0], count)
    where = rng.uniform(-edge, 1 + edge, (variables, count))
    distance = rng.normal(size=(variables, count)) * rng.choice([0.3, 1, 2], count) * spread
    simple = rng.random(count) < 0.2
    distance[:, simple] = np.log(2) * rng.integers(-1, 2, (variables, simple.sum()))
    return np.array([where, np.clip(distance, -5 * spread, 5 * spread)])


def draw(stages: Sequence[Stage], integers: frozenset[str], genes: Array, refill: bool = True) -> Sample:
    """With `refill`, points that run out of room are replaced by copies of others."""

    def choose(i: int, low: Array, high: Array, closed: tuple[Array, Array], genes: Array) -> Array:
        where, distance = genes[0, i], np.exp(genes[1, i])
        has_low, has_high = _alike(low > -np.inf), _alike(high < np.inf)
        end = _pick(has_low, low, _pick(has_high, high, 0.0))
        relative = _alike(end != 0) is not False and (end != 0) & (
            where * 1000 - np.floor(where * 1000) < 0.5
        )
        step = distance * _pick(relative, abs(end), 1.0)
        up, at_end = True, closed[0]
        if has_low is not True:
            up = np.where(has_high, has_low, has_low | (where > 0.35))
            at_end = np.where(has_low, closed[0], np.logical_not(has_high) & (where < -0.2))
        x = end + _pick(up, step, -step)
        if has_high is not False:
            x = _pick(has_low & has_high, low + (high - low) * (distance / (1 + distance)), x)
            x = np.where((where > 1) & has_high & closed[1], high, x)
        return x if at_end is False else np.where((where < 0) & at_end, end, x)

    return _build(stages, integers, genes, choose, refill)


def clip(stages: Sequence[Stage], integers: frozenset[str], targets: Array) -> Sample:
    """The points nearest to `targets` (variables, points), one variable at a time."""
    genes = np.array([targets, targets])
    return _build(stages, integers, genes, lambda i, low, high, _, g: _within(g[0, i], low, high), False)


def _build(
    stages: Sequence[Stage],
    integers: frozenset[str],
    genes: Array,
    choose: Callable[..., Array],
    refill: bool,
) -> Sample:
    count, genes = genes.shape[2], genes.copy()
    table, alive, origin = np.zeros((len(stages), count)), np.ones(count, bool), np.arange(count)
    values = Values({stage.name: row for stage, row in zip(stages, table, strict=True)})
    for i, stage in enumerate(stages):
        if fixed := [bound for bound in stage.bounds if bound.op == "=="]:
            table[i] = values(fixed[0].root)
        if not fixed or _alike(np.isfinite(table[i])) is not True:
            low, high, closed = _interval(stage, values)
            x = choose(i, low, high, closed, genes)
            if stage.name in integers:
                x = _within(np.rint(x), _pick(closed[0], np.ceil(low), np.floor(low) + 1), np.floor(high))
            table[i] = np.where(np.isfinite(table[i]), table[i], x) if fixed else x
        alive &= np.isfinite(table[i])
        if stage.name in integers:
            alive &= table[i] == np.floor(table[i])
        for relation in stage.relations:
            alive &= values.satisfy(relation)
        if not (left := np.count_nonzero(alive)):
            break
        if refill and left < count * 0.6:
            source = np.resize(np.flatnonzero(alive), count - left)
            table[:, ~alive], genes[:, : i + 1, ~alive] = table[:, source], genes[:, : i + 1, source]
            alive[:] = True
            values.known.clear()
    columns = {stage.name: row for stage, row in zip(stages, table[:, alive], strict=True)}
    return Sample(columns, genes[:, :, alive], origin[alive])


def _interval(stage: Stage, values: Values) -> tuple[Array, Array, tuple[Array, Array]]:
    low, high, low_closed, high_closed = -np.inf, np.inf, True, True
    for bound in (each for each in stage.bounds if each.op != "=="):
        slope, root, closed = values(bound.slope), values(bound.root), bound.op == ">="
        if (raises := _alike(slope > 0)) is not False:
            raises = _alike(raises & (root >= low))
            low_closed = _pick(raises, closed and low_closed | (root > low), low_closed)
            low = _pick(raises, root, low)
        if (lowers := _alike(slope < 0)) is not False:
            lowers = _alike(lowers & (root <= high))
            high_closed = _pick(lowers, closed and high_closed | (root < high), high_closed)
            high = _pick(lowers, root, high)
    return low, high, (low_closed, high_closed)


# Most conditions hold at every point or at none. They are then kept as True or False, which costs no array.


def _alike(condition: Array) -> Array:
    if not isinstance(condition, np.ndarray):
        return bool(condition)
    count = np.count_nonzero(condition)
    return condition if 0 < count < condition.size else bool(count)


def _pick(condition: Array, yes: Array, no: Array) -> Array:
    return np.where(condition, yes, no) if isinstance(condition, np.ndarray) else yes if condition else no


def _within(x: Array, low: Array, high: Array) -> Array:
    return np.minimum(np.maximum(x, low), high)
