"""Mending a derivation: the smallest proved edit for each failing step, carried through what follows."""

import copy
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from sgld_theory.display import Displayed
from sgld_theory.expr.term import ONE, ZERO
from sgld_theory.proof import audit as engine
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.findings import FAILING, Audit, Outcome, StepAudit
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.impact import explicit
from sgld_theory.proof.judge import Judge
from sgld_theory.proof.obligations import Obligation
from sgld_theory.proof.repairs.amending import amended, is_shared
from sgld_theory.proof.repairs.candidates import Piece, candidates, changed
from sgld_theory.proof.standing import Finding, Repair
from sgld_theory.prover.repairs.edits import narrowed, says_nothing

_SHARE = 1 / 4  # of the time limit
_IN_A_REPORT = 3  # findings, or more if more make a result false
_PROVED = 5  # candidates that are put to the prover, for one step
_UNDECIDED = 2  # of them, after which the rest would only use up their time too
_RIVALS = 3  # proved edits that are carried, until one leaves nothing broken
_MOST_CARRIED, _MOST_FOR_A_SLIP = 30, 1  # edits that follow from one


@dataclass(frozen=True)
class Mending(Displayed):
    """`repairs` turn `original` into `derivation`, of which `audit` is the audit.

    Each is followed by the edits that it `carried`. `left` names the steps that still fail, or are undecided.
    The `broken` among them held before the repairs.
    """

    original: Derivation
    repairs: tuple[Repair, ...]
    audit: Audit
    broken: tuple[str, ...] = ()
    file: Path | None = None

    @property
    def derivation(self) -> Derivation:
        return self.audit.derivation

    @property
    def left(self) -> tuple[str, ...]:
        return tuple(step.label for step in self.audit.steps if step.problems)

    @property
    def outcome(self) -> Outcome:
        return self.audit.outcome


@dataclass(frozen=True)
class _Draft:
    graph: Graph
    judge: Judge

    def edited(self, edit: Repair) -> "_Draft":
        """An edit leaves the premises as they are, so the graph is not checked again."""
        graph, paper = copy.copy(self.graph), amended(self.graph.derivation, edit)
        graph.derivation, graph.homes, new = paper, paper.homes, paper.steps[edit.label]
        step = replace(graph.steps[edit.label], claim=new.claim, given=new.given)
        # A judge knows the constants and the symbols, and nothing of the steps.
        return _Draft(
            graph.with_steps([step]),
            replace(self.judge, derivation=paper) if edit.definitions else self.judge,
        )

    def failing(self, labels: Sequence[str]) -> list[StepAudit]:
        """Those that are not proved, with or without the facts that hold throughout."""
        graph = self.graph
        judged = engine.judge_steps(graph, self.judge, map(graph.steps.__getitem__, labels))
        doubtful = [each for each in judged if each.problems]
        if graph.standing:
            doubtful = engine.judge_steps(graph, self.judge, [graph.granting(each.step) for each in doubtful])
        return [each for each in doubtful if each.problems]

    def proved(
        self, failed: StepAudit, harmless: bool, earlier: Sequence[Piece] = ()
    ) -> Iterator[tuple[Repair, "_Draft"]]:
        """A `harmless` slip is not traded for a weaker statement or constant."""
        paper, undecided = self.graph.derivation, 0
        if harmless and failed.label in paper.homes[failed.label].statements:
            return
        for edit in islice(candidates(self.graph, self.judge, failed, earlier), _PROVED):
            if harmless and (edit.moves or any(is_shared(paper, edit.label, x) for x in edit.assume)):
                continue
            if edit.edit and edit.relation not in edit.assume and not says_nothing(edit.relation):
                draft = self.edited(edit)
                if not (failing := draft.failing([edit.label])):
                    if self._leaves_room(edit) and not self._by_signs_alone(edit, draft):
                        yield edit, draft
                elif (undecided := undecided + (failing[0].verdict == "unknown")) == _UNDECIDED:
                    return

    def _leaves_room(self, edit: Repair) -> bool:
        """Some point meets the step's hypotheses, and lies strictly inside the new ones."""
        inside = [replace(x, op=x.op[0]) if x.op in ("<=", ">=") else x for x in edit.assume]
        guards = filter(explicit, self.graph.guards(self.graph.steps[edit.label]))
        absurd = Obligation("claim", "the claim", ONE <= ZERO, (*guards, *inside))
        return not inside or self.judge.carry_out(self.judge.decide([absurd]))[0].verdict == "refuted"

    def _by_signs_alone(self, edit: Repair, draft: "_Draft") -> bool:
        """The inequality is turned round, and then has no need of the premises that were given for it."""
        old, new = self.graph.steps[edit.label], draft.graph.steps[edit.label]
        if not old.by or {old.relation.op[0], edit.relation.op[0]} != {"<", ">"}:
            return False
        return not engine.judge_steps(draft.graph, draft.judge, [replace(new, by=())])[0].problems

    def touched(self, edit: Repair) -> set[str]:
        """The steps whose obligations the edit may have changed."""
        graph, labels = self.graph, {edit.label}
        if edit.assume:
            labels |= {step.label for step in graph.homes[edit.label].steps}
        for label, step in graph.steps.items() if edit.moves else ():
            applied = graph.applied(step)
            values = [value for fact in step.by + step.base for _, value in fact.values]
            values += applied.values if applied else ()
            free = graph.derivation.free
            names = [*map(free, values), *(free(x) for x in (step.claim, *graph.guards(step), *step.needs))]
            if any(each & edit.definitions.keys() for each in names):
                labels.add(label)
        return labels.union(*(graph.reach.users[label] for label in labels))


@dataclass(frozen=True)
class _Chain:
    """An edit and those that it has made necessary. `broken` steps were proved before, and are no longer."""

    edits: tuple[Repair, ...]
    draft: _Draft
    harmless: bool
    pieces: tuple[Piece, ...] = ()
    waiting: frozenset[str] = frozenset()
    broken: Mapping[str, StepAudit] = field(default_factory=dict)

    def then(self, edit: Repair, draft: _Draft) -> "_Chain":
        sides = (
            pair
            for old, new in changed(self.draft.graph, edit)
            for pair in zip(old.terms(), new.terms(), strict=True)
        )
        pieces = (narrowed(old, new) for old, new in sides if old != new)
        waiting = (self.waiting | draft.touched(edit)) - {edit.label}
        edits, broken = (*self.edits, edit), {x: y for x, y in self.broken.items() if x not in waiting}
        return _Chain(edits, draft, self.harmless, (*self.pieces, *pieces), waiting, broken)

    def carried(self, sound: Collection[str]) -> "_Chain":
        """With each of these steps that the edits break mended in its turn, where it can be."""
        chain = self
        while due := [
            label for label in chain.draft.graph.steps if label in chain.waiting and label in sound
        ]:
            if chain.harmless and chain.broken:
                break
            failing = chain.draft.failing(due)
            chain = replace(chain, waiting=chain.waiting - ({*due} - {each.label for each in failing[1:]}))
            chain = chain.mending(failing[0]) if failing else chain
        return chain

    def mending(self, failed: StepAudit) -> "_Chain":
        short = len(self.edits) <= (_MOST_FOR_A_SLIP if self.harmless else _MOST_CARRIED)
        if short and (found := next(self.draft.proved(failed, self.harmless, self.pieces), None)):
            return self.then(*found)
        return replace(self, broken={**self.broken, failed.label: failed})

    @property
    def harm(self) -> int:
        """No edit is tried for an order claim, and an undecided step may only need more time."""
        steps = self.broken.values()
        return sum(self.harmless or (x.verdict in FAILING and x.step.kind != "order") for x in steps)

    def repair(self) -> Repair:
        first, *rest = self.edits
        moved = {name for each in self.edits for name in each.moves}
        return replace(
            first,
            moves=tuple(x for x in self.draft.graph.derivation.constants if x in moved),
            carried=tuple(rest),
        )


def _best(draft: _Draft, failed: StepAudit, sound: Collection[str], finding: Finding) -> _Chain | None:
    """The smallest edit that can be carried through the `sound` steps, or else the least harmful.

    The later steps of its finding fail for the same cause, so they are mended with it.
    """
    alike, harmless = finding.steps[finding.steps.index(failed.label) + 1 :], finding.cost == "survives"
    sound = {*sound, failed.label, *alike}
    chains = []
    for found in islice(draft.proved(failed, harmless), _RIVALS):
        chain = _Chain((), draft, harmless, waiting=frozenset(alike)).then(*found).carried(sound)
        if not chain.harm:
            return chain
        chains += [] if harmless else [chain]
    return min(chains, key=lambda each: each.harm, default=None)


def _first_draft(judge: Judge) -> _Draft:
    """Most trials come to nothing, so each has less time than a step of an audit."""
    return _Draft(Graph(judge.derivation, checked=True), judge.hasty(_SHARE))


def _sound(audit: Audit) -> set[str]:
    return {step.label for step in audit.steps if not step.problems}


def mend(judge: Judge) -> Mending:
    """The findings are taken in the order of their cost, but a step's premises before the step.

    Each repair builds on those before it.
    """
    audit = engine.audit(judge)
    draft, sound, repairs = _first_draft(judge), _sound(audit), list[Repair]()
    homes = {label: finding for finding in audit.findings for label in finding.steps}
    premises = draft.graph.premises
    labels = {x: homes[x] for label in homes for x in (*premises[label], label) if x in homes}
    for done, (label, finding) in enumerate(labels.items()):
        if judge.progress:
            judge.progress(f"Repairing {judge.derivation.name}", done, len(labels))
        failing = draft.failing([label])
        if not failing:
            sound.add(label)
        elif failing[0].verdict in FAILING and (chain := _best(draft, failing[0], sound, finding)):
            draft, sound = chain.draft, (sound | {label}) - chain.broken.keys()
            repairs.append(chain.repair())
    judge.memo.update({claim: x for claim, x in draft.judge.memo.items() if x.verdict != "unknown"})
    after = engine.audit(replace(judge, derivation=draft.graph.derivation)) if repairs else audit
    lost = _sound(audit) - _sound(after)
    return Mending(judge.derivation, tuple(repairs), after, tuple(x for x in draft.graph.steps if x in lost))


def with_repairs(judge: Judge, audit: Audit) -> Audit:
    """The first few findings, each with its own repair, carried only to the steps that use its result."""
    if not (chosen := [x for i, x in enumerate(audit.findings) if i < _IN_A_REPORT or x.cost == "false"]):
        return audit
    draft, sound = _first_draft(judge), _sound(audit)
    failing = {step.label: step for step in audit.failing}

    def repaired(done: int, finding: Finding) -> Finding:
        if judge.progress:
            judge.progress(f"Repairing {audit.derivation.name}", done, len(chosen))
        own = {step.label for step in audit.derivation.results[finding.result].steps}
        near = own.union(*(draft.graph.reach.users[label] for label in own))
        chain = _best(draft, failing[finding.steps[0]], sound & near, finding)
        if chain is None or chain.broken.keys() & own:
            return finding
        definitions = {name: term for each in chain.edits for name, term in each.definitions.items()}
        return replace(finding, repair=replace(chain.repair(), definitions=definitions))

    return replace(
        audit, findings=(*(repaired(*each) for each in enumerate(chosen)), *audit.findings[len(chosen) :])
    )
