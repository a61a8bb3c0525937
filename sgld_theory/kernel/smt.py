"""Trusted. Questions for z3, written as SMT-LIB so that any solver can check them again.

Each root, exp and log becomes a real variable, of which the solver is told only true things. So `unsat`
proves a contradiction, and `sat` proves nothing: its model is only a hint for the search.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import gcd, lcm
from typing import Any, NamedTuple, TypeAlias

from sgld_theory.expr.evaluate import ball
from sgld_theory.kernel import signs
from sgld_theory.kernel.algebra import ONE, ZERO, Atom, Exponent, Monomial, Poly, fraction, insist
from sgld_theory.kernel.context import Context
from sgld_theory.kernel.rules import instance
from sgld_theory.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NULL, POSITIVE
from sgld_theory.kernel.theories.lemmas import Lemma

Use: TypeAlias = tuple[Lemma, Mapping[str, Poly]]

_WORK = 50_000_000  # in z3's own units, which are alike on every machine
_TACTICS = {"nlsat": "qfnra-nlsat", "smt": "smt"}
_MAX_DEGREE = 36  # beyond it, each power of an atom is a variable of its own


@cache
def session() -> tuple[Any, set[str]]:
    """z3, and the queries that it has refuted. Clear it between claims, so that none depends on another."""
    import z3

    return z3.Context(), set()


def solve(query: str, tactic: str, work: int = _WORK) -> Any:
    """False if the query is unsatisfiable, else z3's model, or None if z3 gives up."""
    import z3

    context, refuted = session()
    if query in refuted:
        return False
    with suppress(z3.Z3Exception):  # it may be interrupted
        engine = z3.Tactic(_TACTICS[tactic], context).solver()
        engine.set(rlimit=work)
        engine.from_string(query)
        if (answer := engine.check()) == z3.unsat:
            refuted.add(query)
            return False
        return engine.model() if answer == z3.sat else None
    return None


def allowing(query: str) -> Callable[[Iterable[str]], bool]:
    """Whether a linear query can be met with some more assertions. z3 reads the query only once."""
    import z3

    engine = z3.SimpleSolver(session()[0])
    engine.set(rlimit=_WORK)
    engine.from_string(query)

    def allows(assertions: Iterable[str]) -> bool:
        engine.push()
        engine.from_string("".join(f"(assert {line})" for line in assertions))
        answer = engine.check()
        engine.pop()
        insist(answer != z3.unknown, "z3 cannot tell whether the assertions can be met")
        return bool(answer == z3.sat)

    return allows


def numeral(value: Fraction | int) -> str:
    size = (
        f"{abs(value)}.0" if value.denominator == 1 else f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    )
    return f"(- {size})" if value < 0 else size


def joined(op: str, parts: Sequence[str], empty: str) -> str:
    return f"({op} {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else empty


def signed(formula: str, possible: int) -> str:
    if possible in (0, ANY):
        return "true" if possible else "false"
    op = {"==": "=", "!=": "distinct"}.get(signs.RELATION[possible], signs.RELATION[possible])
    return f"({op} {formula} 0.0)"


@dataclass
class _Encoding:
    context: Context
    roots: dict[Atom, Exponent | None]  # an atom's variable is the atom to this power
    symbols: dict[tuple[Atom, Exponent], str] = field(default_factory=dict)

    def powers(self, monomial: Monomial) -> dict[tuple[Atom, Exponent], int]:
        rooted = ((atom, n, self.roots[atom] or n) for atom, n in monomial)
        return {(atom, root): n // root for atom, n, root in rooted}

    def sign(self, terms: Iterable[tuple[Monomial, Any]], possible: int) -> str:
        """That a sum has one of these signs. Denominators are cleared by a positive factor."""
        rows = [(self.powers(monomial), c) for monomial, c in terms]
        lifts = {pair: -min(row.get(pair, 0) for row, _ in rows) for row, _ in rows for pair in row}
        for pair, k in lifts.items():
            lifts[pair] = 0 if k < 0 else k if self.context.monomial_sign((pair,)) == POSITIVE else k + k % 2
        parts = []
        for row, c in rows:
            factors = [] if c == 1 else [numeral(fraction(c))]
            for pair, k in lifts.items():
                factors += [self.symbols.setdefault(pair, f"v{len(self.symbols)}")] * (row.get(pair, 0) + k)
            parts.append(joined("*", factors, "1.0"))
        return signed(joined("+", parts, "0.0"), possible)

    def definition(self, atom: Atom) -> list[str]:
        def gap(arg: Poly, possible: int) -> str:
            return self.sign([(((atom, 1),), ONE.terms[()]), *-arg], possible)

        if atom.kind == "parity":
            return [f"(or {gap(ONE, NULL)} {gap(-ONE, NULL)})"]
        if atom.kind in ("max", "min"):
            side = NONNEGATIVE if atom.kind == "max" else signs.NONPOSITIVE
            return [
                *(gap(arg, side) for arg in atom.args),
                f"(or {' '.join(gap(arg, NULL) for arg in atom.args)})",
            ]
        return [gap(atom.args[0], NULL)] if atom.kind == "base" else []


def _exponents(polys: Iterable[Poly], found: dict[Atom, set[Exponent]]) -> dict[Atom, set[Exponent]]:
    for atom, n in (pair for p in polys for monomial in p.terms for pair in monomial):
        new = atom not in found
        found.setdefault(atom, set()).add(n)
        if new and atom.kind in ("base", "max", "min", "parity"):
            found[atom].add(1)
            _exponents(atom.args if atom.kind != "parity" else (), found)
    return found


def _root(atom: Atom, exponents: set[Exponent]) -> Exponent | None:
    below = lcm(*(n.denominator for n in exponents))
    root = Fraction(gcd(*(int(n * below) for n in exponents)) if atom.kind == "exp" else 1, below)
    return root if max(abs(Fraction(n)) for n in exponents) <= _MAX_DEGREE * root else None


def _enclosure(symbol: str, atom: Atom, n: Exponent) -> list[str]:
    value = ball(atom.term**n, {})
    if not 1e-60 < abs(value) < 1e60:
        return []
    middle = Fraction(f"{float(value):.13e}")  # far closer to the value than the margin below
    margin = abs(middle) / 10**12
    narrow = value.rel_accuracy_bits() > 64
    return [f"(<= {numeral(middle - margin)} {symbol} {numeral(middle + margin)})"] if narrow else []


class Question(NamedTuple):
    text: str
    symbols: dict[tuple[Atom, Exponent], str]  # the variable that stands for each power of an atom
    instances: list[tuple[Lemma, Poly, Poly]]  # each with its term and pivot


def solver(context: Context, facts: Sequence[Poly], lemmas: Sequence[Use], tactic: str) -> Question:
    """The rule: z3 finds that the known signs of `facts` contradict one another and the lemmas."""
    asked = question(context, facts, lemmas)
    insist(solve(asked.text, tactic) is False, "z3 finds no contradiction")
    context.learn(ZERO, 0)
    context.queries.append(asked.text)
    return asked


def question(context: Context, facts: Sequence[Poly], lemmas: Sequence[Use]) -> Question:
    instances = [(lemma, *instance(context, lemma, values)) for lemma, values in lemmas]
    polys = [*facts, *(p for _, *pair in instances for p in pair)]
    context.check(*polys)
    exponents = _exponents(polys, {})
    code = _Encoding(context, {atom: _root(atom, ns) for atom, ns in exponents.items()})
    lines = [code.sign(p, context.sign(p)) for p in facts]
    for lemma, term, pivot in instances:
        cases = zip(lemma.signs, (NEGATIVE, NULL, POSITIVE), strict=True)
        both = [
            f"(and {code.sign(term, s)} {code.sign(pivot, t)})" for s, t in cases if t & context.sign(pivot)
        ]
        lines.append(joined("or", both, "false"))
    lines += [line for atom in exponents for line in code.definition(atom)]
    for (atom, n), symbol in code.symbols.items():
        lines.append(signed(symbol, context.monomial_sign(((atom, n),))))
        lines += (
            _enclosure(symbol, atom, n)
            if not atom.names and (atom.kind != "base" or not code.roots[atom])
            else []
        )
    query = "\n".join([
        "(set-logic QF_NRA)",
        *(f"(declare-const {v} Real) ; {_comment(atom, n)}" for (atom, n), v in code.symbols.items()),
        *(f"(assert {line})" for line in lines if line != "true"),
        "(check-sat)",
    ])  # fmt: skip
    return Question(query, code.symbols, instances)


def _comment(atom: Atom, n: Exponent) -> str:
    return ascii(str(atom.power(n))[:100])[1:-1]
