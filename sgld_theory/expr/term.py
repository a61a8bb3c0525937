"""Terms and relations that keep the form in which they were written.

SymPy rewrites as it builds: it cancels y/y and distributes 12 + 8*(x + y). Definedness, typesetting and
mutation all need the written form, so formulas live here and become SymPy expressions on request.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from hashlib import sha256
from sys import intern
from typing import Any, TypeAlias, TypeVar

from sgld_theory.display import Displayed
from sgld_theory.errors import InputError
from sgld_theory.expr.sharing import shared
from sgld_theory.expr.signature import BINDERS, Sort, sort_of

T = TypeVar("T")
TermLike: TypeAlias = "Term | int | Fraction"


def _operator(op: str, reflected: bool = False) -> Callable[[Term, TermLike], Term]:
    def build(self: Term, other: TermLike) -> Term:
        return apply(op, other, self) if reflected else apply(op, self, other)

    return build


def _comparison(op: str) -> Callable[[Term, TermLike], Relation]:
    return lambda self, other: Relation(self, op, as_term(other))


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Term(Displayed):
    """A formula. `==` compares written forms; `Eq` states an equation.

    `signature` lists each `op` with its arguments. A "number" has a `value`, and its `name` keeps a decimal's
    spelling. A "variable", "call", "grad" or "sequence" has a `name`, and the sort that it was `declared`.
    `digest` is a hash of the structure, the same in every process, and is the term's identity.
    """

    op: str
    args: tuple[Term, ...] = ()
    name: str = ""
    value: Fraction = Fraction(0)
    declared: Sort = Sort.REAL
    stands_in: bool = False  # a name for a formula, which SymPy cannot see into; no part of the identity
    sort: Sort = field(init=False)
    digest: bytes = field(init=False)
    _hash: int = field(init=False)
    _names: Any = field(init=False, default=None)

    def __post_init__(self) -> None:
        args, sort = _fitted(self.op, self.args, self.declared)
        if self.op in BINDERS and args[1].op != "variable":
            raise InputError(f"{self.op} cannot run over {args[1]}: it is not a variable")
        own = f"{self.value.numerator:x}/{self.value.denominator:x}" if self.op == "number" else self.name
        head = f"{self.op} {int(self.declared)} {len(args)} {own}".encode(errors="surrogatepass")
        digest = sha256(b"".join([head, *[arg.digest for arg in args]])).digest()
        _set(self, "args", args)
        _set(self, "sort", sort)
        _set(self, "digest", digest)
        _set(self, "_hash", int.from_bytes(digest[:7]))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.digest == other.digest

    def __reduce__(self) -> tuple[Any, ...]:
        rows: list[_Row] = []  # flat, since pickle recurses

        def row(term: Term, args: list[int]) -> int:
            rows.append((term.op, args, term.name, term.value, int(term.declared)))
            return len(rows) - 1

        self.fold(row)
        return _from_rows, (rows,)

    def __repr__(self) -> str:
        from sgld_theory.expr.text import text

        return text(self)

    def _sympy_(self) -> Any:
        from sgld_theory.expr.symbolic import on_request

        return on_request(self)

    def _latex(self, printer: Any) -> str:
        return printer._print(self._sympy_())

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", reflected=True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", reflected=True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", reflected=True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", reflected=True)
    __le__, __lt__, __ge__, __gt__ = _comparison("<="), _comparison("<"), _comparison(">="), _comparison(">")

    def __neg__(self) -> Term:
        return apply("neg", self)

    def __and__(self, other: Relation | Term) -> Term:
        return Term("and", (self, as_event(other)))

    def __or__(self, other: Relation | Term) -> Term:
        return Term("or", (self, as_event(other)))

    def __abs__(self) -> Term:
        return apply("abs", self)

    def with_args(self, *args: Term) -> Term:
        return self if args == self.args else _built(self.op, self.name, self.declared, *args)

    def fold(
        self,
        algebra: Callable[[Term, list[T]], T],
        known: dict[Term, T] | None = None,
        closed: Container[str] = (),
    ) -> T:
        """The value that `algebra` gives the term, from the values that it gave the arguments.

        Each distinct sub-term is visited once, at any depth. `known` gives some values, and gains the rest.
        An operation that is `closed` gets no arguments.
        """
        known = {} if known is None else known
        above: list[tuple[Term, Iterator[Term], list[T]]] = []  # each with the arguments left, and done
        term, waiting = self, iter([self])
        values: list[T] = []
        while True:
            for part in waiting:
                if (value := known.get(part, _MISSING)) is _MISSING:
                    if part.args and part.op not in closed:
                        above.append((term, waiting, values))
                        term, waiting, values = part, iter(part.args), []
                        break
                    known[part] = value = algebra(part, [])
                values.append(value)
            else:
                if not above:
                    return value
                known[term] = value = algebra(term, values)
                term, waiting, values = above.pop()
                values.append(value)

    def subterms(self, closed: Container[str] = ()) -> Iterator[Term]:
        """Each distinct sub-term once, arguments before the terms that hold them."""
        seen: dict[bytes, Term] = {}
        above: list[tuple[Term, Iterator[Term]]] = []
        term, waiting = self, iter([self])
        while True:
            for part in waiting:
                if part.digest not in seen:
                    if part.args and part.op not in closed:
                        above.append((term, waiting))
                        term, waiting = part, iter(part.args)
                        break
                    seen[part.digest] = part
            else:
                if not above:
                    return iter(seen.values())
                seen[term.digest] = term
                term, waiting = above.pop()

    def names(self) -> frozenset[str]:
        """The names of the free variables."""
        if self._names is None:
            stack = [self]
            while stack:
                if unknown := [arg for arg in stack[-1].args if arg._names is None]:
                    stack += unknown
                else:
                    _find_names(stack.pop())
        return self._names

    def rewrite(self, rule: Callable[[Term], Term]) -> Term:
        """Apply `rule` to every sub-term, from the leaves up, with no regard for bound variables."""
        return self.fold(lambda term, args: rule(term.with_args(*args)))

    def substitute(self, values: Mapping[Term, Term]) -> Term:
        """Replace free sub-terms, all at once. A bound variable that would capture a value is renamed."""

        def replaced(term: Term, args: list[Term]) -> Term:
            if term in values:
                return values[term]
            if term.op not in BINDERS:
                return term.with_args(*args)
            body, bound, *limits = term.args
            (bound,), inner = beneath([bound], set(body.subterms()), values)
            return term.with_args(body.substitute(inner), bound, *(x.substitute(values) for x in limits))

        return self.fold(replaced, closed=BINDERS)

    def at(self, value: TermLike) -> Term:
        """A binder's body, with its variable at this value."""
        return self.args[0].substitute({self.args[1]: as_term(value)})


_set = object.__setattr__
_MISSING: Any = object()
_REAL = Sort.REAL
_Row: TypeAlias = tuple[str, list[int], str, Fraction, int]


@shared
def _built(op: str, name: str, declared: Sort, *args: Term) -> Term:
    return Term(op, args, name, declared=declared)


def _from_rows(rows: list[_Row]) -> Term:
    terms: list[Term] = []
    for op, args, name, value, sort in rows:
        if op == "number":
            terms.append(Term(op, (), name, value) if name else as_term(value))
        elif op == "variable":
            terms.append(variable(name, Sort(sort)))
        else:
            terms.append(_built(intern(op), intern(name), Sort(sort), *[terms[i] for i in args]))
    return terms[-1]


def _fitted(op: str, args: tuple[Term, ...], declared: Sort = Sort.REAL) -> tuple[tuple[Term, ...], Sort]:
    """The arguments and the sort that results. Where only a vector fits, 0 is the origin."""
    try:
        return args, sort_of(op, tuple([arg.sort for arg in args]), declared)
    except InputError:
        if op in BINDERS or ZERO not in args:
            raise
        return _fitted(op, tuple(ORIGIN if arg == ZERO else arg for arg in args), declared)


def _find_names(term: Term) -> None:
    parts = [arg._names for arg in term.args]
    if term.op in BINDERS:
        parts[:2] = [parts[0] - parts[1]]
    _set(term, "_names", frozenset([term.name]) if term.op == "variable" else frozenset().union(*parts))


def fresh(like: Term, taken: Container[str]) -> Term:
    """A variable of the same sort, with as many primes as make its name new."""
    name = like.name
    while name in taken:
        name += "'"
    return variable(name, like.declared)


def beneath(
    bound: Sequence[Term], inside: Collection[Term], values: Mapping[Term, Term]
) -> tuple[list[Term], dict[Term, Term]]:
    """How to substitute under a binder: its variables, renamed where they must be, and the values there."""
    names = {x.name for x in bound}
    inner = {old: new for old, new in values.items() if old in inside and not names & old.names()}
    arriving = frozenset().union(*(new.names() for new in inner.values()))
    taken = {*names, *arriving, *(part.name for part in inside)}
    for x in bound:
        if x.name in arriving:
            inner[x] = fresh(x, taken)
            taken.add(inner[x].name)
    return [inner.get(x, x) for x in bound], inner


_NEGATED = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "==": "!=", "!=": "=="}


@dataclass(frozen=True, slots=True, repr=False)
class Relation(Displayed):
    """`left op right`, where `op` is one of <=, <, >=, >, == and !=."""

    left: Term
    op: str
    right: Term

    def __post_init__(self) -> None:
        if self.left.sort or self.right.sort:
            (left, right), _ = _fitted(self.op, (self.left, self.right))
            _set(self, "left", left)
            _set(self, "right", right)

    def __hash__(self) -> int:
        return hash((self.left._hash, self.op, self.right._hash))

    def __bool__(self) -> bool:
        raise InputError(f"{self} has no truth value here: write a chain such as 0 < x < 1 as two relations")

    def __repr__(self) -> str:
        return f"{self.left} {self.op} {self.right}"

    def _sympy_(self) -> Any:
        return self.event._sympy_()

    _latex = Term._latex

    def __and__(self, other: Relation | Term) -> Term:
        return Term("and", (self.event, as_event(other)))

    def __or__(self, other: Relation | Term) -> Term:
        return Term("or", (self.event, as_event(other)))

    @property
    def event(self) -> Term:
        """The relation as a term, for a probability or an indicator."""
        return apply(self.op, self.left, self.right)

    def terms(self) -> tuple[Term, ...]:
        return self.left, self.right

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
        return _exactly(value.numerator, value.denominator)
    if isinstance(value, float):
        raise InputError(f'{value!r} is a float, which is not exact: write number("1/3") or number("1.82")')
    if type(value).__module__.startswith("sympy."):
        from sgld_theory.expr.symbolic import from_sympy

        return from_sympy(value)
    raise InputError(f"{value!r} is not a formula")


def as_event(value: Relation | Term) -> Term:
    return value.event if isinstance(value, Relation) else as_term(value)


def number(value: int | str | Fraction) -> Term:
    """An exact number: `number(3)`, `number("1/4")` or `number("1.82")`."""
    if not isinstance(value, str):
        return as_term(value)
    try:
        return Term("number", name=value if "." in value else "", value=Fraction(value))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{value!r} is not a number") from None


@lru_cache(maxsize=4096)
def _exactly(numerator: int, denominator: int) -> Term:
    return Term("number", value=Fraction(numerator, denominator))


def variable(name: str, sort: Sort = Sort.REAL) -> Term:
    return _variable(name, sort)


@lru_cache(maxsize=4096)
def _variable(name: str, sort: Sort) -> Term:
    return Term("variable", name=name, declared=sort)


def apply(op: str, *args: TermLike) -> Term:
    return _built(op, "", _REAL, *map(as_term, args))


def call(name: str, sort: Sort, *args: Term) -> Term:
    return _built("call", name, sort, *args)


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
    return apply("integral", body, over, low, high)


def derivative(term: TermLike, x: Term) -> Term:
    """d(term)/dx. It is defined only where the term is, and varies as the term's constants do."""
    return apply("derivative", term, x, x)


pi = Term("pi")
e = Term("e")
ZERO, ONE = number(0), number(1)
ORIGIN = Term("origin")
