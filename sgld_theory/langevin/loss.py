"""The loss and its gradient in doubles."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from sgld_theory.expr.calculus import derivative
from sgld_theory.expr.term import ONE, ZERO, Term, apply, exp, log, variable
from sgld_theory.langevin.problem import Array, Problem

W, Z, U = variable("w"), variable("z"), variable("u")
BLOCK = 2**20  # the most numbers in a temporary array, where there is a choice


def slope(term: Term, x: Term) -> Term:
    """d(term)/dx, through max, min and abs too: select(c, p, q) in the result is p if c > 0, else q."""
    slopes: dict[Term, Term] = {}
    for part in term.subterms():
        inner = [slopes[arg] for arg in part.args]
        if part == x:
            slopes[part] = ONE
        elif all(s == ZERO for s in inner):
            slopes[part] = ZERO
        elif part.op == "abs":
            slopes[part] = apply("select", part.args[0], inner[0], -inner[0])
        elif part.op == "select":
            slopes[part] = apply("select", part.args[0], *inner[1:])
        elif part.op in ("max", "min"):
            best, result = part.args[0], inner[0]
            for arg, s in zip(part.args[1:], inner[1:], strict=True):
                result = apply("select", arg - best if part.op == "max" else best - arg, s, result)
                best = apply(part.op, best, arg)
            slopes[part] = result
        else:
            holes = {variable(f"_{i}"): arg for i, arg in enumerate(part.args)}
            varying = {hole: s for hole, s in zip(holes, inner, strict=True) if s != ZERO}
            outer = part.with_args(*(h if h in varying or arg.args else arg for h, arg in holes.items()))
            if part.op == "pow" and inner[1] == ZERO and part.args[1].op != "number":
                partials = [part.args[1] * part.args[0] ** (part.args[1] - 1)]  # defined at a base of 0
            else:
                partials = [derivative(outer, hole).substitute(holes) for hole in varying]
            pieces = zip(partials, varying.values(), strict=True)
            slopes[part] = reduce(
                Term.__add__, (s if p == ONE else p if s == ONE else p * s for p, s in pieces)
            )
    return slopes[term]


def _sigmoid(x: Any) -> Any:
    small = np.exp(-np.abs(x))
    return np.where(x >= 0, 1.0, small) / (1 + small)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "pi": lambda: np.pi,
    "e": lambda: np.e,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": lambda x, y: x**y,
    "neg": np.negative,
    "max": lambda *xs: reduce(np.maximum, xs),
    "min": lambda *xs: reduce(np.minimum, xs),
    "select": lambda condition, x, y: np.where(condition > 0, x, y),
    "sigmoid": _sigmoid,
    "softplus": lambda x: np.logaddexp(0, x),
    **{name: getattr(np, name) for name in ("sqrt", "exp", "log", "abs", "sin", "cos", "tanh")},
}


def stable(term: Term) -> Term:
    """An equal term, with logs and ratios of exponentials as softplus and sigmoid, which cannot overflow."""
    return term.rewrite(_stable)


def _stable(part: Term) -> Term:
    first, last = (part.args[0], part.args[-1]) if part.args else (part, part)
    if part.op == "pow" and first.op == "e":
        return exp(last)
    if part.op == "log" and last.op == "sigmoid":
        return -apply("softplus", -last.args[0])
    if part.op == "log" and last.op == "sub" and last.args[0] == ONE and last.args[1].op == "sigmoid":
        return -apply("softplus", last.args[1].args[0])
    if part.op == "log" and "exp" in _operations(last) and (power := _logarithm(last)) is not None:
        return power
    if part.op == "div" and {"exp", "add"} <= _operations(last) and (power := _logarithm(last)) is not None:
        x, y = (_logarithm(last.args[0]), _logarithm(last.args[1])) if last.op == "add" else (None, None)
        if x is not None and y is not None and first in last.args:
            return apply("sigmoid", _minus(x, y) if first == last.args[0] else _minus(y, x))
        share = apply("sigmoid", -power.args[0]) if power.op == "softplus" else exp(-power)
        return share if first == ONE else first * share
    return part


def _operations(term: Term) -> set[str]:
    return {part.op for part in term.subterms()}


def _minus(x: Term, y: Term) -> Term:
    return x if y == ZERO else -y if x == ZERO else x - y


def _logarithm(term: Term) -> Term | None:
    """The log of a sum, product, ratio or power of exponentials and positive numbers."""
    if term.op == "exp":
        return term.args[0]
    if term.op == "number" and term.value > 0:
        return ZERO if term == ONE else log(term)
    if term.op == "pow" and term.args[1].op == "number":
        return None if (base := _logarithm(term.args[0])) is None else term.args[1] * base
    if term.op not in ("add", "mul", "div"):
        return None
    x, y = map(_logarithm, term.args)
    if x is None or y is None:
        return None
    if term.op != "add":
        return x + y if term.op == "mul" else _minus(x, y)
    x, y = (y, x) if y == ZERO else (x, y)
    return apply("softplus", y) if x == ZERO else x + apply("softplus", y - x)


def numeric(term: Term, *variables: Term) -> Callable[..., Array]:
    """The term as a NumPy function of `variables`. The result has their broadcast shape."""
    slots = {x: i for i, x in enumerate(variables)}
    constants: list[Any] = []
    program = []
    for part in term.subterms():
        if part not in slots:
            slots[part] = len(slots)
            constants.append(np.float64(part.value))
            if part.op != "number":
                program.append((slots[part], _OPERATIONS[part.op], [slots[arg] for arg in part.args]))

    def evaluate(*arguments: Any) -> Array:
        values = [*(np.asarray(x, dtype=float) for x in arguments), *constants]
        for slot, operation, inputs in program:
            values[slot] = operation(*[values[i] for i in inputs])
        return values[slots[term]] + np.zeros(np.broadcast(*arguments).shape)

    return evaluate


class Loss:
    """f(w, z) and its averages over the problem's points. Coordinates run along the last axis.

    `each`, `each_slope` (of w and z), `margin` and `margin_slope` (of u) act entry by entry.
    """

    def __init__(self, problem: Problem) -> None:
        each, margin = stable(problem.each or ZERO), stable(problem.margin or ZERO)
        self.points = problem.points
        self.each, self.each_slope = numeric(each, W, Z), numeric(slope(each, W), W, Z)
        self.margin, self.margin_slope = numeric(margin, U), numeric(slope(margin, U), U)
        self._each_varies, self._has_margin = "z" in each.names(), problem.margin is not None

    def value(self, w: Array, z: Array) -> Array:
        return self.each(w, z).sum(axis=-1) + self.margin(np.vecdot(w, z))

    def gradient(self, w: Array, z: Array) -> Array:
        return self.each_slope(w, z) + self.margin_slope(np.vecdot(w, z))[..., None] * z

    def batch_gradient(self, w: Array, batch: Array) -> Array:
        """The mean gradient at each w, (chains, d), over its own rows of `batch`, (chains, size, d)."""
        if self._each_varies:
            result = self.each_slope(w[:, None], batch).mean(axis=1)
        else:
            result = self.each_slope(w, 0.0)
        if self._has_margin:
            slopes = self.margin_slope(batch @ w[:, :, None])
            result += (slopes.transpose(0, 2, 1) @ batch)[:, 0] / batch.shape[1]
        return result

    def risk(self, w: Array, weights: Array | None = None) -> Array:
        """The mean loss. `weights` are counts or shares of the points; leading axes broadcast with w's."""
        return self._in_blocks(self._risk, w, weights)

    def risk_gradient(self, w: Array, weights: Array | None = None) -> Array:
        return self._in_blocks(self._risk_gradient, w, weights)

    def _risk(self, w: Array, shares: Array) -> Array:
        result = self._mean_each(self.each, w, shares).sum(axis=-1)
        return result + np.vecdot(self.margin(w @ self.points.T), shares) if self._has_margin else result

    def _risk_gradient(self, w: Array, shares: Array) -> Array:
        result = self._mean_each(self.each_slope, w, shares)
        if self._has_margin:
            result += (self.margin_slope(w @ self.points.T) * shares) @ self.points
        return result

    def _mean_each(self, function: Callable[..., Array], w: Array, shares: Array) -> Array:
        if not self._each_varies:
            return function(w, 0.0)
        return (shares[:, None] @ function(w[:, None], self.points))[:, 0]

    def _in_blocks(self, function: Callable[[Array, Array], Array], w: Array, weights: Array | None) -> Array:
        count, dimension = self.points.shape
        weights = np.ones(count) if weights is None else np.asarray(weights, dtype=float)
        leading = np.broadcast_shapes(np.shape(w)[:-1], weights.shape[:-1])
        rows = np.broadcast_to(np.asarray(w, dtype=float), (*leading, dimension)).reshape(-1, dimension)
        shares = np.broadcast_to(weights / weights.sum(axis=-1, keepdims=True), (*leading, count))
        shares = shares.reshape(-1, count)
        size = max(1, BLOCK // (self.points.size if self._each_varies else count))
        starts = range(0, max(len(rows), 1), size)
        result = np.concatenate([function(rows[i : i + size], shares[i : i + size]) for i in starts])
        return result.reshape(leading + result.shape[1:])[()]
