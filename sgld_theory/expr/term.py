"""Terms and relations that keep the form in which they were written.

SymPy rewrites as it builds: it cancels y/y and distributes 12 + 8*(x + y). Definedness, typesetting and
mutation all need the written form, so formulas live here and become SymPy expressions on request.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, TypeAlias

from sgld_theory.display import Displayed
from sgld_theory.errors import InputError

TermLike: TypeAlias = "Term | int | Fraction"


def _operator(op: str, reflected: bool = False) -> Callable[[Term, TermLike], Term]:
    def build(self: Term, other: TermLike) -> Term:
        return Term(op, (as_term(other), self) if reflected else (self, as_term(other)))

    return build


def _comparison(op: str) -> Callable[[Term, TermLike], Relation]:
    return lambda self, other: Relation(self, op, as_term(other))


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Term(Displayed):
    """A real-valued formula. `==` compares written forms; `Eq` states an equation.

    `op` is one of:
    - "number" (with `value`; `name` keeps a decimal's spelling), "variable" (with `name`), "pi", "e";
    - "add", "sub", "mul", "div", "pow" (two arguments), "neg", "max", "min" (two or more);
    - "sqrt", "exp", "log", "abs", and in losses "sin", "cos", "tanh", "sigmoid", "softplus";
    - in derivations, "call" (the quantity `name` at `args`) and "integral" (body, variable, low, high).
    """

    op: str
    args: tuple[Term, ...] = ()
    name: str = ""
    value: Fraction = Fraction(0)
    _hash: int = field(init=False)
    _names: frozenset[str] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash(self._key()))

    def _key(self) -> tuple[object, ...]:
        return (self.value,) if self.op == "number" else (self.op, self.name, self.args)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Term) and self._hash == other._hash and self._key() == other._key()
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.name, self.value)  # string hashes differ between processes

    def __repr__(self) -> str:
        from sgld_theory.expr.text import text

        return text(self)

    def _sympy_(self) -> Any:
        from sgld_theory.expr.symbolic import to_sympy

        return to_sympy(self)

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", reflected=True)
    __le__, __lt__, __ge__, __gt__ = _comparison("<="), _comparison("<"), _comparison(">="), _comparison(">")

    def __neg__(self) -> Term:
        return Term("neg", (self,))

    def __abs__(self) -> Term:
        return Term("abs", (self,))

    def with_args(self, *args: Term) -> Term:
        return self if args == self.args else Term(self.op, args, self.name, self.value)

    def subterms(self) -> Iterator[Term]:
        """Each distinct sub-term once, arguments before the terms that hold them."""
        seen: dict[Term, None] = {}

        def visit(term: Term) -> None:
            for arg in term.args:
                if arg not in seen:
                    visit(arg)
            seen[term] = None

        visit(self)
        return iter(seen)

    def names(self) -> frozenset[str]:
        """The names of the free variables."""
        if self._names is None:
            free: dict[Term, frozenset[str]] = {}
            for term in self.subterms():
                parts = [free[arg] for arg in term.args]
                if term.op == "integral":
                    parts[:2] = [parts[0] - parts[1]]
                free[term] = frozenset([term.name]) if term.op == "variable" else frozenset().union(*parts)
            object.__setattr__(self, "_names", free[self])
            return free[self]
        return self._names

    def rewrite(self, rule: Callable[[Term], Term]) -> Term:
        """Apply `rule` to every sub-term, from the leaves up."""
        done: dict[Term, Term] = {}
        for term in self.subterms():
            done[term] = rule(term.with_args(*(done[arg] for arg in term.args)))
        return done[self]

    def substitute(self, values: Mapping[Term, Term]) -> Term:
        """Replace sub-terms, all at once."""
        done: dict[Term, Term] = {}
        for term in self.subterms():
            if term.op == "integral":
                _refuse_capture(term, values)
            done[term] = values[term] if term in values else term.with_args(*(done[arg] for arg in term.args))
        return done[self]


def _refuse_capture(integral: Term, values: Mapping[Term, Term]) -> None:
    body, dummy = integral.args[:2]
    if dummy in values or any(dummy.name in values[old].names() for old in body.subterms() if old in values):
        raise InputError(f"{dummy} is the variable of {integral}: integrate over a variable of its own")


_NEGATED = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "=="}


@dataclass(frozen=True, slots=True, repr=False)
class Relation(Displayed):
    """`left op right`, where `op` is one of <=, <, >=, >, == and !=."""

    left: Term
    op: str
    right: Term

    def __bool__(self) -> bool:
        raise InputError(f"{self} has no truth value here: write a chain such as 0 < x < 1 as two relations")

    def __repr__(self) -> str:
        return f"{self.left} {self.op} {self.right}"

    def negated(self) -> Relation:
        return Relation(self.left, _NEGATED[self.op], self.right)

    def map(self, change: Callable[[Term], Term]) -> Relation:
        return Relation(change(self.left), self.op, change(self.right))

    def substitute(self, values: Mapping[Term, Term]) -> Relation:
        return self.map(lambda side: side.substitute(values))

    def subterms(self) -> Iterator[Term]:
        return iter(dict.fromkeys([*self.left.subterms(), *self.right.subterms()]))

    def names(self) -> frozenset[str]:
        return self.left.names() | self.right.names()


def as_term(value: object) -> Term:
    """A term from a term, an exact number or a SymPy expression. Floats are refused."""
    if isinstance(value, Term):
        return value
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return Term("number", value=Fraction(value))
    if isinstance(value, float):
        raise InputError(f'{value!r} is a float, which is not exact: write number("1/3") or number("1.82")')
    if type(value).__module__.startswith("sympy."):
        from sgld_theory.expr.symbolic import from_sympy

        return from_sympy(value)
    raise InputError(f"{value!r} is not a formula")


def number(value: int | str | Fraction) -> Term:
    """An exact number: `number(3)`, `number("1/4")` or `number("1.82")`."""
    if not isinstance(value, str):
        return as_term(value)
    try:
        return Term("number", name=value if "." in value else "", value=Fraction(value))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{value!r} is not a number") from None


def variable(name: str) -> Term:
    return Term("variable", name=name)


def apply(op: str, *args: TermLike) -> Term:
    return Term(op, tuple(map(as_term, args)))


def sqrt(x: TermLike) -> Term:
    return apply("sqrt", x)


def exp(x: TermLike) -> Term:
    return apply("exp", x)


def log(x: TermLike) -> Term:
    return apply("log", x)


def Abs(x: TermLike) -> Term:
    return apply("abs", x)


def Max(first: TermLike, second: TermLike, *rest: TermLike) -> Term:
    return apply("max", first, second, *rest)


def Min(first: TermLike, second: TermLike, *rest: TermLike) -> Term:
    return apply("min", first, second, *rest)


def Eq(left: TermLike, right: TermLike) -> Relation:
    return Relation(as_term(left), "==", as_term(right))


def integral(body: TermLike, over: Term, low: TermLike, high: TermLike) -> Term:
    """The integral of an explicit formula in `over`. An audit checks its value through an antiderivative."""
    if as_term(over).op != "variable":
        raise InputError(f"cannot integrate over {over}: it is not a variable")
    return apply("integral", body, over, low, high)


pi = Term("pi")
e = Term("e")
ZERO, ONE = number(0), number(1)
