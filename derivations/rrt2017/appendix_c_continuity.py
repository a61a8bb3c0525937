"""Appendix C: the proof of Lemma 3.5. It holds for any g, μ and ν, and is measured on F, μ_k and π_z."""

from sgld_theory import Abs, Eq, Max, integral, sqrt, vocabulary

from .setting import paper, s, w

k = vocabulary.steps
c1 = paper.quantity("c1", "c_1", above=0, means=vocabulary.smoothness)
c2 = paper.quantity("c2", "c_2", at_least=0, means=vocabulary.gradient_at_origin)
gap = paper.quantity(
    "gap", r"\int g\,\mathrm d\mu-\int g\,\mathrm d\nu", means=vocabulary.iterate_risk_gap(k)
)
W2 = paper.quantity("W2", r"\mathcal W_2(\mu,\nu)", at_least=0, means=vocabulary.iterate_distance(k))
mu_moment = paper.quantity("mu_moment", r"\mathbf E\|W\|^2", at_least=0, means=vocabulary.iterate_moment(k))
nu_moment = paper.quantity("nu_moment", r"\mathbf E\|V\|^2", at_least=0, means=vocabulary.gibbs_moment)

v = paper.quantity("v", r"\|v\|", at_least=0)
separation = paper.quantity("separation", r"\|w-v\|", at_least=0)
g_change = paper.quantity("g_change", r"g(w)-g(v)")
g_slope = paper.quantity("g_slope", r"\int_0^1\|\nabla g((1-s)v+sw)\|\,\mathrm ds", at_least=0)
mean_slope = paper.quantity(
    "mean_slope", r"\bigl\|\tfrac{c_1}{2}\|W\|+\tfrac{c_1}{2}\|V\|+c_2\bigr\|_{L^2}", at_least=0
)

sigma = sqrt(Max(mu_moment, nu_moment))
halves = c1 / 2 * sqrt(mu_moment) + c1 / 2 * sqrt(nu_moment) + c2
continuity = Abs(gap) <= (c1 * sigma + c2) * W2

with paper.result(
    "Lemma 3.5", "Wasserstein continuity of functions of quadratic growth", section="C"
) as lemma:
    line = lemma.cite(
        "(C.15): second line",
        g_change <= g_slope * separation,
        because="the fundamental theorem of calculus, and the Cauchy–Schwarz inequality",
    )
    growth = lemma.cite(
        "(3.13)",
        g_slope <= integral(c1 * (1 - s) * v + c1 * s * w + c2, s, 0, 1),
        because="the lemma's hypothesis on g, integrated along the segment, and the triangle inequality",
        section="3.2",
    )
    pointwise = g_change <= (c1 / 2 * v + c1 / 2 * w + c2) * separation
    c15 = lemma.derive("(C.15)", pointwise, [line, growth])
    line = lemma.cite(
        "after (C.15): second line",
        gap <= mean_slope * W2,
        [c15],
        needs=[pointwise],
        because="the Cauchy–Schwarz inequality, under a coupling that attains W₂",
    )
    minkowski = lemma.cite("after (C.15): Minkowski", mean_slope <= halves, because="Minkowski's inequality")
    line = lemma.derive("after (C.15): third line", gap <= halves * W2, [line, minkowski])
    lemma.derive("after (C.15): last line", Eq(halves * W2, (c1 * sigma + c2) * W2))
    forward = lemma.derive("after (C.15): one side", gap <= (c1 * sigma + c2) * W2, [line])
    backward = lemma.cite(
        "after (C.15): other side",
        -gap <= (c1 * sigma + c2) * W2,
        [forward],
        needs=[gap <= (c1 * sigma + c2) * W2],
        because="interchanging μ and ν",
    )
    lemma.derive("(3.14)", continuity, [forward, backward], section="3.2")
