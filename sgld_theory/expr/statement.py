"""What can be assumed, and what names are declared to be."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from sgld_theory.errors import InputError
from sgld_theory.expr.signature import BINDERS, RANGES, Sort
from sgld_theory.expr.term import ORIGIN, ZERO, Relation, Term, TermLike, as_term, beneath, call, variable


class _Compound:
    def terms(self) -> tuple[Term, ...]:
        raise NotImplementedError

    def subterms(self) -> Iterator[Term]:
        return iter(dict.fromkeys(part for term in self.terms() for part in term.subterms()))

    def names(self) -> frozenset[str]:
        return frozenset().union(*(term.names() for term in self.terms()))

    def __repr__(self) -> str:
        from sgld_theory.expr.text import text

        return text(self)  # type: ignore[arg-type]


@dataclass(frozen=True, repr=False)
class Independent(_Compound):
    """The groups are jointly independent. A lone "sequence" term says so of all the terms of a sequence."""

    groups: tuple[tuple[Term, ...], ...]

    def terms(self) -> tuple[Term, ...]:
        return tuple(term for group in self.groups for term in group)

    def map(self, change: Callable[[Term], Term]) -> Independent:
        return Independent(tuple(tuple(map(change, group)) for group in self.groups))

    def substitute(self, values: Mapping[Term, Term]) -> Independent:
        return self.map(lambda term: term.substitute(values))


@dataclass(frozen=True, repr=False)
class ForAll(_Compound):
    """`body` holds at all values of the `variables` that meet the `guards`. With none, an implication.

    The variables named in `whole` run over the whole numbers. `Scope.settled` adds those that must.
    """

    variables: tuple[Term, ...]
    guards: tuple[Relation, ...]
    body: Relation | Independent
    whole: frozenset[str] = frozenset()

    def terms(self) -> tuple[Term, ...]:
        return tuple(term for part in (*self.guards, self.body) for term in part.terms())

    def names(self) -> frozenset[str]:
        return super().names() - {x.name for x in self.variables}

    def map(self, change: Callable[[Term], Term]) -> ForAll:
        """Change the terms as they are written, with no regard for the bound variables."""
        return replace(
            self, guards=tuple(each.map(change) for each in self.guards), body=self.body.map(change)
        )

    def substitute(self, values: Mapping[Term, Term]) -> ForAll:
        variables, inner = beneath(self.variables, set(self.subterms()), values)
        whole = frozenset(
            new.name for old, new in zip(self.variables, variables, strict=True) if old.name in self.whole
        )
        return ForAll(tuple(variables), self.guards, self.body, whole).map(
            lambda term: term.substitute(inner)
        )


Statement: TypeAlias = Relation | Independent | ForAll

KINDS = {
    "real": Sort.REAL,
    "integer": Sort.REAL,
    "vector": Sort.VECTOR,
    "random": Sort.RANDOM,
    "random vector": Sort.RANDOM | Sort.VECTOR,
    "gaussian": Sort.RANDOM,
    "gaussian vector": Sort.RANDOM | Sort.VECTOR,
    "differentiable": Sort.REAL,
    "continuous": Sort.REAL,
    "function": Sort.REAL,
    "projection": Sort.VECTOR,
}
CLASSES = {"convex": 0, "strongly_convex": 1, "smooth": 1, "lipschitz": 1, "dissipative": 2}  # parameters


@dataclass(frozen=True)
class Declaration:
    """A name of one of the `KINDS`. With `indices` it is a sequence of such things, at whole numbers.

    A function has `classes`, each with its parameters, and a Gaussian vector has a `dimension`. The indices
    of an `arbitrary` name are any numbers or vectors, and nothing is known of how it depends on them.
    """

    name: str
    kind: str
    indices: tuple[str, ...] = ()
    classes: tuple[tuple[str, tuple[Term, ...]], ...] = ()
    dimension: Term | None = None
    arbitrary: bool = False

    @property
    def maps_vectors(self) -> bool:
        return self.kind in ("function", "projection")

    @property
    def arity(self) -> int:
        return len(self.indices) + self.maps_vectors

    @property
    def whole_indices(self) -> int:
        """How many of the first arguments must be whole."""
        return 0 if self.arbitrary or self.kind in ("differentiable", "continuous") else len(self.indices)

    def __call__(self, *values: TermLike) -> Term:
        """The name as a term, at its indices and then its argument."""
        args = list(map(as_term, values))
        if len(args) != self.arity:
            raise InputError(f"{self.name} takes {self.arity} argument(s), not {len(args)}")
        if not args:
            return variable(self.name, KINDS[self.kind])
        if self.maps_vectors and args[-1] == ZERO:
            args[-1] = ORIGIN
        if self.maps_vectors and not args[-1].sort & Sort.VECTOR:
            raise InputError(f'{self.name} takes a vector: declare it, as in "x: vector"')
        if not self.arbitrary and any(arg.sort & Sort.VECTOR for arg in args[: len(self.indices)]):
            raise InputError(f"{self.name} takes a number where it has a vector")
        return call(self.name, KINDS[self.kind], *args)

    def gradient(self, *values: TermLike) -> Term:
        if self.kind != "function":
            raise InputError(f'{self.name} has no gradient: declare it, as in "f: function"')
        return Term("grad", self(*values).args, self.name)


class Scope(dict[str, Declaration]):
    """The declarations, by name. Any other name is a real number."""

    def __init__(self, declarations: Iterable[Declaration] = (), integers: Iterable[str] = ()) -> None:
        declared = list(declarations)
        dimensions = [name for each in declared if each.dimension for name in each.dimension.names()]
        super().__init__((name, Declaration(name, "integer")) for name in (*integers, *dimensions))
        for each in declared:
            if self.setdefault(each.name, each) != each:
                raise InputError(f"{each.name} is declared as two different things")

    @property
    def integers(self) -> frozenset[str]:
        return frozenset(name for name, each in self.items() if each.kind == "integer" and not each.arity)

    def whole(self, term: Term, integers: frozenset[str]) -> bool:
        """Whether its form shows it to be a whole number that is not random, given the whole variables."""

        def algebra(part: Term, args: list[bool]) -> bool:
            if part.op in ("number", "variable"):
                return part.value.denominator == 1 if part.op == "number" else part.name in integers
            if part.op == "pow":
                return all(args) and part.args[1].op == "number" and part.args[1].value >= 0
            if part.op == "call":
                return part.name in self and self[part.name].kind == "integer"
            closed = part.op in ("add", "sub", "mul", "neg", "abs", "max", "min") and all(args)
            return closed or part.op in ("floor", "ceil")

        return not term.sort and term.fold(algebra)

    def settled(self, statement: ForAll) -> ForAll:
        """With each bound name whole that is declared so, or that stands in an index or a sum's limit."""
        indices = (i for term in statement.terms() for i in self._free_indices(term))
        whole = self.integers.union(statement.whole, *indices) & {x.name for x in statement.variables}
        return replace(statement, whole=whole)

    def _indices(self, term: Term) -> tuple[Term, ...]:
        if term.op in ("call", "grad") and term.name in self:
            return term.args[: self[term.name].whole_indices]
        return term.args[2:] if term.op in RANGES else ()

    def _free_indices(self, term: Term) -> Iterator[frozenset[str]]:
        for part in term.subterms(closed=BINDERS):
            for index in self._indices(part):
                leaves = index.subterms(closed=BINDERS | {"floor", "ceil", "call"})
                yield frozenset(x.name for x in leaves if x.op == "variable")
            if part.op in BINDERS:
                yield from (names - {part.args[1].name} for names in self._free_indices(part.args[0]))
                yield from (names for limit in part.args[2:] for names in self._free_indices(limit))

    def misuses(self, statement: Statement | Term) -> Iterator[tuple[Term, str]]:
        """Each sub-term that does not agree with the declarations, and how."""
        integers = self.integers
        if isinstance(statement, ForAll):
            integers |= self.settled(statement).whole
            for x in statement.variables:
                if x.op != "variable" or x.sort & Sort.RANDOM:
                    yield x, f"for all cannot run over {x}: only over numbers and vectors that are not random"
        for term in [statement] if isinstance(statement, Term) else statement.terms():
            yield from self._misuses(term, integers)

    def _misuses(self, term: Term, integers: frozenset[str]) -> Iterator[tuple[Term, str]]:
        for part in term.subterms(closed=BINDERS):
            if part.op in ("variable", "call", "grad") and not self._agrees(part):
                yield part, f"{part.name} is not declared as it is used"
            for index in self._indices(part):
                if not self.whole(index, integers):
                    yield index, f'{index} must be a whole number: declare one as in "k: integer"'
            if part.op in BINDERS:
                body, x, *limits = part.args
                yield from self._misuses(
                    body, integers | {x.name} if part.op in RANGES else integers - {x.name}
                )
                yield from (found for limit in (x, *limits) for found in self._misuses(limit, integers))

    def _agrees(self, term: Term) -> bool:
        declared = self.get(term.name) or Declaration(term.name, "real")
        try:
            return term == (declared.gradient if term.op == "grad" else declared)(*term.args)
        except InputError:
            return False
