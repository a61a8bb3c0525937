"""The search for each link's verdict. It asks for claims, and is sent their verdicts."""

from collections.abc import Collection, Generator, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypeVar

from sgld_theory.expr.statement import Statement
from sgld_theory.prover import Asked, Claim, Verdict, carry_out, together
from sgld_theory.tex.model import Link
from sgld_theory.workers import Progress

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Question: TypeAlias = tuple[Claim, float]  # with its share of the time limit
Search: TypeAlias = Generator[list[Question], list[Verdict], T]
GLANCE, LOOK = 0.015, 0.06  # the shares for a link with no `by`. Nearly every proof is found at a glance


@dataclass(frozen=True)
class Prover:
    timeout: float = 10.0
    cache: bool = True
    progress: Progress | None = None
    repairs: bool = True
    expected: Collection[str] = ()  # the links, as they are printed, that were proved once


def ask(claim: Claim, share: float = 1) -> Search[Verdict]:
    (answer,) = yield [(claim, share)]
    return answer


@dataclass(frozen=True)
class Premise:
    """`name` is a label or a place.

    `needs` are a lemma's own conditions, if they are not among its statements'.
    """

    name: str
    statements: tuple[Statement, ...]
    links: tuple[Link, ...] = ()
    needs: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Finding:
    verdict: str
    reason: str = ""
    claim: Claim | None = None
    answer: Verdict | None = None
    uses: Sequence[Premise] = ()
    supplied: Sequence[Statement] = ()
    failed: Sequence["Finding"] = ()  # the attempts at an unexplained link, the last to be mended first


def run_all(searches: Mapping[K, Search[T]], prover: Prover, label: str) -> dict[K, T]:
    def meaning(question: Question) -> Asked:
        return Asked(question[0], question[1] * prover.timeout)

    shown = partial(prover.progress, label) if prover.progress else None
    found = carry_out(together(list(searches.values()), meaning, {}, shown), prover.cache)
    return dict(zip(searches, found, strict=True))
