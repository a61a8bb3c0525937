"""The bounds on the excess risk that a report sets beside the measured one."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from sgld_theory.checks.binding import Binding, supplied
from sgld_theory.langevin import vocabulary
from sgld_theory.langevin.experiment import Measurement
from sgld_theory.proof.bound import OutsideHypotheses, Value, complete, obstacle, value_of
from sgld_theory.proof.derivation import Derivation
from sgld_theory.render.contents import RiskBound, Study


class Curve(NamedTuple):
    """A bound that needs no audit yet. The statement `label` gives its `value` at the problem's k."""

    name: str
    label: str
    value: Value
    points: Mapping[int, Value]


def curves(binding: Binding, steps: list[int]) -> Iterator[Curve]:
    """The least statement that applies at each number of steps, among the trivial ones and among the rest."""
    derivation, certificate = binding.derivation, binding.certificate
    points = {
        k: complete(derivation, {}, supplied(derivation, {**certificate.values, "steps": Fraction(k)}))[0]
        for k in steps
    }
    forms = [form for form in derivation.forms.values() if _bounds_the_risk(derivation, form.label)]
    for name, beside in ((derivation.name, False), ("trivial", True)):
        labels = [form.label for form in forms if form.beside == beside]
        options = {k: list(_applicable(derivation, labels, points[k], certificate.structure)) for k in steps}
        if options[binding.problem.k]:
            value, label = min(options[binding.problem.k])
            yield Curve(name, label, value, {k: min(options[k])[0] for k in steps if options[k]})


def risk_bounds(studies: Sequence[Study], own: Sequence[list[Curve]]) -> tuple[RiskBound, ...]:
    """Each derivation's bound on the excess risk, and the least trivial one, a supported one if possible."""
    found = [
        RiskBound(name, study, label, value, _ratio(value, study.verification.excess_risk), points)
        for study, some in zip(studies, own, strict=True)
        for name, label, value, points in some
    ]
    trivial = [each for each in found if each.study.derivation.forms[each.label].beside]
    spare = sorted(trivial, key=lambda each: (each.status != "supported", each.bound))[1:]
    kept = (each for each in found if not any(each is other for other in spare))
    return tuple(sorted(kept, key=lambda each: -each.bound))


def _ratio(bound: Value, risk: Measurement | None) -> Value | None:
    return bound / risk.value if risk and risk.low > 0 else None


def _bounds_the_risk(derivation: Derivation, label: str) -> bool:
    left = derivation.steps[label].relation.left
    meaning = derivation.symbols[left.name].means if left.op == "call" else None
    return meaning is not None and meaning.name == vocabulary.excess_risk.name


def _applicable(
    derivation: Derivation, labels: list[str], values: Mapping[str, Value], structure: frozenset[str]
) -> Iterator[tuple[Value, str]]:
    for label in labels:
        right = derivation.steps[label].relation.right
        explicit = all(part.op != "call" for part in right.subterms())
        with contextlib.suppress(OutsideHypotheses):
            if (
                explicit
                and derivation.expand(right).names() <= values.keys()
                and not obstacle(derivation, label, values, structure)
            ):
                yield value_of(derivation, right, values), label
