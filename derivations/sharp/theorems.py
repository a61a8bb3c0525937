"""Theorems A and B. The first variant of each holds the steps that all of them share."""

from sgld_theory import sqrt

from .entropy import uniform, worst
from .gibbs import (
    divergence,
    gibbs_gap,
    gibbs_gen,
    gibbs_term,
    stability_term,
    stable,
    suboptimality,
)
from .risk import (
    alphas,
    coupled,
    distance,
    empirical,
    entropy_term,
    excess,
    gap,
    gen,
    generalisation_term,
    generalises,
    gibbs_excess,
    talagrand,
    transfer,
    variance_bound,
)
from .setting import M_F, M, beta, c, k, paper, plain, standing, variants

D = paper.variable("D", at_least=0)
E = paper.variable("E", at_least=0)
covered = [worst(k) <= D]
MINIMUM = "the mean over Z, with E min F_Z ≤ F*"


for variant in variants:
    ref, Dk = "Theorem A" + variant.name, variant.oracle.Dk
    with paper.result(
        ref, "the transport route", section="A", hypotheses=standing, requires=variant.requires, for_all=[k]
    ) as proof:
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
                excess(k) <= (sqrt(E) + sqrt(M_F * c * D)) ** 2,
                [transfer, close],
                given=[gibbs_excess <= E, *covered],
                for_all=[D, E],
            )
        at_gibbs = gibbs_term + stability_term[variant.refined]
        ideal = proof.derive(
            f"{ref}: Gibbs draw", gibbs_excess <= at_gibbs, [gibbs_risk, stable[variant.refined]]
        )
        statement = proof.derive(
            ref,
            excess(k) <= (sqrt(at_gibbs) + sqrt(M_F * c * Dk)) ** 2,
            [ideal, uniform[variant.oracle], transported.at(D=Dk, E=at_gibbs)],
        )
    paper.bound(
        statement,
        {
            "entropy": gibbs_term,
            "generalisation": stability_term[variant.refined],
            **variant.oracle.terms(M_F * c),
            "cross term": 2 * sqrt(at_gibbs) * sqrt(M_F * c * Dk),
        },
    )

for variant in variants:
    ref, Dk = "Theorem B" + variant.name, variant.oracle.Dk
    with paper.result(
        ref, "the entropy route", section="B", hypotheses=standing, requires=variant.averaged, for_all=[k]
    ) as proof:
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
        statement, {"entropy": entropy, "generalisation": generalisation, **variant.oracle.terms(1 / beta)}
    )
