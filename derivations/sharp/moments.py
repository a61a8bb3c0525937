"""Lemma 1: the moments of the iterates and of the Gibbs measure."""

from sgld_theory import Eq, exp, sqrt
from sgld_theory import vocabulary as means

from .setting import R2, S2, B, M, R, Rpi2, b, beta, d, delta, eta, k, kappa0, m, paper, standing

moment = paper.quantity("moment", r"\mathbf{E}_z|W_{#1}|^2", over=[k], at_least=0, means=means.iterate_moment)
inward = paper.quantity("inward", r"\mathbf{E}_z\langle W_{#1}, \nabla F_z(W_{#1})\rangle", over=[k])
drift = paper.quantity("drift", r"\mathbf{E}_z|\nabla F_z(W_{#1})|^2", over=[k], at_least=0)
noise = paper.quantity("noise", r"\mathbf{E}_z|\zeta_{#1}|^2", over=[k], at_least=0)

with paper.result("Lemma 1(i)", "second moment", section="1", hypotheses=standing, for_all=[k]) as lemma:
    x = moment(k)
    square = lemma.cite(
        "Lemma 1(i): one step",
        Eq(moment(k + 1), x - 2 * eta * inward(k) + eta**2 * (drift(k) + noise(k)) + 2 * eta / beta * d),
        because="expanding the square, where both noises are centred",
    )
    dissipative = lemma.cite("Lemma 1(i): dissipativity", inward(k) >= m * x - b, because="(A.3)")
    growth = lemma.cite(
        "Lemma 1(i): drift",
        drift(k) <= (M * sqrt(x) + B) ** 2,
        because="|∇f| ≤ M|w| + B by (A.1) and (A.2), and Minkowski's inequality",
    )
    oracle_noise = lemma.cite("Lemma 1(i): noise", noise(k) <= 2 * delta * (M**2 * x + B**2), because="(A.4)")
    squares = lemma.derive("Lemma 1(i): drift, in squares", drift(k) <= 2 * (M**2 * x + B**2), [growth])

    q = 1 - 2 * eta * m + 2 * eta**2 * (1 + delta) * M**2
    gain = 2 * eta * (b + d / beta + eta * (1 + delta) * B**2)
    recursion = lemma.derive(
        "Lemma 1(i): recursion", moment(k + 1) <= q * x + gain, [square, dissipative, squares, oracle_noise]
    )
    fixed = lemma.derive("Lemma 1(i): fixed point", q * R2 + gain <= R2)
    start = lemma.cite("Lemma 1(i): start", moment(0) <= kappa0, because="(A.5) and Jensen's inequality")
    second_moment = lemma.induct("Lemma 1(i): statement", x <= R2, [recursion, fixed], over=k, base=[start])
    drift_bound = lemma.derive(
        "Lemma 1(i): drift, for all time", drift(k) <= (M * R + B) ** 2, [growth, second_moment]
    )
    lemma.states(second_moment)

# At any value w of the iterate, and for any draw g of the gradient there. Y is w − ηg.
w = paper.quantity("w", "|w|", at_least=0)
g = paper.quantity("g", "|g|", at_least=0)
w_dot_g = paper.quantity("w_dot_g", r"\langle w, g\rangle")
Y2 = paper.quantity("Y2", "|Y|^2", at_least=0)
shaken = paper.quantity("shaken", r"\mathbf{E}_\xi|Y + \sqrt{2\eta/\beta}\,\xi|^4")
fourth = paper.quantity(
    "fourth", r"\mathbf{E}_z|W_{#1}|^4", over=[k], at_least=0, means=means.iterate_fourth_moment
)

with paper.result(
    "Lemma 1(ii)",
    "fourth moment",
    section="1",
    hypotheses=standing,
    requires=[means.averaged_gradients],
    for_all=[k],
) as lemma:
    square = lemma.cite(
        "Lemma 1(ii): gradient step",
        Eq(Y2, w**2 - 2 * eta * w_dot_g + eta**2 * g**2),
        because="expanding the square",
    )
    dissipative = lemma.cite(
        "Lemma 1(ii): dissipativity",
        w_dot_g >= m * w**2 - b,
        because="(A.3), as g is an average of gradients",
    )
    linear = lemma.cite(
        "Lemma 1(ii): growth", g <= M * w + B, because="(A.1) and (A.2), as g is an average of gradients"
    )
    q, r = 1 - 2 * eta * m + 2 * eta**2 * M**2, 2 * eta / beta
    surely = lemma.derive(
        "Lemma 1(ii): surely", Y2 <= q * w**2 + 2 * eta * (b + eta * B**2), [square, dissipative, linear]
    )
    gaussian = lemma.cite(
        "Lemma 1(ii): Gaussian step",
        Eq(shaken, Y2**2 + 2 * (d + 2) * r * Y2 + d * (d + 2) * r**2),
        because="the fourth moment of a Gaussian vector",
    )
    completed = lemma.derive("Lemma 1(ii): completed square", shaken <= (Y2 + (d + 2) * r) ** 2, [gaussian])
    gain = 2 * eta * (b + eta * B**2) + (d + 2) * r
    monotone = lemma.derive("Lemma 1(ii): factor", q >= 0)
    recursion = lemma.cite(
        "Lemma 1(ii): recursion",
        sqrt(fourth(k + 1)) <= q * sqrt(fourth(k)) + gain,
        [completed, surely, monotone],
        because="Minkowski's inequality",
        needs=[shaken <= (Y2 + (d + 2) * r) ** 2, Y2 + (d + 2) * r <= q * w**2 + gain, q >= 0],
    )
    fixed = lemma.derive("Lemma 1(ii): fixed point", q * S2 + gain <= S2)

    # log² is concave on [e, ∞). This is its tangent at exp(1 + κ₀), read at exp(1 + |w|²).
    under = (1 + w**2) ** 2 <= (1 + kappa0) ** 2 + 2 * (1 + kappa0) * (exp(w**2 - kappa0) - 1)
    tangent = lemma.derive("Lemma 1(ii): tangent", under)
    start = lemma.cite(
        "Lemma 1(ii): start",
        1 + 2 * moment(0) + fourth(0) <= (1 + kappa0) ** 2,
        [tangent],
        because="the mean over W₀, where E exp(|W₀|² − κ₀) ≤ 1 by (A.5)",
        needs=[under],
    )
    fourth_moment = lemma.induct(
        "Lemma 1(ii): statement", sqrt(fourth(k)) <= S2, [recursion, fixed], over=k, base=[start]
    )

gibbs_moment = paper.quantity("gibbs_moment", r"\int|w|^2\,d\pi_z", at_least=0, means=means.gibbs_moment)
gibbs_inward = paper.quantity("gibbs_inward", r"\int\langle w, \nabla F_z\rangle\,d\pi_z")

with paper.result("Lemma 1(iii)", "second moment of the Gibbs measure", section="1") as lemma:
    by_parts = lemma.cite(
        "Lemma 1(iii): by parts", Eq(beta * gibbs_inward, d), because="integration by parts"
    )
    dissipative = lemma.cite(
        "Lemma 1(iii): dissipativity", gibbs_inward >= m * gibbs_moment - b, because="(A.3)"
    )
    gibbs_second_moment = lemma.derive(
        "Lemma 1(iii): statement", gibbs_moment <= Rpi2, [by_parts, dissipative]
    )
