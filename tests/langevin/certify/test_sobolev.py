import math

import mpmath
import numpy as np
import pytest
from flint import ctx
from scipy.linalg import eigh_tridiagonal

from sgld_theory.langevin.certify import certify
from sgld_theory.langevin.loss import Loss


@pytest.mark.parametrize(("name", "c"), [("double_well", 4.26), ("classifier", 3.86)])
def test_the_envelope_constants_of_the_examples(load_example, name, c):
    certificate = certify(load_example(name))
    assert certificate.values["log_sobolev"] == pytest.approx(c, abs=0.005)
    assert 1 - 1e-14 < certificate.values["log_sobolev"] * certificate.values["spectral_gap"] <= 1
    assert "convex-envelope" in certificate.how["log_sobolev"]


def test_coordinates_do_not_multiply_the_constant(load_example):
    problem = load_example("double_well")
    wide = certify(problem.replace(points=np.tile(problem.points, 40)))
    assert wide.values["log_sobolev"] == certify(problem).values["log_sobolev"]
    assert wide.values["envelope_gap"] == 40 * certify(problem).values["envelope_gap"]
    assert "coordinate by coordinate" in wide.how["log_sobolev"]


def test_the_constant_does_not_depend_on_the_callers_precision(load_example):
    problem = load_example("double_well")
    first, second = (problem.replace(points=np.tile(problem.points, copies)) for copies in (7, 11))
    with ctx.workprec(200):
        precise = certify(first)
    assert precise.values["log_sobolev"] == certify(second).values["log_sobolev"]


def test_the_method_is_named(problem_with):
    assert certify(problem_with("w**2", "softplus(-u)")).how["log_sobolev"] == "Bakry–Émery"
    rough = certify(problem_with("w**2/2 + 2 + cos(9*w) + cos(sqrt(90)*w)"))
    assert rough.how["log_sobolev"].startswith("Holley–Stroock")
    assert rough.values["log_sobolev"] == pytest.approx(math.exp(2 * 4) / 2)


def test_constants_beyond_doubles(load_example):
    values = certify(load_example("deep_and_shallow_wells").replace(beta=1000)).values
    assert mpmath.log(values["log_sobolev"]) == pytest.approx(121_000, rel=1e-3)  # β times the barrier
    assert values["spectral_gap"] > 0


def test_no_constant_is_given_where_no_method_applies(problem_with):
    certificate = certify(problem_with("w**2/2 + 2*sqrt(1 + (w + 3*sin(w))**2)"))
    assert not {"log_sobolev", "spectral_gap"} & set(certificate.values)
    assert any("No log-Sobolev" in note for note in certificate.notes)


@pytest.mark.parametrize("beta", [0.3, 4])
@pytest.mark.parametrize(
    ("each", "margin"),
    [
        ("(w - z)**2/2 + 1 + cos(2*w)", None),
        ("w**2/2 + 2*exp(-(w - z)**2)", None),
        ("w**2/8", "sigmoid(-3*u)"),
    ],
)
def test_the_true_gap_of_each_data_set_is_larger(problem_with, each, margin, beta):
    problem = problem_with(each, margin, [-1, 0.5], beta=beta)
    grid = np.linspace(-20, 20, 2001)
    for weights in ([1, 0], [1, 1], [0, 1]):
        rises = np.diff(beta * Loss(problem).risk(grid[:, None], weights)) / 2
        diagonal = np.append(np.exp(-rises), 0) + np.append(0, np.exp(rises))
        gap = eigh_tridiagonal(diagonal, -np.ones(2000), select="i", select_range=(1, 1))[0][0] / 0.02**2
        assert certify(problem).values["spectral_gap"] <= gap
