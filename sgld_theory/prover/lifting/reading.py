"""What the search reads off terms and their forms."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from sgld_theory.expr.signature import BINDERS, COMPARISONS, MEANS, REAL_OPERATIONS, Sort
from sgld_theory.expr.term import ZERO, Relation, Term
from sgld_theory.kernel.algebra import ONE, Monomial, Poly, shifted
from sgld_theory.kernel.deduction.forms import Forms
from sgld_theory.kernel.deduction.frame import free_parts
from sgld_theory.kernel.deduction.logic import FOREIGN, numeric


def is_random(thing: Term | Relation) -> bool:
    return any(
        term.sort >= Sort.RANDOM for term in (thing.terms() if isinstance(thing, Relation) else [thing])
    )


def is_vector(term: Term) -> bool:
    return bool(term.sort & Sort.VECTOR)


def unknowns(*terms: Term) -> list[Term]:
    """The outermost parts that are not arithmetic."""
    return list(dict.fromkeys(part for term in terms for part in _unknowns(term)))


@lru_cache(maxsize=4096)
def _unknowns(term: Term) -> list[Term]:
    return [
        p for p in term.subterms(closed=FOREIGN) if p.op not in REAL_OPERATIONS or (p.sort and not p.args)
    ]


@lru_cache(maxsize=4096)
def _outer(term: Term, ops: tuple[str, ...]) -> list[Term]:
    return [part for part in term.subterms(closed=BINDERS | MEANS) if part.op in ops]


def parts(relations: Iterable[Relation], *ops: str) -> list[Term]:
    """The sub-terms with these operations that stand under no binder."""
    return list({part: None for each in relations for side in each.terms() for part in _parts(side, ops)})


@lru_cache(maxsize=4096)
def _parts(term: Term, ops: tuple[str, ...]) -> list[Term]:
    return [part for part in free_parts(term) if part.op in ops]


def outer(terms: Iterable[Term], *ops: str) -> list[Term]:
    """Those that stand under no mean either."""
    return list({part: None for term in terms for part in _outer(term, ops)})


def comparisons(terms: Iterable[Term]) -> list[Relation]:
    """Those of which the outermost indicators are made."""
    events = outer((term.args[0] for term in outer(terms, "indicator")), *COMPARISONS)
    return [Relation(event.args[0], event.op, event.args[1]) for event in events]


def atoms(forms: Forms, p: Poly) -> list[Term]:
    return list(dict.fromkeys(atom for monomial in p.terms for atom, _ in forms.factors(monomial)))


@lru_cache(maxsize=4096)
def slack(relation: Relation) -> Term:
    """What an inequality says is not negative."""
    small, large = numeric(relation).terms()[:: -1 if ">" in relation.op else 1]
    return large if small == ZERO else large - small


def sides(relation: Relation) -> Iterator[tuple[Term, Term]]:
    """(smaller, larger): one pair for an inequality, and two for an equation."""
    if relation.op in ("<", "<=", "=="):
        yield relation.left, relation.right
    if relation.op in (">", ">=", "=="):
        yield relation.right, relation.left


def alone(monomial: Monomial) -> Poly:
    return Poly([(monomial, ONE.terms[()])])


def coefficient(p: Poly, monomial: Monomial) -> Poly:
    """Of the terms that hold each factor of the monomial to just that power."""
    return shifted(
        Poly(term for term in p if set(monomial) <= set(term[0])), tuple((a, -n) for a, n in monomial)
    )


def ratio(p: Poly, q: Poly) -> Poly | None:
    """A single term r with p = r*q, if there is one."""
    if not q or len(p) != len(q):
        return None
    monomial, c = next(iter(q))
    guesses = (shifted(Poly([(m, d / c)]), tuple((a, -n) for a, n in monomial)) for m, d in p)
    return next((r for r in guesses if r * q == p), None)
