"""What a proof can do without: assumptions, definitions, and the insides of repeated sub-terms."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from sgld_theory.expr.term import ZERO, Relation, Term, variable
from sgld_theory.kernel.claim import Claim
from sgld_theory.kernel.proofs import generalise
from sgld_theory.prover.budget import Budget
from sgld_theory.prover.counterexamples.floats import Values
from sgld_theory.prover.counterexamples.sampling import Sample
from sgld_theory.prover.counterexamples.schedule import definitions, names
from sgld_theory.prover.counterexamples.witness import Region, excess, sampled

_TRIALS = 10


def idle_parts(claim: Claim, sample: Sample, budget: Budget) -> dict[Term, str]:
    """Repeated sub-terms, largest first, of which only the sign seems to matter; each with that sign."""
    kept = [claim.goal, *(claim.assume[i] for i in relevant(claim))]
    terms = list(dict.fromkeys(term for relation in kept for term in relation.subterms()))
    uses = Counter(
        [*(arg for term in terms for arg in term.args), *(side for r in kept for side in (r.left, r.right))]
    )
    sizes: dict[Term, int] = {}
    for term in terms:
        sizes[term] = 1 + sum(sizes[arg] for arg in term.args)
    repeated = [
        t
        for t in terms
        if uses[t] > 1
        and sizes[t] > 3
        and names(t)
        and any(s.op not in ("mul", "div", "variable", "number") for s in t.subterms())
    ]
    values, chosen, present, trials = Values(sample.columns), dict[Term, str](), set(terms), 0
    for term in sorted(repeated, key=sizes.__getitem__, reverse=True):
        if term in present and trials < _TRIALS and len(sample):
            budget.check_time()
            trials += 1
            trial = chosen | {term: _sign(values, term)}
            general, stand_ins = generalise(claim, trial)
            if _seems_true(general):
                back = {name: part for part, name in stand_ins.items()}
                present = {t.substitute(back) for r in (general.goal, *general.assume) for t in r.subterms()}
                chosen = trial
    return chosen


def high_exponents(claim: Claim, least: int) -> dict[Term, str]:
    """The large numbers to which sums are raised. Once named, such a power is not multiplied out."""
    powers = (term.args for term in claim.goal.subterms() if term.op == "pow")
    return {
        n: ">" for base, n in powers if n.op == "number" and n.value >= least and base.args and names(base)
    }


def needed_definitions(claim: Claim, sample: Sample, budget: Budget) -> frozenset[str]:
    """The defined variables of which more than the sign seems to matter."""
    claim = replace(claim, assume=tuple(claim.assume[i] for i in relevant(claim)))
    for equation, name in [*reversed(definitions(claim.assume).items())][: 2 * _TRIALS]:
        budget.check_time()
        op = _sign(Values(sample.columns), variable(name))
        sign = [Relation(variable(name), op, ZERO)] if op else []
        trial = replace(claim, assume=(*(r for r in claim.assume if r != equation), *sign))
        claim = trial if _seems_true(trial) else claim
    return frozenset(definitions(claim.assume).values())


def _sign(values: Values, term: Term) -> str:
    return next((op for op in (">", ">=", "<", "<=") if np.all(values.satisfy(Relation(term, op, ZERO)))), "")


def _seems_true(claim: Claim) -> bool:
    sample = sampled(Region.of(claim))[1]
    score = excess(claim.goal, sample)
    return len(sample) > 0 and not (score > 1e-9).any() and np.isnan(score).mean() < 0.1


def relevant(claim: Claim) -> list[int]:
    """Leave out definitions that nothing else mentions, and what is then not connected to the goal."""
    owners, kept = definitions(claim.assume), dict(enumerate(claim.assume))
    reach = set(claim.goal.names())
    while True:
        uses = Counter(name for relation in kept.values() for name in relation.names())
        idle = [i for i, r in kept.items() if r in owners and uses[owners[r]] == 1 and owners[r] not in reach]
        if not idle:
            break
        for i in idle:
            del kept[i]
    while (wider := reach.union(*(n for r in kept.values() if (n := r.names()) & reach))) != reach:
        reach = wider
    return [i for i, relation in kept.items() if relation.names() <= reach]


def in_order(relations: tuple[Relation, ...], chosen: Iterable[int]) -> list[int]:
    """Simple bounds first, for the signs that normal forms need; then each definition before its uses."""
    owners = definitions(relations)
    formulas = {name: relation.names() - {name} for relation, name in owners.items()}

    def level(name: str, seen: frozenset[str] = frozenset()) -> int:
        return (
            0
            if name not in formulas or name in seen
            else 1 + max((level(n, seen | {name}) for n in formulas[name]), default=0)
        )

    def key(i: int) -> tuple[int, bool, int]:
        used = relations[i].names()
        return max(map(level, used), default=0), relations[i] not in owners, len(used)

    return sorted(chosen, key=key)
