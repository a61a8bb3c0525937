"""Putting obligations to the prover.

Most steps hold whatever the constants and quantities in them are, and are far easier that way. So an
obligation is first tried as plain algebra in those names, and they are written out as that fails.
A proof counts at any stage. A counterexample counts only once nothing is left out and all is written out.
"""

from collections.abc import Generator, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias, TypeVar

from sgld_theory.expr.signature import Sort
from sgld_theory.expr.statement import ForAll, Independent, Statement
from sgld_theory.expr.term import Eq, Relation, Term, fresh, variable
from sgld_theory.proof import integrals, lowering, shapes
from sgld_theory.proof.constants import Constants
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.findings import Decision
from sgld_theory.proof.obligations import Obligation
from sgld_theory.prover import Asked, Claim, Plan, Verdict, carry_out, together
from sgld_theory.workers import Progress

T = TypeVar("T")
Inquiry: TypeAlias = Generator[list[Claim], list[Verdict], T]  # asks for verdicts, a batch at a time
Statements: TypeAlias = list[Statement]  # a goal, and then what is assumed

_SETTLED = ("proved", "vacuous")


class _Found(NamedTuple):
    evidence: Verdict | None
    verdict: str  # the one that counts
    lifted: bool = False


@dataclass
class Judge:
    derivation: Derivation
    timeout: float = 3.0
    memo: dict[Claim, Verdict] = field(default_factory=dict)  # may be shared between derivations
    progress: Progress | None = None
    cache: bool = True  # whether the prover may read and write remembered proofs

    def showing(self, progress: Progress | None) -> "Judge":
        """The same but for its progress. It shares all that this one has worked out."""
        other = copy(self)
        other.progress = progress
        return other

    def hasty(self, share: float) -> "Judge":
        """One with a share of the time. What it fails to decide is kept out of this one's memo."""
        other = self.showing(None)
        other.timeout, other.memo = self.timeout * share, self.memo.copy()
        return other

    def carry_out(self, plan: Plan[T]) -> T:
        return carry_out(plan, self.cache)

    def decide(self, obligations: Iterable[Obligation]) -> Plan[list[Decision]]:
        return self.pursue([self.inquire(each) for each in obligations])

    def pursue(self, inquiries: Sequence[Inquiry[T]]) -> Plan[list[T]]:
        shown = partial(self.progress, f"Auditing {self.derivation.name}") if self.progress else None
        return together(inquiries, lambda claim: Asked(claim, self.timeout), self.memo, shown)

    def inquire(self, obligation: Obligation, quick: bool = False) -> Inquiry[Decision]:
        """`quick` makes the first attempt only, so it is good for proofs alone."""
        goal, assume = obligation.goal, obligation.assume
        decision = Decision(obligation.role, obligation.what, goal, "proved", assumed=assume)
        if goal in assume and (obligation.role != "claim" or not isinstance(goal, Relation)):
            return decision
        statements = _without_for_all([self.derivation.settled(each) for each in (goal, *assume)])
        if isinstance(statements[0], Independent):
            found = _Found(
                Verdict("unknown", "independence must be among the premises, word for word"), "unknown"
            )
        elif obligation.order_in:
            found = yield from self._order(statements, obligation.order_in)
        else:
            defined, sweeping = obligation.role == "defined", isinstance(goal, ForAll)
            found = yield from self._by_layers(statements, quick, defined, sweeping, obligation.proof_only)
        verdict = "proved" if found.verdict == "vacuous" and obligation.may_be_vacuous else found.verdict
        return replace(decision, verdict=verdict, evidence=found.evidence, lifted=found.lifted)

    def _order(self, statements: Statements, grows: tuple[str, ...]) -> Inquiry[_Found]:
        written = self.written_out((yield from self._worked_out(statements, quick=False)))
        if not all(map(shapes.real, written)):
            return _Found(Verdict("unknown", "an order is decided only for plain algebra"), "unknown")
        (evidence,) = yield [replace(self.claim(written), order_in=grows)]
        return _Found(evidence, evidence.verdict)

    def _by_layers(
        self, named: Statements, quick: bool, defined: bool, sweeping: bool, proof_only: bool
    ) -> Inquiry[_Found]:
        """Each round has one more layer of the quantities' formulas written out."""
        derivation, statements, tried = self.derivation, named, Statements()
        put_off: list[Claim] = []
        while True:
            statements = yield from self._with_lawful_names(statements)
            if defined and all(shapes.total(derivation.written_out(x)) for x in statements[0].terms()):
                return _Found(None, "proved")
            unfolded, last = statements != named, not any(map(derivation.formulas, statements))
            worked = yield from self._worked_out(statements, quick)
            real = list(filter(shapes.real, worked))
            whole = last and real == worked
            if shapes.real(worked[0]) and (whole or real != tried):
                found, tried = (yield from self._as_algebra(real, quick, whole and not proof_only)), real
                if whole or found.verdict in _SETTLED:
                    return found._replace(lifted=unfolded)
            if quick:
                return _Found(None, "unknown")
            if real != worked and (last or unfolded or sweeping or shapes.sweeping(worked[0])):
                signs = yield from self.constants.signs(worked)
                first, *rest = map(self.claim, self.constants.stages(worked, signs))
                if last:
                    stages = [self._hoped(x) if proof_only else x for x in (first, *rest[-1:])]
                    return (yield from _lifted(stages, put_off))
                (evidence,) = yield [replace(first, brief=True)]
                if evidence.verdict == "proved":
                    return (yield from _unless_vacuous(first, evidence))
                put_off.append(first)
            outer = derivation.outermost(name for each in statements for name in derivation.formulas(each))
            statements = [derivation.settled(derivation.unfold_once(each, outer)) for each in statements]

    def _with_lawful_names(self, statements: Statements) -> Inquiry[Statements]:
        """A quantity with a formula keeps its name only if it is proved defined, and within its limits."""
        derivation = self.derivation
        while names := sorted({name for each in statements for name in derivation.formulas(each)}):
            lawless = []
            yield [claim for name in names for claim in self._lawful(name) or ()]  # in one batch
            for name in names:
                claims = self._lawful(name)
                if claims is None or any(each.verdict != "proved" for each in (yield claims)):
                    lawless.append(name)
            if not lawless:
                break
            statements = [derivation.settled(derivation.unfold(each, lawless)) for each in statements]
        return statements

    def _lawful(self, name: str) -> list[Claim] | None:
        """What must be proved of a quantity's formula. A random one is never kept by name."""
        if name not in self._laws:
            derivation, symbol = self.derivation, self.derivation.symbols[name]
            anywhere = symbol(
                *(variable(x.name + "'", x.sort) for x in symbol.over)
            )  # primed: with no limits
            value = derivation.resolved(derivation.in_full(anywhere))
            goals = symbol.domain(value) or ([] if shapes.total(value) else [Eq(value, value)])
            arguments = (arg for part in value.subterms() if part.op == "call" for arg in part.args)
            hopeless = value.sort & Sort.RANDOM or (
                shapes.real(value) and not all(map(shapes.total, arguments))
            )
            self._laws[name] = None if hopeless else [self.claim([goal]) for goal in goals]
        return self._laws[name]

    def _worked_out(self, statements: Statements, quick: bool) -> Inquiry[Statements]:
        """With the derivatives of explicit formulas, and each integral whose antiderivative is confirmed."""
        statements, confirmed = list(map(self.derivation.resolved, statements)), []
        for integral in integrals.explicit(statements):
            if (proposal := integrals.antiderivative(integral)) is None:
                continue
            known = [each for each in statements[1:] if shapes.real(each)]
            for check, between in integrals.checks(integral, proposal):
                found = yield from self._as_algebra([check, *known, *between], quick, whole=False)
                if found.verdict not in _SETTLED:
                    break
            else:
                confirmed.append(integral)
        return [integrals.valued(each, confirmed) for each in statements]

    def _as_algebra(self, relations: Statements, quick: bool, whole: bool) -> Inquiry[_Found]:
        """Decide the first relation, assuming the rest. Unless they are the `whole`, only a proof counts."""
        signs = yield from self.constants.signs(relations)
        for stage in self.constants.stages(relations, signs):
            claim = replace(self.claim(stage), brief=quick)
            if quick and _unbounded(claim):
                return _Found(None, "unknown")
            decisive = whole and not self.constants.named(stage)
            (evidence,) = yield [claim if quick or decisive else self._hoped(claim)]
            if evidence.verdict in _SETTLED or quick:
                return _Found(evidence, evidence.verdict)
        if whole and evidence.verdict != "unknown" and (apart := self.numbers.apart(stage)):
            (again,) = yield [self.claim([*stage, *apart])]
            return _Found(again, again.verdict if again.verdict in ("refuted", "undefined") else "unknown")
        return _Found(evidence, evidence.verdict)

    def _hoped(self, claim: Claim) -> Claim:
        """As it is asked when only a proof counts."""
        return claim if claim in self.memo else replace(claim, proof_only=True)

    def written_out(self, statements: Iterable[Statement]) -> Statements:
        return [self.constants.written_out(each) for each in statements]

    def claim(self, statements: Sequence[Statement]) -> Claim:
        if all(map(shapes.real, statements)):
            lowered = self.numbers.lower(statements)
        else:
            lowered = lowering.lifted(self.derivation, statements)
        goal, *assume = lowered.statements
        return Claim(goal, tuple(dict.fromkeys(assume)), lowered.integers, let=lowered.let)

    @cached_property
    def numbers(self) -> lowering.Numbers:
        return lowering.Numbers(self.derivation)

    @cached_property
    def constants(self) -> Constants:
        return Constants(self.derivation, self.claim)

    @cached_property
    def _laws(self) -> dict[str, list[Claim] | None]:
        return {}


def _lifted(stages: list[Claim], put_off: list[Claim]) -> Inquiry[_Found]:
    """The last stage has all written out. If it is undecided, the earlier layers get a full search too."""
    for claim in stages:
        (evidence,) = yield [claim]
        if evidence.verdict in _SETTLED:
            break
    for claim in put_off if evidence.verdict == "unknown" else ():
        (earlier,) = yield [claim]
        if earlier.verdict in _SETTLED:
            return _Found(earlier, earlier.verdict, lifted=True)
    return _Found(evidence, evidence.verdict, lifted=True)


def _unless_vacuous(claim: Claim, proof: Verdict) -> Inquiry[_Found]:
    """A brief search has looked for no contradiction."""
    (evidence,) = yield [replace(claim.absurd(), proof_only=True)]
    if evidence.verdict in _SETTLED:
        return _Found(evidence, "vacuous", lifted=True)
    return _Found(proof, "proved", lifted=True)


def _unbounded(claim: Claim) -> bool:
    """Whether it bounds from above an unknown of which only lower limits are known, as none can prove."""
    x, bound = claim.goal.terms()
    if x.op != "variable" or claim.goal.op not in ("<", "<=", "==") or x.name in bound.names():
        return False
    known = (each for each in claim.assume if x.name in each.names())
    return all(each.left == x and ">" in each.op and not each.right.names() for each in known)


def _without_for_all(statements: Statements) -> Statements:
    """A goal for all values is one for new variables, of which only the range is known."""
    goal, *assume = statements
    if not isinstance(goal, ForAll):
        return statements
    taken, new = {part.name for each in statements for part in each.subterms()}, dict[Term, Term]()
    for x in goal.variables:
        new[x] = fresh(x, {*taken, x.name})
        taken.add(new[x].name)
    return [goal.body.substitute(new), *assume, *(guard.substitute(new) for guard in goal.guards)]


def decide_together(cases: Iterable[tuple[Judge, Obligation]]) -> list[Decision]:
    """The judges may be of different derivations. The first one's memo, timeout and progress serve all."""
    if not (pairs := list(cases)):
        return []
    first = pairs[0][0]
    return first.carry_out(first.pursue([judge.inquire(each) for judge, each in pairs]))
