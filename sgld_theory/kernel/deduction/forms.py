"""Trusted. Sorted terms as polynomials, by the linearity of inner products, means, sums and integrals.

A form equals its term wherever the term, and everything in `moved`, is defined. Its atoms are terms whose
arguments are forms again. Each monomial of a vector's form holds just one vector. A mean that this splits
off need not be finite: read E as any linear extension of the mean, of which no rule uses more than that.
"""

from collections.abc import Callable, Container, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul

from flint import fmpq

from sgld_theory.errors import InputError
from sgld_theory.expr.calculus import slope
from sgld_theory.expr.signature import BINDERS, COMPARISONS, Sort
from sgld_theory.expr.statement import Scope
from sgld_theory.expr.term import ORIGIN, Relation, Term, apply, fresh, number, variable
from sgld_theory.expr.term import ZERO as NOUGHT
from sgld_theory.kernel.algebra import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Monomial,
    Poly,
    constant,
    fraction,
    insist,
    product,
    total,
)
from sgld_theory.kernel.deduction.properties import MARK, continuous, measurable, partial

Factors = list[tuple[Term, Exponent]]
_MAX_POWER = 64  # that is multiplied out


class Forms:
    """Each of the `equations` has one atom on its left, which is replaced by the right."""

    def __init__(self, scope: Scope, equations: Iterable[Relation] = ()) -> None:
        self.scope = scope
        self.moved: dict[Term, None] = {}  # out of a sum, which may be empty; and the formulas of derivatives
        self._values: dict[Term, Poly] = {}
        self._known: dict[Term, Poly] = {}
        for equation in equations:
            self.unfold(equation)

    def unfold(self, equation: Relation) -> None:
        insist(equation.op == "==", "only an equation can be unfolded")
        left, right = self(equation.left), self(equation.right)
        insist(len(left.atoms) == 1, "the left side is not an atom")
        atom = left.atoms[0].term
        insist(left == _power(atom), "the left side is not an atom")
        self._values[atom] = right
        self._known = {term: p for term, p in self._known.items() if atom not in _inside(p)}
        stale = [(key, p) for key, p in self._values.items() if atom in _inside(p)]
        self._values |= {key: self(self.term(p, key.sort)) for key, p in stale}
        self._known = {} if stale else self._known

    def __call__(self, term: Term) -> Poly:
        return term.fold(self._form, self._known, closed=BINDERS)

    def gap(self, relation: Relation) -> Poly:
        return self(relation.left) - self(relation.right)

    def factors(self, monomial: Monomial) -> Factors:
        return [(atom.term, n) for atom, n in monomial]

    def term(self, p: Poly, sort: Sort = Sort.REAL) -> Term:
        return _term(p) if p else ORIGIN if sort & Sort.VECTOR else NOUGHT

    def canonical(self, term: Term) -> Term:
        return self.term(self(term), term.sort)

    def _atom(self, atom: Term) -> Poly:
        return self._values[atom] if atom in self._values else _power(atom)

    def _product(self, factors: Factors) -> Poly:
        return product(_power(atom, n) for atom, n in factors)

    def _form(self, term: Term, args: list[Poly]) -> Poly:
        match term.op, args:
            case "number" | "origin", _:
                return constant(term.value)
            case "e", _:
                return self._exp(ONE)
            case "neg", [x]:
                return -x
            case "add" | "sub", [x, y]:
                return x + y if term.op == "add" else x - y
            case "mul" | "and", [x, y]:
                return self._reduced(x * y)
            case "or", [x, y]:
                return self._reduced(x + y - x * y)
            case "div", [x, y]:
                return self._reduced(x * self._inverse(y))
            case "pow", [x, y] if (n := y.rational) is not None and n % 1 == 0 and abs(n) <= _MAX_POWER:
                return self._reduced((x if n >= 0 else self._inverse(x)) ** int(abs(n)))
            case "pow", [_, y] if term.args[0].op == "e":
                return self._exp(y)
            case "exp", [x]:
                return self._exp(x)
            case "inner", [x, y]:
                return self._inner(x, y)
            case "norm" | "abs", [x]:
                return self._size(term.op, x)
            case "max" | "min", _:
                return self._extreme(term.op, args)
            case "indicator", [x]:
                return x
            case op, [x, y] if op in COMPARISONS:
                return self._indicator(
                    op, self._size("norm", x - y) if term.args[0].sort & Sort.VECTOR else x - y
                )
            case "mean" | "probability", [x, *given]:
                return self._mean(x, given)
            case "variance", [x, *given]:
                square = self._inner if term.args[0].sort & Sort.VECTOR else lambda p, q: self._reduced(p * q)
                return self._mean(square(x, x), given) - square(centre := self._mean(x, given), centre)
            case "derivative", _ if (explicit := formula(term, self.scope)) is not None and self._moves(
                explicit
            ):
                return self(explicit)
            case op, _ if op in BINDERS:
                return self._bound(term)
        return self._atom(term.with_args(*map(self.term, args, (arg.sort for arg in term.args))))

    def _reduced(self, p: Poly) -> Poly:
        """Without the square of a root, a norm of a sum, an absolute value or an indicator."""

        def squared(atom: Term, n: Exponent) -> bool:
            entry = atom.op == "norm" and atom.args[0].op not in ("add", "mul", "div")
            return n >= 2 and atom.op in ("sqrt", "abs", "norm", "indicator") and not entry

        def lowered(atom: Term, n: Exponent) -> Poly:
            if not squared(atom, n) or atom.op == "indicator":
                return _power(atom, 1 if squared(atom, n) else n)
            x = self(atom.args[0])
            square = x if atom.op == "sqrt" else x * x if atom.op == "abs" else self._inner(x, x)
            return square ** int(n // 2) * _power(atom) ** int(n % 2)

        while any(squared(atom.term, n) for monomial in p.terms for atom, n in monomial):
            p = total(product(lowered(*pair) for pair in self.factors(m)).scaled(c) for m, c in p)
        return p

    def _inverse(self, p: Poly) -> Poly:
        lead, monic = p.monic
        if len(p) == 1:
            return self._product([(atom, -n) for atom, n in self.factors(*p.terms)]).scaled(1 / lead)
        return self._atom(1 / self.term(monic)).scaled(1 / lead)

    def _exp(self, p: Poly) -> Poly:
        atoms = ((apply("exp", self.term(Poly([(monomial, fmpq(1))]))), fraction(c)) for monomial, c in p)
        return self._product([(atom, int(n) if n % 1 == 0 else n) for atom, n in atoms])

    def _extreme(self, op: str, args: list[Poly]) -> Poly:
        if not any(p.atoms for p in args):
            return sorted(args, key=lambda p: p.rational or 0)[-1 if op == "max" else 0]
        return self._atom(apply(op, *sorted(map(self.term, args), key=lambda term: term.digest)))

    def _split(self, monomial: Monomial) -> tuple[Factors, Factors]:
        """The numbers, and the vector if there is one."""
        factors = self.factors(monomial)
        vectors = [pair for pair in factors if pair[0].sort & Sort.VECTOR]
        return [pair for pair in factors if pair not in vectors], vectors

    def _inner(self, p: Poly, q: Poly) -> Poly:
        def entry(u: Term, v: Term) -> Poly:
            if u == v:
                return self._atom(apply("norm", u)) ** 2
            return self._atom(apply("inner", *sorted((u, v), key=lambda term: term.digest)))

        rows = [[(c, *self._split(monomial)) for monomial, c in side] for side in (p, q)]
        insist(len(p) * len(q) <= 10_000, "the formula is too large to multiply out")
        parts = (
            (self._product(a + b) * entry(u, v)).scaled(c * d)
            for c, a, ((u, _),) in rows[0]
            for d, b, ((v, _),) in rows[1]
        )
        return self._reduced(total(parts))

    def _size(self, op: str, p: Poly) -> Poly:
        lead, monic = p.monic
        if not p.atoms:
            return constant(abs(p.rational or Fraction(0)))
        if op == "norm" and len(p) == 1 and (pair := self._split(*p.terms))[0]:
            return self._size("abs", self._product(pair[0]).scaled(lead)) * self._size(
                op, self._product(pair[1])
            )
        return self._atom(apply(op, self.term(monic))).scaled(abs(lead))

    def _indicator(self, op: str, gap: Poly) -> Poly:
        """In terms of the indicators of p > 0 and p >= 0, for a monic p."""
        lead, monic = gap.monic
        if gap.atoms:
            above, not_below = (
                self._atom(apply("indicator", apply(o, self.term(monic), 0))) for o in (">", ">=")
            )
        else:
            above, not_below = ONE if gap else ZERO, ONE
        parts = {
            ">" if lead > 0 else "<": above,
            "=": not_below - above,
            "<" if lead > 0 else ">": ONE - not_below,
        }
        return total(parts[sign] for sign in set("<>" if op == "!=" else op))

    def _mean(self, p: Poly, given: list[Poly]) -> Poly:
        terms = {term for term in map(self.term, given) if term.sort & Sort.RANDOM}
        listed = sorted(terms, key=lambda term: term.digest)

        def mean(body: Poly) -> Poly:
            inside = self.term(body)
            if inside.op == "sum":
                return self(inside.with_args(apply("mean", inside.args[0], *listed), *inside.args[1:]))
            return ONE if body == ONE else self._atom(apply("mean", inside, *listed))

        return self._linear(p, lambda atom, _: measurable(atom, terms), mean)

    def _linear(
        self,
        p: Poly,
        fixed: Callable[[Term, Exponent], bool],
        operator: Callable[[Poly], Poly],
        vectors: bool = True,
    ) -> Poly:
        """What is `fixed` moves out of an operator; from an inner product too, if it takes `vectors`."""
        parts = []
        for monomial, c in p:
            factors = self.factors(monomial)
            outside = [pair for pair in factors if fixed(*pair)]
            inside = [pair for pair in factors if pair not in outside]
            halves = [
                (atom, n, side)
                for atom, n in inside
                for side in (0, 1)
                if vectors and atom.op == "inner" and fixed(atom.args[side], 1)
            ]
            if len(halves) == 1 == halves[0][1] and not any(atom.sort & Sort.VECTOR for atom, _ in inside):
                atom, _, side = halves[0]
                body = [pair for pair in inside if pair[0] != atom] + [(atom.args[1 - side], 1)]
                value = self._inner(operator(self._product(body)), _power(atom.args[side]))
            else:
                value = operator(self._product(inside))
            parts.append((self._product(outside) * value).scaled(c))
        return self._reduced(total(parts))

    def _moves(self, term: Term) -> bool:
        """Whether the form may hold a term that need not be defined where the original is."""
        if partial(term) and not any(MARK in name for name in term.names()):
            self.moved[term] = None
        return not partial(term) or term in self.moved

    def _bound(self, term: Term) -> Poly:
        x, limits = fresh(variable(MARK), term.names()), [self(limit) for limit in term.args[2:]]

        def fixed(atom: Term, n: Exponent) -> bool:
            power = _monomial(Fraction(1), ((atom, n),))
            return x.name not in atom.names() and (term.op != "sum" or self._moves(power))

        def bind(body: Poly) -> Poly:
            if body == ONE and term.op in ("sum", "integral"):
                length = limits[1] - limits[0]
                return length if term.op == "integral" else self._extreme("max", [ZERO, length + ONE])
            inside = self.term(body)
            own = _own_variable({part.name for part in inside.subterms()} - {x.name})
            return self._atom(
                apply(term.op, self.canonical(inside.substitute({x: own})), own, *map(self.term, limits))
            )

        body = self(term.at(x))
        return (
            self._linear(body, fixed, bind, term.op == "sum")
            if term.op in ("sum", "integral")
            else bind(body)
        )


@lru_cache(maxsize=4096)
def _power(atom: Term, n: Exponent = 1) -> Poly:
    key = Atom("term", name=atom.digest.hex())
    key.term = atom
    return Poly([(((key, n),), fmpq(1))])


@lru_cache(maxsize=4096)
def _inside(p: Poly) -> frozenset[Term]:
    return frozenset(part for atom in p.atoms for part in atom.term.subterms())


def _own_variable(taken: Container[str]) -> Term:
    """The same bound variable for bodies that differ only in its name."""
    return fresh(variable(MARK + "k"), taken)


@lru_cache(maxsize=4096)
def _term(p: Poly) -> Term:
    return reduce(add, (_monomial(fraction(c), tuple((atom.term, n) for atom, n in m)) for m, c in sorted(p)))


@lru_cache(maxsize=4096)
def _monomial(c: Fraction, factors: tuple[tuple[Term, Exponent], ...]) -> Term:
    def power(atom: Term, n: Exponent) -> Term:
        return atom if n == 1 else apply("exp", n * atom.args[0]) if atom.op == "exp" else atom**n

    above = [power(atom, n) for atom, n in factors if n > 0 or atom.op == "exp"]
    below = [power(atom, -n) for atom, n in factors if n < 0 and atom.op != "exp"]
    term = reduce(mul, [number(c)] * (c != 1 or not above) + above)
    return term / reduce(mul, below) if below else term


def formula(derivative: Term, scope: Scope) -> Term | None:
    """The derivative by the rules of calculus. None for that of a declared function, or if they fail."""
    body, x, at = derivative.args
    if body.op == "call" and body.args == (x,):
        return None
    if not all(continuous(part, scope) for part in body.subterms() if part.op == "integral"):
        return None
    try:
        smooth = smooth_names(scope)
        inner = body.rewrite(lambda part: formula(part, scope) or part if part.op == "derivative" else part)
        return slope(inner, x, smooth).substitute({x: at})
    except InputError:
        return None


def smooth_names(scope: Scope) -> set[str]:
    kinds = "differentiable", "function"
    return {name for name, each in scope.items() if each.kind in kinds and not each.arbitrary}
