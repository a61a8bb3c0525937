"""Values that a user gives to a derivation's parameters, and what they do to a problem."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

import mpmath

from sgld_theory.errors import InputError
from sgld_theory.expr.evaluate import Point, Undefined, approximate, exact
from sgld_theory.expr.reader import read_term
from sgld_theory.expr.term import Term
from sgld_theory.proof.bound import Value
from sgld_theory.proof.derivation import Derivation

if TYPE_CHECKING:
    from sgld_theory.langevin.problem import Problem

_FIELDS = {
    "inverse_temperature": "beta",
    "step_size": "eta",
    "steps": "k",
    "sample_size": "n",
    "batch_size": "batch",
}
_CONSTANTS = {
    "loss_at_origin": "A",
    "gradient_at_origin": "B",
    "smoothness": "M",
    "dissipativity": "m",
    "dissipativity_offset": "b",
    "gradient_spread": "G",
    "gradient_noise": "delta",
    "start_log_moment": "kappa0",
    "start_log_density": "log_p0_sup",
    "spectral_gap": "lambda_star",
    "log_sobolev": "c_LS",
}
_BITS = 3000  # a value beyond 2^±3000 is not written as a fraction


def read(settings: Mapping[str, object]) -> dict[str, Value]:
    return {str(name): _number(str(name), value) for name, value in settings.items()}


def value_at(term: Term, point: Point) -> Value:
    """Exact where the value is rational, and otherwise good to 30 digits."""
    if term.op == "variable":
        return point[term.name]
    rational = exact(term, point)
    return approximate(term, point) if rational is None else rational


def applied(derivation: Derivation, problem: Problem, settings: Mapping[str, Value]) -> Problem:
    """The problem as its file would be with these values in it, so that it is certified afresh."""
    fields, constants = {}, dict(problem.overrides)
    for name, value in settings.items():
        symbol = derivation.symbols.get(name)
        if symbol is None or symbol.means is None or symbol.kind == "quantity":
            continue
        meaning, rational = str(symbol.means), _rational(value)
        if meaning in _FIELDS and rational is not None:
            fields[_FIELDS[meaning]] = rational
        elif meaning in _CONSTANTS and rational is not None:
            constants[_CONSTANTS[meaning]] = rational
        elif meaning in _FIELDS or (meaning in _CONSTANTS and not _is_far_and_safe(meaning, value)):
            raise InputError(f"{name} is beyond the range that a problem can have")
        elif meaning not in _CONSTANTS:
            raise InputError(f"{name} is the problem's {meaning}: change the problem, or leave it out")
    return problem.replace(**fields, overrides=constants)


def is_unchecked(derivation: Derivation, name: str, value: Value) -> bool:
    """Whether a setting stands for something in the problem, and yet `applied` could not put it there."""
    symbol = derivation.symbols[name]
    return symbol.kind == "quantity" or (symbol.means is not None and _rational(value) is None)


def _is_far_and_safe(meaning: str, value: Value) -> bool:
    """Whether a value of extreme size errs toward a weaker bound."""
    return meaning != "dissipativity" and (0 < value < 1 if meaning == "spectral_gap" else value > 1)


def _number(name: str, value: object) -> Value:
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
        return value
    if isinstance(value, float | Decimal) and math.isfinite(value):
        value = str(value)
    if not isinstance(value, str):
        raise InputError(f"{name} must be a finite number, or text such as '1/3', not {value!r}")
    try:
        term = read_term(value)
        if term.names():
            raise InputError(f"it must be a number, but it uses {min(term.names())}")
        number = value_at(term, {})
    except (InputError, Undefined) as error:
        raise InputError(f"the value of {name}: {error}") from None
    if isinstance(number, mpmath.mpf) and not mpmath.isfinite(number):
        raise InputError(f"the value of {name} is too large to hold")
    return number


def _rational(value: Value) -> Fraction | None:
    if isinstance(value, Fraction | int):
        return Fraction(value)
    sign, mantissa, exponent, _ = value._mpf_
    return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent) if abs(exponent) < _BITS else None
