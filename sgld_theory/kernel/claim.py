"""Trusted. What the prover is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from sgld_theory.display import Displayed
from sgld_theory.expr.signature import REAL_OPERATIONS
from sgld_theory.expr.statement import Declaration
from sgld_theory.expr.term import ZERO, Relation, Term

FALSE = Relation(ZERO, "<", ZERO)
MAX_TEXT = 2_000_000  # characters of a formula in a certificate, where constants are written out


@dataclass(frozen=True)
class Claim:
    """`goal` holds wherever `assume` does; with `order_in`, up to a factor that is free of those variables.

    If `brief`, only an easy proof is wanted: no counterexample is sought, nor a contradiction.
    If `proof_only`, no counterexample is wanted, so the search may give up as soon as the claim seems false.
    With the goal `FALSE` as well, it is the search for a contradiction that follows any proof.
    """

    goal: Relation
    assume: tuple[Any, ...] = ()  # statements; in a real claim, relations
    integers: frozenset[str] = frozenset()
    order_in: tuple[str, ...] = ()
    ignore_logs: bool = False
    brief: bool = False
    let: tuple[Declaration, ...] = ()
    proof_only: bool = False

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(term for each in (self.goal, *self.assume) for term in each.terms()))

    def is_real(self) -> bool:
        """Whether it is about real numbers alone: no declaration, no `for all`, and no other operation."""
        return not self.let and all(map(_is_real, (self.goal, *self.assume)))

    def names(self) -> frozenset[str]:
        return self.goal.names().union(*(relation.names() for relation in self.assume))

    def subterms(self) -> list[Term]:
        seen: dict[Term, None] = {}
        for term in (term for each in (self.goal, *self.assume) for term in each.terms()):
            term.fold(lambda *_: None, seen)
        return list(seen)

    def plain(self) -> "Claim":
        """The claim with no factor allowed."""
        return replace(self, order_in=(), ignore_logs=False)

    def absurd(self) -> "Claim":
        """That the assumptions contradict one another."""
        return replace(self.plain(), goal=FALSE)


@lru_cache(maxsize=2048)
def _is_real(each: object) -> bool:
    return isinstance(each, Relation) and all(t.op in REAL_OPERATIONS and not t.sort for t in each.subterms())


@dataclass(frozen=True)
class Verdict(Displayed):
    """`verdict` is "proved", "refuted", "undefined", "vacuous" or "unknown"; in a batch, also "error".

    `witness` gives a counterexample's rational coordinates, and `defined` the others as formulas in them.
    `model` is a counterexample that is more than numbers. `sides` holds the two sides of the claim there.
    `argument` is a proof for reading, and `queries` holds the SMT-LIB problems on which it rests, each
    unsatisfiable. `evidence` is the data from which the kernel made this verdict on `claim`. The verdict of a
    chain such as a <= b <= c rests on those in `links`.
    """

    verdict: str
    reason: str = ""
    witness: Mapping[str, Fraction] | None = None
    defined: Mapping[str, Term] = field(default_factory=dict)
    sides: tuple[Any, Any] | None = None
    argument: tuple[str, ...] = ()
    queries: tuple[str, ...] = field(default=(), repr=False)
    model: Mapping[str, Any] | None = None
    claim: Claim | None = field(default=None, repr=False, compare=False)
    evidence: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)
    links: tuple["Verdict", ...] = field(default=(), repr=False, compare=False)

    def __bool__(self) -> bool:
        """True only if proved, so that `assert prove(...)` can fail."""
        return self.verdict == "proved"
