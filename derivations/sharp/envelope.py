"""Lemma 10: a usable c, from a convex envelope.

Let f(w, z) be γ|w|²/2 + (affine in w) + φ(⟨w, x⟩), with |x| ≤ r, and let K be at most γ. Write
φ(u) + (γ − K)u²/(2r²) as its convex envelope plus a gap ψ, which is at most ω. Then f − ψ is K-strongly
convex. So is any sum of such losses over coordinates, with their gaps added.
"""

from sgld_theory import exp
from sgld_theory import vocabulary as means

from .setting import beta, paper

K = paper.parameter("K", above=0, means=means.envelope_convexity)
omega = paper.parameter("omega", r"\omega", at_least=0, means=means.envelope_gap)

decay = paper.quantity("decay", r"\gamma", above=0)
reach = paper.quantity("reach", "r", above=0)
along = paper.quantity("along", r"\langle u, x\rangle")  # for any unit vector u
curvature = paper.quantity("curvature", r"\partial_u^2(f - \psi)")
best_c = paper.quantity("best_c", r"c_{\mathrm{LS}}(\pi_z)", above=0, means=means.log_sobolev_constant)

with paper.result("Lemma 10", "a usable log-Sobolev constant", section="10") as lemma:
    chosen = lemma.cite("Lemma 10: choice of K", K <= decay, because="the lemma's hypothesis")
    bounded = lemma.cite("Lemma 10: data", along**2 <= reach**2, because="|x| ≤ r, and Cauchy–Schwarz")
    convex = lemma.cite(
        "Lemma 10: envelope",
        curvature >= decay - (decay - K) * along**2 / reach**2,
        because="a convex function of ⟨w, x⟩ is convex in w",
    )
    strongly = lemma.derive("Lemma 10: strong convexity", curvature >= K, [chosen, bounded, convex])
    lemma.cite(
        "Lemma 10: statement",
        best_c <= exp(beta * omega) / (beta * K),
        [strongly],
        because="F6 (Bakry and Émery; Holley and Stroock), as a mean over the data keeps both K and ω",
        needs=[beta * curvature >= beta * K],
    )
