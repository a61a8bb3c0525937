"""An order in which to choose variables, so that each relation becomes a bound on its last variable."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from sgld_theory.expr.term import ONE, ZERO, Relation, Term, exp, log
from sgld_theory.prover.counterexamples.floats import at_ones

_FLIPPED = {"<=": ">=", "<": ">"}


@dataclass(frozen=True)
class Bound:
    """slope*(x - root) op 0, where op is >=, > or ==. It guides a choice, and need not be exact."""

    slope: Term
    root: Term
    op: str

    @cached_property
    def lean(self) -> float:
        """A guess at the slope's sign."""
        return at_ones(self.slope)


@dataclass(frozen=True)
class Stage:
    name: str
    bounds: tuple[Bound, ...]
    relations: tuple[Relation, ...]  # those that this variable completes


_Demand = tuple[Bound | None, float]  # what a relation asks of one variable, and what that alone costs
names = Term.names


def definitions(relations: Iterable[Relation]) -> dict[Relation, str]:
    """The equations that define a variable, each with that variable."""
    owners: dict[Relation, str] = {}
    for relation in relations:
        for x, formula in (relation.left, relation.right), (relation.right, relation.left):
            alone = relation.op == "==" and x.op == "variable" and x.name not in names(formula)
            if alone and relation not in owners and x.name not in owners.values():
                owners[relation] = x.name
    return owners


@lru_cache(maxsize=64)
def schedule(
    relations: tuple[Relation, ...], integers: frozenset[str], extra: frozenset[str], look_ahead: bool
) -> tuple[Stage, ...]:
    """With `look_ahead`, earlier variables are also bounded so as to leave room for later ones."""
    owners = definitions(relations)
    waiting: dict[str, dict[Relation, _Demand]] = {
        name: {} for name in sorted(extra.union(*map(Relation.names, relations)))
    }

    def wait(relation: Relation) -> None:
        owner = owners.get(relation)
        for name in relation.names():
            waiting[name][relation] = _demand(relation, name, owner in (name, None))

    for relation in relations:
        wait(relation)
    costs = {name: _cost(waiting[name].values(), name in integers) for name in waiting}
    stages, given, room = [], set(relations), 4 * len(relations) if look_ahead else 0
    while costs:
        name = min(costs, key=costs.__getitem__)
        own = tuple(waiting.pop(name))
        del costs[name]
        bounds = tuple(bound for relation in own if (bound := _demand(relation, name, True)[0]))
        stages.append(Stage(name, bounds, tuple(relation for relation in own if relation in given)))
        implied = _implied(bounds)[:room] if room else []
        room -= len(implied)
        for relation in own:
            for other in relation.names() - {name}:
                del waiting[other][relation]
        for relation in implied:
            wait(relation)
        for other in frozenset().union(*map(Relation.names, own)) - {name}:
            costs[other] = _cost(waiting[other].values(), other in integers)
    return tuple(reversed(stages))


def _sides(bounds: Iterable[Bound]) -> tuple[list[Bound], list[Bound]]:
    loose = [bound for bound in bounds if bound.op != "=="]
    return [b for b in loose if not b.lean < 0], [b for b in loose if not b.lean > 0]


def _implied(bounds: tuple[Bound, ...]) -> list[Relation]:
    """Fourier-Motzkin elimination."""
    lower, upper = ([b for b in side if abs(b.lean) > 0] for side in _sides(bounds))
    fixed = [bound for bound in bounds if bound.op == "=="]
    if fixed:
        pairs = [(b, fixed[0]) for b in lower + fixed[1:]] + [(fixed[0], b) for b in upper]
    else:
        pairs = [(low, high) for low in lower for high in upper]
    ops = [
        ">" if ">" in (low.op, high.op) else "==" if low.op == high.op == "==" else ">="
        for low, high in pairs
    ]
    return [Relation(high.root, op, low.root) for (low, high), op in zip(pairs, ops, strict=True)]


@lru_cache(maxsize=16_384)
def _demand(relation: Relation, name: str, solvable: bool) -> _Demand:
    if solvable and (bound := _solve(relation, name)):
        return bound, 0.01 * (name not in (relation.left.name, relation.right.name))
    return None, (len(relation.names()) > 1) * {"==": 1000, "!=": 0.5}.get(relation.op, 20)


def _cost(demands: Iterable[_Demand], whole: bool) -> float:
    """Roughly, the chance that no value is left for this variable if it is chosen last."""
    cost, bounds = 0.0, []
    for bound, own in demands:
        cost += own
        bounds += [bound] if bound else []
    if equations := sum(bound.op == "==" for bound in bounds):
        cost += 1000 * (equations - 1) + 500 * whole  # the root of an equation is seldom a whole number
        return cost + sum(5 if names(b.root) else 0.5 for b in bounds if b.op != "==")
    lower, upper = _sides(bounds)
    moving = [(bool(names(low.root)), bool(names(high.root)), low.root) for low in lower for high in upper]
    return cost + sum(0 if not (a or b) else 1 if root == ZERO else 2 + a * b for a, b, root in moving)


def _solve(relation: Relation, name: str) -> Bound | None:
    left, op, right = relation.left, relation.op, relation.right
    if op == "!=":
        return None
    if op in _FLIPPED:
        left, op, right = right, _FLIPPED[op], left
    if op == ">=" and left == ZERO and right.op == "abs":
        left, op, right = right.args[0], "==", ZERO
    with suppress(RecursionError):  # a variable that lies very deep gets no bound
        if name not in names(left):
            return _isolate(right, left, name, -ONE, op)
        if name in names(right):
            return _isolate(left - right, ZERO, name, ONE, op)
        return _isolate(left, right, name, ONE, op)
    return None


def _isolate(term: Term, other: Term, name: str, slope: Term, op: str) -> Bound | None:
    """Solve slope*(term - other) op 0, where only `term` holds the variable."""
    if term.op == "variable":
        return Bound(slope, other, op)
    holders = [i for i, arg in enumerate(term.args) if name in names(arg)]
    if len(holders) > 1:
        return _linear_in_some_part(term, other, name, slope, op)
    inner, rest = term.args[holders[0]], term.args[-1 - holders[0]]
    match term.op, holders[0]:
        case "add", _:
            other = other - rest
        case "sub", 0:
            other = other + rest
        case "sub", 1:
            other, slope = rest - other, -slope
        case "neg", _:
            other, slope = -other, -slope
        case "mul", _:
            other, slope = other / rest, slope * rest
        case "div", 0:
            other, slope = other * rest, slope * rest
        case "div", 1:
            other, slope = rest / other, -slope * rest
        case "sqrt", _:
            other = other * abs(other)
        case "log", _:
            other = exp(other)
        case "exp", _:
            other = log(other)
        case "pow", 0:
            other, slope = other ** (1 / rest), slope * rest
        case "pow", 1:
            other, slope = log(other) / log(rest), slope * log(rest)
        case "abs" | "max" | "min", _:
            pass
        case _:
            return None
    return _isolate(inner, other, name, slope, op)


def _linear_in_some_part(term: Term, other: Term, name: str, slope: Term, op: str) -> Bound | None:
    for part in term.subterms():
        if (
            part.op in ("variable", "sqrt", "pow", "log", "exp")
            and name in names(part)
            and part != term
            and (line := _linear(term, part, name, {}))
        ):
            return _isolate(part, (other - line[1]) / line[0], name, slope * line[0], op)
    return None


_Line = tuple[Term, Term] | None


def _linear(term: Term, part: Term, name: str, done: dict[Term, _Line]) -> _Line:
    """(a, b) with term = a*part + b, where neither holds the variable."""
    if term == part or name not in names(term):
        return (ONE, ZERO) if term == part else (ZERO, term)
    if term not in done:
        done[term] = None
        args = term.args if term.op in ("add", "sub", "neg", "mul", "div") else ()
        match term.op, [*takewhile(bool, (_linear(arg, part, name, done) for arg in args))]:
            case "neg", [(a, b)]:
                done[term] = -a, -b
            case "add" | "sub", [(a, b), (c, d)]:
                done[term] = term.with_args(a, c), term.with_args(b, d)
            case "mul" | "div", [(a, b), (c, d)] if c is ZERO:
                done[term] = term.with_args(a, d), term.with_args(b, d)
            case "mul", [(a, b), (c, d)] if a is ZERO:
                done[term] = b * c, b * d
    return done[term]
