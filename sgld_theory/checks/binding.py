"""A derivation's parameters on a problem, and its best bound there."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from sgld_theory.checks.results import CertifiedBound
from sgld_theory.checks.settings import applied, is_unchecked, value_at
from sgld_theory.errors import InputError
from sgld_theory.expr.evaluate import Undefined
from sgld_theory.proof.bound import Bound, Value, evaluate
from sgld_theory.proof.derivation import Derivation

if TYPE_CHECKING:
    from sgld_theory.langevin.certify import Certificate
    from sgld_theory.langevin.problem import Problem

_FIRST_TRIES = 8  # values of m, before the search closes in
_HALVINGS = 7


@dataclass(frozen=True)
class Binding:
    """`values`, `how` and `assumed` are the certificate's, under the derivation's names."""

    derivation: Derivation
    problem: Problem
    certificate: Certificate
    values: Mapping[str, Value]
    how: Mapping[str, str]
    assumed: frozenset[str]

    def bound(self, settings: Mapping[str, Value] | None = None) -> CertifiedBound:
        """`settings` must already be in the problem, where they concern it: see `best_bound`."""
        settings, certificate = settings or {}, self.certificate
        found = evaluate(self.derivation, settings, self.values, certificate.structure)
        unchecked = {name for name, value in settings.items() if is_unchecked(self.derivation, name, value)}
        kept = {name for name, value in found.parameters.items() if self.values.get(name) == value}
        return _described(
            found,
            problem=self.problem,
            how={name: how for name, how in self.how.items() if name in kept},
            assumed=self.assumed | unchecked,
            notes=(*certificate.notes, *found.notes),
        )


def supplied(derivation: Derivation, vocabulary: Mapping[str, Value]) -> dict[str, Value]:
    """The value of each parameter and variable whose meaning has one."""
    values = {}
    for name, symbol in derivation.symbols.items():
        meaning = symbol.means
        if meaning is None or any(part.op == "call" for part in meaning.subterms()):
            continue
        if symbol.kind != "quantity" and meaning.names() <= vocabulary.keys():
            try:
                values[name] = value_at(meaning, vocabulary)
            except Undefined:
                continue
    return values


def bind(derivation: Derivation, problem: Problem, m: Fraction | None = None) -> Binding:
    from sgld_theory.langevin.certify import certify

    certificate = certify(problem, m)
    values = supplied(derivation, certificate.values)
    how, assumed = {}, set()
    for name in values:
        meaning = derivation.symbols[name].means
        assert meaning is not None
        how[name] = certificate.how.get(meaning.name, "") if meaning.op == "variable" else str(meaning)
        assumed |= {name} if meaning.names().intersection(certificate.assumed) else set()
    return Binding(derivation, problem, certificate, values, how, frozenset(assumed))


def best_binding(
    derivation: Derivation, problem: Problem, settings: Mapping[str, Value] | None = None
) -> Binding:
    """With the m that makes the bound small, among those tried. Each one is certified, with its own b."""
    from sgld_theory.langevin.certify import dissipativity_range

    meanings = [symbol.means for symbol in derivation.symbols.values() if symbol.means is not None]
    if not any(meaning.names() & {"dissipativity", "dissipativity_offset"} for meaning in meanings):
        return bind(derivation, problem)
    low, high = dissipativity_range(problem)
    if low == high:
        return bind(derivation, problem, low)

    def cost(m: Fraction) -> tuple[float, Any]:
        try:
            binding = bind(derivation, problem, m)
            return len(binding.assumed), binding.bound(settings).bound
        except InputError:
            return math.inf, -m  # most hypotheses ask for a large m

    best = _search(cost, low, high)
    return bind(derivation, problem, best)


def best_bound(
    derivation: Derivation, problem: Problem | None, settings: Mapping[str, Value] | None = None
) -> CertifiedBound:
    settings = settings or {}
    if problem is None:
        return _described(evaluate(derivation, settings))
    return best_binding(derivation, applied(derivation, problem, settings), settings).bound(settings)


def _search(cost: Callable[[Fraction], tuple[float, Any]], low: Fraction, high: Fraction) -> Fraction | None:
    """Try a grid, then halve the gaps beside the best so far. None if every cost is infinite."""
    grid = {low, high, *(_short(low + (high - low) * i / _FIRST_TRIES) for i in range(1, _FIRST_TRIES))}
    costs = {m: cost(m) for m in grid if low <= m <= high}
    for _ in range(_HALVINGS):
        tried = sorted(costs)
        place = tried.index(min(tried, key=costs.__getitem__))
        beside = tried[max(place - 1, 0) : place + 2]
        halves = {_short((tried[place] + other) / 2) for other in beside}
        costs |= {m: cost(m) for m in halves - costs.keys() if low <= m <= high}
    best = min(sorted(costs), key=costs.__getitem__)
    return best if costs[best][0] < math.inf else None


def _short(value: Fraction) -> Fraction:
    return Fraction(f"{float(value):.4g}")


def _described(found: Bound, **more: Any) -> CertifiedBound:
    beside = [value for label, value in (found.others or {}).items() if found.derivation.forms[label].beside]
    plain = {field.name: getattr(found, field.name) for field in fields(found)}
    return CertifiedBound(**plain | more, trivial=min(beside, default=None))
