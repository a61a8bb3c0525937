"""Proving p >= 0 as by hand: take away a premise, factor p, or move one atom to a bound that lowers p.

Sample points pick the moves whose sub-goals are true, so there is little backtracking.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from math import lcm

from sgld_theory.kernel import signs
from sgld_theory.kernel.algebra import (
    ONE,
    ZERO,
    Exponent,
    Poly,
    Unproved,
    constant,
    content,
    raised,
)
from sgld_theory.kernel.normal import exp, log, power
from sgld_theory.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from sgld_theory.kernel.theories import lemmas
from sgld_theory.prover.tactics.branch import Branch
from sgld_theory.prover.tactics.moves import (
    Move,
    by_powers,
    coefficients,
    guessed_moves,
    known_moves,
    promising,
    unit,
)
from sgld_theory.prover.tactics.solving import by_solver, inside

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
    for tactic in _less_a_premise, _factors, _known_bounds, _monotone, _square, _small, _guessed_bounds:
        with suppress(Unproved):
            if (outcome := tactic(branch, p, wanted, path)) is not None:
                return outcome and branch.knows(p, wanted)
    return False


# Each tactic returns True if it succeeds, False if no other is worth trying, and otherwise None.


def _less_a_premise(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    """Take away a multiple of a premise, if what is left is far shorter or is known."""
    context, options = branch.context, []
    for fact in branch.premises():
        if len(fact) > 1 and (ratios := [p.terms[m] / c for m, c in fact if m and m in p.terms]):
            part = fact.scaled(max(ratios, key=ratios.count))
            if signs.within(context.sign(part), NULL if wanted == NULL else NONNEGATIVE):
                options.append((p - part, part))
    for rest, part in sorted(options, key=lambda option: len(option[0])):
        if eliminate(branch, rest, wanted, path) if len(rest) < len(p) - 1 else branch.knows(rest, wanted):
            context.combine(p, [[rest], [part]])
            return True
    return None


def _factors(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    c, least, factors = p.factored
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


def _known_bounds(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    return _try(branch, p, wanted, path, known_moves(branch, p, wanted, path.used))


def _try(
    branch: Branch, p: Poly, wanted: int, path: Path, moves: Iterable[Move], guessed: bool = False
) -> bool | None:
    for move in islice((move for move in moves if promising(branch, p, move)), _MOVES):
        with suppress(Unproved):
            known = not guessed or eliminate(branch, move.fact, NONNEGATIVE, path)
            if known and _move(branch, p, wanted, move, replace(path, used=path.used | {move.fact}), path):
                return True
    return None


def _move(branch: Branch, p: Poly, wanted: int, move: Move, onward: Path, path: Path) -> bool:
    """Write slope^n * p as (its value at the bound) + fact*quotient."""
    context, x, fact, degree = branch.context, move.atom, move.fact, move.degree
    if not eliminate(branch, move.slope, NONZERO, path) or context.sign(move.slope) == NONZERO:
        return False
    side = 1 if context.sign(move.slope) == POSITIVE else -1
    slope, end = move.slope.scaled(side), move.rest.scaled(-side)
    if move.rooted:
        step = unit(p, x, degree)
        context.combine(
            raised(x, degree) - (ratio := end * power(context, slope, -1)), [[fact.scaled(side)]], scale=slope
        )
        rooted = context.apply(
            lemmas.POWER_RISES, x=raised(x, degree), y=ratio, r=constant(Fraction(step) / degree)
        )
        slope, end, degree, fact = ONE, raised(x, step) - rooted, step, rooted.scaled(side)
    parts = by_powers(p, x, degree)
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


def _monotone(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    """Apply an increasing function to both sides: exp, log or a power."""
    path = replace(path, detours=path.detours + 1)
    return (path.detours <= 4 and any(f(branch, p, wanted, path) for f in (_exps, _logs, _powers))) or None


def _exps(branch: Branch, p: Poly, wanted: int, path: Path) -> bool:
    logs = [m for m in p.terms if any(atom.kind == "log" and atom.names for atom, _ in m)]
    if not logs or not all(len(m) == 1 and m[0][1] == 1 for m in logs):
        return False
    q = p.scaled(lcm(*(int(p.terms[m].q) for m in logs)))
    if any(abs(q.terms[m]) > 8 for m in logs):
        return False
    gap = exp(branch.context, q) - ONE
    if {atom for atom in gap.atoms if atom.kind == "exp" and atom.names} <= inside(p) and eliminate(
        branch, gap, wanted, path
    ):
        branch.context.apply(lemmas.EXP_RISES, x=q)
    return branch.knows(p, wanted)


def _logs(branch: Branch, p: Poly, wanted: int, path: Path) -> bool:
    for above, below in exp_splits(p):
        if all(eliminate(branch, side, POSITIVE, path) for side in (above, below)):
            if eliminate(branch, log(branch.context, above) - log(branch.context, below), wanted, path):
                branch.context.apply(lemmas.LOG_RISES, x=above, y=below)
            break
    return branch.knows(p, wanted)


def _powers(branch: Branch, p: Poly, wanted: int, path: Path) -> bool:
    """Isolate the outermost root, and raise both sides to its power."""
    radicals = [atom for atom in p.atoms if atom.kind == "base"]
    if not 0 < len(radicals) <= 4 or len(p) > 60:
        return False
    parts = coefficients(p, outer := max(radicals, key=len))
    rest, degree = parts.get(0, ZERO), unit(p, outer).denominator if len(parts) <= 2 else 2
    above, below = (p - rest, -rest) if branch.doubts(rest, NONNEGATIVE) else (rest, rest - p)
    if (
        degree <= 6
        and all(eliminate(branch, side, NONNEGATIVE, path) for side in (above, below))
        and eliminate(branch, above**degree - below**degree, wanted, path)
    ):
        branch.context.apply(lemmas.POWER_RISES, x=above, y=below, r=constant(degree))
    return branch.knows(p, wanted)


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


def _square(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    """a*y^2 + b*y + c >= 0 if a, c and 4*a*c - b^2 are not negative."""
    context = branch.context
    for x in p.atoms if wanted != NULL and len(p) <= 80 else ():
        parts, step = coefficients(p, x), unit(p, x, *coefficients(p, x))
        if x.kind != "variable" or set(parts) != {0, step, 2 * step}:
            continue
        y, (c, b, a) = raised(x, step), (parts[n * step] for n in range(3))
        if any(branch.doubts(q, NONNEGATIVE) for q in (a, c)) or branch.doubts(
            rest := (a * c).scaled(4) - b * b, NONNEGATIVE
        ):
            continue
        if not (eliminate(branch, a, NONNEGATIVE, path) and eliminate(branch, rest, wanted, path)):
            return None
        if eliminate(branch, a, POSITIVE, path) if not branch.cloud.signs(a) & NULL else False:
            context.combine(p, [[root := (a * y).scaled(2) + b, root], [rest]], scale=a.scaled(4))
        elif eliminate(branch, c, NONNEGATIVE, path):  # p and its mirror image have a sum and product >= 0
            denial, mirror, gap = context.suppose(p, NEGATIVE), p - (b * y).scaled(2), a * y * y - c
            denial.combine(mirror, [[constant(2), a, y, y], [constant(2), c], [-p]])
            denial.combine(p, [[gap, gap], [y, y, rest]], scale=mirror)
            context.close(denial)
        return branch.knows(p, wanted) or None
    return None


def _small(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    few = len(p.atoms) <= 4 + 2 * path.effort and len(p) <= 30
    return (few and by_solver(branch, p, wanted, effort=0, local=True)) or None


def _guessed_bounds(branch: Branch, p: Poly, wanted: int, path: Path) -> bool | None:
    if wanted == NULL:
        return (eliminate(branch, p, NONNEGATIVE, path) and eliminate(branch, -p, NONNEGATIVE, path)) or None
    if path.detours > 2:
        return None
    guesses = guessed_moves(branch, p, path.used)
    return _try(branch, p, wanted, replace(path, detours=path.detours + 1), guesses, guessed=True)
