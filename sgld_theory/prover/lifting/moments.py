"""Equations between means: the tower rule, independence and the moments of Gaussians."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from operator import mul

from sgld_theory.expr.statement import Independent
from sgld_theory.expr.term import ONE, ORIGIN, Eq, Term, apply
from sgld_theory.kernel.algebra import Poly
from sgld_theory.kernel.deduction.forms import Forms
from sgld_theory.kernel.deduction.frame import Fact, free_parts
from sgld_theory.kernel.deduction.properties import is_source, measurable
from sgld_theory.prover.lifting.arithmetic import by_reals
from sgld_theory.prover.lifting.place import Place, relation
from sgld_theory.prover.lifting.reading import coefficient, is_random, is_vector, parts, ratio
from sgld_theory.prover.lifting.situation import Situation

_ROUNDS = 6


def simplify(situation: Situation) -> None:
    conditions = list(
        dict.fromkeys(t.args[1:] for t in parts(situation.relations(), "mean", "variance", "probability"))
    )
    stated = (relation(fact).map(situation.place.forms.canonical) for fact in situation.stated())
    mentioned = set(parts([situation.goal.map(situation.place.forms.canonical), *stated], "mean"))
    for _ in range(_ROUNDS):
        count = len(situation.facts)
        for mean in situation.atoms("mean"):
            if not situation.first(("moments", mean, len(situation.independent))):
                continue
            if situation.attempt(("gaussian", mean), partial(_gaussian, situation.place, mean)):
                continue
            facts = [*situation.independent, *_within_sequences(situation, mean)]
            if not any(situation.attempt((f, mean), partial(_parted, situation, f, mean)) for f in facts):
                for given in filter(None, conditions):
                    situation.attempt(
                        (given, mean, len(mentioned)), partial(_nested, situation, mean, given, mentioned)
                    )
        if len(situation.facts) == count:
            return


def _factors(forms: Forms, body: Term) -> list[Term]:
    """Of a monomial, each as often as its power says. The square of a norm is one factor."""
    found = []
    for atom, n in forms.factors(next(iter(forms(body).terms), ())):
        if atom.op == "exp" or n < 0:
            found.append(forms.canonical(apply("exp", n * atom.args[0]) if atom.op == "exp" else atom**n))
        else:
            found += [atom**2] * int(n // 2) + [atom] * int(n % 2) if atom.op == "norm" else [atom] * int(n)
    return found


def _product(terms: Sequence[Term]) -> Term:
    return reduce(mul, terms) if terms else ONE


def _sources(term: Term) -> list[Term]:
    return [part for part in free_parts(term) if is_source(part) or (part.op == "sum" and is_random(part))]


def _gaussian(place: Place, mean: Term) -> Iterator[Fact | None]:
    """The mean of a function of one Gaussian."""
    body, forms, sources = mean.args[0], place.forms, _sources(mean.args[0])
    if len(mean.args) > 1 or len(sources) != 1 or not is_gaussian(place, z := sources[0]):
        return
    if body == z and is_vector(z):
        yield place.declared("centred", z)
    elif is_vector(body):
        squares, directions = _wick(forms, z, [*_factors(forms, body)])
        zero = place.by("wick", z, squares, [*directions, mean], [], [])
        yield by_reals(place, Eq(mean, ORIGIN), [zero], expand=True)
    elif body.op == "indicator" and not is_vector(z):
        level = forms.canonical(
            z - body.args[0].args[0] / forms.term(coefficient(forms(body.args[0].args[0]), *forms(z).terms))
        )
        if not is_random(level):
            yield from (
                place.declared(name, z, at) for name in ("symmetric", "no atoms") for at in (level, -level)
            )
    elif body.op == "abs":
        yield place.declared("absolute moment", z)
    elif any(factor.op == "exp" for factor in _factors(forms, body)):
        yield generating_function(place, body)
    else:
        yield place.by("wick", z, *_wick(forms, z, _factors(forms, body)), [], [])


def is_gaussian(place: Place, term: Term) -> bool:
    return is_source(term) and place.scope[term.name].kind.startswith("gaussian")


def generating_function(place: Place, body: Term) -> Fact | None:
    """The mean of the exponential of a linear form in a Gaussian, or of a multiple of its square."""
    forms, sources = place.forms, _sources(body)
    exponents = [f.args[0] for f in _factors(forms, body) if f.op == "exp" and is_random(f)]
    if len(sources) != 1 or not is_gaussian(place, z := sources[0]) or not exponents:
        return None
    exponent = forms(sum(exponents[1:], exponents[0]))
    scale = ratio(exponent, forms(apply("norm", z) ** 2 if is_vector(z) else z**2))
    if scale and not is_random(s := forms.term(scale)):
        return place.declared("chi-squared" if is_vector(z) else "square's generating function", z, s)
    if not is_vector(z):
        return place.declared("generating function", z, forms.canonical(forms.term(exponent) / z))
    direction = ORIGIN
    for term in exponent:
        (product,) = [f for f in _factors(forms, forms.term(Poly([term]))) if f.op == "inner" and z in f.args]
        direction += forms.canonical(forms.term(Poly([term])) / product) * product.args[product.args[0] == z]
    return place.declared("vector generating function", z, forms.canonical(direction))


def _wick(forms: Forms, z: Term, factors: Sequence[Term]) -> tuple[int, list[Term]]:
    """The factors as a power of |z|^2 and inner products with z."""
    squares, directions = 0, []
    for factor in factors:
        if factor == z:
            directions += [] if is_vector(z) else [ONE]
        elif factor.op == "inner" and z in factor.args:
            directions.append(factor.args[factor.args[0] == z])
        elif factor == apply("norm", z) ** 2:
            squares += 1
        else:
            raise ValueError("not a polynomial in the Gaussian")
    return squares, directions


def _within_sequences(situation: Situation, mean: Term) -> Iterator[Fact]:
    """From the independence of a sequence, that of each of its terms here from the others."""
    sources = list(dict.fromkeys(source for arg in mean.args for source in _sources(arg)))
    for fact in list(situation.independent):
        for one in sources if len(sources) > 1 and fact.statement.terms()[0].op == "sequence" else ():
            others = [source for source in sources if source != one]
            found = situation.place.once(
                (fact, one, *others), partial(situation.place.rule, "apart", fact, one, others)
            )
            yield from [found] if found else []


def _parted(situation: Situation, fact: Fact, mean: Term) -> Iterator[Fact]:
    place, forms = situation.place, situation.forms
    groups = [
        [place.forms.canonical(x) for x in group]
        for group in fact.of(Independent).groups
        if group[0].op != "sequence"
    ]
    (body, *given), factors = mean.args, _factors(forms, mean.args[0])
    for own in groups:
        others = [x for group in groups if group is not own for x in group]
        mine = [f for f in factors if measurable(f, own)]
        theirs = [f for f in factors if f not in mine and measurable(f, others)]
        mixed = [f for f in factors if f not in mine and f not in theirs]
        if not all(measurable(term, others) for term in given):
            continue
        if given and not theirs and not mixed:
            yield place.by("detach", fact, mean)
            return
        if not given and mine and theirs and not mixed:
            yield place.by("factorise", fact, _product(mine) * _product(theirs))
            return
        halves = [
            (u, v)
            for f in mixed
            if f.op == "inner"
            for u, v in (f.args, f.args[::-1])
            if measurable(u, own) and measurable(v, others)
        ]
        if not given and len(mixed) == len(halves) == 1 and not is_vector(body):
            yield place.by(
                "factorise",
                fact,
                apply("inner", _product([*mine, halves[0][0]]), _product([*theirs, halves[0][1]])),
            )
            return
        gaussians = [z for z in own if is_gaussian(place, z)]
        if len(mixed) == len(halves) and (mine or mixed) and (gaussians if mixed else theirs):
            if gaussians and not is_vector(body):
                yield place.by(
                    "wick", gaussians[0], *_wick(forms, gaussians[0], mine + mixed), [fact], others
                )
            if not given or set(given) != set(others):
                if not mixed:
                    yield place.by("detach", fact, apply("mean", _product(mine), *others))
                yield _conditioned(place, mean, others)
            return


def _nested(situation: Situation, mean: Term, more: tuple[Term, ...], mentioned: set[Term]) -> Iterator[Fact]:
    """Condition on more, where something is known of the result; or undo that."""
    place, forms, (body, *less) = situation.place, situation.forms, mean.args
    known = set(map(place.forms.canonical, more))
    if known == set(less) or not all(measurable(term, known) for term in less):
        return
    if measurable(body, known):
        inner = [part for part in free_parts(body) if part.op == "mean" and set(part.args[1:]) == known]
        for part in inner[:1]:
            halved = _once(forms, body, part)
            yield place.by("tower", apply("mean", apply("mean", halved, *more), *less))
        return
    conditional = apply("mean", body, *more)
    if mentioned & set(free_parts(place.forms.canonical(conditional))):
        yield _conditioned(place, mean, more)


def _conditioned(place: Place, mean: Term, more: Sequence[Term]) -> Fact:
    nested = mean.with_args(apply("mean", mean.args[0], *more), *mean.args[1:])
    return place.add(Eq(mean, nested), (-1, place.by("tower", nested)))


def _once(forms: Forms, body: Term, mean: Term) -> Term:
    """The monomial with one occurrence of a conditional mean replaced by what it is the mean of."""
    factors = _factors(forms, body)
    for i, factor in enumerate(factors):
        pair = (mean, mean) if is_vector(mean) and factor == apply("norm", mean) ** 2 else factor.args
        if factor == mean or (mean in pair and (factor.op == "inner" or pair == (mean, mean))):
            changed = mean.args[0] if factor == mean else apply("inner", mean.args[0], pair[pair[0] == mean])
            return _product([*factors[:i], changed, *factors[i + 1 :]])
    raise ValueError("not linear in the conditional mean")
