"""Terms in floating point, at many points at once. This guides the search and decides nothing."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache, lru_cache, reduce
from itertools import cycle
from math import erfc
from operator import add
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from sgld_theory.expr.evaluate import COMPARE
from sgld_theory.expr.term import ZERO, Relation, Term

Array: TypeAlias = Any
_TOLERANCE = 1e-13
_OPERATIONS: dict[str, Any] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": lambda x, y: x / _nonzero(y),
    "pow": np.power,
    "neg": np.negative,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": lambda x: np.log(_nonzero(x)),
    "abs": np.abs,
    "erfc": np.vectorize(erfc, otypes=[float]),
    "max": lambda *xs: reduce(np.maximum, xs),
    "min": lambda *xs: reduce(np.minimum, xs),
    "pi": lambda: np.float64(np.pi),
    "e": lambda: np.float64(np.e),
}
_NOT_SUMS = {"number", "variable", *_OPERATIONS} - {"add", "sub", "neg"}


def to_float(value: Fraction | int | fmpq) -> np.float64:
    try:
        return np.float64(int(value.numerator) / int(value.denominator))
    except OverflowError:
        return np.float64(np.inf if value > 0 else -np.inf)


@cache
def _errors() -> list[float]:
    rng = np.random.default_rng(0)
    return [1 + (2 * rng.integers(2) - 1) * rng.uniform(2e-15, 8e-15) for _ in range(512)]


def _nonzero(x: Array) -> Array:
    return x if np.count_nonzero(x) == np.size(x) else np.where(x == 0, np.nan, x)


class Values:
    """The values of terms, given the variables'. If `noisy`, each operation is rounded more coarsely."""

    def __init__(self, columns: Mapping[str, Array], noisy: bool = False) -> None:
        self.columns, self.noise = columns, cycle(_errors()) if noisy else None
        self.known: dict[Term, Array] = {}

    def __call__(self, term: Term) -> Array:
        value = self.known.get(term)
        return term.fold(self._value, self.known) if value is None else value

    def _value(self, term: Term, args: list[Array]) -> Array:
        if term.op in ("number", "variable"):
            return to_float(term.value) if term.op == "number" else self.columns[term.name]
        value = _OPERATIONS[term.op](*args)
        return value * next(self.noise) if self.noise and value.ndim else value

    def size(self, term: Term) -> Array:
        """What the value would be if nothing cancelled in its outer sum."""
        if term.op in _NOT_SUMS:
            return abs(self(term))
        return term.fold(lambda part, args: reduce(add, args) if args else abs(self(part)), closed=_NOT_SUMS)

    def satisfy(self, relation: Relation) -> Array:
        if (
            relation.left.op in _NOT_SUMS and relation.op != "!=" and relation.right == ZERO
        ):  # nothing cancels
            return COMPARE[relation.op](self(relation.left), 0.0)
        gap = self(relation.left) - self(relation.right)
        slack = _TOLERANCE * np.minimum(self.size(relation.left) + self.size(relation.right), 1e300)
        if relation.op in ("==", "!="):
            return np.abs(gap) <= slack if relation.op == "==" else np.abs(gap) > slack
        gap = gap if ">" in relation.op else -gap
        return gap >= -slack if "=" in relation.op else gap > slack


class _Typical(dict[str, Array]):
    def __missing__(self, name: str) -> Array:
        return np.float64(0.7)


@lru_cache(maxsize=4096)
def at_ones(term: Term) -> float:
    """The value where each variable is a little below 1: a guess at the term's sign."""
    return float(Values(_Typical())(term))
