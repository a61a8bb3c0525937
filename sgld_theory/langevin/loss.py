"""The loss and its gradient in doubles."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from sgld_theory.expr.term import ZERO, variable
from sgld_theory.langevin.formulas import W, Z, slope
from sgld_theory.langevin.formulas.numeric import numeric, numerics
from sgld_theory.langevin.formulas.stable import stable
from sgld_theory.langevin.problem import Array, Problem
from sgld_theory.langevin.problem.shape import factors

BLOCK = 2**20  # the most numbers in a temporary array, where there is a choice
_CACHED = 2**15  # so many stay in a processor's cache


class Loss:
    """f(w, z) and its averages. Coordinates run along the last axis, and z is a row: x, then y if any.

    `each` and `each_slope` act entry by entry.
    """

    def __init__(self, problem: Problem) -> None:
        self.shape, self.rows, self.d = problem.shape, problem.rows, problem.d
        each = stable(self.shape.each)
        self.each, self.each_slope = numeric(each, W, Z), numeric(slope(each, W), W, Z)
        self._each_varies, self._variables = "z" in each.names(), list(map(variable, self.shape.features))
        self._rest = numerics([stable(self.shape.rest)], self._variables)

    @cached_property
    def _slopes(self) -> Callable[..., list[Any]]:
        return numerics(self.shape.slopes, self._variables)

    def value(self, w: Array, z: Array) -> Array:
        return self._mean(np.asarray(w), np.asarray(z)[..., None, :], np.ones(1))

    def gradient(self, w: Array, z: Array) -> Array:
        return self._mean_gradient(np.asarray(w), np.asarray(z)[..., None, :], np.ones(1))

    def batch_gradient(self, w: Array, batch: Array) -> Array:
        """The mean gradient at each w, (chains, d), over its own rows of `batch`, (chains, size, width)."""
        return self._mean_gradient(w, batch, np.full(batch.shape[1], 1 / batch.shape[1]))

    def risk(self, w: Array, weights: Array | None = None) -> Array:
        """The mean loss. `weights` are counts or shares of the points; leading axes broadcast with w's."""
        return self._in_blocks(self._mean, w, weights)

    def risk_gradient(self, w: Array, weights: Array | None = None) -> Array:
        return self._in_blocks(self._mean_gradient, w, weights)

    # Below, w is (..., d), the rows are (..., samples, width), and their shares are (..., samples).

    def _mean(self, w: Array, rows: Array, shares: Array) -> Array:
        result = self._mean_each(self.each, w, rows, shares).sum(axis=-1) + np.zeros(rows.shape[:-2])
        if self.shape.rest != ZERO:
            result += (self._rest(*self._features(w, rows))[0] * shares).sum(axis=-1)
        return result

    def _mean_gradient(self, w: Array, rows: Array, shares: Array) -> Array:
        result = self._mean_each(self.each_slope, w, rows, shares) + np.zeros((*rows.shape[:-2], 1))
        for name, found in zip(self.shape.moving, self._slopes(*self._features(w, rows)), strict=True):
            pull = found * shares
            for span, other in factors(self.shape.features[name]):
                if other and not other.moves:
                    result[..., span.place] += _weighted(pull, rows[..., other.place])
                else:
                    result[..., span.place] += pull.sum(axis=-1)[..., None] * (
                        w[..., other.place] if other else 1
                    )
        return result

    def _features(self, w: Array, rows: Array) -> list[Array]:
        values = []
        for spans in self.shape.features.values():
            a, *other = (w[..., None, span.place] if span.moves else rows[..., span.place] for span in spans)
            if other and spans[0].moves > spans[1].moves and rows.ndim == 2:
                values.append(a[..., 0, :] @ other[0].T)
            else:
                values.append(np.einsum("...i,...i", a, *other) if other else a[..., 0])
        return values

    def _mean_each(self, function: Callable[..., Array], w: Array, rows: Array, shares: Array) -> Array:
        if not self._each_varies:
            return function(w, 0.0)
        return _weighted(shares, function(w[..., None, :], rows[..., : self.d]))

    def _in_blocks(self, function: Callable[..., Array], w: Array, weights: Array | None) -> Array:
        count = len(self.rows)
        weights = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
        leading = np.broadcast_shapes(np.shape(w)[:-1], weights.shape[:-1])
        states = np.broadcast_to(np.asarray(w, dtype=float), (*leading, self.d)).reshape(-1, self.d)
        shares = np.broadcast_to(weights / weights.sum(axis=-1, keepdims=True), (*leading, count))
        shares = shares.reshape(-1, count)
        size = max(1, _CACHED // count // max(self.d * self._each_varies, len(self.shape.moving), 1))
        blocks = (slice(i, i + size) for i in range(0, max(len(states), 1), size))
        result = np.concatenate([function(states[block], self.rows, shares[block]) for block in blocks])
        return result.reshape(leading + result.shape[1:])[()]


def _weighted(weights: Array, rows: Array) -> Array:
    return weights @ rows if rows.ndim == 2 else (weights[..., None, :] @ rows)[..., 0, :]
