"""Proving p >= 0 as by hand: factor it, or move one atom to a bound and show that this only lowers p.

Sample points pick the moves whose sub-goals are true, so there is little backtracking.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from math import gcd, lcm

import numpy as np

from sgld_theory.prover import lemmas, rules, signs
from sgld_theory.prover.algebra import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Poly,
    Unproved,
    constant,
    content,
    factor,
    raised,
)
from sgld_theory.prover.branch import Branch, seen
from sgld_theory.prover.normal import exp, log, power, substitute
from sgld_theory.prover.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from sgld_theory.prover.solving import by_solver

_MOVES, _DEPTH = 3, 40


@dataclass(frozen=True)
class Path:
    """How the search came to a sub-goal."""

    effort: int
    used: frozenset[Poly] = frozenset()
    detours: int = 0  # moves that need not simplify
    depth: int = 0


def eliminate(branch: Branch, p: Poly, wanted: int, path: Path) -> bool:
    if branch.knows(p, wanted):
        return True
    if branch.doubts(p, wanted) or path.depth > _DEPTH:
        return False
    if wanted == NONZERO:
        wanted = branch.cloud.signs(p) & NONZERO
    if wanted & NEGATIVE:
        p, wanted = -p, signs.OPPOSITE[wanted]
    key = "eliminate", p.monic[1], p.monic[0] > 0, wanted, len(branch.context.premises)
    if not wanted or wanted & NEGATIVE or branch.tried.get(key, -1) >= path.effort:
        return False
    branch.tried[key] = path.effort
    branch.budget.spend(1 + len(p) / 20)
    path = replace(path, depth=path.depth + 1)
    for tactic in _factors, _known_bounds, _monotone, _small, _guessed_bounds:
        with suppress(Unproved):
            if (outcome := tactic(branch, p, wanted, path)) is not None:
                return outcome and branch.knows(p, wanted)
    return False


# Each tactic returns True if it succeeds, False if no other is worth trying, and otherwise None.


def _factors(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    c, least, factors = factor(p)
    lead = Poly([(least, c)])
    if not least and [k for _, k in factors] == [1]:
        return None
    if wanted == NULL:
        shown = not c or any(eliminate(branch, f, NULL, path) for f, _ in factors)
    else:
        parts = [(raised(atom), k) for atom, k in least] + factors
        shown = all(_signed(branch, f, k, wanted == POSITIVE or k < 0, path) for f, k in parts)
    if shown:
        branch.context.combine(p, [[lead, *(f for f, k in factors for _ in range(k))]])
    elif least and branch.context.sign(lead) in (POSITIVE, NEGATIVE) and len(factors) > 1:
        rest = content(p)[1]
        if eliminate(branch, rest, signs.PRODUCT[branch.context.monomial_sign(least)][wanted], path):
            branch.context.combine(p, [[lead.scaled(1 / c), rest]])
    return branch.knows(p, wanted)


def _signed(branch: Branch, f: Poly, k: Exponent, strict: bool, path: Path) -> bool:
    """Find a sign for f^k."""
    if k % 2 == 0:
        return not strict or eliminate(branch, f, NONZERO, path)
    found = branch.cloud.signs(f) & NONZERO
    sides = [POSITIVE, NEGATIVE] if not found else [found] if found != NONZERO else []
    return any(eliminate(branch, f, side if strict else side | NULL, path) for side in sides)


def coefficients(p: Poly, x: Atom) -> dict[Exponent, Poly]:
    rows: dict[Exponent, list] = {}
    for monomial, c in p:
        n = next((n for atom, n in monomial if atom == x), 0)
        rows.setdefault(n, []).append((tuple(pair for pair in monomial if pair[0] != x), c))
    return {n: Poly(terms) for n, terms in rows.items()}


@dataclass(frozen=True)
class Move:
    """`fact` is slope*atom^degree + rest."""

    atom: Atom
    fact: Poly
    degree: Exponent
    slope: Poly
    rest: Poly


def as_move(fact: Poly, x: Atom) -> Move | None:
    parts = coefficients(fact, x)
    rest = parts.pop(0, ZERO)
    return Move(x, fact, *next(iter(parts.items())), rest) if len(parts) == 1 and min(parts) > 0 else None


def _known_bounds(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    context, atoms = branch.context, set(p.atoms)
    facts = [fact for fact in branch.facts() if fact not in path.used and not atoms.isdisjoint(fact.atoms)]
    for x in p.atoms:
        if context.atom_sign(x) not in (ANY, NONZERO) and len(p) > 1:
            own = raised(x, _step(p, x))
            facts += [own if not context.atom_sign(x) & NEGATIVE else -own]
        facts += (
            [gap for gap in rules.extreme_gaps(context, x) if gap not in path.used]
            if x.kind in ("max", "min")
            else []
        )
    facts = [
        f
        for f in dict.fromkeys(facts)
        if signs.within(context.sign(f), NULL if wanted == NULL else NONNEGATIVE)
    ]
    facts = [fact for fact in facts if not branch.doubts(fact, context.sign(fact))]
    moves = [move for fact in facts for x in fact.atoms if x in atoms and (move := as_move(fact, x))]

    def cost(move: Move) -> tuple[int, int, int]:
        new = len(set(move.fact.atoms) - atoms)
        return bool(new), -branch.rank(move.atom) if new else len(move.fact), len(move.fact) + len(move.slope)

    return _try(branch, p, wanted, path, iter(sorted(moves, key=cost)))


def _step(p: Poly, x: Atom, *more: Exponent) -> Exponent:
    """The greatest power of x in which p is a polynomial. It is odd, unless x is known not to be negative."""
    exponents = [*(n for monomial in p.terms for atom, n in monomial if atom == x), *more]
    below = lcm(*(n.denominator for n in exponents))
    step = Fraction(gcd(*(int(n * below) for n in exponents)), below)
    return step if below > 1 or x.kind == "exp" or more else 1


def _try(
    branch: Branch, p: Poly, wanted: int, path: Path, moves: Iterator[Move], guessed: bool = False
) -> bool | None:
    left = _MOVES
    for move in moves:
        if not _promising(branch, p, wanted, move):
            continue
        with suppress(Unproved):
            known = not guessed or eliminate(branch, move.fact, NONNEGATIVE, path)
            if known and _move(branch, p, wanted, move, replace(path, used=path.used | {move.fact}), path):
                return True
        if not (left := left - 1):
            break
    return None


def _promising(branch: Branch, p: Poly, wanted: int, move: Move) -> bool:
    cloud, x = branch.cloud, move.atom
    if cloud.signs(move.slope) & NONZERO == NONZERO or cloud.signs(move.slope) & NULL:
        return False
    if branch.context.sign(move.fact) == NULL and _step(p, x, move.degree) == move.degree:
        return True
    slope, (rest, size) = cloud(move.slope)[0], cloud(move.rest)
    end, reach = -rest / slope, size / np.abs(slope)
    value, size = np.zeros(cloud.count), np.zeros(cloud.count)
    for n, part in coefficients(p, x).items():
        k = float(n / move.degree)
        if k % 1 and (branch.context.atom_sign(x) & NEGATIVE or seen(end, reach) & NEGATIVE):
            return False
        value, size = (
            value + cloud(part)[0] * (np.abs(end) if k % 1 else end) ** k,
            size + cloud(part)[1] * reach**k,
        )
    return not (seen(value, size) | seen(cloud(p)[0] - value, cloud(p)[1] + size)) & NEGATIVE


def _move(branch: Branch, p: Poly, wanted: int, move: Move, onward: Path, path: Path) -> bool:
    """Write slope^n * p as (its value at the bound) + fact*quotient."""
    context, x, fact, degree = branch.context, move.atom, move.fact, move.degree
    if not eliminate(branch, move.slope, NONZERO, path) or context.sign(move.slope) == NONZERO:
        return False
    side = 1 if context.sign(move.slope) == POSITIVE else -1
    slope, end = move.slope.scaled(side), move.rest.scaled(-side)
    if (step := _step(p, x, degree)) != degree:  # take a root of the fact
        context.combine(
            raised(x, degree) - (ratio := end * power(context, slope, -1)), [[fact.scaled(side)]], scale=slope
        )
        rooted = rules.apply(
            context, lemmas.POWER_RISES, x=raised(x, degree), y=ratio, r=constant(Fraction(step) / degree)
        )
        slope, end, degree, fact = ONE, raised(x, step) - rooted, step, rooted.scaled(side)
    parts = {int(n / degree): part for n, part in coefficients(p, x).items()}
    if min(parts) < 0 or max(parts) > 16:
        return False
    value, quotient, moving, scale = parts[max(parts)], ZERO, slope * raised(x, degree), ONE
    for n in reversed(range(max(parts))):  # Horner's rule
        scale *= slope
        quotient, value = quotient * moving + value, value * end + parts.get(n, ZERO) * scale
    quotient = quotient.scaled(side)
    branch.budget.spend((len(value) + len(quotient)) / 50)
    # A strict sign comes from the value at the bound, or else from a strict fact and quotient.
    strict = wanted == POSITIVE and context.sign(fact) == POSITIVE and branch.cloud.signs(value) & NULL
    if not eliminate(branch, value, NONNEGATIVE if strict else wanted, onward):
        return False
    if context.sign(fact) != NULL and not eliminate(
        branch, quotient, POSITIVE if strict else NONNEGATIVE, path
    ):
        return False
    context.combine(p, [[value], [fact, quotient]], scale=scale)
    return branch.knows(p, wanted)


def split(p: Poly) -> tuple[Poly, Poly]:
    return Poly(term for term in p if term[1] > 0), -Poly(term for term in p if term[1] < 0)


def _monotone(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    """Apply an increasing function to both sides: a power, exp or log."""
    if path.detours > 3:
        return None
    context, path = branch.context, replace(path, detours=path.detours + 1)
    kinds = {atom.kind for atom in p.atoms if atom.names}
    logs = [
        monomial for monomial in p.terms if any(atom.kind == "log" and atom.names for atom, _ in monomial)
    ]
    if logs and "exp" not in kinds and all(len(m) == 1 and m[0][1] == 1 for m in logs):
        rest = Poly(term for term in p if term[0] not in logs)
        q = p.scaled(lcm(*(int(p.terms[m].q) for m in logs)))
        if (
            not rest.names
            and all(abs(q.terms[m]) <= 8 for m in logs)
            and eliminate(branch, exp(context, q) - ONE, wanted, path)
        ):
            rules.apply(context, lemmas.EXP_RISES, x=q)
            return True
    if "exp" in kinds:
        for above, below in exp_splits(p):
            if all(eliminate(branch, side, POSITIVE, path) for side in (above, below)) and eliminate(
                branch, log(context, above) - log(context, below), wanted, path
            ):
                rules.apply(context, lemmas.LOG_RISES, x=above, y=below)
                return True
    radicals = [
        atom for atom in p.atoms if atom.kind == "base" and all(n >= 0 for n in coefficients(p, atom))
    ]
    if 0 < len(radicals) <= 4 and len(p) <= 60:
        outer = max(radicals, key=len)
        rest = coefficients(p, outer).get(0, ZERO)
        degree = _step(p, outer).denominator if len(coefficients(p, outer)) <= 2 else 2
        above, below = (rest, rest - p) if not branch.cloud.signs(rest) & NEGATIVE else (p - rest, -rest)
        if degree <= 6 and all(eliminate(branch, side, NONNEGATIVE, path) for side in (above, below)):
            if eliminate(branch, above**degree - below**degree, wanted, path):
                rules.apply(context, lemmas.POWER_RISES, x=above, y=below, r=constant(degree))
                return True
    return None


def exp_splits(p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Write p as a difference whose logarithms hold no exp, if it has just two exponential parts."""
    groups: dict[object, list] = {}
    for term in p:
        groups.setdefault(
            tuple(pair for pair in term[0] if pair[0].kind == "exp" and pair[0].names), []
        ).append(term)
    if len(groups) == 2:
        first, second = map(Poly, groups.values())
        yield from ((first, -second), (second, -first))


def _small(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    few = len(p.atoms) <= 4 + 2 * path.effort and len(p) <= 30
    return (few and by_solver(branch, p, wanted, effort=0, local=True)) or None


def _guessed_bounds(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    if wanted == NULL:
        return (eliminate(branch, p, NONNEGATIVE, path) and eliminate(branch, -p, NONNEGATIVE, path)) or None
    if path.detours > 2:
        return None
    guesses = (
        move
        for x in sorted(p.atoms, key=len, reverse=True)
        if x.args
        for gap in _guesses(branch, p, x)
        for fact in (gap, -gap)
        if fact not in path.used and fact.monic[1] != p.monic[1] and not branch.doubts(fact, NONNEGATIVE)
        if (move := as_move(fact, x))
    )
    return _try(branch, p, wanted, replace(path, detours=path.detours + 1), guesses, guessed=True)


def _guesses(branch: Branch, p: Poly, x: Atom) -> Iterator[Poly]:
    """Differences between a power of the atom and something that may bound it."""
    context, step = branch.context, _step(p, x)
    own = raised(x, step)
    yield own if x.kind in ("log", "name", "max", "min") else own - ONE
    for other in p.atoms:
        if other != x and other.args and (other.kind == x.kind or {other.kind, x.kind} == {"base", "name"}):
            yield own - raised(other, _step(p, other))
    if x.kind in ("exp", "log"):
        u = x.args[0] * constant(step) if x.kind == "exp" else own
        for v in u, -u:
            gap = rules.apply(context, lemmas.TANGENT, x=v)
            yield gap * own if x.kind == "exp" and v is not u else gap
    for fact in branch.facts():
        for y in fact.atoms:
            move = as_move(fact, y) if y.kind == "variable" and y.name in x.names else None
            if move and move.degree == 1 and context.sign(move.slope) in (POSITIVE, NEGATIVE):
                branch.budget.spend(0.3)
                with suppress(Unproved):
                    yield own - substitute(context, own, {y: -move.rest * power(context, move.slope, -1)})
