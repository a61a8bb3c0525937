"""Lemmas 4 to 6: the Gibbs measure π_z, the start's distance from it, and a draw W* from π_Z."""

from sgld_theory import Eq, Min, e, log, pi, sqrt
from sgld_theory import vocabulary as means

from .moments import gibbs_moment, gibbs_second_moment, moment
from .setting import H0, A, B, G, M, Rpi2, beta, c, d, k, kappa0, log_p0_sup, n, paper, v

MAXIMUM_ENTROPY = "F4: of all laws with this total variance, an isotropic Gaussian has the most entropy"

gibbs_variance = paper.quantity("gibbs_variance", r"\operatorname{tr}\operatorname{Cov}(\pi_z)", above=0)
gibbs_entropy = paper.quantity("gibbs_entropy", r"h(\pi_z)", means=means.gibbs_entropy)
log_partition = paper.quantity("log_partition", r"\log\Lambda_z", means=means.log_partition)
minimum = paper.quantity("minimum", r"\min F_z", at_least=0, means=means.empirical_minimum)
gibbs_gap = paper.quantity(
    "gibbs_gap", r"\int F_z\,d\pi_z - \min F_z", at_least=0, means=means.gibbs_suboptimality
)
gibbs_term = d / (2 * beta) * log(e * M * beta * v)

with paper.result("Lemma 4", "Gibbs suboptimality", section="4") as lemma:
    poincare = lemma.cite(
        "Lemma 4: Poincaré",
        gibbs_variance <= d * c,
        because="F3 (Rothaus): (LSI) gives Poincaré's inequality with the constant c, in each coordinate",
    )
    central = lemma.cite(
        "Lemma 4: mean", gibbs_variance <= gibbs_moment, because="the mean minimises the mean square distance"
    )
    concentrated = lemma.derive(
        "Lemma 4: variance", gibbs_variance <= d * v, [poincare, central, gibbs_second_moment]
    )
    gaussian = lemma.cite(
        "Lemma 4: maximum entropy",
        gibbs_entropy <= d / 2 * log(2 * pi * e * gibbs_variance / d),
        because=MAXIMUM_ENTROPY,
    )
    entropy = lemma.derive(
        "Lemma 4: entropy", gibbs_entropy <= d / 2 * log(2 * pi * e * v), [gaussian, concentrated]
    )
    laplace = lemma.cite(
        "(L)",
        log_partition + beta * minimum >= d / 2 * log(2 * pi / (M * beta)),
        because="F_z ≤ min F_z + M|w − w_z|²/2 at a minimiser w_z by (A.2), and a Gaussian integral",
    )
    identity = lemma.cite(
        "Lemma 4: free energy",
        Eq(beta * (gibbs_gap + minimum), gibbs_entropy - log_partition),
        because="the definition of entropy, for the density exp(−βF_z)/Λ_z",
    )
    suboptimality = lemma.derive("Lemma 4: statement", gibbs_gap <= gibbs_term, [identity, entropy, laplace])
    lemma.states(entropy, laplace, suboptimality)

divergence = paper.quantity(
    "divergence", r"D(\mu_{#1}\|\pi_z)", over=[k], at_least=0, means=means.iterate_divergence
)
start_risk = paper.quantity("start_risk", r"\mathbf{E}F_z(W_0)")

with paper.result("Lemma 5", "the start", section="5") as lemma:
    density = lemma.cite(
        "Lemma 5: density",
        divergence(0) <= log_p0_sup + log_partition + beta * start_risk,
        because="the definition of D, and p₀ is bounded by (A.5)",
    )
    partition = lemma.derive("Lemma 5: partition function", log_partition <= gibbs_entropy, [identity])
    growth = lemma.cite(
        "Lemma 5: growth",
        start_risk <= A + B * sqrt(moment(0)) + M * moment(0) / 2,
        because="f ≤ A + B|w| + M|w|²/2 by (A.1) and (A.2), and Jensen's inequality",
    )
    start = lemma.cite("Lemma 5: moment", moment(0) <= kappa0, because="(A.5) and Jensen's inequality")
    risk = lemma.derive("Lemma 5: risk", start_risk <= M * kappa0 / 2 + B * sqrt(kappa0) + A, [growth, start])
    start_divergence = lemma.derive(
        "Lemma 5: statement", divergence(0) <= H0, [density, partition, entropy, risk]
    )

# Z′ is Z with Z₁ replaced by an independent copy Z₁′.
gibbs_gen = paper.quantity("gibbs_gen", r"\mathbf{E}[F(W^*) - F_Z(W^*)]", means=means.gibbs_generalisation)
swap = paper.quantity("swap", r"\mathbf{E}D(\pi_Z\|\pi_{Z'})", at_least=0)
jump = paper.quantity("jump", r"\|\nabla f(W^*, Z_1) - \nabla f(W^*, Z_1')\|", at_least=0)
gibbs_spread = {False: M * sqrt(Rpi2) + B, True: Min(G, M * sqrt(Rpi2) + B)}  # without (G), and with it
stability_term = {refined: 2 * beta * c * spread**2 / n for refined, spread in gibbs_spread.items()}

with paper.result("Lemma 6", "generalisation of the Gibbs draw", section="6") as lemma:
    symmetric = lemma.cite(
        "Lemma 6: symmetry",
        Eq(2 * swap, beta / n * 2 * gibbs_gen),
        because="the partition functions cancel in D(π_Z‖π_Z′) + D(π_Z′‖π_Z), and the data are exchangeable",
    )
    sobolev = lemma.cite(
        "Lemma 6: log-Sobolev",
        swap <= c / 2 * (beta / n * jump) ** 2,
        because="(LSI), where β(F_Z′ − F_Z) is (β/n)(f(·, Z₁′) − f(·, Z₁))",
    )
    first = lemma.derive(
        "Lemma 6: first form", gibbs_gen <= beta * c / (2 * n) * jump**2, [symmetric, sobolev]
    )
    apart = lemma.cite(
        "Lemma 6: growth",
        jump <= 2 * (M * sqrt(Rpi2) + B),
        [gibbs_second_moment],
        because="|∇f| ≤ M|w| + B for each gradient, and Minkowski's inequality",
        needs=[gibbs_moment <= Rpi2],
    )
    stable = {False: lemma.derive("Lemma 6: statement", gibbs_gen <= stability_term[False], [first, apart])}

with paper.result(
    "Lemma 6 (G)", "generalisation of the Gibbs draw", section="6", requires=[means.bounded_spread]
) as lemma:
    within = lemma.cite("Lemma 6 (G): spread", jump <= 2 * G, because="(G) and the triangle inequality")
    stable[True] = lemma.derive(
        "Lemma 6 (G): statement", gibbs_gen <= stability_term[True], [first, apart, within]
    )
