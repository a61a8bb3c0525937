"""Whether a statement's hypotheses and all the citations beneath it can hold at once.

Each step may follow from its premises while the citations contradict each other, and then nothing is shown.
Two things are asked. Taken as numbers, the quantities must have values that meet all that is known of them.
And what is said of vectors, random things and functions must hold for some real ones: all of it
at once if there is little, and otherwise as much of it as any one step uses.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import compress

from sgld_theory.errors import InputError
from sgld_theory.expr.statement import Statement
from sgld_theory.expr.term import ONE, ZERO, Eq, variable
from sgld_theory.proof import integrals, shapes
from sgld_theory.proof.graph import Graph
from sgld_theory.proof.judge import Judge
from sgld_theory.proof.model import Fact, Step
from sgld_theory.proof.obligations import Obligation, start
from sgld_theory.proof.premises import Use, uses
from sgld_theory.prover import Plan, System, points

_AT_ONCE = 8  # statements about objects. An example of many more is seldom found in time.
_SHARED = 6  # systems that hold each relation, on average. A search that fails costs as much as so many.
Group = tuple[Statement, ...]
_Uses = Callable[[str, tuple[Fact, ...]], list[Use]]  # of a step's premises, which many systems share


def consistency(
    graph: Graph, judge: Judge, statements: Iterable[str], lifted: Collection[str] = ()
) -> Plan[dict[str, bool | None]]:
    """True with a confirmed point, False with a proof that there is none. Circles are not allowed.

    The `lifted` steps tell things about the quantities that their premises, taken as numbers, do not.
    """
    reach, examples = graph.reach, _Examples(graph, judge)
    used = cache(lambda label, facts: list(uses(graph, graph.steps[label], facts)))
    waiting = sorted(statements, key=lambda label: -reach.beneath([label]).bit_count())
    known: dict[str, bool | None] = {}
    most_cases = max((len(step.by) for step in graph.steps.values() if step.kind == "cases"), default=1)
    while waiting := [label for label in waiting if label not in known]:
        # A point for one statement serves all those that it uses, so ask for the uppermost only.
        tops, covered = [], 0
        for label in waiting:
            if not reach.among([label]) & covered:
                tops.append(label)
                covered |= reach.beneath([label])
        for case in range(most_cases):
            systems = [_System(graph, used, label, case, lifted) for label in tops if label not in known]
            met = yield from _have_points(judge, [each.numbers(judge) for each in systems])
            systems = list(compress(systems, met))
            groups = [each.objects(examples) for each in systems]
            found = yield from examples.exist(group for some in groups for group in some)
            for each, some in zip(systems, groups, strict=True):
                known |= dict.fromkeys(each.reached if found.issuperset(some) else (), True)
        lost = [_System(graph, used, label, None, lifted) for label in tops if label not in known]
        shared = [Obligation("claim", x.label, ONE <= ZERO, (*x.trusted, *x.shown)) for x in lost]
        decided = yield from judge.decide(shared)
        known |= {x.what: False if x.verdict in ("vacuous", "proved") else None for x in decided}
    return known


def _have_points(judge: Judge, systems: list[System]) -> Plan[list[bool]]:
    """Systems that are much alike are first solved together.

    Where the search fails, it is tried again with the parameters fixed first, by the hypotheses alone.
    """
    find = partial(points, timeout=3 * judge.timeout)
    joint = tuple({relation: None for own, _ in systems for relation in own})
    if sum(len(own) for own, _ in systems) > _SHARED * len(joint):
        (point,) = yield from find([(joint, frozenset().union(*(whole for _, whole in systems)))])
        if point is not None:
            return [True] * len(systems)
    found = yield from find(systems)
    hard = [system for system, point in zip(systems, found, strict=True) if point is None]
    names = {name for name, symbol in judge.derivation.symbols.items() if symbol.kind != "quantity"}
    starts = yield from find([(tuple(x for x in own if x.names() <= names), whole) for own, whole in hard])
    fixed = [tuple(Eq(variable(name), x) for name, x in (point or {}).items()) for point in starts]
    narrowed = [(given + own, whole) for given, (own, whole) in zip(fixed, hard, strict=True)]
    again = iter((yield from find(narrowed)))
    return [point is not None or next(again) is not None for point in found]


class _Examples:
    """Real vectors, laws and functions that meet a group of statements."""

    def __init__(self, graph: Graph, judge: Judge) -> None:
        self._graph, self._judge = graph, judge
        self.about_objects, self.of_step = cache(self._about_objects), cache(self._of_step)

    def exist(self, groups: Iterable[Group]) -> Plan[set[Group]]:
        """Those that have one: it is a counterexample to 1 <= 0. One for a group serves all its parts."""
        waiting, found = {group: frozenset(group) for group in groups}, set[Group]()
        while largest := [
            x for x, own in waiting.items() if not any(own < each for each in waiting.values())
        ]:
            written = (tuple(map(self._graph.derivation.in_full, group)) for group in largest)
            asked = yield from self._judge.decide(
                Obligation("claim", "an example", ONE <= ZERO, each) for each in written
            )
            met = [waiting[x] for x, each in zip(largest, asked, strict=True) if each.verdict == "refuted"]
            found |= {x for x, own in waiting.items() if any(own <= each for each in met)}
            waiting = {x: own for x, own in waiting.items() if x not in found and x not in largest}
        return found

    def group(self, statements: Iterable[Statement]) -> list[Group]:
        """The statements, if any is about objects, but for the plain algebra of other unknowns."""
        derivation = self._graph.derivation
        kept = tuple(
            each
            for each in dict.fromkeys(statements)
            if not (shapes.real(each) and shapes.called(derivation.unfold(each)) & derivation.symbols.keys())
        )
        return [kept] if any(map(self.about_objects, kept)) else []

    def _about_objects(self, statement: Statement) -> bool:
        return not shapes.real(_worked_out(self._graph, self._graph.derivation.unfold(statement)))

    def _of_step(self, label: str) -> list[Group]:
        """The step's guards with what it cites, and with the citations that it uses directly."""
        graph, step = self._graph, self._graph.steps[label]
        together, groups = [*graph.guards(step), *[step.claim] * _on_trust(step)], []
        for use in uses(graph, step, () if step.kind == "cases" else step.base + step.by):
            premise = graph.steps[use.fact.label]
            if _on_trust(premise):
                stated = [
                    graph.instance(each, use.fact.values) for each in (*graph.guards(premise), premise.claim)
                ]
                apart = use.elsewhere or step.kind == "induction"
                groups += self.group(stated) if apart else []
                together += [] if apart else stated
        return groups + self.group(together)


def _on_trust(step: Step) -> bool:
    """A named theorem is not tested on objects: it may speak of laws that no small example has."""
    return step.kind == "cited" and not step.theorem


def _worked_out(graph: Graph, statement: Statement) -> Statement:
    derivation = graph.derivation
    written = derivation.resolved(derivation.written_out(derivation.settled(statement)))
    return integrals.valued(written, integrals.explicit([written]))


class _System:
    """The hypotheses and cited claims beneath a step, as used, in one branch of each split or none."""

    def __init__(
        self, graph: Graph, used: _Uses, label: str, case: int | None, lifted: Collection[str]
    ) -> None:
        self.graph, self.label, self._used, self._case, self._primes = graph, label, used, case, 0
        self.trusted: dict[Statement, None] = {}
        self._theorems: set[Statement] = set()
        self.shown: dict[Statement, None] = {}
        seen: set[Fact] = set()
        waiting = [(Fact(label), True)]
        while waiting:
            fact, with_guards = waiting.pop()
            step = graph.steps[fact.label]
            own = [*(graph.guards(step) if with_guards else ()), *[step.claim] * (step.kind == "cited")]
            self.trusted |= dict.fromkeys(graph.instance(each, fact.values) for each in own)
            with suppress(InputError):  # a later step may put in a value that belongs to no one outcome
                self.trusted |= {graph.told(fact): None} if fact.surely else {}
            self._theorems |= {graph.instance(step.claim, fact.values)} if step.theorem else set()
            if fact not in seen:
                seen.add(fact)
                if step.label in lifted:
                    self.shown[graph.instance(step.claim, fact.values)] = None
                waiting += reversed(list(self._premises(fact, step)))
        self.reached = {fact.label for fact in seen}

    def objects(self, examples: _Examples) -> list[Group]:
        whole = examples.group(each for each in self.trusted if each not in self._theorems)
        if sum(examples.about_objects(each) for group in whole for each in group) <= _AT_ONCE:
            return whole
        return [group for label in sorted(self.reached) for group in examples.of_step(label)]

    def numbers(self, judge: Judge) -> System:
        derivation = self.graph.derivation
        aliases = [
            name
            for name, symbol in derivation.symbols.items()
            if symbol.definition is not None and shapes.real(derivation.unfold(symbol.definition))
        ]
        written = (
            _worked_out(self.graph, derivation.unfold(each, aliases)) for each in (*self.trusted, *self.shown)
        )
        explicit = list(filter(shapes.real, written))
        lowered = judge.numbers.lower([*explicit, *judge.numbers.apart(explicit)])
        return lowered.statements, lowered.integers

    def _premises(self, fact: Fact, step: Step) -> Iterator[tuple[Fact, bool]]:
        """Each premise as it is needed, and whether its guards are still to be met."""
        graph = self.graph
        yield from ((each, False) for each in step.granted)
        if step.kind == "cases":
            if self._case is not None:
                yield graph.through(fact, step.by[-1 - self._case % len(step.by)]), True
            return
        guarded = (
            tuple(graph.variables(graph.guards(step)).intersection(step.over))
            if step.kind == "induction"
            else ()
        )
        first = Fact(fact.label, tuple((name, start(graph, step)) for name in guarded))
        base = [graph.through(first, each) for each in step.base]
        for use in self._used(step.label, (*base, *step.by)):
            elsewhere = use.elsewhere or (guarded if use.fact in step.by else ())
            if not elsewhere:
                yield graph.through(fact, use.fact), False
            elif self._case is not None:  # it is used at some other value, if at any
                yield graph.through(self._moved(fact, elsewhere), use.fact), True

    def _moved(self, fact: Fact, names: Iterable[str]) -> Fact:
        self._primes += 1
        derivation = self.graph.derivation
        values = {name: variable(name + "'" * self._primes, derivation[name].sort) for name in names}
        for name in values.keys() & derivation.symbols.keys():
            self.trusted |= dict.fromkeys(derivation.symbols[name].domain(values[name]))
        return fact.at(**values)
