"""Formulas as NumPy functions."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from sgld_theory.expr.term import Term


def _sigmoid(x: Any) -> Any:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-x))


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


def numerics(terms: Sequence[Term], variables: Sequence[Term]) -> Callable[..., list[Any]]:
    """The terms as one function of `variables`, which works out once what they share."""
    memory: list[Any] = [None] * len(variables)
    program = []

    def place(part: Term, args: list[int]) -> int:
        if part.op != "number":
            program.append((len(memory), _OPERATIONS[part.op], args))
        memory.append(np.float64(part.value))
        return len(memory) - 1

    places = {x: i for i, x in enumerate(variables)}
    results = [term.fold(place, places) for term in terms]

    def evaluate(*arguments: Any) -> list[Any]:
        values = [*(np.asarray(x, dtype=float) for x in arguments), *memory[len(variables) :]]
        for slot, operation, inputs in program:
            values[slot] = operation(*[values[i] for i in inputs])
        return [values[slot] for slot in results]

    return evaluate


def numeric(term: Term, *variables: Term) -> Callable[..., Any]:
    """The term as a function of `variables`. The result has their broadcast shape."""
    evaluate = numerics([term], variables)
    return lambda *arguments: evaluate(*arguments)[0] + np.zeros(np.broadcast(*arguments).shape)
