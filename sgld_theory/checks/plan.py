"""Choosing the step size for a budget of steps, or the least number of steps for a target."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from sgld_theory.proof.bound import Bound, Value
from sgld_theory.proof.findings import Outcome


@dataclass(frozen=True)
class Plan:
    """Settings for SGLD, and the bound that holds at exactly those settings.

    Where the target is out of reach, they are the settings with the least bound found, and `obstacle` names
    the term in the way.
    """

    k: int
    eta: Fraction
    details: Bound  # the bound at these settings, term by term
    varied: Mapping[str, Fraction | int]  # the values picked for "beta" and "batch", where they could vary
    target: Fraction | None = None
    obstacle: str = ""  # one of details.terms, or the statement's label if it has none; empty within reach
    reason: str = ""  # the same in a sentence, with its figures

    @property
    def bound(self) -> Value:
        return self.details.bound

    @property
    def outcome(self) -> Outcome:
        return "failed" if self.obstacle else "ok"
