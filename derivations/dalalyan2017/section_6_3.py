"""Lemmas 1 to 3, which Section 6 states and Section 6.3 proves."""

from sgld_theory import Abs, Eq, Max, integral, number, sqrt
from sgld_theory import vocabulary as means

from .section_1 import M, beta, h, k, long_step, m, p, paper, short_step, standing

# Lemma 1 defines γ by cases. Its first two steps check that this one formula is that definition.
gamma = paper.constant("gamma", Max(Abs(1 - m * h), Abs(1 - M * h)), r"\gamma")

gap = paper.quantity("gap", r"\|\Delta_{#1}\|_2", over=[k], at_least=0)
pull = paper.quantity("pull", r"\|U_{#1}\|_2", over=[k], at_least=0)
inner = paper.quantity("inner", r"\Delta_{#1}^\top U_{#1}", over=[k])
contracted = paper.quantity("contracted", r"\|\Delta_{#1} - hU_{#1}\|_2", over=[k], at_least=0)

with paper.result(
    "Lemma 1",
    "contraction",
    section="6.3",
    hypotheses=standing,
    requires=[means.strongly_convex],
    for_all=[k],
) as lemma:
    lemma.derive("Lemma 1: γ for a short step", Eq(gamma, Abs(1 - m * h)), given=[short_step], section="6")
    lemma.derive("Lemma 1: γ for a long step", Eq(gamma, Abs(1 - M * h)), given=[long_step], section="6")
    lemma.derive("Lemma 1: 0 < γ", 0 < gamma, section="6")
    below_one = lemma.derive("Lemma 1: γ < 1", gamma < 1, section="6")

    D, U, moved = gap(k), pull(k), contracted(k)
    coercive = lemma.cite(
        "Lemma 1: co-coercivity",
        inner(k) >= m * M / (m + M) * D**2 + 1 / (m + M) * U**2,
        because="co-coercivity of the gradient of a strongly convex and smooth function",
    )
    square = lemma.cite(
        "(16): first line",
        Eq(moved**2, D**2 - 2 * h * inner(k) + h**2 * U**2),
        because="expanding a squared norm",
    )
    third = D**2 - 2 * h * m * M / (m + M) * D**2 - 2 * h / (m + M) * U**2 + h**2 * U**2
    bounded = lemma.derive("(16): third line", moved**2 <= third, [square, coercive])
    last = (1 - 2 * h * m * M / (m + M)) * D**2 + h * (h - 2 / (m + M)) * U**2
    lemma.derive("(16): last line", Eq(third, last))

    convex = lemma.cite(
        "Lemma 1: strong convexity", U >= m * D, because="(1), first line, and Cauchy–Schwarz"
    )
    smooth = lemma.cite("Lemma 1: smoothness", U <= M * D, because="(1), second line")
    weight, branches = h * (h - 2 / (m + M)), []
    for name, guard, slope_bound, constant, rate in [
        ("short", short_step, convex, m, 1 - h * m),
        ("long", long_step, smooth, M, h * M - 1),
    ]:
        weighted = lemma.derive(
            f"Lemma 1: {name} step, the term in U",
            weight * U**2 <= weight * (constant * D) ** 2,
            [slope_bound],
            given=[guard],
        )
        branches.append(
            lemma.derive(
                f"Lemma 1: {name} step", moved**2 <= rate**2 * D**2, [bounded, weighted], given=[guard]
            )
        )
    contraction = lemma.cases("(14)", moved <= gamma * D, branches, section="6")

slope = paper.quantity(
    "slope", r"\int\|\nabla f\|_2^2\,d\pi", at_least=0, means=beta**2 * means.gibbs_gradient_moment()
)
curvature = paper.quantity("curvature", r"\frac{1}{p}\sum_i\int\partial_i^2 f\,d\pi")

with paper.result("Lemma 2", "the gradient under π", section="6.3") as lemma_2:
    by_parts = lemma_2.cite(
        "Lemma 2: Fubini",
        Eq(slope, p * curvature),
        because="integration by parts in each coordinate, which the paper writes out for p = 1",
    )
    lipschitz = lemma_2.cite(
        "Lemma 2: second derivative",
        curvature <= M,
        because="an M-Lipschitz function has, almost everywhere, a derivative of at most M",
    )
    lemma_2.derive("Lemma 2: statement", slope <= M * p, [by_parts, lipschitz], section="6")

t = paper.variable("t", at_least=0)
lag = paper.quantity("lag", r"\mathbf{E}\|V(a)\|_2^2", at_least=0)  # the same for every a, by stationarity
change = paper.quantity("change", r"\int_0^h\mathbf{E}\|\nabla f(L_t) - \nabla f(L_0)\|_2^2\,dt", at_least=0)
travel = paper.quantity("travel", r"\int_0^h\mathbf{E}\|L_t - L_0\|_2^2\,dt", at_least=0)
drift = paper.quantity("drift", r"\int_0^h\mathbf{E}\|\int_0^t\nabla f(L_s)\,ds\|_2^2\,dt", at_least=0)
third_part = number("1/3")

with paper.result("Lemma 3", "the error of one step", section="6.3") as lemma_3:
    jensen = lemma_3.cite("Lemma 3: Cauchy–Schwarz", lag <= h * change, because="Cauchy–Schwarz in t")
    lipschitz = lemma_3.cite("Lemma 3: smoothness", change <= M**2 * travel, because="(1), second line")
    first = lemma_3.derive("Lemma 3: first line", sqrt(lag) <= sqrt(h * M**2 * travel), [jensen, lipschitz])

    minkowski = lemma_3.cite(
        "Lemma 3: Minkowski",
        sqrt(travel) <= sqrt(drift) + sqrt(integral(2 * p * t, t, 0, h)),
        because="Minkowski's inequality in (11), with E|W_t|² = pt",
    )
    brownian = sqrt(2 * h * p * M**2 * integral(t, t, 0, h))
    second = lemma_3.derive(
        "Lemma 3: second line", sqrt(lag) <= sqrt(h * M**2 * drift) + brownian, [first, minkowski]
    )
    stationary = lemma_3.cite(
        "Lemma 3: stationarity",
        drift <= slope * integral(t**2, t, 0, h),
        because="Cauchy–Schwarz in s, and L_s has the law π",
    )
    line = sqrt(h * M**2 * slope * integral(t**2, t, 0, h)) + brownian
    before_last = lemma_3.derive("Lemma 3: third line", sqrt(lag) <= line, [second, stationary])
    lemma_3.derive(
        "Lemma 3: last line", Eq(line, sqrt(third_part * h**4 * M**2 * slope) + sqrt(h**3 * M**2 * p))
    )
    lemma_3.derive(
        "Lemma 3: statement",
        sqrt(lag) <= sqrt(third_part * h**4 * M**3 * p) + sqrt(h**3 * p) * M,
        [before_last, lemma_2],
        section="6",
    )
