"""Appendix D: the proof of Lemma 3.6."""

from sgld_theory import Eq, sqrt, vocabulary

from .appendix_c_moments import force, noise, sigma2
from .setting import B, M, beta, d, delta, eta, k, moment, paper, small_step, smooth

# Girsanov's exponent is ±noise_weight ∫(∇F − g)*dB − energy_weight ∫|∇F − g|² ds.
noise_weight = paper.quantity("noise_weight", r"\mathrm{coef}(\mathrm dB)")
energy_weight = paper.quantity("energy_weight", r"\mathrm{coef}(\mathrm ds)")

total, now, before = (
    r"\int_0^{#1\eta}\mathbf E_{\mathbf z}",
    r"\overline W_s",
    r"\overline W_{\lfloor s\rfloor}",
)
F = r"\nabla F_{\mathbf z}"
paths = paper.quantity("paths", r"D(\mathbf P_V^{#1\eta}\|\mathbf P_W^{#1\eta})", over=[k], at_least=0)
energy = paper.quantity("energy", rf"{total}\|{F}({now})-g_{{\mathbf z,s}}\|^2", over=[k], at_least=0)
lag = paper.quantity("lag", rf"{total}\|{F}({now})-{F}({before})\|^2", over=[k], at_least=0)
total_noise = paper.quantity("total_noise", rf"{total}\|{F}({before})-g\|^2", over=[k], at_least=0)
total_move = paper.quantity("total_move", rf"{total}\|{now}-{before}\|^2", over=[k], at_least=0)
move = paper.quantity("move", rf"\sup_s\mathbf E_{{\mathbf z}}\|{now}-W_{{#1}}\|^2", over=[k], at_least=0)
D = paper.quantity(
    "discretisation_divergence",
    r"D(\mu_{\mathbf z,#1}\|\nu_{\mathbf z,#1\eta})",
    over=[k],
    at_least=0,
    means=vocabulary.discretisation_divergence,
)

C0 = paper.constant("C0", M**2 * sigma2 + B**2, "C_0")
C1 = paper.constant("C1", 6 * M**2 * (beta * C0 + d), "C_1")

with paper.result(
    "Lemma 3.6", "Relative entropy of the discretisation", section="D", hypotheses=[small_step], for_all=[k]
) as lemma:
    scale, girsanov = sqrt(2 / beta), "Girsanov's formula (Liptser and Shiryaev 2001, Section 7.6.4)"
    line = lemma.cite("(D.3): Girsanov, dB", Eq(noise_weight, 1 / scale), because=girsanov)
    lemma.derive("(D.3): the factor of dB", Eq(noise_weight, beta / 2), [line])
    line = lemma.cite("(D.3): Girsanov, ds", Eq(energy_weight, 1 / (2 * scale**2)), because=girsanov)
    d3 = lemma.derive("(D.3): the factor of ds", Eq(energy_weight, beta / 4), [line])
    line = lemma.cite(
        "after (D.3): expectation",
        Eq(paths(k), energy_weight * energy(k)),
        because="an Itô integral has mean zero, and V has the marginals of (D.1) (Gyöngy 1986)",
    )
    line = lemma.derive("(D.4): first line", Eq(paths(k), beta / 4 * energy(k)), [line, d3])
    split = lemma.cite(
        "(D.2)",
        sqrt(energy(k)) <= sqrt(lag(k)) + sqrt(total_noise(k)),
        because="Jensen's inequality for the conditional expectation (D.2), and Minkowski's",
    )
    line = lemma.derive(
        "(D.4): second line", paths(k) <= beta / 2 * lag(k) + beta / 2 * total_noise(k), [line, split]
    )
    lipschitz = lemma.cite(
        "(D.4): smoothness",
        lag(k) <= M**2 * total_move(k),
        ["(A.2)"],
        needs=[smooth],
        because="integrating a pointwise bound",
    )
    d4 = lemma.derive(
        "(D.4)", paths(k) <= beta * M**2 / 2 * total_move(k) + beta / 2 * total_noise(k), [line, lipschitz]
    )

    line = lemma.cite(
        "(D.1)",
        sqrt(move(k)) <= eta * sqrt(force(k)) + eta * sqrt(noise(k)) + scale * sqrt(eta * d),
        because="Minkowski's inequality for the increment of (D.1), and the variance of Brownian motion",
    )
    line = lemma.derive(
        "before (D.5): first line",
        move(k) <= 3 * eta**2 * force(k) + 3 * eta**2 * noise(k) + 6 * eta * d / beta,
        [line],
    )
    line = lemma.derive(
        "before (D.5): second line",
        move(k) <= 12 * eta**2 * (M**2 * moment(k) + B**2) + 6 * eta * d / beta,
        [line, "after (C.3): gradient", "after (C.3): noise"],
    )
    level = M**2 * sigma2 + B**2
    line = lemma.derive(
        "before (D.5): third line", move(k) <= 12 * eta**2 * level + 6 * eta * d / beta, [line, "(3.8)"]
    )
    empty = lemma.cite("(D.5): empty sum", Eq(total_move(0), 0), because="an empty sum")
    term = lemma.cite(
        "(D.5): one term",
        total_move(k + 1) <= total_move(k) + eta * move(k),
        because="a mean is at most the supremum",
    )
    line = lemma.induct(
        "(D.5): first line",
        total_move(k) <= 12 * level * k * eta**3 + 6 * d / beta * k * eta**2,
        [term, line],
        over=k,
        base=[empty],
    )
    line = lemma.derive(
        "(D.5): second line", total_move(k) <= (12 * level + 6 * d / beta) * k * eta**2, [line]
    )
    d5 = lemma.derive("(D.5)", total_move(k) <= 6 * (2 * C0 + d / beta) * k * eta**2, [line])

    empty = lemma.cite("(D.6): empty sum", Eq(total_noise(0), 0), because="an empty sum")
    term = lemma.cite(
        "(D.6): first line",
        Eq(total_noise(k + 1), total_noise(k) + eta * noise(k)),
        because="the integrand is constant over a step",
    )
    line = lemma.induct(
        "(D.6): third line",
        total_noise(k) <= 2 * M**2 * sigma2 * k * eta * delta + 2 * delta * B**2 * k * eta,
        [term, "after (C.3): noise", "(3.8)"],
        over=k,
        base=[empty],
    )
    d6 = lemma.derive("(D.6)", total_noise(k) <= 2 * C0 * k * eta * delta, [line])

    line = lemma.derive(
        "after (D.6): paths",
        paths(k) <= 6 * (beta * M**2 * C0 + M**2 * d) * k * eta**2 + beta * C0 * k * eta * delta,
        [d4, d5, d6],
    )
    marginal = lemma.cite(
        "after (D.6): marginals", D(k) <= paths(k), because="the data-processing inequality"
    )
    line = lemma.derive(
        "after (D.6): last line", D(k) <= C1 * k * eta**2 + beta * C0 * k * eta * delta, [line, marginal]
    )
    lemma.derive("Lemma 3.6", D(k) <= (C0 * beta * delta + C1 * eta) * k * eta, [line], section="3.3")
