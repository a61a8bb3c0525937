"""The symbols that more than one section uses.

Every fact holds for an arbitrary data set z, and one about w for an arbitrary point w and data point.
"""

from sgld_theory import Derivation, Min, number, vocabulary

paper = Derivation(
    "rrt2017",
    "Non-convex learning via stochastic gradient Langevin dynamics: a nonasymptotic analysis",
    "Raginsky, Rakhlin and Telgarsky (2017), arXiv 1702.03849, as printed",
)

A = paper.parameter("A", at_least=0, means=vocabulary.loss_at_origin)
B = paper.parameter("B", at_least=0, means=vocabulary.gradient_at_origin)
m = paper.parameter("m", above=0, means=vocabulary.dissipativity)
b = paper.parameter("b", at_least=0, means=vocabulary.dissipativity_offset)
M = paper.parameter("M", above=0, means=vocabulary.smoothness)
kappa0 = paper.parameter("kappa0", r"\kappa_0", at_least=0, means=vocabulary.start_log_moment)
beta = paper.parameter("beta", r"\beta", above=0, means=vocabulary.inverse_temperature)
d = paper.parameter("d", integer=True, at_least=1, means=vocabulary.dimension)
delta = paper.parameter("delta", r"\delta", at_least=0, below=1, means=vocabulary.gradient_noise)
n = paper.parameter("n", integer=True, at_least=1, means=vocabulary.sample_size)
lambda_star = paper.parameter("lambda_star", r"\lambda_*", above=0, means=vocabulary.spectral_gap)
log_p0_sup = paper.parameter("log_p0_sup", r"\log\|p_0\|_\infty", means=vocabulary.start_log_density)
eta = paper.parameter("eta", r"\eta", above=0, means=vocabulary.step_size)
epsilon = paper.parameter("epsilon", r"\varepsilon", above=0, below=1)

k = paper.variable("k", integer=True, at_least=0, means=vocabulary.steps)
t = paper.variable("t", at_least=0, means=vocabulary.steps * vocabulary.step_size)
s = paper.variable("s")  # of integration
u = paper.variable("u", above=0)  # a constant in a cited fact

half, quarter = number("1/2"), number("1/4")
small_step = eta < Min(1, m / (4 * M**2))
cold = beta >= 2 / m

# At one point
w = paper.quantity("w", r"\|w\|", at_least=0, means=vocabulary.radius)
f = paper.quantity("f", "f(w,z)", means=vocabulary.loss)
gradient = paper.quantity("gradient", r"\|\nabla f(w,z)\|", at_least=0, means=vocabulary.gradient_norm)
gradient_change = paper.quantity("gradient_change", r"\|\nabla f(w,z)-\nabla f(0,z)\|", at_least=0)
inner = paper.quantity("inner", r"\langle w,\nabla f(w,z)\rangle")
risk = paper.quantity("risk", r"F_{\mathbf z}(w)")
pull = paper.quantity("pull", r"\langle w,\nabla F_{\mathbf z}(w)\rangle")
smooth = gradient_change <= M * w
dissipative = pull >= m * w**2 - b

# The iterates and the diffusion
moment = paper.quantity(
    "moment", r"\mathbf E_{\mathbf z}\|W_{#1}\|^2", over=[k], at_least=0, means=vocabulary.iterate_moment
)
log_moment = paper.quantity(
    "log_moment",
    r"\log\mathbf E_{\mathbf z}e^{\|W(#1)\|^2}",
    over=[t],
    at_least=0,
    means=vocabulary.diffusion_log_moment,
)
divergence = paper.quantity(
    "divergence",
    r"D(\nu_{\mathbf z,#1}\|\pi_{\mathbf z})",
    over=[t],
    at_least=0,
    means=vocabulary.diffusion_divergence,
)
distance = paper.quantity(
    "distance",
    r"\mathcal W_2(\mu_{\mathbf z,#1},\pi_{\mathbf z})",
    over=[k],
    at_least=0,
    means=vocabulary.iterate_distance,
)

# The Gibbs measure
gibbs_moment = paper.quantity(
    "gibbs_moment", r"\int\|w\|^2\,\mathrm d\pi_{\mathbf z}", at_least=0, means=vocabulary.gibbs_moment
)
log_partition = paper.quantity("log_partition", r"\log\Lambda_{\mathbf z}", means=vocabulary.log_partition)
poincare = paper.quantity("poincare", r"c_{\mathrm P}", at_least=0, means=vocabulary.poincare_constant)
log_sobolev = paper.quantity(
    "log_sobolev", r"c^*_{\mathrm{LS}}(\pi_{\mathbf z})", at_least=0, means=vocabulary.log_sobolev_constant
)
gaussian = paper.quantity("gaussian", r"\int e^{-(#1)\|w\|^2}\,\mathrm dw", over=[u], above=0)
