"""Lemma 2: the Gaussian noise hides the gradient noise. X_t is W_k − t g_k + √(2/β) B_t."""

from sgld_theory import Min, integral, sqrt
from sgld_theory import vocabulary as means

from .moments import fourth, fourth_moment, moment, noise, oracle_noise, second_moment, w
from .setting import (
    B,
    G,
    M,
    R,
    S,
    batch,
    beta,
    eta,
    general,
    hidden_noise,
    k,
    minibatch,
    minibatch_G,
    paper,
    standing,
    t,
)

seen = paper.quantity("seen", r"\|\mathbf{E}[\zeta_{#1} \mid X_{#2}]\|^2", over=[k, t], at_least=0)
visible = paper.quantity(
    "visible",
    r"\frac{1}{\eta}\int_0^\eta\|\mathbf{E}[\zeta_{#1} \mid X_t]\|^2\,dt",
    over=[k],
    at_least=0,
    means=means.visible_noise,
)

with paper.result("Lemma 2", "visible noise", section="2", hypotheses=standing, for_all=[k]) as lemma:
    variance = lemma.derive("Lemma 2: variance", noise(k) <= general.sigma2, [oracle_noise, second_moment])
    jensen = lemma.cite("Lemma 2: Jensen", visible(k) <= noise(k), because="conditional Jensen's inequality")
    variances = {general: variance}
    hidden = {general: lemma.derive("Lemma 2: statement", visible(k) <= general.nu2, [jensen, variance])}

# At w, the gradients ∇f(w, z_i) lie in a ball of least radius γ(w), and U is one of them less their mean.
gamma = paper.quantity("gamma", r"\gamma(w)", at_least=0)
U2 = paper.quantity("U2", r"\mathbf{E}|U|^2", at_least=0)
U4 = paper.quantity("U4", r"\mathbf{E}|U|^4", at_least=0)
zeta4 = paper.quantity("zeta4", r"\mathbf{E}[|\zeta|^4 \mid w]", at_least=0)
gamma2 = paper.quantity("gamma2", r"\|\gamma(W_{#1})\|_2", over=[k], at_least=0)
gamma4 = paper.quantity("gamma4", r"\|\gamma(W_{#1})\|_4", over=[k], at_least=0)
noise4 = paper.quantity("noise4", r"\mathbf{E}_z|\zeta_{#1}|^4", over=[k], at_least=0)

ref = "Lemma 2" + minibatch.name
with paper.result(
    ref, "visible noise", section="2", hypotheses=standing, requires=minibatch.requires, for_all=[k]
) as lemma:
    central = lemma.cite(
        f"{ref}: one gradient", U2 <= gamma**2, because="the mean minimises the mean square distance"
    )
    bounded = lemma.cite(
        f"{ref}: its fourth moment", U4 <= (2 * gamma) ** 2 * U2, because="|U| is at most the ball's diameter"
    )
    expanded = lemma.cite(
        f"{ref}: their sum",
        batch**4 * zeta4 <= batch * U4 + 3 * batch * (batch - 1) * U2**2,
        because="the fourth moment of a sum of independent centred vectors, and Cauchy–Schwarz",
    )
    share = (3 * batch + 1) / batch**3
    at_w = lemma.derive(f"{ref}: their mean", zeta4 <= share * gamma**4, [central, bounded, expanded])
    second = lemma.cite(
        f"{ref}: second moment",
        noise(k) <= gamma2(k) ** 2 / batch,
        [central],
        because="the variance of a mean of independent draws, averaged over W_k",
        needs=[U2 <= gamma**2],
    )
    averaged = lemma.cite(
        f"{ref}: fourth moment",
        noise4(k) <= share * gamma4(k) ** 4,
        [at_w],
        because="the mean over W_k",
        needs=[zeta4 <= share * gamma**4],
    )
    channel = lemma.cite(
        f"{ref}: Gaussian channel",
        seen(k, t) <= t**2 / (2 * t / beta) * noise4(k),
        because="F2 (Guo, Wu, Shamai and Verdú; Payaró and Palomar), given W_k, at the signal-to-noise "
        "ratio of tζ + √(2t/β) ξ, with tr Cov(ζ|Y)² ≤ E[|ζ|⁴ | Y]",
        for_all=[t],
    )
    over_step = lemma.cite(
        f"{ref}: mean over the step",
        visible(k) <= integral(beta * t / 2, t, 0, eta) / eta * noise4(k),
        [channel],
        because="integration over t",
        needs=[seen(k, t) <= beta * t / 2 * noise4(k)],
        for_all=[t],
    )
    small = lemma.derive(f"{ref}: hidden", visible(k) <= hidden_noise(gamma4(k)), [over_step, averaged])

    growth = lemma.cite(f"{ref}: growth", gamma <= M * w + B, because="|∇f| ≤ M|w| + B by (A.1) and (A.2)")
    in_l2, in_l4 = (
        lemma.cite(
            f"{ref}: growth in {space}",
            norm(k) <= M * radius + B,
            [growth],
            because="Minkowski's inequality",
            needs=[gamma <= M * w + B],
        )
        for space, norm, radius in [("L²", gamma2, sqrt(moment(k))), ("L⁴", gamma4, sqrt(sqrt(fourth(k))))]
    )
    spread2 = lemma.derive(f"{ref}: spread in L²", gamma2(k) <= M * R + B, [in_l2, second_moment])
    spread4 = lemma.derive(f"{ref}: spread in L⁴", gamma4(k) <= M * S + B, [in_l4, fourth_moment])
    premises = {minibatch: (spread2, spread4, M * S + B)}

ref = "Lemma 2" + minibatch_G.name
with paper.result(
    ref, "visible noise", section="2", hypotheses=standing, requires=minibatch_G.requires, for_all=[k]
) as lemma:
    within = lemma.cite(f"{ref}: spread", gamma4(k) <= G, because="(G) gives γ(w) ≤ G")
    ordered = lemma.cite(f"{ref}: norms", gamma2(k) <= gamma4(k), because="Jensen's inequality")
    premises[minibatch_G] = (
        lemma.derive(f"{ref}: spread in L²", gamma2(k) <= Min(G, M * R + B), [within, ordered, spread2]),
        lemma.derive(f"{ref}: spread in L⁴", gamma4(k) <= Min(G, M * S + B), [within, spread4]),
        Min(G, M * S + B),
    )

for oracle, (spread2, spread4, spread) in premises.items():
    ref = "Lemma 2" + oracle.name
    with paper.amend(ref) as lemma:
        variances[oracle] = lemma.derive(f"{ref}: variance", noise(k) <= oracle.sigma2, [second, spread2])
        uniform = lemma.derive(f"{ref}: for all time", visible(k) <= hidden_noise(spread), [small, spread4])
        hidden[oracle] = lemma.derive(
            f"{ref}: statement", visible(k) <= oracle.nu2, [jensen, variances[oracle], uniform]
        )
        lemma.states(hidden[oracle])
