"""Appendix C: the proof of Lemma 3.1."""

from sgld_theory import Eq, integral, log, sqrt

from .section_2 import f0, gradient0
from .setting import A, B, M, b, f, gradient, gradient_change, inner, m, paper, s, w

c = paper.variable("c", above=0, at_most=1)
f_at = paper.quantity("f_at", r"f(#1\,w,z)", over=[c])
rise = paper.quantity("rise", r"\int_{#1}^1\langle w,\nabla f(sw,z)\rangle\,\mathrm ds", over=[c])
slope = paper.quantity("slope", r"\int_0^1\|\nabla f(sw,z)\|\,\mathrm ds")

linear_growth = gradient <= M * w + B
quadratic_above = M / 2 * w**2 + B * w + A
quadratic_below = m / 3 * w**2 - b / 2 * log(3)

with paper.result("Lemma 3.1", "Quadratic bounds on f", section="C") as lemma:
    triangle = lemma.cite(
        "(3.6): triangle", gradient <= gradient0 + gradient_change, because="the triangle inequality"
    )
    growth = lemma.derive("(3.6)", linear_growth, [triangle, "(A.1): gradient", "(A.2)"], section="3.2")

    from_origin = lemma.cite(
        "(C.1): v = 0", Eq(f, f0 + rise(0)), because="the fundamental theorem of calculus"
    )
    schwarz = lemma.cite(
        "after (C.1): Cauchy–Schwarz", rise(0) <= w * slope, because="the Cauchy–Schwarz inequality"
    )
    first = lemma.derive("after (C.1): upper (i)", f <= A + w * slope, [from_origin, schwarz, "(A.1): loss"])
    along = lemma.cite(
        "after (C.1): (3.6) on a segment",
        slope <= integral(M * s * w + B, s, 0, 1),
        [growth],
        needs=[linear_growth],
        because="integrating a pointwise bound",
    )
    second = lemma.derive(
        "after (C.1): upper (ii)", f <= A + w * integral(M * s * w + B, s, 0, 1), [first, along]
    )
    upper = lemma.derive("(3.7): upper", f <= quadratic_above, [second], section="3.2")

    from_inside = lemma.cite(
        "(C.1): v = cw", Eq(f, f_at(c) + rise(c)), for_all=[c], because="the fundamental theorem of calculus"
    )
    sign = lemma.cite(
        "after (C.1): sign",
        f_at(c) >= 0,
        ["(A.1): sign"],
        needs=[f >= 0],
        for_all=[c],
        because="a pointwise bound, at cw",
    )
    first = lemma.derive("after (C.1): lower (i)", f >= rise(c), [from_inside, sign], for_all=[c])
    along = lemma.cite(
        "after (C.1): lower (ii)",
        rise(c) >= integral(1 / s * (m * s**2 * w**2 - b), s, c, 1),
        ["(2.3)"],
        needs=[inner >= m * w**2 - b],
        for_all=[c],
        because="integrating a pointwise bound",
    )
    any_c = lemma.derive(
        "after (C.1): lower, integrated",
        f >= m * (1 - c**2) / 2 * w**2 + b * log(c),
        [first, along],
        for_all=[c],
    )
    lower = lemma.derive("(3.7): lower", quadratic_below <= f, [any_c.at(c=1 / sqrt(3))], section="3.2")
    lemma.states(growth, lower, upper)
