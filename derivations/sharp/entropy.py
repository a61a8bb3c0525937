"""Lemma 3: the iterates' relative entropy. λ_t is the law of X_t, and e_t is E[∇F_z(X_t) − g_k | X_t]."""

from sgld_theory import Eq, exp, integral, sqrt

from .gibbs import divergence, start_divergence
from .moments import drift, drift_bound, noise
from .noise import hidden, seen, variances, visible
from .setting import M, beta, c, d, eta, general, k, minibatch, minibatch_G, paper, rho, standing, t

between = paper.quantity("between", r"D(\lambda_{#1,#2}\|\pi_z)", over=[k, t], at_least=0)
rate = paper.quantity("rate", r"\partial_t D(\lambda_{#1,#2}\|\pi_z)", over=[k, t])
fisher = paper.quantity("fisher", r"I(\lambda_{#1,#2}\|\pi_z)", over=[k, t], at_least=0)
error = paper.quantity("error", r"\|e_{#1,#2}\|", over=[k, t], at_least=0)
travel = paper.quantity("travel", r"\|X_{#2} - W_{#1}\|^2", over=[k, t], at_least=0)
mean_error = paper.quantity(
    "mean_error", r"(\frac{1}{\eta}\int_0^\eta\|e_{#1,t}\|^2\,dt)^{1/2}", over=[k], at_least=0
)
mean_travel = paper.quantity(
    "mean_travel", r"\frac{1}{\eta}\int_0^\eta\|X_t - W_{#1}\|^2\,dt", over=[k], at_least=0
)
worst = paper.quantity("worst", r"\sup_z D(\mu_{#1}\|\pi_z)", over=[k], at_least=0)

with paper.result("Lemma 3", "relative entropy", section="3", hypotheses=standing, for_all=[k]) as lemma:
    flow = lemma.cite(
        "Lemma 3: flow",
        rate(k, t) <= -fisher(k, t) / beta + error(k, t) * sqrt(fisher(k, t)),
        because="F1 (Vempala and Wibisono), and Cauchy–Schwarz",
        for_all=[t],
    )
    sobolev = lemma.cite(
        "Lemma 3: log-Sobolev", between(k, t) <= c / 2 * fisher(k, t), because="(LSI)", for_all=[t]
    )
    decay = rate(k, t) <= -rho * between(k, t) + beta / 2 * error(k, t) ** 2
    young = lemma.derive("Lemma 3: Young", decay, [flow, sobolev], for_all=[t])
    gronwall = lemma.cite(
        "Lemma 3: Grönwall",
        divergence(k + 1) <= exp(-rho * eta) * divergence(k) + beta / 2 * eta * mean_error(k) ** 2,
        [young],
        because="Grönwall's inequality over one step",
        needs=[decay, rho >= 0],
        for_all=[t],
    )

    two_errors = error(k, t) <= M * sqrt(travel(k, t)) + sqrt(seen(k, t))
    split = lemma.cite(
        "Lemma 3: two errors", two_errors, because="(A.2), Jensen's and Minkowski's inequalities", for_all=[t]
    )
    minkowski = lemma.cite(
        "Lemma 3: two errors, over the step",
        mean_error(k) <= M * sqrt(mean_travel(k)) + sqrt(visible(k)),
        [split],
        because="Minkowski's inequality in t",
        needs=[two_errors],
        for_all=[t],
    )
    gradient = drift(k) + noise(k)
    moved = Eq(travel(k, t), 2 / beta * d * t + t**2 * gradient)
    square = lemma.cite(
        "Lemma 3: travel", moved, because="expanding the square, where both noises are centred", for_all=[t]
    )
    integrated = lemma.cite(
        "Lemma 3: travel, over the step",
        Eq(
            eta * mean_travel(k), 2 / beta * d * integral(t, t, 0, eta) + integral(t**2, t, 0, eta) * gradient
        ),
        [square],
        because="integration over t",
        needs=[moved],
        for_all=[t],
    )
    mean = lemma.derive(
        "Lemma 3: mean travel", Eq(mean_travel(k), eta * d / beta + eta**2 * gradient / 3), [integrated]
    )
    series = lemma.derive("Lemma 3: geometric series", exp(-rho * eta) * (1 + rho * eta) <= 1)

uniform = {}
for oracle in (general, minibatch, minibatch_G):
    ref = "Lemma 3" + oracle.name
    with (
        paper.amend(ref)
        if oracle is general
        else paper.result(
            ref, "relative entropy", section="3", hypotheses=standing, requires=oracle.requires, for_all=[k]
        )
    ) as lemma:
        total = sqrt(oracle.a2) + sqrt(oracle.nu2)
        short = lemma.derive(
            f"{ref}: discretisation",
            M**2 * mean_travel(k) <= oracle.a2,
            [mean, drift_bound, variances[oracle]],
        )
        both = lemma.derive(f"{ref}: error", mean_error(k) <= total, [minkowski, short, hidden[oracle]])
        gain = beta * eta / 2 * total**2
        one_step = lemma.derive(
            f"{ref}: one step", divergence(k + 1) <= exp(-rho * eta) * divergence(k) + gain, [gronwall, both]
        )
        fixed = lemma.derive(
            f"{ref}: fixed point", exp(-rho * eta) * oracle.Dinf + gain <= oracle.Dinf, [series]
        )
        statement = lemma.induct(
            f"{ref}: statement",
            divergence(k) <= oracle.Dk,
            [one_step, fixed],
            over=k,
            base=[start_divergence],
        )
        uniform[oracle] = lemma.cite(
            f"{ref}: every data set",
            worst(k) <= oracle.Dk,
            [statement],
            because="the bound is the same for every z",
            needs=[divergence(k) <= oracle.Dk],
        )
        lemma.states(one_step, statement)
