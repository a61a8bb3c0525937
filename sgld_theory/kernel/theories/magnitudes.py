"""Trusted. An order claim as a question in linear arithmetic.

If the claim is false, there are fixed values of the parameters and a sequence of points along which
left/right is unbounded or a sign is wrong. Pass to an ultrafilter, so that every comparison has an eventual
answer. Each sub-term then has a sign and a magnitude: log|term| up to bounded sequences. Magnitudes form an
ordered vector space, in which the axioms below hold. So if they cannot be met together with the claim's
failure, the claim is true.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, permutations

from sgld_theory.expr.evaluate import Undefined, ball, exact
from sgld_theory.expr.term import ONE, Relation, Term, exp, log, variable
from sgld_theory.kernel import signs
from sgld_theory.kernel.claim import Claim
from sgld_theory.kernel.smt import allowing, joined, numeral, signed

_MANY = "1000.0"  # a power of x outgrows any power of log(x); this one is enough in practice
LOG_POWER = 50  # the most logarithmic factors that `ignore_logs` allows a proof


def sides(claim: Claim) -> tuple[Term, Term]:
    """The side that should be the smaller, and the other."""
    if claim.goal.op in ("==", "!="):
        raise ValueError("an order claim needs an inequality")
    return (
        (claim.goal.left, claim.goal.right) if "<" in claim.goal.op else (claim.goal.right, claim.goal.left)
    )


def growing(assume: Iterable[Relation], names: frozenset[str]) -> frozenset[str]:
    """These variables, and those that an equation defines by them, or leaves as its only other variable."""
    equations = [r for r in assume if r.op == "=="]
    pairs = [pair for r in equations for pair in ((r.left, r.right), (r.right, r.left))]
    while True:
        more = {x.name for x, formula in pairs if x.op == "variable" and formula.names() & names}
        more = more.union(
            *(r.names() for r in equations if len(r.names() - names) == 1 and r.names() & names)
        )
        if more <= names:
            return names
        names |= more


@lru_cache(maxsize=16)
def tied(claim: Claim) -> frozenset[str]:
    """The other variables that a proof may not hold fixed, because that would confine one of the order.

    With 0 < eta <= eps^4, a fixed eta keeps eps from 0. Where the variable can still run to 0 or to
    infinity, as with 0 < eta <= 1/L, those that the goal mentions are its constants, and stay fixed.
    """
    everything, order = claim.names(), frozenset(claim.order_in)
    moving = start = growing(claim.assume, order)
    if all(r.names() <= moving or not r.names() & moving for r in claim.assume):
        return frozenset()
    parts = [t for t in claim.goal.subterms() if t.op in ("add", "sub", "log")]
    gauges = {
        name: [variable(name), *(t for t in parts if t.names() == {name})]
        for name in claim.order_in
        if any(r.names() > {name} for r in claim.assume)
    }
    reach = _reach(claim, chain(*gauges.values()))
    for name in gauges:
        ends = [(gauge, side) for gauge in gauges[name] for side in "<>"]
        for end in ends[name in claim.integers :]:  # a whole number cannot tend to 0
            while not reach(moving, end) and reach(everything, end):
                free = moving  # it grows until only the variables that block this end are left out
                for other in sorted(everything - moving):
                    free = free if reach(free | {other}, end) else free | {other}
                if everything - free & claim.goal.names() and any(reach(moving, own) for own in ends[:2]):
                    break
                moving = growing(claim.assume, moving | everything - free)
    return moving - start


def _reach(claim: Claim, gauges: Iterable[Term]) -> Callable[[frozenset[str], tuple[Term, str]], bool]:
    """Whether, with only some variables moving, a gauge can tend to 0 ("<") or grow without bound (">")."""
    code = Magnitudes(claim.integers, claim.names() | set(claim.order_in))
    symbols = {gauge: code(gauge) for gauge in gauges}
    allows = allowing(code.query(code.given(claim.assume)))

    @cache
    def reach(moving: frozenset[str], end: tuple[Term, str]) -> bool:
        fixed = [f"(= {code(term)[1]} 0.0)" for term in code.numbers if not term.names() & moving]
        sign, size = symbols[end[0]]
        return allows([*fixed, f"(distinct {sign} 0.0)", f"({end[1]} {size} 0.0)"])

    return reach


@dataclass
class Magnitudes:
    """Sub-term i has the sign of the real `s{i}`, and the magnitude `m{i}`, arbitrary if the term is 0."""

    integers: frozenset[str]
    moving: frozenset[str]
    numbers: dict[Term, int] = field(default_factory=dict)
    axioms: list[str] = field(default_factory=list)
    domains: dict[Term, str] = field(default_factory=dict)

    def __call__(self, term: Term) -> tuple[str, str]:
        number = term.fold(self._number, self.numbers)
        return f"s{number}", f"m{number}"

    def _number(self, term: Term, _: object) -> int:
        self.numbers[term] = number = len(self.numbers)
        self.axioms += self._axioms(term)
        return number

    def given(self, relations: Iterable[Relation]) -> list[str]:
        """That the relations hold, and so are defined."""
        lines = []
        for relation in relations:
            lines.append(signed(self(relation.left - relation.right)[0], signs.OF_RELATION[relation.op]))
            parts = (t for t in relation.subterms() if t.op != "pow" or _rational(t.args[1]) is not None)
            lines += [self.domains[t] for t in parts if t in self.domains]
        return lines

    def query(self, assertions: Iterable[str]) -> str:
        lines = [f"(declare-const s{i} Real) (declare-const m{i} Real)" for i in self.numbers.values()]
        lines += [f"(assert {line})" for line in (*self.axioms, *assertions)]
        return "\n".join(["(set-logic QF_LRA)", *lines, ""])

    def _like(self, term: Term, other: Term) -> str:
        (s, m), (t, n) = self(term), self(other)
        return f"(and (= (> {s} 0.0) (> {t} 0.0)) (= (< {s} 0.0) (< {t} 0.0)) (or (= {t} 0.0) (= {m} {n})))"

    def _axioms(self, term: Term) -> list[str]:
        s, m = self(term)
        fixed = [] if term.names() & self.moving else [f"(= {m} 0.0)"]
        if (sign := _constant_sign(term)) is not None:
            return [signed(s, sign), *fixed]
        if not term.args:
            return fixed + [f"(or (= {s} 0.0) (>= {m} 0.0))"] * (term.name in self.integers)
        x, y = term.args[0], term.args[-1]
        (a, p), (b, q) = self(x), self(y)
        product = (
            f"(and (= (= {s} 0.0) (or (= {a} 0.0) (= {b} 0.0)))"
            f" (or (= {s} 0.0) (= (> {s} 0.0) (= (> {a} 0.0) (> {b} 0.0)))))"
        )
        match term.op:
            case "neg":
                return [f"(= (> {s} 0.0) (< {a} 0.0))", f"(= (< {s} 0.0) (> {a} 0.0))", f"(= {m} {p})"]
            case "sub":
                return [*fixed, self._like(term, x + -y)]
            case "add":
                alike = f"(= (> {a} 0.0) (> {b} 0.0))"
                tie = f"(ite {alike} {self._like(term, x)} (or (= {s} 0.0) (<= {m} {p})))"
                first, second = (
                    f"(or (= {v} 0.0) (and (distinct {u} 0.0) (> {i} {j})))"
                    for u, v, i, j in ((a, b, p, q), (b, a, q, p))
                )
                return [
                    *fixed,
                    f"(ite {first} {self._like(term, x)} (ite {second} {self._like(term, y)} {tie}))",
                ]
            case "mul":
                return [product, f"(= {m} (+ {p} {q}))"]
            case "div":
                self.domains[term] = f"(distinct {b} 0.0)"
                return [f"(or (= {b} 0.0) {product})", f"(= {m} (- {p} {q}))"]
            case "abs":
                return [f"(>= {s} 0.0)", f"(= (= {s} 0.0) (= {a} 0.0))", f"(= {m} {p})"]
            case "max" | "min":
                x = term.with_args(*term.args[:-1]) if len(term.args) > 2 else x
                ahead = f"({'>' if term.op == 'max' else '<'} {self(x - y)[0]} 0.0)"
                return [*fixed, f"(ite {ahead} {self._like(term, x)} {self._like(term, y)})"]
            case "exp":
                fast = f"(ite (> {a} 0.0) (> {m} (* {_MANY} {p})) (< {m} (- (* {_MANY} {p}))))"
                return [f"(> {s} 0.0)", f"(ite (or (= {a} 0.0) (<= {p} 0.0)) (= {m} 0.0) {fast})"]
            case "log":
                self.domains[term] = f"(> {a} 0.0)"
                offset = x.args[x.args[0] == ONE] if x.op == "add" and ONE in x.args else x - 1
                slow = (
                    f"(and (= (> {s} 0.0) (> {p} 0.0)) (distinct {s} 0.0)"
                    f" (> {m} 0.0) (< (* {_MANY} {m}) {_size(p)}))"
                )
                return [
                    *fixed,
                    f"(=> (> {a} 0.0) (ite (= {p} 0.0)"
                    f" (and (or (= {s} 0.0) (<= {m} 0.0)) {self._like(term, offset)}) {slow}))",
                ]
            case "sqrt" | "pow":
                return fixed + self._power(term, x, y if term.op == "pow" else ONE / 2)
        raise ValueError(f"the prover knows nothing of {term}")

    def _power(self, term: Term, x: Term, y: Term) -> list[str]:
        (s, m), (a, p) = self(term), self(x)
        n = _rational(y)
        if n is None:  # a positive base is enough for a goal, but cannot be read off from an assumption
            self.domains[term] = f"(> {a} 0.0)"
            return [f"(=> (> {a} 0.0) {self._like(term, exp(y * log(x)))})"]
        lower = signs.ANY if n.denominator == 1 else signs.NONNEGATIVE
        self.domains[term] = signed(a, lower & (signs.NONZERO if n < 0 else signs.ANY))
        odd = n.denominator == 1 and n % 2
        sign = (
            f"(ite (= {a} 0.0) ({'=' if n else '>'} {s} 0.0)"
            f" (ite (> {a} 0.0) (> {s} 0.0) ({'<' if odd else '>'} {s} 0.0)))"
        )
        return [f"(=> {self.domains[term]} {sign})", f"(= {m} (* {numeral(n)} {p}))"]


def _size(magnitude: str) -> str:
    return f"(ite (< {magnitude} 0.0) (- {magnitude}) {magnitude})"


def _rational(term: Term) -> Fraction | None:
    return None if _constant_sign(term) is None else exact(term, {})


def _constant_sign(term: Term) -> int | None:
    try:
        value = None if term.names() else ball(term, {})
    except Undefined:
        return None
    return signs.of(value) if value is not None and (value > 0 or value < 0 or value == 0) else None


def question(claim: Claim, facts: tuple[Relation, ...], also: frozenset[str]) -> tuple[str, Magnitudes]:
    """Assertions that can all be met if the claim is false, given facts that follow from its assumptions.

    The variables in `also` move with those of the order.
    """
    code = Magnitudes(claim.integers, growing(claim.assume, also.union(claim.order_in)))
    given, (small, large) = code.given((*claim.assume, *facts)), sides(claim)
    (a, p), (b, q) = code(small), code(large)
    slack = ["0.0"]
    for x in map(variable, claim.order_in if claim.ignore_logs else ()):
        slack.append(
            f"(ite (and (distinct {code(x)[0]} 0.0) (> {code(log(abs(x)))[1]} 0.0)"
            f" (distinct {code(x)[1]} 0.0)) (* {LOG_POWER}.0 {code(log(abs(x)))[1]}) 0.0)"
        )
    failures = [f"(< {b} 0.0)", f"(and (> {a} 0.0) (or (= {b} 0.0) (> {p} (+ {q} {' '.join(slack)}))))"]
    failures += [f"(not {code.domains[term]})" for term in claim.goal.subterms() if term in code.domains]
    logs = [
        (code(t)[1], *code(t.args[0]))
        for t in list(code.numbers)
        if t.op == "log" and t.names() & code.moving
    ]
    for (m, a, p), (n, b, q) in permutations(
        logs, 2
    ):  # if x is within powers of y, log(x) is within multiples of log(y)
        within = f"(and (> {a} 0.0) (> {b} 0.0) (distinct {p} 0.0) (<= {_size(p)} (* {_MANY} {_size(q)})))"
        given.append(f"(=> {within} (<= {m} {n}))")
    return code.query([*given, joined("or", failures, "false")]), code
