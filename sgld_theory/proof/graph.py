"""How steps rest on each other, and the rules about that which need no prover."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from sgld_theory.errors import InputError
from sgld_theory.expr import vocabulary
from sgld_theory.expr.term import Relation, Term, variable
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.model import Fact, Step


class Graph:
    """The steps, with each premise resolved to a step. A misuse raises InputError, with its line."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation, self.homes = derivation, derivation.homes
        written = derivation.steps
        self.steps = {
            label: replace(step, by=self._resolve(step, step.by), base=self._resolve(step, step.base))
            for label, step in written.items()
        }
        self.premises = {
            label: tuple(dict.fromkeys(fact.label for fact in step.base + step.by))
            for label, step in self.steps.items()
        }
        particular = self._particular()
        for step in self.steps.values():
            if mistake := next(self._mistakes(step, particular), None):
                raise InputError(f"{step.place}: {step.label} {mistake}")
        for label in derivation.forms.keys() - written.keys():
            raise InputError(f"{label} is offered as a bound, but {derivation.name} no longer has that step")

    def guards(self, step: Step) -> tuple[Relation, ...]:
        return self.homes[step.label].hypotheses + step.given

    def beneath(self, labels: Iterable[str]) -> list[str]:
        """These steps and all that they rest on, in the order of the paper."""
        found, waiting = set(), list(labels)
        while waiting:
            if (label := waiting.pop()) not in found:
                found.add(label)
                waiting += self.premises[label]
        return [label for label in self.steps if label in found]

    def circles(self) -> tuple[tuple[str, ...], ...]:
        """A shortest circle through each step that is on one, unless an earlier circle passes through it."""
        circles: list[tuple[str, ...]] = []
        for start in self.steps:
            if any(start in circle for circle in circles):
                continue
            paths: deque[tuple[str, ...]] = deque([(start,)])
            seen: set[str] = set()
            while paths and start not in self.premises[paths[0][-1]]:
                path = paths.popleft()
                fresh = [label for label in self.premises[path[-1]] if label not in seen]
                seen.update(fresh)
                paths.extend((*path, label) for label in fresh)
            if paths:
                circles.append(paths[0])
        return tuple(circles)

    def at(self, term: Term, values: Iterable[tuple[str, Term]]) -> Term:
        """The term at other values of its variables. Constants that vary with them are written out."""
        changes = {variable(name): value for name, value in values if value != variable(name)}
        if not changes:
            return term
        names, derivation = {each.name for each in changes}, self.derivation
        varying = [name for name in derivation.constants if derivation.closure([name]) & names]
        return derivation.expand(term, varying).substitute(changes)

    def instance(self, relation: Relation, values: Iterable[tuple[str, Term]]) -> Relation:
        return relation.map(lambda side: self.at(side, values))

    def through(self, outer: Fact, inner: Fact) -> Fact:
        """The premise `inner` of a step, as it is needed when that step is used as `outer`."""
        values = dict(outer.values) | {name: self.at(value, outer.values) for name, value in inner.values}
        universal = self.steps[inner.label].for_all
        return Fact(inner.label, tuple(item for item in values.items() if item[0] in universal))

    def _resolve(self, step: Step, facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        resolved: list[Fact] = []
        for fact in facts:
            if fact.label in self.homes:
                resolved.append(fact)
            elif result := self.derivation.results.get(fact.label):
                resolved += [Fact(label, fact.values) for label in result.statements]
            else:
                raise InputError(f"{step.place}: {step.label} uses {fact.label}, which is no step or result")
        return tuple(resolved)

    def _variables(self, relations: Iterable[Relation]) -> set[str]:
        names = self.derivation.closure(name for relation in relations for name in relation.names())
        return {name for name, symbol in self.derivation.symbols.items() if symbol.kind == "variable"} & names

    def _particular(self) -> dict[str, set[str]]:
        """For each step, the variables of which it knows only one value, directly or through a premise."""
        particular = {
            label: self._variables([step.claim, *self.guards(step), *step.needs]) - set(step.for_all)
            for label, step in self.steps.items()
        }
        return {
            label: set().union(*(particular[each] for each in self.beneath([label]))) - set(step.for_all)
            for label, step in self.steps.items()
        }

    def _mistakes(self, step: Step, particular: Mapping[str, set[str]]) -> Iterator[str]:
        requires = self.homes[step.label].requires
        structure = {*requires, *(vocabulary.IMPLIED.get(each) for each in requires)}
        if step.kind == "induction" and step.over[0] in self._variables(self.guards(step)):
            yield f"is an induction on {step.over[0]}, so its hypotheses may not mention {step.over[0]}"
        for fact in step.base + step.by:
            premise = self.steps[fact.label]
            if premise.kind == "order" and step.kind not in ("order", "cited"):
                yield f"cannot use {fact.label}, which holds only up to a factor"
            for name in sorted(particular[fact.label].intersection(step.for_all)):
                yield f"is claimed for all {name}, but {fact.label} is known for one {name} only"
            for hypothesis in self.homes[fact.label].requires:
                if hypothesis not in structure:
                    yield f"uses {fact.label}, which requires {hypothesis}"
            for name, value in fact.values:
                if name not in premise.for_all:
                    yield f"uses {fact.label} at another {name}, but it is not stated for all {name}"
                elif self.derivation.symbols[name].integer and not self._whole(self.derivation.expand(value)):
                    yield f"uses {fact.label} at {name} = {value}, which need not be a whole number"
                try:
                    self.derivation.check(value)
                except InputError as error:
                    yield f"uses {fact.label} at {name} = {value}: {error}"

    def _whole(self, term: Term) -> bool:
        if term.op == "variable":
            return term.name in self.derivation.symbols and self.derivation.symbols[term.name].integer
        if term.op == "number":
            return term.value.denominator == 1
        return term.op in ("add", "sub", "mul", "neg", "max", "min", "abs") and all(
            map(self._whole, term.args)
        )
