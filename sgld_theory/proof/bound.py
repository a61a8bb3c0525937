"""A derivation's bound as a number."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from sgld_theory.display import Displayed
from sgld_theory.errors import InputError
from sgld_theory.expr.evaluate import Undefined, approximate, truth
from sgld_theory.expr.sharing import shared
from sgld_theory.expr.signature import BINDERS
from sgld_theory.expr.statement import Statement
from sgld_theory.expr.term import Relation, Term, variable
from sgld_theory.proof import shapes
from sgld_theory.proof.derivation import Derivation
from sgld_theory.proof.model import Form

Value: TypeAlias = Any  # a Fraction, or an mpmath number of any magnitude


class OutsideHypotheses(InputError):
    """The values are well formed, but the derivation says nothing about them."""


@dataclass(frozen=True)
class Bound(Displayed):
    derivation: Derivation
    label: str  # of the statement that gave it
    bound: Value
    terms: Mapping[str, Value]
    constants: Mapping[str, Value]
    parameters: Mapping[str, Value]
    conditions: tuple[str, ...] = ()  # what the bound still assumes
    notes: tuple[str, ...] = ()
    others: Mapping[str, Value] | None = None  # the other statements that apply, by label


def evaluate(
    derivation: Derivation,
    settings: Mapping[str, Value],
    supplied: Mapping[str, Value] | None = None,
    structure: frozenset[str] | None = None,
) -> Bound:
    """The smallest bound that applies.

    `settings` are the user's values, which outrank those `supplied` by a problem. `structure` is what that
    problem is certified to meet. With no problem, structural hypotheses become conditions of the bound.
    """
    if not any(not form.beside for form in derivation.forms.values()):
        raise InputError(f"{derivation.name} offers no bound: name a statement with its bound() method")
    asked = {
        label: form
        for label, form in derivation.forms.items()
        if set(derivation.vocabulary.variants) & set(derivation.homes[label].requires) <= set(structure or ())
    }
    offered = asked if any(not form.beside for form in asked.values()) else derivation.forms
    unmet = {label: _unmet_structure(derivation, label, structure) for label in offered}
    if all(unmet[label] for label, form in offered.items() if not form.beside):
        raise OutsideHypotheses(f"{derivation.name} {next(filter(None, unmet.values()))}")
    values, notes = complete(derivation, settings, supplied)
    lacking = {label: _needs(derivation, form) - values.keys() for label, form in offered.items()}
    forms = [form for form in offered.values() if not lacking[form.label]]
    if all(form.beside for form in forms):
        options = [sorted(lacking[label]) for label, form in offered.items() if not form.beside]
        common = set.intersection(*map(set, options))
        rest = sorted(
            {" and ".join(name for name in names if name not in common) for names in options}, key=len
        )
        wanted = [*sorted(common), *(["either " + ", or ".join(rest[:2])] if rest[0] else [])]
        raise InputError(f"no value for {', '.join(wanted)}")
    if scheduled := [form for form in forms if form.choose]:
        forms = scheduled
        chosen = {name for form in forms for name in form.choose}
        if clash := sorted(chosen & settings.keys()):
            raise InputError(
                f"{forms[0].label} chooses {' and '.join(clash)} itself: leave out one or the other"
            )
        values = {name: value for name, value in values.items() if name not in chosen}

    found, refusals = {}, []
    for form in forms:
        if reason := obstacle(derivation, form.label, values, structure, ignoring=form.choose):
            refusals += [] if form.beside else [f"{form.label} {reason}"]
        else:
            found[form.label] = value_of(derivation, derivation.steps[form.label].relation.right, values)
    answers = [label for label in found if not derivation.forms[label].beside]
    if not answers:
        raise OutsideHypotheses(
            refusals[0] if len(refusals) == 1 else "no bound applies: " + "; ".join(refusals)
        )
    best = _describe(derivation, derivation.forms[min(answers, key=found.__getitem__)], values, structure)
    return replace(best, notes=notes, others={label: found[label] for label in found if label != best.label})


def complete(
    derivation: Derivation, settings: Mapping[str, Value], supplied: Mapping[str, Value] | None = None
) -> tuple[dict[str, Value], tuple[str, ...]]:
    """All the values that can be had, defaults included, with a note on each default that was used."""
    for name in settings:
        if name not in derivation.symbols:
            known = [each for each, symbol in derivation.symbols.items() if symbol.kind != "quantity"]
            raise InputError(f"{name} is not a parameter of {derivation.name}, which has {', '.join(known)}")
    values = {**(supplied or {}), **settings}
    for name in settings:
        if reason := _outside_domain(derivation, name, values):
            raise OutsideHypotheses(f"{derivation.name} {reason}")
    taken: dict[str, frozenset[str]] = {}
    for name, default in derivation.defaults.items():
        names = derivation.closure(default.value.names().union(*(guard.names() for guard in default.given)))
        if name in settings or (name in values and not default.prefer):
            continue
        if names - derivation.constants.keys() - values.keys() or _first_unmet(
            derivation, default.given, values
        ):
            continue
        value = value_of(derivation, default.value, values)
        if name not in values or (value < _real(values[name])) == (default.prefer == "smaller"):
            values[name], taken[name] = value, names
    for restriction in derivation.restrictions:
        inputs = _inputs(derivation, restriction.relation)
        if (
            inputs & settings.keys()
            and inputs <= values.keys()
            and (reason := _first_unmet(derivation, [restriction.relation], values))
        ):
            raise OutsideHypotheses(f"{derivation.name} {reason}: {restriction.because}")
    # A default that only feeds another default is worth a note only when that one was taken too.
    wanted = set().union(*taken.values(), *(_needs(derivation, form) for form in derivation.forms.values()))
    defaults = derivation.defaults
    return values, tuple(
        f"{name} = {defaults[name].value}: {defaults[name].because}" for name in taken if name in wanted
    )


def obstacle(
    derivation: Derivation,
    label: str,
    values: Mapping[str, Value],
    structure: frozenset[str] | None = None,
    ignoring: Iterable[str] = (),
) -> str:
    """Why a step does not apply at these values, as in "needs eta < 1, but eta = 2". Empty when it does."""
    if reason := _unmet_structure(derivation, label, structure):
        return reason
    guards = [
        guard for guard in numeric_guards(derivation, label) if not _inputs(derivation, guard) & set(ignoring)
    ]
    if missing := frozenset().union(*(_inputs(derivation, guard) for guard in guards)) - values.keys():
        return f"needs a value for {', '.join(sorted(missing))}"
    used = frozenset().union(
        *(_inputs(derivation, each) for each in (derivation.steps[label].claim, *guards))
    )
    reasons = (_outside_domain(derivation, name, values) for name in sorted(used & values.keys()))
    return next(filter(None, reasons), "") or _first_unmet(derivation, guards, values)


def _is_numeric(statement: Statement) -> bool:
    return shapes.numeric(statement) and not shapes.operations(statement) & (BINDERS - {"derivative"})


def numeric_guards(derivation: Derivation, label: str) -> list[Relation]:
    """Those of a step's hypotheses that values can settle."""
    return [guard for guard in derivation.guards(label) if isinstance(guard, Relation) and _is_numeric(guard)]


def value_of(derivation: Derivation, term: Term, values: Mapping[str, Value]) -> Value:
    try:
        return approximate(_plain(derivation, term), values)
    except Undefined as undefined:
        raise OutsideHypotheses(f"{term} has no value here: {undefined.term} is undefined") from None


def _describe(
    derivation: Derivation, form: Form, values: Mapping[str, Value], structure: frozenset[str] | None
) -> Bound:
    constants = {}
    for name in derivation.constants:
        if derivation.closure([name]) - derivation.constants.keys() <= values.keys():
            try:
                constants[name] = value_of(derivation, variable(name), values)
            except InputError:
                continue  # it belongs to a result that does not apply here
    open_guards = [
        guard
        for guard in derivation.guards(form.label)
        if not _is_numeric(guard) or _inputs(derivation, guard) & set(form.choose)
    ]
    requires = derivation.homes[form.label].requires if structure is None else ()
    return Bound(
        derivation,
        form.label,
        value_of(derivation, derivation.steps[form.label].relation.right, values),
        {name: value_of(derivation, term, values) for name, term in form.terms},
        constants,
        {name: values[name] for name in derivation.symbols if name in values},
        (*map(str, open_guards), *requires),
    )


def _plain(derivation: Derivation, term: Term) -> Term:
    """The term over names that can be given values. A quantity with no arguments is one of them."""
    return _with_named_calls(derivation.resolved(derivation.written_out(term)))


@shared
def _with_named_calls(term: Term) -> Term:
    return term.rewrite(lambda part: variable(str(part)) if part.op == "call" else part)


def _inputs(derivation: Derivation, relation: Statement) -> frozenset[str]:
    parts = relation.subterms() if shapes.called(relation) else ()
    quantities = {str(part) for part in parts if part.op == "call"}
    return derivation.closure(relation.names()) - derivation.constants.keys() | quantities


def _needs(derivation: Derivation, form: Form) -> frozenset[str]:
    right = derivation.steps[form.label].relation.right
    relations = [right <= right, *numeric_guards(derivation, form.label)]
    return frozenset().union(*(_inputs(derivation, each) for each in relations)) - set(form.choose)


def _unmet_structure(derivation: Derivation, label: str, structure: frozenset[str] | None) -> str:
    for hypothesis in derivation.homes[label].requires:
        if structure is not None and hypothesis not in structure:
            return f"needs {hypothesis}, which the problem is not certified to have"
    return ""


def _outside_domain(derivation: Derivation, name: str, values: Mapping[str, Value]) -> str:
    symbol = derivation.symbols[name]
    if symbol.integer and values[name] % 1:
        return f"needs {name} to be a whole number, but it is {_short(values[name])}"
    return _first_unmet(derivation, symbol.domain(variable(name)), values)


def _first_unmet(derivation: Derivation, relations: Iterable[Relation], values: Mapping[str, Value]) -> str:
    for relation in relations:
        try:
            holds = truth(relation.map(lambda side: _plain(derivation, side)), values)
        except Undefined:
            return f"needs {relation}, which is undefined here"
        if not holds:
            sides = [side for side in (relation.left, relation.right) if side.op != "number"]
            shown = " and ".join(f"{side} = {_short(value_of(derivation, side, values))}" for side in sides)
            return f"needs {relation}, {'but' if holds is False else 'which is too close to call:'} {shown}"
    return ""


def _real(value: Value) -> Value:
    return approximate(variable("x"), {"x": value})


def _short(value: Value) -> str:
    import mpmath

    return mpmath.nstr(_real(value), 8)
