"""The search for proofs about vectors, means, sums and functions. It hands the kernel a deduction."""

from collections.abc import Iterable, Iterator
from functools import partial

from sgld_theory.kernel import deduction
from sgld_theory.kernel.claim import FALSE, Claim
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.evidence import Candidate
from sgld_theory.prover.lifting import conditions, definedness, instances, strategy, writing
from sgld_theory.prover.lifting.place import Overtaken, Place, Search
from sgld_theory.prover.lifting.situation import Path
from sgld_theory.prover.lifting.writing import used

__all__ = ["Deduction", "used"]


class Deduction:
    """The search for one claim's proof. A greater effort builds on what a lesser one found."""

    def __init__(self, claim: Claim, budget: Budget, rivals: Iterable[Candidate] = ()) -> None:
        self.claim, define = claim, partial(definedness.define, path=Path(0, strategy.show))
        self.search = Search(budget, conditions.side, define, iter(rivals))
        self.place = Place(self.search, deduction.root(claim))
        self.place.lemmas += instances.standing(self.place)

    def candidates(self, effort: int, glance: bool = False) -> Iterator[Candidate]:
        """At a `glance`, facts are gathered and added up, and no other tactic is tried."""
        path = Path(effort, strategy.glance if glance else strategy.show)
        self.search.effort, self.search.define = effort, partial(definedness.define, path=path)
        try:
            fact = path.show(self.place, self.claim.goal)
        except Overtaken as overtaken:
            yield overtaken.args[0]
            return
        if fact:
            steps = writing.needed(self.search.steps, fact)
            verdict = "vacuous" if self.claim.goal == FALSE else "proved"
            yield Candidate({"verdict": verdict, "proof": writing.data(steps)}, writing.lines(steps))
