"""Closed forms of integrals, of sums, and of means over standard normal symbols."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from math import comb, prod

from sgld_theory.expr.term import ONE, ZERO, Term, number, pi
from sgld_theory.kernel.models.arithmetic import (
    Rejected,
    coefficients,
    inner,
    insist,
    make,
    replaced,
    series,
    times,
    total,
)
from sgld_theory.kernel.models.cases import DUMMY, GAUSSIAN, Cases, symbols

End = Term | None  # None is infinite
_KINKS = ("abs", "max", "min", "indicator")


def integral(cases: Cases, body: Term, s: Term, low: Term, high: Term) -> Term:
    """The integral of a sum of terms c * s^n * exp(b*s)."""
    ordered = not _kink(body, s) or cases.holds(low, "<=", high)
    parts = []
    for smooth, start, end in _pieces(cases, body, s, *((low, high) if ordered else (high, low))):
        for (n, a, b), c in series(smooth, s).items():
            insist(a == ZERO, "an integral has no closed form")
            rise = make("sub", *(_antiderivative(cases, n, b, x) for x in (end or high, start or low)))
            parts.append(times(c, rise))
    return total(parts) if ordered else make("neg", total(parts))


def _antiderivative(cases: Cases, n: int, b: Term, x: Term) -> Term:
    if cases.holds(b, "==", ZERO):
        return make("div", make("pow", x, n + 1), n + 1)
    rest = times(n, _antiderivative(cases, n - 1, b, x)) if n else ZERO
    return make("div", make("sub", times(make("pow", x, n), make("exp", times(b, x))), rest), b)


def finite_sum(cases: Cases, body: Term, j: Term, count: Term) -> Term:
    """The sum over 0 <= j < count of constant, linear and geometric terms."""
    parts = []
    for (n, a, b), c in series(body, j).items():
        if a == b == ZERO and n < 2:
            parts.append(times(c, count, make("div", make("sub", count, 1), 2) if n else ONE))
        else:
            insist(a == ZERO and not n and cases.holds(b, "!=", ZERO), "a sum has no closed form")
            parts.append(times(c, make("div", make("exp", times(b, count)) - 1, make("exp", b) - 1)))
    return total(parts)


def gaussian_mean(cases: Cases, term: Term) -> Term:
    """The mean over every Gaussian symbol in the term, one symbol at a time."""
    with suppress(Rejected):
        term = _merged(cases, term)
    for z in symbols(GAUSSIAN, term):
        parts = [
            times(c, _moment(cases, *key, low, high))
            for smooth, low, high in _pieces(cases, term, z, None, None)
            for key, c in series(smooth, z).items()
        ]
        term = total(parts)
    return term


def _merged(cases: Cases, term: Term) -> Term:
    """A term of the same mean in one Gaussian, if several occur only in their norm or in a linear form."""
    normals = symbols(GAUSSIAN, term)
    rough = (part for part in term.subterms() if part.op in (*_KINKS, "sqrt"))
    if len(normals) < 2 or not symbols(GAUSSIAN, *rough):
        return term
    form = rest = next(part for part in term.subterms() if symbols(GAUSSIAN, part) == normals)
    insist(not symbols(GAUSSIAN, replaced(term, {form: cases.fresh(DUMMY)})), "a mean has no closed form")
    z, slopes = normals[0], []
    if form == inner(normals, normals):  # in polar coordinates
        shell = make("pow", abs(z), len(normals) - 1)
        radial = replaced(term, {Term("sqrt", (form,)): abs(z), form: z**2})
        return make("div", times(radial, shell), gaussian_mean(cases, shell))
    for each in normals:
        rest, slope = coefficients(series(rest, each), 1)
        slopes.append(slope)
    insist(not symbols(GAUSSIAN, *slopes), "a mean has no closed form")
    return replaced(term, {form: total([rest, times(make("sqrt", inner(slopes, slopes)), z)])})


def _kink(term: Term, x: Term) -> Term | None:
    """The innermost part that is not smooth in x."""
    kinks = (part for part in term.subterms() if part.op in _KINKS)
    return next((part for part in kinks if x.name in part.names()), None)


def _pieces(cases: Cases, term: Term, z: Term, low: End, high: End) -> Iterator[tuple[Term, End, End]]:
    """Ranges of z that make up the range from low to high, each with a smooth formula for the term."""
    cases.spend(20)
    if (kink := _kink(term, z)) is None:
        yield term, low, high
        return
    event = kink.args[0] if kink.op == "indicator" else kink
    x, y = (event.args[0], make("neg", event.args[0])) if kink.op == "abs" else event.args
    op, yes, no = {"indicator": (event.op, ONE, ZERO), "min": ("<", x, y)}.get(kink.op, (">", x, y))
    gap = make("sub", x, y)
    cuts = [
        root
        for root in _roots(cases, *coefficients(series(gap, z), 2))
        if (low is None or cases.holds(low, "<", root)) and (high is None or cases.holds(root, "<", high))
    ]
    for start, end in pairwise([low, *cuts, high]):
        side = yes if cases.holds(replaced(gap, {z: _inside(start, end)}), op, ZERO) else no
        yield from _pieces(cases, replaced(term, {kink: side}), z, start, end)


def _inside(low: End, high: End) -> Term:
    if low is None:
        return ZERO if high is None else make("sub", high, 1)
    return make("add", low, 1) if high is None else make("div", make("add", low, high), 2)


def _roots(cases: Cases, c: Term, b: Term, a: Term) -> list[Term]:
    """The isolated zeros of c + b*z + a*z^2, in order."""
    if cases.holds(a, "==", ZERO):
        return [] if cases.holds(b, "==", ZERO) else [make("neg", make("div", c, b))]
    middle = make("div", b, times(-2, a))
    square = make("sub", make("pow", middle, 2), make("div", c, a))
    if cases.holds(square, "<=", ZERO):
        return [middle] if cases.holds(square, "==", ZERO) else []
    return [make(op, middle, make("sqrt", square)) for op in ("sub", "add")]


def _moment(cases: Cases, n: int, a: Term, b: Term, low: End, high: End) -> Term:
    """The mean of z^n * exp(a*z^2 + b*z) * indicator(low < z < high), by completing the square."""
    if a == b == ZERO and low is high is None:
        return _below(None, n)
    insist(cases.holds(a, "<", number("1/2")), "a mean is infinite")
    variance = make("div", 1, make("sub", 1, times(2, a)))
    mean, scale = times(b, variance), make("sqrt", variance)
    lower, upper = (make("div", make("sub", end, mean), scale) if end else None for end in (low, high))
    parts = []
    for k in range(n + 1):
        inside = make("sub", _below(upper, k), _below(lower, k) if lower else ZERO)
        parts.append(times(comb(n, k), make("pow", mean, n - k), make("pow", scale, k), inside))
    return times(scale, make("exp", make("div", times(b, mean), 2)), total(parts))


def _below(x: End, n: int) -> Term:
    """The mean of z^n * indicator(z < x), by integration by parts."""
    if x is None:
        return number(0 if n % 2 else prod(range(1, n, 2)))
    if n == 0:
        return make("div", make("erfc", make("div", make("neg", x), make("sqrt", 2))), 2)
    density = make("div", make("exp", make("div", make("pow", x, 2), -2)), make("sqrt", 2 * pi))
    return make("sub", times(n - 1, _below(x, n - 2)) if n > 1 else 0, times(make("pow", x, n - 1), density))
