"""The theorems. Each is proved once for any D that is at least every D(μ_k‖π_z), and stated for each variant."""

from sgld_theory import Eq, Term, e, exp, log, pi, sqrt

from .entropy import uniform, worst
from .gibbs import (
    MAXIMUM_ENTROPY,
    divergence,
    gibbs_gap,
    gibbs_gen,
    gibbs_term,
    stability_term,
    stable,
    suboptimality,
)
from .moments import moment, second_moment
from .risk import (
    alphas,
    budget,
    coupled,
    distance,
    empirical,
    entropy_term,
    excess,
    fluctuation,
    gap,
    gen,
    generalisation_term,
    generalises,
    gibbs_excess,
    marginal,
    risk_log_partition,
    talagrand,
    transfer,
    variance_bound,
)
from .setting import H0, M_F, R2, M, Variant, beta, c, d, eta, k, paper, plain, rho, standing, variants

D = paper.variable("D", at_least=0)
covered = [worst(k) <= D]
start = exp(-rho * eta * k) * H0
MINIMUM = "the mean over Z, with E min F_Z ≤ F*"


def theorem(letter: str, title: str, variant: Variant, averaged: bool):  # type: ignore[no-untyped-def]
    return paper.result(
        f"Theorem {letter}{variant.name}",
        title,
        section="T",
        hypotheses=standing,
        requires=variant.averaged if averaged else variant.requires,
        for_all=[k],
    )


def shares(variant: Variant, weight: Term) -> dict[str, Term]:
    return {"start": weight * start, "discretisation and noise": weight * variant.oracle.Dinf}


for variant in variants:
    ref, Dk = "Theorem A" + variant.name, variant.oracle.Dk
    with theorem("A", "the transport route", variant, averaged=False) as proof:
        if variant is plain:
            supremum = proof.cite(
                "Theorem A: supremum", divergence(k) <= worst(k), because="the definition of a supremum"
            )
            gibbs_risk = proof.cite(
                "Theorem A: Gibbs risk",
                gibbs_excess <= gibbs_term + gibbs_gen,
                [suboptimality],
                because=MINIMUM,
                needs=[gibbs_gap <= gibbs_term],
            )
            close = proof.cite(
                "Theorem A: distance",
                coupled(k) <= 2 * c * worst(k),
                [talagrand, supremum],
                because="the mean over Z",
                needs=[distance(k) ** 2 <= 2 * c * worst(k)],
            )
            transported = proof.derive(
                "Theorem A: transport",
                sqrt(excess(k)) <= sqrt(gibbs_excess) + sqrt(M_F * c * worst(k)),
                [transfer, close],
            )
        at_gibbs = gibbs_term + stability_term[variant.refined]
        ideal = proof.derive(
            f"{ref}: Gibbs draw", gibbs_excess <= at_gibbs, [gibbs_risk, stable[variant.refined]]
        )
        statement = proof.derive(
            ref,
            excess(k) <= (sqrt(at_gibbs) + sqrt(M_F * c * Dk)) ** 2,
            [transported, ideal, uniform[variant.oracle]],
        )
    paper.bound(
        statement,
        {
            "entropy": gibbs_term,
            "generalisation": stability_term[variant.refined],
            **shares(variant, M_F * c),
            "cross term": 2 * sqrt(at_gibbs) * sqrt(M_F * c * Dk),
        },
    )

for variant in variants:
    ref, Dk = "Theorem B" + variant.name, variant.oracle.Dk
    with theorem("B", "the entropy route", variant, averaged=True) as proof:
        if variant is plain:
            on_data = D / beta + entropy_term(M, variance_bound(D))
            every = proof.derive(
                "Theorem B: every data set",
                gap(k) <= on_data,
                [empirical, supremum],
                given=covered,
                for_all=[D],
            )
            added = proof.cite(
                "Theorem B: sum",
                excess(k) <= on_data + gen(k),
                [every],
                because=MINIMUM,
                needs=[gap(k) <= on_data],
                given=covered,
                for_all=[D],
            )
        entropy, generalisation = (
            entropy_term(M, variance_bound(Dk)),
            generalisation_term(alphas[variant.refined], Dk),
        )
        statement = proof.derive(
            ref,
            excess(k) <= entropy + Dk / beta + generalisation,
            [uniform[variant.oracle], added.at(D=Dk), generalises[variant]],
        )
    paper.bound(
        statement, {"entropy": entropy, "generalisation": generalisation, **shares(variant, 1 / beta)}
    )

risk_minimum = paper.quantity("risk_minimum", "F^*", at_least=0)
marginal_entropy = paper.quantity("marginal_entropy", r"h(\bar\mu_{#1})", over=[k])

for variant in variants:
    ref, Dk, alpha = "Theorem C" + variant.name, variant.oracle.Dk, alphas[variant.refined]
    with theorem("C", "the population route", variant, averaged=True) as proof:
        entropy = entropy_term(M_F, R2)
        if variant is plain:
            identity = proof.cite(
                "Theorem C: free energy",
                Eq(beta * (excess(k) + risk_minimum), marginal(k) + marginal_entropy(k) - risk_log_partition),
                because="the definitions of D and of entropy",
            )
            gaussian = proof.cite(
                "Theorem C: maximum entropy",
                marginal_entropy(k) <= d / 2 * log(2 * pi * e * R2 / d),
                [second_moment],
                because=MAXIMUM_ENTROPY,
                needs=[moment(k) <= R2],
            )
            laplace = proof.cite(
                "Theorem C: (L)",
                risk_log_partition + beta * risk_minimum >= d / 2 * log(2 * pi / (M_F * beta)),
                because="F ≤ F* + M_F|w − w*|²/2 at a minimiser w*, and a Gaussian integral",
            )
            population = proof.derive(
                "Theorem C: risk from entropy",
                excess(k) <= entropy + marginal(k) / beta,
                [identity, gaussian, laplace],
            )
        near = proof.derive(
            f"{ref}: relative entropy",
            marginal(k) <= Dk + alpha * beta**2 / 2,
            [budget, fluctuation[variant.refined], uniform[variant.oracle]],
        )
        statement = proof.derive(ref, excess(k) <= entropy + Dk / beta + alpha * beta / 2, [population, near])
    paper.bound(
        statement, {"entropy": entropy, "generalisation": alpha * beta / 2, **shares(variant, 1 / beta)}
    )
