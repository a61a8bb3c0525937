from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize

from sgld_theory.errors import InputError
from sgld_theory.langevin.loss import Loss
from sgld_theory.langevin.optimum import minimum_risk


def searched(problem):
    loss, starts = Loss(problem), np.random.default_rng(0).normal(size=(3000, problem.d)) * 2
    best = starts[np.argsort(loss.risk(starts))[:8]]
    return min(minimize(loss.risk, w, jac=loss.risk_gradient, tol=1e-12).fun for w in best)


def test_quadratics_give_half_the_variance(problem_with):
    problem = problem_with(points=[[0, 1], [3, 1], [6, 1]])
    for weights, truth in [(None, 3), ([2, 1, 0], 1), ([0, 0, 5], 0), ([1, 0, 4], Fraction(72, 25))]:
        low, high = minimum_risk(problem, weights)
        assert low <= truth <= high < low + 1e-12


@pytest.mark.parametrize(
    ("each", "margin", "d", "width"),
    [
        ("(w - z)**2/2 + 1 + cos(5*w)", None, 2, 1e-9),
        ("w**2/8 + log(1 + 9*(w - z)**2)", None, 3, 1e-9),
        ("w**2/8", "softplus(-u)", 8, 1e-9),
        ("w**2/100", "sigmoid(-u)", 1, 1e-9),
        ("w**2/100", "sigmoid(-u)", 2, 1e-9),
        ("w**2/100", "sigmoid(-u)", 6, 0.05),
        ("(w - z)**2/2 + (1 + cos(2*w))/2", "sigmoid(-u)", 2, 1e-9),
        ("(w - z)**2/2 + (1 + cos(2*w))/2", "sigmoid(-u)", 5, 1),
    ],
)
def test_the_bracket_holds_what_a_search_finds(problem_with, each, margin, d, width):
    problem = problem_with(each, margin, np.random.default_rng(1).normal(size=(12, d)) + 0.3)
    low, high = minimum_risk(problem)
    assert low <= searched(problem) == pytest.approx(high, abs=1e-9)
    assert high - low < width


def test_a_narrow_well_far_out_is_found(problem_with):
    low, high = minimum_risk(problem_with("w**2/1e6 + 2 - 2*exp(-100*(w - 700)**2)", points=[0]))
    assert 0.4899 < low < high < 0.49


def test_a_constant_margin_counts_once(problem_with):
    assert minimum_risk(problem_with("w**2/8", "sigmoid(-u)", np.zeros((2, 3)))) == pytest.approx((0.5, 0.5))


@pytest.mark.parametrize("weights", [[1], [0, 0], [-1, 2], [np.nan, 1]])
def test_bad_weights(problem_with, weights):
    with pytest.raises(InputError, match="weights"):
        minimum_risk(problem_with(), weights)
