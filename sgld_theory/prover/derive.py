"""Setting a claim up for the tactics, and turning what they find into a proof for the kernel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sgld_theory.expr.term import Term
from sgld_theory.kernel import proofs, signs
from sgld_theory.kernel.algebra import Unproved
from sgld_theory.kernel.claim import Claim
from sgld_theory.kernel.normal import NeedsCases, parts_of
from sgld_theory.prover import argument
from sgld_theory.prover.recording import Helper, Recorder, needed, script


@dataclass(frozen=True)
class Approach:
    """How the search would like a claim to be set up."""

    helper: Helper  # called when a rule wants a sign
    finish: Helper  # called on the goal
    forget: Callable[[], object]  # called at the end
    assumptions: Sequence[int]  # which to use, in order
    unfold: frozenset[str] = frozenset()  # variables to replace by the formulas that they equal


@dataclass(frozen=True)
class Proof:
    data: dict[str, Any]
    argument: Callable[[], tuple[str, ...]]  # most proofs are parts of another, and are never read


def derive(claim: Claim, approach: Approach) -> Proof:
    """Raises `Unproved` if the tactics fail."""
    root = Recorder(claim, approach.helper)
    try:
        _derive(root, approach.assumptions, approach)
        steps = needed(root)
    finally:  # what is in no cycle is freed at once, which is far quicker than a collection
        root.log.clear()
        approach.forget()
    return Proof(script(root, steps), partial(argument.lines, root, steps))


def derive_generally(claim: Claim, parts: Mapping[Term, str], approach: Callable[[Claim], Approach]) -> Proof:
    """Prove the claim with a variable for each part, and that each part is defined and has its sign."""
    general, names = proofs.generalise(claim, parts)
    proof, terms = derive(general, approach(general)), claim.subterms()
    sides = {part: proofs.side(claim, part, op) for part, op in parts.items()}
    named = [
        [terms.index(part), parts[part], derive(side, approach(side)).data] for part, side in sides.items()
    ]
    lines = [argument.naming(names[part], part, op) for part, op in parts.items()]
    return Proof({"parts": named, **proof.data}, lambda: (*lines, *proof.argument()))


def _derive(context: Recorder, pending: Sequence[int], approach: Approach) -> None:
    try:
        while pending and not context.contradictory:
            _admit(context, pending[0], approach.unfold)
            pending = pending[1:]
        if context.contradictory:
            return
        gap = context.step("goal")
    except NeedsCases as cases:
        for value in signs.members(context.sign(cases.args[0])) or [0]:
            case = context.suppose(cases.args[0], signs.of(value))
            _derive(case, pending, approach)
            context.close(case)
    else:
        approach.finish(context, gap, signs.OF_RELATION[context.claim.goal.op])
        if not context.contradictory:
            context.step("deny")
    if not context.contradictory:
        raise Unproved("the goal is left open")


def _admit(context: Recorder, index: int, unfold: frozenset[str]) -> None:
    """Assume a relation, and that it is defined. One that has no normal form is left out."""
    relation = context.claim.assume[index]
    try:
        for place, part in enumerate(parts_of(relation)):
            if _partial(part) and part not in context.terms:
                context.step("domain", index, place)
        context.step("assume", index, relation.op == "==" and relation.left.name in unfold)
    except NeedsCases:
        raise
    except Unproved:
        return


def _partial(term: Term) -> bool:
    """Whether its outermost operation may be undefined."""
    if term.op in ("div", "pow") and (last := term.args[1]).op == "number":
        return last.value == 0 if term.op == "div" else last.value < 0 or last.value.denominator > 1
    return term.op in ("div", "pow", "log", "sqrt")
