"""Judging every step and every result of a derivation."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace

from sgld_theory.proof.findings import FAILING, Audit, Decision, ResultAudit, StepAudit
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.impact import impact
from sgld_theory.proof.judge import Judge
from sgld_theory.proof.model import Result, Step
from sgld_theory.proof.obligations import obligations
from sgld_theory.proof.support import consistency


def audit(judge: Judge) -> Audit:
    graph = Graph(judge.derivation)
    steps = {each.label: each for each in judge_steps(graph, judge, graph.steps.values())}
    judge = replace(judge, progress=None)
    for label, unused in _unused(graph, judge, steps).items():
        steps[label] = replace(steps[label], unused=unused)
    failing = [each for each in steps.values() if each.verdict in FAILING]
    for each, cost in zip(failing, judge.pursue([impact(graph, judge, x) for x in failing]), strict=True):
        steps[each.label] = replace(each, impact=cost)

    circles = graph.circles()
    unsound = {label for label in steps if steps[label].verdict not in ("proved", "cited")}.union(*circles)
    statements = [label for result in judge.derivation.results.values() for label in result.statements]
    consistent = consistency(
        graph, judge, [label for label in statements if unsound.isdisjoint(graph.beneath([label]))]
    )
    results = [_result(graph, each, steps, circles, consistent) for each in judge.derivation.results.values()]
    return Audit(judge.derivation, tuple(steps.values()), tuple(results), circles)


def judge_steps(graph: Graph, judge: Judge, steps: Iterable[Step]) -> list[StepAudit]:
    """Each step on its own: whether it follows from its premises, true or not."""
    audits = []
    steps = list(steps)
    for step, decisions in zip(steps, _decisions(graph, judge, steps), strict=True):
        found = {decision.verdict for decision in decisions}
        passed = "cited" if step.kind == "cited" else "proved"
        verdict = next((each for each in (*FAILING, "unknown") if each in found), passed)
        home, unchecked = graph.homes[step.label].ref, _unchecked(graph, step)
        audits.append(
            StepAudit(step, home, verdict, decisions, graph.premises[step.label], unchecked=unchecked)
        )
    return audits


def _decisions(
    graph: Graph, judge: Judge, steps: list[Step], quick: bool = False
) -> list[tuple[Decision, ...]]:
    owed = [list(obligations(graph, step)) for step in steps]
    decided = iter(judge.decide(itertools.chain(*owed), quick))
    return [tuple(itertools.islice(decided, len(each))) for each in owed]


def _unchecked(graph: Graph, step: Step) -> str:
    if step.kind != "order":
        return ""
    others = graph.derivation.closure(step.claim.names()) - set(step.over)
    names = [name for name in graph.derivation.symbols if name in others]
    return f"How the factor depends on {', '.join(names)} is not checked." if names else ""


def _unused(graph: Graph, judge: Judge, steps: Mapping[str, StepAudit]) -> dict[str, tuple[str, ...]]:
    """Premises of which any one can go.

    A citation or an order claim may rest on more than algebra shows, and a false premise can imply anything.
    """
    trials = [
        (fact.label, replace(each.step, by=tuple(other for other in each.step.by if other != fact)))
        for each in steps.values()
        if each.verdict == "proved" and each.step.kind in ("derived", "induction")
        if not any(steps[label].verdict in FAILING for label in graph.premises[each.label])
        for fact in each.step.by
    ]
    outcomes = _decisions(
        graph, replace(judge, timeout=judge.timeout / 6, memo=dict(judge.memo)), [s for _, s in trials], True
    )
    unused: dict[str, tuple[str, ...]] = {}
    for (premise, step), decisions in zip(trials, outcomes, strict=True):
        if all(decision.verdict == "proved" for decision in decisions):
            unused[step.label] = (*unused.get(step.label, ()), premise)
    return unused


def _result(
    graph: Graph,
    result: Result,
    steps: Mapping[str, StepAudit],
    circles: Iterable[tuple[str, ...]],
    consistent: Mapping[str, bool | None],
) -> ResultAudit:
    beneath = graph.beneath(result.statements)
    failing = tuple(label for label in beneath if steps[label].verdict in FAILING)
    cited = tuple(label for label in beneath if steps[label].step.kind == "cited")
    used = {graph.homes[label].ref for step in result.steps for label in graph.premises[step.label]}
    rests_on = tuple(ref for ref in graph.derivation.results if ref in used and ref != result.ref)
    supported = ResultAudit(result.ref, "supported", "", rests_on, failing, cited)
    points = [consistent.get(label) for label in result.statements]
    if failing:
        return replace(supported, status="unsupported", reason=f"it rests on {'; '.join(failing)}")
    if circle := next((circle for circle in circles if circle[0] in beneath), None):
        return replace(supported, status="unsupported", reason=f"it rests on a circle through {circle[0]}")
    if False in points:
        return replace(
            supported, status="unsupported", reason="its hypotheses and citations contradict each other"
        )
    if unknown := [label for label in beneath if steps[label].verdict == "unknown"]:
        return replace(
            supported, status="open", reason=f"it rests on {'; '.join(unknown)}, which is undecided"
        )
    if None in points:
        return replace(
            supported, status="open", reason="no point was found that meets its hypotheses and citations"
        )
    return supported
