"""Writing the steps of one result."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from sgld_theory.errors import InputError
from sgld_theory.expr.term import Relation, Term
from sgld_theory.proof.model import Fact, Kind, Result, Step

if TYPE_CHECKING:
    from sgld_theory.proof.derivation import Derivation

Premises: TypeAlias = Iterable["Fact | Proof | str"]


class Scope(TypedDict, total=False):
    """What any step may add to its result: guards, universal variables, and where it is printed."""

    given: Iterable[Relation]
    for_all: Iterable[Term]
    section: str


class Proof:
    """The steps of a result, as `Derivation.result` hands them out. Each method returns the new fact."""

    def __init__(self, derivation: Derivation, result: Result) -> None:
        self._derivation, self.result = derivation, result
        self._written: list[str] = []

    def __enter__(self) -> Proof:
        self._derivation.results[self.result.ref] = self.result
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None and not self.result.steps:
            raise InputError(f"{self.result.ref} has no steps")
        if error is None and not self.result.statements:
            self.states(self.result.steps[-1].label)

    def derive(self, label: str, claim: Relation, by: Premises = (), **scope: Unpack[Scope]) -> Fact:
        """A claim that the hypotheses and the facts in `by` imply. The prover decides whether they do."""
        return self._add(label, "derived", claim, by, scope)

    def cite(
        self,
        label: str,
        claim: Relation,
        by: Premises = (),
        *,
        because: str,
        needs: Iterable[Relation] = (),
        **scope: Unpack[Scope],
    ) -> Fact:
        """An analytic fact, taken on trust `because` of its source. `by` must prove what it `needs`."""
        if not because.strip():
            raise InputError(f"{label} is cited without a source")
        return self._add(
            label, "cited", claim, by, scope, source=because, needs=self._derivation.relations(needs)
        )

    def induct(
        self,
        label: str,
        claim: Relation,
        by: Premises = (),
        *,
        over: Term,
        base: Premises = (),
        **scope: Unpack[Scope],
    ) -> Fact:
        """Induction on `over`: `base` proves the claim at its least value, and `by` at each next one."""
        (index,) = self._derivation.variables([over])
        symbol = self._derivation.symbols[index]
        if not symbol.integer or [op for op, _ in symbol.limits] != [">="]:
            raise InputError(f"induction needs {index} to be declared with integer=True and at_least alone")
        scope["for_all"] = [*scope.get("for_all", ()), over]
        return self._add(label, "induction", claim, by, scope, over=(index,), base=_facts(base))

    def cases(self, label: str, claim: Relation, by: Premises, **scope: Unpack[Scope]) -> Fact:
        """A claim that each fact in `by` gives under its own guards. These must cover everything."""
        if not (branches := _facts(by)):
            raise InputError(f"{label} has no cases")
        return self._add(label, "cases", claim, branches, scope)

    def order(
        self, label: str, claim: Relation, by: Premises = (), *, grows: Iterable[Term], **scope: Unpack[Scope]
    ) -> Fact:
        """`left <= right` as O, or `left >= right` as Ω: up to a factor free of the symbols in `grows`."""
        names = tuple(map(str, grows))
        self._derivation.relations([claim])
        if claim.op not in ("<=", ">=") or any(part.op == "call" for part in claim.subterms()):
            raise InputError(f"{label}: an order claim compares two explicit formulas with <= or >=")
        if not names or not all(name in self._derivation.symbols for name in names):
            raise InputError(f"{label}: grows must list parameters or variables")
        return self._add(label, "order", claim, by, scope, over=names)

    def states(self, *facts: Fact | str) -> None:
        """Name the steps that the result asserts. By default it asserts its last one."""
        labels = tuple(fact.label for fact in _facts(facts))
        self._require(labels)
        self._store(statements=labels)

    def drop(self, *facts: Fact | str) -> None:
        """Take steps out of a result that is being amended."""
        labels = [fact.label for fact in _facts(facts)]
        self._require(labels)
        self._store(
            steps=tuple(step for step in self.result.steps if step.label not in labels),
            statements=tuple(label for label in self.result.statements if label not in labels),
        )

    def _require(self, labels: Iterable[str]) -> None:
        if missing := set(labels) - {step.label for step in self.result.steps}:
            raise InputError(f"{self.result.ref} has no step {min(missing)}")

    def _store(self, **changes: Any) -> None:
        self.result = self._derivation.results[self.result.ref] = replace(self.result, **changes)

    def _add(self, label: str, kind: Kind, claim: Relation, by: Premises, scope: Scope, **extra: Any) -> Fact:
        derivation, steps = self._derivation, list(self.result.steps)
        labels = [step.label for step in steps]
        if unknown := scope.keys() - Scope.__annotations__.keys():
            raise InputError(f"a step has no option named {min(unknown)}")
        if not isinstance(label, str):
            raise InputError("a step begins with its label, as text")
        if label in self._written or (label in derivation.steps and label not in labels):
            raise InputError(
                f'the label {label} is used twice: tell them apart, as in "{label}: second line"'
            )
        caller = sys._getframe(2)
        step = Step(
            label,
            scope.get("section", self.result.section),
            kind,
            derivation.relations([claim])[0],
            by=_facts(by),
            given=derivation.relations(scope.get("given", ())),
            for_all=tuple(
                dict.fromkeys(self.result.for_all + derivation.variables(scope.get("for_all", ())))
            ),
            place=f"{caller.f_code.co_filename}, line {caller.f_lineno}",
            **extra,
        )
        if label in labels:
            steps[labels.index(label)] = step
        else:
            follows = next(
                (labels.index(last) + 1 for last in reversed(self._written) if last in labels), len(steps)
            )
            steps.insert(follows, step)
        self._written.append(label)
        self._store(steps=tuple(steps))
        return Fact(label)


def _facts(premises: Premises) -> tuple[Fact, ...]:
    facts = []
    for premise in [premises] if isinstance(premises, Fact | Proof | str) else premises:
        if not isinstance(premise, Fact | Proof | str):
            raise InputError(
                f"{premise!r} is not a premise: name a step or a result, or put a guard in given="
            )
        named = premise.result.ref if isinstance(premise, Proof) else premise
        facts.append(Fact(named) if isinstance(named, str) else named)
    return tuple(facts)
