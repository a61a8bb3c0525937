"""Lemmas 7 to 9: from distance and entropy to risk."""

from sgld_theory import Eq, Min, Term, e, log, pi, sqrt
from sgld_theory import vocabulary as means

from .entropy import uniform, worst
from .gibbs import MAXIMUM_ENTROPY, concentrated, divergence, gibbs_variance, laplace, log_partition, minimum
from .moments import fourth, fourth_moment, moment, second_moment
from .setting import (
    M_F,
    R2,
    S2,
    A,
    B,
    G,
    M,
    R,
    alpha,
    alpha_G,
    beta,
    c,
    d,
    k,
    n,
    paper,
    plain,
    standing,
    v,
    variants,
)

excess = paper.quantity("excess", r"\mathbf{E}F(W_{#1}) - F^*", over=[k], at_least=0, means=means.excess_risk)
gibbs_excess = paper.quantity(
    "gibbs_excess", r"\mathbf{E}F(W^*) - F^*", at_least=0, means=means.gibbs_excess_risk
)
coupled = paper.quantity(
    "coupled", r"\mathbf{E}W_2^2(\mu_{#1}, \pi_Z)", over=[k], at_least=0, means=means.mean_square_distance
)
# At any point w.
height = paper.quantity("height", "F(w) - F^*", at_least=0)
slope = paper.quantity("slope", r"|\nabla F(w)|", at_least=0)

with paper.result("Lemma 7", "risk transfer", section="7", for_all=[k]) as lemma:
    descent = lemma.cite(
        "Lemma 7: descent",
        0 <= height - slope * (slope / M_F) + M_F / 2 * (slope / M_F) ** 2,
        because="∇²F ⪯ M_F, and F is at least F* after a gradient step of size 1/M_F",
    )
    transfer = lemma.cite(
        "Lemma 7: statement",
        sqrt(excess(k)) <= sqrt(gibbs_excess) + sqrt(M_F / 2) * sqrt(coupled(k)),
        [descent],
        because="√(F − F*) is L-Lipschitz if |∇F| ≤ 2L√(F − F*); then Minkowski's inequality, under an "
        "optimal coupling",
        needs=[slope <= 2 * sqrt(M_F / 2) * sqrt(height)],
    )

gap = paper.quantity(
    "gap", r"\int F_z\,d\mu_{#1} - \min F_z", over=[k], at_least=0, means=means.iterate_suboptimality
)
distance = paper.quantity(
    "distance", r"W_2(\mu_{#1}, \pi_z)", over=[k], at_least=0, means=means.iterate_distance
)
variance = paper.quantity("variance", r"\operatorname{tr}\operatorname{Cov}(\mu_{#1})", over=[k], above=0)
entropy = paper.quantity("entropy", r"h(\mu_{#1})", over=[k])


def entropy_term(smoothness: Term, total_variance: Term) -> Term:
    return d / (2 * beta) * log(e * smoothness * beta * total_variance / d)


def variance_bound(D: Term) -> Term:
    """At least the total variance of an iterate whose relative entropy is at most D."""
    return Min(R2, (sqrt(d * v) + sqrt(2 * c * D)) ** 2)


with paper.result(
    "Lemma 8", "empirical risk from entropy", section="8", hypotheses=standing, for_all=[k]
) as lemma:
    identity = lemma.cite(
        "Lemma 8: free energy",
        Eq(beta * (gap(k) + minimum), divergence(k) + entropy(k) - log_partition),
        because="the definitions of D and of entropy",
    )
    gaussian = lemma.cite(
        "Lemma 8: maximum entropy",
        entropy(k) <= d / 2 * log(2 * pi * e * variance(k) / d),
        because=MAXIMUM_ENTROPY,
    )
    in_variance = lemma.derive(
        "Lemma 8: in the variance",
        gap(k) <= divergence(k) / beta + entropy_term(M, variance(k)),
        [identity, gaussian, laplace],
    )
    central = lemma.cite(
        "Lemma 8: mean", variance(k) <= moment(k), because="the mean minimises the mean square distance"
    )
    near = lemma.cite(
        "Lemma 8: coupling",
        sqrt(variance(k)) <= sqrt(gibbs_variance) + distance(k),
        because="Minkowski's inequality about the mean of π_z, under an optimal coupling",
    )
    talagrand = lemma.cite(
        "Lemma 8: transport",
        distance(k) ** 2 <= 2 * c * divergence(k),
        because="F3 (Otto and Villani): (LSI) gives Talagrand's inequality with the constant c",
    )
    deviation = lemma.derive(
        "Lemma 8: deviation",
        sqrt(variance(k)) <= sqrt(d * v) + sqrt(2 * c * divergence(k)),
        [near, talagrand, concentrated],
    )
    narrow = lemma.derive(
        "Lemma 8: variance", variance(k) <= variance_bound(divergence(k)), [deviation, central, second_moment]
    )
    empirical = lemma.derive(
        "Lemma 8: statement",
        gap(k) <= divergence(k) / beta + entropy_term(M, variance_bound(divergence(k))),
        [in_variance, narrow],
    )

# π̄ is exp(−βF)/Λ̄, and the law of W_k is μ̄_k. Adding a function of z alone to f leaves `gen` as it is,
# so r(w) is half the range of f(w, ·) or of f(w, ·) − f(0, ·), whichever has the smaller norm.
gen = paper.quantity(
    "gen", r"\mathbf{E}[F(W_{#1}) - F_Z(W_{#1})]", over=[k], means=means.iterate_generalisation
)
information = paper.quantity("information", r"I(W_{#1}; Z)", over=[k], at_least=0)
marginal = paper.quantity("marginal", r"D(\bar\mu_{#1}\|\bar\pi)", over=[k], at_least=0)
half_range = paper.quantity("half_range", r"\|r(W_{#1})\|", over=[k], at_least=0)
mean_divergence = paper.quantity("mean_divergence", r"\mathbf{E}D(\mu_{#1}\|\pi_Z)", over=[k], at_least=0)
mean_log_partition = paper.quantity("mean_log_partition", r"\mathbf{E}\log\Lambda_Z")
risk_log_partition = paper.quantity("risk_log_partition", r"\log\bar\Lambda")
alphas = {False: alpha, True: alpha_G}  # without (G), and with it


def generalisation_term(alpha: Term, D: Term) -> Term:
    return alpha * beta + sqrt(alpha**2 * beta**2 + 2 * alpha * D)


generalises, fluctuation = {}, {}
for variant in variants:
    ref = "Lemma 9" + variant.name
    with paper.result(
        ref,
        "generalisation of the iterate",
        section="9",
        hypotheses=standing,
        requires=variant.averaged,
        for_all=[k],
    ) as lemma:
        if variant is plain:
            hoeffding = lemma.cite(
                "Lemma 9: Hoeffding",
                gen(k) ** 2 <= 2 * half_range(k) ** 2 * information(k) / n,
                because="F5 (Hoeffding; Donsker and Varadhan) for the law of Z given W_k, and Cauchy–Schwarz",
            )
            growth = lemma.cite(
                "Lemma 9: range",
                2 * half_range(k) <= A + B * R + M * S2 / 2,
                [second_moment, fourth_moment],
                because="0 ≤ f ≤ A + B|w| + M|w|²/2 by (A.1) and (A.2), and Minkowski's inequality",
                needs=[moment(k) <= R2, sqrt(fourth(k)) <= S2],
            )
            fluctuation[False] = lemma.derive(
                "Lemma 9: first step", gen(k) ** 2 <= 2 * alpha * information(k), [hoeffding, growth]
            )
            chain = lemma.cite(
                "Lemma 9: chain rule",
                Eq(
                    information(k) + marginal(k),
                    mean_divergence(k) + beta * gen(k) + risk_log_partition - mean_log_partition,
                ),
                because="both sides are E D(μ_k‖π̄), by the chain rule and by the definition of D",
            )
            convex = lemma.cite(
                "Lemma 9: convexity",
                mean_log_partition >= risk_log_partition,
                because="the log-partition function is convex in the potential, and Jensen's inequality",
            )
            mean = lemma.cite(
                "Lemma 9: mean", mean_divergence(k) <= worst(k), because="a mean is at most the supremum"
            )
            budget = lemma.derive(
                "Lemma 9: information",
                information(k) + marginal(k) <= worst(k) + beta * gen(k),
                [chain, convex, mean],
            )
        elif variant.refined not in fluctuation:
            lipschitz = lemma.cite(
                f"{ref}: range",
                2 * half_range(k) <= 2 * G * R,
                [second_moment],
                because="f(·, z) − f(·, z′) is 2G-Lipschitz by (G)",
                needs=[moment(k) <= R2],
            )
            fluctuation[True] = lemma.derive(
                f"{ref}: first step",
                gen(k) ** 2 <= 2 * alpha_G * information(k),
                [hoeffding, growth, lipschitz],
            )
        generalises[variant] = lemma.derive(
            f"{ref}: statement",
            gen(k) <= generalisation_term(alphas[variant.refined], variant.oracle.Dk),
            [fluctuation[variant.refined], budget, uniform[variant.oracle]],
        )
