"""How each result stands, and the failing steps gathered into findings, the costliest first."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from sgld_theory.expr.term import Relation, Term
from sgld_theory.proof import impact
from sgld_theory.proof.findings import Audit, ResultAudit, StepAudit
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.judge import Judge
from sgld_theory.prover import Plan

Standing = Literal["false", "gap", "edge", "inherited", "open", "survives", "stands"]  # the gravest first
Cost = Literal["false", "gap", "edge", "survives"]

_SHARE = 1 / 4  # of the time limit, for a question on which no step's verdict depends


@dataclass(frozen=True)
class Repair:
    """A proved edit to the step `label`, which then claims `relation` if `assume` holds as well.

    `definitions` holds each constant that the edit redefines, and `moves` all whose value changes.
    `carried` holds the edits that later steps need because of this one.
    """

    label: str
    edit: str
    relation: Relation
    assume: tuple[Relation, ...] = ()
    definitions: Mapping[str, Term] = field(default_factory=dict)
    moves: tuple[str, ...] = ()
    carried: tuple["Repair", ...] = ()


@dataclass(frozen=True)
class Finding:
    """The failing `steps` that have one cause, which is the first of them.

    `cost` is the worst that they do to the `result` that holds them, and `reaches` the results above it.
    At an edge, they are proved once all of `excluding` holds.
    """

    steps: tuple[str, ...]
    result: str
    cost: Cost
    reaches: tuple[str, ...] = ()
    repair: Repair | None = None
    excluding: tuple[Relation, ...] = ()


def standings(audit: Audit) -> dict[str, Standing]:
    return {result.ref: result.standing for result in audit.results}


def assessed(graph: Graph, judge: Judge, audit: Audit) -> Plan[Audit]:
    """The audit with its findings, and with each result's standing."""
    echoes = yield from _echoes(graph, judge, audit)
    harmless = yield from _harmless(graph, judge, audit, echoes)
    judge = judge.hasty(_SHARE)
    costly = [step for step in audit.failing if step.label not in harmless]
    excluded = yield from judge.pursue([impact.boundary(graph, judge, step) for step in costly])
    edges = {step.label: found for step, found in zip(costly, excluded, strict=True) if found}
    costs: dict[str, Cost] = {step.label: "edge" if step.label in edges else "gap" for step in costly}
    groups: list[list[StepAudit]] = []
    for step in (each for each in audit.failing if each.label not in echoes):
        alike = (each for each in groups if costs.get(each[0].label) == costs.get(step.label))
        if group := next((each for each in alike if _one_cause(graph, each[0], step, edges)), None):
            group.append(step)
        else:
            groups.append([step])
    for step in (each for each in audit.failing if each.label in echoes):
        next(each for each in groups if echoes[step.label] in (x.label for x in each)).append(step)
    found = [_finding(group, costs.get(group[0].label, "survives"), edges) for group in groups]
    gaps = graph.reach.among(label for label, cost in costs.items() if cost == "gap")
    statements = (label for result in audit.derivation.results.values() for label in result.statements)
    doubted = [label for label in statements if graph.reach.beneath([label]) & gaps]
    broken = yield from judge.pursue([impact.is_false(graph, judge, label) for label in doubted])
    false = [label for label, is_broken in zip(doubted, broken, strict=True) if is_broken]
    return falsified(replace(audit, findings=tuple(found)), false, graph)


def falsified(audit: Audit, statements: Iterable[str], graph: Graph | None = None) -> Audit:
    """The audit, given that a real instance breaks each of these statements."""
    graph, statements = graph or Graph(audit.derivation, checked=True), list(statements)

    def breaks(finding: Finding) -> bool:
        own = (label for label in statements if graph.homes[label].ref == finding.result)
        return finding.cost != "survives" and not {*graph.beneath(own)}.isdisjoint(finding.steps)

    found = [replace(each, cost="false") if breaks(each) else each for each in audit.findings]
    found.sort(key=lambda each: (get_args(Cost).index(each.cost), -len(each.reaches)))
    costs = {label: each.cost for each in found for label in each.steps}
    false = {graph.homes[label].ref for label in statements}
    false |= {result.ref for result in audit.results if result.standing == "false"}
    unknown = {step.label for step in audit.steps if step.verdict == "unknown"}
    circular = {label for circle in audit.circles for label in circle}

    def standing(result: ResultAudit) -> Standing:
        if result.ref in false:
            return "false"
        beneath = set(graph.beneath(audit.derivation.results[result.ref].statements))
        faults = {label: costs[label] for label in result.failing if costs[label] != "survives"}
        faults = faults or dict.fromkeys(circular & beneath, "gap")
        if own := {cost for label, cost in faults.items() if graph.homes[label].ref == result.ref}:
            return "edge" if own == {"edge"} else "gap"
        if faults or not beneath.isdisjoint(statements):
            return "inherited"
        if result.failing:
            return "open" if unknown & beneath else "survives"
        return "stands" if result.status == "supported" else "open" if result.status == "open" else "gap"

    results = tuple(replace(result, standing=standing(result)) for result in audit.results)
    return replace(audit, findings=tuple(found), results=results)


def _echoes(graph: Graph, judge: Judge, audit: Audit) -> Plan[dict[str, str]]:
    """The steps that fail only because a premise is miswritten, each with that premise."""
    failing = {step.label: step for step in audit.failing}
    first = {label for label, step in failing.items() if failing.keys().isdisjoint(step.premises)}
    suspects = [step for step in audit.failing if not first.isdisjoint(step.premises)]
    proved = yield from judge.pursue(
        [impact.holds_without(graph, judge, each.step, failing) for each in suspects]
    )
    return {
        step.label: next(label for label in step.premises if label in first)
        for step, is_proved in zip(suspects, proved, strict=True)
        if is_proved
    }


def _harmless(graph: Graph, judge: Judge, audit: Audit, echoes: Collection[str]) -> Plan[Collection[str]]:
    """One slip may stand in for another, so they are also left out together."""
    alone = {step.label for step in audit.failing if step.impact and step.impact.effect == "survives"}
    alone |= {*echoes}
    several = [each for each in audit.results if len(each.failing) > 1 and alone.issuperset(each.failing)]
    results = audit.derivation.results
    needed = yield from judge.pursue(
        [
            impact.reaches_a_statement(
                graph, judge, [x for x in each.failing if x not in echoes], results[each.ref].statements
            )
            for each in several
        ]
    )
    return alone.difference(*(each.failing for each, lost in zip(several, needed, strict=True) if lost))


def _one_cause(graph: Graph, first: StepAudit, second: StepAudit, edges: Mapping[str, object]) -> bool:
    """They lack the same fact or the same factor, or one makes the other vacuous, or they share a formula."""
    one, other = first.problems[0], second.problems[0]
    if one.relation == other.relation and one.role == other.role:
        return True
    if second.verdict == "vacuous" and graph.rests_on([second.label], first.label):
        return True
    if one.what == other.what == "the order" and one.evidence is not None and other.evidence is not None:
        shared = graph.derivation.free(one.relation) & graph.derivation.free(other.relation)
        return one.evidence.reason == other.evidence.reason and not shared.isdisjoint(
            graph.derivation.constants
        )
    if first.result != second.result:
        return False
    if first.label in edges:
        return edges[first.label] == edges.get(second.label)
    constants = one.relation.names() & other.relation.names() & graph.derivation.constants.keys()
    sides = {side for side in one.relation.terms() if side.args} & {*other.relation.terms()}
    return (first.ref, first.step.kind) == (second.ref, second.step.kind) and bool(constants or sides)


def _finding(group: list[StepAudit], cost: Cost, edges: Mapping[str, tuple[Relation, ...]]) -> Finding:
    above = dict.fromkeys(ref for step in group if step.impact for ref in step.impact.results)
    above.pop(home := group[0].result, None)
    excluding = tuple(dict.fromkeys(each for step in group for each in edges.get(step.label, ())))
    return Finding(tuple(step.label for step in group), home, cost, tuple(above), excluding=excluding)
