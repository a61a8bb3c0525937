"""A claim grounded in one shape, as a real claim; and the model that a point of that claim gives."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from sgld_theory.expr.signature import COMPARISONS, RANGES
from sgld_theory.expr.statement import Declaration, ForAll
from sgld_theory.expr.term import ONE, ZERO, Relation, Term, number
from sgld_theory.expr.text import source
from sgld_theory.kernel.claim import FALSE, Claim
from sgld_theory.kernel.models.arithmetic import insist, make, replaced, times
from sgld_theory.kernel.models.cases import GAUSSIAN, symbols
from sgld_theory.kernel.models.entries import NoValue
from sgld_theory.kernel.models.statements import instances, require_declared, require_statement
from sgld_theory.kernel.points import Witness
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.counterexamples.lifted.equations import Equations
from sgld_theory.prover.counterexamples.lifted.objects import Objects, tidied
from sgld_theory.prover.counterexamples.lifted.shapes import Shape
from sgld_theory.prover.counterexamples.lifted.survey import Survey

_SHARES = [Fraction(i, 6) for i in range(1, 6)]
_STEPS = [Fraction(x) for x in ("1/10", "1/2", "1", "2", "4", "10", "40")]


class System:
    def __init__(self, survey: Survey, shape: Shape, budget: Budget) -> None:
        self.survey, self.draw = survey, dict[str, list[Term]]()
        self.draft = draft = Objects(survey, shape, budget)
        goal = self._goal()
        for statement in survey.assume:
            if not isinstance(statement, ForAll) and not any(t.op == "sequence" for t in statement.terms()):
                require_statement(draft, statement, {})
        draft.settled = True
        draft.window = range(
            draft.window.start, draft.window.stop + draft.rng.choice((0, 0, 1)) * (shape.seed > 0)
        )
        if any(part.op in RANGES for s in survey.quantified for part in s.subterms()):
            draft.far = [min(far, 24) for far in draft.far]
        for statement in survey.quantified:
            for each in self._at_points(statement):
                require_statement(draft, each, {})
        for declared in survey.declared:
            if declared.maps_vectors:
                require_declared(draft, self._without_dissipation(declared))
        parts = (part for relation in (goal, *draft.required) for part in relation.subterms())
        insist(not any(part.op == "indicator" for part in parts), "no model has a jump in its Gaussians")
        self.equations = Equations([*draft.required], draft.unknowns, draft.integers, draft.rng)
        self.claim = Claim(self.equations.put_in(goal), self.equations.left, frozenset(draft.integers))

    def _goal(self) -> Relation:
        """The goal on one outcome and in one coordinate, with unknowns for its Gaussians."""
        draft = self.draft
        try:
            options = [real for *_, real in instances(draft, self.survey.claim.goal, {})]
        except NoValue:
            return FALSE
        goal = draft.rng.choice([real for real in options if real.left != real.right] or options)
        normals = {z: draft.unknown() for z in symbols(GAUSSIAN, goal.left, goal.right)}
        for name, indices, value in draft.gaussians if normals else ():
            label = f"{name}({', '.join(map(str, indices))})" if indices else name
            self.draw[label] = [normals.get(z, ZERO) for z in value]
        return goal.map(lambda side: replaced(side, normals))

    def _without_dissipation(self, declared: Declaration) -> Declaration:
        """For one quadratic, the exact condition takes the place of a few points."""
        draft, others = self.draft, tuple(each for each in declared.classes if each[0] != "dissipative")
        if declared.indices:
            return declared
        for m, b in ([draft.real(c, {}) for c in each[1]] for each in declared.classes if each not in others):
            draft.require(b, ">=", ZERO)
            for spline in draft.function(declared.name, ()).splines:
                draft.require(spline.curvatures[0], ">=", m)
                draft.require(spline.curvatures[-1], ">=", m)
                if spline.slope != ZERO and not spline.knots:
                    draft.require(draft.dimension * spline.slope**2, "<=", 4 * b * (spline.curvatures[0] - m))
        return declared if draft.shape.knots else replace(declared, classes=others)

    def _at_points(self, statement: ForAll) -> Iterator[ForAll]:
        """The statement at a few values of each real variable, and at the arguments that the claim has."""
        t = next((x for x in statement.variables if x.name not in statement.whole), None)
        if t is None:
            yield statement
            return
        rest = replace(statement, variables=tuple(x for x in statement.variables if x != t))
        options = [(rest, point) for point in self._arguments(t)]
        if t.sort:
            yield statement
        else:
            bounds = {side: guard for guard in statement.guards[::-1] if (side := _side(guard, t))}
            inside = replace(rest, guards=tuple(g for g in rest.guards if g not in bounds.values()))
            events = (part.args for part in statement.subterms() if part.op in COMPARISONS and t in part.args)
            levels = [x for pair in events for x in pair if t.name not in x.names()]
            jumps = [x for value in self.draft.law(levels, {}) for x in value if not symbols(GAUSSIAN, x)]
            options += [(inside, point) for point in jumps or _spread(bounds, t)]
        for each, point in options:
            yield from self._at_points(each.map(lambda term, point=point: term.substitute({t: point})))  # type: ignore[misc]

    def _arguments(self, t: Term) -> list[Term]:
        plain = (
            part
            for s in (self.survey.claim.goal, *self.survey.assume)
            if not isinstance(s, ForAll)
            for part in s.subterms()
        )
        calls = (
            part
            for part in plain
            if part.op in ("call", "grad") and (t.sort or self.draft.declared(part.name).arbitrary)
        )
        return [
            *dict.fromkeys(
                x for call in calls for x in call.args if x.sort == t.sort and x.names() <= self.survey.free
            )
        ]

    def model(self, point: Witness) -> dict[str, Any]:
        """The draft with the point's numbers in it, as the kernel reads it. Unknowns that it lacks are 1."""
        draft = self.draft
        values = {
            x: point.close(x) if x.name in {*point.values, *point.defined} else ONE for x in draft.unknowns
        }
        values |= {x: replaced(term, values) for x, term in self.equations.solved.items()}
        written = partial(_written, values, draft.dimension)
        entries = {name: _shortened(written(draft.entries[name])) for name in sorted(draft.entries)}
        numbers = [
            name
            for name in entries
            if draft.declared(name).kind in ("real", "integer") and not draft.declared(name).indices
        ]
        margin = bool(self.survey.sequences or any(s.whole for s in self.survey.quantified))
        extras = {"draw": written(self.draw), "antiderivatives": written(draft.antiderivatives)}
        return {
            "dimension": draft.dimension,
            "outcomes": written(draft.weights),
            "window": [draft.window[0] - margin, draft.window[-1] + margin] if margin else [0, 0],
            "numbers": {name: entries[name] for name in numbers},
            "objects": {name: entry for name, entry in entries.items() if name not in numbers},
        } | {key: value for key, value in extras.items() if value}


def _written(values: dict[Term, Term], dimension: int, entry: Any) -> Any:
    match entry:
        case Term(op="origin"):
            return ["0"] * dimension
        case Term():
            return source(replaced(entry, values).rewrite(tidied))
        case dict():
            return {key: _written(values, dimension, x) for key, x in entry.items() if key != "defined by"}
        case list():
            return [_written(values, dimension, x) for x in entry]
    return entry


def _shortened(entry: Any) -> Any:
    """The same object, in fewer words."""
    match entry:
        case {"outcomes": [first, *rest]} if all(value == first for value in rest):
            return first
        case {"sum": parts}:
            first, second = map(_shortened, parts)
            return (
                first
                if second in ("0", ["0"])
                else second
                if first in ("0", ["0"])
                else {"sum": [first, second]}
            )
        case {"table": table, "otherwise": otherwise}:
            rows, usual = [[at, _shortened(value)] for at, value in table], _shortened(otherwise)
            rows = [
                row for row in rows if row[1] != usual or "from" in entry or entry["indices"][0] in str(usual)
            ]
            rows.sort(key=lambda row: [int(i) if str(i).lstrip("-").isdigit() else 0 for i in row[0]])
            return entry | {"table": rows, "otherwise": usual}
    return entry


def _side(guard: Relation, t: Term) -> str:
    """Whether the guard bounds t from below or above."""
    small, large = guard.terms() if "<" in guard.op else guard.terms()[::-1]
    if guard.op in ("==", "!=") or t.name in small.names() & large.names():
        return ""
    return "low" if large == t else "high" if small == t else ""


def _spread(bounds: dict[str, Relation], t: Term) -> list[Term]:
    """Points between the bounds."""
    ends = {side: guard.right if guard.left == t else guard.left for side, guard in bounds.items()}
    nudge = {side: Fraction(0 if "=" in guard.op else 1, 1000) for side, guard in bounds.items()}
    if len(ends) == 2:
        shares = [nudge["low"], *_SHARES, 1 - nudge["high"]]
        return [
            make("add", ends["low"], times(share, make("sub", ends["high"], ends["low"]))) for share in shares
        ]
    for side, end in ends.items():
        return [make("add" if side == "low" else "sub", end, step) for step in (nudge[side], *_STEPS)]
    return [ZERO, *(number(sign * step) for step, sign in product(_STEPS, (1, -1)))]
