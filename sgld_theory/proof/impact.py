"""What a failing step costs: whether the statements above it can be reached without it."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from sgld_theory.proof.findings import Impact, StepAudit
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.judge import Inquiry, Judge
from sgld_theory.proof.model import Fact, Step
from sgld_theory.proof.obligations import obligations


def impact(graph: Graph, judge: Judge, failed: StepAudit) -> Inquiry[Impact]:
    derivation = graph.derivation
    above = {
        label: result.ref
        for result in derivation.results.values()
        for label in result.statements
        if failed.label in graph.beneath([label])
    }
    results = tuple(dict.fromkeys(above.values()))
    if not (yield from _reaches_a_statement(graph, judge, failed.label, above)):
        return Impact("survives", results)
    if all(problem.role == "hypothesis" for problem in failed.problems):
        return Impact("hypothesis", results)
    # In doubt are the constants that the step's own result states, and all that are built on them.
    stated = [graph.steps[label] for label, ref in above.items() if ref == failed.result]
    named = {step.claim.right.name for step in stated if step.kind != "order"} & derivation.constants.keys()
    return Impact(
        "changes", results, tuple(name for name in derivation.constants if derivation.closure([name]) & named)
    )


def _reaches_a_statement(
    graph: Graph, judge: Judge, label: str, statements: Collection[str]
) -> Inquiry[bool]:
    """Prove each step that uses a lost one from that one's own premises. Where that fails, it is lost too."""
    lost = [label]
    while not set(lost) & set(statements):
        users = [
            step
            for step in graph.steps.values()
            if step.label not in lost
            and set(lost) & set(graph.premises[step.label])
            and step.label in graph.beneath(statements)
        ]
        for step in users:
            detour = replace(step, by=_around(graph, step.by, lost), base=_around(graph, step.base, lost))
            # A citation that does not say what it needs from its premises cannot be rerouted.
            opaque = step.kind in ("cases", "order") or (step.kind == "cited" and not step.needs)
            if opaque or not (yield from _holds(graph, judge, detour)):
                lost.append(step.label)
                break
        else:
            return False
    return True


def _holds(graph: Graph, judge: Judge, step: Step) -> Inquiry[bool]:
    for each in obligations(graph, step):
        if (yield from judge.inquire(each)).verdict != "proved":
            return False
    return True


def _around(graph: Graph, facts: tuple[Fact, ...], lost: Collection[str]) -> tuple[Fact, ...]:
    def sound(fact: Fact, path: tuple[str, ...]) -> Iterator[Fact]:
        if fact.label not in lost:
            yield fact
        elif fact.label not in path:
            for premise in graph.steps[fact.label].by:
                yield from sound(graph.through(fact, premise), (*path, fact.label))

    return tuple(dict.fromkeys(each for fact in facts for each in sound(fact, ())))
