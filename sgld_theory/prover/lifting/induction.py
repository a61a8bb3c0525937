"""Induction: on the goal, on stronger invariants, and for the closed forms of sums and recursions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from math import comb

from sgld_theory.expr.signature import RANGES
from sgld_theory.expr.statement import ForAll
from sgld_theory.expr.term import ONE, ZERO, Eq, Relation, Term, apply
from sgld_theory.kernel.algebra import Poly
from sgld_theory.kernel.deduction.frame import Fact
from sgld_theory.prover.lifting.antiderivatives import antiderivative, antidifference
from sgld_theory.prover.lifting.arithmetic import follows, plain_facts
from sgld_theory.prover.lifting.place import FAILURES, Place, relation
from sgld_theory.prover.lifting.ranges import align
from sgld_theory.prover.lifting.reading import atoms, coefficient, is_vector, outer, parts, slack, unknowns
from sgld_theory.prover.lifting.situation import Path, Situation

Invariant = Callable[[Term], Relation]


def induct(place: Place, invariant: Invariant, first: Term, last: Term, path: Path) -> Fact | None:
    """The invariant at `last`."""
    if not place.side(first <= last) or (base := path.show(place, invariant(first), "induction")) is None:
        return None
    n = place.new("n")
    inner = place.suppose(first <= n, n < last, invariant(n), fixed=[(n, "integer")])
    after = invariant(n).substitute({n: n + 1})
    step = _contracted(inner, invariant(n), after, n, path) or path.show(inner, after, "induction")
    return step and place.use(place.by("induction", base, place.close(inner, step)), last)


def _contracted(inner: Place, before: Relation, after: Relation, n: Term, path: Path) -> Fact | None:
    """Where a bound on vectors or means holds r^n, one step is shown apart from that power."""
    powers = [x for x in outer([before.right], "pow") if n.name in x.args[1].names() - x.args[0].names()]
    if len(powers) != 1 or before.op != "<=" or not any(part.sort for part in before.left.subterms()):
        return None
    (power,), rate = powers, powers[0].args[0]
    if not inner.side(rate >= 0):
        return None
    rest = before.right.substitute({power: ZERO})
    drive = inner.forms.canonical(rest.substitute({n: n + 1}) - rate * rest)
    one = path.show(inner, after.left <= rate * before.left + drive, "induction")
    return one and follows(inner, after, one, inner.own[-1], effort=1)


def _indices(place: Place, goal: Relation) -> list[Term]:
    """The whole variables in the last limits and the indices."""
    ends = [term.args[3] for term in parts([goal], *RANGES)]
    ends += [
        i for term in parts([goal], "call", "grad") for i in term.args[: place.scope[term.name].whole_indices]
    ]
    found = (
        x for end in ends for x in end.subterms() if x.op == "variable" and x.name in place.scope.integers
    )
    return list(dict.fromkeys(found))


def recursive(situation: Situation) -> bool:
    """Whether a general fact ties two terms of a sequence, and the goal reaches over many steps."""
    calls = [[t.name for t in set(fact.statement.subterms()) if t.op == "call"] for fact in situation.general]
    forms, own = (
        situation.place.forms,
        [t for t in parts([situation.goal], "call") if t.args[0].names() and not is_vector(t.args[0])],
    )
    if any(a.name == b.name and forms(a.args[0] - b.args[0]).rational for a, b in combinations(own, 2)):
        return False  # it is about one step
    return bool(_indices(situation.place, situation.goal)) and any(
        len(set(names)) < len(names) for names in calls
    )


def _starts(situation: Situation, x: Term) -> list[Term]:
    """Where the hypotheses let it begin, and where a sum is empty."""
    place, forms, (own,) = situation.place, situation.place.forms, situation.place.forms(x).terms
    found = []
    for each in map(relation, plain_facts(place)):
        gap = forms(slack(each))
        if each.op not in ("==", "!=") and coefficient(gap, own).rational == 1:
            found.append(forms.canonical(x - forms.term(gap) + int("=" not in each.op)))
    empties = [
        forms.canonical(x + t.args[2] - t.args[3] - int(t.op in ("sum", "prod")))
        for t in parts([situation.goal], *RANGES)
    ]
    indices = [t.args[0] for t in parts(situation.relations(), "call") if place.scope[t.name].whole_indices]
    options = [
        t
        for t in dict.fromkeys([*found, *empties, *map(forms.canonical, indices), ZERO])
        if x.name not in t.names()
    ]
    usable = [t for t in options if place.frame.is_whole(t) and place.side(t <= x)]
    place.doubts += [] if usable else [t <= x for t in options[:1]]
    return usable[:3]


def by_induction(situation: Situation) -> Iterator[Fact | None]:
    place, goal, path = situation.place, situation.goal, situation.path
    if path.taken.count("induction") > path.effort // 2 or "defined" in path.taken[:-1]:
        return
    for x in _indices(place, goal)[:2]:
        starts = _starts(situation, x)
        for invariant in dict.fromkeys(_invariants(situation, x) if starts else ()):
            with suppress(*FAILURES):
                first = next((t for t in starts if _holds(place, invariant.substitute({x: t}), path)), None)
                fact = None if first is None else induct(place, partial(_at, invariant, x), first, x, path)
                if fact and invariant != goal:
                    rest = path.show(inner := place.suppose(invariant), goal, "induction", "induction")
                    fact = rest and place.use(place.close(inner, rest), guards=[fact])
                yield fact


def _at(invariant: Relation, x: Term, n: Term) -> Relation:
    return invariant.substitute({x: n})


def _holds(place: Place, base: Relation, path: Path) -> Fact | None:
    return path.show(place, base, "induction")


def _invariants(situation: Situation, x: Term) -> Iterator[Relation]:
    """The goal, with its sum's weight fixed; and that less its slack at the start, moved to the end."""
    place, forms, goal = situation.place, situation.place.forms, situation.goal
    if goal.op not in ("<=", ">=", "<", ">"):
        yield goal
        return
    if "=" in goal.op and any(map(_of_two_steps, situation.general)):
        yield apply("min", slack(goal), slack(goal).substitute({x: x + 1})) >= 0
    gap, plain = forms(slack(goal)), [goal]
    sums = [atom for atom in atoms(forms, gap) if atom.op == "sum" and x.name in atom.names()]
    for weight in [coefficient(gap, *forms(each).terms) for each in sums[:1]]:
        if len(weight) == 1 and x.name in (factor := forms.term(weight)).names():
            gap = forms(forms.term(gap) / (factor if place.side(factor > 0) else -factor))
            plain.insert(0, forms.term(gap) >= 0)
    if sums and recursive(situation):
        empty = forms.canonical(x + sums[0].args[2] - sums[0].args[3] - 1)
        align(start := Situation(place, slack(plain[0]).substitute({x: empty}) >= 0, situation.path))
        initial = start.forms.canonical(start.goal.left)
        calls = (
            t for t in initial.subterms() if t.op in ("call", "grad") and place.scope[t.name].whole_indices
        )
        moved = {
            t: t.with_args(forms.canonical(t.args[0] + x - empty), *t.args[1:])
            for t in calls
            if t.args[0].op == "number"
        }
        if not moved.keys().isdisjoint(parts([goal.map(forms.canonical)], "call", "grad")):
            yield slack(plain[0]) >= initial.substitute(moved)
    for term in parts([goal], "sum")[:1]:
        # Summing by parts leaves the last difference's second half, at the last weight.
        body, k, _, high = term.args
        ahead = [t for t in body.subterms() if t.op == "call" and forms(t.args[0]) == forms(k + 1)]
        later = Poly(
            piece
            for piece in forms(body)
            if any(t in forms.term(Poly([piece])).subterms() for t in map(forms.canonical, ahead))
        )
        if later and forms(slack(goal).substitute({term: term - 1})) - forms(slack(goal)) == forms(ONE):
            yield slack(goal) + forms.term(later).substitute({k: high}) >= 0
    yield from plain


def _of_two_steps(fact: Fact) -> bool:
    """Whether it ties three terms of one sequence of numbers."""
    calls = [part.name for part in fact.statement.subterms() if part.op == "call" and not part.sort]
    return any(calls.count(name) == 3 for name in calls)


def closed_forms(situation: Situation) -> None:
    """Of explicit sums: geometric ones, sums of powers, telescoping ones, and then bounds by integrals."""
    place, path = situation.place, situation.path
    if "induction" in path.taken or "lemma" in path.taken:
        return
    path = Path(path.effort, path.prover, (*path.taken, "lemma"))
    for term in situation.atoms("sum"):
        if not unknowns(term.args[0]):
            exact = situation.attempt(("closed form", term), partial(_closed, place, term, path))
            exact = exact or situation.attempt(("telescoped", term), partial(_telescoped, place, term, path))
            if not exact and path.effort:
                key = "by integrals", term, bool(place.side(term.args[2] <= term.args[3]))
                situation.attempt(key, partial(_compared, place, term, path))
    for fact in list(situation.general) if path.effort else ():
        situation.attempt(("unrolled", fact, situation.goal), partial(_unrolled, situation, fact, path))


def _closed(place: Place, term: Term, path: Path) -> Fact | None:
    (body, k, low, high), forms = term.args, place.forms
    factors = forms.factors(*forms(body).terms)

    def upto(n: Term) -> Term:
        return term.with_args(body, k, low, n)

    if len(factors) == 1 and factors[0][0] == k and factors[0][1] in range(1, 7):
        primitive = _powers(int(factors[0][1]))
        return induct(
            place,
            lambda n: Eq(upto(n), primitive(n) - primitive(low - 1)),
            forms.canonical(low - 1),
            high,
            path,
        )
    bare = body.fold(
        lambda part, args: part.op != "exp" and (part == k or any(args[: 1 if part.op == "pow" else None]))
    )
    if bare:
        return None
    growth = forms.canonical(
        _plain_powers(forms.canonical(term.at(ONE)) / _plain_powers(forms.canonical(term.at(ZERO))))
    )
    start = forms.canonical(low - 1)
    return induct(
        place, lambda n: Eq((growth - 1) * upto(n), term.at(n + 1) - term.at(low)), start, high, path
    )


def _telescoped(place: Place, term: Term, path: Path) -> Fact | None:
    body, k, low, high = term.args
    primitive = antidifference(body, k)

    def invariant(n: Term) -> Relation:
        ends = primitive.substitute({k: n + 1}) - primitive.substitute({k: low})
        return Eq(term.with_args(body, k, low, n), ends)

    return induct(place, invariant, place.forms.canonical(low - 1), high, path)


def _plain_powers(term: Term) -> Term:
    return term.rewrite(lambda part: ONE if part.op == "sqrt" and part.args[0] == ONE else part)


def _powers(p: int) -> Callable[[Term], Term]:
    """1^p + ... + n^p, by Pascal's recurrence."""
    lower = [_powers(j) for j in range(p)]
    return lambda n: (
        ((n + 1) ** (p + 1) - 1 - sum((comb(p + 1, j) * each(n) for j, each in enumerate(lower)), ZERO))
        / (p + 1)
    )


def _compared(place: Place, term: Term, path: Path) -> Iterator[Fact | None]:
    """The sum of a monotone body lies between two integrals."""
    body, k, low, high = term.args
    primitive = antiderivative(place.forms, body, k)

    def area(n: Term) -> Term:
        return primitive.substitute({k: n}) - primitive.substitute({k: low})

    def invariant(op: str, from_first: bool, n: Term) -> Relation:
        bound = term.at(low) + area(n) if from_first else area(n + 1)
        return Relation(term.with_args(body, k, low, n), op, bound)

    for op, from_first in ("<=", True), (">=", False), (">=", True), ("<=", False):
        with suppress(*FAILURES):
            first = place.forms.canonical(low if from_first else low - 1)
            yield induct(place, partial(invariant, op, from_first), first, high, path)
    place.doubts += [] if place.side(low <= high) else [low <= high]


def _unrolled(situation: Situation, fact: Fact, path: Path) -> Iterator[Fact | None]:
    """From x(k + 1) <= r*x(k) + c, the bound on x(n) by x at the start."""
    place, forms, general = situation.place, situation.place.forms, fact.of(ForAll)
    (k,), step = general.variables, general.body
    if not isinstance(step, Relation) or k.name not in general.whole or is_vector(step.left):
        return
    before = step.left.substitute({k: k - 1})
    (monomial, lead), *_ = (term for term in forms(before) if k.name in forms.term(Poly([term])).names())
    rate = forms.term(coefficient(forms(step.right), monomial).scaled(1 / lead))
    drive = forms.canonical(step.right - rate * before)
    if k.name in rate.names() | drive.names() or rate == ZERO:
        return
    for first in [guard.left if "<" in guard.op else guard.right for guard in general.guards[:1]] or [ZERO]:
        for last in _indices(place, situation.goal)[:1]:

            def bound(n: Term, first: Term = first) -> Relation:
                power = rate ** forms.canonical(n - first)
                total = n - first if rate == ONE else (1 - power) / (1 - rate)
                return Relation(
                    before.substitute({k: n}), step.op, power * before.substitute({k: first}) + drive * total
                )

            yield induct(place, bound, first, last, path)
