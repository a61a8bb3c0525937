"""Statements as the prover takes them: quantities become variables, or arbitrary functions."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sgld_theory.expr.sharing import shared
from sgld_theory.expr.signature import Sort
from sgld_theory.expr.statement import Declaration, ForAll, Statement
from sgld_theory.expr.term import ZERO, Relation, Term, fresh, number, variable
from sgld_theory.kernel import algebra
from sgld_theory.proof import shapes
from sgld_theory.proof.model import Symbol
from sgld_theory.proof.setting import Setting

_RING = frozenset({"number", "variable", "add", "sub", "mul", "neg"})


@dataclass(frozen=True)
class Lowered:
    """The statements in their order, followed by the limits of their symbols."""

    statements: tuple[Any, ...]
    integers: frozenset[str]
    let: tuple[Declaration, ...] = ()


class Numbers:
    """Lowers plain algebra. Two calls are one variable just when their arguments are the same polynomials."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._variables: dict[Term, Term] = {}  # for each call, in its canonical form
        self._symbols: dict[str, Symbol] = {}  # of those variables
        self._terms: dict[Term, Term] = {}
        self._shown: dict[Term, tuple[str, ...]] = {}  # the variables in a term, those of its calls too
        self._limits = cache(self._domain)

    def lower(self, relations: Iterable[Any]) -> Lowered:
        relations = list(relations)
        lowered = [each.map(lambda side: side.fold(self._term, self._terms)) for each in relations]
        names = dict.fromkeys(
            name for each in relations for side in each.terms() for name in self._shown[side]
        )
        counts = {name for name in names if name in self._symbols and self._symbols[name].integer}
        limits = (limit for name in names for limit in self._limits(name))
        return Lowered((*lowered, *limits), self._setting.integers(names) | counts)

    def apart(self, relations: Iterable[Statement]) -> tuple[Relation, ...]:
        """Relations that keep a quantity's arguments distinct, so that no point gives it two values."""
        calls: dict[str, dict[tuple[Term, ...], None]] = {}
        for part in (
            part for each in relations for part in each.subterms() if part.op == "call" and part.args
        ):
            calls.setdefault(part.name, {})[tuple(_canonical(self._setting.expand(x)) for x in part.args)] = (
                None
            )
        distinct: dict[Relation, None] = {}
        for one, other in (pair for each in calls.values() for pair in itertools.combinations(each, 2)):
            gaps = [_canonical(x - y) for x, y in zip(one, other, strict=True) if x != y]
            if all(
                gap.names() or shapes.called(gap) or not shapes.operations(gap) <= _RING | {"div"}
                for gap in gaps
            ):
                distinct[Relation(gaps[0], "!=", ZERO)] = None
        return tuple(distinct)

    def _domain(self, name: str) -> tuple[Relation, ...]:
        symbol = self._symbols.get(name) or self._setting.symbols.get(name)
        return symbol.domain(variable(name)) if symbol else ()

    def _term(self, part: Term, args: list[Term]) -> Term:
        lowered = self._variable(part, args) if part.op == "call" else part.with_args(*args)
        own = [lowered.name] if lowered.op == "variable" else []
        self._shown[part] = tuple(dict.fromkeys(itertools.chain(*(self._shown[x] for x in part.args), own)))
        return lowered

    def _variable(self, part: Term, args: list[Term]) -> Term:
        call = part.with_args(*(_canonical(self._setting.expand(arg)) for arg in args))
        if call not in self._variables:
            self._variables[call] = x = fresh(
                variable(str(call.with_args(*map(self._short, call.args)))), self._symbols
            )
            self._symbols[x.name] = self._setting.symbols.get(part.name) or self._setting.declared[part.name]
        return self._variables[call]

    def _short(self, argument: Term) -> Term:
        """A constant's name, where its value would be long to read in a counterexample."""
        names = map(variable, self._setting.constants if len(str(argument)) > 20 else ())
        return next((x for x in names if _canonical(self._setting.expand(x)) == argument), argument)


@lru_cache(maxsize=4096)
def _canonical(term: Term) -> Term:
    """One spelling for each polynomial, so that moment((k - 1) + 1) is moment(k). Other terms are kept."""
    if not term.args or not shapes.operations(term) <= _RING:
        return term

    def polynomial(part: Term, args: list[algebra.Poly]) -> algebra.Poly:
        if not args:
            return algebra.constant(part.value) if part.op == "number" else algebra.unknown(part.name)
        first, last = args[0], args[-1]
        return (
            -first
            if part.op == "neg"
            else first * last
            if part.op == "mul"
            else first + (last if part.op == "add" else -last)
        )

    try:
        whole = term.fold(polynomial)
    except algebra.Unproved:
        return term
    shift = algebra.fraction(whole.terms[()]) if () in whole.terms else 0
    if not (varying := whole - algebra.constant(shift)):
        return number(shift)
    return varying.term if not shift else varying.term + shift if shift > 0 else varying.term - -shift


def lifted(setting: Setting, statements: Sequence[Statement]) -> Lowered:
    """Lowers anything else. Only the things that the statements mention are declared."""
    lowered = [each.map(_without_empty_calls) for each in statements]
    let: dict[str, Declaration] = {}
    names: dict[str, None] = {}
    free: set[str] = set()
    calls: dict[str, list[_Call]] = {}
    waiting: list[tuple[Term | Statement, tuple[str, ...]]] = [(each, ()) for each in reversed(lowered)]
    while waiting:
        written, indices = waiting.pop()
        free |= written.names().difference(indices)
        for part in (*written.subterms(), *getattr(written, "variables", ())):
            if part.name in setting.declared and part.name not in let:
                declared = setting.declaration(part.name)
                classes = tuple((word, tuple(map(_without_empty_calls, x))) for word, x in declared.classes)
                let[part.name] = replace(declared, classes=classes)
                parameters = [*(x for _, args in classes for x in args), declared.dimension or ZERO]
                waiting += [(x, declared.indices) for x in parameters]
            elif part.op == "variable":
                names[part.name] = None
                if part.sort:
                    let.setdefault(part.name, Declaration(part.name, "vector"))
            elif part.op == "call" and part.name in setting.symbols:
                closed = part.names().isdisjoint([*shapes.bound(written), *indices])
                whole = part.names().isdisjoint(shapes.continuous(written)) and all(
                    map(setting.whole, part.args)
                )
                calls.setdefault(part.name, []).append(_Call(part, closed, whole))
    symbols = (setting.symbols[name] for name in names if name in free and name in setting.symbols)
    limits: list[Statement] = [limit for symbol in symbols for limit in symbol.domain(variable(symbol.name))]
    for name, used in calls.items():
        declarations, more = _unknown(setting.symbols[name], used)
        let |= {each.name: each for each in declarations}
        limits += more
    return Lowered((*lowered, *dict.fromkeys(limits)), setting.integers(names), tuple(let.values()))


class _Call(NamedTuple):
    term: Term
    closed: bool  # no bound variable is in it
    whole: bool  # its arguments are


def _unknown(symbol: Symbol, calls: list[_Call]) -> tuple[list[Declaration], list[Statement]]:
    """A quantity as a sequence or an arbitrary function, with its limits wherever it is called."""
    whole, kind = all(call.whole for call in calls), "vector" if symbol.sort & Sort.VECTOR else "real"
    let = [Declaration(symbol.name, kind, tuple(x.name for x in symbol.over), arbitrary=not whole)]
    limits: list[Statement] = [x for call in calls if call.closed for x in symbol.domain(call.term)]
    if symbol.limits and not all(call.closed for call in calls):
        slots = tuple(variable(f"{x.name}#{symbol.name}", x.sort) for x in symbol.over)
        indices = frozenset(x.name for x in slots if whole)
        limits += [ForAll(slots, (), limit, indices) for limit in symbol.domain(symbol(*slots))]
        let += [Declaration(x.name, "vector") for x in slots if x.sort]
    return let, limits


@shared
def _without_empty_calls(term: Term) -> Term:
    return term.rewrite(lambda x: variable(x.name, x.sort) if x.op == "call" and not x.args else x)
