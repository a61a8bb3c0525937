"""Trusted. Polynomials with rational exponents, in atoms such as x, log(x + 1) and the base of sqrt(x + y).

Arithmetic here is valid at every point where its operands are defined. `Context` sees to it that they are.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from math import floor, lcm
from operator import mul
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from sgld_theory.expr.sharing import shared
from sgld_theory.expr.term import Term, apply, e, number, pi, variable

Exponent: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple["Atom", Exponent], ...]  # sorted, without zero exponents

_MAX_PRODUCT = 60_000  # pairs of terms in one multiplication
_MAX_BITS = 40_000  # of a power of a coefficient
_MAX_NESTING = 100  # of atoms within atoms. Sums and products, however long, add nothing to it.
RATIONAL = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")


class Unproved(Exception):
    """A rule was asked for something that it cannot justify."""


def insist(condition: object, otherwise: str) -> None:
    """A side condition."""
    if not condition:
        raise Unproved(otherwise)


@contextmanager
def refusing(otherwise: str, place: str = "") -> Iterator[None]:
    """Data that makes a check fail in any way proves nothing."""
    try:
        yield
    except Exception as error:
        raise Unproved(place + (str(error) if isinstance(error, Unproved) else otherwise)) from error


class Atom(str):
    """An indivisible factor. As a string it is a key that spells out its whole structure.

    `kind` is "variable", "pi", "exp", "log", "max", "min", "parity" ((-1)^n) or "base". A base equals its
    argument: it is what a root or a denominator holds, and is multiplied out once its exponent reaches 1.
    Equal atoms may stand in for each other, so a deduction's have a kind that no proof can write: "term".
    """

    kind: str
    args: tuple[Poly, ...]
    name: str
    names: frozenset[str]
    depth: int

    def __new__(cls, kind: str, *args: Poly, name: str = "") -> Atom:
        self = super().__new__(cls, f"{kind}({name!r}{''.join(',' + arg.key for arg in args)})")
        self.kind, self.args, self.name = kind, args, name
        self.names = frozenset([name] if kind == "variable" else []).union(*(arg.names for arg in args))
        self.depth = 1 + max((atom.depth for arg in args for atom in arg.atoms), default=0)
        insist(self.depth <= _MAX_NESTING, "roots, logarithms and the like are nested too deeply")
        return self

    @cached_property
    def alone(self) -> Poly:
        """As a polynomial, in which even a base is not multiplied out."""
        return Poly([(((self, 1),), fmpq(1))])

    def power(self, n: Exponent) -> Term:
        if self.kind == "exp" and self.names:
            return apply("exp", (self.args[0] * constant(n)).term)
        return self.term if n == 1 else apply("sqrt", self.term) if 2 * n == 1 else self.term**n

    @cached_property
    def term(self) -> Term:
        args = [arg.term for arg in self.args]
        if self.kind == "base":
            return args[0]
        if self.kind == "parity":
            return number(-1) ** args[0]
        if self.kind == "exp" and self.args[0] == ONE:
            return e
        return variable(self.name) if self.kind == "variable" else apply(self.kind, *args) if args else pi


class Poly:
    """A sum of rational multiples of monomials. Never changed once built."""

    def __init__(self, terms: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        total: dict[Monomial, fmpq] = {}
        for monomial, coefficient in terms:
            old = total.get(monomial)
            total[monomial] = coefficient if old is None else old + coefficient
        self.terms = total if all(total.values()) else {monomial: c for monomial, c in total.items() if c}

    def __iter__(self) -> Iterator[tuple[Monomial, fmpq]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return str(self.term)

    @shared
    def __add__(self, other: Poly) -> Poly:
        result = Poly()
        terms = result.terms = dict(self.terms)
        for monomial, c in other:
            terms[monomial] = c = terms[monomial] + c if monomial in terms else c
            if not c:
                del terms[monomial]
        return result

    @shared
    def __neg__(self) -> Poly:
        return self.scaled(-1)

    @shared
    def __sub__(self, other: Poly) -> Poly:
        return self + -other

    @shared
    def __mul__(self, other: Poly) -> Poly:
        if len(self) * len(other) > _MAX_PRODUCT:
            raise Unproved("the formula is too large to multiply out")
        pairs = itertools.product(self.terms.items(), other.terms.items())
        return Poly([(monomial, c * d * k) for (m, c), (n, d) in pairs for monomial, k in _product(m, n)])

    @shared
    def __pow__(self, n: int) -> Poly:
        if n < 0 or any(abs(c) != 1 and c.height_bits() * n > _MAX_BITS for _, c in self):
            raise Unproved("the power is too large to multiply out")
        if n < 2:
            return self if n else ONE
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half

    def scaled(self, factor: fmpq | int) -> Poly:
        return self if factor == 1 else Poly([(monomial, c * factor) for monomial, c in self.terms.items()])

    @cached_property
    def factored(self) -> tuple[fmpq, Monomial, list[tuple[Poly, int]]]:
        """(c, m, [(f, k), ...]) with self = c * m * the product of each f^k."""
        return _factor(self)

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.terms)) + sum([int(c.p) for c in self.terms.values()])

    @cached_property
    def key(self) -> str:
        return "+".join(f"{c}{''.join(f'*{a}^{n}' for a, n in m)}" for m, c in sorted(self))

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(sorted({atom for monomial in self.terms for atom, _ in monomial}))

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset().union(*[atom.names for atom in self.atoms])

    @cached_property
    def rational(self) -> Fraction | None:
        """The value, if there are no atoms."""
        return None if self.atoms else fraction(self.terms.get((), fmpq(0)))

    @cached_property
    def monic(self) -> tuple[fmpq, Poly]:
        """(c, q) with self = c*q, where q is the same for all multiples of self."""
        lead = self.terms[max(self.terms)] if self else fmpq(1)
        return lead, self if lead == 1 else self.scaled(1 / lead)

    @cached_property
    def term(self) -> Term:
        total = None
        for monomial, c in sorted(self, key=lambda item: (item[1] < 0, item[0])):
            above = [number(int(abs(c.p)))] * (abs(c.p) != 1) + [
                a.power(n) for a, n in monomial if n > 0 or a.kind == "exp"
            ]
            below = [number(int(c.q))] * (c.q != 1) + [
                a.power(-n) for a, n in monomial if n < 0 and a.kind != "exp"
            ]
            part = reduce(mul, above or [number(1)])
            part = part / reduce(mul, below) if below else part
            total = (part if c > 0 else -part) if total is None else total + part if c > 0 else total - part
        return number(0) if total is None else total


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def rational(text: str) -> fmpq:
    insist(RATIONAL.fullmatch(text), "a number is malformed")
    return fmpq(text)


@lru_cache(maxsize=4096)
def constant(value: Fraction | int) -> Poly:
    return Poly([((), fmpq(value.numerator, value.denominator))])


@lru_cache(maxsize=4096)
def raised(atom: Atom, n: Exponent = 1) -> Poly:
    return Poly(_product((), ((atom, n),)))


@lru_cache(maxsize=4096)
def unknown(name: str) -> Poly:
    return raised(Atom("variable", name=name))


def total(parts: Iterable[Poly]) -> Poly:
    return Poly(term for part in parts for term in part)


def product(parts: Iterable[Poly]) -> Poly:
    factors = list(parts)
    return reduce(mul, factors) if factors else ONE


class _Root(Fraction):
    """An exponent that is not whole. A fraction's hash is slow, and monomials are hashed all the time."""

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    _hash = cached_property(Fraction.__hash__)


@lru_cache(maxsize=1024)
def _exponent(numerator: int, denominator: int) -> Exponent:
    return _Root(numerator, denominator) if numerator % denominator else numerator // denominator


@lru_cache(maxsize=2048)
def _product(first: Monomial, second: Monomial) -> tuple[tuple[Monomial, fmpq], ...]:
    powers = dict(first)
    for atom, n in second:
        powers[atom] = powers[atom] + n if atom in powers else n
    kept, whole = [], []
    for atom, n in sorted(powers.items()):
        if atom.kind == "base" and (n >= 1 or (n < 0 and not atom.args[0].atoms)):
            base = atom.args[0] if n > 0 else ONE.scaled(1 / atom.args[0].terms[()])
            whole.append(base ** abs(floor(n)))
            n -= floor(n)
        if n:
            kept.append((atom, n if type(n) is int else _exponent(n.numerator, n.denominator)))
    terms = [(tuple(kept), fmpq(1))]
    return tuple(product([Poly(terms), *whole]) if whole else terms)


@shared
def content(p: Poly) -> tuple[Monomial, Poly]:
    """(m, q) with p = m*q, where m holds each atom's least exponent. This clears all denominators."""
    rows = [dict(monomial) for monomial in p.terms]
    least = tuple((atom, n) for atom in p.atoms if (n := min(row.get(atom, 0) for row in rows)))
    return least, shifted(p, tuple((atom, -n) for atom, n in least))


def shifted(p: Poly, monomial: Monomial) -> Poly:
    """p times a monomial, whose exponents are added before any base is multiplied out."""
    return Poly((n, c * k) for m, c in p for n, k in _product(m, monomial)) if monomial else p


@lru_cache(maxsize=4096)
def _factor(p: Poly) -> tuple[fmpq, Monomial, list[tuple[Poly, int]]]:
    least, rest = content(p)
    if len(rest) < 2:
        monomial, c = next(iter(rest), ((), fmpq(0)))
        return c, least, [(Poly([(monomial, fmpq(1))]), 1)] if monomial else []
    rows = [dict(monomial) for monomial in rest.terms]
    roots = {atom: lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in rest.atoms}
    degrees = [tuple(int(row.get(atom, 0) * root) for atom, root in roots.items()) for row in rows]
    if len(rest) > 400 or max(map(max, degrees)) > 40:
        return rest.monic[0], least, [(rest.monic[1], 1)]
    ring: Any = fmpq_mpoly_ctx.get(("x", len(roots)))
    c, factors = ring.from_dict(dict(zip(degrees, rest.terms.values(), strict=True))).factor()

    def restored(f: Any) -> Poly:
        return Poly(
            (monomial, d * k)
            for row, d in f.terms()
            for monomial, k in _product(
                (), tuple((a, _exponent(int(n), roots[a])) for a, n in zip(roots, row, strict=True) if n)
            )
        )

    return c, least, [(restored(f), int(k)) for f, k in factors]


ZERO, ONE = constant(0), constant(1)
