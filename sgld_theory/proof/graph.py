"""How steps rest on each other."""

import copy
from collections.abc import Iterable
from dataclasses import replace

from sgld_theory.errors import InputError
from sgld_theory.expr.sharing import shared
from sgld_theory.expr.statement import Statement
from sgld_theory.expr.term import ORIGIN, ZERO
from sgld_theory.proof import misuses, theorems
from sgld_theory.proof.definitions import Written
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.model import Fact, Step, Values
from sgld_theory.proof.reach import Reach


class Graph:
    """The steps, with each premise resolved to a step. A misuse raises InputError, with its line."""

    def __init__(self, derivation: Derivation, checked: bool = False) -> None:
        """One that an audit has `checked` already is not searched for misuses again."""
        self.derivation, self.homes = derivation, derivation.homes
        self._instance = shared(theorems.instance)
        misuses.check_derivation(derivation)
        self._link(
            replace(step, by=self._resolve(step.by, step), base=self._resolve(step.base, step))
            for step in derivation.steps.values()
        )
        self.standing = self._resolve(derivation.standing)
        self.particular = self._particular()
        for step in () if checked else self.steps.values():
            try:
                mistake = next(misuses.of_step(self, step), None)
            except InputError as error:
                raise InputError(f"{step.place}: {step.label}: {error}") from None
            if mistake:
                raise InputError(f"{step.place}: {step.label} {mistake}")

    def with_steps(self, steps: Iterable[Step]) -> "Graph":
        """A copy in which these steps take the places of those with their labels."""
        other = copy.copy(self)
        other._link([*self.steps.values(), *steps])
        return other

    def granting(self, step: Step) -> Step:
        """The step, with the facts that hold throughout and do not rest on it."""
        granted = (fact for fact in self.standing if not self.rests_on([fact.label], step.label))
        return replace(step, granted=tuple(granted))

    def guards(self, step: Step) -> tuple[Statement, ...]:
        return self.homes[step.label].hypotheses + step.given

    def beneath(self, labels: Iterable[str]) -> list[str]:
        """These steps and all that they rest on, in the order of the paper."""
        return self.reach.labels(self.reach.beneath(labels))

    def rests_on(self, labels: Iterable[str], label: str) -> bool:
        return bool(self.reach.beneath(labels) & self.reach.among([label]))

    def instance(self, written: Written, values: Values) -> Written:
        """At other values of its variables. What varies with them is written out."""
        return self.derivation.at(written, {self.derivation[name]: value for name, value in values})

    def told(self, fact: Fact) -> Statement:
        """What a premise says."""
        claim = self.instance(self.steps[fact.label].claim, fact.values)
        return self.derivation.at_each_outcome(claim) if fact.surely else claim

    def applied(self, step: Step) -> theorems.Instance | None:
        return self._instance(self.derivation, step.theorem) if step.theorem else None

    def through(self, outer: Fact, inner: Fact) -> Fact:
        """The premise `inner` of a step, as it is needed when that step is used as `outer`."""
        moved = {name: self.instance(value, outer.values) for name, value in inner.values}
        universal = self.steps[inner.label].for_all
        values = (dict(outer.values) | moved).items()
        return replace(inner, values=tuple(each for each in values if each[0] in universal))

    def variables(self, statements: Iterable[Statement]) -> set[str]:
        """The variables that are free in them, in plain sight or not."""
        derivation = self.derivation
        return derivation.variable_names & frozenset().union(*map(derivation.free, statements))

    def _link(self, steps: Iterable[Step]) -> None:
        self.steps = {step.label: step for step in steps}
        self.premises = {
            label: tuple(dict.fromkeys(fact.label for fact in step.granted + step.base + step.by))
            for label, step in self.steps.items()
        }
        self.reach = Reach(self.premises)

    def _resolve(self, facts: Iterable[Fact], user: Step | None = None) -> tuple[Fact, ...]:
        resolved: list[Fact] = []
        for fact in map(self._with_origins, facts):
            if fact.label in self.homes:
                resolved.append(fact)
            elif result := self.derivation.results.get(fact.label):
                resolved += [replace(fact, label=label) for label in result.statements]
            else:
                who = f"{user.place}: {user.label}" if user else "throughout()"
                raise InputError(f"{who} uses {fact.label}, which is no step or result")
        return tuple(resolved)

    def _with_origins(self, fact: Fact) -> Fact:
        """Where a vector is wanted, 0 is the origin."""
        zeros = [name for name, value in fact.values if value == ZERO and name in self.derivation.declared]
        return fact.at(**dict.fromkeys(zeros, ORIGIN)) if zeros else fact

    def _particular(self) -> dict[str, set[str]]:
        """For each step, the variables of which it knows only one value, directly or through a premise."""
        knowing: dict[str, list[str]] = {}
        for label, step in self.steps.items():
            for name in self.variables([step.claim, *self.guards(step), *step.needs]) - set(step.for_all):
                knowing.setdefault(name, []).append(label)
        steps = {name: self.reach.among(labels) for name, labels in knowing.items()}
        return {
            label: {name for name in steps if steps[name] & self.reach.beneath([label])} - set(step.for_all)
            for label, step in self.steps.items()
        }
