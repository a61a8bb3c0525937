"""The proof search on one branch: elimination, the solver, cases and calculus, by rising effort."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from sgld_theory.expr.term import Relation
from sgld_theory.kernel.algebra import Atom, Poly, Unproved, constant, raised
from sgld_theory.kernel.normal import log, power
from sgld_theory.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, NULL, OPPOSITE, POSITIVE
from sgld_theory.kernel.theories import lemmas
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.recording import Recorder
from sgld_theory.prover.tactics.branch import Branch, Cloud
from sgld_theory.prover.tactics.consequences import settle
from sgld_theory.prover.tactics.convexity import by_convexity, without_roots
from sgld_theory.prover.tactics.elimination import Path, eliminate, exp_splits
from sgld_theory.prover.tactics.integers import cuts
from sgld_theory.prover.tactics.mean_value import by_calculus
from sgld_theory.prover.tactics.moves import as_move
from sgld_theory.prover.tactics.polynomials import by_descartes
from sgld_theory.prover.tactics.solving import by_solver, inside
from sgld_theory.prover.tactics.sweep import by_sweep
from sgld_theory.prover.tactics.taylor import by_taylor


class Search:
    """One attempt on a claim. `sign` and `finish` are the helpers that the core calls."""

    def __init__(
        self, cloud: Cloud, resample: Callable[[tuple[Relation, ...]], Cloud], budget: Budget, effort: int
    ) -> None:
        self.cloud, self.resample, self.budget, self.effort = cloud, resample, budget, effort
        self.branches: dict[Recorder, Branch] = {}
        self.nesting = 0

    def branch(self, context: Recorder, sampled: bool = True) -> Branch:
        if context not in self.branches:
            self.branches[context] = (
                self.branch(context.parent).child(context, sampled)
                if context.parent
                else Branch(context, self.cloud, self.budget, None, self.resample)
            )
        return self.branches[context]

    def sign(self, context: Recorder, p: Poly, wanted: int) -> None:
        """A side condition, which is usually easy or false."""
        if not context.sign(p) & wanted:
            return
        branch = self.branch(context)
        if self.nesting > 3 or branch.doubts(p, wanted) or self._touches(branch, p, wanted):
            return
        self.nesting += 1
        try:
            settle(branch)
            if not eliminate(branch, p, wanted, Path(0)) and (branch.cloud.count or not self.effort):
                self.show(branch, p, wanted, self.effort if self.nesting == 1 else 0, depth=2)
        finally:
            self.nesting -= 1

    def finish(self, context: Recorder, p: Poly, wanted: int) -> None:
        branch = self.branch(context)
        settle(branch)
        if not self._touches(branch, p, wanted):
            self.show(branch, p, wanted, self.effort)

    def _touches(self, branch: Branch, p: Poly, wanted: int) -> bool:
        """Whether a strict sign seems to fail at 0. That may be rounding, so a greater effort goes on."""
        return not (self.effort or wanted & NULL) and bool(branch.cloud.signs(p) & NULL)

    def show(self, branch: Branch, p: Poly, wanted: int, effort: int, depth: int = 0) -> bool:
        """`depth` counts the cases and derivatives that led here."""
        if branch.knows(p, wanted):
            return True
        if branch.doubts(p, wanted):
            return False
        settle(branch)
        up, side = (-p, OPPOSITE[wanted]) if wanted & NEGATIVE else (p, wanted)
        analytic = effort == 1 and depth < 2
        ratio = analytic and any(exp_splits(p))  # then its logarithm is the easier form
        for tactic in (
            lambda: self._rewritten(branch, p, wanted, effort, depth),
            lambda: by_descartes(self, branch, p, wanted),
            lambda: effort and by_convexity(self, branch, up, side),
            lambda: effort and without_roots(self, branch, up, side),
            lambda: effort and depth < 5 and _kinked(p) and self._by_cases(branch, p, wanted, effort, depth),
            lambda: analytic and not ratio and by_taylor(self, branch, up, side),
            lambda: analytic and not ratio and by_sweep(self, branch, up, side),
            lambda: eliminate(branch, p, wanted, Path(min(effort, 1))),
            lambda: by_solver(branch, p, wanted, 0),
            lambda: (
                effort and depth < 5 and not _kinked(p) and self._by_cases(branch, p, wanted, effort, depth)
            ),
            lambda: effort and depth < 5 and self._reduced(branch, p, wanted, effort, depth),
            lambda: effort and not depth and self._constrained(branch, p, wanted, effort),
            lambda: effort and by_solver(branch, p, wanted, 1),
            lambda: analytic and ratio and by_sweep(self, branch, up, side),
            lambda: effort and depth < 4 and by_calculus(self, branch, p, wanted, effort, depth),
            lambda: effort > 1 and depth < 2 and by_solver(branch, p, wanted, 2),
        ):
            with suppress(Unproved):
                if tactic() and branch.knows(p, wanted):
                    return True
        return False

    def _rewritten(self, branch: Branch, p: Poly, wanted: int, effort: int, depth: int) -> bool:
        """Settle maxima, and put the values that a case fixes inside roots, exps and logs."""
        context, values = branch.context, _fixed(branch)
        names = {x.name for x in values}

        def stale(q: Poly) -> bool:
            return any(
                atom.kind in ("max", "min") or (atom.args and atom.names & names) for atom in inside(q)
            )

        if not branch.parent or ("rewritten", p) in branch.tried:
            return False
        if "rewritten" not in branch.tried:
            branch.tried["rewritten"] = 0
            for fact in filter(stale, branch.facts()):
                with suppress(Unproved):
                    branch.extra.append(context.rewrite(fact, values))
        q = context.rewrite(p, values) if stale(p) else p
        branch.tried["rewritten", p] = branch.tried["rewritten", q] = 0
        if q != p and self.show(branch, q, wanted, effort, depth):
            context.rewrite(p, values)
        return True

    def _constrained(self, branch: Branch, p: Poly, wanted: int, effort: int) -> bool:
        """Solve an equation for a variable, and put the result inside roots, exps and logs."""
        context, buried = branch.context, {name for atom in p.atoms if atom.args for name in atom.names}
        for fact in branch.facts():
            for x in sorted(fact.atoms, key=branch.rank, reverse=True) if context.sign(fact) == NULL else ():
                move = as_move(fact, x) if x.kind == "variable" and x.name in buried else None
                if (
                    move
                    and move.degree == 1
                    and fact.names <= p.names
                    and x.name not in move.rest.names | move.slope.names
                ):
                    values = {x: -move.rest * power(context, move.slope, -1)}
                    for other in [raised(x), *(other for other in branch.facts() if x in other.atoms)]:
                        branch.extra.append(context.rewrite(other, values))
                    if self.show(branch, context.rewrite(p, values), wanted, effort, 1):
                        context.rewrite(p, values)
                    return True
        return False

    def _reduced(self, branch: Branch, p: Poly, wanted: int, effort: int, depth: int) -> bool:
        """Drop the factors whose signs are plain, or take logarithms or roots."""
        context = branch.context
        c, least, factors = p.factored
        lead, hard = Poly([(least, c)]), [f for f, _ in factors if context.sign(f) & NONZERO == NONZERO]
        if (
            (least or len(factors) > 1)
            and len(hard) == 1
            and (side := branch.cloud.signs(hard[0]) & NONZERO) != NONZERO
        ) and self.show(branch, hard[0], side | (wanted & NULL), effort, depth):
            context.combine(p, [[lead, *(f for f, k in factors for _ in range(k))]])
            return True
        for above, below in exp_splits(p):
            if all(eliminate(branch, side, POSITIVE, Path(0)) for side in (above, below)) and self.show(
                branch, log(context, above) - log(context, below), wanted, effort, depth + 1
            ):
                context.apply(lemmas.LOG_RISES, x=above, y=below)
                return True
        degree = max((n for monomial in p.terms for atom, n in monomial if atom.kind == "log"), default=1)
        if len(p) == 2 and degree > 1:
            above, below = (
                Poly([term]).scaled(side)
                for term, side in zip(sorted(p, key=lambda term: term[1] < 0), (1, -1), strict=True)
            )
            root = partial(
                context.apply, lemmas.POWER_RISES, x=above, y=below, r=constant(1 / Fraction(degree))
            )
            return self.show(branch, root(), wanted, effort, depth + 1) and bool(root())
        return False

    def _by_cases(self, branch: Branch, p: Poly, wanted: int, effort: int, depth: int) -> bool:
        for pivot, first in _pivots(branch, p):
            branch.cases(
                p, pivot, first, lambda case: self.show(self.branch(case), p, wanted, effort, depth + 1)
            )
            return True
        return False


def _kinked(p: Poly) -> bool:
    """Whether it is short, and holds both a maximum and a symbolic power. Then cases come first."""
    atoms = inside(p)
    powers = any(x.kind == "exp" and any(y.kind == "log" for y in x.args[0].atoms) for x in atoms)
    return len(p) <= 12 and powers and any(x.kind in ("max", "min") for x in atoms)


def _fixed(branch: Branch) -> dict[Atom, Poly]:
    """Variables whose values are given by the equations of cases."""
    values = _fixed(branch.parent) if branch.parent and branch.parent.parent else {}
    for fact in branch.context.premises if branch.parent else ():
        for x in fact.atoms if branch.context.sign(fact) == NULL else ():
            move = as_move(fact, x) if x.kind == "variable" and x not in values else None
            if move and move.degree == 1 and move.slope.rational and x.name not in move.rest.names:
                values[x] = move.rest * constant(-1 / move.slope.rational)
                break
    return values


def _pivots(branch: Branch, p: Poly) -> Iterator[tuple[Poly, int]]:
    context = branch.context
    related = [fact for fact in branch.facts() if fact.names & p.names]
    for atoms in inside(p), inside(*related):
        for atom in sorted(atoms, key=lambda atom: (len(atom), atom)):
            if (
                atom.kind in ("max", "min")
                and context.sign(gap := atom.args[0] - atom.args[1]) & NONZERO == NONZERO
            ):
                yield gap, NONNEGATIVE
    if not any(atom.args for atom in p.atoms):
        yield from ((cut, POSITIVE) for cut in cuts(branch, p))
    for fact in related:  # an integer is at its bound, or a step away
        if fact.names <= p.names and context.is_integer(fact) and context.sign(fact) == NONNEGATIVE:
            yield fact, NULL
