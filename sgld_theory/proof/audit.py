"""Judging every step and every result of a derivation."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from sgld_theory.proof.findings import FAILING, Audit, Decision, ResultAudit, StepAudit
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.impact import impact
from sgld_theory.proof.judge import Inquiry, Judge
from sgld_theory.proof.model import Result, Step
from sgld_theory.proof.obligations import obligations
from sgld_theory.proof.standing import assessed
from sgld_theory.proof.support import consistency
from sgld_theory.prover import Plan


class _Kinds(NamedTuple):
    """Sets of steps, as `Reach` holds them."""

    failing: int
    unknown: int
    cited: int
    circular: int


def audit(judge: Judge) -> Audit:
    return judge.carry_out(auditing(judge))


def auditing(judge: Judge) -> Plan[Audit]:
    graph = Graph(judge.derivation)
    steps = {each.label: each for each in (yield from _judging(graph, judge, graph.steps.values()))}
    judge = judge.showing(None)
    if graph.standing:
        steps |= yield from _granted(graph, judge, [each for each in steps.values() if each.problems])
        graph = graph.with_steps(each.step for each in steps.values())

    reach, circles = graph.reach, graph.reach.circles()
    failing = [each for each in steps.values() if each.verdict in FAILING]
    kinds = _Kinds(
        failing=reach.among(each.label for each in failing),
        unknown=reach.among(label for label, each in steps.items() if each.verdict == "unknown"),
        cited=reach.among(label for label, each in steps.items() if each.step.kind == "cited"),
        circular=reach.among(circle[0] for circle in circles),
    )
    unsound = kinds.failing | kinds.unknown | kinds.circular
    statements = [label for result in judge.derivation.results.values() for label in result.statements]
    lifted = {label for label, each in steps.items() if any(decision.lifted for decision in each.decisions)}
    sound = [label for label in statements if not reach.beneath([label]) & unsound]
    unused, consistent, costs = yield [
        _unused(graph, judge.hasty(1 / 6), steps),
        consistency(graph, judge, sound, lifted),
        judge.pursue([impact(graph, judge, each) for each in failing]),
    ]
    steps |= {each.label: replace(each, impact=cost) for each, cost in zip(failing, costs, strict=True)}
    steps |= {label: replace(steps[label], unused=premises) for label, premises in unused.items()}
    order = {ref: position for position, ref in enumerate(judge.derivation.results)}
    results = [_result(graph, each, kinds, consistent, order) for each in judge.derivation.results.values()]
    found = Audit(judge.derivation, tuple(steps.values()), tuple(results), circles)
    return (yield from assessed(graph, judge, found))


def judge_steps(graph: Graph, judge: Judge, steps: Iterable[Step]) -> list[StepAudit]:
    """Each step on its own: whether it follows from its premises, true or not."""
    return judge.carry_out(_judging(graph, judge, steps))


def _judging(graph: Graph, judge: Judge, steps: Iterable[Step]) -> Plan[list[StepAudit]]:
    steps = list(steps)
    owed = [list(obligations(graph, step)) for step in steps]
    decided = iter((yield from judge.decide(itertools.chain(*owed))))
    return [
        _judged(graph, step, tuple(itertools.islice(decided, len(some))))
        for step, some in zip(steps, owed, strict=True)
    ]


def _judged(graph: Graph, step: Step, decisions: tuple[Decision, ...]) -> StepAudit:
    found = {decision.verdict for decision in decisions}
    passed = "cited" if step.kind == "cited" else "proved"
    verdict = next((each for each in (*FAILING, "unknown") if each in found), passed)
    premises = tuple(dict.fromkeys([*graph.premises[step.label], *(fact.label for fact in step.granted)]))
    home, unchecked = graph.homes[step.label].ref, _unchecked(graph, step)
    return StepAudit(step, home, verdict, decisions, premises, unchecked=unchecked)


def _granted(graph: Graph, judge: Judge, doubtful: list[StepAudit]) -> Plan[dict[str, StepAudit]]:
    """What was not proved, judged again with the facts that hold throughout. A step that passes uses them."""
    steps = [graph.granting(each.step) for each in doubtful]
    settled = [_settled(each) for each in doubtful]
    owed = [list(obligations(graph, step)) for step in steps]
    fresh = [
        x for known, some in zip(settled, owed, strict=True) for x in some if (x.what, x.goal) not in known
    ]
    again, audits = iter((yield from judge.decide(fresh))), {}
    for each, step, known, some in zip(doubtful, steps, settled, owed, strict=True):
        decisions = tuple(known.get((x.what, x.goal)) or next(again) for x in some)
        passes = all(decision.verdict == "proved" for decision in decisions)
        audits[each.label] = _judged(graph, step if passes else each.step, decisions)
    return audits


def _settled(audit: StepAudit) -> dict[tuple[str, object], Decision]:
    doubts = {(each.what, each.relation) for each in audit.problems}
    return {key: each for each in audit.decisions if (key := (each.what, each.relation)) not in doubts}


def _unchecked(graph: Graph, step: Step) -> str:
    if step.kind != "order":
        return ""
    others = graph.derivation.free(step.claim) - set(step.over)
    names = [name for name in graph.derivation.symbols if name in others]
    return f"How the factor depends on {', '.join(names)} is not checked." if names else ""


def _unused(graph: Graph, judge: Judge, steps: Mapping[str, StepAudit]) -> Plan[dict[str, tuple[str, ...]]]:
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
    outcomes = yield from judge.pursue([_easily_proved(graph, judge, step) for _, step in trials])
    unused: dict[str, tuple[str, ...]] = {}
    for premise, step in itertools.compress(trials, outcomes):
        unused[step.label] = (*unused.get(step.label, ()), premise)
    return unused


def _easily_proved(graph: Graph, judge: Judge, step: Step) -> Inquiry[bool]:
    """Its claim is the likeliest to fail, and then nothing more is asked."""
    for each in sorted(obligations(graph, step), key=lambda each: each.role != "claim"):
        if (yield from judge.inquire(each, quick=True)).verdict != "proved":
            return False
    return True


def _result(
    graph: Graph,
    result: Result,
    kinds: _Kinds,
    consistent: Mapping[str, bool | None],
    order: Mapping[str, int],
) -> ResultAudit:
    beneath = graph.reach.beneath(result.statements)
    failing, unknown, cited, circular = (tuple(graph.reach.labels(beneath & kind)) for kind in kinds)
    used = {graph.homes[label].ref for step in result.steps for label in graph.premises[step.label]}
    rests_on = tuple(sorted(used - {result.ref}, key=order.__getitem__))
    supported = ResultAudit(result.ref, "supported", "", rests_on, failing, cited)
    points = [consistent.get(label) for label in result.statements]
    if failing:
        return replace(supported, status="unsupported", reason=f"it rests on {'; '.join(failing)}")
    if circular:
        return replace(supported, status="unsupported", reason=f"it rests on a circle through {circular[0]}")
    if False in points:
        return replace(
            supported, status="unsupported", reason="its hypotheses and citations contradict each other"
        )
    if unknown:
        return replace(
            supported, status="open", reason=f"it rests on {'; '.join(unknown)}, which is undecided"
        )
    if None in points:
        return replace(
            supported, status="open", reason="no point was found that meets its hypotheses and citations"
        )
    return supported
