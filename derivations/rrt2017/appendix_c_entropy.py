"""Appendix C: the proof of Lemma 3.4."""

from sgld_theory import Eq, exp, log, pi, sqrt

from .appendix_c_growth import quadratic_above, quadratic_below
from .setting import (
    A,
    B,
    M,
    b,
    beta,
    d,
    divergence,
    f,
    gaussian,
    half,
    kappa0,
    log_p0_sup,
    log_partition,
    m,
    moment,
    paper,
    risk,
    w,
)

start_negentropy = paper.quantity("start_negentropy", r"\int p_0\log p_0")
start_risk = paper.quantity("start_risk", r"\int p_0F_{\mathbf z}")
start_radius = paper.quantity("start_radius", r"\mathbf E\|W_0\|", at_least=0)

D0 = paper.constant(
    "D0",
    log_p0_sup
    + d / 2 * log(3 * pi / (m * beta))
    + beta * (M * kappa0 / 3 + B * sqrt(kappa0) + A + b / 2 * log(3)),
    "D_0",
)

with paper.result("Lemma 3.4", "Relative entropy of the start", section="C") as lemma:
    line = lemma.cite(
        "(C.11): second line",
        Eq(divergence(0), start_negentropy + log_partition + beta * start_risk),
        because="the definitions of relative entropy and of the Gibbs measure",
    )
    peak = lemma.cite(
        "(C.11): peak", start_negentropy <= log_p0_sup, because="a mean is at most the supremum"
    )
    c11 = lemma.derive(
        "(C.11)", divergence(0) <= log_p0_sup + log_partition + beta * start_risk, [line, peak]
    )

    averaged = "averaging over the data set"
    below = lemma.cite(
        "before (C.12): average",
        quadratic_below <= risk,
        ["(3.7): lower"],
        needs=[quadratic_below <= f],
        because=averaged,
    )
    line = lemma.cite(
        "before (C.12): third line",
        log_partition <= half * beta * b * log(3) + log(gaussian(m * beta / 3)),
        [below],
        needs=[-beta * risk <= half * beta * b * log(3) - m * beta * w**2 / 3],
        because="integrating a pointwise bound",
    )
    line = lemma.derive(
        "before (C.12): last line",
        exp(log_partition) <= 3 ** (beta * b / 2) * (3 * pi / (m * beta)) ** (d / 2),
        [line, paper.fact("Gaussian integral").at(u=m * beta / 3)],
    )
    c12 = lemma.derive(
        "(C.12)", log_partition <= d / 2 * log(3 * pi / (m * beta)) + beta * b / 2 * log(3), [line]
    )

    above = lemma.cite(
        "before (C.13): average",
        risk <= quadratic_above,
        ["(3.7): upper"],
        needs=[f <= quadratic_above],
        because=averaged,
    )
    c13 = lemma.derive("(C.13)", risk <= M / 3 * w**2 + B * w + A, [above])
    line = lemma.cite(
        "(C.14): first line",
        start_risk <= M / 3 * moment(0) + B * start_radius + A,
        [c13],
        needs=[risk <= M / 3 * w**2 + B * w + A],
        because="the expectation of a pointwise bound",
    )
    jensen = lemma.cite("(C.14): Jensen", start_radius**2 <= moment(0), because="Jensen's inequality")
    c14 = lemma.derive("(C.14)", start_risk <= M / 3 * kappa0 + B * sqrt(kappa0) + A, [line, jensen, "(C.7)"])
    lemma.states(lemma.derive("(3.12)", divergence(0) <= D0, [c11, c12, c14], section="3.2"))
    lemma.derive("(3.12): sign", D0 >= 0, ["(3.12)"], section="3.4")
