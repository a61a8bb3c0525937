"""What a failing step costs: whether the statements above can do without it, and whether they are false."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from sgld_theory.errors import InputError
from sgld_theory.expr.evaluate import Undefined, truth
from sgld_theory.expr.statement import Statement
from sgld_theory.expr.term import ORIGIN, ZERO, Eq, Relation, variable
from sgld_theory.proof import shapes
from sgld_theory.proof.findings import Decision, Impact, StepAudit
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.judge import Inquiry, Judge
from sgld_theory.proof.model import Fact, Step
from sgld_theory.proof.obligations import Obligation, obligations


def impact(graph: Graph, judge: Judge, failed: StepAudit) -> Inquiry[Impact]:
    derivation = graph.derivation
    above = {
        label: result.ref
        for result in derivation.results.values()
        for label in result.statements
        if graph.rests_on([label], failed.label)
    }
    results = tuple(dict.fromkeys(above.values()))
    if not (yield from reaches_a_statement(graph, judge, [failed.label], above)):
        return Impact("survives", results)
    if all(problem.role == "hypothesis" for problem in failed.problems):
        return Impact("hypothesis", results)
    # In doubt are the constants that the step's own result states, and all that are built on them.
    stated = [graph.steps[label] for label, ref in above.items() if ref == failed.result]
    named = {
        step.claim.terms()[-1].name for step in stated if step.kind != "order"
    } & derivation.constants.keys()
    return Impact(
        "changes", results, tuple(name for name in derivation.constants if derivation.closure([name]) & named)
    )


def reaches_a_statement(
    graph: Graph, judge: Judge, labels: Collection[str], statements: Collection[str]
) -> Inquiry[bool]:
    """Prove each step that uses a lost one from that one's own premises. Where that fails, it is lost too."""
    reach, lost = graph.reach, set(labels)
    users = {user for label in labels for user in reach.users[label]}
    needed = reach.beneath(statements)
    while lost.isdisjoint(statements):
        for step in map(graph.steps.__getitem__, reach.labels(reach.among(users - lost) & needed)):
            if not (yield from holds_without(graph, judge, step, lost)):
                lost.add(step.label)
                users = (users - lost).union(reach.users[step.label])
                break
        else:
            return False
    return True


def holds_without(graph: Graph, judge: Judge, step: Step, lost: Collection[str]) -> Inquiry[bool]:
    """Whether the step is proved with the premises of each lost step in that one's place."""
    # A citation that does not say what it needs from its premises cannot be rerouted.
    if step.kind in ("cases", "order") or (step.kind == "cited" and not (step.needs or step.theorem)):
        return False
    by, base = (_around(graph, facts, lost) for facts in (step.by, step.base))
    standing = tuple(fact for fact in graph.granting(step).granted if fact.label not in lost)
    for each in obligations(graph, replace(step, by=by, base=base, granted=standing)):
        if (yield from judge.inquire(replace(each, proof_only=True))).verdict != "proved":
            return False
    return True


def _around(graph: Graph, facts: tuple[Fact, ...], lost: Collection[str]) -> tuple[Fact, ...]:
    sound: dict[Fact, None] = {}
    seen: set[Fact] = set()
    waiting = [(fact, 0) for fact in reversed(facts)]  # each with the lost steps that led to it
    while waiting:
        fact, path = waiting.pop()
        if fact.label not in lost:
            sound[fact] = None
        elif fact not in seen and not path & (own := graph.reach.among([fact.label])):
            seen.add(fact)
            waiting += [
                (graph.through(fact, each), path | own) for each in reversed(graph.steps[fact.label].by)
            ]
    return tuple(sound)


def boundary(graph: Graph, judge: Judge, failed: StepAudit) -> Inquiry[tuple[Relation, ...]]:
    """Conditions that exclude only a boundary, and under which the step is proved, if any are found."""
    found: dict[Relation, None] = {}
    for problem in failed.problems:
        asked = Obligation(problem.role, problem.what, problem.relation, problem.assumed, proof_only=True)
        interior = list(dict.fromkeys(_interior(graph, failed.step, problem)))
        touched = [each for each in interior if not _met(graph, each, problem)]
        if not touched or problem.verdict == "vacuous" or problem.what == "the order":
            return ()
        for conditions in [interior, *([each] for each in touched if len(interior) > 1)]:
            narrowed = replace(asked, assume=(*asked.assume, *conditions))
            if (yield from judge.inquire(narrowed)).verdict == "proved":
                enough = conditions
                if len(conditions) == 1:
                    break
            elif conditions is interior:
                return ()
        found |= dict.fromkeys(enough)
    return tuple(found)


def _interior(graph: Graph, step: Step, problem: Decision) -> Iterator[Relation]:
    """The limits and guards made strict, and that no divisor is 0 and no strict goal is an equality."""
    derivation, goal = graph.derivation, problem.relation
    names = frozenset().union(*map(derivation.free, (goal, *problem.assumed)))
    symbols = (symbol for name, symbol in derivation.symbols.items() if name in names and not symbol.arity)
    limits = [
        x for symbol in symbols if symbol.kind != "quantity" for x in symbol.domain(variable(symbol.name))
    ]
    for each in (*limits, *graph.guards(step)):
        if isinstance(each, Relation) and each.op in ("<=", ">=") and explicit(each):
            yield replace(each, op=each.op[0])
    if isinstance(goal, Relation) and goal.op in ("<", ">") and shapes.real(goal):
        yield replace(goal, op="!=")
    for part in derivation.written_out(goal).subterms() if problem.verdict == "undefined" else ():
        if part.op in ("div", "log") and part.args[-1].names() and shapes.real(part.args[-1]):
            yield Relation(part.args[-1], "!=", ZERO)


def _met(graph: Graph, condition: Relation, problem: Decision) -> bool:
    """Whether the counterexample is known to meet it."""
    with suppress(Undefined, InputError):  # the counterexample may leave a name out
        if explicit(condition) and problem.evidence is not None and problem.evidence.witness:
            return bool(truth(graph.derivation.written_out(condition), problem.evidence.witness))
    return False


def explicit(statement: Statement) -> bool:
    """Whether it is plain algebra, with no unknown quantity."""
    return shapes.real(statement) and not shapes.called(statement)


def is_false(graph: Graph, judge: Judge, label: str) -> Inquiry[bool]:
    """Whether a statement with no unknown has a counterexample that meets all that the paper assumes.

    A cited one says more of its parameters than algebra knows, so no point refutes it.
    """
    step, guards = graph.steps[label], graph.guards(graph.steps[label])
    if step.kind in ("order", "cited") or not all(map(explicit, (step.claim, *guards))):
        return False
    beneath = graph.beneath([label])
    known = [graph.steps[fact.label].claim for fact in graph.standing]
    for each in (each for each in graph.steps.values() if each.kind == "cited" and each.label != label):
        general = each.trust == "assumption" or explicit(each.claim)
        if each.label in beneath or (general and {*graph.guards(each)} <= {*guards}):
            known.append(each.claim)
    # That a function exists can tie its constants together, as it does those of convexity and smoothness.
    for symbol in graph.derivation.declared.values():
        classes = symbol.declaration.classes if symbol.declaration else ()
        if (
            len(
                {name for _, args in classes for x in args for name in x.names()}
                & graph.derivation.free(step.claim)
            )
            > 1
        ):
            value = symbol(*(ORIGIN if slot.sort else ZERO for slot in symbol.slots))
            known.append(Eq(value, value))
    for assumed in (guards, (*guards, *known)):
        if (
            yield from judge.inquire(Obligation("claim", "the claim", step.claim, assumed))
        ).verdict != "refuted":
            return False
    return True
