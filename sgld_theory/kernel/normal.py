"""Trusted. Terms as polynomials, by the laws of powers and logarithms.

Each function returns a polynomial that equals the operation throughout the context, or raises `Unproved`.
So a term that has a normal form is defined, and so is each of its sub-terms.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, partial

from flint import fmpq

from sgld_theory.expr.term import Relation, Term
from sgld_theory.kernel import signs
from sgld_theory.kernel.algebra import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Poly,
    Unproved,
    constant,
    fraction,
    insist,
    product,
    raised,
    shifted,
    total,
    unknown,
)
from sgld_theory.kernel.context import Context
from sgld_theory.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE


class NeedsCases(Unproved):
    """The normal form depends on the sign of `args[0]`."""

    def __str__(self) -> str:
        return "the sign of a base or an exponent is not known"


def normal(context: Context, term: Term, known: dict[Term, Poly]) -> Poly:
    """`known` gives some sub-terms' values, and gains the rest."""
    return known[term] if term in known else _parts(term)[-1].fold(partial(_operation, context), known)


@lru_cache(maxsize=2048)
def parts_of(relation: Relation) -> tuple[Term, ...]:
    """The sub-terms of its left side less its right, in the form and order in which `normal` meets them."""
    return _parts(relation.left - relation.right)


@lru_cache(maxsize=2048)
def _parts(term: Term) -> tuple[Term, ...]:
    return tuple(term.rewrite(_as_product).subterms())


def _as_product(term: Term) -> Term:
    """The same quotient, in a form that does not multiply a power out."""
    if term.op == "div" and term.args[1].op == "pow" and term.args[1].args[1].value > 0:
        base, n = term.args[1].args
        return term.args[0] * base**-n.value
    return term


def _operation(context: Context, term: Term, args: list[Poly]) -> Poly:
    match term.op, args:
        case "number", []:
            return constant(term.value)
        case "variable", [] if not term.sort:
            return unknown(term.name)
        case "pi", []:
            return raised(Atom("pi"))
        case "e", []:
            return exp(context, ONE)
        case "neg", [x]:
            return -x
        case "add", [x, y]:
            return x + y
        case "sub", [x, y]:
            return x - y
        case "mul", [x, y]:
            return x * y
        case "div", [x, y]:
            return x * power(context, y, -1)
        case "sqrt", [x]:
            return power(context, x, Fraction(1, 2))
        case "pow", [x, y]:
            return _general_power(context, x, y) if y.rational is None else power(context, x, y.rational)
        case "exp", [x]:
            return exp(context, x)
        case "log", [x]:
            return log(context, x)
        case "abs", [x]:
            return extreme(context, "max", x, -x)
        case "max" | "min", [x, *rest]:
            for y in rest:
                x = extreme(context, term.op, x, y)
            return x
    raise Unproved(f"the prover knows nothing of {term}")


def power(context: Context, p: Poly, n: Exponent) -> Poly:
    if n.denominator == 1 and n >= 0:
        return p ** int(n)
    context.require(p, NONZERO if n.denominator == 1 else POSITIVE if n < 0 else NONNEGATIVE)
    if not p:
        return ZERO
    if n.denominator > 1:
        return product(raised(atom, k * n) for atom, k in _sizes(context, p))
    context.factors(p)
    c, least, factors = p.factored
    result = shifted(ONE.scaled(1 / c) ** int(-n), tuple((atom, k * n) for atom, k in least))
    for f, k in factors:
        flip = -1 if context.has(f, NEGATIVE) else 1
        result *= raised(Atom("base", f.scaled(flip)), k * n).scaled(flip if k * n % 2 else 1)
    return result


def _sizes(context: Context, p: Poly) -> list[tuple[Atom, Exponent]]:
    """Non-negative atoms and exponents whose product is |p|, where p is not the zero polynomial."""
    c, least, factors = p.factored
    insist(c, "the formula is zero")
    context.factors(p)
    sizes: list[tuple[Atom, Exponent]] = _primes(c)
    rest = ONE  # the product of the factors of unknown sign
    for f, k in [*((raised(atom), k) for atom, k in least), *factors]:
        if context.has(f, NONNEGATIVE) or context.has(f, NONPOSITIVE) or k % 2 != 1:
            sizes.append((_size(context, f), k))
        else:  # f^k is f times an even power of |f|
            rest *= f
            sizes += [(_size(context, f), k - 1)] if k != 1 else []
    if rest == ONE:
        return sizes
    context.factors(p)
    return [*sizes, (_size(context, rest), 1)]


def _primes(c: fmpq) -> list[tuple[Atom, Exponent]]:
    return [
        (Atom("base", constant(int(prime))), side * int(k))
        for side, whole in ((1, abs(c.p)), (-1, c.q))
        for prime, k in (whole.factor() if whole.bit_length() < 64 else [(whole, 1)])
    ]


def _size(context: Context, f: Poly) -> Atom:
    p = extreme(context, "max", f, -f)
    return p.atoms[0] if len(p.atoms) == 1 and p == p.atoms[0].alone else Atom("base", p)


def log(context: Context, p: Poly) -> Poly:
    context.require(p, POSITIVE)
    parts = []
    for atom, k in _sizes(context, p):
        inside = atom.args[0] if atom.kind == "base" else raised(atom)
        parts.append(constant(k) * (atom.args[0] if atom.kind == "exp" else raised(Atom("log", inside))))
    return total(parts)


def exp(context: Context, p: Poly) -> Poly:
    result = ONE
    for monomial, c in p:
        if len(monomial) == 1 and monomial[0][0].kind == "log" and monomial[0][1] == 1:
            result *= power(context, monomial[0][0].args[0], fraction(c))
        else:
            result *= raised(Atom("exp", Poly([(monomial, fmpq(1))])), fraction(c))
    return result


def extreme(context: Context, kind: str, x: Poly, y: Poly) -> Poly:
    for order in (NONNEGATIVE, NONPOSITIVE):
        if signs.within(context.sign(x - y), order):
            return x if (order == NONNEGATIVE) == (kind == "max") else y
    if context.has(x - y, NONNEGATIVE) or context.has(x - y, NONPOSITIVE):
        return extreme(context, kind, x, y)
    return raised(Atom(kind, *sorted((x, y), key=lambda p: p.key)))


def _general_power(context: Context, x: Poly, y: Poly) -> Poly:
    if context.has(x, POSITIVE):
        return exp(context, y * log(context, x))
    if context.has(x, NEGATIVE):
        return _parity(context, y) * exp(context, y * log(context, -x))
    if not context.has(x, NULL):
        raise NeedsCases(x)
    if context.has(y, POSITIVE) or context.has(y, NULL):
        return ONE if context.sign(y) == NULL else ZERO
    raise Unproved("it divides by zero") if context.sign(y) == NEGATIVE else NeedsCases(y)


def _parity(context: Context, n: Poly) -> Poly:
    insist(context.is_integer(n), "a power of a negative number may not be whole")
    return product(raised(Atom("parity", Poly([(m, fmpq(1))]))) if m else -ONE for m, c in n if c.p % 2)


def substitute(context: Context, p: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """p with some atoms replaced, normalised afresh."""
    return _poly_value(context, p, dict(values))


def _poly_value(context: Context, p: Poly, done: dict[Atom, Poly]) -> Poly:
    powers = {pair: None for monomial in p.terms for pair in monomial}
    value = {(atom, n): power(context, _atom_value(context, atom, done), n) for atom, n in powers}
    return total(product(value[pair] for pair in monomial).scaled(c) for monomial, c in p)


def _atom_value(context: Context, atom: Atom, done: dict[Atom, Poly]) -> Poly:
    if atom not in done:
        args = [_poly_value(context, arg, done) for arg in atom.args]
        if atom.kind in ("max", "min"):
            done[atom] = extreme(context, atom.kind, *args)
        elif atom.kind in ("exp", "log", "parity"):
            done[atom] = {"exp": exp, "log": log, "parity": _parity}[atom.kind](context, args[0])
        else:
            done[atom] = raised(atom) if tuple(args) == atom.args else args[0]
    return done[atom]
