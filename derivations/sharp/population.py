"""Theorem C: compare the law μ̄_k of W_k, over all data sets, with the population's Gibbs measure π̄.

What the iterate learns of its data is then spent once, where Theorem B spends it twice, and the entropy term
needs only the curvature of F.
"""

from sgld_theory import Eq, Min, Term, e, log, pi, sqrt

from .entropy import uniform
from .gibbs import MAXIMUM_ENTROPY
from .moments import moment, second_moment
from .risk import alphas, budget, entropy_term, excess, fluctuation, marginal, risk_log_partition
from .setting import M_F, R2, beta, d, k, paper, plain, standing, variants

risk_minimum = paper.quantity("risk_minimum", "F^*", at_least=0)
marginal_entropy = paper.quantity("marginal_entropy", r"h(\bar\mu_{#1})", over=[k])

# The entropy term takes π̄ to be both as wide as R allows and as heavy as the well at a minimiser w*, and it
# cannot be both. Write p = exp(−β(F − F*)), which is at least the well g = exp(−βM_F|w − w*|²/2).
mass = paper.quantity("mass", r"\int p", above=0)
overlap = paper.quantity("overlap", r"\int\sqrt{p}\,e^{-d|w|^2/4R^2}", above=0)


def gaussian(u: Term) -> Term:
    """The integral of exp(−u|w|²)."""
    return (pi / u) ** (d / 2)


well = paper.constant("V", gaussian(beta * M_F / 2))
X = paper.constant("X", 2 ** (d / 2))
N = paper.constant("N", (beta * M_F * R2 / d) ** (d / 2))  # how many wells there is room for
Q = paper.constant("Q", (X + sqrt(X**2 + N)) / 2)
E1, E2 = entropy_term(M_F, R2), d / (2 * beta) + 2 / beta * log(Q)

for variant in variants:
    ref, Dk, alpha = "Theorem C" + variant.name, variant.oracle.Dk, alphas[variant.refined]
    with paper.result(
        ref, "the population route", section="C", hypotheses=standing, requires=variant.averaged, for_all=[k]
    ) as proof:
        if variant is plain:
            identity = proof.cite(
                "Theorem C: free energy",
                Eq(beta * (excess(k) + risk_minimum), marginal(k) + marginal_entropy(k) - risk_log_partition),
                because="the definitions of D and of entropy",
            )
            widest = proof.cite(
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
            first = proof.derive(
                "Theorem C: first bound", excess(k) <= E1 + marginal(k) / beta, [identity, widest, laplace]
            )

            weight = d / (4 * R2)
            variational = proof.cite(
                "Theorem C: variational formula",
                beta * excess(k) / 2 - weight * R2 <= marginal(k) + log(overlap / mass),
                [second_moment],
                because="F5 (Donsker and Varadhan) for β(F − F*)/2 − d|w|²/4R², under μ̄_k and π̄",
                needs=[moment(k) <= R2],
            )
            heavy = proof.cite("Theorem C: the well", mass >= well, because="p ≥ g, and a Gaussian integral")
            split = proof.cite(
                "Theorem C: in the well and outside",
                overlap <= gaussian(beta * M_F / 4) + sqrt((mass - well) * gaussian(2 * weight)),
                [heavy],
                because="√p ≤ √g + √(p − g), Cauchy–Schwarz, and Gaussian integrals",
                needs=[mass >= well],
            )
            inside = proof.derive("Theorem C: in the well", Eq(gaussian(beta * M_F / 4), X * well))
            outside = proof.derive("Theorem C: outside", Eq(gaussian(2 * weight), N * well))
            shared = proof.derive("Theorem C: overlap", overlap <= Q * mass, [split, inside, outside])
            second = proof.derive(
                "Theorem C: second bound", excess(k) <= E2 + 2 * marginal(k) / beta, [variational, shared]
            )
        D = Dk + alpha * beta**2 / 2
        near = proof.derive(
            f"{ref}: relative entropy",
            marginal(k) <= D,
            [budget, fluctuation[variant.refined], uniform[variant.oracle]],
        )
        entropy = Min(E1, E2 + D / beta)
        statement = proof.derive(
            ref, excess(k) <= entropy + Dk / beta + alpha * beta / 2, [first, second, near]
        )
    paper.bound(
        statement, {"entropy": entropy, "generalisation": alpha * beta / 2, **variant.oracle.terms(1 / beta)}
    )
