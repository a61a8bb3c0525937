"""The rules of inference: what has to be shown for each kind of step."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from sgld_theory.expr.signature import BINDERS, MEANS
from sgld_theory.expr.statement import Statement
from sgld_theory.expr.term import ONE, ZERO, Eq, Relation, Term, number, variable
from sgld_theory.proof import shapes
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.model import Fact, Step
from sgld_theory.proof.premises import Use, uses

Context = tuple[Statement, ...]


@dataclass(frozen=True)
class Obligation:
    role: Literal["claim", "hypothesis", "defined"]
    what: str
    goal: Statement
    assume: Context
    order_in: tuple[str, ...] = ()
    may_be_vacuous: bool = False  # as when no point lies outside the other cases
    proof_only: bool = False  # no counterexample is wanted


def obligations(graph: Graph, step: Step) -> Iterator[Obligation]:
    context = (*graph.guards(step), *(graph.steps[fact.label].claim for fact in step.granted))
    if step.kind == "induction":
        yield from _induction(graph, step, context)
    elif step.kind == "cases":
        yield from _cases(graph, step, context)
    else:
        context = yield from _admit(graph, uses(graph, step, step.by), context)
        if step.kind == "derived":
            yield Obligation("claim", "the claim", step.claim, context)
        elif step.theorem:
            context = yield from _theorem(graph, step, context)
        elif step.kind == "cited":
            for need in step.needs:
                yield Obligation("claim", "what the cited fact needs", need, context)
            yield from _defined(
                "the cited claim", step.claim.terms(), (*context, *_finite(graph, step.claim))
            )
        else:
            yield from _order(step, context)
    yield from _defined("an argument", _arguments(graph, step.claim), context)


def _admit(
    graph: Graph, used: Iterable[Use], context: Context, **options: Any
) -> Generator[Obligation, None, Context]:
    """Add facts to the context, each once its guards follow from what is there before it."""
    for use in used:
        label = use.fact.label
        yield from _in_domain(graph, use.fact, context, use.owed_values, **options)
        for guard in use.owed:
            yield Obligation("hypothesis", f"a hypothesis of {label}", guard, context, **options)
        context = (*context, *use.gives)
    return context


def _in_domain(
    graph: Graph, fact: Fact, context: Context, values: Iterable[tuple[str, Term]], **options: Any
) -> Iterator[Obligation]:
    for name, value in values:
        what, symbol = f"the domain of {name} in {fact.label}", graph.derivation.symbol(name)
        limits = symbol.domain(value) if symbol else ()
        yield from (Obligation("hypothesis", what, limit, context, **options) for limit in limits)
        yield from _defined(what, [] if limits else [value], context, **options)


def _defined(what: str, terms: Iterable[Term], context: Context, **options: Any) -> Iterator[Obligation]:
    for term in terms:
        if term.op not in ("number", "sequence"):
            yield Obligation("defined", what, Eq(term, term), context, **options)


def _arguments(graph: Graph, claim: Statement) -> list[Term]:
    """A call that is taken for a number no longer shows whether its arguments are defined."""
    forms = [graph.derivation.settled(each) for each in (claim, graph.derivation.unfold(claim))]
    calls = (
        part
        for form in dict.fromkeys(forms)
        for part in form.subterms()
        if part.op == "call" and shapes.real(part) and shapes.bound(form).isdisjoint(part.names())
    )
    return list(dict.fromkeys(arg for call in calls for arg in call.args))


def _finite(graph: Graph, claim: Statement) -> Context:
    """To cite a relation between means is to cite that they are finite."""
    derivation = graph.derivation
    parts = (part for side in claim.terms() for part in side.subterms(closed=BINDERS | MEANS))
    atoms = (part for part in parts if part.op == "call" or part.op in BINDERS | MEANS)
    return tuple(Eq(x, x) for x in atoms if shapes.operations(derivation.unfold(x)) & MEANS)


def _theorem(graph: Graph, step: Step, context: Context) -> Generator[Obligation, None, Context]:
    applied, derivation = graph.applied(step), graph.derivation
    assert applied is not None
    name = applied.name
    yield from _defined(f"a value in {name}", applied.values, context)
    for hypothesis in applied.hypotheses:
        yield Obligation("hypothesis", f"a hypothesis of {name}", hypothesis, context)
    # The theorem vouches for its own means, but not for those inside a function that it is given.
    hidden = any(shapes.operations(derivation.unfold(each)) & MEANS for each in applied.functions)
    finite = () if hidden else _finite(graph, applied.claim)
    terms = [*applied.claim.terms(), *_arguments(graph, applied.claim)]
    yield from _defined(f"this instance of {name}", terms, (*context, *finite))
    context = (*context, applied.claim)
    yield Obligation("claim", f"that it follows from {name}", step.claim, context)
    return context


def start(graph: Graph, step: Step) -> Term:
    """Where an induction starts: at a guard such as k >= 1, or else at the limit of its index."""
    derivation, index = graph.derivation, variable(step.over[0])
    starts = [derivation.symbols[index.name].limits[0][1]]
    for guard in graph.guards(step):
        if isinstance(guard, Relation) and guard.op[0] in "<>":
            low, high = (guard.left, guard.right) if guard.op[0] == "<" else (guard.right, guard.left)
            if high == index and derivation.whole(low) and index.name not in derivation.free(low):
                strict = guard.op in ("<", ">")
                starts.append(
                    number(low.value + strict) if low.op == "number" else low + 1 if strict else low
                )
    return max(starts, key=lambda each: (each.op != "number", each.value))


def _induction(graph: Graph, step: Step, context: Context) -> Iterator[Obligation]:
    (name,) = step.over
    index, least = variable(name), start(graph, step)
    first, following = (((name, at),) for at in (least, index + 1))
    moving = [guard for guard in context if name in graph.variables([guard])]
    if least.op != "number":
        fixed = tuple(guard for guard in context if guard not in moving)
        yield from _in_domain(graph, Fact("the base"), fixed, first)
    at_first = tuple(graph.instance(guard, first) for guard in context)
    base = [_pinned(graph, fact, name, least) for fact in step.base] if moving else step.base
    known = yield from _admit(graph, uses(graph, step, base), at_first)
    yield Obligation("claim", "the base of the induction", graph.instance(step.claim, first), known)

    # The claim at k can be assumed only if the guards at k + 1 give those at k. There may be no such k.
    loose: dict[str, Any] = {"may_be_vacuous": True} if moving else {}
    if moving:
        context = (*(graph.instance(guard, following) for guard in context), index >= least)
        for guard in moving:
            yield Obligation(
                "claim", f"a guard at {name}, given those at {name} + 1", guard, context, **loose
            )
    known = yield from _admit(graph, uses(graph, step, step.by), (*context, *moving, step.claim), **loose)
    yield Obligation(
        "claim", "the step of the induction", graph.instance(step.claim, following), known, **loose
    )


def _pinned(graph: Graph, fact: Fact, name: str, least: Term) -> Fact:
    """A premise of the base case, with the index at its least value."""
    return graph.through(Fact(fact.label, ((name, least),)), fact)


def _cases(graph: Graph, step: Step, context: Context) -> Iterator[Obligation]:
    conditions: list[tuple[Any, ...]] = []
    for fact in step.by:
        branch = graph.steps[fact.label]
        guards = [graph.instance(guard, fact.values) for guard in graph.guards(branch)]
        own = tuple(guard for guard in guards if guard not in context)
        conditions.append(own)
        yield from _in_domain(graph, fact, context, fact.values)
        yield from _defined("a case", [side for guard in own for side in guard.terms()], context)
        known = (*context, *own, graph.told(fact))
        yield Obligation("claim", f"the case {fact.label}", step.claim, known, may_be_vacuous=True)
    # Wherever each of the other cases has a guard that fails, all the guards of the last one must hold.
    for failing in itertools.product(*conditions[:-1]):
        outside = (*context, *(guard.negated() for guard in failing))
        for guard in conditions[-1]:
            yield Obligation("claim", "the cases cover everything", guard, outside, may_be_vacuous=True)
    yield Obligation("claim", "the hypotheses can hold", ZERO <= ONE, context)


def _order(step: Step, context: Context) -> Iterator[Obligation]:
    # The factor may depend on any symbol that does not grow, so it would absorb a quantity.
    explicit = tuple(each for each in context if shapes.numeric(each) and not shapes.called(each))
    left, right = step.relation.left, step.relation.right
    for sign in (right >= 0, right > 0):  # a negative value makes the plainer counterexample
        yield Obligation("claim", "the right side is positive", sign, explicit)
    yield Obligation(
        "claim",
        "the order",
        left <= right if step.relation.op == "<=" else right <= left,
        explicit,
        step.over,
    )
