"""A smooth formula in w and z as an exact polynomial plus a rest, so that what cancels does so exactly."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from sgld_theory.expr.evaluate import Undefined, ball, exact
from sgld_theory.expr.term import ONE, ZERO, Term, apply, exp, log, number
from sgld_theory.langevin.loss import W, Z, slope, stable

Polynomial: TypeAlias = Any  # flint's, over the rationals

_RING = fmpq_mpoly_ctx.get(("w", "z"), "lex")
X, Y = _RING.gens()  # w and z as polynomials
_MAX_DEGREE = 32


def constant(value: Fraction | int) -> Polynomial:
    return _RING.constant(fmpq(value.numerator, value.denominator))


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def coefficient(polynomial: Polynomial, power: int) -> Polynomial:
    """The polynomial in z that multiplies w^power."""
    return _RING.from_dict({(0, j): c for (i, j), c in polynomial.to_dict().items() if i == power})


def as_term(polynomial: Polynomial) -> Term:
    """In Horner's form."""
    for generator, variable, degree in zip((X, Y), (W, Z), polynomial.degrees(), strict=True):
        if degree > 0:
            quotient, remainder = divmod(polynomial, generator)
            return _plus(_times(as_term(quotient), variable), as_term(remainder))
    return number(fraction(polynomial(0, 0)))


@lru_cache(maxsize=4096)
def as_polynomial(term: Term) -> Polynomial | None:
    if term.op in ("number", "variable"):
        return X if term == W else Y if term == Z else constant(term.value)
    if term.op not in ("add", "sub", "mul", "div", "neg", "pow"):
        return None
    first, second = as_polynomial(term.args[0]), as_polynomial(term.args[-1])
    if first is None or second is None:
        return None
    if term.op == "div":
        return first / second if second.total_degree() == 0 else None
    if term.op == "pow":
        power = term.args[1].value
        natural = term.args[1].op == "number" and power.denominator == 1 and power >= 0
        return (
            first ** int(power)
            if natural and power * max(int(first.total_degree()), 1) <= _MAX_DEGREE
            else None
        )
    if term.op == "mul":
        return first * second if first.total_degree() + second.total_degree() <= _MAX_DEGREE else None
    return first + second if term.op == "add" else first - second if term.op == "sub" else -first


def _plus(x: Term, y: Term) -> Term:
    return y if x == ZERO else x if y == ZERO else x + y


def _times(x: Term, y: Term) -> Term:
    return ZERO if ZERO in (x, y) else y if x == ONE else x if y == ONE else x * y


def tidy(term: Term) -> Term:
    """An equal term, defined at the same points, with numbers and affine parts in a standard form."""
    return stable(term).rewrite(_tidy)


def _tidy(term: Term) -> Term:
    if term.op == "select" and term.args[0].op == "number":
        return term.args[1 if term.args[0].value > 0 else 2]
    if term.args and all(arg.op == "number" for arg in term.args):
        try:
            if (value := exact(term, {})) is not None:
                return number(value)
        except Undefined:
            return term
    if term.op == "tanh":  # whose slope, 1 − tanh², would not be seen to decay
        return 2 * apply("sigmoid", _tidy(2 * term.args[0])) - 1
    if term.op in ("max", "min"):
        return reduce(lambda x, y: apply(term.op, x, y), term.args)
    if term.op == "softplus" and (inner := Form.of(term.args[0])).polynomial.total_degree() <= 1:
        return term.with_args(inner.term)  # in the log of a mixture of Gaussians, the squares cancel
    polynomial = as_polynomial(term) if term.args else None
    return as_term(polynomial) if polynomial is not None and polynomial.total_degree() <= 1 else term


def is_zero(term: Term) -> bool:
    """Whether exact algebra reduces the term to 0."""
    term = Form.of(tidy(term)).term
    if (polynomial := as_polynomial(term)) is not None:
        return bool(polynomial.is_zero())
    if not term.names() and not ball(term, {}).contains(0):
        return False
    from sgld_theory.expr.symbolic import to_sympy

    spelt = term.rewrite(lambda part: log(1 + exp(part.args[0])) if part.op == "softplus" else part)
    return bool(to_sympy(spelt).expand() == 0)


def summands(term: Term) -> list[Term]:
    """Terms that add up to `term`, with constant factors multiplied in."""
    first, second = (term.args[0], term.args[-1]) if term.args else (term, term)
    if as_polynomial(term) is not None:
        return [term]
    if term.op == "add":
        return summands(first) + summands(second)
    if term.op in ("sub", "neg"):
        return (summands(first) if term.op == "sub" else []) + [-part for part in summands(second)]
    if term.op in ("mul", "div") and second.op == "number":
        return [term.with_args(part, second) for part in summands(first)]
    if term.op == "mul" and first.op == "number":
        return [first * part for part in summands(second)]
    return [term]


def total(terms: list[Term]) -> Term:
    return reduce(_plus, terms, ZERO)


@dataclass(frozen=True, eq=False)
class Form:
    polynomial: Polynomial
    rest: Term = ZERO

    @staticmethod
    def of(term: Term) -> Form:
        parts = [(part, as_polynomial(part)) for part in summands(term)]
        polynomial = sum((p for _, p in parts if p is not None), constant(0))
        return Form(polynomial, total([part for part, p in parts if p is None]))

    @cached_property
    def term(self) -> Term:
        return _plus(as_term(self.polynomial), self.rest)

    @cached_property
    def slope(self) -> Form:
        return Form(self.polynomial.derivative(0), slope(self.rest, W))

    @cached_property
    def varies(self) -> bool:
        """Whether it depends on z."""
        return self.polynomial.degrees()[1] > 0 or "z" in self.rest.names()

    @property
    def degree(self) -> int:
        """Of the polynomial, in w."""
        return int(self.polynomial.degrees()[0])

    def __neg__(self) -> Form:
        return Form(-self.polynomial, ZERO if self.rest == ZERO else -self.rest)

    def __add__(self, other: Polynomial) -> Form:
        return Form(self.polynomial + other, self.rest)

    def __mul__(self, other: Polynomial) -> Form:
        return Form(self.polynomial * other, _times(as_term(other), self.rest))
