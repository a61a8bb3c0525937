"""Models in which each sequence and each random thing is one number, so that an index may be of any size."""

from collections.abc import Callable, Iterator
from typing import Any

from sgld_theory.expr.term import Relation, Term, variable
from sgld_theory.expr.text import source
from sgld_theory.kernel.claim import Claim
from sgld_theory.kernel.points import Witness
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.counterexamples.lifted.survey import Survey
from sgld_theory.prover.strategy import Job


def constant_models(
    survey: Survey, budget: Budget, search: Callable[[Job], Iterator[Witness]]
) -> Iterator[dict[str, Any]]:
    claim, things = survey.claim, {each.name: each for each in survey.declared if each.kind != "integer"}
    plain = all(each.kind in ("real", "random") for each in things.values())
    if not survey.counts or not plain or not all(isinstance(each, Relation) for each in claim.assume):
        return

    def flat(term: Term, args: list[Term]) -> Term:
        if term.op in ("variable", "call"):
            return variable(term.name)
        return args[0] if term.op == "mean" else term.with_args(*args)

    goal, *assume = (each.map(lambda side: side.fold(flat)) for each in (claim.goal, *claim.assume))
    real = Claim(goal, tuple(assume), claim.integers)
    for point in search(Job(real, budget)) if real.is_real() else ():
        values = dict.fromkeys(survey.free, "0") | {x: source(point.close(variable(x))) for x in real.names()}
        objects = {
            name: {"indices": [*map(str, survey.index_names(each))], "table": [], "otherwise": values[name]}
            if each.indices
            else values[name]
            for name, each in things.items()
            if name in values
        }
        numbers = {name: value for name, value in sorted(values.items()) if name not in objects}
        yield {"dimension": 1, "outcomes": ["1"], "window": [0, 0], "numbers": numbers, "objects": objects}
