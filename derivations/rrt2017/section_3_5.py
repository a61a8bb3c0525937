"""Section 3.5: a draw from the Gibbs measure almost minimises the empirical risk."""

from sgld_theory import Eq, e, exp, log, pi, vocabulary

from .appendix_c_moments import diffusion_moment, settled
from .setting import (
    M,
    b,
    beta,
    cold,
    d,
    gaussian,
    gibbs_moment,
    kappa0,
    log_partition,
    m,
    paper,
    risk,
    smooth,
    t,
    u,
)

late_moment = paper.quantity("late_moment", r"\lim_{t\to\infty}\mathbf E_{\mathbf z}\|W(t)\|^2")
entropy = paper.quantity("entropy", r"h(p_{\mathbf z})", means=vocabulary.gibbs_entropy)
minimum = paper.quantity("minimum", r"F^*_{\mathbf z}", means=vocabulary.empirical_minimum)
offset = paper.quantity("offset", r"\|w-w^*_{\mathbf z}\|", at_least=0)
suboptimality = paper.quantity(
    "suboptimality",
    r"\int F_{\mathbf z}\,\mathrm d\pi_{\mathbf z}-F^*_{\mathbf z}",
    means=vocabulary.gibbs_suboptimality,
)

radius2 = (b + d / beta) / m
gibbs_bound = paper.constant(
    "gibbs_bound", d / (2 * beta) * log(e * M / m * (b * beta / d + 1)), r"\Delta_\pi"
)

with paper.result(
    "(3.19)", "The second moment of the Gibbs measure", section="3.5", hypotheses=[cold]
) as section:
    converges = section.cite(
        "(3.19): convergence",
        Eq(gibbs_moment, late_moment),
        ["(3.16)", "(3.17)"],
        for_all=[t],
        because="convergence in W₂ carries second moments (Villani 2003, Theorem 7.12)",
    )
    limit = section.cite(
        "(3.19): limit",
        late_moment <= radius2,
        ["(3.9)"],
        needs=[diffusion_moment(t) <= kappa0 * exp(-2 * m * t) + settled],
        for_all=[t],
        because="exp(−2mt) tends to 0",
    )
    section.derive("(3.19)", gibbs_moment <= radius2, [converges, limit])

with paper.result("(3.20)", "The entropy of the Gibbs measure", section="3.5", hypotheses=[cold]) as section:
    line = section.cite(
        "(3.20): maximum entropy",
        entropy <= d / 2 * log(2 * pi * e * (u / d)),
        given=[gibbs_moment <= u],
        for_all=[u],
        because="a Gaussian has the largest entropy for its second moment",
    )
    section.derive(
        "(3.20)",
        entropy <= d / 2 * log(2 * pi * e * (b + d / beta) / (m * d)),
        ["(3.19)", line.at(u=radius2)],
    )

with paper.result("(3.21)", "The partition function from below", section="3.5") as section:
    line = section.cite(
        "before (3.21): smoothness",
        risk - minimum <= M / 2 * offset**2,
        ["(A.2)"],
        needs=[smooth],
        because="Nesterov (2004), Lemma 1.2.3",
    )
    line = section.cite(
        "(3.21): third line",
        log_partition >= -beta * minimum + log(gaussian(beta * M / 2)),
        [line],
        needs=[beta * (minimum - risk) >= -beta * M * offset**2 / 2],
        because="integrating a pointwise bound",
    )
    section.derive(
        "(3.21)",
        log_partition >= -beta * minimum + d / 2 * log(2 * pi / (M * beta)),
        [line, paper.fact("Gaussian integral").at(u=beta * M / 2)],
    )

with paper.result(
    "Proposition 3.4", "The Gibbs measure almost minimises", section="3.5", hypotheses=[cold]
) as proposition:
    line = proposition.cite(
        "(3.18)",
        Eq(suboptimality + minimum, 1 / beta * (entropy - log_partition)),
        because="the definitions of entropy and of the Gibbs measure",
    )
    proposition.derive("Proposition 3.4", suboptimality <= gibbs_bound, [line, "(3.20)", "(3.21)"])
