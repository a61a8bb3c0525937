"""Bounds that an atom may be moved to, in the order in which they are worth trying."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

import numpy as np

from sgld_theory.kernel import signs
from sgld_theory.kernel.algebra import ONE, ZERO, Atom, Exponent, Poly, Unproved, constant, raised
from sgld_theory.kernel.normal import power, substitute
from sgld_theory.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from sgld_theory.kernel.theories import lemmas
from sgld_theory.prover.tactics.branch import Branch, seen


@dataclass(frozen=True)
class Move:
    """`fact` is slope*atom^degree + rest. If `rooted`, lower powers of the atom move too."""

    atom: Atom
    fact: Poly
    degree: Exponent
    slope: Poly
    rest: Poly
    rooted: bool = False


@lru_cache(maxsize=4096)
def coefficients(p: Poly, x: Atom) -> dict[Exponent, Poly]:
    rows: dict[Exponent, list] = {}
    for monomial, c in p:
        n = next((n for atom, n in monomial if atom == x), 0)
        rows.setdefault(n, []).append((tuple(pair for pair in monomial if pair[0] != x), c))
    return {n: Poly(terms) for n, terms in rows.items()}


def by_powers(p: Poly, x: Atom, degree: Exponent) -> dict[int, Poly]:
    """The coefficients of p as a polynomial in x^degree. They may hold lower powers of x."""
    parts: dict[int, Poly] = {}
    for n, part in coefficients(p, x).items():
        parts[n // degree] = parts.get(n // degree, ZERO) + (
            part * raised(x, n % degree) if n % degree else part
        )
    return parts


def unit(p: Poly, x: Atom, *more: Exponent) -> Exponent:
    """The greatest power of x in which p is a polynomial, and of which `more` are multiples."""
    exponents = [*coefficients(p, x), *more]
    below = lcm(*(n.denominator for n in exponents))
    return (
        Fraction(gcd(*(int(n * below) for n in exponents)), below)
        if below > 1 or x.kind == "exp" or more
        else 1
    )


@lru_cache(maxsize=4096)
def as_move(fact: Poly, x: Atom, leading: bool = False) -> Move | None:
    """The fact as a bound on x, if it holds one power of x; or, if `leading`, on its highest power."""
    parts = coefficients(fact, x)
    degree = max(parts, default=0)
    if degree <= 0 or min(parts) < 0 or (len(parts) - (0 in parts) > 1 and not leading):
        return None
    rest = Poly(term for term in fact if (x, degree) not in term[0])
    return Move(x, fact, degree, parts[degree], rest)


def _variants(p: Poly, fact: Poly, x: Atom) -> Iterator[Move]:
    if move := as_move(fact, x, leading=True):
        if x not in move.rest.atoms and unit(p, x, move.degree) != move.degree:
            yield replace(move, rooted=True)
        if max(coefficients(p, x)) >= move.degree:
            yield move


def known_moves(branch: Branch, p: Poly, wanted: int, used: frozenset[Poly]) -> list[Move]:
    context, atoms = branch.context, set(p.atoms)
    facts = [fact for fact in branch.facts() if not atoms.isdisjoint(fact.atoms)]
    for x in p.atoms:
        if context.atom_sign(x) not in (ANY, NONZERO) and len(p) > 1 and x.names:
            facts.append(raised(x, unit(p, x)).scaled(-1 if context.atom_sign(x) & NEGATIVE else 1))
        facts += context.step("extreme", x) if x.kind in ("max", "min") else []
    moves = [
        move
        for fact in dict.fromkeys(facts)
        if (fact not in used or len(fact) == 1)
        and signs.within(context.sign(fact), NULL if wanted == NULL else NONNEGATIVE)
        if not (branch.denies and branch.doubts(fact, context.sign(fact)))
        for x in fact.atoms
        if x in atoms and x.names
        for move in _variants(p, fact, x)
    ]
    buried = {name for atom in atoms if atom.args for name in atom.names}

    def cost(move: Move) -> tuple[int, ...]:
        """Nothing is lost by moving a variable to a bound in the variables that were sampled before it."""
        new, rank = len(set(move.fact.atoms) - atoms), branch.rank(move.atom)
        backwards = any(branch.rank(atom) > rank for atom in move.fact.atoms)
        unfolds = bool(new) and context.sign(move.fact) == NULL
        return (
            backwards and bool(new),
            move.atom.name in buried,
            backwards,
            unfolds,
            -rank,
            new,
            len(move.fact),
        )

    return sorted(moves, key=cost)


def promising(branch: Branch, p: Poly, move: Move) -> bool:
    """Whether, at the sample points, p at the bound lies between 0 and p."""
    cloud, x = branch.cloud, move.atom
    if cloud.signs(move.slope) & NONZERO == NONZERO or cloud.signs(move.slope) & NULL:
        return False
    if move.rooted and branch.context.atom_sign(x) & NEGATIVE:
        return False
    slope, (rest, size) = cloud(move.slope)[0], cloud(move.rest)
    end, reach = -rest / slope, size / np.abs(slope)
    if move.rooted and seen(end, reach) & NEGATIVE:
        return False
    value, size = np.zeros(cloud.count), np.zeros(cloud.count)
    parts = (
        {n / move.degree: part for n, part in coefficients(p, x).items()}
        if move.rooted
        else by_powers(p, x, move.degree)
    )
    for n, part in parts.items():
        height, k = np.where(np.abs(end) < 1e-14 * reach, 0, np.abs(end) if move.rooted else end), float(n)
        value, size = value + cloud(part)[0] * height**k, size + cloud(part)[1] * reach**k
    return not (seen(value, size) | seen(cloud(p)[0] - value, cloud(p)[1] + size)) & NEGATIVE


def guessed_moves(branch: Branch, p: Poly, used: frozenset[Poly]) -> Iterator[Move]:
    """Bounds on roots, exps and logs that seem true, and are yet to be proved."""
    for x in sorted((atom for atom in p.atoms if atom.args and atom.names), key=len, reverse=True):
        for gap in _guesses(branch, p, x):
            for fact in gap, -gap:
                if fact not in used and fact.monic[1] != p.monic[1] and not branch.doubts(fact, NONNEGATIVE):
                    yield from _variants(p, fact, x)


def _guesses(branch: Branch, p: Poly, x: Atom) -> Iterator[Poly]:
    context, step = branch.context, unit(p, x)
    own = raised(x, step)
    yield own if x.kind in ("log", "max", "min") else own - ONE
    yield from (
        own - raised(other, unit(p, other)) for other in p.atoms if other != x and other.kind == x.kind
    )
    if x.kind in ("exp", "log"):
        u = x.args[0] * constant(step) if x.kind == "exp" else own
        yield context.apply(lemmas.TANGENT, x=u)
        yield context.apply(lemmas.TANGENT, x=-u) * (own if x.kind == "exp" else ONE)
    for fact in branch.facts():  # the atom, with one of its variables at a bound
        for y in fact.atoms:
            move = as_move(fact, y) if y.kind == "variable" and y.name in x.names else None
            if move and move.degree == 1 and context.sign(move.slope) in (POSITIVE, NEGATIVE):
                branch.budget.spend(0.3)
                with suppress(Unproved):
                    yield own - substitute(context, own, {y: -move.rest * power(context, move.slope, -1)})
