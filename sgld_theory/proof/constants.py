"""Keeping constants by name, knowing only their signs, and writing them out in stages."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import TypeAlias

from sgld_theory.expr.statement import Statement
from sgld_theory.expr.term import Eq, Relation, Term, variable
from sgld_theory.proof import shapes
from sgld_theory.proof.setting import Setting
from sgld_theory.prover import Claim, Verdict

Signs: TypeAlias = Mapping[str, tuple[Relation, ...]]

_STAGES = 4  # the last writes them all out
_TESTS: tuple[Callable[[Term], Relation], ...] = (lambda x: x > 0, lambda x: x >= 0, lambda x: Eq(x, x))
# First with no guards, then with those in the constant's own symbols, and only then with all.
_ROUNDS = [("none", 0), ("none", 1), ("own", 0), ("own", 1), ("own", 2), ("all", 1), ("all", 2)]


class Constants:
    """Most obligations ask the same questions about signs, so each is built once."""

    def __init__(self, setting: Setting, claim: Callable[[Sequence[Statement]], Claim]) -> None:
        self._setting = setting
        self._position = {name: position for position, name in enumerate(setting.constants)}
        self._question = cache(
            lambda name, test, *context: replace(
                claim([_TESTS[test](self._value(name)), *context]), brief=True
            )
        )
        self._value = cache(lambda name: setting.resolved(setting.written_out(variable(name))))
        self.written_out = cache(lambda x, only=None: setting.resolved(setting.written_out(x, only)))

    def signs(self, statements: Sequence[Statement]) -> Generator[list[Claim], list[Verdict], Signs]:
        """The constants that are proved to be defined under all but the first, each with its sign."""
        signs: dict[str, tuple[Relation, ...]] = {}
        names = self._in_order(self._setting.closure(self.named(statements)))
        plain = (each for each in statements[1:] if names and shapes.real(each) and not shapes.called(each))
        explicit = [self.written_out(each) for each in plain]
        for reach, test in _ROUNDS:
            if not (names := [name for name in names if name not in signs]):
                break
            claims = []
            for name in names:
                own = (each for each in explicit if each.names() <= self._value(name).names())
                claims.append(self._question(name, test, *{"none": (), "own": own, "all": explicit}[reach]))
            for name, evidence in zip(names, (yield claims), strict=True):
                if evidence.verdict == "proved":
                    signs[name] = () if test == 2 else (_TESTS[test](variable(name)),)
        return signs

    def stages(self, statements: list[Statement], signs: Signs) -> Iterator[list[Statement]]:
        """The statements with fewer constants each time, followed by the signs of those that are left."""
        for _ in range(_STAGES - 1):
            while name := self._pointless(statements, signs):
                statements = self._without(statements, name)
            if not (names := self.named(statements)):
                break
            yield [*statements, *(sign for name in names for sign in signs[name])]
            statements = self._without(statements, names[-1])
        yield [self.written_out(each) for each in statements]

    def _without(self, statements: list[Statement], name: str) -> list[Statement]:
        return [self.written_out(each, (name,)) if name in each.names() else each for each in statements]

    def _pointless(self, statements: list[Statement], defined: Signs) -> str | None:
        """The latest constant that may be undefined, or that stands in one place and so cannot cancel."""
        goal, *assumed = statements
        counts = Counter(chain(*(each.names() for each in (*goal.terms(), *assumed))))
        latest_first = reversed(self._in_order(counts))
        return next((name for name in latest_first if counts[name] == 1 or name not in defined), None)

    def named(self, statements: Iterable[Statement]) -> list[str]:
        return self._in_order(frozenset().union(*(each.names() for each in statements)))

    def _in_order(self, names: Iterable[str]) -> list[str]:
        return sorted((name for name in names if name in self._position), key=self._position.__getitem__)
