"""Formulas as the prover takes them: integrals get their values, and quantities become variables."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, reduce

from sgld_theory.errors import InputError
from sgld_theory.expr.calculus import derivative
from sgld_theory.expr.term import ZERO, Eq, Max, Min, Relation, Term, variable
from sgld_theory.proof.derivation import Derivation


def integrals(relations: Iterable[Relation]) -> list[Term]:
    return list(
        dict.fromkeys(part for each in relations for part in each.subterms() if part.op == "integral")
    )


@lru_cache(maxsize=1024)
def antiderivative(integral: Term) -> Term | None:
    """SymPy's proposal, which counts for nothing until `antiderivative_checks` are proved."""
    import sympy

    from sgld_theory.expr.symbolic import from_sympy, to_sympy

    body, dummy = integral.args[:2]
    if any(part.op == "integral" for arg in integral.args for part in arg.subterms()):
        return None
    masks = {part: variable(f"[{part}]") for part in body.subterms() if part.op == "call"}
    body = body.substitute(masks)
    symbols = {name: sympy.Symbol(name, positive=True) for name in body.names() | {dummy.name}}
    try:
        terms = sympy.Add.make_args(sympy.expand_mul(to_sympy(body, symbols)))
        masked = from_sympy(sum(sympy.integrate(term, symbols[dummy.name], manual=True) for term in terms))
        proposal = masked.substitute({mask: call for call, mask in masks.items()})
        derivative(proposal, dummy)
    except InputError:
        return None
    return proposal


def antiderivative_checks(integral: Term, proposal: Term) -> Iterator[tuple[Relation, tuple[Relation, ...]]]:
    """Goals, each with its extra assumptions, under which the fundamental theorem of calculus applies."""
    body, dummy, low, high = integral.args
    inside = variable(f"{dummy}′")  # free of the dummy's own domain, and of what is assumed about it
    between = (Min(low, high) <= inside, inside <= Max(low, high))
    for goal in (Eq(proposal, proposal), Eq(derivative(proposal, dummy), body)):
        yield goal.substitute({dummy: inside}), between


def integrated(relation: Relation) -> Relation:
    def value(part: Term) -> Term:
        if part.op != "integral" or (proposal := antiderivative(part)) is None:
            return part
        _, dummy, low, high = part.args
        return proposal.substitute({dummy: high}) - proposal.substitute({dummy: low})

    return relation.map(lambda side: side.rewrite(value))


def plain(
    derivation: Derivation, relations: Sequence[Relation]
) -> tuple[tuple[Relation, ...], frozenset[str]]:
    """The relations over variables alone, followed by the domain of each; and which variables are whole."""
    domains: dict[Relation, None] = {}
    integers = set()

    def lower(part: Term) -> Term:
        symbol = derivation.symbols.get(part.name) if part.op in ("variable", "call") else None
        if symbol is None:
            return part
        name = str(part.with_args(*(_spelling(derivation, arg) for arg in part.args)))
        domains.update(dict.fromkeys(symbol.domain(variable(name))))
        integers.update([name] if symbol.integer else [])
        return variable(name)

    lowered = [relation.map(lambda side: side.rewrite(lower)) for relation in relations]
    return (*lowered, *domains), frozenset(integers)


def apart(derivation: Derivation, relations: Iterable[Relation]) -> tuple[Relation, ...]:
    """Relations that keep a quantity's arguments distinct, so that a point gives it no two values at once."""
    calls = dict.fromkeys(
        part.with_args(*(_canonical(derivation.expand(arg)) for arg in part.args))
        for relation in relations
        for part in relation.subterms()
        if part.op == "call" and part.args
    )
    distinct: dict[Relation, None] = {}
    for one, other in itertools.combinations(calls, 2):
        gaps = [_canonical(x - y) for x, y in zip(one.args, other.args, strict=False) if x != y]
        if one.name == other.name and all(gap.op != "number" for gap in gaps):
            distinct[Relation(gaps[0], "!=", ZERO)] = None
    return tuple(distinct)


def _spelling(derivation: Derivation, argument: Term) -> Term:
    """The same for an argument whether or not its constants are written out, and short where it can be."""
    value = _canonical(derivation.expand(argument))
    names = map(variable, derivation.constants if len(str(value)) > 20 else ())
    return next((name for name in names if _canonical(derivation.expand(name)) == value), value)


@lru_cache(maxsize=4096)
def _canonical(term: Term) -> Term:
    """One spelling for each polynomial, so that moment((k - 1) + 1) is moment(k). Other terms are kept."""
    if not term.args or any(
        part.args and part.op not in ("add", "sub", "mul", "neg") for part in term.subterms()
    ):
        return term
    monomials = _monomials(term)
    parts = []
    for factors in sorted(monomials, key=lambda factors: (-len(factors), list(map(str, factors)))):
        weight = monomials[factors]
        pieces = [*([Term("number", value=weight)] if weight != 1 or not factors else []), *factors]
        parts += [reduce(operator.mul, pieces)] if weight else []
    return reduce(operator.add, parts) if parts else ZERO


def _monomials(term: Term) -> dict[tuple[Term, ...], Fraction]:
    if not term.args:
        return {(): term.value} if term.op == "number" else {(term,): Fraction(1)}
    parts = [_monomials(arg) for arg in term.args]
    total: dict[tuple[Term, ...], Fraction] = defaultdict(Fraction)
    if term.op == "mul":
        for (left, x), (right, y) in itertools.product(*(part.items() for part in parts)):
            total[tuple(sorted(left + right, key=str))] += x * y
    else:
        for sign, part in zip({"add": (1, 1), "sub": (1, -1), "neg": (-1,)}[term.op], parts, strict=True):
            for factors, weight in part.items():
                total[factors] += sign * weight
    return total
