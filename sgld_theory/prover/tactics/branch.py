"""What the search keeps beside each context: sample points, usable facts, and its budget."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Protocol

import numpy as np

from sgld_theory.expr.term import ZERO, Relation
from sgld_theory.kernel import signs
from sgld_theory.kernel.algebra import ONE, Atom, Monomial, Poly, Unproved, content, shifted
from sgld_theory.kernel.signs import NEGATIVE, NONZERO, NULL, POSITIVE
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.counterexamples.floats import Array, to_float
from sgld_theory.prover.recording import Recorder

TOLERANCE = 1e-9
FRESH = "\0"  # begins the names of the search's own variables


class Search(Protocol):
    """What a tactic needs of the search that calls it."""

    def branch(self, context: Recorder, sampled: bool = True) -> Branch: ...

    def show(self, branch: Branch, p: Poly, wanted: int, effort: int, depth: int = 0) -> bool: ...


class Cloud:
    """Polynomials at sample points. Each value comes with the size of what was added up to reach it."""

    def __init__(self, columns: dict[str, Array], count: int) -> None:
        self.columns, self.count = columns, count
        self._known: dict[Poly | Monomial | Atom, tuple[Array, Array]] = {}
        self._signs: dict[Poly, int] = {}

    def __call__(self, p: Poly) -> tuple[Array, Array]:
        if p not in self._known:
            value, size = np.zeros(self.count), np.zeros(self.count)
            if p:
                weights = np.array([to_float(c) for c in p.terms.values()])
                parts = np.array([self.monomial(monomial) for monomial in p.terms])
                value, size = weights @ parts[:, 0], np.abs(weights) @ parts[:, 1]
            self._known[p] = value, size
        return self._known[p]

    def monomial(self, monomial: Monomial) -> tuple[Array, Array]:
        if monomial not in self._known:
            if len(monomial) > 1:
                (a, b), (c, d) = self.monomial(monomial[:-1]), self.monomial(monomial[-1:])
                self._known[monomial] = a * c, b * d
            elif monomial:
                (value, size), n = self.atom(monomial[0][0]), float(monomial[0][1])
                value = np.abs(value) ** n if n % 1 else value**n
                self._known[monomial] = value, size**n if n > 0 else np.abs(value)
            else:
                self._known[monomial] = np.ones(self.count), np.ones(self.count)
        return self._known[monomial]

    def atom(self, atom: Atom) -> tuple[Array, Array]:
        if atom not in self._known:
            args = [self(arg) for arg in atom.args]
            if atom.kind == "base":
                value, size = args[0]
                value = np.where(np.abs(value) < 1e-14 * size, 0.0, value)
            elif atom.kind in ("max", "min"):
                value = (np.maximum if atom.kind == "max" else np.minimum)(args[0][0], args[1][0])
                size = np.where(value == args[0][0], args[0][1], args[1][1])
            elif atom.kind == "log":
                value = np.log(args[0][0])
                size = np.abs(value) + 1e-5 * args[0][1] / args[0][0]
            elif atom.kind == "variable":
                size = np.abs(value := self.columns.get(atom.name, np.full(self.count, np.nan)))
            else:
                x = args[0][0] if args else np.full(self.count, np.log(np.pi))
                value = (
                    1 - 2 * (np.round(x) % 2)
                    if atom.kind == "parity"
                    else np.exp(np.where(abs(x) < 200, x, np.nan))
                )
                size = np.abs(value)
            self._known[atom] = value, size
        return self._known[atom]

    def signs(self, p: Poly) -> int:
        """The signs that p is seen to take."""
        if (found := self._signs.get(p)) is None:
            self._signs[p] = found = seen(*self(p))
        return found

    def where(self, keep: Array) -> Cloud:
        return Cloud({name: column[keep] for name, column in self.columns.items()}, int(keep.sum()))

    def moved(self, name: str, column: Array) -> Cloud:
        return Cloud(self.columns | {name: column}, self.count)


def seen(value: Array, size: Array) -> int:
    slack = TOLERANCE * size
    above, below = np.count_nonzero(value > slack), np.count_nonzero(value < -slack)
    null = above + below < value.size and np.count_nonzero((np.abs(value) <= 1e-14 * size) & (size < np.inf))
    return POSITIVE * bool(above) | NEGATIVE * bool(below) | NULL * bool(null)


@dataclass
class Branch:
    """A context, with points that lie in it."""

    context: Recorder
    cloud: Cloud
    budget: Budget
    parent: Branch | None
    resample: Callable[[tuple[Relation, ...]], Cloud]
    relations: tuple[Relation, ...] = ()  # what it assumes beyond the claim's assumptions
    denies: bool = False  # it supposes that a goal fails, which its points ignore
    extra: list[Poly] = field(default_factory=list)  # consequences that are worth using
    tried: dict[object, int] = field(default_factory=dict)
    models: dict[Poly, dict[str, Fraction]] = field(default_factory=dict)
    _facts: dict[Poly, None] = field(default_factory=dict)
    _read: set[Poly] = field(default_factory=set)

    def rank(self, atom: Atom) -> int:
        """Atoms whose variables were sampled later depend on the others, so are best eliminated first."""
        order = list(self.cloud.columns)
        return max((2 * order.index(name) for name in atom.names if name in order), default=-2) + bool(
            atom.args
        )

    def hint(self, p: Poly, point: dict[str, Fraction]) -> None:
        """Keep the solver's model against p. It may be near a counterexample, or suggest cases."""
        self.models[p] = point
        self.budget.hints.append(point)

    def knows(self, p: Poly, wanted: int) -> bool:
        return self.context.contradictory or signs.within(self.context.sign(p), wanted)

    def doubts(self, p: Poly, wanted: int) -> bool:
        """Whether a sample point gives p a sign that is not wanted. With no point, anything may follow."""
        excluded = self.cloud.count > 0 and not self.denies and not self.context.sign(p) & wanted
        return excluded or bool(self.cloud.signs(p) & ~wanted & ~NULL)

    def cases(self, p: Poly, pivot: Poly, first: int, show: Callable[[Recorder], bool]) -> None:
        def work(case: Recorder) -> None:
            if not show(case):
                raise Unproved("a case is left open")

        self.context.cases(p, pivot, first, work)

    def split(self, fact: Poly) -> bool:
        return ("split", fact) in self.tried or bool(self.parent and self.parent.split(fact))

    def premises(self) -> list[Poly]:
        return [*(self.parent.premises() if self.parent else ()), *self.context.premises]

    def facts(self) -> list[Poly]:
        """The assumptions, without denominators, and turned so that each inequality says p >= 0."""
        inherited = self.parent.facts() if self.parent else []
        for p in [*self.context.premises, *self.extra]:
            if p not in self._read and p.atoms:
                self._read.add(p)
                self._facts[self._tidy(p)] = None
        return [*inherited, *self._facts]

    def _tidy(self, p: Poly) -> Poly:
        context = self.context
        least, _ = content(p)
        harmless = (POSITIVE, NEGATIVE, NONZERO) if context.sign(p) == NULL else (POSITIVE, NEGATIVE)
        removed = tuple((atom, n) for atom, n in least if context.monomial_sign(((atom, n),)) in harmless)
        if removed and len(p) > 1:
            q = shifted(p, tuple((atom, -n) for atom, n in removed))
            context.combine(q, [[p]], scale=Poly([(removed, ONE.terms[()])]))
            p = q
        return -p if context.sign(p) & NEGATIVE and not context.sign(p) & POSITIVE else p

    def child(self, context: Recorder, sampled: bool = True) -> Branch:
        """The branch of a child context. Its points obey the premises; or if not `sampled`, need not."""
        cloud, relations = self.cloud, self.relations
        fresh = sorted(
            {name for p in context.premises[:2] for name in p.names if name.startswith(FRESH)}
            - set(cloud.columns)
        )
        if fresh:  # the first two premises are t - low and high - t
            origin = cloud.moved(fresh[0], np.zeros(cloud.count))
            low, high = -origin(context.premises[0])[0], origin(context.premises[1])[0]
            share = np.resize([0.5, 0.01, 0.99, 0.2, 0.8, 0.05, 0.35], cloud.count)
            cloud = cloud.moved(fresh[0], low + share * (high - low))
        for p in context.premises[:2] if fresh else context.premises if sampled else []:
            if (possible := context.sign(p)) in signs.RELATION:
                relations += (Relation(p.term, signs.RELATION[possible], ZERO),)
                value, size = cloud(p)
                found = np.where(
                    value > TOLERANCE * size, POSITIVE, np.where(value < -TOLERANCE * size, NEGATIVE, NULL)
                )
                cloud = cloud.where((found & possible > 0) & np.isfinite(value))
        if cloud.count < min(24, self.cloud.count):
            self.budget.spend(5)
            cloud = max(cloud, self.resample(relations), key=lambda cloud: cloud.count)
        return Branch(context, cloud, self.budget, self, self.resample, relations, self.denies or not sampled)
