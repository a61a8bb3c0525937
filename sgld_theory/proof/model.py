"""The pieces of a derivation, as plain data. They refer to each other by name, so any can be replaced."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from sgld_theory.errors import InputError
from sgld_theory.expr.signature import Sort
from sgld_theory.expr.statement import KINDS, Declaration, Independent, Statement
from sgld_theory.expr.term import ORIGIN, ZERO, Relation, Term, TermLike, as_term, call, variable

Kind = Literal["derived", "cited", "induction", "cases", "order"]
Values = tuple[tuple[str, Term], ...]  # of variables, by name
Trust = Literal["assumption", "definition", "theorem", "other"]


@dataclass(frozen=True)
class Vocabulary:
    """What symbols can mean. `implied` gives the structural hypothesis that follows from another.

    `formulas` gives the quantity that a formula in its `things` is, where #1 is the argument of both.
    """

    parameters: Collection[str] = ()
    arities: Mapping[str, int] = field(default_factory=dict)  # of its quantities
    implied: Mapping[str, str] = field(default_factory=dict)
    variants: Collection[
        str
    ] = ()  # hypotheses that change the algorithm: their bounds compete only where met
    things: Collection[Declaration] = ()
    formulas: Mapping[Term, Term] = field(default_factory=dict)


@dataclass(frozen=True)
class Symbol:
    """A parameter (fixed), a variable (a fact may hold for all its values) or a quantity (an unknown).

    `limits` are numeric, such as (">", 0), so no domain is empty or says anything of another symbol.
    `means` is a term over the vocabulary. In it and in `latex`, #1, #2, ... are a quantity's arguments.
    A quantity outside the vocabulary has its own `measure` function, and the `scope` that it ranges over.
    A quantity may have a `definition`, in the variables that it is `over`. Its limits must then be proved.
    What `let` declares has a `declaration`, and `stands_for` a thing of the vocabulary.
    """

    name: str
    kind: Literal["parameter", "variable", "quantity"]
    latex: str | None = None
    limits: tuple[tuple[str, Term], ...] = ()
    integer: bool = False
    arity: int = 0
    means: Term | None = None
    measure: Callable[..., Any] | None = None
    scope: str = "dataset"
    over: tuple[Term, ...] = ()
    whole: tuple[bool, ...] = ()  # which of those variables are
    definition: Term | None = None
    value_of: Term | None = None  # the random thing that it is at an arbitrary outcome
    declaration: Declaration | None = None
    stands_for: Declaration | None = None

    @property
    def sort(self) -> Sort:
        if self.declaration:
            return KINDS[self.declaration.kind]
        return self.definition.sort if self.definition else Sort.REAL

    @property
    def formula(self) -> Term | None:
        """The definition for reading, with #1, #2, ... for the arguments."""
        return self.definition and self.definition.substitute(dict(zip(self.over, self.slots, strict=True)))

    @property
    def slots(self) -> tuple[Term, ...]:
        """Stand-ins for the arguments."""
        sorts = [x.sort for x in self.over]
        if declaration := self.declaration:
            sorts = [Sort.REAL] * len(declaration.indices) + [Sort.VECTOR] * declaration.maps_vectors
        return tuple(variable(f"#{position}", sort) for position, sort in enumerate(sorts, 1))

    def __call__(self, *args: TermLike) -> Term:
        """The symbol as a term. A quantity is a call, even with no arguments."""
        if self.declaration:
            return self.declaration(*args)
        if self.kind != "quantity":
            return variable(self.name)
        values = [as_term(arg) for arg in args]
        for position, x in enumerate(self.over[: len(values)]):
            values[position] = ORIGIN if x.sort and values[position] == ZERO else values[position]
        return call(self.name, self.sort, *values)

    def domain(self, value: Term) -> tuple[Relation, ...]:
        return tuple(Relation(value, op, limit) for op, limit in self.limits)

    def meaning(self, *args: Term) -> Term | None:
        """What the symbol stands for in the vocabulary, at these arguments."""
        slots = {variable(f"#{position}"): arg for position, arg in enumerate(args, 1)}
        return self.means.substitute(slots) if self.means else None


@dataclass(frozen=True)
class Constant:
    name: str
    definition: Term
    latex: str | None = None


@dataclass(frozen=True)
class Default:
    """The value that a parameter takes when none is given and `given` holds.

    With `prefer`, it also competes with a value that a problem supplies.
    """

    value: Term
    because: str
    given: tuple[Relation, ...] = ()
    prefer: Literal["smaller", "larger"] | None = None


@dataclass(frozen=True)
class Restriction:
    """A range outside which a parameter may not be set."""

    relation: Relation
    because: str


@dataclass(frozen=True)
class Fact:
    """A step or a result, named as a premise."""

    label: str
    values: Values = ()
    surely: bool = False

    def everywhere(self) -> Fact:
        """The same fact at every outcome: each quantity becomes the random thing that it is a value of."""
        return replace(self, surely=True)

    def at(self, **values: TermLike) -> Fact:
        """The same fact at other values of its universal variables, as in `fact.at(k=k + 1)`."""
        chosen = dict(self.values) | {name: as_term(value) for name, value in values.items()}
        return replace(self, values=tuple(chosen.items()))


@dataclass(frozen=True)
class Theorem:
    """A named theorem in its general form: for all values of its `symbols`, the hypotheses give the claim."""

    name: str
    source: str
    claim: Relation
    hypotheses: tuple[Statement, ...]
    symbols: tuple[Symbol, ...]
    whole: frozenset[str] = frozenset()  # which of its bound variables are
    values: Values = ()  # of a symbol with arguments, in its slots

    def at(self, **values: TermLike | Callable[..., TermLike]) -> Theorem:
        """An instance. A symbol with arguments takes a function, such as a quantity of the paper."""
        chosen, symbols = dict(self.values), {symbol.name: symbol for symbol in self.symbols}
        for name, value in values.items():
            if name not in symbols:
                raise InputError(f"{self.name} has no symbol {name}: it has {', '.join(symbols)}")
            if callable(value) != bool(slots := symbols[name].slots):
                raise InputError(f"in {self.name}, {name} must be a {'function' if slots else 'formula'}")
            term = as_term(value(*slots) if callable(value) else value)
            chosen[name] = ORIGIN if term == ZERO and symbols[name].sort & Sort.VECTOR else term
        return replace(self, values=tuple(chosen.items()))


@dataclass(frozen=True)
class Step:
    """For all `for_all`: if its result's hypotheses and `given` hold, then `claim` does."""

    label: str
    section: str
    kind: Kind
    claim: Relation | Independent
    by: tuple[Fact, ...] = ()
    given: tuple[Statement, ...] = ()
    for_all: tuple[str, ...] = ()
    source: str = ""  # cited: the general fact that is trusted
    needs: tuple[Statement, ...] = ()  # cited: that fact's own hypotheses, which `by` must prove
    over: tuple[str, ...] = ()  # induction: the index; order: the variables that the factor may not depend on
    base: tuple[Fact, ...] = ()  # induction: the premises of the base case
    place: str = field(default="", compare=False)  # file and line
    trust: Trust | Literal[""] = ""  # cited: what kind of fact it is
    theorem: Theorem | None = None  # cited: the instance from which it follows
    granted: tuple[Fact, ...] = ()  # facts that hold throughout, where an audit finds that it needs them

    @property
    def relation(self) -> Relation:
        """The claim of a step that is known to state no independence, such as a bound."""
        assert isinstance(self.claim, Relation)
        return self.claim

    @property
    def ref(self) -> str:
        """The paper's own label: what precedes the colon in "(C.6): second line"."""
        return self.label.partition(":")[0]


@dataclass(frozen=True)
class Result:
    """A lemma, proposition or theorem. `statements` are the labels of the steps that it asserts."""

    ref: str
    section: str
    title: str = ""
    hypotheses: tuple[Statement, ...] = ()
    requires: tuple[str, ...] = ()
    for_all: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    statements: tuple[str, ...] = ()
    place: str = field(default="", compare=False)


@dataclass(frozen=True)
class Form:
    """A statement whose right side `bound` evaluates, with the `terms` to show.

    The statement itself fixes the symbols in `choose`, so conditions on them are reported and not checked.
    A form that stands `beside` the others is shown for comparison and is never the answer.
    """

    label: str
    terms: tuple[tuple[str, Term], ...] = ()
    choose: tuple[str, ...] = ()
    beside: bool = False
