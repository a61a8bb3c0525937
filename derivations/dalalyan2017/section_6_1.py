"""Section 6.1: the proof of Theorem 1."""

from sgld_theory import Eq, number, sqrt
from sgld_theory import vocabulary as means

from .section_1 import W0, K, M, distance, h, k, long_step, m, p, paper, short_step, standing
from .section_6_3 import below_one, contracted, contraction, gamma, gap, lag, lemma_3

error = paper.quantity("error", r"\|V_{#1}\|_2", over=[k], at_least=0)
rms = paper.quantity("rms", r"(\mathbf{E}\|\Delta_{#1}\|_2^2)^{1/2}", over=[k], at_least=0)
step_error = paper.constant("step_error", sqrt(number("1.82") * h**3 * M**2 * p), r"\epsilon")

with paper.result(
    "Theorem 1",
    "Wasserstein distance to the target",
    section="6.1",
    hypotheses=standing,
    requires=[means.strongly_convex, means.full_gradient],
    for_all=[k, K],
) as theorem:
    triangle = theorem.cite(
        "(12)",
        gap(k + 1) <= contracted(k) + error(k),
        because="the triangle inequality, with σ = 0",
        section="6",
    )
    pathwise = gap(k + 1) <= gamma * gap(k) + error(k)
    surely = theorem.derive("Section 6.1: first display", pathwise, [triangle, contraction])
    minkowski = theorem.cite(
        "Section 6.1: second display, first line",
        rms(k + 1) <= gamma * rms(k) + sqrt(lag),
        [surely],
        because="Minkowski's inequality",
        needs=[pathwise, gamma >= 0],
    )
    recursion = theorem.derive(
        "Section 6.1: second display, second line",
        rms(k + 1) <= gamma * rms(k) + step_error,
        [minkowski, lemma_3],
    )

    geometric_sum = (1 - gamma ** (k + 1)) / (1 - gamma)
    iterated = theorem.induct(
        "(15): first line",
        rms(k + 1) <= gamma ** (k + 1) * rms(0) + step_error * geometric_sum,
        [recursion.at(k=k + 1)],
        over=k,
        base=[recursion.at(k=0)],
    )
    summed = theorem.derive(
        "(15): second line",
        rms(k + 1) <= gamma ** (k + 1) * rms(0) + step_error / (1 - gamma),
        [below_one, iterated],
    )
    coupling = theorem.cite(
        "Section 6.1: coupling", distance(k + 1) <= rms(k + 1), because="W₂ is the infimum over couplings"
    )
    start = theorem.cite("Section 6.1: start", Eq(W0, rms(0)), because="an optimal coupling exists")
    in_gamma = theorem.derive(
        "Section 6.1: using these relations",
        distance(K) <= gamma**K * W0 + step_error / (1 - gamma),
        [summed.at(k=K - 1), coupling.at(k=K - 1), start],
    )

    root = sqrt(5 * h * p / 3)
    claims = []
    for case, guard, rate, factor in [
        ("a", short_step, 1 - m * h, M / m),
        ("b", long_step, M * h - 1, M * h / (2 - M * h)),
    ]:
        substituted = theorem.derive(
            f"Section 6.1: substituting γ in ({case})",
            distance(K) <= rate**K * W0 + step_error / (1 - rate),
            [in_gamma],
            given=[guard],
        )
        start_term, step_term = rate**K * W0, factor * root
        constant = theorem.derive(
            f"Section 6.1: the constant in ({case})", step_error / (1 - rate) <= step_term, given=[guard]
        )
        claim = theorem.derive(
            f"Theorem 1({case})",
            distance(K) <= start_term + step_term,
            [substituted, constant],
            given=[guard],
            section="2",
        )
        paper.bound(claim, {"start": start_term, "discretisation": step_term})
        claims.append(claim)
    theorem.states(*claims)
